//! Values that each agent draws for itself.

use crate::{count, device, edited, run, start};
use glam::{Vec3, Vec3Swizzles};
use mindseye::perception::Shape;
use mindseye::{Backend, Scenario, Simulation};
use std::collections::BTreeMap;

const WALK: &str = "{ do = 'go_to', at = [0, -20], within = 0.01 }";

/// People who are too far apart to meet. `keys` and `goals` are theirs.
fn field(people: usize, keys: &str, goals: &str) -> String {
    format!(
        "seconds = 1
ticks_per_second = 20
spawn = [{{ kind = 'person', count = {people}, area = [[-900, -900], [900, 900]] }}]
[kinds.person]
shape = 'capsule'
half_height = 0.6
walker.turn_degrees = 100000
needs.go.intensity = 1
needs.go.goals = [{goals}]
{keys}"
    )
}

fn begin(toml: &str) -> Simulation {
    start(toml, &[], &device(Backend::Cpu, 1), 5)
}

fn radius(simulation: &Simulation, row: usize) -> f32 {
    let Shape::Capsule { radius, .. } = simulation.world().shapes()[row] else { panic!("it is a capsule") };
    radius
}

/// By row, once all are under way.
fn speeds(toml: &str) -> Vec<f32> {
    let mut simulation = begin(toml);
    run(&mut simulation, 2.0);
    simulation.world().velocities().iter().map(|velocity| Vec3::from(*velocity).length()).collect()
}

/// By id, the times at which each had an event.
fn event_times(simulation: &mut Simulation, seconds: f64) -> BTreeMap<u32, Vec<f32>> {
    let mut times = BTreeMap::<u32, Vec<f32>>::new();
    while simulation.time() < seconds {
        let time = simulation.time() as f32;
        simulation.tick().unwrap();
        simulation.events().for_each(|event| times.entry(event.agent).or_default().push(time));
    }
    times
}

/// To within four standard errors.
#[track_caller]
fn assert_moments(values: &[f32], mean: f32, deviation: f32) {
    let count = values.len() as f32;
    let found_mean = values.iter().sum::<f32>() / count;
    let found_deviation = (values.iter().map(|value| (value - found_mean).powi(2)).sum::<f32>() / count).sqrt();
    let tolerance = 4.0 * deviation / count.sqrt();
    assert!((found_mean - mean).abs() < tolerance, "a mean of {found_mean}");
    assert!((found_deviation - deviation).abs() < tolerance, "a deviation of {found_deviation}");
}

#[test]
fn speeds_and_paces_follow_their_distributions() {
    for (speed, pace, mean, deviation) in [
        ("[1, 1.6]", "1", 1.3, 0.6 / 12_f32.sqrt()),
        ("{ normal = [1.34, 0.26] }", "1", 1.34, 0.26),
        ("{ Log_Normal = [1.2, 0.3] }", "1", 1.2, 0.3),
        ("2", "{ normal = [0.5, 0.1] }", 1.0, 0.2),
        // Of independent factors, the mean squares multiply.
        ("[1, 2]", "[0.5, 1]", 1.125, (7.0 / 3.0 * 7.0 / 12.0 - 1.125_f32.powi(2)).sqrt()),
    ] {
        let goal = format!("{{ do = 'wander', pace = {pace} }}");
        assert_moments(&speeds(&field(500, &format!("radius = 0.2\nwalker.speed = {speed}"), &goal)), mean, deviation);
    }
}

