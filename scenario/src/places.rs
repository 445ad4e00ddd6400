//! Where the things of a spawn start.

use crate::fields::spawn::{RegionField, Spawn as Fields};
use crate::floor::{Placing, Replay, parse_wkt};
use crate::kind::{Body, Kind};
use crate::path;
use crate::rate::TickRate;
use crate::source::Source;
use glam::{Vec2, Vec3, Vec3Swizzles};
use mindseye_mind::Taxonomy;
use mindseye_motion::{FloorPlan, PlanTransform, Region, Zone};
use mindseye_types::{Invalid, check, refuse_keys};
use mindseye_world::{FileError, Remarks, table::Table};
use rustc_hash::FxHashSet;
use std::path::Path;
use std::sync::Arc;

/// Further from the world's origin than this along any axis, in metres, an `f32` is too coarse for a step.
const MAX_REACH: f32 = 32_000.0;
/// Trackers follow heads, which lean over barriers by up to this many metres.
const MAX_LEAN: f32 = 0.5;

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
    Path(Arc<path::Path>),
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
    pub remarks: &'a Remarks,
}

impl Site<'_> {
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

    pub fn place(&self, fields: &Fields, kind: &Kind) -> Result<Place, Invalid> {
        let single = |field: &str, at: Vec2| {
            self.refuses(kind, at)
                .map_or(Ok(Place::At(at)), |problem| Err(Invalid::new(field, format!("is {problem}"))))
        };
        let unusable =
            |field: &'static str| move |error: FileError| Invalid::new(field, format!("cannot be used: {error}"));
        if fields.replay.is_none() {
            refuse_keys!(fields, "a spawn without `replay`"; frame_rate);
        }
        if let Some(path) = &fields.path {
            return self.path(path, fields);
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
                refuse_keys!(fields, "a `replay`"; count, spare, heading_degrees, rotation, returns_after, rate, timetable);
                check::between("frame_rate", fields.frame_rate.unwrap_or(1.0), 1e-3, 1e6)?;
                let path = self.source.locate(file);
                let replay = Replay::load(&path, self.placing(kind), fields.frame_rate).map_err(unusable("replay"))?;
                self.check_starts(&path, &replay, kind)?;
                Ok(Place::Recorded(replay.into()))
            }
            _ => Err(Invalid::new(
                "position",
                "or else one of `area`, `at`, `region`, `from`, `replay` and `path` must be given",
            )),
        }
    }

    fn placing<'a>(&'a self, kind: &'a Kind) -> Placing<'a> {
        Placing { transform: self.transform, kind: &kind.name, remarks: self.remarks }
    }

    fn check_starts(&self, path: &Path, replay: &Replay, kind: &Kind) -> Result<(), Invalid> {
        let mut leaning = Vec::new();
        for track in &replay.tracks {
            let Some(problem) = self.refuses(kind, track.start()) else { continue };
            let leans = self.floor.is_some_and(|floor| floor.distance_outside(track.start()) <= MAX_LEAN);
            check::that(leans, "replay", format_args!("starts {} at {problem}", track.id))?;
            leaning.push(&track.id);
        }
        if let Some(first) = leaning.first() {
            let count = leaning.len();
            let note = format!(
                "{count} of its tracks, such as {first}, start a little outside the walkable area; they are replayed as they are"
            );
            self.remarks.note(FileError::new(path, note));
        }
        Ok(())
    }

    /// A path may leave the plan, as a railway does.
    fn path(&self, keys: &path::Fields, fields: &Fields) -> Result<Place, Invalid> {
        refuse_keys!(fields, "a spawn with a `path`"; position, area, at, region, from, replay);
        refuse_keys!(fields, "a spawn with a `path`"; spare, heading_degrees, rotation, returns_after);
        let path = path::Path::new(keys, self.transform).map_err(|error| error.within("path"))?;
        for point in path.points() {
            let name = self.transform.name(*point);
            check_reach("path.points", format_args!("has {name}"), Vec3::new(point.x, 0.0, point.y))?;
        }
        if path.is_loop() {
            refuse_keys!(fields, "a path that ends where it starts, on which things go round from the start"; rate, timetable);
        } else {
            let is_spread = fields.rate.is_some() || fields.timetable.is_some();
            let copies = fields.repeat.map_or(1, |repeat| repeat.times);
            let problem = "would have several set out on one path at once; give a `rate` or a `timetable`, or end the path where it starts";
            check::that(is_spread || fields.count.unwrap_or(1) <= copies, "count", problem)?;
        }
        Ok(Place::Path(path.into()))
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
                parse_wkt(text, self.transform.metres_per_unit)
                    .map_err(|fault| Invalid::new("region", fault.cause))?
                    .area
            }
        };
        let region = Region::new(&area, self.transform);
        self.within("region", kind, region.bounds(), Some(region))
    }

    fn starts(&self, path: &Path, kind: &Kind) -> Result<Place, FileError> {
        let (table, columns @ [x, _]) = Table::load(path, ["x", "y"], self.remarks)?;
        let poses = self.placing(kind).columns(path, &table, columns)?;
        // In a run's own trajectories, each agent starts where its first row has it.
        let id = if poses.are_own() { table.column("id")? } else { None };
        let mut started = FxHashSet::default();
        table.note_unused_columns();
        let mut starts = Vec::new();
        for row in table.rows() {
            let row = row?;
            let Some((at, heading)) = poses.read(&row)? else { continue };
            if id.is_some_and(|id| !started.insert(row.text(id).to_owned())) {
                continue;
            }
            if let Some(problem) = self.refuses(kind, at) {
                return Err(row.fault(x, format_args!("the start is {problem}")));
            }
            starts.push((at, heading));
        }
        Ok(Place::Each(starts.into()))
    }
}
