//! Ramps of grey, which remap a value from 0 to 1 by linear interpolation between stops.

use flinders_job::{Result, bail};

use crate::color::Color;
use crate::curve::{Curve, Keyframe};

/// Stops, each a place from 0 to 1 and a level. The default runs from black to white, and changes nothing.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Gradient {
    /// A key's time is the stop's place, and its value is the level.
    stops: Curve<f64>,
}

impl Default for Gradient {
    fn default() -> Self {
        let black = Keyframe { time: 0.0, value: 0.0 };
        let white = Keyframe { time: 1.0, value: 1.0 };
        Self { stops: Curve { keys: vec![black, white] } }
    }
}

impl Gradient {
    /// Reads stops such as `0=black,0.5=1,100%=#808080`, or evenly spaced levels such as `white,black`.
    pub fn parse(text: &str) -> Result<Self> {
        let intervals = (text.split(',').count() - 1).max(1) as f64;
        let mut stops = Vec::new();
        for (index, stop) in text.split(',').enumerate() {
            stops.push(match stop.split_once('=') {
                Some((place, level)) => (parse_place(place.trim())?, parse_level(level.trim())?),
                None => (index as f64 / intervals, parse_level(stop.trim())?),
            });
        }
        Ok(Self { stops: Curve::new(stops)? })
    }

    /// The level at `place`.
    pub fn at(&self, place: f64) -> f64 {
        let (from, to, share) = self.stops.around(place);
        from + (to - from) * share
    }

    /// The highest level from the place `from` up to `to`.
    pub fn highest(&self, from: f64, to: f64) -> f64 {
        let at_ends = self.at(from).max(self.at(to));
        let between = self.stops.keys.iter().filter(|stop| (from..=to).contains(&stop.time));
        between.map(|stop| stop.value).fold(at_ends, f64::max)
    }

    /// The place where the black stretch at its start ends, or 0 if there is none.
    pub fn black_until(&self) -> f64 {
        let stops = &self.stops.keys;
        match stops.iter().position(|stop| stop.value > 0.0) {
            Some(0) => 0.0,
            Some(first_lit) => stops[first_lit - 1].time,
            None => 1.0,
        }
    }

    /// Whether each level is at least as high as the one before.
    pub fn never_falls(&self) -> bool {
        self.stops.keys.is_sorted_by(|a, b| a.value <= b.value)
    }
}

fn parse_place(text: &str) -> Result<f64> {
    match parse_share(text) {
        Some(place) if place <= 1.0 => Ok(place),
        _ => bail!("a stop lies from 0 to 1, not at `{text}`"),
    }
}

/// A number, a percentage, or the brightness of a colour.
fn parse_level(text: &str) -> Result<f64> {
    if let Some(level) = parse_share(text) {
        return Ok(level);
    }
    match Color::parse(text) {
        Ok(color) => Ok(color.brightness()),
        Err(_) => bail!("`{text}` is not a level such as 0.5, 50%, white or #808080"),
    }
}

/// A number or a percentage that is not negative.
fn parse_share(text: &str) -> Option<f64> {
    /// Small enough that no product of values overflows.
    const LARGEST: f64 = 1e15;
    let number = match text.strip_suffix('%') {
        Some(hundredths) => hundredths.trim().parse::<f64>().ok()? / 100.0,
        None => text.parse().ok()?,
    };
    (0.0..=LARGEST).contains(&number).then_some(number)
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
