//! How far a recording has got. A checkpoint holds this, so its fields and those of its parts are a file format.

use super::digest::Digest;
use super::tables::Mark;
use serde::{Deserialize, Serialize};

/// All that a recording keeps beside its files.
#[derive(Clone, Serialize, Deserialize)]
pub struct Progress {
    /// The ticks between two rows of one agent.
    pub(super) every: u64,
    pub(super) mark: Mark,
    pub(super) digest: Digest,
    /// As PNG. It is drawn once a third of the agents have gone, in case that none is left to draw at the end; and again if
    /// twice as many have come since.
    #[serde(with = "serde_bytes")]
    pub(super) earlier_overview: Option<Vec<u8>>,
    pub(super) agents_in_overview: usize,
}
