//! Values that are keyed over time. The caller interpolates between the keys, or steps from one to the next.

use flinders_job::{Result, bail};

/// One key of a curve.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(crate) struct Keyframe<T> {
    pub time: f64,
    pub value: T,
}

/// Keys in order of time. Before the first and after the last, the value holds.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Curve<T> {
    /// There is at least one.
    pub(crate) keys: Vec<Keyframe<T>>,
}

impl<T> Curve<T> {
    /// Takes (seconds, value) pairs in any order. Two keys at one time make a jump.
    pub fn new(keys: Vec<(f64, T)>) -> Result<Self> {
        if keys.is_empty() {
            bail!("a curve needs at least one key");
        }
        let mut keys: Vec<_> = keys.into_iter().map(|(time, value)| Keyframe { time, value }).collect();
        keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        Ok(Self { keys })
    }

    /// The values of the keys before and after `time`, and how far it is from the first to the second, 0 up to 1.
    pub fn around(&self, time: f64) -> (&T, &T, f64) {
        let next = self.keys.partition_point(|key| key.time <= time);
        let before = &self.keys[next.saturating_sub(1)];
        let after = &self.keys[next.min(self.keys.len() - 1)];
        let share =
            if after.time > before.time { (time - before.time) / (after.time - before.time) } else { 0.0 };
        (&before.value, &after.value, share)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_runs_between_its_keys_and_holds_outside_them() {
        let curve = Curve::new(vec![(2.0, 'b'), (0.0, 'a')]).unwrap();
        assert_eq!(curve.around(-1.0), (&'a', &'a', 0.0));
        assert_eq!(curve.around(0.5), (&'a', &'b', 0.25));
        assert_eq!(curve.around(2.0), (&'b', &'b', 0.0));
    }
}
