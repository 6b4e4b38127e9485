//! Opens a USD stage, and reads its unit, its up axis and its scene.

use std::collections::BTreeMap;

use flinders_job::{Result, bail};
use flinders_mesh::{Space, Up};
use openusd::usd::Stage;

use super::error::invalid;
use super::layers::{Assets, Layers};
use super::values::{Numbers, PrimAtTime, text_of};
use super::walk::{Inherited, Walk};
use crate::reading::Reading;
use crate::scene::{Joint, Scene};

pub(crate) fn read(bytes: &[u8], reading: &mut Reading) -> Result<Scene> {
    const STACK_BYTES_PER_LEVEL: usize = 64 << 10;
    // The library and the walk recurse once for each level, so they get a stack for as many as are allowed.
    let levels = reading.context.limits.nesting.clamp(200, 10_000);
    let builder = std::thread::Builder::new().stack_size(levels * STACK_BYTES_PER_LEVEL);
    std::thread::scope(|scope| {
        let thread = builder.spawn_scoped(scope, || read_stage(bytes, reading)).map_err(invalid)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn read_stage(bytes: &[u8], reading: &mut Reading) -> Result<Scene> {
    const MAX_NOTES: usize = 5;
    let layers = Layers::new(bytes, reading)?;
    let assets = layers.assets.clone();
    let root = layers.root.to_string_lossy().into_owned();
    let stage = match Stage::builder().resolver(layers).open(&root) {
        Ok(stage) => stage,
        // The resolver's own error says more than what the library makes of it.
        Err(error) => {
            let mut assets = assets.take();
            let cause = assets.error.take().or_else(|| assets.syntax_error(root.as_ref(), reading.context));
            return Err(cause.unwrap_or_else(|| invalid(error)));
        }
    };

    let space = stated_space(&stage)?;
    let codes_per_second = stage.time_codes_per_second();
    if !(1e-12..1e12).contains(&space.unit) || !(1e-6..1e9).contains(&codes_per_second) {
        bail!("its metersPerUnit or its timeCodesPerSecond is out of range");
    }
    reading.stated = Some(space);
    // Programs count frames from 0 or from 1. A shot that starts later, as at 1001, has its time 0 there.
    let origin = Some(stage.start_time_code()).filter(|&start| start > 1.0).unwrap_or(0.0);
    let time = reading
        .options
        .readers_pose()
        .map_or(stage.start_time_code(), |seconds| origin + seconds * codes_per_second);

    let mut scene = Scene::default();
    let mut walk = Walk::new(reading, &assets, codes_per_second);
    for name in stage.root_prims().map_err(invalid)? {
        let path = openusd::sdf::path(format!("/{name}")).map_err(invalid)?;
        walk.visit(&PrimAtTime { prim: stage.prim(path), time }, &Inherited::default(), &mut scene)?;
    }
    let skels = walk.skels;
    let range = [stage.start_time_code(), stage.end_time_code()];
    skels.add_to(&mut scene, range, codes_per_second, reading)?;
    scene.joints.start_at(origin / codes_per_second);
    qualify_repeated_names(scene.joints.as_mut_slice());

    let Assets { stamps, error, .. } = assets.take();
    reading.files.extend(stamps);
    if let Some(error) = error {
        return Err(error);
    }
    for error in stage.composition_errors().iter().take(MAX_NOTES) {
        reading.context.note("missing_layer", format!("went on without a part of the stage: {error}"));
    }
    Ok(scene)
}

/// A stage that does not say otherwise is in centimetres, with Y up.
fn stated_space(stage: &Stage) -> Result<Space> {
    let metadata = |name: &str| stage.stage_metadata(name).map_err(invalid);
    let unit = metadata("metersPerUnit")?.and_then(Numbers::of).and_then(|unit| unit.first()).unwrap_or(0.01);
    let is_z_up = metadata("upAxis")?.and_then(text_of).is_some_and(|axis| axis == "Z");
    Ok(Space { unit, up: if is_z_up { Up::Z } else { Up::Y } })
}

/// Puts the parent's name in front of each name that several prims have.
fn qualify_repeated_names(joints: &mut [Joint]) {
    let mut counts = BTreeMap::<String, usize>::new();
    for joint in joints.iter() {
        // A mesh is often named like the prim that holds it, and the two then count as one.
        let repeats_parent = joint.parent.is_some_and(|parent| joints[parent].name == joint.name);
        if !repeats_parent {
            *counts.entry(joint.name.clone()).or_default() += 1;
        }
    }
    for index in 0..joints.len() {
        if let Some(parent) = joints[index].parent
            && counts[&joints[index].name] > 1
        {
            joints[index].name = format!("{}/{}", joints[parent].name, joints[index].name);
        }
    }
}
