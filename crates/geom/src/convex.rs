//! Approximate convex decomposition, by cutting the solid itself with planes, as in CoACD (Wei, Liu, Ling and Su,
//! "Approximate convex decomposition for 3D meshes with collision-aware concavity and tree search").
//!
//! A part's excess is the volume that its hull has beyond its own. The part with the most is cut next, by the best of a
//! few planes: across its principal axes, and along its largest faces that lie in a hollow. The search is greedy,
//! and looks one cut ahead where no single cut helps, as in a pipe.

use flinders_job::{Context, Result};
use flinders_mesh::Mesh;
use flinders_mesh::math::{double_area, outer};
use flinders_value::Amount;
use glam::{DMat3, DVec3};
use rayon::prelude::*;

use crate::EdgeCounts;
use crate::solid::bodies::Bodies;
use crate::solid::clip::{clip, crosses};
use crate::solid::cycle::{Plane, Solid};
use crate::solid::mend::{Open, mend};

/// Gives the volume of the convex hull of some points.
pub type HullVolume<'a> = &'a (dyn Fn(&[DVec3]) -> f64 + Sync);

pub struct Decomposition {
    /// The points of each part. Its hull stands for it.
    pub parts: Vec<Vec<DVec3>>,
    /// The share of the hollows that those hulls fill.
    pub filled: f64,
}

struct Part {
    solid: Solid,
    excess: f64,
}

impl Part {
    /// The first cut of a ring removes no excess. A power above 1 still rewards it for sharing that out.
    fn cost(&self) -> f64 {
        self.excess * self.excess.sqrt()
    }
}

fn cost([first, second]: &[Part; 2]) -> f64 {
    first.cost() + second.cost()
}

/// At most `most_parts` nearly convex parts of `mesh`. It has none if one hull serves as well.
pub fn decompose(
    mesh: &Mesh,
    most_parts: usize,
    hull_volume: HullVolume,
    context: &Context,
) -> Result<Decomposition> {
    /// The cutting ends when the parts fill no more than this share of the hollows.
    const FILLED: f64 = 0.03;
    /// Hollows of less than this share of the hull do not count.
    const NEGLIGIBLE: f64 = 0.015;
    let solid = solid_of(mesh, context)?;
    let cutter = Cutter { tolerance: solid.tolerance(), hull_volume, context };
    let volume = solid.volume();
    let whole = cutter.part(solid);
    let hollows = whole.excess;
    let negligible = NEGLIGIBLE * (volume + hollows);
    if hollows <= negligible {
        return Ok(Decomposition { parts: Vec::new(), filled: 0.0 });
    }

    let total_excess = |parts: &[Part]| parts.iter().map(|part| part.excess).sum::<f64>();
    let mut parts = vec![whole];
    while parts.len() < most_parts && total_excess(&parts) > (FILLED * hollows).max(negligible / 4.0) {
        let worst =
            (0..parts.len()).max_by(|&a, &b| parts[a].excess.total_cmp(&parts[b].excess)).unwrap_or(0);
        let Some([first, second]) = cutter.best_halves(&parts[worst])? else { break };
        parts[worst] = first;
        parts.push(second);
    }
    let filled = total_excess(&parts) / hollows;
    Ok(Decomposition { parts: parts.into_iter().map(|part| part.solid.points).collect(), filled })
}

/// All of `mesh` as one solid. Its open shells are closed as Shatter does it.
fn solid_of(mesh: &Mesh, context: &Context) -> Result<Solid> {
    let bare = Mesh { positions: mesh.positions.clone(), topology: mesh.topology.clone(), ..Mesh::default() };
    let is_sound =
        EdgeCounts::try_of(&bare, context)?.is_closed() && crate::measure::Measures::of(&bare).volume > 0.0;
    let bodies = if is_sound {
        Bodies::new(bare, &vec![0; mesh.face_count()], context)?
    } else {
        mend(&bare, Open::Auto, Amount::share(0.01), &context.with_own_notes())?
    };
    Solid::of_triangles(&bodies, &bodies.members.items, context)
}

struct Cutter<'a> {
    tolerance: f64,
    hull_volume: HullVolume<'a>,
    context: &'a Context,
}

