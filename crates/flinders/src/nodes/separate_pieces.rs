//! The Separate Pieces node: it numbers the pieces of a mesh, and then drops, picks or explodes them.
//!
//! The search for pieces, their measures and the directions of the explosion are each cached apart from the node, so
//! that dragging a slider does not repeat them.

use std::ops::Range;
use std::sync::Arc;

use flinders_geom::Groups;
use flinders_geom::measure::Measures;
use flinders_geom::pieces::{By, Explosion, Pieces};
use flinders_geom::weld::unweld;
use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_job::Result;
use flinders_job::text::{counted, grouped};
use flinders_mesh::{Bounds, Mesh, names};
use flinders_value::{Amount, Choice, Unit, choice};

use super::{INPUT, MESH};

choice! {
    /// Which pieces the result has.
    enum Output {
        AllPieces = ("all", "All pieces"),
        SomePieces = ("some", "Some pieces"),
    }
}

/// What a minimum that is given as a share is a share of.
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
            Type::Choice(By::OPTIONS),
            "connected",
            "What makes faces one piece: a point in common, one object of the file, a body with its cavities, or the same with solids apart that only touch",
        ),
        Param::new(
            "output",
            "Output",
            Type::Choice(Output::OPTIONS),
            "all",
            "Keep all pieces, or a run of them",
        ),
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
    let mesh = cook.mesh("input");
    let found = find_pieces(cook, &mesh)?;
    let pieces = &found.pieces;
    let mut mesh = found.apart.clone().unwrap_or(mesh);
    mesh.set_pieces(pieces.labels.clone());

    let mut is_kept = large_enough(cook, &mesh, pieces)?;
    let picked = picked_pieces(cook, pieces.len());
    if let Some(picked) = &picked {
        for (piece, is_kept) in is_kept.iter_mut().enumerate() {
            *is_kept &= picked.contains(piece);
        }
    }
    let kept_count = is_kept.iter().filter(|&&is_kept| is_kept).count();
    if kept_count < pieces.len() {
        cook.context.check()?;
        mesh = mesh.filter(|face| is_kept[pieces.labels[face] as usize]);
    }
    if pieces.is_empty() {
        cook.context.note("no_faces", "the mesh has no faces, so it has no pieces");
    } else if kept_count == 0 {
        cook.context.note("nothing_kept", "no piece is kept, so the result is empty");
    } else if picked.is_none() {
        explode(cook, &mut mesh, pieces, &is_kept)?;
    }

    let status = match &picked {
        Some(picked) => picked.status(pieces),
        None => counted(kept_count, "piece"),
    };
    cook.fact("status", status);
    cook.fact("pieces", kept_count);
    cook.fact("pieces_found", pieces.len());
    cook.fact("faces", mesh.face_count());
    Ok(Data::Mesh(mesh))
}

struct FoundPieces {
    pieces: Pieces,
    /// How many of them are cavities that have been parted from their bodies.
    cavity_count: usize,
    /// How many pieces there would be by shell, if they were found by body.
    shell_count: usize,
    /// The mesh with points of its own for each piece, if they were found by shell.
    apart: Option<Mesh>,
}

fn find_pieces(cook: &Cook, mesh: &Mesh) -> Result<Arc<FoundPieces>> {
    let context = &cook.context;
    let by: By = cook.params.choice("by");
    let find = || {
        let pieces = Pieces::find(mesh, by, context)?;
        let cavity_count = if by == By::Connected { pieces.count_cavities(mesh, context)? } else { 0 };
        let shell_count = if by == By::Body { Pieces::find(mesh, By::Shell, context)?.len() } else { 0 };
        let apart = if by == By::Shell { Some(unweld(mesh, &pieces.labels, context)?) } else { None };
        Ok(FoundPieces { pieces, cavity_count, shell_count, apart })
    };
    let key = cook.key_of("input").with("pieces").with(by);
    let bytes = |found: &FoundPieces| found.pieces.bytes() + found.apart.as_ref().map_or(0, Mesh::bytes);
    let found = context.cached(key, bytes, find)?;
    if found.shell_count > found.pieces.len() {
        let text = format!(
            "some solids only touch; --by shell parts them, and gives {}",
            counted(found.shell_count, "piece")
        );
        context.note("solids_touch", text);
    }
    if found.cavity_count > 0 {
        let subject = match found.cavity_count {
            1 => "1 piece is a cavity".to_owned(),
            count => format!("{} pieces are cavities", grouped(count)),
        };
        let text = format!("{subject} inside another; --by body keeps a cavity with its body");
        context.note("cavity_parted", text);
    }
    Ok(found)
}

/// A measure for which a piece can be too small.
#[derive(Clone, Copy)]
enum Minimum {
    Faces,
    Area,
    Size,
}

impl Minimum {
    const ALL: [Self; 3] = [Self::Faces, Self::Area, Self::Size];

