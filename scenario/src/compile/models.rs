//! The models that one kind has for all kinds: a default for each, and the candidates that its `imagination` names.

use super::names::Scope;
use super::numbering::Labels;
use crate::fields::imagination::{Imagination, KernelWidths, MODELS, ModelFields};
use crate::imagination::{Class, Likeness};
use crate::kind::{Body, Kind};
use mindseye_imagination::{Candidate, Flocking, Groups, Learned, Material, MentalImage, Model, Pool, Pursuit};
use mindseye_types::{Invalid, check};
use mindseye_world::lenient;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Fills in the likenesses and the pool of `kinds[index]`. `labels` are those that its quests use.
pub fn fill_in(
    kinds: &mut [Kind],
    index: usize,
    fields: &Imagination,
    labels: Labels,
    scope: Scope<'_>,
) -> Result<(), Invalid> {
    let named: Vec<Groups> = (0..kinds.len()).map(|kind| labels.on_kind(kind)).collect();
    let is_walker = matches!(kinds[index].body, Body::Walker(_));
    let mut builder = Builder {
        kinds,
        scope,
        labels,
        likenesses: Vec::new(),
        candidates: Vec::new(),
        candidate_names: Vec::new(),
        candidate_kinds: Vec::new(),
    };
    for kind in builder.kinds {
        builder.add_default(kind, is_walker)?;
    }
    for (name, model) in fields.models.iter() {
        builder.add_candidates(name, model).map_err(|error| error.within(format_args!("models.{name}")))?;
    }

    let Builder { labels, mut likenesses, candidates, candidate_names, candidate_kinds, .. } = builder;
    let mut classes = Vec::new();
    for (other, likeness) in likenesses.iter_mut().enumerate() {
        likeness.groups = labels.on_kind(other);
        if is_in_the_way(&kinds[other], is_walker) || likeness.groups != Groups::NONE {
            let class = Class { is_fixed: matches!(kinds[other].body, Body::Fixed), named: named[other] };
            if !classes.contains(&class) {
                classes.push(class);
            }
            likeness.class = classes.iter().position(|known| *known == class);
        }
    }
    let imagination = &mut kinds[index].imagination;
    imagination.nearest = imagination.nearest.min((MentalImage::MOST_THINGS - 1) / classes.len().max(1));
    imagination.classes = classes;
    imagination.likenesses = likenesses;
    imagination.pool = Pool::new(candidates, fields.evidence_seconds)?;
    imagination.candidate_names = candidate_names;
    imagination.candidate_kinds = candidate_kinds;
    Ok(())
}

/// Whether an image holds a kind that nothing names. A walker keeps to its height, and leaves the crowd to its body.
fn is_in_the_way(kind: &Kind, is_for_walker: bool) -> bool {
    kind.is_solid() && (!is_for_walker || matches!(kind.body, Body::Fixed) && !kind.is_plane())
}

struct Builder<'a> {
    kinds: &'a [Kind],
    scope: Scope<'a>,
    labels: Labels,
    /// They get their labels and classes at the end, when all are known.
    likenesses: Vec<Likeness>,
    candidates: Vec<Candidate>,
    candidate_names: Vec<String>,
    candidate_kinds: Vec<String>,
}

