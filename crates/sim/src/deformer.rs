//! Plays the clip of a mesh that has a rig, for all the shapes that are made from that mesh.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use flinders_geom::Binder;
use flinders_job::{Context, Result, locked};
use flinders_mesh::rig::{Binding, Deformation, RigPose};
use flinders_mesh::{Actor, Bounds, Mesh, Pose, Shapes};
use glam::{DAffine3, DVec3};

use crate::motion::Motion;

/// It holds only caches besides the rig, so all the runs of a simulation share it. No lock is held while it works.
pub(crate) struct Deformer {
    pub binder: Binder,
    /// By the address of each set of shapes.
    bindings: Mutex<HashMap<usize, BoundSet>>,
    /// The last poses that were asked for, by their times in the clip.
    poses: Mutex<Vec<(f64, Arc<RigPose>)>>,
}

struct BoundSet {
    /// This keeps its address from being used again.
    set: Weak<Shapes>,
    binding: Arc<Binding>,
}

impl Deformer {
    /// None unless `mesh` plays a clip.
    pub fn of(mesh: &Mesh) -> Option<Arc<Self>> {
        let binder = Binder::new(mesh.playing_rig()?);
        Some(Arc::new(Self { binder, bindings: Mutex::default(), poses: Mutex::default() }))
    }

    pub fn pose_at(&self, time: f64) -> Arc<RigPose> {
        self.pose_in_clip(self.binder.rig.clip_time(time))
    }

    /// The poses from which the skin's velocity at `time` is found. They are `seconds` apart.
    pub fn poses_of_step(&self, time: f64, seconds: f64) -> [Arc<RigPose>; 2] {
        self.binder.rig.clip_step(time, seconds).map(|clip_time| self.pose_in_clip(clip_time))
    }

    fn pose_in_clip(&self, clip_time: f64) -> Arc<RigPose> {
        const KEPT: usize = 4;
        if let Some((_, known)) = locked(&self.poses).iter().find(|(time, _)| *time == clip_time) {
            return known.clone();
        }
        let pose = Arc::new(self.binder.rig.pose(clip_time));
        let mut poses = locked(&self.poses);
        poses.insert(0, (clip_time, pose.clone()));
        poses.truncate(KEPT);
        pose
    }

    pub fn binding_of(&self, set: &Arc<Shapes>, context: &Context) -> Result<Arc<Binding>> {
        let address = Arc::as_ptr(set).addr();
        if let Some(known) = locked(&self.bindings).get(&address) {
            return Ok(known.binding.clone());
        }
        let binding = Arc::new(self.binder.bind(&set.mesh, context)?);
        let mut bindings = locked(&self.bindings);
        bindings.retain(|_, known| known.set.strong_count() > 0);
        bindings.insert(address, BoundSet { set: Arc::downgrade(set), binding: binding.clone() });
        Ok(binding)
    }

    pub fn deformation(&self, set: &Arc<Shapes>, time: f64, context: &Context) -> Result<Deformation> {
        Ok(Deformation { binding: self.binding_of(set, context)?, pose: self.pose_at(time) })
    }

    /// Gives `actors` their deformations at `time`.
    pub fn deform<'a>(
        &self,
        actors: impl Iterator<Item = &'a mut Actor>,
        time: f64,
        context: &Context,
    ) -> Result<()> {
        let mut last: Option<(Arc<Shapes>, Arc<Deformation>)> = None;
        for actor in actors {
            let set = &actor.shape.set;
            if last.as_ref().is_none_or(|(known, _)| !Arc::ptr_eq(known, set)) {
                last = Some((set.clone(), Arc::new(self.deformation(set, time, context)?)));
            }
            actor.deformation = last.as_ref().map(|(_, deformation)| deformation.clone());
        }
        Ok(())
    }

    /// `mesh` as it is at `time`, without its rig.
    pub fn frozen(&self, mesh: &Mesh, time: f64, context: &Context) -> Result<Mesh> {
        Ok(self.binder.bind(mesh, context)?.deformed(mesh, &self.pose_at(time)))
    }

    /// The box that the character fills in the course of its clip, under `matrix`.
    pub fn swept_bounds(&self, matrix: &DAffine3, set: &Arc<Shapes>, context: &Context) -> Result<Bounds> {
        const SAMPLES: u32 = 12;
        let binding = self.binding_of(set, context)?;
        let seconds = self.binder.rig.clip().map_or(0.0, |clip| clip.info.seconds);
        let mut bounds = Bounds::EMPTY;
        for sample in 0..=SAMPLES {
            context.check()?;
            let pose = self.binder.rig.pose(seconds * f64::from(sample) / f64::from(SAMPLES));
            let points = binding.moved(&set.mesh.positions, &pose);
            bounds = bounds.union(Bounds::of(points.into_iter().map(|point| matrix.transform_point3(point))));
        }
        Ok(bounds)
    }
}

/// How a bit of skin moves, in the coordinates of its mesh.
#[derive(Clone, Copy)]
pub(crate) struct SkinMotion {
    velocity: DVec3,
    spin: DVec3,
}

impl SkinMotion {
    /// That of a `point` at rest, which the two matrices put in its places `seconds` apart.
    pub fn between([from, to]: [DAffine3; 2], point: DVec3, seconds: f64) -> Self {
        let [from, to] = [from, to].map(|matrix| Pose::under(&matrix, point));
        Self { velocity: (to.position - from.position) / seconds, spin: to.turn_since(&from) / seconds }
    }

    /// The motion in the world of what rides on this skin at `pose`, where the mesh moves as `carrier`.
    pub fn carried(self, carrier: &Motion, pose: Pose) -> Motion {
        let rotation = carrier.pose.rotation;
        Motion {
            velocity: carrier.velocity_at(pose.position) + rotation * self.velocity * carrier.pose.scale,
            spin: carrier.spin + rotation * self.spin,
            ..Motion::at(pose)
        }
    }
}
