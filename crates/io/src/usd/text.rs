//! Meshes and materials as the text of USD prims. Metadata has lines of its own, which three.js needs.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::sync::Arc;

use flinders_geom::Groups;
use flinders_job::Result;
use flinders_mesh::math::with_v_flipped;
use flinders_mesh::{Alpha, Attribute, Domain, Image, Material, Meaning, Mesh, Slot, names};
use glam::{DVec3, DVec4};

use super::material::INPUTS;

/// A prim's name that none of the `taken` ones has.
pub(super) fn identifier(name: &str, taken: &mut BTreeSet<String>) -> String {
    let plain: String = name
        .chars()
        .take(100)
        .map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' })
        .collect();
    let plain =
        if plain.starts_with(|first: char| !first.is_ascii_digit()) { plain } else { format!("_{plain}") };
    let own = if taken.contains(&plain) {
        (taken.len()..)
            .map(|copy| format!("{plain}_{copy}"))
            .find(|own| !taken.contains(own))
            .unwrap_or_default()
    } else {
        plain
    };
    taken.insert(own.clone());
    own
}

/// One number, or several in brackets.
pub(super) fn tuple(values: &[f64]) -> String {
    let words: Vec<String> =
        values.iter().map(|&value| ryu::Buffer::new().format(value as f32).to_lowercase()).collect();
    if let [only] = &words[..] { only.clone() } else { format!("({})", words.join(", ")) }
}

pub(super) fn list<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut text = String::from("[");
    items
        .into_iter()
        .enumerate()
        .for_each(|(at, item)| _ = write!(text, "{}{item}", if at == 0 { "" } else { ", " }));
    text + "]"
}

fn primvar(mesh: &Mesh, attribute: &Attribute, text: &mut String) {
    let plain = ["float", "float2", "float3", "float4"][attribute.width - 1];
    let (name, kind, width) = match (attribute.meaning, attribute.name.as_str()) {
        (Meaning::Tangent, _) | (_, names::PART | names::MATERIAL) => return,
        (Meaning::Normal, _) => ("normals".to_owned(), "normal3f", 3),
        (Meaning::Uv, name) => (name.replacen("uv", "st", 1), "texCoord2f", 2),
        (Meaning::Color, "color") => ("displayColor".to_owned(), "color3f", 3),
        (Meaning::Category, name) => (identifier(name, &mut BTreeSet::new()), "int", 1),
        (_, name) => (identifier(name, &mut BTreeSet::new()), plain, attribute.width),
    };
    let face_of = mesh.topology.corner_faces();
    let value = |element: usize| match (attribute.meaning, attribute.get(element)) {
        (Meaning::Category, label) => (label.x as i32).to_string(),
        (Meaning::Normal, DVec4::ZERO) => tuple(&mesh.face_normal(face_of[element] as usize).to_array()),
        (Meaning::Uv, uv) => tuple(&[uv.x, 1.0 - uv.y]),
        (_, value) => tuple(&value.to_array()[..width]),
    };
    let spread = match attribute.domain {
        Domain::Point => "vertex",
        Domain::Corner => "faceVarying",
        Domain::Face => "uniform",
    };
    _ = writeln!(
        text,
        "{kind}[] primvars:{name} = {} (\ninterpolation = \"{spread}\"\n)",
        list((0..mesh.count(attribute.domain)).map(value))
    );
}

/// The faces of a Mesh prim, about `pivot`.
pub(super) fn faces(mesh: &Mesh, pivot: DVec3) -> String {
    let (bounds, point) = (mesh.bounds(), |point: &DVec3| tuple(&(point - pivot).to_array()));
    let (sizes, corners) = (list(mesh.topology.sizes()), list(mesh.topology.corners().iter()));
    let (extent, points) =
        (list([bounds.min, bounds.max].iter().map(point)), list(mesh.positions.iter().map(point)));
    format!(
        "uniform token subdivisionScheme = \"none\"\nfloat3[] extent = {extent}\nint[] faceVertexCounts = {sizes}\nint[] faceVertexIndices = {corners}\npoint3f[] points = {points}\n"
    )
}

/// The primvars and the bindings of a Mesh prim. `path_of` gives each material's prim.
pub(super) fn looks(mesh: &Mesh, path_of: impl Fn(&Arc<Material>) -> String) -> String {
    let mut text = String::new();
    mesh.attributes.iter().for_each(|attribute| primvar(mesh, attribute, &mut text));
    let (groups, labels) = Groups::by_label(mesh.labels(names::MATERIAL).map_or(&[], |labels| labels));
    let bound: Vec<(&[u32], &Arc<Material>)> = groups
        .iter()
        .zip(&labels)
        .filter_map(|(faces, &label)| Some((faces, mesh.materials.get(label as usize)?)))
        .collect();
    if bound.iter().any(|subset| subset.1.double_sided) {
        text += "uniform bool doubleSided = 1\n";
    }
    match (&bound[..], groups.len()) {
        ([], _) => {}
        ([(_, material)], 1) => _ = writeln!(text, "rel material:binding = <{}>", path_of(material)),
        _ => {
            text += "uniform token subsetFamily:materialBind:familyType = \"nonOverlapping\"\n";
            for (at, (faces, material)) in bound.iter().enumerate() {
                let head = format!(
                    "def GeomSubset \"subset_{at}\" (\nprepend apiSchemas = [\"MaterialBindingAPI\"]\n)\n{{\nuniform token elementType = \"face\""
                );
                _ = writeln!(
                    text,
                    "{head}\nuniform token familyName = \"materialBind\"\nint[] indices = {}\nrel material:binding = <{}>\n}}",
                    list(*faces),
                    path_of(material)
                );
            }
        }
    }
    text
}

