//! Convex hulls of few points, and oriented boxes.
//!
//! The cost of a contact grows with a hull's points, so a hull is simplified greedily: it starts from a few extreme
//! points, and adds those that lie furthest outside until it is close enough or has used its budget.

use flinders_fracture::SHEET_THICKNESS;
use flinders_job::guarded;
use flinders_mesh::math::{double_area, outer};
use flinders_mesh::{Bounds, Pose};
use glam::{DMat3, DQuat, DVec3};
use rapier3d_f64::math::Vector;
use rapier3d_f64::parry::shape::SharedShape;
use rapier3d_f64::parry::transformation::try_convex_hull;

use super::convert::{from_rapier, pose_to_rapier, to_rapier};

/// A simplified hull may leave out points that are within this share of its size.
const TOLERANCE: f64 = 0.003;
const MOST_ROUNDS: usize = 12;

/// A box around some points.
pub(super) struct OrientedBox {
    axes: DMat3,
    /// In the coordinates of the axes.
    bounds: Bounds,
}

impl OrientedBox {
    fn along(axes: DMat3, points: &[DVec3]) -> Self {
        Self { axes, bounds: Bounds::of(points.iter().map(|&point| axes.transpose() * point)) }
    }

    /// Along the principal components: the eigenvectors of the points' covariance.
    fn principal(points: &[DVec3]) -> Self {
        let mean = points.iter().sum::<DVec3>() / points.len() as f64;
        let covariance = points.iter().map(|&point| outer(point - mean, point - mean)).sum::<DMat3>();
        let eigen =
            rapier3d_f64::na::Matrix3::from_column_slice(&covariance.to_cols_array()).symmetric_eigen();
        let [x, y] = [0, 1].map(|axis| DVec3::from_slice(eigen.eigenvectors.column(axis).as_slice()));
        let axes = DMat3::from_cols(x, y, x.cross(y));
        let is_a_rotation = (axes.determinant() - 1.0).abs() < 1e-6;
        Self::along(if is_a_rotation { axes } else { DMat3::IDENTITY }, points)
    }

    /// The smaller of the principal box and the one along the points' own axes. A cube has no principal axes.
    pub fn tightest(points: &[DVec3]) -> Self {
        let principal = Self::principal(points);
        let aligned = Self::along(DMat3::IDENTITY, points);
        if aligned.extent().element_product() <= principal.extent().element_product() {
            aligned
        } else {
            principal
        }
    }

    /// The least thickness of a shape in it. A thinner one would slip between others.
    fn least_thickness(&self) -> f64 {
        SHEET_THICKNESS.clamp(0.004 * self.bounds.size(), 0.04 * self.bounds.size()).max(1e-12)
    }

    fn extent(&self) -> DVec3 {
        self.bounds.extent().max(DVec3::splat(self.least_thickness()))
    }

    pub fn shape(&self) -> SharedShape {
        let half = self.extent() / 2.0;
        let rotation = DQuat::from_mat3(&self.axes).normalize();
        let pose = Pose { position: self.axes * self.bounds.centre(), rotation, scale: 1.0 };
        SharedShape::compound(vec![(pose_to_rapier(&pose), SharedShape::cuboid(half.x, half.y, half.z))])
    }

    fn corners(&self) -> Vec<DVec3> {
        let offset = |corner: usize| {
            DVec3::from_array([1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 }))
        };
        (0..8).map(|corner| self.axes * (self.bounds.centre() + self.extent() * offset(corner))).collect()
    }

    /// Fourteen directions: towards the corners, as if the box were a cube, and along the axes.
    fn probe_directions(&self) -> impl Iterator<Item = DVec3> {
        let towards = |corner: DVec3| {
            self.axes
                * ((self.axes.transpose() * corner - self.bounds.centre()) / self.extent() / self.extent())
        };
        let along_axes = (0..3).flat_map(|axis| [self.axes.col(axis), -self.axes.col(axis)]);
        self.corners().into_iter().map(towards).chain(along_axes)
    }
}

/// The hull of about `budget` of the points. A flat sheet gets a thin one, and what has no hull at all, a ball.
pub(super) fn simplified_hull(points: &[DVec3], budget: usize) -> SharedShape {
    let frame = OrientedBox::principal(points);
    let mut points = points.to_vec();
    for axis in 0..3 {
        if frame.bounds.extent()[axis] < frame.least_thickness() {
            let half = frame.axes.col(axis) * frame.least_thickness() / 2.0;
            points = points.iter().flat_map(|point| [point - half, point + half]).collect();
        }
    }
    if let Ok(Some(chosen)) = guarded("the hull", || choose_points(&points, &frame, budget)) {
        points = chosen;
    }
    exact_hull(&points)
        .or_else(|| exact_hull(&frame.corners()))
        .unwrap_or_else(|| SharedShape::ball(frame.extent().length() / 2.0))
}

/// None for points that span no volume.
fn exact_hull(points: &[DVec3]) -> Option<SharedShape> {
    let points: Vec<Vector> = points.iter().copied().map(to_rapier).collect();
    let make = || {
        let (corners, faces) = try_convex_hull(&points).ok()?;
        SharedShape::convex_mesh(corners, &faces)
    };
    guarded("the hull", make).ok().flatten()
}

/// The support point: the one that lies furthest in `direction`.
fn support(points: &[DVec3], direction: DVec3) -> DVec3 {
    let mut furthest = DVec3::ZERO;
    let mut reach = f64::NEG_INFINITY;
    for &point in points {
        let height = point.dot(direction);
        if height >= reach {
            furthest = point;
            reach = height;
        }
    }
    furthest
}

/// A point that a face of the hull so far leaves out.
struct Outlier {
    point: DVec3,
    distance: f64,
}

/// At most `budget` of the points, whose hull comes within the tolerance of that of all if so few can.
fn choose_points(points: &[DVec3], frame: &OrientedBox, budget: usize) -> Option<Vec<DVec3>> {
    let tolerance = TOLERANCE * frame.bounds.size();
    let mut chosen: Vec<DVec3> =
        frame.probe_directions().map(|direction| support(points, direction)).collect();
    for _ in 0..MOST_ROUNDS {
        let (corners, faces) =
            try_convex_hull(&chosen.iter().copied().map(to_rapier).collect::<Vec<_>>()).ok()?;
        chosen = corners.into_iter().map(from_rapier).collect();

        let mut outliers = Vec::new();
        for face in faces {
            let triangle = face.map(|corner| chosen[corner as usize]);
            let Some(normal) = double_area(triangle).try_normalize() else { continue };
            let point = support(points, normal);
            let distance = (point - triangle[0]).dot(normal);
            if distance > tolerance && !chosen.contains(&point) {
                outliers.push(Outlier { point, distance });
            }
        }
        outliers.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        outliers.dedup_by_key(|outlier| outlier.point);
        // The hull grows by at most half in a round, since each point that is added brings others inside.
        outliers.truncate(budget.saturating_sub(chosen.len()).min(chosen.len() / 2));
        if outliers.is_empty() {
            break;
        }
        chosen.extend(outliers.into_iter().map(|outlier| outlier.point));
    }
    Some(chosen)
}
