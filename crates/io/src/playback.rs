//! Opens the animation that a model file has of its own, so that it can be rendered.

use std::path::Path;
use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::Footage;
use flinders_value::Timeline;

use crate::import::scene_of;
use crate::reading::Reading;
use crate::scene::{Puppets, fit_timeline};
use crate::{Format, ImportOptions, Stamp};

/// The animation of a model file.
pub struct Playback {
    pub footage: Arc<dyn Footage>,
    /// Every file that was read.
    pub files: Vec<Stamp>,
}

impl Playback {
    /// The file's animation, if it has one. An open-ended `timeline` runs to its last key.
    pub fn open(
        path: &Path,
        options: &ImportOptions,
        timeline: Timeline,
        context: &Context,
    ) -> Result<Option<Self>> {
        let mut reading = Reading::new(path, options, context);
        let footage = read_footage(timeline, &mut reading).map_err(|error| error.in_file(path))?;
        Ok(footage.map(|footage| Self { footage, files: reading.files }))
    }
}

fn read_footage(timeline: Timeline, reading: &mut Reading) -> Result<Option<Arc<dyn Footage>>> {
    let bytes = reading.read_model()?;
    // The caller goes on to import a file without animation, and that reports an unknown format.
    let Ok(format) = Format::detect(reading.path, &bytes) else { return Ok(None) };
    if format.is_gltf() {
        let Some(animated) = crate::gltf::Animated::open(bytes, format, timeline, reading)? else {
            return Ok(None);
        };
        return Ok(Some(Arc::new(animated)));
    }
    let Some(scene) = scene_of(&bytes, format, reading)? else { return Ok(None) };
    let Some(end) = scene.joints.end_time() else { return Ok(None) };
    let timeline = fit_timeline(timeline, end, &reading.context.limits)?;
    Ok(Some(Arc::new(Puppets::new(scene, timeline, reading)?)))
}
