//! What kinds have from each other and in common: keys, attributes and traits.

use super::document::Node;
use super::fields;
use mindseye_mind::{KindFrame, Taxonomy, Value};
use mindseye_types::{Invalid, KindId, Traits, check};

/// A plan's floor and walls are things of these kinds, whose keys the scenario can override.
pub fn add_plan_kinds(root: &mut Node) {
    const KINDS: &str = "kinds.plan_floor = { shape = 'plane', color = '#6c7076', scenery = true }
        kinds.plan_wall = { shape = 'box', half_extents = [1, 1, 1], color = '#cfcac0', scenery = true }";
    if let Some(offset) = root.get("plan").map(|plan| plan.offset) {
        let mut kinds = Node::parse(KINDS).expect("it is TOML");
        kinds.relocate(offset);
        root.inherit(&kinds, &|_| true);
    }
}

/// Spells each attribute and trait as the first kind that has it does.
pub fn unify_spellings(root: &mut Node) {
    let mut first = std::collections::BTreeMap::new();
    for (_, kind) in root.get_mut("kinds").map_or(&mut [][..], Node::entries_mut) {
        for table in ["attributes", "traits"] {
            for (name, _) in kind.get_mut(table).map_or(&mut [][..], Node::entries_mut) {
                *name = first.entry(name.to_lowercase()).or_insert_with(|| name.clone()).clone();
            }
        }
    }
}

pub fn taxonomy_of(root: &Node) -> Result<Taxonomy, Invalid> {
    #[derive(serde::Deserialize)]
    #[serde(expecting = "a table")]
    struct Heritage {
        is: Option<String>,
        #[serde(default)]
        attributes: std::collections::BTreeMap<String, Value>,
    }
    let Some(kinds) = root.get("kinds") else { return Taxonomy::new(Vec::new()) };
    let mut all: std::collections::BTreeMap<String, Heritage> = kinds.read("kinds")?;
    let in_order = kinds.entries().iter().filter_map(|(name, _)| all.remove_entry(name));
    Taxonomy::new(in_order.map(|(name, own)| KindFrame { name, parent: own.is, attributes: own.attributes }).collect())
}

/// Gives each kind its ancestors' keys. Attributes are left to the taxonomy.
pub fn inherit(root: &mut Node, taxonomy: &Taxonomy) {
    let Some(kinds) = root.get_mut("kinds") else { return };
    let mut eldest_first: Vec<KindId> = taxonomy.ids().collect();
    eldest_first.sort_by_cached_key(|kind| taxonomy.lineage(*kind).count());
    for (kind, parent) in eldest_first.into_iter().filter_map(|kind| Some((kind, taxonomy.lineage(kind).nth(1)?))) {
        let (parent, own) = (kinds.entries()[parent.index()].1.clone(), kinds.entries()[kind.index()].1.clone());
        let has_other = |group: &[&str], key: &str| {
            group.contains(&key) && group.iter().any(|other| *other != key && own.get(other).is_some())
        };
        kinds.entries_mut()[kind.index()].1.inherit(&parent, &|key| {
            let reshaped = fields::SIZES.contains(&key) && own.get("shape").is_some();
            !(key == "attributes"
                || reshaped
                || has_other(&fields::BODIES, key)
                || has_other(&["color", "colors"], key))
        });
    }
}

/// The names of all kinds' traits, sorted. It also checks the names that hearing conveys, which may be among them.
pub fn trait_names(file: &fields::Root, taxonomy: &Taxonomy) -> Result<Vec<String>, Invalid> {
    let names: std::collections::BTreeSet<&str> =
        file.kinds.values().flat_map(|kind| kind.traits.keys()).map(String::as_str).collect();
    let (count, most) = (names.len(), Traits::MAX);
    check::that(count <= most, "kinds", format_args!("have {count} different traits; the limit is {most}"))?;
    if let Some(name) = taxonomy
        .attribute_names()
        .chain(taxonomy.ids().map(|kind| taxonomy.name(kind)))
        .find(|name| names.contains(name))
    {
        return Err(Invalid::new("kinds", format!("use `{name}` both for a trait and for an attribute or a kind")));
    }
    let known = || names.iter().copied().chain(taxonomy.attribute_names());
    match file.hearing.conveys.iter().find(|name| !known().any(|own| check::same(own, name))) {
        Some(name) => Err(Invalid::new(
            "hearing.conveys",
            format!("has `{name}`, which is no attribute or trait; {}", check::suggestion(name, known())),
        )),
        None => Ok(names.into_iter().map(String::from).collect()),
    }
}
