//! Mesa's RADV driver as a compiler for an AMD card that is not there.
#![allow(unsafe_code, reason = "wgpu cannot ask a driver for a pipeline's statistics, so this calls Vulkan itself")]

use ash::khr::pipeline_executable_properties as executables;
use ash::vk;
use std::error::Error;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// More than any family of kernels has. The first is uniform, and the others are storage.
const BINDINGS: u32 = 32;

/// What the compiler made of one kernel, for waves of 64.
pub struct Compiled {
    /// Vector registers.
    pub registers: u64,
    /// Registers of either kind that did not fit, and words of arrays that were put in scratch memory.
    pub spills: u64,
    /// How many waves a SIMD can hold at once.
    pub waves: u64,
    /// The length of the code, in which a loop counts once.
    pub instructions: u64,
    pub assembly: String,
}

/// RADV's null device. Its Vulkan objects last until the process ends.
pub struct Compiler {
    device: ash::Device,
    executables: executables::Device,
    layout: vk::PipelineLayout,
    /// Keeps the Vulkan loader in memory.
    _entry: ash::Entry,
}

impl Compiler {
    /// `family` is a chip, such as `navi21`. The process must have no other thread that reads the environment.
    pub fn open(family: &str) -> Result<Self> {
        // SAFETY: the only other threads are the idle ones of an earlier compiler.
        unsafe {
            std::env::set_var("RADV_FORCE_FAMILY", family);
            std::env::set_var("MESA_SHADER_CACHE_DISABLE", "true");
            std::env::set_var("NODEVICE_SELECT", "1");
        }
        // SAFETY: this loads the system's Vulkan loader, as wgpu does.
        let entry = unsafe { ash::Entry::load() }?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let request = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: the request asks for no layer or extension.
        let instance = unsafe { entry.create_instance(&request, None) }?;
        let device = open_device(&instance, find_radv(&instance)?)?;
        let executables = executables::Device::new(&instance, &device);
        Ok(Self { layout: pipeline_layout(&device)?, device, executables, _entry: entry })
    }

    /// `spirv` must be a valid compute shader whose entry point is `main`.
    pub fn compile(&self, spirv: &[u32]) -> Result<Compiled> {
        let pipeline = self.pipeline(spirv)?;
        let executable = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
        // SAFETY: the pipeline was made to capture its statistics.
        let statistics = unsafe { self.executables.get_pipeline_executable_statistics(&executable) }?;
        let count = |name: &str| {
            let is_wanted = |statistic: &&vk::PipelineExecutableStatisticKHR<'_>| {
                statistic.format == vk::PipelineExecutableStatisticFormatKHR::UINT64
                    && statistic.name_as_c_str().is_ok_and(|own| own.to_bytes() == name.as_bytes())
            };
            let statistic = statistics.iter().find(is_wanted).ok_or(format!("RADV does not count `{name}`"))?;
            // SAFETY: its format says that this is the field in use.
            Ok::<_, String>(unsafe { statistic.value.u64 })
        };
        const WAVE_WORD_BYTES: u64 = 64 * 4;
        let vector_spills = count("Spilled VGPRs")?.max(count("Scratch size")?.div_ceil(WAVE_WORD_BYTES));
        Ok(Compiled {
            registers: count("VGPRs")?,
            spills: vector_spills + count("Spilled SGPRs")?,
            waves: count("Subgroups per SIMD")?,
            instructions: count("Instructions")?,
            assembly: self.assembly(&executable)?,
        })
    }

    fn pipeline(&self, spirv: &[u32]) -> Result<vk::Pipeline> {
        let code = vk::ShaderModuleCreateInfo::default().code(spirv);
        // SAFETY: naga has validated the shader.
        let module = unsafe { self.device.create_shader_module(&code, None) }?;
        let stage = vk::PipelineShaderStageCreateInfo::default();
        let stage = stage.stage(vk::ShaderStageFlags::COMPUTE).module(module).name(c"main");
        let flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR
            | vk::PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
        let request = vk::ComputePipelineCreateInfo::default().flags(flags).stage(stage).layout(self.layout);
        // SAFETY: the layout has every binding that a kernel uses.
        let made = unsafe { self.device.create_compute_pipelines(vk::PipelineCache::null(), &[request], None) };
        Ok(made.map_err(|(_, error)| error)?[0])
    }

    /// The last of RADV's three texts; the others are its intermediate forms.
    fn assembly(&self, executable: &vk::PipelineExecutableInfoKHR<'_>) -> Result<String> {
        // SAFETY: the pipeline was made to capture them. Without room for their data, this gives only their sizes.
        let mut texts = unsafe { self.executables.get_pipeline_executable_internal_representations(executable) }?;
        let mut count = texts.len() as u32;
        let last = texts.last_mut().ok_or("RADV gives no assembly")?;
        let mut bytes = vec![0_u8; last.data_size];
        last.p_data = bytes.as_mut_ptr().cast();
        let fill = self.executables.fp().get_pipeline_executable_internal_representations_khr;
        // SAFETY: `texts` has `count` items, and `bytes` has the size that the driver asked for.
        unsafe { fill(self.device.handle(), executable, &mut count, texts.as_mut_ptr()) }.result()?;
        Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').into())
    }
}

fn find_radv(instance: &ash::Instance) -> Result<vk::PhysicalDevice> {
    let is_radv = |card: &vk::PhysicalDevice| {
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
        // SAFETY: the card is one of this instance's.
        unsafe { instance.get_physical_device_properties2(*card, &mut properties) };
        driver.driver_id == vk::DriverId::MESA_RADV
    };
    // SAFETY: the instance is never destroyed.
    let cards = unsafe { instance.enumerate_physical_devices() }?;
    Ok(cards.into_iter().find(is_radv).ok_or("no Vulkan driver is RADV")?)
}

fn open_device(instance: &ash::Instance, card: vk::PhysicalDevice) -> Result<ash::Device> {
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let extensions = [executables::NAME.as_ptr(), ash::ext::robustness2::NAME.as_ptr()];
    // wgpu asks for both kinds of robustness, and they change the code.
    let features = vk::PhysicalDeviceFeatures::default().robust_buffer_access(true);
    let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default().robust_buffer_access2(true);
    let mut statistics =
        vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
    let request = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .enabled_features(&features)
        .push_next(&mut robustness)
        .push_next(&mut statistics);
    // SAFETY: every card has a first family of queues, and an extension that is missing gives an error.
    Ok(unsafe { instance.create_device(card, &request, None) }?)
}

fn pipeline_layout(device: &ash::Device) -> Result<vk::PipelineLayout> {
    let binding = |number| {
        let kind = if number == 0 { vk::DescriptorType::UNIFORM_BUFFER } else { vk::DescriptorType::STORAGE_BUFFER };
        let binding = vk::DescriptorSetLayoutBinding::default().binding(number).descriptor_count(1);
        binding.descriptor_type(kind).stage_flags(vk::ShaderStageFlags::COMPUTE)
    };
    let bindings: Vec<_> = (0..BINDINGS).map(binding).collect();
    let set = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: the bindings' numbers differ.
    let sets = [unsafe { device.create_descriptor_set_layout(&set, None) }?];
    // SAFETY: the set's layout is this device's.
    Ok(unsafe { device.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None) }?)
}
