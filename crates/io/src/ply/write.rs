//! Writes PLY. Faces and points keep their order; a point is repeated where a value on its corners changes.
//!
//! It is binary unless the faces differ in size, since readers built on numpy, trimesh among them, take such faces
//! only from ASCII.

use std::fmt::Write as _;
use std::path::Path;
use std::sync::Arc;

use flinders_geom::Groups;
use flinders_job::Result;
use flinders_mesh::{Assembly, Attribute, Domain, Meaning, Mesh, Slot, Values, names, tabulate};
use flinders_value::srgb_from_linear;
use glam::{DVec3, DVec4};

use crate::Exporter;
use crate::parallel::write_in_parallel;
use crate::pattern::safe_name;
use crate::precision::{keep_points_apart, needs_doubles};
use crate::vertices::{Channel, material_of, per_corner, texture_uvs, vertices};

pub(crate) fn write(Assembly { mut mesh, .. }: Assembly, path: &Path, exporter: &mut Exporter) -> Result<()> {
    let doubles = needs_doubles(&mesh);
    let origin = if doubles { mesh.bounds().centre() } else { DVec3::ZERO };
    keep_points_apart(&mut mesh, |_| (0, origin));
    if mesh.parts.len() > 1 {
        exporter.lost.add(if exporter.options.split {
            "separate objects (put {piece} in the name)"
        } else {
            "separate objects"
        });
    }
    let is_text = !mesh.topology.is_triangles() && mesh.topology.sizes().min() != mesh.topology.sizes().max();
    let mut header = format!(
        "ply\nformat {} 1.0\ncomment flinders\n",
        if is_text { "ascii" } else { "binary_little_endian" }
    );
    carry_materials(&mut mesh, path, exporter, &mut header)?;

    let first_color = |domain_is_face: bool| {
        mesh.attributes_meaning(Meaning::Color).find(|color| (color.domain == Domain::Face) == domain_is_face)
    };
    let is_held = |attribute: &Attribute| match attribute.meaning {
        Meaning::Tangent => false,
        Meaning::Color => {
            first_color(attribute.domain == Domain::Face).is_some_and(|first| first.name == attribute.name)
        }
        _ => ![names::PART, names::MATERIAL].contains(&attribute.name.as_str()),
    };
    exporter.lose_attributes(&mesh, is_held);
    let (on_faces, on_vertices): (Vec<_>, Vec<_>) =
        mesh.attributes.iter().filter(|one| is_held(one)).partition(|one| one.domain == Domain::Face);
    let channels: Vec<_> = on_vertices.iter().map(|attribute| Channel::new(&mesh, attribute)).collect();
    let layout = Layout::new(&mesh, &channels);

    let real = if doubles { "double" } else { "float" };
    let is_wide = !mesh.topology.is_triangles() && mesh.topology.sizes().any(|size| size > 255);
    _ = writeln!(
        header,
        "element vertex {}\nproperty {real} x\nproperty {real} y\nproperty {real} z",
        layout.count
    );
    on_vertices.iter().for_each(|attribute| declare(attribute, &mut header));
    _ = writeln!(header, "element face {}", mesh.face_count());
    _ = writeln!(header, "property list {} int vertex_indices", if is_wide { "uint" } else { "uchar" });
    on_faces.iter().for_each(|attribute| declare(attribute, &mut header));

    exporter.staging.write(path, |out| {
        writeln!(out, "{header}end_header")?;
        write_in_parallel(out, layout.count, |vertex, bytes| {
            let (mut record, corner) =
                (Record { bytes, is_text }, layout.corners.get(vertex).map(|&at| at as usize));
            for value in corner
                .map_or_else(|| mesh.positions[vertex], |corner| mesh.corner_position(corner))
                .to_array()
            {
                if doubles { record.put(value) } else { record.put(value as f32) }
            }
            channels.iter().for_each(|channel| record.put_attribute(&channel.attribute, corner.unwrap_or(0)));
            record.end();
        })?;
        // The usual result of Separate Pieces takes a short way.
        if let ([], Some(pieces), true) =
            (on_faces.get(1..).unwrap_or_default(), mesh.labels(names::PIECE), mesh.topology.is_triangles())
        {
            let triangles = layout.indices.as_chunks::<3>().0;
            return write_in_parallel(out, triangles.len(), |face, bytes| {
                let ([a, b, c], mut record) = (triangles[face], [3; 17]);
                record[1..]
                    .copy_from_slice([a, b, c, pieces[face] as u32].map(u32::to_le_bytes).as_flattened());
                bytes.extend_from_slice(&record);
            });
        }
        write_in_parallel(out, mesh.face_count(), |face, bytes| {
            let (mut record, indices) =
                (Record { bytes, is_text }, &layout.indices[mesh.topology.range(face)]);
            if is_wide {
                record.put(indices.len() as u32)
            } else {
                record.put(indices.len() as u8)
            }
            indices.iter().for_each(|&index| record.put(index));
            on_faces.iter().for_each(|attribute| record.put_attribute(attribute, face));
            record.end();
        })
    })
}

struct Layout {
    count: usize,
    /// The vertex of each corner.
    indices: Arc<Vec<u32>>,
    /// A corner of each vertex. Empty where the vertices are just the points.
    corners: Vec<u32>,
}

