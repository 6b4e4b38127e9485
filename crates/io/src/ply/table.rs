//! Finds where the records of a PLY body start, so that any value can be read from any thread.
//!
//! A [`Table`] is only made once all its records are known to lie within the body, so reading from it can't fail.

use flinders_job::text::grouped;
use flinders_job::{Context, Result};

use super::body::Body;
use super::header::{Element, Header, PropertyId, Scalar};
use crate::parallel::by_checked_chunks;

/// The first cell of each record.
enum Starts {
    /// All records have one size.
    Strided {
        first: usize,
        stride: usize,
    },
    Listed(Vec<usize>),
}

/// The records of one element.
pub(super) struct Table<'a> {
    pub body: &'a Body<'a>,
    pub element: &'a Element,
    starts: Starts,
    /// The cell after the last record.
    end: usize,
}

/// A table for each element. Every count is checked against the file's size before memory is taken for it.
pub(super) fn tables<'a>(
    body: &'a Body<'a>,
    header: &'a Header,
    context: &Context,
) -> Result<Vec<Table<'a>>> {
    let mut tables = Vec::new();
    let mut cell = 0;
    for element in &header.elements {
        let table = Table::new(body, element, cell, context)?;
        cell = table.end;
        tables.push(table);
    }
    if !body.ends_at(cell) {
        return Err(body.error_at(cell, "the file holds more values than its header declares".into()));
    }
    Ok(tables)
}

impl<'a> Table<'a> {
    fn new(body: &'a Body<'a>, element: &'a Element, first: usize, context: &Context) -> Result<Self> {
        let count = element.count;
        if count == 0 || element.properties.is_empty() {
            return Ok(Self { body, element, starts: Starts::Strided { first, stride: 0 }, end: first });
        }
        let truncated = |cell: usize, whole_records: usize| {
            let cause = format!(
                "the file is truncated or damaged: it holds {} of the {} `{}` records that it declares",
                grouped(whole_records),
                grouped(count),
                element.name
            );
            body.error_at(cell, cause)
        };
        // Most files give every record the size of the first. That guess can be checked in parallel.
        let stride = record_end(body, element, first).ok_or_else(|| truncated(first, 0))? - first;
        if (body.cell_count() - first) / stride >= count {
            let end = first + count * stride;
            let guess = Self { body, element, starts: Starts::Strided { first, stride }, end };
            if guess.lists_have_one_length(stride, context)? {
                return Ok(guess);
            }
        }
        let mut starts = Vec::new();
        let mut cell = first;
        for record in 0..count {
            context.check_at(record)?;
            starts.push(cell);
            cell = record_end(body, element, cell).ok_or_else(|| truncated(cell, record))?;
        }
        Ok(Self { body, element, starts: Starts::Listed(starts), end: cell })
    }

    /// Whether each list of the first record finds its own length again at every `stride` cells.
    fn lists_have_one_length(&self, stride: usize, context: &Context) -> Result<bool> {
        for property in self.element.property_ids() {
            let Some(scalar) = self.element.property(property).list_length else { continue };
            let first_cell = self.cell(0, property);
            let length = self.body.value(first_cell, scalar);
            let has_that_length =
                |record: usize| self.body.value(first_cell + record * stride, scalar) == length;
            let chunks_agree =
                by_checked_chunks(self.len(), context, |mut records| records.all(has_that_length))?;
            if chunks_agree.contains(&false) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The number of records.
    pub fn len(&self) -> usize {
        self.element.count
    }

    /// The first cell of a property of a record.
    #[inline]
    pub fn cell(&self, record: usize, property: PropertyId) -> usize {
        let mut cell = match &self.starts {
            Starts::Strided { first, stride } => first + record * stride,
            Starts::Listed(starts) => starts[record],
        };
        for earlier in &self.element.properties[..property.index()] {
            let size = self.body.size(earlier.scalar);
            cell += match earlier.list_length {
                Some(length) => self.body.size(length) + size * self.body.value(cell, length) as usize,
                None => size,
            };
        }
        cell
    }

    /// The value of a property that is no list.
    #[inline]
    pub fn value(&self, record: usize, property: PropertyId) -> f64 {
        self.body.value(self.cell(record, property), self.element.property(property).scalar)
    }

    /// The items of a property that is a list.
    #[inline]
    pub fn list(&self, record: usize, property: PropertyId) -> impl ExactSizeIterator<Item = f64> {
        let cell = self.cell(record, property);
        let property = self.element.property(property);
        let length_scalar = property.list_length.unwrap_or(Scalar::U8);
        let length = self.body.value(cell, length_scalar) as usize;
        let first_item = cell + self.body.size(length_scalar);
        let scalar = property.scalar;
        (0..length).map(move |item| self.body.value(first_item + item * self.body.size(scalar), scalar))
    }

    /// The fast path for little-endian records of one size: a function that gives the three 32-bit words that start
    /// `skip` bytes into a record's property. The caller must know that they are there.
    pub fn triples(
        &self,
        property: PropertyId,
        skip: usize,
    ) -> Option<impl Fn(usize) -> [u32; 3] + Sync + Send> {
        let Starts::Strided { stride, .. } = self.starts else { return None };
        if self.len() == 0 {
            return None;
        }
        let bytes = &self.body.as_little_endian()?[self.cell(0, property) + skip..];
        Some(move |record: usize| {
            let (words, _) = bytes[record * stride..][..12].as_chunks();
            [0, 1, 2].map(|word| u32::from_le_bytes(words[word]))
        })
    }
}

/// Where the record that starts at `cell` ends, if the body holds all of it and its lists have sound lengths.
#[inline]
fn record_end(body: &Body, element: &Element, mut cell: usize) -> Option<usize> {
    for property in &element.properties {
        let mut count = 1;
        if let Some(length_scalar) = property.list_length {
            let first_item = cell.checked_add(body.size(length_scalar))?;
            if first_item > body.cell_count() {
                return None;
            }
            let length = body.value(cell, length_scalar);
            if f64::from(length as u32) != length {
                return None;
            }
            count = length as usize;
            cell = first_item;
        }
        cell = cell.checked_add(count * body.size(property.scalar))?;
    }
    (cell <= body.cell_count()).then_some(cell)
}
