//! Looking from a game's loop.

use crate::common::{cpu, gpu};
use mindseye_perception::*;
use std::time::Duration;

pub fn scene(eyes: u32) -> (World, Vec<Eye>) {
    let mut world = World::new();
    world.add(Entity::new(1, Shape::Sphere { radius: 0.5 }).at([0.0, 0.0, -6.0]).colored([220, 30, 30])).unwrap();
    (world, (0..eyes).map(|id| Eye::new(id, Camera::default()).at([0.001 * id as f32, 0.0, 0.0])).collect())
}

fn lookouts(budget: Option<Duration>) -> [Lookout; 2] {
    [Backend::Cpu, Backend::Gpu].map(|backend| Lookout::new(&Device::new(backend).unwrap(), budget).unwrap())
}

#[test]
fn without_a_budget_every_eye_looks_at_the_world_as_it_was_submitted() {
    for mut lookout in lookouts(None) {
        let (mut world, eyes) = scene(5);
        let request = Request::new(Outputs::SIGHTINGS);
        assert!(lookout.poll().unwrap().is_none() && lookout.wait().is_err());
        assert!(lookout.submit(&world, &eyes, &[1.0, 2.0, 5.0, 4.0, 3.0], &request, 0.0).unwrap());
        world.clear();
        assert!(!lookout.submit(&world, &eyes, &[], &request, 0.1).unwrap(), "the last round has not been polled");
        let served: Vec<(usize, u32)> = loop {
            if let Some(round) = lookout.poll().unwrap() {
                break round.looks().map(|(index, look)| (index, look.sightings()[0].id)).collect();
            }
        };
        assert_eq!(served, [2, 3, 4, 1, 0].map(|index| (index, 1)));
    }
}

/// A budget of nothing serves one eye a round, which makes the order independent of the machine.
#[test]
fn eyes_are_served_by_priority_times_staleness_and_none_starves() {
    for mut lookout in lookouts(Some(Duration::ZERO)) {
        let (world, eyes) = scene(3);
        let mut turns = [0; 3];
        let mut oldest = 0.0_f64;
        for frame in 0..41 {
            lookout.submit(&world, &eyes, &[1.0, 1.0, 8.0], &Request::new(Outputs::SIGHTINGS), frame.into()).unwrap();
            let round = lookout.wait().unwrap();
            // The first round has no estimate of the cost yet, and may serve them all.
            if frame > 0 {
                for (index, _) in round.looks() {
                    turns[index] += 1;
                }
            }
            oldest = oldest.max(round.oldest_look());
        }
        // One of the others overtakes the third after nine frames. The third then has its turn again before the last does.
        assert!(turns.iter().sum::<u32>() == 40 && turns[..2].iter().all(|count| (4..=5).contains(count)), "{turns:?}");
        assert_eq!(oldest, 11.0);
    }
}

#[test]
fn eyes_that_cannot_see_a_target_are_answered_without_using_the_budget() {
    let mut lookout = Lookout::new(&Device::new(Backend::Cpu).unwrap(), Some(Duration::ZERO)).unwrap();
    let (world, mut eyes) = scene(50);
    for eye in &mut eyes[2..] {
        eye.rotation = [0.0, 1.0, 0.0, 0.0];
    }
    lookout.submit(&world, &eyes, &[], &Request::new(Outputs::NONE).target(1), 0.0).unwrap();
    let seeing: Vec<bool> = lookout.wait().unwrap().looks().map(|(_, look)| look.target(1).pixels > 0.0).collect();
    assert!(seeing.len() == 49 && seeing[0] && !seeing[1..].contains(&true));
}

#[test]
fn a_mistake_names_the_callers_own_index_and_spoils_nothing() {
    let mut lookout = Lookout::new(cpu(), None).unwrap();
    let (world, mut eyes) = scene(3);
    let request = Request::new(Outputs::SIGHTINGS);
    let mut round = |eyes: &[Eye]| {
        lookout.submit(&world, eyes, &[1.0, 1.0, 9.0], &request, 0.0).unwrap();
        lookout.wait().map(|round| round.looks().count()).map_err(|error| error.to_string())
    };
    eyes[2].owner = Some(7);
    assert!(round(&eyes).unwrap_err().contains("`eyes[2].owner` is 7"));
    assert!(round(&[eyes[0]; 3]).unwrap_err().contains("an id of their own"));
    assert_eq!(round(&scene(3).1), Ok(3));
}

#[test]
fn images_can_go_straight_into_the_callers_memory() {
    for device in [cpu(), gpu()] {
        let (world, eyes) = scene(3);
        let mut perception = Perception::new(device);
        let request = Request::new(Outputs::DEPTH | Outputs::ID);
        let mut depth = vec![9.0; 3 * 4096];
        let mut looks = Looks::default();
        let expected = perception.look(&world, &eyes, &request).unwrap();
        let mut collect = |depth: &mut [f32]| {
            let mut sheets = Sheets::default();
            sheets.depth = depth;
            perception.submit(&world, &eyes, &request).and_then(|()| perception.collect_into(&mut looks, sheets))
        };
        assert!(collect(&mut depth[1..]).unwrap_err().to_string().contains("`depth` has 12287 pixels"));
        collect(&mut depth).unwrap();
        assert!(depth == expected.batches()[0].depth() && looks.eye(2).depth().is_empty());
        assert!(looks.eye(2).id().contains(&1) && looks.eye(2).id() == expected.eye(2).id());
    }
}
