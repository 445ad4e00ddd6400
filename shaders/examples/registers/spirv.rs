//! WGSL to SPIR-V, as wgpu does it for a card with Vulkan 1.3.

use naga::back::spv::{self, ZeroInitializeWorkgroupMemoryMode as Zeroing};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};

pub fn translate(source: &str, zeroes_memory: bool) -> Result<Vec<u32>, String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = validator.validate(&module).map_err(|error| error.emit_to_string(source))?;
    let options = spv::Options {
        lang_version: (1, 6),
        flags: spv::WriterFlags::empty(),
        // The card checks the bounds of buffers itself.
        bounds_check_policies: BoundsCheckPolicies { index: BoundsCheckPolicy::Restrict, ..Default::default() },
        zero_initialize_workgroup_memory: if zeroes_memory { Zeroing::Native } else { Zeroing::None },
        force_loop_bounding: true,
        emit_int_div_checks: true,
        ..Default::default()
    };
    spv::write_vec(&module, &info, &options, None).map_err(|error| error.to_string())
}
