//! The columns of a table that say where someone is, and which way they face.

use glam::Vec2;
use mindseye_motion::PlanTransform;
use mindseye_types::check;
use mindseye_world::table::{Row, Table};
use mindseye_world::{FileError, Remarks};
use std::path::Path;

/// The spawn that a table is read for.
#[derive(Clone, Copy)]
pub struct Placing<'a> {
    pub transform: PlanTransform,
    pub kind: &'a str,
    pub remarks: &'a Remarks,
}

pub struct PoseColumns<'a> {
    place: [usize; 2],
    heading: Option<usize>,
    /// `None` for a table that Mindseye wrote, which has the world's coordinates, and radians.
    transform: Option<PlanTransform>,
    /// Only the rows that have this kind in this column count.
    kind: Option<(usize, &'a str)>,
}

impl<'a> Placing<'a> {
    /// For the formats that are in metres, whatever the plan's unit.
    pub fn in_metres(self) -> PlanTransform {
        PlanTransform { metres_per_unit: 1.0, ..self.transform }
    }

    pub fn columns(self, path: &Path, table: &Table<'_>, [x, y]: [usize; 2]) -> Result<PoseColumns<'a>, FileError> {
        if table.has("tick")
            && let Some(z) = table.column("z")?
        {
            table.column("tick")?;
            table.column("time")?;
            let kind = table.column("kind")?.filter(|column| self.picks_its_kind(path, table, *column));
            let kind = kind.map(|column| (column, self.kind));
            return Ok(PoseColumns { place: [x, z], heading: table.column("heading")?, transform: None, kind });
        }
        let heading = table.column_or_near_miss("heading_degrees")?;
        Ok(PoseColumns { place: [x, y], heading, transform: Some(self.transform), kind: None })
    }

    /// Whether the table has the spawn's own kind among others. A run's trams should not come back as people.
    fn picks_its_kind(self, path: &Path, table: &Table<'_>, column: usize) -> bool {
        let has_row = |is_own| table.rows().flatten().any(|row| check::same(row.text(column), self.kind) == is_own);
        let picks = has_row(true) && has_row(false);
        if picks {
            self.remarks.note(FileError::new(path, format_args!("only its rows of the kind `{}` are used", self.kind)));
        }
        picks
    }
}

impl PoseColumns<'_> {
    /// Whether Mindseye wrote the table.
    pub fn are_own(&self) -> bool {
        self.transform.is_none()
    }

    /// The world's X and Z, and the heading in radians. `None` for a row of another kind.
    pub fn read(&self, row: &Row<'_>) -> Result<Option<(Vec2, Option<f32>)>, FileError> {
        if self.kind.is_some_and(|(column, kind)| !check::same(row.text(column), kind)) {
            return Ok(None);
        }
        let [x, y] = self.place.map(|column| row.number(column, "a coordinate"));
        let place = [x?, y?];
        let angle = self.heading.map(|column| row.number(column, "an angle")).transpose()?;
        let (place, radians) = match self.transform {
            Some(transform) => (transform.to_world(place), angle.map(|degrees| (degrees % 360.0).to_radians())),
            None => (place.map(|metres| metres as f32).into(), angle.map(|radians| radians % std::f64::consts::TAU)),
        };
        Ok(Some((place, radians.map(|radians| radians as f32))))
    }
}
