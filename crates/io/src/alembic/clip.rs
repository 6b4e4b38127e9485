//! Writes a clip: a transform with a mesh for each actor that is ever visible, and dust as points.

use std::path::Path;
use std::sync::Arc;

use flinders_geom::Groups;
use flinders_job::Result;
use flinders_mesh::rig::{Binding, RigPose};
use flinders_mesh::{Actor, Clip, Frame, Space};
use flinders_value::Timeline;
use glam::{DAffine3, DVec3};

use super::archive::{Archive, Object, Written};
use super::schemas::{Mote, Shape, lose_unwritable, points, poly_mesh, set_visibility, xform};
use crate::Exporter;
use crate::objects::{keep_apart_in_objects, without_working_attributes};
use crate::polygon_lists::{Layers, PolygonLists, Table};
use crate::scene::Winding;
use crate::track::{Performance, Performances, Target, Track, bake, total_faces};

pub(crate) fn write_clip(clip: &dyn Clip, space: Space, path: &Path, exporter: &mut Exporter) -> Result<()> {
    let mut performances = Performances::default();
    let mut dust = Vec::new();
    let mut tracks = bake(clip, Target::Alembic, exporter, &mut |frame| {
        performances.record(frame);
        dust.push(motes_of(frame));
    })?;
    tracks.retain(|track| track.actor.kind != Actor::DUST);
    // Each object has its own copy of its shape.
    exporter.context.limits.check_faces(total_faces(&tracks))?;

    let timeline = clip.timeline();
    let mut archive = Archive::create(path, exporter)?;
    let grit: Vec<Track> = tracks.extract_if(.., |track| track.actor.is_in_swarm()).collect();
    let mut objects = add_tracks(tracks, timeline, &performances, &mut archive, exporter)?;
    let group = |name: &str, matrix: DAffine3| xform(name.to_owned(), &[matrix], None, Vec::new());
    if !grit.is_empty() {
        let grains = add_tracks(grit, timeline, &performances, &mut archive, exporter)?;
        objects.push(archive.add(group(Actor::GRIT, DAffine3::IDENTITY), grains)?);
    }
    if dust.iter().any(|motes| !motes.is_empty()) {
        find_velocities(&mut dust, timeline.fps);
        let cloud = archive.add(points(format!("{}Shape", Actor::DUST), &dust), Vec::new())?;
        objects.push(archive.add(group(Actor::DUST, DAffine3::IDENTITY), vec![cloud])?);
    }
    // The tracks are in our space, so another space needs a root that converts them.
    if space != Space::default() {
        objects = vec![archive.add(group("root", space.outward()), objects)?];
    }
    archive.finish(objects, timeline)
}

fn add_tracks(
    mut tracks: Vec<Track>,
    timeline: Timeline,
    performances: &Performances,
    archive: &mut Archive,
    exporter: &mut Exporter,
) -> Result<Vec<Written>> {
    // The tracks of one set of shapes come together, in the order in which the sets first show.
    let mut sets = rustc_hash::FxHashMap::default();
    let address_of = |track: &Track| Arc::as_ptr(&track.actor.shape.set).addr();
    for (index, track) in tracks.iter().enumerate() {
        sets.entry(address_of(track)).or_insert(index);
    }
    tracks.sort_by_key(|track| sets[&address_of(track)]);

    let mut written = Vec::new();
    for run in tracks.chunk_by(|a, b| address_of(a) == address_of(b)) {
        let set = &run[0].actor.shape.set;
        let shapes = Groups::runs(set.offsets.clone());
        let mut mesh = without_working_attributes(&set.mesh);
        keep_apart_in_objects(&mut mesh, &shapes, &set.pivots);
        lose_unwritable(&mesh, exporter);
        let layers = Layers::new(&mesh);
        let exporter = &*exporter;
        written.extend(archive.add_each(run.len(), exporter, |index| {
            let track = &run[index];
            let polygons =
                PolygonLists::new(&layers, shapes.get(track.actor.shape.index), Winding::Clockwise);
            let performance = performances.index_of(&track.actor).map(|index| &performances.0[index]);
            moving_object(track, mesh_of(track, &polygons, performance, timeline), timeline, exporter)
        })?);
    }
    Ok(written)
}

