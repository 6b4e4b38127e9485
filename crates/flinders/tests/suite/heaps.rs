//! Models as artists and exporters make them: boxes that touch or overlap, with sides missing.

use flinders_mesh::Mesh;
use glam::{DAffine3, DVec3};

use crate::job::*;

/// The sides of a box, in the order of [`Heap::open_box`]'s argument.
pub const SIDES: [&str; 6] = ["-z", "+z", "-y", "+y", "-x", "+x"];

/// Polygons that share no points.
#[derive(Clone, Default)]
pub struct Heap {
    pub faces: Vec<Vec<DVec3>>,
}

impl Heap {
    pub fn face(mut self, corners: &[[f64; 3]]) -> Self {
        self.faces.push(corners.iter().map(|&corner| corner.into()).collect());
        self
    }

    pub fn closed_box(self, min: [f64; 3], max: [f64; 3]) -> Self {
        self.open_box(min, max, &[])
    }

    /// A box without the `missing` [`SIDES`].
    pub fn open_box(mut self, min: [f64; 3], max: [f64; 3], missing: &[&str]) -> Self {
        const QUADS: [[usize; 4]; 6] =
            [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        let corner =
            |index: usize| [0, 1, 2].map(|axis| if index >> axis & 1 == 1 { max[axis] } else { min[axis] });
        for (quad, side) in QUADS.iter().zip(SIDES) {
            if !missing.contains(&side) {
                self = self.face(&quad.map(corner));
            }
        }
        self
    }

    /// `counts` unit cubes along each axis, face to face.
    pub fn stack(counts: [u32; 3]) -> Self {
        let [wide, high, deep] = counts;
        let places = (0..wide * high * deep)
            .map(|index| [index % wide, index / wide % high, index / wide / high].map(f64::from));
        places.fold(Self::default(), |heap, min| heap.closed_box(min, min.map(|at| at + 1.0)))
    }

    /// Turned about no axis in particular, and rounded as a 32-bit file would.
    pub fn slanted(mut self) -> Self {
        let turn = DAffine3::from_axis_angle(DVec3::new(0.3, 0.8, 0.5).normalize(), 0.7);
        for corner in self.faces.iter_mut().flatten() {
            *corner = turn.transform_point3(*corner).as_vec3().as_dvec3();
        }
        self
    }

    pub fn obj(&self) -> String {
        let mut text = String::new();
        for face in &self.faces {
            text.extend(face.iter().map(|corner| format!("v {} {} {}\n", corner.x, corner.y, corner.z)));
            text += "f";
            text.extend((1..=face.len()).rev().map(|back| format!(" -{back}")));
            text += "\n";
        }
        text
    }

    /// A job that reads it with its equal points joined, as those of an STL or a glTF mesh are.
    pub fn welded(&self) -> Job {
        self.unwelded().set("shape", "weld=exact")
    }

    pub fn unwelded(&self) -> Job {
        Job::obj(&self.obj())
    }
}

/// A top on four legs that have no ends. It has the volume 0.2 + 4 × 0.04.
pub fn table() -> Heap {
    let top = Heap::default().closed_box([0.0, 1.0, 0.0], [2.0, 1.1, 1.0]);
    let feet = [[0.1, 0.1], [1.7, 0.1], [0.1, 0.7], [1.7, 0.7]];
    feet.into_iter()
        .fold(top, |heap, [x, z]| heap.open_box([x, 0.0, z], [x + 0.2, 1.05, z + 0.2], &["-y", "+y"]))
}

/// The one solid of a job's result.
#[track_caller]
pub fn only_solid(job: &Job) -> Mesh {
    exactly(1, crate::shatter::solids(&job.mesh())).remove(0)
}
