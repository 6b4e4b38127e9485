//! The pieces of a mesh: finding and numbering them, finding which touch, and moving them apart.

pub(crate) mod cavity;
mod contacts;
mod explode;
mod facets;
mod find;
mod label;
mod naming;
pub(crate) mod number;
#[cfg(test)]
mod tests;
pub(crate) mod touching;

pub use contacts::{Contact, contacts, covering_pieces};
pub use explode::{ExplodeMode, ExplodeSettings, Explosion};
pub use find::{By, piece_labels};
pub use label::{Components, connected_labels};
pub use naming::names_from_parts;
pub use number::Pieces;
