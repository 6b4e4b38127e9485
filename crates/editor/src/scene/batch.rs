//! A mesh as blobs for the graphics card. Each triangle has three vertices of its own, which hold the number of their
//! point and of their slot. The points are a blob apart, so that moving them changes nothing else.

use std::sync::Arc;

use axum::body::Bytes;
use flinders_geom::{Groups, each_triangle};
use flinders_mesh::{
    Alpha, Attribute, Bounds, Material, Mesh, Shapes, Slot, Values, by_chunks, names, tabulate,
};
use glam::{DVec3, DVec4};
use serde_json::{Value, json};

use super::shelf::{Blob, Identity, Shelf, address, bytes};

/// What moves as one.
#[derive(Clone)]
pub(super) enum Slots {
    /// The pieces of a mesh, all about this point.
    Pieces(DVec3),
    /// Each about its own pivot.
    Shapes(Arc<Shapes>),
}

/// The order of the triangles, which all blobs of vertices share.
pub(super) struct Layout {
    mesh: Mesh,
    slots: Groups,
    /// The number of each slot's piece, or −1.
    pub labels: Vec<i32>,
    by_material: Groups,
    /// Each material that is used, and its triangles.
    runs: Vec<(i32, usize)>,
    _source: Slots,
}

impl Layout {
    fn new(mesh: &Mesh, source: Slots) -> Self {
        let by = |name| {
            mesh.labels(name).map_or_else(
                || Groups::by_label(&vec![-1; mesh.face_count()]),
                |labels| Groups::by_label(labels),
            )
        };
        let (slots, labels) = match &source {
            Slots::Pieces(_) => by(names::PIECE),
            Slots::Shapes(set) => (Groups::runs(set.offsets.clone()), Vec::new()),
        };
        let (by_material, materials) = by(names::MATERIAL);
        let triangles = by_material
            .map(|_, faces| faces.iter().map(|&face| mesh.topology.range(face as usize).len() - 2).sum());
        Self {
            mesh: mesh.clone(),
            slots,
            labels,
            by_material,
            runs: materials.into_iter().zip(triangles).collect(),
            _source: source,
        }
    }

    /// `vertices(face, corners)` for each triangle.
    fn each<T: bytemuck::Pod + Send>(
        &self,
        vertices: impl Fn(usize, [usize; 3]) -> [T; 3] + Sync + Send,
    ) -> Bytes {
        let faces = &self.by_material.items;
        let chunks = by_chunks(faces.len(), |range| {
            let mut all = Vec::with_capacity(3 * range.len());
            for face in faces[range].iter().map(|&face| face as usize) {
                each_triangle(&self.mesh, face, |corners| all.extend(vertices(face, corners)));
            }
            all
        });
        bytes(chunks.concat())
    }

    /// The point, the slot, and a bit for each edge of the triangle that is one of its polygon.
    fn corners(&self) -> Bytes {
        let (topology, slots) = (&self.mesh.topology, self.slots.labels(self.mesh.face_count()));
        self.each(|face, corners| {
            let opposite =
                |k: usize| u8::from(topology.next(face, corners[(k + 1) % 3]) == corners[(k + 2) % 3]) << k;
            let edges = f32::from((0..3).map(opposite).sum::<u8>());
            corners.map(|corner| [topology.corners()[corner] as f32, slots[face] as f32, edges])
        })
    }

    fn values<T: bytemuck::Pod + Send>(
        &self,
        attribute: &Attribute,
        encode: impl Fn(usize, DVec4) -> T + Sync + Send,
    ) -> Bytes {
        self.each(|face, corners| {
            corners.map(|corner| encode(face, attribute.at_corner(&self.mesh.topology, face, corner)))
        })
    }
}

fn identity_of(attribute: Option<&Attribute>) -> [usize; 2] {
    let values = attribute.map_or(0, |attribute| match &attribute.values {
        Values::Int(values) => address(values),
        Values::Float(values) => address(values),
        Values::Double(values) => address(values),
    });
    [values, attribute.and_then(|attribute| attribute.index.as_ref()).map_or(0, address)]
}

impl Slots {
    fn pivot(&self, slot: usize) -> DVec3 {
        match self {
            Self::Pieces(origin) => *origin,
            Self::Shapes(set) => set.pivots[slot],
        }
    }

    fn points(&self, mesh: &Mesh) -> Vec<[f32; 4]> {
        let point = |point: usize, slot: usize| {
            (mesh.positions[point] - self.pivot(slot)).as_vec3().extend(0.0).to_array()
        };
        let Self::Shapes(set) = self else { return tabulate(mesh.positions.len(), |at| point(at, 0)) };
        let mut points = vec![[0.0; 4]; mesh.positions.len()];
        for slot in 0..set.pivots.len() {
            set.faces(slot)
                .flat_map(|face| mesh.topology.face(face))
                .for_each(|&at| points[at as usize] = point(at as usize, slot));
        }
        points
    }

