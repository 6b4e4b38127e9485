//! Writes OBJ: an `o` for each part, and a `g` for each piece or, without pieces, each selection.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use flinders_job::Result;
use flinders_job::text::printable;
use flinders_mesh::{Assembly, Attribute, Meaning, Mesh, Selection, names};
use flinders_value::srgb_from_linear;
use glam::{DVec3, DVec4};

use super::mtl_write::{self, word};
use crate::Exporter;
use crate::objects::{object_name, objects};
use crate::parallel::write_in_parallel;
use crate::precision::keep_points_apart;
use crate::vertices::{Channel, texture_uvs};

pub(crate) fn write(
    Assembly { mut mesh, pivots }: Assembly,
    path: &Path,
    exporter: &mut Exporter,
) -> Result<()> {
    let centre = mesh.bounds().centre();
    keep_points_apart(&mut mesh, |_| (0, centre));
    let held = [names::NORMAL.into(), names::PIECE.into(), names::uv(0), names::color(0)];
    exporter.lose_attributes(&mesh, |attribute| held.contains(&attribute.name));
    let colors = mesh.attribute(&names::color(0)).map(|colors| point_colors(&mesh, colors, exporter));
    let library = (!mesh.materials.is_empty())
        .then(|| mtl_write::write(&mesh.materials, path, exporter))
        .transpose()?;

    // Many readers start an object at each `g`, so objects that were asked for are not divided by groups.
    let groups = match mesh.labels(names::PIECE) {
        _ if !pivots.is_empty() && !exporter.options.split => Vec::new(),
        Some(pieces) => vec![Selection::Numbered { prefix: "piece_".into(), labels: pieces.clone() }],
        None if pivots.is_empty() => mesh.selections.0.clone(),
        None => Vec::new(),
    };
    let table = |attribute: &Attribute| {
        let channel = Channel::new(&mesh, attribute);
        let (numbers, corners) = channel.distinct();
        Table { attribute: channel.attribute, numbers, corners }
    };
    let tables = [texture_uvs(&mesh).as_ref().map(table), mesh.attribute(names::NORMAL).map(table)];
    let faces =
        Faces { mesh: &mesh, groups, materials: library.as_ref().map_or(&[], |library| &library.1), tables };

    exporter.staging.write(path, |out| {
        writeln!(out, "# flinders")?;
        library.iter().try_for_each(|library| writeln!(out, "mtllib {}", library.0))?;
        points(&mesh, colors.as_deref(), out)?;
        faces.tables.iter().flatten().try_for_each(|table| table.write(out))?;
        faces.write(out)
    })
}

fn point_colors(mesh: &Mesh, colors: &Attribute, exporter: &mut Exporter) -> Vec<DVec4> {
    let mut found = vec![None; mesh.positions.len()];
    let (mut differs, mut has_alpha) = (false, false);
    for (face, corner) in
        (0..mesh.face_count()).flat_map(|face| mesh.topology.range(face).map(move |corner| (face, corner)))
    {
        let color = colors.at_corner(&mesh.topology, face, corner);
        differs |=
            !found[mesh.topology.corners()[corner] as usize].get_or_insert(color).abs_diff_eq(color, 1e-4);
        has_alpha |= color.w < 0.999;
    }
    let losses = [(differs, "several colours at one point"), (has_alpha, "vertex alpha")];
    losses.into_iter().filter(|loss| loss.0).for_each(|loss| exporter.lost.add(loss.1));
    found.into_iter().map(|color| color.unwrap_or(DVec4::ONE)).collect()
}

