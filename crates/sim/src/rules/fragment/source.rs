//! The live part of Fragment for one source: which of its fragments go in this tick, and how it looks.

use std::sync::Arc;

use flinders_geom::cut::Cut;
use flinders_job::{Notes, Result};
use flinders_mesh::{Actor, Bounds, Shape, Standing};
use flinders_value::Random;
use glam::DVec3;

use super::Fragment;
use super::broken::Broken;
use super::sensor::Sensors;
use super::spread::Cracks;
use crate::Input;
use crate::body::{Bodies, Body};
use crate::particles::{Id, Motion, Tick};
use crate::rule::{Stage, Step, View};
use crate::scope::Scope;
use crate::world::{Level, Remains, World};

/// A source as its sensors see it in one tick.
pub(super) struct Sensed<'a> {
    pub scope: Scope<'a>,
    pub body: &'a Body,
    pub motion: &'a Motion,
    pub remains: &'a Remains,
    pub cut: &'a Cut,
    pub area: f64,
    /// Of each fragment, in the cut's coordinates.
    pub centres: &'a [DVec3],
}

impl Sensed<'_> {
    /// The length in the world of 1 in the cut's coordinates. It is never 0.
    pub fn scale(&self) -> f64 {
        self.motion.pose.scale.max(1e-9)
    }

    pub fn length(&self, input: &Input) -> Result<f64> {
        self.scope.length(input, self.body.build().size * self.scale())
    }
}

#[derive(Clone)]
pub(super) struct Source {
    pub id: Id,
    pub broken: Arc<Broken>,
    pub random: Random,
    /// Places in the cast: the source, and where they exist, its whole shell and its core.
    actor: usize,
    whole_actor: Option<usize>,
    core_actor: Option<usize>,
    pub round: Round,
    /// The last tick in which it was run, and the rule's time in it.
    pub last: Option<(Tick, f64)>,
}

/// One break of a source, from whole to gone.
#[derive(Clone)]
pub(super) struct Round {
    pub level: Level,
    pub sensors: Sensors,
    pub cracks: Cracks,
    /// Where the listed helpers were in the last tick.
    trail: Vec<DVec3>,
    /// The ID of fragment 0. The others follow it.
    pub first_id: Id,
    /// Places in the cast. Fragments have none yet if each gets a shape of its own at birth.
    pub first_actor: Option<usize>,
    pub first_slab: Option<usize>,
}

impl Round {
    /// Makes the source `id` whole, and sets aside IDs and actors for its fragments.
    pub fn start(id: Id, broken: &Broken, rule: &Fragment, world: &mut World, step: &Step) -> Result<Self> {
        let patches = &broken.stock.cut.patches;
        let (count, area) = (patches.len(), patches.iter().map(|patch| patch.area).sum());
        step.context.limits.check_particles(world.particles.id_count() + count)?;
        let (first_id, core, is_there) =
            (world.particles.reserve(count), broken.core.clone(), broken.attached.is_some());
        world.remains.insert(
            (id, step.place),
            Remains { core, is_there, ..Remains::whole(broken.slabs().clone(), first_id) },
        );
        let mut cast_all = |kind, set: &Bodies| {
            let (first, shape) = (world.cast.len(), |index| Shape { set: set.shown().clone(), index });
            (0..count).for_each(|index| _ = world.cast(kind, first_id.0 + index as u32, shape(index)));
            first
        };
        let first_actor = (!rule.thickness.varies()).then(|| cast_all(Actor::FRAGMENT, &broken.fragments));
        let has_slabs =
            broken.attached.as_ref().is_some_and(|own| own.slabs.is_some() || first_actor.is_none());
        let first_slab = has_slabs.then(|| cast_all("slab", broken.slabs()));
        let (level, (sensors, cracks, trail)) =
            (Level { area, attached_area: area, attached: count }, Default::default());
        Ok(Self { level, sensors, cracks, trail, first_id, first_actor, first_slab })
    }
}

impl Source {
    /// Takes charge of the particle in `row`.
    pub fn new(
        row: usize,
        broken: Arc<Broken>,
        random: Random,
        rule: &Fragment,
        world: &mut World,
        step: &Step,
    ) -> Result<Self> {
        let (facts, pose) = (world.particles.facts[row].clone(), world.particles.motion[row].pose);
        let id = facts.id;
        world.notes.extend(&broken.notes);
        let whole = broken.attached.as_ref().and_then(|attached| attached.whole.clone());
        let whole_actor = whole.map(|whole| world.cast("whole", id.0, whole));
        let core_actor = broken.core.as_ref().map(|core| world.cast("core", id.0, core.shown()));
        let round = Round::start(id, &broken, rule, world, step)?;
        if facts.generation == 0 && round.level.attached > 0 {
            world.level.add(&round.level);
        }
        // The back of a sheet that lies on the ground is under it.
        if facts.is_object && facts.birth == step.tick && round.level.attached > 0 {
            let (matrix, points) =
                (facts.body.shape().matrix(&pose), broken.fragments.shown().mesh.positions.iter());
            world.widen_home(Bounds::of(points.map(|&point| matrix.transform_point3(point))));
        }
        Ok(Self { id, broken, random, actor: facts.actor, whole_actor, core_actor, round, last: None })
    }