    /// For each slot: its faces, the diagonal of its box, and the box's centre about its pivot.
    fn measures(&self, mesh: &Mesh, slots: &Groups) -> Vec<[f32; 5]> {
        slots.map(|slot, faces| {
            let bounds = Bounds::of(faces.iter().flat_map(|&face| mesh.face_positions(face as usize)));
            let [x, y, z] = (bounds.centre() - self.pivot(slot)).to_array();
            [faces.len() as f64, bounds.size(), x, y, z].map(|value| value as f32)
        })
    }
}

#[derive(Clone)]
pub(super) struct Batch {
    pub json: Value,
    pub layout: Arc<Layout>,
    pub blobs: Vec<Arc<Blob>>,
}

impl Batch {
    pub fn new(mesh: &Mesh, slots: Slots, shelf: &Shelf) -> Self {
        let set = if let Slots::Shapes(set) = &slots { address(set) } else { 0 };
        let labels = [names::PIECE, names::MATERIAL].map(|name| identity_of(mesh.attribute(name))[0]);
        let layout = shelf.layout(vec![address(mesh.topology.corners()), labels[0], labels[1], set], || {
            Layout::new(mesh, slots.clone())
        });
        let mut blobs = Vec::new();
        let mut blob = |sort: usize, columns: &[usize], make: fn(&Layout, &Mesh, &Slots) -> Bytes| {
            let identity: Identity = [&[sort, address(&layout)], columns].concat();
            let (layout, mesh, slots) = (layout.clone(), mesh.clone(), slots.clone());
            let blob = shelf.blob(identity, move || make(&layout, &mesh, &slots));
            blobs.push(blob.clone());
            blob.number
        };
        let columns = |name: &str| mesh.attribute(name).map(|attribute| identity_of(Some(attribute)));
        let positions = [address(&mesh.positions)];
        let mut json = json!({
            "slots": layout.slots.len(),
            "points": blob(1, &positions, |_, mesh, slots| bytes(slots.points(mesh))),
            "measures": blob(2, &positions, |layout, mesh, slots| bytes(slots.measures(mesh, &layout.slots))),
            "corners": blob(3, &[], |layout, _, _| layout.corners()),
            "normals": columns(names::NORMAL).map(|columns| blob(4, &columns, normals)),
            "uvs": columns(&names::uv(0)).map(|[values, index]| blob(5, &[values, index, address(&mesh.materials)], uvs)),
            "colors": columns(&names::color(0)).map(|columns| blob(6, &columns, colors)),
        });
        let plain = Arc::new(Material::plain(""));
        let runs = layout.runs.iter().map(|&(material, triangles)| {
            json!({ "triangles": triangles, "paint": paint(mesh.materials.get(material as usize).unwrap_or(&plain), shelf, &mut blobs) })
        });
        json["runs"] = runs.collect();
        Self { json, layout, blobs }
    }
}

fn normals(layout: &Layout, mesh: &Mesh, _: &Slots) -> Bytes {
    let encode = |face, normal: DVec4| {
        let normal = if normal == DVec4::ZERO { mesh.face_normal(face).extend(0.0) } else { normal };
        normal.to_array().map(|lane| (127.0 * lane + 0.5f64.copysign(lane)) as i8)
    };
    mesh.attribute(names::NORMAL).map(|normals| layout.values(normals, encode)).unwrap_or_default()
}

fn uvs(layout: &Layout, mesh: &Mesh, _: &Slots) -> Bytes {
    flinders_io::texture_uvs(mesh)
        .map(|uvs| layout.values(&uvs, |_, uv| [uv.x as f32, uv.y as f32]))
        .unwrap_or_default()
}

fn colors(layout: &Layout, mesh: &Mesh, _: &Slots) -> Bytes {
    let encode = |_, color: DVec4| color.to_array().map(|lane| (65535.0 * lane) as u16);
    mesh.attribute(&names::color(0)).map(|colors| layout.values(colors, encode)).unwrap_or_default()
}

fn paint(material: &Material, shelf: &Shelf, blobs: &mut Vec<Arc<Blob>>) -> Value {
    let map = material.map(Slot::Color);
    let image = map
        .map(|map| map.image.clone())
        .map(|image| shelf.blob(vec![7, address(&image)], move || image.bytes.clone().into()));
    blobs.extend(image.clone());
    json!({
        "color": material.color,
        // Without its map, an emission would light up all of the surface.
        "emission": if material.map(Slot::Emission).is_some() { [0.0; 3] } else { material.emission },
        "opacity": if material.alpha == Alpha::Blend { material.opacity.min(0.999) } else { 1.0 },
        "cutoff": if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 },
        "metal": if material.map(Slot::Metal).is_some() { 0.0 } else { material.metal },
        "roughness": material.roughness,
        "image": image.map(|image| image.number),
        "wrap": map.map(|map| map.wrap).unwrap_or_default().map(|wrap| wrap as u8),
    })
}
