//! What a scenario's things look like, apart from what they collide as.

use mindseye::perception::{Camera, Eye, Outputs, Perception, Request};
use mindseye::{Backend, Device, Scenario, Simulation};

const HALL: &str = "
    seconds = 1
    light = { sun = 0, ambient = 0, lamps = [{ headlight = true }] }
    spawn = [{ kind = 'person', at = [0, 0], heading_degrees = 0 }, { kind = 'sign', position = [0, 3, -4] }]
    [kinds.person]
    shape = 'capsule'
    radius = 0.25
    half_height = 0.6
    walker = {}
    looks.file = 'figure.obj'
    eyes.rays = [[0, 0, -1], [0, 2.15, -4]]
    [kinds.sign]
    shape = 'box'
    half_extents = [0.5, 0.5, 0.1]
    color = '#ffffff'
    material = { texture = 'exit.png', flash = { hertz = 1 } }";

#[test]
fn a_walker_looks_like_its_mesh_and_a_sign_bears_its_picture_after_a_checkpoint_too() {
    let folder = tempfile::tempdir().unwrap();
    // It is 2 m tall, hangs above its origin, and has its face half a metre towards +Z.
    std::fs::write(folder.path().join("figure.obj"), "v -1 5 0.5\nv 1 5 0.5\nv 0 7 0.5\nf 1 2 3\n").unwrap();
    image::RgbImage::from_pixel(1, 1, [0, 100, 0].into()).save(folder.path().join("exit.png")).unwrap();
    let device = Device::new(Backend::Cpu).unwrap();
    let mut simulation =
        Simulation::new(Scenario::parse(HALL, folder.path().join("hall.toml"), &[]).unwrap(), &device, 1).unwrap();
    simulation.tick().unwrap();
    let elsewhere = tempfile::tempdir().unwrap();
    simulation.save(elsewhere.path().join("saved")).unwrap();
    drop(folder);
    let resumed = Simulation::resume(elsewhere.path().join("saved"), &device).unwrap();

    let eyes = [-0.01, 0.01, 1.99, 3.0].map(|height| Eye::new(0, Camera::pinhole(1, 1, 0.1)).at([0.0, height, 3.0]));
    let request = Request::new(Outputs::DEPTH | Outputs::COLOR);
    let looks = Perception::new(&device).look(resumed.world(), &eyes, &request.at(0.7)).unwrap();
    let depths = [0, 1, 2, 3].map(|eye| (looks.eye(eye).depth()[0] * 100.0).round() / 100.0);
    assert_eq!(depths, [0.0, 3.5, 3.5, 6.9], "it stands on the floor, and faces the way that it goes");
    assert_eq!(looks.eye(3).color(), [[0, 100, 0]]);
}
