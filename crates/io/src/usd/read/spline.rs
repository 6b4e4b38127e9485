//! Evaluates the spline of an attribute, which `openusd` parses but does not play.

use std::collections::HashMap;

use flinders_job::Result;
use glam::{DVec2, FloatExt, dvec2};
use openusd::sdf::Value;

use super::values::{Numbers, PrimAtTime, text_of};

struct Knot {
    /// Its time code and its value.
    point: DVec2,
    /// From the knot to the control points of the Bézier curves before and after it.
    handles: [DVec2; 2],
    /// How the value gets to the next knot.
    mode: String,
}

impl Knot {
    fn of(fields: &HashMap<String, Value>) -> Self {
        let number = |name: &str| {
            fields.get(name).cloned().and_then(Numbers::of).and_then(|own| own.first()).unwrap_or(0.0)
        };
        // A file gives a tangent's width and then its slope. The library names them the other way round.
        let handle = |side: &str| {
            dvec2(1.0, number(&format!("{side}TangentWidth"))) * number(&format!("{side}TangentSlope"))
        };
        Self {
            point: dvec2(number("time"), number("value")),
            handles: [-handle("pre"), handle("post")],
            mode: fields.get("nextInterpolationMode").cloned().and_then(text_of).unwrap_or_default(),
        }
    }
}

/// It has at least one knot. Outside its knots, the nearest holds.
pub(super) struct Spline {
    knots: Vec<Knot>,
    /// Whether the file has it loop or run on instead.
    pub is_extended: bool,
}

impl Spline {
    /// Straight lines through the time samples of a single number. `openusd` takes a sample that is spelled
    /// without a decimal point for an integer, and holds it.
    pub fn through_samples(at: &PrimAtTime, attribute: &str) -> Result<Option<Self>> {
        let mut knots = Vec::new();
        for time in at.sample_times(attribute)? {
            let &[value] = at.with_time(time).numbers(attribute)?.row(0) else { return Ok(None) };
            knots.push(Knot { point: dvec2(time, value), handles: [DVec2::ZERO; 2], mode: "linear".into() });
        }
        Ok((!knots.is_empty()).then_some(Self { knots, is_extended: false }))
    }

    pub fn of(at: &PrimAtTime, attribute: &str) -> Result<Option<Self>> {
        let Some(Value::Dictionary(fields)) = at.metadata(attribute, "spline")? else { return Ok(None) };
        let Some(Value::ValueVec(knots)) = fields.get("knots") else { return Ok(None) };
        let knot_of =
            |knot: &Value| if let Value::Dictionary(own) = knot { Some(Knot::of(own)) } else { None };
        let mut knots: Vec<Knot> = knots.iter().filter_map(knot_of).collect();
        knots.sort_by(|a, b| a.point.x.total_cmp(&b.point.x));
        let extends = |name: &&str| match fields.get(*name) {
            Some(Value::Dictionary(own)) => {
                own.get("mode").cloned().and_then(text_of).as_deref() != Some("held")
            }
            _ => false,
        };
        let is_extended = ["preExtrapolation", "postExtrapolation", "loopParameters"].iter().any(extends);
        Ok((!knots.is_empty()).then_some(Self { knots, is_extended }))
    }

    pub fn times(&self) -> impl Iterator<Item = f64> {
        self.knots.iter().map(|knot| knot.point.x)
    }

    pub fn at(&self, time: f64) -> f64 {
        let next = self.knots.partition_point(|knot| knot.point.x <= time);
        let from = &self.knots[next.saturating_sub(1)];
        let Some(to) = self.knots.get(next).filter(|_| next > 0) else { return from.point.y };
        match from.mode.as_str() {
            "linear" => time.remap(from.point.x, to.point.x, from.point.y, to.point.y),
            "curve" => bezier_at(
                [from.point, from.point + from.handles[1], to.point + to.handles[0], to.point],
                time,
            ),
            _ => from.point.y,
        }
    }
}

/// The height of a cubic Bézier curve at `x`, by bisection and de Casteljau's algorithm.
fn bezier_at([a, b, c, d]: [DVec2; 4], x: f64) -> f64 {
    const STEPS: usize = 48;
    let point_at = |share: f64| {
        let middle = b.lerp(c, share);
        a.lerp(b, share).lerp(middle, share).lerp(middle.lerp(c.lerp(d, share), share), share)
    };
    let mut low = 0.0;
    let mut high = 1.0;
    for _ in 0..STEPS {
        let middle = f64::midpoint(low, high);
        if point_at(middle).x <= x { low = middle } else { high = middle }
    }
    point_at(low).y
}
