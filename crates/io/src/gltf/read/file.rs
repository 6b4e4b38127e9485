//! An open glTF file: its document, and the bytes of its buffers.

use std::borrow::Cow;

use flinders_job::{Context, Error, Result, bail};

use super::schema::{Document, item};
use crate::scan;

pub(super) struct File<'a> {
    pub document: Document,
    pub buffers: Vec<Cow<'a, [u8]>>,
    /// The whole file, to which the offsets in errors refer.
    pub bytes: &'a [u8],
    /// The job that reads it.
    pub context: &'a Context,
}

/// The data of a buffer view.
pub(super) struct ViewData<'a> {
    pub bytes: &'a [u8],
    /// The bytes from one element to the next, or 0 if they are tightly packed.
    pub stride: usize,
}

impl File<'_> {
    pub fn view(&self, index: usize) -> Result<ViewData<'_>> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let buffer = item(&self.buffers, view.buffer, "buffer")?;
        let Some(bytes) = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length)) else {
            bail!("buffer view {index} runs past the end of its buffer");
        };
        Ok(ViewData { bytes, stride: view.byte_stride })
    }

    /// The bytes of the file and its buffers together. No honest count in the file is larger.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.buffers.iter().map(|buffer| buffer.len()).sum::<usize>()
    }

    /// Gives `error` the offset of `part`, if that lies in the file itself and not in another buffer.
    pub fn locate(&self, error: Error, part: &[u8]) -> Error {
        if self.bytes.as_ptr_range().contains(&part.as_ptr()) {
            error.at_offset(scan::offset(self.bytes, part))
        } else {
            error
        }
    }
}
