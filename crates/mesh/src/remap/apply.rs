//! Carries every attribute and selection of a mesh over to a new topology.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::cut_faces::CutStyle;
use super::origins::{Origins, Role};
use super::{cut_faces, new_faces};
use crate::attribute::{Attribute, Domain};
use crate::mesh::Mesh;
use crate::parallel::tabulate;
use crate::selection::{FaceSet, Selection, Selections};
use crate::topology::Topology;
use crate::values::Values;

/// A new topology, and where each of its elements came from.
#[derive(Clone, Debug, Default)]
pub struct Remap {
    pub topology: Topology,
    pub positions: Vec<DVec3>,
    pub points: Origins,
    pub corners: Origins,
    /// The old face of each new one, unless the faces are kept.
    pub faces: Option<Vec<u32>>,
    /// The role of each new face. Empty if all are `Outside`.
    pub roles: Vec<Role>,
    /// The runs of `Cut` faces that are each about flat, in order.
    pub cuts: Vec<Range<u32>>,
    pub cut_style: CutStyle,
}

impl Remap {
    /// The new mesh, with every attribute and selection of `old`, in the same order.
    pub fn apply(self, old: &Mesh) -> Mesh {
        let mut corner_rows = Gatherer::default();
        let mut face_labels = Gatherer::default();
        let mut attributes = Vec::with_capacity(old.attributes.len());
        for attribute in &old.attributes {
            attributes.push(match (attribute.domain, &self.faces) {
                (Domain::Point, _) => remap_points(attribute, &self.points),
                (Domain::Corner, _) => remap_corners(attribute, &self.corners, &mut corner_rows),
                (Domain::Face, Some(faces)) => remap_faces(attribute, faces, &mut face_labels),
                (Domain::Face, None) => attribute.clone(),
            });
        }
        let selections = match &self.faces {
            Some(faces) => {
                let entries = old.selections.entries().iter();
                Selections(entries.map(|entry| remap_selection(entry, faces, &mut face_labels)).collect())
            }
            None => old.selections.clone(),
        };
        let positions = Arc::new(self.positions);
        let mut new = Mesh { positions, topology: self.topology, attributes, selections, ..old.clone() };
        if self.roles.iter().any(|role| matches!(role, Role::Reversed | Role::Turned | Role::Edge)) {
            new_faces::update_corner_values(&mut new, old, self.faces.as_deref(), &self.roles);
        }
        if !self.cuts.is_empty() {
            cut_faces::update_corner_values(&mut new, old, &self.cuts, self.cut_style);
        }
        new
    }
}

type Column<T> = Arc<Vec<T>>;

struct GatheredColumn<'a, T> {
    old: &'a Column<T>,
    new: Column<T>,
}

/// Gathers each column once, so that columns that were shared stay shared. All its calls must give the same indices.
#[derive(Default)]
struct Gatherer<'a, T> {
    done: Vec<GatheredColumn<'a, T>>,
}

impl<'a, T: Copy + Send + Sync> Gatherer<'a, T> {
    fn gather(&mut self, old: &'a Column<T>, indices: &[u32]) -> Column<T> {
        if let Some(done) = self.done.iter().find(|done| Arc::ptr_eq(done.old, old)) {
            return done.new.clone();
        }
        let new = Arc::new(tabulate(indices.len(), |element| old[indices[element] as usize]));
        self.done.push(GatheredColumn { old, new: new.clone() });
        new
    }
}

fn remap_points(attribute: &Attribute, origins: &Origins) -> Attribute {
    let Some(indices) = origins.indices() else { return attribute.clone() };
    let blends = origins.blends();
    let old_count = attribute.row_count();
    attribute.with_rows(indices.len(), |point| {
        let origin = indices[point] as usize;
        if origin < old_count {
            attribute.get(origin)
        } else {
            blends[origin - old_count].interpolate(attribute)
        }
    })
}

/// Copied corners keep their rows of the table, and each blend adds a row.
fn remap_corners<'a>(
    attribute: &'a Attribute,
    origins: &Origins,
    gatherer: &mut Gatherer<'a, u32>,
) -> Attribute {
    let Some(indices) = origins.indices() else { return attribute.clone() };
    let Some(old_rows) = &attribute.index else { return attribute.clone() };
    let blends = origins.blends();
    if blends.is_empty() {
        return Attribute { index: Some(gatherer.gather(old_rows, indices)), ..attribute.clone() };
    }
    let first_blend_row = attribute.row_count();
    let extended = attribute.with_rows(first_blend_row + blends.len(), |row| {
        if row < first_blend_row {
            attribute.row(row)
        } else {
            blends[row - first_blend_row].interpolate(attribute)
        }
    });
    let rows = tabulate(indices.len(), |corner| {
        let origin = indices[corner] as usize;
        if origin < old_rows.len() {
            old_rows[origin]
        } else {
            (first_blend_row + origin - old_rows.len()) as u32
        }
    });
    Attribute { index: Some(Arc::new(rows)), ..extended }
}

fn remap_faces<'a>(
    attribute: &'a Attribute,
    old_faces: &[u32],
    gatherer: &mut Gatherer<'a, i32>,
) -> Attribute {
    match attribute.as_labels() {
        // A family of selections may share this column.
        Some(labels) => {
            Attribute { values: Values::Int(gatherer.gather(labels, old_faces)), ..attribute.clone() }
        }
        None => attribute.with_rows(old_faces.len(), |face| attribute.get(old_faces[face] as usize)),
    }
}

fn remap_selection<'a>(
    selection: &'a Selection,
    old_faces: &[u32],
    gatherer: &mut Gatherer<'a, i32>,
) -> Selection {
    match selection {
        Selection::One { name, faces } => {
            let mut selected = FaceSet::with_capacity(old_faces.len());
            selected.extend((0..old_faces.len()).filter(|&face| faces.contains(old_faces[face] as usize)));
            Selection::One { name: name.clone(), faces: Arc::new(selected) }
        }
        Selection::Numbered { prefix, labels } => {
            Selection::Numbered { prefix: prefix.clone(), labels: gatherer.gather(labels, old_faces) }
        }
        Selection::Listed { names, labels } => {
            Selection::Listed { names: names.clone(), labels: gatherer.gather(labels, old_faces) }
        }
    }
}
