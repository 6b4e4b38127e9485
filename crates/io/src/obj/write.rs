//! Writes OBJ: an `o` for each part, and a `g` for each piece or, without pieces, each selection.

use std::io::{self, Write};
use std::path::Path;

use flinders_job::text::printable;
use flinders_job::{Context, Result};
use flinders_mesh::{Assembly, Attribute, Meaning, Mesh, Selection, names};
use flinders_value::srgb_from_linear;
use glam::DVec4;
use rustc_hash::FxHashMap;

use super::mtl_write::{self, as_word};
use crate::exporter::Exporter;
use crate::objects::{object_name, objects};
use crate::parallel::write_in_parallel;
use crate::precision::keep_points_apart;
use crate::vertices::{Channel, texture_uvs};

/// Colours are rounded to one over this.
const COLOR_SCALE: f64 = 1e6;
/// UVs and normals are rounded to one over this.
const TABLE_SCALE: f64 = 1e7;

pub(crate) fn write(assembly: Assembly, path: &Path, exporter: &mut Exporter) -> Result<()> {
    let context = exporter.context;
    let Assembly { mut mesh, pivots } = assembly;
    let centre = mesh.bounds().centre();
    keep_points_apart(&mut mesh, |_| (0, centre));
    let held = [names::NORMAL.into(), names::PIECE.into(), names::uv(0), names::color(0)];
    exporter.lose_attributes(&mesh, |attribute| held.contains(&attribute.name));
    let colors = point_colors(&mesh, exporter)?;
    let library = if mesh.materials.is_empty() {
        None
    } else {
        Some(mtl_write::write(&mesh.materials, path, exporter)?)
    };

    // Many readers start an object at each `g`, so objects with pivots of their own are not divided by groups.
    let has_own_objects = !pivots.is_empty();
    let groups = match mesh.labels(names::PIECE) {
        Some(pieces) if !has_own_objects || exporter.options.split => {
            vec![Selection::Numbered { prefix: "piece_".into(), labels: pieces.clone() }]
        }
        None if !has_own_objects => mesh.selections.0.clone(),
        _ => Vec::new(),
    };
    context.check()?;
    let uvs = texture_uvs(&mesh).map(|uvs| Table::new(&mesh, &uvs));
    context.check()?;
    let normals = mesh.attribute(names::NORMAL).map(|normals| Table::new(&mesh, normals));
    let material_names = library.as_ref().map_or(&[][..], |library| &library.material_names);
    let faces = Faces { mesh: &mesh, groups, material_names, uvs, normals };
    let order = faces.order(context)?;

    exporter.staging.write(path, |out| {
        writeln!(out, "# flinders")?;
        if let Some(library) = &library {
            writeln!(out, "mtllib {}", library.file_name)?;
        }
        write_points(&mesh, colors.as_deref(), out)?;
        if let Some(uvs) = &faces.uvs {
            uvs.write(out)?;
        }
        if let Some(normals) = &faces.normals {
            normals.write(out)?;
        }
        faces.write(&order, out)
    })
}

/// The colour of each point, if the mesh has colours: that of its first corner, since OBJ has one for each point.
fn point_colors(mesh: &Mesh, exporter: &mut Exporter) -> Result<Option<Vec<DVec4>>> {
    const TOLERANCE: f64 = 1e-4;
    const OPAQUE: f64 = 0.999;
    let Some(colors) = mesh.attribute(&names::color(0)) else { return Ok(None) };
    let mut first_colors = vec![None; mesh.positions.len()];
    let mut corners_differ = false;
    let mut has_alpha = false;
    for face in 0..mesh.face_count() {
        exporter.context.check_at(face)?;
        for corner in mesh.topology.range(face) {
            let color = colors.at_corner(&mesh.topology, face, corner);
            let point = mesh.topology.corners()[corner] as usize;
            let first_color = first_colors[point].get_or_insert(color);
            corners_differ |= !first_color.abs_diff_eq(color, TOLERANCE);
            has_alpha |= color.w < OPAQUE;
        }
    }
    if corners_differ {
        exporter.lost.add("several colours at one point");
    }
    if has_alpha {
        exporter.lost.add("vertex alpha");
    }
    Ok(Some(first_colors.into_iter().map(|color| color.unwrap_or(DVec4::ONE)).collect()))
}

