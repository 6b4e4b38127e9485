//! The Explode node: it moves the pieces of a mesh apart, at once or as an animation.

use std::sync::Arc;

use flinders_geom::Groups;
use flinders_geom::pieces::{ExplodeMode, ExplodeSettings, Explosion, names_from_parts, piece_labels};
use flinders_geom::weld::unweld;
use flinders_graph::{Cook, Data, Kind, Output, Param, Params, Pick, Type, Work};
use flinders_job::text::counted;
use flinders_job::{Context, Result, bail};
use flinders_mesh::{Actor, Attachment, Bounds, Mesh, Pose, PosedClip, Shape, Shapes};
use flinders_value::{Choice, Timeline, Unit};
use glam::DVec3;

use super::INPUT;

pub(crate) static KIND: Kind = Kind {
    name: "explode",
    label: "Explode",
    help: "Moves the pieces of a mesh apart, or makes an animation in which they part and close again",
    params: &[
        INPUT,
        Param::new(
            "mode",
            "Mode",
            Type::Choice(ExplodeMode::OPTIONS),
            "distance",
            "How pieces move: all equally far, in proportion to their distance from the centre, along one axis, or until no two boxes overlap",
        ),
        Param::new(
            "distance",
            "Distance",
            Type::Number(Unit::Length),
            "auto",
            "How far the furthest piece moves, or with clear the gap between the boxes. auto is 25%, or a gap of 2%",
        )
        .at_least(0.0)
        .or_share_of("the mesh's size")
        .or_words(&["auto"])
        .shown_in("cm"),
        Param::new("axis", "Axis", Type::Vector(Unit::Plain), "auto", "The direction. auto is the axis along which the pieces are spread most")
            .or_words(&["auto"])
            .shown_when("mode", &["axis"]),
        Param::new("fixed", "Fixed", Type::Names, "", "The selections or parts whose pieces stay. Without it, a selection named fixed")
            .picks(Pick::Selections),
        Param::new("animate", "Animate", Type::Number(Unit::Time), "", "Make an animation, in which the pieces take this long to part")
            .at_least(1e-6)
            .heading("Animation"),
        Param::new("stagger", "Stagger", Type::Number(Unit::Time), "20%", "How long after the outermost piece the innermost starts")
            .at_least(0.0)
            .or_share_of("animate"),
        Param::new("hold", "Hold", Type::Number(Unit::Time), "0s", "How long they stay apart").at_least(0.0),
        Param::new("reassemble", "Reassemble", Type::Switch, "false", "Bring them back after that"),
    ],
    outputs: &[Output { name: "mesh", ty: Type::Mesh, help: "The result. With animate it is a clip, for Export or Render" }],
    work: Work::Timed(cook),
};

/// The pieces of a mesh, in the order of their numbers, and the ways in which they can move.
struct Pieces {
    faces: Groups,
    numbers: Vec<i32>,
    bounds: Vec<Bounds>,
    explosion: Explosion,
}

impl Pieces {
    fn of(mesh: &Mesh, context: &Context) -> Result<Self> {
        let (faces, numbers) = Groups::by_label(&piece_labels(mesh));
        let bounds = faces
            .map(|_, faces| Bounds::of(faces.iter().flat_map(|&face| mesh.face_positions(face as usize))));
        let explosion = Explosion::new(mesh, &Self::indices(&faces, mesh), &bounds, context)?;
        Ok(Self { faces, numbers, bounds, explosion })
    }

    /// For each face: the index of its group.
    fn indices(faces: &Groups, mesh: &Mesh) -> Vec<i32> {
        faces.labels(mesh.face_count()).into_iter().map(|index| index as i32).collect()
    }

    /// Faces of no piece count as the piece after the last.
    fn number_of(&self, index: usize) -> u64 {
        let after_last = self.numbers.last().map_or(0, |last| last + 1);
        u64::try_from(self.numbers[index]).unwrap_or(after_last as u64)
    }

    fn bytes(&self) -> usize {
        self.explosion.bytes() + size_of_val(&self.faces.items[..]) + size_of_val(&self.bounds[..])
    }
}

fn cook(cook: &mut Cook) -> Result<Data> {
    let params = cook.params;
    let context = cook.context.clone();
    let mut mesh = cook.mesh("input");
    if mesh.take_rig().is_some() {
        context.note(
            "no_effect",
            "`clip` and `keep_rig` have no effect on an exploded view, which is of the model at rest",
        );
    }
    let pieces = context
        .cached(cook.key_of("input").with("explode"), Pieces::bytes, || Pieces::of(&mesh, &context))?;
    let explosion = &pieces.explosion;
    if explosion.tied > 0 {
        let text = format!("{} have points in common, and travel together", counted(explosion.tied, "piece"));
        context.note("pieces_tied", text);
    }
    let offsets = offsets(params, &mesh, &pieces, &context)?;
    let apart = Mesh { positions: Arc::new(explosion.offset_by(&mesh.positions, &offsets)), ..mesh.clone() };
    cook.fact("status", counted(pieces.numbers.len(), "piece"));
    cook.fact("pieces", pieces.numbers.len());

    let Some(schedule) = Schedule::of(params, &context)? else { return Ok(Data::Mesh(apart)) };
    let timeline = schedule.fit(cook.timeline, &context)?;
    cook.fact("frames", timeline.frame_count());
    let closed = actors(&mesh, &pieces, &context)?;
    let turns = explosion.turns(&offsets);
    let actors_at = move |time: f64| {
        let mut actors = closed.clone();
        for (piece, actor) in actors.iter_mut().enumerate() {
            actor.pose.position += offsets[piece] * schedule.progress(turns[piece], time);
        }
        actors
    };
    Ok(Data::Clip(Arc::new(PosedClip { timeline, pieces: Some(apart), actors_at })))
}

