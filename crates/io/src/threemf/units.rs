//! The units of length that a 3MF file can state.

use flinders_mesh::{Space, Up};

/// That of a file that states no unit. Z is up in every file.
pub(crate) const DEFAULT_SPACE: Space = Space { unit: 1e-3, up: Up::Z };

/// The name of each unit, and its length in metres.
const UNITS: [(&str, f64); 6] = [
    ("micron", 1e-6),
    ("millimeter", 1e-3),
    ("centimeter", 1e-2),
    ("inch", 0.0254),
    ("foot", 0.3048),
    ("meter", 1.0),
];

/// The length in metres of the unit called `name`, in any letter case.
pub(super) fn length_of(name: &str) -> Option<f64> {
    let (_, length) = UNITS.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(length)
}

/// The name of the unit that is `length` metres long, within rounding.
pub(super) fn name_of(length: f64) -> Option<&'static str> {
    let (name, _) = UNITS.into_iter().find(|(_, known)| (known / length - 1.0).abs() < 1e-9)?;
    Some(name)
}
