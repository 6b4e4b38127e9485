//! Concatenates several meshes into one.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::DVec4;

use crate::attribute::{Attribute, Domain};
use crate::mesh::Mesh;
use crate::names;
use crate::selection::{FaceSet, Selection, Selections};
use crate::topology::Topology;
use crate::values::Values;

/// A whole number for each face.
type Labels = Arc<Vec<i32>>;

impl Mesh {
    /// The meshes one after another, with the union of their attributes, selections and materials. No points
    /// are joined, and parts stay apart. Those that have a rig must have the same one.
    pub fn merge(meshes: &[Mesh]) -> Mesh {
        if let [only] = meshes {
            return only.clone();
        }
        let mut merged = merge_geometry(meshes);
        for attribute in meshes.iter().flat_map(|mesh| &mesh.attributes) {
            // These two index a list of their own mesh, so they are renumbered below.
            let is_index =
                !attribute.is_scratch && [names::PART, names::MATERIAL].contains(&attribute.name.as_str());
            if !is_index && counterpart(&merged, attribute).is_none() {
                merged.attributes.push(merge_attribute(meshes, attribute));
            }
        }
        merge_parts(meshes, &mut merged);
        merge_materials(meshes, &mut merged);
        merged.selections = merge_selections(meshes);

        if let Some(imported) = meshes.iter().find(|mesh| mesh.space.is_some()) {
            merged.space = imported.space;
            merged.is_unitless = imported.is_unitless;
        }
        merged.pivot = meshes.first().and_then(|mesh| mesh.pivot);
        merged.gap = meshes.iter().map(|mesh| mesh.gap).fold(0.0, f64::max);
        merged.true_scale = meshes.iter().find_map(|mesh| mesh.true_scale);
        for matter in meshes.iter().flat_map(|mesh| mesh.matters.iter()) {
            if !merged.matters.contains(matter) {
                Arc::make_mut(&mut merged.matters).push(*matter);
            }
        }
        merged.rig = meshes.iter().find_map(|mesh| mesh.rig.clone());
        merged.made_solid = meshes.iter().any(|mesh| mesh.made_solid);
        merged.colors_were_srgb = meshes.iter().any(|mesh| mesh.colors_were_srgb);
        // Neighbours in the list that were taken from one mesh share its objects, which must not be repeated.
        let scenes = meshes.chunk_by(|a, b| Arc::ptr_eq(&a.objects, &b.objects));
        merged.objects = Arc::new(scenes.flat_map(|run| run[0].objects.iter().cloned()).collect());
        merged
    }
}

/// The points and faces alone.
fn merge_geometry(meshes: &[Mesh]) -> Mesh {
    let mut positions = Vec::new();
    let mut corners = Vec::new();
    for mesh in meshes {
        let first_point = positions.len() as u32;
        corners.extend(mesh.topology.corners().iter().map(|point| first_point + point));
        positions.extend_from_slice(&mesh.positions);
    }
    let sizes: Vec<u32> = meshes.iter().flat_map(|mesh| mesh.topology.sizes()).collect();
    Mesh::new(positions, Topology::polygons(sizes.iter().copied(), corners))
}

/// The attribute of `mesh` that has the name of `attribute`.
fn counterpart<'a>(mesh: &'a Mesh, attribute: &Attribute) -> Option<&'a Attribute> {
    mesh.attributes.iter().find(|own| own.has_name_of(attribute))
}

/// The rows of a merged attribute's table that come from one mesh.
struct Section<'a> {
    first_row: usize,
    /// Without one, the rows hold the value that stands for a missing one.
    source: Option<&'a Attribute>,
}

/// The attribute named as `first`, over all the meshes. Where they disagree, it takes the form that holds all: on
/// corners, the greatest width, and doubles.
fn merge_attribute(meshes: &[Mesh], first: &Attribute) -> Attribute {
    let sources = || meshes.iter().filter_map(|mesh| counterpart(mesh, first));
    let domain =
        if sources().all(|source| source.domain == first.domain) { first.domain } else { Domain::Corner };
    let width = sources().map(|source| source.width).max().unwrap_or(first.width);
    let is_one_type = sources().all(|source| source.values.has_type_of(&first.values));
    let value_type = if is_one_type { first.values.clone() } else { Values::Double(Arc::default()) };

    let mut sections = Vec::with_capacity(meshes.len());
    let mut corner_rows = Vec::new();
    let mut row_count = 0;
    for mesh in meshes {
        let source = counterpart(mesh, first);
        let first_row = row_count;
        sections.push(Section { first_row, source });
        match (source, domain) {
            (Some(source), Domain::Corner) => {
                if let Some(rows) = source.on_corners(&mesh.topology).index {
                    corner_rows.extend(rows.iter().map(|row| first_row as u32 + row));
                }
                row_count += source.row_count();
            }
            (None, Domain::Corner) => {
                // All the corners of this mesh share one row.
                corner_rows.resize(corner_rows.len() + mesh.count(domain), first_row as u32);
                row_count += 1;
            }
            (Some(source), Domain::Point | Domain::Face) => row_count += source.row_count(),
            (None, Domain::Point | Domain::Face) => row_count += mesh.count(domain),
        }
    }
    let values = value_type.like(row_count, width, |row| {
        let section = &sections[sections.partition_point(|section| section.first_row <= row) - 1];
        match section.source {
            Some(source) => source.row(row - section.first_row),
            None => DVec4::splat(first.meaning.missing()),
        }
    });
    let index = (domain == Domain::Corner).then(|| Arc::new(corner_rows));
    Attribute { domain, width, values, index, ..first.clone() }
}

