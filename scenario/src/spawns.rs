//! A `[[spawn]]`, compiled.

use crate::compile::Events;
use crate::entrance::{Entrance, share};
use crate::fields::spawn::{Repeat, Spawn as Fields};
use crate::floor::Replay;
use crate::kind::{Body, Kind};
use crate::places::{Place, Site, check_reach};
use glam::{DVec2, Quat, Vec2, Vec3, Vec3Swizzles};
use mindseye_motion::PlanTransform;
use mindseye_types::{Invalid, KindId, Shape, check, refuse_keys};

/// The most things that a scenario may spawn.
pub const MAX_THINGS: usize = 4_000_000;
/// The most copies that `repeat` makes of a spawn.
const MAX_COPIES: usize = 10_000;
const MAX_GROUP: usize = 100;

#[derive(Clone, Debug)]
pub struct Spawn {
    pub kind: KindId,
    /// The kind's, except for the walls of a plan. A walker may draw a radius of its own.
    pub shape: Shape,
    pub count: usize,
    /// Rows that start out of the world, for those that are born.
    pub spare: usize,
    pub place: Place,
    /// Of the centre.
    pub height: f32,
    /// Whether that height was not given, but is the one at which `shape` rests on the floor.
    pub rests: bool,
    /// `None` for a random heading.
    pub rotation: Option<Quat>,
    pub velocity: Option<Vec3>,
    /// The ticks after which one that was removed comes back.
    pub returns_after: Option<u64>,
    pub entrance: Option<Entrance>,
    /// So many in a row keep together.
    pub group: usize,
    /// Its index in the file, and the byte at which it stands there.
    pub number: usize,
    pub offset: usize,
}

impl Spawn {
    pub fn replay(&self) -> Option<&Replay> {
        if let Place::Recorded(replay) = &self.place { Some(replay) } else { None }
    }
}

fn group(fields: &Fields, kind: &Kind) -> Result<usize, Invalid> {
    let Some(size) = fields.group else { return Ok(1) };
    check::between("group", size, 1, MAX_GROUP)?;
    let can_keep_up = matches!(kind.body, Body::Walker(_)) && kind.spec.is_some();
    check::that(can_keep_up, "group", "applies only to walkers that have a mind")?;
    Ok(size)
}

