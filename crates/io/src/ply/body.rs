//! Finds the records of a PLY body, so that any value can be read from any thread.
//!
//! An ASCII body is first parsed into one list of numbers. After that both forms are runs of cells.

use flinders_job::text::grouped;
use flinders_job::{Error, Result};
use flinders_mesh::by_chunks;

use super::header::{Element, Encoding, Header, Property, Scalar};
use crate::scan::{self, Words};

pub(super) struct Body<'a> {
    file: &'a [u8],
    start: usize,
    encoding: Encoding,
    numbers: Vec<f64>,
}

/// The words of an ASCII body that are values.
fn values(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = scan::lines(text)
        .map(|line| Words::new(line).take_while(|word| !word.starts_with(b"#") && *word != b"comment"));
    lines.flatten()
}

impl<'a> Body<'a> {
    pub fn new(file: &'a [u8], header: &Header) -> Result<Self> {
        let (start, encoding) = (header.length, header.encoding.unwrap_or(Encoding::Ascii));
        let chunks = if encoding == Encoding::Ascii { scan::chunks(&file[start..]) } else { Vec::new() };
        let parse = |word| scan::number(word).map_err(|error| scan::blame(error, file, word));
        let numbers =
            scan::in_parallel(&chunks, |chunk| values(chunk).map(parse).collect::<Result<Vec<_>>>())?;
        Ok(Self { file, start, encoding, numbers: numbers.concat() })
    }

    fn len(&self) -> usize {
        if self.encoding == Encoding::Ascii { self.numbers.len() } else { self.file.len() - self.start }
    }

    /// The cells that one value takes.
    #[inline]
    pub fn size(&self, scalar: Scalar) -> usize {
        if self.encoding == Encoding::Ascii { 1 } else { scalar.size() }
    }

    #[inline]
    pub fn value(&self, cell: usize, scalar: Scalar) -> f64 {
        if self.encoding == Encoding::Ascii {
            return self.numbers[cell];
        }
        match scalar {
            Scalar::I8 => i8::from_le_bytes(self.bytes(cell)).into(),
            Scalar::U8 => u8::from_le_bytes(self.bytes(cell)).into(),
            Scalar::I16 => i16::from_le_bytes(self.bytes(cell)).into(),
            Scalar::U16 => u16::from_le_bytes(self.bytes(cell)).into(),
            Scalar::I32 => i32::from_le_bytes(self.bytes(cell)).into(),
            Scalar::U32 => u32::from_le_bytes(self.bytes(cell)).into(),
            Scalar::F32 => f32::from_le_bytes(self.bytes(cell)).into(),
            Scalar::F64 => f64::from_le_bytes(self.bytes(cell)),
        }
    }

    #[inline]
    fn bytes<const N: usize>(&self, cell: usize) -> [u8; N] {
        let mut bytes = self.file[self.start + cell..].first_chunk().copied().unwrap_or([0; N]);
        if self.encoding == Encoding::Big {
            bytes.reverse();
        }
        bytes
    }

    /// An error that points at a cell.
    pub fn fault(&self, cell: usize, cause: String) -> Error {
        if self.encoding != Encoding::Ascii {
            return Error::new(cause).at_offset(self.start + cell);
        }
        let word = values(&self.file[self.start..]).nth(cell);
        Error::new(cause).at_line(
            self.file,
            word.map_or(self.file.trim_ascii_end().len(), |word| scan::offset(self.file, word)),
        )
    }

