//! Colours as people write them, and the sRGB curve.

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
        Self([16, 8, 0].map(|shift| f64::from(digits >> shift & 255) / 255.0))
    }

    /// Reads `#rrggbb`, `#rgb`, a name, or `r,g,b` from 0 to 1.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let digits = text.strip_prefix('#').unwrap_or(text);
        let digits = if digits.len() == 3 {
            digits.chars().flat_map(|digit| [digit; 2]).collect()
        } else {
            digits.to_owned()
        };
        let named = NAMED.iter().find(|named| named.0.eq_ignore_ascii_case(text)).map(|named| named.1);
        if let Some(hex) = named.or(u32::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 6)) {
            return Ok(Self::hex(hex));
        }
        let levels = text
            .split(',')
            .map(|level| level.trim().parse().ok().filter(|level| (0.0..=1.0).contains(level)));
        match levels.collect::<Option<Vec<f64>>>().as_deref() {
            Some(&[red, green, blue]) => Ok(Self([red, green, blue])),
            _ => bail!("`{text}` is not a colour such as #ff8800, orange or 1,0.5,0"),
        }
    }

    /// A colour for a label, far from those of the labels next to it.
    pub fn distinct(label: f64) -> Self {
        // Steps of irrational size never repeat, and these spread the most evenly.
        let [hue, pale, dark] =
            [0.618_033_988_75, 0.754_877_666_25, 0.569_840_291].map(|step| (label * step).rem_euclid(1.0));
        let (saturation, value) = (0.8 - 0.35 * pale, 0.95 - 0.25 * dark);
        let channel = |offset: f64| {
            let sector = (offset + 6.0 * hue) % 6.0;
            value * (1.0 - saturation * sector.min(4.0 - sector).clamp(0.0, 1.0))
        };
        if label.is_finite() { Self([5.0, 3.0, 1.0].map(channel)) } else { Self([0.5; 3]) }
    }

    /// Its grey level, by the weights of Rec. 709. A grey keeps its level exactly.
    pub fn brightness(self) -> f64 {
        let [red, green, blue] = self.0;
        green + 0.2126 * (red - green) + 0.0722 * (blue - green)
    }

    pub fn linear(self) -> [f64; 3] {
        self.0.map(linear_from_srgb)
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
