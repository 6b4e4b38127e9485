//! Gives a source's asset its bonds, and finds which of its chunks are anchors.

use flinders_fracture::{Asset, ChunkId};
use flinders_job::Result;

use super::settings::Bonds;
use crate::Placement;
use crate::step::Scope;

/// A chunk touches the floor if it comes within this share of the source's size.
const FLOOR_TOLERANCE: f64 = 1e-3;

/// `asset` as `rule` bonds and anchors it, where the source in `row` stands now.
pub(super) fn bonded_asset(rule: &Bonds, asset: &Asset, row: usize, scope: &Scope) -> Result<Asset> {
    let source = &scope.world.particles.info[row].body;
    let pose = scope.world.particles.motion[row].pose;
    let size = source.properties().size;
    let reach = scope.optional(&rule.reach, |scope, input| scope.length(input, size * pose.scale))?;
    let asset = asset.bonded(reach.map(|reach| reach / pose.scale), scope.step.context)?;

    let chunks = asset.chunks();
    let pose_of = |chunk: ChunkId| pose.carry(chunks.shapes.pivots[chunk.index()] - source.pivot());
    let lowest_height = |chunk: ChunkId| {
        let chunk_pose = pose_of(chunk);
        let points = chunks.properties[chunk.index()].points.iter();
        points.map(|&point| chunk_pose.carry(point).position.y).fold(f64::INFINITY, f64::min)
    };
    // Without a Floor rule, the floor is where the source stands.
    let floor = scope
        .world
        .floor
        .unwrap_or_else(|| asset.chunk_ids().map(lowest_height).fold(f64::INFINITY, f64::min));
    let on_floor =
        |chunk| rule.anchors_floor && lowest_height(chunk) <= floor + FLOOR_TOLERANCE * size * pose.scale;

    let mut selected_faces = None;
    if !rule.anchor_selections.is_empty() {
        selected_faces = Some(chunks.shapes.mesh.select(&rule.anchor_selections)?);
    }
    let is_selected = |chunk: ChunkId| {
        selected_faces
            .as_ref()
            .is_some_and(|faces| faces.contains_any_in_range(chunks.shapes.faces(chunk.index())))
    };

    let mut volumes = Vec::new();
    for props in &rule.anchor_volumes {
        volumes.extend(props.posed(&Placement::default(), scope)?);
    }
    let in_volume = |chunk| {
        let centre = pose_of(chunk).position;
        volumes.iter().any(|(prop, prop_pose)| prop.rays().encloses(prop.local(prop_pose, centre)))
    };

    Ok(asset.anchored(|chunk| on_floor(chunk) || is_selected(chunk) || in_volume(chunk)))
}
