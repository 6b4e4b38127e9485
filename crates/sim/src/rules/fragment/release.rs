//! Breaks fragments off a source, and makes a particle of each.

use flinders_job::{Notes, Result};
use flinders_mesh::math::rotation;
use flinders_mesh::{Actor, Birth};
use rayon::prelude::*;

use super::Fragment;
use super::mould::{Mould, Recipe};
use super::source::Source;
use super::track::Tether;
use crate::body::{Bodies, Body};
use crate::particles::{Facts, Id, Motion};
use crate::rule::Step;
use crate::scope::Scope;
use crate::world::World;

/// What one tick's releases leave for the rule.
#[derive(Default)]
pub(super) struct Released {
    pub born: Vec<Id>,
    pub tethers: Vec<Tether>,
}

impl Source {
    fn scope<'a>(&self, world: &'a World, step: &'a Step, row: usize) -> Scope<'a> {
        Scope {
            random: self.random,
            ..step.scope(world, Some(row)).at(self.last.map_or(step.time, |last| last.1))
        }
    }

    /// The fragments that Bonds has let go of, but for those that are `going` anyway.
    pub(super) fn take_loosened(&self, going: &[usize], world: &mut World, step: &Step) -> Vec<usize> {
        let Some(remains) = world.remains.get_mut(&(self.id, step.place)) else { return Vec::new() };
        let mut loosened = std::mem::take(&mut remains.loosened);
        loosened.retain(|fragment| remains.attached[*fragment] && going.binary_search(fragment).is_err());
        loosened
    }

    /// Gives newborn `fragments` the motion of the source in `row`, in place of their launch.
    pub(super) fn hold_back(&self, fragments: &[usize], row: usize, world: &mut World) {
        let from = world.particles.motion[row];
        for &fragment in fragments {
            if let Some(own) = world.particles.row(Id(self.round.first_id.0 + fragment as u32)) {
                let motion = &mut world.particles.motion[own];
                (motion.velocity, motion.spin) = (from.velocity_at(motion.pose.position), from.spin);
            }
        }
    }

    /// Breaks `fragments` off the source, which is in `row`.
    pub(super) fn release(
        &mut self,
        fragments: &[usize],
        row: usize,
        rule: &Fragment,
        world: &mut World,
        step: &Step,
        out: &mut Released,
    ) -> Result<()> {
        let scope = self.scope(world, step, row);
        let dies = scope.optional(&rule.remaining.dies, Scope::switch)?.unwrap_or(self.broken.core.is_none());
        if !fragments.is_empty() && !scope.switch(&rule.no_fragments)? {
            self.bear(fragments, row, rule, world, step, out)?;
        }
        let (counts, round) = (world.particles.facts[row].generation == 0, &mut self.round);
        let Some(remains) = world.remains.get_mut(&(self.id, step.place)) else { return Ok(()) };
        for &fragment in fragments {
            let area = self.broken.stock.cut.patches[fragment].area;
            (remains.attached[fragment], remains.count) = (false, remains.count - 1);
            round.level.release(area);
            if counts {
                world.level.release(area);
            }
        }
        if remains.count == 0 && dies {
            world.particles.death[row] = step.tick;
        }
        Ok(())
    }

