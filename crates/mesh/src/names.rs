//! The names of the attributes that have a fixed job.

pub const NORMAL: &str = "normal";
pub const TANGENT: &str = "tangent";
/// On faces: an index into the mesh's materials, or −1.
pub const MATERIAL: &str = "material";
/// On faces: an index into the mesh's part names, or −1.
pub const PART: &str = "part";
/// On faces: the number from Separate Pieces, or −1.
pub const PIECE: &str = "piece";
/// On faces: equal where hidden edges join them, or −1.
pub const POLYGON: &str = "polygon";
/// On the faces of a fused solid: the shell of the source that each came from. No file holds it.
pub const FUSED_SHELL: &str = "fused_shell";
/// On the faces of pieces: what they are made of, in kilograms per cubic metre. Files hold the masses instead.
pub const PIECE_DENSITY: &str = "piece_density";
/// On the faces of pieces: which of the mesh's matters they are made of. No file holds it.
pub const PIECE_MATTER: &str = "piece_matter";
/// On the faces of pieces: the group of pieces that hold together most strongly.
pub const CLUSTER: &str = "cluster";
/// On the corners of a mesh that has a rig: where each takes its weights from. No file holds it.
pub const REST_POINT: &str = "rig_rest_point";

const UV: &str = "uv";
const COLOR: &str = "color";

/// `uv`, `uv1`, `uv2`...
pub fn uv(set: usize) -> String {
    numbered(UV, set)
}

/// `color`, `color1`, `color2`...
pub fn color(set: usize) -> String {
    numbered(COLOR, set)
}

fn numbered(name: &str, set: usize) -> String {
    if set == 0 { name.to_owned() } else { format!("{name}{set}") }
}

/// The name under which a file's own attribute does not collide with one of the above.
pub fn custom(name: &str) -> String {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_reserved =
        [NORMAL, TANGENT, MATERIAL, PART, PIECE, POLYGON].contains(&name) || [UV, COLOR].contains(&stem);
    if is_reserved { format!("{name}_") } else { name.to_owned() }
}
