//! The objects of AbcGeom: transforms, polygon meshes with their face sets, and points.

use flinders_mesh::{Bounds, Mesh, names};
use glam::{DAffine3, DMat4, DVec3};

use super::archive::{Object, Property};
use crate::Exporter;
use crate::extras::Extras;
use crate::polygon_lists::{Layers, PolygonLists, Table};

/// The metadata of a schema's property, and that of an object which has it.
macro_rules! schema {
    ($title:literal, $property:literal $(, $base:literal)?) => {
        Schema {
            property: $property,
            metadata: concat!("schema=", $title $(, ";schemaBaseType=", $base)?),
            object_metadata: concat!("schema=", $title $(, ";schemaBaseType=", $base)?, ";schemaObjTitle=", $title, ":", $property),
        }
    };
}

/// The metadata of a geometry parameter: what it has a value for, what that means, and its type.
macro_rules! parameter {
    ($scope:literal, $meaning:literal, $extent:literal, $type:literal) => {
        concat!(
            "arrayExtent=1;geoScope=",
            $scope,
            ";interpretation=",
            $meaning,
            ";isGeomParam=true;podExtent=",
            $extent,
            ";podName=",
            $type
        )
    };
}

struct Schema {
    property: &'static str,
    metadata: &'static str,
    object_metadata: &'static str,
}

const XFORM: Schema = schema!("AbcGeom_Xform_v3", ".xform");
const POLY_MESH: Schema = schema!("AbcGeom_PolyMesh_v1", ".geom", "AbcGeom_GeomBase_v1");
const FACE_SET: Schema = schema!("AbcGeom_FaceSet_v1", ".faceset", "AbcGeom_GeomBase_v1");
const POINTS: Schema = schema!("AbcGeom_Points_v1", ".geom", "AbcGeom_GeomBase_v1");

const NORMALS: &str = parameter!("fvr", "normal", 3, "float32_t");
const UVS: &str = parameter!("fvr", "vector", 2, "float32_t");
const COLORS: &str = parameter!("fvr", "rgba", 4, "float32_t");
const FACE_LABELS: &str = parameter!("uni", "", 1, "int32_t");
const POINT_NUMBERS: &str = parameter!("var", "", 1, "float32_t");
const POINT_COLORS: &str = parameter!("var", "rgb", 3, "float32_t");

impl Schema {
    fn object(&self, name: String, properties: Vec<Property>, children: Vec<Object>) -> Object {
        let properties = vec![Property::compound(self.property, self.metadata, properties)];
        Object { name, metadata: self.object_metadata, properties, children }
    }
}

fn floats(vectors: impl IntoIterator<Item = DVec3>) -> Vec<[f32; 3]> {
    vectors.into_iter().map(|vector| vector.as_vec3().to_array()).collect()
}

fn singles<T>(values: impl IntoIterator<Item = T>) -> Vec<[T; 1]> {
    values.into_iter().map(|value| [value]).collect()
}

/// Shows and hides `object` and its children, by a sample for each frame.
pub(super) fn set_visibility(object: &mut Object, is_visible: &[bool]) {
    if is_visible.contains(&false) {
        // What shows defers to its parent, which is −1.
        let samples = || is_visible.iter().map(|&shows| [-i8::from(shows)]);
        for own in
            object.children.iter_mut().map(|child| &mut child.properties).chain([&mut object.properties])
        {
            own.push(Property::scalar("visible", "", samples()));
        }
    }
}

/// A transform with a matrix for each frame.
pub(super) fn xform(
    name: String,
    matrices: &[DAffine3],
    extras: Option<&Extras>,
    children: Vec<Object>,
) -> Object {
    const MATRIX_OP: u8 = 0x30;
    let cells = |matrix: &DAffine3| DMat4::from(*matrix).to_cols_array();
    let mut properties = vec![
        Property::always_true(".inherits", matrices.len()),
        Property::scalar(".ops", "", [[MATRIX_OP]]).repeated(matrices.len()),
        Property::scalar(".vals", "", matrices.iter().map(cells)),
        Property::always_true("isNotConstantIdentity", 1),
    ];
    if matrices.iter().any(|matrix| *matrix != matrices[0]) {
        properties.push(Property::array(".animChans", "", [singles(0..16u32)]));
    }
    if let Some(extras) = extras {
        let mut own: Vec<Property> =
            extras.numbers().map(|(name, value)| Property::scalar(name, "", [[value]])).collect();
        if !extras.neighbours.is_empty() {
            own.push(Property::array(
                "neighbours",
                "",
                [singles(extras.neighbours.iter().map(|own| own.id as i32))],
            ));
            own.push(Property::array(
                "shared_areas",
                "",
                [singles(extras.neighbours.iter().map(|own| own.shared_area))],
            ));
        }
        properties.push(Property::compound(".userProperties", "", own));
    }
    XFORM.object(name, properties, children)
}

/// The points of a mesh in one frame, and the rows of its table of normals.
pub(super) struct Shape {
    pub points: Vec<DVec3>,
    pub normals: Vec<DVec3>,
}

/// Records as lost what Alembic has no place for.
pub(super) fn lose_unwritable(mesh: &Mesh, exporter: &mut Exporter) {
    let is_label = |name: &str| [names::PIECE, names::CLUSTER].contains(&name);
    exporter.lose_attributes(mesh, |attribute| Layers::holds(attribute) || is_label(&attribute.name));
    if !mesh.materials.is_empty() {
        exporter.lost.add("materials (their names are kept)");
    }
}

