//! The bonds between the fragments of one source, and the islands that they hold together.

use std::sync::Arc;

use flinders_geom::Sets;
use flinders_geom::pieces::Contact;
use flinders_mesh::{NONE, Pose};
use glam::DVec3;

use crate::body::Bodies;
use crate::particles::Id;
use crate::world::{Remains, World};

/// The island of the fragments that are still the source's.
pub(super) const SOURCE: u32 = NONE - 1;

#[derive(Clone)]
pub(super) struct Web {
    pub source: Id,
    /// The ID of fragment 0. The others follow it.
    pub first_id: Id,
    pub slabs: Arc<Bodies>,
    pub bonds: Arc<Vec<Contact>>,
    pub is_whole: Vec<bool>,
    pub is_anchor: Vec<bool>,
    /// For each fragment: `SOURCE`, the first fragment of its island, which leads it, or `NONE` once it has died.
    pub islands: Vec<u32>,
    /// The mean size of a fragment.
    pub grain: f64,
}

impl Web {
    pub fn id_of(&self, fragment: u32) -> Id {
        Id(self.first_id.0 + fragment)
    }

    /// The island that the solver knows as the particle `id`.
    pub fn island_of(&self, id: Id) -> Option<u32> {
        let fragment = id.0.wrapping_sub(self.first_id.0);
        if id == self.source {
            Some(SOURCE)
        } else {
            (self.islands.get(fragment as usize) == Some(&fragment)).then_some(fragment)
        }
    }

    /// Breaks each bond for which `breaks` holds, and adds it to `broken`.
    pub fn snap(&mut self, broken: &mut Vec<usize>, mut breaks: impl FnMut(&Contact, [u32; 2]) -> bool) {
        for (at, bond) in self.bonds.iter().enumerate() {
            if self.is_whole[at] && breaks(bond, bond.pieces.map(|piece| self.islands[piece as usize])) {
                self.is_whole[at] = false;
                broken.push(at);
            }
        }
    }

    /// Takes out of their islands the fragments that sensors have set off, and those that have died.
    pub fn follow(&mut self, world: &World, remains: Option<&Remains>) -> bool {
        let mut has_changed = false;
        for fragment in 0..self.islands.len() {
            let lives = world.particles.row(self.id_of(fragment as u32)).is_some();
            let now = match self.islands[fragment] {
                SOURCE if remains.is_some_and(|remains| remains.attached[fragment]) => continue,
                SOURCE if lives => fragment as u32,
                island if island == NONE || lives => continue,
                _ => NONE,
            };
            (self.islands[fragment], has_changed) = (now, true);
        }
        has_changed
    }

    /// Finds the islands anew. Returns the fragments that have lost their hold on the source: their way to an anchor,
    /// or if there are none, to its largest part.
    pub fn regroup(&mut self) -> Vec<usize> {
        let sets = Sets::new(self.islands.len());
        self.bonds
            .iter()
            .zip(&self.is_whole)
            .filter(|bond| *bond.1)
            .for_each(|(bond, _)| sets.join(bond.pieces[0], bond.pieces[1]));
        let (of_fragment, firsts) = sets.numbered();
        let attached = || (0..self.islands.len()).filter(|&fragment| self.islands[fragment] == SOURCE);
        let (mut holds, mut masses) = (vec![false; firsts.len()], vec![0.0; firsts.len()]);
        for fragment in attached() {
            holds[of_fragment[fragment] as usize] |= self.is_anchor[fragment];
            masses[of_fragment[fragment] as usize] += self.slabs.builds[fragment].mass(1.0);
        }
        if let Some(largest) = (0..masses.len())
            .max_by(|&a, &b| masses[a].total_cmp(&masses[b]))
            .filter(|_| !self.is_anchor.contains(&true))
        {
            holds[largest] = true;
        }
        let loose: Vec<usize> =
            attached().filter(|&fragment| !holds[of_fragment[fragment] as usize]).collect();
        for (island, &set) in self.islands.iter_mut().zip(&of_fragment) {
            if *island != NONE && (*island != SOURCE || !holds[set as usize]) {
                *island = firsts[set as usize];
            }
        }
        loose
    }

    /// The fragments that another leads, each with its leader.
    pub fn followers(&self) -> impl Iterator<Item = (u32, u32)> {
        self.islands
            .iter()
            .zip(0..)
            .filter(|&(&island, own)| island < SOURCE && island != own)
            .map(|(&island, own)| (own, island))
    }

    /// The pose of an island's particle, and its pivot among the slabs.
    pub fn pose_of(&self, island: u32, world: &World) -> Option<(Pose, DVec3)> {
        let row = world.particles.row(if island == SOURCE { self.source } else { self.id_of(island) })?;
        Some((world.particles.motion[row].pose, world.particles.facts[row].body.pivot()))
    }
}
