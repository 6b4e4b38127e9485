//! Simple shapes around the origin, with normals and UVs.
//!
//! Each is made of rectangular grids of quads, which are welded where their points are exactly equal. So the formulas
//! take care to give the same bits on both sides of a seam. The round shapes are surfaces of revolution.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use flinders_mesh::{Attribute, Meaning, Mesh, Topology, names};
use glam::{DVec2, DVec3};

use crate::cancel::{Cancel, Never};
use crate::weld::weld;

/// A shape and its measures.
#[derive(Clone, Copy, Debug)]
pub enum Primitive {
    /// A box, with `segments` quads along each edge.
    Cuboid { size: DVec3, segments: usize },
    /// A level sheet that faces up.
    Grid { width: f64, depth: f64, columns: usize, rows: usize },
    /// A sphere, with `segments` faces around it and `rings` from pole to pole.
    Sphere { radius: f64, segments: usize, rings: usize },
    /// An upright cylinder, with `segments` faces around it and `rings` from end to end.
    Cylinder { radius: f64, height: f64, segments: usize, rings: usize, caps: bool },
    /// A level ring: `radius` to the middle of a tube of `tube_radius` that has `sides`.
    Torus { radius: f64, tube_radius: f64, segments: usize, sides: usize },
}

impl Primitive {
    /// The most faces that it can have. Ask the limits about this before building it.
    pub fn most_faces(&self) -> usize {
        match *self {
            Self::Cuboid { segments, .. } => segments.saturating_mul(segments).saturating_mul(6),
            Self::Grid { columns, rows, .. } => columns.saturating_mul(rows),
            Self::Sphere { segments, rings, .. } => segments.saturating_mul(rings),
            Self::Cylinder { segments, rings, .. } => segments.saturating_mul(rings.saturating_add(2)),
            Self::Torus { segments, sides, .. } => segments.saturating_mul(sides),
        }
    }

    pub fn build(&self) -> Mesh {
        let Ok(mesh) = self.try_build(&Never);
        mesh
    }

    /// [`build`](Self::build), which can be cancelled.
    pub fn try_build<C: Cancel>(&self, cancel: &C) -> Result<Mesh, C::Error> {
        let mut builder = Builder::new(cancel);
        match *self {
            Self::Cuboid { size, segments } => {
                for side in BoxSide::ALL {
                    builder.add_rectangle(side, 0.5, size, DVec3::splat(segments as f64))?;
                }
            }
            Self::Grid { width, depth, columns, rows } => {
                let segments = DVec3::new(columns as f64, 1.0, rows as f64);
                builder.add_rectangle(BoxSide::TOP, 0.0, DVec3::new(width, 0.0, depth), segments)?;
            }
            Self::Sphere { radius, segments, rings } => {
                builder.add_revolution(&[half_circle(radius, rings)], segments)?;
            }
            Self::Cylinder { radius, height, segments, rings, caps } => {
                let mut strokes = vec![cylinder_side(radius, height, rings)];
                if caps {
                    strokes.push(cylinder_cap(-1.0, height, [0.0, radius]));
                    strokes.push(cylinder_cap(1.0, height, [radius, 0.0]));
                }
                builder.add_revolution(&strokes, segments)?;
            }
            Self::Torus { radius, tube_radius, segments, sides } => {
                builder.add_revolution(&[tube_circle(radius, tube_radius, sides)], segments)?;
            }
        }
        builder.finish()
    }
}

/// Builds a [`Primitive::Cuboid`].
pub fn cuboid(size: DVec3, segments: usize) -> Mesh {
    Primitive::Cuboid { size, segments }.build()
}

/// Builds a [`Primitive::Grid`].
pub fn grid(width: f64, depth: f64, columns: usize, rows: usize) -> Mesh {
    Primitive::Grid { width, depth, columns, rows }.build()
}

/// Builds a [`Primitive::Sphere`].
pub fn sphere(radius: f64, segments: usize, rings: usize) -> Mesh {
    Primitive::Sphere { radius, segments, rings }.build()
}

/// Builds a [`Primitive::Cylinder`].
pub fn cylinder(radius: f64, height: f64, segments: usize, rings: usize, caps: bool) -> Mesh {
    Primitive::Cylinder { radius, height, segments, rings, caps }.build()
}

/// Builds a [`Primitive::Torus`].
pub fn torus(radius: f64, tube_radius: f64, segments: usize, sides: usize) -> Mesh {
    Primitive::Torus { radius, tube_radius, segments, sides }.build()
}

