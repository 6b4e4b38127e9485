//! The one way in which attributes and selections follow a change of topology.
//!
//! An algorithm says where each new element came from, and what role each new face has. It never mentions
//! normals, UVs or colours.

mod cut_faces;
mod new_faces;
mod subset;

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, DVec4};

use crate::{Attribute, Domain, FaceSet, Meaning, Mesh, Selection, Selections, Topology, Values, tabulate};

/// A weighted mix of up to three old elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    pub from: [u32; 3],
    pub weights: [f64; 3],
}

impl Blend {
    /// The old element that counts most.
    pub fn heaviest(&self) -> u32 {
        let [a, b, c] = self.weights;
        self.from[if a >= b && a >= c {
            0
        } else if b >= c {
            1
        } else {
            2
        }]
    }

    fn mix(&self, attribute: &Attribute) -> DVec4 {
        let heaviest = || attribute.get(self.heaviest() as usize);
        if matches!(attribute.values, Values::Int(_)) {
            return heaviest();
        }
        let mixed: DVec4 = (0..3).map(|i| attribute.get(self.from[i] as usize) * self.weights[i]).sum();
        match attribute.meaning {
            Meaning::Normal | Meaning::Tangent => mixed.truncate().normalize_or_zero().extend(heaviest().w),
            _ => mixed,
        }
    }
}

/// Where the new elements of one domain came from.
#[derive(Clone, Debug, Default)]
pub enum Origins {
    /// They are the old ones.
    #[default]
    Kept,
    /// Each is a copy of an old one.
    Gathered(Vec<u32>),
    /// As `Gathered`, but an index past the old elements counts on into the blends.
    Weighted(Vec<u32>, Vec<Blend>),
}

impl Origins {
    fn parts(&self) -> Option<(&[u32], &[Blend])> {
        match self {
            Self::Kept => None,
            Self::Gathered(from) => Some((from, &[])),
            Self::Weighted(from, blends) => Some((from, blends)),
        }
    }
}

/// What a new face is to the face that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// All or some of that face.
    Outside,
    /// The same, wound the other way.
    Reversed,
    /// The same, of a face that was wound against its neighbours. Its normals may or may not have been too.
    Turned,
    /// A side wall that hangs from it.
    Edge,
    /// A face across the inside of the solid that it bounds.
    Cut,
}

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
    /// The length of a texture's side on those. Without one, as on the old faces.
    pub cut_uv_size: Option<f64>,
}

type Column<T> = Arc<Vec<T>>;

/// Gathers each shared column once, so that what was shared stays shared.
struct Once<'a, T>(Vec<(&'a Column<T>, Column<T>)>);

impl<'a, T: Copy + Send + Sync> Once<'a, T> {
    fn gather(&mut self, old: &'a Column<T>, from: &[u32]) -> Column<T> {
        if let Some(done) = self.0.iter().find(|done| Arc::ptr_eq(done.0, old)) {
            return done.1.clone();
        }
        let new = Arc::new(tabulate(from.len(), |i| old[from[i] as usize]));
        self.0.push((old, new.clone()));
        new
    }
}

impl Remap {
    /// The new mesh, with every attribute and selection of `old`.
    pub fn apply(self, old: &Mesh) -> Mesh {
        let (mut labels, mut indices) = (Once(Vec::new()), Once(Vec::new()));
        let attributes = old.attributes.iter().map(|attribute| match (attribute.domain, &self.faces) {
            (Domain::Point, _) => on_points(attribute, &self.points),
            (Domain::Corner, _) => on_corners(attribute, &self.corners, &mut indices),
            (Domain::Face, None) => attribute.clone(),
            (Domain::Face, Some(from)) => match &attribute.values {
                Values::Int(values) if attribute.width == 1 => {
                    Attribute { values: Values::Int(labels.gather(values, from)), ..attribute.clone() }
                }
                _ => attribute.with_rows(from.len(), |face| attribute.get(from[face] as usize)),
            },
        });
        let attributes = attributes.collect();
        let selections = match &self.faces {
            None => old.selections.clone(),
            Some(from) => {
                Selections(old.selections.0.iter().map(|one| selection(one, from, &mut labels)).collect())
            }
        };
        let positions = Arc::new(self.positions);
        let mut new = Mesh { positions, topology: self.topology, attributes, selections, ..old.clone() };
        if self.roles.iter().any(|role| !matches!(role, Role::Outside | Role::Cut)) {
            new_faces::dress(&mut new, old, self.faces.as_deref(), &self.roles);
        }
        if !self.cuts.is_empty() {
            cut_faces::dress(&mut new, old, &self.cuts, self.cut_uv_size);
        }
        new
    }
}

fn on_points(attribute: &Attribute, origins: &Origins) -> Attribute {
    let Some((from, blends)) = origins.parts() else { return attribute.clone() };
    let old_count = attribute.row_count();
    attribute.with_rows(from.len(), |point| match from[point] as usize {
        old if old < old_count => attribute.get(old),
        blend => blends[blend - old_count].mix(attribute),
    })
}

/// Copied corners keep their rows of the table, and each blend adds a row.
fn on_corners<'a>(attribute: &'a Attribute, origins: &Origins, indices: &mut Once<'a, u32>) -> Attribute {
    let (Some((from, blends)), Some(index)) = (origins.parts(), &attribute.index) else {
        return attribute.clone();
    };
    if blends.is_empty() {
        return Attribute { index: Some(indices.gather(index, from)), ..attribute.clone() };
    }
    let rows = attribute.row_count();
    let row_of = |old: usize| index.get(old).copied().unwrap_or_else(|| (rows + old - index.len()) as u32);
    let table = attribute.with_rows(rows + blends.len(), |row| match row.checked_sub(rows) {
        None => attribute.row(row),
        Some(blend) => blends[blend].mix(attribute),
    });
    Attribute { index: Some(Arc::new(tabulate(from.len(), |corner| row_of(from[corner] as usize)))), ..table }
}

fn selection<'a>(old: &'a Selection, from: &[u32], once: &mut Once<'a, i32>) -> Selection {
    let mut new = old.clone();
    match (&mut new, old) {
        (Selection::Numbered { labels, .. }, Selection::Numbered { labels: old, .. })
        | (Selection::Listed { labels, .. }, Selection::Listed { labels: old, .. }) => {
            *labels = once.gather(old, from)
        }
        (Selection::One { faces, .. }, _) => {
            let mut gathered = FaceSet::with_capacity(from.len());
            gathered.extend((0..from.len()).filter(|&face| faces.contains(from[face] as usize)));
            *faces = Arc::new(gathered);
        }
        _ => {}
    }
    new
}
