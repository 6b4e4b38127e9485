//! The parameter by which a file's axis that points up is named.

use flinders_graph::{Params, Type};
use flinders_mesh::Up;
use flinders_value::{Choice, choice};

pub(super) const UP: Type = Type::Choice(UpAxis::OPTIONS);

choice! {
    enum UpAxis {
        X = ("x", "X"),
        Y = ("y", "Y"),
        Z = ("z", "Z"),
    }
}

/// The value of a parameter of the type [`UP`], if it has one.
pub(super) fn up(params: &Params, key: &str) -> Option<Up> {
    Some(match params.optional_choice(key)? {
        UpAxis::X => Up::X,
        UpAxis::Y => Up::Y,
        UpAxis::Z => Up::Z,
    })
}
