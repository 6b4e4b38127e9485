//! Reads FBX, through `ufbx`. Each node with a mesh is a part.

mod geometry;
mod material;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::{Error, Result};
use flinders_mesh::{Beam, Light, Space, Up};
use flinders_value::Color;
use glam::{DAffine3, DQuat, DVec3};
use ufbx::CoordinateAxis::{NegativeX, NegativeZ, PositiveX, PositiveY, PositiveZ};

use crate::reading::Reading;
use crate::scene::{Joint, Placed, Scene};

fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

fn fault(error: ufbx::Error) -> Error {
    let cause = match error.type_ {
        ufbx::ErrorType::Unknown => "it is truncated, or a count or an index in it is wrong".into(),
        _ => format!("{} {}", error.description.to_lowercase(), error.info()),
    };
    Error::new(format!("this is not valid FBX: {}", cause.trim()))
}

fn load(bytes: &[u8], reading: &Reading) -> Result<ufbx::SceneRoot> {
    let allocator =
        || ufbx::AllocatorOpts { memory_limit: reading.context.limits.unpacked, ..Default::default() };
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        evaluate_skinning: true,
        use_blender_pbr_material: true,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        node_depth_limit: reading.context.limits.nesting.min(u32::MAX as usize) as u32,
        target_axes: ufbx::CoordinateAxes { right: PositiveX, up: PositiveY, front: PositiveZ },
        target_unit_meters: 1.0,
        ..Default::default()
    };
    // To the library, only a line feed ends a comment, and a zero byte ends the file.
    let plain = |&byte: &u8| match byte {
        b'\r' => b'\n',
        0 => b' ',
        other => other,
    };
    let text = || crate::decode_text(bytes).iter().map(plain).collect();
    let bytes: Cow<[u8]> = if bytes.starts_with(b"Kaydara") { bytes.into() } else { Cow::Owned(text()) };
    let scene = ufbx::load_memory(&bytes, options).map_err(fault)?;
    let Some(time) = reading.options.pose else { return Ok(scene) };
    ufbx::evaluate_scene(
        &scene,
        &scene.anim,
        time,
        ufbx::EvaluateOpts { evaluate_skinning: true, ..Default::default() },
    )
    .map_err(fault)
}

/// The keys of each node that moves, by its number.
fn keys(scene: &ufbx::Scene) -> Result<BTreeMap<u32, Vec<(f64, DAffine3)>>> {
    let baked =
        ufbx::bake_anim(scene, &scene.anim, ufbx::BakeOpts { resample_rate: 60.0, ..Default::default() })
            .map_err(fault)?;
    let moving = baked
        .nodes
        .iter()
        .filter(|node| !(node.constant_translation && node.constant_rotation && node.constant_scale));
    let of_node = |node: &ufbx::BakedNode| {
        let vectors = node.translation_keys.iter().chain(&node.scale_keys).map(|key| key.time);
        let mut times: Vec<f64> = vectors.chain(node.rotation_keys.iter().map(|key| key.time)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let key = |time: f64| {
            let ([scale, place], turn) = (
                [&node.scale_keys, &node.translation_keys]
                    .map(|keys| vector(ufbx::evaluate_baked_vec3(keys, time))),
                ufbx::evaluate_baked_quat(&node.rotation_keys, time),
            );
            (
                time,
                DAffine3::from_scale_rotation_translation(
                    scale,
                    DQuat::from_xyzw(turn.x, turn.y, turn.z, turn.w),
                    place,
                ),
            )
        };
        (node.typed_id, times.into_iter().map(key).collect())
    };
    Ok(moving.map(of_node).collect())
}

fn light(light: &ufbx::Light) -> Light {
    let [inner, outer] = [light.inner_angle, light.outer_angle].map(|degrees| degrees.to_radians() / 2.0);
    Light {
        beam: match light.type_ {
            ufbx::LightType::Directional => Beam::Directional,
            ufbx::LightType::Spot => Beam::Spot(inner.min(outer), outer),
            _ => Beam::Point,
        },
        position: DVec3::ZERO,
        direction: vector(light.local_direction).normalize_or(DVec3::NEG_Y),
        intensity: light.intensity * Color(vector(light.color).to_array()).brightness(),
        falloff: light.decay as u32,
        range: f64::INFINITY,
    }
}

pub(crate) fn read(bytes: &[u8], reading: &mut Reading) -> Result<Scene> {
    let file = load(bytes, reading)?;
    let up = match file.settings.axes.up {
        PositiveX | NegativeX => Up::X,
        PositiveZ | NegativeZ => Up::Z,
        _ => Up::Y,
    };
    let space = Space {
        unit: Some(file.settings.unit_meters).filter(|unit| (1e-12..1e12).contains(unit)).unwrap_or(1.0),
        up,
    };
    reading.stated = Some(space);
    reading.context.limits.check_faces(
        file.nodes.iter().filter_map(|node| node.mesh.as_ref()).map(|mesh| mesh.num_faces).sum(),
    )?;
    let (mut keys, materials) = (keys(&file)?, material::all(&file, reading)?);
    let (mut scene, mut meshes) = (Scene::default(), BTreeMap::new());
    // ufbx has brought it to our space, whatever its axes. Like every reader's result, it must be in the file's.
    scene.joints.0.push(Joint { name: reading.stem(), rest: space.outward(), ..Joint::default() });
    for node in &file.nodes {
        scene.joints.0.push(Joint {
            name: node.element.name.to_string(),
            parent: Some(node.parent.as_ref().map_or(0, |parent| parent.element.typed_id as usize + 1)),
            rest: affine(&node.node_to_parent),
            keys: keys.remove(&node.element.typed_id).unwrap_or_default(),
            light: node.light.as_deref().map(light),
            ..Joint::default()
        });
        let Some(mesh) = &node.mesh else { continue };
        let own: Vec<_> = node.materials.iter().map(|material| material.element.typed_id).collect();
        let key = (mesh.element.typed_id, own.clone());
        if !meshes.contains_key(&key) {
            let own = own.iter().map(|&material| materials[material as usize].clone()).collect();
            let read = geometry::read(mesh, own, reading)
                .map_err(|error| error.about(format_args!("`{}`", node.element.name)))?;
            meshes.insert(key.clone(), Arc::new(read));
        }
        // A skin's joints have placed its points in the world already.
        let matrix = if mesh.skinned_is_local {
            affine(&node.geometry_to_node)
        } else {
            affine(&node.node_to_world).inverse()
        };
        scene.placed.push(Placed { joint: scene.joints.0.len() - 1, matrix, mesh: meshes[&key].clone() });
    }
    let counts = [
        (file.cameras.len(), "camera"),
        (file.skin_deformers.len(), "skin"),
        (file.blend_deformers.len(), "blend shape"),
        (file.nurbs_surfaces.len(), "NURBS surface"),
        (file.nurbs_curves.len() + file.line_curves.len(), "curve"),
    ];
    counts.into_iter().for_each(|(count, noun)| reading.ignored.count(count, noun));
    Ok(scene)
}
