//! Where there is a way that the body fits through, a walker gets there.

use super::tracks::{RADIUS, Scene, distance_to_rectangle, last_exit, rectangle};

const ROOM_AND_CORRIDOR: &str = "POLYGON ((0 0, 8 0, 8 3.5, 14 3.5, 14 4.5, 8 4.5, 8 8, 0 8, 0 0))";
/// Two rooms, with doors of 1 m about y = 2 and y = 8 in the wall between them.
const TWO_DOORS: &str = "POLYGON ((0 0, 6 0, 6 1.5, 6.3 1.5, 6.3 0, 12 0, 12 10, 6.3 10, 6.3 8.5, 6 8.5, 6 10, 0 10, 0 0), \
                         (6 2.5, 6.3 2.5, 6.3 7.5, 6 7.5, 6 2.5))";

#[test]
fn one_of_two_who_reach_a_door_together_yields() {
    let spawns =
        "{ kind = 'person', at = [6, 2] }, { kind = 'person', at = [6, 6] }, { kind = 'exit', at = [13.5, 4] }";
    for seed in 1..=20 {
        let tracks = Scene { ticks_per_second: 10, ..Scene::new(ROOM_AND_CORRIDOR, spawns) }.run(seed);
        // Alone, each would take 5.5 s.
        assert!(last_exit(&tracks) < 8.0, "seed {seed}: {} s", last_exit(&tracks));
    }
}

#[test]
fn twenty_leave_by_a_corridor_of_one_metre_with_any_seed() {
    let spawns = "{ kind = 'person', count = 20, region = [[0, 0], [8, 8]] }, { kind = 'exit', at = [13.5, 4] }";
    for seed in 1..=20 {
        let tracks = Scene { ticks_per_second: 10, ..Scene::new(ROOM_AND_CORRIDOR, spawns) }.run(seed);
        // The longest walk is 10 s, and people pass such a door at well over one a second.
        assert!(last_exit(&tracks) < 30.0, "seed {seed}: {} s", last_exit(&tracks));
    }
}

#[test]
fn a_real_bottleneck_flows_as_it_did_with_people() {
    let plan = "POLYGON ((-2.8 6.7, -2.8 0, -0.4 0, -0.25 -0.15, -0.25 -1.1, -2 -1.1, -2 -4, 2 -4, 2 -1.1, 0.25 -1.1, \
                0.25 -0.15, 0.4 0, 2.8 0, 2.8 6.7, -2.8 6.7))";
    let spawns = "{ kind = 'person', count = 75, region = [[-2.8, 0], [2.8, 6.7]] }, { kind = 'exit', at = [0, -3] }";
    for (seed, ticks_per_second) in [(1, 20), (2, 20), (3, 20), (4, 10), (5, 10), (6, 30)] {
        let tracks = Scene { ticks_per_second, ..Scene::new(plan, spawns) }.run(seed);
        let first = tracks.iter().map(|track| track.exit_time).fold(f32::INFINITY, f32::min);
        let flow = 74.0 / (last_exit(&tracks) - first);
        assert!((flow / 1.15 - 1.0).abs() < 0.15, "seed {seed}, {ticks_per_second} ticks a second: {flow} a second");
    }
}

#[test]
fn a_walker_gets_past_a_standing_pair_without_moving_them() {
    // The gaps between the two bodies are 50 cm, 30 cm and nothing.
    for apart in [0.9, 0.7, 0.4] {
        let spawns = format!(
            "{{ kind = 'person', at = [1, 3.1] }}, {{ kind = 'exit', at = [11, 3] }},
            {{ kind = 'stander', at = [6, {}] }}, {{ kind = 'stander', at = [6, {}] }}",
            3.0 - apart / 2.0,
            3.001 + apart / 2.0
        );
        let tracks = Scene::new(&rectangle(12.0, 6.0), &spawns).run(1);
        assert!(tracks[0].exit_time < 12.0, "{apart} m apart: {} s", tracks[0].exit_time);
        for stander in &tracks[2..] {
            assert!(stander.displacement() < 0.01 && stander.nearest_to(&tracks[0]) > 0.39, "{apart} m apart");
        }
    }
}

