//! A scene graph that does not depend on a format. The FBX, USD and 3MF readers build one, and it then becomes a
//! single mesh or a clip.

mod graph;
mod in_betweens;
mod joints;
mod polygons;
mod puppets;
mod recording;
mod timeline;

pub(crate) use graph::{Deformer, Placed, Scene};
pub(crate) use in_betweens::{in_between_keys, in_between_weight};
pub(crate) use joints::{Joint, JointPose, TransformKey, VisibilityKey};
pub(crate) use polygons::{Polygons, Winding, check_finite};
pub(crate) use puppets::Puppets;
pub(crate) use recording::{Animation, Recording, VisitActors, attachment_of};
pub(crate) use timeline::fit_timeline;
