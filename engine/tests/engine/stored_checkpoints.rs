//! Checkpoints that the first release wrote. Neither they nor their JSON files may change.
//!
//! Each JSON file has what that release's own types read from the checkpoint, under the names of version 2, and where that
//! release had things a few ticks later. The village was saved in another folder, which is gone.

use crate::device;
use mindseye::{Backend, Simulation};
use serde_json::Value;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

const NAMES: [&str; 5] = ["village-23", "village-227", "hunt-26", "hunt-61", "hunt-408"];

fn stored(name: &str, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1/study").join(name).with_extension(extension)
}

fn expected(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(stored(name, "json")).unwrap()).unwrap()
}

fn resume(name: &str) -> Simulation {
    Simulation::resume(stored(name, "checkpoint"), &device(Backend::Cpu, 2)).unwrap_or_else(|error| panic!("{error}"))
}

/// The records of one section of a file of version 2, read as docs/checkpoints.md describes it.
fn section(file: &[u8], wanted: &str) -> Value {
    let mut rest = &file[24..file.len() - 8];
    loop {
        let ((name, bytes), next): ((&str, &[u8]), _) = postcard::take_from_bytes(rest).unwrap();
        rest = next;
        if name == wanted {
            let mut plain = Vec::new();
            flate2::read::ZlibDecoder::new(&bytes[4..]).read_to_end(&mut plain).unwrap();
            let mut plain = &plain[..];
            let record = || (!plain.is_empty()).then(|| rmp_serde::from_read::<_, Value>(&mut plain).unwrap());
            return std::iter::from_fn(record).collect();
        }
    }
}

/// Fields that later releases add are passed over.
fn assert_holds(expected: &Value, actual: &Value, path: &str) {
    match (expected, actual) {
        (Value::Object(fields), Value::Object(_)) => {
            for (key, field) in fields {
                let found = actual.get(key).unwrap_or_else(|| panic!("{path}.{key} is missing"));
                assert_holds(field, found, &format!("{path}.{key}"));
            }
        }
        (Value::Array(items), Value::Array(found)) => {
            assert_eq!(items.len(), found.len(), "{path}");
            let mut found = found.clone();
            // The JSON has these in the order of their keys.
            if path.ends_with("places.entries") {
                found.sort_by_key(|entry| entry[0].as_u64());
            }
            for (index, (item, found)) in items.iter().zip(&found).enumerate() {
                assert_holds(item, found, &format!("{path}[{index}]"));
            }
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() => {
            assert_eq!(a.as_f64().unwrap() as f32, b.as_f64().unwrap() as f32, "{path}");
        }
        _ => assert_eq!(expected, actual, "{path}"),
    }
}

#[test]
fn every_field_comes_through() {
    for name in NAMES {
        let expected = expected(name);
        let simulation = resume(name);
        assert_eq!(simulation.ticks(), expected["ticks"]);
        assert_eq!(simulation.seed(), 7);
        let file = tempfile::NamedTempFile::new().unwrap();
        simulation.save(file.path()).unwrap();
        let bytes = std::fs::read(file.path()).unwrap();
        for (title, records) in expected["sections"].as_object().unwrap() {
            assert_holds(records, &section(&bytes, title), &format!("{name}: {title}"));
        }
    }
}

/// Notes for each path whether it ever has a value other than nothing, zero or false.
fn note_filled(value: &Value, path: &str, filled: &mut BTreeMap<String, bool>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| note_filled(field, &format!("{path}.{key}"), filled))
        }
        Value::Array(items) => items.iter().for_each(|item| note_filled(item, path, filled)),
        _ => {}
    }
    let is_filled = match value {
        Value::Object(fields) => !fields.is_empty(),
        Value::Array(_) | Value::Null => false,
        other => *other != false && other.as_f64() != Some(0.0),
    };
    *filled.entry(path.into()).or_default() |= is_filled;
}

#[test]
fn between_them_they_fill_every_field() {
    let mut filled = BTreeMap::new();
    for name in NAMES {
        note_filled(&expected(name)["sections"], "", &mut filled);
    }
    // An instinct is stored as any intention is.
    filled.retain(|path, _| !path.starts_with(".minds.mind.instinct."));
    let empty: Vec<&str> = filled.iter().filter(|(_, is_filled)| !**is_filled).map(|(path, _)| path.as_str()).collect();
    assert!(filled.len() > 200, "{}", filled.len());
    // No key of a scenario turns on inhibition of return.
    assert_eq!(empty, [".sight.histories.gaze", ".sight.histories.inhibited"]);
}

#[test]
fn each_goes_on_as_it_did_in_the_first_release() {
    for name in NAMES {
        let later = &expected(name)["later"];
        let mut simulation = resume(name);
        assert_eq!(simulation.notices(), [""; 0]);
        let starts = simulation.world().positions().to_vec();
        for _ in 0..later["ticks"].as_u64().unwrap() {
            simulation.tick().unwrap();
        }
        let positions: Vec<[f32; 3]> = serde_json::from_value(later["positions"].clone()).unwrap();
        assert_eq!(positions.len(), simulation.world().positions().len());
        for (id, (then, now)) in (1..).zip(positions.iter().zip(simulation.world().positions())) {
            if (name, id) == ("hunt-26", 6) {
                // This crate is about to land, and the release halved its bounce of 0.9.
                assert!(now[1] > then[1] + 0.1, "the crate bounces to {now:?}, and did to {then:?}");
                continue;
            }
            let miss = glam::Vec3::from(*then).distance((*now).into());
            // The village's people walk by a corrected model, so they need only have gone most of the same way.
            let way = glam::Vec3::from(*then).distance(starts[id - 1].into());
            let correction = if name.starts_with("village") { way / 2.0 } else { 0.0 };
            assert!(miss < 0.01 + correction, "{name}: {id} is {miss} m off, after {way} m");
        }
        let playouts = simulation.tallies().find(|(name, _)| *name == "playouts").unwrap().1;
        assert_eq!(playouts, later["playouts"], "{name}: pending questions are answered");
    }
}

#[test]
fn saved_again_each_goes_on_bit_for_bit() {
    for name in NAMES {
        let mut first = resume(name);
        let file = tempfile::NamedTempFile::new().unwrap();
        first.save(file.path()).unwrap();
        let mut second = Simulation::resume(file.path(), &device(Backend::Cpu, 1)).unwrap();
        for _ in 0..60 {
            first.tick().unwrap();
            second.tick().unwrap();
        }
        assert_eq!(first.state_hash(), second.state_hash(), "{name}");
    }
}
