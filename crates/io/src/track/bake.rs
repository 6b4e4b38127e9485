//! Plays a clip once, and records each actor's track as the frames go by. No frame is kept.

use flinders_job::{Context, Result};
use flinders_mesh::{Actor, Clip, Frame};
use rayon::prelude::*;

use super::actor_track::Track;
use super::budget::Target;
use crate::{Exporter, extras};

/// Gives a track for each actor that is ever visible, and loads the exporter with the extras of those objects.
/// It also shows `watch` each frame.
pub(crate) fn bake(
    clip: &dyn Clip,
    target: Target,
    exporter: &mut Exporter,
    watch: &mut dyn FnMut(&dyn Frame),
) -> Result<Vec<Track>> {
    /// Recording one pose is so quick that a thread must take many at a time.
    const MIN_TRACKS_PER_TASK: usize = 512;
    let context = exporter.context;

    let mut tracks = Vec::new();
    clip.play(&mut |frame| {
        context.check()?;
        let actors = frame.actors();
        let number = frame.number();
        target.check(actors.len(), &context.limits)?;
        watch(frame);
        start_new_tracks(&mut tracks, actors, context)?;
        tracks.par_iter_mut().zip(actors).with_min_len(MIN_TRACKS_PER_TASK).for_each(|(track, actor)| {
            track.record(number, actor);
        });
        Ok(())
    })?;

    context.report("Writing", 0, 0);
    tracks.retain(Track::is_ever_visible);
    for (index, track) in tracks.iter_mut().enumerate() {
        context.check_at(index)?;
        track.finish();
    }
    let actors = tracks.iter().map(|track| &track.actor).filter(|actor| !actor.is_in_swarm());
    let colliders = exporter.options.colliders.as_ref();
    exporter.extras =
        extras::of_fragments(actors, &clip.summary()?.births, colliders, colliders.is_some(), context)?;
    Ok(tracks)
}

/// Adds a track for each actor that has none yet. A clip only ever appends to its list of actors.
fn start_new_tracks(tracks: &mut Vec<Track>, actors: &[Actor], context: &Context) -> Result<()> {
    const BATCH: usize = 1 << 15;
    tracks.reserve(actors.len().saturating_sub(tracks.len()));
    while tracks.len() < actors.len() {
        context.check()?;
        let batch = tracks.len()..actors.len().min(tracks.len() + BATCH);
        tracks.par_extend(batch.into_par_iter().map(|index| Track::new(&actors[index])));
    }
    Ok(())
}
