//! One skinned mesh of many deforming actors.
//!
//! A skin can't hide some of its faces. So each actor gets its own copies of the joints that move it, and vanishes when
//! those shrink to a point.

use std::collections::{BTreeMap, BTreeSet};

use flinders_geom::weld::unweld;
use flinders_job::{Context, Result};
use flinders_mesh::Mesh;
use flinders_mesh::rig::{Binding, Influence};

use super::actor_track::Track;
use crate::rigging::{bind_numbered, number_points};

/// Tracks of one set of shapes.
#[derive(Default)]
pub(crate) struct JointCopies<'a> {
    pub tracks: Vec<&'a Track>,
    /// For each track, the joint that stands for each bone. That of `None` holds what does not bend.
    pub joint_of_bone: Vec<BTreeMap<Option<u32>, u32>>,
}

/// The bones that move a track's shape, and `None` if some point has none.
pub(crate) fn bones_of(track: &Track, binding: &Binding) -> BTreeSet<Option<u32>> {
    let shape = &track.actor.shape;
    let mut bones = BTreeSet::new();
    for &point in shape.faces().flat_map(|face| shape.set.mesh.topology.face(face)) {
        match binding.influences(point as usize) {
            [] => bones.extend([None]),
            influences => bones.extend(influences.iter().map(|influence| Some(influence.bone))),
        }
    }
    bones
}

impl JointCopies<'_> {
    /// The faces of all its tracks, each with points of its own, which are bound to its own joints.
    pub fn mesh(&self, binding: &Binding, context: &Context) -> Result<(Mesh, Binding)> {
        let mut faces = Vec::new();
        let mut track_of_face = Vec::new();
        for (index, track) in self.tracks.iter().enumerate() {
            faces.extend(track.actor.shape.faces().map(|face| face as u32));
            track_of_face.resize(faces.len(), index as i32);
        }
        let mut set = self.tracks[0].actor.shape.set.mesh.clone();
        set.take_rig();
        set.selections = Default::default();
        number_points(&mut set, 0);
        let mut mesh = unweld(&set.subset(faces), &track_of_face, context)?;
        let by_bones = bind_numbered(&mut mesh, |point| binding.of_point(point));

        let mut track_of_point = vec![0; mesh.positions.len()];
        for (face, &track) in track_of_face.iter().enumerate() {
            for &point in mesh.topology.face(face) {
                track_of_point[point as usize] = track as usize;
            }
        }
        let by_joints = track_of_point.iter().enumerate().map(|(point, &track)| {
            let joint_of_bone = &self.joint_of_bone[track];
            let mut own = by_bones.of_point(point);
            for influence in &mut own.influences {
                influence.bone = joint_of_bone[&Some(influence.bone)];
            }
            if own.influences.is_empty() {
                own.influences.push(Influence { bone: joint_of_bone[&None], weight: 1.0 });
            }
            own
        });
        Ok((mesh, by_joints.collect()))
    }
}
