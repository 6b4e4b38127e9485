//! Plays a clip into the position and rotation textures. Each image is compressed by a thread of its own, which is
//! handed one frame at a time.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{Scope, ScopedJoinHandle};

use flinders_job::{Context, Error, Result};
use flinders_mesh::{Actor, Bounds, Clip, Space};
use glam::DQuat;
use rayon::prelude::*;

use super::image::{self, Texel};
use super::members::Member;
use super::size::TextureSize;
use crate::Staging;

/// The two images of a clip. Within a frame, the texels are in the order of `members`.
pub(super) struct Textures<'a> {
    pub members: &'a [Member],
    pub size: TextureSize,
    pub space: Space,
    pub positions_path: PathBuf,
    pub rotations_path: PathBuf,
}

/// One frame of both images.
struct FrameTexels {
    /// The position, and in alpha the scale, which is 0 for a hidden actor.
    positions: Vec<Texel>,
    /// Quaternions.
    rotations: Vec<Texel>,
    /// A box around every visible actor.
    bounds: Bounds,
}

impl Textures<'_> {
    /// Stages both images. Returns a box around what is visible in any frame.
    pub fn write(&self, clip: &dyn Clip, staging: &mut Staging, context: &Context) -> Result<Bounds> {
        let staged_positions = staging.reserve(&self.positions_path)?;
        let staged_rotations = staging.reserve(&self.rotations_path)?;
        std::thread::scope(|scope| {
            let positions = ImageThread::start(scope, &staged_positions, self.size, context);
            let rotations = ImageThread::start(scope, &staged_rotations, self.size, context);
            let mut bounds = Bounds::EMPTY;
            clip.play(&mut |frame| {
                context.check()?;
                let texels = self.frame_texels(frame.actors());
                bounds = bounds.union(texels.bounds);
                positions.send(texels.positions);
                rotations.send(texels.rotations);
                Ok(())
            })?;
            let positions_written = positions.finish(&self.positions_path);
            let rotations_written = rotations.finish(&self.rotations_path);
            // A thread that was cancelled reports an image that ends too soon.
            context.check()?;
            positions_written?;
            rotations_written?;
            Ok(bounds)
        })
    }

    fn frame_texels(&self, actors: &[Actor]) -> FrameTexels {
        let outward = self.space.outward();
        let to_file_axes = DQuat::from_mat3(&(outward.matrix3 * self.space.unit));
        let count = self.size.width * self.size.rows_per_frame;
        let mut positions = vec![[0.0; 4]; count];
        let mut rotations = vec![[0.0, 0.0, 0.0, 1.0]; count];

        let texels = self.members.par_iter().zip(&mut positions).zip(&mut rotations);
        let boxes = texels.filter_map(|((member, position), rotation)| {
            // An actor that is not born yet keeps the hidden texels.
            let actor = actors.get(member.actor_index)?;
            let centre = outward.transform_point3(actor.pose.position);
            let scale = actor.pose.scale * f64::from(actor.shown);
            *position = centre.extend(scale).as_vec4().to_array();
            *rotation = (to_file_axes * actor.pose.rotation * to_file_axes.inverse()).as_quat().to_array();
            let radius = member.radius * scale / self.space.unit;
            (radius > 0.0).then(|| Bounds::of([centre - radius, centre + radius]))
        });
        let bounds = boxes.reduce(|| Bounds::EMPTY, Bounds::union);
        FrameTexels { positions, rotations, bounds }
    }
}

/// A thread that writes one image. It stops when this is dropped.
struct ImageThread<'scope> {
    frames: SyncSender<Vec<Texel>>,
    thread: ScopedJoinHandle<'scope, exr::error::UnitResult>,
}

impl<'scope> ImageThread<'scope> {
    fn start(
        scope: &'scope Scope<'scope, '_>,
        staged: &'scope Path,
        size: TextureSize,
        context: &'scope Context,
    ) -> Self {
        let (frames, received) = sync_channel::<Vec<Texel>>(1);
        let thread = scope.spawn(move || image::write(staged, size, received.into_iter().flatten(), context));
        Self { frames, thread }
    }

    fn send(&self, texels: Vec<Texel>) {
        // If the thread has stopped, `finish` says why.
        _ = self.frames.send(texels);
    }

    /// Waits for the image. An error names `path`.
    fn finish(self, path: &Path) -> Result<()> {
        drop(self.frames);
        let written = self.thread.join().unwrap_or(Err(exr::error::Error::Aborted));
        written.map_err(|error| Error::new(format!("can't write it: {error}")).in_file(path))
    }
}
