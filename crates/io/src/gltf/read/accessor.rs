//! Reads accessors: interleaved, quantised and sparse ones too.

use flinders_job::{Error, Result, bail};
use flinders_mesh::by_chunks;

use super::container::File;
use super::schema::{Accessor, item};

/// The bytes of a component, what a normalised one is divided by, and how it is read.
#[derive(Clone, Copy)]
struct Component(usize, f64, fn(&[u8]) -> f64);

impl Component {
    fn of(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self(1, 127.0, |b| (b[0] as i8).into()),
            5121 => Self(1, 255.0, |b| b[0].into()),
            5122 => Self(2, 32_767.0, |b| i16::from_le_bytes([b[0], b[1]]).into()),
            5123 => Self(2, 65_535.0, |b| u16::from_le_bytes([b[0], b[1]]).into()),
            5125 => Self(4, 1.0, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            5126 => Self(4, 1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            _ => bail!("{code} is not a component type"),
        })
    }
}

/// The numbers of an accessor, `width` for each element.
pub(super) struct Numbers<T> {
    pub values: Vec<T>,
    pub width: usize,
}

impl<T> Numbers<T> {
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn row(&self, element: usize) -> &[T] {
        &self.values[element * self.width..][..self.width]
    }
}

impl File<'_> {
    pub fn count(&self, accessor: usize) -> Result<usize> {
        Ok(item(&self.document.accessors, accessor, "accessor")?.count)
    }

    /// An accessor of one of the given `widths`, as floats.
    pub fn floats(&self, index: usize, widths: &[usize]) -> Result<Numbers<f32>> {
        self.numbers(index, widths, |value| value as f32)
    }

    /// The same, where NaN is an error.
    pub fn finite_floats(&self, index: usize, widths: &[usize]) -> Result<Numbers<f32>> {
        let numbers = self.floats(index, widths)?;
        match numbers.values.iter().position(|value| !value.is_finite()) {
            Some(at) => Err(self.fault(index, at / numbers.width, "is NaN or infinite".into())),
            None => Ok(numbers),
        }
    }

    /// An error that points at an element of an accessor that has been read.
    pub fn fault(&self, index: usize, element: usize, cause: String) -> Error {
        let (accessor, error) = (
            &self.document.accessors[index],
            Error::new(format!("element {element} of accessor {index} {cause}")),
        );
        let size = Component::of(accessor.component_type).map_or(0, |component| component.0)
            * width(accessor).unwrap_or(0);
        let view = accessor.buffer_view.and_then(|view| self.view(view).ok());
        match view.and_then(|(bytes, stride)| bytes.get(accessor.byte_offset + element * stride.max(size)..))
        {
            Some(part) => self.blame(error, part),
            None => error,
        }
    }

    pub fn numbers<T: Copy + Default + Send>(
        &self,
        index: usize,
        widths: &[usize],
        narrow: impl Fn(f64) -> T + Sync,
    ) -> Result<Numbers<T>> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let read = || {
            let Some(width) = width(accessor).filter(|width| widths.contains(width)) else {
                bail!("its type `{}` does not suit its use", accessor.kind);
            };
            let mut values = self.dense(accessor, accessor, accessor.count, width, &narrow)?;
            if let Some(sparse) = &accessor.sparse {
                let places =
                    self.dense(&sparse.indices, &sparse.indices, sparse.count, 1, &|place| place as usize)?;
                let changes = self.dense(&sparse.values, accessor, sparse.count, width, &narrow)?;
                for (place, change) in places.into_iter().zip(changes.chunks(width)) {
                    let Some(row) = values.chunks_mut(width).nth(place) else {
                        bail!("its sparse index {place} is out of range")
                    };
                    row.copy_from_slice(change);
                }
            }
            Ok(Numbers { values, width })
        };
        read().map_err(|error| error.about(format_args!("accessor {index}")))
    }

    /// `count` elements from where `place` says, of the type that `form` says.
    fn dense<T: Copy + Default + Send>(
        &self,
        place: &Accessor,
        form: &Accessor,
        count: usize,
        width: usize,
        narrow: &(impl Fn(f64) -> T + Sync),
    ) -> Result<Vec<T>> {
        let Component(size, full, read) = Component::of(form.component_type)?;
        if count > self.size() {
            bail!("it declares {count} elements, more than the file could hold");
        }
        let Some(view) = place.buffer_view.filter(|_| count > 0) else {
            return Ok(vec![T::default(); count * width]);
        };
        let (bytes, stride) = self.view(view)?;
        let (bytes, stride) = (bytes.get(place.byte_offset..).unwrap_or_default(), stride.max(size * width));
        if (count - 1).saturating_mul(stride).saturating_add(size * width) > bytes.len() {
            bail!("its {count} elements run past the end of buffer view {view}");
        }
        let value = |bytes: &[u8]| {
            narrow(if form.normalized && full > 1.0 { (read(bytes) / full).max(-1.0) } else { read(bytes) })
        };
        let chunks = by_chunks(count, |elements| {
            let mut values = Vec::with_capacity(elements.len() * width);
            elements.for_each(|at| {
                values.extend(bytes[at * stride..][..size * width].chunks_exact(size).map(value))
            });
            values
        });
        Ok(chunks.concat())
    }
}

/// What an accessor's numbers are divided by.
pub(super) fn full_scale(accessor: &Accessor) -> Result<f64> {
    Ok(if accessor.normalized { Component::of(accessor.component_type)?.1 } else { 1.0 })
}

pub(super) fn width(accessor: &Accessor) -> Option<usize> {
    [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)]
        .into_iter()
        .find(|kind| kind.0 == accessor.kind)
        .map(|kind| kind.1)
}
