//! What happens where things meet: encounters, queues and alarm calls.

use super::draws::DrawBuilder;
use super::names::Scope;
use super::numbering::Events;
use crate::fields::kind as fields;
use crate::kind::{Alarm, Body, Encounter, Queue};
use crate::rate::TickRate;
use mindseye_types::{Invalid, check};

const MAX_SERVERS: usize = 1000;

pub fn encounter(fields: &fields::Encounter, scope: Scope<'_>, events: &mut Events) -> Result<Encounter, Invalid> {
    check::not_negative("within", fields.within)?;
    check::not_negative("above_speed", fields.above_speed)?;
    Ok(Encounter {
        with: scope.matching_kinds("with", &fields.with)?,
        within: fields.within,
        above_speed: fields.above_speed,
        removes: fields.removes,
        event: events.index(&fields.event)?,
    })
}

pub fn queue(fields: &fields::Queue, body: &Body, draws: &mut DrawBuilder<'_>) -> Result<Queue, Invalid> {
    let fields::Queue { servers, spacing, length, .. } = *fields;
    check::that(matches!(body, Body::Fixed), "queue", "applies only to a thing that does not move")?;
    check::between("queue.servers", servers, 1, MAX_SERVERS)?;
    check::between("queue.spacing", spacing, 0.1, 100.0)?;
    check::between("queue.length", length, spacing, 1000.0)?;
    let seconds = draws.amount("queue.seconds", &fields.seconds, 0.0..=check::LARGEST)?;
    Ok(Queue { servers, seconds, spacing, length })
}

pub fn alarm(fields: &fields::Alarm, body: &Body, rate: TickRate) -> Result<Alarm, Invalid> {
    check::that(matches!(body, Body::Flyer(..)), "alarm", "applies only to a `flyer`")?;
    check::not_negative("alarm.range", fields.range)?;
    let calls_at = rate.period("alarm.delay", fields.delay)?;
    let flees_until = rate.period("alarm.seconds", fields.seconds)?;
    let rests_until = calls_at.max(flees_until) + rate.period("alarm.rest", fields.rest)?;
    Ok(Alarm { range: fields.range, calls_at, flees_until, rests_until, relays: fields.relays })
}
