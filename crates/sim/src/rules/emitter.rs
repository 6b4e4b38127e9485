//! Emitter: makes particles at a point or on a surface, steadily or in a burst.
//!
//! If the rule is given particles, each of them is a source that emits. Otherwise there is one source, at the origin.
//! A source has an accumulator, which starts at `burst` when it turns on and gains `rate` in each second. In each tick
//! it emits the whole part of that, and carries the fraction over.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_fracture::{Bodies, Body, ChunkId};
use flinders_job::{Context, Key, Result, bail};
use flinders_mesh::{Bounds, Mesh, Pose, Topology};
use flinders_value::{Random, choice};
use glam::{DQuat, DVec3};

use super::launch::Launch;
use crate::deformer::{Deformer, SkinMotion};
use crate::ids::{Group, Id};
use crate::input::Input;
use crate::motion::Motion;
use crate::particles::ParticleInfo;
use crate::rule::{Behaviour, Phase, Rule};
use crate::step::{Batch, Scope, Step};
use crate::world::World;

choice! {
    /// Where on its source a particle starts.
    pub enum EmitterType {
        Point = ("point", "Point"),
        Surface = ("surface", "Surface"),
    }
}

/// A mesh, and a cache key that stands for its content.
pub struct KeyedMesh {
    pub mesh: Mesh,
    pub key: Key,
}

impl KeyedMesh {
    fn body(&self, context: &Context) -> Result<Body> {
        let make = || Bodies::of_meshes(std::slice::from_ref(&self.mesh), self.key, context);
        let set = context.cached(self.key.with("body"), Bodies::bytes, make)?;
        Ok(Body { set, index: 0 })
    }
}

/// Its one output is the new particles, in the tick of their birth.
pub struct Emitter {
    /// The group that the new particles join.
    pub group: String,
    /// An [`EmitterType`].
    pub kind: Input,
    /// The surface to emit from. Without one, it is the surface of each source particle.
    pub mesh: Option<KeyedMesh>,
    /// It is added to the point at which each particle starts.
    pub position: Input,
    /// Particles a second, from each source.
    pub rate: Input,
    /// Particles at once, from each source that turns on.
    pub burst: Input,
    /// What each particle looks like. Without one, it is a grain: an octahedron of `size`.
    pub shape: Option<KeyedMesh>,
    pub size: Input,
    pub scale: Input,
    pub seed: Input,
    pub launch: Launch,
}

impl Emitter {
    /// The size that is asked of a grain. A `shape` keeps its own size, which counts as 1.
    fn size(&self, scope: &Scope) -> Result<f64> {
        if self.shape.is_some() { Ok(1.0) } else { scope.number(&self.size) }
    }
}

impl From<Emitter> for Rule {
    fn from(settings: Emitter) -> Self {
        let deformer = settings.mesh.as_ref().and_then(|surface| Deformer::of(&surface.mesh));
        Self::new(EmitterRule {
            settings: Arc::new(settings),
            deformer,
            carried_over: BTreeMap::new(),
            template: None,
        })
    }
}

#[derive(Clone)]
struct EmitterRule {
    settings: Arc<Emitter>,
    /// For a `mesh` that plays a clip.
    deformer: Option<Arc<Deformer>>,
    /// The fraction of a particle that is left in the accumulator of each source that was on in the last tick. The
    /// key `None` is the source at the origin.
    carried_over: BTreeMap<Option<Id>, f64>,
    /// It is made when the first particle is due.
    template: Option<Template>,
}

/// The body that all the emitter's particles share. They get other sizes by their scale.
#[derive(Clone)]
struct Template {
    body: Body,
    size: f64,
}

/// The particles that are due from one source in this tick.
struct Emission {
    /// The row of the source particle, or `None` for the source at the origin.
    source_row: Option<usize>,
    count: usize,
}

/// Where the particles of one emission start.
enum Region {
    /// At the centre of the source.
    Centre,
    /// On the emitter's `mesh`, which moves with the source.
    Mesh(Body),
    /// On the surface of the particle in this row.
    Particle(usize),
}

/// Where one particle starts, in the world's coordinates.
struct Start {
    point: DVec3,
    /// The direction in which it leaves, unless the launch gives one.
    outward: DVec3,
    /// The motion that it may inherit.
    inherited: Motion,
}

/// What the particles of one emission have in common.
struct Source {
    parent: Option<Id>,
    /// The generation of the new particles.
    generation: u32,
    motion: Motion,
    region: Region,
    template: Template,
    group: Group,
    /// The root of the rule's random numbers, with its seed.
    random: Random,
}

