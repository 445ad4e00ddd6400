//! Sixteen values at a time. Wider or narrower registers only change how many instructions that takes.

use fearless_simd::{Simd, f32x16, i32x16, mask32x16, prelude::*, u32x16};
use glam::{Mat3A, Vec3A};
use std::ops::{Add, Mul, Sub};

/// The lanes of a vector.
pub const LANES: usize = 16;

/// Sixteen numbers.
pub type Floats<S> = f32x16<S>;
/// Sixteen words of 32 bits.
pub type Words<S> = u32x16<S>;
/// A flag for each of sixteen lanes.
pub type Mask<S> = mask32x16<S>;

/// Sixteen values at rest, on one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Line<T>(pub [T; LANES]);

impl Line<f32> {
    /// Brings it into registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Floats<S> {
        Floats::load_array_ref(simd, &self.0)
    }
}

impl Line<u32> {
    /// Brings it into registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Words<S> {
        Words::load_array_ref(simd, &self.0)
    }
}

/// Sixteen vectors.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each is the component of its name")]
pub struct Vectors<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Vectors<S> {
    /// The same vector in every lane.
    #[inline(always)]
    pub fn splat(simd: S, vector: Vec3A) -> Self {
        Self { x: Floats::splat(simd, vector.x), y: Floats::splat(simd, vector.y), z: Floats::splat(simd, vector.z) }
    }

