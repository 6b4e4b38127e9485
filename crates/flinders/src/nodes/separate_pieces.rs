//! Separate Pieces.

use std::ops::Range;
use std::sync::Arc;

use flinders_geom::Groups;
use flinders_geom::measure::Measures;
use flinders_geom::pieces::{By, Explosion, Pieces};
use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_job::Result;
use flinders_job::text::{counted, grouped};
use flinders_mesh::{Bounds, Mesh, names};
use flinders_value::{Amount, Unit};

use super::{INPUT, MESH};

const BY: Type =
    Type::Choice(&[("connected", "Connected"), ("part", "Imported part"), ("body", "Solid body")]);
const OUTPUT: Type = Type::Choice(&[("all", "All pieces"), ("some", "Some pieces")]);
const MINIMUMS: [&str; 3] = ["min_faces", "min_area", "min_size"];
const LARGEST: &str = "the largest piece's";

pub(crate) static KIND: Kind = Kind {
    name: "separate_pieces",
    label: "Separate Pieces",
    help: "Finds and numbers the pieces of a mesh, and explodes them or keeps some",
    params: &[
        INPUT,
        Param::new(
            "by",
            "By",
            BY,
            "connected",
            "What makes faces one piece: a point in common, one object of the file, or a shell with its cavities",
        ),
        Param::new("output", "Output", OUTPUT, "all", "Keep all pieces, or a run of them"),
        Param::new("piece", "Piece", Type::Whole, "0", "The first piece kept. Piece 0 has the most faces")
            .runs_over("pieces_found")
            .at_least(0.0)
            .shown_when("output", &["some"]),
        Param::new("count", "Count", Type::Whole, "1", "How many pieces are kept")
            .at_least(1.0)
            .shown_when("output", &["some"]),
        Param::new("invert", "Invert", Type::Switch, "false", "Keep the other pieces instead")
            .shown_when("output", &["some"]),
        Param::new(
            "explode",
            "Explode",
            Type::Number(Unit::Length),
            "0cm",
            "Move each piece this far away from the centre",
        )
        .at_least(0.0)
        .or_share_of("the mesh's size")
        .shown_in("cm")
        .shown_when("output", &["all"]),
        Param::new("min_faces", "Min faces", Type::Number(Unit::Plain), "0", "Drop pieces with fewer faces")
            .at_least(0.0)
            .or_share_of(LARGEST),
        Param::new("min_area", "Min area", Type::Number(Unit::Area), "0", "Drop pieces with less area")
            .at_least(0.0)
            .or_share_of(LARGEST),
        Param::new(
            "min_size",
            "Min size",
            Type::Number(Unit::Length),
            "0",
            "Drop pieces whose box has a shorter diagonal",
        )
        .at_least(0.0)
        .or_share_of(LARGEST),
    ],
    outputs: MESH,
    work: Work::Node(cook),
};

fn cook(cook: &mut Cook) -> Result<Data> {
    let (params, mut mesh) = (cook.params, cook.mesh("input"));
    let pieces = find(cook, &mesh)?;
    let pieces = &pieces.0;
    mesh.set_pieces(pieces.labels.clone());

    let mut kept = large_enough(cook, &mesh, pieces)?;
    let run = (params.text("output") == "some" && !pieces.is_empty()).then(|| run(cook, pieces.len()));
    if let Some(run) = &run {
        kept.iter_mut()
            .enumerate()
            .for_each(|(piece, kept)| *kept &= run.contains(&piece) != params.switch("invert"));
    }
    let count = kept.iter().filter(|kept| **kept).count();
    if count < pieces.len() {
        mesh = mesh.filter(|face| kept[pieces.labels[face] as usize]);
    }
    if pieces.is_empty() {
        cook.context.note("no_faces", "the mesh has no faces, so it has no pieces");
    } else if count == 0 {
        cook.context.note("nothing_kept", "no piece is kept, so the result is empty");
    } else if run.is_none() {
        move_apart(cook, &mut mesh, pieces, &kept)?;
    }
    cook.fact(
        "status",
        run.map_or_else(|| counted(count, "piece"), |run| status(pieces, run, params.switch("invert"))),
    );
    cook.fact("pieces", count);
    cook.fact("pieces_found", pieces.len());
    cook.fact("faces", mesh.face_count());
    Ok(Data::Mesh(mesh))
}

