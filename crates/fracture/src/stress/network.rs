//! The equations of one island, and the stresses that a load causes in its links.

use flinders_job::{Context, Result};
use flinders_mesh::math::outer;
use glam::{DMat3, DVec3};

use super::block::{Six, add_scaled, angular, dot, linear, six};
use super::matrix::Spring;
use super::solver::Solver;
use super::structure::{Link, Structure, side_of};
use crate::asset::ChunkId;
use crate::island::Island;
use crate::state::State;

/// A force on a chunk.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    pub chunk: ChunkId,
    pub point: DVec3,
    pub force: DVec3,
}

/// The extreme stresses in the section of a link.
#[derive(Clone, Copy)]
pub(super) struct Stress {
    /// The mean stress along the normal. Tension is positive.
    normal: f64,
    /// What bending adds to that at one edge, and takes from it at the other.
    bending: f64,
    shear: f64,
}

impl Stress {
    pub fn tension(&self) -> f64 {
        self.normal + self.bending
    }

    /// As a share of the strength of the link's substance. Pressure helps against shear, as in Mohr and Coulomb's
    /// criterion.
    pub fn share_of_strength(&self, link: &Link) -> f64 {
        /// The coefficient of internal friction.
        const INTERLOCK: f64 = 1.0;
        let strength = &link.strength;
        let compression = self.bending - self.normal;
        let shear = self.shear - INTERLOCK * (-self.normal).max(0.0);
        (self.tension() / strength.tensile)
            .max(compression / strength.compressive)
            .max(shear / strength.shear)
    }
}

pub(super) struct Solution {
    /// For each of the network's links.
    pub stresses: Vec<Stress>,
    /// Twice the energy in the springs.
    pub work: f64,
}

/// An island, ready to be solved for any load. It is valid until one of its links breaks.
pub struct Network {
    /// Its nodes, ascending.
    pub(super) chunks: Vec<ChunkId>,
    /// The index in the structure of each link that holds.
    pub(super) links: Vec<usize>,
    /// One for each of those. A free island has one more, which keeps it from drifting and bears nothing.
    pub(super) springs: Vec<Spring>,
    pub(super) is_anchored: bool,
    solver: Solver,
}

impl Network {
    /// `island` must be connected, or each of its parts anchored, as after [`State::split`].
    pub fn new(structure: &Structure, state: &State, island: Island, context: &Context) -> Result<Self> {
        let chunks: Vec<ChunkId> = state.chunks_of(island).collect();
        let node_of = |chunk: ChunkId| chunks.partition_point(|&other| other < chunk);
        let links: Vec<usize> =
            chunks.iter().flat_map(|&chunk| structure.intact_links_from(chunk, state)).collect();
        let spring_of = |link: &Link| {
            let stiffness = link.modulus * link.area;
            let polar = link.spread.diagonal().element_sum();
            Spring {
                first: node_of(link.first),
                second: link.second.map(node_of),
                centre: link.centre,
                stiffness,
                rotational_stiffness: (DMat3::IDENTITY * polar - link.spread) * stiffness,
            }
        };
        let mut springs: Vec<Spring> = links.iter().map(|&link| spring_of(&structure.links[link])).collect();

        let asset = &structure.asset;
        let is_anchored = springs.iter().any(|spring| spring.second.is_none());
        let largest = chunks.iter().max_by(|&&a, &&b| asset.volume_of(a).total_cmp(&asset.volume_of(b)));
        if !is_anchored && let Some(&chunk) = largest {
            let side = side_of(asset, chunk);
            let stiffness = structure.substances[chunk.index()].stiffness * side;
            springs.push(Spring {
                first: node_of(chunk),
                second: None,
                centre: asset.centre_of(chunk),
                stiffness,
                rotational_stiffness: DMat3::IDENTITY * (stiffness * side * side),
            });
        }
        let centres: Vec<DVec3> = chunks.iter().map(|&chunk| asset.centre_of(chunk)).collect();
        let solver = Solver::new(&centres, &springs, context)?;
        Ok(Self { chunks, links, springs, is_anchored, solver })
    }

    pub fn chunks(&self) -> &[ChunkId] {
        &self.chunks
    }

    pub(super) fn node_of(&self, chunk: ChunkId) -> Option<usize> {
        self.chunks.binary_search(&chunk).ok()
    }

    /// The stresses under `gravity` and `loads`.
    pub(super) fn solve(
        &self,
        structure: &Structure,
        gravity: DVec3,
        loads: &[Load],
        context: &Context,
    ) -> Result<Solution> {
        let weight_of = |&chunk: &ChunkId| six(gravity * structure.mass_of(chunk), DVec3::ZERO);
        let mut forces: Vec<Six> = self.chunks.iter().map(weight_of).collect();
        for load in loads {
            let Some(node) = self.node_of(load.chunk) else { continue };
            let moment = (load.point - structure.asset.centre_of(load.chunk)).cross(load.force);
            add_scaled(&mut forces[node], &six(load.force, moment), 1.0);
        }
        if !self.is_anchored {
            self.relieve_inertia(structure, &mut forces);
        }
        let motions = self.solver.solve(&forces, context)?;
        let work = forces.iter().zip(&motions).map(|(force, motion)| dot(force, motion)).sum();
        Ok(Solution { stresses: self.stresses(structure, &motions), work })
    }

