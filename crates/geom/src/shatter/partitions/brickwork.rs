//! Where the bricks of a model lie, and the UVs that put a picture of them in the same places.
//!
//! Seen from above, half bricks are laid along the outline of each wall, and then in rows over the rest of the plan.

use std::collections::BTreeMap;

use flinders_job::{Context, Result};
use flinders_mesh::{Mesh, names};
use glam::{DVec2, DVec3, Vec3Swizzles, dvec2};
use rstar::RTree;
use rstar::primitives::GeomWithData;
use spade::{HasPosition, Point2};

use crate::Rays;
use crate::solid::clip::clip;
use crate::solid::cycle::{Plane, Solid};
use crate::solid::inside::{OutsideLook, set_uvs};

/// A stack of half bricks.
#[derive(Clone, Copy)]
pub(super) struct Column {
    /// Its x and z.
    pub centre: DVec2,
    /// How many come before it along its wall. The one just before it in the list is then its neighbour.
    pub rank: usize,
    /// From its centre to that of the next one.
    pub step: DVec2,
}

impl HasPosition for Column {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        Point2::new(self.centre.x, self.centre.y)
    }
}

pub(crate) struct Brickwork {
    pub(super) columns: Vec<Column>,
    /// A brick's length, height and depth.
    pub(super) size: DVec3,
    /// The height of the first course's lower joint.
    pub(super) base: f64,
}

impl Brickwork {
    /// Lays the texture of `look`, if it shows bricks, on the faces that have its material.
    pub fn map_texture(&self, mesh: &mut Mesh, look: &OutsideLook) {
        let Some((bricks_per_tile, labels)) = look.bricks.zip(mesh.labels(names::MATERIAL)) else { return };
        let has_look = |&face: &usize| {
            usize::try_from(labels[face]).is_ok_and(|index| mesh.materials[index].name == look.material.name)
        };
        let faces = (0..labels.len()).filter(has_look).collect();
        let tree = RTree::bulk_load(
            self.columns.iter().map(|&column| GeomWithData::new(column.centre.to_array(), column)).collect(),
        );
        set_uvs(mesh, &faces, |mesh, face| {
            let column = self.column_behind(mesh, face, &tree);
            move |point: DVec3| self.in_bricks(point, column) / bricks_per_tile
        });
    }

    /// A column of the row that `face` shows. A face that is about level shows none.
    fn column_behind(
        &self,
        mesh: &Mesh,
        face: usize,
        tree: &RTree<GeomWithData<[f64; 2], Column>>,
    ) -> Option<Column> {
        /// The cosine of the greatest angle at which two directions count as one.
        const ALIKE: f64 = 0.8;
        /// At a corner, the nearest columns may be those of the other wall.
        const MOST_TRIED: usize = 6;
        let normal = mesh.face_normal(face);
        if normal.y.abs() > ALIKE {
            return None;
        }
        let along = normal.xz().perp().normalize_or(DVec2::X);
        let centre = mesh.face_positions(face).sum::<DVec3>() / mesh.topology.face(face).len() as f64;
        let mut near =
            tree.nearest_neighbor_iter(centre.xz().to_array()).take(MOST_TRIED).map(|entry| entry.data);
        let in_row = near.find(|column| column.step.normalize().dot(along).abs() > ALIKE);
        in_row.or(Some(Column { centre: DVec2::ZERO, rank: 0, step: along * self.size.x / 2.0 }))
    }

    /// How many bricks along the row of `column` a point is, and how many courses down. Without one, it is seen from above.
    fn in_bricks(&self, point: DVec3, column: Option<Column>) -> DVec2 {
        let Some(Column { centre, rank, step }) = column else { return point.xz() / self.size.xz() };
        let halves = rank as f64 + 0.5 + (point.xz() - centre).dot(step) / step.length_squared();
        dvec2(halves / 2.0, (self.base - point.y) / self.size.y)
    }
}

/// The columns that have been laid so far.
struct Plan {
    columns: Vec<Column>,
    centres: RTree<[f64; 2]>,
    /// Between any two of those.
    least_distance: f64,
}

impl Plan {
    /// Lays those of a `row` of columns that have room. After a gap, which may also be given as none, the ranks start anew.
    fn lay_row(&mut self, row: impl Iterator<Item = Option<Column>>) {
        let mut rank = 0;
        for column in row {
            match column.filter(|column| self.has_room_at(column.centre)) {
                Some(column) => {
                    self.centres.insert(column.centre.to_array());
                    self.columns.push(Column { rank, ..column });
                    rank += 1;
                }
                None => rank = 0,
            }
        }
    }

    fn has_room_at(&self, centre: DVec2) -> bool {
        self.centres
            .locate_within_distance(centre.to_array(), self.least_distance * self.least_distance)
            .next()
            .is_none()
    }
}

