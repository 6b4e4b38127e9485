//! Divides faces without changing the shape.
//!
//! Each corner becomes a face: a quad between the middles of its edges and the face's centre, as in Catmull and Clark's
//! subdivision, or a triangle between its edge and the centre. Neighbours share each middle, so there are no T-junctions.

use flinders_job::{Context, Result};
use flinders_mesh::{Blend, Mesh, Origins, Remap, Topology};
use glam::DVec3;

use super::options::{TessellateMethod, TessellateOn};
use crate::cancel::{try_extend, try_tabulate, try_to_vec};
use crate::edges::{edges, half_edges};
use crate::measure::face_centre;
use crate::triangulate::each_triangle;

/// A mesh whose faces are parts of those of another.
pub(super) struct Divided {
    pub mesh: Mesh,
    /// The old face of each new one, in ascending order.
    pub old_faces: Vec<u32>,
}

/// The mean of a face's corners, as a mix of the corners of the face's triangle that holds it best. So the point lies in
/// the face as it is drawn, even if that is not flat.
fn centre(mesh: &Mesh, face: usize) -> Blend {
    let mean = face_centre(mesh, face);
    let normal = mesh.face_normal(face);
    let mut best = None;
    let mut best_fit = f64::MIN;
    each_triangle(mesh, face, |corners| {
        let [a, b, c] = corners.map(|corner| mesh.corner_position(corner) - mean);
        let areas = DVec3::from_array([b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(normal)));
        let barycentric = areas / areas.element_sum();
        // The least coordinate is negative outside the triangle. One without area fits worst, and offers its own centre.
        let has_area = barycentric.is_finite();
        let fit = if has_area { barycentric.min_element() } else { f64::MIN };
        if best.is_none() || fit > best_fit {
            let weights = if has_area { barycentric.max(DVec3::ZERO) } else { DVec3::ONE };
            let weights = (weights / weights.element_sum()).to_array();
            best = Some(Blend { from: corners.map(|corner| corner as u32), weights });
            best_fit = fit;
        }
    });
    best.unwrap_or(Blend { from: [mesh.topology.start(face) as u32; 3], weights: [1.0, 0.0, 0.0] })
}

/// The position of a mix of corners.
fn position(mesh: &Mesh, blend: &Blend) -> DVec3 {
    let [a, b, c] = blend.from.map(|corner| mesh.corner_position(corner as usize));
    let [_, weight_b, weight_c] = blend.weights;
    a + (b - a) * weight_b + (c - a) * weight_c
}

/// Whether every edge of a face can be seen from its centre, so that cuts from there stay inside it.
fn is_star_shaped(mesh: &Mesh, face: usize) -> bool {
    let centre = position(mesh, &centre(mesh, face));
    let normal = mesh.face_normal(face);
    mesh.topology.range(face).all(|corner| {
        let to_start = mesh.corner_position(corner) - centre;
        let to_end = mesh.corner_position(mesh.topology.next(face, corner)) - centre;
        to_start.cross(to_end).dot(normal) >= 0.0
    })
}

/// Makes triangles of all polygons, or only of those that are too concave to be divided from their centres.
pub(super) fn triangulate_first(mesh: &Mesh, on: TessellateOn, context: &Context) -> Result<Divided> {
    let topology = &mesh.topology;
    let must_split = try_tabulate(mesh.face_count(), context, |face| {
        topology.range(face).len() > 3 && (on == TessellateOn::Triangles || !is_star_shaped(mesh, face))
    })?;
    if !must_split.contains(&true) {
        return Ok(Divided { mesh: mesh.clone(), old_faces: (0..mesh.face_count() as u32).collect() });
    }
    let mut sizes = Vec::new();
    let mut corners = Vec::new();
    let mut old_faces = Vec::new();
    for (face, is_split) in must_split.into_iter().enumerate() {
        context.check_at(face)?;
        if is_split {
            each_triangle(mesh, face, |triangle| {
                sizes.push(3);
                corners.extend(triangle.map(|corner| corner as u32));
            });
        } else {
            sizes.push(topology.range(face).len() as u32);
            corners.extend(topology.range(face).map(|corner| corner as u32));
        }
        old_faces.resize(sizes.len(), face as u32);
    }
    Ok(Divided { mesh: mesh.regrouped(&sizes, corners, old_faces.clone()), old_faces })
}

/// Gives each corner a face of its own. Each face must be star-shaped about its centre.
pub(super) fn from_centres(mesh: &Mesh, method: TessellateMethod, context: &Context) -> Result<Divided> {
    let old_points = mesh.topology.corners();
    context.limits.check_faces(old_points.len())?;
    let division = Division::new(mesh, method, context)?;
    let (points, corner_origins) = match method {
        TessellateMethod::Edge => division.new_corners(Division::quad, context)?,
        TessellateMethod::FaceCenter => division.new_corners(Division::triangle, context)?,
    };
    let Division { face_of_corner, corner_blends, mut point_blends, .. } = division;

    let mut positions = Vec::with_capacity(mesh.positions.len() + point_blends.len());
    try_extend(&mut positions, &mesh.positions, context)?;
    let added = try_tabulate(point_blends.len(), context, |index| position(mesh, &point_blends[index]))?;
    try_extend(&mut positions, &added, context)?;
    // The blends of points have been mixes of corners so far.
    for (index, blend) in point_blends.iter_mut().enumerate() {
        context.check_at(index)?;
        blend.from = blend.from.map(|corner| old_points[corner as usize]);
    }
    let face_size = match method {
        TessellateMethod::Edge => 4,
        TessellateMethod::FaceCenter => 3,
    };
    let remap = Remap {
        topology: Topology::polygons(std::iter::repeat_n(face_size, old_points.len()), points),
        points: Origins::Weighted((0..positions.len() as u32).collect(), point_blends),
        positions,
        corners: Origins::Weighted(corner_origins, corner_blends),
        faces: Some(try_to_vec(&face_of_corner, context)?),
        ..Remap::default()
    };
    Ok(Divided { mesh: remap.apply(mesh), old_faces: face_of_corner })
}

