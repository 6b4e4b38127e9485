//! Amounts as people write them: `20cm`, `2%`, `12f`, `3m/s`.

use flinders_job::{Result, bail};

use crate::units::Unit;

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

    /// Reads a number with an optional unit, which must have the dimension of `unit`. With `takes_shares`, `2%` is a
    /// share of something. `fps` gives the length of a frame.
    pub fn parse(text: &str, unit: Unit, takes_shares: bool, fps: f64) -> Result<Self> {
        let text = text.trim();
        let (digits, symbol) = text.split_at(number_length(text));
        let wanted = || {
            let or_share = if takes_shares { ", or a percentage" } else { "" };
            format!("{} such as {}{or_share}", unit.describe(), unit.examples())
        };
        let Ok(number) = digits.parse::<f64>() else { bail!("`{text}` is not {}", wanted()) };
        let amount = match symbol.trim() {
            "" => Self::fixed(unit.bare(number)),
            "%" if takes_shares => Self::share(number / 100.0),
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

/// How many bytes at the start of `text` look like a decimal number, with its sign, fraction and exponent.
pub(crate) fn number_length(text: &str) -> usize {
    let mut rest = skip_digits(skip_sign(text));
    if let Some(fraction) = rest.strip_prefix('.') {
        rest = skip_digits(fraction);
    }
    // An `e` without digits after it belongs to the unit.
    if let Some(exponent) = rest.strip_prefix(['e', 'E']).map(skip_sign)
        && exponent.starts_with(|c: char| c.is_ascii_digit())
    {
        rest = skip_digits(exponent);
    }
    text.len() - rest.len()
}

fn skip_sign(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn skip_digits(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_ascii_digit())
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
