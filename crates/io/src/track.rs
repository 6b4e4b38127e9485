//! Turns an actor's pose in each frame into the few keys that its motion needs, as the frames go by.

use flinders_job::Result;
use flinders_mesh::{Actor, Assembly, Clip, Mesh, Pose};
use glam::{DQuat, DVec3};
use rayon::prelude::*;

use crate::{Exporter, Layout, extras};

/// Between keys, no point strays from the simulation by more than this share of its shape's radius.
pub(crate) const TOLERANCE: f64 = 1e-3;

/// A value that glTF interpolates along a straight line in the terms of `since`.
pub(crate) trait Keyed: Copy + PartialEq {
    /// The way from `key` to this, unless it is too long to interpolate.
    fn since(self, key: Self) -> Option<DVec3>;
}

impl Keyed for DVec3 {
    fn since(self, key: Self) -> Option<DVec3> {
        Some(self - key)
    }
}

impl Keyed for DQuat {
    fn since(self, key: Self) -> Option<DVec3> {
        // Blender blends the four numbers instead of turning evenly. Within 20°, that is the same to a thousandth.
        let turn = self * key.inverse();
        (turn.w > 0.985).then(|| turn.to_scaled_axis())
    }
}

/// Keys by the "swinging door" method (Bristol): the slopes from the last key that pass near every sample since
/// form a box, and a sample whose slope is outside it makes the one before a key. It keeps no samples.
pub(crate) struct Keys<T> {
    pub keys: Vec<(u32, T)>,
    latest: Option<(u32, T)>,
    slopes: (DVec3, DVec3),
    is_moving: bool,
}

impl<T: Keyed> Keys<T> {
    const ANY_SLOPE: (DVec3, DVec3) = (DVec3::NEG_INFINITY, DVec3::INFINITY);

    fn new() -> Self {
        Self { keys: Vec::new(), latest: None, slopes: Self::ANY_SLOPE, is_moving: false }
    }

    fn add(&mut self, frame: u32, value: T, tolerance: f64) {
        let Some(&key) = self.keys.last() else { return self.keys.push((frame, value)) };
        let is_moving = value != self.latest.unwrap_or(key).1;
        if !is_moving && !self.is_moving {
            self.latest = Some((frame, value));
            return;
        }
        let slope_from =
            |key: (u32, T)| (value.since(key.1).map(|way| way / f64::from(frame - key.0)), key.0);
        let (mut slope, mut since) = slope_from(key);
        // Starting and stopping are always keys, so that what stands still does so exactly.
        let fits = is_moving == self.is_moving
            && slope
                .is_some_and(|slope| slope.cmpge(self.slopes.0).all() && slope.cmple(self.slopes.1).all());
        if !fits && let Some(latest) = self.latest {
            self.keys.push(latest);
            ((slope, since), self.slopes) = (slope_from(latest), Self::ANY_SLOPE);
        }
        let leeway = tolerance / 3f64.sqrt() / f64::from(frame - since);
        self.slopes = match slope {
            Some(slope) => (self.slopes.0.max(slope - leeway), self.slopes.1.min(slope + leeway)),
            None => (DVec3::INFINITY, DVec3::NEG_INFINITY),
        };
        (self.latest, self.is_moving) = (Some((frame, value)), is_moving);
    }

    fn last(&self) -> Option<T> {
        self.latest.or(self.keys.last().copied()).map(|sample| sample.1)
    }

    fn finish(&mut self) {
        self.keys.extend(self.latest.take().filter(|_| self.is_moving));
    }
}

pub(crate) struct Track {
    pub actor: Actor,
    /// Among the actors of a frame.
    pub place: usize,
    pub positions: Keys<DVec3>,
    pub rotations: Keys<DQuat>,
    pub scales: Keys<DVec3>,
    /// The frames in which it appears and disappears, by turns.
    pub switches: Vec<u32>,
    pub radius: f64,
    /// The last frame in which it was hidden, if that was the last frame.
    waiting: Option<(u32, Pose)>,
}

impl Track {
    fn new((place, actor): (usize, &Actor)) -> Self {
        let mesh = &actor.shape.set.mesh;
        let reach = actor
            .shape
            .faces()
            .flat_map(|face| mesh.face_positions(face))
            .map(|point| point.distance_squared(actor.shape.pivot()));
        let radius = reach.fold(0.0, f64::max).sqrt();
        Self {
            actor: actor.clone(),
            place,
            positions: Keys::new(),
            rotations: Keys::new(),
            scales: Keys::new(),
            switches: Vec::new(),
            radius,
            waiting: None,
        }
    }

    /// The frames on either side of a switch are sampled too, since it shows for half the way between them.
    fn add(&mut self, frame: u32, actor: &Actor, has_keys: bool) {
        let was_shown = self.switches.len() % 2 == 1;
        if actor.shown != was_shown {
            self.switches.push(frame);
        }
        if !has_keys {
            return;
        }
        if !actor.shown && !was_shown {
            self.waiting = Some((frame, actor.pose));
            return;
        }
        for (frame, Pose { position, rotation, scale }) in
            self.waiting.take().into_iter().chain([(frame, actor.pose)])
        {
            let is_opposite = self.rotations.last().is_some_and(|last| last.dot(rotation) < 0.0);
            self.scales.add(frame, DVec3::splat(scale), TOLERANCE / 2.0 * scale);
            self.positions.add(frame, position, TOLERANCE / 2.0 * self.radius * scale);
            self.rotations.add(frame, if is_opposite { -rotation } else { rotation }, TOLERANCE / 2.0);
        }
    }

    pub fn finish(&mut self) {
        self.positions.finish();
        self.rotations.finish();
        self.scales.finish();
    }
}

/// Plays a clip, and gives a track for each actor that ever shows. It loads the exporter with their extras.
pub(crate) fn bake(clip: &dyn Clip, exporter: &mut Exporter) -> Result<Vec<Track>> {
    // Textures are made by playing it again.
    let (mut tracks, has_keys) = (Vec::<Track>::new(), exporter.options.layout != Layout::Textures);
    clip.play(&mut |frame| {
        let (actors, number) = (frame.actors(), frame.number());
        tracks.par_extend(actors.par_iter().enumerate().skip(tracks.len()).map(Track::new));
        tracks
            .par_iter_mut()
            .zip(actors)
            .with_min_len(512)
            .for_each(|(track, actor)| track.add(number, actor, has_keys));
        Ok(())
    })?;
    exporter.context.report("Writing", 0, 0);
    tracks.retain(|track| !track.switches.is_empty() && !track.actor.shape.faces().is_empty());
    tracks.iter_mut().for_each(Track::finish);
    if has_keys {
        exporter.extras = extras::of_fragments(
            &tracks,
            &*clip.story()?,
            exporter.options.colliders.as_ref(),
            exporter.context,
        )?;
    }
    Ok(tracks)
}

/// One mesh with a part for each track, all with their pivots at the origin.
pub(crate) fn at_rest(tracks: &[Track]) -> Mesh {
    let actors =
        tracks.iter().map(|track| Actor { pose: Pose::default(), shown: true, ..track.actor.clone() });
    // Shapes that lie in each other are not solids whose points could be kept apart.
    Mesh { made_solid: false, ..Assembly::of(&actors.collect::<Vec<_>>()).mesh }
}
