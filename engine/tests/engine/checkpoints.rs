//! Saving and resuming.

use crate::demos::source;
use crate::{device, start};
use mindseye::{Backend, Simulation};
use std::path::Path;

fn tick(simulation: &mut Simulation, ticks: u32) {
    (0..ticks).for_each(|_| simulation.tick().unwrap());
}

fn summary(simulation: &Simulation) -> (u64, String) {
    let counts: Vec<_> = simulation.event_counts().chain(simulation.tallies()).collect();
    (simulation.state_hash(), format!("{counts:?}"))
}

fn assert_resumes_exactly(toml: &str, settings: &[(&str, &str)], backend: Backend, [before, after]: [u32; 2]) {
    let (file, mut straight) = (tempfile::NamedTempFile::new().unwrap(), start(toml, settings, &device(backend, 2), 3));
    tick(&mut straight, before);
    straight.save(file.path()).unwrap();
    let mut resumed = Simulation::resume(file.path(), &device(backend, 1)).unwrap();
    assert!(resumed.notices().is_empty());
    [&mut straight, &mut resumed].into_iter().for_each(|simulation| tick(simulation, after));
    assert_eq!(summary(&resumed), summary(&straight), "{}", straight.scenario().description());
}

/// The parameters that scale a demo down.
pub fn small(name: &str) -> &'static [(&'static str, &'static str)] {
    match name {
        "plaza" | "forum" | "evacuation" => &[("agents", "30")],
        "pack" => &[("agents", "10")],
        "murmuration" => &[("agents", "300")],
        "cat-and-birds" | "skittles" => &[("playouts", "48")],
        _ => &[],
    }
}

#[test]
fn in_every_demo_a_hundred_ticks_and_a_hundred_more_are_two_hundred() {
    for demo in mindseye_demos::all() {
        assert_resumes_exactly(demo.source(), small(demo.name()), Backend::Cpu, [100, 100]);
    }
}

#[test]
fn beliefs_eyes_histories_and_the_shaders_resume_exactly_too() {
    let believing = [("knowledge", "beliefs"), ("playouts", "48"), ("view_distance", "0")];
    assert_resumes_exactly(source("cat-and-birds"), &believing, Backend::Cpu, [247, 200]);
    assert_resumes_exactly(
        &format!("{}\n[sight]\nmodel = 'ava'", source("plaza")),
        small("plaza"),
        Backend::Cpu,
        [21, 20],
    );
    assert_resumes_exactly(source("murmuration"), &[("agents", "300"), ("view_distance", "3")], Backend::Gpu, [7, 7]);
    assert_resumes_exactly(source("skittles"), small("skittles"), Backend::Cpu, [0, 20]);
}

#[test]
fn a_changed_flocking_is_saved_and_another_backend_can_go_on() {
    let (file, mut first) =
        (tempfile::NamedTempFile::new().unwrap(), start(source("pack"), small("pack"), &device(Backend::Gpu, 2), 1));
    let mut flocking = first.flocking("prey").unwrap();
    flocking.speed = 1.0;
    first.set_flocking("prey", flocking).unwrap();
    tick(&mut first, 15);
    first.save(file.path()).unwrap();
    let mut resumed = Simulation::resume(file.path(), &device(Backend::Cpu, 2)).unwrap();
    assert_eq!((resumed.state_hash(), resumed.flocking("prey").unwrap()), (first.state_hash(), flocking));
    tick(&mut resumed, 15);
}

fn resume_changed(path: &Path, change: impl FnOnce(&mut Vec<u8>)) -> Result<Simulation, String> {
    let (mut bytes, changed) = (std::fs::read(path).unwrap(), path.with_file_name("changed.checkpoint"));
    change(&mut bytes);
    std::fs::write(&changed, bytes).unwrap();
    Simulation::resume(changed, &device(Backend::Cpu, 1)).map_err(|error| error.to_string())
}

#[test]
fn a_damaged_or_newer_checkpoint_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("good.checkpoint");
    start(source("plaza"), small("plaza"), &device(Backend::Cpu, 1), 1).save(&path).unwrap();
    let refusal = |change: fn(&mut Vec<u8>)| resume_changed(&path, change).err().unwrap();
    for (error, cause) in [
        (refusal(|bytes| bytes.truncate(3000)), "truncated: it has 3000 of its"),
        (refusal(Vec::clear), "truncated"),
        (refusal(|bytes| bytes[3000] ^= 1), "corrupt"),
        (refusal(|bytes| bytes[12] = 2), "newer format, version 2"),
        (refusal(|bytes| *bytes = b"seconds = 1".into()), "not a Mindseye checkpoint"),
    ] {
        assert!(error.contains("changed.checkpoint") && error.contains(cause), "{error}");
    }
}

#[test]
fn with_another_rapiers_state_bodies_are_rebuilt_with_a_notice() {
    let (folder, mut straight) =
        (tempfile::tempdir().unwrap(), start(source("skittles"), small("skittles"), &device(Backend::Cpu, 2), 1));
    tick(&mut straight, 40);
    straight.save(folder.path().join("a")).unwrap();
    let mut resumed = resume_changed(&folder.path().join("a"), |bytes| {
        let (section, end) = (bytes.windows(7).position(|name| name == b"\x06rapier").unwrap(), bytes.len() - 8);
        let version = section + bytes[section..].windows(2).position(|start| start == b"0.").unwrap();
        bytes[version] = b'9';
        let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[..end]);
        bytes[end..].copy_from_slice(&checksum.to_le_bytes());
    })
    .unwrap();
    assert!(resumed.notices()[0].contains("nearly, not exactly"));
    [&mut straight, &mut resumed].into_iter().for_each(|simulation| tick(simulation, 4));
    let mut pairs = straight.world().positions().as_flattened().iter().zip(resumed.world().positions().as_flattened());
    assert!(pairs.all(|(a, b)| (a - b).abs() < 0.01));
}

#[test]
fn a_mesh_that_has_changed_since_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let (mesh, saved, cpu) = (folder.path().join("roof.obj"), folder.path().join("saved"), device(Backend::Cpu, 1));
    std::fs::write(&mesh, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
    let toml = "seconds = 1\nkinds.roof = { shape = 'mesh', file = 'roof.obj', solid = false }";
    let simulation =
        Simulation::new(mindseye::Scenario::parse(toml, folder.path().join("a.toml"), &[]).unwrap(), &cpu, 1).unwrap();
    assert!(simulation.save(&mesh).unwrap_err().to_string().contains("would overwrite the input"));
    simulation.save(&saved).unwrap();
    Simulation::resume(&saved, &cpu).unwrap();
    std::fs::write(&mesh, "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3").unwrap();
    assert!(Simulation::resume(&saved, &cpu).err().unwrap().to_string().contains("roof.obj has changed"));
}
