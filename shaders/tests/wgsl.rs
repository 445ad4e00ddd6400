//! All WGSL is valid, translates for every driver, and agrees with its Rust twins.

use mindseye_shaders::kernels::{self, ALL, Kernel};
use mindseye_shaders::{sketch, vision};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

fn compile(kernel: &Kernel) -> (naga::Module, ModuleInfo) {
    let source = kernel.source();
    let module =
        naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::SHADER_FLOAT16_IN_FLOAT32).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}: {}", kernel.name, error.emit_to_string(&source))))
}

#[test]
fn every_kernel_translates_to_spirv_msl_and_hlsl() {
    use naga::back::{hlsl, msl, spv};
    for kernel in kernels::compiled() {
        let (module, info) = compile(&kernel);
        assert!(!spv::write_vec(&module, &info, &Default::default(), None).unwrap().is_empty());
        let options = msl::Options { lang_version: (2, 3), ..Default::default() };
        let (metal, translation) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(metal.contains("kernel void") && translation.entry_point_names[0].is_ok(), "{}", kernel.name);
        let mut text = String::new();
        let options = hlsl::Options::default();
        let pipeline = hlsl::PipelineOptions::default();
        hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(text.contains("numthreads"), "{}", kernel.name);
    }
}

#[test]
fn every_kernel_lists_its_bindings_and_fits_the_default_limits() {
    for kernel in kernels::compiled() {
        let (module, info) = compile(&kernel);
        let used = || {
            let globals = module.global_variables.iter();
            globals.filter(|(handle, _)| !info.get_entry_point(0)[*handle].is_empty()).map(|(_, global)| global)
        };
        let mut bindings: Vec<u32> = used().filter_map(|global| global.binding).map(|at| at.binding).collect();
        bindings.sort_unstable();
        assert_eq!(bindings, kernel.bindings, "{}", kernel.name);
        let storage = used().filter(|global| matches!(global.space, naga::AddressSpace::Storage { .. }));
        assert!(storage.count() <= 8, "{}", kernel.name);
        let shared = used().filter(|global| global.space == naga::AddressSpace::WorkGroup);
        let bytes: u32 = shared.map(|global| module.types[global.ty].inner.size(module.to_ctx())).sum();
        assert!(bytes <= 16 << 10, "{} uses {bytes} bytes of workgroup memory", kernel.name);
    }
}

#[test]
fn workgroup_memory_is_zeroed_just_where_it_holds_atomics() {
    fn has_atomics(module: &naga::Module, ty: naga::Handle<naga::Type>) -> bool {
        match &module.types[ty].inner {
            naga::TypeInner::Atomic(_) => true,
            naga::TypeInner::Array { base, .. } => has_atomics(module, *base),
            naga::TypeInner::Struct { members, .. } => members.iter().any(|member| has_atomics(module, member.ty)),
            _ => false,
        }
    }
    for kernel in ALL {
        let (module, _) = compile(kernel);
        let globals = module.global_variables.iter().map(|(_, global)| global);
        let mut shared = globals.filter(|global| global.space == naga::AddressSpace::WorkGroup);
        assert_eq!(
            kernel.needs_zeroed_memory(),
            shared.any(|global| has_atomics(&module, global.ty)),
            "{}",
            kernel.name
        );
    }
}

#[test]
fn structs_have_the_layout_of_their_twins() {
    for (family, layouts) in [
        ("vision", vision::LAYOUTS),
        ("sketch/play", sketch::LAYOUTS),
        ("sketch/draw", sketch::SEARCH_LAYOUTS),
        ("sketch/flock", sketch::FLOCK_LAYOUTS),
    ] {
        let (module, _) = compile(ALL.iter().find(|kernel| kernel.name.starts_with(family)).unwrap());
        for layout in layouts {
            let twin = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(layout.name));
            let Some(naga::TypeInner::Struct { members, span }) = twin.map(|(_, ty)| &ty.inner) else {
                panic!("{} has no twin", layout.name)
            };
            assert_eq!(*span as usize, layout.size, "{}", layout.name);
            let fields: Vec<_> =
                members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
            assert!(layout.fields.is_empty() || fields == layout.fields, "{}: {fields:?}", layout.name);
        }
    }
}
