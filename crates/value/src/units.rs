//! Amounts as people write them: `20cm`, `2%`, `12f`, `3m/s`.
//!
//! Inside, amounts are SI, except that angles are degrees, as a bare number is.

use flinders_job::{Result, bail};

/// An angle.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Angle {
    pub degrees: f64,
}

impl Angle {
    pub fn cos(self) -> f64 {
        libm::cos(self.degrees.to_radians())
    }
}

/// The powers of length, time, mass and angle in a quantity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Dim(pub [i8; 4]);

impl Dim {
    pub const NONE: Self = Self([0; 4]);

    /// `self × other^power`.
    pub fn times(self, other: Self, power: i8) -> Self {
        Self(std::array::from_fn(|i| self.0[i].saturating_add(other.0[i].saturating_mul(power))))
    }

    /// Its name with an article, for a message.
    pub fn describe(self) -> &'static str {
        let unit = Unit::ALL.into_iter().find(|unit| unit.dim() == self);
        unit.map_or("a compound quantity", Unit::describe)
    }
}

/// What a parameter measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Unit {
    Plain,
    /// A bare number counts hundredths. The amount is a fraction: 50 and 50% are 0.5.
    Percent,
    Length,
    Area,
    Volume,
    Time,
    Angle,
    Speed,
    Acceleration,
    Spin,
    Mass,
    Density,
    Impulse,
}

impl Unit {
    pub const ALL: [Self; 12] = {
        use Unit::*;
        [Plain, Length, Area, Volume, Time, Angle, Speed, Acceleration, Spin, Mass, Density, Impulse]
    };

    /// Its powers, its name with an article, and examples.
    fn facts(self) -> ([i8; 4], &'static str, &'static str) {
        match self {
            Self::Plain => ([0, 0, 0, 0], "a number", "0.5"),
            Self::Percent => ([0, 0, 0, 0], "a percentage", "50%"),
            Self::Length => ([1, 0, 0, 0], "a length", "2mm, 20cm, 1.5m, 3in or 2ft"),
            Self::Area => ([2, 0, 0, 0], "an area", "5mm2, 1cm2 or 2m2"),
            Self::Volume => ([3, 0, 0, 0], "a volume", "1cm3 or 2m3"),
            Self::Time => ([0, 1, 0, 0], "a time", "1.5s, 200ms or 12f"),
            Self::Angle => ([0, 0, 0, 1], "an angle", "30deg or 1rad"),
            Self::Speed => ([1, -1, 0, 0], "a speed", "3m/s or 50km/h"),
            Self::Acceleration => ([1, -2, 0, 0], "an acceleration", "9.81m/s2"),
            Self::Spin => ([0, -1, 0, 1], "a rate of turning", "180deg/s or 30rpm"),
            Self::Mass => ([0, 0, 1, 0], "a mass", "200g or 2kg"),
            Self::Density => ([-3, 0, 1, 0], "a density", "1000kg/m3 or 2.4g/cm3"),
            Self::Impulse => ([1, -1, 1, 0], "an impulse", "5Ns"),
        }
    }

    pub fn dim(self) -> Dim {
        Dim(self.facts().0)
    }

    pub fn describe(self) -> &'static str {
        self.facts().1
    }

    /// What a number without a unit amounts to.
    pub fn bare(self, number: f64) -> f64 {
        if self == Self::Percent { number / 100.0 } else { number }
    }

    /// The size and kind of a unit such as `cm2` or `kg/m3`. A frame, `f`, lasts `1 / fps`.
    pub fn lookup(symbol: &str, fps: f64) -> Option<(f64, Dim)> {
        let (above, below) = symbol.split_once('/').map_or((symbol, None), |(a, b)| (a, Some(b)));
        let (size, dim) = powered_unit(above, fps)?;
        let (per_size, per_dim) = below.map_or(Some((1.0, Dim::NONE)), |unit| powered_unit(unit, fps))?;
        Some((size / per_size, dim.times(per_dim, -1)))
    }
}

