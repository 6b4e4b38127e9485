//! Clips that show another one's actors differently, for the writers that need it.

use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::{Actor, Attachment, Clip, Frame, Pose, PosedFrame, Summary};
use flinders_value::Timeline;

type Visit<'a> = &'a mut dyn FnMut(&dyn Frame) -> Result<()>;

/// Calls `visit` with `frame`, after `change` to each actor that `needs` it.
fn visit_changed(
    frame: &dyn Frame,
    needs: fn(&Actor) -> bool,
    change: impl Fn(&mut Actor),
    visit: Visit,
) -> Result<()> {
    if !frame.actors().iter().any(needs) {
        return visit(frame);
    }
    let mut actors = frame.actors().to_vec();
    actors.iter_mut().filter(|actor| needs(actor)).for_each(change);
    visit(&PosedFrame { number: frame.number(), actors })
}

macro_rules! adapter {
    ($name:ident, $clip:tt) => {
        impl Clip for $name<'_> {
            fn timeline(&self) -> Timeline {
                self.$clip.timeline()
            }

            fn play(&self, visit: Visit) -> Result<()> {
                self.$clip.play(&mut |frame| self.show(frame, visit))
            }

            fn scrub(&self, frame: u32, visit: Visit) -> Result<()> {
                self.$clip.scrub(frame, &mut |frame| self.show(frame, visit))
            }

            fn summary(&self) -> Result<Arc<Summary>> {
                self.$clip.summary()
            }
        }
    };
}

/// Every actor is named by its kind and its number.
pub(crate) struct Numbered<'a>(pub &'a dyn Clip);
adapter!(Numbered, 0);

impl Numbered<'_> {
    fn show(&self, frame: &dyn Frame, visit: Visit) -> Result<()> {
        visit_changed(frame, |actor| actor.own_name.is_some(), |actor| actor.own_name = None, visit)
    }
}

/// Nothing bends. What is attached to a deforming source shows as its slabs, each of which follows the skin rigidly.
pub(crate) struct Stiffened<'a> {
    pub clip: &'a dyn Clip,
    pub context: &'a Context,
}
adapter!(Stiffened, clip);

impl Stiffened<'_> {
    fn show(&self, frame: &dyn Frame, visit: Visit) -> Result<()> {
        let deforms: fn(&Actor) -> bool = |actor| actor.deformation.is_some();
        if frame.actors().iter().any(deforms) {
            let text = "these textures move each piece rigidly, so fine cracks open where the source bends; --layout skin is exact";
            self.context.note("stiff_skin", text);
        }
        let stiffen = |actor: &mut Actor| {
            let Some(deformation) = actor.deformation.take() else { return };
            actor.pose =
                Pose::under(&(actor.matrix() * deformation.rigid_fit(&actor.shape)), actor.shape.pivot());
            actor.shown = match actor.attachment {
                Attachment::Whole => false,
                Attachment::InWhole => true,
                Attachment::Free | Attachment::Object | Attachment::Attached => actor.shown,
            };
        };
        visit_changed(frame, deforms, stiffen, visit)
    }
}