fn moving_object(track: &Track, mesh: Object, timeline: Timeline, exporter: &Exporter) -> Object {
    let is_visible: Vec<bool> = timeline.frames().map(|frame| track.is_shown_in(frame)).collect();
    // Blender does not play visibility, so what is hidden also has no size.
    let matrix_in = |frame: u32| {
        let pose = track.pose_in(frame);
        let scale = DVec3::splat(pose.scale * f64::from(track.is_shown_in(frame)));
        DAffine3::from_scale_rotation_translation(scale, pose.rotation, pose.position)
    };
    let matrices: Vec<DAffine3> = timeline.frames().map(matrix_in).collect();
    let name = track.actor.name();
    let extras = exporter.extras.get(&name);
    let mut object = xform(name, &matrices, extras, vec![mesh]);
    set_visibility(&mut object, &is_visible);
    object
}

/// The mesh of a track. If it deforms, its points move in the frames in which it shows.
fn mesh_of(
    track: &Track,
    polygons: &PolygonLists,
    performance: Option<&Performance>,
    timeline: Timeline,
) -> Object {
    let name = format!("{}Shape", track.actor.name());
    let pivot = track.actor.shape.pivot();
    let (normals, table) = polygons.normals();
    let (Some(deformation), Some(performance)) = (&track.actor.deformation, performance) else {
        let shape = Shape { points: polygons.positions().map(|point| point - pivot).collect(), normals };
        return poly_mesh(name, polygons, &table, &[&shape]);
    };
    let poses: Vec<_> = performance.poses.iter().filter(|pose| track.is_shown_in(pose.frame)).collect();
    let bend = |pose: &RigPose| bent(polygons, &normals, &table, &deformation.binding, pose, pivot);
    let shapes: Vec<Shape> = poses.iter().map(|pose| bend(&pose.value)).collect();
    let shape_in = |frame: u32| &shapes[poses.partition_point(|pose| pose.frame <= frame).saturating_sub(1)];
    poly_mesh(name, polygons, &table, &timeline.frames().map(shape_in).collect::<Vec<_>>())
}

fn bent(
    polygons: &PolygonLists,
    normals: &[DVec3],
    table: &Table,
    binding: &Binding,
    pose: &RigPose,
    pivot: DVec3,
) -> Shape {
    let mesh = polygons.layers.mesh;
    let moved = |&point: &u32| {
        binding.matrix(point as usize, pose).transform_point3(mesh.positions[point as usize]) - pivot
    };
    let turned = |(&normal, &corner): (&DVec3, &u32)| {
        let matrix = binding.matrix(mesh.topology.corners()[corner as usize] as usize, pose).matrix3;
        (matrix.inverse().transpose() * normal).normalize_or(normal)
    };
    Shape {
        points: polygons.points.iter().map(moved).collect(),
        normals: normals.iter().zip(&table.corners).map(turned).collect(),
    }
}

/// The puffs that show, by their IDs.
fn motes_of(frame: &dyn Frame) -> Vec<Mote> {
    let mote_of = |actor: &Actor| {
        let puff = actor.puff.filter(|_| actor.shown)?;
        Some(Mote {
            id: actor.id,
            position: actor.pose.position,
            velocity: DVec3::ZERO,
            width: 2.0 * puff.radius,
            opacity: puff.opacity,
            color: actor
                .shape
                .set
                .mesh
                .materials
                .first()
                .map_or(DVec3::ONE, |material| material.color.into()),
        })
    };
    let mut motes: Vec<Mote> = frame.actors().iter().filter_map(mote_of).collect();
    motes.sort_by_key(|mote| mote.id);
    motes
}

/// By the step to the next frame, or in a puff's last frame by that from the one before.
fn find_velocities(frames: &mut [Vec<Mote>], fps: f64) {
    for index in 1..frames.len() {
        let Ok([before, after]) = frames.get_disjoint_mut([index - 1, index]) else { continue };
        for mote in after {
            if let Ok(found) = before.binary_search_by_key(&mote.id, |earlier| earlier.id) {
                mote.velocity = (mote.position - before[found].position) * fps;
                before[found].velocity = mote.velocity;
            }
        }
    }
}
