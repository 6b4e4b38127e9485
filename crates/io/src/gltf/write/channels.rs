//! The samplers and the channels of one animation.

use flinders_mesh::rig::Trs;

use super::document::{Document, NodeId};
use super::json::{Floats, JsonArray, quoted};

#[derive(Default)]
pub(super) struct Channels {
    samplers: JsonArray,
    channels: JsonArray,
}

/// A sampler, and the property of a node that it can animate.
#[derive(Clone, Copy)]
pub(super) struct Curve {
    sampler: usize,
    property: &'static str,
}

impl Channels {
    pub fn is_empty(&self) -> bool {
        self.channels.is_empty()
    }

    /// `input` and `output` are the accessors of its times and of its values.
    pub fn add_curve(
        &mut self,
        property: &'static str,
        input: usize,
        output: usize,
        interpolation: &str,
    ) -> Curve {
        let json = format_args!(r#"{{"input":{input},"output":{output},"interpolation":"{interpolation}"}}"#);
        Curve { sampler: self.samplers.push(json), property }
    }

    /// A linear curve for each part of `keys` that is ever other than it is `at_rest`.
    pub fn add_transform_curves(
        &mut self,
        input: usize,
        keys: &[Trs],
        at_rest: &Trs,
        document: &mut Document,
    ) -> Vec<Curve> {
        type Part = fn(&Trs) -> Vec<f32>;
        const PARTS: [(&str, Part); 3] = [
            ("translation", |trs| trs.translation.as_vec3().to_array().into()),
            ("rotation", |trs| trs.rotation.as_quat().normalize().to_array().into()),
            ("scale", |trs| trs.scale.as_vec3().to_array().into()),
        ];
        let mut curves = Vec::new();
        for (property, part) in PARTS {
            // A scale that was found from a matrix wavers in its last digits.
            let tolerance = if property == "scale" { 2e-6 } else { 0.0 };
            let rest = part(at_rest);
            let values: Vec<f32> = keys.iter().flat_map(part).collect();
            if values
                .iter()
                .zip(rest.iter().cycle())
                .any(|(value, rest)| (value - rest).abs() > tolerance * rest.abs())
            {
                let output = document.buffer.add_key_values(&values, rest.len());
                curves.push(self.add_curve(property, input, output, "LINEAR"));
            }
        }
        curves
    }

    /// Any number of nodes can share a curve.
    pub fn animate(&mut self, node: NodeId, Curve { sampler, property }: Curve) {
        self.channels
            .push(format_args!(r#"{{"sampler":{sampler},"target":{{"node":{node},"path":"{property}"}}}}"#));
    }

    /// Animates the morph targets of `node`. `weights` has one for each target in each key.
    pub fn animate_weights(&mut self, node: NodeId, input: usize, weights: &[f32], document: &mut Document) {
        let output = document.buffer.add_key_values(weights, 1);
        let curve = self.add_curve("weights", input, output, "LINEAR");
        self.animate(node, curve);
    }

    /// Adds the animation to the document, unless nothing moves.
    pub fn finish(self, name: &str, document: &mut Document) {
        if self.channels.is_empty() {
            return;
        }
        document.animations.push(format_args!(
            r#"{{"name":{},"samplers":[{}],"channels":[{}]}}"#,
            quoted(name),
            self.samplers.text(),
            self.channels.text()
        ));
    }
}

/// The members of a node that give it this transform.
pub(super) fn transform_members(trs: &Trs) -> String {
    format!(
        r#","translation":[{}],"rotation":[{}],"scale":[{}]"#,
        Floats(&trs.translation.as_vec3().to_array()),
        Floats(&trs.rotation.as_quat().normalize().to_array()),
        Floats(&trs.scale.as_vec3().to_array()),
    )
}