/// A point of an outline that is revolved about the Y axis. Its x is the distance from the axis.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub position: DVec2,
    pub normal: DVec2,
    /// The texture's V. Without one, the texture is projected from above.
    pub v: Option<f64>,
}

/// Revolves each stroke of an outline about the Y axis. The outside is on the right of a stroke's direction.
pub fn lathe(strokes: &[Vec<Outline>], segments: usize) -> Mesh {
    let mut builder = Builder::new(&Never);
    let Ok(()) = builder.add_revolution(strokes, segments);
    let Ok(mesh) = builder.finish();
    mesh
}

/// The outline of a sphere, from the lower pole to the upper.
fn half_circle(radius: f64, rings: usize) -> Vec<Outline> {
    let point = |ring: usize| {
        let share = ring as f64 / rings as f64;
        let (sin, cos) = libm::sincos(PI * share);
        // The sine of the rounded π is not quite 0, which would leave a hole at the pole.
        let normal = DVec2::new(if ring == rings { 0.0 } else { sin }, -cos);
        Outline { position: normal * radius, normal, v: Some(1.0 - share) }
    };
    (0..=rings).map(point).collect()
}

fn cylinder_side(radius: f64, height: f64, rings: usize) -> Vec<Outline> {
    let point = |ring: usize| {
        let share = ring as f64 / rings as f64;
        Outline {
            position: DVec2::new(radius, (share - 0.5) * height),
            normal: DVec2::X,
            v: Some(1.0 - share),
        }
    };
    (0..=rings).map(point).collect()
}

/// A stroke between two `radii`. `up` is 1 for the upper cap and −1 for the lower.
fn cylinder_cap(up: f64, height: f64, radii: [f64; 2]) -> Vec<Outline> {
    let point = |radius: f64| Outline {
        position: DVec2::new(radius, up * 0.5 * height),
        normal: DVec2::Y * up,
        v: None,
    };
    radii.map(point).to_vec()
}

/// The outline of a torus, which starts and ends on the inside of the ring.
fn tube_circle(radius: f64, tube_radius: f64, sides: usize) -> Vec<Outline> {
    let point = |side: usize| {
        let (sin, cos) = libm::sincos(TAU * (side % sides) as f64 / sides as f64);
        let normal = DVec2::new(-cos, -sin);
        Outline {
            position: DVec2::X * radius + normal * tube_radius,
            normal,
            v: Some(1.0 - side as f64 / sides as f64),
        }
    };
    (0..=sides).map(point).collect()
}

/// The axes of one side of a box, seen from outside.
#[derive(Clone, Copy)]
struct BoxSide {
    right: DVec3,
    up: DVec3,
}

impl BoxSide {
    const TOP: Self = Self { right: DVec3::X, up: DVec3::NEG_Z };

    // These have −0 where glam's constants have 0. The signs reach the normals, and so the bytes of a file.
    const MINUS_X: DVec3 = DVec3::new(-1.0, -0.0, -0.0);
    const MINUS_Z: DVec3 = DVec3::new(-0.0, -0.0, -1.0);
    const ALL: [Self; 6] = [
        Self { right: DVec3::X, up: DVec3::Y },
        Self { right: Self::MINUS_Z, up: DVec3::Y },
        Self { right: Self::MINUS_X, up: DVec3::Y },
        Self { right: DVec3::Z, up: DVec3::Y },
        Self { right: DVec3::X, up: Self::MINUS_Z },
        Self { right: DVec3::X, up: DVec3::Z },
    ];
}

struct Vertex {
    position: DVec3,
    normal: DVec3,
    uv: DVec2,
}

/// Collects grids of quads, and welds them into one mesh.
struct Builder<'a, C> {
    cancel: &'a C,
    positions: Vec<DVec3>,
    normals: Vec<f32>,
    uvs: Vec<f32>,
    sizes: Vec<u32>,
    corners: Vec<u32>,
}

impl<'a, C: Cancel> Builder<'a, C> {
    fn new(cancel: &'a C) -> Self {
        Self {
            cancel,
            positions: Vec::new(),
            normals: Vec::new(),
            uvs: Vec::new(),
            sizes: Vec::new(),
            corners: Vec::new(),
        }
    }

