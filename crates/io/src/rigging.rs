//! Flattens a scene into one mesh that has a rig, and chooses the clip that it plays.
//!
//! Each mesh is put in its bind pose, where its skin has it. A mesh without a skin is bound wholly to its own
//! node, so a sword in a hand is one more bone.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_geom::hash_of;
use flinders_job::text::{counted, printable, suggestion};
use flinders_job::{Context, Result, bail};
use flinders_mesh::rig::{
    Binding, Bone, Character, ClipInfo, Influence, Joint, Playing, PointBinding, Rig, RigClip,
};
use flinders_mesh::{Attribute, Domain, Meaning, Mesh, Mover, Object, Selection, Values, tabulate};
use glam::{DAffine3, DMat3};

use crate::reading::Reading;
use crate::scene::{JointPose, Placed, Scene};

/// A scratch attribute that says which of a list of bindings each point has.
const ROW: &str = "binding_row";

/// Numbers the points of `mesh` from `first` on. The numbers follow them through subsets and merges.
pub(crate) fn number_points(mesh: &mut Mesh, first: usize) {
    let rows = tabulate(mesh.positions.len(), |point| (first + point) as i32);
    mesh.set_scratch(Attribute::new(ROW, Domain::Point, Meaning::Category, 1, Values::Int(Arc::new(rows))));
}

/// Takes those numbers off `mesh`, and gives what `row` has for each.
pub(crate) fn bind_numbered(mesh: &mut Mesh, row: impl Fn(usize) -> PointBinding) -> Binding {
    let Some(rows) = mesh.scratch(ROW) else { return Binding::default() };
    let binding = (0..mesh.positions.len()).map(|point| row(rows.get(point).x as usize)).collect();
    mesh.remove_scratch(ROW);
    binding
}

/// The bones of all the meshes. Those that differ only by rounding are one.
#[derive(Default)]
struct Bones {
    all: Vec<Bone>,
    by_joint: BTreeMap<usize, Vec<u32>>,
}

impl Bones {
    fn index_of(&mut self, bone: Bone) -> u32 {
        let known = self.by_joint.entry(bone.joint).or_default();
        let tolerance = 1e-7 * bone.offset.matrix3.x_axis.length().min(1.0);
        let is_same = |&&index: &&u32| self.all[index as usize].offset.abs_diff_eq(bone.offset, tolerance);
        if let Some(&index) = known.iter().find(is_same) {
            return index;
        }
        known.push(self.all.len() as u32);
        self.all.push(bone);
        self.all.len() as u32 - 1
    }
}

pub(crate) fn rigged_mesh(scene: Scene, reading: &mut Reading) -> Result<Mesh> {
    let context = reading.context;
    let options = reading.options;
    if options.keeps_rig && options.pose.is_some() {
        bail!("`pose` leaves a model without a rig, so it can't go with `keep_rig`");
    }
    let poses = scene.joints.pose(None);
    let (mut mesh, bones, binding) = bind_pose(&scene, &poses, reading)?;
    let (clips, playing) = choose_clips(scene.clips, reading)?;
    if playing.is_none() && clips.is_empty() && !reading.can_deform {
        return Ok(mesh);
    }

    let joints = scene.joints.as_slice();
    let character = Character {
        joints: joints
            .iter()
            .map(|own| Joint { name: own.name.clone(), parent: own.parent, rest: own.rest })
            .collect(),
        bones,
        morphs: scene.morphs,
        clips,
        positions: mesh.positions.clone(),
        topology: mesh.topology.clone(),
        binding,
    };
    add_joint_selections(&mut mesh, &character, context)?;
    let rig = Arc::new(Rig { character: Arc::new(character), space: DAffine3::IDENTITY, playing });
    if let Some(time) = options.pose {
        return Ok(rig.character.binding.deformed(&mesh, &rig.pose(rig.clip_time(time))));
    }
    if options.objects {
        let object = |(index, pose): (usize, &JointPose)| Object {
            name: joints[index].name.clone(),
            rest: pose.to_world,
            mover: pose.to_world.inverse().is_finite().then(|| Mover::new(rig.clone(), index)),
            light: joints[index].light,
        };
        mesh.objects = Arc::new(poses.iter().enumerate().map(object).collect());
    }
    mesh.set_own_rig(Arc::unwrap_or_clone(rig));
    Ok(mesh)
}

