//! Divides faces without changing the shape. Each function also returns the old face of each new one.

use flinders_mesh::{Blend, Mesh, Origins, Remap, Topology, tabulate};
use glam::DVec3;

use crate::each_triangle;
use crate::edges::{edges, half_edges};
use crate::measure::face_centre;

/// The mean of a face's corners, as a mix of those of the triangle of it that holds that point best. So the point
/// lies in the face as it is drawn, even if that is not flat.
fn centre(mesh: &Mesh, face: usize) -> Blend {
    let mean = face_centre(mesh, face);
    let (normal, mut best) = (mesh.face_normal(face), None::<(f64, Blend)>);
    each_triangle(mesh, face, |corners| {
        let [a, b, c] = corners.map(|corner| mesh.corner_position(corner) - mean);
        let areas = DVec3::from_array([b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(normal)));
        let weights = Some(areas / areas.element_sum()).filter(|weights| weights.is_finite());
        let (fit, weights) =
            weights.map_or((f64::MIN, DVec3::ONE), |w| (w.min_element(), w.max(DVec3::ZERO)));
        if best.is_none_or(|best| fit > best.0) {
            let weights = (weights / weights.element_sum()).to_array();
            best = Some((fit, Blend { from: corners.map(|corner| corner as u32), weights }));
        }
    });
    best.map_or(Blend { from: [mesh.topology.start(face) as u32; 3], weights: [1.0, 0.0, 0.0] }, |best| {
        best.1
    })
}

fn position(mesh: &Mesh, of_corners: &Blend) -> DVec3 {
    let [a, b, c] = of_corners.from.map(|corner| mesh.corner_position(corner as usize));
    a + (b - a) * of_corners.weights[1] + (c - a) * of_corners.weights[2]
}

/// Whether every edge of a face can be seen from its centre, so that cuts from there stay inside it.
fn is_star(mesh: &Mesh, face: usize) -> bool {
    let (middle, normal) = (position(mesh, &centre(mesh, face)), mesh.face_normal(face));
    mesh.topology.range(face).all(|corner| {
        let [a, b] = [corner, mesh.topology.next(face, corner)].map(|at| mesh.corner_position(at) - middle);
        a.cross(b).dot(normal) >= 0.0
    })
}

/// Makes triangles of `all` polygons, or else of those too concave to be divided from their centres.
pub(super) fn triangulated(mesh: &Mesh, all: bool) -> (Mesh, Vec<u32>) {
    let topology = &mesh.topology;
    let split =
        tabulate(mesh.face_count(), |face| topology.range(face).len() > 3 && (all || !is_star(mesh, face)));
    if !split.contains(&true) {
        return (mesh.clone(), (0..mesh.face_count() as u32).collect());
    }
    let (mut sizes, mut corners, mut faces) = (Vec::new(), Vec::new(), Vec::new());
    for (face, is_split) in split.into_iter().enumerate() {
        let mut push = |own: &[usize]| {
            sizes.push(own.len() as u32);
            corners.extend(own.iter().map(|&corner| corner as u32));
            faces.push(face as u32);
        };
        match is_split {
            true => each_triangle(mesh, face, |triangle| push(&triangle)),
            false => push(&topology.range(face).collect::<Vec<_>>()),
        }
    }
    (mesh.regrouped(&sizes, corners, faces.clone()), faces)
}

/// Gives each corner a face of its own: a triangle to the next corner, or a quad to the middles of its two edges.
/// Neighbours share each middle.
pub(super) fn from_centres(mesh: &Mesh, to_corners: bool) -> (Mesh, Vec<u32>) {
    let (topology, face_of) = (&mesh.topology, mesh.topology.corner_faces());
    let (points, corner_count, face_count) = (topology.corners(), face_of.len(), mesh.face_count());
    let next = |corner: usize| topology.next(face_of[corner] as usize, corner);
    let halfway = |corner: usize| Blend {
        from: [corner, next(corner), corner].map(|at| at as u32),
        weights: [0.5, 0.5, 0.0],
    };
    // New corners: a centre for each face, then a middle for each half-edge. New points likewise, but for each edge.
    let mut corner_blends = tabulate(face_count, |face| centre(mesh, face));
    let (mut point_blends, mut middles) = (corner_blends.clone(), points.to_vec());
    if !to_corners {
        corner_blends.extend((0..corner_count).map(halfway));
        let ends = half_edges(topology);
        for halves in edges(mesh.positions.len(), corner_count, |half| ends[half]).iter() {
            let point = (mesh.positions.len() + point_blends.len()) as u32;
            halves.iter().for_each(|&half| middles[half as usize] = point);
            point_blends.push(halfway(halves[0] as usize));
        }
    }
    let size = if to_corners { 3 } else { 4 };
    let (new_points, origins): (Vec<u32>, Vec<u32>) = tabulate(size * corner_count, |at| {
        let (corner, face) = (at / size, face_of[at / size] as usize);
        let old = |corner: usize| (points[corner], corner as u32);
        let middle = |half: usize| (middles[half], (corner_count + face_count + half) as u32);
        match at % size {
            0 => old(corner),
            1 if to_corners => old(next(corner)),
            1 => middle(corner),
            2 => ((mesh.positions.len() + face) as u32, (corner_count + face) as u32),
            _ => middle(if corner == topology.start(face) { topology.start(face + 1) } else { corner } - 1),
        }
    })
    .into_iter()
    .unzip();
    let added = tabulate(point_blends.len(), |at| position(mesh, &point_blends[at]));
    let positions = [&mesh.positions[..], &added].concat();
    point_blends.iter_mut().for_each(|blend| blend.from = blend.from.map(|corner| points[corner as usize]));
    let remap = Remap {
        topology: Topology::polygons(std::iter::repeat_n(size as u32, corner_count), new_points),
        points: Origins::Weighted((0..positions.len() as u32).collect(), point_blends),
        positions,
        corners: Origins::Weighted(origins, corner_blends),
        faces: Some(face_of.clone()),
        ..Remap::default()
    };
    (remap.apply(mesh), face_of)
}
