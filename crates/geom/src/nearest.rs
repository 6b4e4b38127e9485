//! Closest-point queries between points, segments and triangles.

use flinders_mesh::math::double_area;
use glam::DVec3;

/// The point `share` of the way along a segment, held between its ends. A segment without length has a share of NaN,
/// which gives `from`.
fn clamped_lerp(from: DVec3, to: DVec3, share: f64) -> DVec3 {
    if share > 0.0 { from.lerp(to, share.min(1.0)) } else { from }
}

/// The point of a segment that is nearest to `point`.
fn on_segment(point: DVec3, from: DVec3, to: DVec3) -> DVec3 {
    clamped_lerp(from, to, (point - from).dot(to - from) / from.distance_squared(to))
}

/// Whether `point`, projected onto the triangle's plane, lies in the triangle.
fn projects_inside(point: DVec3, corners @ [a, b, c]: [DVec3; 3]) -> bool {
    let normal = double_area(corners);
    let is_left_of = |from: DVec3, to: DVec3| (to - from).cross(point - from).dot(normal) >= 0.0;
    normal != DVec3::ZERO && is_left_of(a, b) && is_left_of(b, c) && is_left_of(c, a)
}

/// The point of a triangle that is nearest to `point`: its projection if that is inside, or else a point of an edge.
pub(crate) fn on_triangle(point: DVec3, corners @ [a, b, c]: [DVec3; 3]) -> DVec3 {
    if projects_inside(point, corners) {
        return a + (point - a).reject_from_normalized(double_area(corners).normalize_or_zero());
    }
    let nearer = |first: DVec3, second: DVec3| {
        if first.distance_squared(point) <= second.distance_squared(point) { first } else { second }
    };
    nearer(nearer(on_segment(point, a, b), on_segment(point, b, c)), on_segment(point, c, a))
}

/// The distance between the segment `from` to `to` and an edge.
pub(crate) fn segment_to_edge(from: DVec3, to: DVec3, [start, end]: [DVec3; 2]) -> f64 {
    // Seen along its direction the segment is a point, so the search is one for the edge's nearest point to that.
    let direction = (to - from).normalize_or_zero();
    let seen_start = (start - from).reject_from_normalized(direction);
    let seen_end = (end - from).reject_from_normalized(direction);
    let share = -seen_start.dot(seen_end - seen_start) / seen_start.distance_squared(seen_end);
    let on_edge = clamped_lerp(start, end, share);
    on_edge.distance(on_segment(on_edge, from, to))
}

/// The distance between the segment `from` to `to` and a triangle. Unless the segment passes through the triangle, the
/// two are nearest at an end of the segment or on an edge of the triangle.
pub(crate) fn segment_to_triangle(from: DVec3, to: DVec3, corners @ [a, b, c]: [DVec3; 3]) -> f64 {
    let normal = double_area(corners);
    let from_height = (from - a).dot(normal);
    let to_height = (to - a).dot(normal);
    let crosses_plane = from_height * to_height < 0.0;
    if crosses_plane && projects_inside(from.lerp(to, from_height / (from_height - to_height)), corners) {
        return 0.0;
    }
    let at_ends = [from, to].map(|point| point.distance(on_triangle(point, corners)));
    let at_edges = [[a, b], [b, c], [c, a]].map(|edge| segment_to_edge(from, to, edge));
    at_ends.into_iter().chain(at_edges).fold(f64::INFINITY, f64::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_segment_is_as_near_as_its_nearest_step() {
        let random = flinders_value::Random::new(3);
        for case in 0..300 {
            let [from, to, a, b, c] = [0, 1, 2, 3, 4].map(|index| random.with(case).with(index).direction());
            let steps = (0..=1000).map(|step| from.lerp(to, f64::from(step) / 1000.0));
            let distances = steps.map(|point| point.distance(on_triangle(point, [a, b, c])));
            let least = distances.fold(f64::INFINITY, f64::min);
            assert!((segment_to_triangle(from, to, [a, b, c]) - least).abs() < 1e-3, "case {case}");
        }
    }
}