/// A Material prim at `path`. `file_of` stores an image, and gives its name.
pub(super) fn material(
    material: &Material,
    path: &str,
    mut file_of: impl FnMut(&Arc<Image>) -> Result<Option<String>>,
) -> Result<String> {
    let shader = |name: &str, id: &str, body: String| {
        format!("def Shader \"{name}\"\n{{\nuniform token info:id = \"{id}\"\n{body}\n}}\n")
    };
    let (mut surface, mut nodes, is_opaque) =
        (String::from("token outputs:surface"), String::new(), material.alpha == Alpha::Opaque);
    for (slot, input) in INPUTS.into_iter().filter(|input| input.0 != Slot::Opacity || !is_opaque) {
        let (kind, levels) = match slot {
            Slot::Color => ("color3f", material.color),
            Slot::Emission => ("color3f", material.emission),
            Slot::Normal => ("normal3f", [2.0; 3]),
            Slot::Opacity => ("float", [material.opacity; 3]),
            Slot::Metal => ("float", [material.metal; 3]),
            Slot::Roughness => ("float", [material.roughness; 3]),
        };
        let Some((map, file)) = material
            .map(slot)
            .map(|map| Result::Ok(file_of(&map.image)?.map(|file| (map, file))))
            .transpose()?
            .flatten()
        else {
            if slot != Slot::Normal {
                _ = write!(
                    surface,
                    "\n{kind} inputs:{input} = {}",
                    tuple(&levels[..if kind == "float" { 1 } else { 3 }])
                );
            }
            continue;
        };
        let (output, output_kind) = if kind == "float" {
            (["r", "g", "b", "a"][map.channel.unwrap_or(0)], "float")
        } else {
            ("rgb", "float3")
        };
        _ = write!(surface, "\n{kind} inputs:{input}.connect = <{path}/{input}.outputs:{output}>");
        let set = names::uv(map.uv_set).replacen("uv", "st", 1);
        nodes += &shader(
            &format!("{input}_uv"),
            "UsdPrimvarReader_float2",
            format!("string inputs:varname = \"{set}\"\nfloat2 outputs:result"),
        );
        let mut uvs = format!("{input}_uv");
        if map.transform != glam::DAffine2::IDENTITY {
            let (scale, angle, shift) = with_v_flipped(map.transform).to_scale_angle_translation();
            let [scale, angle, shift] =
                [&scale.to_array()[..], &[angle.to_degrees()], &shift.to_array()].map(tuple);
            let body = format!(
                "float2 inputs:in.connect = <{path}/{uvs}.outputs:result>\nfloat2 inputs:scale = {scale}\nfloat inputs:rotation = {angle}\nfloat2 inputs:translation = {shift}\nfloat2 outputs:result"
            );
            uvs = format!("{input}_transform");
            nodes += &shader(&uvs, "UsdTransform2d", body);
        }
        let [across, up] = map.wrap.map(|wrap| ["repeat", "clamp", "mirror"][wrap as usize]);
        let (scale, bias) = (
            tuple(&[levels[0], levels[1], levels[2], if kind == "float" { levels[0] } else { 1.0 }]),
            if slot == Slot::Normal { "(-1, -1, -1, 0)" } else { "(0, 0, 0, 0)" },
        );
        let space = if kind == "color3f" { "sRGB" } else { "raw" };
        let body = [
            format!(
                "asset inputs:file = @./{file}@\nfloat2 inputs:st.connect = <{path}/{uvs}.outputs:result>\ntoken inputs:sourceColorSpace = \"{space}\""
            ),
            format!(
                "token inputs:wrapS = \"{across}\"\ntoken inputs:wrapT = \"{up}\"\nfloat4 inputs:scale = {scale}\nfloat4 inputs:bias = {bias}\n{output_kind} outputs:{output}"
            ),
        ];
        nodes += &shader(input, "UsdUVTexture", body.join("\n"));
    }
    if let Alpha::Mask(cutoff) = material.alpha {
        _ = write!(surface, "\nfloat inputs:opacityThreshold = {}", tuple(&[cutoff]));
    }
    let (name, surface) =
        (path.rsplit('/').next().unwrap_or_default(), shader("surface", "UsdPreviewSurface", surface));
    Ok(format!(
        "def Material \"{name}\"\n{{\ntoken outputs:surface.connect = <{path}/surface.outputs:surface>\n{surface}{nodes}}}\n"
    ))
}
