//! What the viewer draws, without its window.

use crate::measurement::Measurement;
use crate::timer::Timer;
use mindseye::staging::{Opening, scene_builder};
use mindseye::{Error, Scenario, Simulation};
use mindseye_render::{Layers, Renderer, Shot, Viewpoint};
use std::time::Instant;

const SIZE: [u32; 2] = [1920, 1080];
/// The frames between two ticks.
const FRAMES: u32 = 6;
/// The camera stands at the demo's opening distance, at that which shows everything, and at these shares of the way between.
const STOPS: [f32; 4] = [0.0, 0.33, 0.67, 1.0];

/// Times a demo's frames from near to far, and gives the figures of the distance that is slowest.
pub fn drawing(timer: &Timer<'_>, demo: &str, agents: usize, seed: u64) -> Result<Measurement, Error> {
    mindseye_types::check::that(agents > 0, "agents", "is 0, so there is nothing to time")?;
    let scenario = Scenario::find(demo, mindseye_demos::sources(), &[("agents", &agents.to_string())])?;
    let mut simulation = Simulation::new(scenario, timer.device, seed)?;
    let device = timer.device;
    let mut renderer = Renderer::new(device)?;
    let mut builder = scene_builder(&simulation);
    let Opening { viewpoint, overview, .. } = Opening::of(&simulation);
    let tick_seconds = simulation.scenario().ticks_per_second().recip();
    let mut last_tick = Default::default();
    for _ in 0..2 {
        simulation.tick()?;
        let before = device.traffic().uploaded;
        let start = Instant::now();
        renderer.show(&builder.scene(simulation.world(), simulation.time(), None, None))?;
        last_tick = (device.traffic().uploaded - before, start.elapsed());
    }

    let mut slowest: Option<Measurement> = None;
    for stop in STOPS {
        let distance = viewpoint.distance * (overview.distance / viewpoint.distance).powf(stop);
        let viewpoint = Viewpoint { distance, ..viewpoint };
        let timer = Timer { device, min_duration: timer.min_duration / STOPS.len() as u32 };
        let mut measurement = timer.time(agents, || {
            for frame in 0..FRAMES {
                let time = simulation.time() - tick_seconds * f64::from(frame) / f64::from(FRAMES);
                renderer.draw(&Shot { viewpoint, size: SIZE, time, rider: None, layers: Layers::default() })?;
            }
            renderer.effort()?;
            Ok(f64::from(FRAMES))
        })?;
        let shot = Shot { viewpoint, size: SIZE, time: simulation.time(), rider: None, layers: Layers::default() };
        let before = device.traffic().uploaded;
        renderer.draw(&shot)?;
        let effort = renderer.effort()?;
        measurement.figures = [
            ("metres_from_the_centre", distance.into()),
            ("triangles_a_frame", effort.triangles as f64),
            ("draw_calls_a_frame", effort.draw_calls as f64),
            ("bytes_uploaded_a_frame", (device.traffic().uploaded - before) as f64),
            ("bytes_uploaded_a_tick", last_tick.0 as f64),
            ("host_milliseconds_a_tick", 1e3 * last_tick.1.as_secs_f64()),
        ]
        .into();
        let picture = renderer.picture()?;
        measurement.require(
            "pictures show something",
            1.0,
            [picture.pixels().any(|pixel| *pixel != picture[(0, 0)])],
        )?;
        slowest = slowest.filter(|slowest| slowest.per_second < measurement.per_second).or(Some(measurement));
    }
    Ok(slowest.expect("there are stops"))
}
