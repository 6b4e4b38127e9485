//! Writes a clip as one animation, with a node for each actor that is ever visible.
//!
//! Either each node has its actor's mesh, or the nodes are the joints of one skinned mesh. Dust and grit are always
//! a skinned mesh each, and so is what deforms.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use flinders_geom::Groups;
use flinders_job::{Context, Error, Result};
use flinders_mesh::{Actor, Attribute, Clip, Space, names};
use glam::{DAffine3, DMat4, DVec3};

use super::animation::{Animation, NodeContents};
use super::deforming::DeformingWriter;
use super::document::{Document, MeshId, NodeId, children_member};
use super::extras::{add_colliders, extras_member};
use super::geometry::{Geometry, Object};
use super::json::{Floats, JsonArray};
use super::material::Materials;
use super::skinned::add_skin;
use super::stage::stage;
use crate::objects::keep_apart_in_objects;
use crate::track::{MAX_JOINTS, Performances, Target, Track, bake, recentre, rest_mesh};
use crate::{Exporter, Format, Layout};

pub(crate) fn write_clip(
    clip: &dyn Clip,
    space: Space,
    path: &Path,
    format: Format,
    exporter: &mut Exporter,
) -> Result<()> {
    let context = exporter.context;
    let is_skin = exporter.options.layout == Layout::Skin;
    let target = if is_skin { Target::GltfSkin } else { Target::GltfNodes };
    let mut performances = Performances::default();
    let mut tracks = bake(clip, target, exporter, &mut |frame| performances.record(frame))?;
    let origin = recentre(&mut tracks);
    let deforming: Vec<Track> = tracks.extract_if(.., |track| track.actor.deformation.is_some()).collect();
    // The tracks of each skin come together, after those that have meshes of their own.
    let skin_of = |track: &Track| {
        if track.actor.is_in_swarm() { Some(track.actor.kind) } else { is_skin.then_some("fragments") }
    };
    tracks.sort_by_key(skin_of);
    let own_count = tracks.partition_point(|track| skin_of(track).is_none());
    let skins: Vec<&[Track]> = tracks[own_count..].chunk_by(|a, b| skin_of(a) == skin_of(b)).collect();
    if let Some(skin) = skins.iter().find(|skin| skin.len() > MAX_JOINTS) {
        let cause = format!("a skin can't have {} joints, only 65,535; use --layout vat", skin.len());
        return Err(Error::new(cause).in_file(path));
    }

    let mut document = Document::new(&exporter.options);
    let mut materials = Materials::default();
    let meshes = add_shapes(&tracks[..own_count], &mut document, &mut materials, context)?;

    let mut animation = Animation::new(clip.timeline());
    let mut top_nodes = JsonArray::default();
    let mut joint_nodes = JsonArray::default();
    let mut joints = Vec::new();
    for (index, track) in tracks.iter().enumerate() {
        context.check_at(index)?;
        let name = track.actor.name();
        let contents = NodeContents {
            mesh: meshes.get(index).copied(),
            extras_member: extras_member(&name, &exporter.extras),
            children: add_colliders(&name, exporter, &mut document)?,
        };
        let nodes = animation.add_track(track, &name, &contents, &mut document);
        let siblings = if is_skin || index < own_count { &mut top_nodes } else { &mut joint_nodes };
        siblings.push(format_args!("{}", nodes.outer));
        joints.push(nodes.inner);
    }
    for (index, performance) in performances.0.iter().enumerate() {
        let own: Vec<&Track> =
            deforming.iter().filter(|track| performances.index_of(&track.actor) == Some(index)).collect();
        if own.is_empty() {
            continue;
        }
        let nodes = DeformingWriter::new(
            performance,
            clip.timeline(),
            &mut animation,
            &mut document,
            &mut materials,
            context,
        )
        .add(&own)?;
        let parent =
            document.add_node(format_args!(r#"{{"name":"rig_{index}"{}}}"#, children_member(&nodes)));
        top_nodes.push(format_args!("{parent}"));
    }
    animation.finish(&mut document);
    if !joint_nodes.is_empty() {
        let children = joint_nodes.text();
        let parent = document.add_node(format_args!(r#"{{"name":"dust_and_grit","children":[{children}]}}"#));
        top_nodes.push(format_args!("{parent}"));
    }

    // The tracks are in our space, so another space or origin needs a root that converts them. A skin's joints always need one.
    let outward = space.outward() * DAffine3::from_translation(origin);
    if !top_nodes.is_empty() && (is_skin || outward != DAffine3::IDENTITY) {
        add_common_root(&top_nodes, outward, &mut document);
    } else {
        document.roots.append(top_nodes);
    }
    let mut first = own_count;
    for skin in skins {
        let name = skin_of(&skin[0]).unwrap_or_default();
        add_rigid_skin(
            name,
            skin,
            origin,
            &joints[first..first + skin.len()],
            &mut document,
            &mut materials,
            context,
        )?;
        first += skin.len();
    }
    stage(document, path, format, exporter.staging, context)
}

fn add_common_root(children: &JsonArray, outward: DAffine3, document: &mut Document) {
    let mut matrix = String::new();
    if outward != DAffine3::IDENTITY {
        matrix = format!(r#","matrix":[{}]"#, Floats(&DMat4::from(outward).to_cols_array()));
    }
    let root =
        document.add_node(format_args!(r#"{{"name":"root"{matrix},"children":[{}]}}"#, children.text()));
    document.add_root(root);
}

/// Adds one mesh of all the tracks' shapes, each where it lay on its source, as seen from `origin`, and bound to its own joint.
fn add_rigid_skin(
    name: &str,
    tracks: &[Track],
    origin: DVec3,
    joints: &[NodeId],
    document: &mut Document,
    materials: &mut Materials,
    context: &Context,
) -> Result<()> {
    let pivots: Vec<DVec3> = tracks.iter().map(|track| track.actor.shape.pivot() - origin).collect();
    let at_origin = rest_mesh(tracks, context)?;
    let track_of_face = at_origin.labels(names::PART).cloned().unwrap_or_default();
    let to_pivots: Vec<DAffine3> = pivots.iter().copied().map(DAffine3::from_translation).collect();
    let bind_pose = at_origin.moved(&to_pivots, |face| Some(track_of_face[face] as usize));
    let geometry =
        Geometry::new(&bind_pose, context)?.with_joints(&Attribute::labels("joint", track_of_face));
    let mesh = geometry.add_whole(name, document, materials)?;

    let inverse_binds = pivots.iter().map(|pivot| DAffine3::from_translation(-pivot));
    let skin = add_skin(&joints.iter().copied().zip(inverse_binds).collect::<Vec<_>>(), document);
    let node = document.add_node(format_args!(r#"{{"name":"{name}","mesh":{mesh},"skin":{skin}}}"#));
    document.add_root(node);
    Ok(())
}

/// Adds a mesh for each shape, however many tracks show it. Returns the mesh of each track.
fn add_shapes(
    tracks: &[Track],
    document: &mut Document,
    materials: &mut Materials,
    context: &Context,
) -> Result<Vec<MeshId>> {
    /// Where a shape is listed in `actors_by_set`.
    #[derive(Clone, Copy)]
    struct Entry {
        set: usize,
        position: usize,
    }

    // For each set of shapes, this lists the first actor to show each of its shapes.
    let mut actors_by_set: Vec<Vec<&Actor>> = Vec::new();
    let mut set_by_address = HashMap::new();
    let mut entry_by_shape = HashMap::new();
    let mut entries = Vec::with_capacity(tracks.len());
    for (index, track) in tracks.iter().enumerate() {
        context.check_at(index)?;
        let shape = &track.actor.shape;
        let set = *set_by_address.entry(Arc::as_ptr(&shape.set)).or_insert(actors_by_set.len());
        if set == actors_by_set.len() {
            actors_by_set.push(Vec::new());
        }
        let actors = &mut actors_by_set[set];
        let entry =
            *entry_by_shape.entry((set, shape.index)).or_insert(Entry { set, position: actors.len() });
        if entry.position == actors.len() {
            actors.push(&track.actor);
        }
        entries.push(entry);
    }

    let mut first_meshes = Vec::with_capacity(actors_by_set.len());
    for actors in &actors_by_set {
        first_meshes.push(add_shapes_of_one_set(actors, document, materials, context)?);
    }
    Ok(entries.into_iter().map(|entry| first_meshes[entry.set].offset(entry.position)).collect())
}

/// Adds a mesh for each of `actors`, whose shapes are of one set, and returns the first.
fn add_shapes_of_one_set(
    actors: &[&Actor],
    document: &mut Document,
    materials: &mut Materials,
    context: &Context,
) -> Result<MeshId> {
    let set = &actors[0].shape.set;
    let mut mesh = set.mesh.clone();
    keep_apart_in_objects(&mut mesh, &Groups::runs(set.offsets.clone()), &set.pivots);
    let all_faces: Vec<u32> = (0..mesh.face_count() as u32).collect();
    let object = |index: usize| {
        let actor = actors[index];
        Object { name: actor.name(), faces: &all_faces[actor.shape.faces()], pivot: actor.shape.pivot() }
    };
    Geometry::new(&mesh, context)?.add_meshes(actors.len(), object, document, materials)
}