    /// Inertia relief: takes from each chunk's load what it needs to keep up with the island's acceleration. The rest
    /// is in balance.
    fn relieve_inertia(&self, structure: &Structure, forces: &mut [Six]) {
        let asset = &structure.asset;
        let mass: f64 = self.chunks.iter().map(|&chunk| structure.mass_of(chunk)).sum();
        let moments = self.chunks.iter().map(|&chunk| asset.centre_of(chunk) * structure.mass_of(chunk));
        let centre = moments.sum::<DVec3>() / mass;
        let own_inertia = |chunk: ChunkId| {
            let for_unit_mass = asset.chunks().properties[chunk.index()].inverse_inertia.try_inverse();
            for_unit_mass.filter(DMat3::is_finite).unwrap_or(DMat3::ZERO) * structure.mass_of(chunk)
        };

        let mut force = DVec3::ZERO;
        let mut torque = DVec3::ZERO;
        let mut inertia = DMat3::ZERO;
        for (&chunk, load) in self.chunks.iter().zip(forces.iter()) {
            let arm = asset.centre_of(chunk) - centre;
            force += linear(load);
            torque += angular(load) + arm.cross(linear(load));
            let of_point = DMat3::IDENTITY * arm.length_squared() - outer(arm, arm);
            inertia += own_inertia(chunk) + of_point * structure.mass_of(chunk);
        }
        let angular_acceleration = inertia.try_inverse().unwrap_or(DMat3::ZERO) * torque;
        for (&chunk, load) in self.chunks.iter().zip(forces) {
            let acceleration = force / mass + angular_acceleration.cross(asset.centre_of(chunk) - centre);
            let needed =
                six(acceleration * structure.mass_of(chunk), own_inertia(chunk) * angular_acceleration);
            add_scaled(load, &needed, -1.0);
        }
    }

    /// The stress in each link. That of a small one is mostly the mean stress of its chunks (the Love–Weber tensor),
    /// resolved on its plane.
    fn stresses(&self, structure: &Structure, motions: &[Six]) -> Vec<Stress> {
        /// The usual bending between Voronoi cells under a uniform stress, as a share of that.
        const SKEW_BENDING: f64 = 0.15;
        let asset = &structure.asset;
        let links = || self.links.iter().map(|&link| &structure.links[link]).zip(&self.springs);
        let arm = |node: usize, point: DVec3| point - asset.centre_of(self.chunks[node]);
        let displacement = |node: usize, point: DVec3| {
            linear(&motions[node]) + angular(&motions[node]).cross(arm(node, point))
        };

        let mut tractions = Vec::with_capacity(self.links.len());
        // Each chunk's mean stress, times its volume.
        let mut tensors = vec![DMat3::ZERO; self.chunks.len()];
        for (link, spring) in links() {
            let of_second = spring.second.map_or(DVec3::ZERO, |node| displacement(node, link.centre));
            let traction = (of_second - displacement(spring.first, link.centre)) * link.modulus;
            tensors[spring.first] += outer(traction * link.area, arm(spring.first, link.centre));
            if let Some(second) = spring.second {
                tensors[second] -= outer(traction * link.area, arm(second, link.centre));
            }
            tractions.push(traction);
        }

        let stress_in = |((link, spring), own_traction): ((&Link, &Spring), DVec3)| {
            let second = spring.second.unwrap_or(spring.first);
            let volume = asset.volume_of(self.chunks[spring.first]) + asset.volume_of(self.chunks[second]);
            let sum = tensors[spring.first] + tensors[second];
            let mean_traction = (sum + sum.transpose()) * link.normal / (2.0 * volume);
            let traction = mean_traction.lerp(own_traction, link.own_share * link.alignment);
            let normal = traction.dot(link.normal);

            // The edge of a rectangle is √3 standard deviations from its middle.
            let of_second = spring.second.map_or(DVec3::ZERO, |node| angular(&motions[node]));
            let turn = (of_second - angular(&motions[spring.first])) * (link.modulus * link.own_share);
            let slope = link.normal.cross(turn);
            let torsion =
                turn.dot(link.normal).abs() * (1.5 * link.spread.diagonal().element_sum()).max(0.0).sqrt();
            // A spring that lies askew is bent by a uniform stress too, which a solid would not be.
            let bending = (3.0 * slope.dot(link.spread * slope)).max(0.0).sqrt();
            let spurious_bending = SKEW_BENDING * (1.0 - link.alignment) * normal.abs();
            Stress {
                normal,
                bending: (bending - spurious_bending).max(0.0),
                shear: (traction - link.normal * normal).length() + torsion,
            }
        };
        links().zip(tractions).map(stress_in).collect()
    }
}