    /// Adds the quads between the points `vertex(column, row)`. Seen from outside, columns go right and rows go up.
    fn add_grid(
        &mut self,
        columns: usize,
        rows: usize,
        vertex: impl Fn(usize, usize) -> Vertex,
    ) -> Result<(), C::Error> {
        let first_point = self.positions.len();
        for row in 0..=rows {
            for column in 0..=columns {
                self.cancel.check_at(self.positions.len())?;
                let Vertex { position, normal, uv } = vertex(column, row);
                self.positions.push(position);
                self.normals.extend(normal.as_vec3().to_array());
                self.uvs.extend(uv.as_vec2().to_array());
            }
        }
        let stride = columns + 1;
        for row in 0..rows {
            for column in 0..columns {
                self.cancel.check_at(row * columns + column)?;
                let point = first_point + row * stride + column;
                self.add_quad([point, point + 1, point + stride + 1, point + stride]);
            }
        }
        Ok(())
    }

    /// Leaves out the edges that have no length, so that a quad at a pole becomes a triangle.
    fn add_quad(&mut self, points: [usize; 4]) {
        let start = self.corners.len();
        for k in 0..4 {
            if self.positions[points[k]] != self.positions[points[(k + 1) % 4]] {
                self.corners.push(points[k] as u32);
            }
        }
        let size = self.corners.len() - start;
        if size >= 3 {
            self.sizes.push(size as u32);
        } else {
            self.corners.truncate(start);
        }
    }

    /// Adds one side of a box of `size` that has `segments` along each axis. It lies `lift` sizes from the origin.
    fn add_rectangle(
        &mut self,
        side: BoxSide,
        lift: f64,
        size: DVec3,
        segments: DVec3,
    ) -> Result<(), C::Error> {
        let BoxSide { right, up } = side;
        let columns = segments.dot(right).abs();
        let rows = segments.dot(up).abs();
        let normal = right.cross(up);
        self.add_grid(columns as usize, rows as usize, |column, row| {
            let column = column as f64;
            let row = row as f64;
            // The numbers are whole until the division, so neighbouring sides get the same bits.
            let across =
                right * (2.0 * column - columns) / (2.0 * columns) + up * (2.0 * row - rows) / (2.0 * rows);
            Vertex {
                position: (across + normal * lift) * size,
                normal,
                uv: DVec2::new(column / columns, 1.0 - row / rows),
            }
        })
    }

    /// Adds the surfaces of revolution of some strokes. Their seam is at the back.
    fn add_revolution(&mut self, strokes: &[Vec<Outline>], segments: usize) -> Result<(), C::Error> {
        let widest = strokes.iter().flatten().map(|point| point.position.x).fold(f64::MIN_POSITIVE, f64::max);
        for stroke in strokes {
            self.add_grid(segments, stroke.len() - 1, |column, row| {
                let Outline { position, normal, v } = stroke[row];
                let (sin, cos) = libm::sincos(TAU * (column % segments) as f64 / segments as f64);
                let revolved = |flat: DVec2| DVec3::new(-sin * flat.x, flat.y, -cos * flat.x);
                let uv = match v {
                    Some(v) => DVec2::new(column as f64 / segments as f64, v),
                    None => DVec2::new(-sin, -cos * normal.y.signum()) * position.x / widest / 2.0 + 0.5,
                };
                Vertex { position: revolved(position), normal: revolved(normal), uv }
            })?;
        }
        Ok(())
    }

    fn finish(self) -> Result<Mesh, C::Error> {
        let topology = Topology::polygons(self.sizes.iter().copied(), self.corners);
        let mut mesh = Mesh::new(self.positions, topology);
        let rows: Arc<Vec<u32>> = mesh.topology.corners().clone();
        mesh.set_attribute(Attribute::table(names::NORMAL, Meaning::Normal, 3, self.normals, rows.clone()));
        mesh.set_attribute(Attribute::table(names::uv(0), Meaning::Uv, 2, self.uvs, rows));
        Ok(weld(&mesh, 0.0, |_| 0, self.cancel)?.without_loose_points())
    }
}

#[cfg(test)]
mod tests {
    use flinders_job::testing::assert_cancellable;

    use super::*;

    #[test]
    fn building_can_be_cancelled() {
        let sphere = Primitive::Sphere { radius: 1.0, segments: 256, rings: 128 };
        // There are over 32 × 1,024 points to place, as many quads to add, and the points to weld.
        assert_cancellable(96, |context| sphere.try_build(context));
    }
}
