//! FROZEN: `mindseye-perception` as release 0.1.0 had it. Never edit this file.

use super::{Result, assert_near};
use mindseye_perception::{
    Backend, Camera, Device, DeviceOptions, Entity, Error, Eye, Frame, Light, Lookout, Looks, Mesh, MeshPart, Model,
    Outputs, Perception, Picture, Receptor, Request, Saliency, Shape, Sheets, SimdLimit, Stimuli, Stimulus,
    StimulusType, World,
};
use std::time::Duration;

const UNTURNED: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const RED: [u8; 3] = [200, 20, 20];
/// The pixel just right of and below the middle of a 64×64 view.
const MIDDLE: usize = 32 * 64 + 32;

/// From the origin, its face of 2 m at 4 m covers 16×16 of 64×64 pixels.
fn one_box() -> Result<World> {
    let mut world = World::new();
    let shape = Shape::Box { half_extents: [1.0; 3] };
    world.add(Entity::new(7, shape).at([0.0, 0.0, -5.0]).turned(UNTURNED).colored(RED).tagged("crate"))?;
    Ok(world)
}

fn cpu() -> Result<Device> {
    let mut options = DeviceOptions::default();
    options.backend = Backend::Cpu;
    options.threads = Some(1);
    options.simd = SimdLimit::Baseline;
    Ok(Device::open(&options)?)
}

#[test]
fn every_output_shows_a_box_on_both_backends() -> Result {
    let mut world = one_box()?;
    world.edit(0, 7, |entity| entity.velocity = [1.0, 0.0, 0.0])?;
    let mut light = Light::default();
    light.sun = 0.0;
    light.ambient = 1.0;
    light.sky = [90, 90, 90];
    world.set_light(light)?;
    let eyes =
        [Eye::new(0, Camera::pinhole(64, 64, 90.0).range(0.05, 30.0)), Eye::new(1, Camera::default()).owned_by(7)];
    let request = Request::new(Outputs::ALL).model(Model::Contrast).most_sightings(4).threshold(0.1);

    for device in [cpu()?, Device::new(Backend::Gpu)?] {
        let looks = Perception::new(&device).look(&world, &eyes, &request)?;
        let look = looks.eye(0);
        assert_eq!([look.id()[MIDDLE], look.id()[0]], [7, 0]);
        assert_eq!([look.color()[MIDDLE], look.color()[0]], [RED, light.sky]);
        assert_near([look.depth()[MIDDLE], look.depth()[0]], [4.0, 0.0], 1e-4);
        assert_near(look.normals()[MIDDLE], [0.0, 0.0, 1.0], 1e-2);
        // 1 m/s at 4 m, with a focal length of 32 pixels.
        assert_near(look.motion()[MIDDLE], [8.0, 0.0], 1e-2);
        assert!(look.saliency()[MIDDLE] > look.saliency()[0]);
        assert_eq!([look.visible()[0].id, look.visible()[0].pixels], [7, 256]);

        let [sighting] = look.sightings() else { panic!("there is one thing to see") };
        assert_eq!([sighting.id, sighting.pixels], [7, 256]);
        assert_eq!(sighting.bounds, [24, 24, 39, 39]);
        assert_near(sighting.position, [0.0, 0.0, -4.0], 1e-2);
        assert_near([sighting.distance], [4.0], 1e-2);
        assert!(looks.eye(1).sightings().is_empty(), "an eye never sees its owner");
        assert_eq!(looks.batches()[0].depth().len(), 2 * 64 * 64);
    }
    Ok(())
}

#[test]
fn worlds_have_their_own_poses_and_render_into_the_callers_memory() -> Result {
    let mut world = one_box()?;
    world.replicate(2)?;
    world.set_poses(1, &[[0.0, 0.0, -9.0]], &[UNTURNED])?;
    let eyes = [0, 1].map(|number| Eye::new(0, Camera::pinhole(1, 1, 90.0)).in_world(number));

    let mut depth = [0.0; 2];
    let mut sheets = Sheets::default();
    sheets.depth = &mut depth;
    let mut perception = Perception::new(&cpu()?);
    perception.submit(&world, &eyes, &Request::new(Outputs::DEPTH))?;
    perception.collect_into(&mut Looks::default(), sheets)?;
    assert_near(depth, [4.0, 8.0], 1e-4);

    world.move_to(0, &[[1.0, 0.0, -5.0]], &[UNTURNED], 0.5)?;
    assert_near(world.velocities()[0], [2.0, 0.0, 0.0], 1e-6);
    world.remove(0, 7)?;
    assert_eq!([world.row(0, 7), world.row(1, 7)], [None, Some(0)]);
    Ok(())
}