    pub fn ran_last_tick(&self, step: &Step) -> bool {
        self.last.is_some_and(|last| last.0.0 + 1 == step.tick.0)
    }

    /// The fragments that go in this tick, ascending. Sensors set them off only if the source `is_chosen`, and
    /// otherwise only cracks run on. `helpers` are the rows of the helper group.
    pub fn sense(
        &mut self,
        rule: &Fragment,
        scope: Scope,
        is_chosen: bool,
        helpers: &[u32],
        notes: &mut Notes,
    ) -> Result<Vec<usize>> {
        let (Some(seen), Some(remains)) =
            (scope.seen(), scope.world.remains.get(&(self.id, scope.step.place)))
        else {
            return Ok(Vec::new());
        };
        let (time, step, is_unbroken) = (scope.time()?, scope.step, self.ran_last_tick(scope.step));
        let seconds = self
            .last
            .replace((step.tick, time))
            .filter(|_| is_unbroken)
            .map_or(step.seconds, |last| time - last.1);
        if remains.count == 0 {
            return Ok(Vec::new());
        }
        let (scope, round) = (Scope { random: self.random, ..scope.at(time) }, &mut self.round);
        let (cut, centres) = (&*self.broken.stock.cut, &self.broken.fragments.shapes.pivots[..]);
        let source = Sensed {
            scope,
            body: &seen.facts.body,
            motion: seen.motion,
            remains,
            cut,
            area: round.level.area,
            centres,
        };
        let (uses_helpers, mut going) = (is_chosen && scope.switch(&rule.helpers.on)?, Vec::new());
        if !(uses_helpers && is_unbroken) {
            round.trail.clear();
        }
        if is_chosen {
            let usual = f64::from(uses_helpers || scope.switch(&rule.breaking.lighting.on)?);
            let threshold = scope.optional(&rule.breaking.threshold, Scope::number)?.unwrap_or(usual);
            going = round.sensors.fire(&rule.breaking, &source, threshold, notes)?;
        }
        if uses_helpers {
            going.extend(rule.helpers.touch(&source, helpers, &mut round.trail)?);
        }
        going.sort_unstable();
        going.dedup();
        going.extend(round.cracks.run(&rule.spreading, &source, seconds, &going)?);
        going.sort();
        Ok(going)
    }

    pub fn stage(&self, actors: &mut [Actor], stage: &Stage) -> Result<()> {
        let Some(remains) =
            stage.world.remains.get(&(self.id, stage.place)).filter(|own| !own.attached.is_empty())
        else {
            return Ok(());
        };
        let (pose, round) = (actors[self.actor].pose, &self.round);
        let (pivot, is_whole) = (actors[self.actor].shape.pivot(), remains.count == remains.attached.len());
        let mut ride = |actor: usize, standing: Standing, sensor: Option<f64>| {
            let actor = &mut actors[actor];
            (actor.pose, actor.standing, actor.sensor) =
                (pose.carry(actor.shape.pivot() - pivot), standing, sensor);
            actor.shown = matches!(standing, Standing::Whole | Standing::Attached | Standing::Object);
        };
        let (whole, parts) = match (remains.is_there, stage.view, is_whole) {
            (true, View::Rigid, true) => (Standing::Whole, Standing::InWhole),
            (true, View::Rigid, false) => (Standing::Free, Standing::Attached),
            _ => (Standing::Free, Standing::Free),
        };
        for fragment in (0..remains.attached.len()).filter(|&fragment| remains.attached[fragment]) {
            let sensor = round.sensors.values.get(fragment).copied();
            round.first_actor.iter().for_each(|first| ride(first + fragment, Standing::Free, sensor));
            round
                .first_slab
                .or(round.first_actor)
                .iter()
                .for_each(|first| ride(first + fragment, parts, sensor));
        }
        ride(self.actor, Standing::Free, None);
        ride(self.whole_actor.unwrap_or(self.actor), whole, None);
        self.core_actor.iter().for_each(|&core| ride(core, Standing::Object, None));
        if let (Some(attached), View::Still, 1..) = (&self.broken.attached, stage.view, remains.count) {
            let shape = attached.mould.shell(|fragment| remains.attached[fragment], pivot)?;
            actors[self.actor] = Actor { kind: "remaining", shape, shown: true, ..actors[self.actor] };
        }
        Ok(())
    }
}
