//! Shapes with what motion needs to know of them.

use std::sync::{Arc, OnceLock};

use flinders_geom::{EdgeCounts, Groups, Mass, Tessellation, each_triangle};
use flinders_job::{Context, Key, Result};
use flinders_mesh::math::{double_area, offsets};
use flinders_mesh::{Bounds, Mesh, Shape, Shapes};
use flinders_value::Random;
use glam::{DMat3, DVec3};
use rayon::prelude::*;

/// A sheet weighs as if it were this thick, in metres.
pub(crate) const SHEET: f64 = 1e-3;

/// The outer faces of a body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Skin {
    pub area: f64,
    /// The way in which it leaves its source.
    pub outward: DVec3,
}

#[derive(Clone, Debug)]
pub(crate) struct Build {
    pub skin: Skin,
    pub volume: f64,
    /// The diagonal of its box.
    pub size: f64,
    /// The distance from its centre of mass to its furthest point.
    pub radius: f64,
    /// For each kilogram, in its own axes.
    pub inverse_inertia: DMat3,
    /// Its points, from its centre of mass.
    pub points: Box<[DVec3]>,
}

impl Build {
    /// Its mass at `density`.
    pub fn mass(&self, density: f64) -> f64 {
        density * if self.volume > 0.0 { self.volume } else { self.skin.area * SHEET }
    }

    pub fn scaled(&self, scale: f64) -> Self {
        Self {
            skin: Skin { area: self.skin.area * scale * scale, ..self.skin },
            volume: self.volume * scale * scale * scale,
            size: self.size * scale,
            radius: self.radius * scale,
            inverse_inertia: self.inverse_inertia / (scale * scale).max(1e-24),
            points: self.points.iter().map(|point| point * scale).collect(),
        }
    }
}

/// A set of shapes, each with its pivot at its centre of mass.
pub(crate) struct Bodies {
    pub shapes: Arc<Shapes>,
    /// The same as they are shown, and what made them so, where they are refined for rendering.
    pub refined: Option<(Arc<Shapes>, Tessellation)>,
    pub builds: Vec<Build>,
    /// A digest of the content, under which what is made from these shapes is cached.
    pub key: Key,
    /// The area of the faces up to and with each one.
    areas: OnceLock<Vec<f64>>,
}

/// `shapes` after the last step of a tessellation.
pub(crate) fn refine(shapes: &Shapes, tessellation: &Tessellation, context: &Context) -> Result<Arc<Shapes>> {
    let (mesh, origins) = tessellation.finish(&shapes.mesh, context)?;
    let offsets =
        shapes.offsets.iter().map(|&old| origins.partition_point(|&origin| origin < old) as u32).collect();
    Ok(Arc::new(Shapes { mesh, offsets, pivots: shapes.pivots.clone() }))
}

impl Bodies {
    /// `points` lists the points of each shape.
    pub fn new(
        shapes: Shapes,
        points: &Groups,
        masses: &[Mass],
        skin: impl Fn(usize) -> Skin + Sync + Send,
        key: Key,
    ) -> Self {
        let builds = points.map(|index, points| {
            let mass = &masses[index];
            let points: Box<[DVec3]> =
                points.iter().map(|&point| shapes.mesh.positions[point as usize] - mass.centre).collect();
            let radius = points.iter().map(|point| point.length()).fold(0.0, f64::max);
            // A needle would spin about its length at any touch. This gives it some girth.
            let inertia = mass.inertia + DMat3::IDENTITY * (0.01 * radius * radius);
            let inverse_inertia = inertia.try_inverse().filter(DMat3::is_finite).unwrap_or(DMat3::ZERO);
            let size = Bounds::of(points.iter().copied()).size();
            Build { skin: skin(index), volume: mass.volume.abs(), size, radius, inverse_inertia, points }
        });
        Self { shapes: Arc::new(shapes), refined: None, builds, key, areas: OnceLock::new() }
    }

    /// A body for each of `meshes`, whose content `key` stands for.
    pub fn of_meshes(meshes: &[Mesh], key: Key) -> Self {
        let weigh = |mesh: &Mesh| Mass::of(mesh, 0..mesh.face_count(), EdgeCounts::of(mesh).is_closed());
        let masses: Vec<Mass> = meshes.par_iter().map(weigh).collect();
        let ends = |count: fn(&Mesh) -> usize| offsets(meshes.iter().map(|mesh| count(mesh) as u32));
        let mesh = Mesh { objects: Arc::default(), ..Mesh::merge(meshes) };
        let points = Groups::runs(ends(|mesh| mesh.positions.len()));
        let shapes = Shapes {
            mesh,
            offsets: ends(Mesh::face_count),
            pivots: masses.iter().map(|mass| mass.centre).collect(),
        };
        Self::new(shapes, &points, &masses, |at| Skin { area: masses[at].area, outward: DVec3::Y }, key)
    }

    pub fn shown(&self) -> &Arc<Shapes> {
        self.refined.as_ref().map_or(&self.shapes, |refined| &refined.0)
    }

    pub fn bytes(&self) -> usize {
        let refined = self.refined.as_ref().map_or(0, |refined| refined.0.mesh.bytes());
        self.shapes.mesh.bytes() + 24 * self.shapes.mesh.positions.len() + 200 * self.builds.len() + refined
    }
}

/// One of a set of bodies.
#[derive(Clone)]
pub(crate) struct Body {
    pub set: Arc<Bodies>,
    pub index: usize,
}

impl Body {
    pub fn build(&self) -> &Build {
        &self.set.builds[self.index]
    }

    pub fn pivot(&self) -> DVec3 {
        self.set.shapes.pivots[self.index]
    }

    /// The shape that it moves and breaks by.
    pub fn shape(&self) -> Shape {
        Shape { set: self.set.shapes.clone(), index: self.index }
    }

    pub fn shown(&self) -> Shape {
        Shape { set: self.set.shown().clone(), index: self.index }
    }

    pub fn key(&self) -> Key {
        self.set.key.and(self.index)
    }

    /// A point of its faces, evenly by area, in the set's coordinates; and the normal there.
    pub fn random_point(&self, random: Random) -> (DVec3, DVec3) {
        let (mesh, faces) = (&self.set.shapes.mesh, self.set.shapes.faces(self.index));
        let areas = self.set.areas.get_or_init(|| {
            let sums = (0..mesh.face_count()).scan(0.0, |sum, face| {
                *sum += mesh.area_vector(face).length();
                Some(*sum)
            });
            [0.0].into_iter().chain(sums).collect()
        });
        if faces.is_empty() {
            return (self.pivot(), DVec3::Y);
        }
        let mut share = areas[faces.start] + (areas[faces.end] - areas[faces.start]) * random.with(0).unit();
        let face = areas.partition_point(|&sum| sum <= share).clamp(faces.start + 1, faces.end) - 1;
        let mut chosen = [self.pivot(); 3];
        share -= areas[face];
        each_triangle(mesh, face, |corners| {
            let corners = corners.map(|corner| mesh.corner_position(corner));
            if share >= 0.0 {
                chosen = corners;
            }
            share -= double_area(corners).length() / 2.0;
        });
        let [a, b, c] = chosen;
        (a.lerp(b.lerp(c, random.with(1).unit()), random.with(2).unit().sqrt()), mesh.face_normal(face))
    }
}
