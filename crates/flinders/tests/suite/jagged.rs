//! Cracks and patterns that look real. The figures are measured on a written file.

use std::collections::BTreeMap;

use flinders_geom::Rays;
use flinders_geom::measure::face_area;
use flinders_mesh::{Bounds, Mesh, names};
use flinders_value::Random;
use glam::DVec3;
use proptest::prelude::*;

use crate::heaps::table;
use crate::job::*;
use crate::messy::seeded;
use crate::shatter::{adding_up, solids};

/// The pieces of a job, as they are read back from a GLB.
pub fn written_pieces(job: &Job) -> Vec<Mesh> {
    job.export("pieces.glb", "split=true");
    non_empty(parts(&job.import("pieces.glb").mesh).into_iter().map(|(_, piece)| piece))
}

pub fn is_inside(piece: &Mesh, face: usize) -> bool {
    piece.materials[piece.labels(names::MATERIAL).unwrap()[face] as usize].name.ends_with("inside")
}

/// The edges in which a piece's cut faces meet its outside.
fn crack_edges(piece: &Mesh) -> Vec<[DVec3; 2]> {
    let mut sides = BTreeMap::<[u32; 2], [bool; 2]>::new();
    for face in 0..piece.face_count() {
        let points = piece.topology.face(face);
        for (corner, &from) in points.iter().enumerate() {
            let to = points[(corner + 1) % points.len()];
            sides.entry([from.min(to), from.max(to)]).or_default()[usize::from(is_inside(piece, face))] =
                true;
        }
    }
    sides.retain(|_, sides| *sides == [true; 2]);
    sides.into_keys().map(|edge| edge.map(|point| piece.positions[point as usize])).collect()
}

fn sorted_volumes(pieces: &[Mesh]) -> Vec<f64> {
    let mut volumes: Vec<f64> = pieces.iter().map(volume).collect();
    volumes.sort_by(|a, b| b.total_cmp(a));
    volumes
}

/// The area of a piece of a pane in the XY plane, and its length over its greatest width across that.
fn area_and_aspect(piece: &Mesh) -> [f64; 2] {
    let points: Vec<_> = piece.positions.iter().map(|point| point.truncate()).collect();
    let spans = points.iter().flat_map(|a| points.iter().map(move |b| a - b));
    let length = spans.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap();
    let across = points.iter().map(|point| point.dot(length.perp().normalize()));
    let width = across.clone().fold(f64::MIN, f64::max) - across.fold(f64::MAX, f64::min);
    [volume(piece) / piece.bounds().extent().z, length.length() / width]
}

#[test]
fn the_cracks_on_a_box_of_concrete_are_longer_than_straight_ones() {
    for seed in 0..3 {
        let length = |settings: &str| {
            let pieces = written_pieces(
                &Job::of("box").shatter(&format!("substance=concrete; seed={seed}; {settings}")),
            );
            pieces.iter().flat_map(crack_edges).map(|[from, to]| from.distance(to)).sum::<f64>()
        };
        let ratio = length("") / length("jagged=0");
        assert!(ratio > 1.15, "{ratio}");
    }
}

#[test]
fn detail_bounds_the_triangles() {
    let per_piece = |settings: &str| {
        let pieces = adding_up(&Job::of("box").shatter(&format!("substance=concrete; {settings}")));
        pieces.iter().map(Mesh::face_count).sum::<usize>() / pieces.len()
    };
    let [straight, usual, for_a_game] = ["jagged=0", "", "detail=50"].map(per_piece);
    assert!(usual <= 400 && (150..=300).contains(&(usual - straight)), "{straight} {usual}");
    assert!(for_a_game - straight <= 50, "{straight} {for_a_game}");
}

#[test]
fn cut_faces_are_smooth_and_the_outside_stays_flat() {
    let mesh = Job::of("box").shatter("count=5; jagged=3%").mesh();
    let inside = mesh.select(&["inside".into()]).unwrap();
    let mut bent = 0;
    for (normal, _, face) in corners(&mesh, names::NORMAL) {
        let cosine = normal.truncate().dot(mesh.face_normal(face));
        assert!(cosine > if inside.contains(face) { 0.0 } else { 1.0 - 1e-6 });
        bent += usize::from(cosine < 0.999);
    }
    assert!(bent > inside.count_ones(..));
}

#[test]
fn chips_are_small_pieces_at_the_outside() {
    let job = Job::of("box").shatter("count=60; chips=25%");
    adding_up(&job);
    let chips = selected(&job.mesh(), "chips");
    let (groups, _) = flinders_geom::Groups::by_label(chips.labels(names::PIECE).unwrap());
    assert!((12..=18).contains(&groups.len()), "{}", groups.len());
    for chip in groups.iter().map(|faces| chips.subset(faces.to_vec())) {
        assert!(is_closed(&chip) && volume(&chip) < 0.1 / 60.0);
        assert_near(chip.bounds().reach(), 0.5, 1e-9);
    }
}

#[test]
fn concrete_has_a_few_large_blocks_and_many_small_ones() {
    for seed in 0..3 {
        let volumes = sorted_volumes(&written_pieces(
            &Job::of("box").shatter(&format!("substance=concrete; seed={seed}")),
        ));
        let largest_tenth: f64 = volumes[..volumes.len() / 10].iter().sum();
        assert!(largest_tenth >= 0.4, "{largest_tenth}");
        assert!(volumes[0] > 100.0 * volumes[volumes.len() - 1]);
    }
}

