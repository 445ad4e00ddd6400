//! `mindseye demos`, `mindseye devices` and `mindseye licenses`

use crate::printing::Printout;
use mindseye::perception::{Adapter, adapters};
use mindseye::{Backend, Device, Error, Invalid, Scenario};
use mindseye_types::check;
use serde_json::json;

pub fn demo(name: &str) -> Result<Printout, Error> {
    let Some(demo) = mindseye_demos::find(name) else {
        let hint = check::suggestion(name, mindseye_demos::all().iter().map(|demo| demo.name()));
        return Err(Invalid::new(name, format!("is no demo; {hint}")).into());
    };
    Ok(Printout { text: demo.source().into(), json: json!({"name": demo.name(), "source": demo.source()}) })
}

pub fn demos() -> Result<Printout, Error> {
    let mut text = String::new();
    let mut demos = Vec::new();
    for demo in mindseye_demos::all() {
        let scenario = Scenario::parse(demo.source(), demo.name(), &[])?;
        text += &format!("{}: {}\n", demo.name(), scenario.description());
        let mut parameters = Vec::new();
        for parameter in scenario.parameters() {
            let setting = format!("{}={}", parameter.name(), parameter.value());
            text += &format!("  {setting:<20} {}\n", parameter.help());
            parameters.push(json!({"name": parameter.name(), "default": parameter.value(), "help": parameter.help()}));
        }
        demos.push(json!({"name": demo.name(), "description": scenario.description(), "parameters": parameters}));
    }
    Ok(Printout { text, json: json!({"demos": demos}) })
}

pub fn devices() -> Result<Printout, Error> {
    let adapters = adapters();
    let cpu = Device::new(Backend::Cpu)?;
    let mut text = format!("{cpu}\n");
    let mut listed = Vec::new();
    for Adapter { name, api, driver, hardware, .. } in &adapters {
        text += &format!("gpu ({name}, {api}, {driver}{})\n", if *hardware { "" } else { ", in software" });
        listed.push(json!({"name": name, "api": api, "driver": driver, "hardware": hardware}));
    }
    if adapters.is_empty() {
        text += "no GPU adapter was found\n";
    }
    let auto = Device::new(Backend::Auto)?.backend();
    text += &format!("`auto` takes {auto}");
    Ok(Printout { text, json: json!({"cpu": cpu.to_string(), "adapters": listed, "auto": auto.to_string()}) })
}

pub fn licenses() -> Printout {
    let notices = include_str!("../THIRD-PARTY-NOTICES");
    Printout { text: notices.into(), json: json!({"notices": notices}) }
}
