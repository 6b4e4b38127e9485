//! Where a run's time and memory went, node by node.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use flinders_job::{Result, locked};
use flinders_mesh::{Clip, Frame, Story};
use flinders_value::Timeline;

#[derive(Clone, Debug, Default)]
pub struct Timing {
    pub node: String,
    pub seconds: f64,
    /// The most that the process had held when the node was done. Only Linux says.
    pub peak_bytes: Option<u64>,
}

/// What is timed within another's time is not counted twice.
#[derive(Default)]
pub struct Timings(Mutex<Vec<Timing>>);

fn peak_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(1024 * status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<u64>().ok()?)
}

impl Timings {
    /// In the order in which the nodes were first done.
    pub fn all(&self) -> Vec<Timing> {
        locked(&self.0).clone()
    }

    fn total(&self) -> f64 {
        self.all().iter().map(|timing| timing.seconds).sum()
    }

    fn add(&self, node: &str, seconds: f64) {
        let mut all = locked(&self.0);
        let at = all.iter().position(|timing| timing.node == node).unwrap_or(all.len());
        if at == all.len() {
            all.push(Timing { node: node.to_owned(), ..Timing::default() });
        }
        all[at].seconds += seconds;
        // A result from the cache says nothing of what it took to make.
        if seconds >= 1e-3 || all[at].peak_bytes.is_none() {
            all[at].peak_bytes = peak_bytes();
        }
    }

    pub(crate) fn time<T>(&self, node: &str, work: impl FnOnce() -> T) -> T {
        let (start, before, result) = (Instant::now(), self.total(), work());
        self.add(node, start.elapsed().as_secs_f64() - (self.total() - before));
        result
    }
}

/// A simulation works only when another node plays it. This gives that time back to its own node.
pub(crate) struct Timed {
    pub clip: Arc<dyn Clip>,
    pub node: String,
    pub timings: Arc<Timings>,
}

impl Clip for Timed {
    fn timeline(&self) -> Timeline {
        self.clip.timeline()
    }

    fn play(&self, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        let mut resumed = Instant::now();
        self.clip.play(&mut |frame| {
            self.timings.add(&self.node, resumed.elapsed().as_secs_f64());
            let visited = visit(frame);
            resumed = Instant::now();
            visited
        })
    }

    fn scrub(&self, frame: u32, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        self.clip.scrub(frame, visit)
    }

    fn story(&self) -> Result<Arc<Story>> {
        self.timings.time(&self.node, || self.clip.story())
    }
}
