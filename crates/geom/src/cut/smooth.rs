//! The Smooth pattern: region growing from random seeds.
//!
//! The nodes of a graph are visited in random order. Each one that is still free starts a patch, which floods outward
//! until it meets a crease, another patch or its radius.

use flinders_job::{Context, Result};
use flinders_mesh::NONE;
use flinders_value::{Angle, Random};
use glam::DVec3;

use super::base::Base;
use super::cluster::Clusters;
use super::crack::crack;
use super::graph::{Graph, KeyedNode, sorted_nodes};
use super::refine::refine;
use super::split::EdgeSplit;
use super::surface::{LabelledSurface, Surface, corners_of, fans, is_degenerate, next, triangle_of};
use super::units::{UnitKind, Units};
use crate::cancel::{try_repeat, try_tabulate, try_to_vec};
use crate::sets::Sets;

/// How patches grow.
pub(super) struct Growth {
    /// A sharper bend is a crease.
    pub angle: Angle,
    /// How far a patch reaches from its seed.
    pub radius: f64,
    pub random: Random,
}

/// Patches whose cracks follow the edges between units.
pub(super) fn cut_along_edges(
    base: &Base,
    surface: Surface,
    unit_kind: UnitKind,
    growth: &Growth,
    context: &Context,
) -> Result<LabelledSurface> {
    let units = Units::new(base, &surface, unit_kind, context)?;
    let creases = Creases::new(&surface, growth.angle, context)?;
    let graph = units.graph(|a, b| creases.is_smooth(a, b), context)?;
    let labels = units.label_triangles(&grow_regions(&graph, growth, context)?.labels, context)?;
    Ok(LabelledSurface { surface, labels })
}

/// Patches whose cracks run straight across the faces between the creases. The radius must be above 0.
pub(super) fn cut_across_faces(
    surface: Surface,
    growth: &Growth,
    context: &Context,
) -> Result<LabelledSurface> {
    let mut surface = refine_for_radius(surface, growth, context)?;
    // Until the end, each triangle is its own origin. The origins of the cracked surface then name triangles of this one.
    let own_numbers = try_tabulate(surface.len(), context, |triangle| triangle as u32)?;
    let base_origins = std::mem::replace(&mut surface.origins, own_numbers);

    let creases = Creases::new(&surface, growth.angle, context)?;
    let opened = creases.open(&surface, context)?;
    let graph = Graph::of_points(&opened, |_| 0, context)?;
    let mut clusters = grow_regions(&graph, growth, context)?;
    clusters.assign_to_nearest_sites(&graph, context)?;

    // A point on a crease is in a cluster on each side, so it is corners that have labels.
    let label = |corner: usize| clusters.labels[opened.point(corner) as usize];
    let site = |corner: usize| clusters.site_position(&graph.positions, opened.point(corner));
    let is_crease = |half: usize| surface.twin(half).is_some() && opened.twin(half).is_none();
    let crossed =
        EdgeSplit::choose(&surface, context, |half| label(half) != label(next(half)) && !is_crease(half))?;
    let finer = crack(&surface, &crossed, site, context)?;
    let cracked = finer.as_ref().unwrap_or(&surface);

    let cluster_of_triangle = try_tabulate(cracked.len(), context, |triangle| {
        label(owning_corner(&surface, &crossed, cracked, triangle))
    })?;
    let labels = connected_patches(cracked, &cluster_of_triangle, &creases, context)?;
    let origins =
        try_tabulate(cracked.len(), context, |triangle| base_origins[cracked.origins[triangle] as usize])?;
    Ok(LabelledSurface { surface: Surface { origins, ..finer.unwrap_or(surface) }, labels })
}

/// Refines the surface until a patch of the full radius has several triangles.
fn refine_for_radius(surface: Surface, growth: &Growth, context: &Context) -> Result<Surface> {
    /// In radii.
    const LONGEST_EDGE: f64 = 0.6;
    /// About how many triangles that leaves in a square whose side is the radius.
    const TRIANGLES_PER_SQUARE: f64 = 12.0;

    let radius = growth.radius;
    let mut area = 0.0;
    for triangle in 0..surface.len() {
        context.check_at(triangle)?;
        area += surface.area_vector(triangle).length();
    }
    context.limits.check_faces((TRIANGLES_PER_SQUARE * area / (radius * radius)) as usize)?;
    refine(surface, |_| LONGEST_EDGE * radius, growth.random, context)
}

/// Tells the creases of a surface from its smooth edges.
struct Creases {
    /// The unit normal of each triangle that has area.
    normals: Vec<Option<DVec3>>,
    least_cosine: f64,
}

