//! The frames of a job.

use std::ops::RangeInclusive;

use flinders_job::{Result, bail};

/// Which frames are made, and how fast they play. Frame 0 is time 0.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Timeline {
    pub fps: f64,
    pub first: u32,
    pub last: u32,
    /// One frame was asked for, to be written without animation.
    pub still: bool,
    /// Nobody chose the last frame, so an animation with a length of its own may.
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

    /// Reads `0..96`, of which both ends are included.
    pub fn parse_range(text: &str) -> Result<(u32, u32)> {
        let ends = text.split_once("..").map(|(first, last)| (first.trim().parse(), last.trim().parse()));
        match ends {
            Some((Ok(first), Ok(last))) if first <= last => Ok((first, last)),
            Some((Ok(_), Ok(_))) => bail!("the range `{text}` ends before it begins"),
            _ => bail!("`{text}` is not a range of frames from 0 up, such as 0..96"),
        }
    }
}
