//! Dust: its declaration, the rule that its parameters make, and the texture of a puff.

use std::sync::Arc;

use flinders_files::images::white_png;
use flinders_geom::noise::clouds;
use flinders_graph::{Cook, Kind, Work};
use flinders_job::Result;
use flinders_mesh::Image;
use flinders_sim::Rule;
use flinders_sim::rules::Dust;
use flinders_value::{Random, Unit};
use glam::DVec2;

use super::{ON, SEED, amount, vector};

pub(crate) static KIND: Kind = Kind {
    name: "dust",
    label: "Dust",
    help: "Gives off dust and grit where bonds break, and where their pieces land hard",
    params: &[
        amount(
            "dust",
            "Dust",
            Unit::Plain,
            "1",
            "How much dust there is, beside what the substance gives. 0 is none",
        )
        .within(0.0, 30.0),
        amount("grit", "Grit", Unit::Plain, "1", "The same for grit").within(0.0, 30.0),
        amount(
            "life_span",
            "Life span",
            Unit::Time,
            "auto",
            "About how long dust hangs in the air. auto goes by the model's size",
        )
        .or_words(&["auto"]),
        vector("drift", "Drift", Unit::Speed, "0,0,0", "The wind that carries the dust"),
        SEED,
        ON,
    ],
    outputs: &[],
    work: Work::Rule(build),
};

fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Dust {
        dust: params.input("dust"),
        grit: params.input("grit"),
        life_span: params.optional_input("life_span"),
        drift: params.input("drift"),
        seed: params.input("seed"),
        cloud: Arc::new(cloud()),
    };
    Ok(rule.into())
}

/// White, with an opacity that falls off smoothly to its edge and is mottled by noise.
fn cloud() -> Image {
    const SIDE: usize = 64;
    let opacity = |pixel: usize| {
        let place =
            (DVec2::new((pixel % SIDE) as f64, (pixel / SIDE) as f64) + 0.5) / SIDE as f64 * 2.0 - 1.0;
        let falloff = (1.0 - place.length_squared()).max(0.0).powi(2);
        let mottle = 0.5 + clouds(Random::new(0), (place * 2.0).extend(0.0));
        (255.0 * falloff * mottle) as u8
    };
    white_png("dust", &(0..SIDE * SIDE).map(opacity).collect::<Vec<u8>>())
}
