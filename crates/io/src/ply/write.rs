//! Writes PLY. Faces and points keep their order; a point is repeated where a value on its corners changes.
//!
//! It is binary unless the faces differ in size, since readers built on numpy, trimesh among them, take such faces
//! only from ASCII.

use std::collections::BTreeSet;
use std::fmt::{Debug, Write as _};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use flinders_geom::Groups;
use flinders_job::{Context, Result};
use flinders_mesh::{Attribute, Domain, Meaning, Mesh, Slot, Values, names, tabulate};
use flinders_value::srgb_from_linear;
use glam::DVec3;

use crate::exporter::Exporter;
use crate::parallel::write_in_parallel;
use crate::pattern::safe_name;
use crate::precision::{keep_points_apart, needs_doubles};
use crate::vertices::{Channel, texture_uvs, tinted_colors, vertices};

pub(crate) fn write(mut mesh: Mesh, path: &Path, exporter: &mut Exporter) -> Result<()> {
    let context = exporter.context;
    let has_doubles = needs_doubles(&mesh);
    let origin = if has_doubles { mesh.bounds().centre() } else { DVec3::ZERO };
    keep_points_apart(&mut mesh, |_| (0, origin));
    if mesh.parts.len() > 1 {
        let hint = if exporter.options.split { " (put {piece} in the name)" } else { "" };
        exporter.lost.add(format!("separate objects{hint}"));
    }
    let textures = convert_materials(&mut mesh, path, exporter)?;
    exporter.lose_attributes(&mesh, |attribute| is_held(&mesh, attribute));

    let held = mesh.attributes.iter().filter(|attribute| is_held(&mesh, attribute));
    let (face_attributes, vertex_attributes): (Vec<_>, Vec<_>) =
        held.partition(|attribute| attribute.domain == Domain::Face);
    let mut channels = Vec::new();
    for attribute in &vertex_attributes {
        context.check()?;
        channels.push(Channel::new(&mesh, attribute));
    }
    let topology = &mesh.topology;
    let file = File {
        mesh: &mesh,
        is_ascii: !topology.is_triangles() && topology.sizes().min() != topology.sizes().max(),
        has_doubles,
        has_long_faces: !topology.is_triangles() && topology.sizes().any(|size| size > 255),
        textures,
        vertices: Vertices::new(&mesh, &channels, context)?,
        vertex_attributes,
        channels,
        face_attributes,
    };
    exporter.staging.write(path, |out| {
        out.write_all(file.header().as_bytes())?;
        file.write_vertices(out)?;
        file.write_faces(out)
    })
}

/// PLY holds any attribute but tangents. Its vertices have one colour, and so have its faces.
fn is_held(mesh: &Mesh, attribute: &Attribute) -> bool {
    match attribute.meaning {
        Meaning::Tangent => false,
        Meaning::Color => {
            let is_on_faces = attribute.domain == Domain::Face;
            let mut colors = mesh.attributes_meaning(Meaning::Color);
            let first = colors.find(|color| (color.domain == Domain::Face) == is_on_faces);
            first.is_some_and(|first| first.name == attribute.name)
        }
        Meaning::Plain | Meaning::Category | Meaning::Normal | Meaning::Uv => {
            attribute.name != names::PART && attribute.name != names::MATERIAL
        }
    }
}

/// PLY has no materials. So plain colours become vertex colours, and colour textures are staged for the header to
/// name, with a `texnumber` on each face if they differ. Returns the textures' file names.
fn convert_materials(mesh: &mut Mesh, path: &Path, exporter: &mut Exporter) -> Result<Vec<String>> {
    let mut textures = Vec::new();
    if mesh.materials.is_empty() {
        return Ok(textures);
    }
    exporter.lost.add("materials, other than their colours and colour textures");
    let mut texture_of_material = vec![-1; mesh.materials.len()];
    for (material, texture) in mesh.materials.iter().zip(&mut texture_of_material) {
        let Some(map) = material.map(Slot::Color) else { continue };
        let Some(name) = exporter.texture(path, &map.image)? else { continue };
        let index = textures.iter().position(|known| *known == name).unwrap_or(textures.len());
        if index == textures.len() {
            textures.push(name);
        }
        *texture = index as i32;
    }

    let mut new_attributes: Vec<Attribute> = texture_uvs(mesh).into_iter().collect();
    let textures_differ = !textures.is_empty() && texture_of_material.iter().any(|&texture| texture != 0);
    if textures_differ && let Some(materials) = mesh.labels(names::MATERIAL) {
        let texture_of = |&material: &i32| texture_of_material.get(material as usize).copied().unwrap_or(-1);
        let numbers: Vec<i32> = materials.iter().map(texture_of).collect();
        new_attributes.push(Attribute::labels("texnumber", numbers));
    }
    if mesh.materials.iter().any(|material| material.color != [1.0; 3]) {
        new_attributes.push(tinted_colors(mesh));
    }
    for attribute in new_attributes {
        mesh.set_attribute(attribute);
    }
    Ok(textures)
}

