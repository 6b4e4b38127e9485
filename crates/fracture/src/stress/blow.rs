//! What a hit does to an island.
//!
//! Its peak force comes from the energy method: the part of its energy that is elastic goes into the springs of the
//! contact and of the island. So it depends on the substance's stiffness, and on no step of time. The stresses reach
//! only as far as sound travels while the contact lasts, and as the hit has the mass to move. In a bulky solid
//! they fade too quickly, and the stress wave that runs through it decides instead.
//!
//! A crack unloads what lies beside it, so not all that is overloaded breaks. The overloaded region falls into fragments
//! whose volume goes with the inverse square of the overload (Grady, "Local inertial effects in dynamic fragmentation").
//! They are grown from the chunks, least loaded bond first, and the bonds between them break.

use std::f64::consts::PI;

use flinders_geom::Sets;
use flinders_job::{Context, Result};
use flinders_value::Random;
use glam::DVec3;

use super::network::{Load, Network};
use super::structure::{Structure, side_of};
use crate::asset::ChunkId;
use crate::damage::Damage;

/// How hard a hit is.
#[derive(Clone, Copy, Debug)]
pub struct Blow {
    /// What the collision would take if nothing broke.
    pub energy: f64,
    /// How fast the two close.
    pub speed: f64,
    /// That of things which fall through about the structure's size. A landing as fast as this shakes all of it.
    pub falling_speed: f64,
}

#[derive(Default)]
pub struct Outcome {
    pub damage: Damage,
    /// The share of the island's links that break.
    pub broken_share: f64,
    /// The share of the blow's energy that is spent. The rest is still in the motion of the two.
    pub spent_share: f64,
    /// The velocities with which chunks fly apart. Their energy is part of what is spent.
    pub scatter: Vec<(ChunkId, DVec3)>,
    /// Each chunk's stress as a share of its strength, in the network's order.
    pub overloads: Vec<f64>,
}

/// How an island answers to a force of 1 at the places of a hit.
pub struct Response<'a> {
    structure: &'a Structure,
    network: &'a Network,
    /// For each node, the root mean square of its links' shares of their strengths.
    overloads: Vec<f64>,
    /// For each node, how far it is from the nearest load.
    distances: Vec<f64>,
    /// For each node, its overload if a wave of unit energy were spread over all that lies as near to the loads.
    wave_overloads: Vec<f64>,
    /// The give under that force, of the island and of the contact.
    compliance: f64,
    contact_compliance: f64,
    sound_speed: f64,
    /// The mean place and direction of the loads.
    centre: DVec3,
    direction: DVec3,
}

fn nearest_first(distances: &[f64]) -> Vec<usize> {
    let mut nodes: Vec<usize> = (0..distances.len()).collect();
    nodes.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
    nodes
}

