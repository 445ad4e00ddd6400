//! What an agent makes of one thing, and why it has not noticed it if it has not.

use super::agent::Agent;
use crate::percepts::is_in_field_of_view;
use crate::things::{id_of, row_of};
use glam::{Vec3, Vec3A};
use mindseye_perception::Eye;
use mindseye_types::Senses;

/// An explanation lists what is overlooked up to this far away.
const OVERLOOKED_WITHIN: f32 = 15.0;

impl Agent<'_> {
    pub(super) fn name_of(&self, row: usize) -> String {
        format!("{} {}", self.things().kind(row).name, id_of(row))
    }

    /// In a few words: whether it has a thing in mind and what it does about that, or else what keeps it from noticing the
    /// thing. The words stay the same for as long as the reason does. `None` without a mind, or if there is no such thing
    /// in the world.
    pub fn account_of(&self, id: u32) -> Option<String> {
        let things = self.things();
        let row = things.row(id).filter(|row| things.present[*row])?;
        let (mind, _) = self.mind()?;
        let belief =
            self.imaginer().and_then(|imaginer| imaginer.model.beliefs.iter().find(|belief| belief.row == row));
        let is_perceived = mind.sensory_store().iter().any(|trace| trace.percept.source == id);
        Some(match (belief, self.simulation.foresight.describe(things, self.row)) {
            (Some(belief), _) if !belief.is_tracked => "has it in mind, but does not know how it moves".into(),
            (Some(_), Some(manoeuvre)) if is_perceived => format!("watches it, and {manoeuvre}"),
            (Some(_), Some(manoeuvre)) => format!("imagines where it has got to, and {manoeuvre}"),
            _ if is_perceived => "perceives it".into(),
            _ => format!("does not notice it: {}", self.why_unseen(row)),
        })
    }

    /// A line for each thing nearby that it avoids or has encounters with, but neither perceives nor imagines.
    pub(super) fn overlooked(&self) -> Vec<String> {
        let things = self.things();
        let kind = things.kind(self.row);
        let avoided = kind.imagination.avoidance.iter().map(|avoidance| &avoidance.kinds);
        let sets: Vec<&Vec<bool>> = avoided.chain(kind.encounters.iter().map(|encounter| &encounter.with)).collect();
        let Some((mind, _)) = self.mind().filter(|_| !sets.is_empty()) else { return Vec::new() };

        let here = things.positions[self.row];
        let is_in_mind = |row: usize| {
            mind.sensory_store().iter().any(|trace| trace.percept.source == id_of(row))
                || self.imaginer().is_some_and(|imaginer| imaginer.model.beliefs.iter().any(|belief| belief.row == row))
        };
        let matters =
            |row: &usize| *row != self.row && things.present[*row] && sets.iter().any(|set| things.is_among(*row, set));
        let mut near: Vec<(f32, usize)> =
            (0..things.count()).filter(matters).map(|row| (things.gap(row, here), row)).collect();
        near.retain(|(gap, row)| *gap <= OVERLOOKED_WITHIN && !is_in_mind(*row));
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.iter()
            .map(|(gap, row)| format!("{}, {gap:.1} m away: {}", self.name_of(*row), self.why_unseen(*row)))
            .collect()
    }

    fn why_unseen(&self, row: usize) -> String {
        let Some(eye) = self.eye() else { return "it has no eyes".into() };
        let from = Vec3::from(eye.position);
        let mut points = self.landmarks(row, from);
        points.retain(|point| point.distance(from) <= eye.camera.far);
        if points.is_empty() {
            return "that is too far away".into();
        }
        points.retain(|point| is_in_field_of_view(&eye, *point));
        let covers: Option<Vec<usize>> = points.iter().map(|point| self.cover(&eye, row, *point)).collect();
        match covers.as_deref() {
            Some([]) => "that is outside its field of view".into(),
            Some([cover, ..]) => format!("{} hides that", self.name_of(*cover)),
            None => {
                let seen = self.mind().into_iter().flat_map(|(mind, _)| mind.sensory_store());
                let seen = seen.filter(|trace| trace.percept.senses.any_of(Senses::SIGHT));
                let rivals: Vec<String> = seen.map(|trace| self.name_of(row_of(trace.percept.source))).collect();
                if rivals.is_empty() {
                    "that is in view, but does not stand out".into()
                } else {
                    format!("that is in view, but it is looking at {}", rivals.join(" and "))
                }
            }
        }
    }

    /// The points by which a thing counts as visible: the nearest, its centre, and its top and both ends.
    fn landmarks(&self, row: usize, from: Vec3) -> Vec<Vec3> {
        let things = self.things();
        let centre = things.positions[row];
        let Some(solid) = things.solid(row) else { return vec![centre] };
        let contact = solid.contact(from.into());
        let nearest = from - Vec3::from(contact.normal) * contact.distance;
        let half = things.kind(row).half_size().unwrap_or_default();
        let ends = [Vec3::ZERO, Vec3::Y * half.y, Vec3::Z * half.z, Vec3::NEG_Z * half.z];
        std::iter::once(nearest).chain(ends.map(|end| centre + things.rotations[row] * end)).collect()
    }

    /// The nearest thing that stands between an eye and a point of the thing in `row`.
    fn cover(&self, eye: &Eye, row: usize, point: Vec3) -> Option<usize> {
        let things = self.things();
        let from = Vec3A::from(eye.position);
        let hides = |other: &usize| {
            let is_seen = things.present[*other] && !things.appearance(*other).entity.glass;
            ![self.row, row].contains(other)
                && is_seen
                && things.solid(*other).is_some_and(|solid| solid.hides(from, point.into()))
        };
        let distance = |other: &usize| things.gap(*other, from.into());
        (0..things.count()).filter(hides).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}
