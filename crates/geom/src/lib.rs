//! Geometry as plain functions of meshes: finding pieces, welding, cutting a surface into thick fragments, and
//! fusing, hollowing, shattering and slicing solids. Nothing here knows of nodes, time or files, and no result depends on the number of threads.
//!
//! A long step takes the job's `Context`. A routine that also serves small inputs has a second form, `try_name`, that
//! takes a [`Cancel`].
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod auto_edge;
mod binder;
mod cancel;
pub mod convex;
pub mod cut;
mod decimate;
mod edges;
mod equal;
pub mod fuse;
mod groups;
mod hollow;
pub mod mask;
mod mass;
pub mod measure;
mod nearest;
pub mod noise;
mod normals;
pub mod pieces;
pub mod primitives;
mod rays;
mod section;
mod sets;
pub mod shatter;
pub mod shell;
pub mod slice;
pub mod solid;
pub mod solidify;
mod tessellate;
mod triangulate;
mod walls;
pub mod weld;

pub use auto_edge::auto_edge;
pub use binder::Binder;
pub use cancel::{Cancel, Never};
pub use decimate::decimated;
pub use edges::EdgeCounts;
pub use equal::{
    Classes, first_by_key, first_equal, hash_of, number_firsts, try_first_by_key, try_first_equal,
};
pub use groups::Groups;
pub use mass::Mass;
pub use normals::{smooth_normals, try_smooth_normals};
pub use rays::Rays;
pub use section::Section;
pub use sets::Sets;
pub use tessellate::{TessellateMethod, TessellateOn, Tessellation};
pub use triangulate::{each_triangle, triangle_points, triangulate, try_triangulate};
