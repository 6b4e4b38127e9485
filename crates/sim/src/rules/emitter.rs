//! Emitter: makes particles at a point or on a surface, steadily or in a burst. With particles of its own, it does
//! so at each of those.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::{Key, Result, bail};
use flinders_mesh::{Bounds, Mesh, Pose, Topology};
use flinders_value::Random;
use glam::{DQuat, DVec3};

use super::Launch;
use crate::body::{Bodies, Body};
use crate::particles::{Facts, Id, Motion};
use crate::rule::{Behaviour, Phase, Step};
use crate::scope::Scope;
use crate::stream::Batch;
use crate::world::World;
use crate::{Input, Rule};

/// Each mesh comes with a key that stands for its content.
pub struct Emitter {
    pub group: String,
    /// Point or surface.
    pub kind: Input,
    /// The surface, unless that is the particles' own.
    pub mesh: Option<(Mesh, Key)>,
    /// Added to each place.
    pub position: Input,
    pub rate: Input,
    pub burst: Input,
    /// Without one, a grain of `size`.
    pub shape: Option<(Mesh, Key)>,
    pub size: Input,
    pub scale: Input,
    pub seed: Input,
    pub launch: Launch,
}

impl From<Emitter> for Rule {
    fn from(settings: Emitter) -> Self {
        Self::new(Emitting { settings: Arc::new(settings), owed: BTreeMap::new(), grain: None })
    }
}

#[derive(Clone)]
struct Emitting {
    settings: Arc<Emitter>,
    /// The part of a particle that is due from each place that was on in the last tick.
    owed: BTreeMap<Option<Id>, f64>,
    /// The body of the particles, and the size that it was made for.
    grain: Option<(Body, f64)>,
}

fn body_of(mesh: &Mesh, key: Key, step: &Step) -> Result<Body> {
    let make = || Ok(Bodies::of_meshes(std::slice::from_ref(mesh), key));
    Ok(Body { set: step.context.cached(key.and("body"), Bodies::bytes, make)?, index: 0 })
}

/// An octahedron, `size` from tip to tip.
fn octahedron(size: f64) -> Mesh {
    let points = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|tip| tip * size / 2.0);
    let faces = (0..8u32).flat_map(|octant| {
        let [x, y, z] = [0, 1, 2].map(|axis| 2 * axis + (octant >> axis & 1));
        if octant.count_ones() % 2 == 0 { [x, y, z] } else { [x, z, y] }
    });
    Mesh::new(points.collect(), Topology::triangles(faces.collect()))
}

/// A point on what shows of the particle in `row`, and the normal there. Nothing, if nothing does.
fn on_particle(world: &World, row: usize, random: Random) -> Option<(DVec3, DVec3)> {
    let (facts, pose) = (&world.particles.facts[row], world.particles.motion[row].pose);
    let body = match world.remains_of(facts.id) {
        Some(remains) if remains.count > 0 => {
            // Random tries find an attached fragment soon, unless few are left.
            let count = remains.attached.len();
            let tries = (0..32).map(|at| (random.with(at).bits() % count as u64) as usize).chain(0..count);
            Body { set: remains.slabs.clone(), index: tries.into_iter().find(|&at| remains.attached[at])? }
        }
        Some(remains) => remains.core.clone()?,
        None => facts.body.clone(),
    };
    let (point, normal) = body.random_point(random.named("point"));
    Some((pose.carry(point - facts.body.pivot()).position, pose.rotation * normal))
}

impl Emitting {
    /// The body for a new particle, and the scale at which it has the size that is asked for.
    fn grain(&mut self, scope: &Scope) -> Result<(Body, f64)> {
        let size = if self.settings.shape.is_some() { 1.0 } else { scope.number(&self.settings.size)? };
        let (body, made_for) = match (&self.grain, &self.settings.shape) {
            (Some(known), _) => known.clone(),
            (_, Some((mesh, key))) => (body_of(mesh, *key, scope.step)?, size),
            _ => (body_of(&octahedron(size), Key::default().and(("grain", size)), scope.step)?, size),
        };
        self.grain = Some((body.clone(), made_for));
        Ok((body, size / made_for))
    }

