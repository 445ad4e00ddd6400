//! What a self-test found. The fields are the keys of `--json`.

use super::comparison::{Comparison, Verdict};
use mindseye::perception::Adapter;
use serde::Serialize;
use sysinfo::System;

/// All cases on one adapter, with what a bug report needs to say of the machine.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub(super) version: &'static str,
    pub(super) commit: String,
    pub(super) system: String,
    pub(super) adapter: String,
    pub(super) api: String,
    pub(super) driver: String,
    pub(super) hardware: bool,
    /// The CPU path that it was held to.
    pub(super) reference: String,
    pub(super) cases: Vec<CaseReport>,
    /// The kernels that no case dispatched.
    pub(super) untested_kernels: Vec<String>,
    /// Whether every case passed, and every kernel ran.
    pub passed: bool,
}

impl Report {
    /// `kernels` are all that there are.
    pub(super) fn new(
        commit: &str,
        adapter: Adapter,
        reference: String,
        cases: Vec<CaseReport>,
        mut kernels: Vec<String>,
    ) -> Self {
        kernels.retain(|kernel| !cases.iter().any(|case| case.kernels.contains(kernel)));
        let os = System::long_os_version().unwrap_or_else(|_| std::env::consts::OS.into());
        Self {
            version: env!("CARGO_PKG_VERSION"),
            commit: commit.into(),
            system: format!("{os}, {}", std::env::consts::ARCH),
            adapter: adapter.name,
            api: adapter.api,
            driver: adapter.driver,
            hardware: adapter.hardware,
            reference,
            passed: kernels.is_empty() && cases.iter().all(|case| case.passed),
            cases,
            untested_kernels: kernels,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct CaseReport {
    pub name: &'static str,
    /// Those that it dispatched.
    pub kernels: Vec<String>,
    pub comparisons: Vec<Comparison>,
    /// Why it says nothing about its kernels.
    pub error: Option<String>,
    pub passed: bool,
}

impl CaseReport {
    pub fn new(name: &'static str, kernels: Vec<String>, result: Result<Vec<Comparison>, String>) -> Self {
        let error = match &result {
            Err(error) => Some(error.clone()),
            Ok(_) if kernels.is_empty() => Some("no kernel ran, so the CPU path was compared with itself".into()),
            Ok(comparisons) if comparisons.is_empty() => Some("nothing was compared".into()),
            Ok(_) => None,
        };
        let comparisons = result.unwrap_or_default();
        let passed = error.is_none() && comparisons.iter().all(|comparison| comparison.verdict == Verdict::Agrees);
        Self { name, kernels, comparisons, error, passed }
    }
}
