//! What rules hand each other in a tick: a batch on each output.

use std::sync::Arc;

use flinders_geom::mask::Mask;
use flinders_job::Result;
use flinders_mesh::Light;
use flinders_value::{Gradient, Random};
use glam::DVec3;
use serde::Serialize;

use crate::particles::Id;
use crate::scope::Scope;

/// An output of a rule, by their places in the simulation's list and in the rule's declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Stream {
    pub rule: usize,
    pub output: usize,
}

/// A value that is no number: one that is written in the rule, or a stream.
#[derive(Clone)]
pub enum Given<T> {
    Here(T),
    Stream(Stream),
}

/// Works out one of a rule's outputs when another rule reads it, for that rule's particle and time. So it has a
/// value even for a particle that was born a moment ago.
pub(crate) type Formula = Arc<dyn Fn(usize, &Scope) -> Result<DVec3> + Send + Sync>;

/// What a stream carried when its rule last ran.
#[derive(Clone)]
pub(crate) enum Batch {
    Particles(Vec<Id>),
    /// A value for some particles, by ascending ID, and one for all others.
    Values {
        each: Arc<Vec<(Id, DVec3)>>,
        otherwise: DVec3,
    },
    /// As a rule's last batch, it stands for all the outputs from there on.
    Formula(Formula),
    Lights(Vec<Light>),
    Mask(Mask),
    Gradient(Gradient),
}

/// The batches of every rule.
#[derive(Clone, Default)]
pub(crate) struct Streams(pub Vec<Vec<Batch>>);

impl Streams {
    fn batch(&self, stream: Stream) -> Option<&Batch> {
        let batches = self.0.get(stream.rule)?;
        batches.get(stream.output).or(batches.last())
    }

    pub fn particles(&self, stream: Stream) -> &[Id] {
        if let Some(Batch::Particles(ids)) = self.batch(stream) { ids } else { &[] }
    }

    pub fn lights(&self, stream: Stream) -> &[Light] {
        if let Some(Batch::Lights(lights)) = self.batch(stream) { lights } else { &[] }
    }

    pub fn mask<'a>(&'a self, given: &'a Given<Mask>) -> Option<&'a Mask> {
        match given {
            Given::Here(mask) => Some(mask),
            Given::Stream(stream) => {
                if let Some(Batch::Mask(mask)) = self.batch(*stream) {
                    Some(mask)
                } else {
                    None
                }
            }
        }
    }

    pub fn gradient(&self, given: &Given<Gradient>) -> Gradient {
        match given {
            Given::Here(gradient) => gradient.clone(),
            Given::Stream(stream) => match self.batch(*stream) {
                Some(Batch::Gradient(gradient)) => gradient.clone(),
                _ => Gradient::default(),
            },
        }
    }

    /// The value for the particle of `scope`. Of listed values it takes its own, else its parent's.
    pub fn value(&self, stream: Stream, scope: &Scope) -> Result<DVec3> {
        match self.batch(stream) {
            Some(Batch::Values { each, otherwise }) => {
                let mut ids =
                    scope.facts().into_iter().flat_map(|facts| [Some(facts.id), facts.parent]).flatten();
                let place = ids.find_map(|id| each.binary_search_by_key(&id, |value| value.0).ok());
                Ok(place.map_or(*otherwise, |at| each[at].1))
            }
            Some(Batch::Formula(formula)) => {
                let id = &scope.step.entries[stream.rule].id;
                formula(stream.output, &Scope { random: Random::new(0).named(id), ..*scope })
                    .map_err(|error| error.about(format_args!("from `{id}`")))
            }
            _ => Ok(DVec3::ZERO),
        }
    }
}
