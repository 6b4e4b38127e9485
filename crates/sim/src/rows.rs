//! Chooses the particles that a rule runs on in a tick, and reads its values for them.

use flinders_job::Result;
use flinders_value::Random;
use rayon::prelude::*;

use crate::controls::{Controls, Selector};
use crate::input::Input;
use crate::step::{Clock, Scope, Step};
use crate::world::World;

impl Step<'_> {
    /// Those of the rule that is running.
    pub fn controls(&self) -> &Controls {
        &self.all_controls[self.rule.index()]
    }

    /// The root of the rule's random numbers.
    pub fn random(&self, seed: usize) -> Random {
        Random::new(seed as u64).named(&self.controls().id)
    }

    /// The scope of one particle, or of none.
    pub fn scope<'a>(&'a self, world: &'a World, row: Option<usize>) -> Scope<'a> {
        let clock = self.controls().time.as_ref().map_or(Clock::At(self.time), Clock::Set);
        Scope { world, step: self, row, random: self.random(0), clock }
    }

    /// Whether `inputs` are the same for all particles.
    fn are_uniform<'i>(&self, inputs: impl IntoIterator<Item = &'i Input>) -> bool {
        let has_one_clock = self.controls().time.as_ref().is_none_or(Input::is_uniform);
        inputs.into_iter().all(|input| input.is_constant() || (has_one_clock && input.is_uniform()))
    }

    /// For each group, whether the rule takes it. That is known without looking at any particle only if the rule
    /// is always on, and its `inputs` depend on nothing but the time.
    pub fn steady_groups(&self, world: &World, inputs: &[Input]) -> Option<Vec<bool>> {
        let Controls { particle: Some(Selector::Groups(names)), on, time: None, .. } = self.controls() else {
            return None;
        };
        let is_always_on =
            on.iter().all(Input::is_constant) && self.is_on(&self.scope(world, None)).unwrap_or(false);
        (is_always_on && inputs.iter().all(Input::is_uniform)).then(|| world.particles.groups_among(names))
    }

    /// `read` for each of the rule's rows. If all `inputs` are uniform, it is called once.
    pub fn each<'i, T: Send>(
        &self,
        world: &World,
        inputs: impl IntoIterator<Item = &'i Input>,
        read: impl Fn(&Scope) -> Result<T> + Sync,
    ) -> Result<PerRow<T>> {
        if self.are_uniform(inputs) {
            return Ok(PerRow { values: vec![read(&self.scope(world, None))?] });
        }
        Ok(PerRow { values: self.map(world, &self.rows, read)? })
    }

    /// `read` for each of some `rows`, in parallel. An error is that of the first row to fail.
    pub fn map<T: Send>(
        &self,
        world: &World,
        rows: &[u32],
        read: impl Fn(&Scope) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let common = self.scope(world, None);
        let results: Vec<Result<T>> =
            rows.par_iter().with_min_len(256).map(|&row| read(&common.of(row as usize))).collect();
        self.context.check()?;
        results.into_iter().collect()
    }

    /// The rows of some particles, ascending.
    pub fn rows_of(&self, selector: &Selector, world: &World) -> Vec<u32> {
        let particles = &world.particles;
        match selector {
            Selector::Groups(names) => {
                let is_wanted = particles.groups_among(names);
                flinders_mesh::indices_where(particles.len(), |row| is_wanted[particles.group[row].index()])
            }
            Selector::Free => flinders_mesh::indices_where(particles.len(), |row| {
                !world.breakables.stands_still(row, particles)
            }),
            Selector::Stream(stream) => {
                let living = self.streams.particles(*stream).iter().filter_map(|&id| particles.row(id));
                let mut rows: Vec<u32> = living.map(|row| row as u32).collect();
                rows.sort_unstable();
                rows.dedup();
                rows
            }
        }
    }

    pub fn is_on(&self, scope: &Scope) -> Result<bool> {
        Ok(scope.optional(&self.controls().on, Scope::switch)?.unwrap_or(true))
    }

    /// Fills in `rows`, `idle` and `on`.
    pub fn select_rows(&mut self, world: &World) -> Result<()> {
        let controls = &self.all_controls[self.rule.index()];
        let Some(selector) = &controls.particle else {
            self.on = self.is_on(&self.scope(world, None))?;
            return Ok(());
        };
        self.rows = self.rows_of(selector, world);
        if self.rows.is_empty() {
            return Ok(());
        }
        let is_on = self.each(world, &controls.on, |scope| self.is_on(scope))?;
        if is_on.values == [true] {
            return Ok(());
        }
        for (index, row) in std::mem::take(&mut self.rows).into_iter().enumerate() {
            if *is_on.get(index) {
                self.rows.push(row);
            } else {
                self.idle.push(row);
            }
        }
        Ok(())
    }
}

/// A value for each of a step's rows, or one for all.
pub(crate) struct PerRow<T> {
    values: Vec<T>,
}

impl<T> PerRow<T> {
    /// The value for the row at this index in the step's list.
    pub fn get(&self, index: usize) -> &T {
        &self.values[index.min(self.values.len() - 1)]
    }
}
