//! The stiffness matrix of rigid bodies that are joined by springs.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};

use super::block::{Block, Six, add_scaled};

/// A bed of springs between two nodes, or between one and the world.
#[derive(Clone, Copy)]
pub(super) struct Spring {
    pub first: usize,
    pub second: Option<usize>,
    pub centre: DVec3,
    /// The force for each unit of relative displacement, in any direction.
    pub stiffness: f64,
    /// The moment for each radian of relative rotation.
    pub rotational_stiffness: DMat3,
}

/// The matrix that takes a vector to its cross product with `arm`, from the left.
fn cross_matrix(arm: DVec3) -> DMat3 {
    DMat3::from_cols(arm.cross(DVec3::X), arm.cross(DVec3::Y), arm.cross(DVec3::Z))
}

impl Spring {
    /// The force and moment about `loaded` for a displacement and rotation about `moved`, with the other end held.
    fn block(&self, loaded: DVec3, moved: DVec3) -> Block {
        let to_moment = cross_matrix(self.centre - loaded) * self.stiffness;
        let from_rotation = -cross_matrix(self.centre - moved);
        Block::of_quarters([
            [DMat3::IDENTITY * self.stiffness, from_rotation * self.stiffness],
            [to_moment, to_moment * from_rotation + self.rotational_stiffness],
        ])
    }
}

/// A block of a row, off the diagonal.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub column: usize,
    pub block: Block,
}

/// It is symmetric, and holds both triangles.
pub(super) struct Matrix {
    pub diagonal: Vec<Block>,
    /// Each by ascending column.
    pub rows: Vec<Vec<Entry>>,
}

impl Matrix {
    /// Each node turns about its own of the `centres`.
    pub fn assemble(centres: &[DVec3], springs: &[Spring]) -> Self {
        let mut diagonal = vec![Block::ZERO; centres.len()];
        let mut rows = vec![BTreeMap::<usize, Box<Block>>::new(); centres.len()];
        for spring in springs.iter().filter(|spring| spring.second != Some(spring.first)) {
            let first = spring.first;
            diagonal[first].add(&spring.block(centres[first], centres[first]), 1.0);
            let Some(second) = spring.second else { continue };
            diagonal[second].add(&spring.block(centres[second], centres[second]), 1.0);
            let between = spring.block(centres[first], centres[second]);
            for (row, column, block) in [(first, second, between), (second, first, between.transposed())] {
                rows[row].entry(column).or_insert_with(|| Box::new(Block::ZERO)).add(&block, -1.0);
            }
        }
        let as_entries = |row: BTreeMap<usize, Box<Block>>| {
            row.into_iter().map(|(column, block)| Entry { column, block: *block }).collect()
        };
        Self { diagonal, rows: rows.into_iter().map(as_entries).collect() }
    }

    pub fn len(&self) -> usize {
        self.diagonal.len()
    }

    pub fn times(&self, vector: &[Six]) -> Vec<Six> {
        let of_row = |row: usize| {
            let mut sum = self.diagonal[row].times(&vector[row]);
            for entry in &self.rows[row] {
                add_scaled(&mut sum, &entry.block.times(&vector[entry.column]), 1.0);
            }
            sum
        };
        (0..self.len()).map(of_row).collect()
    }
}
