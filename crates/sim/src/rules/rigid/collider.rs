//! The shapes by which bodies collide. Each has its body's centre of mass at the origin.

use std::sync::OnceLock;

use flinders_fracture::Body;
use flinders_geom::triangle_points;
use flinders_job::{Context, Result, guarded};
use flinders_mesh::{Bounds, Mesh, Topology};
use flinders_value::{Choice, choice};
use glam::DVec3;
use rapier3d_f64::parry::shape::{SharedShape, TriMeshFlags};

use super::convert::{from_rapier, to_rapier};
use super::hull::{OrientedBox, simplified_hull};
use super::parts::{ConvexParts, MOST_PARTS, note_coarse_parts};

/// The points that the hulls of one set of bodies share, and the least and the most that one hull gets.
const POINTS_OF_A_SET: usize = 4000;
const LEAST_POINTS: usize = 32;
const MOST_POINTS: usize = 160;
/// In a set of no more bodies than this, each may get the most convex parts. Otherwise it gets only a few.
const FEW_BODIES: usize = 8;
const FEW_PARTS: usize = 6;
/// About what a shape takes in the cache.
const SHAPE_BYTES: usize = 4000;

choice! {
    /// What stands for a body in collisions.
    pub enum ColliderShape {
        Hull = ("hull", "Hull"),
        Parts = ("parts", "Convex parts"),
        Box = ("box", "Box"),
        Sphere = ("sphere", "Sphere"),
    }
}

#[derive(Clone)]
struct Collider {
    shape: SharedShape,
    /// See [`ConvexParts::is_coarse`].
    is_coarse: bool,
}

impl ColliderShape {
    /// The shape of `body` at `scale`.
    pub(super) fn of(self, body: &Body, scale: f64, context: &Context) -> Result<SharedShape> {
        let collider = self.find_or_make(body, scale, context)?;
        if collider.is_coarse {
            note_coarse_parts(context);
        }
        Ok(collider.shape)
    }

    /// At scale 1 it is made once.
    fn find_or_make(self, body: &Body, scale: f64, context: &Context) -> Result<Collider> {
        context.check()?;
        if scale != 1.0 {
            return self.make(body, scale, context);
        }
        let count = body.set.len();
        let key = body.set.key.with(("colliders", self.name()));
        let slots =
            context.cached(key, |_| SHAPE_BYTES * count, || Ok(vec![OnceLock::<Collider>::new(); count]))?;
        let slot = &slots[body.index];
        if let Some(known) = slot.get() {
            return Ok(known.clone());
        }
        // Making one may wait on the pool, so it is not done inside the slot's lock.
        let shape = self.make(body, 1.0, context)?;
        Ok(slot.get_or_init(|| shape).clone())
    }

    fn make(self, body: &Body, scale: f64, context: &Context) -> Result<Collider> {
        let properties = body.properties().scaled(scale);
        let points = &properties.points;
        let budget = (POINTS_OF_A_SET / body.set.len()).clamp(LEAST_POINTS, MOST_POINTS);
        let mut is_coarse = false;
        let shape = match self {
            Self::Hull => simplified_hull(points, budget),
            Self::Parts => {
                let most_parts = if body.set.len() <= FEW_BODIES { MOST_PARTS } else { FEW_PARTS };
                let place = |point: DVec3| (point - body.pivot()) * scale;
                let parts = ConvexParts::of(&body.shape().mesh(), place, most_parts, LEAST_POINTS, context)?;
                is_coarse = parts.is_coarse;
                let parts = parts.hulls;
                if parts.is_empty() {
                    simplified_hull(points, budget)
                } else {
                    SharedShape::compound(parts.into_iter().map(|part| (Default::default(), part)).collect())
                }
            }
            Self::Box => OrientedBox::tightest(points).shape(),
            Self::Sphere => {
                SharedShape::ball(Bounds::of(points.iter().copied()).extent().max_element() / 2.0)
            }
        };
        Ok(Collider { shape, is_coarse })
    }
}

/// Convex meshes of at most `budget` points that stand for `mesh` in an engine: its hull, or `as_parts`.
pub fn convex_shapes(mesh: &Mesh, as_parts: bool, budget: usize, context: &Context) -> Result<Vec<Mesh>> {
    context.check()?;
    let centre = mesh.bounds().centre();
    let mut shapes = Vec::new();
    if as_parts {
        let parts = ConvexParts::of(mesh, |point| point - centre, MOST_PARTS, budget, context)?;
        if parts.is_coarse {
            note_coarse_parts(context);
        }
        shapes = parts.hulls;
    }
    if shapes.is_empty() {
        let points: Vec<DVec3> = mesh.positions.iter().map(|point| point - centre).collect();
        shapes.push(simplified_hull(&points, budget));
    }
    let as_mesh = |shape: &SharedShape| {
        let (points, faces) = shape.as_convex_polyhedron()?.to_trimesh();
        let positions = points.into_iter().map(|point| from_rapier(point) + centre).collect();
        Some(Mesh::new(positions, Topology::triangles(faces.into_flattened())))
    };
    Ok(shapes.iter().filter_map(as_mesh).collect())
}

/// The sides of a mesh's faces that push.
#[derive(Clone, Copy)]
pub(super) enum Sides {
    Outside,
    Both,
}

/// The faces themselves, for what may be concave and is not moved by the solver. None if there are no faces.
pub(super) fn triangle_mesh(mesh: &Mesh, pivot: DVec3, scale: f64, sides: Sides) -> Option<SharedShape> {
    let points = mesh.positions.iter().map(|point| to_rapier((point - pivot) * scale)).collect();
    let faces = triangle_points(mesh);
    let flags = TriMeshFlags::DELETE_DEGENERATE_TRIANGLES
        | match sides {
            Sides::Outside => TriMeshFlags::FIX_INTERNAL_EDGES,
            Sides::Both => TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED,
        };
    guarded("the obstacle", || SharedShape::trimesh_with_flags(points, faces, flags).ok()).ok().flatten()
}
