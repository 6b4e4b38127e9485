//! The mesh: polygons, the attributes and selections on them, and the one [`Remap`] that carries those through
//! any change of topology. A [`Clip`] is a mesh in motion. This crate knows nothing of algorithms or files.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod attribute;
mod bounds;
mod clip;
mod footage;
mod material;
pub mod math;
mod merge;
mod mesh;
mod object;
mod pose;
mod remap;
mod scratch;
mod selection;
mod space;
mod topology;
mod transform;
mod validate;

pub use attribute::{Attribute, Domain, Meaning, Values, names};
pub use bounds::Bounds;
pub use clip::{Actor, Assembly, Birth, Clip, Frame, Shape, Shapes, Standing, Story};
pub use footage::{Filmed, Footage, Instance, Viewer};
pub use material::{Alpha, Image, ImageFormat, Map, Material, Native, NativeTexture, Slot, Wrap};
pub use mesh::Mesh;
pub use object::{Animation, Beam, Light, Mover, Object};
pub use pose::Pose;
pub use remap::{Blend, Origins, Remap, Role};
pub use selection::{FaceSet, Selection, Selections};
pub use space::{Space, Up};
pub use topology::Topology;

/// No element: a missing neighbour, or a label that is not set yet.
pub const NONE: u32 = u32::MAX;

/// The least number of light items that is worth handing to another thread. Floating-point sums use it as
/// their fixed chunk, so that they do not depend on the number of threads.
pub const CHUNK: usize = 4096;

/// `item(i)` for each `i` below `count`, computed in parallel.
pub fn tabulate<T: Send>(count: usize, item: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    use rayon::prelude::*;
    if count <= CHUNK {
        return (0..count).map(item).collect();
    }
    (0..count).into_par_iter().with_min_len(CHUNK / 4).map(item).collect()
}

/// `work` on each fixed chunk of `0..count`, in parallel, with the results in order.
pub fn by_chunks<T: Send>(count: usize, work: impl Fn(std::ops::Range<usize>) -> T + Sync + Send) -> Vec<T> {
    use rayon::prelude::*;
    if count <= CHUNK {
        return vec![work(0..count)];
    }
    let chunks = (0..count.div_ceil(CHUNK)).into_par_iter();
    chunks.map(|chunk| work(chunk * CHUNK..count.min((chunk + 1) * CHUNK))).collect()
}

/// The indices below `count` for which `keep` holds, in order.
pub fn indices_where(count: usize, keep: impl Fn(usize) -> bool + Sync + Send) -> Vec<u32> {
    by_chunks(count, |range| range.filter(|&i| keep(i)).map(|i| i as u32).collect::<Vec<_>>()).concat()
}
