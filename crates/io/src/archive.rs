//! Reads ZIP archives, as 3MF and USDZ files are.

use std::io::{Cursor, Read};

use flinders_job::{Context, Error, Limits, Result};
use zip::ZipArchive;

use crate::files::read_in_blocks;

pub(crate) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
}

impl<'a> Archive<'a> {
    /// Refuses an archive whose declared sizes add up to more than the limit. That bounds the memory, because
    /// [`stream`](Self::stream) stops each file at its declared size.
    pub fn open(bytes: &'a [u8], limits: &Limits) -> Result<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut unpacked_size = 0u64;
        for index in 0..zip.len() {
            let file = zip.by_index_raw(index).map_err(damaged)?;
            unpacked_size = unpacked_size.saturating_add(file.size());
        }
        limits.check_unpacked(unpacked_size as usize)?;
        Ok(Self { zip })
    }

    pub fn names(&self) -> Vec<String> {
        self.zip.file_names().map(str::to_owned).collect()
    }

    /// Unpacks a file as it is read. Its name is found in any letter case, with or without percent escapes and a
    /// leading slash.
    pub fn stream(&mut self, name: &str) -> Result<impl Read> {
        let index = self.index_of(name).ok_or_else(|| Error::new(format!("its archive has no `{name}`")))?;
        let file = self.zip.by_index(index).map_err(damaged)?;
        // The checksum is only verified by a read at the end of the file, so one byte more is allowed.
        let size = file.size().saturating_add(1);
        Ok(file.take(size))
    }

    /// [`read_with`](Self::read_with), for a caller that can't be cancelled.
    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        self.read_with(name, &Context::default())
    }

    /// Unpacks a whole file.
    pub fn read_with(&mut self, name: &str, context: &Context) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        read_in_blocks(self.stream(name)?, &mut bytes, context, damaged)?;
        Ok(bytes)
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.zip.index_for_name(name).or_else(|| {
            let wanted = normalised(name);
            self.zip.file_names().position(|candidate| normalised(candidate) == wanted)
        })
    }
}

fn normalised(name: &str) -> String {
    let unescaped = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    unescaped.replace('\\', "/").trim_start_matches('/').to_lowercase()
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("its archive is damaged or truncated: {cause}"))
}
