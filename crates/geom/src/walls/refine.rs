//! Subdivides walls, by halving edges round after round. Whether an edge is halved depends on that edge alone, so the
//! triangles around it agree, however many there are.

use flinders_job::{Context, Result};
use flinders_mesh::NONE;
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::complex::{WallTriangle, Walls};
use crate::cancel::try_tabulate;
use crate::solid::cycle::edges_of;

/// Halves each edge that is longer than `shortest`, and for whose ends `must_split` holds, until none is left.
pub(crate) fn refine(
    walls: &mut Walls,
    shortest: f64,
    must_split: impl Fn([DVec3; 2]) -> bool + Sync + Send,
    context: &Context,
) -> Result<()> {
    /// Each round at least halves the edges that it splits.
    const MOST_ROUNDS: usize = 24;
    let key = |[from, to]: [u32; 2]| [from.min(to), from.max(to)];
    // The middle of each edge that has been decided on, or `NONE` if it stays whole.
    let mut middles = FxHashMap::<[u32; 2], u32>::default();
    let mut open = std::mem::take(&mut walls.triangles);
    for _ in 0..MOST_ROUNDS {
        let ends = |points: &[DVec3], edge: [u32; 2]| edge.map(|point| points[point as usize]);
        let mut undecided = Vec::new();
        for (index, triangle) in open.iter().enumerate() {
            context.check_at(index)?;
            for edge in edges_of(triangle.points).map(key) {
                let [from, to] = ends(&walls.points, edge);
                if from.distance_squared(to) > shortest * shortest {
                    middles.entry(edge).or_insert_with(|| {
                        undecided.push(edge);
                        NONE
                    });
                }
            }
        }
        let verdicts = try_tabulate(undecided.len(), context, |index| {
            must_split(ends(&walls.points, undecided[index]))
        })?;
        for (edge, _) in undecided.into_iter().zip(verdicts).filter(|&(_, is_split)| is_split) {
            let [from, to] = ends(&walls.points, edge);
            middles.insert(edge, walls.points.len() as u32);
            walls.points.push(from.midpoint(to));
        }

        let mut next = Vec::new();
        for triangle in open {
            let middle_of =
                |edge: [u32; 2]| middles.get(&key(edge)).copied().filter(|&middle| middle != NONE);
            if edges_of(triangle.points).into_iter().all(|edge| middle_of(edge).is_none()) {
                walls.triangles.push(triangle);
            } else {
                split(triangle.points, &middle_of, &walls.points, &mut |points| {
                    next.push(WallTriangle { points, ..triangle })
                });
            }
        }
        open = next;
        context.limits.check_faces(2 * (open.len() + walls.triangles.len()))?;
        if open.is_empty() {
            break;
        }
    }
    walls.triangles.extend(open);
    walls.triangles.sort_by_key(|triangle| triangle.face);
    Ok(())
}

/// Bisects a triangle at the longest of its edges that have a middle, and then its halves likewise.
fn split(
    points: [u32; 3],
    middle_of: &impl Fn([u32; 2]) -> Option<u32>,
    positions: &[DVec3],
    emit: &mut impl FnMut([u32; 3]),
) {
    let edges = edges_of(points);
    let length = |side: usize| {
        let [from, to] = edges[side];
        positions[from as usize].distance_squared(positions[to as usize])
    };
    let sides = (0..3).filter_map(|side| Some((side, middle_of(edges[side])?)));
    let Some((side, middle)) = sides.max_by(|&(a, _), &(b, _)| length(a).total_cmp(&length(b))) else {
        return emit(points);
    };
    let [from, to] = edges[side];
    let apex = points[(side + 2) % 3];
    split([from, middle, apex], middle_of, positions, emit);
    split([middle, to, apex], middle_of, positions, emit);
}
