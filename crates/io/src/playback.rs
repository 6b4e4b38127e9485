//! A model's own animation, as footage.

use std::path::Path;
use std::sync::Arc;

use flinders_job::{Context, Limits, Result};
use flinders_mesh::Footage;
use flinders_value::Timeline;

use crate::import::scene_of;
use crate::reading::Reading;
use crate::{Format, ImportOptions, Stamp};

pub struct Playback {
    pub footage: Arc<dyn Footage>,
    /// Every file that was read.
    pub files: Vec<Stamp>,
}

/// An open-ended `timeline` runs to the time `end`.
pub(crate) fn fitted(mut timeline: Timeline, end: f64, limits: &Limits) -> Result<Timeline> {
    if timeline.is_open_ended {
        timeline.last = timeline.first.max((end * timeline.fps).round() as u32);
    }
    limits.check_frames(timeline.frame_count()).map(|()| timeline)
}

impl Playback {
    /// The file's animation, if it has one.
    pub fn open(
        path: &Path,
        options: &ImportOptions,
        timeline: Timeline,
        context: &Context,
    ) -> Result<Option<Self>> {
        let mut reading = Reading::new(path, options, context);
        let mut open = || -> Result<Option<Arc<dyn Footage>>> {
            let bytes = reading.read_model()?;
            let Ok(format) = Format::detect(path, &bytes) else { return Ok(None) };
            if format.is_gltf() {
                return Ok(crate::gltf::Animated::open(bytes, format, timeline, &mut reading)?
                    .map(|animated| Arc::new(animated) as _));
            }
            let Some((end, scene)) =
                scene_of(&bytes, format, &mut reading)?.and_then(|scene| Some((scene.joints.end()?, scene)))
            else {
                return Ok(None);
            };
            Ok(Some(Arc::new(scene.into_footage(
                reading.space().inward(),
                fitted(timeline, end, &reading.context.limits)?,
                &mut reading,
            )?)))
        };
        let footage = open().map_err(|error| error.in_file(path))?;
        Ok(footage.map(|footage| Self { footage, files: reading.files }))
    }
}
