//! The nearest points of segments and triangles.

use flinders_mesh::math::double_area;
use glam::DVec3;

fn on_segment(point: DVec3, from: DVec3, to: DVec3) -> DVec3 {
    let share = (point - from).dot(to - from) / from.distance_squared(to);
    if share > 0.0 { from.lerp(to, share.min(1.0)) } else { from }
}

/// Whether `point` lies over or under the triangle.
fn is_over(point: DVec3, corners @ [a, b, c]: [DVec3; 3]) -> bool {
    let normal = double_area(corners);
    let is_left = |(from, to): (DVec3, DVec3)| (to - from).cross(point - from).dot(normal) >= 0.0;
    normal != DVec3::ZERO && [(a, b), (b, c), (c, a)].into_iter().all(is_left)
}

/// The point of a triangle that is nearest to `point`.
pub(crate) fn on_triangle(point: DVec3, corners @ [a, b, c]: [DVec3; 3]) -> DVec3 {
    if is_over(point, corners) {
        return a + (point - a).reject_from_normalized(double_area(corners).normalize_or_zero());
    }
    let nearer =
        |x: DVec3, y: DVec3| if x.distance_squared(point) <= y.distance_squared(point) { x } else { y };
    nearer(nearer(on_segment(point, a, b), on_segment(point, b, c)), on_segment(point, c, a))
}

/// How near the segment `from` to `to` comes to a triangle.
pub(crate) fn segment_to_triangle(from: DVec3, to: DVec3, corners @ [a, b, c]: [DVec3; 3]) -> f64 {
    let [start, end] = [from, to].map(|point| (point - a).dot(double_area(corners)));
    if start * end < 0.0 && is_over(from.lerp(to, start / (start - end)), corners) {
        return 0.0;
    }
    let ends = [from, to].map(|point| point.distance(on_triangle(point, corners)));
    let edges = [(a, b), (b, c), (c, a)].map(|(p, q)| {
        // Seen along the segment it is a point, and the edge's nearest point is the nearest to that.
        let flat = |point: DVec3| (point - from).reject_from_normalized((to - from).normalize_or_zero());
        let share = -flat(p).dot(flat(q) - flat(p)) / flat(p).distance_squared(flat(q));
        let on_edge = if share > 0.0 { p.lerp(q, share.min(1.0)) } else { p };
        on_edge.distance(on_segment(on_edge, from, to))
    });
    ends.into_iter().chain(edges).fold(f64::INFINITY, f64::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_segment_is_as_near_as_its_nearest_step() {
        let random = flinders_value::Random::new(3);
        for case in 0..300 {
            let [from, to, a, b, c] = [0, 1, 2, 3, 4].map(|at| random.with(case).with(at).direction());
            let steps = (0..=1000).map(|step| from.lerp(to, f64::from(step) / 1000.0));
            let least = steps.map(|at| at.distance(on_triangle(at, [a, b, c]))).fold(f64::INFINITY, f64::min);
            assert!((segment_to_triangle(from, to, [a, b, c]) - least).abs() < 1e-3, "case {case}");
        }
    }
}
