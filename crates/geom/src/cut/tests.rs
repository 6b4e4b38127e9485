//! Each phase of the cut can be cancelled, and asks the limits first.
//!
//! A serial loop checks once in 1,024 items. So each test asks for as many checks as the phase's own loops make on its
//! input, which checks between the loops could not reach.

use flinders_job::testing::assert_cancellable;
use flinders_job::{Context, Limits};
use flinders_mesh::Mesh;
use flinders_value::{Angle, Random};
use glam::DVec3;

use super::cluster::Clusters;
use super::crack::crack;
use super::graph::Graph;
use super::orient::orient;
use super::refine::refine;
use super::split::{EdgeSplit, Interior};
use super::surface::Surface;
use super::{Cut, Pattern, Settings};
use crate::primitives::{cuboid, torus};

/// How often a serial loop checks as it passes over the points of [`ring`]. It has twice as many triangles, three times
/// as many edges and six times as many half-edges.
const PER_PASS: usize = 16;

fn ring() -> Mesh {
    torus(1.0, 0.4, 128, 128)
}

fn surface_of(mesh: &Mesh) -> Surface {
    let (_, surface) = orient(mesh, None, &Context::default()).unwrap();
    surface
}

#[test]
fn orienting_can_be_cancelled() {
    let mesh = ring();
    // Five passes over the half-edges, two over the edges, and eight over the triangles.
    assert_cancellable((5 * 6 + 2 * 3 + 8 * 2) * PER_PASS, |context| orient(&mesh, None, context));
}

#[test]
fn refining_can_be_cancelled() {
    let cube = surface_of(&cuboid(DVec3::ONE, 1));
    let refined = |context: &Context| refine(cube.clone(), |_| 0.03, Random::new(1), context);
    let half_edges = refined(&Context::default()).unwrap().twins.len();
    assert!(half_edges > 50_000);
    // The last round alone passes twice over the half-edges.
    assert_cancellable(2 * half_edges / 1024, refined);
}

#[test]
fn refining_is_refused_by_the_exact_count_of_its_next_round() {
    let cube = surface_of(&cuboid(DVec3::ONE, 1));
    let context = Context { limits: Limits { faces: 47, ..Limits::default() }, ..Context::default() };
    let error = refine(cube, |_| 0.9, Random::new(1), &context).err().unwrap();
    // Every edge is too long, so each of 12 triangles becomes four.
    assert!(error.to_string().starts_with("48 faces are over the limit"), "{error}");
}

#[test]
fn a_split_foresees_its_triangles_on_an_open_surface() {
    let sheet = surface_of(&crate::primitives::grid(1.0, 1.0, 7, 5));
    let context = Context::default();
    let split = EdgeSplit::choose(&sheet, &context, |half| half % 5 < 3).unwrap();
    let finer = split.apply(|_| 0.5, Interior::FourTriangles, &context).unwrap();
    assert!(finer.len() > sheet.len());
    assert_eq!(split.triangle_count(), finer.len());
}

#[test]
fn growing_clusters_can_be_cancelled() {
    let graph = Graph::of_points(&surface_of(&ring()), |_| 0, &Context::default()).unwrap();
    // Each of two steps of Lloyd's algorithm checks for each cluster, and sorts the nodes in two passes.
    let least_checks = 2 * (100 + 2 * PER_PASS);
    assert_cancellable(least_checks, |context| Clusters::even(&graph, &[100], Random::new(1), context));
}

#[test]
fn cleaning_edges_can_be_cancelled() {
    let surface = surface_of(&ring());
    let every_edge = EdgeSplit::choose(&surface, &Context::default(), |_| true).unwrap();
    let site = |corner: usize| surface.position(surface.point(corner));
    // Each triangle becomes six, whose half-edges are sorted in two passes.
    assert_cancellable(2 * 6 * 6 * PER_PASS, |context| crack(&surface, &every_edge, site, context));
}

#[test]
fn every_pattern_can_be_cancelled_after_orienting() {
    let mesh = ring();
    let counter = std::sync::Arc::new(flinders_job::testing::CancelAfter::new(usize::MAX));
    orient(&mesh, None, &Context { progress: counter.clone(), ..Context::default() }).unwrap();

    let angle = Angle { degrees: 30.0 };
    let patterns = [
        Pattern::Faces,
        Pattern::Pieces,
        Pattern::Smooth { angle, radius: 0.3, clean_edges: false },
        Pattern::Smooth { angle, radius: 0.3, clean_edges: true },
        Pattern::Count { count: 50, clean_edges: false },
        Pattern::Count { count: 50, clean_edges: true },
    ];
    for pattern in patterns {
        // Numbering the fragments takes four passes over the triangles. Growing them sorts the half-edges first.
        let grows = matches!(pattern, Pattern::Smooth { .. } | Pattern::Count { .. });
        let passes = if grows { 4 * 2 + 2 * 6 } else { 4 * 2 };
        let settings = Settings { pattern, visible_edges_only: false, random: Random::new(1) };
        assert_cancellable(counter.checks() + passes * PER_PASS, |context| {
            Cut::new(&mesh, &settings, context)
        });
    }
}
