//! Feeds one of the parsers to libFuzzer; `scripts/fuzz` builds and runs it. Any input may be refused, but none may panic.
#![cfg_attr(target_os = "linux", no_main)]

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("fuzzing is set up for Linux only");
}

#[cfg(target_os = "linux")]
libfuzzer_sys::fuzz_target!(
    // Its own hook would also stop at a panic that the engine turns into an error.
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| targets::run(bytes)
);

#[cfg(target_os = "linux")]
mod targets {
    use mindseye::perception::{Camera, Entity, Eye, Frame, Mesh, Outputs, Perception, Request, Shape, World};
    use mindseye::{Backend, Device, DeviceOptions, Scenario, Simulation};
    use mindseye_checkpoint::container::{self, Container};
    use mindseye_reports::scores::Fixations;
    use std::io::Read;
    use std::path::PathBuf;
    use std::sync::LazyLock;

    static TARGET: LazyLock<String> =
        LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET names the parser"));
    static FOLDER: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::var_os("FUZZ_FOLDER").expect("FUZZ_FOLDER is for scratch files").into());
    static DEVICE: LazyLock<Device> = LazyLock::new(|| {
        let mut options = DeviceOptions::default();
        options.backend = Backend::Cpu;
        options.threads = Some(1);
        Device::open(&options).unwrap()
    });

    const CREATURES: &str = "seconds = 1
        parameters.count = { default = 2 }
        kinds.food = { shape = 'sphere', radius = 0.2, attributes = { size = 1, taste = 'sweet', ripe = true } }
        kinds.ghost = { shape = 'sphere', radius = 0.2 }
        kinds.cat = { shape = 'sphere', radius = 0.3, walker = {}, knows_all = true, traits.bold = [0, 1], attributes.size = 2 }
        kinds.lion = { is = 'cat', needs.hunger = { intensity = 1, KEYS } }
        spawn = [{ kind = 'lion', position = [0, 0, 0] }, { kind = 'food', position = [1, 0, 0] }, SPAWN]";

    fn creatures(keys: &str, spawn: &str) {
        scenario(&CREATURES.replace("SPAWN", spawn).replace("KEYS", keys));
    }

    /// A crowd, a wide view or a long search is slow without being wrong, so only a modest scenario is run.
    fn scenario(toml: &str) {
        let Ok(scenario) = Scenario::parse(toml, FOLDER.join("scenario.toml"), &[]) else { return };
        if scenario.things() <= 40
            && let Ok(mut simulation) = Simulation::new(scenario, &DEVICE, 1)
            && simulation.agents().all(|agent| agent.eye().is_none_or(|eye| eye.camera.pixels() <= 1 << 13))
            && !toml.to_lowercase().contains("pursue")
        {
            _ = (0..3).try_for_each(|_| simulation.tick());
        }
    }

    fn file(name: &str, bytes: &[u8]) -> PathBuf {
        std::fs::write(FOLDER.join(name), bytes).unwrap();
        FOLDER.join(name)
    }

    fn look_at(world: &World, eyes: &[Eye]) {
        let looks = Perception::new(&DEVICE).look(world, eyes, &Request::new(Outputs::ALL)).unwrap();
        assert!(looks.iter().all(|look| look.depth().iter().chain(look.saliency()).all(|value| value.is_finite())));
    }

    /// With its length and checksum mended, a changed file gets as far as its sections.
    fn go_on_from(mut checkpoint: Vec<u8>) {
        let length = checkpoint.len();
        if length >= 32 {
            checkpoint[16..24].copy_from_slice(&(length as u64).to_le_bytes());
            let checksum = xxhash_rust::xxh3::xxh3_64(&checkpoint[..length - 8]);
            checkpoint[length - 8..].copy_from_slice(&checksum.to_le_bytes());
        }
        let Ok(mut simulation) = Simulation::resume(file("run.checkpoint", &checkpoint), &DEVICE) else { return };
        if simulation.scenario().things() <= 400 {
            _ = (0..3).try_for_each(|_| simulation.tick());
            _ = simulation.fork();
        }
    }

    /// Small runs of all demos, some seconds in.
    static SAVED: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
        let save = |(name, toml): (&str, &str)| {
            let small = [("agents", "4"), ("playouts", "8")].into_iter();
            let settings: Vec<_> = small.filter(|setting| Scenario::parse(toml, name, &[*setting]).is_ok()).collect();
            let mut simulation = Simulation::new(Scenario::parse(toml, name, &settings).unwrap(), &DEVICE, 1).unwrap();
            (0..60).try_for_each(|_| simulation.tick()).unwrap();
            simulation.save(FOLDER.join("run.checkpoint")).unwrap();
            std::fs::read(FOLDER.join("run.checkpoint")).unwrap()
        };
        mindseye_demos::sources().map(save).collect()
    });

    /// Changes the records within one section, which a change of its compressed bytes would hardly ever do. A patch is two bytes of
    /// place and a new byte. The origin is left alone, since it is a scenario.
    fn forge(checkpoint: &[u8], section: u8, patches: &[u8]) -> Vec<u8> {
        let file = Container::open(checkpoint).unwrap();
        let mut sections: Vec<(&str, Vec<u8>)> =
            file.sections.iter().map(|(name, bytes)| (*name, bytes.to_vec())).collect();
        sections.sort_by_key(|(name, _)| *name == "origin");
        let index = usize::from(section) % (sections.len() - 1);
        let compressed = sections[index].1.split_off(4);
        let mut records = Vec::new();
        flate2::read::ZlibDecoder::new(&compressed[..]).read_to_end(&mut records).unwrap();
        let length = records.len();
        for [low, high, byte] in patches.as_chunks().0.iter().filter(|_| length > 0) {
            records[usize::from(u16::from_le_bytes([*low, *high])) % length] = *byte;
        }
        flate2::read::ZlibEncoder::new(&records[..], flate2::Compression::none())
            .read_to_end(&mut sections[index].1)
            .unwrap();
        let mut forged = Vec::new();
        container::write(&mut forged, &sections).unwrap();
        forged
    }

    pub fn run(bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes);
        match TARGET.as_str() {
            "conditions" => {
                let [quoted, formula] = [text.to_string(), format!("${text}")].map(toml::Value::String);
                creatures(&format!("goals = [{{ do = 'until', condition = {quoted} }}]"), "");
                creatures(&format!("goals = [{{ do = 'find', what = {quoted} }}, {{ do = 'go_to' }}]"), "");
                creatures(
                    &format!("relevance = [{{ of = 'food', score = {quoted} }}], goals = [{{ do = 'wander' }}]"),
                    "",
                );
                creatures(&format!("rate = {formula}"), "");
            }
            "scenarios" => scenario(&text),
            "tables" => {
                _ = Fixations::load(file("table.csv", bytes));
                creatures("rate = 0", "{ kind = 'cat', from = 'table.csv' }");
                creatures("rate = 0", "{ kind = 'ghost', replay = 'table.csv' }");
                creatures("rate = 0", "{ kind = 'ghost', replay = 'table.csv', frame_rate = 10 }");
            }
            "frames" => {
                let Ok(Frame { world, mut eyes, .. }) = Frame::parse(&text, FOLDER.join("frame.json")) else { return };
                eyes.retain(|eye| eye.camera.pixels() <= 1 << 13);
                look_at(&world, &eyes);
            }
            "gltf" | "obj" => {
                // What follows a form feed is the material file.
                let mut pieces = bytes.splitn(if *TARGET == "obj" { 2 } else { 1 }, |byte| *byte == 0x0c);
                let path = file(&format!("mesh.{}", *TARGET), pieces.next().unwrap_or_default());
                file("m.mtl", pieces.next().unwrap_or_default());
                _ = mindseye_world::side_files(&path);
                let Ok(mesh) = Mesh::load(path) else { return };
                let mut world = World::new();
                let mesh = world.add_mesh(mesh);
                world.add(Entity::new(1, Shape::Mesh { mesh, scale: [1.0; 3] })).unwrap();
                look_at(&world, &[Eye::new(0, Camera::pinhole(8, 8, 90.0)).at([0.1, 0.1, 2.0])]);
            }
            "plans" => {
                for name in ["plan.wkt", "plan.geojson"] {
                    file(name, bytes);
                    scenario(&format!("seconds = 1\nplan.file = '{name}'"));
                }
            }
            "checkpoints" => go_on_from(bytes.to_vec()),
            "sections" => {
                if let [which, section, patches @ ..] = bytes {
                    go_on_from(forge(&SAVED[usize::from(*which) % SAVED.len()], *section, patches));
                }
            }
            other => panic!("`{other}` is no parser"),
        }
    }
}
