//! Walkers in floor plans, held to what is known of people and of JuPedSim.

use crate::demos::source;
use crate::{count, device, start};
use glam::{Vec2, Vec3};
use mindseye::{Backend, Simulation};

/// Those of the kind `east` go to the place `sunrise`, and those of `west` to `sunset`.
pub fn building(plan: &str, spawns: &str) -> String {
    format!(
        "seconds = 1
        ticks_per_second = 20
        plan = {{ {plan} }}
        spawn = [{spawns}]
        kinds.place = {{ shape = 'sphere', radius = 0.1, solid = false }}
        kinds.sunrise.is = 'place'
        kinds.sunset.is = 'place'
        kinds.east = {{ is = 'person', mind.knows = 'sunrise' }}
        kinds.west = {{ is = 'person', mind.knows = 'sunset' }}
        [kinds.person]
        shape = 'capsule'
        radius = 0.2
        half_height = 0.65
        walker = {{ speed = 1.33 }}
        mind.every = 0.1
        needs.go.intensity = 1
        needs.go.goals = [{{ do = 'find', what = 'place', nearest = true }}, {{ do = 'go_to', patience = 1000 }}, {{ do = 'leave', event = 'exit' }}]"
    )
}

/// Runs until all have left, and shows each agent's plan coordinates at each tick to `watch`.
pub fn empty(toml: &str, seed: u64, mut watch: impl FnMut(&Simulation, u32, Vec2)) -> f64 {
    let mut simulation = start(toml, &[], &device(Backend::Cpu, 1), seed);
    assert!(simulation.agents().count() > 0);
    while simulation.agents().count() > 0 {
        simulation.tick().unwrap();
        for agent in simulation.agents() {
            let [x, _, z] = agent.position();
            assert!(simulation.time() < 300.0, "{} are stuck, as at ({x}, {z})", simulation.agents().count());
            watch(&simulation, agent.id(), Vec2::new(x, -z));
        }
    }
    simulation.time()
}

#[test]
fn a_lone_walker_covers_forty_metres_in_thirty_seconds() {
    let toml = building(
        "wkt = 'POLYGON((0 0, 44 0, 44 2, 0 2, 0 0))'",
        "{ kind = 'east', at = [1, 1] }, { kind = 'sunrise', at = [42, 1] }",
    );
    assert!((30.0..30.3).contains(&empty(&toml, 1, |_, _, _| {})));
}

#[test]
fn a_walker_takes_the_shortest_way_round_walls_and_not_a_gap_that_is_too_narrow() {
    // Two walls make an S, with legs of 5, 1, 7√2, 1 and 5 m for a point. The first has a slit of 30 cm.
    let plan = "wkt = 'POLYGON((0 0, 4 0, 4 4.85, 5 4.85, 5 0, 17 0, 17 10, 13 10, 13 1, 12.9 1, 12 1, 12 10, 0 10, 0 0), (4 5.15, 5 5.15, 5 8, 4 8, 4 5.15))'";
    let toml = building(plan, "{ kind = 'east', at = [1, 4] }, { kind = 'sunrise', at = [16, 5] }");
    let mut walked = 0.0;
    let mut last = Vec2::new(1.0, 4.0);
    empty(&toml, 1, |_, _, at| walked += at.distance(std::mem::replace(&mut last, at)));
    let for_a_point = 5.0 + 1.0 + 7_f32.hypot(7.0) + 1.0 + 5.0 - 1.0;
    assert!((for_a_point..for_a_point + 1.8).contains(&walked), "{walked}");
}

/// The distance from a point to a rectangle.
fn gap(at: Vec2, [min, max]: [[f32; 2]; 2]) -> f32 {
    at.distance(at.clamp(min.into(), max.into()))
}

