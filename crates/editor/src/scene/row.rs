//! The numbers by which the page's shader places one slot, and the origin that they are measured from.

use flinders_mesh::{Bounds, Pose};
use glam::DVec3;
use serde_json::{Value, json};

/// When a row is drawn. The shader knows these numbers, and draws nothing for 0.
#[derive(Clone, Copy)]
pub(super) enum Visibility {
    Always = 1,
    /// It is an unbroken source, which is hidden while the viewport shows cracks.
    WithoutCracks = 2,
    /// It is a fragment of an unbroken source, and shows in its place then.
    WithCracks = 3,
    /// It is always drawn, but a click goes through it to the model.
    Passing = 4,
}

pub(super) struct Row {
    pub pose: Pose,
    /// The number of the piece, or the ID of the actor.
    pub id: f64,
    pub sensor: Option<f64>,
    /// As a share of its strength.
    pub stress: Option<f32>,
    pub visibility: Visibility,
    pub is_attached: bool,
}

/// Three texels of four floats. One that is all zeros shows nothing.
pub(super) type EncodedRow = [[f32; 4]; 3];

impl Row {
    pub fn encode(&self) -> EncodedRow {
        const NO_SENSOR: f64 = -1.0;
        let placement = self.pose.position.extend(self.pose.scale).to_array();
        let rotation = self.pose.rotation.to_array();
        let visibility = f64::from(self.visibility as u8);
        // The stress rides in the fraction of the last number, from a quarter to three quarters.
        let stress = self.stress.map_or(0.0, |share| 0.25 + 0.5 * f64::from(share.min(1.0)));
        let details =
            [self.id, self.sensor.unwrap_or(NO_SENSOR), visibility, f64::from(self.is_attached) + stress];
        [placement, rotation, details].map(|texel| texel.map(|value| value as f32))
    }
}

/// A point near `bounds` to measure from, so that 32 bits are enough for a model that lies far from the world's origin.
pub(super) fn origin_for(bounds: &Bounds) -> DVec3 {
    /// A model is far away if its distance is this many times its size.
    const FAR: f64 = 100.0;
    if bounds.centre().length() > FAR * bounds.size() { bounds.centre() } else { DVec3::ZERO }
}

/// The two corners of `bounds` from `origin`, or null if it is empty.
pub(super) fn bounds_json(bounds: &Bounds, origin: DVec3) -> Value {
    if bounds.is_empty() {
        return Value::Null;
    }
    json!([(bounds.min - origin).to_array(), (bounds.max - origin).to_array()])
}