/// All that is visible as one mesh, with its bones and what binds its points to those.
fn bind_pose(
    scene: &Scene,
    poses: &[JointPose],
    reading: &mut Reading,
) -> Result<(Mesh, Vec<Bone>, Binding)> {
    let context = reading.context;
    context.limits.check_faces(scene.placed.iter().map(|placed| placed.mesh.face_count()).sum())?;
    let mut bones = Bones::default();
    let mut rows = Vec::new();
    let mut parts = Vec::new();
    for placed in scene.placed.iter().filter(|placed| placed.mesh.face_count() > 0) {
        context.check()?;
        // What has no size at rest may grow in the clip. It is bound as it lies in its own node.
        let may_grow = reading.options.clip.is_some() && placed.matrix.inverse().is_finite();
        let matrix = bind_matrix(placed, poses).or(may_grow.then_some(placed.matrix));
        let Some(matrix) = matrix.filter(|_| poses[placed.joint].is_visible) else {
            reading.ignored.count(1, "hidden object");
            continue;
        };
        let mut part = placed.mesh.transformed(&matrix);
        part.set_part(&scene.joints[placed.joint].name);
        number_points(&mut part, rows.len());
        parts.push(part);
        let offset = Some(poses[placed.joint].to_world.inverse()).filter(DAffine3::is_finite);
        let own_bone = Bone { joint: placed.joint, offset: offset.unwrap_or_default() };
        add_rows(placed, &matrix, own_bone, &mut bones, &mut rows, context)?;
    }
    let mut mesh = Mesh::merge(&parts).without_loose_points();
    reading.ignored.count(rows.len() - mesh.positions.len(), "loose point");
    let binding = bind_numbered(&mut mesh, |row| rows[row].clone());
    Ok((mesh, bones.all, binding))
}

/// From a mesh's axes to the file's. There is none if that would flatten it, as a scale of zero does.
///
/// Each bone of a skin has a place for the mesh. They differ if the file was saved in some pose, and then the most
/// typical is taken. Where that is near the mesh's own node, the node is taken instead, since a mesh is modelled upright.
fn bind_matrix(placed: &Placed, poses: &[JointPose]) -> Option<DAffine3> {
    /// How far the axes of two matrices may differ, as a share of their length: by rounding, or by a slight turn.
    const SAME: f64 = 1e-3;
    const NEAR: f64 = 0.7;
    let skin = placed.deformer.as_ref().map_or(&[][..], |deformer| &deformer.bones);
    let mut by_bones: Vec<DAffine3> =
        skin.iter().map(|bone| poses[bone.joint].to_world * bone.offset).collect();
    by_bones.retain(|matrix| matrix.inverse().is_finite());
    let by_node = Some(poses[placed.joint].to_world * placed.matrix).filter(|own| own.inverse().is_finite());

    let mean = by_bones.iter().map(|matrix| matrix.matrix3).sum::<DMat3>() / by_bones.len() as f64;
    let from_mean = |matrix: &DAffine3| {
        (matrix.matrix3 - mean).to_cols_array().map(|cell| cell * cell).iter().sum::<f64>()
    };
    let Some(&typical) = by_bones.iter().min_by(|a, b| from_mean(a).total_cmp(&from_mean(b))) else {
        return by_node;
    };
    let is_within = |other: &DAffine3, share: f64| {
        other.matrix3.abs_diff_eq(typical.matrix3, share * typical.matrix3.x_axis.length())
    };
    let is_posed = !by_bones.iter().all(|other| is_within(other, SAME));
    by_node.filter(|own| is_posed && is_within(own, NEAR)).or(Some(typical))
}

/// Adds a binding for each point of a mesh that is put under `matrix`. One without weights follows `own_bone`.
fn add_rows(
    placed: &Placed,
    matrix: &DAffine3,
    own_bone: Bone,
    bones: &mut Bones,
    rows: &mut Vec<PointBinding>,
    context: &Context,
) -> Result<()> {
    let deformer = placed.deformer.as_deref();
    let skin = deformer.map_or(&[][..], |deformer| &deformer.bones);
    let to_mesh = matrix.inverse();
    let mut index_of_bone = vec![None; skin.len()];
    for point in 0..placed.mesh.positions.len() {
        context.check_at(point)?;
        let mut row = deformer.map(|deformer| deformer.binding.of_point(point)).unwrap_or_default();
        row.normalise(usize::MAX);
        for influence in &mut row.influences {
            let own = influence.bone as usize;
            let Some(bone) = skin.get(own) else {
                bail!(
                    "a weight is for joint {}, which is out of range: its skin has {}",
                    own as i32,
                    skin.len()
                );
            };
            let add = || bones.index_of(Bone { offset: bone.offset * to_mesh, ..*bone });
            influence.bone = *index_of_bone[own].get_or_insert_with(add);
        }
        if row.influences.is_empty() {
            row.influences.push(Influence { bone: bones.index_of(own_bone), weight: 1.0 });
        }
        for delta in &mut row.deltas {
            delta.offset = matrix.transform_vector3(delta.offset.as_dvec3()).as_vec3();
        }
        if row.influences.iter().any(|own| !own.weight.is_finite())
            || row.deltas.iter().any(|own| !own.offset.is_finite())
        {
            bail!("a skin weight or a morph target's displacement is NaN or infinite");
        }
        rows.push(row);
    }
    Ok(())
}

