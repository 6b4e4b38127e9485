//! The motion of a simulation's fragments, as one flat array for numpy.

use std::collections::HashMap;

use flinders_job::{Context, Result, bail};
use flinders_mesh::{Actor, Clip};
use flinders_value::Timeline;

/// A position, a quaternion as x, y, z and w, and a scale, which is 0 while the fragment does not show.
type PoseRow = [f64; 8];

const UNBORN: PoseRow = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];

pub struct Motion {
    /// The table of births as CSV, with a row for each fragment in the order of their IDs. For an exploded view, it is
    /// the table of pieces.
    pub table: String,
    pub timeline: Timeline,
    /// For each frame, the pose of each row of the table.
    pub poses: Vec<PoseRow>,
}

impl Motion {
    /// Plays the clip.
    pub fn of(clip: &dyn Clip, context: &Context) -> Result<Self> {
        let summary = clip.summary()?;
        let timeline = clip.timeline();
        let mut table = Vec::new();
        // Writing to memory can't fail.
        _ = match clip.pieces() {
            Some(mesh) => flinders_io::write_piece_table(mesh, &mut table),
            None => flinders_io::write_birth_table(&summary.births, &mut table),
        };
        context.check()?;

        let mut ids: Vec<u64> = summary.births.iter().map(|birth| birth.id).collect();
        let mut kind = Actor::FRAGMENT;
        if clip.pieces().is_some() {
            kind = Actor::PIECE;
            clip.scrub(timeline.first, &mut |frame| {
                ids.extend(frame.actors().iter().map(|actor| actor.id));
                Ok(())
            })?;
        }
        ids.sort_unstable();
        let row_of_id: HashMap<u64, usize> = ids.into_iter().zip(0..).collect();
        let fragment_count = row_of_id.len();
        let frame_count = timeline.frame_count();

        let mut poses = Vec::new();
        if poses.try_reserve_exact(fragment_count * frame_count).is_err() {
            bail!("the poses of {fragment_count} fragments in {frame_count} frames do not fit in memory");
        }
        clip.play(&mut |frame| {
            let start = poses.len();
            poses.resize(start + fragment_count, UNBORN);
            for (index, actor) in frame.actors().iter().enumerate() {
                context.check_at(index)?;
                if actor.kind == kind
                    && let Some(row) = row_of_id.get(&actor.id)
                {
                    poses[start + row] = pose_row(actor);
                }
            }
            Ok(())
        })?;
        Ok(Self { table: String::from_utf8_lossy(&table).into_owned(), timeline, poses })
    }
}

/// Everything that shows in a clip, for a program that builds its own objects.
#[derive(Default)]
pub struct Cast {
    /// Each as it is in the first frame that lists it.
    pub actors: Vec<Actor>,
    /// For each frame, the poses of the actors that there are by then.
    pub frames: Vec<Vec<PoseRow>>,
}

impl Cast {
    pub fn of(clip: &dyn Clip) -> Result<Self> {
        let mut cast = Self::default();
        clip.play(&mut |frame| {
            cast.actors.extend(frame.actors().iter().skip(cast.actors.len()).cloned());
            cast.frames.push(frame.actors().iter().map(pose_row).collect());
            Ok(())
        })?;
        for poses in &mut cast.frames {
            poses.resize(cast.actors.len(), UNBORN);
        }
        Ok(cast)
    }
}

fn pose_row(actor: &Actor) -> PoseRow {
    let position = actor.pose.position;
    let rotation = actor.pose.rotation;
    let scale = actor.pose.scale * f64::from(actor.shown);
    [position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w, scale]
}
