//! Names and values in the syntax of USD text.

use std::collections::BTreeSet;
use std::fmt::{Display, Write as _};

use flinders_job::{Context, Result};
use glam::{DAffine3, DMat4, DQuat, DVec3};

/// `name` as a valid identifier: ASCII letters, digits and underscores, with no digit first.
pub(super) fn identifier(name: &str) -> String {
    const MAX_LENGTH: usize = 100;
    let letters = name.chars().take(MAX_LENGTH);
    let valid: String =
        letters.map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect();
    if valid.starts_with(|first: char| !first.is_ascii_digit()) { valid } else { format!("_{valid}") }
}

/// The names of the children of one prim, which must differ.
#[derive(Default)]
pub(super) struct SiblingNames {
    taken: BTreeSet<String>,
}

impl SiblingNames {
    /// Takes the identifier for `name`, with a number after it if a sibling has it already.
    pub fn claim(&mut self, name: &str) -> String {
        let stem = identifier(name);
        let mut candidate = stem.clone();
        // Counting from the number of siblings nearly always finds a free name at once.
        let mut number = self.taken.len();
        while self.taken.contains(&candidate) {
            candidate = format!("{stem}_{number}");
            number += 1;
        }
        self.taken.insert(candidate.clone());
        candidate
    }
}

/// A number in single precision.
pub(super) fn float(value: f64) -> String {
    // USD spells NaN in lower case.
    ryu::Buffer::new().format(value as f32).to_lowercase()
}

/// Numbers in single precision, in brackets unless there is only one.
pub(super) fn floats(values: &[f64]) -> String {
    if let [only] = values {
        return float(*only);
    }
    let words: Vec<String> = values.iter().copied().map(float).collect();
    format!("({})", words.join(", "))
}

pub(super) fn double3(vector: DVec3) -> String {
    format!("({:?}, {:?}, {:?})", vector.x, vector.y, vector.z)
}

/// USD multiplies row vectors, so our columns are its rows.
pub(super) fn matrix4d(matrix: DAffine3) -> String {
    let rows =
        DMat4::from(matrix).to_cols_array_2d().map(|[x, y, z, w]| format!("({x:?}, {y:?}, {z:?}, {w:?})"));
    format!("({})", rows.join(", "))
}

/// A quaternion in single precision, with its real part first.
pub(super) fn quatf(rotation: DQuat) -> String {
    let [x, y, z, w] = rotation.to_array();
    floats(&[w, x, y, z])
}

pub(super) fn array<T: Display>(items: impl IntoIterator<Item = T>, context: &Context) -> Result<String> {
    let mut text = String::from("[");
    for (index, item) in items.into_iter().enumerate() {
        context.check_at(index)?;
        let separator = if index == 0 { "" } else { ", " };
        _ = write!(text, "{separator}{item}");
    }
    Ok(text + "]")
}

/// Appends a formatted line to a `String`, which can't fail.
macro_rules! line_to {
    ($text:expr, $($format:tt)*) => {{
        use std::fmt::Write as _;
        _ = writeln!($text, $($format)*);
    }};
}
pub(super) use line_to;
