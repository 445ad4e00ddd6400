//! report.html: one file, with its data as JSON and its pictures inline. The script sets users' words only as text.

mod digest;

pub use digest::Digest;

use crate::Simulation;
use crate::bodies::id_of;
use crate::perception::Shape;
use crate::scenario::Body;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Vec2, Vec3Swizzles};
use image::RgbImage;
use serde_json::{Value, json};

/// The fixed things that maps show; the largest come first.
const MOST_OUTLINES: usize = 5000;
const MOST_LISTED: usize = 10;
pub const MOST_MAPS: usize = 12;
/// The coordinate of an agent that is out of the world.
const ABSENT: u16 = u16::MAX;

fn css([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn inline(picture: &RgbImage) -> String {
    let mut png = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut png, image::ImageFormat::Png).expect("a picture in memory can be encoded");
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png.into_inner()))
}

/// Each fixed thing but the ground, as seen from above.
fn outlines(simulation: &Simulation) -> Vec<Value> {
    let (scenario, state, world) = (simulation.scenario(), &simulation.bodies.state, simulation.world());
    let fixed = state.rows(scenario, |kind| matches!(kind.body, Body::Fixed) && !kind.is_agent());
    let color = |row: usize| css(world.surfaces()[row].color);
    let others = fixed.into_iter().filter(|row| world.shapes()[*row] != Shape::Plane);
    let mut solids: Vec<_> = others.filter_map(|row| Some((row, state.solid(scenario, row)?))).collect();
    solids.sort_by(|a, b| b.1.reach().xz().element_product().total_cmp(&a.1.reach().xz().element_product()));
    let outline = |(row, solid): (usize, mindseye_motion::Solid)| {
        let is_upright = solid.axes.y_axis.y.abs() > 0.99;
        let (half, heading) =
            if is_upright { (solid.half + solid.rounding, state.heading(row)) } else { (solid.reach(), 0.0) };
        json!([solid.centre.x, solid.centre.z, half.x, half.z, heading, solid.round && is_upright, color(row)])
    };
    solids.into_iter().take(MOST_OUTLINES).map(outline).collect()
}

fn animation(simulation: &Simulation, digest: &Digest) -> Value {
    let (scenario, state) = (simulation.scenario(), &simulation.bodies.state);
    let fixed = state
        .rows(scenario, |kind| matches!(kind.body, Body::Fixed) && kind.half_size().is_none_or(|half| half.x < 1e4));
    let places = digest.frames.iter().flatten().copied().chain(fixed.iter().map(|row| state.positions[*row].xz()));
    let bounds = places.filter(|at| at.is_finite()).map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (least, most) = bounds.unwrap_or_default();
    let margin = 1.0 + 0.03 * (most - least).max_element();
    let (least, size) = (least - margin, most - least + 2.0 * margin);
    let code = |at: &Vec2| {
        if at.is_finite() { ((*at - least) / size * 65534.0).to_array().map(|x| x.round() as u16) } else { [ABSENT; 2] }
    };
    let codes: Vec<u8> = digest.frames.iter().flatten().flat_map(code).flat_map(u16::to_le_bytes).collect();
    let agent = |row: &usize| {
        let radius = state.kind(scenario, *row).half_size().map_or(0.3, |half| half.xz().max_element());
        json!([id_of(*row), state.kinds[*row].index(), radius, css(simulation.world().surfaces()[*row].color)])
    };
    json!({
        "least": least,
        "size": size,
        "agents": digest.shown.iter().map(agent).collect::<Vec<_>>(),
        "out_of": digest.agents,
        "frames": digest.frames.len(),
        "interval": scenario.rate.seconds(digest.frame_ticks),
        "positions": BASE64_STANDARD.encode(codes),
    })
}

/// Agents per square metre, as a mean over the run.
fn density(digest: &Digest) -> Value {
    let Some((least, most)) = digest.density.bounds else { return Value::Null };
    let (side, cells) =
        (digest.density.side, (least.y..=most.y).flat_map(|y| (least.x..=most.x).map(move |x| glam::IVec2::new(x, y))));
    let counts: Vec<u64> = cells.map(|cell| digest.density.counts.get(&cell).copied().unwrap_or(0)).collect();
    let scale = 1.0 / (f64::from(side * side) * (digest.ticks + 1) as f64);
    json!({"least": least.as_vec2() * side, "side": side, "columns": most.x - least.x + 1, "counts": counts, "scale": scale})
}

fn noticed(simulation: &Simulation, digest: &Digest) -> Value {
    let (scenario, state) = (simulation.scenario(), &simulation.bodies.state);
    let can_be_seen =
        state.rows(scenario, |kind| kind.look.as_ref().is_some_and(|look| !look.entity.scenery && !look.entity.glass));
    let mut rows: Vec<usize> =
        can_be_seen.into_iter().filter(|row| state.present[*row] || digest.noticed[*row] > 0).collect();
    let kind = |index: usize| {
        let own = || rows.iter().filter(move |row| state.kinds[**row].index() == index);
        let never = || own().filter(|row| digest.noticed[**row] == 0).map(|row| id_of(*row));
        let (sightings, examples): (u64, Vec<u32>) =
            (own().map(|row| digest.noticed[*row]).sum(), never().take(5).collect());
        json!({"kind": index, "things": own().count(), "sightings": sightings, "never": never().count(), "examples": examples})
    };
    let kinds: Vec<Value> = (0..scenario.kinds.len()).map(kind).filter(|kind| kind["things"] != 0).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(digest.noticed[*row]));
    let thing = |row: &usize| {
        let color = css(simulation.world().surfaces()[*row].color);
        json!({"id": id_of(*row), "kind": state.kinds[*row].index(), "sightings": digest.noticed[*row], "color": color})
    };
    json!({"kinds": kinds, "most": rows.iter().take(MOST_LISTED).filter(|row| digest.noticed[**row] > 0).map(thing).collect::<Vec<_>>()})
}

pub fn page(simulation: &Simulation, digest: &Digest, overview: &RgbImage, maps: &[RgbImage]) -> String {
    let scenario = simulation.scenario();
    let data = json!({
        "name": scenario.name(),
        "description": scenario.description(),
        "parameters": scenario.parameters().iter().map(|it| [it.name().into(), it.value()]).collect::<Vec<_>>(),
        "seed": simulation.seed().to_string(),
        "device": simulation.device().to_string(),
        "hash": format!("{:016x}", simulation.state_hash()),
        "start": scenario.rate.seconds(digest.first_tick),
        "end": simulation.time(),
        "ticks": digest.ticks,
        "agents": digest.most_agents,
        "kinds": scenario.kinds.iter().map(|kind| &kind.name).collect::<Vec<_>>(),
        "outlines": outlines(simulation),
        "animation": animation(simulation, digest),
        "density": density(digest),
        "events": {"names": scenario.events, "interval": scenario.rate.seconds(digest.bin_ticks), "bins": digest.events},
        "noticed": noticed(simulation, digest),
        "tallies": simulation.tallies().filter(|(_, count)| *count > 0).collect::<Vec<_>>(),
        "stages": simulation.stage_times().map(|(name, time)| (name, time.as_secs_f64())).collect::<Vec<_>>(),
        "overview": inline(overview),
        "maps": maps.iter().map(inline).collect::<Vec<_>>(),
    });
    // Without a `<`, no text can end the script that holds it.
    let parts = [include_str!("page.css"), &data.to_string().replace('<', "\\u003c"), include_str!("page.js"), ""];
    include_str!("page.html").split("@@").zip(parts).flat_map(<[&str; 2]>::from).collect()
}
