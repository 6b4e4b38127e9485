//! Builds a scene from the nodes of an FBX file.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::{Beam, Light, Material, Mesh, Space, Up};
use flinders_value::Color;
use glam::{DAffine3, DMat3, DVec3};
use ufbx::{CoordinateAxis, LightType};

use super::animation::{bake_keys, playing_takes};
use super::convert::{affine, vector};
use super::geometry::read_mesh;
use super::load::load;
use super::material::read_materials;
use super::rig::{RigReader, list_clips};
use crate::extras::Engine;
use crate::fbx::conventions::{CREATOR, HIDDEN_SCALE};
use crate::reading::Reading;
use crate::scene::{Joint, Placed, Scene};

pub(crate) fn read(bytes: &[u8], reading: &mut Reading) -> Result<Scene> {
    let file = load(bytes, reading)?;
    let space = stated_space(&file);
    reading.stated = Some(space);
    let face_count = file.nodes.iter().filter_map(|node| node.mesh.as_ref()).map(|mesh| mesh.num_faces).sum();
    reading.context.limits.check_faces(face_count)?;
    let takes = playing_takes(&file);
    let mut keys = bake_keys(&file, &takes, reading.context)?;
    let mut meshes = Meshes { materials: read_materials(&file, reading)?, known: BTreeMap::new() };

    // `ufbx` has converted the scene to our space, but a reader's result must be in the file's. So a root joint
    // converts it back, and the joints of the file's nodes follow that root in their order.
    let mut scene = Scene::default();
    let root = scene.joints.add(Joint { name: reading.stem(), rest: space.outward(), ..Joint::default() });
    let joint_of = |node: &ufbx::Node| root + 1 + node.element.typed_id as usize;
    reading.clips = list_clips(&file);
    reading.can_deform = !file.skin_deformers.is_empty() || !file.blend_deformers.is_empty();
    let rig = reading.options.reads_rig().then(|| RigReader::new(&file, root + 1));
    for node in &file.nodes {
        reading.context.check()?;
        let own_keys = keys.remove(&node.element.element_id).unwrap_or_default();
        let joint = scene.joints.add(Joint {
            name: node.element.name.to_string(),
            parent: Some(node.parent.as_deref().map_or(root, joint_of)),
            rest: rest_matrix(node, &file),
            transform_keys: own_keys.transform,
            is_hidden: !node.visible || is_coarser_level(node),
            visibility_keys: own_keys.visibility,
            light: node.light.as_deref().map(convert_light),
            ..Joint::default()
        });
        let Some(mesh) = &node.mesh else { continue };
        if file.metadata.creator == CREATOR && Engine::is_collider_name(&node.element.name) {
            reading.ignored.count(1, "collider");
            continue;
        }
        let matrix = if mesh.skinned_is_local {
            affine(&node.geometry_to_node)
        } else {
            // A skin has placed the points in the world already, so this undoes the node's matrix.
            affine(&node.node_to_world).inverse()
        };
        let deformer = rig.as_ref().map(|rig| rig.deformer(mesh, reading.context)).transpose()?;
        scene.placed.push(Placed { joint, matrix, mesh: meshes.get(node, mesh, reading)?, deformer });
    }

    reading.ignored.count(file.cameras.len(), "camera");
    if let Some(rig) = rig {
        scene.morphs = rig.morphs();
        scene.clips = rig.clips(reading.context)?;
    } else {
        reading.ignored.count(reading.clips.len().saturating_sub(takes.len()), "further take");
        reading.ignored.count(file.skin_deformers.len(), "skin");
        reading.ignored.count(file.blend_deformers.len(), "blend shape");
    }
    reading.ignored.count(file.nurbs_surfaces.len(), "NURBS surface");
    reading.ignored.count(file.nurbs_curves.len() + file.line_curves.len(), "curve");
    Ok(scene)
}

/// What we have shrunk to hide it gets no size at all, which hides it here too.
fn rest_matrix(node: &ufbx::Node, file: &ufbx::Scene) -> DAffine3 {
    let is_shrunk = file.metadata.creator == CREATOR
        && vector(node.local_transform.scale).max_element() < 2.0 * HIDDEN_SCALE;
    let matrix = affine(&node.node_to_parent);
    if is_shrunk && node.mesh.is_some() { DAffine3 { matrix3: DMat3::ZERO, ..matrix } } else { matrix }
}

/// Whether a node is a level of detail after the first, which is the finest.
fn is_coarser_level(node: &ufbx::Node) -> bool {
    let group = node.parent.as_ref().filter(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
    group.is_some_and(|group| group.children[0].element.element_id != node.element.element_id)
}

fn stated_space(file: &ufbx::Scene) -> Space {
    let up = match file.settings.axes.up {
        CoordinateAxis::PositiveX | CoordinateAxis::NegativeX => Up::X,
        CoordinateAxis::PositiveZ | CoordinateAxis::NegativeZ => Up::Z,
        _ => Up::Y,
    };
    let unit = file.settings.unit_meters;
    let is_plausible = (1e-12..1e12).contains(&unit);
    Space { unit: if is_plausible { unit } else { 1.0 }, up }
}

/// In FBX the materials belong to the node, so nodes share a mesh only if they also have the same materials.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MeshKey {
    mesh: u32,
    materials: Vec<u32>,
}

struct Meshes {
    /// All of the file's materials.
    materials: Vec<Arc<Material>>,
    known: BTreeMap<MeshKey, Arc<Mesh>>,
}

impl Meshes {
    fn get(&mut self, node: &ufbx::Node, source: &ufbx::Mesh, reading: &mut Reading) -> Result<Arc<Mesh>> {
        let materials = node.materials.iter().map(|material| material.element.typed_id).collect();
        let unread = match self.known.entry(MeshKey { mesh: source.element.typed_id, materials }) {
            Entry::Occupied(known) => return Ok(known.get().clone()),
            Entry::Vacant(unread) => unread,
        };
        let materials =
            unread.key().materials.iter().map(|&id| self.materials[id as usize].clone()).collect();
        let mesh = read_mesh(source, materials, reading)
            .map_err(|error| error.about(format_args!("`{}`", node.element.name)))?;
        Ok(unread.insert(Arc::new(mesh)).clone())
    }
}

fn convert_light(light: &ufbx::Light) -> Light {
    // FBX gives the full angle of a cone, and we take the angle from its axis.
    let inner = light.inner_angle.to_radians() / 2.0;
    let outer = light.outer_angle.to_radians() / 2.0;
    let beam = match light.type_ {
        LightType::Directional => Beam::Directional,
        LightType::Spot => Beam::Spot(inner.min(outer), outer),
        LightType::Point | LightType::Area | LightType::Volume => Beam::Point,
    };
    Light {
        beam,
        position: DVec3::ZERO,
        direction: vector(light.local_direction).normalize_or(DVec3::NEG_Y),
        intensity: light.intensity * Color(vector(light.color).to_array()).brightness(),
        // The kinds of decay are numbered by the power of the distance.
        falloff: light.decay as u32,
        range: f64::INFINITY,
    }
}
