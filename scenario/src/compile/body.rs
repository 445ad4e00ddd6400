//! What moves a kind's things.

use super::draws::DrawBuilder;
use super::names::Scope;
use crate::fields::kind as fields;
use crate::kind::{Body, Walker};
use crate::places::check_reach;
use mindseye_imagination::{Finish, Material};
use mindseye_types::{Invalid, check, refuse_keys};

pub fn compile(fields: &fields::Kind, scope: Scope<'_>, draws: &mut DrawBuilder<'_>) -> Result<Body, Invalid> {
    let problem = "applies only to a `flyer`; others flee by a goal";
    check::that(fields.flees.is_none() || fields.flyer.is_some(), "flees", problem)?;
    match (&fields.walker, fields.flyer, &fields.rigid) {
        (None, None, None) => Ok(Body::Fixed),
        (Some(walker), None, None) => {
            let speed = draws.amount("walker.speed", &walker.speed, 0.0..=100.0)?;
            check::not_negative("walker.smoke_slowing", walker.smoke_slowing)?;
            check::positive("walker.turn_degrees", &[walker.turn_degrees])?;
            check::between("walker.time_gap", walker.time_gap, 0.01, 10.0)?;
            let fields::Walker { smoke_slowing, turn_degrees, time_gap, .. } = *walker;
            Ok(Body::Walker(Walker { speed, smoke_slowing, turn_degrees, time_gap }))
        }
        (None, Some(flocking), None) => {
            flocking.validate().map_err(|error| error.within("flyer"))?;
            check_reach("flyer.home", format_args!("is {:?}", flocking.home), flocking.home.into())?;
            let flees = scope.matching_kinds("flees", fields.flees.as_deref().unwrap_or("false"))?;
            Ok(Body::Flyer(flocking, flees))
        }
        (None, None, Some(rigid)) => {
            if let Some(gait) = &rigid.gait {
                gait.validate().map_err(|error| error.within("rigid.gait"))?;
            }
            Ok(Body::Rigid(rigid.gait))
        }
        _ => Err(Invalid::new("walker", "and `flyer` and `rigid` exclude each other")),
    }
}

pub fn material(rigid: Option<&fields::Rigid>) -> Result<Material, Invalid> {
    let mut material = Material::default();
    let Some(rigid) = rigid else { return Ok(material) };
    if rigid.gait.is_some() {
        refuse_keys!(rigid, "a body with a `gait`"; density, friction, bounce, damping);
    }
    material.density = rigid.density.unwrap_or(material.density);
    material.friction = rigid.friction.unwrap_or(material.friction);
    material.bounce = rigid.bounce.unwrap_or(material.bounce);
    material.damping = rigid.damping.unwrap_or(material.damping);
    material.validate()?;
    Ok(material)
}

pub fn finish(fields: &fields::Kind, body: &Body) -> Result<Finish, Invalid> {
    if !matches!(body, Body::Fixed) {
        refuse_keys!(fields, "a kind that moves; a rigid body has its own in `rigid`"; friction, bounce);
    }
    let mut finish = Finish::default();
    finish.friction = fields.friction;
    finish.bounce = fields.bounce.unwrap_or(finish.bounce);
    finish.validate()?;
    Ok(finish)
}
