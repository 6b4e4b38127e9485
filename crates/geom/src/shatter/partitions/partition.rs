//! What each pattern is given, and what it gives.

use flinders_job::Context;
use flinders_value::Random;
use glam::{DMat3, DVec3};

use super::brickwork::Brickwork;
use crate::Rays;
use crate::shatter::sampler::{Density, SurfaceSampler};
use crate::shatter::settings::{Impact, Settings};
use crate::shatter::sites;
use crate::walls::complex::{Label, Walls};
use crate::walls::warp::Warp;

/// A solid that is to be divided.
pub(crate) struct Subject<'a> {
    pub surface: &'a SurfaceSampler<'a>,
    /// Its triangles.
    pub rays: &'a Rays<'a>,
    pub density: Option<&'a Density>,
    pub volume: f64,
    pub area: f64,
    /// How many pieces are wanted, with the chips.
    pub count: usize,
    pub random: Random,
    pub settings: &'a Settings,
    pub context: &'a Context,
}

impl Subject<'_> {
    pub fn chip_count(&self) -> usize {
        // A chip needs a crack, and so two other pieces.
        ((self.settings.chips * self.count as f64).round() as usize).min(self.count.saturating_sub(2))
    }

    /// `count` sites inside it.
    pub fn scatter(&self, count: usize, focus: Option<Impact>) -> flinders_job::Result<Vec<DVec3>> {
        sites::scatter_within(self.surface, self.rays, count, focus, self.density, self.random, self.context)
    }
}

/// The space in which a pattern is laid out, and how that comes to lie in the model's.
pub(crate) struct PatternSpace {
    /// From the model's space. It is linear.
    pub shrink: DMat3,
    /// It acts on the pattern before that is stretched back.
    pub warp: Warp,
    /// The width of a usual piece, in the pattern.
    pub piece_size: f64,
}

impl PatternSpace {
    /// The place in the flat pattern that comes to lie at `point`.
    pub fn in_pattern(&self, point: DVec3) -> DVec3 {
        self.warp.undo(self.shrink * point)
    }
}

pub(crate) struct Partition {
    pub walls: Walls,
    /// The labels from this on are those of chips.
    pub first_chip: Label,
    /// Where the bricks lie, in masonry.
    pub brickwork: Option<Brickwork>,
}
