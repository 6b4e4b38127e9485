//! Writes an MTL file and its textures.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::path::Path;
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::{Material, Slot, Wrap};

use crate::exporter::Exporter;
use crate::images;

/// What the OBJ needs to know of its MTL file.
pub(super) struct WrittenLibrary {
    pub file_name: String,
    /// One for each material, and no two the same.
    pub material_names: Vec<String>,
}

/// A name as one word that can neither end nor continue its line.
pub(super) fn as_word(name: &str) -> String {
    let is_unsafe = |mark: char| mark.is_whitespace() || mark.is_control() || matches!(mark, '\\' | '#');
    let word = name.trim().replace(is_unsafe, "_");
    if word.is_empty() { "unnamed".into() } else { word }
}

/// Stages the materials beside `model`.
pub(super) fn write(
    materials: &[Arc<Material>],
    model: &Path,
    exporter: &mut Exporter,
) -> Result<WrittenLibrary> {
    let mut text = String::from("# flinders\n");
    let mut material_names = Vec::new();
    let mut taken = BTreeSet::new();
    for (index, material) in materials.iter().enumerate() {
        exporter.context.check_at(index)?;
        let mut name = as_word(&material.name);
        while !taken.insert(name.clone()) {
            name = format!("{name}_{index}");
        }
        _ = writeln!(text, "\nnewmtl {name}");
        push_values(material, &mut text);
        push_maps(material, model, exporter, &mut text)?;
        exporter.lose_gltf_features(material);
        material_names.push(name);
    }
    let file_name = format!("{}.mtl", as_word(&model.file_stem().unwrap_or_default().to_string_lossy()));
    exporter.staging.write(&model.with_file_name(&file_name), |out| out.write_all(text.as_bytes()))?;
    Ok(WrittenLibrary { file_name, material_names })
}

fn push_values(material: &Material, text: &mut String) {
    // This is how Blender converts roughness, for programs that know only Phong shading.
    let specular_exponent = 1000.0 * (1.0 - material.roughness) * (1.0 - material.roughness);
    push_statement(text, "Kd", &material.color);
    push_statement(text, "Ks", &[0.5; 3]);
    push_statement(text, "Ke", &material.emission);
    push_statement(text, "Ns", &[specular_exponent]);
    push_statement(text, "d", &[material.plain_opacity()]);
    if let Some(transmission) = material.transmission {
        push_statement(text, "Ni", &[transmission.ior]);
    }
    push_statement(text, "Pr", &[material.roughness]);
    push_statement(text, "Pm", &[material.metal]);
    // Illumination model 2 is diffuse with a highlight.
    text.push_str("illum 2\n");
}

fn push_statement(text: &mut String, keyword: &str, numbers: &[f64]) {
    text.push_str(keyword);
    for &number in numbers {
        _ = write!(text, " {}", number as f32);
    }
    text.push('\n');
}

fn push_maps(material: &Material, model: &Path, exporter: &mut Exporter, text: &mut String) -> Result<()> {
    for (slot, map) in &material.maps {
        let (keyword, purpose) = match slot {
            Slot::Color => ("map_Kd", "color"),
            Slot::Opacity => ("map_d", "opacity"),
            Slot::Metal => ("map_Pm", "metal"),
            Slot::Roughness => ("map_Pr", "roughness"),
            Slot::Emission => ("map_Ke", "emission"),
            Slot::Normal => ("map_Bump", "normal"),
        };
        if let Some(file) = exporter.texture(model, &images::unpacked(map, purpose))? {
            let options = if map.wrap == [Wrap::Clamp; 2] { "-clamp on " } else { "" };
            _ = writeln!(text, "{keyword} {options}{file}");
        }
    }
    Ok(())
}
