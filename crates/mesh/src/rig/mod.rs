//! What makes a mesh deform: a skeleton, skin weights, morph targets and clips.
//!
//! A [`Character`] is all of that as it was read, with the surface that it belongs to, and never changes. A mesh that
//! was made from that surface has a [`Rig`], and remembers in one attribute where on the surface each corner came from.
//! So no algorithm knows of weights. They are looked up when they are needed, as a [`Binding`] for the mesh's points.

mod binding;
mod character;
mod keys;
mod playing;
mod rest_point;
mod skinning;

pub use binding::{Binding, Delta, Influence, PointBinding};
pub use character::{Bone, Character, ClipInfo, Joint, JointTrack, Morph, MorphTrack, RigClip};
pub use keys::{Key, Trs};
pub use playing::{Playing, Rig, RigPose};
pub use rest_point::RestPoint;
pub use skinning::Deformation;
