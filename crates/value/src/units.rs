//! Units of measurement, and their dimensions for dimensional analysis.
//!
//! Inside the program, all amounts are SI, except that angles are degrees.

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

/// The dimension of a quantity: the power of each base quantity in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Dim {
    length: i8,
    time: i8,
    mass: i8,
    angle: i8,
}

impl Dim {
    pub const NONE: Self = Self { length: 0, time: 0, mass: 0, angle: 0 };

    /// `self × other^power`.
    pub fn times(self, other: Self, power: i8) -> Self {
        let combine = |own: i8, others: i8| own.saturating_add(others.saturating_mul(power));
        Self {
            length: combine(self.length, other.length),
            time: combine(self.time, other.time),
            mass: combine(self.mass, other.mass),
            angle: combine(self.angle, other.angle),
        }
    }

    /// The dimension of the square root, if all powers are even.
    pub(crate) fn square_root(self) -> Option<Self> {
        let half = |power: i8| (power % 2 == 0).then_some(power / 2);
        Some(Self {
            length: half(self.length)?,
            time: half(self.time)?,
            mass: half(self.mass)?,
            angle: half(self.angle)?,
        })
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
    /// An angular velocity.
    Spin,
    Mass,
    Density,
    Impulse,
}

impl Unit {
    /// One unit for each dimension. `Percent` is left out, since it has that of `Plain`.
    pub const ALL: [Self; 12] = {
        use Unit::*;
        [Plain, Length, Area, Volume, Time, Angle, Speed, Acceleration, Spin, Mass, Density, Impulse]
    };

    pub fn dim(self) -> Dim {
        match self {
            Self::Plain | Self::Percent => Dim::NONE,
            Self::Length => Dim { length: 1, ..Dim::NONE },
            Self::Area => Dim { length: 2, ..Dim::NONE },
            Self::Volume => Dim { length: 3, ..Dim::NONE },
            Self::Time => Dim { time: 1, ..Dim::NONE },
            Self::Angle => Dim { angle: 1, ..Dim::NONE },
            Self::Speed => Dim { length: 1, time: -1, ..Dim::NONE },
            Self::Acceleration => Dim { length: 1, time: -2, ..Dim::NONE },
            Self::Spin => Dim { angle: 1, time: -1, ..Dim::NONE },
            Self::Mass => Dim { mass: 1, ..Dim::NONE },
            Self::Density => Dim { mass: 1, length: -3, ..Dim::NONE },
            Self::Impulse => Dim { mass: 1, length: 1, time: -1, ..Dim::NONE },
        }
    }

    /// The word for it in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Percent => "percent",
            Self::Length => "length",
            Self::Area => "area",
            Self::Volume => "volume",
            Self::Time => "time",
            Self::Angle => "angle",
            Self::Speed => "speed",
            Self::Acceleration => "acceleration",
            Self::Spin => "spin",
            Self::Mass => "mass",
            Self::Density => "density",
            Self::Impulse => "impulse",
        }
    }

    /// Its name with an article, for a message.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Plain => "a number",
            Self::Percent => "a percentage",
            Self::Length => "a length",
            Self::Area => "an area",
            Self::Volume => "a volume",
            Self::Time => "a time",
            Self::Angle => "an angle",
            Self::Speed => "a speed",
            Self::Acceleration => "an acceleration",
            Self::Spin => "a rate of turning",
            Self::Mass => "a mass",
            Self::Density => "a density",
            Self::Impulse => "an impulse",
        }
    }

    /// Ways to write such an amount, for a message.
    pub(crate) fn examples(self) -> &'static str {
        match self {
            Self::Plain => "0.5",
            Self::Percent => "50%",
            Self::Length => "2mm, 20cm, 1.5m, 3in or 2ft",
            Self::Area => "5mm2, 1cm2 or 2m2",
            Self::Volume => "1cm3 or 2m3",
            Self::Time => "1.5s, 200ms or 12f",
            Self::Angle => "30deg or 1rad",
            Self::Speed => "3m/s or 50km/h",
            Self::Acceleration => "9.81m/s2",
            Self::Spin => "180deg/s or 30rpm",
            Self::Mass => "200g or 2kg",
            Self::Density => "1000kg/m3 or 2.4g/cm3",
            Self::Impulse => "5Ns",
        }
    }

    /// What a number without a unit amounts to.
    pub fn bare(self, number: f64) -> f64 {
        if self == Self::Percent { number / 100.0 } else { number }
    }

    /// The size and the dimension of a unit such as `cm2` or `kg/m3`. A frame, `f`, lasts `1 / fps`.
    pub fn lookup(symbol: &str, fps: f64) -> Option<(f64, Dim)> {
        let Some((numerator, denominator)) = symbol.split_once('/') else { return lookup_power(symbol, fps) };
        let (size, dim) = lookup_power(numerator, fps)?;
        let (per_size, per_dim) = lookup_power(denominator, fps)?;
        Some((size / per_size, dim.times(per_dim, -1)))
    }
}

/// The size and the dimension of one unit, which may be squared or cubed.
fn lookup_power(symbol: &str, fps: f64) -> Option<(f64, Dim)> {
    const POWERS: [(&str, i8); 7] = [("^2", 2), ("^3", 3), ("2", 2), ("3", 3), ("²", 2), ("³", 3), ("", 1)];
    let symbol = symbol.trim().to_lowercase();
    let (name, power) =
        POWERS.into_iter().find_map(|(suffix, power)| Some((symbol.strip_suffix(suffix)?, power)))?;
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
        // Newton seconds, not nanoseconds.
        "ns" => (1.0, Unit::Impulse),
        _ => return None,
    };
    // `powi` may round differently from one platform to the next, and a plain product does not.
    let powered_size = (0..power).map(|_| size).product();
    Some((powered_size, Dim::NONE.times(unit.dim(), power)))
}
