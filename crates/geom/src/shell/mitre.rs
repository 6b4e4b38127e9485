//! The mitre at a point: how it must move for every face around it to move by 1 along its own normal.
//!
//! That is a weighted least-squares problem. It is solved by iterated Tikhonov regularisation from the mean normal, in
//! which real creases converge at once and the noise of a nearly flat surface barely starts to.

use flinders_mesh::math::outer;
use glam::{DMat3, DVec3};

/// At a knife's edge the true mitre is endless. It is cut off at this length.
pub(super) const LONGEST_MITRE: f64 = 3.0;
/// The strength of the regularisation.
const DAMPING: f64 = 0.03;
const ITERATIONS: usize = 4;
/// Each face must move by at least this much, unless it has less than `NEGLIGIBLE_WEIGHT` of all the weight.
const LEAST_MOVE: f64 = 0.2;
const NEGLIGIBLE_WEIGHT: f64 = 1e-3;

/// The unit normal of a face, and how much it counts.
#[derive(Clone, Copy)]
pub(super) struct WeightedNormal {
    pub normal: DVec3,
    pub weight: f64,
}

/// The vector whose dot product with each of the `normals` is nearest to 1. It is zero if they have no weight.
pub(super) fn mitre(normals: impl Iterator<Item = WeightedNormal> + Clone) -> DVec3 {
    let mut covariance = DMat3::ZERO;
    let mut mean = DVec3::ZERO;
    let mut total_weight = 0.0;
    for WeightedNormal { normal, weight } in normals.clone() {
        covariance += outer(normal * weight, normal);
        mean += normal * weight;
        total_weight += weight;
    }
    if total_weight <= 0.0 {
        return DVec3::ZERO;
    }
    // The normal equations are: covariance × mitre = mean.
    let covariance = covariance / total_weight;
    let mean = mean / total_weight;
    let Some(mut mitre) = mean.try_normalize() else {
        // The normals cancel out, so any one of them is as good as another.
        return normals.last().map_or(DVec3::ZERO, |last| last.normal);
    };
    let damped_inverse = (covariance + DMat3::IDENTITY * DAMPING).inverse();
    for _ in 0..ITERATIONS {
        mitre += damped_inverse * (mean - covariance * mitre);
    }
    // The damping leaves the length a little off. This is the best length for the direction that was found.
    mitre = mitre * mean.dot(mitre) / mitre.dot(covariance * mitre).max(1e-12);
    mitre = mitre.clamp_length_max(LONGEST_MITRE);

    // A small face at a sharp angle is outvoted, but the point must not come out in front of it.
    for WeightedNormal { normal, weight } in normals {
        if weight > NEGLIGIBLE_WEIGHT * total_weight {
            mitre += normal * (LEAST_MOVE - normal.dot(mitre)).max(0.0);
        }
    }
    mitre.clamp_length_max(LONGEST_MITRE)
}
