//! Alarm calls in a flock.

use crate::checkpoints::assert_resumes_exactly;
use crate::{device, edited, history, place, start};
use mindseye::Backend;

/// Twelve birds that hover in a line, 1.5 m apart. Only the first is near enough to see the cat.
fn line(alarm: &str) -> String {
    let birds: String = (0..12)
        .map(|index| format!("{{ kind = 'bird', at = [{}, 0], velocity = [0, 0, 0] }},\n", 1.5 * f64::from(index)))
        .collect();
    format!(
        "seconds = 3
        ticks_per_second = 20
        spawn = [{birds} {{ kind = 'cat', position = [-1, 2.5, 0] }}]
        kinds.cat = {{ shape = 'sphere', radius = 0.1, walker = {{}} }}
        [kinds.bird]
        shape = 'sphere'
        radius = 0.1
        flees = 'cat'
        flyer = {{ speed = 0.001, flee_speed = 0.2, cohesion = 0, alignment = 0, separation = 0, view_distance = 1.5, home_radius = 99 }}
        {alarm}"
    )
}

/// The tick at which each bird that ever flees has first moved.
fn first_moves(toml: &str) -> Vec<u64> {
    let mut ticks = [None; 12];
    history(&mut start(toml, &[], &device(Backend::Cpu, 1), 1), |now| {
        for (index, tick) in ticks.iter_mut().enumerate() {
            if place(now, index as u32 + 1).unwrap().distance([1.5 * index as f32, 0.0].into()) > 0.008 {
                tick.get_or_insert(now.ticks());
            }
        }
    });
    ticks.into_iter().flatten().collect()
}

#[test]
fn a_wave_takes_the_delay_from_bird_to_bird_and_ends_after_its_relays() {
    let toml = line("alarm = { range = 2, delay = 0.2, relays = 20 }");
    let ticks = first_moves(&toml);
    assert!(ticks.len() == 12 && ticks.array_windows().all(|[near, far]| far - near == 4), "{ticks:?}");
    assert_eq!(first_moves(&edited(&toml, "relays = 20", "relays = 3")).len(), 4);
    assert_eq!(first_moves(&edited(&toml, "range = 2", "range = 1")).len(), 1);
    assert_eq!(first_moves(&line("")).len(), 1);
    assert_resumes_exactly(&toml, &[], Backend::Cpu, [14, 30]);
}
