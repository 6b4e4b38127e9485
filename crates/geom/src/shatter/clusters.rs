//! Groups pieces into clusters of neighbours, by k-means (Lloyd's method) on their centres.

use flinders_job::{Context, Result};
use flinders_mesh::{Bounds, Mesh};
use flinders_value::Random;
use glam::DVec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// The cluster of each face, from 0. There are `count` clusters, or one for each piece if those are fewer.
pub(super) fn find_clusters(
    mesh: &Mesh,
    piece_of_face: &[i32],
    count: usize,
    random: Random,
    context: &Context,
) -> Result<Vec<i32>> {
    const ROUNDS: usize = 6;
    let mut bounds = vec![Bounds::EMPTY; piece_of_face.last().map_or(0, |&last| last as usize + 1)];
    for (face, &piece) in piece_of_face.iter().enumerate() {
        context.check_at(face)?;
        let own = &mut bounds[piece as usize];
        *own = mesh.face_positions(face).fold(*own, Bounds::with);
    }
    let centres: Vec<DVec3> = bounds.iter().map(Bounds::centre).collect();

    // Each cluster has one piece as its core, so none is ever empty.
    let mut cores: Vec<usize> = (0..centres.len()).collect();
    cores.sort_by_cached_key(|&piece| random.with(piece as u64).bits());
    cores.truncate(count);
    let mut clusters = vec![0; centres.len()];
    for _ in 0..ROUNDS {
        context.check()?;
        let entries = cores
            .iter()
            .enumerate()
            .map(|(cluster, &core)| GeomWithData::new(centres[core].to_array(), cluster));
        let tree = RTree::bulk_load(entries.collect());
        clusters = centres
            .iter()
            .map(|centre| tree.nearest_neighbor(centre.to_array()).map_or(0, |entry| entry.data))
            .collect();
        for (cluster, &core) in cores.iter().enumerate() {
            clusters[core] = cluster;
        }
        let mut sums = vec![glam::DVec4::ZERO; cores.len()];
        for (centre, &cluster) in centres.iter().zip(&clusters) {
            sums[cluster] += centre.extend(1.0);
        }
        for (piece, &cluster) in clusters.iter().enumerate() {
            let mean = sums[cluster].truncate() / sums[cluster].w;
            if centres[piece].distance(mean) < centres[cores[cluster]].distance(mean) {
                cores[cluster] = piece;
            }
        }
    }
    Ok(piece_of_face.iter().map(|&piece| clusters[piece as usize] as i32).collect())
}
