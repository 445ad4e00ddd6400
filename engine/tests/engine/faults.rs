//! Lost devices, limits, and worlds that are degenerate.

use crate::checkpoints::small;
use crate::demos::source;
use crate::{device, edited, run, start};
use mindseye::perception::{Camera, Eye, Outputs, Perception, Request, World};
use mindseye::{Backend, Error, Scenario, Simulation};
use mindseye_shaders::{DeviceExt, kernels};

/// The three use the GPU for eyes, for playouts and for a flock.
#[test]
fn a_lost_device_gives_an_error_and_a_state_that_goes_on_on_the_cpu() {
    for name in ["plaza", "cat-and-birds", "murmuration"] {
        let gpu = device(Backend::Gpu, 2);
        let mut simulation = start(source(name), small(name), &gpu, 1);
        for _ in 0..3 {
            simulation.tick().unwrap();
        }
        gpu.lose();
        let error = (0..60).find_map(|_| simulation.tick().err());
        assert!(matches!(error, Some(Error::Device(_))), "{name}: {error:?}");
        let ticks = simulation.ticks();
        let hash = simulation.state_hash();
        assert!(simulation.tick().is_err() && simulation.ticks() == ticks);
        let file = tempfile::NamedTempFile::new().unwrap();
        simulation.save(file.path()).unwrap();
        let mut resumed = Simulation::resume(file.path(), &device(Backend::Cpu, 2)).unwrap();
        assert_eq!(resumed.state_hash(), hash);
        run(&mut resumed, 1.0);
    }
}

#[test]
fn no_kernel_is_first_used_in_a_tick() {
    let folder = tempfile::tempdir().unwrap();
    let roof = folder.path().join("roof.obj");
    std::fs::write(&roof, "v 0 3 0\nv 1 3 0\nv 0 3 1\nf 1 2 3").unwrap();
    let with_targets = edited(source("plaza"), "[kinds.stall]", "[kinds.stall]\ntarget = true");
    let pooled = edited(&with_targets, "width = 64", "width = 40");
    let with_a_mesh = format!("{pooled}\n[kinds.roof]\nshape = 'mesh'\nfile = '{}'\nsolid = false", roof.display());
    let with_ava = edited(source("plaza"), "[sight]", "[sight]\nmodel = 'ava'");
    let demos = ["cat-and-birds", "murmuration", "plaza"].map(|name| (source(name).to_owned(), small(name)));
    let cases = demos.into_iter().chain([with_a_mesh, with_ava].map(|toml| (toml, small("plaza"))));
    for (toml, settings) in cases {
        let device = device(Backend::Gpu, 2);
        let dispatched = || {
            let used = kernels::compiled().into_iter().filter(|kernel| device.gpu().unwrap().dispatches_of(kernel) > 0);
            used.map(|kernel| kernel.label()).collect::<Vec<_>>()
        };
        let mut simulation = start(&toml, settings, &device, 1);
        let prepared = dispatched();
        let before = device.traffic().dispatches;
        run(&mut simulation, 1.5);
        assert!(device.traffic().dispatches > before, "the ticks use the GPU in {toml}");
        assert_eq!(dispatched(), prepared, "{toml}");
    }
}

#[test]
fn perception_alone_reports_a_lost_device_and_does_not_hide_it() {
    let gpu = device(Backend::Gpu, 1);
    let request = Request::new(Outputs::ALL);
    let mut perception = Perception::new(&gpu);
    let eyes = [Eye::new(0, Camera::default())];
    perception.look(&World::new(), &eyes, &request).unwrap();
    gpu.lose();
    for _ in 0..2 {
        let error = perception.look(&World::new(), &eyes, &request).unwrap_err().to_string();
        assert!(error.starts_with("the device failed"), "{error}");
    }
}

#[test]
fn what_is_past_a_limit_is_refused_with_the_limit() {
    let nested =
        format!("needs.rest = {{ intensity = 1, goals = {}[]{} }}", "[{ all = ".repeat(500), " }]".repeat(500));
    let hunter = "rigid.gait = {}\nneeds.rest = { intensity = 1, goals = [{ do = 'pursue', what = 'a', within = 1 }] }";
    for (keys, count, message) in [
        ("", 4_000_001, "must be from 0 to 4000000"),
        ("eyes.camera.width = 100000", 1, "must be from 1 to 4096"),
        (&format!("{hunter}\nimagination.playouts = 1e9"), 1, "must be from 1 to 1048576"),
        (&nested, 1, "recurs"),
    ] {
        let toml = format!(
            "seconds = 1\nspawn = [{{ kind = 'a', count = {count}, position = [0, 0, 0] }}]\n[kinds.a]\nshape = 'sphere'\nradius = 1\n{keys}"
        );
        let error = Scenario::parse(&toml, "a.toml", &[]).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let mut perception = Perception::new(&device(Backend::Cpu, 1));
    let eyes = vec![Eye::new(0, Camera::pinhole(2048, 2048, 90.0)); 1025];
    let error = perception.look(&World::new(), &eyes, &Request::new(Outputs::DEPTH)).unwrap_err().to_string();
    assert!(error.contains("the limit for one look is 4294967296"), "{error}");
}

#[test]
fn nothing_at_all_and_all_on_one_spot_both_run() {
    let heap = |body: &str| {
        format!(
            "seconds = 3
            kinds.a = {{ shape = 'sphere', radius = 0.3, {body}, eyes.every = 2, needs.rest = {{ intensity = 1, goals = [{{ do = 'wander' }}] }} }}
            kinds.ground = {{ shape = 'plane', scenery = true }}
            spawn = [{{ kind = 'ground', position = [0, 0, 0] }}, {{ kind = 'a', count = 60, position = [1, 1, 1] }}]"
        )
    };
    for backend in [Backend::Cpu, Backend::Gpu] {
        for (toml, agents) in [
            ("seconds = 1".into(), 0),
            (heap("walker = {}"), 60),
            (heap("flyer = {}"), 60),
            (edited(&heap("flyer = {}"), "count = 60", "position = [1, 1, 1] }, { kind = 'a'"), 2),
            (heap("rigid.gait = {}"), 60),
        ] {
            let mut simulation = start(&toml, &[], &device(backend, 2), 1);
            run(&mut simulation, 3.0);
            let places: Vec<[f32; 3]> = simulation.agents().map(|agent| agent.position()).collect();
            let is_near = |[x, y, z]: &[f32; 3]| x.hypot(*z) < 50.0 && (0.0..30.0).contains(y);
            assert!(places.len() == agents && places.iter().all(is_near), "{places:?} in {toml}");
            let is_apart = |place: &[f32; 3]| (place[0] - places[0][0]).hypot(place[2] - places[0][2]) > 0.1;
            assert!(agents == 0 || places.iter().any(is_apart), "they come apart in {toml}");
        }
    }
}
