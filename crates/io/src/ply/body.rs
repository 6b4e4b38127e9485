//! Random access to the values of a PLY body, whatever its encoding.
//!
//! A body is a run of cells. In a binary one a cell is a byte, and a value takes several. An ASCII body is first parsed
//! into a list of numbers, each of which is a cell.

use flinders_job::{Context, Error, Result};

use super::header::{Encoding, Header, Scalar};
use crate::parallel::parse_in_parallel;
use crate::scan::{self, Words};

pub(super) struct Body<'a> {
    file: &'a [u8],
    /// The offset of the body in the file.
    start: usize,
    encoding: Encoding,
    /// Empty unless it is ASCII.
    numbers: Vec<f64>,
}

impl<'a> Body<'a> {
    pub fn new(file: &'a [u8], header: &Header, context: &Context) -> Result<Self> {
        let mut body =
            Self { file, start: header.body_start, encoding: header.encoding, numbers: Vec::new() };
        if body.is_ascii() {
            let parse = |word| scan::number(word).map_err(|error| scan::locate(error, file, word));
            let chunks = parse_in_parallel(&scan::chunks(body.bytes()), context, |lines| {
                value_words(lines).map(parse).collect::<Result<Vec<f64>>>()
            })?;
            body.numbers.reserve_exact(chunks.iter().map(Vec::len).sum());
            for numbers in &chunks {
                context.check()?;
                body.numbers.extend_from_slice(numbers);
            }
        }
        Ok(body)
    }

    #[inline]
    pub fn cell_count(&self) -> usize {
        if self.is_ascii() { self.numbers.len() } else { self.file.len() - self.start }
    }

    /// How many cells one value takes.
    #[inline]
    pub fn size(&self, scalar: Scalar) -> usize {
        if self.is_ascii() { 1 } else { scalar.size() }
    }

    /// The value that starts at `cell`. A double holds any of PLY's types exactly.
    #[inline]
    pub fn value(&self, cell: usize, scalar: Scalar) -> f64 {
        if self.is_ascii() {
            return self.numbers[cell];
        }
        match scalar {
            Scalar::I8 => i8::from_le_bytes(self.little_endian(cell)).into(),
            Scalar::U8 => u8::from_le_bytes(self.little_endian(cell)).into(),
            Scalar::I16 => i16::from_le_bytes(self.little_endian(cell)).into(),
            Scalar::U16 => u16::from_le_bytes(self.little_endian(cell)).into(),
            Scalar::I32 => i32::from_le_bytes(self.little_endian(cell)).into(),
            Scalar::U32 => u32::from_le_bytes(self.little_endian(cell)).into(),
            Scalar::F32 => f32::from_le_bytes(self.little_endian(cell)).into(),
            Scalar::F64 => f64::from_le_bytes(self.little_endian(cell)),
        }
    }

    /// The cells themselves, if they are little-endian bytes.
    pub fn as_little_endian(&self) -> Option<&'a [u8]> {
        (self.encoding == Encoding::LittleEndian).then_some(self.bytes())
    }

    /// Whether the cells from `cell` on hold no values. Some programs end a binary file with a line ending or zeros.
    pub fn ends_at(&self, cell: usize) -> bool {
        let is_padding = |byte: &u8| b"\0\r\n\t ".contains(byte);
        cell >= self.cell_count() || (!self.is_ascii() && self.bytes()[cell..].iter().all(is_padding))
    }

    /// An error that points at a cell: by its line, or by its offset.
    pub fn error_at(&self, cell: usize, cause: String) -> Error {
        let error = Error::new(cause);
        if !self.is_ascii() {
            return error.at_offset(self.start + cell);
        }
        match value_words(self.bytes()).nth(cell) {
            Some(word) => scan::locate(error, self.file, word),
            None => error.at_line(self.file, self.file.trim_ascii_end().len()),
        }
    }

    #[inline]
    fn is_ascii(&self) -> bool {
        self.encoding == Encoding::Ascii
    }

    fn bytes(&self) -> &'a [u8] {
        &self.file[self.start..]
    }

    /// The `N` bytes at `cell`, with the least significant first.
    #[inline]
    fn little_endian<const N: usize>(&self, cell: usize) -> [u8; N] {
        let mut bytes = self.file[self.start + cell..].first_chunk().copied().unwrap_or([0; N]);
        if self.encoding == Encoding::BigEndian {
            bytes.reverse();
        }
        bytes
    }
}

/// The words of an ASCII body, without its comments.
fn value_words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_value = |word: &&[u8]| !word.starts_with(b"#") && *word != b"comment";
    scan::lines(text).flat_map(move |line| Words::new(line).take_while(is_value))
}
