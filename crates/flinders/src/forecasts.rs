//! The least that each kind of node or rule will make, so that a job over the limits is refused before it is cooked.
//!
//! Each function here mirrors the real work of its kind. It must never give more than that work would, nor check a
//! limit that the work does not. A kind that is not listed promises nothing, which is always safe.

use flinders_geom::{TessellateMethod, TessellateOn};
use flinders_graph::Forecast::{Node, Rule};
use flinders_graph::{Births, Forecast, Kind, MeshSize, NodeOutlook, RuleOutlook};
use flinders_job::Result;

use crate::{nodes, rules};

pub(crate) static FORECASTS: &[(&Kind, Forecast)] = &[
    (&nodes::primitives::BOX, Node(cuboid)),
    (&nodes::primitives::SPHERE, Node(sphere)),
    (&nodes::primitives::CYLINDER, Node(cylinder)),
    (&nodes::primitives::TORUS, Node(torus)),
    (&nodes::primitives::GRID, Node(grid)),
    (&nodes::merge::KIND, Node(merge)),
    (&nodes::transform::KIND, Node(same_faces)),
    (&nodes::selection::KIND, Node(same_faces)),
    (&nodes::material::KIND, Node(same_faces)),
    (&nodes::weld::KIND, Node(weld)),
    (&nodes::tessellate::KIND, Node(tessellate)),
    (&nodes::shatter::KIND, Node(shatter)),
    #[cfg(feature = "formats")]
    (&nodes::export::KIND, Node(export)),
    (&rules::object_to_particle::KIND, Rule(object_to_particle)),
    (&rules::emitter::KIND, Rule(emitter)),
    (&rules::fragment::KIND, Rule(fragment)),
    (&rules::forces::GRAVITY, Rule(same_particles)),
    (&rules::forces::WIND, Rule(same_particles)),
    (&rules::forces::TURBULENCE, Rule(same_particles)),
    (&rules::forces::DRAG, Rule(same_particles)),
    (&rules::forces::VORTEX, Rule(same_particles)),
    (&rules::forces::BLAST, Rule(same_particles)),
];

/// `size`, if a node may make that many faces.
fn within_limit(node: &NodeOutlook, size: MeshSize) -> Result<MeshSize> {
    node.limits.check_faces(size.faces)?;
    Ok(size)
}

fn cuboid(node: &NodeOutlook) -> Result<MeshSize> {
    let segments = node.params.whole("segments");
    let quads_per_side = segments.saturating_mul(segments);
    within_limit(node, MeshSize::of_quads(quads_per_side.saturating_mul(6)))
}

fn sphere(node: &NodeOutlook) -> Result<MeshSize> {
    let segments = node.params.whole("segments");
    let rings_of_quads = node.params.whole("rings").saturating_sub(2);
    let poles = MeshSize::of_triangles(segments.saturating_mul(2));
    within_limit(node, poles.plus(MeshSize::of_quads(segments.saturating_mul(rings_of_quads))))
}

fn cylinder(node: &NodeOutlook) -> Result<MeshSize> {
    let segments = node.params.whole("segments");
    let mut size = MeshSize::of_quads(segments.saturating_mul(node.params.whole("rings")));
    if node.params.switch("caps") {
        size = size.plus(MeshSize::of_triangles(segments.saturating_mul(2)));
    }
    within_limit(node, size)
}

fn torus(node: &NodeOutlook) -> Result<MeshSize> {
    let quads = node.params.whole("segments").saturating_mul(node.params.whole("sides"));
    within_limit(node, MeshSize::of_quads(quads))
}

fn grid(node: &NodeOutlook) -> Result<MeshSize> {
    let quads = node.params.whole("columns").saturating_mul(node.params.whole("rows"));
    within_limit(node, MeshSize::of_quads(quads))
}

fn merge(node: &NodeOutlook) -> Result<MeshSize> {
    within_limit(node, node.input("inputs"))
}

fn same_faces(node: &NodeOutlook) -> Result<MeshSize> {
    Ok(node.input("input"))
}

