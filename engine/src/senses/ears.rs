//! Hearing. A sound lasts for its tick, so nothing is kept.

use super::signs::{Perceived, Signs};
use crate::bodies::Bodies;
use crate::clock::Clock;
use crate::error::Error;
use crate::minds::Minds;
use crate::percepts::percept;
use crate::things::{Things, id_of, row_of};
use mindseye_perception::{Device, Receptor, Stimuli, Stimulus, StimulusField, StimulusType};
use mindseye_scenario::{Channel, Kind};
use mindseye_types::{Percept, Senses};

pub struct Ears {
    stimuli: Stimuli,
    /// The rows that have a mind and ears.
    listeners: Vec<usize>,
    /// The rows that make a sound.
    sources: Vec<usize>,
}

impl Ears {
    pub fn new(things: &Things, device: &Device) -> Result<Self, Error> {
        let mut stimuli = Stimuli::new(device);
        stimuli.set_muffling(StimulusType::HEARING, things.scenario.through_walls)?;
        Ok(Self {
            stimuli,
            listeners: things.rows(|kind| kind.spec.is_some() && kind.ears.is_some()),
            sources: things.rows(|kind| kind.sound.is_some()),
        })
    }

    /// What there is to hear in this tick, if anyone has ears. Those who overhear something are told of it at once.
    pub fn listen(
        &mut self,
        bodies: &Bodies,
        signs: &Signs,
        minds: &mut Minds,
        clock: Clock,
    ) -> Result<Option<Sounds<'_>>, Error> {
        let things = bodies.things();
        if !self.listeners.iter().any(|row| ear(things, *row, clock).is_some()) {
            return Ok(None);
        }
        self.emit_sounds(things, clock)?;
        let field = StimulusField::new(&mut self.stimuli, bodies.world(), clock.time())?;
        let tells = |kind: &Kind| kind.shows.iter().any(|shows| shows.by == Channel::Hearing);
        if things.scenario.kinds.iter().any(tells) {
            for agent in self.listeners.iter().copied() {
                let Some(ear) = ear(things, agent, clock) else { continue };
                let heard = |source| Perceived { agent, source: row_of(source), by: Channel::Hearing };
                for link in field.links(&ear, |source| signs.has_news(things, minds, heard(source))) {
                    signs.heed(things, minds, heard(link.source), clock);
                }
            }
        }
        Ok(Some(Sounds(field)))
    }

    fn emit_sounds(&mut self, things: &Things, clock: Clock) -> Result<(), Error> {
        for row in self.sources.iter().copied().filter(|row| things.present[*row]) {
            let speed = things.velocities[row].length();
            let Some(sound) = things.kind(row).sound.filter(|sound| speed >= sound.above_speed) else { continue };
            let mut stimulus =
                Stimulus::new(StimulusType::HEARING, id_of(row), things.positions[row].into(), sound.aura);
            stimulus.intensity = sound.intensity;
            stimulus.lifetime = clock.step_seconds() / 2.0;
            self.stimuli.emit(stimulus, clock.time())?;
        }
        Ok(())
    }
}

/// `None` unless the row is about to think, and has ears.
fn ear(things: &Things, row: usize, clock: Clock) -> Option<Receptor> {
    let kind = things.kind(row);
    let is_awake = things.present[row] && !things.commands.contains_key(&row);
    let ears = kind.ears.filter(|_| is_awake && clock.is_turn(row, kind.thinks_every))?;
    let mut receptor = Receptor::new(StimulusType::HEARING, things.positions[row].into(), ears.nimbus);
    receptor.owner = Some(id_of(row));
    receptor.threshold = ears.threshold;
    Some(receptor)
}

/// Each mind hears only as it thinks. In a dense crowd, all their percepts at once would take gigabytes.
pub struct Sounds<'a>(StimulusField<'a>);

impl Sounds<'_> {
    pub fn add_heard(&self, things: &Things, agent: usize, clock: Clock, percepts: &mut Vec<Percept>) {
        let links = ear(things, agent, clock).into_iter().flat_map(|ear| self.0.links(&ear, |_| true));
        percepts.extend(
            links.map(|link| percept(things, agent, row_of(link.source), link.position.into(), Senses::HEARING)),
        );
    }
}
