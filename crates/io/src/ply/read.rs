//! Makes a mesh of a PLY file's `vertex` and `face` elements: its points, faces and materials.

use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Domain, Map, Material, Mesh, Slot, Topology, by_chunks, tabulate};
use glam::DVec3;

use super::attributes;
use super::body::Body;
use super::columns::Columns;
use super::header::{Header, PropertyId, Scalar};
use super::table::{Table, tables};
use crate::parallel::by_checked_chunks;
use crate::reading::Reading;
use crate::scan;

pub(crate) fn read(bytes: &[u8], reading: &mut Reading) -> Result<Mesh> {
    let context = reading.context;
    let file = scan::decode_text(bytes);
    let header = Header::parse(&file)?;
    let body = Body::new(&file, &header, context)?;
    let mut vertices = None;
    let mut faces = None;
    for table in tables(&body, &header, context)? {
        match table.element.name.as_str() {
            "vertex" if vertices.is_none() => vertices = Some(Columns::new(table, context)),
            "face" if faces.is_none() => faces = Some(Columns::new(table, context)),
            "tristrips" => bail!("its faces are triangle strips, which flinders does not read from PLY"),
            name => reading.ignored.count(table.len(), &format!("`{name}` record")),
        }
    }
    let Some(mut vertices) = vertices else { bail!("the header declares no `vertex` element") };
    let mut mesh = Mesh::new(positions(&mut vertices)?, Topology::default());
    if let Some(mut faces) = faces
        && faces.table.len() > 0
    {
        context.limits.check_faces(faces.table.len())?;
        mesh.topology = topology(&mut faces, mesh.positions.len())?;
        attributes::read_normals(&mut vertices, &mut mesh);
        attributes::read_vertex_uvs(&mut vertices, &mut mesh)?;
        attributes::read_corner_uvs(&mut faces, &mut mesh)?;
        read_materials(&header, &mut faces, &mut mesh, reading)?;
        attributes::read_remaining(&mut vertices, Domain::Point, &mut mesh, &mut reading.ignored)?;
        attributes::read_remaining(&mut faces, Domain::Face, &mut mesh, &mut reading.ignored)?;
    }
    mesh.set_part(&reading.stem());
    Ok(mesh)
}

fn positions(vertices: &mut Columns) -> Result<Vec<DVec3>> {
    let Some(axes @ [x, y, z]) = vertices.take(["x", "y", "z"]) else {
        bail!("the vertices have no `x`, `y` and `z`")
    };
    let table = &vertices.table;
    let are_adjacent = y.index() == x.index() + 1 && z.index() == x.index() + 2;
    let are_floats = axes.iter().all(|&axis| vertices.property(axis).scalar == Scalar::F32);
    let positions = match table.triples(x, 0) {
        Some(words) if are_adjacent && are_floats => tabulate(table.len(), |vertex| {
            DVec3::from_array(words(vertex).map(|bits| f32::from_bits(bits).into()))
        }),
        _ => tabulate(table.len(), |vertex| DVec3::from_array(axes.map(|axis| table.value(vertex, axis)))),
    };
    let is_finite = |vertex: usize| positions[vertex].is_finite();
    vertices.validate(x, is_finite, |_| "has a coordinate that is NaN or infinite".into())?;
    Ok(positions)
}

fn topology(faces: &mut Columns, point_count: usize) -> Result<Topology> {
    let Some(list) = faces.take_list("vertex_indices").or_else(|| faces.take_list("vertex_index")) else {
        bail!("the faces have no list `vertex_indices`");
    };
    match plain_triangles(&faces.table, list, point_count) {
        Some(corners) => Ok(Topology::triangles(corners)),
        None => polygons(faces, list, point_count),
    }
}

/// The fast path: the corners, if all faces are triangles with valid, little-endian 32-bit indices.
fn plain_triangles(table: &Table, list: PropertyId, point_count: usize) -> Option<Vec<u32>> {
    let property = table.element.property(list);
    let has_32_bits = property.scalar == Scalar::I32 || property.scalar == Scalar::U32;
    // `triples` requires records of one size, so the first face speaks for all.
    if !has_32_bits || table.list(0, list).len() != 3 {
        return None;
    }
    let triangle = table.triples(list, property.list_length?.size())?;
    let corners = tabulate(table.len(), triangle).into_flattened();
    let largest_of_each_chunk =
        by_chunks(corners.len(), |range| corners[range].iter().fold(0, |largest, &point| point.max(largest)));
    largest_of_each_chunk.into_iter().all(|point| (point as usize) < point_count).then_some(corners)
}

fn polygons(faces: &Columns, list: PropertyId, point_count: usize) -> Result<Topology> {
    struct Chunk {
        sizes: Vec<u32>,
        corners: Vec<u32>,
        is_valid: bool,
    }
    let table = &faces.table;
    let is_index = |index: f64| f64::from(index as u32) == index && (index as usize) < point_count;
    let chunks = by_checked_chunks(table.len(), faces.context, |range| {
        let mut sizes = Vec::with_capacity(range.len());
        let mut corners = Vec::with_capacity(3 * range.len());
        let mut is_valid = true;
        for face in range {
            let indices = table.list(face, list);
            sizes.push(indices.len() as u32);
            is_valid &= indices.len() >= 3;
            for index in indices {
                is_valid &= is_index(index);
                corners.push(index as u32);
            }
        }
        Chunk { sizes, corners, is_valid }
    })?;
    // Only a damaged file takes a second pass, which finds its first fault.
    if chunks.iter().any(|chunk| !chunk.is_valid) {
        let bad_index = |face: usize| table.list(face, list).find(|&index| !is_index(index));
        let is_valid = |face: usize| table.list(face, list).len() >= 3 && bad_index(face).is_none();
        faces.validate(list, is_valid, |face| match bad_index(face) {
            Some(index) => {
                format!("has the index {index}, which is out of range: there are {point_count} vertices")
            }
            None => "has fewer than three vertices".into(),
        })?;
    }
    let corners: Vec<&[u32]> = chunks.iter().map(|chunk| &chunk.corners[..]).collect();
    let sizes = chunks.iter().flat_map(|chunk| chunk.sizes.iter().copied());
    Ok(Topology::polygons(sizes, corners.concat()))
}

/// A material for each texture that the header names. As MeshLab writes it, a face's `texnumber` chooses among them.
fn read_materials(
    header: &Header,
    faces: &mut Columns,
    mesh: &mut Mesh,
    reading: &mut Reading,
) -> Result<()> {
    if header.textures.is_empty() {
        return Ok(());
    }
    for name in &header.textures {
        let material = match reading.texture(reading.folder(), name)? {
            Some(image) => {
                let plain = Material::plain(&image.name);
                Material { color: [1.0; 3], maps: vec![(Slot::Color, Map::new(image))], ..plain }
            }
            None => Material::plain("material"),
        };
        mesh.add_material(Arc::new(material));
    }
    let last = (header.textures.len() - 1) as i32;
    match faces.take(["texnumber"]) {
        Some([number]) => {
            mesh.assign_materials(|face| Some((faces.table.value(face, number) as i32).clamp(-1, last)));
        }
        None => mesh.assign_materials(|_| Some(0)),
    }
    Ok(())
}
