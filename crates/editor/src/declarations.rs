//! What the page builds its menus and its panel from: the kinds of node, the units, the examples and the formats.

use flinders_graph::{Param, TIMELINE};
use flinders_io::Format;
use flinders_value::Unit;
use serde_json::{Map, Value, json};

use crate::{embedded, folder, starters};

/// The symbols in which the page may show an amount.
const SYMBOLS: &str = "m um mm cm km in ft m2 cm2 mm2 m3 cm3 s ms min deg rad turn m/s cm/s km/h m/s2 deg/s rpm kg g kg/m3 g/cm3 Ns";

pub(crate) fn to_json() -> Value {
    let kinds: Vec<_> = flinders::KINDS.iter().map(|kind| kind.to_json()).collect();
    let timeline: Vec<_> = TIMELINE.iter().map(Param::to_json).collect();
    let units: Map<String, Value> =
        Unit::ALL.into_iter().map(|unit| (unit_name(unit).to_owned(), symbol_sizes(unit))).collect();
    let examples: Vec<Value> = embedded::examples()
        .map(|example| json!({ "name": example.name, "about": starters::about(example.text) }))
        .collect();
    let readable = Format::ALL.into_iter().filter(|&format| format != Format::Abc);
    let models: Vec<String> = readable.map(|format| format.name().to_lowercase()).collect();
    json!({
        "kinds": kinds,
        "timeline": timeline,
        "units": units,
        "examples": examples,
        "other_files": folder::other_extensions(),
        "models": models,
    })
}

/// What the page and the command's help call a unit.
pub fn unit_name(unit: Unit) -> &'static str {
    match unit {
        Unit::Plain => "plain",
        Unit::Percent => "percent",
        Unit::Length => "length",
        Unit::Area => "area",
        Unit::Volume => "volume",
        Unit::Time => "time",
        Unit::Angle => "angle",
        Unit::Speed => "speed",
        Unit::Acceleration => "acceleration",
        Unit::Spin => "spin",
        Unit::Mass => "mass",
        Unit::Density => "density",
        Unit::Impulse => "impulse",
    }
}

/// The size of each symbol that measures `unit`, in the base units.
fn symbol_sizes(unit: Unit) -> Value {
    // No symbol in the list depends on the frame rate.
    const ANY_FPS: f64 = 1.0;
    let mut sizes = Map::new();
    for symbol in SYMBOLS.split(' ') {
        if let Some((size, dimension)) = Unit::lookup(symbol, ANY_FPS)
            && dimension == unit.dim()
        {
            sizes.insert(symbol.to_owned(), json!(size));
        }
    }
    Value::Object(sizes)
}
