//! Rids a closed surface of triangles without area, and makes it manifold. Each step leaves it closed.

use flinders_mesh::NONE;
use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::Sets;
use crate::cut::{Surface, fans, next, part_double_edges};
use crate::edges::edges;

/// Its points, and a tag that it keeps through all changes.
pub(super) type Tagged = ([u32; 3], u32);

/// Turned so that its longest edge comes first; with its height over that edge.
fn upright(triangle: [u32; 3], points: &[DVec3]) -> ([u32; 3], f64) {
    let [a, b, c] = triangle.map(|point| points[point as usize]);
    let lengths = DVec3::new(a.distance_squared(b), b.distance_squared(c), c.distance_squared(a));
    let height = ((b - a).cross(c - a).length_squared() / lengths.max_element()).sqrt();
    ([0, 1, 2].map(|k| triangle[(lengths.max_position() + k) % 3]), if height > 0.0 { height } else { 0.0 })
}

/// Makes each pair of points one. Triangles that collapse go, and so do two that lie back to back.
fn join(triangles: &mut Vec<Tagged>, pairs: &[[u32; 2]], point_count: usize) {
    let sets = Sets::new(point_count);
    pairs.iter().for_each(|&[a, b]| sets.join(a, b));
    let mut unmatched = FxHashMap::<[u32; 3], usize>::default();
    for at in 0..triangles.len() {
        let points = triangles[at].0.map(|point| sets.root(point));
        let least = (0..3).min_by_key(|&k| points[k]).unwrap_or(0);
        let [a, b, c] = [0, 1, 2].map(|k| points[(least + k) % 3]);
        triangles[at].0 = points;
        match unmatched.remove(&[a, c, b]) {
            Some(back) => [at, back].into_iter().for_each(|gone| triangles[gone].0 = [NONE; 3]),
            None => _ = unmatched.insert([a, b, c], at),
        }
    }
    triangles.retain(|([a, b, c], _)| a != b && b != c && c != a);
}

/// A flat triangle's middle corner lies on its longest edge, so it can split the neighbour there, and go itself.
fn flip(triangles: &mut [Tagged], flat: &[usize], points: &[DVec3], tolerance: f64) -> bool {
    let mut owners = FxHashMap::default();
    for (at, &([a, b, c], _)) in triangles.iter().enumerate() {
        owners.extend([([a, b], (at, c)), ([b, c], (at, a)), ([c, a], (at, b))]);
    }
    let mut is_changed = vec![false; triangles.len()];
    for &own in flat {
        let [a, b, c] = upright(triangles[own].0, points).0;
        let Some(&(other, apex)) =
            owners.get(&[b, a]).filter(|other| !is_changed[own] && !is_changed[other.0])
        else {
            continue;
        };
        // A flat neighbour with a longer edge goes first, or the two could flip for ever.
        let (theirs, height) = upright(triangles[other].0, points);
        if height > tolerance || theirs[..2] == [b, a] {
            let tag = triangles[other].1;
            (triangles[own], triangles[other]) = (([c, a, apex], tag), ([b, c, apex], tag));
            (is_changed[own], is_changed[other]) = (true, true);
        }
    }
    is_changed.contains(&true)
}

/// Joins the `equal` points, and removes the triangles that are no higher than `tolerance`.
pub(super) fn remove_slivers(
    triangles: &mut Vec<Tagged>,
    mut equal: Vec<[u32; 2]>,
    points: &[DVec3],
    tolerance: f64,
) {
    const MOST_ROUNDS: usize = 40;
    equal.retain(|[a, b]| a != b);
    for round in 0..MOST_ROUNDS {
        if round > 0 || !equal.is_empty() {
            join(triangles, &std::mem::take(&mut equal), points.len());
        }
        let flat: Vec<usize> =
            (0..triangles.len()).filter(|&at| upright(triangles[at].0, points).1 <= tolerance).collect();
        let sides =
            flat.iter().flat_map(|&at| [0, 1, 2].map(|k| [triangles[at].0[k], triangles[at].0[(k + 1) % 3]]));
        equal.extend(
            sides.filter(|&[a, b]| points[a as usize].distance(points[b as usize]) <= 3.0 * tolerance),
        );
        if flat.is_empty() || (equal.is_empty() && !flip(triangles, &flat, points, tolerance)) {
            return;
        }
    }
    join(triangles, &equal, points.len());
}

/// Pairs the triangles along each edge, and gives each fan its own point. The tags become the surface's origins.
pub(super) fn manifold(triangles: &[Tagged], points: &[DVec3]) -> Surface {
    let point = |corner: usize| triangles[corner / 3].0[corner % 3];
    let mut twins = vec![NONE; 3 * triangles.len()];
    let mut is_plain = true;
    for halves in edges(points.len(), twins.len(), |half| [point(half), point(next(half))]).iter() {
        if let [a, b] = *halves {
            (twins[a as usize], twins[b as usize]) = (b, a);
            continue;
        }
        is_plain = false;
        // Where lumps touch along an edge, each face is joined to the next that its own inside reaches.
        let [from, to] =
            [halves[0] as usize, next(halves[0] as usize)].map(|corner| points[point(corner) as usize]);
        let axis = (to - from).normalize_or_zero();
        let wing = |half: u32| {
            (points[point(next(next(half as usize))) as usize] - from).reject_from_normalized(axis)
        };
        let (forward, mut backward): (Vec<u32>, Vec<u32>) =
            halves.iter().partition(|&&half| point(half as usize) == point(halves[0] as usize));
        for half in forward {
            let turn = |other: u32| {
                libm::atan2(-wing(half).cross(wing(other)).dot(axis), wing(half).dot(wing(other)))
                    .rem_euclid(std::f64::consts::TAU)
            };
            if let Some(nearest) =
                (0..backward.len()).min_by(|&a, &b| turn(backward[a]).total_cmp(&turn(backward[b])))
            {
                let twin = backward.swap_remove(nearest);
                (twins[half as usize], twins[twin as usize]) = (twin, half);
            }
        }
    }
    let (fan_of, firsts) = fans(&twins);
    let surface = Surface {
        positions: firsts.iter().map(|&corner| points[point(corner as usize) as usize]).collect(),
        blends: Vec::new(),
        triangles: fan_of.as_chunks().0.to_vec(),
        twins,
        origins: triangles.iter().map(|triangle| triangle.1).collect(),
    };
    if is_plain { surface } else { part_double_edges(surface) }
}
