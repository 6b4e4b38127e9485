//! Writes a clip: a prim for each actor that is ever visible, with time samples. A time code is a frame's number.

use std::fmt::Display;
use std::path::Path;

use flinders_job::Result;
use flinders_mesh::{Actor, Clip, Space};
use flinders_value::Timeline;
use rayon::prelude::*;

use super::layer::Layer;
use super::prim::{Object, OtherPrim};
use super::skel::{Skin, animation_properties};
use super::swarms::Swarm;
use super::text::{double3, floats, line_to, matrix4d, quatf};
use crate::track::{Performances, Target, Track, bake, total_faces};
use crate::{Exporter, Format};

pub(crate) fn write_clip(
    clip: &dyn Clip,
    space: Space,
    path: &Path,
    format: Format,
    exporter: &mut Exporter,
) -> Result<()> {
    let context = exporter.context;
    let target = if format == Format::Usda { Target::UsdText } else { Target::UsdBinary };
    let mut swarms = Actor::SWARMS.map(Swarm::new);
    let mut performances = Performances::default();
    let mut tracks = bake(clip, target, exporter, &mut |frame| {
        performances.record(frame);
        for swarm in &mut swarms {
            swarm.record(frame);
        }
    })?;
    tracks.retain(|track| !track.actor.is_in_swarm());
    let mut others: Vec<OtherPrim> =
        swarms.iter().filter_map(|swarm| swarm.prim(context).transpose()).collect::<Result<_>>()?;
    for (index, performance) in performances.0.iter().enumerate() {
        others.push(OtherPrim {
            type_name: "SkelAnimation",
            name: format!("motion_{index}"),
            properties: animation_properties(performance, context)?,
            prototypes: Vec::new(),
        });
    }
    // Each prim has its own copy of its shape.
    context.limits.check_faces(total_faces(&tracks))?;

    let timeline = clip.timeline();
    let object = |track: &Track| {
        context.check()?;
        let actor = &track.actor;
        let (mesh, skin) = match performances.index_of(actor) {
            Some(index) => Skin::of(actor, index, &performances.0[index]),
            None => (actor.shape.mesh(), None),
        };
        Ok(Object {
            name: actor.name(),
            mesh,
            pivot: actor.shape.pivot(),
            placement: motion(track, timeline.first),
            is_animated: true,
            skin,
        })
    };
    let objects = tracks.par_iter().map(object).collect::<Result<_>>()?;
    let layer = Layer {
        objects,
        others,
        space,
        metadata: time_metadata(&timeline),
        root_placement: conversion_to(space),
    };
    layer.stage(path, format, exporter)
}

fn time_metadata(timeline: &Timeline) -> String {
    let mut text = String::new();
    line_to!(text, "startTimeCode = {}", timeline.first);
    line_to!(text, "endTimeCode = {}", timeline.last);
    line_to!(text, "timeCodesPerSecond = {:?}", timeline.fps);
    line_to!(text, "framesPerSecond = {:?}", timeline.fps);
    text
}

/// The transform that takes the tracks, which are in our space, to `space`.
fn conversion_to(space: Space) -> String {
    let mut text = String::new();
    line_to!(text, "matrix4d xformOp:transform = {}", matrix4d(space.outward()));
    line_to!(text, r#"uniform token[] xformOpOrder = ["xformOp:transform"]"#);
    text
}

/// The lines that animate an actor's transform and visibility.
fn motion(track: &Track, first_frame: u32) -> String {
    let mut text = String::new();
    let positions = track.positions.keys.iter().map(|key| (key.frame, double3(key.value)));
    write_samples(&mut text, "double3 xformOp:translate", positions);
    let rotations = track.rotations.keys.iter().map(|key| (key.frame, quatf(key.value)));
    write_samples(&mut text, "quatf xformOp:orient", rotations);
    let scales = track.scales.keys.iter().map(|key| (key.frame, floats(&key.value.to_array())));
    write_samples(&mut text, "float3 xformOp:scale", scales);

    let mut ops = String::from(r#""xformOp:translate", "xformOp:orient", "xformOp:scale""#);
    let is_always_visible = track.toggles == [first_frame];
    if !is_always_visible {
        write_visibility(&mut text, &visibility_samples(&track.toggles, first_frame));
        ops += r#", "xformOp:scale:shown""#;
    }
    line_to!(text, "uniform token[] xformOpOrder = [{ops}]");
    text
}

#[derive(Clone, Copy)]
struct VisibilitySample {
    time: f64,
    is_visible: bool,
}

/// Visibility changes half way between two frames, outside any shutter, so that motion blur shows no streak.
fn visibility_samples(toggles: &[u32], first_frame: u32) -> Vec<VisibilitySample> {
    let start = f64::from(first_frame);
    let mut samples = Vec::new();
    if toggles[0] > first_frame {
        samples.push(VisibilitySample { time: start, is_visible: false });
    }
    for (index, &frame) in toggles.iter().enumerate() {
        samples
            .push(VisibilitySample { time: (f64::from(frame) - 0.5).max(start), is_visible: index % 2 == 0 });
    }
    samples
}

fn write_visibility(text: &mut String, samples: &[VisibilitySample]) {
    /// Scale is interpolated, so it takes this part of a frame to change.
    const RAMP: f64 = 0.125;
    let token = |is_visible| if is_visible { r#""inherited""# } else { r#""invisible""# };
    write_samples(
        text,
        "token visibility",
        samples.iter().map(|sample| (sample.time, token(sample.is_visible))),
    );

    // Blender does not play visibility, so what is hidden also has a scale of zero.
    let scale = |is_visible: bool| floats(&[f64::from(is_visible); 3]);
    let mut scales = Vec::new();
    for (before, after) in samples.iter().zip(&samples[1..]) {
        scales.push((after.time - RAMP, scale(before.is_visible)));
        scales.push((after.time, scale(after.is_visible)));
    }
    write_samples(text, "float3 xformOp:scale:shown", scales.into_iter());
}

/// Writes an attribute from pairs of a time and a value. A single pair is written as a constant.
fn write_samples(
    text: &mut String,
    declaration: &str,
    mut samples: impl ExactSizeIterator<Item = (impl Display, impl Display)>,
) {
    if samples.len() == 1
        && let Some((_, value)) = samples.next()
    {
        line_to!(text, "{declaration} = {value}");
        return;
    }
    line_to!(text, "{declaration}.timeSamples = {{");
    for (time, value) in samples {
        line_to!(text, "{time}: {value},");
    }
    line_to!(text, "}}");
}
