//! The table of variables that a rule's expressions can use, and that Particle Data offers as outputs.

use flinders_mesh::math::angles;
use flinders_value::Unit;
use flinders_value::expr::{Measure, Type};
use glam::DVec3;

use crate::ids::Tick;
use crate::motion::Motion;
use crate::particles::ParticleInfo;

/// A read-only view of one particle in one tick.
pub(crate) struct ParticleView<'a> {
    pub info: &'a ParticleInfo,
    pub motion: &'a Motion,
    pub death: Tick,
    pub now: Tick,
    /// The length of a whole tick.
    pub tick_seconds: f64,
}

impl ParticleView<'_> {
    /// The seconds since its birth.
    pub fn age(&self) -> f64 {
        self.ticks_from_birth_to(self.now) * self.tick_seconds
    }

    /// The fraction of its life span that has gone by, or 0 if it lives for ever.
    pub fn life(&self) -> f64 {
        if self.death == Tick::NEVER {
            return 0.0;
        }
        self.ticks_from_birth_to(self.now) / self.ticks_from_birth_to(self.death).max(1.0)
    }

    fn ticks_from_birth_to(&self, tick: Tick) -> f64 {
        tick.since(self.info.birth)
    }

    fn scale(&self) -> f64 {
        self.motion.pose.scale
    }

    fn size(&self) -> f64 {
        self.info.body.properties().size * self.scale()
    }

    fn area(&self) -> f64 {
        self.info.body.properties().outside.area * self.scale() * self.scale()
    }

    fn volume(&self) -> f64 {
        self.info.body.properties().volume * self.scale() * self.scale() * self.scale()
    }

    /// Which way its outside faces, in the world's axes.
    fn normal(&self) -> DVec3 {
        self.motion.pose.rotation * self.info.body.properties().outside.outward
    }

    /// Its orientation, as angles about X, then Y, then Z.
    fn rotation(&self) -> DVec3 {
        angles(self.motion.pose.rotation * self.info.alignment)
    }

    /// The ID of its parent, or −1.
    fn parent(&self) -> f64 {
        self.info.parent.map_or(-1.0, |parent| parent.0.into())
    }
}

/// How a variable gets its value.
pub(crate) enum Getter {
    /// The clock, in seconds.
    Seconds,
    /// The clock, in frames.
    Frames,
    Number(fn(&ParticleView) -> f64),
    Vector(fn(&ParticleView) -> DVec3),
}

pub(crate) struct Variable {
    pub name: &'static str,
    unit: Unit,
    pub getter: Getter,
}

impl Variable {
    pub fn named(name: &str) -> Option<&'static Self> {
        VARIABLES.iter().find(|variable| variable.name == name)
    }

    /// Whether it changes with the time alone, even for a particle that stands still.
    pub fn follows_time(&self) -> bool {
        match self.getter {
            Getter::Seconds | Getter::Frames => true,
            Getter::Number(_) | Getter::Vector(_) => self.name == "age",
        }
    }

    fn value_type(&self) -> Type {
        let measure = Measure::of(self.unit);
        match self.getter {
            Getter::Seconds | Getter::Frames | Getter::Number(_) => Type::Number(measure),
            Getter::Vector(_) => Type::Vector(measure),
        }
    }
}

const fn number(name: &'static str, unit: Unit, get: fn(&ParticleView) -> f64) -> Variable {
    Variable { name, unit, getter: Getter::Number(get) }
}

const fn vector(name: &'static str, unit: Unit, get: fn(&ParticleView) -> DVec3) -> Variable {
    Variable { name, unit, getter: Getter::Vector(get) }
}

/// The first this many of [`VARIABLES`] read the clock. The others read the particle that a value is wanted for,
/// which for a value that is read at birth is the new particle.
pub(crate) const CLOCK_VARIABLES: usize = 2;

/// A compiled expression refers to a variable by its index here.
pub(crate) static VARIABLES: [Variable; 19] = [
    Variable { name: "time", unit: Unit::Time, getter: Getter::Seconds },
    Variable { name: "frame", unit: Unit::Plain, getter: Getter::Frames },
    number("id", Unit::Plain, |particle| particle.info.id.0.into()),
    number("parent", Unit::Plain, |particle| particle.parent()),
    number("generation", Unit::Plain, |particle| particle.info.generation.into()),
    number("age", Unit::Time, |particle| particle.age()),
    number("life", Unit::Percent, |particle| particle.life()),
    vector("centre", Unit::Length, |particle| particle.motion.pose.position),
    vector("center", Unit::Length, |particle| particle.motion.pose.position),
    vector("rotation", Unit::Angle, |particle| particle.rotation()),
    vector("velocity", Unit::Speed, |particle| particle.motion.velocity),
    number("speed", Unit::Speed, |particle| particle.motion.velocity.length()),
    vector("spin", Unit::Spin, |particle| particle.motion.spin.map(f64::to_degrees)),
    vector("normal", Unit::Plain, |particle| particle.normal()),
    number("area", Unit::Area, |particle| particle.area()),
    number("volume", Unit::Volume, |particle| particle.volume()),
    number("size", Unit::Length, |particle| particle.size()),
    number("scale", Unit::Plain, |particle| particle.scale()),
    number("mass", Unit::Mass, |particle| particle.info.mass),
];

/// The name and the type of each variable, for compiling a rule's expressions.
pub fn variables() -> Vec<(&'static str, Type)> {
    VARIABLES.iter().map(|variable| (variable.name, variable.value_type())).collect()
}