/// Weld promises to keep every face, but not how many corners each has.
fn weld(node: &NodeOutlook) -> Result<MeshSize> {
    Ok(MeshSize::of_triangles(node.input("input").faces))
}

/// Each iteration gives every corner a face of its own.
fn tessellate(node: &NodeOutlook) -> Result<MeshSize> {
    let mut size = node.input("input");
    for _ in 0..node.params.whole("iterations") {
        let corners = match node.params.choice("tessellate_on") {
            TessellateOn::Triangles => MeshSize::of_triangles(size.triangles).corners(),
            TessellateOn::Polygons => size.corners(),
        };
        size = match node.params.choice("tessellate_method") {
            TessellateMethod::Edge => MeshSize::of_quads(corners),
            TessellateMethod::FaceCenter => MeshSize::of_triangles(corners),
        };
    }
    within_limit(node, size)
}

/// Shatter checks its count of cells whatever the mesh is. But any cell may be empty, so no face is certain.
fn shatter(node: &NodeOutlook) -> Result<MeshSize> {
    /// What Shatter allows for each cell.
    const FACES_PER_CELL: usize = 50;
    if node.params.has_effect("count") {
        let cells = node.params.whole("count");
        node.limits.check_particles(cells)?;
        node.limits.check_faces(cells.saturating_mul(FACES_PER_CELL))?;
    }
    Ok(MeshSize::default())
}

/// This is a limit of the forecast's own. A node with its keys takes about a kilobyte of the 4 GiB that a GLB can have.
#[cfg(feature = "formats")]
fn export(node: &NodeOutlook) -> Result<MeshSize> {
    use flinders_job::bail;
    use flinders_job::text::grouped;
    const MOST_NODES: usize = 4_000_000;
    let actors = node.input("input").actors;
    let is_glb = node
        .params
        .required_path("path")
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("glb"));
    if is_glb && actors > MOST_NODES && node.params.text("layout") != "vat" {
        bail!("a GLB has no room for a node for each of {} particles; use --layout vat", grouped(actors));
    }
    Ok(MeshSize::default())
}

/// A whole mesh is one particle even if it is empty. How many parts or pieces it has is not known.
fn object_to_particle(rule: &RuleOutlook) -> Result<Births> {
    let count = usize::from(rule.params.text("each") == "whole");
    Ok(Births { in_first_tick: count, in_all: count, have_shapes: true, may_remove_sources: false })
}

/// A burst or a rate that varies reads as 0 here.
fn emitter(rule: &RuleOutlook) -> Result<Births> {
    let burst = rule.params.whole("burst");
    let have_shapes = rule.params.is_wired("shape");
    if rule.params.particles("particle").is_some() {
        // How long its sources stay is not known, so only their bursts are certain.
        let count = burst.saturating_mul(rule.sources);
        return Ok(Births { in_first_tick: count, in_all: count, have_shapes, may_remove_sources: false });
    }
    let seconds = (rule.end_time - rule.simulation_params.number("start")).max(0.0);
    let steady = (rule.params.number("rate") * seconds) as usize;
    Ok(Births {
        in_first_tick: burst,
        in_all: burst.saturating_add(steady),
        have_shapes,
        may_remove_sources: false,
    })
}

/// Fragment checks its count for each source before it cuts. But a cut may give fewer, and none need break off.
fn fragment(rule: &RuleOutlook) -> Result<Births> {
    let type_is_constant = rule.params.optional_number("type").is_some();
    if type_is_constant && rule.params.has_effect("count") {
        // A source that was made from another particle is not cut in the tick of its birth.
        let fragments = rule.params.whole("count").saturating_mul(rule.parentless_sources);
        rule.limits.check_particles(rule.earlier_particles.saturating_add(fragments))?;
    }
    Ok(Births { may_remove_sources: true, ..Births::default() })
}

/// For a rule that neither makes, kills nor regroups particles.
fn same_particles(_: &RuleOutlook) -> Result<Births> {
    Ok(Births::default())
}
