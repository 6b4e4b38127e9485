//! Model files in and out: a module for each format, between [`import`] and [`Exporter`].
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod export;
mod format;
mod gltf;
pub mod images;
mod import;
mod leftovers;
mod obj;
mod pattern;
mod ply;
mod precision;
mod scan;
mod sites;
mod staging;
mod stl;
mod table;
mod textures;
mod vertices;

pub use export::{ExportOptions, Exporter, check_output};
pub use format::Format;
pub use gltf::Playback;
pub use import::{ImportOptions, Imported, Weld, import, read_file};
pub use pattern::{Pattern, safe_name};
pub use scan::{decode_name, decode_text};
pub use sites::read_sites;
pub use staging::{Staging, abandon_outputs};
pub use table::{write_birth_table, write_neighbour_table, write_piece_table};
pub use vertices::texture_uvs;
