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
    adapters.sort_by_cached_key(|adapter| (rank(&adapter.get_info()), adapter.get_info().device_pci_bus_id));
    adapters
}

/// A card may be listed once for each API. Those of one rank are different cards.
fn rank(info: &wgpu::AdapterInfo) -> (u8, u8) {
    let kind = match info.device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    };
    (kind, info.backend as u8)
}

/// Puts the `card`th of those that share the first one's rank in front.
fn start_at<T, R: PartialEq>(mut adapters: Vec<T>, card: usize, rank: impl Fn(&T) -> R) -> Vec<T> {
    if let Some(equals) = adapters.chunk_by_mut(|a, b| rank(a) == rank(b)).next() {
        equals.rotate_left(card % equals.len());
    }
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
    let in_turn = || start_at(enumerate(), options.card, |adapter| rank(&adapter.get_info()));
    match (options.backend, &options.adapter) {
        (Backend::Cpu, None) => Ok(Choice::Cpu),
        (Backend::Cpu, Some(_)) => Err(Invalid::new("adapter", "does not apply to the `cpu` backend").into()),
        (Backend::Auto, None) => Ok(Choice::FirstOf(in_turn().into_iter().filter(is_hardware).collect())),
        (Backend::Gpu, None) => Ok(Choice::Only(in_turn().into_iter().next().ok_or(DeviceError::NoAdapter)?)),
        (_, Some(wanted)) => Ok(Choice::Only(find_by_name(in_turn(), wanted)?)),
    }
}

/// The most capable adapter whose name contains `wanted`, in any case.
fn find_by_name(mut adapters: Vec<wgpu::Adapter>, wanted: &str) -> Result<wgpu::Adapter, Invalid> {
    let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let Some(index) = names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) else {
        let known = check::suggestion(wanted, names.iter().map(String::as_str));
        return Err(Invalid::new("adapter", format!("is `{wanted}`, which no adapter is called; {known}")));
    };
    Ok(adapters.swap_remove(index))
}

#[test]
fn cards_take_turns_and_a_lesser_adapter_gets_none() {
    let first = |card| start_at(vec![("a", 0), ("b", 0), ("c", 0), ("software", 3)], card, |(_, rank)| *rank)[0].0;
    assert_eq!([0, 1, 2, 3, 4].map(first), ["a", "b", "c", "a", "b"]);
}
