//! Seeded random streams that do not depend on the order in which threads run.

/// What a stream is drawn for. Each purpose has numbers of its own, so that adding draws to one changes no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// Places and colours at the start of a run.
    Spawn = 1,
    /// A new mind's starting state.
    Temperament = 2,
    /// Choices within one thought.
    Think = 3,
    /// Action sequences for playouts.
    Imagine = 4,
    /// Things that an eye overlooks.
    Miss = 5,
    /// Whether what a sign or a neighbour shows gets across.
    Heed = 6,
    /// The values in which a thing differs from others of its kind.
    Individual = 7,
    /// When those who enter come.
    Enter = 8,
    /// How long a service takes.
    Serve = 9,
    /// Sightings that saliency does not choose.
    Glance = 10,
}

/// A SplitMix64 stream keyed by seed, agent, tick and purpose.
///
/// It is written out here because stored runs must replay after any upgrade of a dependency.
#[derive(Clone, Debug)]
pub struct Stream(u64);

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl Stream {
    /// The stream for one key; the same key always gives the same numbers.
    pub fn new(seed: u64, agent: u64, tick: u64, purpose: Purpose) -> Self {
        let mut state = 0_u64;
        for part in [seed, agent, tick, purpose as u64] {
            state = mix(state.wrapping_add(GOLDEN_GAMMA) ^ part);
        }
        Self(state)
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA);
        mix(self.0)
    }

    /// Uniform in `0..1`.
    pub fn unit(&mut self) -> f32 {
        // An `f32` holds 24 bits exactly.
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// Uniform in `min..max`.
    pub fn between(&mut self, min: f32, max: f32) -> f32 {
        min + (max - min) * self.unit()
    }

    /// Uniform in `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// A uniform angle in `-π..π`.
    pub fn angle(&mut self) -> f32 {
        self.between(-std::f32::consts::PI, std::f32::consts::PI)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_published_splitmix64_sequence() {
        let mut stream = Stream(0);
        assert_eq!([stream.bits(), stream.bits()], [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
    }

    #[test]
    fn every_part_of_the_key_matters() {
        let first = |seed, agent, tick, purpose| Stream::new(seed, agent, tick, purpose).bits();
        let base = first(1, 2, 3, Purpose::Think);
        for [seed, agent, tick] in [[0, 2, 3], [1, 0, 3], [1, 2, 0], [1, 3, 2]] {
            assert_ne!(base, first(seed, agent, tick, Purpose::Think));
        }
        assert_ne!(base, first(1, 2, 3, Purpose::Spawn));
    }
}
