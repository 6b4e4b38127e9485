//! Writes tracks as nodes, and as the channels of the animation that moves them.
//!
//! glTF can't animate visibility, so a node is hidden by a scale of zero, in steps. An actor whose own scale changes
//! therefore needs a second node, a child that carries that scale and the mesh.

use std::collections::HashMap;

use flinders_value::Timeline;
use glam::{DQuat, DVec3};

use super::channels::Channels;
use super::document::{Document, MeshId, NodeId, children_member};
use super::json::{Floats, quoted};
use crate::track::{Keyframe, Track};

/// What an actor's node holds besides its motion.
pub(super) struct NodeContents {
    pub mesh: Option<MeshId>,
    pub extras_member: String,
    /// Its colliders, or the joints of a deforming actor.
    pub children: Vec<NodeId>,
}

/// The nodes of one actor. They are the same node unless its scale changes.
pub(super) struct ActorNodes {
    /// The node that is placed in the scene.
    pub outer: NodeId,
    /// The node that has the actor's whole transform.
    pub inner: NodeId,
}

/// A key's time, counted in half frames.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct HalfFrames(u64);

impl HalfFrames {
    fn at(frame: u32) -> Self {
        Self(2 * u64::from(frame))
    }

    fn just_before(frame: u32) -> Self {
        Self(2 * u64::from(frame) - 1)
    }

    fn frames(self) -> f64 {
        self.0 as f64 / 2.0
    }
}

/// The keys of one channel, each with `N` floats.
struct Sampler<const N: usize> {
    interpolation: &'static str,
    times: Vec<HalfFrames>,
    values: Vec<[f32; N]>,
}

impl<const N: usize> Sampler<N> {
    fn linear<T: Copy>(keys: &[Keyframe<T>], floats: impl Fn(T) -> [f32; N]) -> Self {
        Self {
            interpolation: "LINEAR",
            times: keys.iter().map(|key| HalfFrames::at(key.frame)).collect(),
            values: keys.iter().map(|key| floats(key.value)).collect(),
        }
    }
}

pub(super) struct Animation {
    timeline: Timeline,
    pub channels: Channels,
    /// The accessor of each list of key times, so that channels share equal lists.
    time_accessors: HashMap<Vec<HalfFrames>, usize>,
}

impl Animation {
    pub fn new(timeline: Timeline) -> Self {
        Self { timeline, channels: Channels::default(), time_accessors: HashMap::new() }
    }

    /// Adds the nodes of a track, as it stands in the first frame, and the channels that move them.
    pub fn add_track(
        &mut self,
        track: &Track,
        name: &str,
        contents: &NodeContents,
        document: &mut Document,
    ) -> ActorNodes {
        let positions = &track.positions.keys;
        let rotations = &track.rotations.keys;
        let scales = &track.scales.keys;
        let starts_shown = track.toggles[0] == self.timeline.first;
        let scale_changes = scales.len() > 1;
        let shown_scale = if scale_changes { DVec3::ONE } else { scales[0].value };

        let mesh = contents.mesh.map(|mesh| format!(r#","mesh":{mesh}"#)).unwrap_or_default();
        let body = mesh + &children_member(&contents.children);
        let inner = NodeId(document.nodes.len() + usize::from(scale_changes));
        let outer_body = if scale_changes { &children_member(&[inner]) } else { &body };
        let outer = document.add_node(format_args!(
            r#"{{"name":{}{}{outer_body},"translation":[{}],"rotation":[{}]{}}}"#,
            quoted(name),
            contents.extras_member,
            Floats(&positions[0].value.to_array()),
            Floats(&rotations[0].value.to_array()),
            scale_member(shown_scale * f64::from(starts_shown)),
        ));

        // The first channels must span the timeline, so that the animation has its full length.
        let must_span_timeline = self.channels.is_empty() && self.timeline.last > self.timeline.first;
        if scale_changes {
            let name = quoted(&format!("{name}_scale"));
            let scale = scale_member(scales[0].value);
            document.add_node(format_args!(r#"{{"name":{name}{body}{scale}}}"#));
            self.add_channel(inner, "scale", Sampler::linear(scales, vector_floats), document);
        }
        if positions.len() > 1 {
            self.add_channel(outer, "translation", Sampler::linear(positions, vector_floats), document);
        }
        if rotations.len() > 1 {
            self.add_channel(outer, "rotation", Sampler::linear(rotations, rotation_floats), document);
        }
        if track.toggles != [self.timeline.first] || must_span_timeline {
            self.add_channel(outer, "scale", self.visibility(track, shown_scale), document);
        }
        ActorNodes { outer, inner }
    }

    /// The steps of scale that show and hide an actor, with a key at each end of the timeline.
    ///
    /// A step lies half way between two frames, outside any shutter, so that motion blur shows no streak.
    fn visibility(&self, track: &Track, shown_scale: DVec3) -> Sampler<3> {
        let scale = |is_shown: bool| vector_floats(shown_scale * f64::from(is_shown));
        let mut is_shown = track.toggles[0] == self.timeline.first;
        let later_toggles = &track.toggles[usize::from(is_shown)..];
        let mut times = Vec::with_capacity(later_toggles.len() + 2);
        let mut values = Vec::with_capacity(later_toggles.len() + 2);
        times.push(HalfFrames::at(self.timeline.first));
        values.push(scale(is_shown));
        for &frame in later_toggles {
            is_shown = !is_shown;
            times.push(HalfFrames::just_before(frame));
            values.push(scale(is_shown));
        }
        times.push(HalfFrames::at(self.timeline.last));
        values.push(scale(is_shown));
        Sampler { interpolation: "STEP", times, values }
    }

    fn add_channel<const N: usize>(
        &mut self,
        node: NodeId,
        property: &'static str,
        sampler: Sampler<N>,
        document: &mut Document,
    ) {
        let Sampler { interpolation, times, values } = sampler;
        let input = *self.time_accessors.entry(times).or_insert_with_key(|times| {
            let seconds: Vec<f32> =
                times.iter().map(|time| self.timeline.seconds(time.frames()) as f32).collect();
            document.buffer.add_key_times(&seconds)
        });
        let output = document.buffer.add_key_values(values.as_flattened(), N);
        let curve = self.channels.add_curve(property, input, output, interpolation);
        self.channels.animate(node, curve);
    }

    /// Adds the animation to the document, unless nothing moves.
    pub fn finish(self, document: &mut Document) {
        self.channels.finish("flinders", document);
    }
}

fn vector_floats(vector: DVec3) -> [f32; 3] {
    vector.as_vec3().to_array()
}

fn rotation_floats(rotation: DQuat) -> [f32; 4] {
    rotation.as_quat().normalize().to_array()
}

fn scale_member(scale: DVec3) -> String {
    if scale == DVec3::ONE {
        return String::new();
    }
    format!(r#","scale":[{}]"#, Floats(&scale.to_array()))
}
