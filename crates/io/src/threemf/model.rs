//! What one model file of a 3MF archive holds, as it is written there.

use std::collections::BTreeMap;

use flinders_mesh::Wrap;
use glam::{DAffine3, DVec3};

/// The ID of an object or of another resource. It is unique within its model file.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ResourceId(pub u32);

impl ResourceId {
    /// The property group of a triangle that has none. It saves the space of an `Option` in each triangle.
    pub const NONE: Self = Self(u32::MAX);
    /// That of a triangle which a slicer has painted. Its indices are its filament.
    pub const PAINT: Self = Self(u32::MAX - 1);
}

impl std::fmt::Display for ResourceId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

/// Red, green and blue in sRGB, and alpha, each from 0 to 1.
pub(super) type Srgba = [f64; 4];

#[derive(Default)]
pub(super) struct Model {
    /// In metres.
    pub unit: Option<f64>,
    pub objects: BTreeMap<ResourceId, Object>,
    pub resources: BTreeMap<ResourceId, Resource>,
    /// The objects that are to be built.
    pub build_items: Vec<Placement>,
    pub has_beam_lattice: bool,
    pub has_split_paint: bool,
}

/// A build item or a component: an object, and where it goes.
pub(super) struct Placement {
    pub object: ResourceId,
    /// The model file that holds the object, if it is another.
    pub path: Option<String>,
    pub matrix: DAffine3,
}

/// A mesh, other objects, or both.
#[derive(Default)]
pub(super) struct Object {
    pub name: Option<String>,
    pub points: Vec<DVec3>,
    /// Three valid indices of points for each triangle.
    pub corners: Vec<u32>,
    pub triangle_properties: Vec<TriangleProperties>,
    pub components: Vec<Placement>,
}

/// The material, the colours or the UVs of a triangle.
#[derive(Clone, Copy)]
pub(super) struct TriangleProperties {
    pub group: ResourceId,
    /// For each corner, an index into the group. They have not been checked.
    pub indices: [u32; 3],
}

/// A group of properties for triangles to index, or a texture.
pub(super) enum Resource {
    BaseMaterials(Vec<BaseMaterial>),
    Colors(Vec<Srgba>),
    Texture {
        path: String,
        wrap: [Wrap; 2],
    },
    Uvs {
        texture: ResourceId,
        uvs: Vec<[f32; 2]>,
    },
    /// A mix of other groups, which is not read.
    Mixed,
}

pub(super) struct BaseMaterial {
    pub name: String,
    pub color: Srgba,
}
