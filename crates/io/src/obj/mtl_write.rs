//! Writes an MTL file and its textures.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::path::Path;
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::{Alpha, Material, Wrap};

use crate::{Exporter, images};

/// A name as one word that cannot end or continue its line.
pub(super) fn word(name: &str) -> String {
    let word =
        name.trim().replace(|c: char| c.is_whitespace() || c.is_control() || matches!(c, '\\' | '#'), "_");
    if word.is_empty() { "unnamed".into() } else { word }
}

/// Stages the materials beside `model`. Returns the file's name, and a name of its own for each material.
pub(super) fn write(
    materials: &[Arc<Material>],
    model: &Path,
    exporter: &mut Exporter,
) -> Result<(String, Vec<String>)> {
    let (mut text, mut names, mut taken) = (String::from("# flinders\n"), Vec::new(), BTreeSet::new());
    for (index, material) in materials.iter().enumerate() {
        let mut name = word(&material.name);
        while !taken.insert(name.clone()) {
            name = format!("{name}_{index}");
        }
        _ = writeln!(text, "\nnewmtl {name}");
        describe(material, model, exporter, &mut text)?;
        names.push(name);
    }
    let file = format!("{}.mtl", word(&model.file_stem().unwrap_or_default().to_string_lossy()));
    exporter.staging.write(&model.with_file_name(&file), |out| out.write_all(text.as_bytes()))?;
    Ok((file, names))
}

fn describe(material: &Material, model: &Path, exporter: &mut Exporter, text: &mut String) -> Result<()> {
    let levels =
        |levels: &[f64]| levels.iter().map(|&level| (level as f32).to_string()).collect::<Vec<_>>().join(" ");
    let opacity = if material.alpha == Alpha::Opaque { 1.0 } else { material.opacity };
    let shininess = 1000.0 * (1.0 - material.roughness) * (1.0 - material.roughness);
    let statements: [(&str, &[f64]); 8] = [
        ("Kd", &material.color),
        ("Ks", &[0.5; 3]),
        ("Ke", &material.emission),
        ("Ns", &[shininess]),
        ("d", &[opacity]),
        ("Pr", &[material.roughness]),
        ("Pm", &[material.metal]),
        ("illum", &[2.0]),
    ];
    statements.iter().for_each(|(keyword, values)| _ = writeln!(text, "{keyword} {}", levels(values)));
    for (slot, map) in &material.maps {
        let keyword = ["map_Kd", "map_d", "map_Pm", "map_Pr", "map_Ke", "map_Bump"][*slot as usize];
        // A program would read a packed image's brightness, so its channel gets an image of its own.
        let unpacked = map.channel.and_then(|_| images::grey(map));
        let image =
            unpacked.map(|grey| Arc::new(images::png(&format!("{}_{slot:?}", map.image.name), &grey.into())));
        if let Some(file) = exporter.texture(model, image.as_ref().unwrap_or(&map.image))? {
            _ = writeln!(
                text,
                "{keyword} {}{file}",
                if map.wrap == [Wrap::Clamp; 2] { "-clamp on " } else { "" }
            );
        }
    }
    if let Some(native) = &material.native {
        if !native.json["occlusionTexture"].is_null() {
            exporter.lost.add("occlusion maps");
        }
        native.json["extensions"]
            .as_object()
            .into_iter()
            .flat_map(|all| all.keys())
            .for_each(|name| exporter.lost.add(name));
    }
    Ok(())
}
