//! The frames of a job.

use std::ops::RangeInclusive;

use flinders_job::{Result, bail};

/// Which frames are made, and how fast they play. Frame 0 is time 0.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Timeline {
    pub fps: f64,
    pub first: u32,
    /// It is included, and is never before `first`.
    pub last: u32,
    /// One frame was asked for, to be written without animation.
    pub still: bool,
    /// The last frame is only the default, so an animation with a length of its own may play to its end.
    pub is_open_ended: bool,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { fps: 24.0, first: 0, last: 96, still: false, is_open_ended: true }
    }
}

impl Timeline {
    pub fn frames(&self) -> RangeInclusive<u32> {
        self.first..=self.last
    }

    pub fn frame_count(&self) -> usize {
        (self.last - self.first) as usize + 1
    }

    /// The time of a frame, or of a moment between frames, in seconds.
    pub fn seconds(&self, frame: impl Into<f64>) -> f64 {
        frame.into() / self.fps
    }

    /// Reads the first and the last frame from text such as `0..96`.
    pub fn parse_range(text: &str) -> Result<(u32, u32)> {
        if let Some((first, last)) = text.split_once("..")
            && let Ok(first) = first.trim().parse()
            && let Ok(last) = last.trim().parse()
        {
            if first > last {
                bail!("the range `{text}` ends before it begins");
            }
            return Ok((first, last));
        }
        bail!("`{text}` is not a range of frames from 0 up, such as 0..96")
    }
}