/// Columns along the outlines of the solid at several heights, and then in rows over the rest of its plan.
pub(super) fn lay_columns(solid: &Solid, rays: &Rays, size: DVec3, context: &Context) -> Result<Vec<Column>> {
    /// The heights, as shares of the model's. Where outlines are close, the first wins, so walls come before roofs.
    /// None is a round number, at which a model is likely to have a ledge.
    const HEIGHTS: [f64; 12] = [0.31, 0.45, 0.19, 0.57, 0.38, 0.69, 0.25, 0.51, 0.11, 0.63, 0.79, 0.91];
    /// Where in its place a column stands. Just off the middle, its ray misses the edges of a symmetrical model.
    const MIDDLE: f64 = 0.493;
    /// The narrowest that a half brick is cut to fit, as a share of its width.
    const NARROWEST: f64 = 0.7;
    let bounds = solid.bounds();
    let step = size.x / 2.0;
    let mut plan =
        Plan { columns: Vec::new(), centres: RTree::new(), least_distance: NARROWEST * step.min(size.z) };
    for height in HEIGHTS {
        let plane = Plane { point: bounds.min + bounds.extent() * height, normal: DVec3::Y };
        for outline in outlines(solid, plane, context)? {
            plan.lay_row(along_outline(&outline, step, size.z / 2.0).into_iter().map(Some));
        }
    }
    let counts = (bounds.extent().xz() / DVec2::new(step, size.z)).ceil().max(DVec2::ONE);
    for row in 0..counts.y as usize {
        context.check()?;
        let over_solid = |index: usize| {
            let place =
                bounds.min.xz() + (DVec2::new(index as f64, row as f64) + MIDDLE) * DVec2::new(step, size.z);
            let mut is_hit = false;
            rays.cast(place.extend(bounds.min.y - step).xzy(), DVec3::Y, f64::INFINITY, |_| is_hit = true);
            is_hit.then_some(Column { centre: place, rank: 0, step: DVec2::X * step })
        };
        plan.lay_row((0..counts.x as usize).map(over_solid));
    }
    let mut columns = plan.columns;
    if columns.is_empty() {
        columns.push(Column { centre: bounds.centre().xz(), rank: 0, step: DVec2::X * step });
    }
    Ok(columns)
}

/// The loops in which a level `plane` cuts the solid, as x and z, the longest first.
fn outlines(solid: &Solid, plane: Plane, context: &Context) -> Result<Vec<Vec<DVec2>>> {
    let Some(lower) = clip(solid, plane, solid.tolerance(), context)? else { return Ok(Vec::new()) };
    let mut successors: BTreeMap<u32, u32> =
        lower.caps.iter().flat_map(|cap| &cap.edges).map(|&[from, to]| (from, to)).collect();
    let mut outlines = Vec::new();
    while let Some((_, mut point)) = successors.pop_first() {
        let mut outline = vec![lower.points[point as usize].xz()];
        while let Some(next) = successors.remove(&point) {
            outline.push(lower.points[next as usize].xz());
            point = next;
        }
        outlines.push(outline);
    }
    let length =
        |outline: &[DVec2]| outline.array_windows().map(|[from, to]| from.distance(*to)).sum::<f64>();
    outlines.sort_by(|a, b| length(b).total_cmp(&length(a)));
    Ok(outlines)
}

/// Columns about `step` apart along a loop, `inset` into the solid. Each stretch between sharp corners has a whole number.
fn along_outline(outline: &[DVec2], step: f64, inset: f64) -> Vec<Column> {
    /// The cosine of the least turn that is a corner.
    const CORNER: f64 = 0.6;
    let mut edges: Vec<[DVec2; 2]> =
        (0..outline.len()).map(|from| [outline[from], outline[(from + 1) % outline.len()]]).collect();
    edges.retain(|[from, to]| from.distance(*to) > 1e-3 * step);
    let runs_on =
        |[a, b]: &[DVec2; 2], [c, d]: &[DVec2; 2]| (b - a).normalize().dot((d - c).normalize()) > CORNER;
    if let Some(corner) = edges.array_windows().position(|[before, after]| !runs_on(before, after)) {
        edges.rotate_left(corner + 1);
    }
    let mut places = Vec::new();
    for stretch in edges.chunk_by(runs_on) {
        let length: f64 = stretch.iter().map(|[from, to]| from.distance(*to)).sum();
        let count = (length / step).round();
        if count == 0.0 {
            continue;
        }
        let spacing = length / count;
        let mut next = spacing / 2.0;
        for &[from, to] in stretch {
            let (direction, own_length) = (to - from).normalize_and_length();
            while next < own_length {
                // Seen as x and z, a loop that is counter-clockwise from above has the solid on its right.
                let centre = from + direction * next - direction.perp() * inset;
                places.push(Column { centre, rank: 0, step: direction * spacing });
                next += spacing;
            }
            next -= own_length;
        }
    }
    places
}
