//! The data that rules pass to each other. Each time that a rule runs, it leaves a [`Batch`] on each of its outputs,
//! where the rules that are wired to it read it until it runs again.

use flinders_geom::mask::Mask;
use flinders_job::Result;
use flinders_mesh::Light;
use flinders_value::{Gradient, Random};
use glam::DVec3;

use crate::ids::Id;
use crate::step::{Batch, Scope, Streams};
use crate::wire::{Given, Stream};

impl Streams {
    fn batch(&self, stream: Stream) -> Option<&Batch> {
        self.by_rule.get(stream.rule)?.get(stream.output)
    }

    pub fn particles(&self, stream: Stream) -> &[Id] {
        let Some(Batch::Particles(ids)) = self.batch(stream) else { return &[] };
        ids
    }

    pub fn lights(&self, stream: Stream) -> &[Light] {
        let Some(Batch::Lights(lights)) = self.batch(stream) else { return &[] };
        lights
    }

    pub fn mask<'a>(&'a self, given: &'a Given<Mask>) -> Option<&'a Mask> {
        match given {
            Given::Here(mask) => Some(mask),
            Given::Stream(stream) => {
                let Batch::Mask(mask) = self.batch(*stream)? else { return None };
                Some(mask)
            }
        }
    }

    pub fn gradient(&self, given: &Given<Gradient>) -> Gradient {
        match given {
            Given::Here(gradient) => gradient.clone(),
            Given::Stream(stream) => {
                let Some(Batch::Gradient(gradient)) = self.batch(*stream) else { return Gradient::default() };
                gradient.clone()
            }
        }
    }

    /// The value of a numeric output for the particle and the time of `scope`.
    pub fn value(&self, stream: Stream, scope: &Scope) -> Result<DVec3> {
        match self.batch(stream) {
            Some(Batch::Values { each, otherwise }) => Ok(listed_value(each, scope).unwrap_or(*otherwise)),
            Some(Batch::Formula(formula)) => {
                // The random numbers are those of the formula's own rule, so that all its readers get the same.
                let rule_id = &scope.step.all_controls[stream.rule].id;
                let scope = Scope { random: Random::new(0).named(rule_id), ..*scope };
                formula(&scope).map_err(|error| error.about(format_args!("from `{rule_id}`")))
            }
            Some(Batch::Particles(_) | Batch::Lights(_) | Batch::Mask(_) | Batch::Gradient(_)) | None => {
                Ok(DVec3::ZERO)
            }
        }
    }
}

/// The value that is listed for the particle of `scope`, or else for its parent. The fallback lets a new particle
/// read a value, such as the point of a hit, that was found for the particle that it came from.
fn listed_value(values: &[(Id, DVec3)], scope: &Scope) -> Option<DVec3> {
    let find = |wanted: Id| {
        let index = values.binary_search_by_key(&wanted, |&(id, _)| id).ok()?;
        let (_, value) = values[index];
        Some(value)
    };
    let info = scope.info()?;
    find(info.id).or_else(|| find(info.parent?))
}
