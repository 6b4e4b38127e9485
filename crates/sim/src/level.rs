//! Fragment's `level`: the share of the sources' area that is still attached.

/// A running total over one source or several.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Level {
    pub area: f64,
    pub attached_area: f64,
    /// How many areas are in `attached_area`. It makes that exactly 0 at the end, whatever the rounding.
    pub terms: usize,
}

impl Level {
    /// For a source of `fragments`, none of which has gone.
    pub fn whole(area: f64, fragments: usize) -> Self {
        Self { area, attached_area: area, terms: fragments }
    }

    pub fn add(&mut self, other: &Self) {
        self.area += other.area;
        self.attached_area += other.attached_area;
        self.terms += other.terms;
    }

    /// Takes off one fragment's area.
    pub fn release(&mut self, area: f64) {
        self.terms -= 1;
        self.attached_area = if self.terms == 0 { 0.0 } else { (self.attached_area - area).max(0.0) };
    }

    pub fn share(&self) -> f64 {
        if self.area > 0.0 { (self.attached_area / self.area).min(1.0) } else { 1.0 }
    }

    /// The share of `final_area`, which includes sources that were cut later. Those count as whole until then.
    pub fn share_of(&self, final_area: f64) -> f64 {
        let attached_area = self.attached_area + (final_area - self.area);
        Self { area: final_area, attached_area, ..*self }.share()
    }
}
