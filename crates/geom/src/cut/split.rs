//! Subdivides a surface at points on its edges. Neighbours share each new point, so there are no T-junctions,
//! and new points lie in the old triangles, so the shape does not change.

use flinders_mesh::{Blend, NONE, by_chunks, indices_where, tabulate};
use glam::DVec3;

use super::surface::Surface;

/// For a triangle whose three edges are all split: the weights of its corners in a point to which all are joined.
pub(super) type Centre<'a> = &'a (dyn Fn(usize) -> [f64; 3] + Sync);

impl Surface {
    /// Splits each edge for which `at` gives a share of the way along a half-edge. It is asked about one of each
    /// pair of twins. Returns nothing if no edge is split. Old points keep their numbers.
    pub(super) fn split(
        &self,
        at: impl Fn(usize) -> Option<f64> + Sync,
        centre: Option<Centre>,
    ) -> Option<Self> {
        let halves =
            indices_where(self.twins.len(), |half| self.twins[half] > half as u32 && at(half).is_some());
        if halves.is_empty() {
            return None;
        }
        let mut middles = vec![NONE; self.twins.len()];
        for (&half, point) in halves.iter().zip(self.positions.len() as u32..) {
            middles[half as usize] = point;
            if let Some(twin) = middles.get_mut(self.twins[half as usize] as usize) {
                *twin = point;
            }
        }
        let middles: &[[u32; 3]] = middles.as_chunks().0;
        let mut added = tabulate(halves.len(), |index| {
            let half = halves[index] as usize;
            let ([a, b], share) = (self.ends(half), at(half).unwrap_or(0.5));
            self.mix(&[(a, 1.0 - share), (b, share)])
        });
        let first_centre = self.positions.len() + added.len();
        let centred = centre.map_or(Vec::new(), |centre| {
            let centred = indices_where(self.len(), |triangle| !middles[triangle].contains(&NONE));
            added.extend(tabulate(centred.len(), |index| {
                let (points, weights) =
                    (self.triangles[centred[index] as usize], centre(centred[index] as usize));
                self.mix(&[0, 1, 2].map(|k| (points[k], weights[k])))
            }));
            centred
        });

        let mut finer =
            Self { positions: self.positions.clone(), blends: self.blends.clone(), ..Self::default() };
        finer.positions.extend(added.iter().map(|point| point.0));
        finer.blends.extend(added.iter().map(|point| point.1));
        let chunks = by_chunks(self.len(), |range| {
            let (mut triangles, mut origins) = (Vec::new(), Vec::new());
            for triangle in range {
                let centre =
                    centred.binary_search(&(triangle as u32)).ok().map(|rank| (first_centre + rank) as u32);
                children(
                    self.triangles[triangle],
                    middles[triangle],
                    centre,
                    &finer.positions,
                    &mut triangles,
                );
                origins.resize(triangles.len(), self.origins[triangle]);
            }
            (triangles, origins)
        });
        for (triangles, origins) in chunks {
            finer.triangles.extend(triangles);
            finer.origins.extend(origins);
        }
        finer.link();
        Some(finer)
    }

    /// A weighted mix of points of one triangle: its position, and the same as a mix of the base's points.
    fn mix(&self, parts: &[(u32, f64)]) -> (DVec3, Blend) {
        let start = self.positions[parts[0].0 as usize];
        let offset: DVec3 =
            parts[1..].iter().map(|&(point, weight)| (self.positions[point as usize] - start) * weight).sum();
        let (mut mixed, mut used) =
            (Blend { from: [self.blend(parts[0].0).from[0]; 3], weights: [0.0; 3] }, 1);
        for &(point, weight) in parts {
            let blend = self.blend(point);
            for (from, share) in blend.from.into_iter().zip(blend.weights) {
                // All lie in one triangle of the base, so there are at most three.
                let slot = mixed.from[..used].iter().position(|&known| known == from).unwrap_or(used.min(2));
                used = used.max(slot + 1);
                mixed.from[slot] = from;
                mixed.weights[slot] += weight * share;
            }
        }
        (start + offset, mixed)
    }
}

/// Appends the parts of a triangle whose edge from corner `k` is split at `middles[k]`.
fn children(
    points: [u32; 3],
    middles: [u32; 3],
    centre: Option<u32>,
    positions: &[DVec3],
    out: &mut Vec<[u32; 3]>,
) {
    // Turn it so that the first edge is split and, unless all are, the last is not.
    let first = (0..3).find(|&k| middles[k] != NONE && middles[(k + 2) % 3] == NONE).unwrap_or(0);
    let [[a, b, c], [ab, bc, ca]] = [points, middles].map(|three| [0, 1, 2].map(|k| three[(first + k) % 3]));
    let length = |from: u32, to: u32| positions[from as usize].distance_squared(positions[to as usize]);
    match (ab, bc, ca, centre) {
        (NONE, ..) => out.push(points),
        (_, NONE, ..) => out.extend([[a, ab, c], [ab, b, c]]),
        (_, _, NONE, _) if length(a, bc) < length(ab, c) => {
            out.extend([[ab, b, bc], [a, ab, bc], [a, bc, c]])
        }
        (_, _, NONE, _) => out.extend([[ab, b, bc], [a, ab, c], [ab, bc, c]]),
        (.., Some(m)) => out.extend([[a, ab, m], [ab, b, m], [b, bc, m], [bc, c, m], [c, ca, m], [ca, a, m]]),
        (.., None) => out.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]),
    }
}
