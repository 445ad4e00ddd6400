//! How entities look, and the light that they stand in.

use crate::boundary::{MindseyeStatus, array, given, guard};
use crate::world::MindseyeWorld;
use mindseye_perception::{Invalid, MaterialId};
use mindseye_types::MeshIndex;
use mindseye_world::{LightFields, Loader, MaterialFields, json};
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::path::Path;

/// In place of a material's number: none.
pub const MINDSEYE_NO_MATERIAL: u32 = 0xffff_ffff;

/// Text that C gave.
unsafe fn text<'a>(name: &str, first: *const c_char) -> Result<&'a str, Invalid> {
    mindseye_types::check::that(!first.is_null(), name, "is null")?;
    // SAFETY: it is not null, and the caller vouches for its end.
    unsafe { CStr::from_ptr(first) }.to_str().map_err(|_| Invalid::new(name, "is not UTF-8"))
}

/// Sets the colours of `count` entities from `first_row` on, with three bytes each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mindseye_world_set_colors(
    world: Option<&mut MindseyeWorld>,
    first_row: usize,
    colors: *const u8,
    count: usize,
) -> MindseyeStatus {
    guard(|| {
        // SAFETY: the caller vouches for the array.
        let colors = unsafe { array("colors", colors.cast(), count)? };
        given("world", world)?.0.set_colors(first_row, colors)?;
        Ok(MindseyeStatus::Ok)
    })
}

/// Stretches `count` entities from `first_row` on, from the size that they were added with, by three floats each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mindseye_world_set_scales(
    world: Option<&mut MindseyeWorld>,
    first_row: usize,
    scales: *const f32,
    count: usize,
) -> MindseyeStatus {
    guard(|| {
        // SAFETY: the caller vouches for the array.
        let scales = unsafe { array("scales", scales.cast(), count)? };
        given("world", world)?.0.set_scales(first_row, scales)?;
        Ok(MindseyeStatus::Ok)
    })
}

/// Shows or hides `count` entities from `first_row` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mindseye_world_set_visible(
    world: Option<&mut MindseyeWorld>,
    first_row: usize,
    visible: *const bool,
    count: usize,
) -> MindseyeStatus {
    guard(|| {
        // SAFETY: the caller vouches for the array.
        let visible = unsafe { array("visible", visible, count)? };
        given("world", world)?.0.set_visible(first_row, visible)?;
        Ok(MindseyeStatus::Ok)
    })
}

/// Gives `count` entities from `first_row` on a material each, or `MINDSEYE_NO_MATERIAL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mindseye_world_set_materials(
    world: Option<&mut MindseyeWorld>,
    first_row: usize,
    materials: *const u32,
    count: usize,
) -> MindseyeStatus {
    guard(|| {
        // SAFETY: the caller vouches for the array.
        let materials = unsafe { array("materials", materials, count)? };
        let id = |number: &u32| (*number != MINDSEYE_NO_MATERIAL).then(|| MaterialId::from_index(*number));
        given("world", world)?.0.set_materials(first_row, &Vec::from_iter(materials.iter().map(id)))?;
        Ok(MindseyeStatus::Ok)
    })
}

/// Stores a material, and gives its number. `keys` is a JSON object, as a frame file's `material` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mindseye_world_add_material(
    world: Option<&mut MindseyeWorld>,
    keys: *const c_char,
    material: Option<&mut MaybeUninit<u32>>,
) -> MindseyeStatus {
    guard(|| {
        // SAFETY: the caller vouches for the text.
        let fields: MaterialFields = json::read(unsafe { text("keys", keys)? }, "material")?;
        let number = given("material", material)?;
        let material = fields.build(&mut Loader::new(&Path::to_path_buf))?;
        number.write(given("world", world)?.0.add_material(material)?.index());
        Ok(MindseyeStatus::Ok)
    })
}

/// Replaces a material for all entities that have it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mindseye_world_set_material(
    world: Option<&mut MindseyeWorld>,
    material: u32,
    keys: *const c_char,
) -> MindseyeStatus {
    guard(|| {
        // SAFETY: the caller vouches for the text.
        let fields: MaterialFields = json::read(unsafe { text("keys", keys)? }, "material")?;
        let new = fields.build(&mut Loader::new(&Path::to_path_buf))?;
        given("world", world)?.0.set_material(MaterialId::from_index(material), new)?;
        Ok(MindseyeStatus::Ok)
    })
}

/// Changes the light of the world of this number; or, with `MINDSEYE_EVERY_WORLD`, of those that have none of their own.
/// `keys` is a JSON object, as a frame file's `light` is. What it leaves out stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mindseye_world_set_light(
    world: Option<&mut MindseyeWorld>,
    number: u32,
    keys: *const c_char,
) -> MindseyeStatus {
    guard(|| {
        // SAFETY: the caller vouches for the text.
        let fields: LightFields = json::read(unsafe { text("keys", keys)? }, "light")?;
        let world = &mut given("world", world)?.0;
        let lighting = fields.over(world.lighting(number), &mut Loader::new(&Path::to_path_buf));
        world.set_lighting(number, lighting.map_err(|error| error.within("light"))?)?;
        Ok(MindseyeStatus::Ok)
    })
}
