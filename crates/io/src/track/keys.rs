//! Reduces a value that is sampled in every frame to the few keyframes that linear interpolation needs.
//!
//! The method is swinging-door compression (Bristol). The slopes from the last key that pass within the tolerance of
//! every later sample form a box. When a new sample's slope lies outside the box, the sample before it becomes a key.
//! So no sample is further than the tolerance from the interpolated curve, and only the latest one is kept.

use glam::{DQuat, DVec3};

/// A value that players interpolate linearly.
pub(crate) trait Interpolated: Copy + PartialEq {
    /// The change from `start` to this value, or `None` if it is too large to interpolate.
    fn change_from(self, start: Self) -> Option<DVec3>;
}

impl Interpolated for DVec3 {
    fn change_from(self, start: Self) -> Option<DVec3> {
        Some(self - start)
    }
}

impl Interpolated for DQuat {
    fn change_from(self, start: Self) -> Option<DVec3> {
        /// The cosine of half of 20°. Blender blends the four components instead of rotating at an even speed, and
        /// within that angle the two agree to a thousandth.
        const MIN_COSINE: f64 = 0.985;
        let rotation = self * start.inverse();
        (rotation.w > MIN_COSINE).then(|| rotation.to_scaled_axis())
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Keyframe<T> {
    pub frame: u32,
    pub value: T,
}

impl<T: Interpolated> Keyframe<T> {
    /// The change per frame since `start`.
    fn slope_from(self, start: Self) -> Option<DVec3> {
        let change = self.value.change_from(start.value)?;
        Some(change / f64::from(self.frame - start.frame))
    }
}

/// A box of slopes.
#[derive(Clone, Copy)]
struct Slopes {
    min: DVec3,
    max: DVec3,
}

impl Slopes {
    const ALL: Self = Self { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };
    const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    fn contains(self, slope: DVec3) -> bool {
        slope.cmpge(self.min).all() && slope.cmple(self.max).all()
    }

    /// The part of the box that is within `margin` of `slope` along each axis.
    fn narrowed(self, slope: DVec3, margin: f64) -> Self {
        Self { min: self.min.max(slope - margin), max: self.max.min(slope + margin) }
    }
}

/// The keyframes of one property, built up one sample at a time.
pub(crate) struct Curve<T> {
    pub keys: Vec<Keyframe<T>>,
    /// The latest sample after the last key.
    latest: Option<Keyframe<T>>,
    /// The slopes from the last key that pass near every sample since.
    slopes: Slopes,
    /// Whether the latest sample differs from the one before it.
    is_moving: bool,
}

impl<T: Interpolated> Curve<T> {
    pub(super) fn new() -> Self {
        Self { keys: Vec::new(), latest: None, slopes: Slopes::ALL, is_moving: false }
    }

    /// One step of swinging-door compression. Frames must ascend.
    pub(super) fn add(&mut self, frame: u32, value: T, tolerance: f64) {
        let sample = Keyframe { frame, value };
        let Some(&last_key) = self.keys.last() else {
            self.keys.push(sample);
            return;
        };
        let is_moving = value != self.latest.unwrap_or(last_key).value;
        if !is_moving && !self.is_moving {
            self.latest = Some(sample);
            return;
        }

        let mut start_frame = last_key.frame;
        let mut slope = sample.slope_from(last_key);
        // Starting and stopping are always keys, so that what stands still does so exactly.
        let fits = is_moving == self.is_moving && slope.is_some_and(|slope| self.slopes.contains(slope));
        if !fits && let Some(latest) = self.latest {
            self.keys.push(latest);
            start_frame = latest.frame;
            slope = sample.slope_from(latest);
            self.slopes = Slopes::ALL;
        }

        // The tolerance is a distance, so each of the three axes gets 1/√3 of it.
        let margin = tolerance / 3f64.sqrt() / f64::from(frame - start_frame);
        self.slopes = match slope {
            Some(slope) => self.slopes.narrowed(slope, margin),
            None => Slopes::EMPTY,
        };
        self.latest = Some(sample);
        self.is_moving = is_moving;
    }

    /// The value in any frame, which `blend` finds between two keys.
    pub(super) fn at(&self, frame: u32, blend: impl Fn(T, T, f64) -> T) -> T {
        let next = self.keys.partition_point(|key| key.frame <= frame);
        let from = self.keys[next.saturating_sub(1)];
        match self.keys.get(next) {
            Some(to) if from.frame < frame && from.value != to.value => {
                blend(from.value, to.value, f64::from(frame - from.frame) / f64::from(to.frame - from.frame))
            }
            _ => from.value,
        }
    }

    pub(super) fn latest_value(&self) -> Option<T> {
        self.latest.or(self.keys.last().copied()).map(|sample| sample.value)
    }

    /// Ends the curve with a key at the latest sample, unless the value has come to rest before that.
    pub(super) fn finish(&mut self) {
        if let Some(latest) = self.latest.take()
            && self.is_moving
        {
            self.keys.push(latest);
        }
    }
}
