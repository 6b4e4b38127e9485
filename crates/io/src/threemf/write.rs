//! Writes 3MF: an object for each part, with its materials' colours, its vertex colours or its colour textures.
//!
//! A resource must stand before the objects that use it. But the groups of colours and UVs are only gathered as the
//! triangles are written, so the objects' XML is made first and put last.

use std::fmt::Write as _;
use std::path::Path;
use std::sync::Arc;

use flinders_geom::{EdgeCounts, each_triangle};
use flinders_job::text::{counted, printable};
use flinders_job::{Context, Error, Result};
use flinders_mesh::{Alpha, Attribute, Image, Mesh, Slot, Wrap, names};
use flinders_value::srgb_from_linear;
use glam::{DVec3, DVec4};
use quick_xml::escape::escape;
use rustc_hash::FxHashMap;

use super::package::{SCHEMAS_3MF, XML_DECLARATION, pack, texture_path};
use super::{paint, units};
use crate::exporter::Exporter;
use crate::images;
use crate::objects::{object_name, objects};
use crate::precision::{keep_points_apart, needs_doubles};
use crate::vertices::texture_uvs;

// The IDs of the resources. After these, each texture has one for itself and one for its UVs; then each object has one.
const BASE_MATERIALS_ID: usize = 1;
const COLORS_ID: usize = 2;

fn texture_id(texture: usize) -> usize {
    COLORS_ID + 1 + 2 * texture
}

fn uvs_id(texture: usize) -> usize {
    texture_id(texture) + 1
}

/// `unit` is what the file says that its numbers are, in metres.
pub(crate) fn write(mut mesh: Mesh, unit: f64, path: &Path, exporter: &mut Exporter) -> Result<()> {
    let context = exporter.context;
    let Some(unit_name) = units::name_of(unit) else {
        return Err(Error::new("3MF has only the units um, mm, cm, in, ft and m").in_file(path));
    };
    keep_points_apart(&mut mesh, |_| (0, DVec3::ZERO));
    let is_split = exporter.options.split;
    exporter.lose_attributes(&mesh, |attribute| {
        let name = &attribute.name;
        *name == names::uv(0) || *name == names::color(0) || (is_split && name == names::PIECE)
    });
    if mesh.materials.iter().flat_map(|material| &material.maps).any(|(slot, _)| *slot != Slot::Color) {
        exporter.lost.add("maps other than colour");
    }
    let open_edges = EdgeCounts::try_of(&mesh, context)?.open;
    if open_edges > 0 {
        let text = format!(
            "the model has {}, and 3MF is for closed ones; `flinders convert --fuse` closes it",
            counted(open_edges, "open edge")
        );
        context.note("open_model", text);
    }
    let mut properties = Properties::new(&mesh, context)?;
    let model = model_xml(&mesh, unit_name, &mut properties, context)?;
    exporter.staging.write(path, |out| out.write_all(&pack(&model, &properties.textures, context)?))
}

