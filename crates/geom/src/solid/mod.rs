//! Closed solids, and the steps that Shatter, Slice, Fuse and Hollow share.
//!
//! | step | files |
//! |---|---|
//! | make closed bodies of a mesh | `mend`, `holes`, `gather`, `bodies` |
//! | say where they overlap | `overlap` |
//! | clip a body to convex cells | `cell`, `partition`, `cycle`, `clip` |
//! | fill the cuts with triangles | `cap`, `outline`, `rough` |
//! | make manifold lumps of the triangles | `triangle`, `slivers`, `manifold`, `lumps` |
//! | join lumps that touch | `merge` |
//! | make one mesh of the lumps, with the source's attributes | `assemble`, `inside` |

pub(crate) mod assemble;
pub(crate) mod bodies;
pub(crate) mod cap;
pub(crate) mod cell;
pub(crate) mod clip;
pub(crate) mod cycle;
pub(crate) mod gather;
pub(crate) mod holes;
pub(crate) mod inside;
pub(crate) mod lumps;
pub(crate) mod manifold;
pub(crate) mod mend;
pub(crate) mod merge;
mod outline;
pub(crate) mod overlap;
pub(crate) mod partition;
pub(crate) mod rough;
pub(crate) mod slivers;
pub(crate) mod triangle;

pub use inside::{CHIPS, DOWELS, INNER, INSIDE, InsideLook, OutsideLook};
pub use mend::Open;
