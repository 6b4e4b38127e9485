//! The order in which a mesh's triangles go to the graphics card, and the slot of each face.
//!
//! Triangles are sorted by material, so that each material is one draw call. Each triangle has three vertices of its
//! own, and every blob of vertices lists them in this one order.

use std::sync::Arc;

use axum::body::Bytes;
use flinders_geom::{Groups, each_triangle};
use flinders_job::{Context, Result};
use flinders_mesh::{Attribute, Mesh, Shapes, by_chunks, names};
use glam::{DVec3, DVec4};

use super::shared::{Address, AttributeAddress, into_bytes};

/// The label of a face that has no piece, or no material.
const NO_LABEL: i32 = -1;

/// How a mesh's faces are grouped into slots, each of which moves as one.
#[derive(Clone)]
pub(super) enum Slots {
    /// A slot for each piece. All have their pivot at `origin`.
    Pieces { origin: DVec3 },
    /// A slot for each shape of a set, with the shape's own pivot.
    Shapes(Arc<Shapes>),
}

impl Slots {
    pub fn pivot(&self, slot: usize) -> DVec3 {
        match self {
            Self::Pieces { origin } => *origin,
            Self::Shapes(set) => set.pivots[slot],
        }
    }
}

/// What a layout is made from. The positions are no part of it, so a mesh that has only moved keeps its layout.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LayoutKey {
    corners: Address,
    pieces: Option<Address>,
    materials: Option<Address>,
    shapes: Option<Address>,
}

impl LayoutKey {
    pub fn of(mesh: &Mesh, slots: &Slots) -> Self {
        let labels =
            |name: &str| mesh.attribute(name).map(|attribute| AttributeAddress::of(attribute).values);
        let shapes = match slots {
            Slots::Pieces { .. } => None,
            Slots::Shapes(set) => Some(Address::of(set)),
        };
        Self {
            corners: Address::of(mesh.topology.corners()),
            pieces: labels(names::PIECE),
            materials: labels(names::MATERIAL),
            shapes,
        }
    }
}

/// Consecutive triangles with one material.
pub(super) struct MaterialRun {
    pub material: i32,
    pub triangles: usize,
}

pub(super) struct Layout {
    mesh: Mesh,
    pub faces_by_slot: Groups,
    /// The number of each slot's piece. It is empty if the slots are shapes.
    pub pieces: Vec<i32>,
    faces_by_material: Groups,
    pub runs: Vec<MaterialRun>,
    /// This keeps the set of shapes alive, whose address is in the key.
    _slots: Slots,
}

/// The faces with each value of the attribute `name`, and those values.
fn group_faces(mesh: &Mesh, name: &str) -> (Groups, Vec<i32>) {
    match mesh.labels(name) {
        Some(labels) => Groups::by_label(labels),
        None => Groups::by_label(&vec![NO_LABEL; mesh.face_count()]),
    }
}

impl Layout {
    pub fn new(mesh: &Mesh, slots: Slots, context: &Context) -> Result<Self> {
        context.check()?;
        let (faces_by_slot, pieces) = match &slots {
            Slots::Pieces { .. } => group_faces(mesh, names::PIECE),
            Slots::Shapes(set) => (Groups::runs(set.offsets.clone()), Vec::new()),
        };
        context.check()?;
        let (faces_by_material, materials) = group_faces(mesh, names::MATERIAL);
        context.check()?;
        let triangles_of = |face: &u32| mesh.topology.range(*face as usize).len() - 2;
        let counts = faces_by_material.map(|_, faces| faces.iter().map(triangles_of).sum());
        let runs = std::iter::zip(materials, counts)
            .map(|(material, triangles)| MaterialRun { material, triangles })
            .collect();
        Ok(Self { mesh: mesh.clone(), faces_by_slot, pieces, faces_by_material, runs, _slots: slots })
    }

    /// A blob of vertices. `vertices_of` is given each triangle's face and corners.
    fn vertices<T: bytemuck::Pod + Send>(
        &self,
        vertices_of: impl Fn(usize, [usize; 3]) -> [T; 3] + Sync + Send,
        context: &Context,
    ) -> Result<Bytes> {
        let faces = &self.faces_by_material.items;
        let chunks = by_chunks(faces.len(), |range| {
            context.check()?;
            let mut vertices = Vec::with_capacity(3 * range.len());
            for &face in &faces[range] {
                let face = face as usize;
                each_triangle(&self.mesh, face, |corners| vertices.extend(vertices_of(face, corners)));
            }
            Ok(vertices)
        });
        let chunks: Vec<Vec<T>> = chunks.into_iter().collect::<Result<_>>()?;
        Ok(into_bytes(chunks.concat()))
    }

    /// For each vertex: the number of its point, that of its slot, and its triangle's [`edge_mask`](Self::edge_mask).
    pub fn corners(&self, context: &Context) -> Result<Bytes> {
        let point_of_corner = self.mesh.topology.corners();
        let slot_of_face = self.faces_by_slot.labels(self.mesh.face_count());
        let vertices_of = |face: usize, corners: [usize; 3]| {
            let slot = slot_of_face[face] as f32;
            let edges = f32::from(self.edge_mask(face, corners));
            corners.map(|corner| [point_of_corner[corner] as f32, slot, edges])
        };
        self.vertices(vertices_of, context)
    }

    /// Bit `k` is set if the triangle's edge opposite its corner `k` is an edge of the polygon, and not a diagonal.
    /// The wireframe draws only those.
    fn edge_mask(&self, face: usize, corners: [usize; 3]) -> u8 {
        let mut mask = 0;
        for k in 0..3 {
            let start = corners[(k + 1) % 3];
            let end = corners[(k + 2) % 3];
            mask |= u8::from(self.mesh.topology.next(face, start) == end) << k;
        }
        mask
    }

    /// An attribute at each vertex. `encode` is given the face and the value.
    pub fn attribute<T: bytemuck::Pod + Send>(
        &self,
        attribute: &Attribute,
        encode: impl Fn(usize, DVec4) -> T + Sync + Send,
        context: &Context,
    ) -> Result<Bytes> {
        let topology = &self.mesh.topology;
        let vertices_of = |face: usize, corners: [usize; 3]| {
            corners.map(|corner| encode(face, attribute.at_corner(topology, face, corner)))
        };
        self.vertices(vertices_of, context)
    }
}
