//! Joins lumps into one mesh that has the attributes of the source.
//!
//! Each new face is traced to a face of the source, and each new corner to a corner or to barycentric weights of three.
//! One [`Remap`] then carries all attributes and selections over.

use flinders_job::{Context, Result};
use flinders_mesh::{Blend, CutStyle, Domain, Mesh, Origins, Remap, Role, Topology};
use glam::DVec3;
use rayon::prelude::*;

use super::bodies::{Bodies, TriangleId};
use super::lumps::Lump;

/// A lump, and the body that it was cut from.
#[derive(Clone)]
pub(crate) struct BodyLump {
    pub lump: Lump,
    pub body: usize,
}

pub(crate) struct Assembled {
    pub mesh: Mesh,
    pub lump_of_face: Vec<i32>,
    /// The role of each face.
    pub roles: Vec<Role>,
}

/// Where a new corner takes its values from.
enum CornerSource {
    Corner(u32),
    Blend(Blend),
}

/// Where the elements of one lump lie in the source.
struct Trace {
    triangles: Vec<TriangleId>,
    /// It is empty if the source has no attributes on its corners.
    corners: Vec<CornerSource>,
}

/// One mesh of all the `lumps`, in their order.
pub(crate) fn assemble(
    bodies: &Bodies,
    lumps: &[BodyLump],
    cut_style: CutStyle,
    context: &Context,
) -> Result<Assembled> {
    // Values on points move to the corners, so that only corners need tracing.
    let source = bodies.mesh.with_values_on_corners();
    let has_corner_values = source.attributes.iter().any(|attribute| attribute.domain == Domain::Corner);
    let trace = |one: &BodyLump| {
        context.check()?;
        let triangles = trace_triangles(&one.lump, TriangleId(bodies.members.get(one.body)[0]));
        let corners = if has_corner_values {
            trace_corners(bodies, &one.lump, &triangles, context)?
        } else {
            Vec::new()
        };
        Ok(Trace { triangles, corners })
    };
    let traces: Vec<Trace> = lumps.par_iter().map(trace).collect::<Result<_>>()?;

    let mut remap = Remap { cut_style, ..Remap::default() };
    let mut corner_points = Vec::new();
    let mut source_faces = Vec::new();
    let mut source_corners = Vec::new();
    let mut blends = Vec::new();
    let mut lump_of_face = Vec::new();
    let first_blend = source.topology.corners().len();
    for (index, (BodyLump { lump, .. }, trace)) in lumps.iter().zip(traces).enumerate() {
        context.check()?;
        let first_point = remap.positions.len() as u32;
        let lump_points = lump.triangles.iter().flat_map(|triangle| triangle.points);
        corner_points.extend(lump_points.map(|point| first_point + point));
        remap.positions.extend(&lump.points);
        add_roles(&mut remap, lump);
        source_faces.extend(trace.triangles.iter().map(|&triangle| bodies.face(triangle)));
        lump_of_face.resize(source_faces.len(), index as i32);
        for corner in trace.corners {
            match corner {
                CornerSource::Corner(corner) => source_corners.push(corner),
                CornerSource::Blend(blend) => {
                    source_corners.push((first_blend + blends.len()) as u32);
                    blends.push(blend);
                }
            }
        }
    }
    remap.topology = Topology::triangles(corner_points);
    remap.corners = Origins::Weighted(source_corners, blends);
    remap.faces = Some(source_faces);
    let roles = remap.roles.clone();
    context.check()?;
    let mesh = Mesh { made_solid: true, ..remap.apply(&source) };
    context.check()?;
    Ok(Assembled { mesh, lump_of_face, roles })
}

/// Appends the role of each of a lump's triangles, and the range of each of its caps.
fn add_roles(remap: &mut Remap, lump: &Lump) {
    let outer_role = if lump.is_reversed { Role::Reversed } else { Role::Outside };
    for run in lump.triangles.chunk_by(|a, b| a.origin == b.origin) {
        let start = remap.roles.len();
        let end = start + run.len();
        if run[0].origin.is_cap() {
            remap.cuts.push(start as u32..end as u32);
            remap.roles.resize(end, Role::Cut);
        } else {
            remap.roles.resize(end, outer_role);
        }
    }
}

/// The source's triangle for each of a lump's. A cap takes that of an outer face that it touches, if there is one. A lump
/// that has no outer face takes `body_triangle`.
fn trace_triangles(lump: &Lump, body_triangle: TriangleId) -> Vec<TriangleId> {
    let mut sources = Vec::with_capacity(lump.triangles.len());
    let mut source_at_point = vec![None; lump.points.len()];
    for triangle in &lump.triangles {
        let Some(source) = triangle.origin.source() else { break };
        sources.push(source);
        for point in triangle.points {
            source_at_point[point as usize] = Some(source);
        }
    }
    let cut_triangles = &lump.triangles[sources.len()..];
    for cap in cut_triangles.chunk_by(|a, b| a.origin == b.origin) {
        let mut points = cap.iter().flat_map(|triangle| triangle.points);
        let touched = points.find_map(|point| source_at_point[point as usize]);
        let source = touched.or(sources.first().copied()).unwrap_or(body_triangle);
        sources.extend(std::iter::repeat_n(source, cap.len()));
    }
    sources
}

/// Traces each corner of a lump, whose triangles lie in `sources`.
fn trace_corners(
    bodies: &Bodies,
    lump: &Lump,
    sources: &[TriangleId],
    context: &Context,
) -> Result<Vec<CornerSource>> {
    let mut corners = Vec::with_capacity(3 * sources.len());
    for (index, (triangle, &source)) in lump.triangles.iter().zip(sources).enumerate() {
        context.check_at(index)?;
        let source_corners = bodies.corners(source);
        let source_positions = bodies.positions(source);
        for point in triangle.points {
            let position = lump.points[point as usize];
            corners.push(if triangle.origin.is_cap() {
                // Any corner will do, since the remap works out a cut face's normals and UVs itself.
                CornerSource::Corner(source_corners[0])
            } else if let Some(corner) = source_positions.iter().position(|&own| own == position) {
                CornerSource::Corner(source_corners[corner])
            } else {
                let weights = barycentric_weights(source_positions, position);
                CornerSource::Blend(Blend { from: source_corners, weights })
            });
        }
    }
    Ok(corners)
}

/// The barycentric coordinates of a point in a triangle. None is negative, even if rounding has put the point outside.
fn barycentric_weights([a, b, c]: [DVec3; 3], point: DVec3) -> [f64; 3] {
    let normal = (b - a).cross(c - a);
    let area_over = |from: DVec3, to: DVec3| (to - from).cross(point - from).dot(normal);
    let areas = DVec3::new(area_over(b, c), area_over(c, a), area_over(a, b)).max(DVec3::ZERO);
    let total = areas.element_sum();
    if total > 0.0 { (areas / total).to_array() } else { [1.0, 0.0, 0.0] }
}
