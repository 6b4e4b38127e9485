//! Writes polygons as a Geometry object, with its layers of normals, UVs, colours and materials.

use flinders_mesh::Mesh;
use flinders_value::srgb_from_linear;
use glam::{DVec3, DVec4};

use super::document::{Id, Node, NodeKind, Section};
use super::material::MeshMaterials;
use super::record::Records;
use super::record::Value::{Doubles, Int, Ints, Text};
use crate::Exporter;
use crate::extras::Engine;
use crate::polygon_lists::{Layers, PolygonLists};
use crate::scene::Winding;
use crate::vertices::Channel;

/// The geometry of one shape, and the materials that a node which shows it must have.
#[derive(Clone)]
pub(super) struct Geometry {
    pub id: Id,
    materials: Vec<Id>,
}

impl Geometry {
    /// Adds `polygons`, with `pivot` as their origin.
    pub fn add(
        name: &str,
        polygons: &PolygonLists,
        pivot: DVec3,
        materials: &MeshMaterials,
        section: &mut Section,
    ) -> Self {
        let (used, slot_of_face) = polygons.materials();
        let materials = if used == [-1] {
            Vec::new()
        } else {
            used.iter().map(|&label| materials.id_of(label)).collect()
        };
        let id = section.add(["Geometry", "Geometry", "Mesh"], name, |geometry| {
            geometry.add("GeometryVersion", &[Int(124)]);
            let coordinates: Vec<f64> =
                polygons.positions().flat_map(|point| (point - pivot).to_array()).collect();
            geometry.add("Vertices", &[Doubles(&coordinates)]);
            geometry.add("PolygonVertexIndex", &[Ints(&with_face_ends(polygons))]);
            add_layers(polygons, (!materials.is_empty()).then_some(&slot_of_face), geometry);
        });
        Self { id, materials }
    }

    pub fn show_on(&self, node: Id, section: &mut Section) {
        for &part in [self.id].iter().chain(&self.materials) {
            section.connect(part, node);
        }
    }
}

/// The point of each corner. That of a face's last corner has its bits inverted.
fn with_face_ends(polygons: &PolygonLists) -> Vec<i32> {
    let mut points: Vec<i32> = bytemuck::cast_slice(&polygons.point_of_corner).to_vec();
    let mut end = 0;
    for size in polygons.sizes() {
        end += size;
        points[end - 1] = !points[end - 1];
    }
    points
}

/// The names of a layer element's record, of its table and of the index into that.
type ElementNames = [&'static str; 3];
const NORMALS: ElementNames = ["LayerElementNormal", "Normals", "NormalsIndex"];
const UVS: ElementNames = ["LayerElementUV", "UV", "UVIndex"];
const COLORS: ElementNames = ["LayerElementColor", "Colors", "ColorIndex"];
const MATERIALS: &str = "LayerElementMaterial";

fn add_layers(polygons: &PolygonLists, slot_of_face: Option<&Vec<i32>>, geometry: &mut Records) {
    let Layers { uv_sets, color_sets, .. } = polygons.layers;
    let (normals, table) = polygons.normals();
    let normals: Vec<f64> = normals.iter().flat_map(DVec3::to_array).collect();
    add_element(NORMALS, 0, "", &normals, &table.index, geometry);
    // V runs down in a mesh, and up in FBX.
    add_sets(UVS, uv_sets, |uv| [uv.x, 1.0 - uv.y], polygons, geometry);
    let in_srgb = |color: DVec4| color.truncate().map(srgb_from_linear).extend(color.w).to_array();
    add_sets(COLORS, color_sets, in_srgb, polygons, geometry);
    if let Some(slots) = slot_of_face {
        geometry.nest(MATERIALS, &[Int(0)], |element| {
            add_mapping("", "ByPolygon", element);
            element.add("Materials", &[Ints(slots)]);
        });
    }

    // Layer N lists the Nth element of each kind.
    let counts = [
        (NORMALS[0], 1),
        (MATERIALS, usize::from(slot_of_face.is_some())),
        (UVS[0], uv_sets.len()),
        (COLORS[0], color_sets.len()),
    ];
    for index in 0..uv_sets.len().max(color_sets.len()).max(1) {
        geometry.nest("Layer", &[Int(index as i32)], |layer| {
            layer.add("Version", &[Int(100)]);
            for (kind, _) in counts.iter().filter(|(_, count)| index < *count) {
                layer.nest("LayerElement", &[], |element| {
                    element.add("Type", &[Text(kind)]);
                    element.add("TypedIndex", &[Int(index as i32)]);
                });
            }
        });
    }
}

fn add_sets<const WIDTH: usize>(
    names: ElementNames,
    sets: &[Channel],
    convert: impl Fn(DVec4) -> [f64; WIDTH],
    polygons: &PolygonLists,
    geometry: &mut Records,
) {
    for (set, channel) in sets.iter().enumerate() {
        let table = polygons.table(channel);
        let values = table.corners.iter().flat_map(|&corner| convert(channel.attribute.get(corner as usize)));
        add_element(names, set, &channel.attribute.name, &values.collect::<Vec<_>>(), &table.index, geometry);
    }
}

fn add_element(
    names: ElementNames,
    set: usize,
    name: &str,
    values: &[f64],
    index: &[u32],
    geometry: &mut Records,
) {
    let [record, table_name, index_name] = names;
    geometry.nest(record, &[Int(set as i32)], |element| {
        add_mapping(name, "ByPolygonVertex", element);
        element.add(table_name, &[Doubles(values)]);
        element.add(index_name, &[Ints(bytemuck::cast_slice(index))]);
    });
}

fn add_mapping(name: &str, mapping: &str, element: &mut Records) {
    element.add("Version", &[Int(101)]);
    element.add("Name", &[Text(name)]);
    element.add("MappingInformationType", &[Text(mapping)]);
    element.add("ReferenceInformationType", &[Text("IndexToDirect")]);
}

pub(super) fn all_faces(mesh: &Mesh) -> Vec<u32> {
    (0..mesh.face_count() as u32).collect()
}

/// Adds a child for each collider of the `node` that has this `name`.
pub(super) fn add_colliders(name: &str, node: Id, exporter: &Exporter, section: &mut Section) {
    let (Some(colliders), Some(extras)) = (&exporter.options.colliders, exporter.extras.get(name)) else {
        return;
    };
    for (index, hull) in extras.colliders.iter().enumerate() {
        let name = colliders.engine.unwrap_or(Engine::Unreal).collider_name(name, index);
        let layers = Layers::new(hull);
        let faces = all_faces(hull);
        let polygons = PolygonLists::new(&layers, &faces, Winding::Counterclockwise);
        let child = section.add_node(&Node::new(&name, NodeKind::Mesh, node));
        Geometry::add(&name, &polygons, DVec3::ZERO, &MeshMaterials::NONE, section).show_on(child, section);
    }
}