impl Builder<'_> {
    /// A walker cannot push rigid bodies, so it has no need of Rapier for them.
    fn add_default(&mut self, kind: &Kind, is_for_walker: bool) -> Result<(), Invalid> {
        let likeness =
            |model_name, model, heeds| Likeness { class: None, groups: Groups::NONE, model, model_name, heeds };
        self.likenesses.push(match &kind.body {
            Body::Fixed if kind.is_solid() => likeness("fixed", Model::Fixed, Groups::NONE),
            Body::Rigid(None) if !is_for_walker => likeness("rigid", Model::Rigid(kind.material), Groups::NONE),
            Body::Flyer(flocking, flees) => {
                likeness("boid", Model::Boid(*flocking), self.labels.for_set("models", flees.clone())?)
            }
            // It cannot know another agent's mind.
            _ => likeness("constant_velocity", Model::Drift, Groups::ACTOR),
        });
        Ok(())
    }

    /// One for each kind that the model is `of`, since each starts from that kind's own settings.
    fn add_candidates(&mut self, name: &str, fields: &ModelFields) -> Result<(), Invalid> {
        let is_modelled = self.scope.matching_kinds("of", &fields.of)?;
        let heeds = match &fields.heeds {
            Some(text) => Some(self.labels.for_set("heeds", self.scope.matching_kinds("heeds", text)?)?),
            None => None,
        };
        for (index, kind) in self.kinds.iter().enumerate() {
            if !is_modelled[index] || kind.appearance.is_none() {
                continue;
            }
            let this_kind_alone = (0..self.kinds.len()).map(|other| other == index).collect();
            let mut candidate = Candidate::new(self.labels.for_set("of", this_kind_alone)?, self.model(fields, kind)?);
            let is_boid_of_a_flyer = matches!(candidate.model, Model::Boid(_)) && matches!(kind.body, Body::Flyer(..));
            let usual_heeds = if is_boid_of_a_flyer { self.likenesses[index].heeds } else { Groups::ACTOR };
            candidate.heeds = heeds.unwrap_or(usual_heeds);
            self.candidates.push(candidate);
            self.candidate_names.push(name.into());
            self.candidate_kinds.push(kind.name.clone());
        }
        Ok(())
    }

    fn model(&self, fields: &ModelFields, kind: &Kind) -> Result<Model, Invalid> {
        let name = fields.model.to_lowercase();
        let problem = format_args!("takes in the plane `{}`, which cannot move", kind.name);
        check::that(!kind.is_plane() || name == "fixed", "of", problem)?;
        let problem = format_args!("takes in the solid mesh `{}`, which cannot move", kind.name);
        check::that(kind.solid_mesh().is_none() || name == "fixed", "of", problem)?;

        let without_settings = |model| {
            check::that(fields.with.is_empty(), "with", format_args!("does not apply to `{name}`")).map(|()| model)
        };
        match name.as_str() {
            "boid" => {
                let base = if let Body::Flyer(flocking, _) = kind.body { flocking } else { Flocking::default() };
                adjusted(&base, fields, Flocking::validate).map(Model::Boid)
            }
            "pursuit" => adjusted(&Pursuit::default(), fields, Pursuit::validate).map(Model::Pursuit),
            "rigid" => adjusted(&kind.material, fields, Material::validate).map(Model::Rigid),
            "learned" => {
                let widths = lenient::overlay(&KernelWidths::default(), &fields.with, "with")?;
                let learned =
                    Learned::new(widths.metres, widths.metres_per_second).map_err(|error| error.within("with"))?;
                Ok(Model::Learned(learned.into()))
            }
            "constant_velocity" => without_settings(Model::Drift),
            "fixed" => without_settings(Model::Fixed),
            _ => without_settings(self.custom(&name)?),
        }
    }

    /// A model that the program has added.
    fn custom(&self, name: &str) -> Result<Model, Invalid> {
        let added = &self.scope.vocabulary.extensions.models;
        added.get(name).cloned().ok_or_else(|| {
            let known = MODELS.into_iter().chain(added.keys().map(String::as_str));
            Invalid::new("model", format!("is `{name}`; {}", check::suggestion(name, known)))
        })
    }
}

/// `base`, with the settings that the model's `with` changes.
fn adjusted<T: Serialize + DeserializeOwned>(
    base: &T,
    fields: &ModelFields,
    validate: impl Fn(&T) -> Result<(), Invalid>,
) -> Result<T, Invalid> {
    let settings = lenient::overlay(base, &fields.with, "with")?;
    validate(&settings).map_err(|error| error.within("with"))?;
    Ok(settings)
}
