//! What a file's scene holds besides faces: named objects and their animation.

use std::sync::Arc;

use glam::DAffine3;

use crate::light::Light;

/// Plays a file's animation.
pub trait Animation: Send + Sync + std::fmt::Debug {
    /// The transform that takes `node` and its children from their rest pose to their pose at `time`, in the
    /// file's space.
    fn change(&self, node: usize, time: f64) -> DAffine3;
}

/// The motion of one animated node. Objects with equal movers move as one.
#[derive(Clone, Debug)]
pub struct Mover {
    animation: Arc<dyn Animation>,
    node: usize,
    /// From the file's space to the mesh's.
    space: DAffine3,
}

impl PartialEq for Mover {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node && self.space == other.space && Arc::ptr_eq(&self.animation, &other.animation)
    }
}

impl Mover {
    pub fn new(animation: Arc<dyn Animation>, node: usize) -> Self {
        Self { animation, node, space: DAffine3::IDENTITY }
    }

    /// Takes the mesh's points to where they are at `time`.
    pub fn change(&self, time: f64) -> DAffine3 {
        self.space * self.animation.change(self.node, time) * self.space.inverse()
    }
}

/// A node of a scene. If it has faces, they are the part of the same name.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub name: String,
    /// From its own axes to the mesh's, without its animation.
    pub rest: DAffine3,
    /// Without one, it stands still.
    pub mover: Option<Mover>,
    /// In its own axes.
    pub light: Option<Light>,
}

impl Object {
    /// From its own axes to the world's.
    pub fn matrix(&self, time: f64) -> DAffine3 {
        self.mover.as_ref().map_or(self.rest, |mover| mover.change(time) * self.rest)
    }

    /// The object of a mesh that is put under `matrix`. If that has no inverse, the object loses its animation.
    pub(crate) fn transformed(&self, matrix: &DAffine3) -> Self {
        let mover = match &self.mover {
            Some(mover) if matrix.inverse().is_finite() => {
                Some(Mover { space: *matrix * mover.space, ..mover.clone() })
            }
            _ => None,
        };
        Self { rest: *matrix * self.rest, mover, ..self.clone() }
    }
}
