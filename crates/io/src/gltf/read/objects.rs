//! Reads the nodes of a scene as objects: their names, their rigid animation and their lights.

use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Animation, Beam, Light, Mover, Object};
use flinders_value::Color;
use glam::{DAffine3, DVec3};

use super::animation::{self, Track};
use super::container::File;
use super::scene::{Trees, local_matrix};
use super::schema::{self, Node, item};

struct Joint {
    parent: Option<usize>,
    /// Its transform, and nothing else.
    node: Node,
    tracks: Vec<Track>,
    /// From the world at rest to its own axes.
    from_rest: DAffine3,
}

struct Joints(Vec<Joint>);

impl std::fmt::Debug for Joints {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} joints", self.0.len())
    }
}

fn placed_as(node: &Node) -> Node {
    let Node { translation, rotation, scale, .. } = *node;
    Node { matrix: node.matrix.clone(), translation, rotation, scale, ..Node::default() }
}

impl Joints {
    /// A node, its parent, and so on up.
    fn line(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.0[node].parent)
    }
}

impl Animation for Joints {
    fn change(&self, node: usize, time: f64) -> DAffine3 {
        self.line(node).fold(self.0[node].from_rest, |below, joint| {
            let mut posed = placed_as(&self.0[joint].node);
            self.0[joint].tracks.iter().for_each(|track| track.pose(&mut posed, time));
            local_matrix(&posed) * below
        })
    }
}

pub(super) fn objects(file: &File, trees: &Trees) -> Result<Vec<Object>> {
    let (document, nodes) = (&file.document, &file.document.nodes);
    let joint = |(node, rest): (&Node, &DAffine3)| Joint {
        parent: None,
        node: placed_as(node),
        tracks: Vec::new(),
        from_rest: rest.inverse(),
    };
    let mut joints: Vec<Joint> = nodes.iter().zip(&trees.matrices).map(joint).collect();
    for (parent, node) in nodes.iter().enumerate() {
        node.children.iter().for_each(|&child| joints[child].parent = Some(parent));
    }
    for track in animation::tracks(file)?.into_iter().filter(Track::is_rigid) {
        joints[track.node].tracks.push(track);
    }
    let joints = Arc::new(Joints(joints));
    let object = |&index: &usize| {
        let node = &nodes[index];
        let moving = joints.line(index).find(|&joint| !joints.0[joint].tracks.is_empty());
        let moving = moving.filter(|&joint| node.skin.is_none() && joints.0[joint].from_rest.is_finite());
        let lights = document.extensions.lights.as_ref().map_or(&[][..], |all| &all.lights);
        let own = node.extensions.light.as_ref().map(|own| item(lights, own.light, "light").and_then(light));
        Ok(Object {
            name: document.name_of(index),
            rest: trees.matrices[index],
            mover: moving.map(|joint| Mover::new(joints.clone(), joint)),
            light: own.transpose()?,
        })
    };
    trees.shown.iter().map(object).collect()
}

/// In lux: candelas by the inverse square.
fn light(light: &schema::Light) -> Result<Light> {
    let spot = light.spot.as_ref();
    let inner = spot.and_then(|spot| spot.inner_cone_angle).unwrap_or(0.0);
    let outer = spot.and_then(|spot| spot.outer_cone_angle).unwrap_or(std::f64::consts::FRAC_PI_4);
    Ok(Light {
        beam: match light.kind.as_str() {
            "point" => Beam::Point,
            "spot" => Beam::Spot(inner.min(outer), outer),
            "directional" => Beam::Directional,
            other => bail!("a light has the unknown type `{other}`"),
        },
        position: DVec3::ZERO,
        direction: DVec3::NEG_Z,
        intensity: light.intensity.unwrap_or(1.0)
            * light.color.map_or(1.0, |color| Color(color).brightness()),
        falloff: 2,
        range: light.range.filter(|range| *range > 0.0).unwrap_or(f64::INFINITY),
    })
}
