//! The runs that scrubbing has left, from which later frames are reached without starting over.

use std::collections::BTreeMap;

use crate::ids::Tick;
use crate::run::Run;

/// Over the whole timeline there are no more checkpoints than this.
const MOST_CHECKPOINTS: usize = 24;
/// There are fewer if together they would hold more actors than this.
const MOST_ACTORS: usize = 1_000_000;

#[derive(Default)]
pub(crate) struct Checkpoints {
    /// Evenly spaced runs, by the earliest moment that each can show.
    spaced: BTreeMap<Tick, Run>,
    /// The run of the last scrub, so that stepping forward makes only the new ticks.
    pub latest: Option<Run>,
}

impl Checkpoints {
    /// The run that is nearest to having made `tick`, without having passed it.
    pub fn take_before(&mut self, tick: Tick) -> Option<Run> {
        let spaced = self.spaced.range(..=tick).next_back().map(|(_, run)| run);
        let earliest = spaced.map_or(Tick(0), Run::earliest);
        match self.latest.take() {
            Some(latest) if (earliest..=tick).contains(&latest.earliest()) => Some(latest),
            _ => spaced.cloned(),
        }
    }

    /// Keeps a copy of `run` if it is far enough from the checkpoint before. The timeline ends at `last`.
    pub fn offer(&mut self, run: &Run, last: Tick) {
        let room = (MOST_ACTORS / run.world.actors.len().max(1)).min(MOST_CHECKPOINTS) as u64;
        let before = self.spaced.range(..=run.earliest()).next_back().map_or(Tick(0), |(&tick, _)| tick);
        if room > 0 && run.earliest().0 - before.0 > (last.0 / room).max(Tick::PARTS) {
            self.spaced.insert(run.earliest(), run.clone());
        }
    }
}
