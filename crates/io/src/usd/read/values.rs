//! Reads the values of a prim's attributes at a time, whatever their precision.

use flinders_job::Result;
use glam::{DAffine3, DMat4, DQuat, DVec3};
use openusd::sdf::Value;
use openusd::usd::{Attribute, Prim, TimeCode};

use super::error::invalid;

/// Any numeric value, as rows of `width` numbers. A value that is no array is one row.
#[derive(Default)]
pub(super) struct Numbers {
    pub values: Vec<f64>,
    pub width: usize,
}

impl Numbers {
    fn scalars<S: Into<f64>>(scalars: impl IntoIterator<Item = S>) -> Self {
        Self { values: scalars.into_iter().map(Into::into).collect(), width: 1 }
    }

    fn rows<const WIDTH: usize, S: Into<f64>>(rows: impl IntoIterator<Item = impl Into<[S; WIDTH]>>) -> Self {
        Self { values: rows.into_iter().flat_map(Into::into).map(Into::into).collect(), width: WIDTH }
    }

    /// Gives `None` for a value that is not numeric.
    pub fn of(value: Value) -> Option<Self> {
        Some(match value {
            Value::Half(one) => Self::scalars([one]),
            Value::Float(one) => Self::scalars([one]),
            Value::Double(one) => Self::scalars([one]),
            Value::Int(one) => Self::scalars([one]),
            Value::Int64(one) => Self::scalars([one as f64]),
            Value::Bool(one) => Self::scalars([one]),
            Value::FloatVec(many) => Self::scalars(many),
            Value::DoubleVec(many) => Self::scalars(many),
            Value::IntVec(many) => Self::scalars(many),
            Value::Int64Vec(many) => Self::scalars(many.into_iter().map(|one| one as f64)),

            Value::Vec2h(one) => Self::rows::<2, _>([one]),
            Value::Vec2f(one) => Self::rows::<2, f32>([one]),
            Value::Vec2d(one) => Self::rows::<2, f64>([one]),
            Value::Vec2hVec(many) => Self::rows::<2, _>(many),
            Value::Vec2fVec(many) => Self::rows::<2, f32>(many),
            Value::Vec2dVec(many) => Self::rows::<2, f64>(many),

            Value::Vec3h(one) => Self::rows::<3, _>([one]),
            Value::Vec3f(one) => Self::rows::<3, f32>([one]),
            Value::Vec3d(one) => Self::rows::<3, f64>([one]),
            Value::Vec3hVec(many) => Self::rows::<3, _>(many),
            Value::Vec3fVec(many) => Self::rows::<3, f32>(many),
            Value::Vec3dVec(many) => Self::rows::<3, f64>(many),

            Value::Vec4f(one) => Self::rows::<4, f32>([one]),
            Value::Vec4d(one) => Self::rows::<4, f64>([one]),
            Value::Vec4fVec(many) => Self::rows::<4, f32>(many),
            Value::Vec4dVec(many) => Self::rows::<4, f64>(many),

            Value::Quath(one) => Self::rows::<4, _>([one]),
            Value::Quatf(one) => Self::rows::<4, f32>([one]),
            Value::Quatd(one) => Self::rows::<4, f64>([one]),
            Value::QuathVec(many) => Self::rows::<4, _>(many),
            Value::QuatfVec(many) => Self::rows::<4, f32>(many),
            Value::QuatdVec(many) => Self::rows::<4, f64>(many),

            Value::Matrix4d(one) => Self::rows::<16, f64>([one]),
            Value::Matrix4dVec(many) => Self::rows::<16, f64>(many),
            _ => return None,
        })
    }

    pub fn row_count(&self) -> usize {
        self.values.len() / self.width.max(1)
    }

    pub fn first(&self) -> Option<f64> {
        self.values.first().copied()
    }

    /// A row that does not exist is empty.
    pub fn row(&self, row: usize) -> &[f64] {
        self.values.get(row * self.width..(row + 1) * self.width).unwrap_or_default()
    }

    pub fn vector(&self, row: usize) -> Option<DVec3> {
        self.row(row).first_chunk().copied().map(DVec3::from_array)
    }

