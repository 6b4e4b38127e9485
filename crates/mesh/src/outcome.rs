//! What happened in a clip, as opposed to how its frames look.

use std::sync::Arc;

use flinders_job::Notes;
use glam::DVec3;

use crate::bounds::Bounds;

/// A fragment at the moment at which it broke off.
#[derive(Clone, Debug, PartialEq)]
pub struct Birth {
    pub id: u64,
    pub parent: u64,
    pub generation: u32,
    pub group: Arc<str>,
    /// In seconds.
    pub time: f64,
    /// In seconds; none for forever.
    pub life: Option<f64>,
    pub faces: usize,
    /// Of the outer faces.
    pub area: f64,
    pub volume: f64,
    pub mass: f64,
    pub centre: DVec3,
    pub velocity: DVec3,
}

/// What happened in a clip, known once it has been played. That of a file's animation is empty.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub births: Vec<Birth>,
    /// For each frame, the share of the sources' area that is still attached.
    pub levels: Vec<f64>,
    /// The box of the objects as they entered.
    pub initial_bounds: Option<Bounds>,
    /// The box that travelling objects sweep while anything remains of them.
    pub path: Option<Bounds>,
    /// The height of the floor, if it has one.
    pub floor: Option<f64>,
    /// Only a simulation whose bonds carry load has this.
    pub loading: Option<Loading>,
    /// The model is hit for the camera, which need not show where it comes from.
    pub is_staged: bool,
    pub notes: Notes,
}

/// How the structures of a simulation bore their loads.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Loading {
    /// The largest tensile stress in a bond at rest, in true pascals.
    pub max_stress: f64,
    /// When the first bond broke, in seconds.
    pub first_break: Option<f64>,
}
