//! Finds the points at which hulls bear on each other.
//!
//! The library takes them from one face of each hull. A shard's hull has many small faces, so it would stand on one
//! after another, and never stop rocking. Here the points of earlier steps are kept while they still touch (as in
//! Bullet; Coumans, "Contact generation"), and the four that bear best are chosen from old and new.

use std::ops::Range;

use rapier3d_f64::geometry::{Contact, ContactData, ContactManifold, ContactManifoldData};
use rapier3d_f64::math::{Pose, Vector};
use rapier3d_f64::parry::query::details::{
    NormalConstraints, contact_manifolds_composite_shape_shape, contact_manifolds_trimesh_shape_shapes,
};
use rapier3d_f64::parry::query::{
    self, ContactManifoldsWorkspace, DefaultQueryDispatcher as Usual, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, Unsupported,
};
use rapier3d_f64::parry::shape::{PackedFeatureId, Shape, Triangle};

/// Two points are one within this share of the smaller hull's size, and one that has slid further is dropped.
const NEAR: f64 = 0.01;
/// A corner that is more than this many times that behind a triangle is taken to be on its other side.
const DEEPEST: f64 = 10.0;
/// A gap counts against a point this many times as much as its distance from the others counts for it.
const GAP_WEIGHT: f64 = 100.0;

pub(super) struct Contacts;

type Found<T> = Result<T, Unsupported>;

/// The corners of `hull` that lie over `flat`, if that is a plane or a triangle, with a gap within `gaps`. `to_flat`
/// leads from the hull's axes to those of `flat`, and `normal` is the way in which that pushes.
fn corners_over(
    flat: &dyn Shape,
    normal: Vector,
    hull: &[Vector],
    to_flat: &Pose,
    gaps: Range<f64>,
    is_flipped: bool,
) -> Vec<Contact> {
    let triangle = flat
        .as_triangle()
        .filter(|triangle| triangle.normal().is_some_and(|own| own.dot(normal).abs() > 0.999));
    if triangle.is_none() && flat.as_halfspace().is_none() {
        return Vec::new();
    }
    let contact = |&corner: &Vector| {
        let (place, unknown) = (to_flat * corner, PackedFeatureId::UNKNOWN);
        let gap = (place - triangle.map_or(Vector::ZERO, |triangle| triangle.a)).dot(normal);
        let is_inside = |triangle: &Triangle| {
            triangle
                .edges()
                .iter()
                .all(|edge| (edge.b - edge.a).cross(place - edge.a).dot(triangle.scaled_normal()) >= 0.0)
        };
        let counts =
            gap < gaps.end && triangle.is_none_or(|triangle| gap > gaps.start && is_inside(triangle));
        counts.then(|| Contact::flipped(place - normal * gap, corner, unknown, unknown, gap, is_flipped))
    };
    hull.iter().filter_map(contact).collect()
}

