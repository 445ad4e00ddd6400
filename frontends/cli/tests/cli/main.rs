//! The binary, as its users call it.

mod benches;
mod faults;
mod folders;
mod guidelines;
mod pictures;
mod recordings;
mod release_1;
mod runs;
#[cfg(target_os = "linux")]
mod screens;
mod selftest;
mod studies;
mod views;

use serde_json::Value;
use std::path::PathBuf;
use std::process::{Command, Output};

/// A folder to work in.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn lines(&self, name: &str) -> Vec<String> {
        self.read(name).lines().map(String::from).collect()
    }

    fn files(&self, folder: &str) -> Vec<String> {
        let entries = self.0.path().join(folder).read_dir().into_iter().flatten();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The header of a `.npy` file, and its data.
    fn npy(&self, name: &str) -> (String, Vec<u8>) {
        let bytes = std::fs::read(self.path(name)).unwrap();
        let start = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
        assert!(bytes.starts_with(b"\x93NUMPY\x01\x00"));
        assert_eq!(start % 64, 0);
        (String::from_utf8_lossy(&bytes[10..start]).trim_end().into(), bytes[start..].into())
    }

    fn floats(&self, name: &str) -> Vec<f32> {
        self.npy(name).1.as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mindseye"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command
    }

    /// Runs a command that must succeed, and gives the one object that it prints.
    fn json(&self, line: &str) -> Value {
        let Output { status, stdout, stderr } = self.command(line).arg("--json").output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        serde_json::from_slice(&stdout).unwrap()
    }

    fn assert_refuses(&self, line: &str, message: &str) {
        assert_fails(&mut self.command(line), 2, message);
    }
}

/// A key that is missing fails here, where a comparison of options might pass.
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

fn assert_same_keys(a: &Value, b: &Value, keys: &[&str]) {
    for key in keys {
        assert!(!a[key].is_null(), "there is no `{key}`");
        assert_eq!(a[key], b[key], "{key}");
    }
}

fn assert_fails(command: &mut Command, code: i32, message: &str) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&stderr);
    assert!(
        status.code() == Some(code) && stdout.is_empty() && stderr.contains(message),
        "{command:?}: {status}, {stderr}"
    );
}

/// The limit only keeps a failing test from hanging.
#[cfg(unix)]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !holds() {
        assert!(start.elapsed().as_secs() < 120, "there is no sign of {what}");
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}
