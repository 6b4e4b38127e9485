//! Reads UsdSkel: skeletons, the meshes that are bound to them, and blend shapes. A stage has one clip, its timeline.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::{Context, Result, bail};
use flinders_mesh::rig::{
    Bone, ClipInfo, Delta, Influence, JointTrack, Key, Morph, MorphTrack, PointBinding, RigClip, Trs,
};
use glam::{DAffine3, DVec3};

use super::error::invalid;
use super::values::{Numbers, PrimAtTime};
use crate::reading::Reading;
use crate::scene::{Deformer, Joint, Scene, in_between_keys};

/// The attributes of a SkelAnimation that may have samples.
const ANIMATED: [&str; 4] = ["translations", "rotations", "scales", "blendShapeWeights"];

/// The bindings that a prim hands down to its descendants.
#[derive(Clone, Default)]
pub(super) struct SkelBindings {
    skeleton: Option<PrimAtTime>,
    animation: Option<PrimAtTime>,
}

impl SkelBindings {
    /// Those of a child `at`.
    pub fn below(&self, at: &PrimAtTime) -> Result<Self> {
        Ok(Self {
            skeleton: at.targets("skel:skeleton")?.pop().or(self.skeleton.clone()),
            animation: at.targets("skel:animationSource")?.pop().or(self.animation.clone()),
        })
    }
}

struct Skeleton {
    at: PrimAtTime,
    /// That of its own prim.
    joint: usize,
    animation: Option<PrimAtTime>,
}

struct BoundMesh {
    at: PrimAtTime,
    /// Its index among the scene's placed meshes.
    placed: usize,
    skeleton_path: String,
}

/// What the walk of a stage has met.
#[derive(Default)]
pub(super) struct Skels {
    /// By their paths.
    skeletons: BTreeMap<String, Skeleton>,
    meshes: Vec<BoundMesh>,
}

impl Skels {
    /// Is told of each prim, which has this `joint`, and would be the placed mesh with the index `placed`.
    pub fn meet(
        &mut self,
        at: &PrimAtTime,
        type_name: &str,
        bindings: &SkelBindings,
        joint: usize,
        placed: usize,
    ) {
        let path_of = |at: &PrimAtTime| at.prim.path().as_str().to_owned();
        if type_name == "Skeleton" {
            self.skeletons.insert(
                path_of(at),
                Skeleton { at: at.clone(), joint, animation: bindings.animation.clone() },
            );
        } else if let ("Mesh", Some(skeleton)) = (type_name, &bindings.skeleton) {
            self.meshes.push(BoundMesh { at: at.clone(), placed, skeleton_path: path_of(skeleton) });
        }
    }

    /// Lists the stage's clip, and for a rig adds all to `scene`. `range` is the stage's, in time codes.
    pub fn add_to(
        &self,
        scene: &mut Scene,
        range: [f64; 2],
        codes_per_second: f64,
        reading: &mut Reading,
    ) -> Result<()> {
        let context = reading.context;
        let animations = || self.skeletons.values().filter_map(|skeleton| skeleton.animation.as_ref());
        let mut codes: Vec<f64> = Vec::new();
        for animation in animations() {
            codes.extend(sample_codes(animation)?);
        }
        let transform_keys = scene.joints.as_slice().iter().flat_map(|joint| &joint.transform_keys);
        codes.extend(transform_keys.map(|key| key.time * codes_per_second));
        let of_samples = [f64::min, f64::max].map(|pick| codes.iter().copied().reduce(pick).unwrap_or(0.0));
        let [start, end] = if range[1] > range[0] { range } else { of_samples };
        let name =
            animations().next().and_then(|animation| animation.prim.path().name()).unwrap_or("default");
        let info = ClipInfo { name: name.to_owned(), seconds: (end - start) / codes_per_second };
        let has_clip = !codes.is_empty() || animations().next().is_some();
        reading.clips.extend(has_clip.then(|| info.clone()));
        reading.can_deform = !self.meshes.is_empty();
        if !reading.options.reads_rig() {
            return Ok(());
        }

        let clip = RigClip { info, joint_tracks: Vec::new(), morph_tracks: Vec::new() };
        let mut builder = Builder { scene, clip, start, codes_per_second, context };
        builder.add_transform_tracks();
        for (path, skeleton) in &self.skeletons {
            let bones = builder.add_skeleton(skeleton).map_err(|error| error.about(path))?;
            for mesh in self.meshes.iter().filter(|mesh| mesh.skeleton_path == *path) {
                builder
                    .bind(mesh, skeleton, &bones)
                    .map_err(|error| error.about(mesh.at.prim.path().as_str()))?;
            }
        }
        let clip = builder.clip;
        scene.clips.extend(has_clip.then_some(clip));
        Ok(())
    }
}