impl Behaviour for EmitterRule {
    fn phase(&self) -> Phase {
        Phase::Actions
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        let emissions = self.advance_accumulators(world, step)?;
        // Many small bursts can pass the limit together, so their sum is checked before any particle is made.
        let total = emissions.iter().map(|emission| emission.count).fold(0, usize::saturating_add);
        if total > 0 {
            step.context.limits.check_particles(world.particles.id_count().saturating_add(total))?;
        }

        let mut born = Vec::new();
        for emission in emissions {
            let source = self.source(emission.source_row, world, step)?;
            for _ in 0..emission.count {
                step.context.check_at(born.len())?;
                born.push(self.emit_one(&source, world, step)?);
            }
        }
        Ok(vec![Batch::Particles(born)])
    }
}

impl EmitterRule {
    /// Runs each source's accumulator for one tick, and returns what is due. A source that is off loses its
    /// accumulator, so it bursts again when it turns on.
    fn advance_accumulators(&mut self, world: &World, step: &Step) -> Result<Vec<Emission>> {
        /// Without it, rounding could make a particle that is due exactly on a tick come one tick late.
        const TOLERANCE: f64 = 1e-9;
        let emits_from_origin = step.controls().particle.is_none() && step.on;
        let origin = if emits_from_origin { Some(None) } else { None };
        let source_rows = step.rows.iter().map(|&row| Some(row as usize)).chain(origin);

        let from_last_tick = std::mem::take(&mut self.carried_over);
        let mut emissions = Vec::new();
        for (index, source_row) in source_rows.enumerate() {
            step.context.check_at(index)?;
            let scope = step.scope(world, source_row);
            let id = scope.info().map(|info| info.id);
            let before = match from_last_tick.get(&id) {
                Some(&fraction) => fraction,
                None => {
                    // A random phase keeps many sources with a low rate from all emitting in the same tick.
                    let phase = if id.is_some() { scope.draw("owed").unit() } else { 0.0 };
                    scope.whole(&self.settings.burst)? as f64 + phase
                }
            };
            let accumulated = before + scope.number(&self.settings.rate)? * step.seconds;
            let count = (accumulated + TOLERANCE).floor();
            self.carried_over.insert(id, accumulated - count);
            if count > 0.0 {
                emissions.push(Emission { source_row, count: count as usize });
            }
        }
        Ok(emissions)
    }

    /// Reads the inputs that hold for all the particles from the source in `row`.
    fn source(&mut self, row: Option<usize>, world: &mut World, step: &Step) -> Result<Source> {
        let scope = step.scope(world, row);
        let random = step.random(scope.whole(&self.settings.seed)?);
        let region = self.region(&scope)?;
        let template = self.template(&scope)?;
        let parent = scope.info().map(|info| info.id);
        let generation = scope.info().map_or(0, |info| info.generation + 1);
        let motion = row.map_or(Motion::default(), |row| world.particles.motion[row]);
        let group = world.particles.group_named(&self.settings.group);
        Ok(Source { parent, generation, motion, region, template, group, random })
    }

    fn region(&self, scope: &Scope) -> Result<Region> {
        match scope.choice(&self.settings.kind)? {
            EmitterType::Point => Ok(Region::Centre),
            EmitterType::Surface => {
                if let Some(mesh) = &self.settings.mesh {
                    Ok(Region::Mesh(mesh.body(scope.step.context)?))
                } else if let Some(row) = scope.row {
                    Ok(Region::Particle(row))
                } else {
                    bail!("a surface emitter needs a `mesh`, or a `particle` to emit from")
                }
            }
        }
    }

    fn template(&mut self, scope: &Scope) -> Result<Template> {
        let size = self.settings.size(scope)?;
        if let Some(template) = &self.template {
            return Ok(template.clone());
        }
        let context = scope.step.context;
        let body = match &self.settings.shape {
            Some(shape) => shape.body(context)?,
            None => {
                let key = Key::default().with("grain").with(size);
                KeyedMesh { mesh: octahedron(size), key }.body(context)?
            }
        };
        Ok(self.template.insert(Template { body, size }).clone())
    }

