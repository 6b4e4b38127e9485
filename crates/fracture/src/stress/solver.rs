//! Finds the displacements of a network of springs under a load.
//!
//! A small or slender network is factorised. The factor of a large, bulky one would fill in, so that is solved by
//! conjugate gradients, with a two-level preconditioner: a symmetric Gauss–Seidel sweep about a coarse network in which
//! groups of nodes move as rigid bodies (aggregation multigrid; Bulgakov and Kuhn, "High-performance multilevel iterative
//! aggregation solver for large finite-element structural analysis problems").

use flinders_job::{Context, Result};
use glam::DVec3;

use super::block::{Block, Six, add_scaled, angular, dot, linear, six};
use super::cholesky::{Cholesky, Pattern};
use super::matrix::{Entry, Matrix, Spring};

/// A factor may take this many products of blocks for each node, which is about the cost of one iterative solution.
const PRODUCTS_PER_NODE: usize = 250;
/// The iteration ends when the residual is this share of the load.
const TOLERANCE: f64 = 1e-5;
const MOST_ITERATIONS: usize = 2000;

pub(super) enum Solver {
    Direct(Cholesky),
    Iterative(TwoLevel),
}

impl Solver {
    pub fn new(centres: &[DVec3], springs: &[Spring], context: &Context) -> Result<Self> {
        let matrix = Matrix::assemble(centres, springs);
        let budget = PRODUCTS_PER_NODE * centres.len();
        if let Some(pattern) = Pattern::of(&matrix, budget) {
            return Ok(Self::Direct(Cholesky::new(&matrix, pattern, context)?));
        }

        // Groups of groups are formed until the coarse network is cheap enough.
        let mut groups = Grouping::around_seeds(&matrix, centres);
        loop {
            context.check()?;
            let regroup = |spring: &Spring| Spring {
                first: groups.of_node[spring.first],
                second: spring.second.map(|node| groups.of_node[node]),
                ..*spring
            };
            let coarse = Matrix::assemble(&groups.centres, &springs.iter().map(regroup).collect::<Vec<_>>());
            if let Some(pattern) = Pattern::of(&coarse, budget) {
                return Ok(Self::Iterative(TwoLevel {
                    inverse_diagonal: matrix.diagonal.iter().map(Block::inverse).collect(),
                    arms: groups
                        .of_node
                        .iter()
                        .zip(centres)
                        .map(|(&group, own)| own - groups.centres[group])
                        .collect(),
                    coarse: Cholesky::new(&coarse, pattern, context)?,
                    matrix,
                    groups,
                }));
            }
            let coarser = Grouping::in_pairs(&coarse, &groups.centres);
            let of_node = groups.of_node.iter().map(|&group| coarser.of_node[group]).collect();
            groups = Grouping { of_node, ..coarser };
        }
    }

    pub fn solve(&self, loads: &[Six], context: &Context) -> Result<Vec<Six>> {
        match self {
            Self::Direct(factor) => Ok(factor.solve(loads)),
            Self::Iterative(two_level) => two_level.solve(loads, context),
        }
    }
}

struct Grouping {
    of_node: Vec<usize>,
    /// The point about which each group turns.
    centres: Vec<DVec3>,
}

impl Grouping {
    /// Each node that is still free takes up to `most` of its nearest free neighbours. One that finds none joins the
    /// group of its nearest.
    fn greedy(matrix: &Matrix, centres: &[DVec3], most: usize) -> Self {
        let mut of_node: Vec<Option<usize>> = vec![None; matrix.len()];
        let mut group_centres = Vec::new();
        for (seed, row) in matrix.rows.iter().enumerate() {
            if of_node[seed].is_some() {
                continue;
            }
            let mut neighbours: Vec<usize> = row.iter().map(|entry| entry.column).collect();
            let distance = |node: usize| centres[node].distance_squared(centres[seed]);
            neighbours.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            let free: Vec<usize> =
                neighbours.iter().copied().filter(|&node| of_node[node].is_none()).take(most).collect();
            if let ([], Some(&nearest)) = (&free[..], neighbours.first()) {
                of_node[seed] = of_node[nearest];
                continue;
            }
            for node in free.into_iter().chain([seed]) {
                of_node[node] = Some(group_centres.len());
            }
            group_centres.push(centres[seed]);
        }
        Self { of_node: of_node.into_iter().flatten().collect(), centres: group_centres }
    }

    fn around_seeds(matrix: &Matrix, centres: &[DVec3]) -> Self {
        Self::greedy(matrix, centres, 8)
    }

    fn in_pairs(matrix: &Matrix, centres: &[DVec3]) -> Self {
        Self::greedy(matrix, centres, 1)
    }
}

pub(super) struct TwoLevel {
    matrix: Matrix,
    inverse_diagonal: Vec<Block>,
    groups: Grouping,
    /// From its group's centre to each node.
    arms: Vec<DVec3>,
    coarse: Cholesky,
}

fn inner_product(a: &[Six], b: &[Six]) -> f64 {
    a.iter().zip(b).map(|(a, b)| dot(a, b)).sum()
}

/// `start`, less the product of some `entries` of a row with `vector`.
#[inline]
fn less_product(mut start: Six, entries: &[Entry], vector: &[Six]) -> Six {
    for entry in entries {
        add_scaled(&mut start, &entry.block.times(&vector[entry.column]), -1.0);
    }
    start
}

