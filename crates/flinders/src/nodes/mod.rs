//! The nodes: each a declaration, and a thin call into the crates below.

pub(crate) mod auto_edge;
pub(crate) mod delete;
pub(crate) mod export;
pub(crate) mod import;
pub(crate) mod info;
pub(crate) mod material;
pub(crate) mod merge;
pub(crate) mod playback;
pub(crate) mod primitives;
pub(crate) mod render;
pub(crate) mod selection;
pub(crate) mod separate_pieces;
pub(crate) mod shatter;
pub(crate) mod simulation;
pub(crate) mod tessellate;
pub(crate) mod transform;
pub(crate) mod weld;

use flinders_graph::{Output, Param, Params, Pick, Type};
use flinders_mesh::Up;

const INPUT: Param = Param::required("input", "Input", Type::Mesh, "The mesh to work on");
const APPLY_TO: Param = Param::new(
    "apply_to",
    "Apply to",
    Type::Names,
    "",
    "A selection's name, a list, or a pattern such as piece_*. Empty means every face",
)
.picks(Pick::Selections);
const MESH: &[Output] = &[Output { name: "mesh", ty: Type::Mesh, help: "The result" }];
const UP: Type = Type::Choice(&[("x", "X"), ("y", "Y"), ("z", "Z")]);

fn up(params: &Params, key: &str) -> Option<Up> {
    params.optional_number(key).map(|axis| [Up::X, Up::Y, Up::Z][axis as usize])
}
