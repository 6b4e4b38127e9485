//! The fine raggedness of cracks: each face of the walls gets a relief, by fractal noise along its normal.
//!
//! A height field can't cross itself, however steep it is and however thin its triangles are. It falls to nothing at the
//! face's border, and so keeps clear of the faces that meet there. It also stops short of a wall that it faces. A peak
//! that passed right through one, with all of the crossing outside the solid, would go unseen by `untangle`.

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_value::Random;
use glam::DVec3;
use rayon::prelude::*;

use super::complex::{WallTriangle, Walls};
use super::warp::lattice_noise;
use crate::Rays;
use crate::solid::cycle::{edges_of, unmatched_edges};

pub(crate) struct Relief {
    /// About the greatest height.
    pub amplitude: f64,
    /// The sizes of the smallest and the largest features.
    pub finest: f64,
    pub coarsest: f64,
    /// A unit vector. Faces that lie along it are smoother than those across it, as split wood is than torn wood.
    pub grain: Option<DVec3>,
    pub random: Random,
}

struct Octave {
    size: f64,
    amplitude: f64,
}

impl Relief {
    /// The finer octaves are the steeper, as in a natural fracture.
    fn octaves(&self) -> Vec<Octave> {
        const LACUNARITY: f64 = 2.3;
        /// The power of its size with which an octave's amplitude grows.
        const HURST_EXPONENT: f64 = 0.3;
        const MOST_OCTAVES: usize = 8;
        // An octave that is steeper than this is a bed of spikes. Only torn wood is.
        let steepest = if self.grain.is_some() { 5.0 } else { 1.6 };
        let next = |size: &f64| Some(size * LACUNARITY).filter(|&next| next < self.coarsest);
        let sizes: Vec<f64> = std::iter::successors(Some(self.finest), next).take(MOST_OCTAVES).collect();
        let weight = |size: f64| libm::pow(size / self.finest, HURST_EXPONENT);
        // The octaves are independent, so their squares add up.
        let total_weight = sizes.iter().map(|&size| weight(size) * weight(size)).sum::<f64>().sqrt();
        sizes
            .into_iter()
            .map(|size| Octave {
                size,
                amplitude: (self.amplitude * weight(size) / total_weight).min(steepest * size),
            })
            .collect()
    }

    /// How far each point of `walls` is lifted. Their triangles are in the order of their faces.
    pub fn lifts(&self, walls: &Walls, context: &Context) -> Result<Vec<DVec3>> {
        let octaves = self.octaves();
        let faces: Vec<&[WallTriangle]> = walls.triangles.chunk_by(|a, b| a.face == b.face).collect();
        let rays = Rays::new(&walls.points[..], walls.triangle_points());
        let of_faces: Vec<_> = faces
            .into_par_iter()
            .map(|face| self.lift_face(face, walls, &rays, &octaves, context))
            .collect::<Result<_>>()?;
        let mut lifts = vec![DVec3::ZERO; walls.points.len()];
        for (point, lift) in of_faces.into_iter().flatten() {
            lifts[point as usize] = lift;
        }
        Ok(lifts)
    }

    /// Each point within one face, and its lift.
    fn lift_face(
        &self,
        face: &[WallTriangle],
        walls: &Walls,
        rays: &Rays,
        octaves: &[Octave],
        context: &Context,
    ) -> Result<Vec<(u32, DVec3)>> {
        /// The steepest rise from the border. Voronoi faces meet at about 120°, so two reliefs stay well apart.
        const STEEPEST: f64 = 1.0;
        /// The share of the way to the next wall that a point may go. That wall may come as far to meet it.
        const CLEARANCE: f64 = 0.45;
        let position = |point: u32| walls.points[point as usize];
        let border = unmatched_edges(face.iter().flat_map(|triangle| edges_of(triangle.points)).collect());
        let normal = face
            .iter()
            .map(|triangle| double_area(triangle.points.map(position)))
            .sum::<DVec3>()
            .normalize_or(DVec3::Y);
        let (across, along) = normal.any_orthonormal_pair();
        let strength = self.grain.map_or(1.0, |grain| 0.2 + 0.8 * grain.dot(normal).abs());
        let random = self.random.with(face[0].face.into());

        let mut own_points: Vec<u32> = face.iter().flat_map(|triangle| triangle.points).collect();
        own_points.sort_unstable();
        own_points.dedup();
        own_points.retain(|point| !border.as_flattened().contains(point));
        let mut lifts = Vec::new();
        for (index, point) in own_points.into_iter().enumerate() {
            context.check_at(index)?;
            let place = position(point);
            let to_edge = |edge: &[u32; 2]| {
                let [from, to] = edge.map(position);
                let share = ((place - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
                from.lerp(to, share).distance_squared(place)
            };
            let room = STEEPEST * border.iter().map(to_edge).fold(f64::INFINITY, f64::min).sqrt();
            let in_face = glam::dvec2(place.dot(across), place.dot(along));
            let noise = |(octave, index): (&Octave, u64)| {
                octave.amplitude * lattice_noise(random.with(index), in_face / octave.size)
            };
            let height = strength * octaves.iter().zip(0..).map(noise).sum::<f64>();
            let lift = normal * height.max(-room).min(room);
            let mut share: f64 = 1.0;
            rays.cast(place, lift, CLEARANCE.recip(), |hit| {
                if walls.triangles[hit.triangle].face != face[0].face {
                    share = share.min(CLEARANCE * hit.distance);
                }
            });
            lifts.push((point, lift * share));
        }
        Ok(lifts)
    }
}
