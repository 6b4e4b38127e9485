//! The numbers of an attribute, in one of three types.

use std::sync::Arc;

use glam::DVec4;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::parallel::CHUNK;

/// A column of numbers, copied only when it is written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Values {
    Int(Arc<Vec<i32>>),
    Float(Arc<Vec<f32>>),
    Double(Arc<Vec<f64>>),
}

impl Values {
    pub fn len(&self) -> usize {
        match self {
            Self::Int(values) => values.len(),
            Self::Float(values) => values.len(),
            Self::Double(values) => values.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> f64 {
        match self {
            Self::Int(values) => values[index].into(),
            Self::Float(values) => values[index].into(),
            Self::Double(values) => values[index],
        }
    }

    /// A new column of this type, with `count` rows. Row `i` is the first `width` numbers of `row(i)`.
    pub fn like(&self, count: usize, width: usize, row: impl Fn(usize) -> DVec4 + Sync + Send) -> Self {
        match self {
            Self::Int(_) => Self::Int(collect_rows(count, width, row, |value| value as i32)),
            Self::Float(_) => Self::Float(collect_rows(count, width, row, |value| value as f32)),
            Self::Double(_) => Self::Double(collect_rows(count, width, row, |value| value)),
        }
    }

    pub(crate) fn has_type_of(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Int(values) => size_of_val(values.as_slice()),
            Self::Float(values) => size_of_val(values.as_slice()),
            Self::Double(values) => size_of_val(values.as_slice()),
        }
    }
}

fn collect_rows<T: Copy + Default + Send>(
    count: usize,
    width: usize,
    row: impl Fn(usize) -> DVec4 + Sync + Send,
    convert: impl Fn(f64) -> T + Sync + Send,
) -> Arc<Vec<T>> {
    let mut values = vec![T::default(); count * width];
    values.par_chunks_mut(width).with_min_len(CHUNK).enumerate().for_each(|(index, slots)| {
        for (slot, value) in slots.iter_mut().zip(row(index).to_array()) {
            *slot = convert(value);
        }
    });
    Arc::new(values)
}
