//! What kinds have from each other and in common: keys, attributes and traits.

use crate::document::Node;
use crate::fields::drawn::DISTRIBUTION_KEYS;
use crate::fields::kind::{BODY_KEYS, COLOR_KEYS, SIZE_KEYS};
use crate::fields::root::Root;
use mindseye_mind::{KindFrame, Taxonomy, Value};
use mindseye_types::{Invalid, KindId, Traits, check};
use mindseye_world::lenient::Entries;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

/// Gives each kind in the document its ancestors' keys, so that it can be read by itself.
pub fn resolve(root: &mut Node) -> Result<Taxonomy, Invalid> {
    add_floor_plan_kinds(root);
    let Some(kinds) = root.get_mut("kinds") else { return Taxonomy::new(Vec::new()) };
    unify_spellings(kinds);
    let taxonomy = taxonomy_of(kinds)?;
    inherit(kinds, &taxonomy);
    Ok(taxonomy)
}

/// A floor plan's floor and walls are things of these kinds, whose keys the scenario can override.
fn add_floor_plan_kinds(root: &mut Node) {
    const KINDS: &str = "kinds.plan_floor = { shape = 'plane', color = '#6c7076', scenery = true }
        kinds.plan_wall = { shape = 'box', half_extents = [1, 1, 1], color = '#cfcac0', scenery = true }";
    let Some(plan) = root.get("plan") else { return };
    let mut defaults = Node::parse(KINDS).expect("it is TOML");
    defaults.relocate(plan.offset);
    root.inherit(&defaults, &|_| true);
}

/// Spells each attribute and trait as the first kind that has it does.
fn unify_spellings(kinds: &mut Node) {
    let mut spellings = BTreeMap::new();
    for (_, kind) in kinds.entries_mut() {
        for key in ["attributes", "traits"] {
            let Some(table) = kind.get_mut(key) else { continue };
            for (name, _) in table.entries_mut() {
                *name = spellings.entry(name.to_lowercase()).or_insert_with(|| name.clone()).clone();
            }
        }
    }
}

fn taxonomy_of(kinds: &Node) -> Result<Taxonomy, Invalid> {
    #[derive(Deserialize)]
    struct Heritage {
        is: Option<String>,
        #[serde(default)]
        attributes: BTreeMap<String, Value>,
    }
    let Entries(kinds) = kinds.read("kinds")?;
    let frame = |(name, Heritage { is, attributes })| KindFrame { name, parent: is, attributes };
    Taxonomy::new(kinds.into_iter().map(frame).collect())
}

fn inherit(kinds: &mut Node, taxonomy: &Taxonomy) {
    let kinds = kinds.entries_mut();
    let mut eldest_first: Vec<KindId> = taxonomy.ids().collect();
    eldest_first.sort_by_cached_key(|kind| taxonomy.lineage(*kind).count());
    for kind in eldest_first {
        let Some(parent) = taxonomy.lineage(kind).nth(1) else { continue };
        let (_, parent) = &kinds[parent.index()];
        let (_, child) = &kinds[kind.index()];
        let mut merged = child.clone();
        merged.inherit(parent, &|key| inherits(child, key));
        keep_distributions_whole(&mut merged, child);
        kinds[kind.index()].1 = merged;
    }
}

/// A distribution that a kind states replaces its parent's, bounds and all, where other tables are merged.
fn keep_distributions_whole(merged: &mut Node, child: &Node) {
    let mut paths =
        vec![vec!["radius"], vec!["walker", "speed"], vec!["mind", "reaction_delay"], vec!["queue", "seconds"]];
    let traits = child.get("traits").map_or(&[][..], Node::entries);
    paths.extend(traits.iter().map(|(name, _)| vec!["traits", name]));
    for path in paths {
        if let Some(own) = path.iter().try_fold(child, |node, key| node.get(key))
            && DISTRIBUTION_KEYS.iter().any(|key| own.get(key).is_some())
            && let Some(node) = path.iter().try_fold(&mut *merged, |node, key| node.get_mut(key))
        {
            *node = own.clone();
        }
    }
}

/// Whether a kind takes a key from its parent. Attributes are inherited through the taxonomy instead.
fn inherits(child: &Node, key: &str) -> bool {
    let states_a_rival = |rivals: &[&str]| {
        rivals.contains(&key) && rivals.iter().any(|rival| *rival != key && child.get(rival).is_some())
    };
    let sizes_another_shape = SIZE_KEYS.contains(&key) && child.get("shape").is_some();
    !(key == "attributes" || sizes_another_shape || states_a_rival(&BODY_KEYS) || states_a_rival(&COLOR_KEYS))
}

/// The names of all kinds' traits, sorted.
pub fn trait_names(file: &Root, taxonomy: &Taxonomy) -> Result<Vec<String>, Invalid> {
    let names: BTreeSet<&str> =
        file.kinds.iter().flat_map(|(_, kind)| kind.traits.keys()).map(String::as_str).collect();
    let problem = format_args!("have {} different traits; the limit is {}", names.len(), Traits::MAX);
    check::that(names.len() <= Traits::MAX, "kinds", problem)?;
    let mut other_names = taxonomy.attribute_names().chain(taxonomy.ids().map(|kind| taxonomy.name(kind)));
    if let Some(name) = other_names.find(|name| names.contains(name)) {
        return Err(Invalid::new("kinds", format!("use `{name}` both for a trait and for an attribute or a kind")));
    }
    Ok(names.into_iter().map(String::from).collect())
}
