//! All kinds of a scenario: first each by itself, and then the models that they have for each other.

use super::draws::DrawBuilder;
use super::names::{Scope, Vocabulary};
use super::numbering::{Events, Labels};
use super::plans::PlanBuilder;
use super::quests::QuestBuilder;
use super::{agent_spec, appearance, body, imagination, meetings, models, senses};
use crate::fields;
use crate::kind::{Body, Encounter, Kind, Shows};
use crate::rate::TickRate;

use mindseye_mind::Taxonomy;
use mindseye_types::{Invalid, KindId, check};
use mindseye_world::{Loader, World};
use std::sync::Arc;

/// A scenario's kinds, and the names of the events that they record.
pub struct Kinds {
    pub kinds: Vec<Kind>,
    pub events: Events,
}

impl Kinds {
    /// Their meshes, materials and rays are added to `world`.
    pub fn compile(
        file: &fields::root::Root,
        vocabulary: &Vocabulary<'_>,
        rate: TickRate,
        loader: &mut Loader<'_>,
        world: &mut World,
    ) -> Result<Self, Invalid> {
        let taxonomy = vocabulary.taxonomy;
        let features = taxonomy.features().into();
        let mut compiler = Compiler { vocabulary, loader, rate, features, world, events: Events::default() };
        let mut kinds = Vec::new();
        let mut labels_by_kind = Vec::new();
        for (id, (name, fields)) in taxonomy.ids().zip(file.kinds.iter()) {
            let (kind, labels) =
                compiler.kind(id, fields).map_err(|error| error.within(format_args!("kinds.{name}")))?;
            kinds.push(kind);
            labels_by_kind.push(labels);
        }
        mark_replayed(&mut kinds, file, taxonomy)?;
        check_meshes(&kinds)?;

        // In a model's `of` and `heeds`, `my.` is the last kind. The candidates of stored runs were numbered that way.
        let scope = Scope { vocabulary, kind: taxonomy.ids().last().unwrap_or(KindId(0)), variables: &[] };
        for (index, ((name, fields), labels)) in file.kinds.iter().zip(labels_by_kind).enumerate() {
            if !kinds[index].quests.is_empty() || kinds[index].imagination.avoidance.is_some() {
                models::fill_in(&mut kinds, index, &fields.imagination, labels, scope)
                    .map_err(|error| error.within(format_args!("kinds.{name}.imagination")))?;
            }
        }
        Ok(Self { kinds, events: compiler.events })
    }
}

fn mark_replayed(kinds: &mut [Kind], file: &fields::root::Root, taxonomy: &Taxonomy) -> Result<(), Invalid> {
    for (index, spawn) in file.spawn.iter().enumerate() {
        let (key, mover) = match (&spawn.replay, &spawn.path) {
            (Some(_), _) => ("replay", "file"),
            (_, Some(_)) => ("path", "path"),
            _ => continue,
        };
        let field = format!("spawn[{index}].{key}");
        let kind = &mut kinds[taxonomy.named(&format!("spawn[{index}].kind"), &spawn.kind)?.index()];
        let problem = format_args!("needs a kind without `walker`, `flyer` or `rigid`, since the {mover} moves it");
        check::that(matches!(kind.body, Body::Fixed | Body::Replayed), &field, problem)?;
        check::that(kind.queue.is_none(), &field, "needs a kind without a `queue`, which stays where it is")?;
        kind.body = Body::Replayed;
    }
    Ok(())
}

/// Walkers keep to a level floor, and would go through a solid mesh.
fn check_meshes(kinds: &[Kind]) -> Result<(), Invalid> {
    let has_walkers = kinds.iter().any(|kind| matches!(kind.body, Body::Walker(_)));
    for kind in kinds.iter().filter(|kind| kind.solid_mesh().is_some()) {
        let field = format!("kinds.{}.shape", kind.name);
        let problem = "is a mesh, which walkers cannot touch; say `solid = false`, and add a solid of `glass`";
        check::that(!has_walkers, &field, problem)?;
        check::that(matches!(kind.body, Body::Fixed), &field, "is a solid mesh, which cannot move")?;
    }
    Ok(())
}

/// What compiling a kind reads and adds to.
struct Compiler<'a, 'files> {
    vocabulary: &'a Vocabulary<'a>,
    loader: &'a mut Loader<'files>,
    rate: TickRate,
    /// All memories share these.
    features: Arc<[Vec<u32>]>,
    world: &'a mut World,
    events: Events,
}

