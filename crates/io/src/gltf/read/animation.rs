//! Reads the animations of a document, and poses its nodes at a time, by the specification's three interpolations.

use std::collections::BTreeSet;

use flinders_job::{Context, Result, bail};
use flinders_mesh::rig::ClipInfo;
use glam::DQuat;

use super::file::File;
use super::schema::{Animation, Channel, Node, item};

/// What a channel animates.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Property {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
}

impl Property {
    fn named(path: &str) -> Option<Self> {
        match path {
            "translation" => Some(Self::Translation),
            "rotation" => Some(Self::Rotation),
            "scale" => Some(Self::Scale),
            "weights" => Some(Self::MorphWeights),
            _ => None,
        }
    }

    /// The width of its accessor's elements. Morph weights are scalars, with one for each target in each key.
    fn element_width(self) -> usize {
        match self {
            Self::Translation | Self::Scale => 3,
            Self::Rotation => 4,
            Self::MorphWeights => 1,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

impl Interpolation {
    fn named(name: &str) -> Self {
        match name {
            "STEP" => Self::Step,
            "CUBICSPLINE" => Self::CubicSpline,
            _ => Self::Linear,
        }
    }

    fn rows_per_key(self) -> usize {
        match self {
            Self::Step | Self::Linear => 1,
            Self::CubicSpline => 3,
        }
    }
}

/// The keys of one property of one node. It has at least one.
pub(super) struct Track {
    pub node: usize,
    property: Property,
    interpolation: Interpolation,
    /// In seconds, ascending.
    times: Vec<f32>,
    /// A row for each key. A cubic spline has three: the incoming tangent, the value and the outgoing tangent.
    values: Vec<f32>,
}

/// The tracks that play together.
///
/// Blender writes an animation for each object, and other programs one for each action of a character. So all
/// animations play, except for those that would move a node that an earlier one moves.
pub(super) fn read_tracks(file: &File) -> Result<Vec<Track>> {
    let mut tracks = Vec::new();
    let mut moved_nodes = BTreeSet::new();
    for (index, animation) in file.document.animations.iter().enumerate() {
        let targets = || animation.channels.iter().filter_map(|channel| channel.target.node);
        if targets().any(|node| moved_nodes.contains(&node)) {
            continue;
        }
        moved_nodes.extend(targets());
        tracks.extend(tracks_of(file, index)?);
    }
    Ok(tracks)
}

/// The tracks of the animation with this index.
pub(super) fn tracks_of(file: &File, index: usize) -> Result<Vec<Track>> {
    let animation = &file.document.animations[index];
    let mut tracks = Vec::new();
    for channel in &animation.channels {
        let track = Track::read(file, animation, channel);
        tracks.extend(track.map_err(|error| error.about(format_args!("animation {index}")))?);
    }
    Ok(tracks)
}

/// The name and the length of each animation. Times that can't be read count for nothing, until the clip is played.
pub(super) fn list_clips(file: &File) -> Vec<ClipInfo> {
    let info = |(index, animation): (usize, &Animation)| {
        let inputs: BTreeSet<usize> = animation.samplers.iter().map(|sampler| sampler.input).collect();
        let ends = inputs.into_iter().filter_map(|input| file.finite_floats(input, &[1]).ok()?.values.pop());
        ClipInfo {
            name: animation.name.clone().filter(|name| !name.is_empty()).unwrap_or(format!("clip_{index}")),
            seconds: ends.fold(0.0, f32::max).into(),
        }
    };
    file.document.animations.iter().enumerate().map(info).collect()
}

/// Sets the animated properties of `nodes` to their values at `time`.
pub(super) fn pose_nodes(tracks: &[Track], nodes: &mut [Node], time: f64, context: &Context) -> Result<()> {
    for (index, track) in tracks.iter().enumerate() {
        context.check_at(index)?;
        track.pose(&mut nodes[track.node], time);
    }
    Ok(())
}

impl Track {
    /// Gives `None` for a channel that animates something else than a node's transform or morph weights.
    fn read(file: &File, animation: &Animation, channel: &Channel) -> Result<Option<Self>> {
        let sampler = item(&animation.samplers, channel.sampler, "sampler")?;
        let path = &channel.target.path;
        let Some(node) = channel.target.node else { return Ok(None) };
        let Some(property) = Property::named(path) else { return Ok(None) };
        item(&file.document.nodes, node, "node")?;

        let interpolation = Interpolation::named(&sampler.interpolation);
        let times = file.finite_floats(sampler.input, &[1])?.values;
        let values = file.finite_floats(sampler.output, &[property.element_width()])?.values;
        let rows = times.len() * interpolation.rows_per_key();
        let fills_rows = if property == Property::MorphWeights {
            values.len().is_multiple_of(rows)
        } else {
            values.len() == rows * property.element_width()
        };
        if times.is_empty() || !times.is_sorted() || !fills_rows {
            bail!("the `{path}` of node {node} does not have one value for each of its ascending times");
        }
        Ok(Some(Self { node, property, interpolation, times, values }))
    }

    /// The time of the last key, in seconds.
    pub fn end_time(&self) -> f64 {
        self.times[self.times.len() - 1].into()
    }

    /// Ascending times between which it is as good as linear. A step has one just before it.
    pub fn linear_times(&self) -> Vec<f32> {
        /// How many a second stand for a spline, and the most between two keys.
        const SPLINE_RATE: f32 = 240.0;
        const MOST_BETWEEN: f32 = 1000.0;
        let mut times = vec![self.times[0]];
        for &[from, to] in self.times.array_windows() {
            match self.interpolation {
                Interpolation::Linear => {}
                Interpolation::Step => times.push(to.next_down().max(from)),
                Interpolation::CubicSpline => {
                    let steps = ((to - from) * SPLINE_RATE).ceil().min(MOST_BETWEEN);
                    times.extend((1..steps as u32).map(|step| from + (to - from) * step as f32 / steps));
                }
            }
            times.push(to);
        }
        times
    }

    /// Whether it moves its node, and does not morph its mesh.
    pub fn is_rigid(&self) -> bool {
        self.property != Property::MorphWeights
    }

    pub fn pose(&self, node: &mut Node, time: f64) {
        let value = self.value_at(time);
        match self.property {
            Property::Translation => node.translation = value.try_into().unwrap_or_default(),
            Property::Rotation => node.rotation = value.try_into().ok(),
            Property::Scale => node.scale = value.try_into().ok(),
            Property::MorphWeights => node.weights = Some(value),
        }
    }

    /// Before the first key and after the last, the value is that key's.
    fn value_at(&self, time: f64) -> Vec<f64> {
        let next = self.times.partition_point(|&key| key <= time as f32);
        let from = next.saturating_sub(1);
        let to = next.min(self.times.len() - 1);
        let start = f64::from(self.times[from]);
        let duration = f64::from(self.times[to]) - start;
        let is_blended = duration > 0.0 && self.interpolation != Interpolation::Step;
        let t = if is_blended { (time - start) / duration } else { 0.0 };

        if self.interpolation == Interpolation::CubicSpline {
            return self.hermite(from, to, t, duration);
        }
        if self.property == Property::Rotation {
            let rotation = |key: usize| DQuat::from_slice(&Vec::from_iter(self.row(key))).normalize();
            return rotation(from).slerp(rotation(to), t).to_array().into();
        }
        self.weighted_sum(&[(from, 1.0 - t), (to, t)])
    }

    /// The cubic Hermite spline at the share `t` of the way between two keys that are `duration` seconds apart.
    fn hermite(&self, from: usize, to: usize, t: f64, duration: f64) -> Vec<f64> {
        let in_tangent = |key: usize| 3 * key;
        let value = |key: usize| 3 * key + 1;
        let out_tangent = |key: usize| 3 * key + 2;
        let smoothstep = t * t * (3.0 - 2.0 * t);
        let tangent_scale = duration * t * (1.0 - t);
        self.weighted_sum(&[
            (value(from), 1.0 - smoothstep),
            (out_tangent(from), tangent_scale * (1.0 - t)),
            (in_tangent(to), -tangent_scale * t),
            (value(to), smoothstep),
        ])
    }

    /// The sum of some rows, each given with its weight.
    fn weighted_sum(&self, terms: &[(usize, f64)]) -> Vec<f64> {
        let mut sums = vec![0.0; self.row_width()];
        for &(row, weight) in terms {
            for (sum, value) in sums.iter_mut().zip(self.row(row)) {
                *sum += weight * value;
            }
        }
        sums
    }

    fn row_width(&self) -> usize {
        self.values.len() / self.times.len() / self.interpolation.rows_per_key()
    }

    fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        let width = self.row_width();
        self.values[row * width..][..width].iter().map(|&value| f64::from(value))
    }
}
