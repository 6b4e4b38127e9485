//! Decides when a shot is over: all but a few pieces lie still, and the dust has thinned.
//!
//! It goes by how far things have moved, since a chip that is squeezed in a pile has a speed and goes nowhere.

use flinders_mesh::{Pose, Summary};

use crate::world::World;

/// No shot is shorter than this many seconds.
const SHORTEST_SHOT: f64 = 2.0;
/// The seconds from one look to the next.
const INTERVAL: f64 = 0.3;
/// A piece is still below this share of the speed of a fall through the model's size.
const STILL: f64 = 0.008;
/// This share of the pieces may still move, if none does so at more than [`FASTEST_STRAGGLER`] times that speed.
const STRAGGLERS: f64 = 0.02;
const FASTEST_STRAGGLER: f64 = 4.0;
/// The dust has thinned at this share of the most that there was.
const THIN: f64 = 0.1;

pub(crate) fn note_unsettled(summary: &mut Summary, last_frame: u32) {
    let text =
        format!("things still move at frame {last_frame}, where the shot ends; give --frames for more");
    summary.notes.add("still_moving", text);
}

#[derive(Default)]
pub(crate) struct Settling {
    /// The simulated time of the last look, and each actor's pose then.
    last_look: f64,
    poses: Vec<Pose>,
    most_dust: f64,
}

impl Settling {
    /// Is given each frame, with its actors posed. That is at `time` in the simulation, and `output_time` in the output.
    pub fn is_over(&mut self, world: &World, time: f64, output_time: f64) -> bool {
        let puffs = world.actors.iter().filter(|actor| actor.shown).filter_map(|actor| actor.puff);
        let dust: f64 = puffs.map(|puff| f64::from(puff.opacity * puff.radius * puff.radius)).sum();
        self.most_dust = self.most_dust.max(dust);
        if time < self.last_look + INTERVAL {
            return false;
        }

        let is_after_hit = world.staged_hit.is_none_or(|hit| self.last_look > hit);
        let is_calm = self.is_calm(world, time - self.last_look);
        self.last_look = time;
        self.poses = world.actors.iter().map(|actor| actor.pose).collect();
        output_time >= SHORTEST_SHOT && is_after_hit && is_calm && dust <= THIN * self.most_dust
    }

    /// Whether the particles have all but kept their places over the last `seconds`.
    fn is_calm(&self, world: &World, seconds: f64) -> bool {
        let size = world.initial_bounds.map_or(1.0, |bounds| bounds.size());
        let still_distance = STILL * (2.0 * world.pace() * size).sqrt() * seconds;
        let mut moving = 0;
        for info in &world.particles.info {
            let Some(actor) = info.actor else { continue };
            let Some(before) = self.poses.get(actor.index()) else { return false };
            let now = world.actors[actor.index()].pose;
            let radius = info.body.properties().radius * now.scale;
            let distance = now.position.distance(before.position) + now.turn_since(before).length() * radius;
            if distance > FASTEST_STRAGGLER * still_distance {
                return false;
            }
            moving += usize::from(distance > still_distance);
        }
        moving as f64 <= STRAGGLERS * world.particles.len() as f64
    }
}
