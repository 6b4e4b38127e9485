//! A sparse LDLᵀ factorisation by blocks, in the order of minimum degree (George and Liu, "Computer Solution of Large
//! Sparse Positive Definite Systems").

use std::collections::BTreeSet;

use flinders_job::{Context, Result};

use super::block::{Block, Six, add_scaled};
use super::matrix::Matrix;

/// The order of elimination, and where the factor has blocks.
pub(super) struct Pattern {
    /// The node of each step.
    order: Vec<usize>,
    /// For each step, the later steps in its column of L, ascending.
    columns: Vec<Vec<usize>>,
}

impl Pattern {
    /// Plays the elimination through on the matrix's graph. None if it takes more than `budget` products of blocks.
    pub fn of(matrix: &Matrix, budget: usize) -> Option<Self> {
        let mut neighbours: Vec<Vec<usize>> =
            matrix.rows.iter().map(|row| row.iter().map(|entry| entry.column).collect()).collect();
        let mut by_degree: BTreeSet<(usize, usize)> = neighbours.iter().map(Vec::len).zip(0..).collect();
        let mut order = Vec::new();
        let mut products = 0;
        // The last neighbour whose list was seen to hold each node.
        let mut seen_in = vec![(usize::MAX, 0); matrix.len()];
        while let Some((degree, node)) = by_degree.pop_first() {
            products += degree * (degree + 3) / 2;
            if products > budget {
                return None;
            }
            // Its neighbours become a clique.
            let clique = std::mem::take(&mut neighbours[node]);
            for &other in &clique {
                let own = &mut neighbours[other];
                by_degree.remove(&(own.len(), other));
                own.retain(|&known| known != node);
                for &known in own.iter().chain([&other]) {
                    seen_in[known] = (node, other);
                }
                own.extend(clique.iter().filter(|&&new| seen_in[new] != (node, other)));
                by_degree.insert((own.len(), other));
            }
            neighbours[node] = clique;
            order.push(node);
        }

        let step_of = inverse_order(&order);
        let column_of = |&node: &usize| {
            let mut steps: Vec<usize> = neighbours[node].iter().map(|&other| step_of[other]).collect();
            steps.sort_unstable();
            steps
        };
        Some(Self { columns: order.iter().map(column_of).collect(), order })
    }
}

fn inverse_order(order: &[usize]) -> Vec<usize> {
    let mut step_of = vec![0; order.len()];
    for (step, &node) in order.iter().enumerate() {
        step_of[node] = step;
    }
    step_of
}

pub(super) struct Cholesky {
    pattern: Pattern,
    /// The blocks of L, as the pattern lists them.
    lower: Vec<Vec<Block>>,
    /// D⁻¹, for each step.
    inverse_pivots: Vec<Block>,
}

impl Cholesky {
    /// Right-looking: each step subtracts its outer product from the columns after it.
    pub fn new(matrix: &Matrix, pattern: Pattern, context: &Context) -> Result<Self> {
        let Pattern { order, columns } = &pattern;
        let step_of = inverse_order(order);
        let mut pivots: Vec<Block> = order.iter().map(|&node| matrix.diagonal[node]).collect();
        let mut lower: Vec<Vec<Block>> = columns.iter().map(|rows| vec![Block::ZERO; rows.len()]).collect();
        for (step, &node) in order.iter().enumerate() {
            for entry in &matrix.rows[node] {
                if let Ok(place) = columns[step].binary_search(&step_of[entry.column]) {
                    lower[step][place] = entry.block.transposed();
                }
            }
        }

        for (step, rows) in columns.iter().enumerate() {
            context.check()?;
            pivots[step] = pivots[step].inverse();
            let column = std::mem::take(&mut lower[step]);
            let scaled: Vec<Block> = column.iter().map(|block| block.product(&pivots[step])).collect();
            for (index, &later) in rows.iter().enumerate() {
                let right = column[index].transposed();
                pivots[later].subtract_product(&scaled[index], &right);
                // The rest of this column's rows are among those of the later one.
                let mut rest = rows[index + 1..].iter().zip(&scaled[index + 1..]).peekable();
                for (row, target) in columns[later].iter().zip(&mut lower[later]) {
                    if let Some((_, left)) = rest.next_if(|(own_row, _)| *own_row == row) {
                        target.subtract_product(left, &right);
                    }
                }
            }
            lower[step] = scaled;
        }
        Ok(Self { pattern, lower, inverse_pivots: pivots })
    }

    pub fn solve(&self, loads: &[Six]) -> Vec<Six> {
        let Pattern { order, columns } = &self.pattern;
        let mut values: Vec<Six> = order.iter().map(|&node| loads[node]).collect();
        for (step, rows) in columns.iter().enumerate() {
            let value = values[step];
            for (&row, block) in rows.iter().zip(&self.lower[step]) {
                add_scaled(&mut values[row], &block.times(&value), -1.0);
            }
        }
        let mut solution = vec![[0.0; 6]; order.len()];
        for (step, rows) in columns.iter().enumerate().rev() {
            let mut value = self.inverse_pivots[step].times(&values[step]);
            for (&row, block) in rows.iter().zip(&self.lower[step]) {
                add_scaled(&mut value, &block.transposed_times(&values[row]), -1.0);
            }
            values[step] = value;
            solution[order[step]] = value;
        }
        solution
    }
}
