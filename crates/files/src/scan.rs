//! Splits text files into lines, words and numbers, whatever their line endings, encoding and spacing.
//!
//! The text stays bytes, and each line or word is a slice of it. So an error can be pointed at its line afterwards.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use flinders_job::{Error, Result, bail};

/// The text as bytes in which ASCII is itself: without a byte order mark, and as UTF-8 if it was UTF-16.
///
/// Any other bytes are left as they are, since a binary body may follow a text header.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked_encoding(bytes), 0));
    let text = &bytes[mark_length..];
    if encoding == UTF_8 || !cfg!(feature = "decoders") {
        return Cow::Borrowed(text);
    }
    // A stray last byte, such as a line feed that a script appended, would become a character that no reader takes.
    let whole_units = &text[..text.len() - text.len() % 2];
    let (decoded, _had_errors) = encoding.decode_without_bom_handling(whole_units);
    Cow::Owned(decoded.into_owned().into_bytes())
}

/// `encoding_rs` knows UTF-16 only by its mark, but `iconv` and some Windows programs write none. Every format here
/// begins with ASCII, of which each second byte is then zero.
fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=127, 0, 1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, 0, 1..=127, ..] => UTF_16BE,
        _ => UTF_8,
    }
}

/// The bytes as UTF-8 if they are valid, or else as Latin-1, which any bytes are.
pub fn decode_name(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) => text.to_owned(),
        Err(_) => encoding_rs::mem::decode_latin1(bytes).into_owned(),
    }
}

/// The start of a word, short enough to quote in a message.
pub fn excerpt(word: &[u8]) -> String {
    decode_name(&word[..word.len().min(EXCERPT_LENGTH)])
}

const EXCERPT_LENGTH: usize = 40;

/// The lines of `text`. A CRLF counts as two endings, with an empty line between them; every reader skips those.
pub fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]);
    ends.map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line
    })
}

/// `text` in runs of whole lines, for threads to share.
pub fn chunks(mut text: &[u8]) -> Vec<&[u8]> {
    const LEAST_SIZE: usize = 256 << 10;
    let mut chunks = Vec::new();
    while let Some(line_end) = text.get(LEAST_SIZE..).and_then(|rest| memchr::memchr2(b'\n', b'\r', rest)) {
        let (chunk, rest) = text.split_at(LEAST_SIZE + line_end + 1);
        chunks.push(chunk);
        text = rest;
    }
    chunks.push(text);
    chunks
}

/// An iterator over the words of a line.
#[derive(Clone)]
pub struct Words<'a> {
    unread: &'a [u8],
}

/// Blanks include the NULs and Ctrl-Zs with which some programs end a file.
#[inline]
fn is_blank(byte: u8) -> bool {
    byte <= b' '
}

impl<'a> Words<'a> {
    pub fn new(line: &'a [u8]) -> Self {
        Self { unread: line }
    }

    /// What is left of the line, trimmed.
    pub fn rest(&self) -> &'a [u8] {
        let end = self.unread.iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1);
        self.unread[..end].trim_ascii_start()
    }

    /// The words before a `#` comment.
    pub fn uncommented(self) -> Self {
        let end = memchr::memchr(b'#', self.unread).unwrap_or(self.unread.len());
        Self::new(&self.unread[..end])
    }

    /// What is left of the line, as a name. A `#` is part of the name, unless it stands between blanks.
    pub fn name(&self) -> String {
        let starts_comment =
            |window: &[u8]| matches!(*window, [before, b'#', after] if is_blank(before) && is_blank(after));
        let end = self.unread.windows(3).position(starts_comment).unwrap_or(self.unread.len());
        decode_name(Self::new(&self.unread[..end]).rest())
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let start = self.unread.iter().position(|&byte| !is_blank(byte))?;
        let from_word = &self.unread[start..];
        let length = from_word.iter().position(|&byte| is_blank(byte)).unwrap_or(from_word.len());
        let (word, unread) = from_word.split_at(length);
        self.unread = unread;
        Some(word)
    }
}

/// A number, which may be NaN or infinite. A decimal comma is read as a point.
#[inline]
pub fn number(word: &[u8]) -> Result<f64> {
    fast_float2::parse(word).or_else(|_| unusual_number(word))
}

#[cold]
fn unusual_number(word: &[u8]) -> Result<f64> {
    /// As Microsoft's C library prints numbers that are not finite.
    const NOT_FINITE: [&str; 4] = ["#ind", "#qnan", "#inf", "nan("];
    let text = decode_name(word);
    let lower_case = text.to_lowercase();
    if NOT_FINITE.iter().any(|mark| lower_case.contains(mark)) {
        return Ok(f64::NAN);
    }
    // A comma at the end is no decimal point, but parts the number from the next.
    if !text.ends_with(',')
        && let Ok(number) = text.replacen(',', ".", 1).parse()
    {
        return Ok(number);
    }
    let quoted: String = text.chars().take(EXCERPT_LENGTH).collect();
    let hint = if text.contains(',') { ": put blanks between numbers, not commas" } else { "" };
    bail!("`{quoted}` is not a number{hint}")
}

/// A number that is finite even as a 32-bit float.
#[inline]
pub fn finite_number(word: &[u8]) -> Result<f64> {
    let value = number(word)?;
    if value.abs() <= f64::from(f32::MAX) {
        return Ok(value);
    }
    bail!("`{}` is not a finite number (NaN, infinite or too large)", decode_name(word))
}

/// Points `error` at the line that holds `part`, which is a slice of `text`.
pub fn locate(error: Error, text: &[u8], part: &[u8]) -> Error {
    error.at_line(text, offset(text, part))
}

/// Where `part`, which is a slice of `text`, starts in it.
pub fn offset(text: &[u8], part: &[u8]) -> usize {
    part.as_ptr() as usize - text.as_ptr() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_is_read_without_a_mark_and_with_a_stray_last_byte() {
        let text = "o Café 🜁\n";
        for unit_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let mut bytes: Vec<u8> = text.encode_utf16().flat_map(unit_bytes).collect();
            assert_eq!(decode_text(&bytes), text.as_bytes());
            bytes.push(b'\n');
            assert_eq!(decode_text(&bytes), text.as_bytes());
        }
    }

    #[test]
    fn bytes_that_are_no_utf8_pass_through_and_a_name_of_them_is_latin1() {
        assert_eq!(decode_text(b"\xef\xbb\xbfply\n\xff\x80"), &b"ply\n\xff\x80"[..]);
        assert_eq!(decode_name(b"Caf\xe9"), "Café");
    }
}
