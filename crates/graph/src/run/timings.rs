//! Where a run's time and memory went, node by node.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use flinders_job::{Result, locked};
use flinders_mesh::{Clip, Frame, Summary};
use flinders_value::Timeline;

/// What one node took.
#[derive(Clone, Debug, Default)]
pub struct Timing {
    pub node: String,
    pub seconds: f64,
    /// The most memory that the process had held when the node was done. Only Linux reports it.
    pub peak_bytes: Option<u64>,
}

/// The exclusive time of each node: what is timed within another's time is not counted twice.
#[derive(Default)]
pub struct Timings {
    nodes: Mutex<Vec<Timing>>,
}

impl Timings {
    /// In the order in which the nodes were first done.
    pub fn all(&self) -> Vec<Timing> {
        locked(&self.nodes).clone()
    }

    /// Does `work`, and adds its time to that of `node`.
    pub(super) fn time<T>(&self, node: &str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let total_before = self.total_seconds();
        let result = work();
        let counted_for_others = self.total_seconds() - total_before;
        self.add(node, start.elapsed().as_secs_f64() - counted_for_others);
        result
    }

    fn total_seconds(&self) -> f64 {
        locked(&self.nodes).iter().map(|timing| timing.seconds).sum()
    }

    fn add(&self, node: &str, seconds: f64) {
        /// Anything faster came from the cache, and says nothing of the memory that it took to make.
        const LEAST_SECONDS_OF_WORK: f64 = 1e-3;
        let mut nodes = locked(&self.nodes);
        let Some(timing) = nodes.iter_mut().find(|timing| timing.node == node) else {
            nodes.push(Timing { node: node.to_owned(), seconds, peak_bytes: peak_bytes() });
            return;
        };
        timing.seconds += seconds;
        if seconds >= LEAST_SECONDS_OF_WORK {
            timing.peak_bytes = peak_bytes();
        }
    }
}

/// The high-water mark of the process's resident memory.
fn peak_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let (_, after_label) = status.split_once("VmHWM:")?;
    let kibibytes: u64 = after_label.split_whitespace().next()?.parse().ok()?;
    Some(1024 * kibibytes)
}

/// A simulation works only while another node plays it. This wrapper gives that time back to the simulation's node.
pub(super) struct TimedClip {
    pub clip: Arc<dyn Clip>,
    pub node: String,
    pub timings: Arc<Timings>,
}

impl Clip for TimedClip {
    fn timeline(&self) -> Timeline {
        self.clip.timeline()
    }

    fn is_rigid(&self) -> bool {
        self.clip.is_rigid()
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

    fn summary(&self) -> Result<Arc<Summary>> {
        self.timings.time(&self.node, || self.clip.summary())
    }
}