/// One column of labels for all the meshes. `labels_of` and `relabel` take the index of a mesh. A face that has −1,
/// or whose mesh has no column, gets −1.
fn merge_labels<'a>(
    meshes: &'a [Mesh],
    labels_of: impl Fn(usize) -> Option<&'a Labels>,
    relabel: impl Fn(usize, i32) -> i32,
) -> Labels {
    let mut merged = Vec::new();
    for (index, mesh) in meshes.iter().enumerate() {
        match labels_of(index) {
            Some(labels) => {
                merged.extend(labels.iter().map(|&label| if label < 0 { -1 } else { relabel(index, label) }));
            }
            None => merged.resize(merged.len() + mesh.face_count(), -1),
        }
    }
    Arc::new(merged)
}

/// The meshes' lists of names, one after another.
struct MergedNames {
    names: Vec<String>,
    /// Where each mesh's list starts.
    starts: Vec<i32>,
}

impl MergedNames {
    fn new<'a>(lists: impl Iterator<Item = &'a [String]>) -> Self {
        let mut merged = Self { names: Vec::new(), starts: Vec::new() };
        for list in lists {
            merged.starts.push(merged.names.len() as i32);
            merged.names.extend_from_slice(list);
        }
        merged
    }
}

fn merge_parts(meshes: &[Mesh], merged: &mut Mesh) {
    let parts = MergedNames::new(meshes.iter().map(|mesh| mesh.parts.as_slice()));
    if !parts.names.is_empty() {
        let labels = merge_labels(
            meshes,
            |mesh| meshes[mesh].labels(names::PART),
            |mesh, part| parts.starts[mesh] + part,
        );
        merged.set_parts(parts.names, labels);
    }
}

/// A material that several meshes share is listed once.
fn merge_materials(meshes: &[Mesh], merged: &mut Mesh) {
    let mut index_by_address = HashMap::new();
    let mut new_indices = Vec::with_capacity(meshes.len());
    for mesh in meshes {
        let mut indices = Vec::with_capacity(mesh.materials.len());
        for material in mesh.materials.iter() {
            let entry = index_by_address.entry(Arc::as_ptr(material));
            indices.push(*entry.or_insert_with(|| merged.add_material(material.clone())));
        }
        new_indices.push(indices);
    }
    if !merged.materials.is_empty() {
        let labels = merge_labels(
            meshes,
            |mesh| meshes[mesh].labels(names::MATERIAL),
            |mesh, material| new_indices[mesh][material as usize],
        );
        merged.set_attribute(Attribute::labels(names::MATERIAL, labels));
    }
}

/// The parts of a `Selection::Listed`.
#[derive(Clone, Copy)]
struct ListedFamily<'a> {
    names: &'a [String],
    labels: &'a Labels,
}

/// Lone selections are joined by their name, and numbered families by their prefix. Listed families are joined by
/// their order: the first of each mesh, then the second.
fn merge_selections(meshes: &[Mesh]) -> Selections {
    let face_count = meshes.iter().map(Mesh::face_count).sum();
    let mut lone = BTreeMap::<&str, FaceSet>::new();
    let mut numbered = BTreeMap::<&str, Vec<Option<&Labels>>>::new();
    let mut listed = Vec::<Vec<Option<ListedFamily>>>::new();
    let mut first_face = 0;
    for (index, mesh) in meshes.iter().enumerate() {
        let mut listed_count = 0;
        for selection in mesh.selections.entries() {
            match selection {
                Selection::One { name, faces } => {
                    let merged = lone.entry(name).or_insert_with(|| FaceSet::with_capacity(face_count));
                    merged.extend(faces.ones().map(|face| first_face + face));
                }
                Selection::Numbered { prefix, labels } => {
                    let of_meshes = numbered.entry(prefix).or_insert_with(|| vec![None; meshes.len()]);
                    of_meshes[index] = Some(labels);
                }
                Selection::Listed { names, labels } => {
                    if listed.len() == listed_count {
                        listed.push(vec![None; meshes.len()]);
                    }
                    listed[listed_count][index] = Some(ListedFamily { names, labels });
                    listed_count += 1;
                }
            }
        }
        first_face += mesh.face_count();
    }

    let mut entries = Vec::new();
    for (name, faces) in lone {
        entries.push(Selection::One { name: name.into(), faces: Arc::new(faces) });
    }
    for (prefix, of_meshes) in numbered {
        let labels = merge_labels(meshes, |mesh| of_meshes[mesh], |_, label| label);
        entries.push(Selection::Numbered { prefix: prefix.into(), labels });
    }
    for of_meshes in listed {
        entries.push(merge_listed(meshes, &of_meshes));
    }
    Selections(entries)
}

/// `families` holds one family, or none, of each mesh.
fn merge_listed<'a>(meshes: &'a [Mesh], families: &[Option<ListedFamily<'a>>]) -> Selection {
    let lists = families.iter().map(|family| family.map(|family| family.names).unwrap_or_default());
    let MergedNames { names, starts } = MergedNames::new(lists);
    let labels =
        merge_labels(meshes, |mesh| Some(families[mesh]?.labels), |mesh, label| starts[mesh] + label);
    Selection::Listed { names: Arc::new(names), labels }
}