#[test]
fn the_pieces_of_a_substance_grow_smaller_towards_the_hit() {
    for substance in ["concrete", "brick", "wood"] {
        let job =
            Job::of("box size=4,2,0.2").shatter(&format!("substance={substance}; at=1.5,0,0.1; radius=50cm"));
        let near = solids(&job.mesh()).iter().filter(|piece| piece.bounds().centre().x > 0.7).count();
        assert!(near > 50, "{substance}: {near}");
    }
}

#[test]
fn half_of_a_window_is_in_daggers_that_point_at_the_hit() {
    for (seed, at) in [(0, DVec3::ZERO), (1, DVec3::new(0.2, -0.1, 0.0)), (2, DVec3::new(-0.4, 0.3, 0.0))] {
        let settings = format!("substance=glass; seed={seed}; at={},{},0", at.x, at.y);
        let pieces = written_pieces(&Job::of("box size=1.2,1,0.006").shatter(&settings));
        let in_daggers: f64 = pieces
            .iter()
            .map(area_and_aspect)
            .filter(|&[_, aspect]| aspect >= 3.0)
            .map(|[area, _]| area)
            .sum();
        assert!(in_daggers > 0.6, "{in_daggers}");
        let outward = |&[from, to]: &[DVec3; 2]| (to - from).dot((from - at).normalize()).abs();
        let edges: Vec<[DVec3; 2]> = pieces.iter().flat_map(crack_edges).collect();
        let length: f64 = edges.iter().map(|[from, to]| from.distance(*to)).sum();
        assert!(edges.iter().map(outward).sum::<f64>() > 0.8 * length);
        assert!(pieces.iter().filter(|piece| piece.bounds().centre().distance(at) < 0.08).count() > 10);
    }
}

#[test]
fn each_shell_of_a_wooden_table_splits_along_its_own_length() {
    let pieces = solids(&table().welded().shatter("substance=wood; count=120; chips=0").mesh());
    for (is_top, axis) in [(true, 0), (false, 1)] {
        let own = non_empty(pieces.iter().filter(|piece| (piece.bounds().min.y > 0.99) == is_top));
        let along: f64 = own
            .iter()
            .filter(|piece| piece.bounds().extent().max_position() == axis)
            .map(|piece| volume(piece))
            .sum();
        assert!(along > 0.9 * own.iter().map(|piece| volume(piece)).sum::<f64>());
    }
}

#[test]
fn masonry_parts_at_its_joints_also_in_a_round_tower() {
    for shape in ["box size=3,2,0.1", "cylinder radius=1; height=2"] {
        let job = Job::of(shape).shatter("pattern=masonry; brick_size=20cm,10cm,10cm; count=20; hollow=10cm");
        assert!((15..=30).contains(&solids(&job.mesh()).len()));
        let cut = selected(&job.mesh(), "inside");
        let mut level_area = 0.0;
        for face in (0..cut.face_count()).filter(|&face| face_area(&cut, face) > 1e-6) {
            let rise = cut.face_normal(face).y.abs();
            assert!(!(0.01..0.99).contains(&rise));
            if rise > 0.5 {
                let courses = (cut.face_positions(face).next().unwrap().y + 1.0) / 0.1;
                assert_near(courses, courses.round(), 0.02);
                level_area += face_area(&cut, face);
            }
        }
        assert!((0.3..0.8).contains(&(level_area / area(&cut))));
    }
}

#[test]
fn each_piece_knows_its_cluster_and_a_cluster_keeps_together() {
    let job = Job::of("box size=4,1,1").shatter("count=60; clusters=4");
    let mut boxes = [Bounds::EMPTY; 4];
    job.export("a.gltf", "split=true");
    let document: serde_json::Value = serde_json::from_str(&job.text("a.gltf")).unwrap();
    for (piece, node) in solids(&job.mesh()).iter().zip(exactly(60, document["nodes"].as_array().unwrap())) {
        let cluster = piece.cluster_of(0).unwrap();
        assert_eq!(node["extras"]["cluster"].as_f64(), Some(cluster.into()));
        boxes[cluster as usize] = boxes[cluster as usize].with(piece.bounds().centre());
    }
    assert!(boxes.iter().all(|bounds| (0.0..2.0).contains(&bounds.extent().x)));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn pieces_along_walls_fill_the_solid_once(
        shape in prop::sample::select(&["box", "torus", "sphere", "box size=2,1,0.02"][..]),
        pattern in prop::sample::select(&["uniform", "impact", "glass", "wood", "bricks", "window", "splinters", "masonry"][..]),
        extra in prop::sample::select(&["chips=20%", "levels=2", "roughness=1%", "exact_count=true", "min_volume=1%"][..]),
        jagged in 1..8,
        seed in 0..1000u64,
    ) {
        let settings = format!("pattern={pattern}; count=14; detail=100; jagged={jagged}%; seed={seed}; {extra}");
        let job = Job::of(shape).shatter(&settings);
        let pieces = adding_up(&job);
        prop_assert_eq!(on_threads(1, || Job::of(shape).shatter(&settings).mesh()).positions, job.mesh().positions);
        let (source, _) = job.mesh_of("shape");
        let whole = Rays::of_mesh(&source);
        let rays: Vec<Rays> = pieces.iter().map(Rays::of_mesh).collect();
        for index in 0..200 {
            let shares = DVec3::from_array([0, 1, 2].map(|axis| Random::new(seed).with(index).with(axis).unit()));
            let point = source.bounds().min + source.bounds().extent() * shares;
            prop_assert_eq!(rays.iter().filter(|piece| piece.encloses(point)).count(), usize::from(whole.encloses(point)));
        }
    }
}
