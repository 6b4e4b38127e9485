//! Declares the helpers that give a value, for the values of other rules to be wired to.

use flinders_graph::{Cook, Kind, Output, Param, Sort, Type, Work};
use flinders_job::{Result, bail};
use flinders_sim::rules::{Curve, RandomValue, SharedGradient, Time, Value};
use flinders_sim::{Given, Rule};
use flinders_value::Unit;

use super::{SEED, Text, number, switch};

/// A parameter that takes any unit: it has the type of whatever it is given.
const fn open(key: Text, label: Text, sort: Sort, default: Text, help: Text) -> Param {
    Param::new(key, label, Type::Open(sort), default, help)
}

/// A parameter that the rule's expression can use by its key.
const fn variable(key: Text, label: Text) -> Param {
    open(key, label, Sort::Any, "0", "A variable of the expression").variable()
}

const VALUE: &[Output] =
    &[Output::new("value", Type::Open(Sort::Any), "The value, for whichever particle reads it")];

/// Builds Bool, Number, Vector and Expression, which differ only in what they accept.
fn value(cook: &Cook) -> Result<Rule> {
    Ok(Value { value: cook.params.input("value") }.into())
}

pub(crate) static BOOL: Kind = Kind {
    name: "bool",
    label: "Bool",
    help: "A switch that several rules can share",
    params: &[switch("value", "Value", "true", "True or false")],
    outputs: &[Output::new("value", Type::Switch, "The switch")],
    work: Work::Rule(value),
};

pub(crate) static NUMBER: Kind = Kind {
    name: "number",
    label: "Number",
    help: "A number that several rules can share",
    params: &[open("value", "Value", Sort::Number, "0", "With any unit, or none")],
    outputs: &[Output::new("value", Type::Open(Sort::Number), "The number")],
    work: Work::Rule(value),
};

pub(crate) static VECTOR: Kind = Kind {
    name: "vector",
    label: "Vector",
    help: "A vector that several rules can share",
    params: &[open("value", "Value", Sort::Vector, "0,0,0", "With any unit, or none")],
    outputs: &[Output::new("value", Type::Open(Sort::Vector), "The vector")],
    work: Work::Rule(value),
};

pub(crate) static EXPRESSION: Kind = Kind {
    name: "expression",
    label: "Expression",
    help: "Works out a value from up to four others",
    params: &[
        variable("a", "A"),
        variable("b", "B"),
        variable("c", "C"),
        variable("d", "D"),
        open("value", "Value", Sort::Any, "a", "An expression, which may use a, b, c and d"),
    ],
    outputs: VALUE,
    work: Work::Rule(value),
};

pub(crate) static TIME: Kind = Kind {
    name: "time",
    label: "Time",
    help: "A clock, which can start late and run fast or slow",
    params: &[
        number("start", "Start", Unit::Time, "0s", "When it shows 0"),
        number("speed", "Speed", Unit::Plain, "1", "How many of its seconds pass in one of the simulation's"),
    ],
    outputs: &[
        Output::new("time", Type::Number(Unit::Time), "Its time"),
        Output::new("frame", Type::Number(Unit::Plain), "The same in frames"),
    ],
    work: Work::Rule(time),
};

fn time(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Time { start: params.input("start"), speed: params.input("speed") };
    Ok(rule.into())
}

pub(crate) static CURVE: Kind = Kind {
    name: "curve",
    label: "Curve",
    help: "Keys that go by the time, or by any other value",
    params: &[
        open("at", "At", Sort::Number, "", "What the keys go by. Without it, the time").variable(),
        open("value", "Value", Sort::Any, "0", "The keys"),
    ],
    outputs: VALUE,
    work: Work::Rule(curve),
};

fn curve(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Curve { at: params.optional_input("at"), value: params.input("value") };
    Ok(rule.into())
}

pub(crate) static RANDOM: Kind = Kind {
    name: "random",
    label: "Random",
    help: "A random value of its own for each particle",
    params: &[
        open("least", "Least", Sort::Any, "0", "A number or a vector"),
        open("most", "Most", Sort::Any, "1", "Likewise"),
        switch("every_tick", "Every tick", "false", "Draw anew in each tick"),
        SEED,
    ],
    outputs: &[
        Output::new("value", Type::Open(Sort::Any), "Evenly between the two"),
        Output::new("direction", Type::Vector(Unit::Plain), "Any way at all"),
    ],
    work: Work::Rule(random),
};

fn random(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = RandomValue {
        least: params.input("least"),
        most: params.input("most"),
        seed: params.input("seed"),
        every_tick: params.input("every_tick"),
    };
    Ok(rule.into())
}

pub(crate) static GRADIENT: Kind = Kind {
    name: "gradient",
    label: "Gradient",
    help: "A ramp of grey that several rules can share",
    params: &[
        Param::new("stops", "Stops", Type::Gradient, "black,white", "Such as 0=black,0.3=0.8,1=white"),
        number("at", "At", Unit::Plain, "0", "Where `level` is read, from 0 to 1"),
    ],
    outputs: &[
        Output::new("gradient", Type::Gradient, "The ramp"),
        Output::new("level", Type::Number(Unit::Percent), "Its level at one place"),
    ],
    work: Work::Rule(gradient),
};

fn gradient(cook: &Cook) -> Result<Rule> {
    match cook.params.gradient("stops") {
        Given::Here(gradient) => Ok(SharedGradient { gradient, at: cook.params.input("at") }.into()),
        Given::Stream(_) => bail!("`stops` can't be wired; wire that gradient itself instead"),
    }
}
