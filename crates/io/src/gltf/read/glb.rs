//! Splits a GLB container into its chunks.

use flinders_job::text::grouped;
use flinders_job::{Error, Result};

use crate::gltf::codes::{
    BIN_CHUNK, CHUNK_HEADER_BYTES, GLB_HEADER_BYTES, GLB_MAGIC, GLB_VERSION, JSON_CHUNK,
};

pub(super) struct Chunks<'a> {
    pub json: &'a [u8],
    pub binary: Option<&'a [u8]>,
}

impl<'a> Chunks<'a> {
    /// The first chunk of each of the two known types.
    pub fn of(file: &'a [u8]) -> Result<Self> {
        let length = declared_length(file)?;
        let mut json = None;
        let mut binary = None;
        let mut start = GLB_HEADER_BYTES;
        while start + CHUNK_HEADER_BYTES <= length {
            let data_start = start + CHUNK_HEADER_BYTES;
            let end = data_start + word_at(file, start)? as usize;
            let Some(data) = file.get(data_start..end) else {
                return Err(truncated(file, &format!("the chunk at {start} runs past its end")));
            };
            let chunk_type = &file[start + 4..data_start];
            if chunk_type == JSON_CHUNK {
                json = json.or(Some(data));
            } else if chunk_type == BIN_CHUNK {
                binary = binary.or(Some(data));
            }
            start = end;
        }
        let json =
            json.ok_or_else(|| Error::new("the file has no JSON chunk").at_offset(GLB_HEADER_BYTES))?;
        Ok(Self { json, binary })
    }
}

/// Checks the header, and returns the length that it gives the file.
fn declared_length(file: &[u8]) -> Result<usize> {
    const VERSION_OFFSET: usize = 4;
    const LENGTH_OFFSET: usize = 8;
    // A file that ends inside the magic counts as truncated.
    if !file.starts_with(&GLB_MAGIC[..file.len().min(GLB_MAGIC.len())]) {
        return Err(Error::new("this is not a GLB file: it does not begin with `glTF`").at_offset(0));
    }
    let version = word_at(file, VERSION_OFFSET)?;
    let length = word_at(file, LENGTH_OFFSET)? as usize;
    if version != GLB_VERSION {
        let cause = format!("this is GLB version {version}; flinders reads version 2");
        return Err(Error::new(cause).at_offset(VERSION_OFFSET));
    }
    if length > file.len() {
        let detail =
            format!("it has {} of the {} bytes that it declares", grouped(file.len()), grouped(length));
        return Err(truncated(file, &detail));
    }
    Ok(length)
}

fn word_at(file: &[u8], offset: usize) -> Result<u32> {
    match file.get(offset..).and_then(|rest| rest.first_chunk()) {
        Some(&bytes) => Ok(u32::from_le_bytes(bytes)),
        None => Err(truncated(file, "it ends inside a header")),
    }
}

fn truncated(file: &[u8], detail: &str) -> Error {
    Error::new(format!("the file is truncated: {detail}")).at_offset(file.len())
}
