//! Puts morphed and skinned vertices in the pose that a viewer shows at rest.

use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Mesh, names, tabulate};
use glam::{DAffine3, DMat4, DVec3, Mat4, Vec3};

use super::container::File;
use super::schema::{Primitive, Skin, item};

/// Adds each morph target by its weight.
pub(super) fn morph(file: &File, primitive: &Primitive, weights: &[f64], vertices: &mut Mesh) -> Result<()> {
    for (target, &weight) in primitive.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        for (semantic, name) in [("POSITION", ""), ("NORMAL", names::NORMAL), ("TANGENT", names::TANGENT)] {
            let Some(&accessor) = target.get(semantic) else { continue };
            let changes = file.finite_floats(accessor, &[3])?;
            if changes.len() != vertices.positions.len() {
                bail!(
                    "a morph target has {} values for {} positions",
                    changes.len(),
                    vertices.positions.len()
                );
            }
            let change = |at: usize| Vec3::from_slice(changes.row(at)).as_dvec3() * weight;
            if semantic == "POSITION" {
                vertices.positions =
                    Arc::new(tabulate(changes.len(), |at| vertices.positions[at] + change(at)));
            } else if let Some(old) = vertices.attribute(name) {
                vertices
                    .set_attribute(old.with_rows(changes.len(), |at| old.row(at) + change(at).extend(0.0)));
            }
        }
    }
    Ok(())
}

/// Moves the vertices to the world, by their joints. `matrices` has the world matrix of each node.
pub(super) fn skin(
    file: &File,
    primitive: &Primitive,
    skin: &Skin,
    matrices: &[DAffine3],
    vertices: &mut Mesh,
) -> Result<()> {
    let binds = skin.inverse_bind_matrices.map(|accessor| file.finite_floats(accessor, &[16])).transpose()?;
    let joint = |(at, &node): (usize, &usize)| {
        let bind = binds
            .as_ref()
            .filter(|binds| at < binds.len())
            .map_or(Mat4::IDENTITY, |binds| Mat4::from_cols_slice(binds.row(at)));
        Ok(DMat4::from(*item(matrices, node, "node")?) * bind.as_dmat4())
    };
    let joints = skin.joints.iter().enumerate().map(joint).collect::<Result<Vec<_>>>()?;
    let mut sums = vec![(DMat4::ZERO, 0.0); vertices.positions.len()];
    for set in 0.. {
        let [Some(&chosen), Some(&weights)] =
            ["JOINTS", "WEIGHTS"].map(|name| primitive.attributes.get(&format!("{name}_{set}")))
        else {
            break;
        };
        let (chosen, weights) = (file.finite_floats(chosen, &[4])?, file.finite_floats(weights, &[4])?);
        if chosen.len() != sums.len() || weights.len() != sums.len() {
            bail!("its joints and weights do not have one value for each position");
        }
        for (at, (&joint, &weight)) in
            chosen.values.iter().zip(&weights.values).enumerate().filter(|(_, pair)| *pair.1 != 0.0)
        {
            sums[at / 4].0 += *item(&joints, joint as usize, "joint")? * f64::from(weight);
            sums[at / 4].1 += f64::from(weight);
        }
    }
    let matrix = |at: usize| {
        DAffine3::from_mat4(if sums[at].1 > 0.0 { sums[at].0 / sums[at].1 } else { DMat4::IDENTITY })
    };
    vertices.positions =
        Arc::new(tabulate(sums.len(), |at| matrix(at).transform_point3(vertices.positions[at])));
    for old in vertices.attributes.iter_mut().filter(|old| old.meaning.is_direction()) {
        *old = old.with_rows(sums.len(), |at| {
            DVec3::extend(matrix(at).transform_vector3(old.row(at).truncate()), old.row(at).w)
        });
    }
    Ok(())
}
