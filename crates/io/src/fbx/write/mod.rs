//! Writes binary FBX 7.4: a flat list of objects, and a list of the connections between them.

mod animation;
mod clip;
mod document;
mod geometry;
mod keying;
mod material;
mod record;
mod rigged;
mod skin;
mod still;
mod units;

use flinders_mesh::{Space, Up};

pub(crate) use clip::write_clip;
pub(crate) use still::write_still;

/// Maya and Unreal count in centimetres, and Unity and Blender convert from those.
pub(crate) const DEFAULT_SPACE: Space = Space { unit: 0.01, up: Up::Y };