/// The file's vertices, in the order of their points.
struct Vertices {
    count: usize,
    vertex_of_corner: Arc<Vec<u32>>,
    /// Empty where the vertices are just the points.
    corner_of_vertex: Vec<u32>,
}

impl Vertices {
    fn new(mesh: &Mesh, channels: &[Channel], context: &Context) -> Result<Self> {
        let points = mesh.topology.corners();
        if channels.is_empty() {
            let count = mesh.positions.len();
            return Ok(Self { count, vertex_of_corner: points.clone(), corner_of_vertex: Vec::new() });
        }
        // The distinct vertices come in the order of their first corners, and are then sorted by point.
        context.check()?;
        let channels: Vec<&Channel> = channels.iter().collect();
        let (unsorted_of_corner, corner_of_unsorted) =
            vertices(mesh, &channels, points.len(), |corner| corner as u32);
        context.check()?;
        let point_of_unsorted = |unsorted: usize| points[corner_of_unsorted[unsorted] as usize];
        let order = Groups::new(mesh.positions.len(), corner_of_unsorted.len(), point_of_unsorted).items;
        let mut vertex_of_unsorted = vec![0; order.len()];
        for (vertex, &unsorted) in order.iter().enumerate() {
            vertex_of_unsorted[unsorted as usize] = vertex as u32;
        }
        let vertex_of_corner =
            tabulate(points.len(), |corner| vertex_of_unsorted[unsorted_of_corner[corner] as usize]);
        let corner_of_vertex = tabulate(order.len(), |vertex| corner_of_unsorted[order[vertex] as usize]);
        Ok(Self { count: order.len(), vertex_of_corner: Arc::new(vertex_of_corner), corner_of_vertex })
    }
}

/// What goes into the file, and in which form.
struct File<'a> {
    mesh: &'a Mesh,
    is_ascii: bool,
    has_doubles: bool,
    /// Whether some face has more corners than a byte can count.
    has_long_faces: bool,
    textures: Vec<String>,
    vertices: Vertices,
    vertex_attributes: Vec<&'a Attribute>,
    /// The same attributes, on corners.
    channels: Vec<Channel>,
    face_attributes: Vec<&'a Attribute>,
}

impl File<'_> {
    fn header(&self) -> String {
        let encoding = if self.is_ascii { "ascii" } else { "binary_little_endian" };
        let mut header = format!("ply\nformat {encoding} 1.0\ncomment flinders\n");
        for texture in &self.textures {
            _ = writeln!(header, "comment TextureFile {texture}");
        }
        _ = writeln!(header, "element vertex {}", self.vertices.count);
        let coordinate_type = if self.has_doubles { "double" } else { "float" };
        for axis in ["x", "y", "z"] {
            _ = writeln!(header, "property {coordinate_type} {axis}");
        }
        declare(&self.vertex_attributes, &["x", "y", "z"], &mut header);
        _ = writeln!(header, "element face {}", self.mesh.face_count());
        let length_type = if self.has_long_faces { "uint" } else { "uchar" };
        _ = writeln!(header, "property list {length_type} int vertex_indices");
        declare(&self.face_attributes, &["vertex_indices"], &mut header);
        header + "end_header\n"
    }

    fn write_vertices(&self, out: &mut dyn Write) -> io::Result<()> {
        write_in_parallel(out, self.vertices.count, |vertex, bytes| {
            let mut record = Record { bytes, is_ascii: self.is_ascii };
            match self.vertices.corner_of_vertex.get(vertex) {
                Some(&corner) => {
                    self.put_position(self.mesh.corner_position(corner as usize), &mut record);
                    for channel in &self.channels {
                        record.put_attribute(&channel.attribute, corner as usize);
                    }
                }
                None => self.put_position(self.mesh.positions[vertex], &mut record),
            }
            record.end();
        })
    }

    #[inline]
    fn put_position(&self, position: DVec3, record: &mut Record) {
        for coordinate in position.to_array() {
            if self.has_doubles { record.put(coordinate) } else { record.put(coordinate as f32) }
        }
    }

    fn write_faces(&self, out: &mut dyn Write) -> io::Result<()> {
        let topology = &self.mesh.topology;
        if let Some(pieces) = self.mesh.labels(names::PIECE)
            && self.face_attributes.len() <= 1
            && topology.is_triangles()
        {
            return self.write_triangles_with_pieces(pieces, out);
        }
        write_in_parallel(out, self.mesh.face_count(), |face, bytes| {
            let mut record = Record { bytes, is_ascii: self.is_ascii };
            let vertices = &self.vertices.vertex_of_corner[topology.range(face)];
            if self.has_long_faces {
                record.put(vertices.len() as u32);
            } else {
                record.put(vertices.len() as u8);
            }
            for &vertex in vertices {
                record.put(vertex);
            }
            for attribute in &self.face_attributes {
                record.put_attribute(attribute, face);
            }
            record.end();
        })
    }

    /// The fast path for the usual result of Separate Pieces: binary triangles with only a piece number each.
    fn write_triangles_with_pieces(&self, pieces: &[i32], out: &mut dyn Write) -> io::Result<()> {
        let (triangles, _) = self.vertices.vertex_of_corner.as_chunks::<3>();
        write_in_parallel(out, triangles.len(), |face, bytes| {
            let [a, b, c] = triangles[face];
            let words = [a, b, c, pieces[face] as u32].map(u32::to_le_bytes);
            // The first byte is the length of the list.
            let mut record = [3; 17];
            record[1..].copy_from_slice(words.as_flattened());
            bytes.extend_from_slice(&record);
        })
    }
}

