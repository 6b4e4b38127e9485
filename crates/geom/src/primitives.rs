//! Simple shapes around the origin, of quads, with normals and UVs.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use flinders_mesh::{Attribute, Meaning, Mesh, Topology, names};
use glam::{DVec2, DVec3};

use crate::weld::weld_now;

/// Collects patches of quads, and joins them where their points are equal.
#[derive(Default)]
struct Patches {
    positions: Vec<DVec3>,
    normals: Vec<f32>,
    uvs: Vec<f32>,
    sizes: Vec<u32>,
    corners: Vec<u32>,
}

impl Patches {
    /// `vertex(column, row)` gives a position, a normal and a UV. Seen from outside, columns go right and rows up.
    fn add(&mut self, columns: usize, rows: usize, vertex: impl Fn(usize, usize) -> (DVec3, DVec3, DVec2)) {
        let first = self.positions.len();
        for (column, row) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row))) {
            let (position, normal, uv) = vertex(column, row);
            self.positions.push(position);
            self.normals.extend(normal.as_vec3().to_array());
            self.uvs.extend(uv.as_vec2().to_array());
        }
        for at in
            (0..rows).flat_map(|row| (0..columns).map(move |column| first + row * (columns + 1) + column))
        {
            let quad = [at, at + 1, at + columns + 2, at + columns + 1];
            // At a pole, a quad is a triangle.
            let distinct = (0..4).filter(|&k| self.positions[quad[k]] != self.positions[quad[(k + 1) % 4]]);
            let face: Vec<u32> = distinct.map(|k| quad[k] as u32).collect();
            if face.len() >= 3 {
                self.sizes.push(face.len() as u32);
                self.corners.extend(face);
            }
        }
    }

    fn finish(self) -> Mesh {
        let mut mesh =
            Mesh::new(self.positions, Topology::polygons(self.sizes.iter().copied(), self.corners));
        let index: Arc<Vec<u32>> = mesh.topology.corners().clone();
        mesh.set_attribute(Attribute::table(names::NORMAL, Meaning::Normal, 3, self.normals, index.clone()));
        mesh.set_attribute(Attribute::table(names::uv(0), Meaning::Uv, 2, self.uvs, index));
        weld_now(&mesh, 0.0, |_| 0).without_loose_points()
    }

    /// A rectangle of a box of `size` with `segments` along each axis, `lift` sizes from the origin.
    fn add_side(&mut self, right: DVec3, up: DVec3, lift: f64, size: DVec3, segments: DVec3) {
        let (columns, rows, normal) = (segments.dot(right).abs(), segments.dot(up).abs(), right.cross(up));
        self.add(columns as usize, rows as usize, |column, row| {
            let (column, row) = (column as f64, row as f64);
            // Whole numbers until the division, so that neighbouring sides get the same bits.
            let across =
                right * (2.0 * column - columns) / (2.0 * columns) + up * (2.0 * row - rows) / (2.0 * rows);
            ((across + normal * lift) * size, normal, DVec2::new(column / columns, 1.0 - row / rows))
        });
    }
}

/// A box, with `segments` quads along each edge.
pub fn cuboid(size: DVec3, segments: usize) -> Mesh {
    let (x, y, z) = (DVec3::X, DVec3::Y, DVec3::Z);
    let mut patches = Patches::default();
    for (right, up) in [(x, y), (-z, y), (-x, y), (z, y), (x, -z), (x, z)] {
        patches.add_side(right, up, 0.5, size, DVec3::splat(segments as f64));
    }
    patches.finish()
}

/// A level sheet that faces up.
pub fn grid(width: f64, depth: f64, columns: usize, rows: usize) -> Mesh {
    let (mut patches, segments) = (Patches::default(), DVec3::new(columns as f64, 1.0, rows as f64));
    patches.add_side(DVec3::X, DVec3::NEG_Z, 0.0, DVec3::new(width, 0.0, depth), segments);
    patches.finish()
}

/// A point of an outline that is turned about the Y axis. Its x is the distance from the axis.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub position: DVec2,
    pub normal: DVec2,
    /// The texture's V. Without one, the texture is laid on from above.
    pub v: Option<f64>,
}

/// Turns each stroke of an outline about the Y axis. The outside is on the right of a stroke's direction.
pub fn lathe(strokes: &[Vec<Outline>], segments: usize) -> Mesh {
    let widest = strokes.iter().flatten().map(|point| point.position.x).fold(f64::MIN_POSITIVE, f64::max);
    let mut patches = Patches::default();
    for stroke in strokes {
        patches.add(segments, stroke.len() - 1, |column, row| {
            let Outline { position, normal, v } = stroke[row];
            // The seam is at the back.
            let (sin, cos) = libm::sincos(TAU * (column % segments) as f64 / segments as f64);
            let turn = |flat: DVec2| DVec3::new(-sin * flat.x, flat.y, -cos * flat.x);
            let from_above = DVec2::new(-sin, -cos * normal.y.signum()) * position.x / widest / 2.0 + 0.5;
            (
                turn(position),
                turn(normal),
                v.map_or(from_above, |v| DVec2::new(column as f64 / segments as f64, v)),
            )
        });
    }
    patches.finish()
}

pub fn sphere(radius: f64, segments: usize, rings: usize) -> Mesh {
    let meridian = (0..=rings).map(|ring| {
        let share = ring as f64 / rings as f64;
        let (sin, cos) = libm::sincos(PI * share);
        let normal = DVec2::new(if ring == rings { 0.0 } else { sin }, -cos);
        Outline { position: normal * radius, normal, v: Some(1.0 - share) }
    });
    lathe(&[meridian.collect()], segments)
}

/// An upright cylinder, with `rings` rows of quads.
pub fn cylinder(radius: f64, height: f64, segments: usize, rings: usize, caps: bool) -> Mesh {
    let side = (0..=rings).map(|ring| ring as f64 / rings as f64).map(|share| Outline {
        position: DVec2::new(radius, (share - 0.5) * height),
        normal: DVec2::X,
        v: Some(1.0 - share),
    });
    let cap = |up: f64, radii: [f64; 2]| {
        radii
            .map(|x| Outline { position: DVec2::new(x, up * 0.5 * height), normal: DVec2::Y * up, v: None })
            .to_vec()
    };
    let strokes = [side.collect(), cap(-1.0, [0.0, radius]), cap(1.0, [radius, 0.0])];
    lathe(&strokes[..if caps { 3 } else { 1 }], segments)
}

/// A level ring: `radius` to the middle of a tube of `tube_radius` that has `sides`.
pub fn torus(radius: f64, tube_radius: f64, segments: usize, sides: usize) -> Mesh {
    let circle = (0..=sides).map(|side| {
        let (sin, cos) = libm::sincos(TAU * (side % sides) as f64 / sides as f64);
        let normal = DVec2::new(-cos, -sin);
        Outline {
            position: DVec2::X * radius + normal * tube_radius,
            normal,
            v: Some(1.0 - side as f64 / sides as f64),
        }
    });
    lathe(&[circle.collect()], segments)
}
