//! Ramps of grey, which remap a value from 0 to 1.

use flinders_job::{Result, bail};

use crate::{Color, Curve};

/// Stops, each a place from 0 to 1 and a level. The default runs from black to white, and changes nothing.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Gradient(Curve<f64>);

impl Default for Gradient {
    fn default() -> Self {
        Self(Curve(vec![(0.0, 0.0), (1.0, 1.0)]))
    }
}

fn share(text: &str) -> Option<f64> {
    let number = match text.strip_suffix('%') {
        Some(hundredths) => hundredths.trim().parse::<f64>().ok()? / 100.0,
        None => text.parse().ok()?,
    };
    (0.0..=1e15).contains(&number).then_some(number)
}

impl Gradient {
    /// Reads stops such as `0=black,0.5=1,100%=#808080`, or evenly spaced levels such as `white,black`.
    pub fn parse(text: &str) -> Result<Self> {
        let last = (text.split(',').count() - 1).max(1) as f64;
        let stop = |(at, stop): (usize, &str)| {
            let (place, level) = match stop.split_once('=') {
                None => (at as f64 / last, stop.trim()),
                Some((place, level)) => match share(place.trim()).filter(|place| *place <= 1.0) {
                    Some(place) => (place, level.trim()),
                    None => bail!("a stop lies from 0 to 1, not at `{}`", place.trim()),
                },
            };
            match share(level).or_else(|| Color::parse(level).ok().map(Color::brightness)) {
                Some(level) => Ok((place, level)),
                None => bail!("`{level}` is not a level such as 0.5, 50%, white or #808080"),
            }
        };
        Curve::new(text.split(',').enumerate().map(stop).collect::<Result<_>>()?).map(Self)
    }

    pub fn at(&self, place: f64) -> f64 {
        let (from, to, share) = self.0.around(place);
        from + (to - from) * share
    }

    /// The highest level from `from` up to `to`.
    pub fn highest(&self, from: f64, to: f64) -> f64 {
        let between = self.0.0.iter().filter(|stop| (from..=to).contains(&stop.0));
        between.map(|stop| stop.1).fold(self.at(from).max(self.at(to)), f64::max)
    }

    /// Where the black stretch at its start ends: 0 if there is none.
    pub fn black_until(&self) -> f64 {
        match self.0.0.iter().position(|stop| stop.1 > 0.0) {
            Some(first_lit) => first_lit.checked_sub(1).map_or(0.0, |black| self.0.0[black].0),
            None => 1.0,
        }
    }

    pub fn never_falls(&self) -> bool {
        self.0.0.is_sorted_by(|a, b| a.1 <= b.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stops_are_placed_or_spread_evenly() {
        assert_eq!(Gradient::parse("black,white").unwrap(), Gradient::default());
        let peak = Gradient::parse("0=0, 25%=#ffffff, 1=50%").unwrap();
        assert_eq!([peak.at(0.125), peak.at(2.0), peak.highest(0.1, 0.9)], [0.5, 0.5, 1.0]);
        assert!(!peak.never_falls());
    }

    #[test]
    fn the_black_stretch_ends_at_its_last_black_stop() {
        let ends = ["0,1", "0.3=0,1=1", "0=0,0.6=0,1=1", "1,0", "0"];
        assert_eq!(ends.map(|text| Gradient::parse(text).unwrap().black_until()), [0.0, 0.3, 0.6, 0.0, 1.0]);
    }

    #[test]
    fn a_bad_stop_is_named() {
        assert!(Gradient::parse("0=0,2=1").unwrap_err().to_string().contains("not at `2`"));
        assert!(Gradient::parse("0,whit").unwrap_err().to_string().contains("`whit` is not a level"));
    }
}
