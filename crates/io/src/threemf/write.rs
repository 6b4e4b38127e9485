//! Writes 3MF: an object for each part, with its materials' colours, its vertex colours or its colour textures.

use std::fmt::Write as _;
use std::io::{Cursor, Write};
use std::path::Path;

use flinders_geom::each_triangle;
use flinders_job::text::printable;
use flinders_job::{Error, Result};
use flinders_mesh::{Alpha, Assembly, Attribute, Image, Mesh, Slot, names};
use flinders_value::srgb_from_linear;
use glam::{DVec3, DVec4};
use quick_xml::escape::escape;
use zip::write::SimpleFileOptions;

use crate::objects::{object_name, objects};
use crate::precision::{keep_points_apart, needs_doubles};
use crate::vertices::texture_uvs;
use crate::{Exporter, images};

const SCHEMAS: &str = "http://schemas.microsoft.com/3dmanufacturing";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const HEAD: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
/// The IDs of the groups of materials and of colours. Each texture then has two, and each object one.
const MATERIALS: usize = 1;
const COLORS: usize = 2;

fn hex(color: DVec4) -> String {
    let levels = color.truncate().map(srgb_from_linear).extend(color.w).to_array();
    levels.iter().map(|level| format!("{:02X}", (255.0 * level).round() as u8)).collect()
}

