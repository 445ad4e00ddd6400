//! Hearing. A sound lasts for its tick, so nothing is kept.

use super::signs::{Perceived, Signs};
use crate::bodies::Bodies;
use crate::clock::Clock;
use crate::error::Error;
use crate::minds::Minds;
use crate::percepts::percept;
use crate::things::{Things, id_of, row_of};
use mindseye_perception::{Device, Link, Receptor, Stimuli, Stimulus, StimulusType};
use mindseye_scenario::Channel;
use mindseye_types::Senses;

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

    /// Gives the agents that are about to think what they hear.
    pub fn listen(&mut self, bodies: &Bodies, signs: &Signs, minds: &mut Minds, clock: Clock) -> Result<(), Error> {
        let things = bodies.things();
        let ear = |row: &usize| {
            let kind = things.kind(*row);
            let is_awake = things.present[*row] && !things.commands.contains_key(row);
            let ears = kind.ears.filter(|_| is_awake && clock.is_turn(*row, kind.thinks_every))?;
            let mut receptor = Receptor::new(StimulusType::HEARING, things.positions[*row].into(), ears.nimbus);
            receptor.owner = Some(id_of(*row));
            receptor.threshold = ears.threshold;
            Some((*row, receptor))
        };
        let (agents, receptors): (Vec<usize>, Vec<Receptor>) = self.listeners.iter().filter_map(ear).unzip();
        if agents.is_empty() {
            return Ok(());
        }
        self.emit_sounds(things, clock)?;
        for (agent, links) in agents.into_iter().zip(self.stimuli.sense(bodies.world(), &receptors, clock.time())?) {
            for link in links.iter() {
                signs.heed(
                    things,
                    minds,
                    Perceived { agent, source: row_of(link.source), by: Channel::Hearing },
                    clock,
                );
            }
            let heard =
                |link: &Link| percept(things, agent, row_of(link.source), link.position.into(), Senses::HEARING);
            minds.receive(agent, links.iter().map(heard));
        }
        Ok(())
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
