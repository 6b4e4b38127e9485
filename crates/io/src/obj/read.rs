//! Makes a mesh of an OBJ's parsed lines: its parts, groups, materials and colours.

use std::sync::Arc;

use flinders_geom::weld::unweld;
use flinders_geom::{Sets, try_smooth_normals};
use flinders_job::{Context, Error, Result};
use flinders_mesh::{Attribute, Domain, Meaning, Mesh, NONE, Selection, Topology, Values, names};
use flinders_value::linear_from_srgb;

use super::mtl_read::Library;
use super::parse::{Chunk, Kind, PointColor, parse};
use super::state::{FaceNames, FaceStates, Labeller};
use crate::reading::Reading;
use crate::scan;

/// It takes the `bytes`, to free them before the mesh is put together. They are larger than that.
pub(crate) fn read(bytes: Vec<u8>, reading: &mut Reading) -> Result<Mesh> {
    let context = reading.context;
    let text = scan::decode_text(&bytes);
    let chunks = parse(&text, context)?;
    let total = |count: fn(&Chunk) -> usize| chunks.iter().map(count).sum::<usize>();
    context.limits.check_faces(total(|chunk| chunk.face_sizes.len()))?;
    let unknown_statements = total(|chunk| chunk.unknown_statements);
    if total(|chunk| chunk.positions.len()) == 0 && unknown_statements > 0 {
        return Err(Error::new("this is not an OBJ file: it has no `v` lines").at_line(&text, 0));
    }
    reading.ignored.count(total(|chunk| chunk.other_elements), "line or point element");
    reading.ignored.count(unknown_statements, "unknown statement");
    drop(text);
    drop(bytes);

    let mut mesh = geometry(&chunks, context)?;
    let states = FaceStates::of(&chunks, context)?;
    drop(chunks);
    if mesh.attribute(names::NORMAL).is_none() && states.smoothing_groups.iter().any(|&group| group > 0) {
        mesh.set_attribute(try_smooth_normals(&mesh, &states.smoothing_groups, context)?);
    }
    if !states.materials.names.is_empty() {
        let mut library = Library::load(&states.libraries, reading)?;
        let materials = states.materials.names.iter().map(|name| library.material(name, reading));
        mesh.materials = Arc::new(materials.collect::<Result<_>>()?);
        mesh.assign_materials(|face| Some(states.materials.labels[face]));
    }
    mesh.selections.0 = selections(&states.groups);

    context.check()?;
    let mut parts = if states.objects.names.is_empty() {
        connected_groups(&mesh, states.groups, context)?
    } else {
        states.objects
    };
    name_every_face(&mut parts, &reading.stem());
    if parts.names.len() > 1 {
        // Parts share no points.
        mesh = unweld(&mesh, &parts.labels, context)?;
    }
    mesh.set_parts(parts.names, parts.labels);
    Ok(mesh)
}

/// The points and the faces, with their normals, UVs and colours.
fn geometry(chunks: &[Chunk], context: &Context) -> Result<Mesh> {
    let sizes = chunks.iter().flat_map(|chunk| chunk.face_sizes.iter().copied());
    let topology = Topology::polygons(sizes, join(chunks, context, |chunk| &chunk.indices[Kind::Position])?);
    let mut mesh = Mesh::new(join(chunks, context, |chunk| &chunk.positions)?, topology);

    let normals = join(chunks, context, |chunk| &chunk.normals)?;
    let normal_index = join(chunks, context, |chunk| &chunk.indices[Kind::Normal])?;
    mesh.attributes.extend(corner_attribute(names::NORMAL.into(), Meaning::Normal, 3, normals, normal_index));

    let uvs = join(chunks, context, |chunk| &chunk.uvs)?;
    let uv_index = join(chunks, context, |chunk| &chunk.indices[Kind::Uv])?;
    mesh.attributes.extend(corner_attribute(names::uv(0), Meaning::Uv, 2, uvs, uv_index));

    mesh.attributes.extend(point_colors(chunks, mesh.positions.len(), context)?);
    Ok(mesh)
}

/// One of the lists of each chunk, end to end.
fn join<T: Clone>(chunks: &[Chunk], context: &Context, list: impl Fn(&Chunk) -> &Vec<T>) -> Result<Vec<T>> {
    let mut joined = Vec::with_capacity(chunks.iter().map(|chunk| list(chunk).len()).sum());
    for chunk in chunks {
        context.check()?;
        joined.extend_from_slice(list(chunk));
    }
    Ok(joined)
}