    /// The records of each element. Every count is checked against the file's size before memory is taken.
    pub fn tables(&'a self, header: &'a Header) -> Result<Vec<Table<'a>>> {
        let (mut tables, mut start) = (Vec::new(), 0);
        for element in &header.elements {
            let (records, end) = self.records(element, start)?;
            tables.push(Table { body: self, element, records });
            start = end;
        }
        let is_padding = || {
            self.encoding != Encoding::Ascii
                && self.file[self.start + start..].iter().all(|byte| b"\0\r\n\t ".contains(byte))
        };
        if start < self.len() && !is_padding() {
            return Err(self.fault(start, "the file holds more values than its header declares".into()));
        }
        Ok(tables)
    }

    /// Where the record that starts at `cell` ends, if the file holds all of it.
    #[inline]
    fn record_end(&self, element: &Element, mut cell: usize) -> Option<usize> {
        for property in &element.properties {
            let mut count = 1;
            if let Some(length) = property.list {
                let length_cell = cell;
                cell = cell.checked_add(self.size(length)).filter(|&end| end <= self.len())?;
                count = Some(self.value(length_cell, length))
                    .filter(|count| *count == *count as u32 as f64)? as usize;
            }
            cell = cell.checked_add(count * self.size(property.scalar))?;
        }
        (cell <= self.len()).then_some(cell)
    }

    fn records(&self, element: &Element, start: usize) -> Result<(Records, usize)> {
        let Element { name, count, .. } = element;
        let cut_short = |cell: usize, record: usize| {
            let cause = format!(
                "the file is truncated or damaged: it holds {} of the {} `{name}` records that it declares",
                grouped(record),
                grouped(*count)
            );
            self.fault(cell, cause)
        };
        if *count == 0 || element.properties.is_empty() {
            return Ok((Records::Even { start, stride: 0 }, start));
        }
        // Most files give every record the same size, and then all can be checked at once.
        let stride = self.record_end(element, start).ok_or_else(|| cut_short(start, 0))? - start;
        let first = Table { body: self, element, records: Records::Even { start, stride } };
        let is_even = |(at, property): (usize, &Property)| {
            let (cell, Some(scalar)) = (first.cell(0, at), property.list) else { return true };
            let length = self.value(cell, scalar);
            !by_chunks(*count, |mut all| {
                all.all(|record| self.value(cell + record * stride, scalar) == length)
            })
            .contains(&false)
        };
        if (self.len() - start) / stride >= *count && element.properties.iter().enumerate().all(is_even) {
            return Ok((Records::Even { start, stride }, start + count * stride));
        }
        let (mut starts, mut cell) = (Vec::new(), start);
        for record in 0..*count {
            starts.push(cell);
            cell = self.record_end(element, cell).ok_or_else(|| cut_short(cell, record))?;
        }
        Ok((Records::Uneven(starts), cell))
    }
}

enum Records {
    Even { start: usize, stride: usize },
    Uneven(Vec<usize>),
}

/// The records of one element.
pub(super) struct Table<'a> {
    pub body: &'a Body<'a>,
    pub element: &'a Element,
    records: Records,
}

impl Table<'_> {
    /// The first cell of a property of a record.
    #[inline]
    pub fn cell(&self, record: usize, property: usize) -> usize {
        let start = match &self.records {
            Records::Even { start, stride } => start + record * stride,
            Records::Uneven(starts) => starts[record],
        };
        self.element.properties[..property].iter().fold(start, |cell, before| {
            let size = self.body.size(before.scalar);
            cell + before
                .list
                .map_or(size, |length| self.body.size(length) + size * self.body.value(cell, length) as usize)
        })
    }

    #[inline]
    pub fn value(&self, record: usize, property: usize) -> f64 {
        self.body.value(self.cell(record, property), self.element.properties[property].scalar)
    }

    /// Three 32-bit words from `skip` bytes into a property, for each record, if the file is laid out as most are.
    pub fn triples(&self, property: usize, skip: usize) -> Option<impl Fn(usize) -> [u32; 3] + Sync + Send> {
        let (&Records::Even { stride, .. }, Encoding::Little, 1..) =
            (&self.records, self.body.encoding, self.element.count)
        else {
            return None;
        };
        let bytes = &self.body.file[self.body.start + self.cell(0, property) + skip..];
        Some(move |record: usize| {
            let words = bytes[record * stride..][..12].as_chunks().0;
            [0, 1, 2].map(|at| u32::from_le_bytes(words[at]))
        })
    }

    /// The items of a list.
    #[inline]
    pub fn list(&self, record: usize, property: usize) -> impl ExactSizeIterator<Item = f64> {
        let (cell, property) = (self.cell(record, property), &self.element.properties[property]);
        let (length, scalar) = (property.list.unwrap_or(Scalar::U8), property.scalar);
        let first = cell + self.body.size(length);
        (0..self.body.value(cell, length) as usize)
            .map(move |at| self.body.value(first + at * self.body.size(scalar), scalar))
    }
}
