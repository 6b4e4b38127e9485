//! Random numbers as hashes of what they are for, so that no draw depends on the order of draws.

use glam::DVec3;

/// A position in a tree of random numbers. Equal paths give equal numbers, on any thread and any machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(0).with(seed)
    }

    /// The branch for one element, such as a particle. The mixer is SplitMix64's (Steele, Lea and Flood).
    #[inline]
    pub fn with(self, index: u64) -> Self {
        let mut x =
            self.0.rotate_left(23).wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(x ^ (x >> 31))
    }

    /// The branch for a purpose or a rule.
    pub fn named(self, name: &str) -> Self {
        self.with(xxhash_rust::xxh3::xxh3_64(name.as_bytes()))
    }

    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// Uniform from 0 up to 1.
    #[inline]
    pub fn unit(self) -> f64 {
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform from −1 up to 1.
    pub fn signed(self) -> f64 {
        2.0 * self.unit() - 1.0
    }

    /// Uniform on the unit sphere.
    pub fn direction(self) -> DVec3 {
        let y = self.with(0).signed();
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * self.with(1).unit());
        let ring = (1.0 - y * y).sqrt();
        DVec3::new(ring * cos, y, ring * sin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_fill_the_unit_interval_evenly() {
        let mut tenths = [0; 10];
        (0..10_000).for_each(|i| tenths[(Random::new(1).with(i).unit() * 10.0) as usize] += 1);
        assert!(tenths.iter().all(|count| (900..1100).contains(count)), "{tenths:?}");
    }

    #[test]
    fn the_order_of_a_path_matters() {
        assert_ne!(Random::new(1).with(2), Random::new(2).with(1));
    }
}
