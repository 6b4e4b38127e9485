//! The description of a particle as a rigid body: its colliders and its mass properties.

use std::sync::Arc;

use flinders_fracture::{Asset, Body, ChunkId};
use flinders_geom::decimated;
use flinders_job::{Context, Result};
use flinders_mesh::Mesh;
use glam::{DMat3, DVec3};
use rapier3d_f64::math::Matrix;
use rapier3d_f64::prelude::{MassProperties, SharedShape};
use rayon::prelude::*;

use super::collider::{ColliderShape, Sides, triangle_mesh};
use super::convert::to_rapier;
use crate::breakable::Compound;
use crate::particles::ParticleInfo;
use crate::world::{ContactMaterial, World};

/// What a particle is to be in one step of the solver.
#[derive(Clone, Copy)]
pub(super) struct BodyDesc {
    pub row: usize,
    pub shape: ColliderShape,
    pub material: ContactMaterial,
    /// The solver moves it. Otherwise it only stands in the way.
    pub is_dynamic: bool,
    /// The collision groups of the barriers that it meets.
    pub barrier_groups: u32,
}

pub(super) struct ColliderDesc {
    pub shape: SharedShape,
    /// From the particle, in its axes.
    pub offset: DVec3,
    /// The chunk that it stands for, if the particle collides as a compound.
    pub chunk: Option<ChunkId>,
}

impl BodyDesc {
    /// The chunks by which the particle collides, if it does. A moving source keeps its one shape while it is whole,
    /// unless its bonds carry load and so must know where it is touched.
    pub fn compound<'a>(&self, world: &'a World) -> Option<Compound<'a>> {
        let compound = world.breakables.compound_of(world.particles.info[self.row].id)?;
        let keeps_own_shape =
            self.is_dynamic && !compound.is_clump() && compound.is_whole() && compound.bearing().is_none();
        (!keeps_own_shape).then_some(compound)
    }

    pub fn colliders(&self, world: &World, context: &Context) -> Result<Vec<ColliderDesc>> {
        let own = &world.particles.info[self.row].body;
        let scale = world.particles.motion[self.row].pose.scale;
        let collider_of = |body: &Body, chunk: Option<ChunkId>| {
            let shape = self.shape.of(body, scale, context)?;
            Ok(ColliderDesc { shape, offset: (body.pivot() - own.pivot()) * scale, chunk })
        };
        let Some(compound) = self.compound(world) else { return Ok(vec![collider_of(own, None)?]) };

        let chunks: Vec<ChunkId> = compound.chunks().collect();
        let of_chunk = |&chunk: &ChunkId| collider_of(&compound.asset().chunk(chunk), Some(chunk));
        let mut colliders: Vec<ColliderDesc> = chunks.par_iter().map(of_chunk).collect::<Result<_>>()?;
        let deforms = world.deformers.contains_key(&world.particles.info[self.row].id);
        if let Some(core) = compound.core().filter(|_| !deforms) {
            if self.is_dynamic {
                colliders.push(collider_of(core, None)?);
            } else {
                let surface = coarse_core(core, compound.asset(), context)?;
                let shape = triangle_mesh(&surface, own.pivot(), scale, Sides::Outside);
                colliders.extend(shape.map(|shape| ColliderDesc { shape, offset: DVec3::ZERO, chunk: None }));
            }
        }
        Ok(colliders)
    }
}

/// The surface of a `core`, with no more detail than the hulls of the chunks around it can feel. The hull of a curved
/// chunk reaches into the core, and each triangle in there costs a search for their overlap in every step.
fn coarse_core(core: &Body, asset: &Asset, context: &Context) -> Result<Arc<Mesh>> {
    const TRIANGLES_PER_CHUNK: usize = 8;
    const LEAST_TRIANGLES: usize = 200;
    /// As a share of a chunk's size. It bounds a sum over many planes, so the surface strays far less.
    const TOLERANCE: f64 = 0.25;
    let enough = (TRIANGLES_PER_CHUNK * asset.chunk_count()).max(LEAST_TRIANGLES);
    let tolerance = TOLERANCE * asset.mean_chunk_size();
    let key = core.set.key.with(("coarse core", core.index, enough, tolerance));
    context.cached(key, Mesh::bytes, || decimated(&core.shape().mesh(), tolerance, enough, context))
}

/// The mass properties of a particle at `scale`, about its own position. Those of a compound are its parts' sum.
pub(super) fn mass_properties(info: &ParticleInfo, compound: Option<Compound>, scale: f64) -> MassProperties {
    let of_own_shape = || of_body(&info.body, info.mass, DVec3::ZERO, scale);
    let Some(compound) = compound else { return of_own_shape() };

    if let Some(bearing) = compound.bearing().filter(|_| compound.count() > 0) {
        let of_chunk = |chunk: ChunkId| {
            let part = compound.asset().chunk(chunk);
            let mass = bearing.structure.mass_of(chunk) * scale * scale * scale;
            of_body(&part, mass, part.pivot() - info.body.pivot(), scale)
        };
        return compound.chunks().map(of_chunk).sum();
    }
    // The mass of a clump's particle is that of its leader alone. That of a source's is of the unbroken whole.
    let volume = if compound.is_clump() {
        info.body.properties().mass(1.0)
    } else {
        let all_chunks = compound.asset().chunks().properties.iter();
        all_chunks.chain(compound.core().map(Body::properties)).map(|part| part.mass(1.0)).sum()
    };
    let density = info.mass / volume;
    let parts = compound.chunks().map(|chunk| compound.asset().chunk(chunk)).chain(compound.core().cloned());
    let of_part =
        |part: Body| of_body(&part, part.properties().mass(density), part.pivot() - info.body.pivot(), scale);
    let sum: MassProperties = parts.map(of_part).sum();
    if sum.mass() > 0.0 { sum } else { of_own_shape() }
}

fn of_body(body: &Body, mass: f64, offset: DVec3, scale: f64) -> MassProperties {
    let properties = body.properties();
    // The solver takes a mass of 0 as infinite.
    let mass = mass.max(1e-12);
    let inertia = match properties.inverse_inertia.try_inverse() {
        Some(inertia) if inertia.is_finite() => inertia,
        _ => DMat3::IDENTITY * properties.radius * properties.radius,
    };
    let inertia = Matrix::from_cols_array(&(inertia * (mass * scale * scale)).to_cols_array());
    MassProperties::with_inertia_matrix(to_rapier(offset * scale), mass, inertia)
}
