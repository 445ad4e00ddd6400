//! Saving and resuming.

use crate::demos::source;
use crate::{device, start};
use mindseye::{Backend, Simulation};
use std::io::Read;
use std::path::Path;

fn tick(simulation: &mut Simulation, ticks: u32) {
    (0..ticks).for_each(|_| simulation.tick().unwrap());
}

fn summary(simulation: &Simulation) -> (u64, String) {
    let counts: Vec<_> = simulation.event_counts().chain(simulation.tallies()).collect();
    (simulation.state_hash(), format!("{counts:?}"))
}

pub fn assert_resumes_exactly(toml: &str, settings: &[(&str, &str)], backend: Backend, [before, after]: [u32; 2]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut straight = start(toml, settings, &device(backend, 2), 3);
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
        "plaza" | "forum" | "evacuation" | "crossing" | "station" => &[("agents", "30")],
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
        &crate::edited(source("plaza"), "[sight]", "[sight]\nmodel = 'ava'"),
        small("plaza"),
        Backend::Cpu,
        [21, 20],
    );
    assert_resumes_exactly(source("murmuration"), &[("agents", "300"), ("view_distance", "3")], Backend::Gpu, [7, 7]);
    assert_resumes_exactly(source("skittles"), small("skittles"), Backend::Cpu, [0, 20]);
}

#[test]
fn a_changed_flocking_is_saved_and_another_backend_can_go_on() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut first = start(source("pack"), small("pack"), &device(Backend::Gpu, 2), 1);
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
    let mut bytes = std::fs::read(path).unwrap();
    let changed = path.with_file_name("changed.checkpoint");
    change(&mut bytes);
    std::fs::write(&changed, bytes).unwrap();
    Simulation::resume(changed, &device(Backend::Cpu, 1)).map_err(|error| error.to_string())
}

/// Changes one section, and mends the file's length and checksum.
fn change_section(file: &mut Vec<u8>, wanted: &str, change: impl Fn(&mut Vec<u8>)) {
    let mut changed = file[..24].to_vec();
    let mut rest = &file[24..file.len() - 8];
    while !rest.is_empty() {
        let ((name, mut section), next): ((&str, Vec<u8>), _) = postcard::take_from_bytes(rest).unwrap();
        if name == wanted {
            change(&mut section);
        }
        changed.extend(postcard::to_stdvec(&(name, section)).unwrap());
        rest = next;
    }
    let length = changed.len() as u64 + 8;
    changed[16..24].copy_from_slice(&length.to_le_bytes());
    changed.extend(xxhash_rust::xxh3::xxh3_64(&changed).to_le_bytes());
    *file = changed;
}

fn change_records(section: &mut Vec<u8>, change: impl FnOnce(&mut [u8])) {
    let mut records = Vec::new();
    flate2::read::ZlibDecoder::new(&section[4..]).read_to_end(&mut records).unwrap();
    change(&mut records);
    section.truncate(4);
    flate2::read::ZlibEncoder::new(&records[..], flate2::Compression::fast()).read_to_end(section).unwrap();
}

/// Replaces some bytes of a section's records by as many others.
fn replace_in_records(section: &mut Vec<u8>, old: &[u8], new: &[u8]) {
    change_records(section, |records| {
        let at = records.windows(old.len()).position(|bytes| bytes == old).unwrap();
        records[at..at + new.len()].copy_from_slice(new);
    });
}
#[test]
fn things_are_found_by_name_when_the_scenario_has_them_in_another_order() {
    let [ant, bee] =
        ["ant", "bee"].map(|name| format!("kinds.{name} = {{ shape = 'sphere', radius = 0.2, walker = {{}} }}\n"));
    let needs = ["rest = { intensity = 0.2 }", "roam = { intensity = 0.7, goals = [{ do = 'wander' }] }"];
    let [rest, roam] = needs.map(|need| format!("kinds.cat.needs.{need}\n"));
    let cat = "seconds = 1\nkinds.cat.is = 'ant'\nkinds.cat.mind.knows = 'bee'
        spawn = [{ kind = 'cat', position = [0, 0, 0] }, { kind = 'bee', position = [3, 0, 0] }]\n";
    let mut saved = start(&format!("{cat}{ant}{bee}{rest}{roam}"), &[], &device(Backend::Cpu, 1), 1);
    tick(&mut saved, 5);
    let folder = tempfile::tempdir().unwrap();
    saved.save(folder.path().join("a")).unwrap();
    let swap = |section: &mut Vec<u8>| {
        replace_in_records(
            section,
            format!("{ant}{bee}{rest}{roam}").as_bytes(),
            format!("{bee}{ant}{roam}{rest}").as_bytes(),
        );
    };
    let resumed = resume_changed(&folder.path().join("a"), |bytes| change_section(bytes, "origin", swap)).unwrap();
    let cat = resumed.agent(1).unwrap();
    assert_eq!(cat.needs().collect::<Vec<_>>(), [("roam", 0.7), ("rest", 0.2)]);
    assert_eq!(cat.motive(), Some("roam"));
    assert_eq!(cat.memories().map(|memory| memory.kind).collect::<Vec<_>>(), ["bee"]);
}