impl Site<'_> {
    /// One for each time that it is repeated. They share its `count` and its `spare`.
    pub fn spawns(&self, fields: &Fields, events: &mut Events) -> Result<Vec<Spawn>, Invalid> {
        let Some(Repeat { times, step }) = fields.repeat else { return Ok(vec![self.spawn(fields, events)?]) };
        refuse_keys!(fields, "a spawn with `repeat`, which takes `at`, `region` or `path`"; position, area, from, replay);
        check::between("repeat.times", times, 1, MAX_COPIES)?;
        check::finite("repeat.step", &step.map(|length| length as f32))?;
        let mut copies = Vec::with_capacity(times);
        for copy in 0..times {
            let shift = DVec2::from(step) * copy as f64 * self.transform.metres_per_unit;
            let transform = PlanTransform { origin: self.transform.origin - shift, ..self.transform };
            let mut spawn = Site { transform, ..*self }.spawn(fields, events)?;
            spawn.count = fields.count.map_or(1, |count| share(count, copy, times));
            spawn.spare = share(spawn.spare, copy, times);
            copies.push(spawn);
        }
        Ok(copies)
    }

    fn spawn(&self, fields: &Fields, events: &mut Events) -> Result<Spawn, Invalid> {
        let id = self.taxonomy.named("kind", &fields.kind)?;
        let kind = &self.kinds[id.index()];
        let shapeless = || Invalid::new("kind", format!("is `{}`, which has no `shape`", fields.kind));
        let appearance = kind.appearance.as_ref().ok_or_else(shapeless)?;
        let place = self.place(fields, kind)?;
        let velocity = fields.velocity.map(Vec3::from);
        let problem = format_args!("is `{}`, whose `radius` is drawn; only a walker's can be", kind.name);
        check::that(kind.draws.radius.is_none() || matches!(kind.body, Body::Walker(_)), "kind", problem)?;
        let count = match &place {
            Place::Each(starts) => starts.len(),
            Place::Recorded(replay) => replay.tracks.len(),
            _ => fields.count.unwrap_or(1),
        };
        check::between("count", count, 0, MAX_THINGS)?;
        check::between("spare", fields.spare.unwrap_or(0), 0, MAX_THINGS)?;
        check::between("velocity", velocity.unwrap_or_default().length(), 0.0, 400.0)?;
        let coasts = matches!(kind.body, Body::Flyer(..) | Body::Rigid(_));
        check::that(coasts || velocity.is_none(), "velocity", "applies only to flyers and rigid bodies")?;
        let rotation = match (fields.heading_degrees, fields.rotation) {
            (Some(_), Some(_)) => return Err(Invalid::new("rotation", "and `heading_degrees` cannot both be given")),
            (Some(degrees), None) => Some(Quat::from_rotation_y(degrees.to_radians())),
            (None, Some(rotation)) => Some(Quat::from_array(check::rotation("rotation", rotation)?)),
            (None, None) => matches!(place, Place::At(_)).then_some(Quat::IDENTITY),
        };
        check::that(
            fields.y.is_none() || fields.area.is_some(),
            "y",
            "goes with `area`; others have a `position` or a `height`",
        )?;
        check::that(
            fields.height.is_none() || fields.position.is_none() && fields.y.is_none(),
            "height",
            "is given twice",
        )?;
        let usual = match &kind.body {
            Body::Flyer(flocking, _) => flocking.home[1],
            _ if appearance.entity.shape == Shape::Plane => 0.0,
            _ => appearance.solid_at(Vec3::ZERO, rotation.unwrap_or_default()).map_or(0.0, |solid| solid.reach().y),
        };
        let given = fields.position.map(|position| position[1]).or(fields.y).or(fields.height);
        let height = given.unwrap_or(usual);
        check::finite(if fields.y.is_some() { "y" } else { "height" }, &[height])?;
        if !matches!(kind.body, Body::Fixed) {
            let key = if fields.position.is_some() {
                "position"
            } else if fields.y.is_some() {
                "y"
            } else {
                "height"
            };
            check_reach(key, format_args!("is at a height of {height}"), Vec3::Y * height)?;
        }
        let returns_after =
            fields.returns_after.map(|seconds| self.rate.period("returns_after", seconds)).transpose()?;
        let shape = appearance.entity.shape;
        let spare = fields.spare.unwrap_or(0);
        Ok(Spawn {
            kind: id,
            shape,
            count,
            spare,
            place,
            height,
            rests: given.is_none(),
            rotation,
            velocity,
            returns_after,
            entrance: Entrance::new(
                fields.rate,
                fields.timetable.as_deref(),
                events.index_of(fields.event.as_deref())?,
            )?,
            group: group(fields, kind)?,
            number: 0,
            offset: 0,
        })
    }

    /// The floor and the walls of the plan, if there is one. They come last, so that no other id depends on the plan.
    pub fn building(&self, offset: usize) -> Result<Vec<Spawn>, Invalid> {
        let Some(floor) = self.floor else { return Ok(Vec::new()) };
        let [ground, wall] = [self.taxonomy.named("plan", "plan_floor")?, self.taxonomy.named("plan", "plan_wall")?];
        for kind in [ground, wall].map(|kind| &self.kinds[kind.index()]) {
            check::that(
                !kind.is_agent() && matches!(kind.body, Body::Fixed),
                &format!("kinds.{}", kind.name),
                "cannot move or think",
            )?;
        }
        let spawn = |kind, (shape, position, rotation): (Shape, Vec3, Quat)| Spawn {
            kind,
            shape,
            count: 1,
            spare: 0,
            place: Place::At(position.xz()),
            height: position.y,
            rotation: Some(rotation),
            rests: false,
            velocity: None,
            returns_after: None,
            entrance: None,
            group: 1,
            number: 0,
            offset,
        };
        let middle = floor.area.bounds().into_iter().sum::<Vec2>() / 2.0;
        let ground = spawn(ground, (Shape::Plane, Vec3::new(middle.x, 0.0, middle.y), Quat::IDENTITY));
        Ok([ground].into_iter().chain(floor.boxes().map(|placed| spawn(wall, placed))).collect())
    }
}
