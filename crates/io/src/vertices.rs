//! Turns corners into vertices, for formats that have one index for a position and all its attributes.
//!
//! Two corners share a vertex if they are at the same point and agree in every attribute. Vertices are numbered in
//! the order of their first corners, so the result does not depend on the threads.

use std::sync::Arc;

use flinders_geom::{first_by_key, first_equal, hash_of, number_firsts};
use flinders_mesh::{Attribute, Domain, Map, Material, Meaning, Mesh, Slot, Values, names, tabulate};
use glam::{DAffine2, DVec3, DVec4, Vec4Swizzles};

/// An attribute on corners, prepared so that two corners' values can be compared by an index.
pub(crate) struct Channel {
    pub attribute: Attribute,
    /// For each corner, the first row of the table that has its value. It is empty if the point decides the value.
    rows: Vec<u32>,
}

impl Channel {
    pub fn new(mesh: &Mesh, attribute: &Attribute) -> Self {
        let on_corners = if attribute.meaning == Meaning::Normal {
            with_flat_normals(mesh, attribute)
        } else {
            attribute.on_corners(&mesh.topology)
        };
        let mut rows = Vec::new();
        if attribute.domain != Domain::Point
            && let Some(row_of_corner) = &on_corners.index
        {
            // Adding zero turns -0 into +0, so that equal values have equal bits.
            let bits = |row: usize| (on_corners.row(row) + DVec4::ZERO).to_array().map(f64::to_bits);
            let first_equal_row = first_by_key(on_corners.row_count(), bits);
            rows = tabulate(row_of_corner.len(), |corner| first_equal_row[row_of_corner[corner] as usize]);
        }
        Self { attribute: on_corners, rows }
    }

    /// Numbers the distinct values. Returns the number of each corner's value, and a corner for each value.
    pub fn distinct(&self) -> (Vec<u32>, Vec<u32>) {
        number_firsts(first_by_key(self.rows.len(), |corner| self.rows[corner]))
    }
}

/// Gives each corner that has no normal the normal of its face.
fn with_flat_normals(mesh: &Mesh, normals: &Attribute) -> Attribute {
    if (0..normals.row_count()).all(|row| normals.row(row) != DVec4::ZERO) {
        return normals.clone();
    }
    per_corner(mesh, normals, |face, corner| {
        let normal = normals.get(corner);
        if normal == DVec4::ZERO { mesh.face_normal(face).extend(0.0) } else { normal }
    })
}

/// An attribute with the name and type of `template`, and `value(face, corner)` at each corner.
pub(crate) fn per_corner(
    mesh: &Mesh,
    template: &Attribute,
    value: impl Fn(usize, usize) -> DVec4 + Sync + Send,
) -> Attribute {
    let face_of_corner = mesh.topology.corner_faces();
    let count = face_of_corner.len();
    let own_rows = tabulate(count, |corner| corner as u32);
    let table = template.with_rows(count, |corner| value(face_of_corner[corner] as usize, corner));
    Attribute { domain: Domain::Corner, index: Some(Arc::new(own_rows)), ..table }
}

/// Finds the distinct vertices in a list of `count` corners, whose entries `corner_at` gives.
///
/// Returns the vertex of each entry, and a corner of the mesh for each vertex.
pub(crate) fn vertices(
    mesh: &Mesh,
    channels: &[&Channel],
    count: usize,
    corner_at: impl Fn(usize) -> u32 + Sync + Send,
) -> (Vec<u32>, Vec<u32>) {
    /// 2^64 divided by the golden ratio, as in Fibonacci hashing.
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

    // A vertex is identified by its point and by its row in each channel that the point does not decide.
    let points = &mesh.topology.corners()[..];
    let varying = channels.iter().map(|channel| &channel.rows[..]).filter(|rows| !rows.is_empty());
    let columns: Vec<&[u32]> = std::iter::once(points).chain(varying).collect();
    let key = |entry: usize| {
        let corner = corner_at(entry) as usize;
        columns.iter().map(move |column| column[corner])
    };
    let mix = |hash: u64, row: u32| (hash ^ u64::from(row)).wrapping_mul(MULTIPLIER);
    let hash = |entry: usize| hash_of(key(entry).fold(0, mix));

    let (vertex_of_entry, first_entries) = number_firsts(first_equal(count, hash, |a, b| key(a).eq(key(b))));
    let corner_of_vertex = first_entries.into_iter().map(|entry| corner_at(entry as usize)).collect();
    (vertex_of_entry, corner_of_vertex)
}

/// A function that gives the material of a face.
pub(crate) fn material_of<'a>(mesh: &'a Mesh) -> impl Fn(usize) -> Option<&'a Arc<Material>> + Sync + Send {
    let labels = mesh.labels(names::MATERIAL);
    move |face| {
        let index = usize::try_from(labels?[face]).ok()?;
        mesh.materials.get(index)
    }
}

/// The colour map of a material, or else its first map.
fn main_map(material: &Arc<Material>) -> Option<&Map> {
    material.map(Slot::Color).or(material.maps.first().map(|(_, map)| map))
}

/// The UVs at which each face's main texture is read, for a format that has one UV set and can't transform it.
pub fn texture_uvs(mesh: &Mesh) -> Option<Attribute> {
    let sets: Vec<&Attribute> = (0..).map_while(|set| mesh.attribute(&names::uv(set))).collect();
    let first_set = *sets.first()?;
    let reads_first_set = |map: &Map| map.uv_set == 0 && map.transform == DAffine2::IDENTITY;
    if mesh.materials.iter().filter_map(main_map).all(reads_first_set) {
        return Some(first_set.clone());
    }
    let material_of_face = material_of(mesh);
    Some(per_corner(mesh, first_set, |face, corner| {
        let Some(map) = material_of_face(face).and_then(main_map) else { return first_set.get(corner) };
        let set = sets.get(map.uv_set).unwrap_or(&first_set);
        let uv = map.transform.transform_point2(set.get(corner).xy());
        DVec4::new(uv.x, uv.y, 0.0, 0.0)
    }))
}

/// The colour of each corner, or white, times that of its material.
pub(crate) fn tinted_colors(mesh: &Mesh) -> Attribute {
    let colors = mesh.attribute(&names::color(0));
    let material_of = material_of(mesh);
    let template =
        Attribute::new(names::color(0), Domain::Corner, Meaning::Color, 4, Values::Float(Arc::default()));
    per_corner(mesh, &template, |face, corner| {
        let tint = material_of(face)
            .map_or(DVec4::ONE, |material| DVec3::from(material.color).extend(material.opacity));
        tint * colors.map_or(DVec4::ONE, |colors| colors.at_corner(&mesh.topology, face, corner))
    })
}