/// An attribute of `rows`, if any corner has an index into them. Corners that have none get a row of zeros.
fn corner_attribute(
    name: String,
    meaning: Meaning,
    width: usize,
    mut rows: Vec<f32>,
    mut index: Vec<u32>,
) -> Option<Attribute> {
    if index.iter().all(|&row| row == NONE) {
        return None;
    }
    if index.contains(&NONE) {
        let zero_row = (rows.len() / width) as u32;
        rows.resize(rows.len() + width, 0.0);
        for row in &mut index {
            if *row == NONE {
                *row = zero_row;
            }
        }
    }
    Some(Attribute::table(name, meaning, width, rows, Arc::new(index)))
}

/// The colours of the points, if any has one. The others are white.
fn point_colors(chunks: &[Chunk], point_count: usize, context: &Context) -> Result<Option<Attribute>> {
    let polypaint = chunks.iter().flat_map(|chunk| &chunk.polypaint).take(point_count);
    let given = polypaint
        .enumerate()
        .map(|(point, &color)| PointColor { point, color })
        .chain(chunks.iter().flat_map(|chunk| chunk.colors.iter().copied()));
    let Some(brightest) = given.clone().map(|given| given.color.max_element()).reduce(f32::max) else {
        return Ok(None);
    };
    // Most programs write levels up to 1, and some up to 255.
    let full_level = if brightest > 2.0 { 255.0 } else { 1.0 };
    let mut rows = vec![[1.0; 4]; point_count];
    for (index, PointColor { point, color }) in given.enumerate() {
        context.check_at(index)?;
        let linear = (color / full_level).map(|level| linear_from_srgb(level.clamp(0.0, 1.0).into()) as f32);
        rows[point] = linear.extend(1.0).into();
    }
    let values = Values::Float(Arc::new(rows.into_flattened()));
    Ok(Some(Attribute::new(names::color(0), Domain::Point, Meaning::Color, 4, values)))
}

/// The groups as selections. A `g` line may name several groups, while a family of selections gives each face one. So
/// the first names of all lines make one family, the second names another, and so on.
fn selections(groups: &FaceNames) -> Vec<Selection> {
    let lines: Vec<Vec<&str>> = groups.names.iter().map(|line| group_names(line)).collect();
    let family_count = lines.iter().map(Vec::len).max().unwrap_or(0);
    let mut families = Vec::with_capacity(family_count);
    for place in 0..family_count {
        let mut family = Labeller::default();
        let label_of_line: Vec<i32> =
            lines.iter().map(|names| names.get(place).map_or(-1, |name| family.label(name))).collect();
        let labels =
            groups.labels.iter().map(|&line| if line < 0 { -1 } else { label_of_line[line as usize] });
        families.push(Selection::Listed {
            names: Arc::new(family.result.names),
            labels: Arc::new(labels.collect()),
        });
    }
    families
}

fn group_names(line: &str) -> Vec<&str> {
    /// A line with more words than this is one name.
    const MOST_NAMES: usize = 8;
    let words: Vec<&str> = line.split_whitespace().collect();
    if words.len() <= MOST_NAMES { words } else { vec![line] }
}

/// The parts of a file without objects: its groups, merged by union-find wherever two share a point. A part has the
/// name of its first group.
fn connected_groups(mesh: &Mesh, groups: FaceNames, context: &Context) -> Result<FaceNames> {
    if groups.names.is_empty() {
        return Ok(groups);
    }
    // The faces of no group count as one more group, the last.
    let ungrouped = groups.names.len() as u32;
    let group_of = |face: usize| u32::try_from(groups.labels[face]).unwrap_or(ungrouped);
    let sets = Sets::new(groups.names.len() + 1);
    let mut first_group_at_point = vec![None; mesh.positions.len()];
    for face in 0..mesh.face_count() {
        context.check_at(face)?;
        let group = group_of(face);
        for &point in mesh.topology.face(face) {
            let first_group = *first_group_at_point[point as usize].get_or_insert(group);
            sets.join(first_group, group);
        }
    }
    let (part_of_group, first_groups) = sets.numbered();
    // If the ungrouped faces touch no group, they are the last part, and have no name.
    let names: Vec<String> =
        first_groups.iter().filter_map(|&group| groups.names.get(group as usize).cloned()).collect();
    let label = |face: usize| {
        let part = part_of_group[group_of(face) as usize];
        if (part as usize) < names.len() { part as i32 } else { -1 }
    };
    let labels = (0..mesh.face_count()).map(label).collect();
    Ok(FaceNames { names, labels })
}

/// Makes the faces of no part one more part, and calls each part without a name `default_name`.
fn name_every_face(parts: &mut FaceNames, default_name: &str) {
    if parts.labels.contains(&-1) {
        let new_part = parts.names.len() as i32;
        parts.names.push(String::new());
        for label in &mut parts.labels {
            if *label < 0 {
                *label = new_part;
            }
        }
    }
    for name in &mut parts.names {
        if name.is_empty() {
            *name = default_name.to_owned();
        }
    }
}
