//! Materials and lights of every kind, for the scenes that eyes look at.

use mindseye::Invalid;
use mindseye::perception::{EVERY_WORLD, Flash, Lamp, Material, Texture, World, Wrap};
use mindseye_types::Stream;
use std::sync::Arc;

pub fn any_color(random: &mut Stream) -> [u8; 3] {
    std::array::from_fn(|_| random.below(256) as u8)
}

/// Random colours, with random opacities if `is_clear`.
fn noise(size: [u32; 2], is_clear: bool, wrap: [Wrap; 2], random: &mut Stream) -> Result<Texture, Invalid> {
    let mut texel = |_| {
        let [red, green, blue] = any_color(random);
        [red, green, blue, if is_clear { random.below(256) as u8 } else { 255 }]
    };
    let texels: Vec<[u8; 4]> = (0..size[0] * size[1]).map(&mut texel).collect();
    Ok(Texture::with_alpha(size[0], size[1], texels.as_flattened(), wrap)?.smooth(true))
}

fn cube(random: &mut Stream) -> Result<Arc<Texture>, Invalid> {
    let faces: Result<Vec<Texture>, Invalid> = (0..6).map(|_| noise([8, 8], false, [Wrap::Clamp; 2], random)).collect();
    Ok(Texture::cube(&faces?)?.into())
}

fn materials(random: &mut Stream) -> Result<Vec<Material>, Invalid> {
    let mut materials = vec![Material::default(); 8];
    materials[0].texture = Some(noise([13, 6], false, [Wrap::Repeat, Wrap::Mirror], random)?.into());
    materials[0].repeat = [2.0, 1.5];
    materials[1].texture = Some(cube(random)?);
    materials[2].texture = Some(noise([4, 4], true, [Wrap::Repeat; 2], random)?.into());
    materials[2].cut_out = true;
    materials[3].opacity = 0.3;
    materials[4].specular = 0.8;
    materials[4].shininess = 30.0;
    materials[4].cull_back_faces = true;
    materials[5].emission = [90, 200, 40];
    materials[5].emission_texture = Some(noise([5, 5], false, [Wrap::Repeat; 2], random)?.into());
    materials[5].projected = true;
    materials[6].flash = Some(Flash::default());
    materials[7].unlit = true;
    materials[7].opacity = 0.7;
    Ok(materials)
}

/// Gives most bodies a material, and three worlds each a light of its own.
pub fn dress(world: &mut World, random: &mut Stream) -> Result<(), Invalid> {
    let mut choices = vec![None];
    for material in materials(random)? {
        choices.push(Some(world.add_material(material)?));
    }
    let chosen: Vec<_> = choices.into_iter().cycle().take(world.len()).collect();
    world.set_materials(0, &chosen)?;

    let mut lighting = world.lighting(EVERY_WORLD).clone();
    lighting.light.ambient = 0.2;
    lighting.shadows = true;
    lighting.horizon = Some([230, 200, 170]);
    world.set_lighting(EVERY_WORLD, lighting.clone())?;

    let mut bulb = Lamp::point([1.0, 3.0, 2.0]);
    bulb.attenuation = [0.5, 0.1, 0.02];
    bulb.shadows = true;
    let mut spot = Lamp::spot([-3.0, 6.0, 0.0], [0.4, -1.0, 0.0], 50.0);
    spot.diffuse = [0.6, 0.2, 0.1];
    spot.exponent = 5.0;
    lighting.shadows = false;
    lighting.lamps = vec![bulb, spot];
    world.set_lighting(1, lighting.clone())?;

    lighting.lamps = vec![spot, Lamp::headlight()];
    lighting.skybox = Some(cube(random)?);
    lighting.fixed_pipeline = true;
    world.set_lighting(2, lighting)
}
