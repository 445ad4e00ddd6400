//! Nothing acts through a wall or a pane.

use super::tracks::{KINDS, Scene};
use crate::{count, device, run, start};
use mindseye::Backend;

const PANE: &str = "[kinds.pane]\nshape = 'box'\nhalf_extents = [50, 3, 0.1]\nscenery = true\nglass = true";
const STALL: &str = "[kinds.stall]\nshape = 'box'\nhalf_extents = [0.9, 1.3, 0.3]\ncolor = '#e0262b'";

#[test]
fn nobody_is_pushed_or_slowed_by_someone_behind_a_wall() {
    let plan = "MULTIPOLYGON (((0 0, 30 0, 30 0.8, 0 0.8, 0 0)), ((0 0.9, 30 0.9, 30 1.7, 0 1.7, 0 0.9)))";
    let one = "{ kind = 'person', at = [1, 0.55] }, { kind = 'exit', at = [29, 0.55] }";
    let alone = Scene::new(plan, one).run(1);
    for others in [
        "{ kind = 'person', at = [1, 1.15] }, { kind = 'exit', at = [29, 1.15] }",
        "{ kind = 'person', at = [1.4, 1.15] }, { kind = 'exit', at = [29, 1.15] }",
        "{ kind = 'oncomer', count = 20, region = [[10, 0.9], [30, 1.7]] }, { kind = 'back_exit', at = [1, 1.15] }",
    ] {
        let tracks = Scene::new(plan, &format!("{one}, {others}")).run(1);
        assert!(tracks[0].exit_time.is_finite() && tracks[0].exit_time == alone[0].exit_time, "{others}");
        for place in &tracks[0].places {
            assert!((place.y - 0.55).abs() < 1e-3, "{others}: it is at {place}");
        }
    }
}

#[test]
fn those_who_see_a_stall_through_a_pane_do_not_eat_through_it() {
    for (panes, meals) in [(0, 10), (1, 0)] {
        let toml = format!(
            "seconds = 1
            spawn = [{{ kind = 'pane', count = {panes}, position = [0, 3, 0] }}, {{ kind = 'stall', position = [0, 1.3, -0.5] }},
                {{ kind = 'guest', count = 10, area = [[-4, 2], [4, 6]], heading_degrees = 0 }}]
            {KINDS}\n{PANE}\n{STALL}
            [kinds.guest]
            is = 'stander'
            eyes = {{ offset = [0, 0.75, 0] }}
            needs.hunger.intensity = 1
            needs.hunger.goals = [{{ do = 'find', what = 'stall', event = 'saw' }}, {{ do = 'go_to', within = 1.2 }},
                {{ do = 'use', seconds = 2, event = 'ate' }}, {{ do = 'leave' }}]"
        );
        let mut simulation = start(&toml, &[], &device(Backend::Cpu, 1), 1);
        // The way round the pane takes more than a minute.
        run(&mut simulation, 30.0);
        assert!(count(&simulation, "saw") >= 10);
        assert_eq!(count(&simulation, "ate"), meals, "with {panes} panes");
    }
}

#[test]
fn nothing_within_reach_is_used_taken_or_told_through_a_pane_or_a_wall() {
    let open = "POLYGON ((-9 -3, 9 -3, 9 3, -9 3, -9 -3))";
    let walled = "POLYGON ((-9 -3, 9 -3, 9 3, -9 3, -9 -3), (-8 -0.05, 8 -0.05, 8 0.05, -8 0.05, -8 -0.05))";
    let pane = "{ kind = 'pane', position = [0, 3, 0] }";
    let acts = [("cake", "do = 'use'"), ("cake", "do = 'take'"), ("listener", "do = 'tell', what = 'cake'")];
    for (target, act) in acts {
        let kinds = format!(
            "{PANE}
            [kinds.cake]\nshape = 'sphere'\nradius = 0.1
            [kinds.listener]\nis = 'stander'\nneeds.rest.intensity = 0
            [kinds.actor]\nis = 'stander'\nknows_all = true\nneeds.act.intensity = 1
            needs.act.goals = [{{ do = 'find', what = '{target}' }}, {{ {act}, event = 'done' }}, {{ do = 'leave' }}]"
        );
        for (wkt, barrier, deeds) in [(open, "", 1), (open, pane, 0), (walled, "", 0)] {
            let spawns = format!(
                "{{ kind = 'actor', at = [0, -0.4] }}, {{ kind = 'cake', at = [-0.3, 0.4], height = 0.85 }},
                {{ kind = 'listener', at = [0.3, 0.4] }}, {barrier}"
            );
            let toml = Scene { kinds: &kinds, ..Scene::new(wkt, &spawns) }.toml();
            let mut simulation = start(&toml, &[], &device(Backend::Cpu, 1), 1);
            run(&mut simulation, 2.0);
            assert_eq!(count(&simulation, "done"), deeds, "{act} in {wkt} {barrier}");
        }
    }
}
