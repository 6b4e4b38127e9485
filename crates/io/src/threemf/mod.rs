//! 3MF, with its production and materials extensions: a ZIP archive of XML model files and textures. Each placement of
//! a mesh object is a part.

mod attributes;
mod corners;
mod model;
mod package;
mod paint;
mod parse;
mod project;
mod read;
mod units;
mod write;

pub(crate) use read::read;
pub(crate) use units::DEFAULT_SPACE;
pub(crate) use write::write;
