//! The shape and the surface of a kind's things.

use super::draws::DrawBuilder;
use crate::fields::kind as fields;
use crate::kind::{Appearance, Body};
use crate::source::Source;
use glam::{Quat, Vec3};
use mindseye_imagination::SolidMesh;
use mindseye_types::{Invalid, MeshIndex, Shape, check};
use mindseye_world::{Entity, Mesh, Scale, ShapeFields, World};

/// `None` for a kind without a `shape`. Its mesh, if it has one, is added to `world`.
pub fn compile(
    fields: &fields::Kind,
    body: &Body,
    draws: &mut DrawBuilder<'_>,
    source: &Source,
    world: &mut World,
) -> Result<Option<Appearance>, Invalid> {
    let sizes = ShapeFields {
        half_extents: fields.half_extents,
        radius: fields.radius.as_ref().map(|radius| draws.radius(radius)).transpose()?,
        half_height: fields.half_height,
        radii: fields.radii,
        file: fields.file.clone(),
        scale: fields.scale.map(Scale::per_axis),
        heights: fields.heights.clone(),
        size: fields.size,
        ..ShapeFields::default()
    };
    let Some(shape_name) = &fields.shape else {
        sizes.refuse_all("a kind without a `shape`")?;
        return Ok(None);
    };
    let shape = sizes.build(shape_name, world, |world, file| Ok(world.add_mesh(Mesh::load(source.locate(file))?)))?;

    let mut entity = Entity::new(1, shape);
    entity.surface.checker = fields.checker;
    entity.surface.glow = fields.glow.unwrap_or(0.0);
    entity.surface.light = fields.light;
    entity.scenery = fields.scenery.unwrap_or(false);
    entity.glass = fields.glass.unwrap_or(false);
    entity.validate()?;
    let colors = match (fields.color, &fields.colors) {
        (None, None) => vec![entity.surface.color],
        (Some(color), None) => vec![color.0],
        (None, Some(colors)) if !colors.is_empty() => colors.iter().map(|color| color.0).collect(),
        _ => return Err(Invalid::new("colors", "must not be empty, nor stand beside `color`")),
    };
    let solid = fields.solid.unwrap_or(true);
    let mesh = match shape {
        Shape::Mesh { mesh, scale } if solid => Some(SolidMesh::new(&world.meshes()[mesh.index() as usize], scale)?),
        _ => None,
    };
    let appearance = Appearance { entity, colors, solid, mesh };
    check_solid(&appearance, shape_name, body)?;
    Ok(Some(appearance))
}

/// Only some shapes can collide, and whatever moves must.
fn check_solid(appearance: &Appearance, shape_name: &str, body: &Body) -> Result<(), Invalid> {
    let can_collide = appearance.solid_at(Vec3::ZERO, Quat::IDENTITY).is_some();
    if matches!(body, Body::Fixed) {
        let problem = format_args!(
            "is a {shape_name}, which bodies cannot touch; say `solid = false`, and add a solid of `glass`"
        );
        return check::that(can_collide || appearance.mesh.is_some() || !appearance.solid, "shape", problem);
    }
    let problem = "must be a box, sphere, capsule or cylinder for a thing that moves";
    check::that(can_collide && appearance.entity.shape != Shape::Plane, "shape", problem)?;
    check::that(appearance.solid, "solid", "can be false only for a thing that does not move")
}
