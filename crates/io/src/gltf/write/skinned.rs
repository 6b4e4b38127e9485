//! Writes the weights and the morph targets of a mesh that deforms, and its skin.

use std::fmt::Write as _;

use flinders_job::Context;
use flinders_mesh::rig::Binding;
use glam::{DAffine3, DMat4};

use super::buffer::{Buffer, SkinAccessors};
use super::document::{Document, NodeId};
use super::json::Floats;

/// How many influences one pair of attributes holds.
const SET: usize = 4;

/// A morph target as it is written.
pub(super) struct Target<'a> {
    /// Its number in the binding.
    pub morph: u32,
    pub name: &'a str,
    pub weight: f64,
}

pub(super) struct Skin<'a> {
    /// Its bones are indices into the skin's joints. Every point has one.
    pub binding: Binding,
    pub targets: Vec<Target<'a>>,
    set_count: usize,
}

impl<'a> Skin<'a> {
    pub fn new(binding: Binding, targets: Vec<Target<'a>>, context: &Context) -> Self {
        let most = binding.most_influences();
        if most > SET {
            let text = "some points have more than four weights; all are written, but three.js and some engines use the heaviest four";
            context.note("many_weights", text);
        }
        Self { binding, targets, set_count: most.div_ceil(SET).max(1) }
    }

    /// Adds the joints and the weights of vertices at these `points`. Returns them as members of `attributes`.
    pub fn add_weights(&self, points: &[u32], buffer: &mut Buffer) -> String {
        let mut joints = vec![vec![[0; SET]; points.len()]; self.set_count];
        let mut weights = joints.clone();
        for (vertex, &point) in points.iter().enumerate() {
            // The weights must sum to exactly 1, so the heaviest takes what rounding leaves.
            let mut left = u16::MAX;
            for (index, influence) in self.binding.influences(point as usize).iter().enumerate().rev() {
                let rounded = (influence.weight * f32::from(u16::MAX)).round() as u16;
                let weight = if index == 0 { left } else { rounded.min(left) };
                left -= weight;
                if weight > 0 {
                    joints[index / SET][vertex][index % SET] = influence.bone as u16;
                    weights[index / SET][vertex][index % SET] = weight;
                }
            }
        }
        let mut members = String::new();
        for (set, (joints, weights)) in joints.iter().zip(&weights).enumerate() {
            let SkinAccessors { joints, weights } = buffer.add_binding(joints, weights);
            _ = write!(members, r#","JOINTS_{set}":{joints},"WEIGHTS_{set}":{weights}"#);
        }
        members
    }

    /// Adds their displacements. Returns the member `targets` of their primitive.
    pub fn add_targets(&self, points: &[u32], buffer: &mut Buffer) -> String {
        let mut targets = Vec::new();
        for target in &self.targets {
            let offset_at = |&point: &u32| {
                let delta =
                    self.binding.deltas(point as usize).iter().find(|delta| delta.morph == target.morph);
                delta.map_or([0.0; 3], |delta| delta.offset.to_array())
            };
            let offsets: Vec<f32> = points.iter().flat_map(offset_at).collect();
            targets.push(format!(r#"{{"POSITION":{}}}"#, buffer.add_positions(&offsets)));
        }
        if targets.is_empty() { String::new() } else { format!(r#","targets":[{}]"#, targets.join(",")) }
    }

    /// The members of the mesh that give its targets' weights and names.
    pub fn mesh_members(&self) -> String {
        if self.targets.is_empty() {
            return String::new();
        }
        let weights: Vec<f64> = self.targets.iter().map(|target| target.weight).collect();
        let names: Vec<&str> = self.targets.iter().map(|target| target.name).collect();
        format!(
            r#","weights":[{}],"extras":{{"targetNames":{}}}"#,
            Floats(&weights),
            serde_json::json!(names)
        )
    }
}

/// Adds a skin of these `joints`, each with its inverse bind matrix, and returns its index.
pub(super) fn add_skin(joints: &[(NodeId, DAffine3)], document: &mut Document) -> usize {
    let matrices = joints.iter().flat_map(|(_, matrix)| DMat4::from(*matrix).as_mat4().to_cols_array());
    let accessor = document.buffer.add_matrices(&matrices.collect::<Vec<_>>());
    let nodes = serde_json::json!(Vec::from_iter(joints.iter().map(|(node, _)| node)));
    document.skins.push(format_args!(r#"{{"joints":{nodes},"inverseBindMatrices":{accessor}}}"#))
}
