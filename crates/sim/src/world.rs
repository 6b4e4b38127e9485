//! All the state that rules share.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::{Notes, Result};
use flinders_mesh::{Actor, Birth, Bounds, Pose, Shape};
use glam::DVec3;

use crate::breakable::Breakables;
use crate::ids::{ActorId, Id, RuleId};
use crate::level::Level;
use crate::motion::Motion;
use crate::particles::Particles;
use crate::prop::Prop;

/// A particle's collision with something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub id: Id,
    /// None for a floor, a deflector or an obstacle.
    pub other: Option<Id>,
    pub point: DVec3,
    /// The way in which it was pushed.
    pub normal: DVec3,
    pub impulse: f64,
    /// How fast the two were closing.
    pub speed: f64,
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
    pub births: Vec<Birth>,
    /// Of the sources that are no fragments themselves.
    pub level: Level,
    /// How sources would have gone on moving, for debris that tracks them after they have gone.
    pub ghosts: BTreeMap<Id, Motion>,
    /// Those of this tick. They are recorded only once a rule has made this a list.
    pub hits: Option<Vec<Hit>>,
    pub barriers: Vec<Barrier>,
    /// The height of the last Floor that ran.
    pub floor: Option<f64>,
    /// The box of the objects as they entered, with the thickness that rules gave them.
    pub initial_bounds: Option<Bounds>,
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

    pub fn widen_initial_bounds(&mut self, bounds: Bounds) {
        self.initial_bounds = Some(self.initial_bounds.map_or(bounds, |known| known.union(bounds)));
    }

    /// The motion of a particle, or of its ghost.
    pub fn motion_mut(&mut self, id: Id) -> Option<&mut Motion> {
        match self.particles.row(id) {
            Some(row) => Some(&mut self.particles.motion[row]),
            None => self.ghosts.get_mut(&id),
        }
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
        self.barriers.clear();
    }
}