    /// Makes `count` particles from the one in `source`, or from the emitter itself.
    fn emit(
        &mut self,
        count: usize,
        source: Option<usize>,
        world: &mut World,
        step: &Step,
        born: &mut Vec<Id>,
    ) -> Result<()> {
        step.context.limits.check_particles(world.particles.id_count().saturating_add(count))?;
        let (rule, scope) = (self.settings.clone(), step.scope(world, source));
        let random = step.random(scope.whole(&rule.seed)?);
        let on_surface = scope.whole(&rule.kind)? == 1;
        let surface = rule
            .mesh
            .as_ref()
            .filter(|_| on_surface)
            .map(|(mesh, key)| body_of(mesh, *key, step))
            .transpose()?;
        if on_surface && surface.is_none() && source.is_none() {
            bail!("a surface emitter needs a `mesh`, or a `particle` to emit from");
        }
        let (body, _) = self.grain(&scope)?;
        let parent = scope.facts().map(|facts| (facts.id, facts.generation + 1));
        let from = source.map_or(Motion::default(), |row| world.particles.motion[row]);
        let group = world.particles.group_named(&rule.group);
        for _ in 0..count {
            let id = world.particles.reserve(1);
            let draw = random.named("place").with(id.0.into());
            let (place, outward) = match (&surface, source) {
                (Some(surface), _) => Some(surface.random_point(draw))
                    .map(|(point, normal)| (from.pose.carry(point).position, from.pose.rotation * normal)),
                (None, Some(row)) if on_surface => on_particle(world, row, draw),
                _ => None,
            }
            .unwrap_or((from.pose.position, draw.direction()));
            let actor = world.cast("particle", id.0, body.shown());
            let (parent, generation) = (parent.map(|parent| parent.0), parent.map_or(0, |parent| parent.1));
            let facts = Facts { parent, generation, ..Facts::new(id, step.tick, body.clone(), actor) };
            let row = world.particles.add(facts, Motion::at(Pose::at(place)), group);

            let scope = Scope { random, ..step.scope(world, Some(row)) };
            let scale = self.grain(&scope)?.1 * scope.number(&rule.scale)?;
            // Grains that all face one way would glint together.
            let turn = if rule.shape.is_some() { DVec3::ZERO } else { draw.named("turn").direction() * 2.0 };
            let pose = Pose {
                position: place + scope.vector(&rule.position)?,
                rotation: DQuat::from_scaled_axis(turn),
                scale,
            };
            (world.particles.motion[row], world.particles.facts[row].scale) = (Motion::at(pose), scale);
            let launched =
                rule.launch.read(&Scope { random, ..step.scope(world, Some(row)) }, row, &from, outward)?;
            launched.apply(&mut world.particles, row, step);
            // Shapes that are there from the start are objects as much as any, and the floor lies under them.
            if rule.shape.is_some() && source.is_none() && step.tick.0 == 0 {
                world.widen_home(Bounds::of(
                    body.build().points.iter().map(|&point| pose.carry(point).position),
                ));
            }
            born.push(id);
        }
        Ok(())
    }
}

impl Behaviour for Emitting {
    fn phase(&self) -> Phase {
        Phase::Act
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let own = (step.entry().particle.is_none() && step.on).then_some(None);
        let (before, mut born) = (std::mem::take(&mut self.owed), Vec::new());
        for source in step.rows.iter().map(|&row| Some(row as usize)).chain(own) {
            let (rule, scope) = (&self.settings, step.scope(world, source));
            let id = scope.facts().map(|facts| facts.id);
            let owed = match before.get(&id) {
                Some(owed) => *owed,
                // Many sources with a low rate must not all emit in one tick.
                None => scope.whole(&rule.burst)? as f64 + id.map_or(0.0, |_| scope.draw("owed").unit()),
            } + scope.number(&rule.rate)? * step.seconds;
            let count = (owed + 1e-9).floor();
            self.owed.insert(id, owed - count);
            if count > 0.0 {
                self.emit(count as usize, source, world, step, &mut born)?;
            }
        }
        Ok(vec![Batch::Particles(born)])
    }
}
