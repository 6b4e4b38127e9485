//! Gives each island the momentum of the kicks on its chunks.

use std::collections::BTreeMap;

use flinders_fracture::Island;
use flinders_fracture::stress::Structure;
use flinders_mesh::math::outer;
use glam::{DMat3, DVec3};

use crate::bearing::Kick;
use crate::breakable::Breakable;
use crate::island_frame::IslandFrame;
use crate::particles::Particles;
use crate::step::Step;

pub(super) fn apply_kicks(breakable: &mut Breakable, particles: &mut Particles, step: &Step) {
    let Some(bearing) = &mut breakable.bearing else { return };
    let kicks = std::mem::take(&mut bearing.kicks);
    let structure = bearing.structure.clone();
    let mut by_island = BTreeMap::<Island, Vec<Kick>>::new();
    for kick in kicks {
        if let Some(island) = breakable.state().island_of(kick.chunk) {
            by_island.entry(island).or_default().push(kick);
        }
    }
    if breakable.is_anchored() {
        by_island.remove(&Island::Main);
    }

    for (island, kicks) in by_island {
        let Some(frame) = IslandFrame::of(breakable, island, particles) else { continue };
        let (centre, mass, inertia) = mass_properties(breakable, &structure, island);
        let mut momentum = DVec3::ZERO;
        let mut angular_momentum = DVec3::ZERO;
        for kick in &kicks {
            let impulse = kick.velocity * structure.mass_of(kick.chunk);
            momentum += impulse;
            angular_momentum += (structure.asset().centre_of(kick.chunk) - centre).cross(impulse);
        }
        let spin = frame.pose.rotation * (inertia.try_inverse().unwrap_or(DMat3::ZERO) * angular_momentum);
        let motion = &mut particles.motion[frame.row];
        motion.velocity += frame.pose.rotation * momentum * (frame.pose.scale / mass)
            + spin.cross(frame.pose.position - frame.in_world(centre));
        motion.spin += spin;
        let passes_for = kicks.iter().map(|kick| kick.passes_for).fold(0.0, f64::max);
        particles.info[frame.row].solid_from = step.tick.after(Some(passes_for), step.whole_seconds);
    }
}

/// The centre of mass of `island`, its mass, and its inertia about that centre. Each chunk counts as a ball.
fn mass_properties(breakable: &Breakable, structure: &Structure, island: Island) -> (DVec3, f64, DMat3) {
    let asset = structure.asset();
    let chunks: Vec<_> = breakable.state().chunks_of(island).collect();
    let mass: f64 = chunks.iter().map(|&chunk| structure.mass_of(chunk)).sum();
    let centre =
        chunks.iter().map(|&chunk| asset.centre_of(chunk) * structure.mass_of(chunk)).sum::<DVec3>() / mass;
    let mut inertia = DMat3::ZERO;
    for chunk in chunks {
        let arm = asset.centre_of(chunk) - centre;
        let radius = asset.chunks().properties[chunk.index()].radius;
        let for_unit_mass =
            DMat3::IDENTITY * (arm.length_squared() + 0.4 * radius * radius) - outer(arm, arm);
        inertia += for_unit_mass * structure.mass_of(chunk);
    }
    (centre, mass, inertia)
}
