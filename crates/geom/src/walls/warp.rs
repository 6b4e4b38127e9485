//! A random deformation of space that never folds, however strong it is.
//!
//! It is a chain of shears. Each moves a point along one axis by noise of the other two coordinates, which it leaves as
//! they are. So each can be undone exactly, and keeps volumes. The noise is linear between its lattice points, which
//! gives cracks their corners.

use flinders_value::Random;
use glam::{DVec2, DVec3};

struct Shear {
    /// The direction of the movement, as long as the furthest that a point moves.
    movement: DVec3,
    /// At right angles to that, and as long as one over the distance between the lattice points.
    across: [DVec3; 2],
    random: Random,
}

impl Shear {
    #[inline]
    fn offset(&self, point: DVec3) -> DVec3 {
        let place = DVec2::from_array(self.across.map(|axis| axis.dot(point))) + 0.37;
        let corner = place.floor();
        let within = place - corner;
        let [x, y] = corner.to_array().map(|coordinate| coordinate as i64 as u64);
        let value = |dx: u64, dy: u64| {
            self.random.with(x.wrapping_add(dx).wrapping_add(y.wrapping_add(dy) << 32)).signed()
        };
        let row = |dy: u64| value(0, dy) * (1.0 - within.x) + value(1, dy) * within.x;
        self.movement * (row(0) * (1.0 - within.y) + row(1) * within.y)
    }
}

#[derive(Default)]
pub(crate) struct Warp {
    /// The coarsest come first.
    shears: Vec<Shear>,
}

impl Warp {
    /// Noise that moves points by about `amplitude` at most, in octaves from features of the size `finest` up to those
    /// of about `coarsest`. The finer octaves are the steeper, as in a natural fracture.
    pub fn fractal(amplitude: f64, finest: f64, coarsest: f64, random: Random) -> Self {
        const LACUNARITY: f64 = 2.3;
        /// The power of its size with which an octave's amplitude grows.
        const HURST_EXPONENT: f64 = 0.45;
        /// The most that an octave moves a point, for its size. More than that would tangle the walls.
        const STEEPEST: f64 = 0.75;
        const MOST_OCTAVES: usize = 8;
        let mut sizes = vec![finest];
        while let Some(&last) = sizes.last()
            && sizes.len() < MOST_OCTAVES
            && (last * LACUNARITY < 1.3 * coarsest || STEEPEST * last < amplitude / 2.0)
        {
            sizes.push(last * LACUNARITY);
        }
        let weight = |size: f64| libm::pow(size / finest, HURST_EXPONENT);
        // The octaves are independent, so their squares add up.
        let total_weight = sizes.iter().map(|&size| weight(size) * weight(size)).sum::<f64>().sqrt();
        let mut warp = Self::default();
        for (octave, &size) in sizes.iter().enumerate().rev() {
            let share = weight(size) / total_weight;
            warp.add_octave((amplitude * share).min(STEEPEST * size), size, random.with(octave as u64));
        }
        warp
    }

    /// Adds three shears at right angles, in a random frame.
    pub fn add_octave(&mut self, amplitude: f64, size: f64, random: Random) {
        if amplitude == 0.0 {
            return;
        }
        let first = random.named("frame").direction();
        let (second, third) = first.any_orthonormal_pair();
        let axes = [first, second, third];
        for axis in 0..3 {
            let across = [1, 2].map(|turn| axes[(axis + turn) % 3] / size);
            self.shears.push(Shear {
                movement: axes[axis] * amplitude,
                across,
                random: random.with(axis as u64),
            });
        }
    }

    pub fn is_identity(&self) -> bool {
        self.shears.is_empty()
    }

    /// No point moves further than this.
    pub fn reach(&self) -> f64 {
        self.shears.iter().map(|shear| shear.movement.length()).sum::<f64>()
    }

    pub fn apply(&self, point: DVec3) -> DVec3 {
        self.shears.iter().fold(point, |point, shear| point + shear.offset(point))
    }

    pub fn undo(&self, point: DVec3) -> DVec3 {
        self.shears.iter().rev().fold(point, |point, shear| point - shear.offset(point))
    }
}
