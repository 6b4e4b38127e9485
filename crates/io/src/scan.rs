//! Text as people have it: any line ending, encoding and spacing. Errors point at their line.

use std::borrow::Cow;

use flinders_job::{Error, Result};
use rayon::prelude::*;

/// The text as bytes in which ASCII is itself: without a byte order mark, and as UTF-8 if it was UTF-16.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (rest, unit): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => return Cow::Borrowed(rest),
        [0xff, 0xfe, rest @ ..] => (rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => (rest, u16::from_be_bytes),
        [1..=127, 0, 1..=127, 0, ..] => (bytes, u16::from_le_bytes),
        [0, 1..=127, 0, 1..=127, ..] => (bytes, u16::from_be_bytes),
        _ => return Cow::Borrowed(bytes),
    };
    let units = rest.as_chunks().0.iter().map(|pair| unit(*pair));
    Cow::Owned(char::decode_utf16(units).map(|c| c.unwrap_or('\u{fffd}')).collect::<String>().into_bytes())
}

/// UTF-8, or else Latin-1.
pub fn decode_name(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(|&byte| char::from(byte)).collect(), str::to_owned)
}

/// The lines of `text`. A CRLF gives an empty line more, which no reader minds.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// `text` in runs of whole lines, for threads to share.
pub(crate) fn chunks(mut text: &[u8]) -> Vec<&[u8]> {
    const SIZE: usize = 1 << 18;
    let mut chunks = Vec::new();
    while let Some(end) = text.get(SIZE..).and_then(|rest| memchr::memchr2(b'\n', b'\r', rest)) {
        let chunk;
        (chunk, text) = text.split_at(SIZE + end + 1);
        chunks.push(chunk);
    }
    chunks.push(text);
    chunks
}

/// `parse` on each item in parallel. Of several errors, the first in order is the one returned.
pub(crate) fn in_parallel<I: Sync, T: Send>(
    items: &[I],
    parse: impl Fn(&I) -> Result<T> + Sync + Send,
) -> Result<Vec<T>> {
    items.par_iter().map(parse).collect::<Vec<_>>().into_iter().collect()
}

/// The words of a line.
#[derive(Clone)]
pub(crate) struct Words<'a>(&'a [u8]);

/// Blanks include the NULs and Ctrl-Zs with which some programs end a file.
#[inline]
fn is_blank(byte: u8) -> bool {
    byte <= b' '
}

impl<'a> Words<'a> {
    pub fn new(line: &'a [u8]) -> Self {
        Self(line)
    }

    /// What is left of the line, trimmed.
    pub fn rest(&self) -> &'a [u8] {
        let end = self.0.iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1);
        self.0[..end].trim_ascii_start()
    }

    /// The words before a `#` comment.
    pub fn uncommented(self) -> Self {
        Self(memchr::memchr(b'#', self.0).map_or(self.0, |hash| &self.0[..hash]))
    }

    /// What is left of the line as a name. A `#` is part of it, unless it stands alone as a comment's does.
    pub fn name(&self) -> String {
        let comment =
            self.0.windows(3).position(|three| is_blank(three[0]) && three[1] == b'#' && is_blank(three[2]));
        decode_name(Self(&self.0[..comment.unwrap_or(self.0.len())]).rest())
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = &self.0[self.0.iter().position(|&byte| !is_blank(byte))?..];
        let word;
        (word, self.0) = rest.split_at(rest.iter().position(|&byte| is_blank(byte)).unwrap_or(rest.len()));
        Some(word)
    }
}

/// A number, which may be NaN or infinite. A decimal comma is read as a point.
#[inline]
pub(crate) fn number(word: &[u8]) -> Result<f64> {
    fast_float2::parse(word).or_else(|_| unusual_number(word))
}

#[cold]
fn unusual_number(word: &[u8]) -> Result<f64> {
    let text = decode_name(word);
    let lower = text.to_lowercase();
    // As Microsoft's C library prints them.
    if ["#ind", "#qnan", "#inf", "nan("].iter().any(|mark| lower.contains(mark)) {
        return Ok(f64::NAN);
    }
    let decimal = (!text.ends_with(',')).then(|| text.replacen(',', ".", 1).parse().ok()).flatten();
    let hint = if text.contains(',') { ": put blanks between numbers, not commas" } else { "" };
    decimal.ok_or_else(|| {
        Error::new(format!("`{}` is not a number{hint}", text.chars().take(40).collect::<String>()))
    })
}

#[inline]
pub(crate) fn finite_number(word: &[u8]) -> Result<f64> {
    match number(word)? {
        value if value.abs() <= f64::from(f32::MAX) => Ok(value),
        _ => Err(Error::new(format!(
            "`{}` is not a finite number (NaN, infinite or too large)",
            decode_name(word)
        ))),
    }
}

/// Points `error` at `part`, which is a slice of `text`.
pub(crate) fn blame(error: Error, text: &[u8], part: &[u8]) -> Error {
    error.at_line(text, offset(text, part))
}

pub(crate) fn offset(text: &[u8], part: &[u8]) -> usize {
    part.as_ptr() as usize - text.as_ptr() as usize
}
