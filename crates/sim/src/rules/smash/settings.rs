//! The parameters of Smash.

use flinders_value::choice;

use crate::Input;

choice! {
    /// What breaks the model.
    pub enum SmashBy {
        Drop = ("drop", "Drop"),
        Ball = ("ball", "Ball"),
        Bullet = ("bullet", "Bullet"),
        Blast = ("blast", "Blast"),
        Weight = ("weight", "Weight"),
    }
}

/// Each is read once, when the hit is planned. Those that are missing are worked out from the model.
pub struct Smash {
    /// A [`SmashBy`].
    pub by: Input,
    pub power: Input,
    pub at: Option<Input>,
    pub direction: Option<Input>,
    /// Of a drop.
    pub height: Option<Input>,
    /// The radius within which pieces are blown out.
    pub knock_out: Input,
    /// The seconds from the planning to the hit.
    pub delay: Input,
    /// About how far debris flies. Without it, as far as it may.
    pub throw: Option<Input>,
    pub shows_projectile: Input,
    /// The group that a projectile joins.
    pub group: String,
}
