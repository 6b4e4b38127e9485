//! Finds how long the next tick may be, so that a fast thing comes up to a structure in small steps. A frame between
//! two ticks then shows no crack before the contact.

use flinders_fracture::Island;
use flinders_mesh::Bounds;
use glam::DVec3;

use crate::breakable::Breakable;
use crate::island_frame::IslandFrame;
use crate::world::World;

/// In one tick, a thing that hits a structure travels at most this share of a chunk's size.
pub(super) const STRIDE: f64 = 0.4;
/// Before the first break, it travels at most this share of its own radius, and of that stride.
const FIRST_STRIDE: f64 = 0.25;

/// In seconds. `bounds` is the box of the asset.
pub(super) fn longest_tick(breakable: &Breakable, bounds: Bounds, world: &World) -> f64 {
    let particles = &world.particles;
    let Some(frame) = IslandFrame::of(breakable, Island::Main, particles) else { return f64::INFINITY };
    let own = &particles.motion[frame.row];
    let is_whole = breakable.remains().is_whole();
    let stride = STRIDE * breakable.asset().mean_chunk_size() * frame.pose.scale;

    let mut longest = f64::INFINITY;
    for (row, (info, motion)) in particles.info.iter().zip(&particles.motion).enumerate() {
        if row == frame.row || !motion.is_rigid || world.breakables.bonded_chunk(info.id).is_some() {
            continue;
        }
        let point = frame.in_asset(motion.pose.position);
        let to_box = frame.in_world(point.clamp(bounds.min, bounds.max)) - motion.pose.position;
        let radius = info.body.properties().radius * motion.pose.scale;
        let velocity = motion.velocity - own.velocity;
        if to_box.length() < radius || velocity.dot(to_box) > 0.0 {
            let stride = if is_whole { FIRST_STRIDE * stride.min(radius) } else { stride };
            longest = longest.min((to_box.length() - radius).max(stride) / velocity.length());
        }
    }

    if let Some(floor) = world.floor
        && is_whole
        && own.velocity.y < 0.0
    {
        let up = frame.direction_in_asset(DVec3::Y) * frame.pose.scale;
        let points = particles.info[frame.row].body.properties().points.iter();
        let gap = frame.pose.position.y - floor + points.map(|point| point.dot(up)).fold(0.0, f64::min);
        longest = longest.min(gap.max(FIRST_STRIDE * stride) / -own.velocity.y);
    }
    longest
}
