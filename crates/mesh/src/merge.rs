//! Several meshes as one.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::DVec4;

use crate::{Attribute, Domain, FaceSet, Material, Mesh, Selection, Selections, Topology, Values, names};

impl Mesh {
    /// The meshes one after another, with the union of their attributes, selections and materials. No points
    /// are joined, and parts stay apart.
    pub fn merge(meshes: &[Mesh]) -> Mesh {
        if let [only] = meshes {
            return only.clone();
        }
        let (mut positions, mut corners) = (Vec::new(), Vec::new());
        for mesh in meshes {
            corners.extend(mesh.topology.corners().iter().map(|point| point + positions.len() as u32));
            positions.extend_from_slice(&mesh.positions);
        }
        let sizes: Vec<u32> = meshes.iter().flat_map(|mesh| mesh.topology.sizes()).collect();
        let mut merged = Mesh::new(positions, Topology::polygons(sizes.iter().copied(), corners));
        for attribute in meshes.iter().flat_map(|mesh| &mesh.attributes) {
            let is_index =
                !attribute.is_scratch && [names::PART, names::MATERIAL].contains(&attribute.name.as_str());
            if !is_index && counterpart(&merged, attribute).is_none() {
                merged.attributes.push(unite(meshes, attribute));
            }
        }
        unite_tables(meshes, &mut merged);
        merged.selections = unite_selections(meshes);
        merged.space = meshes.iter().find_map(|mesh| mesh.space);
        merged.is_unitless =
            meshes.iter().find(|mesh| mesh.space.is_some()).is_some_and(|mesh| mesh.is_unitless);
        merged.pivot = meshes.first().and_then(|mesh| mesh.pivot);
        merged.gap = meshes.iter().map(|mesh| mesh.gap).fold(0.0, f64::max);
        merged.made_solid = meshes.iter().any(|mesh| mesh.made_solid);
        merged.colors_were_srgb = meshes.iter().any(|mesh| mesh.colors_were_srgb);
        let scenes = meshes.chunk_by(|a, b| Arc::ptr_eq(&a.objects, &b.objects));
        merged.objects = Arc::new(scenes.flat_map(|run| run[0].objects.iter().cloned()).collect());
        merged
    }
}

/// The attribute of `mesh` that has the name of `attribute`.
fn counterpart<'a>(mesh: &'a Mesh, attribute: &Attribute) -> Option<&'a Attribute> {
    mesh.attributes.iter().find(|own| own.has_name_of(attribute))
}

/// The attribute named as `first`, over all the meshes. Where they disagree, it takes the form that holds all.
fn unite(meshes: &[Mesh], first: &Attribute) -> Attribute {
    let all = || meshes.iter().filter_map(|mesh| counterpart(mesh, first));
    let domain = if all().all(|other| other.domain == first.domain) { first.domain } else { Domain::Corner };
    let width = all().map(|other| other.width).max().unwrap_or(first.width);
    let same_type =
        all().all(|other| std::mem::discriminant(&other.values) == std::mem::discriminant(&first.values));
    let like = if same_type { first.values.clone() } else { Values::Double(Arc::default()) };

    let (mut tables, mut ends, mut index, mut rows) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for mesh in meshes {
        let own = counterpart(mesh, first);
        let table = own
            .map(|own| if domain == Domain::Corner { own.on_corners(&mesh.topology) } else { own.clone() });
        match table.as_ref().and_then(|table| table.index.as_ref()) {
            Some(own) => index.extend(own.iter().map(|row| row + rows as u32)),
            None if domain == Domain::Corner => index.resize(index.len() + mesh.count(domain), rows as u32),
            None => {}
        }
        let missing_rows = if domain == Domain::Corner { 1 } else { mesh.count(domain) };
        tables.push((rows, table));
        rows += own.map_or(missing_rows, Attribute::row_count);
        ends.push(rows);
    }
    let values = like.like(rows, width, |row| match &tables[ends.partition_point(|&end| end <= row)] {
        (start, Some(table)) => table.row(row - start),
        (_, None) => DVec4::splat(first.meaning.missing()),
    });
    let index = (domain == Domain::Corner).then(|| Arc::new(index));
    Attribute { domain, width, values, index, ..first.clone() }
}

