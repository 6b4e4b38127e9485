//! Random points on a surface, and a density in space that is built from them.
//!
//! A triangle is picked by a binary search in the cumulative areas, and a point in it by the square-root method. So
//! the points are uniform by area.

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_mesh::{Bounds, FaceSet, tabulate};
use flinders_value::Random;
use glam::DVec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::mask::Masked;
use crate::solid::bodies::{Bodies, TriangleId};

/// Draws points on some of the triangles of [`Bodies`].
pub(crate) struct SurfaceSampler<'a> {
    pub bodies: &'a Bodies,
    pub bounds: Bounds,
    triangles: &'a [u32],
    /// Twice the area of the triangles up to and including each.
    cumulative_areas: Vec<f64>,
}

pub(crate) struct SurfacePoint {
    pub triangle: TriangleId,
    /// Its barycentric coordinates in the triangle.
    pub weights: DVec3,
    pub position: DVec3,
}

impl<'a> SurfaceSampler<'a> {
    /// `triangles` are some of [`Bodies::members`], and at least one.
    pub fn new(bodies: &'a Bodies, triangles: &'a [u32], context: &Context) -> Result<Self> {
        let mut cumulative_areas = Vec::with_capacity(triangles.len());
        let mut area = 0.0;
        let mut bounds = Bounds::EMPTY;
        for (index, &triangle) in triangles.iter().enumerate() {
            context.check_at(index)?;
            let positions = bodies.positions(TriangleId(triangle));
            area += double_area(positions).length();
            cumulative_areas.push(area);
            bounds = positions.into_iter().fold(bounds, Bounds::with);
        }
        Ok(Self { bodies, bounds, triangles, cumulative_areas })
    }

    pub fn triangles(&self) -> impl Iterator<Item = TriangleId> {
        self.triangles.iter().copied().map(TriangleId)
    }

    /// It uses the branches 0 to 2 of `random`.
    pub fn sample(&self, random: Random) -> SurfacePoint {
        let total_area = self.cumulative_areas.last().unwrap_or(&0.0);
        let target_area = random.with(0).unit() * total_area;
        let index = self.cumulative_areas.partition_point(|&area| area < target_area);
        let triangle = TriangleId(self.triangles[index.min(self.triangles.len() - 1)]);

        let on_far_edge = DVec3::Y.lerp(DVec3::Z, random.with(1).unit());
        let weights = DVec3::X.lerp(on_far_edge, random.with(2).unit().sqrt());
        let [a, b, c] = self.bodies.positions(triangle);
        SurfacePoint { triangle, weights, position: a + (b - a) * weights.y + (c - a) * weights.z }
    }
}

/// How likely each place is to get a site: the level of the mask at the nearest sample of the surface.
pub(crate) struct Density {
    /// Points of the surface, each with a probability. The greatest is 1.
    samples: RTree<GeomWithData<[f64; 3], f64>>,
}

impl Density {
    /// The density of `mask` on the `selected` faces, and of 0 on the others. It is `None` if that is 0 everywhere.
    pub fn new(surface: &SurfaceSampler, mask: Option<&Masked>, selected: Option<&FaceSet>) -> Option<Self> {
        const SAMPLE_COUNT: usize = 30_000;
        let bodies = surface.bodies;
        let mut samples = tabulate(SAMPLE_COUNT, |index| {
            let point = surface.sample(Random::new(index as u64));
            let face = bodies.face(point.triangle) as usize;
            let level = match mask {
                Some(mask) => {
                    mask.on_triangle(&bodies.mesh, face, bodies.corners(point.triangle), point.weights)
                }
                None => 1.0,
            };
            let is_selected = selected.is_none_or(|selected| selected.contains(face));
            GeomWithData::new(point.position.to_array(), level * f64::from(is_selected))
        });
        let brightest = samples.iter().map(|sample| sample.data).fold(0.0, f64::max);
        if brightest <= 0.0 {
            return None;
        }
        for sample in &mut samples {
            sample.data /= brightest;
        }
        Some(Self { samples: RTree::bulk_load(samples) })
    }

    /// The test of rejection sampling, for a candidate at `point`.
    pub fn accepts(&self, point: DVec3, random: Random) -> bool {
        let nearest = self.samples.nearest_neighbor(point.to_array());
        nearest.is_none_or(|sample| random.named("density").unit() < sample.data)
    }
}
