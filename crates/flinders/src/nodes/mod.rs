//! The nodes: each a declaration, and a thin call into the crates below. This file has the declarations that several
//! of them share.

pub(crate) mod auto_edge;
pub(crate) mod delete;
pub(crate) mod explode;
#[cfg(feature = "formats")]
pub(crate) mod export;
pub(crate) mod fuse;
#[cfg(feature = "formats")]
pub(crate) mod import;
pub(crate) mod info;
pub(crate) mod material;
pub(crate) mod merge;
#[cfg(feature = "formats")]
pub(crate) mod playback;
pub(crate) mod primitives;
#[cfg(feature = "render")]
pub(crate) mod render;
pub(crate) mod selection;
pub(crate) mod separate_pieces;
pub(crate) mod shatter;
mod shatter_settings;
pub(crate) mod simulation;
pub(crate) mod slice;
mod solid;
pub(crate) mod tessellate;
pub(crate) mod transform;
#[cfg(feature = "formats")]
mod up_axis;
pub(crate) mod weld;

use flinders_graph::{Output, Param, Pick, Type};

const INPUT: Param = Param::required("input", "Input", Type::Mesh, "The mesh to work on");
const APPLY_TO: Param = Param::new(
    "apply_to",
    "Apply to",
    Type::Names,
    "",
    "The name of a selection or a part, a list, or a pattern such as piece_*. Empty means every face",
)
.picks(Pick::Selections);
const MESH: &[Output] = &[Output { name: "mesh", ty: Type::Mesh, help: "The result" }];
