//! glTF 2.0, as JSON or GLB. Each node with a mesh is a part.

mod read;
mod write;

pub(crate) use read::{Animated, read};
use serde_json::Value;
pub(crate) use write::{write_clip, write_still};

const JSON_CHUNK: &[u8; 4] = b"JSON";
const BIN_CHUNK: &[u8; 4] = b"BIN\0";

/// Calls `visit` on each texture reference in a material, those of unknown extensions too, and removes the ones
/// for which it returns false. By the format's convention their keys end in `Texture`.
fn retain_textures(json: &mut Value, visit: &mut impl FnMut(&mut Value) -> bool) {
    if let Value::Object(members) = json {
        members.retain(|key, member| {
            if key.ends_with("Texture") && member["index"].is_u64() {
                return visit(member);
            }
            if key != "extras" {
                retain_textures(member, visit);
            }
            true
        });
    }
}

/// The UV set at which a texture reference is read.
fn uv_set(reference: &Value) -> usize {
    /// No renderer has more, and each costs memory.
    const MOST_SETS: u64 = 15;
    let transformed = &reference["extensions"]["KHR_texture_transform"]["texCoord"];
    transformed.as_u64().or(reference["texCoord"].as_u64()).unwrap_or(0).min(MOST_SETS) as usize
}

/// The image references of a texture: its own, then those of its extensions.
fn sources(texture: &mut Value) -> Vec<&mut Value> {
    let (mut own, mut extended) = (Vec::new(), Vec::new());
    for (key, member) in texture.as_object_mut().into_iter().flatten() {
        match key.as_str() {
            "source" => own.push(member),
            "extensions" => extended.extend(
                member.as_object_mut().into_iter().flatten().filter_map(|(_, one)| one.get_mut("source")),
            ),
            _ => {}
        }
    }
    own.extend(extended);
    own
}
