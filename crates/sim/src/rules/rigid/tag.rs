//! What a collider belongs to. It is kept in the collider's `user_data`.

use rapier3d_f64::prelude::Collider;

use crate::ids::Id;

const PLANE: u128 = 0;
const PROP: u128 = 1;
const FIRST_PARTICLE: u128 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tag {
    Plane,
    Prop,
    Particle(Id),
}

impl Tag {
    pub fn of(collider: &Collider) -> Self {
        match collider.user_data {
            PLANE => Self::Plane,
            PROP => Self::Prop,
            number => Self::Particle(Id((number - FIRST_PARTICLE) as u32)),
        }
    }

    pub fn user_data(self) -> u128 {
        match self {
            Self::Plane => PLANE,
            Self::Prop => PROP,
            Self::Particle(id) => FIRST_PARTICLE + u128::from(id.0),
        }
    }

    pub fn particle(self) -> Option<Id> {
        match self {
            Self::Particle(id) => Some(id),
            Self::Plane | Self::Prop => None,
        }
    }
}
