//! Random numbers as hashes of what they are for, so that no draw depends on the order of draws.
//!
//! This is a counter-based generator: it has no state that advances. The hash is the mixing function of SplitMix64
//! (Steele, Lea and Flood, "Fast splittable pseudorandom number generators", 2014).

use glam::DVec3;

/// A position in a tree of random numbers. Equal paths give equal numbers, on any thread and any machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Random {
    bits: u64,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { bits: 0 }.with(seed)
    }

    /// The branch for one element, such as a particle.
    #[inline]
    pub fn with(self, index: u64) -> Self {
        /// 2⁶⁴ divided by the golden ratio: the increment of SplitMix64.
        const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;
        let offset = index.wrapping_add(1).wrapping_mul(GOLDEN_GAMMA);
        let mut bits = self.bits.rotate_left(23).wrapping_add(offset);
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self { bits: bits ^ (bits >> 31) }
    }

    /// The branch for a purpose or a rule.
    pub fn named(self, name: &str) -> Self {
        self.with(xxhash_rust::xxh3::xxh3_64(name.as_bytes()))
    }

    /// Uniform over all 64-bit numbers.
    #[inline]
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// Uniform from 0 up to 1. It takes as many of the top bits as a float holds.
    #[inline]
    pub fn unit(self) -> f64 {
        let top_bits = self.bits >> (u64::BITS - f64::MANTISSA_DIGITS);
        top_bits as f64 / (1u64 << f64::MANTISSA_DIGITS) as f64
    }

    /// Uniform from −1 up to 1.
    pub fn signed(self) -> f64 {
        2.0 * self.unit() - 1.0
    }

    /// Uniform on the unit sphere. By Archimedes' theorem, a uniform height and a uniform angle give that.
    pub fn direction(self) -> DVec3 {
        let height = self.with(0).signed();
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * self.with(1).unit());
        let radius = (1.0 - height * height).sqrt();
        DVec3::new(radius * cos, height, radius * sin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_fill_the_unit_interval_evenly() {
        let mut tenths = [0; 10];
        for index in 0..10_000 {
            tenths[(Random::new(1).with(index).unit() * 10.0) as usize] += 1;
        }
        assert!(tenths.iter().all(|count| (900..1100).contains(count)), "{tenths:?}");
    }

    #[test]
    fn the_order_of_a_path_matters() {
        assert_ne!(Random::new(1).with(2), Random::new(2).with(1));
    }
}
