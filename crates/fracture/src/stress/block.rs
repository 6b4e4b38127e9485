//! Vectors and matrices of six numbers: the three translations and the three rotations of a rigid body.
//!
//! A library's kernels choose their vector instructions at run time, and so give other bits on another processor.

use glam::{DMat3, DVec3};

pub(super) type Six = [f64; 6];

pub(super) fn six(linear: DVec3, angular: DVec3) -> Six {
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
}

pub(super) fn linear(vector: &Six) -> DVec3 {
    DVec3::from_slice(&vector[..3])
}

pub(super) fn angular(vector: &Six) -> DVec3 {
    DVec3::from_slice(&vector[3..])
}

#[inline(always)]
pub(super) fn add_scaled(sum: &mut Six, vector: &Six, scale: f64) {
    for k in 0..6 {
        sum[k] += vector[k] * scale;
    }
}

#[inline(always)]
pub(super) fn dot(a: &Six, b: &Six) -> f64 {
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}

#[derive(Clone, Copy)]
pub(super) struct Block {
    columns: [Six; 6],
}

impl Block {
    pub const ZERO: Self = Self { columns: [[0.0; 6]; 6] };

    /// From its four quarters, row by row.
    pub fn of_quarters([top, bottom]: [[DMat3; 2]; 2]) -> Self {
        Self { columns: std::array::from_fn(|k| six(top[k / 3].col(k % 3), bottom[k / 3].col(k % 3))) }
    }

    pub fn transposed(&self) -> Self {
        Self { columns: std::array::from_fn(|k| self.columns.map(|column| column[k])) }
    }

    pub fn add(&mut self, other: &Self, scale: f64) {
        for (own, other) in self.columns.iter_mut().zip(&other.columns) {
            add_scaled(own, other, scale);
        }
    }

    #[inline(always)]
    pub fn times(&self, vector: &Six) -> Six {
        let mut product = [0.0; 6];
        for (column, &scale) in self.columns.iter().zip(vector) {
            add_scaled(&mut product, column, scale);
        }
        product
    }

    #[inline(always)]
    pub fn transposed_times(&self, vector: &Six) -> Six {
        std::array::from_fn(|k| dot(&self.columns[k], vector))
    }

    #[inline(always)]
    pub fn subtract_product(&mut self, left: &Self, right: &Self) {
        for (own, column) in self.columns.iter_mut().zip(&right.columns) {
            add_scaled(own, &left.times(column), -1.0);
        }
    }

    pub fn product(&self, right: &Self) -> Self {
        Self { columns: right.columns.map(|column| self.times(&column)) }
    }

    /// The inverse of a symmetric positive definite block, by Gauss–Jordan elimination. A pivot that rounding has
    /// wiped out is raised a little, so the inverse is always finite.
    pub fn inverse(&self) -> Self {
        const LEAST_PIVOT: f64 = 1e-13;
        let mut columns = self.columns;
        for k in 0..6 {
            let pivot = columns[k][k].max(LEAST_PIVOT * self.columns[k][k].abs()).max(1e-150);
            columns[k][k] = 1.0;
            let scaled = columns[k].map(|value| value / pivot);
            for column in &mut columns {
                let factor = std::mem::take(&mut column[k]);
                add_scaled(column, &scaled, -factor);
            }
            columns[k] = scaled;
        }
        Self { columns }
    }
}