/// Appends a blank and the number, rounded to `1 / scale`, in the fewest digits.
fn push_number(bytes: &mut Vec<u8>, value: f64, scale: f64) {
    let (mut buffer, rounded) = (ryu::Buffer::new(), (value * scale).round() / scale + 0.0);
    let digits = buffer.format(if rounded.is_finite() { rounded } else { value });
    bytes.push(b' ');
    bytes.extend(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}

fn points(mesh: &Mesh, colors: Option<&[DVec4]>, out: &mut dyn Write) -> std::io::Result<()> {
    // Eleven digits of the model's size are more than any file that it came from held.
    let (mut scale, size) = (1.0, mesh.bounds().size());
    while scale * size < 1e10 && scale < 1e22 {
        scale *= 10.0;
    }
    write_in_parallel(out, mesh.positions.len(), |point, bytes| {
        bytes.push(b'v');
        mesh.positions[point].to_array().into_iter().for_each(|value| push_number(bytes, value, scale));
        let color = colors.map(|colors| DVec3::to_array(&colors[point].truncate()));
        color.into_iter().flatten().for_each(|level| push_number(bytes, srgb_from_linear(level), 1e6));
        bytes.push(b'\n');
    })
}

/// The distinct UVs or normals: the number of each corner's, and a corner for each.
struct Table {
    attribute: Attribute,
    numbers: Vec<u32>,
    corners: Vec<u32>,
}

impl Table {
    fn write(&self, out: &mut dyn Write) -> std::io::Result<()> {
        let is_uv = self.attribute.meaning == Meaning::Uv;
        write_in_parallel(out, self.corners.len(), |at, bytes| {
            let value = self.attribute.get(self.corners[at] as usize);
            let lanes: &[f64] = if is_uv { &[value.x, 1.0 - value.y] } else { &[value.x, value.y, value.z] };
            bytes.extend(if is_uv { b"vt" } else { b"vn" });
            lanes.iter().for_each(|&lane| push_number(bytes, lane, 1e7));
            bytes.push(b'\n');
        })
    }
}

struct Faces<'a> {
    mesh: &'a Mesh,
    groups: Vec<Selection>,
    materials: &'a [String],
    /// UVs and normals.
    tables: [Option<Table>; 2],
}

impl Faces<'_> {
    fn label(&self, name: &str, face: usize) -> i32 {
        self.mesh.labels(name).map_or(-1, |labels| labels[face])
    }

    /// The faces of each object together, and of each group within it, in the order in which each first appears.
    fn order(&self) -> Vec<u32> {
        let mut order = objects(self.mesh).0.items;
        let materials = self.mesh.labels(names::MATERIAL).filter(|_| self.mesh.made_solid);
        let (parts, mut firsts) = (self.mesh.labels(names::PART), HashMap::new());
        let mut ranks = vec![0; order.len()];
        for (place, face) in order.iter().map(|&face| face as usize).enumerate() {
            let group = self.groups.first().map(|group| group.label(face));
            ranks[face] = *firsts
                .entry((parts.map(|all| all[face]), group, materials.map(|all| all[face])))
                .or_insert(place);
        }
        order.sort_by_key(|&face| ranks[face as usize]);
        order
    }

    fn write(&self, out: &mut dyn Write) -> std::io::Result<()> {
        let order = self.order();
        write_in_parallel(out, order.len(), |place, bytes| {
            let face = order[place] as usize;
            self.statements(face, place.checked_sub(1).map(|before| order[before] as usize), bytes);
            bytes.push(b'f');
            for corner in self.mesh.topology.range(face) {
                let mut push = |lead: &[u8], index: u32| {
                    bytes.extend(lead);
                    bytes.extend(itoa::Buffer::new().format(index + 1).as_bytes());
                };
                let [uvs, normals] = &self.tables;
                push(b" ", self.mesh.topology.corners()[corner]);
                uvs.iter().for_each(|uvs| push(b"/", uvs.numbers[corner]));
                normals.iter().for_each(|normals| {
                    push(if uvs.is_some() { b"/" } else { b"//" }, normals.numbers[corner])
                });
            }
            bytes.push(b'\n');
        })
    }

    /// Appends the `o`, `g` and `usemtl` in which `face` differs from the face `before` it.
    fn statements(&self, face: usize, before: Option<usize>, bytes: &mut Vec<u8>) {
        let changes = |label: &dyn Fn(usize) -> i32| before.is_none_or(|before| label(before) != label(face));
        let is_new_object = changes(&|face| self.label(names::PART, face));
        if is_new_object {
            let name = printable(object_name(self.mesh, self.label(names::PART, face)));
            _ = writeln!(bytes, "o {}", name.replace('\\', "/"));
        }
        if self.groups.iter().any(|group| is_new_object || changes(&|face| group.label(face))) {
            let names: Vec<String> =
                self.groups.iter().filter_map(|group| group.name_at(face)).map(|name| word(&name)).collect();
            _ = writeln!(bytes, "g {}", if names.is_empty() { "default".into() } else { names.join(" ") });
        }
        if !self.materials.is_empty() && (is_new_object || changes(&|face| self.label(names::MATERIAL, face)))
        {
            let name = self.materials.get(self.label(names::MATERIAL, face) as usize);
            _ = writeln!(bytes, "usemtl {}", name.map_or("(null)", String::as_str));
        }
    }
}
