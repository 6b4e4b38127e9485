//! Reads a prim's transform and visibility as a joint. A transform in USD is a product of named operations
//! ("xformOps"), each of which is an attribute that may be animated.

use flinders_job::{Result, bail};
use glam::{DAffine3, DMat4, DVec3};

use super::spline::Spline;
use super::values::{Numbers, PrimAtTime};
use crate::reading::Reading;
use crate::scene::{Joint, TransformKey, VisibilityKey};

/// The operation by which a prim leaves out the transforms of its ancestors.
const RESET: &str = "!resetXformStack!";
/// The prefix of an operation that applies the inverse of its attribute.
const INVERT: &str = "!invert!";

struct Op {
    attribute: String,
    is_inverted: bool,
    spline: Option<Spline>,
}

/// The joint of a prim. It is at rest at the time of `at`.
pub(super) fn read_joint(
    at: &PrimAtTime,
    parent: Option<usize>,
    codes_per_second: f64,
    reading: &mut Reading,
) -> Result<Joint> {
    let context = reading.context;
    // The outermost comes first. A Scope, or a prim without a type, has no transform.
    let mut names = if ["Scope", ""].contains(&at.type_name()?.as_str()) {
        Vec::new()
    } else {
        at.texts("xformOpOrder")?
    };
    let reset = names.iter().rposition(|name| name == RESET);
    let mut ops = Vec::new();
    for name in names.split_off(reset.map_or(0, |reset| reset + 1)) {
        let attribute = name.trim_start_matches(INVERT).to_owned();
        let spline = Spline::of(at, &attribute)?;
        if spline.as_ref().is_some_and(|spline| spline.is_extended) {
            reading.ignored.add("the loops and the extrapolation of splines");
        }
        let spline = if spline.is_some() { spline } else { Spline::through_samples(at, &attribute)? };
        ops.push(Op { attribute, is_inverted: name.starts_with(INVERT), spline });
    }
    let key_times = key_times(at, &ops)?;
    let rest = local_matrix(at, &ops)?;
    let mut transform_keys = Vec::with_capacity(key_times.len());
    for code in key_times {
        context.check()?;
        let matrix = local_matrix(&at.with_time(code), &ops)?;
        transform_keys.push(TransformKey { time: code / codes_per_second, matrix });
    }

    let is_hidden = !is_visible(at)?;
    let mut visibility_keys = Vec::new();
    for code in at.sample_times("visibility")? {
        context.check()?;
        let is_visible = is_visible(&at.with_time(code))?;
        visibility_keys.push(VisibilityKey { time: code / codes_per_second, is_visible });
    }
    Ok(Joint {
        name: at.prim.path().name().unwrap_or_default().to_owned(),
        parent: if reset.is_some() { None } else { parent },
        hidden_with: reset.and(parent),
        rest,
        transform_keys,
        is_hidden,
        visibility_keys,
        light: None,
    })
}

fn is_visible(at: &PrimAtTime) -> Result<bool> {
    Ok(at.text("visibility")? != "invisible")
}

/// The time codes at which the transform needs a key. There are none if it does not move.
fn key_times(at: &PrimAtTime, ops: &[Op]) -> Result<Vec<f64>> {
    const MAX_SUBDIVISIONS: f64 = 240.0;
    let mut samples = Vec::new();
    for op in ops {
        samples.extend(at.sample_times(&op.attribute)?);
        samples.extend(op.spline.iter().flat_map(Spline::times));
    }
    samples.sort_by(f64::total_cmp);
    samples.dedup();
    if samples.len() < 2 {
        return Ok(Vec::new());
    }

    // An angle may run through more than half a turn between two samples, which a blend of two matrices can't. So
    // with angles, as with splines, there is a key at about every time code.
    let has_angles = ops.iter().any(|op| op.attribute.contains("rotate") || op.spline.is_some());
    let mut times = Vec::new();
    for (&start, &end) in samples.iter().zip(&samples[1..]) {
        let span = end - start;
        let subdivisions = if has_angles { span.clamp(1.0, MAX_SUBDIVISIONS) as usize } else { 1 };
        times.extend((0..subdivisions).map(|step| start + span * step as f64 / subdivisions as f64));
    }
    times.extend(samples.last());
    Ok(times)
}

fn local_matrix(at: &PrimAtTime, ops: &[Op]) -> Result<DAffine3> {
    let mut matrix = DAffine3::IDENTITY;
    for op in ops {
        let numbers = match &op.spline {
            Some(spline) => Numbers { values: vec![spline.at(at.time)], width: 1 },
            None => at.numbers(&op.attribute)?,
        };
        let op_matrix = op_matrix(&op.attribute, &numbers)?;
        matrix *= if op.is_inverted { op_matrix.inverse() } else { op_matrix };
    }
    Ok(matrix)
}

/// The matrix of the attribute `name`, such as `xformOp:rotateXYZ:pivot`. Without a value it is the identity.
fn op_matrix(name: &str, numbers: &Numbers) -> Result<DAffine3> {
    let op_type = name.split(':').nth(1).unwrap_or_default();
    let action = op_type.trim_end_matches(['X', 'Y', 'Z']);
    // An operation with a single value ends in the letter of its axis.
    let axis = op_type.bytes().last().map_or(0, axis_index);
    Ok(match (action, numbers.row(0)) {
        (_, []) => DAffine3::IDENTITY,
        ("translate", &[x, y, z]) => DAffine3::from_translation(DVec3::new(x, y, z)),
        ("translate", &[distance]) => DAffine3::from_translation(DVec3::AXES[axis] * distance),
        ("scale", &[x, y, z]) => DAffine3::from_scale(DVec3::new(x, y, z)),
        ("scale", &[factor]) => DAffine3::from_scale(DVec3::ONE + DVec3::AXES[axis] * (factor - 1.0)),
        ("rotate", &[degrees]) => rotation_about(axis, degrees),
        ("rotate", &[x, y, z]) => euler_rotation(&op_type[action.len()..], [x, y, z]),
        ("orient", _) => DAffine3::from_quat(numbers.rotation(0).unwrap_or_default()),
        ("transform", row) if row.len() == 16 => DAffine3::from_mat4(DMat4::from_cols_slice(row)),
        _ => bail!("`{name}` is not a known step of a transform"),
    })
}

fn axis_index(letter: u8) -> usize {
    match letter {
        b'X' => 0,
        b'Y' => 1,
        _ => 2,
    }
}

fn rotation_about(axis: usize, degrees: f64) -> DAffine3 {
    DAffine3::from_axis_angle(DVec3::AXES[axis], degrees.to_radians())
}

/// Rotates about the axes in the `order` of their letters. The angles are always those about X, Y and Z.
fn euler_rotation(order: &str, degrees: [f64; 3]) -> DAffine3 {
    let mut matrix = DAffine3::IDENTITY;
    for axis in order.bytes().map(axis_index) {
        matrix = rotation_about(axis, degrees[axis]) * matrix;
    }
    matrix
}
