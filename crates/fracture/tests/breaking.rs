//! Assets of unit cubes, whose bonds and islands follow from where the cubes lie.

use std::collections::BTreeSet;

use flinders_fracture::cut::{CutAsset, CutSettings, MaterialRef, ShellSettings, SideMaterials};
use flinders_fracture::{Asset, BondId, ChunkId, Damage, Event, Impact, Island, State};
use flinders_geom::cut::{self, Pattern};
use flinders_geom::primitives::{cuboid, sphere};
use flinders_job::Context;
use flinders_job::testing::assert_cancellable;
use flinders_mesh::Mesh;
use flinders_value::Random;
use glam::{DAffine3, DVec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Cubes in rows along X, from the bottom up.
fn cubes(columns: u32, rows: u32) -> Vec<Mesh> {
    let cube = |index: u32| {
        let centre = DVec3::new(f64::from(index % columns), f64::from(index / columns), 0.0);
        let mesh = cuboid(DVec3::ONE, 1).transformed(&DAffine3::from_translation(centre));
        mesh.validate().unwrap();
        mesh
    };
    (0..columns * rows).map(cube).collect()
}

fn wall(columns: u32, rows: u32) -> Asset {
    let context = Context::default();
    Asset::of_meshes(&cubes(columns, rows), &context).unwrap().bonded(None, &context).unwrap()
}

fn ids(chunks: &[u32]) -> Vec<ChunkId> {
    chunks.iter().copied().map(ChunkId).collect()
}

fn break_bond(asset: &Asset, state: &mut State, chunks: [u32; 2]) -> Vec<Event> {
    let (bond, _) = asset.bonds().find(|(_, bond)| bond.chunks == chunks.map(ChunkId)).unwrap();
    let events = state.apply(asset, &Damage { bonds: vec![bond], ..Damage::default() });
    assert_eq!(events, [Event::BondBroke(bond)]);
    state.split(asset)
}

#[test]
fn cubes_are_bonded_over_each_face_that_they_share() {
    let asset = wall(4, 3);
    assert_eq!(asset.bonds().len(), 3 * 3 + 4 * 2);
    for (_, bond) in asset.bonds() {
        let [first, second] = bond.chunks.map(|chunk| asset.chunk(chunk).pivot());
        assert!(
            (bond.section.area - 1.0).abs() < 1e-9
                && bond.section.centre.distance(first.midpoint(second)) < 1e-9
        );
    }
}

#[test]
fn what_loses_its_way_to_an_anchor_splits_off_and_can_split_again() {
    let asset = wall(1, 5).anchored(|chunk| chunk == ChunkId(0));
    let mut state = State::new(&asset);
    let events = break_bond(&asset, &mut state, [0, 1]);
    assert_eq!(events, [Event::IslandSplit { from: Island::Main, chunks: ids(&[1, 2, 3, 4]) }]);
    let events = break_bond(&asset, &mut state, [2, 3]);
    assert_eq!(events, [Event::IslandSplit { from: Island::Loose(ChunkId(1)), chunks: ids(&[3, 4]) }]);
    assert_eq!(state.clumps().collect::<Vec<_>>(), ids(&[1, 3]));
    assert_eq!(state.attached_count(), 1);
}

#[test]
fn without_anchors_the_heaviest_part_stays_attached() {
    let asset = wall(5, 1);
    let mut state = State::new(&asset);
    break_bond(&asset, &mut state, [1, 2]);
    assert_eq!(state.chunks_of(Island::Main).collect::<Vec<_>>(), ids(&[2, 3, 4]));
}

#[test]
fn a_clump_that_loses_its_leader_gets_another() {
    let asset = wall(1, 4).anchored(|chunk| chunk == ChunkId(0));
    let mut state = State::new(&asset);
    break_bond(&asset, &mut state, [0, 1]);
    state.apply(&asset, &Damage { removed: ids(&[1]), ..Damage::default() });
    state.split(&asset);
    assert_eq!(state.island_of(ChunkId(1)), None);
    assert_eq!(state.leader_of(ChunkId(3)), Some(ChunkId(2)));
}

#[test]
fn an_impact_breaks_the_bonds_that_feel_more_than_they_bear() {
    // The bonds of the row lie 0, 1 and 2 spreads from the hit, and feel all, a half and a seventeenth of it.
    let asset = wall(4, 1);
    let state = State::new(&asset);
    let hit = |impulse| Impact {
        island: Island::Main,
        point: DVec3::X / 2.0,
        impulse,
        strength: 100.0,
        cluster_strength: 1.0,
        spread: 1.0,
    };
    let broken = [99.0, 101.0, 199.0, 201.0, 1699.0, 1701.0]
        .map(|impulse| hit(impulse).damage(&asset, &state).bonds.len());
    assert_eq!(broken, [0, 1, 1, 2, 2, 3]);
    let damage = hit(400.0).damage(&asset, &state);
    assert!((hit(400.0).absorbed_share(&asset, &damage) - 0.25).abs() < 1e-9);
}

#[test]
fn making_an_asset_can_be_cancelled() {
    let meshes = cubes(10, 10);
    assert_cancellable(100, |context| Asset::of_meshes(&meshes, context)?.bonded(None, context));

    let ball = Asset::of_meshes(&[sphere(1.0, 64, 32)], &Context::default()).unwrap().chunk(ChunkId(0));
    let keep = MaterialRef::Id(0);
    let shell = ShellSettings {
        thickness: 0.05,
        segments: 1,
        size_dependence: false,
        exclude_closed: true,
        materials: SideMaterials { outside: keep.clone(), edge: keep.clone(), back: keep },
    };
    let pattern = Pattern::Count { count: 2000, clean_edges: false };
    let settings = CutSettings {
        cracks: cut::Settings { pattern, visible_edges_only: false, random: Random::new(0) },
        tessellation: None,
        refinement: None,
        fragments: shell.clone(),
        remaining: Some(shell.clone()),
        core: Some(shell),
    };
    assert_cancellable(10, |context| CutAsset::of(&ball, &settings, context));
}

/// The chunks that intact bonds lead to from `start`, by flood fill.
fn reachable(asset: &Asset, state: &State, start: ChunkId) -> BTreeSet<ChunkId> {
    let mut found = BTreeSet::from([start]);
    loop {
        let count = found.len();
        for (id, bond) in asset.bonds() {
            if state.is_intact(id) && bond.chunks.iter().any(|chunk| found.contains(chunk)) {
                found.extend(bond.chunks);
            }
        }
        if found.len() == count {
            return found;
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn islands_are_what_a_flood_fill_finds_after_any_damage(
        rounds in prop::collection::vec((prop::collection::vec(0..24u32, 1..8), 0..16u32, 0..16u32), 1..5),
    ) {
        let asset = wall(4, 4).anchored(|chunk| chunk.0 < 2);
        let mut state = State::new(&asset);
        for (bonds, released, removed) in rounds {
            let bonds = bonds.into_iter().map(BondId).collect();
            state.apply(&asset, &Damage { bonds, released: ids(&[released]), removed: ids(&[removed]), anchors: Vec::new() });
            state.split(&asset);
            prop_assert_eq!(state.island_of(ChunkId(removed)), None);
            prop_assert!(!state.is_attached(ChunkId(released)));
            prop_assert_eq!(state.attached_count(), state.chunks_of(Island::Main).count());
            for chunk in asset.chunk_ids() {
                let part = reachable(&asset, &state, chunk);
                let is_held = asset.anchors().iter().any(|anchor| part.contains(&anchor.chunk) && state.is_attached(anchor.chunk));
                match state.island_of(chunk) {
                    None => prop_assert_eq!(part.len(), 1),
                    Some(Island::Main) => prop_assert!(is_held),
                    Some(Island::Loose(leader)) => {
                        prop_assert!(!is_held);
                        prop_assert_eq!(Some(&leader), part.first());
                        prop_assert_eq!(state.clump_size(leader).unwrap_or(1), part.len());
                    }
                }
            }
        }
    }
}
