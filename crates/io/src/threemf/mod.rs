//! 3MF, with its production and material extensions. Each placement of a mesh object is a part.

mod parse;
mod read;
mod write;

use flinders_mesh::{Space, Up};
pub(crate) use read::read;
pub(crate) use write::write;

const UNITS: [(&str, f64); 6] = [
    ("micron", 1e-6),
    ("millimeter", 1e-3),
    ("centimeter", 1e-2),
    ("inch", 0.0254),
    ("foot", 0.3048),
    ("meter", 1.0),
];
/// That of a file that says nothing else.
pub(crate) const SPACE: Space = Space { unit: 1e-3, up: Up::Z };
