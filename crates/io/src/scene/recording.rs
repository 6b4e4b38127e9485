//! The animation that a file has of its own, as a clip.

use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Actor, Attachment, Clip, Frame, PosedFrame, Summary};
use flinders_value::Timeline;

/// Is called with a frame's number, and the actors that show in it.
pub(crate) type VisitActors<'a> = &'a mut dyn FnMut(u32, Vec<Actor>) -> Result<()>;

/// What a format needs to give for its animation to be played.
pub(crate) trait Animation: Send + Sync {
    fn timeline(&self) -> Timeline;

    /// Visits each of `frames`, which begin with the timeline's first.
    fn pose(&self, frames: &[u32], visit: VisitActors) -> Result<()>;
}

/// A file does not say what is attached to its source, so whatever has not moved counts as attached.
pub(crate) fn attachment_of(has_moved: bool) -> Attachment {
    if has_moved { Attachment::Free } else { Attachment::Attached }
}

pub(crate) struct Recording<A>(pub A);

impl<A: Animation> Clip for Recording<A> {
    fn timeline(&self) -> Timeline {
        self.0.timeline()
    }

    fn is_rigid(&self) -> bool {
        false
    }

    fn play(&self, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        let frames: Vec<u32> = self.timeline().frames().collect();
        self.0.pose(&frames, &mut |number, actors| visit(&PosedFrame { number, actors }))
    }

    fn scrub(&self, frame: u32, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        let Timeline { first, last, .. } = self.timeline();
        if !(first..=last).contains(&frame) {
            bail!("frame {frame} is outside the frames {first}..{last}");
        }
        let mut wanted = Vec::new();
        self.0.pose(&[first, frame], &mut |_, actors| {
            wanted = actors;
            Ok(())
        })?;
        visit(&PosedFrame { number: frame, actors: wanted })
    }

    fn summary(&self) -> Result<Arc<Summary>> {
        Ok(Arc::default())
    }
}

#[cfg(test)]
mod tests {
    use flinders_geom::primitives::cuboid;
    use flinders_mesh::Shapes;
    use glam::{DAffine3, DVec3};

    use super::*;

    /// A unit cube that is stretched along X by the number of the frame.
    struct Stretching;

    impl Animation for Stretching {
        fn timeline(&self) -> Timeline {
            Timeline { first: 1, last: 4, ..Timeline::default() }
        }

        fn pose(&self, frames: &[u32], visit: VisitActors) -> Result<()> {
            for &frame in frames {
                let matrix = DAffine3::from_scale(DVec3::new(frame.into(), 1.0, 1.0));
                let cube = Shapes::centred(cuboid(DVec3::ONE, 1));
                visit(frame, vec![Actor::placed(0, cube, matrix, attachment_of(frame > 1))])?;
            }
            Ok(())
        }
    }

    #[test]
    fn a_scrubbed_frame_keeps_its_uneven_scale() {
        let mut sizes = Vec::new();
        let mut measure = |frame: &dyn Frame| {
            let bounds = frame.still()?.mesh.bounds();
            sizes.push(bounds.max - bounds.min);
            Ok(())
        };
        Recording(Stretching).scrub(3, &mut measure).unwrap();
        assert!(Recording(Stretching).scrub(5, &mut measure).is_err());
        assert_eq!(sizes, [DVec3::new(3.0, 1.0, 1.0)]);
    }
}
