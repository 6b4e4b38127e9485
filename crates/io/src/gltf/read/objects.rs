//! Reads the nodes of a scene as objects: their names, their rigid animation and their lights.

use std::fmt;
use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Animation, Beam, Light, Mover, Object};
use flinders_value::Color;
use glam::{DAffine3, DVec3};

use super::animation::{Track, read_tracks};
use super::file::File;
use super::hierarchy::{Hierarchy, local_matrix};
use super::schema::{self, Document, Node, item};

/// What it takes to animate a node once the file is closed.
struct Joint {
    parent: Option<usize>,
    /// A node that has only the transform at rest.
    rest: Node,
    tracks: Vec<Track>,
    /// The inverse of its world matrix at rest.
    inverse_rest: DAffine3,
}

/// A joint for each node of the document.
struct Skeleton {
    joints: Vec<Joint>,
}

impl Skeleton {
    fn read(file: &File, hierarchy: &Hierarchy) -> Result<Self> {
        let nodes = &file.document.nodes;
        let mut joints = Vec::with_capacity(nodes.len());
        for (node, world_matrix) in nodes.iter().zip(&hierarchy.world_matrices) {
            file.context.check_at(joints.len())?;
            let inverse_rest = world_matrix.inverse();
            joints.push(Joint { parent: None, rest: transform_only(node), tracks: Vec::new(), inverse_rest });
        }
        for (parent, node) in nodes.iter().enumerate() {
            for &child in &node.children {
                joints[child].parent = Some(parent);
            }
        }
        for track in read_tracks(file)?.into_iter().filter(Track::is_rigid) {
            joints[track.node].tracks.push(track);
        }
        Ok(Self { joints })
    }

    /// A node, its parent, and so on up to the root.
    fn path_to_root(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.joints[node].parent)
    }

    /// The nearest animated node at or above `node`, if its motion can be measured from its rest pose.
    fn animated_ancestor(&self, node: usize) -> Option<usize> {
        let ancestor = self.path_to_root(node).find(|&ancestor| !self.joints[ancestor].tracks.is_empty())?;
        self.joints[ancestor].inverse_rest.is_finite().then_some(ancestor)
    }
}

impl fmt::Debug for Skeleton {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} joints", self.joints.len())
    }
}

impl Animation for Skeleton {
    fn change(&self, node: usize, time: f64) -> DAffine3 {
        let mut matrix = self.joints[node].inverse_rest;
        for ancestor in self.path_to_root(node) {
            let joint = &self.joints[ancestor];
            let mut posed = transform_only(&joint.rest);
            for track in &joint.tracks {
                track.pose(&mut posed, time);
            }
            matrix = local_matrix(&posed) * matrix;
        }
        matrix
    }
}

pub(super) fn transform_only(node: &Node) -> Node {
    let Node { translation, rotation, scale, .. } = *node;
    Node { matrix: node.matrix.clone(), translation, rotation, scale, ..Node::default() }
}

/// An object for each node of the scene.
pub(super) fn read_objects(file: &File, hierarchy: &Hierarchy) -> Result<Vec<Object>> {
    let document = &file.document;
    let skeleton = Arc::new(Skeleton::read(file, hierarchy)?);
    let mut objects = Vec::with_capacity(hierarchy.scene_nodes.len());
    for &index in &hierarchy.scene_nodes {
        file.context.check_at(objects.len())?;
        let node = &document.nodes[index];
        // A skinned mesh does not move with its node.
        let animated = if node.skin.is_none() { skeleton.animated_ancestor(index) } else { None };
        objects.push(Object {
            name: document.name_of(index),
            rest: hierarchy.world_matrices[index],
            mover: animated.map(|ancestor| Mover::new(skeleton.clone(), ancestor)),
            light: light_of(document, node)?,
        });
    }
    Ok(objects)
}

pub(super) fn light_of(document: &Document, node: &Node) -> Result<Option<Light>> {
    let Some(reference) = &node.extensions.light else { return Ok(None) };
    let lights = document.extensions.lights.as_ref().map_or(&[][..], |extension| &extension.lights);
    convert_light(item(lights, reference.light, "light")?).map(Some)
}

/// The intensity stays as it is: a light of one candela gives one lux at a metre.
fn convert_light(light: &schema::Light) -> Result<Light> {
    const INVERSE_SQUARE: u32 = 2;
    let spot = light.spot.as_ref();
    let inner = spot.and_then(|spot| spot.inner_cone_angle).unwrap_or(0.0);
    let outer = spot.and_then(|spot| spot.outer_cone_angle).unwrap_or(std::f64::consts::FRAC_PI_4);
    let beam = match light.kind.as_str() {
        "point" => Beam::Point,
        "spot" => Beam::Spot(inner.min(outer), outer),
        "directional" => Beam::Directional,
        other => bail!("a light has the unknown type `{other}`"),
    };
    let brightness = light.color.map_or(1.0, |color| Color(color).brightness());
    Ok(Light {
        beam,
        position: DVec3::ZERO,
        direction: DVec3::NEG_Z,
        intensity: light.intensity.unwrap_or(1.0) * brightness,
        falloff: INVERSE_SQUARE,
        range: light.range.filter(|&range| range > 0.0).unwrap_or(f64::INFINITY),
    })
}