    /// The key of its parameter.
    fn key(self) -> &'static str {
        match self {
            Self::Faces => "min_faces",
            Self::Area => "min_area",
            Self::Size => "min_size",
        }
    }

    /// Its value for each piece.
    fn measure(self, mesh: &Mesh, pieces: &Pieces) -> Vec<f64> {
        match self {
            Self::Faces => pieces.face_counts.iter().map(|&count| f64::from(count)).collect(),
            Self::Area => {
                let (faces_of_pieces, _) = Groups::by_label(&pieces.labels);
                Measures::of_groups(mesh, &faces_of_pieces).iter().map(|piece| piece.area).collect()
            }
            Self::Size => pieces.bounds.iter().map(Bounds::size).collect(),
        }
    }
}

/// Whether each piece reaches every minimum.
fn large_enough(cook: &Cook, mesh: &Mesh, pieces: &Pieces) -> Result<Vec<bool>> {
    /// A piece that equals the minimum but for rounding is not below it.
    const ROUNDING: f64 = 1e-12;
    let by: By = cook.params.choice("by");
    let mut is_kept = vec![true; pieces.len()];
    for minimum in Minimum::ALL {
        let amount = cook.params.amount(minimum.key());
        if amount == Amount::default() {
            continue;
        }
        let key = cook.key_of("input").with(minimum.key()).with(by);
        let bytes = |values: &Vec<f64>| size_of_val(&values[..]);
        let values = cook.context.cached(key, bytes, || Ok(minimum.measure(mesh, pieces)))?;
        let largest = values.iter().copied().fold(0.0, f64::max);
        let least = amount.of(largest) * (1.0 - ROUNDING);
        for (is_kept, &value) in is_kept.iter_mut().zip(values.iter()) {
            *is_kept &= value >= least;
        }
    }
    let dropped = is_kept.iter().filter(|&&is_kept| !is_kept).count();
    if dropped > 0 {
        let text = format!("dropped {} below the minimum", counted(dropped, "piece"));
        cook.context.note("pieces_dropped", text);
    }
    Ok(is_kept)
}

/// The pieces that the parameters `piece`, `count` and `invert` pick.
struct PickedPieces {
    /// It is never empty.
    range: Range<usize>,
    /// The pieces outside the range are picked instead.
    is_inverted: bool,
}

impl PickedPieces {
    fn contains(&self, piece: usize) -> bool {
        self.range.contains(&piece) != self.is_inverted
    }

    /// The line that the editor shows under the node.
    fn status(&self, pieces: &Pieces) -> String {
        let first = self.range.start;
        let last = self.range.end - 1;
        let total = grouped(pieces.len());
        if self.is_inverted && first == last {
            format!("All but piece {first} of {total}")
        } else if self.is_inverted {
            format!("All but pieces {first}–{last} of {total}")
        } else if first == last {
            format!("Piece {first} of {total} · {}", counted(pieces.face_counts[first] as usize, "face"))
        } else {
            format!("Pieces {first}–{last} of {total}")
        }
    }
}

/// Which of `total` pieces are picked, or `None` if all are asked for or there are none.
fn picked_pieces(cook: &Cook, total: usize) -> Option<PickedPieces> {
    let params = cook.params;
    if params.choice::<Output>("output") == Output::AllPieces || total == 0 {
        return None;
    }
    let asked = params.whole("piece");
    let last = total - 1;
    if asked > last {
        let text =
            format!("piece {asked} doesn't exist ({}); using piece {last} instead", counted(total, "piece"));
        cook.context.note("piece_out_of_range", text);
    }
    let start = asked.min(last);
    let end = start.saturating_add(params.whole("count")).min(total);
    Some(PickedPieces { range: start..end, is_inverted: params.switch("invert") })
}

/// Moves the kept pieces, which are all that `mesh` has, away from their common centre.
fn explode(cook: &Cook, mesh: &mut Mesh, pieces: &Pieces, is_kept: &[bool]) -> Result<()> {
    let params = cook.params;
    let distance = params.amount("explode");
    if distance == Amount::default() {
        return Ok(());
    }
    let Some(labels) = mesh.labels(names::PIECE) else { return Ok(()) };
    let kept_bounds = |piece: usize| if is_kept[piece] { pieces.bounds[piece] } else { Bounds::EMPTY };
    let minimums = Minimum::ALL.map(|minimum| params.amount(minimum.key()));
    let key = cook.key_of("input").with("explosion").with(params.choice::<By>("by")).with(minimums);
    let explosion = cook.context.cached(key, Explosion::bytes, || {
        let bounds: Vec<Bounds> = (0..pieces.len()).map(kept_bounds).collect();
        Explosion::new(mesh, labels, &bounds, &cook.context)
    })?;
    if explosion.tied > 0 {
        let text = format!("{} have points in common, and travel together", counted(explosion.tied, "piece"));
        cook.context.note("pieces_tied", text);
    }
    mesh.positions = Arc::new(explosion.apply(&mesh.positions, distance.of(explosion.size)));
    Ok(())
}
