//! Files of any kind: stamps of inputs, staged outputs, text, images and lists of points. It knows no format of models,
//! so that graphs can be cooked without those.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

pub mod disk;
pub mod images;
pub mod pattern;
pub mod scan;
pub mod sites;
pub mod staging;

pub use disk::{STANDARD, Stamp, folder_of, read_file, read_text};
pub use sites::read_sites;
pub use staging::Staging;
