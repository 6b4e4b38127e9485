//! What rules hand each other in a tick: a batch on each output.

use glam::DVec3;

use crate::particles::{Facts, Id};

/// An output of a rule, by their places in the simulation's list and in the rule's declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream {
    pub rule: usize,
    pub output: usize,
}

/// What a stream carried when its rule last ran.
#[derive(Clone, Debug)]
pub(crate) enum Batch {
    Particles(Vec<Id>),
    /// A value for some particles, by ascending ID, and one for all others.
    Values {
        each: Vec<(Id, DVec3)>,
        otherwise: DVec3,
    },
}

/// The batches of every rule.
#[derive(Clone, Debug, Default)]
pub(crate) struct Streams(pub Vec<Vec<Batch>>);

impl Streams {
    fn batch(&self, stream: Stream) -> Option<&Batch> {
        self.0.get(stream.rule)?.get(stream.output)
    }

    pub fn particles(&self, stream: Stream) -> &[Id] {
        match self.batch(stream) {
            Some(Batch::Particles(ids)) => ids,
            _ => &[],
        }
    }

    /// The value for a particle: its own, else its parent's, else the common one.
    pub fn value(&self, stream: Stream, particle: Option<&Facts>) -> DVec3 {
        let Some(Batch::Values { each, otherwise }) = self.batch(stream) else { return DVec3::ZERO };
        let mut ids = particle.into_iter().flat_map(|facts| [Some(facts.id), facts.parent]).flatten();
        ids.find_map(|id| each.binary_search_by_key(&id, |value| value.0).ok())
            .map_or(*otherwise, |at| each[at].1)
    }
}
