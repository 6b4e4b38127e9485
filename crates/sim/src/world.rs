//! All the state that rules share.

use flinders_mesh::{Actor, Birth, Bounds, Shape};
use flinders_value::Notes;

use crate::particles::Particles;

/// How much of the objects that entered the simulation is still attached.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Level {
    pub area: f64,
    pub attached_area: f64,
    /// The fragments still attached. It makes the level exactly 0 at the end, whatever the rounding.
    pub attached: usize,
}

impl Level {
    pub fn add(&mut self, other: &Self) {
        self.area += other.area;
        self.attached_area += other.attached_area;
        self.attached += other.attached;
    }

    pub fn release(&mut self, area: f64) {
        self.attached -= 1;
        self.attached_area = if self.attached == 0 { 0.0 } else { (self.attached_area - area).max(0.0) };
    }

    pub fn share(&self) -> f64 {
        if self.area > 0.0 { self.attached_area / self.area } else { 1.0 }
    }
}

#[derive(Clone, Default)]
pub(crate) struct World {
    pub particles: Particles,
    /// Every shape that has been or may be shown. It only grows.
    pub cast: Vec<Actor>,
    pub births: Vec<Birth>,
    pub level: Level,
    /// The box of the objects as they entered, with the thickness that rules gave them.
    pub home: Option<Bounds>,
    pub notes: Notes,
}

impl World {
    /// Adds a shape to the cast, hidden, and returns its place.
    pub fn cast(&mut self, kind: &'static str, id: u32, shape: Shape) -> usize {
        let (pose, standing) = Default::default();
        self.cast.push(Actor { kind, id: id.into(), shape, pose, shown: false, standing, sensor: None });
        self.cast.len() - 1
    }

    pub fn widen_home(&mut self, bounds: Bounds) {
        self.home = Some(self.home.map_or(bounds, |home| home.union(bounds)));
    }
}