impl<'a> Response<'a> {
    /// Only the proportions of the `loads` matter. There is at least one that is not zero.
    pub fn new(
        structure: &'a Structure,
        network: &'a Network,
        loads: &[Load],
        context: &Context,
    ) -> Result<Self> {
        /// The radius of a contact, as a share of its chunk's side.
        const CONTACT_RADIUS: f64 = 0.1;
        /// Distances are measured from no more loads than this.
        const MOST_SOURCES: usize = 16;
        let asset = &structure.asset;
        let total: f64 = loads.iter().map(|load| load.force.length()).sum();
        let mut loads: Vec<Load> =
            loads.iter().map(|load| Load { force: load.force / total, ..*load }).collect();
        let solution = network.solve(structure, DVec3::ZERO, &loads, context)?;

        let mut squares = vec![0.0; network.chunks.len()];
        let mut squared_weaknesses = vec![0.0; network.chunks.len()];
        let mut areas = vec![f64::MIN_POSITIVE; network.chunks.len()];
        for ((&link, spring), stress) in network.links.iter().zip(&network.springs).zip(&solution.stresses) {
            let link = &structure.links[link];
            let factor = link.reinforcement * link.size_factor;
            let share = stress.share_of_strength(link) / factor;
            for node in std::iter::once(spring.first).chain(spring.second) {
                squares[node] += link.area * share * share;
                squared_weaknesses[node] += link.area / (link.strength.tensile * factor).powi(2);
                areas[node] += link.area;
            }
        }

        // A round punch on an elastic half-space (Boussinesq).
        let give_of = |load: &Load| {
            let radius = CONTACT_RADIUS * side_of(asset, load.chunk);
            load.force.length_squared() / (2.0 * radius * structure.substances[load.chunk.index()].stiffness)
        };
        let contact_compliance = loads.iter().map(give_of).sum();
        let centre = loads.iter().map(|load| load.point * load.force.length()).sum();
        let direction = loads.iter().map(|load| load.force).sum::<DVec3>().normalize_or_zero();
        loads.sort_by(|a, b| b.force.length().total_cmp(&a.force.length()));
        loads.truncate(MOST_SOURCES);
        let distance_of = |&chunk: &ChunkId| {
            let to_load = |load: &Load| {
                if load.chunk == chunk { 0.0 } else { load.point.distance(asset.centre_of(chunk)) }
            };
            loads.iter().map(to_load).fold(f64::INFINITY, f64::min)
        };
        let struck = &structure.substances[loads[0].chunk.index()];
        let distances: Vec<f64> = network.chunks.iter().map(distance_of).collect();
        let mut wave_overloads = vec![0.0; distances.len()];
        // The wave starts in a few chunks' volume.
        let mut volume = 2.0 * structure.volume / asset.chunk_count() as f64;
        for node in nearest_first(&distances) {
            let chunk = network.chunks[node];
            volume += asset.volume_of(chunk);
            let squared_stress = 2.0 * structure.substances[chunk.index()].stiffness / volume;
            wave_overloads[node] = (squared_stress * squared_weaknesses[node] / areas[node]).sqrt();
        }
        Ok(Self {
            wave_overloads,
            structure,
            network,
            overloads: squares.iter().zip(areas).map(|(square, area)| (square / area).sqrt()).collect(),
            distances,
            compliance: solution.work.max(0.0),
            contact_compliance,
            sound_speed: (struck.stiffness / struck.density).sqrt(),
            centre,
            direction,
        })
    }

    /// The same, for stresses that spread from `centre` and not from the loads.
    pub fn around(self, centre: DVec3) -> Self {
        let distances =
            self.network.chunks.iter().map(|&chunk| self.structure.asset.centre_of(chunk).distance(centre));
        Self { distances: distances.collect(), centre, ..self }
    }

    pub fn outcome(&self, blow: Blow) -> Outcome {
        /// The share of a hit's energy that strains the island. The rest crushes and heats the contact.
        const ELASTIC_SHARE: f64 = 0.1;
        /// The share that runs through it as a wave, and comes back from its faces as tension.
        const WAVE_SHARE: f64 = 0.02;
        /// Beyond this overload the contact is crushed, and sends no stronger wave.
        const STRONGEST_WAVE: f64 = 40.0;
        /// Once the contact gives way, the force grows only with this power of what it would have been.
        const STRENGTHENING: f64 = 0.72;
        /// The same for an island that hands some of the blow on to the ground.
        const ANCHORED_STRENGTHENING: f64 = 0.55;
        /// A hit sets this many times its own mass in motion. What lies beyond is shielded by its inertia.
        const MOVED_MASS: f64 = 4.0;
        /// The most of the energy that cracks can take.
        const MOST_FOR_CRACKS: f64 = 0.5;

        let force = (2.0 * ELASTIC_SHARE * blow.energy / (self.compliance + self.contact_compliance)).sqrt();
        let mass = 2.0 * blow.energy / (blow.speed * blow.speed);
        let contact_time = PI * (mass * self.contact_compliance).sqrt();
        let reach = (self.sound_speed * contact_time).min(self.radius_around(MOVED_MASS * mass));
        let mut overloads = self.overloads_at(force, reach);
        let strongest = self.wave_overloads.iter().copied().fold(0.0, f64::max);
        let mut wave = (WAVE_SHARE * blow.energy).sqrt();
        if !self.structure.is_brittle {
            let hardness = if self.network.is_anchored {
                0.0
            } else {
                (blow.speed / blow.falling_speed).powi(2).min(1.0)
            };
            wave = self.structure.bulkiness.max(hardness) * wave.min(STRONGEST_WAVE / strongest);
        }
        for (overload, of_wave) in overloads.iter_mut().zip(&self.wave_overloads) {
            *overload = overload.max(wave * of_wave);
        }
        let peak = overloads.iter().copied().fold(0.0, f64::max);
        if peak <= 1.0 || !peak.is_finite() {
            return Outcome { overloads, ..Outcome::default() };
        }

        let severity = self.severity(&overloads);
        let power = match (self.structure.is_brittle, self.network.is_anchored) {
            // Glass does not crush, so nothing cushions it.
            (true, _) => 1.0,
            (false, true) => ANCHORED_STRENGTHENING,
            (false, false) => STRENGTHENING,
        };
        let mut scale = libm::pow(severity, power - 1.0);
        let (broken, crack_energy) = loop {
            for overload in &mut overloads {
                *overload *= scale;
            }
            let broken = self.broken_links(&overloads);
            let links = broken.iter().map(|&link| &self.structure.links[link]);
            let crack_energy: f64 = links.map(|link| link.fracture_energy * link.area).sum();
            if crack_energy <= MOST_FOR_CRACKS * blow.energy {
                break (broken, crack_energy);
            }
            scale = 0.8;
        };
        let (scatter, scatter_energy) = self.scatter(&overloads, blow);
        Outcome {
            spent_share: (severity.recip() + (crack_energy + scatter_energy) / blow.energy).min(1.0),
            scatter,
            ..self.outcome_of(&broken, overloads)
        }
    }

