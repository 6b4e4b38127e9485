//! The values of a prim's attributes, whatever their precision.

use flinders_job::{Result, bail};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use openusd::sdf::Value;
use openusd::usd::{Attribute, Prim, TimeCode};

use super::fault;

/// Rows of numbers. A quaternion is W, X, Y and Z.
#[derive(Default)]
pub(super) struct Numbers {
    pub values: Vec<f64>,
    pub width: usize,
}

impl Numbers {
    fn rows<const N: usize, T: Into<[S; N]>, S: Into<f64>>(
        rows: impl IntoIterator<Item = T>,
    ) -> Option<Self> {
        Some(Self { values: rows.into_iter().flat_map(Into::into).map(Into::into).collect(), width: N })
    }

    pub fn of(value: Value) -> Option<Self> {
        macro_rules! table {
            ($($one:ident $many:ident $width:literal $($scalar:ty)?),*) => {
                match value {
                    $(Value::$one(one) => Self::rows::<$width, _, table!(@ $($scalar)?)>([one]),)*
                    $(Value::$many(many) => Self::rows::<$width, _, table!(@ $($scalar)?)>(many),)*
                    Value::Float(one) => Self::rows([[one]]),
                    Value::Double(one) => Self::rows([[one]]),
                    Value::Half(one) => Self::rows([[one]]),
                    Value::Int(one) => Self::rows([[one]]),
                    Value::FloatVec(many) => Self::rows(many.into_iter().map(|one| [one])),
                    Value::DoubleVec(many) => Self::rows(many.into_iter().map(|one| [one])),
                    Value::IntVec(many) => Self::rows(many.into_iter().map(|one| [one])),
                    Value::Int64Vec(many) => Self::rows(many.into_iter().map(|one| [one as f64])),
                    _ => None,
                }
            };
            (@ $scalar:ty) => { $scalar };
            (@) => { _ };
        }
        table!(
            Vec2f Vec2fVec 2 f32, Vec3f Vec3fVec 3 f32, Vec4f Vec4fVec 4 f32, Quatf QuatfVec 4 f32,
            Vec2d Vec2dVec 2 f64, Vec3d Vec3dVec 3 f64, Vec4d Vec4dVec 4 f64, Quatd QuatdVec 4 f64,
            Vec2h Vec2hVec 2, Vec3h Vec3hVec 3, Quath QuathVec 4, Matrix4d Matrix4dVec 16 f64
        )
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.width.max(1)
    }

    pub fn row(&self, row: usize) -> Option<&[f64]> {
        self.values.get(row * self.width..(row + 1) * self.width).filter(|row| !row.is_empty())
    }

    pub fn vector(&self, row: usize) -> Option<DVec3> {
        self.row(row)?.first_chunk().copied().map(DVec3::from_array)
    }

    pub fn rotation(&self, row: usize) -> Option<DQuat> {
        let [w, x, y, z] = *self.row(row)?.first_chunk()?;
        Some(DQuat::from_xyzw(x, y, z, w).normalize()).filter(|rotation| rotation.is_finite())
    }

    /// What is negative becomes too large for any list.
    pub fn indices(&self) -> Vec<u32> {
        self.values.iter().map(|&index| index as i32 as u32).collect()
    }
}

pub(super) fn word(value: Value) -> Option<String> {
    match value {
        Value::Token(word) => Some(word.to_string()),
        Value::String(text) => Some(text),
        Value::AssetPath(path) => Some(path.into_string()),
        _ => None,
    }
}

/// A prim at a time code.
#[derive(Clone)]
pub(super) struct Moment {
    pub prim: Prim,
    pub time: f64,
}

impl Moment {
    pub fn of(&self, prim: Prim) -> Self {
        Self { prim, time: self.time }
    }

    pub fn value(&self, attribute: &Attribute) -> Result<Option<Value>> {
        attribute.get_at(TimeCode::new(self.time)).map_err(fault)
    }

    /// None at all, if it has no such attribute.
    pub fn numbers(&self, name: &str) -> Result<Numbers> {
        Ok(self.value(&self.prim.attribute(name))?.and_then(Numbers::of).unwrap_or_default())
    }

    pub fn word(&self, name: &str) -> Result<String> {
        Ok(self.value(&self.prim.attribute(name))?.and_then(word).unwrap_or_default())
    }

    pub fn kind(&self) -> Result<String> {
        Ok(self.prim.type_name().map_err(fault)?.map(|name| name.to_string()).unwrap_or_default())
    }

    /// The names of its transform's steps, outermost first.
    pub fn steps(&self) -> Result<Vec<String>> {
        Ok(match self.value(&self.prim.attribute("xformOpOrder"))? {
            Some(Value::TokenVec(steps)) => steps.iter().map(ToString::to_string).collect(),
            Some(Value::StringVec(steps)) => steps,
            _ => Vec::new(),
        })
    }

    pub fn matrix(&self, steps: &[String]) -> Result<DAffine3> {
        let step = |step: &String| {
            let name = step.trim_start_matches("!invert!");
            let (numbers, kind) = (self.numbers(name)?, name.split(':').nth(1).unwrap_or_default());
            let (axis, row) = (
                |letter: u8| usize::from(letter.wrapping_sub(b'X')).min(2),
                numbers.row(0).unwrap_or_default(),
            );
            let turn = |axis: usize, degrees: f64| {
                DAffine3::from_axis_angle(DVec3::AXES[axis], degrees.to_radians())
            };
            let matrix = match (
                kind.trim_end_matches(['X', 'Y', 'Z']),
                kind.bytes().last().map(axis).unwrap_or(0),
                row,
            ) {
                (_, _, []) => DAffine3::IDENTITY,
                ("translate", _, &[x, y, z]) => DAffine3::from_translation(DVec3::new(x, y, z)),
                ("translate", axis, &[way]) => DAffine3::from_translation(DVec3::AXES[axis] * way),
                ("scale", _, &[x, y, z]) => DAffine3::from_scale(DVec3::new(x, y, z)),
                ("scale", axis, &[factor]) => {
                    DAffine3::from_scale(DVec3::ONE + DVec3::AXES[axis] * (factor - 1.0))
                }
                ("rotate", axis, &[degrees]) => turn(axis, degrees),
                ("rotate", _, angles @ [_, _, _]) => kind["rotate".len()..]
                    .bytes()
                    .map(axis)
                    .fold(DAffine3::IDENTITY, |before, axis| turn(axis, angles[axis]) * before),
                ("orient", ..) => DAffine3::from_quat(numbers.rotation(0).unwrap_or_default()),
                ("transform", _, row) if row.len() == 16 => DAffine3::from_mat4(DMat4::from_cols_slice(row)),
                _ => bail!("`{name}` is not a known step of a transform"),
            };
            Ok(if name.len() < step.len() { matrix.inverse() } else { matrix })
        };
        steps
            .iter()
            .filter(|step| *step != RESET)
            .try_fold(DAffine3::IDENTITY, |outer, own| Ok(outer * step(own)?))
    }
}

/// The step by which a prim leaves its parents' transforms out.
pub(super) const RESET: &str = "!resetXformStack!";
