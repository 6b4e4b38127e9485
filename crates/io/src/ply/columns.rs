//! Looks up the properties of a PLY element by name, validates their values, and remembers which have been used.

use flinders_job::{Context, Result};

use super::header::{Property, PropertyId};
use super::table::Table;
use crate::parallel::by_checked_chunks;

pub(super) struct Columns<'a> {
    pub table: Table<'a>,
    pub context: &'a Context,
    /// For each property, whether it has been used.
    is_taken: Vec<bool>,
}

impl<'a> Columns<'a> {
    pub fn new(table: Table<'a>, context: &'a Context) -> Self {
        Self { is_taken: vec![false; table.element.properties.len()], table, context }
    }

    pub fn property(&self, id: PropertyId) -> &'a Property {
        self.table.element.property(id)
    }

    /// Takes the scalar properties with these names, if all are there.
    pub fn take<const N: usize>(&mut self, names: [&str; N]) -> Option<[PropertyId; N]> {
        let mut ids = [PropertyId(0); N];
        for (id, name) in ids.iter_mut().zip(names) {
            *id = self.named(name).find(|&id| self.property(id).list_length.is_none())?;
        }
        for id in ids {
            self.is_taken[id.index()] = true;
        }
        Some(ids)
    }

    /// Takes the list with this name.
    pub fn take_list(&mut self, name: &str) -> Option<PropertyId> {
        let id = self.named(name).find(|&id| self.property(id).list_length.is_some())?;
        self.is_taken[id.index()] = true;
        Some(id)
    }

    /// The properties that have not been taken.
    pub fn remaining(&self) -> impl Iterator<Item = PropertyId> {
        self.table.element.property_ids().filter(|id| !self.is_taken[id.index()])
    }

    /// Fails at the first record that is not valid. The error points at its `property`, and `fault` completes the
    /// sentence that begins with the record, as in `face 3 ...`.
    pub fn validate(
        &self,
        property: PropertyId,
        is_valid: impl Fn(usize) -> bool + Sync + Send,
        fault: impl Fn(usize) -> String,
    ) -> Result<()> {
        let table = &self.table;
        let first_of_each_chunk = by_checked_chunks(table.len(), self.context, |mut records| {
            records.find(|&record| !is_valid(record))
        })?;
        let Some(record) = first_of_each_chunk.into_iter().flatten().next() else { return Ok(()) };
        let cause = format!("{} {record} {}", table.element.name, fault(record));
        Err(table.body.error_at(table.cell(record, property), cause))
    }

    /// Fails unless the values of these properties, of which there is at least one, are finite as 32-bit floats.
    pub fn validate_finite(&self, properties: &[PropertyId]) -> Result<()> {
        let is_finite =
            |record: usize| properties.iter().all(|&id| (self.table.value(record, id) as f32).is_finite());
        self.validate(properties[0], is_finite, |_| "has a value that is NaN or infinite".into())
    }

    fn named(&self, name: &str) -> impl Iterator<Item = PropertyId> {
        self.table.element.property_ids().filter(move |&id| self.property(id).name.eq_ignore_ascii_case(name))
    }
}