impl Layout {
    fn new(mesh: &Mesh, channels: &[Channel]) -> Self {
        let points = mesh.topology.corners();
        if channels.is_empty() {
            return Self { count: mesh.positions.len(), indices: points.clone(), corners: Vec::new() };
        }
        let (numbers, corners) =
            vertices(mesh, &channels.iter().collect::<Vec<_>>(), points.len(), |corner| corner as u32);
        let order =
            Groups::new(mesh.positions.len(), corners.len(), |vertex| points[corners[vertex] as usize]).items;
        let mut places = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&vertex, place)| places[vertex as usize] = place);
        let indices = Arc::new(tabulate(numbers.len(), |corner| places[numbers[corner] as usize]));
        Self {
            count: order.len(),
            indices,
            corners: tabulate(order.len(), |place| corners[order[place] as usize]),
        }
    }
}

/// PLY has no materials. Colour textures are named in the header, and plain colours become vertex colours.
fn carry_materials(mesh: &mut Mesh, path: &Path, exporter: &mut Exporter, header: &mut String) -> Result<()> {
    if mesh.materials.is_empty() {
        return Ok(());
    }
    exporter.lost.add("materials, other than their colours and colour textures");
    let (mut files, mut file_of) = (Vec::<String>::new(), Vec::new());
    for material in mesh.materials.iter() {
        let name =
            material.map(Slot::Color).map(|map| exporter.texture(path, &map.image)).transpose()?.flatten();
        files.extend(name.clone().filter(|name| !files.contains(name)));
        file_of.push(files.iter().position(|file| Some(file) == name.as_ref()).map_or(-1, |at| at as i32));
    }
    files.iter().for_each(|file| _ = writeln!(header, "comment TextureFile {file}"));
    let mut carried: Vec<Attribute> = texture_uvs(mesh).into_iter().collect();
    if let Some(labels) =
        mesh.labels(names::MATERIAL).filter(|_| !files.is_empty() && file_of.iter().any(|&file| file != 0))
    {
        let of_face = labels.iter().map(|&label| file_of.get(label as usize).copied().unwrap_or(-1));
        carried.push(Attribute::labels("texnumber", of_face.collect::<Vec<_>>()));
    }
    if mesh.materials.iter().any(|material| material.color != [1.0; 3]) {
        let (own, material) = (mesh.attribute(&names::color(0)), material_of(mesh));
        let model =
            Attribute::new(names::color(0), Domain::Corner, Meaning::Color, 4, Values::Float(Arc::default()));
        carried.push(per_corner(mesh, &model, |face, corner| {
            let tint = material(face)
                .map_or(DVec4::ONE, |material| DVec3::from(material.color).extend(material.opacity));
            tint * own.map_or(DVec4::ONE, |own| own.at_corner(&mesh.topology, face, corner))
        }));
    }
    carried.into_iter().for_each(|attribute| mesh.set_attribute(attribute));
    Ok(())
}

fn declare(attribute: &Attribute, header: &mut String) {
    let name = safe_name(&attribute.name, "value");
    let properties: Vec<String> = match attribute.meaning {
        Meaning::Normal => ["nx", "ny", "nz"].map(String::from).into(),
        Meaning::Color => ["red", "green", "blue", "alpha"].map(String::from).into(),
        Meaning::Uv => ["s", "t"].map(|axis| name.replacen("uv", axis, 1)).into(),
        _ if attribute.width == 1 => vec![name],
        _ => (0..attribute.width).map(|lane| format!("{name}_{lane}")).collect(),
    };
    let scalar = match (attribute.meaning, &attribute.values) {
        (Meaning::Color, _) => "uchar",
        (_, Values::Int(_)) => "int",
        (_, Values::Float(_)) => "float",
        (_, Values::Double(_)) => "double",
    };
    properties.iter().for_each(|property| _ = writeln!(header, "property {scalar} {property}"));
}

/// One vertex or face on its way into the file.
struct Record<'a> {
    bytes: &'a mut Vec<u8>,
    is_text: bool,
}

impl Record<'_> {
    #[inline]
    fn put<T: bytemuck::Pod + std::fmt::Debug>(&mut self, value: T) {
        if self.is_text {
            _ = std::io::Write::write_fmt(self.bytes, format_args!("{value:?} "));
        } else if cfg!(target_endian = "little") {
            self.bytes.extend_from_slice(bytemuck::bytes_of(&value));
        } else {
            self.bytes.extend(bytemuck::bytes_of(&value).iter().rev());
        }
    }

    #[inline]
    fn put_attribute(&mut self, attribute: &Attribute, element: usize) {
        for (lane, &value) in attribute.get(element).to_array()[..attribute.width].iter().enumerate() {
            match (attribute.meaning, &attribute.values) {
                (Meaning::Color, _) => {
                    self.put((255.0 * if lane < 3 { srgb_from_linear(value) } else { value }).round() as u8)
                }
                (Meaning::Uv, _) if lane == 1 => self.put((1.0 - value) as f32),
                (_, Values::Int(_)) => self.put(value as i32),
                (_, Values::Float(_)) => self.put(value as f32),
                (_, Values::Double(_)) => self.put(value),
            }
        }
    }

    fn end(self) {
        if let Some(blank) = self.bytes.last_mut().filter(|_| self.is_text) {
            *blank = b'\n';
        }
    }
}
