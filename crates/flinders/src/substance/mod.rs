//! Substances: what a thing is made of, as data. One sets the defaults of Shatter, and gives the pieces their materials.
//!
//! | job | file |
//! |---|---|
//! | the keys of a substance's file | `keys` |
//! | read those that a node names, from a user's file or from `data` | `library` |
//! | make their materials | `look`, `texture` |

pub(crate) mod keys;
mod library;
mod look;
mod texture;

pub(crate) use library::{SUBSTANCE, Substance, Substances};
pub(crate) use look::texture_size;
