//! `mindseye check` and `mindseye schema`

use crate::options::{find_scenario, setting};
use crate::printing::{Printout, counted, note, note_what_meshes_leave_out};
use mindseye::perception::{Frame, Mesh};
use mindseye::{Backend, Device, Error, Invalid, Simulation};
use mindseye_types::check;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// A scenario or a demo's name, a frame file (.json), a mesh (.gltf, .glb, .obj) or a checkpoint.
    file: PathBuf,
    /// Override a parameter that the scenario declares.
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Places the scenario's things.
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum FileType {
    Scenario,
    Frame,
    Mesh,
    Checkpoint,
}

impl FileType {
    fn of(path: &Path) -> Self {
        if Simulation::is_checkpoint(path) {
            return Self::Checkpoint;
        }
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "checkpoint" => Self::Checkpoint,
            "json" => Self::Frame,
            "gltf" | "glb" | "obj" => Self::Mesh,
            _ => Self::Scenario,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Scenario => "scenario",
            Self::Frame => "frame file",
            Self::Mesh => "mesh",
            Self::Checkpoint => "checkpoint",
        }
    }
}

pub fn run(arguments: Arguments) -> Result<Printout, Error> {
    let file_type = FileType::of(&arguments.file);
    let name = file_type.name();
    if file_type != FileType::Scenario {
        check::that(arguments.set.is_empty(), "--set", format_args!("does not apply to a {name}"))?;
    }
    let mut json = json!({"kind": name});
    let mut contents = Vec::new();
    for (noun, count) in read(&arguments, file_type)? {
        json[format!("{noun}_count")] = count.into();
        contents.push(counted(count, noun));
    }
    Ok(Printout { text: format!("{} is a sound {name}: {}", arguments.file.display(), contents.join(", ")), json })
}

/// Reads the file and all that it names, as the command that uses it would. Gives how many it has of what.
fn read(Arguments { file, set, seed }: &Arguments, file_type: FileType) -> Result<Vec<(&'static str, usize)>, Error> {
    let population = |simulation: &Simulation| {
        note_what_meshes_leave_out(simulation.world());
        vec![("thing", simulation.world().len()), ("agent", simulation.agents().count())]
    };
    match file_type {
        FileType::Scenario => {
            let scenario = find_scenario(file, set)?;
            Ok(population(&Simulation::new(scenario, &Device::new(Backend::Cpu)?, *seed)?))
        }
        FileType::Frame => {
            let frame = Frame::load(file)?;
            note_what_meshes_leave_out(&frame.world);
            Ok(vec![("entity", frame.world.len()), ("eye", frame.eyes.len())])
        }
        FileType::Mesh => {
            let mesh = Mesh::load(file)?;
            mesh.notes().iter().for_each(note);
            Ok(vec![("triangle", mesh.triangle_count())])
        }
        FileType::Checkpoint => {
            let simulation = Simulation::resume(file, &Device::new(Backend::Cpu)?)?;
            simulation.notices().iter().for_each(note);
            let mut counts = population(&simulation);
            counts.push(("tick", simulation.ticks() as usize));
            Ok(counts)
        }
    }
}

pub fn schema(name: &str) -> Result<Printout, Error> {
    let Some((_, text)) = mindseye_scenario::SCHEMAS.into_iter().find(|(known, _)| check::same(known, name)) else {
        let hint = check::suggestion(name, mindseye_scenario::SCHEMAS.map(|(known, _)| known));
        return Err(Invalid::new(name, format!("has no schema; {hint}")).into());
    };
    let json: serde_json::Value = serde_json::from_str(text).expect("a test keeps it valid");
    Ok(Printout { text: format!("{json:#}"), json })
}
