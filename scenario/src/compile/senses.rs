//! How a kind's things perceive, and what they give away to those that perceive them.

use super::names::{Scope, Vocabulary};
use super::numbering::Events;
use crate::extensions::{Extensions, NamedSense};
use crate::fields::kind as fields;
use crate::fields::root::Sight;
use crate::kind::{Eyes, Shows};
use crate::rate::TickRate;
use mindseye_perception::{Awareness, Outputs, Request};
use mindseye_types::{Invalid, check};
use mindseye_world::World;

/// What every look of the scenario asks for.
pub fn sight(fields: &Sight) -> Result<Request, Invalid> {
    check::between("sightings", fields.sightings, 1, Request::MOST_SIGHTINGS)?;
    check::between("noticed_at", fields.noticed_at, 0.001, 0.999)?;
    let mut awareness = Awareness::default();
    awareness.rise_seconds = fields.rise_seconds;
    awareness.decay_seconds = fields.decay_seconds;
    awareness.half_angle_degrees = fields.half_angle_degrees;
    let request = Request::new(Outputs::SIGHTINGS)
        .model(fields.model)
        .cells(fields.cells)
        .most_sightings(fields.sightings)
        .threshold(fields.threshold)
        .awareness(awareness);
    request.validate()?;
    Ok(request)
}

/// Refuses a name in `hearing.conveys` that no kind has.
pub fn check_conveyed(vocabulary: &Vocabulary<'_>) -> Result<(), Invalid> {
    let known = || vocabulary.traits.iter().map(String::as_str).chain(vocabulary.taxonomy.attribute_names());
    for name in vocabulary.audible {
        if !known().any(|other| check::same(other, name)) {
            let problem = format!("has `{name}`, which is no attribute or trait; {}", check::suggestion(name, known()));
            return Err(Invalid::new("hearing.conveys", problem));
        }
    }
    Ok(())
}

pub fn eyes(fields: &fields::Eyes, rate: TickRate, world: &mut World) -> Result<Eyes, Invalid> {
    let camera = fields.rays.as_ref().map_or(Ok(fields.camera), |rays| rays.camera(&fields.camera, world))?;
    camera.validate().map_err(|error| error.within("camera"))?;
    fields.focus.validate().map_err(|error| error.within("focus"))?;
    check::finite("offset", &fields.offset)?;
    let every = rate.period("every", fields.every)?;
    Ok(Eyes { every, offset: fields.offset.into(), camera, focus: fields.focus })
}

pub fn check_hearing(fields: &fields::Kind) -> Result<(), Invalid> {
    if let Some(ears) = fields.ears {
        check::not_negative("ears.nimbus", ears.nimbus)?;
        check::not_negative("ears.threshold", ears.threshold)?;
    }
    if let Some(sound) = fields.sound {
        check::not_negative("sound.aura", sound.aura)?;
        check::not_negative("sound.intensity", sound.intensity)?;
        check::not_negative("sound.above_speed", sound.above_speed)?;
    }
    Ok(())
}

/// The senses that the program has added under these names.
pub fn custom(names: &[String], extensions: &Extensions) -> Result<Vec<NamedSense>, Invalid> {
    let unknown = |name: &str| {
        let suggestion = check::suggestion(name, extensions.senses.keys().map(String::as_str));
        Invalid::new("senses", format!("has `{name}`, which is no sense that the program has added; {suggestion}"))
    };
    names.iter().map(|name| extensions.sense(name).ok_or_else(|| unknown(name))).collect()
}

pub fn shows(fields: &fields::Shows, scope: Scope<'_>, events: &mut Events) -> Result<Shows, Invalid> {
    check::not_negative("rate", fields.rate.unwrap_or(0.0))?;
    Ok(Shows {
        what: scope.matching_kinds("what", &fields.what)?,
        by: fields.by,
        rate: fields.rate.unwrap_or(f32::INFINITY),
        event: events.index_of(fields.event.as_deref())?,
    })
}
