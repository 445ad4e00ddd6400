//! The square of cells that `contrast` works on, and the constants that follow from its size.

use crate::vision::{BLOCK_SIDE, CHANNELS, CONTEXT_GAINS, MAPS, MAX_SIDE};
use mindseye_types::Invalid;

/// A square of 16, 32 or 64 cells each way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellGrid {
    /// The side's logarithm, so that the compiler divides by shifting.
    bits: u32,
}

impl Default for CellGrid {
    fn default() -> Self {
        Self::FINEST
    }
}

impl CellGrid {
    /// The default.
    pub const FINEST: Self = Self { bits: MAX_SIDE.ilog2() };
    /// Every size, the finest first.
    pub const ALL: [Self; 3] = [Self::FINEST, Self { bits: 5 }, Self { bits: 4 }];

    /// The grid that a user's `cells` asks for.
    pub fn new(side: u32) -> Result<Self, Invalid> {
        let grid = Self::ALL.into_iter().find(|grid| grid.side() == side as usize);
        grid.ok_or_else(|| Invalid::new("cells", format!("must be 16, 32 or 64, but is {side}")))
    }

    /// The cells each way.
    #[inline]
    pub const fn side(self) -> usize {
        1 << self.bits
    }

    /// All its cells.
    #[inline]
    pub const fn cells(self) -> usize {
        1 << (2 * self.bits)
    }

    /// The blocks each way.
    #[inline]
    pub const fn blocks_across(self) -> usize {
        self.side() / BLOCK_SIDE as usize
    }

    /// All its blocks.
    #[inline]
    pub const fn blocks(self) -> usize {
        self.blocks_across() * self.blocks_across()
    }

    /// The cells from the top of the map's blurring tent to its foot: a sixteenth of the view on any grid.
    #[inline]
    pub const fn tent_radius(self) -> usize {
        self.side() / 16
    }

    /// The cells by which the map widens peaks before it blurs them. Without a blur it needs none.
    #[inline]
    pub const fn peak_radius(self) -> usize {
        (self.tent_radius() > 1) as usize
    }

    /// Where a view's context has a pair of levels for each channel and cell. They follow the gains.
    const fn context_levels(self) -> usize {
        CONTEXT_GAINS as usize + MAPS as usize * self.blocks()
    }

    /// The words of a view's context.
    pub const fn context_words(self) -> usize {
        self.context_levels() + CHANNELS as usize * self.cells()
    }

    /// The same numbers in WGSL.
    pub(crate) fn constants(self) -> String {
        let constants = [
            ("SIDE: u32", self.side()),
            ("CELLS: u32", self.cells()),
            ("LAST_CELL: i32", self.side() - 1),
            ("BLOCKS_ACROSS: u32", self.blocks_across()),
            ("BLOCKS: u32", self.blocks()),
            ("LAST_BLOCK: i32", self.blocks_across() - 1),
            ("TENT_RADIUS: i32", self.tent_radius()),
            ("PEAK_RADIUS: i32", self.peak_radius()),
            ("CONTEXT_LEVELS: u32", self.context_levels()),
            ("CONTEXT_WORDS: u32", self.context_words()),
        ];
        constants.map(|(name, value)| format!("const {name} = {value};\n")).concat()
    }
}
