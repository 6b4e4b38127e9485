//! Model files in and out: a module for each format, between [`import`] and [`Exporter`].
//!
//! `import` and `export` choose the format's module and do what all formats have in common. The modules know neither:
//! a reader works with `reading::Reading`, and a writer with the state in `exporter`.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod adapters;
mod alembic;
mod archive;
mod cancellable;
mod detect;
mod export;
mod exporter;
mod extras;
mod fbx;
mod format;
mod gltf;
mod import;
mod leftovers;
mod obj;
mod objects;
mod parallel;
mod playback;
mod ply;
mod polygon_lists;
mod precision;
mod reading;
mod rigging;
mod scene;
mod stl;
mod table;
mod textures;
mod threemf;
mod track;
mod usd;
mod vat;
mod vertices;

#[cfg(test)]
mod cancellation_tests;

use flinders_files::{disk as files, pattern, scan, sites, staging};

pub use export::check_output;
pub use exporter::{ExportOptions, Exporter, Layout, Names};
pub use extras::{Colliders, Engine};
pub use files::{
    STANDARD, Stamp, folder_of, make_folder, read_file, read_file_with, read_text, temporary_in,
};
pub use flinders_files::images;
pub use format::Format;
pub use import::{Imported, import};
pub use pattern::{Pattern, safe_name};
pub use playback::{Playback, rig_clip};
pub use reading::{ClipChoice, ImportOptions, Weld};
pub use scan::{decode_name, decode_text};
pub use sites::{read_sites, read_sites_with};
pub use staging::{Staging, abandon_outputs, write_file};
pub use table::{write_birth_table, write_neighbour_table, write_piece_table};
pub use vertices::texture_uvs;
