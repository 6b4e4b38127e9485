//! Typed, shared columns of values on points, corners or faces.

use std::sync::Arc;

use glam::DVec4;
use serde::{Deserialize, Serialize};

use crate::{Topology, tabulate};

/// The names of the attributes that have a fixed job.
pub mod names {
    pub const NORMAL: &str = "normal";
    pub const TANGENT: &str = "tangent";
    /// On faces: an index into the mesh's materials, or −1.
    pub const MATERIAL: &str = "material";
    /// On faces: an index into the mesh's part names, or −1.
    pub const PART: &str = "part";
    /// On faces: the number from Separate Pieces, or −1.
    pub const PIECE: &str = "piece";

    /// On faces: equal where hidden edges join them, or −1.
    pub const POLYGON: &str = "polygon";

    /// `uv`, `uv1`, `uv2`...
    pub fn uv(set: usize) -> String {
        numbered("uv", set)
    }

    /// `color`, `color1`, `color2`...
    pub fn color(set: usize) -> String {
        numbered("color", set)
    }

    fn numbered(name: &str, set: usize) -> String {
        if set == 0 { name.to_owned() } else { format!("{name}{set}") }
    }

    /// The name under which a file's own attribute does not collide with one of the above.
    pub fn custom(name: &str) -> String {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let taken = [NORMAL, TANGENT, MATERIAL, PART, PIECE, POLYGON].contains(&name)
            || ["uv", "color"].contains(&stem);
        if taken { format!("{name}_") } else { name.to_owned() }
    }
}

/// What an attribute has a value for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Domain {
    Point,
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
            _ => 0.0,
        }
    }
}

/// A column of numbers, copied only when it is written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Values {
    Int(Arc<Vec<i32>>),
    Float(Arc<Vec<f32>>),
    Double(Arc<Vec<f64>>),
}

impl Values {
    pub fn len(&self) -> usize {
        match self {
            Self::Int(values) => values.len(),
            Self::Float(values) => values.len(),
            Self::Double(values) => values.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, at: usize) -> f64 {
        match self {
            Self::Int(values) => values[at].into(),
            Self::Float(values) => values[at].into(),
            Self::Double(values) => values[at],
        }
    }

    /// A column of this type, with `count` rows of `width` from `row`.
    pub fn like(&self, count: usize, width: usize, row: impl Fn(usize) -> DVec4 + Sync + Send) -> Self {
        match self {
            Self::Int(_) => Self::Int(rows(count, width, row, |value| value as i32)),
            Self::Float(_) => Self::Float(rows(count, width, row, |value| value as f32)),
            Self::Double(_) => Self::Double(rows(count, width, row, |value| value)),
        }
    }
}

fn rows<T: Copy + Default + Send>(
    count: usize,
    width: usize,
    row: impl Fn(usize) -> DVec4 + Sync + Send,
    narrow: impl Fn(f64) -> T + Sync + Send,
) -> Arc<Vec<T>> {
    use rayon::prelude::*;
    let mut values = vec![T::default(); count * width];
    values.par_chunks_mut(width).with_min_len(crate::CHUNK).enumerate().for_each(|(index, out)| {
        out.iter_mut().zip(row(index).to_array()).for_each(|(out, value)| *out = narrow(value));
    });
    Arc::new(values)
}

/// A named value of one to four numbers for each element of a domain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub name: String,
    pub domain: Domain,
    pub meaning: Meaning,
    pub width: usize,
    /// A table of rows.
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
        let mut out = [0.0; 4];
        let span = row * self.width..(row + 1) * self.width;
        match &self.values {
            Values::Float(values) => {
                out.iter_mut().zip(&values[span]).for_each(|(out, v)| *out = (*v).into())
            }
            values => out.iter_mut().zip(span).for_each(|(out, at)| *out = values.get(at)),
        }
        DVec4::from_array(out)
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

    /// The attribute with other rows.
    pub fn with_rows(&self, count: usize, row: impl Fn(usize) -> DVec4 + Sync + Send) -> Self {
        Self { values: self.values.like(count, self.width, row), ..self.clone() }
    }

    /// The same values without the rows that no corner uses, when those are most of the table.
    pub(crate) fn compact(&self) -> Self {
        let Some(index) = self.index.as_ref().filter(|index| index.len() < self.row_count()) else {
            return self.clone();
        };
        let own_rows = Arc::new(tabulate(index.len(), |corner| corner as u32));
        Self { index: Some(own_rows), ..self.with_rows(index.len(), |corner| self.get(corner)) }
    }

    pub(crate) fn bytes(&self) -> usize {
        let size = if matches!(self.values, Values::Double(_)) { 8 } else { 4 };
        size * self.values.len() + self.index.as_ref().map_or(0, |index| 4 * index.len())
    }
}
