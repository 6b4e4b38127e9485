//! What a collider belongs to. It is kept in the collider's `user_data`.

use flinders_fracture::ChunkId;
use rapier3d_f64::prelude::Collider;

use crate::ids::Id;

const PLANE: u128 = 0;
const PROP: u128 = 1;
const FIRST_PARTICLE: u128 = 2;
/// The upper half holds the number of a chunk, counted from 1.
const CHUNK_SHIFT: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tag {
    Plane,
    Prop,
    /// With the chunk that it stands for, if the particle collides as a compound.
    Particle(Id, Option<ChunkId>),
}

impl Tag {
    pub fn of(collider: &Collider) -> Self {
        match collider.user_data {
            PLANE => Self::Plane,
            PROP => Self::Prop,
            number => {
                let chunk = ((number >> CHUNK_SHIFT) as u32).checked_sub(1).map(ChunkId);
                Self::Particle(Id((number - FIRST_PARTICLE) as u32), chunk)
            }
        }
    }

    pub fn user_data(self) -> u128 {
        match self {
            Self::Plane => PLANE,
            Self::Prop => PROP,
            Self::Particle(id, chunk) => {
                FIRST_PARTICLE
                    + u128::from(id.0)
                    + (chunk.map_or(0, |chunk| u128::from(chunk.0) + 1) << CHUNK_SHIFT)
            }
        }
    }

    pub fn particle(self) -> Option<Id> {
        match self {
            Self::Particle(id, _) => Some(id),
            Self::Plane | Self::Prop => None,
        }
    }

    pub fn chunk(self) -> Option<ChunkId> {
        match self {
            Self::Particle(_, chunk) => chunk,
            Self::Plane | Self::Prop => None,
        }
    }
}
