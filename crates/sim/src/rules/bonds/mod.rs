//! Bonds: holds the fragments of a source together until they are hit.
//!
//! What is anchored stays the source, which Fragment shows and Shape Collision takes as one body. This rule asks
//! Fragment to let go of the rest. A loose island is one body too: that of its first fragment, which the others follow.

mod web;

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_geom::Groups;
use flinders_geom::pieces::{Contact, contacts};
use flinders_job::{Result, bail};
use flinders_mesh::NONE;
use glam::DVec3;
use web::{SOURCE, Web};

use crate::particles::Id;
use crate::rule::{Behaviour, Phase, Step};
use crate::scope::Scope;
use crate::stream::Batch;
use crate::world::{Hit, Remains, World};
use crate::{Input, Placement, Props, Rule};

/// Its outputs are a particle at each bond that has just broken, where that bond is, and how many have.
pub struct Bonds {
    /// In newton seconds for each square metre.
    pub strength: Input,
    /// A share is of a fragment's size.
    pub spread: Input,
    pub reach: Option<Input>,
    pub anchors_floor: bool,
    pub anchor_selections: Vec<String>,
    pub anchor_volumes: Vec<Props>,
}

impl From<Bonds> for Rule {
    fn from(settings: Bonds) -> Self {
        let (webs, before, events) = Default::default();
        Self::new(Bonding { settings: Arc::new(settings), webs, before, events })
    }
}

#[derive(Clone)]
struct Bonding {
    settings: Arc<Bonds>,
    webs: BTreeMap<Id, Web>,
    /// The velocity and the spin of each row before the solver's step.
    before: Vec<(DVec3, DVec3)>,
    /// Those of the last tick. They are given out a tick late, when their fragments have been born.
    events: Vec<(Id, DVec3)>,
}

impl Bonds {
    fn weave(&self, source: Id, remains: &Remains, scope: &Scope) -> Result<Option<Web>> {
        let Some(seen) = scope.seen() else { return Ok(None) };
        let (slabs, pose, own) = (&remains.slabs, seen.motion.pose, &seen.facts.body);
        let (mesh, count) = (&slabs.shapes.mesh, slabs.builds.len());
        let reach = scope
            .optional(&self.reach, |scope, input| scope.length(input, own.build().size * pose.scale))?
            .map(|reach| reach / pose.scale);
        let find = || {
            let fragments = Groups::runs(slabs.shapes.offsets.clone());
            contacts(mesh, &fragments.labels(mesh.face_count()), reach, scope.step.context)
        };
        let bonds = scope.step.context.cached(
            slabs.key.and(("contacts", reach)),
            |all: &Vec<Contact>| size_of_val(&all[..]),
            find,
        )?;

        let placed = |fragment: usize| pose.carry(slabs.shapes.pivots[fragment] - own.pivot());
        let lowest = |fragment: usize| {
            slabs.builds[fragment]
                .points
                .iter()
                .map(|&point| placed(fragment).carry(point).position.y)
                .fold(f64::INFINITY, f64::min)
        };
        let floor = scope.world.floor.unwrap_or_else(|| (0..count).map(lowest).fold(f64::INFINITY, f64::min));
        let chosen =
            (!self.anchor_selections.is_empty()).then(|| mesh.select(&self.anchor_selections)).transpose()?;
        let volumes = self.anchor_volumes.iter().map(|props| props.posed(&Placement::default(), scope));
        let volumes: Vec<_> = volumes.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        let is_anchor = |fragment: usize| {
            (self.anchors_floor && lowest(fragment) <= floor + 1e-3 * own.build().size * pose.scale)
                || chosen
                    .as_ref()
                    .is_some_and(|faces| faces.contains_any_in_range(slabs.shapes.faces(fragment)))
                || volumes
                    .iter()
                    .any(|(prop, pose)| prop.rays().encloses(prop.local(pose, placed(fragment).position)))
        };
        Ok(Some(Web {
            source,
            first_id: remains.first_id,
            slabs: slabs.clone(),
            is_whole: vec![true; bonds.len()],
            bonds,
            is_anchor: (0..count).map(is_anchor).collect(),
            islands: vec![SOURCE; count],
            grain: slabs.builds.iter().map(|build| build.size).sum::<f64>() / count.max(1) as f64,
        }))
    }

