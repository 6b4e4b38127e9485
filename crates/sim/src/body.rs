//! Shapes with what motion needs to know of them.

use std::sync::Arc;

use flinders_geom::{EdgeCounts, Groups, Mass};
use flinders_mesh::{Bounds, Mesh, Shape, Shapes};
use flinders_value::Key;
use glam::{DMat3, DVec3};

/// A sheet weighs as if it were this thick, in metres.
const SHEET: f64 = 1e-3;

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

/// A set of shapes, each with its pivot at its centre of mass.
pub(crate) struct Bodies {
    pub shapes: Arc<Shapes>,
    builds: Vec<Build>,
    /// A digest of the content, under which cuts of these shapes are cached.
    key: Key,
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
        Self { shapes: Arc::new(shapes), builds, key }
    }

    pub fn bytes(&self) -> usize {
        self.shapes.mesh.bytes() + 24 * self.shapes.mesh.positions.len() + 200 * self.builds.len()
    }
}

/// One of a set of bodies.
#[derive(Clone)]
pub(crate) struct Body {
    pub set: Arc<Bodies>,
    pub index: usize,
}

impl Body {
    /// A whole mesh, whose content `key` stands for, as one body.
    pub fn of_mesh(mesh: Mesh, key: Key) -> Self {
        let mass = Mass::of(&mesh, 0..mesh.face_count(), EdgeCounts::of(&mesh).is_closed());
        let points = Groups::new(1, mesh.positions.len(), |_| 0);
        let shapes = Shapes { offsets: vec![0, mesh.face_count() as u32], pivots: vec![mass.centre], mesh };
        let skin = |_| Skin { area: mass.area, outward: DVec3::Y };
        Self { set: Arc::new(Bodies::new(shapes, &points, &[mass], skin, key)), index: 0 }
    }

    pub fn build(&self) -> &Build {
        &self.set.builds[self.index]
    }

    pub fn shape(&self) -> Shape {
        Shape { set: self.set.shapes.clone(), index: self.index }
    }

    pub fn key(&self) -> Key {
        self.set.key.and(self.index)
    }

    /// Its mass at `density`.
    pub fn mass(&self, density: f64) -> f64 {
        let build = self.build();
        density * if build.volume > 0.0 { build.volume } else { build.skin.area * SHEET }
    }
}
