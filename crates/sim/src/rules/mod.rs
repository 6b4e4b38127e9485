//! The kinds of rule, a file or a folder each.

mod floor;
mod fragment;
mod gravity;
mod object;

pub use floor::Floor;
pub use fragment::{Breaking, Cracks, Fragment, Launch, MaterialChoice, Remaining, Thickness};
pub use gravity::Gravity;
pub use object::ObjectToParticle;