#[test]
fn formulas_read_each_agents_own_traits() {
    let keys = "traits.build = { normal = [0.5, 0.1] }
        traits.age = [0, 1]
        attributes.top_speed = 2
        radius = '0.1 + 0.2 * build'
        walker.speed = 'top_speed - build - 0.5 * (age > 0.5)'";
    let toml = field(500, keys, "{ do = 'wander' }");
    let simulation = begin(&toml);
    let builds: Vec<f32> = (0..500).map(|row| (radius(&simulation, row) - 0.1) / 0.2).collect();
    assert_moments(&builds, 0.5, 0.1);
    let losses: Vec<f32> = speeds(&toml).iter().zip(&builds).map(|(speed, build)| 2.0 - build - speed).collect();
    assert!(losses.iter().all(|loss| loss.abs() < 0.01 || (loss - 0.5).abs() < 0.01), "{losses:?}");
    assert_moments(&losses, 0.25, 0.25);
}

#[test]
fn drawing_one_key_changes_nothing_else() {
    let plain = field(50, "radius = [0.15, 0.25]\ntraits.age = [0, 1]\ncolors = ['#000000', '#ffffff']", WALK);
    let drawn = format!("{plain}\nwalker.speed = [1, 2]\nmind.reaction_delay = [1, 2]");
    let [plain, drawn] = [plain, drawn].map(|toml| begin(&toml));
    assert_eq!(plain.world().shapes(), drawn.world().shapes());
    assert_eq!(plain.world().positions(), drawn.world().positions());
    assert_eq!(plain.world().surfaces(), drawn.world().surfaces());
}

#[test]
fn a_reaction_delay_is_kept_to_the_tick_however_seldom_it_thinks() {
    // The radius shows the trait that the delay comes from.
    let keys = "traits.calm = [0, 1]\nradius = '0.1 + calm'\nmind = { every = 3, reaction_delay = '1 + 9 * calm' }";
    let mut simulation =
        begin(&field(40, keys, "{ do = 'wait', seconds = 0, event = 'stir' }, { do = 'wait', seconds = 99 }"));
    let times = event_times(&mut simulation, 11.0);
    assert_eq!(times.len(), 40);
    for (row, times) in times.values().enumerate() {
        let delay = 1.0 + 9.0 * (radius(&simulation, row) - 0.1);
        assert!((times[0] - delay).abs() < 0.026, "{times:?} for {delay}");
    }
}

#[test]
fn a_goals_seconds_are_the_agents_own_each_time_and_wherever_its_plan_is_used() {
    let keys = "radius = 0.2\nplans.rest.goals = [{ do = 'wait', seconds = [1, 3], event = 'rested' }]";
    let goals = "{ do = 'plan', name = 'rest' }, { do = 'plan', name = 'rest' }";
    let times = event_times(&mut begin(&field(300, keys, goals)), 10.0);
    assert_eq!(times.len(), 300);
    for times in times.values() {
        assert!(times.len() >= 3 && times.windows(2).all(|pair| (pair[1] - pair[0] - times[0]).abs() < 0.11));
    }
    // A wait ends at the next tick, which is half a tick later on average.
    assert_moments(&times.values().map(|times| times[0]).collect::<Vec<_>>(), 2.025, 2.0 / 12_f32.sqrt());
}

#[test]
fn smoke_slows_a_walker_by_its_extinction_but_never_stops_it() {
    for (slowing, extinction, speed) in [(0.0, 3.0, 2.0), (0.08, 0.0, 2.0), (0.08, 2.5, 1.6), (0.08, 50.0, 0.2)] {
        let keys = format!(
            "radius = 0.2\nwalker.speed = 2\nwalker.smoke_slowing = {slowing}\n[light]\nextinction = {extinction}"
        );
        let toml = field(1, &keys, "{ do = 'go_to', at = [0, -9], event = 'there' }");
        let toml = edited(&toml, "area = [[-900, -900], [900, 900]]", "position = [0, 0.8, 0]");
        let arrival = event_times(&mut begin(&toml), 45.0)[&1][0];
        assert!((arrival - 8.0 / speed).abs() < 0.11, "{arrival} s at {slowing} and {extinction}");
    }
}

