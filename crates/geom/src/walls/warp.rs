//! A random deformation of space that never folds, however strong it is.
//!
//! It is a chain of shears. Each moves a point along one axis by noise of the other two coordinates, which it leaves as
//! they are. So each can be undone exactly, and keeps volumes. It gives cracks their broad bends, and
//! [`relief`](super::relief) their teeth.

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
        self.movement * lattice_noise(self.random, place)
    }
}

/// Value noise from −1 to 1, which is bilinear between the whole numbers.
#[inline]
pub(super) fn lattice_noise(random: Random, place: DVec2) -> f64 {
    let corner = place.floor();
    let within = place - corner;
    let [x, y] = corner.to_array().map(|coordinate| coordinate as i64 as u64);
    let value =
        |dx: u64, dy: u64| random.with(x.wrapping_add(dx).wrapping_add(y.wrapping_add(dy) << 32)).signed();
    let row = |dy: u64| value(0, dy) * (1.0 - within.x) + value(1, dy) * within.x;
    row(0) * (1.0 - within.y) + row(1) * within.y
}

#[derive(Default)]
pub(crate) struct Warp {
    /// The coarsest come first.
    shears: Vec<Shear>,
}

impl Warp {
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
