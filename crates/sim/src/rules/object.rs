//! Object to Particle: brings a mesh into the simulation as one particle, or as one for each part or piece.
//!
//! The particles enter once, in the first tick in which the rule is on. After that the rule only keeps those that are
//! animated on their paths.

use std::sync::Arc;

use flinders_fracture::{Bodies, Body};
use flinders_geom::Groups;
use flinders_geom::pieces::piece_labels;
use flinders_job::{Context, Key, Result};
use flinders_mesh::{Bounds, Mesh, Mover, Pose, names};
use flinders_value::{Choice, choice};
use glam::DVec3;

use super::launch::Weight;
use crate::deferred::Need;
use crate::deformer::Deformer;
use crate::ids::Id;
use crate::input::Input;
use crate::motion::Motion;
use crate::particles::ParticleInfo;
use crate::placement::Placement;
use crate::prop::FaceMovers;
use crate::rule::{Behaviour, Phase, Rule};
use crate::step::{Batch, Step};
use crate::world::World;

choice! {
    /// What becomes a particle of its own.
    pub enum Each {
        Whole = ("whole", "Whole mesh"),
        Part = ("part", "Part"),
        Piece = ("piece", "Piece"),
    }
}

/// Its one output is the particles, in the tick in which they enter.
#[derive(Clone)]
pub struct ObjectToParticle {
    pub mesh: Mesh,
    /// Stands for the content of `mesh`.
    pub key: Key,
    /// An [`Each`].
    pub each: Input,
    /// The group that the particles join.
    pub group: String,
    pub placement: Placement,
    /// While true, a particle that is animated keeps to its animation.
    pub follow: Input,
    /// A velocity that carries it along while it follows.
    pub travel: Option<Input>,
    pub velocity: Input,
    pub spin: Input,
    pub weight: Weight,
}

impl From<ObjectToParticle> for Rule {
    fn from(settings: ObjectToParticle) -> Self {
        let deformer = Deformer::of(&settings.mesh);
        Self::new(ObjectRule {
            settings: Arc::new(settings),
            deformer,
            has_entered: false,
            animated: Vec::new(),
        })
    }
}

/// A mesh, split into the bodies of its particles.
struct SplitMesh {
    bodies: Arc<Bodies>,
    /// The animation of each body.
    movers: Vec<Option<Mover>>,
    /// Some body has faces with different animations. It can't follow them all, so it has none.
    has_mixed_animation: bool,
}

impl SplitMesh {
    /// `ids_taken` is how many particles already count towards the limit.
    fn new(mesh: &Mesh, each: Each, key: Key, ids_taken: usize, context: &Context) -> Result<Self> {
        let faces_by_body = group_faces(mesh, each);
        context.limits.check_particles(ids_taken + faces_by_body.len())?;
        let meshes = if faces_by_body.len() == 1 {
            vec![mesh.clone()]
        } else {
            let subsets = faces_by_body.map(|_, faces| {
                context.check()?;
                Ok(mesh.subset(faces.to_vec()))
            });
            subsets.into_iter().collect::<Result<_>>()?
        };

        let mut movers = vec![None; faces_by_body.len()];
        let mut has_mixed_animation = false;
        if mesh.playing_rig().is_none() && mesh.objects.iter().any(|object| object.mover.is_some()) {
            let face_movers = FaceMovers::of(mesh, context)?;
            for (mover, faces) in movers.iter_mut().zip(faces_by_body.iter()) {
                let mut indices = faces.iter().map(|&face| face_movers.of_face[face as usize]);
                let Some(first) = indices.next() else { continue };
                if indices.all(|index| index == first) {
                    *mover = face_movers.movers[first as usize].clone();
                } else {
                    has_mixed_animation = true;
                }
            }
        }
        context.check()?;
        Ok(Self { bodies: Arc::new(Bodies::of_meshes(&meshes, key, context)?), movers, has_mixed_animation })
    }
}

/// The faces of each particle. A mesh without parts counts as one part.
fn group_faces(mesh: &Mesh, each: Each) -> Groups {
    let labels = match each {
        Each::Whole => None,
        Each::Part => mesh.labels(names::PART).cloned(),
        Each::Piece => Some(piece_labels(mesh)),
    };
    let Some(labels) = labels else { return Groups::new(1, mesh.face_count(), |_| 0) };
    let (groups, _) = Groups::by_label(&labels);
    groups
}

/// A particle whose pose is animated, by its file or by the rule's placement.
#[derive(Clone)]
struct Animated {
    id: Id,
    mover: Option<Mover>,
    pivot: DVec3,
    /// Its box as it entered, and how far it has travelled since.
    bounds: Bounds,
    travelled: DVec3,
}

#[derive(Clone)]
struct ObjectRule {
    settings: Arc<ObjectToParticle>,
    /// For a mesh that plays a clip, unless it entered frozen.
    deformer: Option<Arc<Deformer>>,
    has_entered: bool,
    animated: Vec<Animated>,
}

