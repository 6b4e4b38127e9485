//! Writes what deforms as UsdSkel.
//!
//! Each actor has a small skeleton of its own, of the bones that move it, so that it can be hidden alone. Its joints are
//! all roots. The skeletons of one source share one animation.

use std::collections::BTreeSet;
use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::rig::{Binding, Influence, Rig, Trs};
use flinders_mesh::{Actor, Mesh};
use glam::{DAffine3, DVec3};

use super::text::{array, double3, float, floats, identifier, line_to, matrix4d, quatf};
use crate::track::Performance;

/// The joint that holds the points which do not bend.
const STILL: &str = "still";

fn joint_token(rig: &Rig, bone: u32) -> String {
    let character = &rig.character;
    format!("\"{}_{bone}\"", identifier(&character.joints[character.bones[bone as usize].joint].name))
}

fn morph_name(rig: &Rig, morph: u32) -> String {
    format!("{}_{morph}", identifier(&rig.character.morphs[morph as usize].name))
}

/// The properties of the SkelAnimation of a performance.
pub(super) fn animation_properties(performance: &Performance, context: &Context) -> Result<String> {
    let Performance { rig, poses } = performance;
    let bones = 0..rig.character.bones.len();
    let keys: Vec<Vec<Trs>> = bones.clone().map(|bone| performance.bone_keys(bone, context)).collect();
    let mut text = String::new();
    line_to!(
        text,
        "uniform token[] joints = {}",
        array(bones.map(|bone| joint_token(rig, bone as u32)), context)?
    );
    let mut write_samples = |declaration: &str, values: &dyn Fn(usize) -> Vec<String>| -> Result<()> {
        line_to!(text, "{declaration}.timeSamples = {{");
        for (key, pose) in poses.iter().enumerate() {
            line_to!(text, "{}: {},", pose.frame, array(values(key), context)?);
        }
        line_to!(text, "}}");
        Ok(())
    };
    let of_bones = |key: usize, part: fn(&Trs) -> String| keys.iter().map(|own| part(&own[key])).collect();
    write_samples("float3[] translations", &|key| of_bones(key, |trs| floats(&trs.translation.to_array())))?;
    write_samples("quatf[] rotations", &|key| of_bones(key, |trs| quatf(trs.rotation)))?;
    write_samples("half3[] scales", &|key| of_bones(key, |trs| floats(&trs.scale.to_array())))?;

    let morphs: Vec<u32> =
        (0..rig.character.morphs.len() as u32).filter(|&morph| performance.uses_morph(morph)).collect();
    if !morphs.is_empty() {
        let weights = |key: usize| {
            morphs.iter().map(|&morph| float(poses[key].value.morph_weights[morph as usize])).collect()
        };
        write_samples("float[] blendShapeWeights", &weights)?;
        let names = morphs.iter().map(|&morph| format!("\"{}\"", morph_name(rig, morph)));
        line_to!(text, "uniform token[] blendShapes = {}", array(names, context)?);
    }
    Ok(text)
}

/// What binds one actor's mesh.
pub(super) struct Skin {
    rig: Arc<Rig>,
    /// The index of its performance.
    performance: usize,
    binding: Binding,
    /// Both ascend.
    bones: Vec<u32>,
    morphs: Vec<u32>,
}

impl Skin {
    /// The mesh of `actor`, and its skin if it deforms.
    pub fn of(actor: &Actor, index: usize, performance: &Performance) -> (Mesh, Option<Self>) {
        let shape = &actor.shape;
        let mut mesh = shape.mesh();
        mesh.take_rig();
        let Some(deformation) = &actor.deformation else { return (mesh, None) };
        let topology = &shape.set.mesh.topology;
        let in_set = &topology.corners()[topology.start(shape.faces().start)..];
        let mut point_in_set = vec![0; mesh.positions.len()];
        for (&own, &point) in mesh.topology.corners().iter().zip(in_set) {
            point_in_set[own as usize] = point as usize;
        }
        let binding: Binding =
            point_in_set.iter().map(|&point| deformation.binding.of_point(point)).collect();
        let bones: BTreeSet<u32> = (0..binding.point_count())
            .flat_map(|point| binding.influences(point))
            .map(|own| own.bone)
            .collect();
        let morphs = binding.morphs().into_iter().filter(|&morph| performance.uses_morph(morph)).collect();
        let skin = Self {
            rig: performance.rig.clone(),
            performance: index,
            binding,
            bones: bones.into_iter().collect(),
            morphs,
        };
        (mesh, Some(skin))
    }