/// One column from each mesh's `labels`, changed by `relabel`; −1 stays, and fills in for a missing column.
fn concatenate<'a>(
    meshes: &'a [Mesh],
    mut labels: impl FnMut(usize) -> Option<&'a Arc<Vec<i32>>>,
    relabel: impl Fn(usize, i32) -> i32,
) -> Arc<Vec<i32>> {
    let mut all = Vec::new();
    for (at, mesh) in meshes.iter().enumerate() {
        match labels(at) {
            Some(own) => all.extend(own.iter().map(|&label| if label < 0 { -1 } else { relabel(at, label) })),
            None => all.resize(all.len() + mesh.face_count(), -1),
        }
    }
    Arc::new(all)
}

/// The lists one after another, and where each starts.
fn join<'a>(lists: impl Iterator<Item = &'a [String]>) -> (Vec<String>, Vec<i32>) {
    let (mut all, mut starts) = (Vec::new(), Vec::new());
    for list in lists {
        starts.push(all.len() as i32);
        all.extend_from_slice(list);
    }
    (all, starts)
}

fn unite_tables(meshes: &[Mesh], merged: &mut Mesh) {
    let (parts, starts) = join(meshes.iter().map(|mesh| &mesh.parts[..]));
    if !parts.is_empty() {
        let labels = concatenate(meshes, |at| meshes[at].labels(names::PART), |at, part| starts[at] + part);
        merged.set_parts(parts, labels);
    }
    let (mut known, mut new_index) = (HashMap::new(), Vec::new());
    for mesh in meshes {
        let add = |material: &Arc<Material>| {
            *known.entry(Arc::as_ptr(material)).or_insert_with(|| merged.add_material(material.clone()))
        };
        new_index.push(mesh.materials.iter().map(add).collect::<Vec<_>>());
    }
    if !known.is_empty() {
        let labels = concatenate(
            meshes,
            |at| meshes[at].labels(names::MATERIAL),
            |at, old| new_index[at][old as usize],
        );
        merged.set_attribute(Attribute::labels(names::MATERIAL, labels));
    }
}

fn unite_selections(meshes: &[Mesh]) -> Selections {
    let total = meshes.iter().map(Mesh::face_count).sum();
    let mut sets = BTreeMap::<&str, FaceSet>::new();
    let mut numbered = BTreeMap::<&str, Vec<Option<&Arc<Vec<i32>>>>>::new();
    let (mut listed, mut start) = (vec![Vec::new(); meshes.len()], 0);
    for (at, mesh) in meshes.iter().enumerate() {
        for selection in &mesh.selections.0 {
            match selection {
                Selection::One { name, faces } => {
                    let set = sets.entry(name).or_insert_with(|| FaceSet::with_capacity(total));
                    set.extend(faces.ones().map(|face| start + face));
                }
                Selection::Numbered { prefix, labels } => {
                    numbered.entry(prefix).or_insert_with(|| vec![None; meshes.len()])[at] = Some(labels);
                }
                Selection::Listed { names, labels } => listed[at].push((names, labels)),
            }
        }
        start += mesh.face_count();
    }
    let sets =
        sets.into_iter().map(|(name, faces)| Selection::One { name: name.into(), faces: Arc::new(faces) });
    let numbered = numbered.into_iter().map(|(prefix, columns)| Selection::Numbered {
        prefix: prefix.into(),
        labels: concatenate(meshes, |at| columns[at], |_, label| label),
    });
    let listed = (0..listed.iter().map(Vec::len).max().unwrap_or(0)).map(|layer| {
        let (names, starts) = join(listed.iter().map(|own| own.get(layer).map_or(&[][..], |own| &own.0[..])));
        let labels =
            concatenate(meshes, |at| listed[at].get(layer).map(|own| own.1), |at, label| starts[at] + label);
        Selection::Listed { names: Arc::new(names), labels }
    });
    Selections(sets.chain(numbered).chain(listed).collect())
}
