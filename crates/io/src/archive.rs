//! ZIP archives, as 3MF and USDZ files are.

use std::io::{Cursor, Read};

use flinders_job::{Error, Limits, Result};
use zip::ZipArchive;

pub(crate) struct Archive<'a>(ZipArchive<Cursor<&'a [u8]>>);

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("its archive is damaged or truncated: {cause}"))
}

impl<'a> Archive<'a> {
    /// Refuses one that says it would unpack past the limit. No file gives more than it says.
    pub fn open(bytes: &'a [u8], limits: &Limits) -> Result<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let sizes = (0..zip.len()).map(|at| zip.by_index_raw(at).map(|file| file.size()).map_err(damaged));
        limits.check_unpacked(
            sizes.collect::<Result<Vec<u64>>>()?.into_iter().fold(0, u64::saturating_add) as usize,
        )?;
        Ok(Self(zip))
    }

    pub fn names(&self) -> Vec<String> {
        self.0.file_names().map(str::to_owned).collect()
    }

    /// Names are found in any letter case, with or without escapes and a leading slash.
    pub fn stream(&mut self, name: &str) -> Result<impl Read> {
        let plain = |name: &str| {
            percent_encoding::percent_decode_str(name)
                .decode_utf8_lossy()
                .replace('\\', "/")
                .trim_start_matches('/')
                .to_lowercase()
        };
        let found = self
            .0
            .index_for_name(name)
            .or_else(|| self.0.file_names().position(|own| plain(own) == plain(name)));
        let file = self
            .0
            .by_index(found.ok_or_else(|| Error::new(format!("its archive has no `{name}`")))?)
            .map_err(damaged)?;
        // One byte more, so that the checksum at its end is reached.
        let size = file.size().saturating_add(1);
        Ok(file.take(size))
    }

    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.stream(name)?.read_to_end(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }
}
