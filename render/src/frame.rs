//! From what is to be shown to the settings of a frame: the camera, the sun's maps, and the light.

use crate::catalogue::Catalogue;
use crate::records::{Frame, HAS_SKYBOX, SHOWS_TRAILS};
use crate::targets::DENSITY_SIDE;
use crate::viewpoint::Viewpoint;
use glam::camera::rh::proj::directx;
use glam::{Mat3, Mat4, Vec2, Vec3, Vec3Swizzles};

/// The agents in a square metre at the two ends of the density layer's colours. The scale between is logarithmic.
pub const DENSITIES: [f32; 2] = [0.04, 4.0];

/// For each of the sun's maps: how far ahead its middle is, and its radius, both in distances to what the camera looks at.
const CASCADES: [[f32; 2]; 2] = [[0.75, 0.75], [2.0, 2.8]];
/// The radius of the density layer, in the same unit.
const DENSITY_REACH: f32 = 2.0;
/// An agent counts as a bell with this standard deviation, in metres.
const DENSITY_SPREAD: f32 = 0.9;

/// What is drawn besides the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layers {
    /// How closely agents stand, on the ground.
    pub density: bool,
    /// Where each has been in the last seconds.
    pub trails: bool,
}

/// A picture to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    /// Where the camera stands.
    pub viewpoint: Viewpoint,
    /// In pixels.
    pub size: [u32; 2],
    /// In simulated seconds. It is held between the times of the last two scenes.
    pub time: f64,
    /// The row of the thing that carries the camera, which is left out.
    pub rider: Option<usize>,
    /// See [`Layers`].
    pub layers: Layers,
}

/// Rounds up to one of four steps in an octave. A map that changed its size in every frame would shimmer.
fn stepped(radius: f32) -> f32 {
    ((4.0 * radius.log2()).ceil() / 4.0).exp2()
}

/// From the world, less `eye`, to a map of the ball about `centre`. It moves by whole texels, so that edges stand still.
fn sun_map(towards_sun: Vec3, eye: Vec3, centre: Vec3, radius: f32, side: u32) -> Mat4 {
    let (across, up) = towards_sun.any_orthonormal_pair();
    let to_sun = Mat3::from_cols(across, up, towards_sun).transpose();
    let texel = 2.0 * radius / side as f32;
    let middle = (to_sun * centre / texel).round() * texel - to_sun * eye;
    // Ground that a low sun grazes runs far along its rays.
    let depth = 4.0 * radius;
    directx::orthographic(-radius, radius, -radius, radius, -depth, depth)
        * Mat4::from_translation(-middle)
        * Mat4::from_mat3(to_sun)
}

impl Shot {
    /// All but what the crowd knows. `shadow_side` is that of the sun's maps.
    pub(crate) fn frame(&self, catalogue: &Catalogue, shadow_side: u32) -> Frame {
        let Self { viewpoint, .. } = self;
        let lighting = &catalogue.lighting;
        let light = &lighting.light;
        let size = Vec2::from(self.size.map(|side| side as f32));
        let eye = viewpoint.position();
        let axes = Mat3::from_quat(viewpoint.rotation());
        let field = viewpoint.field_degrees.to_radians();
        let camera = directx::perspective_infinite_reverse(field, size.x / size.y, viewpoint.near())
            * Mat4::from_mat3(axes.transpose());
        let towards_sun = Vec3::from(light.towards_sun).normalize();
        let radii = CASCADES.map(|[_, radius]| stepped(radius * viewpoint.distance));
        let [near_map, far_map] = [0, 1].map(|map| {
            let centre = eye - axes.z_axis * CASCADES[map][0] * viewpoint.distance;
            sun_map(towards_sun, eye, centre, radii[map], shadow_side)
        });

        let color = |bytes: [u8; 3]| Vec3::from(bytes.map(f32::from)) / 255.0;
        let zenith = color(light.sky);
        // Air pales a sky towards the horizon, in proportion to how bright that is.
        let horizon = lighting.horizon.map_or(zenith.lerp(Vec3::splat(zenith.max_element().sqrt()), 0.6), color);
        let density_radius = stepped(DENSITY_REACH * viewpoint.distance);
        let density_texel = 2.0 * density_radius / DENSITY_SIDE as f32;
        Frame {
            to_clip: [camera, near_map, far_map].map(|matrix| matrix.to_cols_array_2d()),
            eye: eye.into(),
            right: axes.x_axis.into(),
            up: axes.y_axis.into(),
            ahead: (-axes.z_axis).into(),
            focal_length: size.y / 2.0 / (field / 2.0).tan(),
            focus: viewpoint.distance,
            time: self.time as f32,
            towards_sun: towards_sun.into(),
            sun: light.sun,
            ambient: light.ambient,
            zenith: zenith.into(),
            horizon: horizon.into(),
            nadir: lighting.nadir.map_or(horizon, color).into(),
            extinction: light.extinction,
            fog_color: color(light.fog_color).into(),
            ground: catalogue.ground.unwrap_or(0.0),
            lamps: lighting.lamps.len() as u32,
            density_centre: ((viewpoint.centre.xz() / density_texel).round() * density_texel - eye.xz()).into(),
            density_radius,
            density_spread: DENSITY_SPREAD.max(1.2 * density_texel),
            densities: DENSITIES,
            size: size.into(),
            texels: radii.map(|radius| 2.0 * radius / shadow_side as f32),
            groups: catalogue.groups.len() as u32,
            rider: self.rider.map_or(u32::MAX, |row| row as u32),
            flags: (HAS_SKYBOX * u32::from(lighting.skybox.is_some())) | (SHOWS_TRAILS * u32::from(self.layers.trails)),
            ..Frame::default()
        }
    }
}