fn powered_unit(symbol: &str, fps: f64) -> Option<(f64, Dim)> {
    let symbol = symbol.trim().to_lowercase();
    let powers = [("^2", 2), ("^3", 3), ("2", 2), ("3", 3), ("²", 2), ("³", 3), ("", 1)];
    let (name, power) =
        powers.into_iter().find_map(|(end, power)| Some((symbol.strip_suffix(end)?, power)))?;
    let (size, unit) = match name {
        "um" | "µm" => (1e-6, Unit::Length),
        "mm" => (1e-3, Unit::Length),
        "cm" => (1e-2, Unit::Length),
        "m" => (1.0, Unit::Length),
        "km" => (1e3, Unit::Length),
        "in" | "inch" => (0.0254, Unit::Length),
        "ft" => (0.3048, Unit::Length),
        "ms" => (1e-3, Unit::Time),
        "s" => (1.0, Unit::Time),
        "min" => (60.0, Unit::Time),
        "h" => (3600.0, Unit::Time),
        "f" => (1.0 / fps, Unit::Time),
        "deg" | "°" => (1.0, Unit::Angle),
        "rad" => (1f64.to_degrees(), Unit::Angle),
        "turn" => (360.0, Unit::Angle),
        "rpm" => (6.0, Unit::Spin),
        "g" => (1e-3, Unit::Mass),
        "kg" => (1.0, Unit::Mass),
        "ns" => (1.0, Unit::Impulse),
        _ => return None,
    };
    Some(((0..power).map(|_| size).product(), Dim::NONE.times(unit.dim(), power)))
}

/// A fixed amount plus a share of something that is known only later, such as a model's size.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Amount {
    pub fixed: f64,
    pub share: f64,
}

impl Amount {
    pub const fn fixed(fixed: f64) -> Self {
        Self { fixed, share: 0.0 }
    }

    pub const fn share(share: f64) -> Self {
        Self { fixed: 0.0, share }
    }

    /// The amount, where shares are of `whole`.
    pub fn of(self, whole: f64) -> f64 {
        self.fixed + self.share * whole
    }

    /// Reads a number with an optional unit. With `shares`, `2%` is a share of something.
    pub fn parse(text: &str, unit: Unit, shares: bool, fps: f64) -> Result<Self> {
        let text = text.trim();
        let (digits, symbol) = text.split_at(number_length(text));
        let wanted = || {
            let (_, name, examples) = unit.facts();
            format!("{name} such as {examples}{}", if shares { ", or a percentage" } else { "" })
        };
        let Ok(number) = digits.parse::<f64>() else { bail!("`{text}` is not {}", wanted()) };
        let amount = match symbol.trim() {
            "" => Self::fixed(unit.bare(number)),
            "%" if shares => Self::share(number / 100.0),
            "%" if unit == Unit::Percent => Self::fixed(number / 100.0),
            "%" => bail!("`{text}` is a percentage; give {}", wanted()),
            symbol if symbol.starts_with(',') => {
                bail!("`{text}` has a comma; give one number, with a decimal point")
            }
            symbol => match Unit::lookup(symbol, fps) {
                Some((size, dim)) if dim == unit.dim() => Self::fixed(number * size),
                Some((_, dim)) => bail!("`{text}` is {}; give {}", dim.describe(), wanted()),
                None => bail!("`{text}` has the unknown unit `{symbol}`; give {}", wanted()),
            },
        };
        if !amount.of(1.0).is_finite() {
            bail!("`{text}` is too large");
        }
        Ok(amount)
    }
}

/// How many bytes at the start of `text` look like a number.
pub(crate) fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let sign = |at: usize| at + usize::from(matches!(bytes.get(at), Some(b'+' | b'-')));
    let digits = |at: usize| at + bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits(sign(0));
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) && digits(sign(end + 1)) > sign(end + 1) {
        end = digits(sign(end + 1));
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_convert_to_si_and_degrees() {
        for (text, unit, expected) in [
            ("20cm", Unit::Length, 0.2),
            ("1e3 mm", Unit::Length, 1.0),
            ("-2", Unit::Length, -2.0),
            ("1cm2", Unit::Area, 1e-4),
            ("12f", Unit::Time, 0.5),
            ("30", Unit::Angle, 30.0),
            ("180°/s", Unit::Spin, 180.0),
            ("36km/h", Unit::Speed, 10.0),
            ("9.8m/s²", Unit::Acceleration, 9.8),
            ("2g/cm3", Unit::Density, 2000.0),
            ("50", Unit::Percent, 0.5),
            ("50%", Unit::Percent, 0.5),
        ] {
            let amount = Amount::parse(text, unit, false, 24.0).unwrap();
            assert!((amount.fixed - expected).abs() < 1e-9, "{text} gave {amount:?}");
        }
        assert_eq!(Amount::parse("2%", Unit::Length, true, 24.0).unwrap().of(50.0), 1.0);
    }

    #[test]
    fn a_bad_amount_names_its_cause() {
        for (text, cause) in [
            ("20xy", "unknown unit `xy`"),
            ("2s", "is a time"),
            ("2%", "is a percentage"),
            ("1,5", "decimal point"),
            ("nan", "is not a length"),
            ("", "is not a length"),
            ("1e999", "too large"),
        ] {
            let error = Amount::parse(text, Unit::Length, false, 24.0).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