    /// Breaks the bonds around a hit. Returns the share of the hit that the strongest of them took, if any broke.
    fn strike(
        &self,
        web: &mut Web,
        hit: &Hit,
        scope: &Scope,
        broken: &mut Vec<usize>,
    ) -> Result<Option<f64>> {
        let Some((island, (pose, pivot))) =
            web.island_of(hit.id).and_then(|island| Some((island, web.pose_of(island, scope.world)?)))
        else {
            return Ok(None);
        };
        let strength = scope.number(&self.strength)? * pose.scale * pose.scale;
        let spread = scope.length(&self.spread, web.grain * pose.scale)? / pose.scale;
        let (point, grain, mut taken) = (pivot + pose.offset_of(hit.point), web.grain, None::<f64>);
        web.snap(broken, |bond, islands| {
            // A speck of a bond would snap far from any hit, and under no more than the weight of rubble.
            let (far, holds) = (
                bond.centre.distance_squared(point) / (spread * spread),
                strength * bond.area.max(1e-2 * grain * grain),
            );
            let breaks = islands[0] == island && hit.impulse > holds * (1.0 + far * far);
            taken = if breaks { Some(holds.max(taken.unwrap_or(0.0))) } else { taken };
            breaks
        });
        Ok(taken.map(|taken| taken / hit.impulse))
    }
}

/// Tells Fragment and Shape Collision of the islands.
fn publish(web: &mut Web, world: &mut World, place: usize) {
    let loose = web.regroup();
    world
        .remains
        .range_mut((web.source, 0)..=(web.source, usize::MAX))
        .take(1)
        .for_each(|own| own.1.loosened.extend(&loose));
    let ids = web.first_id..web.id_of(web.islands.len() as u32);
    world.carried.retain(|id| !ids.contains(id));
    world.remains.retain(|key, _| key.1 != place || !ids.contains(&key.0));
    for (fragment, leader) in web.followers() {
        world.carried.insert(web.id_of(fragment));
        let island = world.remains.entry((web.id_of(leader), place)).or_insert_with(|| {
            let attached = (0..web.islands.len()).map(|fragment| fragment == leader as usize).collect();
            Remains { attached, count: 1, is_island: true, ..Remains::whole(web.slabs.clone(), web.first_id) }
        });
        (island.attached[fragment as usize], island.count) = (true, island.count + 1);
    }
}

/// Puts each follower where its leader has gone.
fn carry(web: &Web, world: &mut World) {
    let particles = &mut world.particles;
    for (fragment, leader) in web.followers() {
        if let [Some(own), Some(lead)] = [fragment, leader].map(|one| particles.row(web.id_of(one))) {
            let (offset, lead) = (
                particles.facts[own].body.pivot() - particles.facts[lead].body.pivot(),
                particles.motion[lead],
            );
            let motion = &mut particles.motion[own];
            motion.pose = lead.pose.carry(offset);
            (motion.velocity, motion.spin) = (lead.velocity_at(motion.pose.position), lead.spin);
        }
    }
}

