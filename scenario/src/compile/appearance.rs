//! The shape and the surface of a kind's things.

use super::draws::DrawBuilder;
use crate::fields::kind as fields;
use crate::kind::{Appearance, Body};

use glam::{DMat4, DVec3, Quat, Vec3};
use mindseye_imagination::SolidMesh;
use mindseye_motion::Solid;
use mindseye_types::{Invalid, MeshIndex, Shape, check};
use mindseye_world::{Entity, Figure, FileError, Loader, MeshFile, Scale, ShapeFields, World, transform};

/// `None` for a kind without a `shape`. Its meshes and its material are added to `world`.
pub fn compile(
    fields: &fields::Kind,
    body: &Body,
    draws: &mut DrawBuilder<'_>,
    loader: &mut Loader<'_>,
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
        smooth: fields.smooth,
        ..ShapeFields::default()
    };
    let Some(shape_name) = &fields.shape else {
        sizes.refuse_all("a kind without a `shape`")?;
        return Ok(None);
    };
    let shape = sizes.build(shape_name, world, loader)?;

    let looks = fields.looks.as_ref().map(|looks| self::looks(looks, shape, loader, world));
    let looks = looks.transpose().map_err(|error| error.within("looks"))?;
    let mut entity = Entity::new(1, looks.unwrap_or(shape));
    entity.shape = shape;
    if let Some(material) = &fields.material {
        let material = material.build(loader).map_err(|error| error.within("material"))?;
        entity.surface.material = Some(world.add_material(material)?);
    }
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
    let figure = figure(fields, looks.unwrap_or(shape), body)?;
    let view_colors = fields.view_colors.iter().map(|color| color.0).collect();
    let appearance = Appearance { entity, looks, figure, view_colors, colors, solid, mesh };
    check_solid(&appearance, shape_name, body)?;
    Ok(Some(appearance))
}

/// A bare capsule that walks is a person.
fn figure(fields: &fields::Kind, seen: Shape, body: &Body) -> Result<Figure, Invalid> {
    let is_bare = fields.material.is_none() && fields.checker.is_none();
    let is_person = is_bare && matches!((seen, body), (Shape::Capsule { .. }, Body::Walker(_)));
    let figure = fields.figure.unwrap_or(if is_person { Figure::Person } else { Figure::None });
    let has_a_size = !matches!(seen, Shape::Mesh { .. } | Shape::Plane);
    check::that(has_a_size || figure == Figure::None, "figure", "must be `none` for a mesh, `looks` or a plane")?;
    Ok(figure)
}

/// By default the mesh stands where `solid` does, and its front, which glTF has at +Z, faces the way that it goes.
fn looks(fields: &fields::Looks, solid: Shape, loader: &Loader<'_>, world: &mut World) -> Result<Shape, Invalid> {
    let scale = fields.scale.map_or([1.0; 3], Scale::per_axis);
    let turn_degrees = fields.turn_degrees.unwrap_or(180.0);
    check::positive("scale", &scale)?;
    check::finite("turn_degrees", &[turn_degrees])?;
    check::finite("offset", &fields.offset.unwrap_or_default())?;
    let unusable = |error: FileError| Invalid::new("file", format!("cannot be used: {error}"));
    let mut file = MeshFile::read(&loader.locate(&fields.file)).map_err(unusable)?;

    let heights = file.parts.iter().flat_map(|part| &part.vertices).map(|[_, y, _]| y * f64::from(scale[1]));
    let bottom =
        Solid::new(solid, Vec3::ZERO, Quat::IDENTITY).filter(|_| solid != Shape::Plane).map(|it| -it.reach().y);
    let to_bottom = bottom.map_or(0.0, |bottom| f64::from(bottom) - heights.fold(f64::MAX, f64::min));
    let offset = fields.offset.map_or(DVec3::Y * to_bottom, |offset| Vec3::from(offset).as_dvec3());
    let turn = Quat::from_rotation_y(turn_degrees.to_radians()).as_dquat();
    let placement = DMat4::from_scale_rotation_translation(Vec3::from(scale).as_dvec3(), turn, offset);
    file.parts.iter_mut().for_each(|part| transform(part, placement));
    Ok(Shape::Mesh { mesh: world.add_mesh(file.build().map_err(unusable)?), scale: [1.0; 3] })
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
    let problem = "must be a box, sphere, capsule or cylinder for a thing that moves; `looks` can give it a mesh";
    check::that(can_collide && appearance.entity.shape != Shape::Plane, "shape", problem)?;
    check::that(appearance.solid, "solid", "can be false only for a thing that does not move")
}
