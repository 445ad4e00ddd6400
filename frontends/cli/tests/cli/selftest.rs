//! `selftest`.

use crate::{Desk, assert_fails};
use std::collections::BTreeSet;

#[test]
fn every_kernel_agrees_with_the_cpu_path() {
    let report = Desk::new().json("selftest");
    let cases = report["cases"].as_array().unwrap();
    assert!(report["passed"] == true && cases.iter().all(|case| case["passed"] == true), "{report:#}");
    assert!(["version", "system", "adapter", "driver"].iter().all(|key| report[key].is_string()), "{report:#}");

    let kernels = cases.iter().flat_map(|case| case["kernels"].as_array().unwrap());
    let kernels: BTreeSet<&str> = kernels.map(|kernel| kernel.as_str().unwrap()).collect();
    assert_eq!(kernels.len(), mindseye_shaders::kernels::compiled().len(), "{kernels:?}");
    assert!(kernels.contains("render") && kernels.contains("render+meshes+motion") && kernels.contains("flock"));
}

#[test]
fn it_needs_an_adapter() {
    let desk = Desk::new();
    desk.assert_refuses("selftest --backend cpu", "the self-test needs a GPU adapter");
    desk.assert_refuses("selftest --adapter abacus", "which no adapter is called");
    // No backend for OpenGL is built in, so this leaves wgpu with none.
    assert_fails(desk.command("selftest").env("WGPU_BACKEND", "gl"), 1, "there is no GPU adapter to test");
}