/// The time codes at which an animation has any sample, ascending.
fn sample_codes(animation: &PrimAtTime) -> Result<Vec<f64>> {
    let mut codes = Vec::new();
    for name in ANIMATED {
        codes.extend(animation.sample_times(name)?);
    }
    codes.sort_by(f64::total_cmp);
    codes.dedup();
    Ok(codes)
}

/// A joint of a skeleton, by its path within that.
struct NamedBone {
    path: String,
    /// Its offset is from the world at the time of binding.
    bone: Bone,
}

struct Builder<'a> {
    scene: &'a mut Scene,
    clip: RigClip,
    /// The time code at which the clip starts.
    start: f64,
    codes_per_second: f64,
    context: &'a Context,
}

impl Builder<'_> {
    fn add_transform_tracks(&mut self) {
        let start = self.start / self.codes_per_second;
        for (joint, own) in
            self.scene.joints.as_slice().iter().enumerate().filter(|(_, own)| own.is_animated())
        {
            let keys = own
                .transform_keys
                .iter()
                .map(|key| Key { time: key.time - start, value: Trs::of(&key.matrix) });
            self.clip.joint_tracks.push(JointTrack { joint, keys: keys.collect() });
        }
    }

    /// An `animation` at each of its samples, or once if it has none.
    fn samples(&self, animation: &PrimAtTime) -> Result<Vec<Key<PrimAtTime>>> {
        let mut codes = sample_codes(animation)?;
        if codes.is_empty() {
            codes.push(self.start);
        }
        let key_at = |code: f64| Key {
            time: (code - self.start) / self.codes_per_second,
            value: animation.with_time(code),
        };
        Ok(codes.into_iter().map(key_at).collect())
    }

    fn add_skeleton(&mut self, skeleton: &Skeleton) -> Result<Vec<NamedBone>> {
        let binds = skeleton.at.numbers("bindTransforms")?;
        let rests = skeleton.at.numbers("restTransforms")?;
        let mut bones: Vec<NamedBone> = Vec::new();
        let mut by_path = BTreeMap::<String, usize>::new();
        for (index, path) in skeleton.at.texts("joints")?.into_iter().enumerate() {
            self.context.check_at(index)?;
            let Some(bind) = binds.matrix(index) else { bail!("it has fewer bindTransforms than joints") };
            // A joint's parent is the nearest joint whose path its own begins with.
            let parent = path
                .rmatch_indices('/')
                .find_map(|(at, _)| by_path.get(&path[..at]))
                .map(|&own| bones[own].bone);
            let at_bind = parent.map_or(DAffine3::IDENTITY, |parent| parent.offset) * bind;
            let joint = self.scene.joints.add(Joint {
                name: path.rsplit('/').next().unwrap_or_default().to_owned(),
                parent: Some(parent.map_or(skeleton.joint, |parent| parent.joint)),
                rest: rests.matrix(index).unwrap_or(at_bind),
                ..Joint::default()
            });
            by_path.insert(path.clone(), index);
            bones.push(NamedBone { path, bone: Bone { joint, offset: bind.inverse() } });
        }

        let Some(animation) = &skeleton.animation else { return Ok(bones) };
        let animated = animation.texts("joints")?;
        let mut keys = vec![Vec::new(); animated.len()];
        for Key { time, value: at } in self.samples(animation)? {
            self.context.check()?;
            let [translations, rotations, scales] =
                [at.numbers("translations")?, at.numbers("rotations")?, at.numbers("scales")?];
            for (row, keys) in keys.iter_mut().enumerate() {
                if let (Some(translation), Some(rotation)) =
                    (translations.vector(row), rotations.rotation(row))
                {
                    keys.push(Key {
                        time,
                        value: Trs::new(translation, rotation, scales.vector(row).unwrap_or(DVec3::ONE)),
                    });
                }
            }
        }
        for (path, keys) in animated.iter().zip(keys) {
            if let Some(&index) = by_path.get(path) {
                self.clip.joint_tracks.push(JointTrack { joint: bones[index].bone.joint, keys });
            }
        }
        Ok(bones)
    }

    fn bind(&mut self, mesh: &BoundMesh, skeleton: &Skeleton, named: &[NamedBone]) -> Result<()> {
        let at = &mesh.at;
        let mut rows = vec![PointBinding::default(); self.scene.placed[mesh.placed].mesh.positions.len()];
        let mut bones = Vec::new();
        if add_influences(at, &mut rows)? {
            let own_order = at.texts("skel:joints")?;
            bones.extend(named.iter().filter(|_| own_order.is_empty()).map(|own| own.bone));
            for path in &own_order {
                let Some(found) = named.iter().find(|own| own.path == *path) else {
                    bail!("its skeleton has no joint `{path}`");
                };
                bones.push(found.bone);
            }
            let to_world = at.numbers("primvars:skel:geomBindTransform")?.matrix(0).unwrap_or_default();
            for bone in &mut bones {
                bone.offset *= to_world;
            }
        }
        for (name, target) in at.texts("skel:blendShapes")?.iter().zip(at.targets("skel:blendShapeTargets")?)
        {
            self.context.check()?;
            self.add_blend_shape(name, &target, skeleton.animation.as_ref(), &mut rows)?;
        }
        self.scene.placed[mesh.placed].deformer =
            Some(Arc::new(Deformer { bones, binding: rows.into_iter().collect() }));
        Ok(())
    }

    /// Adds a morph target for a blend shape, and one for each of its in-betweens.
    fn add_blend_shape(
        &mut self,
        name: &str,
        target: &PrimAtTime,
        animation: Option<&PrimAtTime>,
        rows: &mut [PointBinding],
    ) -> Result<()> {
        let mut shapes = vec![(name.to_owned(), target.numbers("offsets")?)];
        let mut stops = vec![1.0];
        for property in target.prim.property_names().map_err(invalid)?.iter().map(ToString::to_string) {
            let Some(own_name) = property.strip_prefix("inbetweens:").filter(|rest| !rest.contains(':'))
            else {
                continue;
            };
            let stop = target.prim.attribute(&property).get_metadata("weight").map_err(invalid)?;
            if let Some(stop) = stop.and_then(Numbers::of).and_then(|numbers| numbers.first()) {
                stops.push(stop);
                shapes.push((format!("{name}_{own_name}"), target.numbers(&property)?));
            }
        }
        let mut weights = Vec::new();
        if let Some(animation) = animation
            && let Some(index) = animation.texts("blendShapes")?.iter().position(|own| own == name)
        {
            for Key { time, value: at } in self.samples(animation)? {
                weights.extend(
                    at.numbers("blendShapeWeights")?.values.get(index).map(|&value| Key { time, value }),
                );
            }
        }

        let points = target.numbers("pointIndices")?.indices();
        for (shape, (name, offsets)) in shapes.into_iter().enumerate() {
            let morph = self.scene.morphs.len();
            self.scene.morphs.push(Morph { name, weight: 0.0 });
            self.clip.morph_tracks.push(MorphTrack { morph, keys: in_between_keys(&stops, shape, &weights) });
            for index in 0..offsets.row_count() {
                let point = points.get(index).map_or(index, |&point| point as usize);
                let Some(row) = rows.get_mut(point) else {
                    bail!("a blend shape moves point {}, which is out of range", point as i32);
                };
                row.deltas.push(Delta {
                    morph: morph as u32,
                    offset: offsets.vector(index).unwrap_or_default().as_vec3(),
                });
            }
        }
        Ok(())
    }
}

/// Gives each of `rows` the influences of its point. Returns whether the mesh has any.
fn add_influences(at: &PrimAtTime, rows: &mut [PointBinding]) -> Result<bool> {
    const INDICES: &str = "primvars:skel:jointIndices";
    let joints = at.numbers(INDICES)?.indices();
    let weights = at.numbers("primvars:skel:jointWeights")?.values;
    if joints.is_empty() {
        return Ok(false);
    }
    let stated = at.prim.attribute(INDICES).get_metadata("elementSize").map_err(invalid)?;
    let each = stated.and_then(Numbers::of).and_then(|size| size.first()).map_or(1, |size| size as usize);
    // A mesh that is bound rigidly has one set of influences for all its points.
    let stride = if joints.len() == each { 0 } else { each };
    if weights.len() != joints.len()
        || (stride > 0 && Some(joints.len()) != each.checked_mul(rows.len()))
        || each == 0
    {
        bail!("its jointIndices and jointWeights do not have {each} values for each point");
    }
    for (point, row) in rows.iter_mut().enumerate() {
        let influence = |index: usize| Influence { bone: joints[index], weight: weights[index] as f32 };
        row.influences.extend((point * stride..point * stride + each).map(influence));
    }
    Ok(true)
}