/// The clips that are kept, and the one among them that plays.
fn choose_clips(mut clips: Vec<RigClip>, reading: &Reading) -> Result<(Vec<RigClip>, Option<Playing>)> {
    let Some(choice) = &reading.options.clip else { return Ok((clips, None)) };
    let wanted = choice.name.trim();
    let names: Vec<&str> = clips.iter().map(|clip| clip.info.name.as_str()).collect();
    let by_name = names.iter().position(|name| *name == wanted);
    let by_number = || wanted.parse().ok().filter(|&number: &usize| number < names.len());
    let in_any_case = || names.iter().position(|name| name.trim().to_lowercase() == wanted.to_lowercase());
    let Some(mut index) = by_name.or_else(by_number).or_else(in_any_case) else {
        if clips.is_empty() {
            bail!("there is no clip `{wanted}`: the file has none");
        }
        bail!(
            "there is no clip `{wanted}`: the file has {}{}",
            listed(&reading.clips),
            suggestion(wanted, &names)
        );
    };
    if clips[index].info.seconds <= 0.0 {
        let text =
            format!("the clip `{}` has no length, so the model holds its one pose", printable(names[index]));
        reading.context.note("still_clip", text);
    }
    if !reading.options.keeps_rig {
        clips = vec![clips.swap_remove(index)];
        index = 0;
    }
    Ok((clips, Some(Playing { clip: index, start: choice.start, speed: choice.speed, loops: choice.loops })))
}

fn listed(clips: &[ClipInfo]) -> String {
    const MOST: usize = 20;
    let mut names: Vec<String> =
        clips.iter().take(MOST).map(|clip| format!("`{}`", printable(&clip.name))).collect();
    if clips.len() > MOST {
        names.push(format!("and {} more", clips.len() - MOST));
    }
    names.join(", ")
}

/// Points out clips that could play, and a `keep_rig` that has nothing to keep.
pub(crate) fn note_rig(mesh: &Mesh, reading: &Reading) {
    let Reading { options, context, clips, .. } = reading;
    if reading.can_deform && !clips.is_empty() && !options.reads_rig() && options.pose.is_none() {
        let text =
            format!("the file has {}: {}; --clip plays one", counted(clips.len(), "clip"), listed(clips));
        context.note("has_clips", text);
    }
    if options.keeps_rig && options.objects {
        context.note("no_effect", "`keep_rig` has no effect on a simulation, which plays only `clip`");
    } else if options.keeps_rig && mesh.rig.is_none() {
        context.note("no_effect", "`keep_rig` has no effect: the file has no skin, morph target or clip");
    }
}

/// Equal for points that move alike.
pub(crate) fn motion_class(binding: &Binding, point: usize) -> u64 {
    let of_bones = binding.influences(point).iter().map(|own| hash_of((own.bone, own.weight.to_bits())));
    let of_morphs =
        binding.deltas(point).iter().map(|own| hash_of((own.morph, own.offset.to_array().map(f32::to_bits))));
    of_bones.chain(of_morphs).fold(0, |class, part| hash_of((class, part)))
}

/// Gives each joint a selection of the faces that it holds most, or that a joint below it does. So that of an upper arm
/// has the hand too. The joints at one depth have no face in common, and are one family.
fn add_joint_selections(mesh: &mut Mesh, character: &Character, context: &Context) -> Result<()> {
    /// Deeper joints get none, since each depth costs a number for each face.
    const MOST_DEPTHS: usize = 64;
    let heaviest_joint = |face: usize| {
        let influences =
            mesh.topology.face(face).iter().flat_map(|&point| character.binding.influences(point as usize));
        let mut sum = PointBinding { influences: influences.copied().collect(), ..PointBinding::default() };
        sum.normalise(1);
        sum.influences.first().map(|influence| character.bones[influence.bone as usize].joint)
    };
    let joint_of_face = tabulate(mesh.face_count(), heaviest_joint);
    let mut paths = BTreeMap::new();
    for &joint in joint_of_face.iter().flatten() {
        paths.entry(joint).or_insert_with(|| {
            let named = character.path_to_root(joint).filter(|&own| !character.joints[own].name.is_empty());
            named.collect::<Vec<_>>()
        });
    }
    for depth in 0..paths.values().map(Vec::len).max().unwrap_or(0).min(MOST_DEPTHS) {
        context.check()?;
        let at_depth = |path: &Vec<usize>| path.iter().rev().nth(depth).copied();
        let mut members: Vec<usize> = paths.values().filter_map(at_depth).collect();
        members.sort_unstable();
        members.dedup();
        let label_of = |face: usize| members.binary_search(&at_depth(&paths[&joint_of_face[face]?])?).ok();
        let labels = tabulate(joint_of_face.len(), |face| label_of(face).map_or(-1, |label| label as i32));
        let names = members.iter().map(|&joint| character.joints[joint].name.clone()).collect();
        mesh.selections.0.push(Selection::Listed { names: Arc::new(names), labels: Arc::new(labels) });
    }
    Ok(())
}
