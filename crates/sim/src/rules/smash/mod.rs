//! Smash: stages one hit on a structure, and works out how hard it must be.
//!
//! The hit is tried on the structure beforehand, until it breaks the share of the bonds that `power` asks for. Speeds go
//! with that of a fall through the model's size, so a cup and a castle make the same shot, each at its own pace.
//!
//! | job | file |
//! |---|---|
//! | the order of work, and the air that keeps debris near | `rule` |
//! | the structure as the rule sees it, and the trials | `target` |
//! | the hits | `drop`, `projectile`, `charge` |

mod charge;
mod drop;
mod projectile;
mod rule;
mod settings;
mod target;

pub use settings::{Smash, SmashBy};
