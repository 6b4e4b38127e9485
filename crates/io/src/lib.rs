//! Model files in and out: a module for each format, between [`import`] and [`Exporter`].
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod archive;
mod cancellable;
mod export;
mod extras;
mod fbx;
mod files;
mod format;
mod gltf;
pub mod images;
mod import;
mod leftovers;
mod obj;
mod objects;
mod parallel;
mod pattern;
mod playback;
mod ply;
mod precision;
mod reading;
mod scan;
mod scene;
mod sites;
mod staging;
mod stl;
mod table;
mod textures;
mod threemf;
mod track;
mod usd;
mod vat;
mod vertices;

pub use export::{ExportOptions, Exporter, Layout, check_output};
pub use extras::{Colliders, Engine};
pub use files::{Stamp, folder_of, make_folder, read_file, read_text, temporary_in, write_file};
pub use format::Format;
pub use import::{Imported, import};
pub use pattern::{Pattern, safe_name};
pub use playback::Playback;
pub use reading::{ImportOptions, Weld};
pub use scan::{decode_name, decode_text};
pub use sites::read_sites;
pub use staging::{STANDARD, Staging, abandon_outputs};
pub use table::{write_birth_table, write_neighbour_table, write_piece_table};
pub use vertices::texture_uvs;
