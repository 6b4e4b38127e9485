//! The Simulation node, which holds rules. Its result is a clip, which runs them only when it is played.

use flinders_graph::{Cook, Data, Kind, Output, Param, Type, Work};
use flinders_job::Result;
use flinders_sim::{Entry, Timing, simulation_clip};
use flinders_value::{Choice, Unit, choice};

choice! {
    /// When a shot ends, if the graph gives no frames.
    enum Until {
        LastFrame = ("last_frame", "Last frame"),
        Rest = ("rest", "Rest"),
    }
}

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
        Param::new(
            "time_scale",
            "Time scale",
            Type::Number(Unit::Plain),
            "1",
            "How fast it plays: 0.1 is slow motion. A curve over the output's time makes a speed ramp",
        )
        .within(1e-4, 100.0)
        .or_curve(),
        Param::new(
            "reverse",
            "Reverse",
            Type::Switch,
            "false",
            "Play the result backwards, so that the model assembles",
        ),
        Param::new(
            "until",
            "Until",
            Type::Choice(Until::OPTIONS),
            "last_frame",
            "Where it ends if no frames are given. rest is when all has settled, or in slow motion after four seconds",
        ),
    ],
    outputs: &[Output { name: "clip", ty: Type::Scene, help: "The particles' shapes in motion" }],
    work: Work::Simulation(cook),
};

fn cook(cook: &mut Cook, rules: Vec<Entry>) -> Result<Data> {
    let params = cook.params;
    let timing = Timing {
        rate: params.number("rate"),
        start: params.number("start"),
        time_scale: params.input("time_scale"),
        runs_until_rest: params.choice::<Until>("until") == Until::Rest,
        is_reversed: params.switch("reverse"),
    };
    Ok(Data::Clip(simulation_clip(rules, cook.timeline, &timing, cook.context.clone())?))
}
