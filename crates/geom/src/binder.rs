//! Finds what moves each point of a mesh that was made from a character's surface.
//!
//! A point takes the barycentric mix of the weights at its place on that surface. Points that were cut from one place
//! get the same weights, so cracks stay sealed. So do the backs and the walls of a thick shell, which remember the place
//! that they were offset from. The inside of a solid takes the nearest place, as a weight transfer does.

use std::sync::{Arc, OnceLock};

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_mesh::rig::{Binding, Delta, Influence, PointBinding, RestPoint, Rig};
use flinders_mesh::{Mesh, names};
use glam::{DAffine3, DVec3};

use crate::cancel::try_tabulate;
use crate::nearest::on_triangle;
use crate::{Rays, each_triangle};

pub struct Binder {
    pub rig: Arc<Rig>,
    surface: Mesh,
    /// From the mesh's coordinates to the surface's.
    to_surface: DAffine3,
    /// Mixing gives a point no more influences than this, so that a file which suits an engine still does.
    most_influences: usize,
    rays: OnceLock<Rays<'static>>,
}

impl Binder {
    pub fn new(rig: &Rig) -> Self {
        const USUAL_INFLUENCES: usize = 4;
        let character = &rig.character;
        Self {
            rig: Arc::new(rig.clone()),
            surface: Mesh {
                positions: character.positions.clone(),
                topology: character.topology.clone(),
                ..Mesh::default()
            },
            to_surface: rig.space.inverse(),
            most_influences: character.binding.most_influences().max(USUAL_INFLUENCES),
            rays: OnceLock::new(),
        }
    }

    pub fn bind(&self, mesh: &Mesh, context: &Context) -> Result<Binding> {
        let Some(of_corners) = mesh.attribute(names::REST_POINT) else {
            return self.bind_points(&mesh.positions, context);
        };
        let mut rest_points = vec![RestPoint::Unbound; mesh.positions.len()];
        for (corner, &point) in mesh.topology.corners().iter().enumerate() {
            context.check_at(corner)?;
            if !matches!(rest_points[point as usize], RestPoint::OnFace { .. }) {
                rest_points[point as usize] = RestPoint::decoded(of_corners.get(corner));
            }
        }
        self.bind_each(&mesh.positions, &rest_points, context)
    }

    /// Binds each of `points` to the nearest place on the surface.
    pub fn bind_points(&self, points: &[DVec3], context: &Context) -> Result<Binding> {
        self.bind_each(points, &vec![RestPoint::Nearest; points.len()], context)
    }

    fn bind_each(&self, points: &[DVec3], rest_points: &[RestPoint], context: &Context) -> Result<Binding> {
        // Building the tree may wait on the pool, so it is done before the parallel loop, and outside the lock.
        if self.rays.get().is_none() && rest_points.iter().any(|own| matches!(own, RestPoint::Nearest)) {
            _ = self.rays.set(Rays::of_mesh(&self.surface));
        }
        let bind = |index: usize| match rest_points[index] {
            RestPoint::Unbound => None,
            RestPoint::OnFace { face, point } => self.on_face(face, point),
            RestPoint::Nearest => {
                let rays = self.rays.get()?;
                let (triangle, place) =
                    rays.nearest_triangle(self.to_surface.transform_point3(points[index]))?;
                Some(self.mixed(rays.points(triangle), place))
            }
        };
        let bound = try_tabulate(points.len(), context, |index| bind(index).unwrap_or_default())?;
        Ok(bound.into_iter().collect())
    }

    fn on_face(&self, face: usize, point: DVec3) -> Option<PointBinding> {
        if face >= self.surface.face_count() {
            return None;
        }
        let mut nearest = None;
        let mut least_distance = f64::INFINITY;
        each_triangle(&self.surface, face, |corners| {
            let place = on_triangle(point, corners.map(|corner| self.surface.corner_position(corner)));
            if place.distance(point) < least_distance {
                least_distance = place.distance(point);
                nearest = Some((corners.map(|corner| self.surface.topology.corners()[corner]), place));
            }
        });
        nearest.map(|(triangle, place)| self.mixed(triangle, place))
    }

    /// The binding at a `place` on the `triangle` of these points.
    fn mixed(&self, triangle: [u32; 3], place: DVec3) -> PointBinding {
        /// A smaller share of a corner is rounding.
        const LEAST_SHARE: f64 = 1e-7;
        let source = &self.rig.character.binding;
        let shares = barycentric(place, triangle.map(|point| self.surface.positions[point as usize]));
        let mut mix = PointBinding::default();
        for (point, share) in triangle.into_iter().zip(shares).filter(|&(_, share)| share > LEAST_SHARE) {
            for &Influence { bone, weight } in source.influences(point as usize) {
                mix.influences.push(Influence { bone, weight: weight * share as f32 });
            }
            for &Delta { morph, offset } in source.deltas(point as usize) {
                let offset = self.rig.space.transform_vector3(offset.as_dvec3() * share).as_vec3();
                mix.deltas.push(Delta { morph, offset });
            }
        }
        mix.normalise(self.most_influences);
        mix
    }
}

/// The share of each corner in a `point` of a triangle. In a triangle without area, the nearest corner has it all.
fn barycentric(point: DVec3, corners @ [a, b, c]: [DVec3; 3]) -> [f64; 3] {
    let areas = [[point, b, c], [a, point, c], [a, b, point]].map(|part| double_area(part).length());
    let whole: f64 = areas.iter().sum();
    if whole > 1e-12 * a.distance_squared(b).max(a.distance_squared(c)) {
        return areas.map(|area| area / whole);
    }
    let nearest = DVec3::from_array(corners.map(|corner| corner.distance(point))).min_position();
    DVec3::AXES[nearest].to_array()
}
