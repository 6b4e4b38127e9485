//! The shapes by which bodies collide. Each has its body's centre of mass at the origin.

use std::sync::OnceLock;

use flinders_fracture::Body;
use flinders_geom::measure::Measures;
use flinders_job::{Context, Result, guarded};
use flinders_mesh::{Bounds, Mesh, Topology};
use flinders_value::{Choice, choice};
use glam::DVec3;
use rapier3d_f64::parry::shape::{SharedShape, TriMeshFlags};

use super::convert::from_rapier;
use super::decompose::{Detail, Triangles, convex_parts};
use super::hull::{OrientedBox, simplified_hull};

/// The points that the hulls of one set of bodies share, and the least and the most that one hull gets.
const POINTS_OF_A_SET: usize = 4000;
const LEAST_POINTS: usize = 32;
const MOST_POINTS: usize = 160;
/// In a set of no more bodies than this, each is decomposed finely.
const FEW_BODIES: usize = 8;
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

impl ColliderShape {
    /// The shape of `body` at `scale`. At scale 1 it is made once.
    pub(super) fn of(self, body: &Body, scale: f64, context: &Context) -> Result<SharedShape> {
        context.check()?;
        if scale != 1.0 {
            return self.make(body, scale, context);
        }
        let count = body.set.len();
        let key = body.set.key.with(("colliders", self.name()));
        let slots = context.cached(
            key,
            |_| SHAPE_BYTES * count,
            || Ok(vec![OnceLock::<SharedShape>::new(); count]),
        )?;
        let slot = &slots[body.index];
        if let Some(known) = slot.get() {
            return Ok(known.clone());
        }
        // Making one may wait on the pool, so it is not done inside the slot's lock.
        let shape = self.make(body, 1.0, context)?;
        Ok(slot.get_or_init(|| shape).clone())
    }

    fn make(self, body: &Body, scale: f64, context: &Context) -> Result<SharedShape> {
        let properties = body.properties().scaled(scale);
        let points = &properties.points;
        let budget = (POINTS_OF_A_SET / body.set.len()).clamp(LEAST_POINTS, MOST_POINTS);
        Ok(match self {
            Self::Hull => simplified_hull(points, budget),
            Self::Parts => {
                let triangles = Triangles::of(&body.shape().mesh(), body.pivot(), scale);
                let detail = if body.set.len() <= FEW_BODIES { Detail::FINE } else { Detail::COARSE };
                let parts = convex_parts(triangles, properties.volume, detail, LEAST_POINTS, context)?;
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
        })
    }
}

/// Convex meshes of at most `budget` points that stand for `mesh` in an engine: its hull, or `as_parts`.
pub fn convex_shapes(mesh: &Mesh, as_parts: bool, budget: usize, context: &Context) -> Result<Vec<Mesh>> {
    context.check()?;
    let centre = mesh.bounds().centre();
    let mut shapes = Vec::new();
    if as_parts {
        let volume = Measures::of(mesh).volume.abs();
        shapes = convex_parts(Triangles::of(mesh, centre, 1.0), volume, Detail::FINE, budget, context)?;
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
    let Triangles { points, faces } = Triangles::of(mesh, pivot, scale);
    let flags = TriMeshFlags::DELETE_DEGENERATE_TRIANGLES
        | match sides {
            Sides::Outside => TriMeshFlags::FIX_INTERNAL_EDGES,
            Sides::Both => TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED,
        };
    guarded("the obstacle", || SharedShape::trimesh_with_flags(points, faces, flags).ok()).ok().flatten()
}
