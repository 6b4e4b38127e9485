//! Bakes a clip: a node for each actor that is ever shown, and one animation.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use flinders_job::{Error, Result};
use flinders_mesh::{Actor, Attribute, Clip, Space, names};
use flinders_value::Timeline;
use glam::{DAffine3, DVec3};

use super::document::{Document, List, Numbers, Usage, quoted};
use super::extras;
use super::geometry::{Geometry, JOINT, Object};
use super::material::Materials;
use crate::precision::keep_points_apart;
use crate::track::{Track, at_rest, bake};
use crate::{Exporter, Format, Layout};

pub(crate) fn write_clip(
    clip: &dyn Clip,
    space: Space,
    path: &Path,
    format: Format,
    exporter: &mut Exporter,
) -> Result<()> {
    let (tracks, is_skin) = (bake(clip, exporter)?, exporter.options.layout == Layout::Skin);
    if is_skin && tracks.len() > usize::from(u16::MAX) {
        return Err(Error::new(format!(
            "a skin can't have {} joints, only 65,535; use --layout vat",
            tracks.len()
        ))
        .in_file(path));
    }
    let (mut document, mut materials) = (Document::new(exporter.options.compress), Materials::default());
    let meshes = if is_skin { Vec::new() } else { add_meshes(&tracks, &mut document, &mut materials) };
    let mut animation = Animation {
        timeline: clip.timeline(),
        samplers: List::default(),
        channels: List::default(),
        times: HashMap::new(),
    };
    let (mut nodes, mut joints) = (List::default(), Vec::new());
    for (at, track) in tracks.iter().enumerate() {
        let name = track.actor.name();
        let extras =
            (extras::member(&name, &exporter.extras), extras::colliders(&name, exporter, &mut document));
        nodes.push(format_args!(
            "{}",
            animation.add_node(track, meshes.get(at).copied(), extras, &mut document)
        ));
        joints.push(document.nodes.len() - 1);
    }
    if animation.channels.len() > 0 {
        let (samplers, channels) = (animation.samplers.text(), animation.channels.text());
        document
            .animations
            .push(format_args!(r#"{{"name":"flinders","samplers":[{samplers}],"channels":[{channels}]}}"#));
    }
    if (space == Space::default() && !is_skin) || tracks.is_empty() {
        document.roots = nodes;
    } else {
        let matrix = glam::DMat4::from(space.outward()).to_cols_array();
        let matrix = if space == Space::default() {
            String::new()
        } else {
            format!(r#","matrix":[{}]"#, Numbers(&matrix))
        };
        let root =
            document.nodes.push(format_args!(r#"{{"name":"root"{matrix},"children":[{}]}}"#, nodes.text()));
        document.roots.push(format_args!("{root}"));
    }
    if is_skin && !tracks.is_empty() {
        add_skin(&tracks, &joints, &mut document, &mut materials);
    }
    document.stage(path, format, exporter.staging)
}

/// Adds one mesh of all the tracks' shapes, each where it lay on its source and bound to its own joint.
fn add_skin(tracks: &[Track], joints: &[usize], document: &mut Document, materials: &mut Materials) {
    let (rest, pivots): (_, Vec<DVec3>) =
        (at_rest(tracks), tracks.iter().map(|track| track.actor.shape.pivot()).collect());
    let owners = rest.labels(names::PART).cloned().unwrap_or_default();
    let mut mesh = rest
        .moved(&pivots.iter().copied().map(DAffine3::from_translation).collect::<Vec<_>>(), |face| {
            Some(owners[face] as usize)
        });
    mesh.set_attribute(Attribute::labels(JOINT, owners));
    let faces: Vec<u32> = (0..mesh.face_count() as u32).collect();
    let mesh = Geometry::new(&mesh).add(
        1,
        |_| Object { name: "fragments".into(), faces: &faces, pivot: DVec3::ZERO },
        document,
        materials,
    );
    let binds: Vec<f32> = pivots
        .iter()
        .flat_map(|pivot| glam::Mat4::from_translation(-pivot.as_vec3()).to_cols_array())
        .collect();
    let binds = document.matrices(&binds);
    document
        .skins
        .push(format_args!(r#"{{"joints":{},"inverseBindMatrices":{binds}}}"#, serde_json::json!(joints)));
    let node = document.nodes.push(format_args!(r#"{{"name":"fragments","mesh":{mesh},"skin":0}}"#));
    document.roots.push(format_args!("{node}"));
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
    fn add_node(
        &mut self,
        track: &Track,
        mesh: Option<usize>,
        (members, colliders): (String, Vec<usize>),
        document: &mut Document,
    ) -> usize {
        let (positions, rotations, scales) =
            (&track.positions.keys, &track.rotations.keys, &track.scales.keys);
        let (node, Timeline { first, last, .. }) = (document.nodes.len(), self.timeline);
        let is_first = self.channels.len() == 0;
        let (starts_shown, name, has_child) =
            (track.switches[0] == first, track.actor.name(), scales.len() > 1);
        let body = mesh.map(|mesh| format!(r#","mesh":{mesh}"#)).unwrap_or_default()
            + &extras::children_member(&colliders);
        let size = if has_child { DVec3::ONE } else { scales[0].1 };
        let scale_member = |scale: DVec3| match scale {
            DVec3::ONE => String::new(),
            _ => format!(r#","scale":[{}]"#, Numbers(&scale.to_array())),
        };
        document.nodes.push(format_args!(
            r#"{{"name":{}{members}{},"translation":[{}],"rotation":[{}]{}}}"#,
            quoted(&name),
            if has_child { extras::children_member(&[node + 1]) } else { body.clone() },
            Numbers(&positions[0].1.to_array()),
            Numbers(&rotations[0].1.to_array()),
            scale_member(size * f64::from(starts_shown)),
        ));
        let twice = |frame: u32| 2 * u64::from(frame);
        if has_child {
            let (name, scale) = (quoted(&format!("{name}_scale")), scale_member(scales[0].1));
            let child = document.nodes.push(format_args!(r#"{{"name":{name}{body}{scale}}}"#));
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
        if !switches.is_empty() || (is_first && last > first) {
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
            document.floats(Usage::Keys(1), &seconds, 1, true)
        });
        let output = document.floats(Usage::Keys(N), values.as_flattened(), N, false);
        let sampler = self
            .samplers
            .push(format_args!(r#"{{"input":{input},"output":{output},"interpolation":"{interpolation}"}}"#));
        self.channels
            .push(format_args!(r#"{{"sampler":{sampler},"target":{{"node":{node},"path":"{path}"}}}}"#));
    }
}