    /// What breaks under a force that is given outright, whose stresses fall to half at the distance `reach`.
    pub fn outcome_of_force(&self, force: f64, reach: f64) -> Outcome {
        let overloads = self.overloads_at(force, reach);
        self.outcome_of(&self.broken_links(&overloads), overloads)
    }

    /// The force under which the first chunk is overloaded.
    pub fn bearable_force(&self) -> f64 {
        self.overloads.iter().copied().fold(f64::MIN_POSITIVE, f64::max).recip()
    }

    /// The overload of the part that is struck, and at least 1. That part has the volume of a mean chunk, so that a
    /// chip does not decide it.
    fn severity(&self, overloads: &[f64]) -> f64 {
        let asset = &self.structure.asset;
        let mut nodes: Vec<usize> = (0..overloads.len()).collect();
        nodes.sort_by(|&a, &b| overloads[b].total_cmp(&overloads[a]));
        let mut volume = self.structure.volume / asset.chunk_count() as f64;
        let last_struck = nodes.iter().find(|&&node| {
            volume -= asset.volume_of(self.network.chunks[node]);
            volume <= 0.0
        });
        last_struck.or(nodes.last()).map_or(1.0, |&node| overloads[node].max(1.0))
    }

    /// The distance from the loads within which the island has this `mass`. It is infinite if it has less in all.
    fn radius_around(&self, mut mass: f64) -> f64 {
        for node in nearest_first(&self.distances) {
            let chunk = self.network.chunks[node];
            mass -= self.structure.mass_of(chunk);
            if mass < 0.0 {
                return self.distances[node].max(side_of(&self.structure.asset, chunk) / 2.0);
            }
        }
        f64::INFINITY
    }

    fn outcome_of(&self, broken: &[usize], overloads: Vec<f64>) -> Outcome {
        let mut damage = Damage::default();
        for &link in broken {
            self.structure.links[link].add_to(&mut damage);
        }
        let broken_share = broken.len() as f64 / self.network.links.len().max(1) as f64;
        Outcome { damage, broken_share, overloads, ..Outcome::default() }
    }

    fn overloads_at(&self, force: f64, reach: f64) -> Vec<f64> {
        let faded =
            |(overload, distance): (&f64, &f64)| force * overload / (1.0 + (distance / reach).powi(2));
        self.overloads.iter().zip(&self.distances).map(faded).collect()
    }