/// A mesh with one of `shapes` for each frame, or with only one. `polygons` are wound clockwise.
pub(super) fn poly_mesh(name: String, polygons: &PolygonLists, normals: &Table, shapes: &[&Shape]) -> Object {
    let Layers { mesh, uv_sets, color_sets, .. } = polygons.layers;
    let count = shapes.len();
    let mut properties = vec![
        bounds(shapes.iter().map(|shape| Bounds::of(shape.points.iter().copied()))),
        Property::array(
            "P",
            "geoScope=vtx;interpretation=point",
            shapes.iter().map(|shape| floats(shape.points.iter().copied())),
        ),
        Property::array(
            ".faceIndices",
            "",
            [singles(polygons.point_of_corner.iter().map(|&point| point as i32))],
        )
        .repeated(count),
        Property::array(".faceCounts", "", [singles(polygons.sizes().map(|size| size as i32))])
            .repeated(count),
        indexed(
            "N",
            NORMALS,
            normals,
            count,
            Property::array(
                ".vals",
                NORMALS,
                shapes.iter().map(|shape| floats(shape.normals.iter().copied())),
            ),
        ),
    ];
    let mut others = Vec::new();
    for (set, channel) in uv_sets.iter().enumerate() {
        let table = polygons.table(channel);
        // V runs down in a mesh, and up in Alembic.
        let uvs = table
            .corners
            .iter()
            .map(|&corner| channel.attribute.get(corner as usize))
            .map(|uv| [uv.x as f32, (1.0 - uv.y) as f32]);
        let values = Property::array(".vals", UVS, [uvs.collect::<Vec<_>>()]);
        let owner = if set == 0 { &mut properties } else { &mut others };
        owner.push(indexed(&channel.attribute.name, UVS, &table, 1, values));
    }
    for channel in color_sets {
        let table = polygons.table(channel);
        let colors =
            table.corners.iter().map(|&corner| channel.attribute.get(corner as usize).as_vec4().to_array());
        let values = Property::array(".vals", COLORS, [colors.collect::<Vec<_>>()]);
        // Houdini knows colours by this name.
        others.push(indexed(&channel.attribute.name.replacen("color", "Cd", 1), COLORS, &table, 1, values));
    }
    for name in [names::PIECE, names::CLUSTER] {
        if let Some(labels) = mesh.labels(name) {
            others.push(Property::array(
                name,
                FACE_LABELS,
                [singles(polygons.faces.iter().map(|&face| labels[face as usize]))],
            ));
        }
    }
    if !others.is_empty() {
        properties.push(Property::compound(".arbGeomParams", "", others));
    }
    POLY_MESH.object(name, properties, face_sets(polygons))
}

fn bounds(boxes: impl Iterator<Item = Bounds>) -> Property {
    let corners = |Bounds { min, max }| [min.x, min.y, min.z, max.x, max.y, max.z];
    Property::scalar(".selfBnds", "interpretation=box", boxes.map(corners))
}

/// A parameter whose `values` have `count` samples, and are the rows of `table`.
fn indexed(name: &str, metadata: &'static str, table: &Table, count: usize, values: Property) -> Property {
    let index = Property::array(".indices", "", [singles(table.index.iter().copied())]).repeated(count);
    Property::compound(name, metadata, vec![values, index])
}

/// A face set for each material, with its name.
fn face_sets(polygons: &PolygonLists) -> Vec<Object> {
    let (used, slot_of_face) = polygons.materials();
    let face_set = |(label, slot): (i32, i32)| {
        let material = polygons.layers.mesh.materials.get(label as usize)?;
        let faces = (0..).zip(&slot_of_face).filter(|&(_, &own)| own == slot).map(|(face, _): (i32, _)| face);
        let properties =
            vec![bounds([Bounds::EMPTY].into_iter()), Property::array(".faces", "", [singles(faces)])];
        Some(FACE_SET.object(material.name.clone(), properties, Vec::new()))
    };
    used.into_iter().zip(0..).filter_map(face_set).collect()
}

/// A puff of dust in one frame.
#[derive(Clone, Copy)]
pub(super) struct Mote {
    pub id: u64,
    pub position: DVec3,
    pub velocity: DVec3,
    pub width: f32,
    pub opacity: f32,
    pub color: DVec3,
}

/// Points, with a list of those that show for each frame.
pub(super) fn points(name: String, frames: &[Vec<Mote>]) -> Object {
    let vectors = |of: fn(&Mote) -> DVec3| frames.iter().map(move |motes| floats(motes.iter().map(of)));
    let numbers = |of: fn(&Mote) -> f32| frames.iter().map(move |motes| singles(motes.iter().map(of)));
    let others = vec![
        Property::array("Alpha", POINT_NUMBERS, numbers(|mote| mote.opacity)),
        Property::array("Cd", POINT_COLORS, vectors(|mote| mote.color)),
    ];
    let properties = vec![
        bounds(frames.iter().map(|motes| Bounds::of(motes.iter().map(|mote| mote.position)))),
        Property::array("P", "geoScope=var;interpretation=point", vectors(|mote| mote.position)),
        Property::array(
            ".pointIds",
            "geoScope=var",
            frames.iter().map(|motes| singles(motes.iter().map(|mote| mote.id))),
        ),
        Property::array(".velocities", "interpretation=vector", vectors(|mote| mote.velocity)),
        Property::array(".widths", POINT_NUMBERS, numbers(|mote| mote.width)),
        Property::compound(".arbGeomParams", "", others),
    ];
    POINTS.object(name, properties, Vec::new())
}