/// A corner of a new face.
#[derive(Clone, Copy)]
struct NewCorner {
    point: u32,
    /// An old corner, or past those, one of the corner blends.
    origin: u32,
}

/// The points and corners that dividing adds. They are numbered on from the old ones, and are mixes of old corners.
struct Division<'a> {
    mesh: &'a Mesh,
    face_of_corner: Vec<u32>,
    /// The centre of each face, and then any middle of each half-edge.
    corner_blends: Vec<Blend>,
    /// The centre of each face, and then any middle of each edge.
    point_blends: Vec<Blend>,
    /// The point in the middle of each half-edge, if edges are split.
    middle_points: Vec<u32>,
}

impl<'a> Division<'a> {
    fn new(mesh: &'a Mesh, method: TessellateMethod, context: &Context) -> Result<Self> {
        let centres = try_tabulate(mesh.face_count(), context, |face| centre(mesh, face))?;
        let mut division = Self {
            mesh,
            face_of_corner: mesh.topology.corner_faces(),
            corner_blends: try_to_vec(&centres, context)?,
            point_blends: centres,
            middle_points: Vec::new(),
        };
        if method == TessellateMethod::Edge {
            division.add_middles(context)?;
        }
        Ok(division)
    }

    fn add_middles(&mut self, context: &Context) -> Result<()> {
        let mesh = self.mesh;
        let half_count = self.face_of_corner.len();
        self.corner_blends.reserve_exact(half_count);
        for half in 0..half_count {
            context.check_at(half)?;
            self.corner_blends.push(self.halfway_along(half));
        }
        // A half-edge from a point to itself belongs to no edge, and keeps that point as its middle.
        self.middle_points = try_to_vec(mesh.topology.corners(), context)?;
        let ends = half_edges(&mesh.topology, context)?;
        let edges = edges(mesh.positions.len(), half_count, context, |half| ends[half])?;
        self.point_blends.reserve_exact(edges.len());
        for (edge, halves) in edges.iter().enumerate() {
            context.check_at(edge)?;
            let point = (mesh.positions.len() + self.point_blends.len()) as u32;
            for &half in halves {
                self.middle_points[half as usize] = point;
            }
            self.point_blends.push(self.halfway_along(halves[0] as usize));
        }
        Ok(())
    }

    fn face(&self, corner: usize) -> usize {
        self.face_of_corner[corner] as usize
    }

    fn next(&self, corner: usize) -> usize {
        self.mesh.topology.next(self.face(corner), corner)
    }

    fn previous(&self, corner: usize) -> usize {
        let corners = self.mesh.topology.range(self.face(corner));
        if corner == corners.start { corners.end - 1 } else { corner - 1 }
    }

    fn halfway_along(&self, half: usize) -> Blend {
        Blend { from: [half, self.next(half), half].map(|corner| corner as u32), weights: [0.5, 0.5, 0.0] }
    }

    fn at_old_corner(&self, corner: usize) -> NewCorner {
        NewCorner { point: self.mesh.topology.corners()[corner], origin: corner as u32 }
    }

    fn at_centre(&self, face: usize) -> NewCorner {
        let point = self.mesh.positions.len() + face;
        NewCorner { point: point as u32, origin: (self.face_of_corner.len() + face) as u32 }
    }

    fn at_middle(&self, half: usize) -> NewCorner {
        let origin = self.face_of_corner.len() + self.mesh.face_count() + half;
        NewCorner { point: self.middle_points[half], origin: origin as u32 }
    }

    fn quad(&self, corner: usize) -> [NewCorner; 4] {
        [
            self.at_old_corner(corner),
            self.at_middle(corner),
            self.at_centre(self.face(corner)),
            self.at_middle(self.previous(corner)),
        ]
    }

    fn triangle(&self, corner: usize) -> [NewCorner; 3] {
        [self.at_old_corner(corner), self.at_old_corner(self.next(corner)), self.at_centre(self.face(corner))]
    }

    /// The point and the origin of every new corner, given the `new_face` of each old one.
    fn new_corners<const N: usize>(
        &self,
        new_face: impl Fn(&Self, usize) -> [NewCorner; N] + Sync,
        context: &Context,
    ) -> Result<(Vec<u32>, Vec<u32>)> {
        let count = self.face_of_corner.len();
        let points = try_tabulate(count, context, |corner| new_face(self, corner).map(|new| new.point))?;
        let origins = try_tabulate(count, context, |corner| new_face(self, corner).map(|new| new.origin))?;
        Ok((points.into_flattened(), origins.into_flattened()))
    }
}
