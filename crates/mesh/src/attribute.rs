//! Attributes: named values on the points, corners or faces of a mesh.
//!
//! An attribute is a table of rows. Points and faces have one row each. Corners have an index into the table instead,
//! so that the corners around a point can share a row, and so that a change of topology need only gather the index.

use std::sync::Arc;

use glam::DVec4;
use serde::{Deserialize, Serialize};

use crate::parallel::tabulate;
use crate::topology::Topology;
use crate::values::Values;

/// What an attribute has a value for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Domain {
    Point,
    /// One face's use of a point. Values that differ across an edge, such as UVs at a seam, live here.
    Corner,
    Face,
}

/// What an attribute's values are, which decides how they are transformed and interpolated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Meaning {
    /// Interpolated if fractional, and never transformed.
    Plain,
    /// A unit vector. Zero stands for the normal of the face.
    Normal,
    /// A unit vector along +U, then the handedness. Zero stands for none.
    Tangent,
    /// With the origin at the image's top left, as in glTF.
    Uv,
    /// Linear RGBA.
    Color,
    /// A label. −1 stands for none.
    Category,
}

impl Meaning {
    /// Whether it turns with the mesh.
    pub fn is_direction(self) -> bool {
        matches!(self, Self::Normal | Self::Tangent)
    }

    /// The value of elements that came without one.
    pub fn missing(self) -> f64 {
        match self {
            Self::Color => 1.0,
            Self::Category => -1.0,
            Self::Plain | Self::Normal | Self::Tangent | Self::Uv => 0.0,
        }
    }
}

/// A named value of one to four numbers for each element of a domain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub name: String,
    pub domain: Domain,
    pub meaning: Meaning,
    /// How many numbers a row has.
    pub width: usize,
    /// The rows of the table, one after another.
    pub values: Values,
    /// The row of each corner. Points and faces have one row each, and no index.
    pub index: Option<Arc<Vec<u32>>>,
    /// It holds an algorithm's working data, not the user's. See [`Mesh::set_scratch`](crate::Mesh::set_scratch).
    /// The flag is not stored, because a scratch attribute is removed before its mesh reaches the user.
    #[serde(skip)]
    pub is_scratch: bool,
}

impl Attribute {
    pub fn new(
        name: impl Into<String>,
        domain: Domain,
        meaning: Meaning,
        width: usize,
        values: Values,
    ) -> Self {
        Self { name: name.into(), domain, meaning, width, values, index: None, is_scratch: false }
    }

    /// A table of floats, and the row of each corner in it.
    pub fn table(
        name: impl Into<String>,
        meaning: Meaning,
        width: usize,
        rows: Vec<f32>,
        index: Arc<Vec<u32>>,
    ) -> Self {
        let values = Values::Float(Arc::new(rows));
        Self { index: Some(index), ..Self::new(name, Domain::Corner, meaning, width, values) }
    }

    /// A label for each face.
    pub fn labels(name: impl Into<String>, labels: impl Into<Arc<Vec<i32>>>) -> Self {
        Self::new(name, Domain::Face, Meaning::Category, 1, Values::Int(labels.into()))
    }

    /// Whether `other` stands for the same attribute. Scratch attributes and the user's have separate names.
    pub(crate) fn has_name_of(&self, other: &Self) -> bool {
        self.name == other.name && self.is_scratch == other.is_scratch
    }

    /// The values, if they are one whole number for each face.
    pub(crate) fn as_labels(&self) -> Option<&Arc<Vec<i32>>> {
        match self {
            Self { domain: Domain::Face, width: 1, values: Values::Int(labels), .. } => Some(labels),
            _ => None,
        }
    }

    pub fn row_count(&self) -> usize {
        self.values.len() / self.width
    }

    /// A row of the table, padded with zeros.
    #[inline]
    pub fn row(&self, row: usize) -> DVec4 {
        let mut padded = [0.0; 4];
        let span = row * self.width..(row + 1) * self.width;
        if let Values::Float(floats) = &self.values {
            // Nearly all attributes are floats, so their type is looked at once, not for each number.
            for (slot, &float) in padded.iter_mut().zip(&floats[span]) {
                *slot = float.into();
            }
        } else {
            for (slot, index) in padded.iter_mut().zip(span) {
                *slot = self.values.get(index);
            }
        }
        DVec4::from_array(padded)
    }

    /// The value of an element of the attribute's own domain.
    #[inline]
    pub fn get(&self, element: usize) -> DVec4 {
        self.row(self.index.as_ref().map_or(element, |index| index[element] as usize))
    }

    /// The value at a corner of `face`, whatever the domain.
    #[inline]
    pub fn at_corner(&self, topology: &Topology, face: usize, corner: usize) -> DVec4 {
        self.get(match self.domain {
            Domain::Point => topology.corners()[corner] as usize,
            Domain::Corner => corner,
            Domain::Face => face,
        })
    }

    /// The same values on corners. The table is shared, not copied.
    pub fn on_corners(&self, topology: &Topology) -> Self {
        let index = match self.domain {
            Domain::Corner => return self.clone(),
            Domain::Point => topology.corners().clone(),
            Domain::Face => Arc::new(topology.corner_faces()),
        };
        Self { domain: Domain::Corner, index: Some(index), ..self.clone() }
    }

    /// The attribute with a new table of `count` rows, of the same type and width. Its index stays.
    pub fn with_rows(&self, count: usize, row: impl Fn(usize) -> DVec4 + Sync + Send) -> Self {
        Self { values: self.values.like(count, self.width, row), ..self.clone() }
    }

    /// The same values with one row for each corner, if that is fewer rows than the table has.
    pub(crate) fn compact(&self) -> Self {
        let Some(index) = &self.index else { return self.clone() };
        let corner_count = index.len();
        if corner_count >= self.row_count() {
            return self.clone();
        }
        let identity = Arc::new(tabulate(corner_count, |corner| corner as u32));
        Self { index: Some(identity), ..self.with_rows(corner_count, |corner| self.get(corner)) }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.values.bytes() + self.index.as_ref().map_or(0, |index| size_of_val(index.as_slice()))
    }
}
