//! Finds the actors that get a texel. They need no keys, since the textures are made by playing the clip again.

use flinders_job::{Context, Result};
use flinders_mesh::{Clip, Shape};
use rayon::prelude::*;

use crate::track::{Target, radius_of};

/// An actor that has faces, and shows in some frame.
pub(super) struct Member {
    /// Its index among the actors of a frame.
    pub actor_index: usize,
    pub shape: Shape,
    /// The greatest distance from the shape's pivot to one of its points.
    pub radius: f64,
}

/// They are in the order of the actors.
pub(super) fn members(clip: &dyn Clip, context: &Context) -> Result<Vec<Member>> {
    let mut shown: Vec<Option<Member>> = Vec::new();
    clip.play(&mut |frame| {
        context.check()?;
        let actors = frame.actors();
        Target::GltfTextures.check(actors.len(), &context.limits)?;
        shown.resize_with(actors.len(), || None);
        shown.par_iter_mut().zip(actors).enumerate().with_min_len(512).for_each(
            |(actor_index, (member, actor))| {
                if member.is_none() && actor.shown && !actor.shape.faces().is_empty() {
                    *member = Some(Member {
                        actor_index,
                        shape: actor.shape.clone(),
                        radius: radius_of(&actor.shape),
                    });
                }
            },
        );
        Ok(())
    })?;
    context.report("Writing", 0, 0);
    Ok(shown.into_iter().flatten().collect())
}
