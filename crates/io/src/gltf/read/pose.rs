//! Deforms vertices as a viewer would: by morph targets, and by linear blend skinning.

use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{DirectionMap, Mesh, names, tabulate};
use glam::{DAffine3, DMat4, Mat4, Vec3};

use super::accessor::Elements;
use super::file::File;
use super::schema::{Primitive, Skin, item};

/// Adds the displacements of each morph target, times its weight.
pub(super) fn morph(file: &File, primitive: &Primitive, weights: &[f64], vertices: &mut Mesh) -> Result<()> {
    let count = vertices.positions.len();
    for (target, &weight) in primitive.targets.iter().zip(weights) {
        if weight == 0.0 {
            continue;
        }
        let weighted =
            |deltas: &Elements<f32>, vertex| Vec3::from_slice(deltas.get(vertex)).as_dvec3() * weight;
        if let Some(&accessor) = target.get("POSITION") {
            let deltas = read_deltas(file, accessor, count)?;
            let positions = tabulate(count, |vertex| vertices.positions[vertex] + weighted(&deltas, vertex));
            vertices.positions = Arc::new(positions);
        }
        for (semantic, name) in [("NORMAL", names::NORMAL), ("TANGENT", names::TANGENT)] {
            let Some(&accessor) = target.get(semantic) else { continue };
            let deltas = read_deltas(file, accessor, count)?;
            let Some(old) = vertices.attribute(name) else { continue };
            let new = old.with_rows(count, |vertex| old.row(vertex) + weighted(&deltas, vertex).extend(0.0));
            vertices.set_attribute(new);
        }
    }
    Ok(())
}

pub(super) fn read_deltas(file: &File, accessor: usize, vertex_count: usize) -> Result<Elements<f32>> {
    let deltas = file.finite_floats(accessor, &[3])?;
    if deltas.len() != vertex_count {
        bail!("a morph target has {} values for {vertex_count} positions", deltas.len());
    }
    Ok(deltas)
}

/// The weighted sum of the joint matrices that act on one vertex.
#[derive(Clone, Copy)]
struct Blend {
    matrix_sum: DMat4,
    weight_sum: f64,
}

impl Blend {
    /// The weighted mean. A vertex without weights stays where it is.
    fn matrix(&self) -> DAffine3 {
        let mean = if self.weight_sum > 0.0 { self.matrix_sum / self.weight_sum } else { DMat4::IDENTITY };
        DAffine3::from_mat4(mean)
    }
}

/// Moves the vertices into the world by linear blend skinning. `world_matrices` has a matrix for each node.
pub(super) fn skin(
    file: &File,
    primitive: &Primitive,
    skin: &Skin,
    world_matrices: &[DAffine3],
    vertices: &mut Mesh,
) -> Result<()> {
    let count = vertices.positions.len();
    let joint_matrices = joint_matrices(file, skin, world_matrices)?;
    let blends = blend_joints(file, primitive, &joint_matrices, count)?;
    let positions =
        tabulate(count, |vertex| blends[vertex].matrix().transform_point3(vertices.positions[vertex]));
    vertices.positions = Arc::new(positions);
    for attribute in vertices.attributes.iter_mut().filter(|attribute| attribute.meaning.is_direction()) {
        file.context.check()?;
        *attribute = attribute.with_rows(count, |vertex| {
            DirectionMap::new(blends[vertex].matrix().matrix3).apply(attribute.meaning, attribute.row(vertex))
        });
    }
    Ok(())
}

/// For each joint of a skin, the matrix from the bind pose to the world.
fn joint_matrices(file: &File, skin: &Skin, world_matrices: &[DAffine3]) -> Result<Vec<DMat4>> {
    let mut matrices = Vec::with_capacity(skin.joints.len());
    for (&node, inverse_bind) in skin.joints.iter().zip(inverse_binds(file, skin)?) {
        matrices.push(DMat4::from(*item(world_matrices, node, "node")?) * inverse_bind);
    }
    Ok(matrices)
}

/// For each joint of a skin, the matrix from the bind pose to its own axes.
pub(super) fn inverse_binds(file: &File, skin: &Skin) -> Result<Vec<DMat4>> {
    const WIDTH: usize = 16;
    let inverse_binds = match skin.inverse_bind_matrices {
        Some(accessor) => file.finite_floats(accessor, &[WIDTH])?.values,
        None => Vec::new(),
    };
    let given = inverse_binds.chunks_exact(WIDTH).map(|columns| Mat4::from_cols_slice(columns).as_dmat4());
    Ok(given.chain(std::iter::repeat(DMat4::IDENTITY)).take(skin.joints.len()).collect())
}

fn blend_joints(
    file: &File,
    primitive: &Primitive,
    joint_matrices: &[DMat4],
    vertex_count: usize,
) -> Result<Vec<Blend>> {
    let mut blends = vec![Blend { matrix_sum: DMat4::ZERO, weight_sum: 0.0 }; vertex_count];
    each_influence(file, primitive, vertex_count, |vertex, joint, weight| {
        blends[vertex].matrix_sum += *item(joint_matrices, joint, "joint")? * f64::from(weight);
        blends[vertex].weight_sum += f64::from(weight);
        Ok(())
    })?;
    Ok(blends)
}

/// Calls `visit` with the vertex, the joint and the weight of each influence that is not zero.
pub(super) fn each_influence(
    file: &File,
    primitive: &Primitive,
    vertex_count: usize,
    mut visit: impl FnMut(usize, usize, f32) -> Result<()>,
) -> Result<()> {
    /// Each set of joints and weights has this many influences on a vertex.
    const INFLUENCES: usize = 4;
    for set in 0.. {
        let Some(&joints) = primitive.attributes.get(&format!("JOINTS_{set}")) else { break };
        let Some(&weights) = primitive.attributes.get(&format!("WEIGHTS_{set}")) else { break };
        let joints = file.finite_floats(joints, &[INFLUENCES])?;
        let weights = file.finite_floats(weights, &[INFLUENCES])?;
        if joints.len() != vertex_count || weights.len() != vertex_count {
            bail!("its joints and weights do not have one value for each position");
        }
        for vertex in 0..vertex_count {
            file.context.check_at(vertex)?;
            for (&joint, &weight) in joints.get(vertex).iter().zip(weights.get(vertex)) {
                if weight != 0.0 {
                    visit(vertex, joint as usize, weight)?;
                }
            }
        }
    }
    Ok(())
}
