//! Puts pieces in their stable order.

use std::sync::{Arc, OnceLock};

use flinders_mesh::{Bounds, CHUNK, Mesh};
use rayon::prelude::*;

use super::{Pieces, rounding};
use crate::measure::face_area;

/// Numbers the sets of faces that are not empty: most faces first, then by the centre's x, y and z, the size of
/// the box, the area, and last the first face.
pub(super) fn number(mesh: &Mesh, mut of_face: Vec<i32>, bounds: Vec<Bounds>) -> Pieces {
    let mut counts = vec![0u32; bounds.len()];
    of_face.chunk_by(|a, b| a == b).for_each(|run| counts[run[0] as usize] += run.len() as u32);
    let mut order: Vec<(f64, u32)> =
        (0..bounds.len() as u32).filter(|&set| counts[set as usize] > 0).map(|set| (0.0, set)).collect();

    let whole = Bounds::around(order.iter().map(|set| bounds[set.1 as usize]));
    let tolerance = rounding(mesh, &whole);
    // Only nested or repeated shells get as far as these two, so they are measured on demand.
    let last_resorts = OnceLock::new();
    let last_resort =
        |set: usize| last_resorts.get_or_init(|| areas_and_first_faces(mesh, &of_face, bounds.len()))[set];
    let keys: [Key; 7] = [
        (&|set| -f64::from(counts[set]), 0.0),
        (&|set| bounds[set].centre().x, tolerance),
        (&|set| bounds[set].centre().y, tolerance),
        (&|set| bounds[set].centre().z, tolerance),
        (&|set| bounds[set].size(), 2.0 * tolerance),
        (&|set| last_resort(set).0.sqrt(), 2.0 * tolerance),
        (&|set| last_resort(set).1, 0.0),
    ];
    sort(&mut order, &keys);

    let mut numbers = vec![0; bounds.len()];
    order.iter().zip(0..).for_each(|(set, number)| numbers[set.1 as usize] = number);
    of_face.par_iter_mut().with_min_len(CHUNK).for_each(|label| *label = numbers[*label as usize]);
    Pieces {
        labels: Arc::new(of_face),
        face_counts: order.iter().map(|set| counts[set.1 as usize]).collect(),
        bounds: order.iter().map(|set| bounds[set.1 as usize]).collect(),
    }
}

/// A set's value, and the gap up to which two values count as equal.
type Key<'a> = (&'a (dyn Fn(usize) -> f64 + Sync), f64);

/// Sorts by the first key, then each cluster of equal values by the others. Comparing with a tolerance instead
/// would not be a total order.
fn sort(sets: &mut [(f64, u32)], keys: &[Key]) {
    let ([_, _, ..], [(value, tolerance), later @ ..]) = (&*sets, keys) else { return };
    sets.iter_mut().for_each(|set| set.0 = value(set.1 as usize));
    let by_value = |a: &(f64, u32), b: &(f64, u32)| a.0.total_cmp(&b.0);
    let is_equal = |a: &(f64, u32), b: &(f64, u32)| b.0 - a.0 <= *tolerance;
    if sets.len() > CHUNK {
        sets.par_sort_unstable_by(by_value);
        sets.chunk_by_mut(is_equal)
            .collect::<Vec<_>>()
            .into_par_iter()
            .for_each(|cluster| sort(cluster, later));
    } else {
        sets.sort_unstable_by(by_value);
        sets.chunk_by_mut(is_equal).for_each(|cluster| sort(cluster, later));
    }
}

fn areas_and_first_faces(mesh: &Mesh, of_face: &[i32], count: usize) -> Vec<(f64, f64)> {
    let mut sets = vec![(0.0, 0.0); count];
    for (face, &set) in of_face.iter().enumerate().rev() {
        sets[set as usize] = (sets[set as usize].0 + face_area(mesh, face), face as f64);
    }
    sets
}
