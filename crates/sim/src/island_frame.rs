//! Where the islands of a breakable stand in the world.

use flinders_fracture::{AnchorId, Island};
use flinders_mesh::{BondLine, Pose};
use glam::DVec3;

use crate::breakable::Breakable;
use crate::particles::Particles;

/// The map between an asset's coordinates and the world, for one island.
#[derive(Clone, Copy)]
pub(crate) struct IslandFrame {
    /// That of the particle which carries the island.
    pub row: usize,
    pub pose: Pose,
    /// The point of the asset that is at the pose's position.
    pivot: DVec3,
}

impl IslandFrame {
    /// None if the island's particle is not alive.
    pub fn of(breakable: &Breakable, island: Island, particles: &Particles) -> Option<Self> {
        Some(Self::of_row(particles.row(breakable.carrier_of(island))?, particles))
    }

    pub fn of_row(row: usize, particles: &Particles) -> Self {
        Self { row, pose: particles.motion[row].pose, pivot: particles.info[row].body.pivot() }
    }

    pub fn in_asset(&self, point: DVec3) -> DVec3 {
        self.pivot + self.pose.offset_of(point)
    }

    pub fn in_world(&self, point: DVec3) -> DVec3 {
        self.pose.carry(point - self.pivot).position
    }

    /// Turns a direction of the world into the asset's axes.
    pub fn direction_in_asset(&self, direction: DVec3) -> DVec3 {
        self.pose.rotation.inverse() * direction
    }

    /// The same for a displacement, a velocity or an acceleration.
    pub fn vector_in_asset(&self, vector: DVec3) -> DVec3 {
        self.direction_in_asset(vector) / self.pose.scale
    }

    /// How many times as large a mass is in the world as in the asset.
    pub fn mass_scale(&self) -> f64 {
        self.pose.scale * self.pose.scale * self.pose.scale
    }
}

/// The bonds and anchors that hold, `blend` of the way from the last tick to this one.
pub(crate) fn bond_lines(breakable: &Breakable, particles: &Particles, blend: Option<f64>) -> Vec<BondLine> {
    let asset = breakable.asset();
    let state = breakable.state();
    let line = |island: Option<Island>, ends: [DVec3; 2], is_anchor: bool| {
        let mut frame = IslandFrame::of(breakable, island?, particles)?;
        frame.pose = particles.motion[frame.row].previous.towards(&frame.pose, blend.unwrap_or(1.0));
        Some(BondLine { ends: ends.map(|end| frame.in_world(end)), is_anchor })
    };
    let mut lines = Vec::new();
    for (_, bond) in asset.bonds().filter(|&(id, _)| state.is_intact(id)) {
        lines.extend(line(
            state.island_of(bond.chunks[0]),
            bond.chunks.map(|chunk| asset.centre_of(chunk)),
            false,
        ));
    }
    for (anchor, index) in asset.anchors().iter().zip(0..) {
        if state.holds(asset, AnchorId(index)) {
            let centre = asset.centre_of(anchor.chunk);
            lines.extend(line(
                Some(Island::Main),
                [centre, anchor.section.map_or(centre, |own| own.centre)],
                true,
            ));
        }
    }
    lines
}
