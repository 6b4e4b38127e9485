//! A source as the sensors, the helpers and the cracks see it in one tick.

use std::sync::Arc;

use flinders_fracture::{Body, ChunkId};
use flinders_geom::cut::{Cut, Outside};
use flinders_job::Result;
use glam::DVec3;

use crate::Input;
use crate::breakable::Compound;
use crate::motion::Motion;
use crate::step::Scope;

/// Lengths are divided by a particle's scale, which therefore counts as no less than this.
pub(super) const LEAST_SCALE: f64 = 1e-9;

/// Fragments are given by their indices in the cut.
pub(super) struct Sensed<'a> {
    pub scope: Scope<'a>,
    pub body: &'a Body,
    pub motion: &'a Motion,
    pub remains: Compound<'a>,
    pub cut: &'a Cut,
    /// Where lights and helpers meet it.
    pub outside: Outside<'a>,
    /// The time in its clip, if `outside` is bent by one.
    pub clip_time: Option<f64>,
    /// For each fragment, unless all are selected.
    pub selected: Option<Arc<Vec<bool>>>,
    /// Of the whole surface, in the cut's coordinates.
    pub area: f64,
    /// Of each fragment, in the cut's coordinates.
    pub centres: &'a [DVec3],
}

impl Sensed<'_> {
    /// The length in the world of 1 in the cut's coordinates. It is never 0.
    pub fn scale(&self) -> f64 {
        self.motion.pose.scale.max(LEAST_SCALE)
    }

    /// A length in the world, where a percentage is of the source's size.
    pub fn length(&self, input: &Input) -> Result<f64> {
        self.scope.length(input, self.body.properties().size * self.scale())
    }

    #[inline]
    pub fn is_attached(&self, fragment: usize) -> bool {
        self.remains.contains(ChunkId::from_index(fragment))
    }

    pub fn is_selected(&self, fragment: usize) -> bool {
        self.selected.as_ref().is_none_or(|selected| selected[fragment])
    }

    pub fn may_break(&self, fragment: usize) -> bool {
        self.is_attached(fragment) && self.is_selected(fragment)
    }

    pub fn fragment_count(&self) -> usize {
        self.remains.asset().chunk_count()
    }
}