    fn bear(
        &self,
        fragments: &[usize],
        source_row: usize,
        rule: &Fragment,
        world: &mut World,
        step: &Step,
        out: &mut Released,
    ) -> Result<()> {
        let (source, from) = (world.particles.facts[source_row].clone(), world.particles.motion[source_row]);
        let (group, first_row) = (world.particles.group_named(&rule.group), world.particles.len());
        let riding = |body: &Body| {
            let offset = body.pivot() - source.body.pivot();
            Motion { previous: from.previous.carry(offset), ..Motion::at(from.pose.carry(offset)) }
        };
        for &fragment in fragments {
            let (id, body) = (
                Id(self.round.first_id.0 + fragment as u32),
                Body { set: self.broken.fragments.clone(), index: fragment },
            );
            let (motion, actor) =
                (riding(&body), self.round.first_actor.map_or(Facts::NOT_CAST, |first| first + fragment));
            let (parent, generation, scale) = (Some(source.id), source.generation + 1, from.pose.scale);
            world.particles.add(
                Facts { parent, generation, scale, ..Facts::new(id, step.tick, body, actor) },
                motion,
                group,
            );
        }
        let rows = first_row..world.particles.len();
        if self.round.first_actor.is_none() {
            let size = source.body.build().size * from.pose.scale;
            for (row, body) in
                rows.clone().zip(self.own_bodies(fragments, first_row, size, rule, world, step)?)
            {
                let actor = world.cast(Actor::FRAGMENT, world.particles.facts[row].id.0, body.shown());
                world.particles.motion[row] = riding(&body);
                world.particles.facts[row].body = body;
                world.particles.give_role(row, actor);
            }
        }

        let common = self.scope(world, step, source_row);
        let read = |row: usize| {
            let (scope, particles) = (common.of(row), &world.particles);
            let outward = from.pose.rotation * particles.facts[row].body.build().skin.outward;
            let alignment =
                (scope.optional(&rule.alignment, Scope::vector)?, scope.switch(&rule.alignment_correction)?);
            Ok((
                rule.launch.read(&scope, row, &from, outward)?,
                alignment,
                scope.switch(&rule.track_inheritance)?,
            ))
        };
        let values: Vec<Result<_>> = rows.clone().into_par_iter().with_min_len(256).map(read).collect();
        for ((row, &fragment), values) in rows.zip(fragments).zip(values) {
            let (launched, (angles, corrects), tracks) = values?;
            launched.apply(&mut world.particles, row, step);
            let (facts, motion) = (&mut world.particles.facts[row], &mut world.particles.motion[row]);
            facts.corrects_alignment = corrects;
            if let Some(angles) = angles {
                facts.turn(&mut motion.pose, rotation(angles), step.tick);
                motion.previous.rotation =
                    if corrects { motion.previous.rotation } else { motion.pose.rotation };
            }
            if tracks {
                out.tethers.push(Tether::new(
                    facts.id,
                    motion.pose.position,
                    (source.id, &from),
                    launched.inheritance,
                ));
                world.ghosts.insert(source.id, Motion { is_rigid: false, ..from });
            }
            world.cast[facts.actor].sensor = self.round.sensors.values.get(fragment).copied();
            let (build, scale) = (facts.body.build(), motion.pose.scale);
            world.births.push(Birth {
                id: facts.id.0.into(),
                parent: source.id.0.into(),
                generation: facts.generation,
                group: world.particles.group_names[group.0 as usize].clone(),
                time: step.time,
                life: launched.life,
                faces: facts.body.shown().faces().len(),
                area: build.skin.area * scale * scale,
                volume: build.volume * scale * scale * scale,
                mass: launched.mass,
                centre: motion.pose.position,
                velocity: launched.velocity,
            });
            out.born.push(facts.id);
        }
        Ok(())
    }

    /// A body for each of `fragments`, by the thickness that is read for its particle. Those are in the rows from
    /// `first_row` on, and `size` is the source's.
    fn own_bodies(
        &self,
        fragments: &[usize],
        first_row: usize,
        size: f64,
        rule: &Fragment,
        world: &mut World,
        step: &Step,
    ) -> Result<Vec<Body>> {
        let mut bodies: Vec<Body> =
            world.particles.facts[first_row..].iter().map(|facts| facts.body.clone()).collect();
        let mut orders = Vec::new();
        for at in 0..fragments.len() {
            let mut recipe = rule.thickness.read(&self.scope(world, step, first_row + at), size)?;
            recipe.thickness /= world.particles.motion[first_row + at].pose.scale.max(1e-9);
            if recipe != self.broken.recipe {
                // Finding depths is dear, so they are found for a few thicknesses, and the others take a share.
                let steps = (2.0 * libm::log2(recipe.thickness)).ceil();
                let thickness = libm::exp2(steps / 2.0);
                let share = if thickness > 0.0 { recipe.thickness / thickness } else { 1.0 };
                orders.push((Recipe { thickness, ..recipe }, at, share));
            }
        }
        orders.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        for run in orders.chunk_by(|a, b| a.0 == b.0) {
            let chosen: Vec<(usize, f64)> = run.iter().map(|order| (fragments[order.1], order.2)).collect();
            let (stock, recipe, mut notes) = (&self.broken.stock, &run[0].0, Notes::default());
            let mould = Mould::new(stock, recipe.clone(), step.context, &mut notes)?;
            let key = stock.key.and((recipe, &chosen));
            let set = step.context.cached(key, Bodies::bytes, || mould.some_bodies(&chosen))?;
            run.iter()
                .enumerate()
                .for_each(|(index, order)| bodies[order.1] = Body { set: set.clone(), index });
            world.notes.extend(&notes);
        }
        Ok(bodies)
    }
}