#[test]
fn a_walker_overtakes_a_dawdler() {
    let spawns = "{ kind = 'person', at = [1, 2] }, { kind = 'dawdler', at = [4, 2] }, { kind = 'exit', at = [39, 2] }";
    let kinds = "[kinds.dawdler]\nis = 'person'\nwalker.speed = 0.4";
    let tracks = Scene { kinds, ..Scene::new(&rectangle(40.0, 4.0), spawns) }.run(1);
    // Alone, they would take 27.8 s and 85 s.
    assert!(tracks[0].exit_time < 31.0, "{} s", tracks[0].exit_time);
    assert!((84.0..87.0).contains(&tracks[1].exit_time), "{} s", tracks[1].exit_time);
}

#[test]
fn a_walker_goes_round_the_free_end_of_a_desk_at_a_wall_whether_or_not_it_knows_of_it() {
    let desk = "[kinds.desk]\nshape = 'box'\nhalf_extents = [0.4, 0.4, 1.5]";
    let kinds =
        format!("{desk}\n[kinds.clerk]\nis = 'person'\nmind = {{ knows = 'exit or desk', obstacles = 'desk' }}");
    // The shortest way takes 7.7 s. A stranger first walks up to the desk.
    for (kind, max_seconds) in [("clerk", 9.5), ("person", 12.0)] {
        let spawns = format!(
            "{{ kind = '{kind}', at = [1, 1] }}, {{ kind = 'exit', at = [11, 1] }},
            {{ kind = 'desk', at = [6, 1.5], heading_degrees = 0 }}"
        );
        let tracks = Scene { kinds: &kinds, ..Scene::new(&rectangle(12.0, 8.0), &spawns) }.run(1);
        assert!(tracks[0].exit_time < max_seconds, "a {kind} took {} s", tracks[0].exit_time);
        for place in &tracks[0].places {
            assert!(distance_to_rectangle(*place, [5.6, 0.0], [6.4, 3.0]) > RADIUS - 0.01, "a {kind} is at {place}");
        }
    }
}

#[test]
fn another_door_is_taken_when_people_or_a_crate_block_the_nearest() {
    let kinds = "[kinds.crate]\nshape = 'box'\nhalf_extents = [0.4, 0.4, 0.4]
        [kinds.loose_crate]\nis = 'crate'\nrigid.density = 500";
    let blocks = [
        ("", 2.0),
        ("{ kind = 'stander', at = [6.15, 1.75] }, { kind = 'stander', at = [6.15, 2.25] }", 8.0),
        ("{ kind = 'crate', at = [6.15, 2], heading_degrees = 0 }", 8.0),
        ("{ kind = 'loose_crate', at = [6.15, 2], heading_degrees = 0 }", 8.0),
    ];
    for (block, door) in blocks {
        let spawns = format!(
            "{{ kind = 'person', count = 5, region = [[0, 0], [3, 4]] }}, {{ kind = 'exit', at = [11, 2] }}, {block}"
        );
        let tracks = Scene { kinds, ticks_per_second: 30, ..Scene::new(TWO_DOORS, &spawns) }.run(1);
        // Up to the near door and on by the far one is 20 m, or 15 s.
        assert!(last_exit(&tracks) < 30.0, "{block}: {} s", last_exit(&tracks));
        for person in &tracks[..5] {
            let passed = person.places[person.tick_beyond(6.15)];
            assert!((passed.y - door).abs() < 0.5, "{block}: one passed at {passed}");
        }
        for thing in &tracks[6..] {
            assert!(thing.displacement() < 0.02, "{block}: moved by {} m", thing.displacement());
        }
    }
}

#[test]
fn those_who_stand_in_the_only_door_make_room() {
    let spawns = "{ kind = 'person', at = [2, 4] }, { kind = 'exit', at = [13.5, 4] },
        { kind = 'stander', at = [7.9, 3.75] }, { kind = 'stander', at = [7.9, 4.25] }";
    let tracks = Scene::new(ROOM_AND_CORRIDOR, spawns).run(1);
    // Alone, it would take 8 s.
    assert!(tracks[0].exit_time < 30.0, "{} s", tracks[0].exit_time);
}