fn model_xml(mesh: &Mesh, unit_name: &str, properties: &mut Properties, context: &Context) -> Result<String> {
    let (faces_of_objects, parts) = objects(mesh);
    let has_doubles = needs_doubles(mesh);
    let first_object_id = texture_id(properties.textures.len());
    let default_property = if properties.are_used() {
        format!(r#" pid="{BASE_MATERIALS_ID}" pindex="0""#)
    } else {
        String::new()
    };
    let mut objects_xml = String::new();
    let mut items_xml = String::new();
    for (index, (faces, part)) in faces_of_objects.iter().zip(parts).enumerate() {
        let id = first_object_id + index;
        let name = escape(printable(object_name(mesh, part)));
        _ = write!(objects_xml, r#"<object id="{id}" type="model" name="{name}"{default_property}>"#);
        let mut object = ObjectMesh::new(mesh, has_doubles);
        for (count, &face) in faces.iter().enumerate() {
            context.check_at(count)?;
            each_triangle(mesh, face as usize, |corners| {
                object.add_triangle(face as usize, corners, properties)
            });
        }
        object.push_to(&mut objects_xml);
        objects_xml += "</object>\n";
        _ = write!(items_xml, r#"<item objectid="{id}"/>"#);
    }

    let mut namespaces =
        format!(r#"xmlns="{SCHEMAS_3MF}/core/2015/02" xmlns:m="{SCHEMAS_3MF}/material/2015/02""#);
    if properties.paint_of_material.iter().any(Option::is_some) {
        _ = write!(namespaces, r#" xmlns:slic3rpe="{}""#, paint::PRUSA_NAMESPACE);
    }
    let mut xml = format!(r#"{XML_DECLARATION}<model unit="{unit_name}" {namespaces}><resources>"#);
    properties.push_to(&mut xml);
    _ = writeln!(xml, "{objects_xml}</resources><build>{items_xml}</build></model>");
    Ok(xml)
}

/// The `<mesh>` of one object, which numbers its own vertices.
struct ObjectMesh<'a> {
    mesh: &'a Mesh,
    has_doubles: bool,
    vertex_of_point: FxHashMap<u32, u32>,
    vertex_count: u32,
    vertices_xml: String,
    triangles_xml: String,
}

impl<'a> ObjectMesh<'a> {
    fn new(mesh: &'a Mesh, has_doubles: bool) -> Self {
        Self {
            mesh,
            has_doubles,
            vertex_of_point: FxHashMap::default(),
            vertex_count: 0,
            vertices_xml: String::new(),
            triangles_xml: String::new(),
        }
    }

    fn add_triangle(&mut self, face: usize, corners: [usize; 3], properties: &mut Properties) {
        let points = corners.map(|corner| self.mesh.topology.corners()[corner]);
        let mut vertices = [0; 3];
        for (place, &point) in points.iter().enumerate() {
            // 3MF forbids a triangle that has one vertex twice, so a repeated point gets a vertex of its own.
            let is_repeated = points[..place].contains(&point);
            vertices[place] = if is_repeated { self.new_vertex(point) } else { self.shared_vertex(point) };
        }
        let [a, b, c] = vertices;
        _ = write!(self.triangles_xml, r#"<triangle v1="{a}" v2="{b}" v3="{c}""#);
        properties.push_attributes(face, corners, &mut self.triangles_xml);
        self.triangles_xml += "/>\n";
    }

    fn shared_vertex(&mut self, point: u32) -> u32 {
        let vertex = *self.vertex_of_point.entry(point).or_insert(self.vertex_count);
        if vertex == self.vertex_count { self.new_vertex(point) } else { vertex }
    }

    fn new_vertex(&mut self, point: u32) -> u32 {
        let DVec3 { x, y, z } = self.mesh.positions[point as usize];
        if self.has_doubles {
            _ = writeln!(self.vertices_xml, r#"<vertex x="{x}" y="{y}" z="{z}"/>"#);
        } else {
            _ = writeln!(
                self.vertices_xml,
                r#"<vertex x="{}" y="{}" z="{}"/>"#,
                x as f32, y as f32, z as f32
            );
        }
        self.vertex_count += 1;
        self.vertex_count - 1
    }

    fn push_to(self, xml: &mut String) {
        let Self { vertices_xml, triangles_xml, .. } = self;
        _ = write!(
            xml,
            "<mesh><vertices>\n{vertices_xml}</vertices><triangles>\n{triangles_xml}</triangles></mesh>"
        );
    }
}

/// The resources that triangles refer to.
struct Properties<'a> {
    mesh: &'a Mesh,
    colors: Option<&'a Attribute>,
    uvs: Option<Attribute>,
    textures: Vec<Arc<Image>>,
    /// For each material, the index of its colour texture.
    texture_of_material: Vec<Option<usize>>,
    /// For each material that stands for a filament, its paint.
    paint_of_material: Vec<Option<String>>,
    /// For each texture, what lies past its edges.
    wraps: Vec<[Wrap; 2]>,
    color_group: PropertyGroup,
    /// One for each texture.
    uv_groups: Vec<PropertyGroup>,
}

/// Colours or UVs: three for each triangle that uses the group.
#[derive(Clone, Default)]
struct PropertyGroup {
    elements_xml: String,
    count: usize,
}

impl PropertyGroup {
    /// Counts the three elements that were just added, and appends the attributes by which a triangle refers to them.
    fn refer_to_last_three(&mut self, id: usize, xml: &mut String) {
        let first = self.count;
        self.count += 3;
        _ = write!(xml, r#" pid="{id}" p1="{first}" p2="{}" p3="{}""#, first + 1, first + 2);
    }
}

impl<'a> Properties<'a> {
    fn new(mesh: &'a Mesh, context: &Context) -> Result<Self> {
        let mut textures = Vec::new();
        let mut texture_of_material = Vec::new();
        let mut wraps = Vec::new();
        for material in mesh.materials.iter() {
            context.check()?;
            match material.map(Slot::Color).and_then(|map| Some((images::portable(&map.image)?, map.wrap))) {
                Some((image, wrap)) => {
                    wraps.push(wrap);
                    texture_of_material.push(Some(textures.len()));
                    textures.push(image);
                }
                None => texture_of_material.push(None),
            }
        }
        Ok(Self {
            mesh,
            colors: mesh.attribute(&names::color(0)),
            uvs: texture_uvs(mesh),
            paint_of_material: mesh
                .materials
                .iter()
                .map(|material| paint::of_material(&material.name))
                .collect(),
            wraps,
            color_group: PropertyGroup::default(),
            uv_groups: vec![PropertyGroup::default(); textures.len()],
            textures,
            texture_of_material,
        })
    }

    fn are_used(&self) -> bool {
        !self.mesh.materials.is_empty() || self.colors.is_some()
    }

    /// Appends the attributes that give a triangle its look. It can have only one kind: a texture, or else vertex
    /// colours, or else a base material.
    fn push_attributes(&mut self, face: usize, corners: [usize; 3], xml: &mut String) {
        let mesh = self.mesh;
        let material = mesh.labels(names::MATERIAL).and_then(|labels| usize::try_from(labels[face]).ok());
        let texture = material.and_then(|material| self.texture_of_material[material]);
        if let Some(paint) = material.and_then(|material| self.paint_of_material[material].as_ref()) {
            let [bambu, prusa] = paint::ATTRIBUTES;
            _ = write!(xml, r#" {bambu}="{paint}" slic3rpe:{prusa}="{paint}""#);
        }
        if let Some(texture) = texture
            && let Some(uvs) = &self.uvs
        {
            let group = &mut self.uv_groups[texture];
            for corner in corners {
                // V runs down here, and up in 3MF.
                let uv = uvs.get(corner);
                _ = write!(
                    group.elements_xml,
                    r#"<m:tex2coord u="{}" v="{}"/>"#,
                    uv.x as f32,
                    (1.0 - uv.y) as f32
                );
            }
            group.refer_to_last_three(uvs_id(texture), xml);
        } else if let Some(colors) = self.colors {
            let tint =
                material.map_or(DVec3::ONE, |material| mesh.materials[material].color.into()).extend(1.0);
            for corner in corners {
                let color = hex_color(colors.at_corner(&mesh.topology, face, corner) * tint);
                _ = write!(self.color_group.elements_xml, r#"<m:color color="{color}"/>"#);
            }
            self.color_group.refer_to_last_three(COLORS_ID, xml);
        } else if let Some(material) = material {
            // Base material 0 is the plain one.
            _ = write!(xml, r#" p1="{}""#, material + 1);
        }
    }

    /// Appends the resources. Groups that no triangle uses are left out.
    fn push_to(&self, xml: &mut String) {
        if self.are_used() {
            self.push_base_materials(xml);
        }
        if self.color_group.count > 0 {
            _ = writeln!(
                xml,
                r#"<m:colorgroup id="{COLORS_ID}">{}</m:colorgroup>"#,
                self.color_group.elements_xml
            );
        }
        for (texture, (image, group)) in self.textures.iter().zip(&self.uv_groups).enumerate() {
            if group.count == 0 {
                continue;
            }
            let id = texture_id(texture);
            let path = texture_path(texture, image);
            let content_type = images::mime_type(image.format);
            _ = write!(xml, r#"<m:texture2d id="{id}" path="/{path}" contenttype="{content_type}""#);
            for (name, wrap) in ["tilestyleu", "tilestylev"].into_iter().zip(self.wraps[texture]) {
                match wrap {
                    Wrap::Repeat => {}
                    Wrap::Clamp => _ = write!(xml, r#" {name}="clamp""#),
                    Wrap::Mirror => _ = write!(xml, r#" {name}="mirror""#),
                }
            }
            xml.push_str("/>");
            _ = write!(xml, r#"<m:texture2dgroup id="{}" texid="{id}">"#, uvs_id(texture));
            _ = writeln!(xml, "{}</m:texture2dgroup>", group.elements_xml);
        }
    }

    fn push_base_materials(&self, xml: &mut String) {
        _ = write!(xml, r#"<basematerials id="{BASE_MATERIALS_ID}">"#);
        xml.push_str(r##"<base name="plain" displaycolor="#E7E7E7FF"/>"##);
        for material in self.mesh.materials.iter() {
            let name = escape(printable(&material.name));
            let opacity = if material.alpha == Alpha::Opaque { 1.0 } else { material.opacity };
            let color = hex_color(DVec3::from(material.color).extend(opacity));
            _ = write!(xml, r#"<base name="{name}" displaycolor="{color}"/>"#);
        }
        xml.push_str("</basematerials>\n");
    }
}

/// A linear colour as `#RRGGBBAA` in sRGB.
fn hex_color(color: DVec4) -> String {
    let levels = color.truncate().map(srgb_from_linear).extend(color.w);
    let bytes = levels.to_array().map(|level| (255.0 * level).round() as u8);
    format!("#{:08X}", u32::from_be_bytes(bytes))
}
