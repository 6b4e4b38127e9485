//! Pairs triangles into quads.

use flinders_mesh::{Mesh, NONE};
use flinders_value::Angle;
use rayon::prelude::*;

use crate::edges::{edges, half_edges, is_sound};
use crate::normals::angle;

/// Joins pairs of triangles that bend less than `limit` into convex quads, the most rectangular first. No pair
/// spans a seam in any attribute or the border of a selection, and the shape does not change.
pub fn auto_edge(mesh: &Mesh, limit: Angle) -> Mesh {
    let topology = &mesh.topology;
    let (ends, face_of) = (half_edges(topology), topology.corner_faces());
    let face = |corner: usize| face_of[corner] as usize;
    let next = |corner: usize| topology.next(face(corner), corner);
    // It starts on the old edge, which is where a quad is split again.
    let quad = |a: usize, b: usize| [next(a), next(next(a)), a, next(next(b))];

    let same = |a: usize, b: usize| {
        mesh.attributes.iter().all(|attribute| {
            attribute
                .at_corner(topology, face(a), a)
                .abs_diff_eq(attribute.at_corner(topology, face(b), b), 1e-6)
        })
    };
    let skew = |a: usize, b: usize| {
        let (f, g) = (face(a), face(b));
        let normal = mesh.face_normal(f);
        let joinable = topology.range(f).len() + topology.range(g).len() == 6
            && normal.dot(mesh.face_normal(g)) >= limit.cos() - 1e-12
            && same(a, next(b))
            && same(next(a), b)
            && mesh.selections.0.iter().all(|selection| selection.label(f) == selection.label(g));
        let points = joinable.then(|| quad(a, b).map(|corner| mesh.corner_position(corner)))?;
        let sides = |k: usize| (points[(k + 1) % 4] - points[k], points[(k + 3) % 4] - points[k]);
        let convex = (0..4).map(sides).all(|(out, back)| out.cross(back).dot(normal) > 0.0);
        convex.then(|| {
            (0..4).map(sides).map(|(out, back)| (angle(out, back).to_degrees() - 90.0).abs()).sum::<f64>()
        })
    };
    let candidates = edges(mesh.positions.len(), ends.len(), |half| ends[half]).map(|_, halves| {
        let [a, b] = is_sound(halves, &ends).then(|| [halves[0] as usize, halves[1] as usize])?;
        Some((skew(a, b)?, a, b))
    });
    let mut candidates: Vec<_> = candidates.into_iter().flatten().collect();
    candidates.par_sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut pairs = vec![(NONE, NONE); mesh.face_count()];
    for (_, a, b) in candidates {
        if pairs[face(a)].0 == NONE && pairs[face(b)].0 == NONE {
            (pairs[face(a)], pairs[face(b)]) = ((a as u32, b as u32), (a as u32, b as u32));
        }
    }
    let (mut faces, mut sizes, mut corners) = (Vec::new(), Vec::new(), Vec::new());
    for (index, &(a, b)) in pairs.iter().enumerate() {
        let before = corners.len();
        match a {
            NONE => corners.extend(topology.range(index).map(|corner| corner as u32)),
            _ if face(a as usize) == index => {
                corners.extend(quad(a as usize, b as usize).map(|corner| corner as u32))
            }
            _ => continue,
        }
        faces.push(index as u32);
        sizes.push((corners.len() - before) as u32);
    }
    mesh.regrouped(&sizes, corners, faces)
}
