//! What keeps a large run from costing something for every pair. None of it may lose what matters.

use crate::floors::{Project, on_plan};
use crate::{count, device, run, start};
use glam::Vec3;
use mindseye::Backend;

#[test]
fn a_heap_is_spread_out_on_its_own_side_of_the_walls_or_else_refused() {
    for body in ["walker = {}", "rigid = {}"] {
        let heap = |side: u32| {
            Project::with(&[]).start(&format!(
                "seconds = 1
                plan.wkt = 'MULTIPOLYGON(((0 0, {side} 0, {side} {side}, 0 {side}, 0 0)), ((-9 0, -1 0, -1 9, -9 9, -9 0)))'
                kinds.a = {{ shape = 'sphere', radius = 0.2, {body} }}
                spawn = [{{ kind = 'a', at = [1, 1], count = 100 }}, {{ kind = 'a', at = [1, 1], count = 100 }}]"
            ))
        };
        let simulation = heap(20).unwrap();
        let places: Vec<Vec3> = simulation.world().positions()[..200].iter().copied().map(Vec3::from).collect();
        for (index, place) in places.iter().enumerate() {
            assert!(place.x > 0.19 && place.z < -0.19, "{place}");
            assert!(places[..index].iter().all(|other| other.distance(*place) >= 0.4));
        }
        assert!(heap(2).err().unwrap().contains("200 bodies that start at (1, 1), and there is no room"));
    }
}

#[test]
fn a_far_sound_among_hundreds_is_still_acted_on() {
    let toml = "seconds = 1
        kinds.talker = { shape = 'sphere', radius = 0.1, sound = { aura = 50 } }
        kinds.bell = { shape = 'sphere', radius = 0.1, sound = { aura = 50 } }
        kinds.a = { shape = 'sphere', radius = 0.1, ears = {}, needs.call = { intensity = 1, goals = [{ do = 'find', what = 'bell', event = 'heard' }] } }
        spawn = [{ kind = 'a', at = [0, 0] }, { kind = 'talker', area = [[1, 1], [9, 9]], count = 300 }, { kind = 'bell', at = [40, 0] }]";
    let mut simulation = start(toml, &[], &device(Backend::Cpu, 1), 1);
    run(&mut simulation, 0.5);
    assert!(count(&simulation, "heard") > 0);
}

#[test]
fn in_a_long_replay_each_sees_what_it_would_see_in_a_short_one() {
    let sightings = |people: u32| {
        let rows: String = (0..people).map(|id| format!("{id},{id},0,0\n{id},{},3,0\n", id + 2)).collect();
        let project = Project::with(&[("a.csv", &format!("id,time,x,y\n{rows}"))]);
        let toml = "kinds.a = { shape = 'capsule', radius = 0.2, half_height = 0.6, color = [250, 0, 0], eyes = {}, target = true }
            spawn = [{ kind = 'a', replay = 'a.csv' }]";
        let mut simulation = project.start(toml).unwrap();
        run(&mut simulation, 2.5);
        simulation = simulation.fork().unwrap();
        run(&mut simulation, 2.0);
        let places: Vec<_> = simulation.agents().map(|agent| (agent.id(), on_plan(&simulation, agent.id()))).collect();
        let seen = simulation
            .exposures()
            .filter(|it| it.dwell > 0.0)
            .map(|it| (it.agent, it.target, it.dwell, it.first_noticed));
        (places, seen.collect::<Vec<_>>())
    };
    let (places, seen) = sightings(200);
    assert!(places.iter().map(|(id, _)| *id).eq([4, 5]) && seen.len() >= 4);
    assert_eq!((places, seen), sightings(6));
}
