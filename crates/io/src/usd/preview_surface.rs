//! The names that UsdPreviewSurface and its textures use for the parts of our materials.

use flinders_mesh::Slot;

/// The name of each slot's input, in the order in which they are read and written.
pub(super) const INPUTS: [(Slot, &str); 6] = [
    (Slot::Color, "diffuseColor"),
    (Slot::Opacity, "opacity"),
    (Slot::Metal, "metallic"),
    (Slot::Roughness, "roughness"),
    (Slot::Emission, "emissiveColor"),
    (Slot::Normal, "normal"),
];

/// The output of a UsdUVTexture for each channel of its image.
pub(super) const CHANNEL_OUTPUTS: [&str; 4] = ["r", "g", "b", "a"];

/// The primvar that colours a mesh which has no material.
pub(super) const DISPLAY_COLOR: &str = "displayColor";
