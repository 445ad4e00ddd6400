//! A `[[spawn]]`, compiled.

use crate::floor::{Replay, parse_wkt};
use crate::kind::{Body, Kind};
use crate::rate::TickRate;
use crate::source::Source;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use mindseye_mind::Taxonomy;
use mindseye_motion::{FloorPlan, PlanTransform, Region, Zone};
use mindseye_types::{Invalid, KindId, Shape, check, refuse_keys};
use mindseye_world::{FileError, table::Table};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The most things that a scenario may spawn.
pub const MAX_THINGS: usize = 4_000_000;
/// Further from the world's origin than this along any axis, in metres, an `f32` is too coarse for a step.
const MAX_REACH: f32 = 32_000.0;

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected \"plan\", WKT, or two corners as [[x, y], [x, y]]")]
enum RegionField {
    Corners([[f64; 2]; 2]),
    Text(String),
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(rename = "Spawn"))]
pub struct Fields {
    pub kind: String,
    count: Option<usize>,
    spare: Option<usize>,
    position: Option<[f32; 3]>,
    area: Option<[[f32; 2]; 2]>,
    y: Option<f32>,
    at: Option<[f64; 2]>,
    region: Option<RegionField>,
    pub from: Option<PathBuf>,
    pub replay: Option<PathBuf>,
    frame_rate: Option<f64>,
    height: Option<f32>,
    heading_degrees: Option<f32>,
    rotation: Option<[f32; 4]>,
    velocity: Option<[f32; 3]>,
    returns_after: Option<f64>,
}

/// Where the things of one `[[spawn]]` start, as X and Z.
#[derive(Clone, Debug)]
pub enum Place {
    At(Vec2),
    /// Anywhere free in a zone, which the `key` gave.
    Within {
        zone: Zone,
        key: &'static str,
    },
    /// One for each thing, perhaps with a heading.
    Each(Arc<[(Vec2, Option<f32>)]>),
    Recorded(Arc<Replay>),
}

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
    /// The byte at which it stands in the file.
    pub offset: usize,
}

impl Spawn {
    pub fn replay(&self) -> Option<&Replay> {
        if let Place::Recorded(replay) = &self.place { Some(replay) } else { None }
    }
}

fn too_far(reach: f32) -> String {
    format!(
        "more than {} km from the world's origin, where positions are too coarse to move by; bring the scenario nearer to the origin, or give it a `[plan]`, which may have map coordinates",
        reach / 1000.0
    )
}

/// Passes if things can move at a point of the world. `what` says where that is, after the name of the `key`.
pub fn check_reach(key: &str, what: impl std::fmt::Display, point: Vec3) -> Result<(), Invalid> {
    if point.abs().max_element() <= MAX_REACH {
        return Ok(());
    }
    Err(Invalid::new(key, format!("{what}, which is {}", too_far(MAX_REACH))))
}

/// What spawns are compiled against.
pub struct Site<'a> {
    pub taxonomy: &'a Taxonomy,
    pub kinds: &'a [Kind],
    pub floor: Option<&'a Arc<FloorPlan>>,
    pub transform: PlanTransform,
    pub rate: TickRate,
    pub source: &'a Source,
}