    /// The vector in one lane.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> [f32; 3] {
        [self.x[lane], self.y[lane], self.z[lane]]
    }

    /// The vector of one lane, in every lane.
    #[inline(always)]
    pub fn splat_lane(&self, simd: S, lane: usize) -> Self {
        let [x, y, z] = self.lane(lane);
        Self { x: Floats::splat(simd, x), y: Floats::splat(simd, y), z: Floats::splat(simd, z) }
    }

    /// The dot product in each lane.
    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    /// The cross product in each lane.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// The product of each component with the other's.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self { x: self.x * other.x, y: self.y * other.y, z: self.z * other.z }
    }

    /// Each component times one vector's.
    #[inline(always)]
    pub fn scaled(self, factors: Vec3A) -> Self {
        Self { x: self.x * factors.x, y: self.y * factors.y, z: self.z * factors.z }
    }

    /// With each component between two bounds.
    #[inline(always)]
    pub fn clamped(self, min: f32, max: f32) -> Self {
        Self { x: self.x.max(min).min(max), y: self.y.max(min).min(max), z: self.z.max(min).min(max) }
    }

    /// The dot product with one vector.
    #[inline(always)]
    pub fn along(self, other: Vec3A) -> Floats<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    /// `matrix × self`.
    #[inline(always)]
    pub fn turned(self, matrix: &Mat3A) -> Self {
        Self { x: self.along(matrix.row(0)), y: self.along(matrix.row(1)), z: self.along(matrix.row(2)) }
    }

    /// `matrixᵀ × self`.
    #[inline(always)]
    pub fn turned_back(self, matrix: &Mat3A) -> Self {
        Self { x: self.along(matrix.x_axis), y: self.along(matrix.y_axis), z: self.along(matrix.z_axis) }
    }

    /// `self × factor + offset`.
    #[inline(always)]
    pub fn mul_add(self, factor: Floats<S>, offset: Self) -> Self {
        Self {
            x: self.x.mul_add(factor, offset.x),
            y: self.y.mul_add(factor, offset.y),
            z: self.z.mul_add(factor, offset.z),
        }
    }

    /// At length 1; a zero vector stays zero.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * self.dot(self).max(1e-36).sqrt().recip()
    }

    /// Shortened to `limit` where it is longer.
    #[inline(always)]
    pub fn limited(self, limit: f32) -> Self {
        self * (self.dot(self).sqrt().max(1e-9).recip() * limit).min(1.0)
    }

    /// The magnitude of each component.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    /// The lowest and the highest corner of the box around three points.
    #[inline(always)]
    pub fn bounds([a, b, c]: [Self; 3]) -> [Self; 2] {
        [
            Self { x: a.x.min(b.x).min(c.x), y: a.y.min(b.y).min(c.y), z: a.z.min(b.z).min(c.z) },
            Self { x: a.x.max(b.x).max(c.x), y: a.y.max(b.y).max(c.y), z: a.z.max(b.z).max(c.z) },
        ]
    }

    /// `self` in the lanes of `keep`, and `other` in the rest.
    #[inline(always)]
    pub fn or_else(self, keep: Mask<S>, other: Self) -> Self {
        Self { x: keep.select(self.x, other.x), y: keep.select(self.y, other.y), z: keep.select(self.z, other.z) }
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<Floats<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Floats<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// One byte of each word, as a number from 0 to 255.
#[inline(always)]
pub fn byte<S: Simd>(words: Words<S>, index: u32) -> Floats<S> {
    ((words >> (8 * index)) & 0xff).cast_signed().to_float()
}

/// Packed colours as numbers from 0 to 255.
#[inline(always)]
pub fn unpack<S: Simd>(colors: Words<S>) -> Vectors<S> {
    Vectors { x: byte(colors, 0), y: byte(colors, 1), z: byte(colors, 2) }
}

/// [`unpack`] for one colour.
#[inline(always)]
pub fn rgb(color: u32) -> Vec3A {
    let [red, green, blue, _] = color.to_le_bytes();
    Vec3A::new(red.into(), green.into(), blue.into())
}

/// Rounds numbers that are not negative to bytes.
#[inline(always)]
pub fn to_byte<S: Simd>(values: Floats<S>) -> Words<S> {
    (values + 0.5).min(255.0).to_int::<i32x16<S>>().cast_unsigned()
}

/// The inverse of [`unpack`].
#[inline(always)]
pub fn pack<S: Simd>(colors: Vectors<S>) -> Words<S> {
    to_byte(colors.x) | (to_byte(colors.y) << 8) | (to_byte(colors.z) << 16)
}

/// e^−x for x above −80, to about four digits.
#[inline(always)]
pub fn fade<S: Simd>(x: Floats<S>) -> Floats<S> {
    // e^−x = 2^whole × e^rest: the first is built as a float's exponent, and the second is a short series.
    let power = (x * -std::f32::consts::LOG2_E).max(-100.0);
    let whole = power.round_ties_even();
    let rest = (power - whole) * std::f32::consts::LN_2;
    let series = rest.mul_add(1.0 / 24.0, 1.0 / 6.0).mul_add(rest, 0.5).mul_add(rest, 1.0).mul_add(rest, 1.0);
    series * Floats::from_bits((whole.to_int::<i32x16<S>>() + 127).cast_unsigned() << 23)
}

/// The natural logarithm of positive numbers, to about six digits.
#[inline(always)]
pub fn ln<S: Simd>(x: Floats<S>) -> Floats<S> {
    // x = 2^whole × rest, with the rest between √½ and √2, whose logarithm is a short series.
    let whole = (x.to_bits() - std::f32::consts::FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23;
    let rest = Floats::from_bits(x.to_bits() - (whole << 23).cast_unsigned());
    let ratio = (rest - 1.0) / (rest + 1.0);
    let square = ratio * ratio;
    let series = square.mul_add(2.0 / 7.0, 2.0 / 5.0).mul_add(square, 2.0 / 3.0).mul_add(square, 2.0);
    whole.to_float::<Floats<S>>().mul_add(std::f32::consts::LN_2, series * ratio)
}

/// `base` to a power, to about four digits. A base below 1e-20 counts as that.
#[inline(always)]
pub fn power<S: Simd>(base: Floats<S>, exponent: f32) -> Floats<S> {
    fade(ln(base.max(1e-20)) * -exponent)
}

/// The angle of the point (x, y), to about six digits.
#[inline(always)]
pub fn atan2<S: Simd>(y: Floats<S>, x: Floats<S>) -> Floats<S> {
    use std::f32::consts::{FRAC_PI_2, PI};
    let small = y.abs().min(x.abs());
    let large = y.abs().max(x.abs()).max(1e-18);
    // Taylor's series for half of the angle within the first octant.
    let tangent = small / (large + small.mul_add(small, large * large).sqrt());
    let square = tangent * tangent;
    let mut series = square.mul_add(1.0 / 13.0, -1.0 / 11.0);
    for term in [1.0 / 9.0, -1.0 / 7.0, 1.0 / 5.0, -1.0 / 3.0, 1.0] {
        series = series.mul_add(square, term);
    }
    let angle = series * tangent * 2.0;
    let angle = y.abs().simd_gt(x.abs()).select(-angle + FRAC_PI_2, angle);
    x.simd_lt(0.0).select(-angle + PI, angle).copysign(y)
}

/// The sine and the cosine, to about six digits.
#[inline(always)]
pub fn sin_cos<S: Simd>(radians: Floats<S>) -> (Floats<S>, Floats<S>) {
    use std::f32::consts::{PI, TAU};
    // Taylor's series for half of the angle, which is within ±π/2 once whole turns are taken off.
    let half = (radians * TAU.recip()).round_ties_even().mul_add(-PI, radians * 0.5);
    let square = half * half;
    let mut sine = square.mul_add(-1.0 / 39_916_800.0, 1.0 / 362_880.0);
    let mut cosine = square.mul_add(-1.0 / 3_628_800.0, 1.0 / 40_320.0);
    for (odd, even) in [(-1.0 / 5040.0, -1.0 / 720.0), (1.0 / 120.0, 1.0 / 24.0), (-1.0 / 6.0, -0.5), (1.0, 1.0)] {
        sine = sine.mul_add(square, odd);
        cosine = cosine.mul_add(square, even);
    }
    let sine = sine * half;
    (sine * cosine * 2.0, (sine * sine).mul_add(-2.0, 1.0))
}

/// Swaps the roles of index and lane.
#[inline(always)]
pub fn transpose<S: Simd>(mut rows: [Words<S>; LANES]) -> [Words<S>; LANES] {
    for _ in 0..LANES.ilog2() {
        let before = rows;
        for index in 0..LANES / 2 {
            (rows[2 * index], rows[2 * index + 1]) = before[index].interleave(before[index + LANES / 2]);
        }
    }
    rows
}

/// The indices of the lanes that are set.
#[inline(always)]
pub fn set_lanes<S: Simd>(mask: Mask<S>) -> impl Iterator<Item = usize> {
    set_bits(mask.to_bitmask())
}

/// The same for a mask as bits.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = bits.trailing_zeros() as usize;
        bits &= bits.wrapping_sub(1);
        (lane < LANES).then_some(lane)
    })
}