/// Appends a `property` line for each lane of `attributes`. A custom name gets underscores until it is neither one of the
/// element's `others`, nor one that readers know.
fn declare(attributes: &[&Attribute], others: &[&str], header: &mut String) {
    let is_custom = |attribute: &Attribute| matches!(attribute.meaning, Meaning::Plain | Meaning::Category);
    let known = attributes
        .iter()
        .filter(|attribute| !is_custom(attribute))
        .flat_map(|attribute| lane_names(attribute));
    let mut taken: BTreeSet<String> = others.iter().map(|&name| name.to_owned()).chain(known).collect();
    for attribute in attributes {
        let stored_type = match attribute.values {
            Values::Int(_) => "int",
            Values::Float(_) => "float",
            Values::Double(_) => "double",
        };
        let written_type = if attribute.meaning == Meaning::Color { "uchar" } else { stored_type };
        for mut name in lane_names(attribute) {
            while is_custom(attribute) && !taken.insert(name.to_lowercase()) {
                name.push('_');
            }
            _ = writeln!(header, "property {written_type} {name}");
        }
    }
}

fn lane_names(attribute: &Attribute) -> Vec<String> {
    let name = safe_name(&attribute.name, "value");
    match attribute.meaning {
        Meaning::Normal => ["nx", "ny", "nz"].map(String::from).into(),
        Meaning::Color => ["red", "green", "blue", "alpha"].map(String::from).into(),
        // The set `uv1` becomes `s1` and `t1`.
        Meaning::Uv => ["s", "t"].map(|axis| name.replacen("uv", axis, 1)).into(),
        Meaning::Plain | Meaning::Category | Meaning::Tangent if attribute.width == 1 => vec![name],
        Meaning::Plain | Meaning::Category | Meaning::Tangent => {
            (0..attribute.width).map(|lane| format!("{name}_{lane}")).collect()
        }
    }
}

/// One vertex or face on its way into the file.
struct Record<'a> {
    bytes: &'a mut Vec<u8>,
    is_ascii: bool,
}

impl Record<'_> {
    #[inline]
    fn put<T: bytemuck::Pod + Debug>(&mut self, number: T) {
        if self.is_ascii {
            // `Debug` gives a very large or small float an exponent, where `Display` would write every zero.
            _ = write!(self.bytes, "{number:?} ");
        } else if cfg!(target_endian = "little") {
            self.bytes.extend_from_slice(bytemuck::bytes_of(&number));
        } else {
            self.bytes.extend(bytemuck::bytes_of(&number).iter().rev());
        }
    }

    /// Puts the lanes of an attribute's value at `element`, in the types that [`declare`] gives them.
    #[inline]
    fn put_attribute(&mut self, attribute: &Attribute, element: usize) {
        const ALPHA_LANE: usize = 3;
        const V_LANE: usize = 1;
        for (lane, &value) in attribute.get(element).to_array()[..attribute.width].iter().enumerate() {
            if attribute.meaning == Meaning::Color {
                let level = if lane == ALPHA_LANE { value } else { srgb_from_linear(value) };
                self.put((255.0 * level).round() as u8);
            } else if attribute.meaning == Meaning::Uv && lane == V_LANE {
                // V runs down here, and up in PLY.
                self.put((1.0 - value) as f32);
            } else {
                match attribute.values {
                    Values::Int(_) => self.put(value as i32),
                    Values::Float(_) => self.put(value as f32),
                    Values::Double(_) => self.put(value),
                }
            }
        }
    }

    /// In ASCII, turns the blank after the last number into a line ending.
    fn end(self) {
        if self.is_ascii
            && let Some(blank) = self.bytes.last_mut()
        {
            *blank = b'\n';
        }
    }
}