/// Appends a blank and the number, rounded to `1 / scale`, in the fewest digits.
fn push_number(bytes: &mut Vec<u8>, value: f64, scale: f64) {
    // Adding zero turns −0 into 0.
    let rounded = (value * scale).round() / scale + 0.0;
    let mut buffer = ryu::Buffer::new();
    let digits = buffer.format(if rounded.is_finite() { rounded } else { value });
    bytes.push(b' ');
    bytes.extend(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}

/// Appends `lead` and the index, which OBJ counts from 1.
#[inline]
fn push_index(bytes: &mut Vec<u8>, lead: &[u8], index: u32) {
    bytes.extend(lead);
    bytes.extend(itoa::Buffer::new().format(index + 1).as_bytes());
}

/// The power of ten that keeps eleven digits of a model's size, which is more than any file that it came from held.
fn position_scale(size: f64) -> f64 {
    /// The largest power of ten that a double holds exactly.
    const LARGEST: f64 = 1e22;
    let mut scale = 1.0;
    while scale * size < 1e10 && scale < LARGEST {
        scale *= 10.0;
    }
    scale
}

fn write_points(mesh: &Mesh, colors: Option<&[DVec4]>, out: &mut dyn Write) -> io::Result<()> {
    let scale = position_scale(mesh.bounds().size());
    write_in_parallel(out, mesh.positions.len(), |point, bytes| {
        bytes.push(b'v');
        for coordinate in mesh.positions[point].to_array() {
            push_number(bytes, coordinate, scale);
        }
        if let Some(colors) = colors {
            for level in colors[point].truncate().to_array() {
                push_number(bytes, srgb_from_linear(level), COLOR_SCALE);
            }
        }
        bytes.push(b'\n');
    })
}

/// The distinct UVs or normals, each of which is a `vt` or a `vn` line.
struct Table {
    attribute: Attribute,
    line_of_corner: Vec<u32>,
    corner_of_line: Vec<u32>,
}

impl Table {
    fn new(mesh: &Mesh, attribute: &Attribute) -> Self {
        let channel = Channel::new(mesh, attribute);
        let (line_of_corner, corner_of_line) = channel.distinct();
        Self { attribute: channel.attribute, line_of_corner, corner_of_line }
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let is_uv = self.attribute.meaning == Meaning::Uv;
        write_in_parallel(out, self.corner_of_line.len(), |line, bytes| {
            let value = self.attribute.get(self.corner_of_line[line] as usize);
            // V runs down here, and up in OBJ.
            let numbers: &[f64] =
                if is_uv { &[value.x, 1.0 - value.y] } else { &[value.x, value.y, value.z] };
            bytes.extend(if is_uv { b"vt" } else { b"vn" });
            for &number in numbers {
                push_number(bytes, number, TABLE_SCALE);
            }
            bytes.push(b'\n');
        })
    }
}

/// All that the `f` lines, and the statements between them, refer to.
struct Faces<'a> {
    mesh: &'a Mesh,
    groups: Vec<Selection>,
    material_names: &'a [String],
    uvs: Option<Table>,
    normals: Option<Table>,
}

impl Faces<'_> {
    /// The faces of each object together, and within it those of each group, in the order in which each first appears.
    /// In a solid that we made, those of each material are together too.
    fn order(&self, context: &Context) -> Result<Vec<u32>> {
        let (faces_of_objects, _) = objects(self.mesh);
        let mut order = faces_of_objects.items;
        let parts = self.mesh.labels(names::PART);
        let materials = if self.mesh.made_solid { self.mesh.labels(names::MATERIAL) } else { None };
        let mut first_places = FxHashMap::default();
        let mut ranks = vec![0; order.len()];
        for (place, &face) in order.iter().enumerate() {
            context.check_at(place)?;
            let face = face as usize;
            let part = parts.map(|parts| parts[face]);
            let group = self.groups.first().map(|group| group.label(face));
            let material = materials.map(|materials| materials[face]);
            ranks[face] = *first_places.entry((part, group, material)).or_insert(place);
        }
        order.sort_by_key(|&face| ranks[face as usize]);
        Ok(order)
    }

    fn write(&self, order: &[u32], out: &mut dyn Write) -> io::Result<()> {
        write_in_parallel(out, order.len(), |place, bytes| {
            let face = order[place] as usize;
            let previous = place.checked_sub(1).map(|before| order[before] as usize);
            self.push_statements(face, previous, bytes);
            self.push_face(face, bytes);
        })
    }

    #[inline]
    fn push_face(&self, face: usize, bytes: &mut Vec<u8>) {
        bytes.push(b'f');
        for corner in self.mesh.topology.range(face) {
            push_index(bytes, b" ", self.mesh.topology.corners()[corner]);
            if let Some(uvs) = &self.uvs {
                push_index(bytes, b"/", uvs.line_of_corner[corner]);
            }
            if let Some(normals) = &self.normals {
                let lead: &[u8] = if self.uvs.is_some() { b"/" } else { b"//" };
                push_index(bytes, lead, normals.line_of_corner[corner]);
            }
        }
        bytes.push(b'\n');
    }

    /// Appends the `o`, `g` and `usemtl` in which `face` differs from the one before it. A new object repeats them all.
    fn push_statements(&self, face: usize, previous: Option<usize>, bytes: &mut Vec<u8>) {
        let part = self.label(names::PART, face);
        let previous_in_object = previous.filter(|&previous| self.label(names::PART, previous) == part);
        if previous_in_object.is_none() {
            // A backslash at the end of the name would continue the line.
            let name = printable(object_name(self.mesh, part)).replace('\\', "/");
            _ = writeln!(bytes, "o {name}");
        }
        let changes = |group: &Selection| {
            previous_in_object.is_none_or(|previous| group.label(previous) != group.label(face))
        };
        if self.groups.iter().any(changes) {
            let names: Vec<String> = self
                .groups
                .iter()
                .filter_map(|group| group.name_at(face))
                .map(|name| as_word(&name))
                .collect();
            let names = if names.is_empty() { "default".to_owned() } else { names.join(" ") };
            _ = writeln!(bytes, "g {names}");
        }
        if !self.material_names.is_empty() {
            let material = self.label(names::MATERIAL, face);
            if previous_in_object.is_none_or(|previous| self.label(names::MATERIAL, previous) != material) {
                let name = usize::try_from(material).ok().and_then(|index| self.material_names.get(index));
                _ = writeln!(bytes, "usemtl {}", name.map_or("(null)", String::as_str));
            }
        }
    }

    fn label(&self, attribute: &str, face: usize) -> i32 {
        self.mesh.labels(attribute).map_or(-1, |labels| labels[face])
    }
}