#[test]
fn a_damaged_or_newer_checkpoint_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("good.checkpoint");
    start(source("plaza"), small("plaza"), &device(Backend::Cpu, 1), 1).save(&path).unwrap();
    let refusal = |change: fn(&mut Vec<u8>)| resume_changed(&path, change).err().unwrap();
    for (error, cause) in [
        (refusal(|bytes| bytes.truncate(2000)), "truncated: it has 2000 of its"),
        (refusal(Vec::clear), "truncated"),
        (refusal(|bytes| bytes[2000] ^= 1), "corrupt"),
        (refusal(|bytes| bytes[12] = 3), "newer format, version 3"),
        (
            refusal(|bytes| change_section(bytes, "minds", |section| section[0] = 99)),
            "version 99 of its section `minds`",
        ),
        (
            refusal(|bytes| change_section(bytes, "minds", |section| section.truncate(40))),
            "section `minds` cannot be read",
        ),
        (refusal(|bytes| *bytes = b"seconds = 1".into()), "not a Mindseye checkpoint"),
    ] {
        assert!(error.contains("changed.checkpoint") && error.contains(cause), "{error}");
    }
}

/// Saves a run that has rigid bodies in motion, and gives it.
fn save_skittles(path: &Path) -> Simulation {
    let mut simulation = start(source("skittles"), small("skittles"), &device(Backend::Cpu, 2), 1);
    tick(&mut simulation, 40);
    simulation.save(path).unwrap();
    simulation
}

#[test]
fn with_another_rapiers_state_bodies_are_rebuilt_with_a_notice() {
    let folder = tempfile::tempdir().unwrap();
    let mut straight = save_skittles(&folder.path().join("a"));
    let mut resumed = resume_changed(&folder.path().join("a"), |bytes| {
        change_section(bytes, "rapier", |section| replace_in_records(section, b"0.", b"9."));
    })
    .unwrap();
    assert!(resumed.notices()[0].contains("nearly, not exactly"));
    [&mut straight, &mut resumed].into_iter().for_each(|simulation| tick(simulation, 4));
    let mut pairs = straight.world().positions().as_flattened().iter().zip(resumed.world().positions().as_flattened());
    assert!(pairs.all(|(a, b)| (a - b).abs() < 0.01));
}

#[test]
fn a_forged_state_of_the_solver_gives_an_error_and_no_panic() {
    let folder = tempfile::tempdir().unwrap();
    save_skittles(&folder.path().join("a"));
    let error_with = |place: usize| {
        let forge = |section: &mut Vec<u8>| change_records(section, |records| records[place % records.len()] = 108);
        let resumed = resume_changed(&folder.path().join("a"), |bytes| change_section(bytes, "rapier", forge));
        Some(resumed.ok()?.tick().err()?.to_string())
    };
    let mut errors = (0..20_000).step_by(13).filter_map(error_with);
    assert!(errors.any(|error| error.contains("its checkpoint is damaged")));
}

const ROOF: &str = "mtllib roof.mtl\nusemtl tiles\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// Saves `FOLDER/study/out/saved`, of a scenario in `FOLDER/study` that names a mesh with a material file.
fn save_with_a_roof(folder: &Path, roof: &str) -> Simulation {
    let study = folder.join("study");
    std::fs::create_dir_all(study.join("meshes")).unwrap();
    std::fs::write(study.join("meshes/roof.obj"), roof).unwrap();
    std::fs::write(study.join("meshes/roof.mtl"), "newmtl tiles\nKd 1 0 0").unwrap();
    let toml = "seconds = 1\nkinds.roof = { shape = 'mesh', file = 'meshes/roof.obj', solid = false }";
    let scenario = mindseye::Scenario::parse(toml, study.join("a.toml"), &[]).unwrap();
    let simulation = Simulation::new(scenario, &device(Backend::Cpu, 1), 1).unwrap();
    simulation.save(study.join("out/saved")).unwrap();
    simulation
}

fn resume(path: &Path) -> Result<Simulation, String> {
    Simulation::resume(path, &device(Backend::Cpu, 1)).map_err(|error| error.to_string())
}

#[test]
fn small_files_travel_inside() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let simulation = save_with_a_roof(folder.path(), ROOF);
    assert!(
        simulation.save(at("study/meshes/roof.obj")).unwrap_err().to_string().contains("would overwrite the input")
    );

    std::fs::write(at("study/meshes/roof.mtl"), "newmtl tiles\nKd 0 1 0").unwrap();
    let notices = resume(&at("study/out/saved")).unwrap().notices().to_vec();
    assert!(notices.len() == 1 && notices[0].contains("roof.obj has changed"), "{notices:?}");

    std::fs::rename(at("study/out/saved"), at("alone")).unwrap();
    std::fs::remove_dir_all(at("study")).unwrap();
    resume(&at("alone")).unwrap().save(at("again")).unwrap();
    assert_eq!(resume(&at("again")).unwrap().state_hash(), simulation.state_hash());
}

#[test]
fn large_files_are_found_after_their_folder_has_moved_unless_they_have_changed() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    save_with_a_roof(folder.path(), &format!("{ROOF}{}", "# A long comment.\n".repeat(100_000)));
    std::fs::write(at("study/meshes/roof.mtl"), "newmtl tiles\nKd 0 1 0").unwrap();
    assert!(resume(&at("study/out/saved")).err().unwrap().contains("roof.obj has changed"));

    std::fs::write(at("study/meshes/roof.mtl"), "newmtl tiles\nKd 1 0 0").unwrap();
    std::fs::rename(at("study"), at("moved")).unwrap();
    let resumed = resume(&at("moved/out/saved")).unwrap();
    assert_eq!(resumed.scenario().files().last(), Some(at("moved/meshes/roof.obj").as_path()));

    std::fs::remove_dir_all(at("moved/meshes")).unwrap();
    assert!(resume(&at("moved/out/saved")).err().unwrap().contains("roof.obj"));
}
