//! Fits the frames that the user asked for to the length of a file's animation.

use flinders_job::{Limits, Result};
use flinders_value::Timeline;

/// Makes an open-ended `timeline` run to the time `end`, in seconds, and checks its length.
pub(crate) fn fit_timeline(mut timeline: Timeline, end: f64, limits: &Limits) -> Result<Timeline> {
    if timeline.is_open_ended {
        let end_frame = (end * timeline.fps).round() as u32;
        timeline.last = timeline.first.max(end_frame);
    }
    limits.check_frames(timeline.frame_count())?;
    Ok(timeline)
}
