//! The Simulation node, which holds rules. Its result is a clip, which runs them only when it is played.

use std::sync::Arc;

use flinders_graph::{Cook, Data, Kind, Output, Param, Type, Work};
use flinders_job::Result;
use flinders_sim::{Entry, Simulation};
use flinders_value::Unit;

pub(crate) static KIND: Kind = Kind {
    name: "simulation",
    label: "Simulation",
    help: "Runs the rules that follow it, each under [[node.rule]], on particles",
    params: &[
        Param::new(
            "rate",
            "Rate",
            Type::Number(Unit::Plain),
            "120",
            "Ticks a second, whatever the frame rate",
        )
        .within(1.0, 100_000.0),
        Param::new(
            "start",
            "Start",
            Type::Number(Unit::Time),
            "0f",
            "When the first tick is. Before frame 0, it is a run-up",
        )
        .shown_in("f"),
    ],
    outputs: &[Output { name: "clip", ty: Type::Scene, help: "The particles' shapes in motion" }],
    work: Work::Simulation(cook),
};

fn cook(cook: &mut Cook, rules: Vec<Entry>) -> Result<Data> {
    let rate = cook.params.number("rate");
    let start = cook.params.number("start");
    let simulation = Simulation::new(rules, cook.timeline, rate, start, cook.context.clone())?;
    Ok(Data::Clip(Arc::new(simulation)))
}
