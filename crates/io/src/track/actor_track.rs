//! The motion and the visibility of one actor over a whole clip.

use flinders_job::{Context, Result};
use flinders_mesh::{Actor, Assembly, Bounds, Mesh, Pose, Shape};
use glam::{DQuat, DVec3};

use super::keys::{Curve, Keyframe};
use crate::precision::is_far;

/// Between keys, no point strays from the simulation by more than this share of its shape's radius.
const TOLERANCE: f64 = 1e-3;
/// The same for dust and grit.
const SWARM_TOLERANCE: f64 = 0.1;

pub(crate) struct Track {
    /// The actor as it was in the first frame that listed it.
    pub actor: Actor,
    pub positions: Curve<DVec3>,
    pub rotations: Curve<DQuat>,
    pub scales: Curve<DVec3>,
    /// The frames in which it appears and disappears, by turns.
    pub toggles: Vec<u32>,
    /// The greatest distance from the shape's pivot to one of its points.
    pub radius: f64,
    /// The pose in the previous frame, if the actor was hidden and that pose is not in the curves.
    hidden_pose: Option<Keyframe<Pose>>,
}

impl Track {
    pub(super) fn new(actor: &Actor) -> Self {
        Self {
            actor: actor.clone(),
            positions: Curve::new(),
            rotations: Curve::new(),
            scales: Curve::new(),
            toggles: Vec::new(),
            radius: radius_of(&actor.shape),
            hidden_pose: None,
        }
    }

    fn is_shown(&self) -> bool {
        self.toggles.len() % 2 == 1
    }

    pub fn is_shown_in(&self, frame: u32) -> bool {
        self.toggles.partition_point(|&toggle| toggle <= frame) % 2 == 1
    }

    /// Where its keys put it in a frame, whether it shows or not.
    pub fn pose_in(&self, frame: u32) -> Pose {
        Pose {
            position: self.positions.at(frame, DVec3::lerp),
            rotation: self.rotations.at(frame, DQuat::slerp),
            scale: self.scales.at(frame, DVec3::lerp).x,
        }
    }

    /// Whether it has faces and shows in any frame.
    pub(super) fn is_ever_visible(&self) -> bool {
        !self.toggles.is_empty() && !self.actor.shape.faces().is_empty()
    }

    /// Records the visibility and the pose. Visibility changes half way between two frames, so the hidden frame on
    /// either side of a visible span is sampled too.
    pub(super) fn record(&mut self, frame: u32, actor: &Actor) {
        let was_shown = self.is_shown();
        if actor.shown != was_shown {
            self.toggles.push(frame);
        }
        if !actor.shown && !was_shown {
            self.hidden_pose = Some(Keyframe { frame, value: actor.pose });
            return;
        }
        if let Some(previous) = self.hidden_pose.take() {
            self.add_pose(previous.frame, previous.value);
        }
        self.add_pose(frame, actor.pose);
    }

    fn add_pose(&mut self, frame: u32, pose: Pose) {
        let Pose { position, rotation, scale } = pose;
        // A quaternion and its negative are one rotation, but interpolation must take the short way.
        let is_opposite = self.rotations.latest_value().is_some_and(|last| last.dot(rotation) < 0.0);
        let rotation = if is_opposite { -rotation } else { rotation };
        let tolerance = if self.actor.is_in_swarm() { SWARM_TOLERANCE } else { TOLERANCE } / 2.0;
        self.scales.add(frame, DVec3::splat(scale), tolerance * scale);
        self.positions.add(frame, position, tolerance * self.radius * scale);
        self.rotations.add(frame, rotation, tolerance);
    }

    pub(super) fn finish(&mut self) {
        self.positions.finish();
        self.rotations.finish();
        self.scales.finish();
    }
}

/// The greatest distance from a shape's pivot to one of its points.
pub(crate) fn radius_of(shape: &Shape) -> f64 {
    let points = shape.faces().flat_map(|face| shape.set.mesh.face_positions(face));
    points.map(|point| point.distance_squared(shape.pivot())).fold(0.0, f64::max).sqrt()
}

/// If the tracks start so far from the origin that keys of 32 bits would move in steps, measures them from their middle
/// instead. Returns that point, or else zero.
pub(crate) fn recentre(tracks: &mut [Track]) -> DVec3 {
    let start_of = |track: &Track| Bounds::of([track.positions.keys[0].value]).grown(track.radius);
    let bounds = Bounds::around(tracks.iter().map(start_of));
    if bounds.is_empty() || !is_far(&bounds, DVec3::ZERO) {
        return DVec3::ZERO;
    }
    for key in tracks.iter_mut().flat_map(|track| &mut track.positions.keys) {
        key.value -= bounds.centre();
    }
    bounds.centre()
}

/// How many faces it takes to give each track a copy of its shape.
pub(crate) fn total_faces(tracks: &[Track]) -> usize {
    tracks.iter().map(|track| track.actor.shape.faces().len()).sum()
}

/// One mesh with a part for each track, all with their pivots at the origin.
pub(crate) fn rest_mesh(tracks: &[Track], context: &Context) -> Result<Mesh> {
    mesh_at_origin(tracks.iter().map(|track| track.actor.clone()).collect(), context)
}

/// The same for `actors`.
pub(crate) fn mesh_at_origin(mut actors: Vec<Actor>, context: &Context) -> Result<Mesh> {
    context.limits.check_faces(actors.iter().map(|actor| actor.shape.faces().len()).sum())?;
    for actor in &mut actors {
        actor.pose = Pose::default();
        actor.shown = true;
        actor.deformation = None;
    }
    context.check()?;
    let mut mesh = Assembly::of(&actors).mesh;
    context.check()?;
    // The shapes now lie inside each other, so there is no solid whose points a writer should keep apart.
    mesh.made_solid = false;
    Ok(mesh)
}
