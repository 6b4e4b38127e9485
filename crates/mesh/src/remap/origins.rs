//! How an algorithm says where the points, corners and faces of a new mesh came from.

use glam::DVec4;

use crate::attribute::{Attribute, Meaning};
use crate::values::Values;

/// A weighted mix of up to three old elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    pub from: [u32; 3],
    pub weights: [f64; 3],
}

impl Blend {
    /// The old element with the greatest weight, or the first of those that tie.
    pub fn heaviest(&self) -> u32 {
        let [first, second, third] = self.weights;
        if first >= second && first >= third {
            self.from[0]
        } else if second >= third {
            self.from[1]
        } else {
            self.from[2]
        }
    }

    /// The value of `attribute` here. Whole numbers and a tangent's handedness can't be mixed, so they are those of
    /// the heaviest element.
    pub(super) fn interpolate(&self, attribute: &Attribute) -> DVec4 {
        let of_heaviest = || attribute.get(self.heaviest() as usize);
        if matches!(attribute.values, Values::Int(_)) {
            return of_heaviest();
        }
        let mixed: DVec4 = (0..3).map(|k| attribute.get(self.from[k] as usize) * self.weights[k]).sum();
        match attribute.meaning {
            Meaning::Normal | Meaning::Tangent => {
                mixed.truncate().normalize_or_zero().extend(of_heaviest().w)
            }
            Meaning::Plain | Meaning::Uv | Meaning::Color | Meaning::Category => mixed,
        }
    }
}

/// Where the new elements of one domain came from.
#[derive(Clone, Debug, Default)]
pub enum Origins {
    /// They are the old ones.
    #[default]
    Kept,
    /// Each is a copy of the old one with this index.
    Gathered(Vec<u32>),
    /// As `Gathered`, but with `n` old elements, the index `n + i` stands for blend `i`.
    Weighted(Vec<u32>, Vec<Blend>),
}

impl Origins {
    /// The origin of each new element, unless the old ones are kept.
    pub(super) fn indices(&self) -> Option<&[u32]> {
        match self {
            Self::Kept => None,
            Self::Gathered(indices) | Self::Weighted(indices, _) => Some(indices),
        }
    }

    pub(super) fn blends(&self) -> &[Blend] {
        match self {
            Self::Kept | Self::Gathered(_) => &[],
            Self::Weighted(_, blends) => blends,
        }
    }
}

/// What a new face is to the face that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// All or some of that face.
    Outside,
    /// All or some of that face, wound the other way, as on the back of a fragment.
    Reversed,
    /// That face, wound the other way to agree with its neighbours. Its normals may have been right already.
    Turned,
    /// A side wall that goes down from one of its edges.
    Edge,
    /// A face across the inside of the solid that it bounds.
    Cut,
}
