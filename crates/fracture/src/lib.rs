//! The model of a thing that breaks, after NVIDIA Blast. It knows nothing of particles, rules, graphs or files.
//!
//! | part | is | changes |
//! |---|---|---|
//! | [`Asset`] | the chunks, the bonds between them, and the anchors | never, so it is cached and shared |
//! | [`State`] | which bonds are intact, and the island of each chunk | by damage; a clone is a checkpoint |
//! | [`Damage`] | bonds to break and chunks to release | made by plain functions, such as [`Impact::damage`] and those of [`stress`] |
//! | [`Event`] | a bond broke, or an island split off | read by whatever moves the pieces |
//!
//! A column of four blocks is anchored at its foot, and hit between the second and the third:
//!
//! ```
//! use flinders_fracture::{Asset, ChunkId, Impact, Island, State};
//! use flinders_geom::primitives::cuboid;
//! use flinders_job::Context;
//! use glam::{DAffine3, DVec3};
//!
//! let context = Context::default();
//! let block = |level: u32| {
//!     let lift = DAffine3::from_translation(DVec3::Y * f64::from(level));
//!     cuboid(DVec3::ONE, 1).transformed(&lift)
//! };
//! let asset = Asset::of_meshes(&[block(0), block(1), block(2), block(3)], &context)?
//!     .bonded(None, &context)?
//!     .anchored(|chunk| chunk == ChunkId(0));
//! assert_eq!(asset.bonds().len(), 3);
//!
//! let mut state = State::new(&asset);
//! let impact = Impact {
//!     island: Island::Main,
//!     point: DVec3::new(0.0, 1.5, 0.0),
//!     impulse: 3000.0,
//!     strength: 2000.0,
//!     cluster_strength: 1.0,
//!     spread: 0.5,
//! };
//! let damage = impact.damage(&asset, &state);
//! state.apply(&asset, &damage);
//! state.split(&asset);
//!
//! // The lower two still stand. The upper two are one loose island, named after its first chunk.
//! let chunks = |island| state.chunks_of(island).collect::<Vec<_>>();
//! assert_eq!(chunks(Island::Main), [ChunkId(0), ChunkId(1)]);
//! assert_eq!(chunks(Island::Loose(ChunkId(2))), [ChunkId(2), ChunkId(3)]);
//! # Ok::<(), flinders_job::Error>(())
//! ```
//!
//! Chunks come from closed meshes, such as Shatter's pieces, or from [`cut`], which thickens patches of a surface.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

pub mod anchors;
mod asset;
mod body;
pub mod cut;
mod damage;
mod event;
mod floating;
mod impact;
mod island;
mod state;
pub mod stress;

pub use asset::{Anchor, AnchorId, Asset, Bond, BondId, ChunkId};
pub use body::{Bodies, Body, BodyProperties, Outside, Refined, SHEET_THICKNESS};
pub use damage::Damage;
pub use event::Event;
pub use floating::bonds_between_parts;
pub use impact::Impact;
pub use island::Island;
pub use state::State;