impl Bonding {
    fn adopt(&mut self, world: &mut World, step: &Step) -> Result<()> {
        for row in step.rows.iter().map(|&row| row as usize) {
            let facts = &world.particles.facts[row];
            let web = match world.remains_of(facts.id).filter(|remains| !remains.is_island) {
                Some(remains)
                    if self.webs.get(&facts.id).is_some_and(|web| web.first_id == remains.first_id) =>
                {
                    continue;
                }
                Some(remains) => self.settings.weave(facts.id, remains, &step.scope(world, Some(row)))?,
                None if facts.birth.0 + 2 > step.tick.0 => continue,
                None => bail!(
                    "bonds hold fragments together, but no Fragment rule runs on this group; add one with type = \"pieces\" and threshold = 1"
                ),
            };
            let Some(mut web) = web else { continue };
            if web.bonds.is_empty() && web.islands.len() > 1 {
                world.notes.add(
                    "no_bonds",
                    "no two fragments touch, so there are no bonds; give them a thickness, or raise `reach`",
                );
            }
            web.follow(world, world.remains_of(web.source));
            web.snap(&mut Vec::new(), |_, [a, b]| a != b);
            publish(&mut web, world, step.place);
            self.webs.insert(web.source, web);
        }
        Ok(())
    }
}

impl Behaviour for Bonding {
    fn phase(&self) -> Phase {
        Phase::Yield
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let mut events = std::mem::take(&mut self.events);
        let hits = world.hits.get_or_insert_default().clone();
        for web in self.webs.values_mut() {
            let (mut broken, row) = (Vec::new(), world.particles.row(web.source));
            let has_lost_some = web.follow(world, world.remains_of(web.source));
            if has_lost_some {
                web.snap(&mut broken, |_, [a, b]| a != b || a == NONE);
            }
            let is_on = row.is_none_or(|row| !step.idle.contains(&(row as u32)));
            for hit in hits.iter().filter(|hit| is_on && hit.speed > 0.0) {
                let Some(share) = self.settings.strike(web, hit, &step.scope(world, row), &mut broken)?
                else {
                    continue;
                };
                // The solver took the bonds as unbreakable. Both bodies get back what the bonds did not take, and meet
                // again in the next step.
                for row in [Some(hit.id), hit.other]
                    .into_iter()
                    .filter_map(|id| world.particles.row(id?))
                    .collect::<Vec<_>>()
                {
                    let (motion, (velocity, spin)) = (&mut world.particles.motion[row], self.before[row]);
                    (motion.velocity, motion.spin) =
                        (velocity.lerp(motion.velocity, share), spin.lerp(motion.spin, share));
                }
            }
            carry(web, world);
            if has_lost_some || !broken.is_empty() {
                let placed = |&bond: &usize| {
                    let Contact { pieces, centre, .. } = web.bonds[bond];
                    let (pose, pivot) =
                        pieces.iter().find_map(|&piece| web.pose_of(web.islands[piece as usize], world))?;
                    Some((pieces, pose.carry(centre - pivot).position))
                };
                let placed: Vec<_> = broken.iter().filter_map(placed).collect();
                publish(web, world, step.place);
                let carrier = |pieces: [u32; 2]| {
                    pieces
                        .into_iter()
                        .find(|&piece| web.islands[piece as usize] < SOURCE)
                        .map_or(web.source, |piece| web.id_of(piece))
                };
                self.events.extend(placed.into_iter().map(|(pieces, point)| (carrier(pieces), point)));
            }
        }
        self.adopt(world, step)?;
        let count = DVec3::splat(events.len() as f64);
        events.sort_by_key(|event| event.0);
        events.dedup_by_key(|event| event.0);
        let otherwise = events.first().map_or(DVec3::ZERO, |event| event.1);
        Ok(vec![
            Batch::Particles(events.iter().map(|event| event.0).collect()),
            Batch::Values { each: Arc::new(events), otherwise },
            Batch::Values { each: Arc::default(), otherwise: count },
        ])
    }

    fn steering(&self) -> Option<Phase> {
        Some(Phase::Collide)
    }

    fn steer(&mut self, world: &mut World, _: &Step) -> Result<()> {
        self.before = world.particles.motion.iter().map(|motion| (motion.velocity, motion.spin)).collect();
        Ok(())
    }
}