fn links(targets: impl Iterator<Item = (String, &'static str)>) -> String {
    let link = |(at, (target, kind))| {
        format!(r#"<Relationship Id="link{at}" Target="/{target}" Type="{SCHEMAS}/2013/01/{kind}"/>"#)
    };
    format!(
        r#"{HEAD}<Relationships xmlns="{PACKAGE}/relationships">{}</Relationships>"#,
        targets.enumerate().map(link).collect::<String>()
    )
}

/// What triangles refer to, gathered while they are written.
struct Properties<'a> {
    mesh: &'a Mesh,
    colors: Option<&'a Attribute>,
    uvs: Option<Attribute>,
    /// The place of each material's texture among the images.
    textures: Vec<Option<usize>>,
    /// The elements of the colours' group and then of each texture's, with how many there are.
    groups: Vec<(String, usize)>,
}

impl Properties<'_> {
    fn material(&self, face: usize) -> Option<usize> {
        usize::try_from(self.mesh.labels(names::MATERIAL)?[face]).ok()
    }

    fn of_triangle(&mut self, face: usize, corners: [usize; 3]) -> String {
        let (material, topology) = (self.material(face), &self.mesh.topology);
        let (group, elements) =
            match (material.and_then(|at| self.textures[at]).zip(self.uvs.as_ref()), self.colors) {
                (Some((texture, uvs)), _) => (
                    1 + texture,
                    corners.map(|corner| uvs.get(corner)).map(|uv| {
                        format!(r#"<m:tex2coord u="{}" v="{}"/>"#, uv.x as f32, (1.0 - uv.y) as f32)
                    }),
                ),
                (_, Some(colors)) => {
                    let tint =
                        material.map_or(DVec3::ONE, |at| self.mesh.materials[at].color.into()).extend(1.0);
                    (
                        0,
                        corners.map(|corner| {
                            format!(
                                r##"<m:color color="#{}"/>"##,
                                hex(colors.at_corner(topology, face, corner) * tint)
                            )
                        }),
                    )
                }
                _ => return material.map(|at| format!(r#" p1="{}""#, at + 1)).unwrap_or_default(),
            };
        let (text, count) = &mut self.groups[group];
        text.extend(elements);
        *count += 3;
        format!(
            r#" pid="{}" p1="{}" p2="{}" p3="{}""#,
            COLORS + 2 * group,
            *count - 3,
            *count - 2,
            *count - 1
        )
    }
}

fn mesh_element(faces: &[u32], properties: &mut Properties, has_doubles: bool) -> String {
    let (mesh, mut own, mut vertices, mut triangles, mut count) =
        (properties.mesh, rustc_hash::FxHashMap::default(), String::new(), String::new(), 0);
    for face in faces.iter().map(|&face| face as usize) {
        each_triangle(mesh, face, |corners| {
            let points = corners.map(|corner| mesh.topology.corners()[corner]);
            let [a, b, c] = [0, 1, 2].map(|k| {
                let mut add = || {
                    let DVec3 { x, y, z } = mesh.positions[points[k] as usize];
                    _ = if has_doubles {
                        writeln!(vertices, r#"<vertex x="{x}" y="{y}" z="{z}"/>"#)
                    } else {
                        writeln!(vertices, r#"<vertex x="{}" y="{}" z="{}"/>"#, x as f32, y as f32, z as f32)
                    };
                    count += 1;
                    count - 1
                };
                // 3MF forbids a triangle that has one vertex twice.
                if points[..k].contains(&points[k]) {
                    add()
                } else {
                    *own.entry(points[k]).or_insert_with(add)
                }
            });
            _ = writeln!(
                triangles,
                r#"<triangle v1="{a}" v2="{b}" v3="{c}"{}/>"#,
                properties.of_triangle(face, corners)
            );
        });
    }
    format!("<mesh><vertices>\n{vertices}</vertices><triangles>\n{triangles}</triangles></mesh>")
}

fn pack(files: &[(String, &[u8])]) -> zip::result::ZipResult<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        let options = SimpleFileOptions::default()
            .compression_level(Some(2))
            .last_modified_time(zip::DateTime::DEFAULT);
        zip.start_file(name, options.large_file(bytes.len() >= u32::MAX as usize))?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// `unit` is what the file says that its numbers are, in metres.
pub(crate) fn write(
    Assembly { mut mesh, .. }: Assembly,
    unit: f64,
    path: &Path,
    exporter: &mut Exporter,
) -> Result<()> {
    let unit = super::UNITS.iter().find(|known| (known.1 / unit - 1.0).abs() < 1e-9);
    let unit =
        unit.ok_or_else(|| Error::new("3MF has only the units um, mm, cm, in, ft and m").in_file(path))?.0;
    keep_points_apart(&mut mesh, |_| (0, DVec3::ZERO));
    let is_split = exporter.options.split;
    exporter.lose_attributes(&mesh, |attribute| {
        [names::uv(0), names::color(0)].contains(&attribute.name)
            || (is_split && attribute.name == names::PIECE)
    });
    if mesh.materials.iter().flat_map(|material| &material.maps).any(|map| map.0 != Slot::Color) {
        exporter.lost.add("maps other than colour");
    }
    let mut pictures: Vec<std::sync::Arc<Image>> = Vec::new();
    let mut texture = |image| {
        pictures.push(images::portable(image)?);
        Some(pictures.len() - 1)
    };
    let textures: Vec<Option<usize>> =
        mesh.materials.iter().map(|material| texture(&material.map(Slot::Color)?.image)).collect();
    let groups = vec![Default::default(); 1 + pictures.len()];
    let mut properties = Properties {
        mesh: &mesh,
        colors: mesh.attribute(&names::color(0)),
        uvs: texture_uvs(&mesh),
        textures,
        groups,
    };
    let ((parts, labels), has_doubles, first_object) =
        (objects(&mesh), needs_doubles(&mesh), COLORS + 2 * pictures.len() + 1);
    let has_properties = !mesh.materials.is_empty() || properties.colors.is_some();
    let default = if has_properties { format!(r#" pid="{MATERIALS}" pindex="0""#) } else { String::new() };
    let object = |(at, faces): (usize, &[u32])| {
        let (id, name) = (first_object + at, escape(printable(object_name(&mesh, labels[at]))));
        format!(
            "<object id=\"{id}\" type=\"model\" name=\"{name}\"{default}>{}</object>\n",
            mesh_element(faces, &mut properties, has_doubles)
        )
    };
    let objects: String = parts.iter().enumerate().map(object).collect();

    let mut model = format!(
        r#"{HEAD}<model unit="{unit}" xmlns="{SCHEMAS}/core/2015/02" xmlns:m="{SCHEMAS}/material/2015/02"><resources>"#
    );
    if has_properties {
        _ = write!(
            model,
            r##"<basematerials id="{MATERIALS}"><base name="plain" displaycolor="#E7E7E7FF"/>"##
        );
        for material in mesh.materials.iter() {
            let color = DVec3::from(material.color).extend(if material.alpha == Alpha::Opaque {
                1.0
            } else {
                material.opacity
            });
            _ = write!(
                model,
                r##"<base name="{}" displaycolor="#{}"/>"##,
                escape(printable(&material.name)),
                hex(color)
            );
        }
        model += "</basematerials>\n";
    }
    let picture_path = |at: usize| format!("3D/Textures/{at}.{}", images::extension(pictures[at].format));
    for (group, (elements, _)) in properties.groups.iter().enumerate().filter(|group| group.1.1 > 0) {
        let id = COLORS + 2 * group;
        _ = match group
            .checked_sub(1)
            .map(|at| (picture_path(at), images::mime_type(pictures[at].format), id - 1))
        {
            None => writeln!(model, r#"<m:colorgroup id="{id}">{elements}</m:colorgroup>"#),
            Some((path, kind, texture)) => writeln!(
                model,
                r#"<m:texture2d id="{texture}" path="/{path}" contenttype="{kind}"/><m:texture2dgroup id="{id}" texid="{texture}">{elements}</m:texture2dgroup>"#
            ),
        };
    }
    let items: String =
        (0..parts.len()).map(|at| format!(r#"<item objectid="{}"/>"#, first_object + at)).collect();
    _ = writeln!(model, "{objects}</resources><build>{items}</build></model>");

    let kinds = [
        ("rels", "application/vnd.openxmlformats-package.relationships+xml"),
        ("model", "application/vnd.ms-package.3dmanufacturing-3dmodel+xml"),
        ("png", "image/png"),
        ("jpg", "image/jpeg"),
    ];
    let kinds = kinds
        .map(|(extension, kind)| format!(r#"<Default Extension="{extension}" ContentType="{kind}"/>"#))
        .concat();
    let texts = [
        ("[Content_Types].xml", format!(r#"{HEAD}<Types xmlns="{PACKAGE}/content-types">{kinds}</Types>"#)),
        ("_rels/.rels", links([("3D/3dmodel.model".to_owned(), "3dmodel")].into_iter())),
        ("3D/_rels/3dmodel.model.rels", links((0..pictures.len()).map(|at| (picture_path(at), "3dtexture")))),
        ("3D/3dmodel.model", model),
    ];
    let mut files: Vec<(String, &[u8])> =
        texts.iter().map(|(name, text)| ((*name).to_owned(), text.as_bytes())).collect();
    files.extend(pictures.iter().enumerate().map(|(at, picture)| (picture_path(at), &picture.bytes[..])));
    exporter.staging.write(path, |out| out.write_all(&pack(&files)?))
}
