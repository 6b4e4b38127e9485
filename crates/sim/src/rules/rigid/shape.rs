//! The shapes by which bodies collide, from their centres of mass.

use std::sync::OnceLock;

use flinders_geom::triangle_points;
use flinders_job::{Context, Result, guarded};
use flinders_mesh::math::{double_area, outer};
use flinders_mesh::{Bounds, Mesh, Topology};
use glam::{DMat3, DQuat, DVec3};
use rapier3d_f64::math::Vector;
use rapier3d_f64::parry::shape::{SharedShape, TriMeshFlags};
use rapier3d_f64::parry::transformation::try_convex_hull;
use rapier3d_f64::parry::transformation::vhacd::{VHACD, VHACDParameters};

use super::convert::{ours, their_pose, theirs};
use crate::body::{Body, SHEET};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Hull,
    Parts,
    Box,
    Sphere,
}

impl Form {
    pub const ALL: [Self; 4] = [Self::Hull, Self::Parts, Self::Box, Self::Sphere];

    /// The shape of `body` at `scale`. At scale 1 it is made once.
    pub fn of(self, body: &Body, scale: f64, context: &Context) -> Result<SharedShape> {
        if scale != 1.0 {
            return Ok(self.make(body, scale));
        }
        let count = body.set.builds.len();
        let empty = || Ok(vec![OnceLock::<SharedShape>::new(); count]);
        let known = context.cached(body.set.key.and(self), |_| 4000 * count, empty)?;
        // Making one may wait on the pool, so it is not done inside the lock.
        let shape = known[body.index].get().cloned().unwrap_or_else(|| self.make(body, 1.0));
        Ok(known[body.index].get_or_init(|| shape).clone())
    }

    fn make(self, body: &Body, scale: f64) -> SharedShape {
        let build = body.build().scaled(scale);
        // Contacts cost by the points of a hull, so the more bodies there are, the fewer each gets.
        let budget = (4000 / body.set.builds.len()).clamp(32, 160);
        match self {
            Self::Hull => hull(&build.points, budget),
            Self::Parts => {
                let mesh = body.shape().mesh();
                let parts = parts(
                    triangles(&mesh, body.pivot(), scale),
                    build.volume,
                    body.set.builds.len() <= 8,
                    32,
                );
                let placed = |parts: Vec<SharedShape>| {
                    parts.into_iter().map(|part| (Default::default(), part)).collect()
                };
                parts
                    .map_or_else(|| hull(&build.points, budget), |parts| SharedShape::compound(placed(parts)))
            }
            Self::Box => Frame::of(&build.points).tightest(&build.points).cuboid(),
            Self::Sphere => {
                SharedShape::ball(Bounds::of(build.points.iter().copied()).extent().max_element() / 2.0)
            }
        }
    }
}

/// A box around some points.
struct Frame {
    axes: DMat3,
    /// Along the axes.
    bounds: Bounds,
}

impl Frame {
    fn along(axes: DMat3, points: &[DVec3]) -> Self {
        Self { axes, bounds: Bounds::of(points.iter().map(|&point| axes.transpose() * point)) }
    }

    /// Along the directions in which the points spread most and least.
    fn of(points: &[DVec3]) -> Self {
        let mean = points.iter().sum::<DVec3>() / points.len() as f64;
        let spread = points.iter().map(|&point| outer(point - mean, point - mean)).sum::<DMat3>();
        let eigen = rapier3d_f64::na::Matrix3::from_column_slice(&spread.to_cols_array()).symmetric_eigen();
        let [x, y] = [0, 1].map(|axis| DVec3::from_slice(eigen.eigenvectors.column(axis).as_slice()));
        let axes = DMat3::from_cols(x, y, x.cross(y));
        Self::along(if (axes.determinant() - 1.0).abs() < 1e-6 { axes } else { DMat3::IDENTITY }, points)
    }

    /// This, or the box along the mesh's own axes: a cube spreads alike in all directions.
    fn tightest(self, points: &[DVec3]) -> Self {
        let upright = Self::along(DMat3::IDENTITY, points);
        if upright.extent().element_product() <= self.extent().element_product() { upright } else { self }
    }

    /// The least thickness of a shape in it. A thinner one would slip between others.
    fn least(&self) -> f64 {
        SHEET.clamp(0.004 * self.bounds.size(), 0.04 * self.bounds.size()).max(1e-12)
    }

    fn extent(&self) -> DVec3 {
        self.bounds.extent().max(DVec3::splat(self.least()))
    }

    fn cuboid(&self) -> SharedShape {
        let (half, rotation) = (self.extent() / 2.0, DQuat::from_mat3(&self.axes).normalize());
        let pose = flinders_mesh::Pose { position: self.axes * self.bounds.centre(), rotation, scale: 1.0 };
        SharedShape::compound(vec![(their_pose(&pose), SharedShape::cuboid(half.x, half.y, half.z))])
    }

    fn corners(&self) -> Vec<DVec3> {
        let side = |corner: usize| {
            DVec3::from_array([1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 }))
        };
        (0..8).map(|corner| self.axes * (self.bounds.centre() + self.extent() * side(corner))).collect()
    }
}

fn furthest(points: &[DVec3], way: DVec3) -> DVec3 {
    points.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way))).unwrap_or_default()
}

