//! Stimuli and receptors.

use crate::common::*;
use glam::Vec3;
use mindseye_perception::*;

const HEARING: StimulusType = StimulusType::HEARING;
const SMELL: StimulusType = StimulusType(1);

#[test]
fn links_are_where_aura_and_nimbus_of_one_type_overlap() {
    let mut random = random(40);
    let mut stimuli = Stimuli::new(cpu());
    let mut all = Vec::new();
    let place = |random: &mut mindseye_types::Stream| {
        [1000.0 + random.between(0.0, 80.0), random.between(0.0, 10.0), random.between(-40.0, 40.0)]
    };
    for source in 1..400 {
        let mut stimulus =
            Stimulus::new(StimulusType(source % 2), source, place(&mut random), 30.0 * random.unit().powi(4));
        stimulus.intensity = random.between(0.1, 3.0);
        stimulus.lifetime = random.between(0.5, 4.0);
        stimulus.world = source % 3;
        stimuli.emit(stimulus, 10.0).unwrap();
        all.push(stimulus);
    }
    let receptor = |n: u32| {
        let mut receptor = Receptor::new(StimulusType(n % 2), place(&mut random), random.between(0.0, 8.0));
        receptor.world = n % 3;
        receptor.owner = Some(n);
        receptor.threshold = 0.1;
        receptor
    };
    let receptors: Vec<Receptor> = (0..200).map(receptor).collect();
    let links = stimuli.sense(&World::new(), &receptors, 11.0).unwrap();
    assert!(links.concat().len() > 300);
    for (receptor, links) in receptors.iter().zip(links) {
        let reaches = |stimulus: &&Stimulus| {
            let overlap =
                Vec3::from(stimulus.position).distance(receptor.position.into()) <= stimulus.aura + receptor.nimbus;
            overlap
                && (stimulus.kind, stimulus.world) == (receptor.kind, receptor.world)
                && Some(stimulus.source) != receptor.owner
        };
        let faded = all
            .iter()
            .filter(reaches)
            .map(|stimulus| (stimulus.source, stimulus.intensity * (1.0 - 1.0 / stimulus.lifetime)));
        let mut expected: Vec<_> = faded.filter(|(_, strength)| *strength > 0.1).collect();
        expected.sort_by(|a, b| b.1.total_cmp(&a.1));
        assert_eq!(links.iter().map(|link| (link.source, link.strength)).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn walls_and_glass_muffle_sound_but_people_and_the_floor_do_not() {
    let mut world = world_of([
        Entity::new(1, Shape::Plane).as_scenery(),
        block(2, [0.1, 2.0, 3.0], [3.0, 2.0, 0.0]).as_scenery(),
        block(3, [0.01, 2.0, 3.0], [6.0, 2.0, 0.0]).as_glass(),
        ball(4, 0.9, [1.0, 0.9, 0.0]),
    ]);
    let pane = MeshPart::new(&[[9.0, 0.0, -3.0], [9.0, 0.0, 3.0], [9.0, 9.0, 0.0_f32]], &[[0, 1, 2]]);
    let mesh = world.add_mesh(Mesh::new(&[pane]).unwrap());
    world.add(Entity::new(5, Shape::Mesh { mesh, scale: [1.0; 3] }).as_scenery()).unwrap();
    for device in devices() {
        let mut stimuli = Stimuli::new(device);
        for kind in [HEARING, SMELL] {
            stimuli.emit(Stimulus::new(kind, 9, [0.0; 3], 20.0), 0.0).unwrap();
        }
        let strengths = |stimuli: &mut Stimuli, kind: StimulusType, time: f64| -> Vec<f32> {
            let receptors = [2.5, 5.0, 8.0, 11.0, 21.0].map(|x| Receptor::new(kind, [x, 1.6, 0.0], 0.0));
            stimuli.sense(&world, &receptors, time).unwrap().concat().iter().map(|link| link.strength).collect()
        };
        assert_eq!(strengths(&mut stimuli, HEARING, 0.0), [1.0, 0.25, 0.0625, 0.015625]);
        assert_eq!(strengths(&mut stimuli, SMELL, 0.5), [0.5; 4]);
        stimuli.set_muffling(SMELL, 0.0).unwrap();
        assert_eq!(strengths(&mut stimuli, SMELL, 0.5), [0.5]);
        assert!(strengths(&mut stimuli, HEARING, 1.0).is_empty());
    }
}
