//! `mindseye demos` and `mindseye devices`

use crate::common::Report;
use mindseye::{Backend, Device, Error, Invalid, Scenario};
use mindseye_types::check;
use serde_json::json;

pub fn demos(name: Option<&str>) -> Result<Report, Error> {
    if let Some(name) = name {
        let known = || check::suggestion(name, mindseye_demos::all().iter().map(|demo| demo.name()));
        let demo = mindseye_demos::find(name).ok_or_else(|| Invalid::new(name, format!("is no demo; {}", known())))?;
        return Ok(Report { text: demo.source().into(), json: json!({"name": demo.name(), "source": demo.source()}) });
    }
    let (mut text, mut demos) = (String::new(), Vec::new());
    for demo in mindseye_demos::all() {
        let scenario = Scenario::parse(demo.source(), demo.name(), &[])?;
        text += &format!("{}: {}\n", demo.name(), scenario.description());
        let mut parameters = Vec::new();
        for parameter in scenario.parameters() {
            text += &format!("  {:<20} {}\n", format!("{}={}", parameter.name(), parameter.value()), parameter.help());
            parameters.push(json!({"name": parameter.name(), "default": parameter.value(), "help": parameter.help()}));
        }
        demos.push(json!({"name": demo.name(), "description": scenario.description(), "parameters": parameters}));
    }
    Ok(Report { text, json: json!({"demos": demos}) })
}

pub fn devices() -> Result<Report, Error> {
    let (adapters, cpu) = (mindseye::perception::adapters(), Device::new(Backend::Cpu)?);
    let auto = if adapters.iter().any(|adapter| adapter.hardware) { Backend::Gpu } else { Backend::Cpu };
    let (mut text, mut listed) = (format!("{cpu}\n"), Vec::new());
    for adapter in &adapters {
        let (name, api, driver, hardware) = (&adapter.name, &adapter.api, &adapter.driver, adapter.hardware);
        text += &format!("gpu ({name}, {api}, {driver}{})\n", if hardware { "" } else { ", in software" });
        listed.push(json!({"name": name, "api": api, "driver": driver, "hardware": hardware}));
    }
    text += if adapters.is_empty() { "no GPU adapter was found\n" } else { "" };
    text += &format!("`auto` takes {auto}");
    Ok(Report { text, json: json!({"cpu": cpu.to_string(), "adapters": listed, "auto": auto.to_string()}) })
}
