//! Kinds that inherit attributes from each other (Vieira et al., 4.1).

use mindseye_types::{Invalid, KindId, check};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt;

/// The value of an attribute.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected true, false, a number or a text")]
pub enum Value {
    /// True or false.
    Flag(bool),
    /// A quantity.
    Number(f64),
    /// A word.
    Text(String),
}

impl Value {
    /// Whether two are equal, but for the letter case of a text.
    pub fn is_like(&self, other: &Self) -> bool {
        if let (Self::Text(a), Self::Text(b)) = (self, other) { check::same(a, b) } else { self == other }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(out),
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

/// One kind, as its author wrote it.
#[derive(Clone, Debug, Default)]
pub struct KindFrame {
    /// Its name.
    pub name: String,
    /// The kind that it inherits from.
    pub parent: Option<String>,
    /// The attributes that it adds or overrides.
    pub attributes: BTreeMap<String, Value>,
}

/// All kinds of a scenario.
#[derive(Clone, Debug)]
pub struct Taxonomy {
    frames: Vec<KindFrame>,
    parents: Vec<Option<KindId>>,
}

impl Taxonomy {
    /// The most kinds.
    pub const MAX: usize = 1024;

    /// Refuses an unknown parent, and kinds that inherit in a circle. A kind's id is its place in `frames`.
    pub fn new(frames: Vec<KindFrame>) -> Result<Self, Invalid> {
        check::between("kinds", frames.len(), 0, Self::MAX)?;
        let mut all = Self { frames, parents: Vec::new() };
        let field = |frame: &KindFrame| format!("kinds.{}.is", frame.name);
        let parent = |frame: &KindFrame| frame.parent.as_ref().map(|name| all.named(&field(frame), name)).transpose();
        all.parents = all.frames.iter().map(parent).collect::<Result<_, _>>()?;
        for kind in all.ids() {
            if let Some(steps) = all.lineage(kind).skip(1).take(all.frames.len()).position(|other| other == kind) {
                let circle: Vec<&str> = all.lineage(kind).take(steps + 2).map(|kind| all.name(kind)).collect();
                return Err(Invalid::new(
                    field(&all.frames[kind.index()]),
                    format!("goes in a circle: {}", circle.join(" is ")),
                ));
            }
        }
        Ok(all)
    }

    /// Every kind.
    pub fn ids(&self) -> impl Iterator<Item = KindId> + use<> {
        (0..self.frames.len() as u16).map(KindId)
    }

    /// A kind's name.
    pub fn name(&self, kind: KindId) -> &str {
        &self.frames[kind.index()].name
    }

    /// The kind that has this name. `field` is where the name was written, for the error.
    pub fn named(&self, field: &str, name: &str) -> Result<KindId, Invalid> {
        self.ids().find(|kind| check::same(self.name(*kind), name)).ok_or_else(|| {
            let known = check::suggestion(name, self.ids().map(|kind| self.name(kind)));
            Invalid::new(field, format!("names the unknown kind `{name}`; {known}"))
        })
    }

    /// A kind, its parent, that one's parent, and so on.
    pub fn lineage(&self, kind: KindId) -> impl Iterator<Item = KindId> {
        std::iter::successors(Some(kind), |kind| self.parents[kind.index()])
    }

    /// An attribute of a kind, or else of its nearest ancestor that has it.
    pub fn attribute(&self, kind: KindId, name: &str) -> Option<&Value> {
        self.lineage(kind).find_map(|kind| self.frames[kind.index()].attributes.get(name))
    }

    /// Each kind's features, as sorted numbers: the kind itself, and each of its attributes with its value.
    pub fn features(&self) -> Vec<Vec<u32>> {
        let mut numbers = BTreeMap::new();
        let names: std::collections::BTreeSet<&str> = self.attribute_names().collect();
        let mut of_kind = |kind: KindId| {
            let attributes =
                names.iter().filter_map(|name| Some((*name, self.attribute(kind, name)?.to_string().to_lowercase())));
            let mut number = |feature| {
                let next = numbers.len() as u32;
                *numbers.entry(feature).or_insert(next)
            };
            let mut features: Vec<u32> = attributes.chain([("", self.name(kind).into())]).map(&mut number).collect();
            features.sort_unstable();
            features
        };
        self.ids().map(&mut of_kind).collect()
    }

    /// The names of all attributes, once per kind that sets one.
    pub fn attribute_names(&self) -> impl Iterator<Item = &str> {
        self.frames.iter().flat_map(|frame| frame.attributes.keys().map(String::as_str))
    }
}
