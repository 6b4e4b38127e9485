//! Vertices for formats that repeat a point wherever a value on its corners changes.

use std::sync::Arc;

use flinders_geom::{first_by_key, first_equal, hash_of, number_firsts};
use flinders_mesh::{Attribute, Domain, Map, Material, Meaning, Mesh, Slot, names, tabulate};
use glam::{DAffine2, DVec4, Vec4Swizzles};

/// An attribute on corners, in whose table equal rows are known to be equal.
pub(crate) struct Channel {
    pub attribute: Attribute,
    /// The first row equal to each corner's. Empty where the point decides the value.
    rows: Vec<u32>,
}

impl Channel {
    pub fn new(mesh: &Mesh, attribute: &Attribute) -> Self {
        let on_corners = match attribute.meaning {
            Meaning::Normal => with_flat_normals(mesh, attribute),
            _ => attribute.on_corners(&mesh.topology),
        };
        let rows = match &on_corners.index {
            Some(index) if attribute.domain != Domain::Point => {
                let key = |row: usize| (on_corners.row(row) + DVec4::ZERO).to_array().map(f64::to_bits);
                let first = first_by_key(on_corners.row_count(), key);
                tabulate(index.len(), |corner| first[index[corner] as usize])
            }
            _ => Vec::new(),
        };
        Self { attribute: on_corners, rows }
    }

    /// The number of each corner's value, and a corner for each value.
    pub fn distinct(&self) -> (Vec<u32>, Vec<u32>) {
        number_firsts(first_by_key(self.rows.len(), |at| self.rows[at]))
    }
}

/// Where a corner has no normal, gives it its face's.
fn with_flat_normals(mesh: &Mesh, normals: &Attribute) -> Attribute {
    if (0..normals.row_count()).all(|row| normals.row(row) != DVec4::ZERO) {
        return normals.clone();
    }
    per_corner(mesh, normals, |face, corner| match normals.get(corner) {
        DVec4::ZERO => mesh.face_normal(face).extend(0.0),
        normal => normal,
    })
}

/// An attribute like `model`, with `value(face, corner)` at each corner.
pub(crate) fn per_corner(
    mesh: &Mesh,
    model: &Attribute,
    value: impl Fn(usize, usize) -> DVec4 + Sync + Send,
) -> Attribute {
    let faces = mesh.topology.corner_faces();
    let index = Some(Arc::new(tabulate(faces.len(), |corner| corner as u32)));
    Attribute {
        domain: Domain::Corner,
        index,
        ..model.with_rows(faces.len(), |corner| value(faces[corner] as usize, corner))
    }
}

/// For `count` corners, given by `corner`: the vertex of each, and a corner for each vertex.
pub(crate) fn vertices(
    mesh: &Mesh,
    channels: &[&Channel],
    count: usize,
    corner: impl Fn(usize) -> u32 + Sync + Send,
) -> (Vec<u32>, Vec<u32>) {
    let varying = channels.iter().map(|channel| &channel.rows[..]).filter(|rows| !rows.is_empty());
    let columns: Vec<&[u32]> = [&mesh.topology.corners()[..]].into_iter().chain(varying).collect();
    let key = |at: usize| {
        columns.iter().zip(std::iter::repeat(corner(at) as usize)).map(|(column, corner)| column[corner])
    };
    let hash = |at: usize| {
        hash_of(key(at).fold(0u64, |hash, row| (hash ^ u64::from(row)).wrapping_mul(0x9e37_79b9_7f4a_7c15)))
    };
    let (numbers, firsts) = number_firsts(first_equal(count, hash, |a, b| key(a).eq(key(b))));
    (numbers, firsts.into_iter().map(|at| corner(at as usize)).collect())
}

/// The material of a face.
pub(crate) fn material_of<'a>(mesh: &'a Mesh) -> impl Fn(usize) -> Option<&'a Arc<Material>> + Sync + Send {
    let labels = mesh.labels(names::MATERIAL);
    move |face| mesh.materials.get(usize::try_from(labels?[face]).ok()?)
}

/// The UVs for a format that has one set and cannot transform it: those at which each face's texture is read.
pub fn texture_uvs(mesh: &Mesh) -> Option<Attribute> {
    fn main_map(material: &Arc<Material>) -> Option<&Map> {
        material.map(Slot::Color).or(material.maps.first().map(|map| &map.1))
    }
    let sets: Vec<_> = (0..).map_while(|set| mesh.attribute(&names::uv(set))).collect();
    let first = *sets.first()?;
    if mesh
        .materials
        .iter()
        .filter_map(main_map)
        .all(|map| map.uv_set == 0 && map.transform == DAffine2::IDENTITY)
    {
        return Some(first.clone());
    }
    let material = material_of(mesh);
    Some(per_corner(mesh, first, |face, corner| match material(face).and_then(main_map) {
        Some(map) => map
            .transform
            .transform_point2(sets.get(map.uv_set).unwrap_or(&first).get(corner).xy())
            .extend(0.0)
            .extend(0.0),
        None => first.get(corner),
    }))
}
