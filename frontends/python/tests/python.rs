//! Puts the package together around the extension that cargo has built, and runs pytest on it.
//!
//! `MINDSEYE_PYTHON` names an interpreter that has `requirements.txt`; `scripts/test` sets one up.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::Path;
use std::process::Command;

fn copy_sources(from: &Path, to: &Path) {
    std::fs::create_dir(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let path = entry.path();
        if path.join("__init__.py").exists() {
            copy_sources(&path, &to.join(entry.file_name()));
        } else if path.extension().is_some_and(|it| it == "py") {
            std::fs::copy(path, to.join(entry.file_name())).unwrap();
        }
    }
}

#[test]
fn the_package_passes_its_tests() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = tempfile::tempdir().unwrap();
    let package = folder.path().join("mindseye");
    copy_sources(&root.join("mindseye"), &package);
    let extension = std::env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}mindseye_python{DLL_SUFFIX}"));
    std::fs::copy(extension, package.join(if cfg!(windows) { "_native.pyd" } else { "_native.abi3.so" })).unwrap();
    let mut python = Command::new(std::env::var_os("MINDSEYE_PYTHON").unwrap_or("python3".into()));
    python.args(["-m", "pytest", "-q", "-p", "no:cacheprovider"]).arg(root.join("tests")).current_dir(folder.path());
    assert!(python.env("PYTHONPATH", folder.path()).env("PYTHONDONTWRITEBYTECODE", "1").status().unwrap().success());
}
