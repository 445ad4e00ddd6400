//! A walk is the same on any number of threads, and anywhere in the world.

use super::tracks::{SPEED, Scene, record, rectangle};
use crate::{device, run, start};
use glam::DVec2;
use mindseye::{Backend, Scenario, Simulation};

#[test]
fn a_crowd_that_is_shared_among_threads_walks_the_same() {
    let spawns = "{ kind = 'person', count = 500, region = 'plan' }, { kind = 'oncomer', count = 500, region = 'plan' },
        { kind = 'stander', count = 100, region = 'plan' }, { kind = 'exit', at = [39, 6] }, { kind = 'back_exit', at = [1, 6] }";
    let toml = Scene { ticks_per_second: 10, ..Scene::new(&rectangle(40.0, 12.0), spawns) }.toml();
    let [one, two] = [1, 2].map(|threads| {
        let mut simulation = start(&toml, &[], &device(Backend::Cpu, threads), 1);
        run(&mut simulation, 4.0);
        assert!((513..1100).contains(&simulation.agents().count()));
        simulation.state_hash()
    });
    assert_eq!(one, two);
}

/// When one leaves who walks 10 m in a direction, with or without a plan round it.
fn exit_time(from: DVec2, direction: DVec2, has_plan: bool) -> Result<f32, mindseye::Error> {
    let to = from + 10.0 * direction;
    let place =
        |at: DVec2| if has_plan { format!("at = {at}") } else { format!("position = [{}, 0.85, {}]", at.x, at.y) };
    let spawns = format!("{{ kind = 'person', {} }}, {{ kind = 'exit', {} }}", place(from), place(to));
    let min = from - 12.0;
    let max = from + 12.0;
    let wkt = format!("POLYGON (({0} {1}, {2} {1}, {2} {3}, {0} {3}, {0} {1}))", min.x, min.y, max.x, max.y);
    let scene = Scene { wkt: has_plan.then_some(&wkt), seconds: 20.0, ..Scene::new("", &spawns) };
    let device = device(Backend::Cpu, 1);
    let simulation = Simulation::new(Scenario::parse(&scene.toml(), "far.toml", &[])?, &device, 1)?;
    Ok(record(simulation, &device)[0].exit_time)
}

#[test]
fn a_walk_far_from_the_origin_takes_as_long_or_is_refused() {
    for direction in [DVec2::X, DVec2::new(-0.6, 0.8)] {
        let at_the_origin = exit_time(DVec2::ZERO, direction, false).unwrap();
        assert!((at_the_origin - 9.0 / SPEED).abs() < 0.25, "{at_the_origin} s");
        for metres in [3e4, 1e5, 5e6] {
            for has_plan in [false, true] {
                match exit_time(DVec2::new(metres, -metres / 2.0), direction, has_plan) {
                    // It thinks every 0.1 s.
                    Ok(seconds) => assert!((seconds - at_the_origin).abs() < 0.11, "{seconds} s at {metres} m"),
                    Err(error) => assert!(metres > 3e4 && !has_plan && error.to_string().contains("origin"), "{error}"),
                }
            }
        }
    }
}
