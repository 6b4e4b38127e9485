//! When fragments break off: each has the highest sensor value of its points, and goes when that passes the threshold.

use flinders_geom::cut::Cut;
use flinders_mesh::Bounds;
use flinders_value::Notes;

use crate::Input;

#[derive(Clone)]
pub struct Breaking {
    pub threshold: Input,
    /// The side at which the value is 1: bottom, top, back, front, left, right.
    pub from_to: Input,
}

/// The attached fragments and their values, the highest last.
#[derive(Clone)]
pub(super) struct Sensors(Vec<(f64, u32)>);

impl Sensors {
    pub fn from_to(cut: &Cut, choice: usize, notes: &mut Notes) -> Self {
        let bounds = Bounds::around(cut.patches.iter().map(|patch| patch.bounds));
        let (mut axis, from_high) = ([1, 2, 0][choice / 2], choice % 2 == 1);
        if bounds.extent()[axis] <= 1e-6 * bounds.size() && !cut.patches.is_empty() {
            let (flat, longest) = (axis, bounds.extent().max_position());
            let [flat, used] = [flat, longest].map(|axis| ["X", "Y", "Z"][axis]);
            notes.add(
                "flat_source",
                format!("the source is flat along {flat}, so it breaks along {used} instead"),
            );
            axis = longest;
        }
        let value = |own: Bounds| {
            if from_high { own.max[axis] - bounds.min[axis] } else { bounds.max[axis] - own.min[axis] }
        };
        let mut values: Vec<_> =
            cut.patches.iter().map(|patch| value(patch.bounds) / bounds.extent()[axis]).zip(0..).collect();
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self(values)
    }

    /// Each attached fragment, and its value.
    pub fn values(&self) -> impl Iterator<Item = (usize, f64)> {
        self.0.iter().map(|&(value, fragment)| (fragment as usize, value))
    }

    /// Takes out the fragments that break at `threshold`, in ascending order. At 0, that is all of them.
    pub fn fire(&mut self, threshold: f64) -> Vec<usize> {
        let staying = self.0.partition_point(|&(value, _)| threshold > 0.0 && value <= threshold);
        let mut fired: Vec<usize> = self.0.drain(staying..).map(|(_, fragment)| fragment as usize).collect();
        fired.sort_unstable();
        fired
    }
}
