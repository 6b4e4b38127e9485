//! PLY, in ASCII and both byte orders. A file is one part.
//!
//! The header declares elements, such as `vertex` and `face`, and the properties of each. The body holds a record for
//! each instance of each element.

mod attributes;
mod body;
mod columns;
mod header;
mod read;
mod table;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
