//! Finds the grain of each shell of a wooden model: it runs along the shell's length.

use flinders_mesh::{Bounds, Mesh, names};
use glam::{DMat3, DVec3};

use crate::measure::face_area;
use crate::{Groups, Mass};

/// The directions of the grain in a model, of which there is at least one.
pub(super) struct Grains {
    pub directions: Vec<DVec3>,
    /// For each face, an index into those.
    pub of_face: Vec<usize>,
}

struct Shell<'a> {
    faces: &'a [u32],
    bounds: Bounds,
    area: f64,
}

impl Shell<'_> {
    /// Whether it lies around `other` as a hoop does around a barrel: about as wide on two axes, and narrow on the third.
    fn is_hoop_of(&self, other: &Self) -> bool {
        let mut shares = (self.bounds.extent() / other.bounds.extent()).to_array();
        shares.sort_by(f64::total_cmp);
        let [least, middle, most] = shares;
        other.bounds.holds(self.bounds.centre()) && least < 0.3 && middle > 0.7 && most < 1.3
    }
}

/// The grains of the faces of a heap for which `is_wood` holds. A shell that is small for `count` pieces takes the grain
/// of a large one beside it, and a hoop that of what it binds. There are no more grains than `most`.
pub(super) fn find_grains(
    heap: &Mesh,
    is_wood: impl Fn(usize) -> bool + Sync + Send,
    count: usize,
    most: usize,
) -> Grains {
    /// The cosine of the greatest angle between two shells that share a grain.
    const ALIKE: f64 = 0.93;
    let labels = heap.labels(names::FUSED_SHELL).cloned().unwrap_or_default();
    let shell_count = labels.iter().max().map_or(0, |&last| last as usize + 1);
    let groups = Groups::new(shell_count, labels.len(), |face| {
        if is_wood(face) { labels[face] as u32 } else { flinders_mesh::NONE }
    });
    let mut shells: Vec<Shell> = Vec::new();
    for faces in groups.iter().filter(|faces| !faces.is_empty()) {
        let bounds = Bounds::of(faces.iter().flat_map(|&face| heap.face_positions(face as usize)));
        shells.push(Shell {
            faces,
            bounds,
            area: faces.iter().map(|&face| face_area(heap, face as usize)).sum(),
        });
    }
    shells.sort_by(|a, b| b.area.total_cmp(&a.area));
    let least_area = shells.iter().map(|shell| shell.area).sum::<f64>() * 0.7 / count as f64;

    let mut grains = Grains { directions: Vec::new(), of_face: vec![0; heap.face_count()] };
    let mut large: Vec<(&Shell, usize)> = Vec::new();
    for shell in &shells {
        let grain = if let Some(&(_, grain)) = large.iter().find(|(other, _)| shell.is_hoop_of(other)) {
            grain
        } else if large.is_empty() || shell.area >= least_area {
            let own = long_axis(heap, shell);
            let agreement = |grain: usize| grains.directions[grain].dot(own).abs();
            let best = (0..grains.directions.len()).max_by(|&a, &b| agreement(a).total_cmp(&agreement(b)));
            let grain = best
                .filter(|&best| agreement(best) > ALIKE || grains.directions.len() >= most)
                .unwrap_or_else(|| {
                    grains.directions.push(own);
                    grains.directions.len() - 1
                });
            large.push((shell, grain));
            grain
        } else {
            let centre = shell.bounds.centre();
            let distance = |other: &Shell| centre.clamp(other.bounds.min, other.bounds.max).distance(centre);
            large
                .iter()
                .min_by(|(a, _), (b, _)| distance(a).total_cmp(&distance(b)))
                .map_or(0, |&(_, grain)| grain)
        };
        for &face in shell.faces {
            grains.of_face[face as usize] = grain;
        }
    }
    if grains.directions.is_empty() {
        grains.directions.push(DVec3::Y);
    }
    grains
}

/// The principal axis of a shell's area, by power iteration. Where two are about as long, an axis of the model wins, and
/// of those the upright one, as in the staves of a barrel.
fn long_axis(heap: &Mesh, shell: &Shell) -> DVec3 {
    const ITERATIONS: usize = 50;
    let own = heap.subset(shell.faces.to_vec());
    let inertia = Mass::of(&own, 0..own.face_count(), false).inertia;
    let spread = DMat3::IDENTITY * inertia.diagonal().element_sum() / 2.0 - inertia;
    let principal =
        (0..ITERATIONS).fold(crate::Rays::SKEW, |axis, _| (spread * axis).normalize_or(axis)).normalize();
    let length = |axis: DVec3| axis.dot(spread * axis);
    let is_nearly_longest = |&(axis, share): &(DVec3, f64)| length(axis) > share * length(principal);
    let candidates = [(DVec3::Y, 0.6), (DVec3::X, 0.9), (DVec3::Z, 0.9)];
    let is_round = length(principal) < 0.55 * spread.diagonal().element_sum();
    let preferred = candidates
        .into_iter()
        .filter(|&(axis, _)| is_round || axis.dot(principal).abs() > 0.995)
        .find(is_nearly_longest);
    preferred.map_or(principal, |(axis, _)| axis)
}

#[cfg(test)]
mod tests {
    use flinders_mesh::Attribute;

    use super::*;
    use crate::primitives::{cuboid, cylinder};

    fn directions(shells: [Mesh; 2]) -> Vec<DVec3> {
        let labels: Vec<i32> =
            (0..).zip(&shells).flat_map(|(label, shell)| vec![label; shell.face_count()]).collect();
        let mut heap = Mesh::merge(&shells);
        heap.set_attribute(Attribute::labels(names::FUSED_SHELL, labels));
        heap.validate().unwrap();
        find_grains(&heap, |_| true, 25, 4).directions
    }

    #[test]
    fn a_hoop_takes_the_grain_of_its_barrel_but_a_crossbar_keeps_its_own() {
        let barrel = || cylinder(0.9, 2.0, 16, 1, true);
        assert_eq!(directions([barrel(), cylinder(0.95, 0.2, 16, 1, true)]), [DVec3::Y]);
        assert_eq!(directions([barrel(), cuboid(DVec3::new(4.0, 0.2, 0.2), 1)]), [DVec3::Y, DVec3::X]);
    }
}
