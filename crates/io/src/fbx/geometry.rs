//! One FBX mesh, with its polygons and all that lies on their corners.

use std::sync::Arc;

use flinders_geom::Sets;
use flinders_job::Result;
use flinders_mesh::{Attribute, Material, Meaning, Mesh, names};
use rustc_hash::FxHashMap;

use super::vector;
use crate::reading::Reading;
use crate::scene::{Polygons, check_finite};

/// For each face, the least of those that hidden edges join it to.
fn polygons_by_visibility(file: &ufbx::Mesh, mesh: &Mesh) -> Option<Vec<i32>> {
    let line = |a: u32, b: u32| [a.min(b), a.max(b)];
    let hidden = file.edges.iter().zip(&file.edge_visibility).filter(|edge| !*edge.1);
    let point = |corner: u32| file.vertex_indices.get(corner as usize).copied();
    let mut hidden: FxHashMap<[u32; 2], Option<u32>> =
        hidden.filter_map(|(edge, _)| Some((line(point(edge.a)?, point(edge.b)?), None))).collect();
    if hidden.is_empty() {
        return None;
    }
    let sets = Sets::new(mesh.face_count());
    for face in 0..mesh.face_count() as u32 {
        let points = mesh.topology.face(face as usize);
        for (&a, &b) in points.iter().zip(points.iter().cycle().skip(1)) {
            hidden
                .get_mut(&line(a, b))
                .into_iter()
                .for_each(|first| sets.join(*first.get_or_insert(face), face));
        }
    }
    Some((0..mesh.face_count() as u32).map(|face| sets.root(face) as i32).collect())
}

pub(super) fn read(file: &ufbx::Mesh, materials: Vec<Arc<Material>>, reading: &mut Reading) -> Result<Mesh> {
    let polygons = Polygons::new(
        file.faces.iter().map(|face| face.index_begin..face.index_begin + face.num_indices),
        false,
        reading,
    );
    let (points, normals) = (&file.skinned_position, &file.skinned_normal);
    let corners =
        polygons.index("points", points.values.len(), |corner| points.indices.get(corner).copied())?;
    let mut mesh = Mesh::new(points.values.iter().copied().map(vector).collect(), polygons.topology(corners));
    let mut add = |name: String, meaning, width: usize, rows: Vec<f32>, indices: &[u32]| {
        let index = polygons
            .index(&format!("`{name}`"), rows.len() / width, |corner| indices.get(corner).copied())?;
        mesh.set_attribute(Attribute::table(name, meaning, width, rows, Arc::new(index)));
        Result::Ok(())
    };
    if normals.exists {
        add(
            names::NORMAL.into(),
            Meaning::Normal,
            3,
            normals.values.iter().flat_map(|&v| vector(v).as_vec3().to_array()).collect(),
            &normals.indices,
        )?;
    }
    for (set, uvs) in file.uv_sets.iter().map(|set| &set.vertex_uv).filter(|uvs| uvs.exists).enumerate() {
        add(
            names::uv(set),
            Meaning::Uv,
            2,
            uvs.values.iter().flat_map(|uv| [uv.x as f32, (1.0 - uv.y) as f32]).collect(),
            &uvs.indices,
        )?;
    }
    for (set, colors) in
        file.color_sets.iter().map(|set| &set.vertex_color).filter(|colors| colors.exists).enumerate()
    {
        let linear = |color: &ufbx::Vec4| {
            let [red, green, blue] = [color.x, color.y, color.z].map(flinders_value::linear_from_srgb);
            [red, green, blue, color.w].map(|level| level as f32)
        };
        add(
            names::color(set),
            Meaning::Color,
            4,
            colors.values.iter().flat_map(linear).collect(),
            &colors.indices,
        )?;
    }
    let (along, across) = (&file.vertex_tangent, &file.vertex_bitangent);
    if along.exists && across.exists && normals.exists {
        let tangent = |corner: usize| {
            let [along, across, normal] = [along, across, normals].map(|table| vector(table[corner]));
            along.extend(normal.cross(along).dot(across).signum()).as_vec4().to_array()
        };
        add(
            names::TANGENT.into(),
            Meaning::Tangent,
            4,
            (0..file.num_indices).flat_map(tangent).collect(),
            &(0..file.num_indices as u32).collect::<Vec<_>>(),
        )?;
    }
    if !materials.is_empty() {
        let material = |face: usize| {
            file.face_material
                .get(polygons.faces[face] as usize)
                .map_or(0, |&own| own.min(materials.len() as u32 - 1) as i32)
        };
        mesh.set_attribute(Attribute::labels(
            names::MATERIAL,
            (0..mesh.face_count()).map(material).collect::<Vec<_>>(),
        ));
        mesh.materials = Arc::new(materials);
    }
    if let Some(labels) = polygons_by_visibility(file, &mesh) {
        mesh.set_attribute(Attribute::labels(names::POLYGON, labels));
    }
    check_finite(&mesh).map(|()| mesh)
}
