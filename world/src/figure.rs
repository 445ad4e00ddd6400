//! What people are shown in place of a plain shape.

use serde::Deserialize;

/// One of the renderer's own figures. Eyes never see it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    /// The shape itself.
    #[default]
    None,
    /// Someone on foot.
    Person,
    /// Someone on a bicycle.
    Cyclist,
    /// It flaps, glides and banks.
    Bird,
    /// A hunter on four legs.
    Animal,
    /// It bounds.
    Rabbit,
    /// A tram or a train.
    Tram,
    /// A market stall with an awning.
    Stall,
    /// Flames.
    Fire,
    /// A tuft.
    Grass,
}
