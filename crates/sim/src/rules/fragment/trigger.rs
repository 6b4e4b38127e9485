//! Decides which fragments of a source go in a tick: the sensors and the helpers set some off, and cracks run on
//! from those. The result is damage.

use std::sync::Arc;

use flinders_fracture::{ChunkId, Damage};
use flinders_geom::cut::Cut;
use flinders_job::Result;
use flinders_mesh::math::double_area;
use flinders_mesh::tabulate;
use glam::DVec3;

use super::sensed::Sensed;
use super::sensor::Sensors;
use super::settings::Fragment;
use super::spread::Cracks;
use crate::ids::Tick;
use crate::step::{Scope, Step};

#[derive(Clone, Default)]
pub(super) struct Trigger {
    pub sensors: Sensors,
    pub cracks: Cracks,
    /// Helpers are points or particles that break off what they come near. This is where those in the rule's own list
    /// were in the last tick, so that a fast one sweeps its path.
    helper_trail: Vec<DVec3>,
    pub last_run: Option<LastRun>,
    /// For each fragment, whether it may break off. Without this, all may.
    pub selected: Option<Arc<Vec<bool>>>,
}

#[derive(Clone, Copy)]
pub(super) struct LastRun {
    pub tick: Tick,
    /// By the rule's own clock.
    pub time: f64,
}

/// What may set fragments off in a tick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Causes {
    All,
    /// The rule is not given the source in this tick, but its cracks must run to their end.
    RunningCracks,
}

impl Trigger {
    /// A fragment of `cut` may break off if most of its outside is in the selections `apply_to`.
    pub fn new(cut: &Cut, apply_to: &[String]) -> Result<Self> {
        if apply_to.is_empty() {
            return Ok(Self::default());
        }
        let faces = cut.source.select_or_parts(apply_to).map_err(|error| error.about("`apply_to`"))?;
        let selected = tabulate(cut.patches.len(), |fragment| {
            let inside = cut.facets(fragment).filter(|facet| faces.contains(facet.face()));
            inside.map(|facet| double_area(facet.corners).length()).sum::<f64>() > cut.patches[fragment].area
        });
        Ok(Self { selected: Some(Arc::new(selected)), ..Self::default() })
    }

    /// Forgets what has happened but for when it last ran, for a source that is whole again.
    pub fn reset(&mut self) {
        *self = Self { last_run: self.last_run, selected: self.selected.take(), ..Self::default() };
    }

    pub fn ran_last_tick(&self, step: &Step) -> bool {
        self.last_run.is_some_and(|last| last.tick == step.last_tick && last.tick < step.tick)
    }

    /// The fragments that go in this tick, ascending. `source` is the object as the sensors see it, with the chunks that
    /// remain attached. `helper_rows` are the particles that act as helpers.
    pub fn damage(
        &mut self,
        rule: &Fragment,
        source: &Sensed,
        causes: Causes,
        helper_rows: &[u32],
    ) -> Result<Damage> {
        let scope = &source.scope;
        let time = scope.time()?;
        let is_continuous = self.ran_last_tick(scope.step);
        let elapsed = match self.last_run {
            Some(last) if is_continuous => time - last.time,
            _ => scope.step.seconds,
        };
        self.last_run = Some(LastRun { tick: scope.step.tick, time });
        if source.remains.count() == 0 {
            return Ok(Damage::default());
        }

        let uses_helpers = causes == Causes::All && scope.switch(&rule.helpers.on)?;
        if !(uses_helpers && is_continuous) {
            self.helper_trail.clear();
        }
        let mut going = Vec::new();
        if causes == Causes::All {
            // Without a threshold all breaks at once, unless lights or helpers are there to break it. A fragment
            // goes when its sensor passes the threshold. No sensor passes 1 unless a light adds to it.
            let waits = uses_helpers || scope.switch(&rule.breaking.lighting.on)?;
            let default_threshold = if waits { 1.0 } else { 0.0 };
            let threshold =
                scope.optional(&rule.breaking.threshold, Scope::number)?.unwrap_or(default_threshold);
            going = self.sensors.fire(&rule.breaking, source, threshold)?;
        }
        if uses_helpers {
            going.extend(rule.helpers.touch(source, helper_rows, &mut self.helper_trail)?);
        }
        going.retain(|&fragment| source.may_break(fragment));
        going.sort_unstable();
        going.dedup();
        // Cracks give only fragments that are not going yet.
        going.extend(self.cracks.run(&rule.spreading, source, elapsed, &going)?);
        going.sort();
        Ok(Damage { released: going.into_iter().map(ChunkId::from_index).collect(), ..Damage::default() })
    }
}
