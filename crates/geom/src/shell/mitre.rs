//! The direction in which a point must move for every face around it to move by the same depth.

use flinders_mesh::math::outer;
use glam::{DMat3, DVec3};

/// At a knife's edge the true mitre is endless. It is cut off at this many depths.
pub(super) const LONGEST: f64 = 3.0;

/// The vector whose dot product with each of the weighted unit `normals` is nearest to 1.
pub(super) fn mitre(normals: impl Iterator<Item = (DVec3, f64)> + Clone) -> DVec3 {
    /// Keeps the noise of a nearly flat surface from sending the point sideways.
    const DAMPING: f64 = 0.03;
    let (mut spread, mut mean, mut total) = (DMat3::ZERO, DVec3::ZERO, 0.0);
    for (normal, weight) in normals.clone() {
        let weighted = normal * weight;
        spread += outer(weighted, normal);
        (mean, total) = (mean + weighted, total + weight);
    }
    if total <= 0.0 {
        return DVec3::ZERO;
    }
    let (spread, mean) = (spread / total, mean / total);
    let Some(mut mitre) = mean.try_normalize() else { return normals.fold(DVec3::ZERO, |_, last| last.0) };
    // Damped least squares, repeated: real creases converge, and noise barely starts to.
    let step = (spread + DMat3::IDENTITY * DAMPING).inverse();
    for _ in 0..4 {
        mitre += step * (mean - spread * mitre);
    }
    mitre = (mitre * mean.dot(mitre) / mitre.dot(spread * mitre).max(1e-12)).clamp_length_max(LONGEST);
    // A small face at a sharp angle is outvoted, but the point must not come out in front of it.
    for (normal, _) in normals.filter(|(_, weight)| *weight > 1e-3 * total) {
        mitre += normal * (0.2 - normal.dot(mitre)).max(0.0);
    }
    mitre.clamp_length_max(LONGEST)
}
