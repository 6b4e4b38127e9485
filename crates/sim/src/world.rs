//! All the state that rules share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use flinders_job::Notes;
use flinders_mesh::{Actor, Birth, Bounds, Pose, Shape};
use glam::DVec3;

use crate::body::{Bodies, Body};
use crate::particles::{Id, Motion, Particles};
use crate::prop::Prop;

/// How much of some sources is still attached.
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
        if self.area > 0.0 { (self.attached_area / self.area).min(1.0) } else { 1.0 }
    }
}

/// What shows of a source that has been cut.
#[derive(Clone)]
pub(crate) struct Remains {
    /// A body for each fragment, as it looks while it is attached.
    pub slabs: Arc<Bodies>,
    pub attached: Vec<bool>,
    /// How many are.
    pub count: usize,
    pub core: Option<Body>,
    /// False where nothing shows of it, and so nothing can hit it.
    pub is_there: bool,
    /// The ID that fragment 0 has or will have. The others follow it.
    pub first_id: Id,
    /// Attached fragments that have lost their bonds, and are to go.
    pub loosened: Vec<usize>,
    /// It is no source, but a fragment with the others that are bonded to it.
    pub is_island: bool,
}

impl Remains {
    pub fn whole(slabs: Arc<Bodies>, first_id: Id) -> Self {
        let count = slabs.builds.len();
        Self {
            slabs,
            attached: vec![true; count],
            count,
            core: None,
            is_there: true,
            first_id,
            loosened: Vec::new(),
            is_island: false,
        }
    }
}

/// A particle's meeting with something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub id: Id,
    pub other: Option<Id>,
    pub point: DVec3,
    /// The way in which it was pushed.
    pub normal: DVec3,
    pub impulse: f64,
    /// How fast the two were closing.
    pub speed: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grip {
    pub friction: f64,
    pub bounce: f64,
}

/// A floor or a deflector, as it stands for the rigid bodies that it is to stop.
#[derive(Clone)]
pub(crate) struct Barrier {
    /// The place of its rule.
    pub rule: usize,
    /// Without a prop, a surface is the plane whose normal is its pose's Y axis.
    pub surfaces: Vec<(Option<Arc<Prop>>, Pose)>,
    pub grip: Grip,
    pub rows: Vec<u32>,
}

#[derive(Clone, Default)]
pub(crate) struct World {
    pub particles: Particles,
    /// Every shape that has been or may be shown. It only grows.
    pub cast: Vec<Actor>,
    pub births: Vec<Birth>,
    /// Of the sources that are no fragments themselves.
    pub level: Level,
    /// By the ID of each living source and the place of the rule that cut it.
    pub remains: BTreeMap<(Id, usize), Remains>,
    /// How sources would have gone on moving, for debris that tracks them after they have gone.
    pub ghosts: BTreeMap<Id, Motion>,
    /// Those of this tick, if a rule listens for them.
    pub hits: Option<Vec<Hit>>,
    pub barriers: Vec<Barrier>,
    /// The height of the last Floor that ran.
    pub floor: Option<f64>,
    /// Fragments that are a part of another's rigid body.
    pub carried: BTreeSet<Id>,
    /// The box of the objects as they entered, with the thickness that rules gave them.
    pub home: Option<Bounds>,
    pub notes: Notes,
    /// In the last tick particles only flew, so none was born and none changed its group.
    pub coasted: bool,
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

    pub fn remains_of(&self, source: Id) -> Option<&Remains> {
        self.remains.range((source, 0)..=(source, usize::MAX)).map(|entry| entry.1).next()
    }

    /// The motion of a particle, or of its ghost.
    pub fn motion_mut(&mut self, id: Id) -> Option<&mut Motion> {
        match self.particles.row(id) {
            Some(row) => Some(&mut self.particles.motion[row]),
            None => self.ghosts.get_mut(&id),
        }
    }

    pub fn report(&mut self, hits: Vec<Hit>) {
        self.hits.iter_mut().for_each(|all| all.extend(&hits));
    }

    /// Leaves the rigid bodies among `rows` to their own solver, with a barrier for it.
    pub fn raise(
        &mut self,
        rows: &[u32],
        barrier: impl FnOnce(&Self) -> flinders_job::Result<Barrier>,
    ) -> flinders_job::Result<()> {
        let rows: Vec<u32> =
            rows.iter().copied().filter(|&row| self.particles.motion[row as usize].is_rigid).collect();
        if !rows.is_empty() {
            self.barriers.push(Barrier { rows, ..barrier(self)? });
        }
        Ok(())
    }
}
