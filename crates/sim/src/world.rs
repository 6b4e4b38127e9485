//! All the state that rules share.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use flinders_fracture::ChunkId;
use flinders_job::{Notes, Result};
use flinders_mesh::{Actor, Birth, Bounds, Loading, Pose, Shape};
use glam::DVec3;

use crate::breakable::{BreakableId, Breakables};
use crate::deformer::Deformer;
use crate::ids::{ActorId, Id, RuleId};
use crate::level::Level;
use crate::motion::{Motion, Velocity};
use crate::particles::Particles;
use crate::prop::Prop;

/// A particle's collision with something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub id: Id,
    /// The chunk that was hit, if the particle collides as a compound.
    pub chunk: Option<ChunkId>,
    /// None for a floor, a deflector or an obstacle.
    pub other: Option<Id>,
    pub point: DVec3,
    /// The way in which it was pushed.
    pub normal: DVec3,
    pub impulse: f64,
    /// How fast the two were closing.
    pub speed: f64,
}

/// A bond that has just broken.
#[derive(Clone, Copy)]
pub(crate) struct Crack {
    pub of: BreakableId,
    /// One of its two chunks, a loose one if it can be.
    pub chunk: ChunkId,
    pub area: f64,
    pub point: DVec3,
    pub velocity: DVec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ContactMaterial {
    pub friction: f64,
    /// The coefficient of restitution.
    pub bounce: f64,
}

/// A floor or a deflector, as Shape Collision is to see it in this tick.
#[derive(Clone)]
pub(crate) struct Barrier {
    pub rule: RuleId,
    pub surfaces: Vec<BarrierSurface>,
    pub contact_material: ContactMaterial,
    /// The rigid bodies that it stops.
    pub rows: Vec<u32>,
}

#[derive(Clone)]
pub(crate) struct BarrierSurface {
    /// Without a mesh, it is the plane whose normal is the pose's Y axis.
    pub prop: Option<Arc<Prop>>,
    pub pose: Pose,
}

#[derive(Clone, Default)]
pub(crate) struct World {
    pub particles: Particles,
    /// The sources that have been cut. They alone say what is attached.
    pub breakables: Breakables,
    /// Every shape that has been or may be shown. The list only grows.
    pub actors: Vec<Actor>,
    /// What plays the clip of each object that has one.
    pub deformers: BTreeMap<Id, Arc<Deformer>>,
    /// The runs of actors that show such an object, or what remains of it.
    pub deforming_actors: Vec<(Range<usize>, Arc<Deformer>)>,
    pub births: Vec<Birth>,
    /// Of the sources that are no fragments themselves.
    pub level: Level,
    /// How sources would have gone on moving, for debris that tracks them after they have gone.
    pub ghosts: BTreeMap<Id, Motion>,
    /// Those of this tick. They are recorded only once a rule has made this a list.
    pub hits: Option<Vec<Hit>>,
    /// Likewise.
    pub cracks: Option<Vec<Crack>>,
    /// For each row, how it moved before the solver's step. Only rules that need it keep it up to date.
    pub before_solver: Vec<Velocity>,
    pub barriers: Vec<Barrier>,
    /// What each Gravity rule last gave.
    pub gravities: BTreeMap<RuleId, DVec3>,
    /// How many true metres a metre stands for, if the first model to say so has entered.
    pub model_scale: Option<f64>,
    /// In simulated seconds. There is none until some bonds carry load.
    pub loading: Option<Loading>,
    /// When the first Smash rule is to hit.
    pub staged_hit: Option<f64>,
    /// The most seconds that the next tick may last.
    pub longest_tick: Option<f64>,
    /// The height of the last Floor that ran.
    pub floor: Option<f64>,
    /// That Floor has no height of its own, and lies under the objects.
    pub floor_is_under: bool,
    /// The box of the objects as they entered, with the thickness that rules gave them.
    pub initial_bounds: Option<Bounds>,
    /// The box that travelling objects have swept.
    pub path: Option<Bounds>,
    pub notes: Notes,
    /// In the last tick particles only flew, so none was born and none changed its group.
    pub in_free_flight: bool,
}

impl World {
    /// Adds an actor, hidden. It is named after its `kind` and the particle `id`.
    pub fn add_actor(&mut self, kind: &'static str, id: Id, shape: Shape) -> ActorId {
        self.actors.push(Actor::hidden(kind, id.0.into(), shape));
        ActorId(self.actors.len() - 1)
    }

    /// Makes the actors from `first` on deform as the particle `source` does, if it does.
    pub fn deform_actors_from(&mut self, first: usize, source: Id) {
        let Some(deformer) = self.deformers.get(&source) else { return };
        match self.deforming_actors.last_mut() {
            Some((run, own)) if run.end == first && Arc::ptr_eq(own, deformer) => run.end = self.actors.len(),
            _ => self.deforming_actors.push((first..self.actors.len(), deformer.clone())),
        }
    }

    pub fn widen_initial_bounds(&mut self, bounds: Bounds) {
        self.initial_bounds = Some(self.initial_bounds.map_or(bounds, |known| known.union(bounds)));
        // The Floor has run already in this tick, and Bonds is about to look for it.
        if self.floor_is_under {
            self.floor = self.initial_bounds.map(|all| all.min.y);
        }
    }

    /// The motion of a particle, or of its ghost.
    pub fn motion_mut(&mut self, id: Id) -> Option<&mut Motion> {
        match self.particles.row(id) {
            Some(row) => Some(&mut self.particles.motion[row]),
            None => self.ghosts.get_mut(&id),
        }
    }

    pub fn true_scale(&self) -> f64 {
        self.model_scale.unwrap_or(1.0)
    }

    /// What structures weigh by. Several rules may give the same gravity to different groups, so it is the strongest.
    pub fn gravity(&self) -> DVec3 {
        self.gravities.values().copied().max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
    }

    /// The acceleration that sets the pace of a shot: gravity, or the Earth's where there is none.
    pub fn pace(&self) -> f64 {
        let gravity = self.gravity().length();
        if gravity > 0.0 { gravity } else { 9.81 / self.true_scale() }
    }

    pub fn limit_next_tick(&mut self, seconds: f64) {
        self.longest_tick = Some(self.longest_tick.map_or(seconds, |known| known.min(seconds)));
    }

    pub fn remember_velocities(&mut self) {
        let motions = self.particles.motion.iter();
        self.before_solver =
            motions.map(|motion| Velocity { linear: motion.velocity, angular: motion.spin }).collect();
    }

    pub fn record_hits(&mut self, hits: Vec<Hit>) {
        if let Some(all) = &mut self.hits {
            all.extend(hits);
        }
    }

    /// Leaves the rigid bodies among `rows` to their own solver, with a barrier for it. `make` is called only if
    /// there are any, and its `rows` are replaced.
    pub fn add_barrier(&mut self, rows: &[u32], make: impl FnOnce(&Self) -> Result<Barrier>) -> Result<()> {
        let is_rigid = |&row: &u32| self.particles.motion[row as usize].is_rigid;
        let rows: Vec<u32> = rows.iter().copied().filter(is_rigid).collect();
        if !rows.is_empty() {
            self.barriers.push(Barrier { rows, ..make(self)? });
        }
        Ok(())
    }

    /// Clears what lasts for one tick, and moves the ghosts.
    pub fn begin_tick(&mut self, seconds: f64) {
        for ghost in self.ghosts.values_mut() {
            ghost.advance(seconds);
        }
        if let Some(hits) = &mut self.hits {
            hits.clear();
        }
        if let Some(cracks) = &mut self.cracks {
            cracks.clear();
        }
        self.barriers.clear();
    }
}