#[test]
fn awareness_of_a_target_rises_with_its_salience_until_a_reset() -> Result {
    let world = one_box()?;
    let eyes = [Eye::new(3, Camera::default())];
    let mut perception = Perception::new(&cpu()?);
    let at = |seconds| Request::new(Outputs::NONE).target_tag("crate").at(seconds);

    perception.look(&world, &eyes, &at(0.0))?;
    let target = perception.look(&world, &eyes, &at(2.0))?.eye(0).target(7);
    assert_eq!(target.rank, Some(1));
    assert!(target.salience > 0.1);
    assert_near([target.pixels, target.unoccluded], [256.0, 1.0], 1e-3);
    assert_near([target.awareness], [1.0 - (-2.0 * target.salience).exp()], 1e-3);

    perception.reset_eye(0, 3);
    assert_eq!(perception.look(&world, &eyes, &at(4.0))?.eye(0).target(7).awareness, 0.0);
    Ok(())
}

#[test]
fn a_lookout_sees_a_mesh_in_a_frame_file() -> Result {
    let json = r#"{"entities": [], "eyes": [{"position": [0, 0, 0]}]}"#;
    let Frame { mut world, eyes, .. } = Frame::parse(json, "empty.json")?;
    let flag = MeshPart::new(&[[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]], &[[0, 1, 2]]);
    let mesh = world.add_mesh(Mesh::new(&[flag])?);
    world.add(Entity::new(1, Shape::Mesh { mesh, scale: [2.0; 3] }).at([0.0, 0.0, -8.0]))?;

    let mut lookout = Lookout::new(&cpu()?, Some(Duration::from_secs(60)))?;
    assert!(lookout.poll()?.is_none());
    assert!(lookout.submit(&world, &eyes, &[], &Request::new(Outputs::DEPTH), 0.0)?);
    let (index, look) = lookout.wait()?.looks().next().ok_or("no eye was served")?;
    assert_eq!(index, 0);
    assert_near([look.depth()[MIDDLE]], [8.0], 1e-4);
    Ok(())
}

#[test]
fn pictures_get_the_ava_papers_saliency() -> Result {
    let picture = Picture::new(3, 1, &[255, 0, 0, 255, 255, 0, 0, 0, 0])?;
    let mut maps = Vec::new();
    Saliency::new(&cpu()?).analyse(&[picture], Model::Ava, &mut maps)?;
    assert_eq!(maps[0].size(), [3, 1]);
    assert_near(maps[0].values().try_into()?, [1.0 / 3.0, 2.0 / 3.0, 0.0], 1e-5);
    Ok(())
}

#[test]
fn a_wall_lets_a_quarter_of_a_sound_through() -> Result {
    let mut world = World::new();
    world.add(Entity::new(1, Shape::Box { half_extents: [0.1, 2.0, 2.0] }).at([2.0, 0.0, 0.0]).as_scenery())?;
    let mut stimuli = Stimuli::new(&cpu()?);
    stimuli.emit(Stimulus::new(StimulusType::HEARING, 7, [0.0; 3], 10.0), 0.0)?;
    let links = stimuli.sense(&world, &[Receptor::new(StimulusType::HEARING, [4.0, 0.0, 0.0], 0.0)], 0.0)?;
    assert_eq!([links[0][0].source, links[0][0].walls], [7, 1]);
    assert_eq!(links[0][0].strength, 0.25);
    Ok(())
}

#[test]
fn refusals_name_the_field_or_the_file() -> Result {
    let mut world = one_box()?;
    assert_eq!(world.add(Entity::new(8, Shape::Sphere { radius: -1.0 })).unwrap_err().field(), "radius");
    let unknown_target = Request::new(Outputs::NONE).target(9);
    let result = Perception::new(&cpu()?).look(&world, &[Eye::new(0, Camera::default())], &unknown_target);
    assert!(matches!(result, Err(Error::Invalid(_))));
    assert!(Frame::parse("{", "cut.json").unwrap_err().path().ends_with("cut.json"));
    Ok(())
}
