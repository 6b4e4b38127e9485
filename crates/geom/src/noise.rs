//! Smooth random fields (Perlin, "Improving noise"), hashed from a [`Random`] like every other draw.

use flinders_value::Random;
use glam::DVec3;

/// Gradient noise with features about 1 across: its value, from about −0.7 to 0.7, and its slope.
fn noise(random: Random, place: DVec3) -> (f64, DVec3) {
    let (cell, within) = (place.floor(), place - place.floor());
    let ease = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    let ease_slope = 30.0 * within * within * (within - 1.0) * (within - 1.0);
    let (mut value, mut slope) = (0.0, DVec3::ZERO);
    for corner in 0..8 {
        let side = DVec3::from_array([1, 2, 4].map(|bit| f64::from(corner & bit != 0)));
        let [x, y, z] = (cell + side).to_array().map(|lane| lane as i64 as u64);
        let bits = random.with(x.wrapping_add(y << 21).wrapping_add(z << 42)).bits();
        let gradient =
            DVec3::from_array([0, 16, 32].map(|shift| f64::from((bits >> shift) as i16))) / 32768.0;
        let (weights, signs) = (ease * side + (1.0 - ease) * (1.0 - side), 2.0 * side - 1.0);
        let others = DVec3::new(weights.y * weights.z, weights.x * weights.z, weights.x * weights.y);
        let (height, weight) = (gradient.dot(within - side), weights.element_product());
        value += weight * height;
        slope += weight * gradient + height * signs * ease_slope * others;
    }
    (value, slope)
}

/// Clouds of three sizes, from 0 to 1.
pub fn clouds(random: Random, place: DVec3) -> f64 {
    let octave = |octave: u64| {
        let (random, fineness) = (random.with(octave), f64::from(1 << octave));
        noise(random, place * fineness + random.direction()).0 / fineness
    };
    (0.5 + (0..3).map(octave).sum::<f64>()).clamp(0.0, 1.0)
}

/// A flow with a speed of about 1 that swirls and never piles up (Bridson, Hourihan and Nordenstam, "Curl-noise for
/// procedural fluid flow"). It has changed wholly when `phase` has grown by 1.
pub fn swirl(random: Random, place: DVec3, phase: f64) -> DVec3 {
    // Three potentials drift three ways, so that the flow changes instead of passing by.
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let drift = DVec3::AXES[axis] - 0.6 * DVec3::AXES[(axis + 1) % 3];
        noise(random.with(axis as u64), place + drift * (phase + 0.37)).1
    });
    DVec3::new(z.y - y.z, x.z - z.x, y.x - x.y) * 0.85
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_swirl_has_no_sources_and_a_speed_of_about_one() {
        let (random, step, mut speeds) = (Random::new(1), 1e-5, 0.0);
        for place in (0..500).map(|at| random.with(at).direction() * at as f64) {
            let flow =
                |axis: usize, sign: f64| swirl(random, place + DVec3::AXES[axis] * step * sign, 0.3)[axis];
            let divergence: f64 =
                (0..3).map(|axis| (flow(axis, 1.0) - flow(axis, -1.0)) / (2.0 * step)).sum();
            assert!(divergence.abs() < 1e-2, "{divergence}");
            speeds += swirl(random, place, 0.3).length() / 500.0;
        }
        assert!((0.8..1.2).contains(&speeds), "{speeds}");
    }
}
