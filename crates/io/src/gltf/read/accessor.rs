//! Reads accessors as arrays of numbers, whether they are interleaved, quantised or sparse.

use flinders_job::{Error, Result, bail};

use super::file::File;
use super::schema::{Accessor, Sparse, item};
use crate::cancellable::concat_chunks;
use crate::gltf::codes::{BYTE, FLOAT, SHORT, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT};

/// How one number is stored.
#[derive(Clone, Copy)]
struct Component {
    /// In bytes.
    size: usize,
    /// The stored value that means 1.
    full_scale: f64,
    decode: fn(&[u8]) -> f64,
}

impl Component {
    fn of(accessor: &Accessor) -> Result<Self> {
        let component = |size, max: f64, decode| {
            Ok(Self { size, full_scale: if accessor.normalized { max } else { 1.0 }, decode })
        };
        match accessor.component_type {
            BYTE => component(1, 127.0, |b| (b[0] as i8).into()),
            UNSIGNED_BYTE => component(1, 255.0, |b| b[0].into()),
            SHORT => component(2, 32_767.0, |b| i16::from_le_bytes([b[0], b[1]]).into()),
            UNSIGNED_SHORT => component(2, 65_535.0, |b| u16::from_le_bytes([b[0], b[1]]).into()),
            UNSIGNED_INT => component(4, 1.0, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            FLOAT => component(4, 1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            code => bail!("{code} is not a component type"),
        }
    }

    fn read(self, bytes: &[u8]) -> f64 {
        let stored = (self.decode)(bytes);
        // A signed type has one more negative value than positive ones, and that also means −1.
        if self.full_scale > 1.0 { (stored / self.full_scale).max(-1.0) } else { stored }
    }
}

/// The stored value that means 1 in an accessor.
pub(super) fn full_scale(accessor: &Accessor) -> Result<f64> {
    Ok(if accessor.normalized { Component::of(accessor)?.full_scale } else { 1.0 })
}

/// How many numbers each element of an accessor has, if its type is one that is read.
pub(super) fn element_width(accessor: &Accessor) -> Option<usize> {
    match accessor.kind.as_str() {
        "SCALAR" => Some(1),
        "VEC2" => Some(2),
        "VEC3" => Some(3),
        "VEC4" => Some(4),
        "MAT4" => Some(16),
        _ => None,
    }
}

/// The numbers of an accessor, `width` for each element.
pub(super) struct Elements<T> {
    pub values: Vec<T>,
    pub width: usize,
}

impl<T> Elements<T> {
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn get(&self, element: usize) -> &[T] {
        &self.values[element * self.width..][..self.width]
    }
}

/// A run of elements in a buffer view.
struct Span {
    /// Without a view, all numbers are zero.
    view: Option<usize>,
    offset: usize,
    count: usize,
    width: usize,
    component: Component,
}

impl Span {
    /// `count` elements that start where `accessor` does.
    fn at(accessor: &Accessor, count: usize, width: usize, component: Component) -> Self {
        Self { view: accessor.buffer_view, offset: accessor.byte_offset, count, width, component }
    }
}

impl File<'_> {
    /// How many elements an accessor declares.
    pub fn element_count(&self, accessor: usize) -> Result<usize> {
        Ok(item(&self.document.accessors, accessor, "accessor")?.count)
    }

    /// Reads an accessor whose elements must have one of the given `widths`, as floats.
    pub fn floats(&self, accessor: usize, widths: &[usize]) -> Result<Elements<f32>> {
        self.elements(accessor, widths, |value| value as f32)
    }

    /// Like [`floats`](Self::floats), but NaN and infinity are errors.
    pub fn finite_floats(&self, accessor: usize, widths: &[usize]) -> Result<Elements<f32>> {
        let elements = self.floats(accessor, widths)?;
        if let Some(position) = elements.values.iter().position(|value| !value.is_finite()) {
            return Err(self.element_error(accessor, position / elements.width, "is NaN or infinite"));
        }
        Ok(elements)
    }

    /// An error that points at an element of an accessor that has been read.
    pub fn element_error(&self, index: usize, element: usize, cause: &str) -> Error {
        let error = Error::new(format!("element {element} of accessor {index} {cause}"));
        let accessor = &self.document.accessors[index];
        let Some(Ok(view)) = accessor.buffer_view.map(|view| self.view(view)) else { return error };
        let component_size = Component::of(accessor).map_or(0, |component| component.size);
        let stride = view.stride.max(component_size * element_width(accessor).unwrap_or(0));
        match view.bytes.get(accessor.byte_offset + element * stride..) {
            Some(bytes) => self.locate(error, bytes),
            None => error,
        }
    }

    /// Reads an accessor whose elements must have one of the given `widths`, and converts each number.
    pub fn elements<T: Copy + Default + Send>(
        &self,
        index: usize,
        widths: &[usize],
        convert: impl Fn(f64) -> T + Sync,
    ) -> Result<Elements<T>> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let elements = self.read_accessor(accessor, widths, &convert);
        elements.map_err(|error| error.about(format_args!("accessor {index}")))
    }

    fn read_accessor<T: Copy + Default + Send>(
        &self,
        accessor: &Accessor,
        widths: &[usize],
        convert: &(impl Fn(f64) -> T + Sync),
    ) -> Result<Elements<T>> {
        let Some(width) = element_width(accessor).filter(|width| widths.contains(width)) else {
            bail!("its type `{}` does not suit its use", accessor.kind);
        };
        let component = Component::of(accessor)?;
        let mut values = self.read_span(Span::at(accessor, accessor.count, width, component), convert)?;

        if let Some(Sparse { count, indices, values: replacements }) = accessor.sparse.as_deref() {
            let indices = Span::at(indices, *count, 1, Component::of(indices)?);
            let indices = self.read_span(indices, &|index| index as usize)?;
            let replacements = self.read_span(Span::at(replacements, *count, width, component), convert)?;
            for (index, replacement) in indices.into_iter().zip(replacements.chunks(width)) {
                if index >= accessor.count {
                    bail!("its sparse index {index} is out of range");
                }
                values[index * width..][..width].copy_from_slice(replacement);
            }
        }
        Ok(Elements { values, width })
    }

    fn read_span<T: Copy + Default + Send>(
        &self,
        span: Span,
        convert: &(impl Fn(f64) -> T + Sync),
    ) -> Result<Vec<T>> {
        let Span { view, offset, count, width, component } = span;
        if count > self.size() {
            bail!("it declares {count} elements, more than the file could hold");
        }
        if count == 0 {
            return Ok(Vec::new());
        }
        let Some(view) = view else { return Ok(vec![T::default(); count * width]) };

        let data = self.view(view)?;
        let bytes = data.bytes.get(offset..).unwrap_or_default();
        let element_size = component.size * width;
        let stride = data.stride.max(element_size);
        if (count - 1).saturating_mul(stride).saturating_add(element_size) > bytes.len() {
            bail!("its {count} elements run past the end of buffer view {view}");
        }
        concat_chunks(count, self.context, |elements| {
            let mut values = Vec::with_capacity(elements.len() * width);
            for element in elements {
                let numbers = bytes[element * stride..][..element_size].chunks_exact(component.size);
                values.extend(numbers.map(|number| convert(component.read(number))));
            }
            values
        })
    }
}
