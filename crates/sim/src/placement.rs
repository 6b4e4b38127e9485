//! Finds the pose of an object at a given time, from its file's animation and from a rule's `position` and `rotation`.

use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::math::rotation;
use flinders_mesh::{Mover, Pose};
use glam::DVec3;

use crate::input::Input;
use crate::prop::{Prop, Props};
use crate::step::Scope;

/// A rule's overrides for the pose of an object. Where one is missing, the object keeps its own.
#[derive(Clone, Default)]
pub struct Placement {
    pub position: Option<Input>,
    /// Angles about X, then Y, then Z.
    pub rotation: Option<Input>,
}

impl Placement {
    pub(crate) fn is_animated(&self) -> bool {
        self.position.iter().chain(&self.rotation).any(Input::is_animated)
    }

    /// `pose` with the overrides applied.
    pub(crate) fn applied_to(&self, mut pose: Pose, scope: &Scope) -> Result<Pose> {
        if let Some(position) = &self.position {
            pose.position = scope.vector(position)?;
        }
        if let Some(angles) = &self.rotation {
            pose.rotation = rotation(scope.vector(angles)?);
        }
        Ok(pose)
    }

    /// The pose, at the time of `scope`, of a shape that has this `pivot` and is animated by `mover`.
    pub(crate) fn pose(&self, mover: Option<&Mover>, pivot: DVec3, scope: &Scope) -> Result<Pose> {
        let time = scope.time()?;
        let animated = match mover {
            Some(mover) => Pose::under(&mover.change(time), pivot),
            None => Pose::at(pivot),
        };
        self.applied_to(animated, scope)
    }
}

impl Props {
    /// Each prop with its pose at the time of `scope`.
    pub(crate) fn posed(&self, placement: &Placement, scope: &Scope) -> Result<Vec<(Arc<Prop>, Pose)>> {
        let mut posed = Vec::with_capacity(self.as_slice().len());
        for prop in self.as_slice() {
            let pose = placement.pose(prop.mover.as_ref(), prop.pivot, scope)?;
            posed.push((prop.clone(), pose));
        }
        Ok(posed)
    }

    /// The same, for asking what they enclose.
    pub(crate) fn volumes(&self, placement: &Placement, scope: &Scope) -> Result<Vec<(Arc<Prop>, Pose)>> {
        let Some(prop) = self.frozen(scope.time()?, scope.step.context)? else {
            return self.posed(placement, scope);
        };
        let pose = placement.pose(None, prop.pivot, scope)?;
        Ok(vec![(prop, pose)])
    }
}
