//! Smooth random fields, built on gradient noise with a quintic fade (Perlin, "Improving noise").
//!
//! The gradients are hashed from a [`Random`] like every other draw, so there is no table and no period.

use flinders_value::Random;
use glam::DVec3;

/// The noise at one place.
struct Sample {
    /// From about −0.7 to 0.7.
    value: f64,
    /// The derivative of `value` along each axis.
    slope: DVec3,
}

/// The random gradient at a point of the integer lattice. Each component is 16 bits of one hash, from −1 to 1.
fn lattice_gradient(random: Random, point: DVec3) -> DVec3 {
    let [x, y, z] = point.to_array().map(|coordinate| coordinate as i64 as u64);
    let bits = random.with(x.wrapping_add(y << 21).wrapping_add(z << 42)).bits();
    DVec3::from_array([0, 16, 32].map(|shift| f64::from((bits >> shift) as i16))) / 32768.0
}

/// Gradient noise with features about 1 across.
fn noise(random: Random, place: DVec3) -> Sample {
    let cell = place.floor();
    let within = place - cell;
    let fade = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    let fade_slope = 30.0 * within * within * (within - 1.0) * (within - 1.0);
    let mut sample = Sample { value: 0.0, slope: DVec3::ZERO };
    for index in 0..8 {
        let corner = DVec3::from_array([1, 2, 4].map(|bit| f64::from(index & bit != 0)));
        let gradient = lattice_gradient(random, cell + corner);
        let height = gradient.dot(within - corner);
        // The corner's weight is a product of one factor for each axis, so its slope follows by the product rule.
        let factors = fade * corner + (1.0 - fade) * (1.0 - corner);
        let weight = factors.element_product();
        let signs = 2.0 * corner - 1.0;
        let other_factors = DVec3::new(factors.y * factors.z, factors.x * factors.z, factors.x * factors.y);
        sample.value += weight * height;
        sample.slope += weight * gradient + height * signs * fade_slope * other_factors;
    }
    sample
}

/// Fractal noise of three octaves, from 0 to 1.
pub fn clouds(random: Random, place: DVec3) -> f64 {
    let octave = |octave: u64| {
        let random = random.with(octave);
        let frequency = f64::from(1 << octave);
        // Noise is 0 at every lattice point. The shift keeps those of the octaves apart.
        noise(random, place * frequency + random.direction()).value / frequency
    };
    (0.5 + (0..3).map(octave).sum::<f64>()).clamp(0.0, 1.0)
}

/// A divergence-free flow with a speed of about 1: the curl of three noise potentials (Bridson, Hourihan and
/// Nordenstam, "Curl-noise for procedural fluid flow"). It has changed wholly when `phase` has grown by 1.
pub fn swirl(random: Random, place: DVec3, phase: f64) -> DVec3 {
    /// Keeps the lattices of the potentials apart at a phase of 0.
    const START_PHASE: f64 = 0.37;
    /// Brings the mean speed to about 1.
    const SCALE: f64 = 0.85;

    // The potentials drift three ways, so that the flow changes instead of passing by.
    let [of_x, of_y, of_z] = [0, 1, 2].map(|axis| {
        let drift = DVec3::AXES[axis] - 0.6 * DVec3::AXES[(axis + 1) % 3];
        noise(random.with(axis as u64), place + drift * (phase + START_PHASE)).slope
    });
    DVec3::new(of_z.y - of_y.z, of_x.z - of_z.x, of_y.x - of_x.y) * SCALE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_swirl_has_no_sources_and_a_speed_of_about_one() {
        const STEP: f64 = 1e-5;
        let random = Random::new(1);
        let flow = |place: DVec3| swirl(random, place, 0.3);
        let mut mean_speed = 0.0;
        for index in 0..500 {
            let place = random.with(index).direction() * index as f64;
            let mut divergence = 0.0;
            for axis in DVec3::AXES {
                divergence +=
                    (flow(place + axis * STEP) - flow(place - axis * STEP)).dot(axis) / (2.0 * STEP);
            }
            assert!(divergence.abs() < 1e-2, "{divergence}");
            mean_speed += flow(place).length() / 500.0;
        }
        assert!((0.8..1.2).contains(&mean_speed), "{mean_speed}");
    }
}