impl Site<'_> {
    pub fn spawn(&self, fields: &Fields, offset: usize) -> Result<Spawn, Invalid> {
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
            offset,
        })
    }

    /// What is wrong with a start, if anything is. Fixed things, such as signs, may lie in a wall.
    fn refuses(&self, kind: &Kind, start: Vec2) -> Option<String> {
        let is_outside = self.floor.is_some_and(|floor| !floor.area.contains(start))
            && !matches!(kind.body, Body::Fixed | Body::Flyer(..));
        let reach = if matches!(kind.body, Body::Fixed) { check::LARGEST } else { MAX_REACH };
        let problem = if is_outside {
            "inside a wall or outside the plan".into()
        } else if start.abs().max_element() > reach {
            too_far(reach)
        } else {
            return None;
        };
        Some(format!("{}, which is {problem}", self.transform.name(start)))
    }

    /// `position` and `area` are in the world's coordinates, so one that is far from a plan was meant in the plan's.
    fn check_near_plan(&self, key: &str, instead: &str, nearest: Vec2) -> Result<(), Invalid> {
        let problem = format_args!(
            "is more than {} km from the plan, since it counts from the world's origin; give the plan's own coordinates as `{instead}`",
            MAX_REACH / 1000.0
        );
        check::that(self.floor.is_none() || nearest.abs().max_element() <= MAX_REACH, key, problem)
    }

    /// What lies between two corners, within the region if there is one, and within the plan if there is one.
    fn within(
        &self,
        key: &'static str,
        kind: &Kind,
        bounds: [Vec2; 2],
        region: Option<Region>,
    ) -> Result<Place, Invalid> {
        check::finite(key, bounds.map(<[f32; 2]>::from).as_flattened())?;
        let furthest = bounds[0].abs().max(bounds[1].abs()).max_element();
        if self.floor.is_none() && !matches!(kind.body, Body::Fixed) {
            check_reach(key, format_args!("reaches out to {furthest}"), Vec3::X * furthest)?;
        }
        Ok(Place::Within { zone: Zone::new(bounds, region, self.floor.cloned()), key })
    }

    fn place(&self, fields: &Fields, kind: &Kind) -> Result<Place, Invalid> {
        let single = |field: &str, at: Vec2| {
            self.refuses(kind, at)
                .map_or(Ok(Place::At(at)), |problem| Err(Invalid::new(field, format!("is {problem}"))))
        };
        let unusable =
            |field: &'static str| move |error: FileError| Invalid::new(field, format!("cannot be used: {error}"));
        if fields.replay.is_none() {
            refuse_keys!(fields, "a spawn without `replay`"; frame_rate);
        }
        match (fields.position, fields.area, fields.at, &fields.region, &fields.from, &fields.replay) {
            (Some(position), None, None, None, None, None) => {
                check::finite("position", &position)?;
                let at = Vec3::from(position).xz();
                self.check_near_plan("position", "at", at)?;
                single("position", at)
            }
            (None, Some(corners), None, None, None, None) => {
                let [a, b] = check::finite("area", corners.as_flattened()).map(|()| corners.map(Vec2::from))?;
                self.check_near_plan("area", "region", Vec2::ZERO.clamp(a.min(b), a.max(b)))?;
                self.within("area", kind, [a.min(b), a.max(b)], None)
            }
            (None, None, Some(at), None, None, None) => single("at", self.transform.to_world(at)),
            (None, None, None, Some(region), None, None) => self.region(region, kind),
            (None, None, None, None, Some(file), None) => {
                refuse_keys!(fields, "starts that come `from` a file"; count, spare);
                self.starts(&self.source.locate(file), kind).map_err(unusable("from"))
            }
            (None, None, None, None, None, Some(file)) => {
                refuse_keys!(fields, "a `replay`"; count, spare, heading_degrees, rotation, returns_after);
                check::between("frame_rate", fields.frame_rate.unwrap_or(1.0), 1e-3, 1e6)?;
                let replay = Replay::load(&self.source.locate(file), self.transform, fields.frame_rate)
                    .map_err(unusable("replay"))?;
                match replay.tracks.iter().find_map(|track| Some((&track.id, self.refuses(kind, track.start())?))) {
                    Some((id, problem)) => Err(Invalid::new("replay", format!("starts {id} at {problem}"))),
                    None => Ok(Place::Recorded(replay.into())),
                }
            }
            _ => Err(Invalid::new(
                "position",
                "or else one of `area`, `at`, `region`, `from` and `replay` must be given",
            )),
        }
    }

    fn region(&self, field: &RegionField, kind: &Kind) -> Result<Place, Invalid> {
        let area = match field {
            RegionField::Corners([a, b]) => geo::Rect::new(*a, *b).to_polygon().into(),
            RegionField::Text(text) if text.eq_ignore_ascii_case("plan") => {
                let floor =
                    self.floor.ok_or_else(|| Invalid::new("region", "is the plan, but there is no `[plan]`"))?;
                return self.within("region", kind, floor.area.bounds(), None);
            }
            RegionField::Text(text) => {
                parse_wkt(text, self.transform.metres_per_unit).map_err(|cause| Invalid::new("region", cause))?
            }
        };
        let region = Region::new(&area, self.transform);
        self.within("region", kind, region.bounds(), Some(region))
    }

    fn starts(&self, path: &Path, kind: &Kind) -> Result<Place, FileError> {
        let (table, [x, y]) = Table::load(path, ["x", "y"])?;
        let start = |row: Result<mindseye_world::table::Row<'_>, _>| {
            let row = row?;
            let at = self.transform.to_world([row.number(x, "a coordinate")?, row.number(y, "a coordinate")?]);
            let degrees = table.column("heading_degrees").map(|column| row.number(column, "an angle")).transpose()?;
            let heading = degrees.map(|degrees| (degrees % 360.0).to_radians() as f32);
            self.refuses(kind, at)
                .map_or(Ok((at, heading)), |problem| Err(row.fault(x, format_args!("the start is {problem}"))))
        };
        table.rows().map(start).collect::<Result<_, _>>().map(Place::Each)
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
            offset,
        };
        let middle = floor.area.bounds().into_iter().sum::<Vec2>() / 2.0;
        let ground = spawn(ground, (Shape::Plane, Vec3::new(middle.x, 0.0, middle.y), Quat::IDENTITY));
        Ok([ground].into_iter().chain(floor.boxes().map(|placed| spawn(wall, placed))).collect())
    }
}
