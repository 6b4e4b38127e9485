//! Turns an actor's pose in each frame into the few keys that its motion needs, as the frames go by.

use flinders_mesh::{Actor, Pose};
use glam::{DQuat, DVec3};

/// Between keys, no point strays from the simulation by more than this share of its shape's radius.
pub(super) const TOLERANCE: f64 = 1e-3;

/// A value that glTF interpolates along a straight line in the terms of `since`.
pub(super) trait Keyed: Copy + PartialEq {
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
pub(super) struct Keys<T> {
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

pub(super) struct Track {
    pub actor: Actor,
    pub positions: Keys<DVec3>,
    pub rotations: Keys<DQuat>,
    pub scales: Keys<DVec3>,
    /// The frames in which it appears and disappears, by turns.
    pub switches: Vec<u32>,
    radius: f64,
    /// The last frame in which it was hidden, if that was the last frame.
    waiting: Option<(u32, Pose)>,
}

impl Track {
    pub fn new(actor: &Actor) -> Self {
        let mesh = &actor.shape.set.mesh;
        let reach = actor
            .shape
            .faces()
            .flat_map(|face| mesh.face_positions(face))
            .map(|point| point.distance_squared(actor.shape.pivot()));
        let radius = reach.fold(0.0, f64::max).sqrt();
        Self {
            actor: actor.clone(),
            positions: Keys::new(),
            rotations: Keys::new(),
            scales: Keys::new(),
            switches: Vec::new(),
            radius,
            waiting: None,
        }
    }

    /// The frames on either side of a switch are sampled too, since it shows for half the way between them.
    pub fn add(&mut self, frame: u32, actor: &Actor) {
        let was_shown = self.switches.len() % 2 == 1;
        if actor.shown != was_shown {
            self.switches.push(frame);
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
