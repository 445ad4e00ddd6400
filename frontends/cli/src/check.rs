//! `mindseye check` and `mindseye schema`

use crate::common::{Report, counted, say};
use crate::start::setting;
use mindseye::perception::{Frame, Mesh};
use mindseye::{Backend, Device, Error, Invalid, Scenario, Simulation};
use mindseye_types::check;
use serde_json::json;
use std::path::PathBuf;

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

/// Reads the file and all that it names, as the command that uses it would.
pub fn run(Arguments { file, set, seed }: Arguments) -> Result<Report, Error> {
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let kind = match extension.as_str() {
        _ if Simulation::is_checkpoint(&file) || extension == "checkpoint" => "checkpoint",
        "json" => "frame file",
        "gltf" | "glb" | "obj" => "mesh",
        _ => "scenario",
    };
    check::that(set.is_empty() || kind == "scenario", "--set", format_args!("does not apply to a {kind}"))?;
    let things =
        |simulation: &Simulation| [("thing", simulation.world().len()), ("agent", simulation.agents().count())];
    let counts: Vec<(&str, usize)> = match kind {
        "frame file" => {
            Frame::load(&file).map(|frame| vec![("entity", frame.world.len()), ("eye", frame.eyes.len())])?
        }
        "mesh" => vec![("triangle", Mesh::load(&file)?.triangle_count())],
        "checkpoint" => {
            let simulation = Simulation::resume(&file, &Device::new(Backend::Cpu)?)?;
            simulation.notices().iter().for_each(|notice| say(format_args!("note: {notice}")));
            things(&simulation).into_iter().chain([("tick", simulation.ticks() as usize)]).collect()
        }
        _ => {
            let settings: Vec<(&str, &str)> = set.iter().map(|(name, value)| (&name[..], &value[..])).collect();
            let scenario = Scenario::find(&file, mindseye_demos::sources(), &settings)?;
            things(&Simulation::new(scenario, &Device::new(Backend::Cpu)?, seed)?).into()
        }
    };
    let mut json = json!({"kind": kind});
    counts.iter().for_each(|(noun, count)| json[format!("{noun}_count")] = (*count).into());
    let counts: Vec<String> = counts.into_iter().map(|(noun, count)| counted(count, noun)).collect();
    Ok(Report { text: format!("{} is a sound {kind}: {}", file.display(), counts.join(", ")), json })
}

pub fn schema(name: &str) -> Result<Report, Error> {
    let known = || check::suggestion(name, mindseye::SCHEMAS.map(|(name, _)| name));
    let found = mindseye::SCHEMAS.into_iter().find(|(own, _)| check::same(own, name));
    let (_, text) = found.ok_or_else(|| Invalid::new(name, format!("has no schema; {}", known())))?;
    let json: serde_json::Value = serde_json::from_str(text).expect("a test keeps it valid");
    Ok(Report { text: format!("{json:#}"), json })
}