impl ObjectRule {
    /// Makes the particle of one body.
    fn enter(&mut self, body: Body, mover: Option<&Mover>, world: &mut World, step: &Step) -> Result<Id> {
        let settings = &self.settings;
        let pivot = body.pivot();

        // The particle is added first, at rest, because the inputs may read its variables.
        let id = world.particles.reserve(1);
        let group = world.particles.group_named(&settings.group);
        let actor = world.add_actor("source", id, body.shown());
        let info =
            ParticleInfo { is_object: true, ..ParticleInfo::new(id, step.tick, body.clone(), Some(actor)) };
        let row = world.particles.add(info, Motion::at(Pose::at(pivot)), group);

        let scope = step.scope(world, Some(row));
        let follows = scope.switch(&settings.follow)?;
        let followed_mover = if follows { mover } else { None };
        let pose = settings.placement.pose(followed_mover, pivot, &scope)?;
        let mut motion = Motion::at(pose);
        motion.velocity = scope.vector(&settings.velocity)?;
        motion.spin = scope.spin(&settings.spin)?;
        let bounds = match &self.deformer {
            Some(deformer) if body.index == 0 => {
                deformer.swept_bounds(&body.shape().matrix(&pose), &body.set.shapes, step.context)?
            }
            // The first has the box of them all.
            Some(_) => Bounds::EMPTY,
            None => Bounds::of(body.properties().points.iter().map(|&point| pose.carry(point).position)),
        };
        let is_carried = self.deformer.is_some() || settings.travel.is_some();
        if mover.is_some() || settings.placement.is_animated() || is_carried {
            self.animated.push(Animated { id, mover: mover.cloned(), pivot, bounds, travelled: DVec3::ZERO });
            if follows {
                let next_pose = settings.placement.pose(mover, pivot, &scope.at(step.time + step.seconds))?;
                motion.set_velocity_between(&pose, &next_pose, step.seconds);
                if let Some(travel) = &settings.travel {
                    motion.velocity += scope.vector(travel)?;
                }
                motion.is_driven = true;
            }
        }
        let mass = settings.weight.read(&scope, &body, pose.scale)?;

        world.particles.info[row].mass = mass;
        world.particles.info[row].scale = pose.scale;
        world.particles.motion[row] = motion;
        if !body.shape().faces().is_empty() && !bounds.is_empty() {
            world.widen_initial_bounds(bounds);
        }
        if let Some(deformer) = &self.deformer {
            world.deformers.insert(id, deformer.clone());
            world.deform_actors_from(actor.index(), id);
        }
        Ok(id)
    }
}

impl Behaviour for ObjectRule {
    fn phase(&self) -> Phase {
        Phase::Actions
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        if self.has_entered || !step.on {
            return Ok(vec![Batch::Particles(Vec::new())]);
        }
        self.has_entered = true;
        world.model_scale = world.model_scale.or(self.settings.mesh.true_scale);
        let context = step.context;
        let scope = step.scope(world, None);
        let each: Each = scope.choice(&self.settings.each)?;
        let follows = scope.switch(&self.settings.follow)?;

        let ids_taken = world.particles.id_count();
        let mut key = self.settings.key.with(each.name());
        let mut mesh = self.settings.mesh.clone();
        // What does not follow its clip enters in the pose that it has at that time.
        if let Some(deformer) = self.deformer.take_if(|_| !follows) {
            mesh = Mesh { objects: Arc::default(), ..deformer.frozen(&mesh, step.time, context)? };
            key = key.with(("frozen", step.time));
        }
        let make = || SplitMesh::new(&mesh, each, key, ids_taken, context);
        let split = context.cached(key, |split: &SplitMesh| split.bodies.bytes(), make)?;
        // A result from the cache may have been made under other limits.
        context.limits.check_particles(ids_taken + split.movers.len())?;
        if split.has_mixed_animation && follows {
            let text = "the model's parts are animated apart, so it stays at rest; `each = part` lets each follow its own animation";
            world.notes.add("parts_move_apart", text);
        }

        let mut entered = Vec::with_capacity(split.movers.len());
        for (index, mover) in split.movers.iter().enumerate() {
            context.check_at(index)?;
            let body = Body { set: split.bodies.clone(), index };
            entered.push(self.enter(body, mover.as_ref(), world, step)?);
        }
        Ok(vec![Batch::Particles(entered)])
    }

    fn need(&self, _: &World, _: &Step) -> Need {
        if self.has_entered && self.animated.is_empty() { Need::Nothing } else { Need::CurrentParticles }
    }

    fn early_phase(&self) -> Option<Phase> {
        Some(Phase::Animation)
    }

    /// Puts each particle that follows its animation in its place, with the velocity that has taken it there. One that
    /// stops following flies on with that velocity.
    fn early_tick(&mut self, world: &mut World, step: &Step) -> Result<()> {
        self.animated.retain(|animated| world.motion_mut(animated.id).is_some());
        let settings = &self.settings;
        for (index, Animated { id, mover, pivot, bounds, travelled }) in self.animated.iter_mut().enumerate()
        {
            step.context.check_at(index)?;
            let scope = step.scope(world, world.particles.row(*id));
            let mut driven_pose = None;
            if scope.switch(&settings.follow)? {
                let mut pose = settings.placement.pose(mover.as_ref(), *pivot, &scope)?;
                if let Some(travel) = &settings.travel {
                    *travelled += scope.at(step.time - step.seconds / 2.0).vector(travel)? * step.seconds;
                    pose.position += *travelled;
                    if world.particles.is_alive(*id) && !bounds.is_empty() {
                        let here = Bounds { min: bounds.min + *travelled, max: bounds.max + *travelled };
                        world.path = Some(world.path.unwrap_or(here).union(here));
                    }
                }
                driven_pose = Some(pose);
            }
            let Some(motion) = world.motion_mut(*id) else { continue };
            motion.is_driven = driven_pose.is_some();
            if let Some(pose) = driven_pose {
                let previous = motion.previous;
                motion.set_velocity_between(&previous, &pose, step.seconds);
                motion.pose = pose;
            }
        }
        Ok(())
    }
}