/// How far each piece moves in all.
fn offsets(params: &Params, mesh: &Mesh, pieces: &Pieces, context: &Context) -> Result<Vec<DVec3>> {
    let mode = params.choice("mode");
    let size = pieces.explosion.size;
    let distance = match params.text("distance") {
        "auto" if mode == ExplodeMode::Clear => 0.02 * size,
        "auto" => 0.25 * size,
        _ => params.amount("distance").of(size),
    };
    let mut axis = None;
    if mode == ExplodeMode::Axis && params.text("axis") != "auto" {
        let Some(direction) = params.vector("axis").try_normalize() else { bail!("`axis` has no length") };
        axis = Some(direction);
    }
    let is_fixed = fixed_pieces(mesh, &pieces.faces, params.names("fixed"))?;
    let offsets =
        pieces.explosion.offsets(&ExplodeSettings { mode, distance, axis, is_fixed: &is_fixed }, context)?;
    if distance > 0.0 && offsets.iter().all(|offset| *offset == DVec3::ZERO) {
        let text = match offsets.len() {
            0 | 1 => {
                "the model is one piece, so nothing moves; separate it by connection, or shatter it first"
            }
            _ if mode == ExplodeMode::Clear => "no piece moves, since each is clear of the others or fixed",
            _ => "no piece moves, since each is at the centre or fixed; --mode clear parts nested pieces",
        };
        context.note("nothing_moves", text);
    }
    Ok(offsets)
}

/// Whether each piece has a face in a selection or a part that one of `patterns` names.
fn fixed_pieces(mesh: &Mesh, pieces: &Groups, patterns: &[String]) -> Result<Vec<bool>> {
    let is_fixed = if patterns.is_empty() {
        mesh.select(&["fixed".to_owned()]).unwrap_or_default()
    } else {
        mesh.select_or_parts(patterns).map_err(|error| error.about("`fixed`"))?
    };
    Ok(pieces.map(|_, faces| faces.iter().any(|&face| is_fixed.contains(face as usize))))
}

/// An actor for each piece, where it lies in `mesh`.
fn actors(mesh: &Mesh, pieces: &Pieces, context: &Context) -> Result<Vec<Actor>> {
    let with_own_points = unweld(mesh, &Pieces::indices(&pieces.faces, mesh), context)?;
    let set = Arc::new(Shapes {
        mesh: with_own_points.subset(pieces.faces.items.clone()),
        offsets: pieces.faces.offsets.clone(),
        pivots: pieces.bounds.iter().map(Bounds::centre).collect(),
    });
    let actor = |(index, name): (usize, String)| Actor {
        pose: Pose::at(set.pivots[index]),
        shown: true,
        attachment: Attachment::Object,
        own_name: Some(Arc::new(name)),
        ..Actor::hidden(Actor::PIECE, pieces.number_of(index), Shape { set: set.clone(), index })
    };
    Ok(names_from_parts(mesh, &pieces.faces).into_iter().enumerate().map(actor).collect())
}

/// When the pieces move, in seconds. The way back is the way out in reverse.
#[derive(Clone, Copy)]
struct Schedule {
    one_way: f64,
    stagger: f64,
    hold: f64,
    reassembles: bool,
}

impl Schedule {
    /// None unless the view is animated.
    fn of(params: &Params, context: &Context) -> Result<Option<Self>> {
        let Some(one_way) = params.optional_number("animate") else {
            for key in ["stagger", "hold", "reassemble"].into_iter().filter(|key| params.is_given(key)) {
                context.note("no_effect", format!("`{key}` has no effect without `animate`"));
            }
            return Ok(None);
        };
        let stagger = params.amount("stagger").of(one_way);
        if stagger >= one_way {
            bail!("`stagger` must be less than `animate`, which is the time in which all pieces part");
        }
        Ok(Some(Self {
            one_way,
            stagger,
            hold: params.number("hold"),
            reassembles: params.switch("reassemble"),
        }))
    }

    fn seconds(&self) -> f64 {
        self.one_way + self.hold + if self.reassembles { self.one_way } else { 0.0 }
    }

    /// Makes an open-ended `timeline` run to the first frame in which all is over.
    fn fit(&self, mut timeline: Timeline, context: &Context) -> Result<Timeline> {
        if timeline.is_open_ended {
            timeline.last =
                timeline.first.max((self.seconds() * timeline.fps - Self::ROUNDING).ceil() as u32);
        }
        context.limits.check_frames(timeline.frame_count())?;
        Ok(timeline)
    }

    const ROUNDING: f64 = 1e-9;

    /// The share of its way that a piece has come at `time`, eased by a smoothstep. Its `turn` is from 0 to 1.
    fn progress(&self, turn: f64, time: f64) -> f64 {
        let outward = if self.reassembles { time.min(self.seconds() - time) } else { time };
        let share = (outward - turn * self.stagger) / (self.one_way - self.stagger);
        let share = if share < Self::ROUNDING { 0.0 } else { share.min(1.0) };
        share * share * (3.0 - 2.0 * share)
    }
}
