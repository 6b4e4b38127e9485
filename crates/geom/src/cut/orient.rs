//! Makes an oriented, manifold surface of any mesh: flipped faces are turned, pinches and non-manifold edges are
//! split, and faces that coincide count once.

use std::sync::Arc;

use flinders_job::Context;
use flinders_job::text::counted;
use flinders_mesh::{Mesh, NONE, names, tabulate};

use super::faces::{Sorted, Triangle, sort};
use super::surface::{Surface, fans};
use super::walk::Walk;
use crate::edges::edges;
use crate::pieces::cavity::Shell;

/// The oriented surface before any subdivision, and what ties it to the source.
pub(crate) struct Base {
    /// The source's triangle for each of `triangles`, with its corners in the same order.
    pub sources: Vec<Triangle>,
    pub triangles: Vec<[u32; 3]>,
    /// The source's point for each point.
    pub source_points: Vec<u32>,
    /// The shell of each triangle.
    pub shell_of: Vec<u32>,
    pub shells: Vec<Shell>,
    /// The body of each shell: itself with its cavities.
    pub bodies: Vec<u32>,
    /// Source triangles that lie on one of `triangles`, sorted by its index, with their corners in its order.
    pub copies: Vec<(u32, Triangle)>,
    /// Source triangles without area that are no part of the surface.
    pub empty: Vec<Triangle>,
    pub split_edges: usize,
    /// The area of each shell.
    pub areas: Vec<f64>,
    /// Each pair of points that were one in the source.
    pub parted: Vec<[u32; 2]>,
    /// For each face of the source, a label that is equal across hidden edges.
    pub polygons: Option<Arc<Vec<i32>>>,
}

impl Base {
    pub fn turned(&self) -> usize {
        self.sources.iter().filter(|source| source.turned).count()
    }

    /// Says what was mended to make closed `solids` of the source.
    pub fn note_repairs(&self, solids: &str, context: &Context) {
        let repairs = [
            (self.turned(), "flipped triangle", "turned"),
            (self.split_edges, "non-manifold edge", "split"),
            (self.copies.len(), "triangle", "lying on another counted once"),
            (self.empty.len(), "triangle", "without area left out"),
        ];
        let made: Vec<_> = repairs
            .iter()
            .filter(|repair| repair.0 > 0)
            .map(|(count, noun, done)| format!("{} {done}", counted(*count, noun)))
            .collect();
        if !made.is_empty() {
            context.note("surface_mended", format!("to close the {solids}: {}", made.join(", ")));
        }
    }

    /// The source triangle in which a triangle of the subdivided `surface` lies.
    pub fn source_of(&self, surface: &Surface, triangle: usize) -> &Triangle {
        &self.sources[surface.origins[triangle] as usize]
    }
}

/// Where `pieces` are given, faces of one piece are joined in preference to others.
pub(crate) fn orient(mesh: &Mesh, pieces: Option<&[i32]>) -> (Base, Surface) {
    let mut walk = Walk::new(mesh, pieces, sort(mesh, pieces, |_| false));
    let arealess = walk.arealess_triangles();
    if !arealess.is_empty() {
        walk = Walk::new(mesh, pieces, sort(mesh, pieces, |triangle| arealess.contains(&triangle.corners)));
    }
    let (shells, bodies) = walk.face_outward();
    let Walk {
        sorted: Sorted { distinct: mut sources, mut copies, empty },
        twins,
        shell_of,
        split_edges,
        ..
    } = walk;

    // Of the two sides of a sheet, keep the one that faces the right way.
    copies.sort_by_key(|copy| copy.0);
    for (original, copy) in &mut copies {
        let original = &mut sources[*original as usize];
        *copy = copy.aligned_with(original, mesh);
        if original.turned && !copy.turned {
            std::mem::swap(original, copy);
        }
    }
    let (fan_of, first_corners) = fans(&twins);
    let source_point = |corner: u32| sources[corner as usize / 3].points(mesh)[corner as usize % 3];
    let source_points = tabulate(first_corners.len(), |fan| source_point(first_corners[fan]));
    let triangles = fan_of.as_chunks().0.to_vec();
    let surface = Surface {
        positions: tabulate(source_points.len(), |point| mesh.positions[source_points[point] as usize]),
        blends: Vec::new(),
        origins: (0..triangles.len() as u32).collect(),
        triangles: triangles.clone(),
        twins,
    };
    let mut areas = vec![0.0; shells.len()];
    let own_areas = tabulate(surface.len(), |at| surface.area_vector(at).length());
    shell_of.iter().zip(own_areas).for_each(|(&shell, area)| areas[shell as usize] += area);
    let mut first_at = vec![None; mesh.positions.len()];
    let pairs = source_points
        .iter()
        .zip(0..)
        .map(|(&source, point)| [*first_at[source as usize].get_or_insert(point), point]);
    let parted = pairs.filter(|[first, point]| first != point).collect();
    let base = Base {
        sources,
        triangles,
        source_points,
        shell_of,
        shells,
        bodies,
        copies,
        empty,
        split_edges,
        areas,
        parted,
        polygons: mesh.labels(names::POLYGON).cloned(),
    };
    (base, part_double_edges(surface))
}

/// Where two edges still join the same two points, gives each a point of its own in the middle.
pub(crate) fn part_double_edges(surface: Surface) -> Surface {
    let edges = edges(surface.positions.len(), surface.twins.len(), |half| surface.ends(half));
    let is_double =
        |halves: &[u32]| halves.len() > 1 + usize::from(surface.twins[halves[0] as usize] != NONE);
    let doubles = flinders_mesh::indices_where(edges.len(), |edge| is_double(edges.get(edge)));
    if doubles.is_empty() {
        return surface;
    }
    let mut double = vec![false; surface.twins.len()];
    doubles
        .into_iter()
        .flat_map(|edge| edges.get(edge as usize))
        .for_each(|&half| double[half as usize] = true);
    surface.split(|half| double[half].then_some(0.5), None).unwrap_or(surface)
}
