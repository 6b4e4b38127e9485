//! Persistent contact manifolds: finds the points at which hulls bear on each other.
//!
//! The library takes them from one face of each hull. A shard's hull has many small faces, so it would stand on one
//! after another, and never stop rocking. Here the points of earlier steps are kept while they still touch (as in
//! Bullet; Coumans, "Contact generation"), and the four that bear best are chosen from old and new.

use rapier3d_f64::geometry::{Contact, ContactData, ContactManifold, ContactManifoldData};
use rapier3d_f64::math::{Pose, Vector};
use rapier3d_f64::parry::query::details::{
    NormalConstraints, contact_manifolds_composite_shape_shape, contact_manifolds_trimesh_shape_shapes,
};
use rapier3d_f64::parry::query::{
    self, ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion, PersistentQueryDispatcher,
    QueryDispatcher, ShapeCastHit, ShapeCastOptions, Unsupported,
};
use rapier3d_f64::parry::shape::{PackedFeatureId, Shape, Triangle};

/// Two points are one within this share of the smaller hull's size, and one that has slid further is dropped.
const NEAR: f64 = 0.01;
/// A corner that is more than this many times that behind a triangle is taken to be on its other side.
const DEEPEST: f64 = 10.0;
/// A gap counts against a point this many times as much as its distance from the others counts for it.
const GAP_WEIGHT: f64 = 100.0;

pub(super) struct PersistentContacts;

type QueryResult<T> = Result<T, Unsupported>;

/// A hull that lies against another shape, in that shape's axes.
struct HullAgainst<'a> {
    corners: &'a [Vector],
    /// From the hull's axes to the other shape's.
    pose: Pose,
    /// The way in which the other shape pushes.
    normal: Vector,
    /// The hull is the first shape of the pair.
    is_first: bool,
}

impl HullAgainst<'_> {
    /// A contact for each corner that is over `flat`, if that is a plane or a triangle that faces it. A corner counts
    /// from `prediction` in front of it to `deepest` behind a triangle.
    fn corner_contacts(&self, flat: &dyn Shape, deepest: f64, prediction: f64) -> Vec<Contact> {
        let faces_the_hull =
            |triangle: &&Triangle| triangle.normal().is_some_and(|own| own.dot(self.normal).abs() > 0.999);
        let triangle = flat.as_triangle().filter(faces_the_hull);
        if triangle.is_none() && flat.as_halfspace().is_none() {
            return Vec::new();
        }
        let origin = triangle.map_or(Vector::ZERO, |triangle| triangle.a);
        // Most corners are far off, and one product in the hull's own axes shows that.
        let own_normal = self.pose.rotation.inverse() * self.normal;
        let far = 2.0 * prediction + (origin - self.pose.translation).dot(self.normal);
        let mut contacts = Vec::new();
        for &corner in self.corners.iter().filter(|corner| corner.dot(own_normal) < far) {
            let point = self.pose * corner;
            let gap = (point - origin).dot(self.normal);
            if gap < prediction && triangle.is_none_or(|triangle| gap > -deepest && is_over(triangle, point))
            {
                let feature = PackedFeatureId::UNKNOWN;
                contacts.push(Contact::flipped(
                    point - self.normal * gap,
                    corner,
                    feature,
                    feature,
                    gap,
                    self.is_first,
                ));
            }
        }
        contacts
    }
}

/// Whether `point`, projected along the normal, falls in `triangle`.
fn is_over(triangle: &Triangle, point: Vector) -> bool {
    triangle
        .edges()
        .iter()
        .all(|edge| (edge.b - edge.a).cross(point - edge.a).dot(triangle.scaled_normal()) >= 0.0)
}

/// The distance from a hull's first corner to its furthest.
fn hull_size(corners: &[Vector]) -> f64 {
    corners.iter().map(|corner| corner.distance_squared(corners[0])).fold(0.0, f64::max).sqrt()
}

/// Adds to the new `points` those of the last step that still touch. A new point that is an old one found again
/// takes its impulse, as a warm start.
fn keep_old_points(
    points: &mut Vec<Contact>,
    old: Vec<Contact>,
    pos12: &Pose,
    normal: Vector,
    near: f64,
    prediction: f64,
) {
    // A point rides on the shape that has a corner there, and so stays put on one of the two.
    let distance =
        |a: &Contact, b: &Contact| a.local_p1.distance(b.local_p1).min(a.local_p2.distance(b.local_p2));
    let new_count = points.len();
    for mut old_point in old {
        let mut is_found_again = false;
        for same in points[..new_count].iter_mut().filter(|new| distance(new, &old_point) < near) {
            is_found_again = true;
            if same.data.impulse <= old_point.data.impulse {
                same.data = old_point.data;
            }
        }
        let offset = pos12 * old_point.local_p2 - old_point.local_p1;
        old_point.dist = offset.dot(normal);
        let still_touches =
            old_point.dist <= prediction && offset.reject_from_normalized(normal).length() < near;
        if still_touches && !is_found_again {
            points.push(old_point);
        }
    }
}

