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
    schema.get_mut("default").into_iter().for_each(shorten);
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
    let mut or_formula = |value: &mut Value| {
        let is_table = value["type"] == "object" || value["type"][0] == "object";
        if let Some(own) = value.as_object_mut().filter(|_| !is_table) {
            let description = own.remove("description").map(|text| ("description".to_owned(), text));
            let mut either = json_schema!({"anyOf": [own, {"type": "string", "pattern": "^\\$"}]});
            either.ensure_object().extend(description);
            *value = either.into();
        }
    };
    schema
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(|all| all.values_mut())
        .for_each(&mut or_formula);
    for key in ["items", "additionalProperties"] {
        schema.get_mut(key).into_iter().for_each(&mut or_formula);
    }
}

#[test]
fn the_schemas_are_up_to_date() {
    let generator = || SchemaSettings::draft07().into_generator();
    let mut scenario = generator().into_root_schema_for::<super::fields::Root>();
    RecursiveTransform(loosen).transform(&mut scenario);
    for (name, mut schema) in [("scenario", scenario), ("frame", mindseye_world::frame_schema(generator()))] {
        RecursiveTransform(tidy).transform(&mut schema);
        schema.insert("title".into(), format!("Mindseye {name} file").into());
        let (path, made) = (
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("schemas/{name}.json")),
            format!("{}\n", schema.to_value()),
        );
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, &made).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap().trim_end() == made.trim_end(),
            "run this again with UPDATE_SCHEMAS=1"
        );
    }
}