#[test]
fn each_starts_and_collides_with_its_own_radius_and_rests_on_the_floor() {
    let toml = field(30, "radius = [0.1, 0.4]", "{ do = 'go_to', at = [0, 0], within = 0, patience = 99 }");
    let mut simulation = begin(&edited(&toml, "[[-900, -900], [900, 900]]", "[[-3, -3], [3, 3]]"));
    let min_gap = |simulation: &Simulation| {
        let place = |row: usize| Vec3::from(simulation.world().positions()[row]).xz();
        let gap = |a: usize, b: usize| place(a).distance(place(b)) - radius(simulation, a) - radius(simulation, b);
        (0..30).flat_map(|a| (0..a).map(move |b| gap(a, b))).fold(f32::MAX, f32::min)
    };
    assert!(min_gap(&simulation) > -0.002, "{}", min_gap(&simulation));
    run(&mut simulation, 8.0);
    assert!((-0.02..0.05).contains(&min_gap(&simulation)), "{}", min_gap(&simulation));
    for row in 0..30 {
        assert!((simulation.world().positions()[row][1] - 0.6 - radius(&simulation, row)).abs() < 1e-5);
    }
}

#[test]
fn only_those_who_fit_take_the_narrow_door() {
    // The door at y = 2 is 0.5 m wide, and the one at y = 9 is 2 m wide.
    let plan =
        "POLYGON((0 0, 6 0, 6 1.75, 6.2 1.75, 6.2 0, 12 0, 12 10, 0 10, 0 0), (6 2.25, 6.2 2.25, 6.2 8, 6 8, 6 2.25))";
    let spawns = "{ kind = 'east', count = 10, region = [[1, 1], [5, 4]] }, { kind = 'sunrise', at = [11, 2] }";
    let toml = crate::walking::building(&format!("wkt = '{plan}'"), spawns);
    let toml = edited(&toml, "radius = 0.2", "traits.build = [0, 1]\nradius = '0.18 + 0.12 * (build > 0.5)'");
    let mut crossings = BTreeMap::new();
    crate::walking::empty(&toml, 1, |simulation, id, place| {
        if place.x > 6.1 {
            crossings.entry(id).or_insert([radius(simulation, id as usize - 1) < 0.25, place.y < 5.0]);
        }
    });
    assert!(crossings.values().all(|[fits, took_it]| fits == took_it), "{crossings:?}");
    let slim = crossings.values().filter(|[fits, _]| *fits).count();
    assert!(crossings.len() == 10 && (1..10).contains(&slim), "{crossings:?}");
}

#[test]
fn births_and_returns_draw_anew_and_repeat_on_any_threads_and_after_resuming() {
    let keys = "traits.age = { log_normal = [0.3, 0.1] }
        radius = { normal = [0.2, 0.03], min = 0.1 }
        walker.speed = '2 - age'
        walker.smoke_slowing = 0.1
        mind.reaction_delay = [0, 2]
        [light]
        extinction = 1";
    let goals = "{ do = 'wander', seconds = [0.5, 2], pace = [0.5, 1] },
        { first_of = [{ do = 'give_birth', event = 'birth' }, { do = 'wait', seconds = 0.2 }] }, { do = 'die' }";
    let place = "spare = 20, returns_after = 0.5, area = [[-9, -9], [9, 9]]";
    let toml = edited(&field(150, keys, &goals.replace('\n', "")), "area = [[-900, -900], [900, 900]]", place);
    let mut straight = start(&toml, &[], &device(Backend::Cpu, 1), 3);
    let first_shapes = straight.world().shapes().to_vec();
    run(&mut straight, 9.0);
    assert_eq!(count(&straight, "birth"), 20);
    for (row, first_shape) in first_shapes.iter().enumerate() {
        assert_ne!(straight.world().shapes()[row], *first_shape);
        assert!((straight.world().positions()[row][1] - 0.6 - radius(&straight, row)).abs() < 1e-5);
    }
    for pause in [0.0, 1.0, 4.0] {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut first = start(&toml, &[], &device(Backend::Cpu, 3), 3);
        run(&mut first, pause);
        first.save(file.path()).unwrap();
        let mut resumed = Simulation::resume(file.path(), &device(Backend::Cpu, 2)).unwrap();
        assert_eq!(resumed.world().shapes(), first.world().shapes());
        run(&mut resumed, 9.0 - pause);
        assert_eq!(resumed.state_hash(), straight.state_hash(), "after {pause} s");
    }
}

