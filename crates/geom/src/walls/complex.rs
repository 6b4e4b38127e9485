//! The walls between labelled cells. Three or more may meet in an edge.

use flinders_mesh::NONE;
use flinders_mesh::math::double_area;
use flinders_value::Random;
use glam::DVec3;
use rustc_hash::FxHashMap;

/// What a cell belongs to. Each connected part of the solid with one label is a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Label(pub u32);

impl Label {
    /// That of space in which nothing is kept.
    pub const GAP: Self = Self(NONE);
}

#[derive(Clone, Copy)]
pub(crate) struct WallTriangle {
    /// Counter-clockwise, seen from the front.
    pub points: [u32; 3],
    pub back: Label,
    pub front: Label,
    /// The flat face of the pattern that it comes from. That is shaded as one smooth surface.
    pub face: u32,
}

/// The walls may end anywhere outside a convex region that holds the solid.
#[derive(Clone, Default)]
pub(crate) struct Walls {
    pub points: Vec<DVec3>,
    pub triangles: Vec<WallTriangle>,
}

impl Walls {
    /// Adds a convex polygon as a face of its own, unless it has one label on both sides. A point may come twice in a row.
    pub fn add_face(&mut self, points: &[u32], back: Label, front: Label) {
        if back == front {
            return;
        }
        let face = self.triangles.last().map_or(0, |last| last.face + 1);
        let mut ring = points.to_vec();
        ring.dedup();
        if ring.first() == ring.last() {
            ring.pop();
        }
        // Cutting off the ear with the shortest base each time gives few thin triangles.
        while ring.len() >= 3 {
            let ear =
                |tip: usize| [tip + ring.len() - 1, tip, tip + 1].map(|corner| ring[corner % ring.len()]);
            let base = |tip: usize| {
                let [from, _, to] = ear(tip);
                self.points[from as usize].distance_squared(self.points[to as usize])
            };
            let tip = (0..ring.len()).min_by(|&a, &b| base(a).total_cmp(&base(b))).unwrap_or(0);
            self.triangles.push(WallTriangle { points: ear(tip), back, front, face });
            ring.remove(tip);
        }
    }

    pub fn corners(&self, triangle: &WallTriangle) -> [DVec3; 3] {
        triangle.points.map(|point| self.points[point as usize])
    }

    pub fn triangle_points(&self) -> Vec<[u32; 3]> {
        self.triangles.iter().map(|triangle| triangle.points).collect()
    }

    /// Moves each point at random by `distance`, so that none lies exactly on a face or an edge of the solid.
    pub fn jitter(&mut self, distance: f64, random: Random) {
        for (point, index) in self.points.iter_mut().zip(0..) {
            *point += random.with(index).direction() * distance;
        }
    }

    /// Each wall as two, `gap` apart, with nothing kept between them.
    ///
    /// Each label gets its own copy of a point. That moves back from each face of the pattern around it in turn, until
    /// it is half the gap from them all.
    pub fn opened(&self, gap: f64) -> Self {
        const ROUNDS: usize = 4;
        let mut opened = Self::default();
        let mut copies = FxHashMap::default();
        let mut normals: Vec<Vec<(u32, DVec3)>> = Vec::new();
        for triangle in &self.triangles {
            let [a, b, c] = triangle.points;
            let area = double_area(self.corners(triangle));
            for (label, points, outward) in
                [(triangle.back, [a, b, c], area), (triangle.front, [a, c, b], -area)]
            {
                let points = points.map(|point| {
                    let copy = *copies.entry((label, point)).or_insert_with(|| {
                        opened.points.push(self.points[point as usize]);
                        normals.push(Vec::new());
                        opened.points.len() as u32 - 1
                    });
                    let own = &mut normals[copy as usize];
                    match own.iter_mut().find(|(face, _)| *face == triangle.face) {
                        Some((_, sum)) => *sum += outward,
                        None => own.push((triangle.face, outward)),
                    }
                    copy
                });
                opened.triangles.push(WallTriangle {
                    points,
                    back: label,
                    front: Label::GAP,
                    face: triangle.face,
                });
            }
        }
        for (point, normals) in opened.points.iter_mut().zip(normals) {
            let mut offset = DVec3::ZERO;
            for (_, area) in normals.iter().cycle().take(ROUNDS * normals.len()) {
                let normal = area.normalize_or_zero();
                offset -= normal * (gap / 2.0 + offset.dot(normal));
            }
            *point += offset.clamp_length_max(1.5 * gap);
        }
        opened
    }
}