impl Compiler<'_, '_> {
    /// A kind without its models, and the labels that its quests use.
    fn kind(&mut self, id: KindId, fields: &fields::kind::Kind) -> Result<(Kind, Labels), Invalid> {
        let variables: Vec<&str> = fields.needs.keys().chain(fields.concepts.keys()).collect();
        let scope = Scope { vocabulary: self.vocabulary, kind: id, variables: &variables };

        let mut draws = DrawBuilder::new(scope, &fields.traits)?;
        let body = body::compile(fields, scope, &mut draws)?;
        let appearance = appearance::compile(fields, &body, &mut draws, self.loader, self.world)?;
        let eyes = match &fields.eyes {
            Some(eyes) => Some(senses::eyes(eyes, self.rate, self.world).map_err(|error| error.within("eyes"))?),
            None => None,
        };
        let mut imagination =
            imagination::compile(&fields.imagination, self.rate).map_err(|error| error.within("imagination"))?;

        let reaction_delay = draws.amount("mind.reaction_delay", &fields.mind.reaction_delay, 0.0..=check::LARGEST)?;
        let queue = fields.queue.as_ref().map(|queue| meetings::queue(queue, &body, &mut draws)).transpose()?;
        let alarm = fields.alarm.as_ref().map(|alarm| meetings::alarm(alarm, &body, self.rate)).transpose()?;
        let mut planner =
            PlanBuilder { scope, kind: fields, events: &mut self.events, quests: QuestBuilder::new(scope), draws };
        let spec = agent_spec::compile(&mut planner, &self.features)?;
        let QuestBuilder { mut quests, mut labels, .. } = planner.quests;
        let (draws, traits) = planner.draws.finish();
        if spec.is_none() {
            // Its plans are only there to be inherited.
            quests.clear();
        }

        senses::check_hearing(fields)?;
        let senses = senses::custom(&fields.senses, self.vocabulary.extensions)?;
        let shows = self.shows(fields, scope)?;
        let is_target = fields.target.unwrap_or(false);
        check::that(!is_target || fields.glass != Some(true), "target", "cannot be of `glass`, which no eye sees")?;
        let avoidance = imagination::avoidance(&fields.imagination, scope, &mut labels)
            .map_err(|error| error.within("imagination"))?;
        if appearance.is_some() {
            let is_walker = matches!(body, Body::Walker(_));
            let problem = "has a `pursue` goal, which needs a `walker`, or a body with `rigid.gait`";
            check::that(quests.is_empty() || is_walker || matches!(body, Body::Rigid(Some(_))), "needs", problem)?;
            check::that(avoidance.is_none() || is_walker, "imagination.avoids", "applies only to a `walker`")?;
            imagination.avoidance = avoidance.filter(|_| spec.is_some());
        }
        let kinds_in = |field: &str, text: &Option<String>| {
            text.as_ref().map_or(Ok(Vec::new()), |text| scope.matching_kinds(field, text))
        };
        let kind = Kind {
            name: self.vocabulary.taxonomy.name(id).into(),
            appearance,
            finish: body::finish(fields, &body)?,
            body,
            material: body::material(fields.rigid.as_ref()).map_err(|error| error.within("rigid"))?,
            eyes,
            ears: fields.ears,
            sound: fields.sound,
            knows_all: fields.knows_all.unwrap_or(false),
            is_target,
            shows,
            encounters: self.encounters(fields, scope)?,
            queue,
            alarm,
            senses,
            draws,
            traits,
            knows: kinds_in("mind.knows", &fields.mind.knows)?,
            obstacles: kinds_in("mind.obstacles", &fields.mind.obstacles)?,
            locates: kinds_in("mind.locates", &fields.mind.locates)?,
            spec,
            thinks_every: self.rate.period("mind.every", fields.mind.every)?,
            reaction_delay,
            quests,
            imagination,
        };
        Ok((kind, labels))
    }

    fn encounters(&mut self, fields: &fields::kind::Kind, scope: Scope<'_>) -> Result<Vec<Encounter>, Invalid> {
        let mut all = Vec::new();
        for (index, encounter) in fields.encounters.iter().enumerate() {
            let within_entry = |error: Invalid| error.within(format_args!("encounters[{index}]"));
            all.push(meetings::encounter(encounter, scope, &mut self.events).map_err(within_entry)?);
        }
        Ok(all)
    }

    fn shows(&mut self, fields: &fields::kind::Kind, scope: Scope<'_>) -> Result<Vec<Shows>, Invalid> {
        let mut all = Vec::new();
        for (index, shows) in fields.shows.iter().enumerate() {
            let within_entry = |error: Invalid| error.within(format_args!("shows[{index}]"));
            all.push(senses::shows(shows, scope, &mut self.events).map_err(within_entry)?);
        }
        Ok(all)
    }
}
