//! Reads the animations of a document, and poses its nodes at a time.

use std::collections::BTreeSet;

use flinders_job::{Result, bail};
use glam::DQuat;

use super::container::File;
use super::schema::{Channel, Node, Sampler, item};

/// The keys of one property of one node.
pub(super) struct Track {
    pub node: usize,
    path: String,
    interpolation: String,
    times: Vec<f32>,
    /// For each key its value; in a cubic spline, between the tangents that lead in and out.
    values: Vec<f32>,
}

/// The tracks that play together. Blender writes an animation for each object, and other programs one for each
/// action of a character; so all play, but for those that would move a node that an earlier one moves.
pub(super) fn tracks(file: &File) -> Result<Vec<Track>> {
    let (mut tracks, mut moved) = (Vec::new(), BTreeSet::new());
    for (index, animation) in file.document.animations.iter().enumerate() {
        let nodes = || animation.channels.iter().filter_map(|channel| channel.target.node);
        if nodes().any(|node| moved.contains(&node)) {
            continue;
        }
        moved.extend(nodes());
        for channel in &animation.channels {
            let track = item(&animation.samplers, channel.sampler, "sampler")
                .and_then(|sampler| Track::read(file, channel, sampler));
            tracks.extend(track.map_err(|error| error.about(format_args!("animation {index}")))?);
        }
    }
    Ok(tracks)
}

impl Track {
    fn read(file: &File, channel: &Channel, sampler: &Sampler) -> Result<Option<Self>> {
        let (node, width) = match (channel.target.node, channel.target.path.as_str()) {
            (Some(node), "translation" | "scale") => (node, 3),
            (Some(node), "rotation") => (node, 4),
            (Some(node), "weights") => (node, 1),
            _ => return Ok(None),
        };
        item(&file.document.nodes, node, "node")?;
        let (times, values) = (
            file.finite_floats(sampler.input, &[1])?.values,
            file.finite_floats(sampler.output, &[width])?.values,
        );
        let track = Self {
            node,
            path: channel.target.path.clone(),
            interpolation: sampler.interpolation.clone(),
            times,
            values,
        };
        let rows = track.times.len() * track.rows_per_key();
        if rows == 0
            || !track.times.is_sorted()
            || !track.values.len().is_multiple_of(rows)
            || (width > 1 && track.values.len() != rows * width)
        {
            bail!(
                "the `{}` of node {node} does not have one value for each of its ascending times",
                track.path
            );
        }
        Ok(Some(track))
    }

    fn rows_per_key(&self) -> usize {
        if self.interpolation == "CUBICSPLINE" { 3 } else { 1 }
    }

    /// The time of the last key, in seconds.
    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1].into()
    }

    fn at(&self, time: f64) -> Vec<f64> {
        let next = self.times.partition_point(|&key| key <= time as f32);
        let (from, to) = (next.saturating_sub(1), next.min(self.times.len() - 1));
        let length = f64::from(self.times[to]) - f64::from(self.times[from]);
        let t = if length > 0.0 && self.interpolation != "STEP" {
            (time - f64::from(self.times[from])) / length
        } else {
            0.0
        };
        let width = self.values.len() / self.times.len() / self.rows_per_key();
        let row = |row: usize| {
            self.values[row * width..][..width].iter().map(|&value| f64::from(value)).collect::<Vec<_>>()
        };
        let weighted = match (self.rows_per_key(), self.path.as_str()) {
            (3, _) => {
                let (ease, ends) = (t * t * (3.0 - 2.0 * t), length * t * (1.0 - t));
                vec![
                    (3 * from + 1, 1.0 - ease),
                    (3 * from + 2, ends * (1.0 - t)),
                    (3 * to, -ends * t),
                    (3 * to + 1, ease),
                ]
            }
            (_, "rotation") => {
                let [from, to] = [from, to].map(|key| DQuat::from_slice(&row(key)).normalize());
                return from.slerp(to, t).to_array().into();
            }
            _ => vec![(from, 1.0 - t), (to, t)],
        };
        weighted.into_iter().fold(vec![0.0; width], |sum, (at, weight)| {
            sum.iter().zip(row(at)).map(|(sum, value)| sum + weight * value).collect()
        })
    }

    /// Whether it moves its node, as against morphing its mesh.
    pub fn is_rigid(&self) -> bool {
        self.path != "weights"
    }

    pub fn pose(&self, node: &mut Node, time: f64) {
        let value = self.at(time);
        match self.path.as_str() {
            "translation" => node.translation = value.try_into().unwrap_or_default(),
            "rotation" => node.rotation = value.try_into().ok(),
            "scale" => node.scale = value.try_into().ok(),
            _ => node.weights = Some(value),
        }
    }
}
