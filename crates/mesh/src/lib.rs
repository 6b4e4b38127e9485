//! The mesh: polygons, the attributes and selections on them, and the one [`Remap`] that carries those through
//! any change of topology. A [`Clip`] is a mesh in motion. This crate knows nothing of algorithms or files.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod attribute;
mod bounds;
mod clip;
mod light;
mod material;
pub mod math;
mod matter;
mod merge;
mod mesh;
pub mod names;
mod object;
mod outcome;
mod parallel;
mod pose;
mod posed_clip;
mod remap;
pub mod rig;
mod scratch;
mod selection;
mod space;
mod topology;
mod transform;
mod validate;
mod values;

pub use attribute::{Attribute, Domain, Meaning};
pub use bounds::Bounds;
pub use clip::{Actor, Assembly, Attachment, BondLine, Clip, Frame, Puff, Shape, Shapes};
pub use light::{Beam, Light};
pub use material::{
    Alpha, Image, ImageFormat, Map, Material, Native, NativeTexture, Slot, Transmission, Wrap,
};
pub use matter::Matter;
pub use mesh::Mesh;
pub use object::{Animation, Mover, Object};
pub use outcome::{Birth, Loading, Summary};
pub use parallel::{CHUNK, HAS_THREADS, by_chunks, indices_where, tabulate};
pub use pose::Pose;
pub use posed_clip::{PosedClip, PosedFrame};
pub use remap::{Blend, CutStyle, Origins, Remap, Role};
pub use selection::{FaceSet, Selection, Selections};
pub use space::{Space, Up};
pub use topology::{NONE, Topology};
pub use transform::DirectionMap;
pub use values::Values;
