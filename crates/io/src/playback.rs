//! Opens the animation that a model file has of its own, so that it can be rendered.

use std::path::Path;
use std::sync::Arc;

use flinders_geom::Binder;
use flinders_job::{Context, Result};
use flinders_mesh::rig::Deformation;
use flinders_mesh::{Actor, Attachment, Clip, Mesh, Pose, PosedClip, Shapes};
use flinders_value::Timeline;

use crate::import::scene_of;
use crate::reading::Reading;
use crate::scene::{Puppets, Recording, fit_timeline};
use crate::{Format, ImportOptions, Stamp};

/// The animation of a model file.
pub struct Playback {
    pub clip: Arc<dyn Clip>,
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
        let clip = read_clip(timeline, &mut reading).map_err(|error| error.in_file(path))?;
        Ok(clip.map(|clip| Self { clip, files: reading.files }))
    }
}

/// `mesh` in motion, if it plays a clip. An open-ended `timeline` runs through the clip once.
pub fn rig_clip(mesh: &Mesh, timeline: Timeline, context: &Context) -> Result<Option<Arc<dyn Clip>>> {
    let Some(rig) = mesh.playing_rig() else { return Ok(None) };
    let speed = rig.playing.map_or(0.0, |playing| playing.speed.abs());
    let seconds = rig.clip().filter(|_| speed > 0.0).map_or(0.0, |clip| clip.info.seconds / speed);
    let timeline = fit_timeline(timeline, seconds, &context.limits)?;
    let binder = Binder::new(rig);
    let binding = Arc::new(binder.bind(mesh, context)?);
    let rig = binder.rig;
    let shape = Shapes::centred(mesh.clone());
    let actors_at = move |time: f64| {
        let deformation =
            Deformation { binding: binding.clone(), pose: Arc::new(rig.pose(rig.clip_time(time))) };
        vec![Actor {
            pose: Pose::at(shape.pivot()),
            shown: true,
            attachment: Attachment::Object,
            deformation: Some(Arc::new(deformation)),
            ..Actor::hidden("object", 0, shape.clone())
        }]
    };
    Ok(Some(Arc::new(PosedClip { timeline, pieces: None, actors_at })))
}

fn read_clip(timeline: Timeline, reading: &mut Reading) -> Result<Option<Arc<dyn Clip>>> {
    let bytes = reading.read_model()?;
    // The caller goes on to import a file without animation, and that reports an unknown format.
    let Ok(format) = Format::detect(reading.path, &bytes) else { return Ok(None) };
    if format.is_gltf() {
        let Some(animated) = crate::gltf::Animated::open(bytes, format, timeline, reading)? else {
            return Ok(None);
        };
        return Ok(Some(Arc::new(Recording(animated))));
    }
    let Some(scene) = scene_of(&bytes, format, reading)? else { return Ok(None) };
    let Some(end) = scene.joints.end_time() else { return Ok(None) };
    let timeline = fit_timeline(timeline, end, &reading.context.limits)?;
    Ok(Some(Arc::new(Recording(Puppets::new(scene, timeline, reading)?))))
}