#[test]
fn two_hundred_pass_doors_as_fast_as_people_do_and_nobody_is_in_a_wall() {
    for (width, seed) in [(1.0, 1), (1.0, 2), (2.0, 1), (2.0, 2)] {
        let low = 6.0 - width / 2.0;
        let high = 6.0 + width / 2.0;
        let plan = format!(
            "wkt = 'POLYGON((0 0, 12 0, 12 {low}, 12.4 {low}, 12.4 0, 20 0, 20 12, 12.4 12, 12.4 {high}, 12 {high}, 12 12, 0 12, 0 0))'"
        );
        let toml = building(
            &plan,
            "{ kind = 'east', count = 200, region = [[0, 0], [12, 12]] }, { kind = 'sunrise', at = [18, 6] }",
        );
        let mut passed = std::collections::HashMap::new();
        empty(&toml, seed, |now, id, at| {
            let jambs = gap(at, [[12.0, 0.0], [12.4, low]]).min(gap(at, [[12.0, high], [12.4, 12.0]]));
            assert!(jambs.min(at.min_element()).min(12.0 - at.y) > 0.19, "{id} is at {at}");
            if at.x > 12.2 {
                passed.entry(id).or_insert(now.time());
            }
        });
        let mut times: Vec<f64> = passed.into_values().collect();
        times.sort_by(f64::total_cmp);
        let flow = 160.0 / (times[180] - times[20]) / f64::from(width);
        println!("{flow:.2} people per metre and second through {width} m");
        assert!((1.1..2.0).contains(&flow), "{flow} through {width} m");
    }
}

#[test]
fn two_opposed_streams_pass_each_other_in_a_corridor() {
    for (width, each, seed) in [(3.0, 50, 1), (3.0, 50, 2), (2.0, 25, 3), (2.0, 25, 4), (1.2, 3, 5)] {
        let spawns = format!(
            "{{ kind = 'east', count = {each}, region = [[0, 0], [15, 3]] }}, {{ kind = 'west', count = {each}, region = [[25, 0], [40, 3]] }},
            {{ kind = 'sunrise', at = [39, {0}] }}, {{ kind = 'sunset', at = [1, {0}] }}",
            width / 2.0
        );
        let plan = format!("wkt = 'POLYGON((0 0, 40 0, 40 {width}, 0 {width}, 0 0))'");
        let seconds = empty(&building(&plan, &spawns), seed, |_, _, _| {});
        println!("{each} each way through {width} m in {seconds:.0} s");
        assert!(seconds < 90.0, "{seconds} s for {width} m, where 28 s is a free walk");
    }
}

#[test]
fn two_who_meet_exactly_head_on_get_past_each_other() {
    let spawns = "{ kind = 'east', at = [5, 1] }, { kind = 'west', at = [15, 1] }, { kind = 'sunrise', at = [19, 1] }, { kind = 'sunset', at = [1, 1] }";
    assert!(empty(&building("wkt = 'POLYGON((0 0, 20 0, 20 2, 0 2, 0 0))'", spawns), 1, |_, _, _| {}) < 12.0);
}

#[derive(Debug)]
struct Evacuation {
    signs_noticed: usize,
    side_exits_taken: usize,
}

fn evacuate(sign: &str, smoke: &str) -> Evacuation {
    let settings = [("agents", "60"), ("sign", sign), ("smoke", smoke)];
    let mut simulation = start(source("evacuation"), &settings, &device(Backend::Cpu, 2), 1);
    let mut side_exits_taken = 0;
    while count(&simulation, "exit") < 60 {
        simulation.tick().unwrap();
        let exits = simulation.events().filter(|event| event.name == "exit");
        side_exits_taken += exits.filter(|exit| simulation.kind_of(exit.target.unwrap()) == Some("side_exit")).count();
        assert!(simulation.time() < 120.0);
    }
    let mut signs_noticed = 0;
    for exposure in simulation.exposures() {
        let Some(noticed) = exposure.first_noticed else { continue };
        let sign = Vec3::from(simulation.world().positions()[exposure.target as usize - 1]);
        assert!(exposure.first_visible.unwrap() <= noticed && exposure.dwell > 0.0);
        assert_eq!(exposure.distance, Some(sign.distance(exposure.noticed_from.unwrap().into())));
        signs_noticed += 1;
    }
    Evacuation { signs_noticed, side_exits_taken }
}

#[test]
fn a_bright_sign_is_noticed_more_and_sends_more_to_the_side_exits_unless_smoke_hides_it() {
    let bright = evacuate("bright", "0");
    for other in [evacuate("dull", "0"), evacuate("bright", "1.5")] {
        assert!(bright.signs_noticed > other.signs_noticed + 5, "{bright:?}, {other:?}");
        assert!(bright.side_exits_taken > other.side_exits_taken, "{bright:?}, {other:?}");
    }
}