impl Creases {
    fn new(surface: &Surface, angle: Angle, context: &Context) -> Result<Self> {
        /// Lets a bend of exactly `angle` count as smooth, whatever the rounding.
        const COSINE_TOLERANCE: f64 = 1e-9;

        let normals = try_tabulate(surface.len(), context, |triangle| {
            if is_degenerate(surface.corners(triangle)) {
                None
            } else {
                Some(surface.area_vector(triangle).normalize())
            }
        })?;
        Ok(Self { normals, least_cosine: angle.cos() - COSINE_TOLERANCE })
    }

    /// Whether two triangles both have area, and bend by no more than the angle.
    fn is_smooth(&self, triangle: usize, other: usize) -> bool {
        let Some(normal) = self.normals[triangle] else { return false };
        self.normals[other].is_some_and(|other_normal| normal.dot(other_normal) >= self.least_cosine)
    }

    /// The same triangles with each crease made a border, and a point for each side of it. Patches that grow on those
    /// points can't cross a crease. The result has no origins or blends.
    fn open(&self, surface: &Surface, context: &Context) -> Result<Surface> {
        let twins = try_tabulate(surface.twins.len(), context, |half| match surface.twin(half) {
            Some(twin) if self.is_smooth(triangle_of(half), triangle_of(twin)) => twin as u32,
            _ => NONE,
        })?;
        let fans = fans(&twins, context)?;
        let position = |fan: usize| surface.position(surface.point(fans.firsts[fan] as usize));
        let (triangles, _) = fans.class_of.as_chunks();
        Ok(Surface {
            positions: try_tabulate(fans.firsts.len(), context, position)?,
            triangles: try_to_vec(triangles, context)?,
            twins,
            ..Surface::default()
        })
    }
}

/// Region growing: each region is a flood fill from its seed, which becomes its site.
fn grow_regions(graph: &Graph, growth: &Growth, context: &Context) -> Result<Clusters> {
    let shuffled = sorted_nodes(graph.len(), context, |node| KeyedNode {
        key: growth.random.with(node as u64).bits(),
        node: node as u32,
    })?;
    let mut labels = try_repeat(NONE, graph.len(), context)?;
    let mut sites = Vec::new();
    let mut front = Vec::new();
    let mut visited = 0;
    for (index, KeyedNode { node: seed, .. }) in shuffled.into_iter().enumerate() {
        context.check_at(index)?;
        if labels[seed as usize] != NONE {
            continue;
        }
        let label = sites.len() as u32;
        sites.push(seed);
        labels[seed as usize] = label;
        front.push(seed);
        while let Some(node) = front.pop() {
            context.check_at(visited)?;
            visited += 1;
            for &other in graph.neighbours.get(node as usize) {
                let is_free = labels[other as usize] == NONE;
                if is_free && graph.position(other).distance(graph.position(seed)) <= growth.radius {
                    labels[other as usize] = label;
                    front.push(other);
                }
            }
        }
    }
    Ok(Clusters { labels, sites })
}

/// The corner of the `whole` surface whose cluster a `triangle` of the `cracked` one joins.
///
/// It is a corner that the triangle has kept. A triangle beside a crease may have kept two of different clusters, since
/// creases are not split. It then takes the one at the end of a crossed edge on which it has a new point.
fn owning_corner(whole: &Surface, crossed: &EdgeSplit, cracked: &Surface, triangle: usize) -> usize {
    let parent = cracked.origins[triangle] as usize;
    let points = cracked.triangles[triangle];
    let ends_a_crossed_edge = |&corner: &usize| {
        let mut crossed_halves = points.iter().filter_map(|&point| crossed.half_edge_under(point));
        crossed_halves.any(|half| whole.ends(half).contains(&whole.point(corner)))
    };
    let kept = corners_of(parent).filter(|&corner| points.contains(&whole.point(corner)));
    kept.max_by_key(ends_a_crossed_edge).unwrap_or(3 * parent)
}

/// The patch of each triangle: the connected components of the clusters, not counting connections across creases.
fn connected_patches(
    cracked: &Surface,
    cluster_of_triangle: &[u32],
    creases: &Creases,
    context: &Context,
) -> Result<Vec<u32>> {
    let patches = Sets::try_joined(cracked.len(), cracked.len(), context, |sets, triangle| {
        let parent = cracked.origins[triangle] as usize;
        for other in cracked.neighbours(triangle) {
            let other_parent = cracked.origins[other] as usize;
            if cluster_of_triangle[other] == cluster_of_triangle[triangle]
                && (parent == other_parent || creases.is_smooth(parent, other_parent))
            {
                sets.join(triangle as u32, other as u32);
            }
        }
    })?;
    Ok(patches.into_classes(context)?.class_of)
}
