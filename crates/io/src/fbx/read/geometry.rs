//! Reads one FBX mesh: its polygons, the attributes on their corners, their materials and their hidden edges.

use std::sync::Arc;

use flinders_geom::Sets;
use flinders_job::{Context, Result};
use flinders_mesh::{Attribute, Material, Meaning, Mesh, names};
use flinders_value::linear_from_srgb;
use rustc_hash::FxHashMap;

use super::convert::vector;
use crate::reading::Reading;
use crate::scene::{Polygons, Winding, check_finite};

/// `materials` are those of the node that shows the mesh.
pub(super) fn read_mesh(
    source: &ufbx::Mesh,
    materials: Vec<Arc<Material>>,
    reading: &mut Reading,
) -> Result<Mesh> {
    let context = reading.context;
    let runs = source.faces.iter().map(|face| face.index_begin..face.index_begin + face.num_indices);
    let polygons = Polygons::new(
        runs,
        |face| source.face_hole.get(face) == Some(&true),
        Winding::Counterclockwise,
        reading,
    )?;
    let points = &source.skinned_position;
    let point_of = |corner: usize| points.indices.get(corner).copied();
    let corners = polygons.checked_rows("points", points.values.len(), point_of, context)?;
    let positions = points.values.iter().copied().map(vector).collect();
    let mut mesh = Mesh::new(positions, polygons.topology(corners));

    add_corner_attributes(source, &polygons, &mut mesh, context)?;
    if !materials.is_empty() {
        let last = materials.len() as u32 - 1;
        let material_of =
            |&face: &u32| source.face_material.get(face as usize).map_or(0, |&index| index.min(last));
        let labels: Vec<i32> = polygons.faces.iter().map(|face| material_of(face) as i32).collect();
        mesh.set_attribute(Attribute::labels(names::MATERIAL, labels));
        mesh.materials = Arc::new(materials);
    }
    if let Some(labels) = join_across_hidden_edges(source, &mesh, context)? {
        mesh.set_attribute(Attribute::labels(names::POLYGON, labels));
    }
    check_finite(&mesh)?;
    Ok(mesh)
}

fn add_corner_attributes(
    source: &ufbx::Mesh,
    polygons: &Polygons,
    mesh: &mut Mesh,
    context: &Context,
) -> Result<()> {
    let mut add = |name: &str, meaning, width: usize, table: Vec<f32>, row_of_corner: &[u32]| -> Result<()> {
        let row_of = |corner: usize| row_of_corner.get(corner).copied();
        let index = polygons.checked_rows(&format!("`{name}`"), table.len() / width, row_of, context)?;
        mesh.set_attribute(Attribute::table(name, meaning, width, table, Arc::new(index)));
        Ok(())
    };

    let normals = &source.skinned_normal;
    if normals.exists {
        let table = normals.values.iter().flat_map(|&normal| vector(normal).as_vec3().to_array()).collect();
        add(names::NORMAL, Meaning::Normal, 3, table, &normals.indices)?;
    }

    let uv_sets = source.uv_sets.iter().map(|set| &set.vertex_uv).filter(|uvs| uvs.exists);
    for (set, uvs) in uv_sets.enumerate() {
        // V runs up in FBX, and down in a mesh.
        let table = uvs.values.iter().flat_map(|uv| [uv.x as f32, (1.0 - uv.y) as f32]).collect();
        add(&names::uv(set), Meaning::Uv, 2, table, &uvs.indices)?;
    }

    let color_sets = source.color_sets.iter().map(|set| &set.vertex_color).filter(|colors| colors.exists);
    for (set, colors) in color_sets.enumerate() {
        let table = colors.values.iter().flat_map(linear_color).collect();
        add(&names::color(set), Meaning::Color, 4, table, &colors.indices)?;
    }

    if source.vertex_tangent.exists && source.vertex_bitangent.exists && normals.exists {
        let table = (0..source.num_indices).flat_map(|corner| tangent_at(source, corner)).collect();
        let own_rows: Vec<u32> = (0..source.num_indices as u32).collect();
        add(names::TANGENT, Meaning::Tangent, 4, table, &own_rows)?;
    }
    Ok(())
}

fn linear_color(srgba: &ufbx::Vec4) -> [f32; 4] {
    let [red, green, blue] = [srgba.x, srgba.y, srgba.z].map(linear_from_srgb);
    [red, green, blue, srgba.w].map(|level| level as f32)
}

/// The tangent at a corner, and the handedness that takes the place of its bitangent.
fn tangent_at(source: &ufbx::Mesh, corner: usize) -> [f32; 4] {
    let tangent = vector(source.vertex_tangent[corner]);
    let bitangent = vector(source.vertex_bitangent[corner]);
    let normal = vector(source.skinned_normal[corner]);
    let handedness = normal.cross(tangent).dot(bitangent).signum();
    tangent.extend(handedness).as_vec4().to_array()
}

/// Finds the polygons that 3ds Max stores as triangles with hidden edges between them, by union-find.
///
/// Gives each face the lowest face that hidden edges join it to, or `None` if no edge is hidden.
fn join_across_hidden_edges(source: &ufbx::Mesh, mesh: &Mesh, context: &Context) -> Result<Option<Vec<i32>>> {
    let undirected = |a: u32, b: u32| [a.min(b), a.max(b)];
    let point_at = |corner: u32| source.vertex_indices.get(corner as usize).copied();
    // This holds each hidden edge, with the first face that was found on it.
    let mut first_faces: FxHashMap<[u32; 2], Option<u32>> = FxHashMap::default();
    for (index, (edge, &is_visible)) in source.edges.iter().zip(&source.edge_visibility).enumerate() {
        context.check_at(index)?;
        if !is_visible && let (Some(a), Some(b)) = (point_at(edge.a), point_at(edge.b)) {
            first_faces.insert(undirected(a, b), None);
        }
    }
    if first_faces.is_empty() {
        return Ok(None);
    }

    let faces = 0..mesh.face_count() as u32;
    let polygons = Sets::new(mesh.face_count());
    for face in faces.clone() {
        context.check_at(face as usize)?;
        let points = mesh.topology.face(face as usize);
        let next_points = points.iter().cycle().skip(1);
        for (&a, &b) in points.iter().zip(next_points) {
            if let Some(first_face) = first_faces.get_mut(&undirected(a, b)) {
                polygons.join(*first_face.get_or_insert(face), face);
            }
        }
    }
    Ok(Some(faces.map(|face| polygons.root(face) as i32).collect()))
}
