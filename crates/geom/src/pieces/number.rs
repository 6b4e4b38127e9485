//! Numbers pieces in an order that depends only on their shapes and places.
//!
//! The order is lexicographic: most faces first, then by the centre's x, y and z, the size of the box, the area, and
//! last the first face. Values that differ only by rounding count as equal.

use std::sync::{Arc, OnceLock};

use flinders_job::{Context, Result};
use flinders_mesh::{Bounds, CHUNK, HAS_THREADS, Mesh};
use rayon::prelude::*;

use crate::measure::face_area;

/// The pieces of a mesh, the one with the most faces first.
#[derive(Clone, Debug, Default)]
pub struct Pieces {
    /// The piece of each face.
    pub labels: Arc<Vec<i32>>,
    /// How many faces each piece has.
    pub face_counts: Vec<u32>,
    /// The box of each piece.
    pub bounds: Vec<Bounds>,
}

impl Pieces {
    /// Numbers pieces that are known already. `labels` gives each face's, from 0 up.
    pub fn of_labels(mesh: &Mesh, labels: Vec<i32>, context: &Context) -> Result<Self> {
        let label_count = labels.iter().max().map_or(0, |&last| last as usize + 1);
        let mut bounds = vec![Bounds::EMPTY; label_count];
        for (face, &label) in labels.iter().enumerate() {
            context.check_at(face)?;
            let own = &mut bounds[label as usize];
            *own = mesh.face_positions(face).fold(*own, Bounds::with);
        }
        number_pieces(mesh, labels, bounds, context)
    }

    pub fn len(&self) -> usize {
        self.face_counts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.labels[..]) + size_of_val(&self.face_counts[..]) + size_of_val(&self.bounds[..])
    }
}

/// Replaces the label of each face by the number of its piece. `bounds` has the box of each label. A label without any
/// face gets no number.
pub(super) fn number_pieces(
    mesh: &Mesh,
    mut labels: Vec<i32>,
    bounds: Vec<Bounds>,
    context: &Context,
) -> Result<Pieces> {
    context.check()?;
    let mut face_counts = vec![0u32; bounds.len()];
    for run in labels.chunk_by(|a, b| a == b) {
        face_counts[run[0] as usize] += run.len() as u32;
    }
    let mut order: Vec<Entry> = (0..bounds.len())
        .filter(|&label| face_counts[label] > 0)
        .map(|label| Entry { label, value: 0.0 })
        .collect();

    let whole = Bounds::around(order.iter().map(|entry| bounds[entry.label]));
    let tolerance = rounding_error(mesh, &whole);
    // Only nested or repeated shells get as far as the last two keys, so those are measured on demand.
    let tie_breaks = OnceLock::new();
    let tie_break = |label: usize| {
        tie_breaks.get_or_init(|| measure_tie_breaks(mesh, &labels, bounds.len(), context))[label]
    };
    let keys = [
        SortKey { value: &|label| -f64::from(face_counts[label]), tolerance: 0.0 },
        SortKey { value: &|label| bounds[label].centre().x, tolerance },
        SortKey { value: &|label| bounds[label].centre().y, tolerance },
        SortKey { value: &|label| bounds[label].centre().z, tolerance },
        SortKey { value: &|label| bounds[label].size(), tolerance: 2.0 * tolerance },
        SortKey { value: &|label| tie_break(label).area.sqrt(), tolerance: 2.0 * tolerance },
        SortKey { value: &|label| tie_break(label).first_face as f64, tolerance: 0.0 },
    ];
    sort_by_keys(&mut order, &keys, context)?;
    // The tie-breaks are incomplete if the job was cancelled while they were measured.
    context.check()?;

    let mut number_of_label = vec![0; bounds.len()];
    for (entry, number) in order.iter().zip(0..) {
        number_of_label[entry.label] = number;
    }
    labels.par_iter_mut().with_min_len(CHUNK).for_each(|label| *label = number_of_label[*label as usize]);
    Ok(Pieces {
        labels: Arc::new(labels),
        face_counts: order.iter().map(|entry| face_counts[entry.label]).collect(),
        bounds: order.iter().map(|entry| bounds[entry.label]).collect(),
    })
}

/// How far two coordinates of a mesh within `bounds` may differ by rounding alone.
pub(crate) fn rounding_error(mesh: &Mesh, bounds: &Bounds) -> f64 {
    // Near the origin the size decides, so that moving a mesh does not change what counts as equal.
    let by_size = 1e-6 * bounds.size();
    let of_f32 = f64::from(f32::EPSILON) * bounds.reach();
    let of_f64 = 8.0 * f64::EPSILON * bounds.reach();
    let came_from_f32 = || mesh.positions.iter().all(|position| position.as_vec3().as_dvec3() == *position);
    if of_f32 > by_size && came_from_f32() { of_f32 } else { by_size.max(of_f64) }
}

/// A piece that is being sorted.
struct Entry {
    label: usize,
    /// Its value for the key by which it was last sorted.
    value: f64,
}

struct SortKey<'a> {
    /// The value of each label.
    value: &'a (dyn Fn(usize) -> f64 + Sync),
    /// The gap up to which two successive values count as equal.
    tolerance: f64,
}

/// Sorts exactly by the first key, and then each cluster of nearly equal values by the other keys. Comparing with a
/// tolerance instead would not be a total order.
fn sort_by_keys(entries: &mut [Entry], keys: &[SortKey], context: &Context) -> Result<()> {
    let Some((key, later_keys)) = keys.split_first() else { return Ok(()) };
    if entries.len() < 2 {
        return Ok(());
    }
    context.check()?;
    for entry in entries.iter_mut() {
        entry.value = (key.value)(entry.label);
    }
    let by_value = |a: &Entry, b: &Entry| a.value.total_cmp(&b.value);
    let is_tie = |lower: &Entry, higher: &Entry| higher.value - lower.value <= key.tolerance;
    if HAS_THREADS && entries.len() > CHUNK {
        entries.par_sort_unstable_by(by_value);
        let clusters: Vec<&mut [Entry]> = entries.chunk_by_mut(is_tie).collect();
        return clusters.into_par_iter().try_for_each(|cluster| sort_by_keys(cluster, later_keys, context));
    }
    entries.sort_unstable_by(by_value);
    for cluster in entries.chunk_by_mut(is_tie) {
        sort_by_keys(cluster, later_keys, context)?;
    }
    Ok(())
}

/// What tells apart two pieces that have one box.
#[derive(Clone, Copy, Default)]
struct TieBreak {
    area: f64,
    first_face: usize,
}

/// Measures each label. It stops early if the job is cancelled, so the caller must check for that.
fn measure_tie_breaks(mesh: &Mesh, labels: &[i32], label_count: usize, context: &Context) -> Vec<TieBreak> {
    let mut tie_breaks = vec![TieBreak::default(); label_count];
    for (face, &label) in labels.iter().enumerate().rev() {
        if context.check_at(face).is_err() {
            break;
        }
        let own = &mut tie_breaks[label as usize];
        own.area += face_area(mesh, face);
        own.first_face = face;
    }
    tie_breaks
}