/// Contact reduction. Takes up to four of `points`: the deepest, and then each time the one that widens the support
/// polygon most for its gap.
fn best_four(mut points: Vec<Contact>, normal: Vector, near: f64) -> Vec<Contact> {
    let mut chosen: Vec<Contact> = Vec::with_capacity(4);
    while chosen.len() < 4 {
        let score = |point: &Contact| {
            let widening = widening(&chosen, point.local_p1, normal).unwrap_or(near);
            let is_distinct = || chosen.iter().all(|other| other.local_p1.distance(point.local_p1) >= near);
            // A point that bears already is preferred, so that the choice does not flicker.
            let bonus = if point.data.impulse > 0.0 && !chosen.is_empty() { 2.0 } else { 1.0 };
            (widening > 0.1 * near && is_distinct()).then_some(widening * bonus - GAP_WEIGHT * point.dist)
        };
        let scores = points.iter().enumerate().filter_map(|(index, point)| Some((index, score(point)?)));
        let Some((best, _)) = scores.max_by(|(_, a), (_, b)| a.total_cmp(b)) else { break };
        chosen.push(points.swap_remove(best));
    }
    chosen
}

/// How far `point` lies from the point, the line or the triangle of those `chosen` so far, seen along `normal`.
fn widening(chosen: &[Contact], point: Vector, normal: Vector) -> Option<f64> {
    let from = |index: usize| (point - chosen[index].local_p1).reject_from_normalized(normal);
    // The signed distance from the line through two of them.
    let beside = |a: usize, b: usize| from(a).cross(from(b)).dot(normal) / from(a).distance(from(b));
    match chosen.len() {
        0 => None,
        1 => Some(from(0).length()),
        2 => Some(beside(0, 1).abs().max(0.1 * from(0).length().min(from(1).length()))),
        _ => {
            let distances = [beside(0, 1), beside(1, 2), beside(2, 0)];
            let winding = distances.iter().sum::<f64>().signum();
            Some(distances.into_iter().map(|distance| -distance * winding).fold(0.0, f64::max))
        }
    }
}

/// The names of the arguments are parry's: `pos12` leads from the second shape's axes to the first's, and contacts
/// count from a gap of `prediction`.
impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for PersistentContacts {
    /// Takes compounds and meshes apart, so that their convex parts come to the method below.
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f64,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> QueryResult<()> {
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
    ) -> QueryResult<()> {
        let ask_library = |manifold: &mut ContactManifold| {
            DefaultQueryDispatcher
                .contact_manifold_convex_convex(pos12, first, second, limits1, limits2, prediction, manifold)
        };
        let hulls = [first, second].map(|shape| shape.as_convex_polyhedron().map(|hull| hull.points()));
        let has_a_ball = first.as_ball().is_some() || second.as_ball().is_some();
        if has_a_ball || hulls.iter().all(Option::is_none) {
            return ask_library(manifold);
        }

        let old = std::mem::take(&mut manifold.points);
        ask_library(manifold)?;
        if manifold.points.is_empty() && hulls.iter().all(Option::is_some) {
            return Ok(());
        }
        let near = NEAR * hulls.into_iter().flatten().map(hull_size).fold(f64::INFINITY, f64::min);
        let normal = manifold.local_n1;
        let mut points = std::mem::take(&mut manifold.points);
        match hulls {
            [None, Some(corners)] => {
                let hull = HullAgainst { corners, pose: *pos12, normal, is_first: false };
                points.extend(hull.corner_contacts(first, DEEPEST * near, prediction));
            }
            [Some(corners), None] => {
                let hull =
                    HullAgainst { corners, pose: pos12.inverse(), normal: manifold.local_n2, is_first: true };
                points.extend(hull.corner_contacts(second, DEEPEST * near, prediction));
            }
            [Some(_), Some(_)] | [None, None] => {}
        }
        if !points.is_empty() {
            keep_old_points(&mut points, old, pos12, normal, near, prediction);
            manifold.points = best_four(points, normal, near);
        }
        Ok(())
    }
}

/// The solver asks for none of these.
impl QueryDispatcher for PersistentContacts {
    fn intersection_test(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
    ) -> QueryResult<query::ShapeIntersection> {
        Err(Unsupported)
    }

    fn distance(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape) -> QueryResult<query::ShapeDistance> {
        Err(Unsupported)
    }

    fn contact(&self, _: &Pose, _: &dyn Shape, _: &dyn Shape, _: f64) -> QueryResult<Option<query::Contact>> {
        Err(Unsupported)
    }

    fn closest_points(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: f64,
    ) -> QueryResult<query::ClosestPoints> {
        Err(Unsupported)
    }

    fn cast_shapes(
        &self,
        _: &Pose,
        _: Vector,
        _: &dyn Shape,
        _: &dyn Shape,
        _: ShapeCastOptions,
    ) -> QueryResult<Option<ShapeCastHit>> {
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
    ) -> QueryResult<Option<ShapeCastHit>> {
        Err(Unsupported)
    }
}
