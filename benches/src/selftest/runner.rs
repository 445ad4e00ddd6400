//! Runs cases one after another, and watches which kernels each dispatches.

use super::comparison::Comparison;
use super::pair::Pair;
use super::report::{CaseReport, Report};
use mindseye::{Backend, Device, DeviceOptions, Error};
use mindseye_shaders::kernels::{self, Kernel};
use mindseye_shaders::{DeviceError, DeviceExt};
use mindseye_types::check;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub type Devices = Pair<Device>;
pub type Findings = Result<Vec<Comparison>, Error>;

/// Work for both backends, and the comparison of its results.
pub struct Case {
    name: &'static str,
    work: Box<dyn Fn(&Devices) -> Findings>,
}

impl Case {
    pub fn new(name: &'static str, work: impl Fn(&Devices) -> Findings + 'static) -> Self {
        Self { name, work: Box::new(work) }
    }

    fn run(&self, devices: &Devices) -> CaseReport {
        let kernels = kernels::compiled();
        let dispatches = |kernel: &Kernel| devices.gpu.gpu().map_or(0, |gpu| gpu.dispatches_of(kernel));
        let before: Vec<u64> = kernels.iter().map(dispatches).collect();
        let result = match catch_unwind(AssertUnwindSafe(|| (self.work)(devices))) {
            Ok(findings) => findings.map_err(|error| error.to_string()),
            Err(panic) => Err(format!("it panicked: {}", message_of(&*panic))),
        };
        let dispatched = kernels.iter().zip(before).filter(|(kernel, before)| dispatches(kernel) > *before);
        CaseReport::new(self.name, dispatched.map(|(kernel, _)| kernel.label()).collect(), result)
    }
}

fn message_of(panic: &dyn Any) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}

/// Fails if the GPU left any of a case's work to the CPU path, which would then be compared with itself.
pub fn refuse_fallback(count: u64, of_what: &str) -> Result<(), Error> {
    if count == 0 { Ok(()) } else { Err(Error::Failed(format!("{count} of its {of_what} fell back to the CPU"))) }
}

pub fn run(
    cases: &[Case],
    options: &DeviceOptions,
    commit: &str,
    mut starting: impl FnMut(&str, usize, usize),
) -> Result<Report, Error> {
    let mut devices = Pair { gpu: open_gpu(options)?, cpu: open_cpu(options)? };
    let adapter = devices.gpu.adapter().expect("the `gpu` backend has an adapter").clone();
    let mut reports = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        starting(case.name, index, cases.len());
        let report = case.run(&devices);
        // A device keeps its first fault for good, so the next case needs a new one. Failing that, it reports the same fault.
        if report.error.is_some()
            && let Ok(gpu) = open_gpu(options)
        {
            devices.gpu = gpu;
        }
        reports.push(report);
    }
    let kernels = kernels::compiled().iter().map(Kernel::label).collect();
    Ok(Report::new(commit, adapter, devices.cpu.to_string(), reports, kernels))
}

fn open_gpu(options: &DeviceOptions) -> Result<Device, Error> {
    let problem = "is `cpu`, but the self-test needs a GPU adapter to hold to the CPU path";
    check::that(options.backend != Backend::Cpu, "backend", problem)?;
    let mut options = options.clone();
    options.backend = Backend::Gpu;
    Device::open(&options).map_err(|error| match error {
        DeviceError::NoAdapter => {
            Error::Failed("there is no GPU adapter to test; install a Vulkan, Metal or DirectX 12 driver".into())
        }
        other => other.into(),
    })
}

fn open_cpu(options: &DeviceOptions) -> Result<Device, DeviceError> {
    let mut options = options.clone();
    options.backend = Backend::Cpu;
    options.adapter = None;
    Device::open(&options)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selftest::comparison::compare;
    use crate::selftest::tolerances::SALIENCY;
    use mindseye::perception::{Model, Picture, Saliency};

    /// The saliency of one red pixel, with `error` added to what the adapter gives.
    fn red_pixel(devices: &Devices, error: f32) -> Findings {
        let mut values = devices.try_map(|device| {
            let mut maps = Vec::new();
            Saliency::new(device).analyse(&[Picture::new(1, 1, &[255, 0, 0])?], Model::Ava, &mut maps)?;
            Ok::<_, Error>(maps[0].values()[0])
        })?;
        values.gpu += error;
        Ok(vec![compare("saliency", SALIENCY, &[Some(values)], |value| [*value])])
    }

    fn report_of(cases: &[Case]) -> Report {
        run(cases, &DeviceOptions::default(), "test", |_, _, _| {}).unwrap()
    }

    #[test]
    fn each_way_of_failing_is_reported_and_the_next_case_still_runs() {
        let report = report_of(&[
            Case::new("corrupted", |devices| red_pixel(devices, 0.01)),
            Case::new("empty", |devices| red_pixel(devices, 0.0).and(Ok(Vec::new()))),
            Case::new("all on the CPU", |devices| red_pixel(&devices.map(|_| devices.cpu.clone()), 0.0)),
            Case::new("partly on the CPU", |devices| refuse_fallback(2, "views").and(red_pixel(devices, 0.0))),
            Case::new("panics", |_| panic!("on purpose")),
            Case::new("loses the device", |devices| {
                devices.gpu.lose();
                red_pixel(devices, 0.0)
            }),
            Case::new("sound", |devices| red_pixel(devices, 0.0)),
        ]);
        let passed: Vec<&str> = report.cases.iter().filter(|case| case.passed).map(|case| case.name).collect();
        assert_eq!(passed, ["sound"]);
        let table = report.to_string();
        for part in [
            "1.0e-2   2.0e-3        1        0  FAILED",
            "FAILED: nothing was compared",
            "FAILED: no kernel ran",
            "FAILED: 2 of its views fell back to the CPU",
            "FAILED: it panicked: on purpose",
            "FAILED: the device failed",
            "1 of 7 cases agree",
        ] {
            assert!(table.contains(part), "{part} is not in\n{table}");
        }
    }

    #[test]
    fn a_kernel_without_a_case_fails_the_report() {
        let report = report_of(&[Case::new("sound", |devices| red_pixel(devices, 0.0))]);
        assert!(report.cases[0].passed && !report.passed);
        assert_eq!(report.cases[0].kernels, ["ava"]);
        assert_eq!(report.untested_kernels.len(), kernels::compiled().len() - 1);
        assert!(report.to_string().contains("FAILED: no case ran place, cull, render, render+motion,"), "{report}");
    }
}
