//! What every step of a job shares, whatever it works on: its [`Context`], and the [`Error`] that it can end in.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod cache;
mod context;
mod error;
mod guard;
mod key;
mod limits;
mod lock;
mod note;
mod path_policy;
mod progress;
pub mod testing;
pub mod text;

pub use cache::Cache;
pub use context::Context;
pub use error::{Error, Result};
pub use guard::{guarded, silence_guarded_panics};
pub use key::Key;
pub use limits::Limits;
pub use lock::locked;
pub use note::{Note, Notes};
pub use path_policy::PathPolicy;
pub use progress::{Progress, Silent};
