//! What a rule's expressions, and Particle Data, can read.

use flinders_mesh::math::angles;
use flinders_value::Unit;
use flinders_value::expr::{Measure, Type};
use glam::DVec3;

use crate::particles::{Facts, Motion, Tick};
use crate::rule::Step;

/// A particle, as a variable sees it.
pub(crate) struct Seen<'a> {
    pub facts: &'a Facts,
    pub motion: &'a Motion,
    pub death: Tick,
    pub step: &'a Step<'a>,
}

impl Seen<'_> {
    pub fn age(&self) -> f64 {
        (self.step.tick.0 - self.facts.birth.0) as f64 * self.step.seconds
    }

    /// The share of its life span that has gone by; 0 if it lives for ever.
    pub fn life(&self) -> f64 {
        let since_birth = |tick: Tick| (tick.0 - self.facts.birth.0) as f64;
        if self.death == Tick::NEVER {
            0.0
        } else {
            since_birth(self.step.tick) / since_birth(self.death).max(1.0)
        }
    }

    /// One of its body's measures, which has this power of length.
    fn scaled(&self, measure: f64, power: usize) -> f64 {
        (0..power).fold(measure, |measure, _| measure * self.motion.pose.scale)
    }
}

pub(crate) enum Read {
    /// The time, in seconds or in frames.
    Clock {
        in_frames: bool,
    },
    Number(fn(&Seen) -> f64),
    Vector(fn(&Seen) -> DVec3),
}

pub(crate) struct Variable {
    pub name: &'static str,
    unit: Unit,
    pub read: Read,
}

const fn number(name: &'static str, unit: Unit, read: fn(&Seen) -> f64) -> Variable {
    Variable { name, unit, read: Read::Number(read) }
}

const fn vector(name: &'static str, unit: Unit, read: fn(&Seen) -> DVec3) -> Variable {
    Variable { name, unit, read: Read::Vector(read) }
}

/// How many of the variables, from the first, are of the clock. The others are of the particle: for values read at
/// birth, the newborn.
pub(crate) const OF_CLOCK: usize = 2;

pub(crate) static VARIABLES: [Variable; 19] = [
    Variable { name: "time", unit: Unit::Time, read: Read::Clock { in_frames: false } },
    Variable { name: "frame", unit: Unit::Plain, read: Read::Clock { in_frames: true } },
    number("id", Unit::Plain, |seen| seen.facts.id.0.into()),
    number("parent", Unit::Plain, |seen| seen.facts.parent.map_or(-1.0, |parent| parent.0.into())),
    number("generation", Unit::Plain, |seen| seen.facts.generation.into()),
    number("age", Unit::Time, |seen| seen.age()),
    number("life", Unit::Percent, |seen| seen.life()),
    vector("centre", Unit::Length, |seen| seen.motion.pose.position),
    vector("center", Unit::Length, |seen| seen.motion.pose.position),
    vector("rotation", Unit::Angle, |seen| angles(seen.motion.pose.rotation * seen.facts.alignment)),
    vector("velocity", Unit::Speed, |seen| seen.motion.velocity),
    number("speed", Unit::Speed, |seen| seen.motion.velocity.length()),
    vector("spin", Unit::Spin, |seen| seen.motion.spin.map(f64::to_degrees)),
    vector("normal", Unit::Plain, |seen| seen.motion.pose.rotation * seen.facts.body.build().skin.outward),
    number("area", Unit::Area, |seen| seen.scaled(seen.facts.body.build().skin.area, 2)),
    number("volume", Unit::Volume, |seen| seen.scaled(seen.facts.body.build().volume, 3)),
    number("size", Unit::Length, |seen| seen.scaled(seen.facts.body.build().size, 1)),
    number("scale", Unit::Plain, |seen| seen.motion.pose.scale),
    number("mass", Unit::Mass, |seen| seen.facts.mass),
];

/// The name and the type of each variable of a rule's expressions.
pub fn variables() -> Vec<(&'static str, Type)> {
    let typed = |variable: &Variable| {
        let measure = Measure::of(variable.unit);
        (
            variable.name,
            if matches!(variable.read, Read::Vector(_)) {
                Type::Vector(measure)
            } else {
                Type::Number(measure)
            },
        )
    };
    VARIABLES.iter().map(typed).collect()
}
