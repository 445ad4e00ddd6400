//! Changing a running simulation from outside.

use crate::simulation::Simulation;
use mindseye_mind::{AgentSpec, Mind};
use mindseye_motion::{Action, Flocking};
use mindseye_types::{Invalid, Percept, Senses, check};

impl Simulation {
    fn mind_mut(&mut self, agent: u32) -> Result<(&mut Mind, &AgentSpec), Invalid> {
        let mindless = || Invalid::new("agent", format!("is {agent}, which is not the id of an agent with a mind"));
        let row = self.agent(agent).ok_or_else(mindless)?.row;
        let mind = self.minds.of_mut(row).ok_or_else(mindless)?;
        Ok((mind, self.bodies.things().spec(row)))
    }

    /// Makes an agent believe that an entity is at a position, whether or not it is.
    pub fn tell(&mut self, agent: u32, entity: u32, position: [f32; 3]) -> Result<(), Invalid> {
        check::finite("position", &position)?;
        let things = self.bodies.things();
        let unknown = || Invalid::new("entity", format!("is {entity}, which is no entity's id"));
        let row = things.row(entity).ok_or_else(unknown)?;
        let mut percept = Percept::new(entity, things.kinds[row], position.into(), Senses::TOLD);
        percept.heading = things.heading(row);
        percept.traits = things.traits[row];
        let (mind, spec) = self.mind_mut(agent)?;
        mind.tell(spec, percept);
        Ok(())
    }

    /// Sets the intensity of one of an agent's needs, from 0 to 1.
    pub fn set_need(&mut self, agent: u32, need: &str, intensity: f32) -> Result<(), Invalid> {
        check::between("intensity", intensity, 0.0, 1.0)?;
        let (mind, spec) = self.mind_mut(agent)?;
        let names = || spec.needs.iter().map(|need| need.name.as_str());
        let unknown = || Invalid::new("need", format!("is `{need}`; {}", check::suggestion(need, names())));
        let index = names().position(|name| check::same(name, need)).ok_or_else(unknown)?;
        mind.set_intensity(index, intensity);
        Ok(())
    }

    /// Takes a walker, or a body with a gait, from its mind and holds it to an action. That lasts until the next call for it,
    /// or until it leaves the world. `None` gives it back to its mind.
    ///
    /// A walker goes forward at that share of its speed, never backward, and turns left at that share of its turning rate.
    pub fn drive(&mut self, agent: u32, action: Option<Action>) -> Result<(), Invalid> {
        let row = self.drivable_row(agent)?;
        self.bodies.command(row, action);
        Ok(())
    }

    pub(crate) fn drivable_row(&self, agent: u32) -> Result<usize, Invalid> {
        let things = self.bodies.things();
        let problem = || format!("is {agent}, which is no walker, or body with a gait, that is in the world");
        let row = things.row(agent).filter(|row| things.present[*row] && things.kind(*row).controls() > 0);
        row.ok_or_else(|| Invalid::new("agent", problem()))
    }

    /// The index of a kind of flyer, and how it flies.
    fn flyer(&self, name: &str) -> Result<(usize, Flocking), Invalid> {
        let things = self.bodies.things();
        let names = &things.scenario.kind_names;
        let flyers = || (0..names.len()).filter_map(|kind| Some((kind, *things.flocking(kind)?)));
        flyers().find(|(kind, _)| check::same(&names[*kind], name)).ok_or_else(|| {
            let known = check::suggestion(name, flyers().map(|(kind, _)| names[kind].as_str()));
            Invalid::new("kind", format!("is `{name}`, which is no flyer; {known}"))
        })
    }

    /// How a kind of flyer flies.
    pub fn flocking(&self, kind: &str) -> Result<Flocking, Invalid> {
        self.flyer(kind).map(|(_, flocking)| flocking)
    }

    /// Changes how a kind of flyer flies. Agents' models of it stay as they are.
    pub fn set_flocking(&mut self, kind: &str, flocking: Flocking) -> Result<(), Invalid> {
        flocking.validate().map_err(|error| error.within("flocking"))?;
        let (index, _) = self.flyer(kind)?;
        self.bodies.set_flocking(index, flocking);
        Ok(())
    }
}
