//! Bakes a clip: a node for each actor that is ever shown, and one animation.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use flinders_mesh::{Actor, Clip, Space};
use flinders_value::{Result, Timeline};
use glam::DVec3;
use rayon::prelude::*;

use super::document::{Document, List, Numbers, Usage, quoted};
use super::geometry::{Geometry, Object};
use super::material::Materials;
use super::track::Track;
use crate::precision::keep_points_apart;
use crate::{Exporter, Format};

pub(crate) fn write_clip(
    clip: &dyn Clip,
    space: Space,
    path: &Path,
    format: Format,
    exporter: &mut Exporter,
) -> Result<()> {
    let mut tracks: Vec<Track> = Vec::new();
    clip.play(&mut |frame| {
        let (actors, number) = (frame.actors(), frame.number());
        tracks.par_extend(actors[tracks.len()..].par_iter().map(Track::new));
        tracks
            .par_iter_mut()
            .zip(actors)
            .with_min_len(512)
            .for_each(|(track, actor)| track.add(number, actor));
        Ok(())
    })?;
    exporter.progress.report("Writing", 0, 0);
    tracks.retain(|track| !track.switches.is_empty() && !track.actor.shape.faces().is_empty());
    tracks.iter_mut().for_each(Track::finish);

    let (mut document, mut materials) = (Document::default(), Materials::default());
    let meshes = add_meshes(&tracks, &mut document, &mut materials);
    let mut animation = Animation {
        timeline: clip.timeline(),
        samplers: List::default(),
        channels: List::default(),
        times: HashMap::new(),
    };
    let mut nodes = List::default();
    for (track, mesh) in tracks.iter().zip(meshes) {
        nodes.push(format_args!("{}", animation.add_node(track, mesh, &mut document)));
    }
    if animation.channels.len() > 0 {
        let (samplers, channels) = (animation.samplers.text(), animation.channels.text());
        document
            .animations
            .push(format_args!(r#"{{"name":"flinders","samplers":[{samplers}],"channels":[{channels}]}}"#));
    }
    if space == Space::default() || tracks.is_empty() {
        document.roots = nodes;
    } else {
        let matrix = glam::DMat4::from(space.outward()).to_cols_array();
        let root = document.nodes.push(format_args!(
            r#"{{"name":"root","matrix":[{}],"children":[{}]}}"#,
            Numbers(&matrix),
            nodes.text()
        ));
        document.roots.push(format_args!("{root}"));
    }
    document.stage(path, format, exporter.staging)
}

/// Adds a mesh for each shape, however many tracks show it. Returns the mesh of each track.
fn add_meshes<'a>(tracks: &'a [Track], document: &mut Document, materials: &mut Materials) -> Vec<usize> {
    let (mut sets, mut set_places, mut shape_places) =
        (Vec::<Vec<&Actor>>::new(), HashMap::new(), HashMap::new());
    let mut place_of = |actor: &'a Actor| {
        let shape = &actor.shape;
        let set = *set_places.entry(Arc::as_ptr(&shape.set)).or_insert(sets.len());
        sets.resize(sets.len().max(set + 1), Vec::new());
        *shape_places.entry((set, shape.index)).or_insert_with(|| {
            sets[set].push(actor);
            (set, sets[set].len() - 1)
        })
    };
    let places: Vec<_> = tracks.iter().map(|track| place_of(&track.actor)).collect();
    let firsts: Vec<usize> = sets.iter().map(|actors| add_set(actors, document, materials)).collect();
    places.into_iter().map(|(set, at)| firsts[set] + at).collect()
}

/// Adds the meshes of actors whose shapes are of one set, and returns the first.
fn add_set(actors: &[&Actor], document: &mut Document, materials: &mut Materials) -> usize {
    let set = &actors[0].shape.set;
    let (mut mesh, mut shape_of) = (set.mesh.clone(), vec![0; set.mesh.positions.len()]);
    for shape in 0..set.pivots.len() {
        let corners = mesh.topology.start(set.faces(shape).start)..mesh.topology.start(set.faces(shape).end);
        mesh.topology.corners()[corners].iter().for_each(|&point| shape_of[point as usize] = shape as u32);
    }
    keep_points_apart(&mut mesh, |point| (shape_of[point], set.pivots[shape_of[point] as usize]));
    let faces: Vec<u32> = (0..mesh.face_count() as u32).collect();
    let object = |at: usize| {
        let actor = actors[at];
        Object { name: actor.name(), faces: &faces[actor.shape.faces()], pivot: actor.shape.pivot() }
    };
    Geometry::new(&mesh).add(actors.len(), object, document, materials)
}