impl TwoLevel {
    /// Preconditioned conjugate gradients. The residual is measured in the preconditioner's norm, which weighs forces
    /// and moments alike.
    fn solve(&self, loads: &[Six], context: &Context) -> Result<Vec<Six>> {
        let mut solution = vec![[0.0; 6]; loads.len()];
        let mut residual = loads.to_vec();
        let mut direction = self.precondition(&residual);
        let mut error = inner_product(&residual, &direction);
        let small_enough = TOLERANCE * TOLERANCE * error;
        for _ in 0..MOST_ITERATIONS {
            if error <= small_enough || !error.is_finite() {
                break;
            }
            context.check()?;
            let forces = self.matrix.times(&direction);
            let step = error / inner_product(&direction, &forces);
            for node in 0..loads.len() {
                add_scaled(&mut solution[node], &direction[node], step);
                add_scaled(&mut residual[node], &forces[node], -step);
            }
            let mut next_direction = self.precondition(&residual);
            let next_error = inner_product(&residual, &next_direction);
            for (next, last) in next_direction.iter_mut().zip(&direction) {
                add_scaled(next, last, next_error / error);
            }
            direction = next_direction;
            error = next_error;
        }
        Ok(solution)
    }

    /// One V-cycle.
    fn precondition(&self, residual: &[Six]) -> Vec<Six> {
        /// Rigid groups are too stiff, so their correction is too small (Braess, "Towards algebraic multigrid for
        /// elliptic problems of second order").
        const OVERCORRECTION: f64 = 1.6;
        let rows = &self.matrix.rows;
        let halves =
            |node: usize| rows[node].split_at(rows[node].partition_point(|entry| entry.column < node));
        let mut values = vec![[0.0; 6]; rows.len()];
        for node in 0..rows.len() {
            let (earlier, _) = halves(node);
            values[node] = self.inverse_diagonal[node].times(&less_product(residual[node], earlier, &values));
        }

        // After that sweep, what is left of a node's residual comes from the later nodes alone.
        let mut coarse_loads = vec![[0.0; 6]; self.groups.centres.len()];
        for (node, (&group, arm)) in self.groups.of_node.iter().zip(&self.arms).enumerate() {
            let (_, later) = halves(node);
            let left = less_product([0.0; 6], later, &values);
            let about_group = six(linear(&left), angular(&left) + arm.cross(linear(&left)));
            add_scaled(&mut coarse_loads[group], &about_group, 1.0);
        }
        let motions = self.coarse.solve(&coarse_loads);
        for (value, (&group, &arm)) in values.iter_mut().zip(self.groups.of_node.iter().zip(&self.arms)) {
            let rotation = angular(&motions[group]);
            add_scaled(value, &six(linear(&motions[group]) + rotation.cross(arm), rotation), OVERCORRECTION);
        }

        for node in (0..rows.len()).rev() {
            values[node] =
                self.inverse_diagonal[node].times(&less_product(residual[node], &rows[node], &values));
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use flinders_value::Random;
    use glam::DMat3;

    use super::*;

    /// A cube of `side` nodes along each edge, on springs of random stiffness, whose lowest layer is held.
    fn lattice(side: usize, random: &mut impl FnMut() -> f64) -> (Vec<DVec3>, Vec<Spring>) {
        let strides = [1, side, side * side];
        let cell_of = |node: usize| strides.map(|stride| node / stride % side);
        let centres: Vec<DVec3> =
            (0..side.pow(3)).map(|node| cell_of(node).map(|at| at as f64).into()).collect();
        let mut springs = Vec::new();
        for (first, &centre) in centres.iter().enumerate() {
            for (axis, stride) in strides.into_iter().enumerate() {
                let second = first.checked_sub(stride).filter(|_| cell_of(first)[axis] > 0);
                if second.is_some() || axis == 1 {
                    let stiffness = 0.1 + random();
                    let rotational_stiffness = DMat3::IDENTITY * (stiffness / 12.0);
                    let centre = centre - 0.5 * DVec3::AXES[axis];
                    springs.push(Spring { first, second, centre, stiffness, rotational_stiffness });
                }
            }
        }
        (centres, springs)
    }

    #[test]
    fn either_solver_balances_any_load() {
        for (side, is_direct) in [(2, true), (4, true), (12, false)] {
            let mut draws = (0..).map(|index| Random::new(side as u64).with(index).unit());
            let mut random = || draws.next().unwrap();
            let (centres, springs) = lattice(side, &mut random);
            let loads: Vec<Six> = centres.iter().map(|_| [(); 6].map(|()| random() - 0.5)).collect();
            let solver = Solver::new(&centres, &springs, &Context::default()).unwrap();
            assert_eq!(matches!(solver, Solver::Direct(_)), is_direct, "{side}");

            let solution = solver.solve(&loads, &Context::default()).unwrap();
            let forces = Matrix::assemble(&centres, &springs).times(&solution);
            for (force, load) in forces.as_flattened().iter().zip(loads.as_flattened()) {
                assert!((force - load).abs() < 1e-3, "{side}: {force} {load}");
            }
        }
    }
}
