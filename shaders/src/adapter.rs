//! The graphics adapters of this machine, and the choice among them.

use crate::error::DeviceError;
use crate::options::{Backend, DeviceOptions};
use mindseye_types::{Invalid, check};

/// A graphics adapter of this machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adapter {
    /// As the driver gives it.
    pub name: String,
    /// Vulkan, Metal or DirectX 12.
    pub api: String,
    /// The driver's name and version.
    pub driver: String,
    /// False for a software driver.
    pub hardware: bool,
}

impl Adapter {
    pub(crate) fn from_info(info: wgpu::AdapterInfo) -> Self {
        Self {
            name: info.name,
            api: format!("{:?}", info.backend),
            driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
            hardware: info.device_type != wgpu::DeviceType::Cpu,
        }
    }
}

/// All adapters, the most capable first.
pub fn adapters() -> Vec<Adapter> {
    enumerate().iter().map(|adapter| Adapter::from_info(adapter.get_info())).collect()
}

pub fn enumerate() -> Vec<wgpu::Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    adapters
}

/// What the options ask for.
pub enum Choice {
    Cpu,
    Only(wgpu::Adapter),
    /// The first of these that works, or else the CPU.
    FirstOf(Vec<wgpu::Adapter>),
}

pub fn choose(options: &DeviceOptions) -> Result<Choice, DeviceError> {
    let is_hardware = |adapter: &wgpu::Adapter| Adapter::from_info(adapter.get_info()).hardware;
    match (options.backend, &options.adapter) {
        (Backend::Cpu, None) => Ok(Choice::Cpu),
        (Backend::Cpu, Some(_)) => Err(Invalid::new("adapter", "does not apply to the `cpu` backend").into()),
        (Backend::Auto, None) => Ok(Choice::FirstOf(enumerate().into_iter().filter(is_hardware).collect())),
        (Backend::Gpu, None) => Ok(Choice::Only(enumerate().into_iter().next().ok_or(DeviceError::NoAdapter)?)),
        (_, Some(wanted)) => Ok(Choice::Only(find_by_name(wanted)?)),
    }
}

/// The most capable adapter whose name contains `wanted`, in any case.
fn find_by_name(wanted: &str) -> Result<wgpu::Adapter, Invalid> {
    let mut adapters = enumerate();
    let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let Some(index) = names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) else {
        let known = check::suggestion(wanted, names.iter().map(String::as_str));
        return Err(Invalid::new("adapter", format!("is `{wanted}`, which no adapter is called; {known}")));
    };
    Ok(adapters.swap_remove(index))
}