    /// Opens a SkelRoot in the prim `owner`, whose origin is at `pivot`. In that it writes the skeleton, and opens the mesh.
    pub fn open_prims(&self, text: &mut String, owner: &str, pivot: DVec3, context: &Context) -> Result<()> {
        line_to!(text, "def SkelRoot \"rig\"\n{{");
        line_to!(text, "double3 xformOp:translate = {}", double3(-pivot));
        line_to!(text, r#"uniform token[] xformOpOrder = ["xformOp:translate"]"#);

        line_to!(text, "def Skeleton \"skeleton\" (\nprepend apiSchemas = [\"SkelBindingAPI\"]\n)\n{{");
        let names =
            self.bones.iter().map(|&bone| joint_token(&self.rig, bone)).chain([format!("\"{STILL}\"")]);
        line_to!(text, "uniform token[] joints = {}", array(names, context)?);
        let frames =
            self.bones.iter().map(|&bone| self.rig.bind_frame(bone as usize)).chain([DAffine3::IDENTITY]);
        let frames = array(frames.map(matrix4d), context)?;
        line_to!(text, "uniform matrix4d[] bindTransforms = {frames}");
        line_to!(text, "uniform matrix4d[] restTransforms = {frames}");
        line_to!(text, "rel skel:animationSource = </World/motion_{}>\n}}", self.performance);

        line_to!(
            text,
            "def Mesh \"{owner}\" (\nprepend apiSchemas = [\"MaterialBindingAPI\", \"SkelBindingAPI\"]\n)\n{{"
        );
        line_to!(text, "rel skel:skeleton = </World/{owner}/rig/skeleton>");
        line_to!(text, "matrix4d primvars:skel:geomBindTransform = {}", matrix4d(DAffine3::IDENTITY));
        self.write_influences(text, context)?;
        self.write_blend_shapes(text, owner, context)
    }

    fn write_influences(&self, text: &mut String, context: &Context) -> Result<()> {
        let each = self.binding.most_influences().max(1);
        let mut joints = vec![0; each * self.binding.point_count()];
        let mut weights = vec![0.0; joints.len()];
        for point in 0..self.binding.point_count() {
            // What has no bone is bound to the last joint, which is still.
            let still = [Influence { bone: u32::MAX, weight: 1.0 }];
            let influences =
                Some(self.binding.influences(point)).filter(|own| !own.is_empty()).unwrap_or(&still);
            for (slot, influence) in (point * each..).zip(influences) {
                joints[slot] = self.bones.partition_point(|&bone| bone < influence.bone);
                weights[slot] = influence.weight.into();
            }
        }
        let metadata = format!("(\nelementSize = {each}\ninterpolation = \"vertex\"\n)");
        line_to!(text, "int[] primvars:skel:jointIndices = {} {metadata}", array(joints, context)?);
        line_to!(
            text,
            "float[] primvars:skel:jointWeights = {} {metadata}",
            array(weights.into_iter().map(float), context)?
        );
        Ok(())
    }

    fn write_blend_shapes(&self, text: &mut String, owner: &str, context: &Context) -> Result<()> {
        if self.morphs.is_empty() {
            return Ok(());
        }
        let names: Vec<String> = self.morphs.iter().map(|&morph| morph_name(&self.rig, morph)).collect();
        line_to!(
            text,
            "uniform token[] skel:blendShapes = {}",
            array(names.iter().map(|name| format!("\"{name}\"")), context)?
        );
        let paths = names.iter().map(|name| format!("</World/{owner}/rig/{owner}/{name}>"));
        line_to!(text, "rel skel:blendShapeTargets = {}", array(paths, context)?);
        for (&morph, name) in self.morphs.iter().zip(&names) {
            let offset_at = |point: usize| {
                let delta = self.binding.deltas(point).iter().find(|delta| delta.morph == morph);
                floats(&delta.map_or(DVec3::ZERO, |delta| delta.offset.as_dvec3()).to_array())
            };
            let points = 0..self.binding.point_count();
            line_to!(text, "def BlendShape \"{name}\"\n{{");
            line_to!(text, "uniform vector3f[] offsets = {}", array(points.clone().map(offset_at), context)?);
            line_to!(text, "uniform int[] pointIndices = {}\n}}", array(points, context)?);
        }
        Ok(())
    }
}