    pub fn matrix(&self, row: usize) -> Option<DAffine3> {
        self.row(row).first_chunk().map(|columns| DAffine3::from_mat4(DMat4::from_cols_array(columns)))
    }

    /// A row as a unit quaternion, unless it can't be normalised.
    pub fn rotation(&self, row: usize) -> Option<DQuat> {
        let [w, x, y, z] = *self.row(row).first_chunk()?;
        let rotation = DQuat::from_xyzw(x, y, z, w).normalize();
        rotation.is_finite().then_some(rotation)
    }

    /// The numbers as indices. A negative one becomes too large for any list.
    pub fn indices(&self) -> Vec<u32> {
        self.values.iter().map(|&index| index as i32 as u32).collect()
    }
}

/// The text of a token, a string or an asset path.
pub(super) fn text_of(value: Value) -> Option<String> {
    match value {
        Value::Token(token) => Some(token.to_string()),
        Value::String(text) => Some(text),
        Value::AssetPath(path) => Some(path.into_string()),
        _ => None,
    }
}

/// A prim, and the time code at which its attributes are read.
#[derive(Clone)]
pub(super) struct PrimAtTime {
    pub prim: Prim,
    pub time: f64,
}

impl PrimAtTime {
    /// Another prim at the same time.
    pub fn with_prim(&self, prim: Prim) -> Self {
        Self { prim, time: self.time }
    }

    /// The same prim at another time.
    pub fn with_time(&self, time: f64) -> Self {
        Self { prim: self.prim.clone(), time }
    }

    pub fn children(&self) -> Result<Vec<Self>> {
        let children = self.prim.children().map_err(invalid)?;
        Ok(children.into_iter().map(|child| self.with_prim(child)).collect())
    }

    /// The value of any attribute of the stage, at this time.
    pub fn value(&self, attribute: &Attribute) -> Result<Option<Value>> {
        attribute.get_at(TimeCode::new(self.time)).map_err(invalid)
    }

    /// The numbers of an attribute. They are empty if the prim has no such numeric attribute.
    pub fn numbers(&self, name: &str) -> Result<Numbers> {
        Ok(self.value(&self.prim.attribute(name))?.and_then(Numbers::of).unwrap_or_default())
    }

    /// The text of an attribute. It is empty if the prim has no such textual attribute.
    pub fn text(&self, name: &str) -> Result<String> {
        Ok(self.value(&self.prim.attribute(name))?.and_then(text_of).unwrap_or_default())
    }

    /// The items of an attribute that lists tokens or strings. There are none if the prim has no such attribute.
    pub fn texts(&self, name: &str) -> Result<Vec<String>> {
        Ok(match self.value(&self.prim.attribute(name))? {
            Some(Value::TokenVec(tokens)) => tokens.iter().map(ToString::to_string).collect(),
            Some(Value::StringVec(texts)) => texts,
            _ => Vec::new(),
        })
    }

    /// The prims that a relationship points at.
    pub fn targets(&self, name: &str) -> Result<Vec<Self>> {
        let paths = self.prim.relationship(name).targets().map_err(invalid)?;
        Ok(paths.into_iter().map(|path| self.with_prim(self.prim.stage().prim(path))).collect())
    }

    /// The names of the prim's attributes and relationships.
    pub fn property_names(&self) -> Result<Vec<String>> {
        Ok(self.prim.property_names().map_err(invalid)?.iter().map(ToString::to_string).collect())
    }

    /// A field of one of the prim's attributes or relationships, such as `interpolation`.
    pub fn metadata(&self, property: &str, key: &str) -> Result<Option<Value>> {
        self.prim.attribute(property).get_metadata(key).map_err(invalid)
    }

    /// The name of the prim's schema, such as `Mesh`. It is empty if it has none.
    pub fn type_name(&self) -> Result<String> {
        Ok(self.prim.type_name().map_err(invalid)?.map(|name| name.to_string()).unwrap_or_default())
    }

    /// The time codes at which an attribute has samples.
    pub fn sample_times(&self, name: &str) -> Result<Vec<f64>> {
        self.prim.attribute(name).time_sample_times().map_err(invalid)
    }
}