    fn emit_one(&self, source: &Source, world: &mut World, step: &Step) -> Result<Id> {
        let settings = &self.settings;
        let body = &source.template.body;
        let id = world.particles.reserve(1);
        let random = source.random.named("place").with(id.0.into());
        let start = source.start(self.deformer.as_ref(), world, random, step)?;

        // The particle is added first, because the inputs may read its variables.
        let actor = world.add_actor("particle", id, body.shown());
        let info = ParticleInfo {
            parent: source.parent,
            generation: source.generation,
            ..ParticleInfo::new(id, step.tick, body.clone(), Some(actor))
        };
        let row = world.particles.add(info, Motion::at(Pose::at(start.point)), source.group);

        let scope = Scope { random: source.random, ..step.scope(world, Some(row)) };
        let scale = settings.size(&scope)? / source.template.size * scope.number(&settings.scale)?;
        let pose = Pose {
            position: start.point + scope.vector(&settings.position)?,
            rotation: DQuat::from_scaled_axis(self.initial_turn(random)),
            scale,
        };
        world.particles.motion[row] = Motion::at(pose);
        world.particles.info[row].scale = scale;

        let scope = Scope { random: source.random, ..step.scope(world, Some(row)) };
        let launched = settings.launch.read(&scope, row, &start.inherited, start.outward)?;
        launched.apply(&mut world.particles, row, step);

        // Shapes that are there from the start count as objects, so that a floor is put under them.
        if settings.shape.is_some() && source.parent.is_none() && step.tick.0 == 0 {
            let points = body.properties().points.iter().map(|&point| pose.carry(point).position);
            world.widen_initial_bounds(Bounds::of(points));
        }
        Ok(id)
    }

    /// A new particle's rotation, as a scaled axis. Grains that all faced one way would catch the light together.
    fn initial_turn(&self, random: Random) -> DVec3 {
        const GRAIN_RADIANS: f64 = 2.0;
        if self.settings.shape.is_some() {
            DVec3::ZERO
        } else {
            random.named("turn").direction() * GRAIN_RADIANS
        }
    }
}

impl Source {
    /// `of_mesh` deforms the emitter's own mesh.
    fn start(
        &self,
        of_mesh: Option<&Arc<Deformer>>,
        world: &World,
        random: Random,
        step: &Step,
    ) -> Result<Start> {
        let pose = &self.motion.pose;
        let at_centre =
            || Start { point: pose.position, outward: random.direction(), inherited: self.motion };
        let ((mut point, mut normal), pivot, deformer) = match &self.region {
            Region::Centre => return Ok(at_centre()),
            Region::Mesh(surface) => (surface.random_point(random), DVec3::ZERO, of_mesh),
            Region::Particle(row) => {
                let info = &world.particles.info[*row];
                let Some(surface) = visible_body(world, info, random) else { return Ok(at_centre()) };
                (
                    surface.random_point(random.named("point")),
                    info.body.pivot(),
                    world.deformers.get(&info.id),
                )
            }
        };
        let mut inherited = self.motion;
        if let Some(deformer) = deformer {
            let binding = deformer.binder.bind_points(&[point], step.context)?;
            let ends_of_step =
                deformer.poses_of_step(step.time, step.seconds).map(|pose| binding.matrix(0, &pose));
            let skin = SkinMotion::between(ends_of_step, point, step.seconds);
            let matrix = binding.matrix(0, &deformer.pose_at(step.time));
            point = matrix.transform_point3(point);
            normal = matrix.transform_vector3(normal).normalize_or(normal);
            inherited = skin.carried(&self.motion, pose.carry(point - pivot));
        }
        Ok(Start { point: pose.carry(point - pivot).position, outward: pose.rotation * normal, inherited })
    }
}

/// A body that shows where a particle is. For one that is being broken, that is a random fragment that is still
/// attached, or its core once they have all gone. It is `None` if nothing is left.
fn visible_body(world: &World, info: &ParticleInfo, random: Random) -> Option<Body> {
    const RANDOM_TRIES: u64 = 32;
    let Some(remains) = world.breakables.compound_of(info.id) else { return Some(info.body.clone()) };
    if remains.count() == 0 {
        return remains.core().cloned();
    }
    // Rejection sampling finds an attached fragment soon, unless few are left. Then a linear search does.
    let fragment_count = remains.asset().chunk_count();
    let tries = (0..RANDOM_TRIES).map(|turn| (random.with(turn).bits() % fragment_count as u64) as usize);
    let mut candidates = tries.chain(0..fragment_count).map(ChunkId::from_index);
    let chunk = candidates.find(|&chunk| remains.contains(chunk))?;
    Some(remains.asset().chunk(chunk))
}

/// An octahedron that measures `size` from tip to tip.
pub(super) fn octahedron(size: f64) -> Mesh {
    // Point `2 * axis` is the positive tip of an axis, and the next point is its negative tip.
    let tips = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let points = tips.map(|tip| tip * size / 2.0).collect();
    // There is a face in each octant. Bit `axis` of the octant's number is set if it is on that axis's negative side.
    let faces = (0..8u32).flat_map(|octant| {
        let [x, y, z] = [0, 1, 2].map(|axis| 2 * axis + (octant >> axis & 1));
        let is_mirrored = octant.count_ones() % 2 == 1;
        if is_mirrored { [x, z, y] } else { [x, y, z] }
    });
    Mesh::new(points, Topology::triangles(faces.collect()))
}
