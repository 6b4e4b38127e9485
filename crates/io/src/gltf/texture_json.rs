//! Finds the references to textures and images in JSON that is passed through without being understood.

use serde_json::Value;

/// Calls `visit` on each texture reference in a material, those of unknown extensions too, and removes the ones
/// for which it returns false. By the format's convention their keys end in `Texture`.
pub(super) fn retain_textures(json: &mut Value, visit: &mut impl FnMut(&mut Value) -> bool) {
    let Value::Object(members) = json else { return };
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

/// The UV set at which a texture reference is read.
pub(super) fn uv_set(reference: &Value) -> usize {
    /// No renderer has more sets, and each costs memory.
    const LAST_SET: u64 = 15;
    let overridden = reference["extensions"]["KHR_texture_transform"]["texCoord"].as_u64();
    let set = overridden.or(reference["texCoord"].as_u64()).unwrap_or(0);
    set.min(LAST_SET) as usize
}

/// The image indices in a texture: its own `source` first, then those of its extensions.
pub(super) fn image_sources(texture: &mut Value) -> Vec<&mut Value> {
    let mut sources = Vec::new();
    let Value::Object(members) = texture else { return sources };
    for (key, member) in members {
        if key == "source" {
            sources.insert(0, member);
        } else if key == "extensions"
            && let Value::Object(extensions) = member
        {
            sources.extend(extensions.values_mut().filter_map(|extension| extension.get_mut("source")));
        }
    }
    sources
}
