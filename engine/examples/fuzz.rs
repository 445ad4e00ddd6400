//! Feeds one of the parsers to libFuzzer; `scripts/fuzz` builds and runs it. Any input may be refused, but none may panic.
#![cfg_attr(target_os = "linux", no_main)]

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("fuzzing is set up for Linux only");
}

#[cfg(target_os = "linux")]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| targets::run(bytes));

#[cfg(target_os = "linux")]
mod targets {
    use mindseye::perception::{Camera, Entity, Eye, Frame, Mesh, Outputs, Perception, Request, Shape, World};
    use mindseye::{Backend, Device, DeviceOptions, Scenario, Simulation};
    use mindseye_reports::scores::Fixations;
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
            "checkpoints" => {
                // With its length and checksum mended, a changed file gets as far as its sections.
                let mut bytes = bytes.to_vec();
                let length = bytes.len();
                if length >= 32 {
                    bytes[16..24].copy_from_slice(&(length as u64).to_le_bytes());
                    let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[..length - 8]);
                    bytes[length - 8..].copy_from_slice(&checksum.to_le_bytes());
                }
                _ = Simulation::resume(file("run.checkpoint", &bytes), &DEVICE);
            }
            other => panic!("`{other}` is no parser"),
        }
    }
}
