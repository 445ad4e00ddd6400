//! Derives `schemas/*.json` from the types that read the files.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{Schema, json_schema};
use serde_json::Value;
use std::path::Path;

/// 1.33 as an `f32` is 1.3300000429 as an `f64`.
fn shorten(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            *number = (number.as_f64().unwrap() as f32).to_string().parse().unwrap()
        }
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Object(entries) => entries.values_mut().for_each(shorten),
        _ => {}
    }
}

/// Leaves out what only Rust cares for, and `null`, which editors should not offer.
fn tidy(schema: &mut Schema) {
    schema.remove("format");
    if let Some(default) = schema.get_mut("default") {
        shorten(default);
    }
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
    }
}

/// In a scenario a formula can stand for any value, and any key can be inherited.
fn loosen(schema: &mut Schema) {
    schema.remove("required");
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().for_each(allow_formula);
    }
    for key in ["items", "additionalProperties"] {
        if let Some(inner) = schema.get_mut(key) {
            allow_formula(inner);
        }
    }
}

fn allow_formula(schema: &mut Value) {
    let is_table = schema["type"] == "object" || schema["type"][0] == "object";
    let Some(plain) = schema.as_object_mut().filter(|_| !is_table) else { return };
    let description = plain.remove("description");
    let mut either = json_schema!({"anyOf": [plain, {"type": "string", "pattern": "^\\$"}]});
    if let Some(description) = description {
        either.insert("description".into(), description);
    }
    *schema = either.into();
}

#[test]
fn the_schemas_are_up_to_date() {
    let generator = || SchemaSettings::draft07().into_generator();
    let mut scenario = generator().into_root_schema_for::<crate::fields::root::Root>();
    RecursiveTransform(loosen).transform(&mut scenario);
    for (name, mut schema) in [("scenario", scenario), ("frame", mindseye_world::frame_schema(generator()))] {
        RecursiveTransform(tidy).transform(&mut schema);
        schema.insert("title".into(), format!("Mindseye {name} file").into());
        let derived = schema.to_value().to_string();
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("schemas/{name}.json"));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, format!("{derived}\n")).unwrap();
        }
        let stored = std::fs::read_to_string(path).unwrap();
        assert!(stored.trim_end() == derived, "run this again with UPDATE_SCHEMAS=1");
    }
}
