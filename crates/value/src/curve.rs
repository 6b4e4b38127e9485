//! Values keyed over time.

use flinders_job::{Result, bail};

/// Keys in order of time. Before the first and after the last, the value holds.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Curve<T>(pub(crate) Vec<(f64, T)>);

impl<T> Curve<T> {
    /// Takes (seconds, value) pairs in any order. Two keys at one time make a jump.
    pub fn new(mut keys: Vec<(f64, T)>) -> Result<Self> {
        if keys.is_empty() {
            bail!("a curve needs at least one key");
        }
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Self(keys))
    }

    /// The keys on either side of `time`, and how far it has come from the first to the second, 0 up to 1.
    pub fn around(&self, time: f64) -> (&T, &T, f64) {
        let next = self.0.partition_point(|key| key.0 <= time);
        let (from, to) = (&self.0[next.saturating_sub(1)], &self.0[next.min(self.0.len() - 1)]);
        (&from.1, &to.1, if to.0 > from.0 { (time - from.0) / (to.0 - from.0) } else { 0.0 })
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
