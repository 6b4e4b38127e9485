//! A fragment of a deforming source keeps the shape that it has at the moment at which it breaks off.

use std::sync::Arc;

use flinders_fracture::Body;
use flinders_job::Result;
use flinders_mesh::Pose;
use glam::DQuat;

use crate::deformer::{Deformer, SkinMotion};
use crate::particles::ParticleInfo;
use crate::step::Step;

/// The skin under a fragment, in the source's coordinates.
pub(super) struct SkinAtBirth {
    /// From how the fragment lay at rest.
    pub rotation: DQuat,
    pub motion: SkinMotion,
}

/// Replaces the body of each of the `newborn`, which is as it was cut at rest, by the one that it has now.
pub(super) fn freeze(
    newborn: &mut [ParticleInfo],
    deformer: &Deformer,
    step: &Step,
) -> Result<Vec<SkinAtBirth>> {
    let context = step.context;
    let now = deformer.pose_at(step.time);
    let ends_of_step = deformer.poses_of_step(step.time, step.seconds);
    let mut skin = Vec::with_capacity(newborn.len());
    for alike in newborn.chunk_by_mut(|a, b| Arc::ptr_eq(&a.body.set, &b.body.set)) {
        let at_rest = alike[0].body.set.clone();
        let binding = deformer.binding_of(&at_rest.shapes, context)?;
        let chosen: Vec<usize> = alike.iter().map(|info| info.body.index).collect();
        let key = at_rest.key.with(("frozen", &chosen, step.time));
        let set = Arc::new(at_rest.bent(
            &chosen,
            |mesh| deformer.frozen(mesh, step.time, context),
            key,
            context,
        )?);
        for (index, info) in alike.iter_mut().enumerate() {
            context.check_at(index)?;
            let fit = |pose| binding.rigid_fit(&at_rest.shapes.mesh, info.body.shape().faces(), pose);
            let fits = [fit(&ends_of_step[0]), fit(&ends_of_step[1])];
            skin.push(SkinAtBirth {
                rotation: Pose::under(&fit(&now), info.body.pivot()).rotation,
                motion: SkinMotion::between(fits, info.body.pivot(), step.seconds),
            });
            info.body = Body { set: set.clone(), index };
        }
    }
    Ok(skin)
}