#[test]
fn a_kinds_own_distribution_replaces_its_parents_and_a_bound_alone_is_merged() {
    let parent = field(200, "radius = { normal = [0.3, 0.05], min = 0.29 }\n[kinds.child]\nis = 'person'", WALK);
    let radii = |keys: &str| {
        let simulation = begin(&format!("{}\n{keys}", edited(&parent, "kind = 'person'", "kind = 'child'")));
        (0..200).map(|row| radius(&simulation, row)).collect::<Vec<_>>()
    };
    assert_moments(&radii("radius.log_normal = [0.15, 0.02]"), 0.15, 0.02);
    assert!(radii("radius.max = 0.31").iter().all(|radius| (0.29..=0.31).contains(radius)));
}

#[test]
fn a_value_that_cannot_be_names_its_place_and_cause() {
    let refusal = |toml: &str| {
        let scenario = Scenario::parse(toml, "test.toml", &[]);
        let error = scenario.and_then(|scenario| Simulation::new(scenario, &device(Backend::Cpu, 1), 1)).err();
        error.filter(mindseye::Error::is_bad_input).unwrap_or_else(|| panic!("it is not refused:\n{toml}")).to_string()
    };
    for (key, message) in [
        ("walker.speed = [2, 1]", "`kinds.person.walker.speed` must be [min, max], but 2 is above 1"),
        ("walker.speed = [-1, 1]", "must be from 0 to 100, but is -1"),
        ("walker.speed = [1, 2, 3]", "it has 3 values, but takes 2"),
        ("walker.speed = true", "expected a number, [min, max], a table with `normal` or `log_normal`, or a formula"),
        ("walker.speed = { lognormal = [1, 1] }", "did you mean `log_normal`?"),
        ("walker.speed = { min = 1, max = 2 }", "must have either `normal` or `log_normal`"),
        ("walker.speed = { normal = [1, -1] }", "speed.normal` has the negative standard deviation -1"),
        ("walker.speed = { normal = [1, 1], min = 2 }", "must have a mean from 2 to 100, but has 1"),
        ("walker.speed = { normal = [1, 1], min = 1, max = 0 }", "speed.max` must be from 1 to 100, but is 0"),
        ("walker.speed = { log_normal = [0, 1] }", "must have a mean above 0"),
        ("walker.speed = 'agee'", "did you mean `age`?"),
        ("walker.speed = '1 + go'", "has `1 + go`, which changes during a run"),
        ("walker.speed = 'age - 1'", "but `age - 1` gives -0.5 for the `person` 1, which has age = 0.5"),
        ("walker.speed = 'sqrt(-age)'", "but `sqrt(-age)` gives no number"),
        ("walker.smoke_slowing = -1", "smoke_slowing` must not be negative"),
        ("mind.reaction_delay = [-1, 1]", "reaction_delay` must not be negative"),
        ("traits.wit = 'age'", "`kinds.person.traits.wit` cannot be a formula"),
        ("plans.p.goals = [{ do = 'wander', pace = '30 * age' }]", "`kinds.person.plans.p.goals[0].pace` must be"),
    ] {
        let found = refusal(&field(1, &format!("radius = 0.2\ntraits.age = 0.5\n{key}"), WALK));
        assert!(found.contains("test.toml:12:") && found.contains(message), "{key}: {found}");
    }
    let fixed = edited(&field(1, "radius = [1, 2]", WALK), "walker.turn_degrees = 100000", "");
    assert!(refusal(&fixed).contains("whose `radius` is drawn; only a walker's can be"));
}