    /// The indices in the structure of the links that break, where the nodes have these `overloads`.
    fn broken_links(&self, overloads: &[f64]) -> Vec<usize> {
        /// The volume of a fragment at an overload of 1, as a share of the whole structure's.
        const LARGEST_FRAGMENT: f64 = 0.2;
        /// Links differ at random by up to this share, as flaws make them.
        const FLAWS: f64 = 0.25;
        /// An anchor bears this overload of its chunk, so that stumps and teeth stay behind. It bears twice as much
        /// at the reach, in chunk sizes, from the hit.
        const ANCHOR_OVERLOAD: f64 = 3.0;
        const ANCHOR_REACH: f64 = 1.5;
        /// Overloaded chunks within this many chunk sizes of the loads are spalled off one by one.
        const CRATER: f64 = 0.5;
        struct Candidate {
            link: usize,
            nodes: [u32; 2],
            overload: f64,
        }

        let Self { structure, network, .. } = *self;
        let mut broken = Vec::new();
        let mut candidates = Vec::new();
        for (&index, spring) in network.links.iter().zip(&network.springs) {
            let link = &structure.links[index];
            let Some(second) = spring.second else {
                let remoteness =
                    link.centre.distance(self.centre) / (ANCHOR_REACH * structure.asset.mean_chunk_size());
                let bearable = ANCHOR_OVERLOAD * (1.0 + remoteness * remoteness);
                if link.reinforcement.is_finite() && overloads[spring.first] > bearable {
                    broken.push(index);
                }
                continue;
            };
            let flaw = 1.0 + FLAWS * Random::new(index as u64).signed();
            // A cluster's strength counts for energies here, and so its root does for stresses.
            let overload = flaw * (overloads[spring.first] * overloads[second] / link.cluster_factor).sqrt();
            candidates.push(Candidate { link: index, nodes: [spring.first as u32, second as u32], overload });
        }
        candidates.sort_by(|a, b| a.overload.total_cmp(&b.overload));

        let fragments = Sets::new(network.chunks.len());
        let mut volumes: Vec<f64> =
            network.chunks.iter().map(|&chunk| structure.asset.volume_of(chunk)).collect();
        let largest = LARGEST_FRAGMENT * structure.volume;
        let crater = CRATER * structure.asset.mean_chunk_size();
        for Candidate { nodes, overload, .. } in &candidates {
            let is_in_crater = nodes.iter().any(|&node| self.distances[node as usize] < crater);
            let [first, second] = nodes.map(|node| fragments.root(node));
            let volume = volumes[first as usize] + volumes[second as usize];
            let fits = !is_in_crater && volume * overload * overload <= largest;
            if first != second && (*overload <= 1.0 || fits) {
                fragments.join(first, second);
                volumes[fragments.root(first) as usize] = volume;
            }
        }
        let parts_fragments = |own: &&Candidate| fragments.root(own.nodes[0]) != fragments.root(own.nodes[1]);
        broken.extend(candidates.iter().filter(parts_fragments).map(|own| own.link));
        broken.sort_unstable();
        broken
    }

    /// The velocities that the released strain gives the overloaded chunks, and their energy.
    fn scatter(&self, overloads: &[f64], blow: Blow) -> (Vec<(ChunkId, DVec3)>, f64) {
        /// The fastest, as a share of the blow's speed.
        const FASTEST: f64 = 0.35;
        /// The most of the blow's energy that they take.
        const MOST_ENERGY: f64 = 0.15;
        let Self { structure, network, .. } = *self;
        let severity = self.severity(overloads);
        let mut velocities = Vec::new();
        for (&chunk, &overload) in
            network.chunks.iter().zip(overloads).filter(|(_, overload)| **overload > 1.0)
        {
            let away =
                (structure.asset.centre_of(chunk) - self.centre).reject_from_normalized(self.direction);
            let jitter = Random::new(chunk.0.into()).direction() * 0.3;
            // An anchored island can push off the world. A free one can only splash to the sides.
            let direction = if network.is_anchored {
                self.direction + away.normalize_or_zero() * 0.35 + jitter
            } else {
                away.normalize_or_zero() + jitter
            };
            let speed = FASTEST * blow.speed * ((overload - 1.0) / severity).min(1.0);
            velocities.push((chunk, direction * speed));
        }

        let mass_of = |chunk: ChunkId| structure.mass_of(chunk);
        if !network.is_anchored {
            let momentum: DVec3 = velocities.iter().map(|&(chunk, velocity)| velocity * mass_of(chunk)).sum();
            let mass: f64 = velocities.iter().map(|&(chunk, _)| mass_of(chunk)).sum();
            for (_, velocity) in &mut velocities {
                *velocity -= momentum / mass;
            }
        }
        let energy: f64 = velocities
            .iter()
            .map(|&(chunk, velocity)| mass_of(chunk) * velocity.length_squared() / 2.0)
            .sum();
        let allowed = energy.min(MOST_ENERGY * blow.energy);
        if allowed < energy {
            for (_, velocity) in &mut velocities {
                *velocity *= (allowed / energy).sqrt();
            }
        }
        (velocities, allowed)
    }
}
