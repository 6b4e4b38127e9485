//! What the page's pickers offer, and the declarations that its panel is made from.

use flinders_graph::{Data, Param, Pick, TIMELINE};
use flinders_io::Format;
use flinders_mesh::Mesh;
use flinders_value::Unit;
use serde_json::{Value, json};

use crate::session::Session;
use crate::{embedded, folder, starters};

/// A picker is for finding a name. Past this many, it is typed.
const MOST_NAMES: usize = 5000;

fn names_in(mesh: &Mesh, picks: Pick) -> Vec<String> {
    let objects = mesh.objects.iter().filter(|object| picks != Pick::Lights || object.light.is_some());
    match picks {
        Pick::Selections => mesh.selections.names().into_iter().collect(),
        Pick::Parts => mesh.parts.to_vec(),
        Pick::Materials => mesh.materials.iter().map(|material| material.name.clone()).collect(),
        Pick::Objects | Pick::Lights => objects.map(|object| object.name.clone()).collect(),
        _ => Vec::new(),
    }
}

/// The names of files, or those in the meshes that are wired to the node `id` or to the simulation that holds it.
pub(crate) fn offered(session: &Session, picks: Pick, id: &str) -> Vec<String> {
    let state = session.state();
    let node = state.survey.nodes.get(state.document.graph.node_of(id).unwrap_or(id));
    let inputs = node
        .into_iter()
        .flat_map(|node| &node.inputs)
        .filter_map(|id| state.survey.nodes.get(id)?.result.clone());
    let (inputs, folder): (Vec<_>, _) = (inputs.collect(), state.document.folder().to_owned());
    drop(state);
    let mut names = match picks {
        Pick::Graphs => folder::list(&session.folders[0], picks),
        Pick::Models | Pick::Images | Pick::Tables => folder::list(&folder, picks),
        _ => inputs
            .iter()
            .flat_map(
                |input| if let Data::Mesh(mesh) = &input.0 { names_in(mesh, picks) } else { Vec::new() },
            )
            .collect(),
    };
    // piece_2 comes before piece_10.
    names.sort_by_cached_key(|name| {
        (name.trim_end_matches(|last: char| last.is_ascii_digit()).to_owned(), name.len(), name.clone())
    });
    names.dedup();
    names.truncate(MOST_NAMES);
    names
}

pub(crate) fn declarations() -> Value {
    const SYMBOLS: &str = "m um mm cm km in ft m2 cm2 mm2 m3 cm3 s ms min deg rad turn m/s cm/s km/h m/s2 deg/s rpm kg g kg/m3 g/cm3 Ns";
    let symbols = |unit: Unit| {
        let size = |symbol: &'static str| {
            Some((
                symbol.to_owned(),
                json!(Unit::lookup(symbol, 1.0).filter(|found| found.1 == unit.dim())?.0),
            ))
        };
        (format!("{unit:?}").to_lowercase(), Value::Object(SYMBOLS.split(' ').filter_map(size).collect()))
    };
    let examples =
        embedded::examples().map(|(name, text)| json!({ "name": name, "about": starters::about(text) }));
    json!({
        "kinds": flinders::KINDS.iter().map(|kind| kind.to_json()).collect::<Vec<_>>(),
        "timeline": TIMELINE.iter().map(Param::to_json).collect::<Vec<_>>(),
        "units": Value::Object(Unit::ALL.into_iter().map(symbols).collect()),
        "examples": examples.collect::<Vec<_>>(),
        "models": Format::ALL.map(|format| format.name().to_lowercase()),
    })
}