impl Cutter<'_> {
    fn part(&self, solid: Solid) -> Part {
        Part { excess: ((self.hull_volume)(&solid.points) - solid.volume()).max(0.0), solid }
    }

    fn best_halves(&self, part: &Part) -> Result<Option<[Part; 2]>> {
        /// A cut that leaves more than this share of the excess has not helped.
        const UNHELPFUL: f64 = 0.9;
        let trials = self.trials(&part.solid)?;
        let mut costs: Vec<f64> = trials.iter().map(cost).collect();
        if trials.iter().all(|[first, second]| first.excess + second.excess > UNHELPFUL * part.excess) {
            for (halves, total) in trials.iter().zip(&mut costs) {
                *total = 0.0;
                for half in halves {
                    *total += self.trials(&half.solid)?.iter().map(cost).fold(half.cost(), f64::min);
                }
            }
        }
        let best = trials.into_iter().zip(costs).min_by(|(_, a), (_, b)| a.total_cmp(b));
        Ok(best.map(|(halves, _)| halves))
    }

    /// The halves of `solid` by each plane that is worth a try.
    fn trials(&self, solid: &Solid) -> Result<Vec<[Part; 2]>> {
        let halves_by = |&plane: &Plane| {
            let behind = clip(solid, plane, self.tolerance, self.context)?;
            let in_front = clip(solid, plane.reversed(), self.tolerance, self.context)?;
            Ok(behind.zip(in_front).map(|(behind, in_front)| [behind, in_front].map(|half| self.part(half))))
        };
        let mut planes = principal_planes(&solid.points);
        planes.extend(self.hollow_faces(solid));
        planes.retain(|&plane| crosses(solid, plane, self.tolerance));
        let trials: Vec<Option<[Part; 2]>> = planes.par_iter().map(halves_by).collect::<Result<_>>()?;
        Ok(trials.into_iter().flatten().collect())
    }

    /// The planes of the largest flat areas that have some of the solid in front of them, such as the floor of a cup.
    fn hollow_faces(&self, solid: &Solid) -> Vec<Plane> {
        const COUNT: usize = 3;
        const MOST_TRIED: usize = 12;
        let size = solid.bounds().size();
        let mut areas = std::collections::BTreeMap::new();
        for (points, _) in solid.polygons() {
            let corner = |point: u32| solid.points[point as usize];
            let area: DVec3 =
                points[1..].array_windows().map(|&[b, c]| double_area([points[0], b, c].map(corner))).sum();
            let Some(normal) = area.try_normalize() else { continue };
            let point = corner(points[0]);
            let key = (normal.extend(normal.dot(point - solid.points[0]) / size) * 1e3)
                .round()
                .to_array()
                .map(|lane| lane as i64);
            let (sum, _) = areas.entry(key).or_insert((0.0, Plane { point, normal }));
            *sum += area.length();
        }
        let mut by_area: Vec<(f64, Plane)> = areas.into_values().collect();
        by_area.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let planes = by_area.into_iter().take(MOST_TRIED).map(|(_, plane)| plane);
        planes.filter(|&plane| crosses(solid, plane, 0.01 * size)).take(COUNT).collect()
    }
}

/// Planes through the middle of `points`, across each of their principal axes. Those come from the covariance, by power
/// iteration. A round shape has any two across it, so the planes between those are added.
fn principal_planes(points: &[DVec3]) -> Vec<Plane> {
    const ITERATIONS: usize = 40;
    let mean = points.iter().sum::<DVec3>() / points.len() as f64;
    let covariance: DMat3 = points.iter().map(|&point| outer(point - mean, point - mean)).sum();
    let dominant = |start: DVec3, across: DVec3| {
        let step = |axis: DVec3, _| (covariance * axis).reject_from_normalized(across).normalize_or(axis);
        (0..ITERATIONS).fold(start, step)
    };
    let first = dominant(crate::Rays::SKEW.normalize(), DVec3::ZERO);
    let second = dominant(first.any_orthonormal_vector(), first);
    let third = first.cross(second).normalize_or(DVec3::Y);
    let through_middle = |normal: DVec3| {
        let heights = points.iter().map(|point| (point - mean).dot(normal));
        let middle =
            (heights.clone().fold(f64::INFINITY, f64::min) + heights.fold(f64::NEG_INFINITY, f64::max)) / 2.0;
        Plane { point: mean + normal * middle, normal }
    };
    [first, second, third, (first + second).normalize_or(first), (second + third).normalize_or(second)]
        .map(through_middle)
        .into()
}
