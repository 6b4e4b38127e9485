//! Some faces of a mesh as the lists that FBX and Alembic hold: points of their own, and a table with an index for each
//! value on the corners.

use flinders_mesh::{Attribute, Meaning, Mesh, names};
use glam::DVec3;

use crate::scene::Winding;
use crate::vertices::{Channel, vertices};

/// The attributes of a mesh that those formats have a place for, prepared once for any sets of its faces.
pub(crate) struct Layers<'a> {
    pub mesh: &'a Mesh,
    normals: Option<Channel>,
    pub uv_sets: Vec<Channel>,
    pub color_sets: Vec<Channel>,
}

impl<'a> Layers<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let channel = |name: String| Some(Channel::new(mesh, mesh.attribute(&name)?));
        Self {
            mesh,
            normals: channel(names::NORMAL.to_owned()),
            uv_sets: (0..).map_while(|set| channel(names::uv(set))).collect(),
            color_sets: (0..).map_while(|set| channel(names::color(set))).collect(),
        }
    }

    pub fn holds(attribute: &Attribute) -> bool {
        matches!(attribute.meaning, Meaning::Normal | Meaning::Uv | Meaning::Color)
            || attribute.name == names::REST_POINT
    }
}

/// The distinct values of one attribute.
pub(crate) struct Table {
    /// For each row, a corner of the mesh that has its value.
    pub corners: Vec<u32>,
    /// For each corner of the polygons, its row.
    pub index: Vec<u32>,
}

pub(crate) struct PolygonLists<'a> {
    pub layers: &'a Layers<'a>,
    pub faces: &'a [u32],
    /// The mesh's corner for each of theirs.
    corners: Vec<u32>,
    /// The mesh's point for each of theirs.
    pub points: Vec<u32>,
    pub point_of_corner: Vec<u32>,
}

impl<'a> PolygonLists<'a> {
    pub fn new(layers: &'a Layers<'a>, faces: &'a [u32], winding: Winding) -> Self {
        let topology = &layers.mesh.topology;
        let mut corners = Vec::with_capacity(3 * faces.len());
        for &face in faces {
            let own = topology.range(face as usize).map(|corner| corner as u32);
            match winding {
                Winding::Counterclockwise => corners.extend(own),
                Winding::Clockwise => corners.extend(own.rev()),
            }
        }
        let (point_of_corner, firsts) = vertices(layers.mesh, &[], corners.len(), |entry| corners[entry]);
        let points = firsts.iter().map(|&corner| topology.corners()[corner as usize]).collect();
        Self { layers, faces, corners, points, point_of_corner }
    }

    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.faces.iter().map(|&face| self.layers.mesh.topology.range(face as usize).len())
    }

    pub fn positions(&self) -> impl Iterator<Item = DVec3> {
        self.points.iter().map(|&point| self.layers.mesh.positions[point as usize])
    }

    /// Corners share a row only if they also share their point.
    pub fn table(&self, channel: &Channel) -> Table {
        let (index, corners) =
            vertices(self.layers.mesh, &[channel], self.corners.len(), |entry| self.corners[entry]);
        Table { corners, index }
    }

    /// The normals, and their table. Without any, readers would smooth the faces, so each face gets a row of its own.
    pub fn normals(&self) -> (Vec<DVec3>, Table) {
        if let Some(channel) = &self.layers.normals {
            let table = self.table(channel);
            let values =
                table.corners.iter().map(|&corner| channel.attribute.get(corner as usize).truncate());
            return (values.collect(), table);
        }
        let mesh = self.layers.mesh;
        let faces = || self.faces.iter().map(|&face| face as usize);
        let table = Table {
            corners: faces().map(|face| mesh.topology.start(face) as u32).collect(),
            index: self.sizes().zip(0..).flat_map(|(size, row)| std::iter::repeat_n(row, size)).collect(),
        };
        (faces().map(|face| mesh.face_normal(face).normalize_or(DVec3::Y)).collect(), table)
    }

    /// The materials that the faces have, as indices into the mesh's or −1, and which of those each face has.
    pub fn materials(&self) -> (Vec<i32>, Vec<i32>) {
        let labels = self.layers.mesh.labels(names::MATERIAL);
        let label_of = |&face: &u32| labels.map_or(-1, |labels| labels[face as usize]);
        let mut used: Vec<i32> = self.faces.iter().map(label_of).collect();
        used.sort_unstable();
        used.dedup();
        let slots = self
            .faces
            .iter()
            .map(|face| used.partition_point(|&label| label < label_of(face)) as i32)
            .collect();
        (used, slots)
    }
}
