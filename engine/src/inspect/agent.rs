//! One agent of a running simulation.

use crate::imagining::Imaginer;
use crate::percepts::eye_of;
use crate::simulation::Simulation;
use crate::things::{Things, id_of, row_of};
use mindseye_imagination::{Action, Outcome, Thing};
use mindseye_mind::{AgentSpec, Mind, Store};
use mindseye_perception::Eye;
use mindseye_types::check;

/// An object in an agent's memory.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Remembered<'a> {
    /// Which entity it is.
    pub id: u32,
    /// Its kind's name.
    pub kind: &'a str,
    /// Where the agent believes it to be.
    pub position: [f32; 3],
    /// When the agent last attended to it, in seconds.
    pub time: f64,
    /// Whether it has entered long-term memory.
    pub long_term: bool,
}

/// A thing in an agent's last mental image.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Imagined<'a> {
    /// Which entity it is.
    pub id: u32,
    /// Where the agent took it to be.
    pub position: [f32; 3],
    /// How the agent took it to move.
    pub velocity: [f32; 3],
    /// The standard deviation of that position, in metres.
    pub uncertainty: f32,
    /// The name of the model that it was given.
    pub model: &'a str,
    /// Each model that has competed for it, with the mean absolute deviation of its predictions in metres.
    pub deviations: Vec<(&'a str, f32)>,
}

/// A thing that moves or senses of its own accord.
#[derive(Clone, Copy)]
pub struct Agent<'a> {
    pub(super) simulation: &'a Simulation,
    pub(super) row: usize,
}

impl<'a> Agent<'a> {
    pub(super) fn things(&self) -> &'a Things {
        self.simulation.bodies.things()
    }

    /// Its entity's id.
    pub fn id(&self) -> u32 {
        id_of(self.row)
    }

    /// Its kind's name.
    pub fn kind(&self) -> &'a str {
        &self.things().kind(self.row).name
    }

    /// Its centre.
    pub fn position(&self) -> [f32; 3] {
        self.things().positions[self.row].into()
    }

    /// Radians about +Y; 0 faces −Z.
    pub fn heading(&self) -> f32 {
        self.things().heading(self.row)
    }

    /// Its eye as it stands, if it has one.
    pub fn eye(&self) -> Option<Eye> {
        eye_of(self.things(), self.row, self.simulation.minds.of(self.row))
    }

    pub(super) fn mind(&self) -> Option<(&'a Mind, &'a AgentSpec)> {
        self.simulation.minds.of(self.row).map(|mind| (mind, self.things().spec(self.row)))
    }

    /// The name of the instinct, need, desire or concept that it is serving.
    pub fn motive(&self) -> Option<&'a str> {
        self.mind().and_then(|(mind, spec)| mind.motive(spec))
    }

    /// The id of the thing that its present goal is about.
    pub fn target(&self) -> Option<u32> {
        self.mind()?.0.target()
    }

    /// Each need's name and intensity.
    pub fn needs(&self) -> impl Iterator<Item = (&'a str, f32)> + use<'a> {
        let needs = |(mind, spec): (&'a Mind, &'a AgentSpec)| spec.needs.iter().zip(mind.variables());
        self.mind().into_iter().flat_map(needs).map(|(need, level)| (need.name.as_str(), *level))
    }

    /// Each concept's name and activation.
    pub fn feelings(&self) -> impl Iterator<Item = (&'a str, f32)> + use<'a> {
        let concepts =
            |(mind, spec): (&'a Mind, &'a AgentSpec)| spec.concepts.iter().zip(&mind.variables()[spec.needs.len()..]);
        self.mind().into_iter().flat_map(concepts).map(|(concept, level)| (concept.name.as_str(), *level))
    }

    /// The intensity of the need, or the activation of the concept, that has this name.
    pub fn level(&self, name: &str) -> Option<f32> {
        self.needs().chain(self.feelings()).find(|(known, _)| check::same(known, name)).map(|(_, level)| level)
    }

    /// Everything in its memory, whether or not it could recall it.
    pub fn memories(&self) -> impl Iterator<Item = Remembered<'a>> + use<'a> {
        let kind_names = &self.things().scenario.kind_names;
        self.mind().into_iter().flat_map(|(mind, _)| mind.memory().objects()).map(|(trace, store)| Remembered {
            id: trace.percept.source,
            kind: &kind_names[trace.percept.kind.index()],
            position: trace.percept.position.into(),
            time: trace.time,
            long_term: store == Store::LongTerm,
        })
    }

    /// The one that it pursues with, unless that rests and it avoids something.
    pub(super) fn imaginer(&self) -> Option<&'a Imaginer> {
        let both = [self.simulation.imaginers.of(self.row), self.simulation.foresight.of(self.row)];
        both.into_iter().flatten().find(|imaginer| !imaginer.model.beliefs.is_empty())
    }

    /// The actions that its playouts have settled on, from the current one on.
    pub fn actions(&self) -> impl Iterator<Item = Action> + use<'a> {
        self.imaginer().into_iter().flat_map(|imaginer| imaginer.actions.iter().copied())
    }

    /// The playouts that physics confirmed for its last question, with their trajectories; the one that it chose comes first.
    pub fn futures(&self) -> impl Iterator<Item = &'a Outcome> + use<'a> {
        let answer = self.simulation.imaginers.of(self.row).and_then(|imaginer| imaginer.answer.as_ref());
        answer.into_iter().flat_map(|answer| answer.outcome.iter().chain(&answer.runners_up))
    }

    /// The other things in its last mental image.
    pub fn imagined(&self) -> Vec<Imagined<'a>> {
        let things = self.things();
        let Some(imaginer) = self.imaginer() else { return Vec::new() };
        let spec = &things.kind(self.row).imagination;
        let name = |candidate: usize| spec.candidate_names[candidate].as_str();
        let imagined = |thing: &Thing| {
            let usual_model = spec.likenesses[things.kinds[row_of(thing.id)].index()].model_name;
            let record =
                |candidate: usize| Some((name(candidate), imaginer.experience.deviation(thing.id, candidate)?));
            Imagined {
                id: thing.id,
                position: thing.position,
                velocity: thing.velocity,
                uncertainty: thing.uncertainty,
                model: spec.pool.choice(&imaginer.experience, thing).map_or(usual_model, name),
                deviations: spec.pool.rivals(thing).filter_map(record).collect(),
            }
        };
        imaginer.model.image(things).things.iter().skip(1).map(imagined).collect()
    }
}
