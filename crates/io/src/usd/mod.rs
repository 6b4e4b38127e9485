//! USD as text, binary or package, through `openusd`. Each mesh prim is a part, once for each instance.

mod audit;
mod binary;
mod geometry;
mod layers;
mod material;
mod paths;
mod read;
mod text;
mod values;
mod write;

pub(crate) use read::read;
pub(crate) use write::{write_clip, write_still};

/// What `openusd` says, with its causes.
fn fault(error: impl std::fmt::Display) -> flinders_job::Error {
    flinders_job::Error::new(format!("this is not valid USD: {error:#}"))
}

/// A whole number of the binary format, whose least byte comes first.
fn little_endian(bytes: &[u8]) -> usize {
    bytes.iter().rfold(0, |number, &byte| number << 8 | usize::from(byte))
}