/// At most `budget` of the points, whose hull comes within `tolerance` of that of all if so few can. From those at
/// the corners of `frame`, it adds the points that lie furthest outside the hull so far.
fn fewer(points: &[DVec3], frame: &Frame, budget: usize, tolerance: f64) -> Option<Vec<DVec3>> {
    let way = |corner: DVec3| {
        frame.axes
            * ((frame.axes.transpose() * corner - frame.bounds.centre()) / frame.extent() / frame.extent())
    };
    let along_axes = (0..3).flat_map(|axis| [frame.axes.col(axis), -frame.axes.col(axis)]);
    let mut chosen: Vec<DVec3> =
        frame.corners().into_iter().map(way).chain(along_axes).map(|way| furthest(points, way)).collect();
    for _ in 0..12 {
        let (corners, faces) =
            try_convex_hull(&chosen.iter().copied().map(theirs).collect::<Vec<_>>()).ok()?;
        chosen = corners.into_iter().map(ours).collect();
        let outside = |face: &[u32; 3]| {
            let corners = face.map(|corner| chosen[corner as usize]);
            let normal = double_area(corners).try_normalize()?;
            Some(furthest(points, normal)).map(|point| ((point - corners[0]).dot(normal), point))
        };
        let mut missed: Vec<_> = faces
            .iter()
            .filter_map(outside)
            .filter(|(gap, point)| *gap > tolerance && !chosen.contains(point))
            .collect();
        missed.sort_by(|a, b| b.0.total_cmp(&a.0));
        missed.dedup_by_key(|missed| missed.1);
        missed.truncate(budget.saturating_sub(chosen.len()).min(chosen.len() / 2));
        if missed.is_empty() {
            break;
        }
        chosen.extend(missed.into_iter().map(|missed| missed.1));
    }
    Some(chosen)
}

fn convex(points: &[DVec3]) -> Option<SharedShape> {
    let points: Vec<Vector> = points.iter().copied().map(theirs).collect();
    let make =
        || try_convex_hull(&points).ok().and_then(|(points, faces)| SharedShape::convex_mesh(points, &faces));
    guarded("the hull", make).ok().flatten()
}

/// The hull of about `budget` of the points. A flat sheet gets a thin one.
fn hull(points: &[DVec3], budget: usize) -> SharedShape {
    let frame = Frame::of(points);
    let mut points = points.to_vec();
    for axis in (0..3).filter(|&axis| frame.bounds.extent()[axis] < frame.least()) {
        let half = frame.axes.col(axis) * frame.least() / 2.0;
        points = points.iter().flat_map(|point| [point - half, point + half]).collect();
    }
    let choose = || fewer(&points, &frame, budget, 0.003 * frame.bounds.size());
    let points = guarded("the hull", choose).ok().flatten().unwrap_or(points);
    convex(&points)
        .or_else(|| convex(&frame.corners()))
        .unwrap_or_else(|| SharedShape::ball(frame.extent().length() / 2.0))
}

fn triangles(mesh: &Mesh, pivot: DVec3, scale: f64) -> (Vec<Vector>, Vec<[u32; 3]>) {
    let places = mesh.positions.iter().map(|point| theirs((point - pivot) * scale));
    (places.collect(), triangle_points(mesh))
}

/// The convex shapes that stand for `mesh`, each of at most `budget` points: its hull, or `as_parts`.
pub fn convex_shapes(mesh: &Mesh, as_parts: bool, budget: usize, context: &Context) -> Result<Vec<Mesh>> {
    context.check()?;
    Ok(convex_now(mesh, as_parts, budget))
}

fn convex_now(mesh: &Mesh, as_parts: bool, budget: usize) -> Vec<Mesh> {
    let (centre, volume) = (mesh.bounds().centre(), flinders_geom::measure::Measures::of(mesh).volume.abs());
    let parts = as_parts.then(|| parts(triangles(mesh, centre, 1.0), volume, true, budget)).flatten();
    let shapes = parts.unwrap_or_else(|| {
        vec![hull(&mesh.positions.iter().map(|point| point - centre).collect::<Vec<_>>(), budget)]
    });
    let as_mesh = |(points, faces): (Vec<Vector>, Vec<[u32; 3]>)| {
        Mesh::new(
            points.into_iter().map(|point| ours(point) + centre).collect(),
            Topology::triangles(faces.into_flattened()),
        )
    };
    shapes
        .iter()
        .filter_map(|shape| shape.as_convex_polyhedron())
        .map(|shape| as_mesh(shape.to_trimesh()))
        .collect()
}

/// A convex decomposition of a body with this `volume`, unless it is convex already.
fn parts(
    (points, faces): (Vec<Vector>, Vec<[u32; 3]>),
    volume: f64,
    is_one_of_few: bool,
    budget: usize,
) -> Option<Vec<SharedShape>> {
    let whole = convex(&points.iter().copied().map(ours).collect::<Vec<_>>())?.mass_properties(1.0).mass();
    if volume > 0.8 * whole {
        return None;
    }
    let (resolution, max_convex_hulls) = if is_one_of_few { (40, 32) } else { (16, 4) };
    let settings = VHACDParameters { resolution, max_convex_hulls, ..VHACDParameters::default() };
    let decompose =
        || VHACD::decompose(&settings, &points, &faces, true).compute_exact_convex_hulls(&points, &faces);
    let part = |(points, _): (Vec<Vector>, _)| {
        let points: Vec<DVec3> = points.into_iter().map(ours).collect();
        (points.len() > 2).then(|| hull(&points, budget))
    };
    let parts: Vec<_> = guarded("the decomposition", decompose).ok()?.into_iter().filter_map(part).collect();
    (!parts.is_empty()).then_some(parts)
}

/// The faces themselves, for what may be concave and is not moved by the solver. Those of a `solid` push outward only.
pub(super) fn surface(mesh: &Mesh, pivot: DVec3, scale: f64, solid: bool) -> Option<SharedShape> {
    let (points, faces) = triangles(mesh, pivot, scale);
    let sides =
        if solid { TriMeshFlags::FIX_INTERNAL_EDGES } else { TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED };
    let flags = sides | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
    guarded("the obstacle", || SharedShape::trimesh_with_flags(points, faces, flags).ok()).ok().flatten()
}
