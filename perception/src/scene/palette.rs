//! A world's materials and lights, as shading reads them.

use glam::Vec3;
use mindseye_shaders::vision::{self, Ambience, Finish, MOTION_SECONDS, NONE, Source};
use mindseye_world::layout::pack;
use mindseye_world::{Flash, Lamp, Light, Lighting, Material, MeshLayout, Texture, World, WorldExt};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// What the host needs of a world's light beside its [`Ambience`].
#[derive(Clone, Copy)]
pub struct Daylight {
    /// With the sun's direction at unit length.
    pub light: Light,
    /// Whether that is all there is to it.
    pub is_plain: bool,
    pub has_shadows: bool,
}

#[derive(Default)]
pub struct Palette {
    /// The default, then those of the world's materials, and then each mesh's.
    pub finishes: Vec<Finish>,
    /// Where each mesh's start.
    pub first_finishes: Vec<u32>,
    pub textures: Vec<Arc<Texture>>,
    /// These two start with the light that worlds share.
    pub ambiences: Vec<Ambience>,
    pub daylights: Vec<Daylight>,
    pub sources: Vec<Source>,
    pub has_flashes: bool,
    pub has_shadows: bool,
    /// Counts the updates.
    pub revision: u64,
    /// That at which its flashes are.
    pub time: f64,
    lightings_by_world: FxHashMap<u32, u32>,
    texture_indices: FxHashMap<usize, u32>,
}

fn bit(flag: u32, is_set: bool) -> u32 {
    if is_set { flag } else { 0 }
}

impl Palette {
    pub fn new(world: &World, time: f64, revision: u64) -> Self {
        let mut palette = Self { time, revision, ..Self::default() };
        palette.add_finish(&Material::default());
        world.materials().iter().for_each(|material| palette.add_finish(material));
        for mesh in world.meshes() {
            palette.first_finishes.push(palette.finishes.len() as u32);
            mesh.layout().materials.iter().for_each(|material| palette.add_finish(material));
        }
        for (index, (number, lighting)) in (0..).zip(world.lightings()) {
            palette.lightings_by_world.extend((index > 0).then_some((number, index)));
            palette.add_lighting(lighting);
        }
        palette
    }

    /// The index of a world's [`Ambience`].
    #[inline]
    pub fn lighting_of(&self, world: u32) -> u32 {
        self.lightings_by_world.get(&world).copied().unwrap_or(0)
    }

    pub fn sources_of(&self, lighting: u32) -> &[Source] {
        let Ambience { first_source, source_count, .. } = self.ambiences[lighting as usize];
        &self.sources[first_source as usize..][..source_count as usize]
    }

    /// Whether all worlds have one sun, and nothing more.
    pub fn is_plainly_lit(&self) -> bool {
        matches!(self.daylights[..], [Daylight { is_plain: true, .. }])
    }

    fn index_of(&mut self, texture: Option<&Arc<Texture>>) -> u32 {
        let Some(texture) = texture else { return NONE };
        *self.texture_indices.entry(Arc::as_ptr(texture).addr()).or_insert_with(|| {
            self.textures.push(texture.clone());
            self.textures.len() as u32 - 1
        })
    }

    fn add_finish(&mut self, material: &Material) {
        let &Material { repeat, offset, specular, shininess, opacity, cutoff, flash, .. } = material;
        self.has_flashes |= flash.is_some();
        let finish = Finish {
            texture: self.index_of(material.texture.as_ref()),
            emission_texture: self.index_of(material.emission_texture.as_ref()),
            flags: bit(vision::CUT_OUT, material.cut_out)
                | bit(vision::PROJECTED, material.projected)
                | bit(vision::UNLIT, material.unlit),
            emission: pack(material.emission),
            repeat,
            offset,
            specular,
            shininess,
            opacity,
            cutoff,
            glow: material.glow + flash.filter(|flash| flash.is_on(self.time)).map_or(0.0, |flash| flash.glow),
            flicker: flash.map_or(0.0, flicker),
            ..Finish::default()
        };
        self.finishes.push(finish);
    }

    fn add_lighting(&mut self, lighting: &Lighting) {
        let mut light = lighting.light;
        light.towards_sun = Vec3::from(light.towards_sun).normalize().into();
        let mut sun = Lamp::directional((-Vec3::from(light.towards_sun)).into());
        sun.diffuse = [light.sun; 3];
        sun.specular = [light.sun; 3];
        sun.shadows = lighting.shadows;
        let lamps = || (light.sun > 0.0).then_some(&sun).into_iter().chain(&lighting.lamps);
        let horizon = lighting.horizon.unwrap_or(light.sky);
        let ambience = Ambience {
            ambient: light.ambient,
            extinction: light.extinction,
            fog_color: pack(light.fog_color),
            fixed_pipeline: lighting.fixed_pipeline.into(),
            zenith: pack(light.sky),
            horizon: pack(horizon),
            nadir: pack(lighting.nadir.unwrap_or(horizon)),
            skybox: self.index_of(lighting.skybox.as_ref()),
            first_source: self.sources.len() as u32,
            source_count: lamps().count() as u32,
            ..Ambience::default()
        };
        self.sources.extend(lamps().map(source));
        let has_shadows = lamps().any(|lamp| lamp.shadows);
        let has_plain_sky = ambience.skybox == NONE && [ambience.horizon, ambience.nadir] == [ambience.zenith; 2];
        let is_plain = has_plain_sky && lighting.lamps.is_empty() && !has_shadows && !lighting.fixed_pipeline;
        self.has_shadows |= has_shadows;
        self.ambiences.push(ambience);
        self.daylights.push(Daylight { light, is_plain, has_shadows });
    }
}

/// Motion is the change over [`MOTION_SECONDS`]. A flash's is its depth, times the chance that it switches in that time.
fn flicker(flash: Flash) -> f32 {
    let switches = 2.0 * (flash.hertz * MOTION_SECONDS).min(flash.duty).min(1.0 - flash.duty);
    switches * flash.glow.min(1.0)
}

fn source(lamp: &Lamp) -> Source {
    let is_spot = lamp.position.is_some() && lamp.direction.is_some();
    let [constant, linear, quadratic] = lamp.attenuation;
    Source {
        position: lamp.position.unwrap_or_default(),
        flags: bit(vision::DIRECTIONAL, lamp.position.is_none())
            | bit(vision::HEADLIGHT, lamp.headlight)
            | bit(vision::SHADOWS, lamp.shadows),
        direction: Vec3::from(lamp.direction.unwrap_or_default()).normalize_or_zero().into(),
        min_cosine: if is_spot && lamp.cutoff_degrees < 180.0 { lamp.cutoff_degrees.to_radians().cos() } else { -2.0 },
        diffuse: lamp.diffuse,
        exponent: if is_spot { lamp.exponent } else { 0.0 },
        specular: lamp.specular,
        constant,
        ambient: lamp.ambient,
        linear,
        quadratic,
        ..Source::default()
    }
}