struct Animation {
    timeline: Timeline,
    samplers: List,
    channels: List,
    /// The accessor of each list of key times, which count half frames.
    times: HashMap<Vec<u64>, usize>,
}

impl Animation {
    /// Adds the node of a track as it stands in the first frame. Its scale shows and hides it, so a scale that
    /// changes goes on a child.
    fn add_node(&mut self, track: &Track, mesh: usize, document: &mut Document) -> usize {
        let (positions, rotations, scales) =
            (&track.positions.keys, &track.rotations.keys, &track.scales.keys);
        let (node, Timeline { first, last, .. }) = (document.nodes.len(), self.timeline);
        let (starts_shown, name, has_child) =
            (track.switches[0] == first, track.actor.name(), scales.len() > 1);
        let size = if has_child { DVec3::ONE } else { scales[0].1 };
        let scale_member = |scale: DVec3| match scale {
            DVec3::ONE => String::new(),
            _ => format!(r#","scale":[{}]"#, Numbers(&scale.to_array())),
        };
        document.nodes.push(format_args!(
            r#"{{"name":{},{},"translation":[{}],"rotation":[{}]{}}}"#,
            quoted(&name),
            if has_child { format!(r#""children":[{}]"#, node + 1) } else { format!(r#""mesh":{mesh}"#) },
            Numbers(&positions[0].1.to_array()),
            Numbers(&rotations[0].1.to_array()),
            scale_member(size * f64::from(starts_shown)),
        ));
        let twice = |frame: u32| 2 * u64::from(frame);
        if has_child {
            let (name, scale) = (quoted(&format!("{name}_scale")), scale_member(scales[0].1));
            let child = document.nodes.push(format_args!(r#"{{"name":{name},"mesh":{mesh}{scale}}}"#));
            let keys = scales.iter().map(|(frame, scale)| (twice(*frame), scale.as_vec3().to_array()));
            self.add_channel(child, "scale", "LINEAR", keys, document);
        }
        if positions.len() > 1 {
            let keys =
                positions.iter().map(|(frame, position)| (twice(*frame), position.as_vec3().to_array()));
            self.add_channel(node, "translation", "LINEAR", keys, document);
        }
        if rotations.len() > 1 {
            let keys = rotations
                .iter()
                .map(|(frame, rotation)| (twice(*frame), rotation.as_quat().normalize().to_array()));
            self.add_channel(node, "rotation", "LINEAR", keys, document);
        }
        // It switches half way between frames, outside any shutter, so motion blur shows no streak. The keys at
        // the two ends give the animation its full length.
        let switches = &track.switches[usize::from(starts_shown)..];
        if !switches.is_empty() || (node == 0 && last > first) {
            let times = [twice(first)]
                .into_iter()
                .chain(switches.iter().map(|&frame| twice(frame) - 1))
                .chain([twice(last)]);
            let scale =
                |key: usize| size * f64::from(starts_shown == key.min(switches.len()).is_multiple_of(2));
            self.add_channel(
                node,
                "scale",
                "STEP",
                times.enumerate().map(|(key, time)| (time, scale(key).as_vec3().to_array())),
                document,
            );
        }
        node
    }

    fn add_channel<const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        keys: impl Iterator<Item = (u64, [f32; N])>,
        document: &mut Document,
    ) {
        let (times, values): (Vec<u64>, Vec<[f32; N]>) = keys.unzip();
        let input = *self.times.entry(times).or_insert_with_key(|times| {
            let seconds: Vec<f32> =
                times.iter().map(|&halves| self.timeline.seconds(halves as f64 / 2.0) as f32).collect();
            document.floats(Usage::Keys, &seconds, 1, true)
        });
        let output = document.floats(Usage::Keys, values.as_flattened(), N, false);
        let sampler = self
            .samplers
            .push(format_args!(r#"{{"input":{input},"output":{output},"interpolation":"{interpolation}"}}"#));
        self.channels
            .push(format_args!(r#"{{"sampler":{sampler},"target":{{"node":{node},"path":"{path}"}}}}"#));
    }
}
