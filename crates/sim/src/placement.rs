//! Where an object is: by its file's animation, or by a rule's values.

use flinders_job::Result;
use flinders_mesh::math::rotation;
use flinders_mesh::{Mover, Pose};
use glam::DVec3;

use crate::Input;
use crate::scope::Scope;

/// Each value that is given replaces what the object has of its own.
#[derive(Clone, Default)]
pub struct Placement {
    pub position: Option<Input>,
    pub rotation: Option<Input>,
}

impl Placement {
    pub(crate) fn is_animated(&self) -> bool {
        self.position.iter().chain(&self.rotation).any(Input::is_animated)
    }

    pub(crate) fn over(&self, own: Pose, scope: &Scope) -> Result<Pose> {
        Ok(Pose {
            position: scope.optional(&self.position, Scope::vector)?.unwrap_or(own.position),
            rotation: scope.optional(&self.rotation, Scope::vector)?.map_or(own.rotation, rotation),
            scale: own.scale,
        })
    }

    /// The pose of a shape with this `pivot`.
    pub(crate) fn pose(&self, mover: Option<&Mover>, pivot: DVec3, scope: &Scope) -> Result<Pose> {
        let time = scope.time()?;
        self.over(mover.map_or(Pose::at(pivot), |mover| Pose::under(&mover.change(time), pivot)), scope)
    }
}
