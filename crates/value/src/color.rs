//! Colours as people write them, and the sRGB transfer function (IEC 61966-2-1).

use flinders_job::{Result, bail};

/// Decodes an sRGB level from 0 to 1.
pub fn linear_from_srgb(level: f64) -> f64 {
    if level <= 0.04045 { level / 12.92 } else { libm::pow((level + 0.055) / 1.055, 2.4) }
}

/// Encodes a linear level from 0 to 1.
pub fn srgb_from_linear(level: f64) -> f64 {
    if level <= 0.003_130_8 { level * 12.92 } else { 1.055 * libm::pow(level, 1.0 / 2.4) - 0.055 }
}

/// Red, green and blue from 0 to 1, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Color(pub [f64; 3]);

/// The colours that have names, with their values in CSS.
const NAMED: [(&str, u32); 12] = [
    ("black", 0x000000),
    ("white", 0xffffff),
    ("grey", 0x808080),
    ("gray", 0x808080),
    ("red", 0xff0000),
    ("green", 0x008000),
    ("blue", 0x0000ff),
    ("yellow", 0xffff00),
    ("orange", 0xffa500),
    ("purple", 0x800080),
    ("brown", 0xa52a2a),
    ("pink", 0xffc0cb),
];

impl Color {
    /// From `0xrrggbb`.
    pub fn hex(digits: u32) -> Self {
        let [_, red, green, blue] = digits.to_be_bytes();
        Self([red, green, blue].map(|byte| f64::from(byte) / 255.0))
    }

    /// Reads `#rrggbb`, `#rgb`, a name, or `r,g,b` from 0 to 1.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        match Self::from_name(text).or_else(|| Self::from_digits(text)).or_else(|| Self::from_levels(text)) {
            Some(color) => Ok(color),
            None => bail!("`{text}` is not a colour such as #ff8800, orange or 1,0.5,0"),
        }
    }

    fn from_name(text: &str) -> Option<Self> {
        let (_, digits) = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text))?;
        Some(Self::hex(*digits))
    }

    /// From three or six hexadecimal digits, with or without `#`.
    fn from_digits(text: &str) -> Option<Self> {
        let mut digits = text.strip_prefix('#').unwrap_or(text).to_owned();
        if digits.len() == 3 {
            digits = digits.chars().flat_map(|digit| [digit, digit]).collect();
        }
        if digits.len() != 6 {
            return None;
        }
        u32::from_str_radix(&digits, 16).ok().map(Self::hex)
    }

    fn from_levels(text: &str) -> Option<Self> {
        let levels: Vec<f64> =
            text.split(',').map(|level| level.trim().parse().ok()).collect::<Option<_>>()?;
        let levels: [f64; 3] = levels.try_into().ok()?;
        levels.iter().all(|level| (0.0..=1.0).contains(level)).then_some(Self(levels))
    }

    /// A colour for a label, far from those of the labels next to it.
    ///
    /// Hue, saturation and value each follow an additive recurrence with an irrational step, which never repeats and
    /// spreads evenly. The steps are the inverses of the golden ratio, of the plastic number, and of its square.
    pub fn distinct(label: f64) -> Self {
        if !label.is_finite() {
            return Self([0.5; 3]);
        }
        let recurrence = |step: f64| (label * step).rem_euclid(1.0);
        let hue = recurrence(0.618_033_988_75);
        let saturation = 0.8 - 0.35 * recurrence(0.754_877_666_25);
        let value = 0.95 - 0.25 * recurrence(0.569_840_291);
        Self::from_hsv(hue, saturation, value)
    }

    /// From hue, saturation and value, each from 0 to 1.
    fn from_hsv(hue: f64, saturation: f64, value: f64) -> Self {
        // The hue circle has six sectors, and each channel follows the same ramp from a sector of its own.
        let channel = |first_sector: f64| {
            let sector = (first_sector + 6.0 * hue) % 6.0;
            value * (1.0 - saturation * sector.min(4.0 - sector).clamp(0.0, 1.0))
        };
        Self([channel(5.0), channel(3.0), channel(1.0)])
    }

    /// Its grey level, by the weights of Rec. 709. The sum is arranged so that a grey keeps its level exactly.
    pub fn brightness(self) -> f64 {
        let Self([red, green, blue]) = self;
        green + 0.2126 * (red - green) + 0.0722 * (blue - green)
    }

    /// Red, green and blue in linear light.
    pub fn linear(self) -> [f64; 3] {
        let Self(levels) = self;
        levels.map(linear_from_srgb)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_can_be_written_four_ways() {
        for text in ["#ff0000", "#F00", "Red", "1, 0, 0"] {
            assert_eq!(Color::parse(text).unwrap(), Color([1.0, 0.0, 0.0]));
        }
        assert!(Color::parse("2,0,0").is_err());
    }

    #[test]
    fn middle_grey_is_a_fifth_of_the_light() {
        assert!((linear_from_srgb(0.5) - 0.214).abs() < 1e-3);
        assert!((srgb_from_linear(linear_from_srgb(0.5)) - 0.5).abs() < 1e-12);
    }
}