/// The pieces, and how many cavities they part from their bodies. They are cached apart from the node, so that
/// dragging Piece or Explode does not search again.
fn find(cook: &mut Cook, mesh: &Mesh) -> Result<Arc<(Pieces, usize)>> {
    let by = [By::Connected, By::Part, By::Body][cook.params.whole("by")];
    let found = cook.context.cached(
        cook.key_of("input").and(by),
        |found: &(Pieces, usize)| found.0.bytes(),
        || {
            let pieces = Pieces::find(mesh, by, &cook.context)?;
            let cavities = if by == By::Connected { pieces.count_cavities(mesh, &cook.context)? } else { 0 };
            Ok((pieces, cavities))
        },
    )?;
    if found.1 > 0 {
        let subject = if found.1 == 1 {
            "1 piece is a cavity".into()
        } else {
            format!("{} pieces are cavities", grouped(found.1))
        };
        cook.context.note(
            "cavity_parted",
            format!("{subject} inside another; --by body keeps a cavity with its body"),
        );
    }
    Ok(found)
}

/// Whether each piece reaches every minimum.
fn large_enough(cook: &mut Cook, mesh: &Mesh, pieces: &Pieces) -> Result<Vec<bool>> {
    let mut kept = vec![true; pieces.len()];
    for key in MINIMUMS.into_iter().filter(|key| cook.params.amount(key) != Amount::default()) {
        let measure = || match key {
            "min_faces" => pieces.face_counts.iter().map(|&count| count.into()).collect(),
            "min_size" => pieces.bounds.iter().map(Bounds::size).collect(),
            _ => Measures::of_groups(mesh, &Groups::by_label(&pieces.labels).0)
                .iter()
                .map(|piece| piece.area)
                .collect(),
        };
        let cached_as = cook.key_of("input").and((cook.params.text("by"), key));
        let values =
            cook.context.cached(cached_as, |values: &Vec<f64>| 8 * values.len(), || Ok(measure()))?;
        // A piece that equals the minimum but for rounding is not below it.
        let least = cook.params.amount(key).of(values.iter().copied().fold(0.0, f64::max)) * (1.0 - 1e-12);
        kept.iter_mut().zip(values.iter()).for_each(|(kept, value)| *kept &= *value >= least);
    }
    let dropped = kept.iter().filter(|kept| !**kept).count();
    if dropped > 0 {
        cook.context
            .note("pieces_dropped", format!("dropped {} below the minimum", counted(dropped, "piece")));
    }
    Ok(kept)
}

/// The pieces that Piece and Count cover, of `total`.
fn run(cook: &mut Cook, total: usize) -> Range<usize> {
    let (asked, last) = (cook.params.whole("piece"), total - 1);
    if asked > last {
        let text =
            format!("piece {asked} doesn't exist ({}); using piece {last} instead", counted(total, "piece"));
        cook.context.note("piece_out_of_range", text);
    }
    asked.min(last)..total.min(asked.min(last) + cook.params.whole("count"))
}

fn status(pieces: &Pieces, run: Range<usize>, invert: bool) -> String {
    let (first, last, total) = (run.start, run.end - 1, grouped(pieces.len()));
    match (invert, first == last) {
        (false, true) => {
            format!("Piece {first} of {total} · {}", counted(pieces.face_counts[first] as usize, "face"))
        }
        (false, false) => format!("Pieces {first}–{last} of {total}"),
        (true, true) => format!("All but piece {first} of {total}"),
        (true, false) => format!("All but pieces {first}–{last} of {total}"),
    }
}

fn move_apart(cook: &mut Cook, mesh: &mut Mesh, pieces: &Pieces, kept: &[bool]) -> Result<()> {
    let distance = cook.params.amount("explode");
    let Some(labels) = mesh.labels(names::PIECE).filter(|_| distance != Amount::default()) else {
        return Ok(());
    };
    let key = cook.key_of("input").and((
        "explosion",
        cook.params.text("by"),
        MINIMUMS.map(|key| cook.params.amount(key)),
    ));
    let explosion = cook.context.cached(key, Explosion::bytes, || {
        let bounds =
            pieces.bounds.iter().zip(kept).map(|(bounds, kept)| if *kept { *bounds } else { Bounds::EMPTY });
        Ok(Explosion::new(mesh, labels, &bounds.collect::<Vec<_>>()))
    })?;
    if explosion.tied > 0 {
        cook.context.note(
            "pieces_tied",
            format!("{} have points in common, and travel together", counted(explosion.tied, "piece")),
        );
    }
    mesh.positions = Arc::new(explosion.apply(&mesh.positions, distance.of(explosion.size)));
    Ok(())
}