/// Up to four of `points`: the deepest, and then each time the one that widens the footing most for its gap.
fn best_four(mut points: Vec<Contact>, normal: Vector, near: f64) -> Vec<Contact> {
    let mut chosen: Vec<Contact> = Vec::with_capacity(4);
    while chosen.len() < 4 {
        let widening = |point: Vector| {
            let from = |at: usize| (point - chosen[at].local_p1).reject_from_normalized(normal);
            let beside = |a: usize, b: usize| from(a).cross(from(b)).dot(normal) / from(a).distance(from(b));
            match chosen.len() {
                0 => near,
                1 => from(0).length(),
                2 => beside(0, 1).abs().max(0.1 * from(0).length().min(from(1).length())),
                _ => {
                    let sides = [beside(0, 1), beside(1, 2), beside(2, 0)];
                    sides
                        .map(|side| -side * sides.iter().sum::<f64>().signum())
                        .into_iter()
                        .fold(0.0, f64::max)
                }
            }
        };
        // A point that bears already is preferred, so that the choice does not flicker.
        let score = |point: &Contact| {
            let reach = widening(point.local_p1);
            let bonus = if point.data.impulse > 0.0 && !chosen.is_empty() { 2.0 } else { 1.0 };
            (reach > 0.1 * near && chosen.iter().all(|other| other.local_p1.distance(point.local_p1) >= near))
                .then_some(reach * bonus - GAP_WEIGHT * point.dist)
        };
        let scores = points.iter().enumerate().filter_map(|(at, point)| Some((at, score(point)?)));
        let Some((best, _)) = scores.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        chosen.push(points.swap_remove(best));
    }
    chosen
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Contacts {
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f64,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Found<()> {
        match (first.as_composite_shape(), second.as_composite_shape()) {
            (Some(a), Some(b)) => query::details::contact_manifolds_composite_shape_composite_shape(
                self, pos12, a, b, prediction, manifolds, workspace,
            ),
            _ if first.as_trimesh().or(second.as_trimesh()).is_some() => {
                contact_manifolds_trimesh_shape_shapes(
                    self, pos12, first, second, prediction, manifolds, workspace,
                )
            }
            (Some(parts), _) => contact_manifolds_composite_shape_shape(
                self, pos12, parts, second, prediction, manifolds, workspace, false,
            ),
            (_, Some(parts)) => contact_manifolds_composite_shape_shape(
                self,
                &pos12.inverse(),
                parts,
                first,
                prediction,
                manifolds,
                workspace,
                true,
            ),
            (None, None) => {
                manifolds.resize_with(1, ContactManifold::new);
                self.contact_manifold_convex_convex(
                    pos12,
                    first,
                    second,
                    None,
                    None,
                    prediction,
                    &mut manifolds[0],
                )?
            }
        }
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        limits1: Option<&dyn NormalConstraints>,
        limits2: Option<&dyn NormalConstraints>,
        prediction: f64,
        manifold: &mut ContactManifold,
    ) -> Found<()> {
        let hulls = [first, second].map(|shape| shape.as_convex_polyhedron().map(|hull| hull.points()));
        let usual = |manifold: &mut _| {
            Usual.contact_manifold_convex_convex(pos12, first, second, limits1, limits2, prediction, manifold)
        };
        let size = hulls
            .iter()
            .flatten()
            .map(|hull| hull.iter().map(|corner| corner.distance_squared(hull[0])).fold(0.0, f64::max).sqrt())
            .reduce(f64::min);
        let Some(near) =
            size.filter(|_| first.as_ball().or(second.as_ball()).is_none()).map(|size| NEAR * size)
        else {
            return usual(manifold);
        };
        let old = std::mem::take(&mut manifold.points);
        usual(manifold)?;
        let (normal, mut points) = (manifold.local_n1, std::mem::take(&mut manifold.points));
        let gaps = -DEEPEST * near..prediction;
        points.extend(match hulls {
            [None, Some(hull)] => corners_over(first, normal, hull, pos12, gaps, false),
            [Some(hull), None] => corners_over(second, manifold.local_n2, hull, &pos12.inverse(), gaps, true),
            _ => Vec::new(),
        });
        if points.is_empty() {
            return Ok(());
        }
        // A point rides on the shape that has a corner there, and so stays put on one of the two.
        let apart =
            |a: &Contact, b: &Contact| a.local_p1.distance(b.local_p1).min(a.local_p2.distance(b.local_p2));
        let mut kept = Vec::new();
        for mut point in old {
            let offset = pos12 * point.local_p2 - point.local_p1;
            point.dist = offset.dot(normal);
            let mut is_found_again = false;
            for same in points.iter_mut().filter(|new| apart(new, &point) < near) {
                is_found_again = true;
                same.data = if same.data.impulse <= point.data.impulse { point.data } else { same.data };
            }
            if !is_found_again
                && point.dist <= prediction
                && offset.reject_from_normalized(normal).length() < near
            {
                kept.push(point);
            }
        }
        points.extend(kept);
        manifold.points = best_four(points, normal, near);
        Ok(())
    }
}

/// The solver asks for none of these.
impl QueryDispatcher for Contacts {
    fn intersection_test(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape) -> Found<query::ShapeIntersection> {
        Err(Unsupported)
    }

    fn distance(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape) -> Found<query::ShapeDistance> {
        Err(Unsupported)
    }

    fn contact(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape, _: f64) -> Found<Option<query::Contact>> {
        Err(Unsupported)
    }

    fn closest_points(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape, _: f64) -> Found<query::ClosestPoints> {
        Err(Unsupported)
    }

    fn cast_shapes(
        &self,
        _: &Pose,
        _: Vector,
        _: &dyn Shape,
        _: &dyn Shape,
        _: ShapeCastOptions,
    ) -> Found<Option<ShapeCastHit>> {
        Err(Unsupported)
    }

    fn cast_shapes_nonlinear(
        &self,
        _: &NonlinearRigidMotion,
        _: &dyn Shape,
        _: &NonlinearRigidMotion,
        _: &dyn Shape,
        _: f64,
        _: f64,
        _: bool,
    ) -> Found<Option<ShapeCastHit>> {
        Err(Unsupported)
    }
}
