//! Separate Pieces: what makes a piece, how pieces are numbered, and picking, dropping and exploding them.

use flinders_geom::pieces::{By, Pieces};
use flinders_mesh::{Mesh, Selection, Topology, names};
use flinders_value::Random;
use glam::{DAffine3, DVec3};
use proptest::prelude::*;

use crate::job::*;

fn row_of_cubes(count: usize) -> Job {
    Job::obj(&(0..count).map(|at| cube([2.0 * at as f64, 0.0, 0.0], 1.0)).collect::<String>())
}

fn count(job: &Job) -> u64 {
    job.report().facts["pieces"]["pieces"].as_u64().unwrap()
}

fn centre(mesh: &Mesh, piece: usize) -> DVec3 {
    selected(mesh, &format!("piece_{piece}")).bounds().centre()
}

const BOW_TIE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv -1 0 0\nv 0 -1 0\nf 1 2 3\nf 1 4 5\n";

#[test]
fn one_shared_corner_makes_one_piece_but_touching_does_not() {
    assert_eq!(count(&Job::obj(BOW_TIE).separate("")), 1);
    let boxes = Job::of("box").add("b", "box", "position=1,0,0").add("c", "box", "position=2,0,0");
    assert_eq!(count(&boxes.add("all", "merge", "inputs=shape,b,c").separate("")), 3);
}

#[test]
fn a_part_is_one_piece_and_two_imports_keep_theirs_apart() {
    let kit = format!(
        "o pair\n{}{}o lid\n{}",
        cube([0.0; 3], 1.0),
        cube([3.0, 0.0, 0.0], 1.0),
        cube([0.0; 3], 1.0)
    );
    let job = Job::obj(&kit).separate("by=part");
    assert_eq!(count(&job), 2);
    assert_eq!(selected(&job.mesh(), "piece_0").face_count(), 12);
    let twice =
        Job::obj(&kit).add("again", "import", "path=model.obj").add("all", "merge", "inputs=shape,again");
    assert_eq!(count(&twice.separate("by=part")), 4);
}

#[test]
fn faces_of_no_part_are_grouped_by_connection() {
    let job =
        row_of_cubes(2).add("a", "box", "").add("b", "sphere", "").add("all", "merge", "inputs=shape,a,b");
    assert_eq!(count(&job.separate("by=part")), 3);
}

#[test]
fn seams_hard_edges_and_materials_never_split_a_piece() {
    let job = Job::of("box").add("top", "selection", "expression=normal.y > 0.5").add(
        "red",
        "material",
        "apply_to=selection; color=red",
    );
    for name in ["box.glb", "box.ply", "box.stl", "box.obj"] {
        assert_eq!(
            Pieces::find(&job.round_trip(name), By::Connected, &Default::default()).unwrap().len(),
            1,
            "{name}"
        );
    }
}

#[test]
fn most_faces_come_first_and_a_quad_counts_once() {
    let job = Job::of("box").add("b", "sphere", "segments=4; rings=2; position=5,0,0").add(
        "all",
        "merge",
        "inputs=shape,b",
    );
    let mesh = job.separate("").mesh();
    assert_eq!([0, 1].map(|piece| selected(&mesh, &format!("piece_{piece}")).face_count()), [8, 6]);
}

#[test]
fn ties_go_by_x_then_y_then_z_then_size() {
    let order = [
        ([0.0, 9.0, 9.0], 1.0),
        ([2.0, 0.0, 9.0], 1.0),
        ([2.0, 2.0, 0.0], 1.0),
        ([2.0, 2.0, 4.0], 1.0),
        ([2.0, 2.0, 4.0], 2.0),
    ];
    let shuffled = [4, 2, 0, 3, 1].map(|index| order[index]);
    let mesh = Job::obj(&shuffled.map(|(place, side)| cube(place, side)).concat()).separate("").mesh();
    for (piece, (place, side)) in order.into_iter().enumerate() {
        assert_at(centre(&mesh, piece), place);
        assert_near(selected(&mesh, &format!("piece_{piece}")).bounds().extent().x, side, 0.0);
    }
}

/// Cubes of varied size on a 10 × 10 × 10 grid, in the order of their numbers.
fn lattice() -> Mesh {
    let one = |at: u64| {
        cube(
            [at / 100, at / 10 % 10, at % 10].map(|step| 0.3 * step as f64),
            0.1 + 0.1 * Random::new(at).unit(),
        )
    };
    Job::obj(&(0..1000).map(one).collect::<String>()).mesh()
}

#[test]
fn numbers_survive_a_translation_even_through_32_bit_floats() {
    let expected: Vec<i32> = (0..6000).map(|face| face / 6).collect();
    let mut moved = lattice().transformed(&DAffine3::from_translation(DVec3::splat(1000.1)));
    assert_eq!(*Pieces::find(&moved, By::Connected, &Default::default()).unwrap().labels, expected);
    moved.positions = moved.positions.iter().map(|at| at.as_vec3().as_dvec3()).collect::<Vec<_>>().into();
    assert_eq!(*Pieces::find(&moved, By::Connected, &Default::default()).unwrap().labels, expected);
}

proptest! {
    #![proptest_config(crate::messy::seeded(8))]

    #[test]
    fn numbers_survive_a_shuffle_of_faces_and_points(seed: u64) {
        let shuffled = |count: u32| {
            let mut order: Vec<u32> = (0..count).collect();
            order.sort_by_key(|&at| Random::new(seed).with(at.into()).bits());
            order
        };
        let mesh = lattice();
        let faces = shuffled(6000);
        let places = shuffled(8000);
        let mut positions = vec![DVec3::ZERO; 8000];
        for (&position, &place) in mesh.positions.iter().zip(&places) {
            positions[place as usize] = position;
        }
        let corners = faces.iter().flat_map(|&face| mesh.topology.face(face as usize)).map(|&point| places[point as usize]);
        let mixed = Mesh::new(positions, Topology::polygons(mesh.topology.sizes(), corners.collect()));
        let expected: Vec<i32> = faces.iter().map(|&face| face as i32 / 6).collect();
        prop_assert_eq!(&*Pieces::find(&mixed, By::Connected, &Default::default()).unwrap().labels, &expected);
    }
}

#[test]
fn stale_numbered_selections_go_and_others_stay() {
    let named = |job: Job, name: &str| job.add(name, "selection", &format!("name={name}; expression=true"));
    let job = ["piece_lid", "piece_2b", "piece_07"].into_iter().fold(row_of_cubes(3).separate(""), named);
    let mesh = job.add("less", "delete", "apply_to=piece_0").add("again", "separate_pieces", "").mesh();
    assert_eq!(Vec::from_iter(mesh.selections.names()), ["piece_0", "piece_1", "piece_2b", "piece_lid"]);
    let from_groups = Job::obj(&format!("g piece_5 lid\n{}", cube([0.0; 3], 1.0))).separate("").mesh();
    assert_eq!(Vec::from_iter(from_groups.selections.names()), ["lid", "piece_0"]);
}

#[test]
fn labelling_changes_nothing_else_and_shares_one_column() {
    let job = Job::of("torus").add("paint", "material", "color=red").separate("");
    let (before, _) = job.mesh_of("paint");
    let mut after = job.mesh();
    let [Selection::Numbered { labels, .. }] = &after.selections.0[..] else { panic!("not one family") };
    assert!(std::sync::Arc::ptr_eq(labels, after.labels(names::PIECE).unwrap()));
    after.remove_attribute(names::PIECE);
    after.selections.0.clear();
    assert_eq!(after, before);
}

#[test]
fn explode_moves_the_ends_of_a_row_and_not_its_middle() {
    let job = row_of_cubes(3).separate("explode=20cm");
    let mesh = job.mesh();
    for (piece, x) in [-0.2, 2.0, 4.2].into_iter().enumerate() {
        assert_at(centre(&mesh, piece), [x, 0.0, 0.0]);
    }
    let at_rest = job.set("pieces", "explode=0");
    assert_eq!(at_rest.mesh().positions, at_rest.mesh_of("shape").0.positions);
    assert_eq!(Mesh { positions: mesh.positions.clone(), ..at_rest.mesh() }, mesh);
}

#[test]
fn parts_with_a_point_in_common_travel_together() {
    let parts =
        [[0.0; 3], [1.0, 0.0, 0.0], [0.5, 8.0, 0.0]].map(|place| format!("o part\n{}", cube(place, 1.0)));
    let job = Job::obj(&parts.concat()).add("weld", "weld", "").separate("by=part; explode=1m");
    assert_eq!(count(&job), 3);
    assert_at(centre(&job.mesh(), 0), [0.0, -1.0, 0.0]);
    assert_at(centre(&job.mesh(), 2), [1.0, -1.0, 0.0]);
    assert!(job.has_note("pieces_tied"));
}

#[test]
fn a_run_is_cut_short_keeps_its_numbers_and_ignores_explode() {
    let mesh = row_of_cubes(5)
        .add("far", "selection", "name=far; expression=centre.x > 7")
        .separate("output=some; piece=3; count=9; explode=5m")
        .mesh();
    assert_eq!(Vec::from_iter(mesh.selections.names()), ["far", "piece_3", "piece_4"]);
    assert_eq!(mesh.positions.len(), 16);
    assert_eq!(selected(&mesh, "far").face_count(), 6);
    assert_at(centre(&mesh, 3), [6.0, 0.0, 0.0]);
}

#[test]
fn invert_keeps_the_others_even_if_that_is_nothing() {
    let job = row_of_cubes(3).separate("output=some; piece=1; invert=true");
    assert_eq!(Vec::from_iter(job.mesh().selections.names()), ["piece_0", "piece_2"]);
    let nothing = job.set("pieces", "piece=0; count=3");
    assert_eq!(nothing.mesh().face_count(), 0);
    assert!(nothing.has_note("nothing_kept"));
}

#[test]
fn the_last_piece_stands_in_for_one_past_the_end() {
    let job = row_of_cubes(5).separate("output=some; piece=7");
    assert_eq!(
        job.report().notes.as_slice()[0].text,
        "piece 7 doesn't exist (5 pieces); using piece 4 instead"
    );
    assert_at(job.mesh().bounds().centre(), [8.0, 0.0, 0.0]);
    job.file("model.obj", row_of_cubes(9).bytes("model.obj"));
    assert_at(job.mesh().bounds().centre(), [14.0, 0.0, 0.0]);
}

#[test]
fn the_status_line_says_what_is_kept() {
    for (settings, status) in [
        ("", "12 pieces"),
        ("output=some", "Piece 0 of 12 · 1,240 faces"),
        ("output=some; piece=2; count=4", "Pieces 2–5 of 12"),
        ("output=some; invert=true", "All but piece 0 of 12"),
        ("output=some; piece=2; count=4; invert=true", "All but pieces 2–5 of 12"),
    ] {
        let job = row_of_cubes(11).add("sheet", "grid", "columns=40; rows=31").add(
            "all",
            "merge",
            "inputs=shape,sheet",
        );
        assert_eq!(job.separate(settings).report().facts["pieces"]["status"], status);
    }
}

#[test]
fn three_routes_to_one_piece_give_one_mesh() {
    let direct = row_of_cubes(4).separate("output=some; piece=2").mesh();
    assert_eq!(direct.face_count(), 6);
    assert_eq!(
        row_of_cubes(4).separate("").add("rest", "delete", "apply_to=piece_2; invert=true").mesh(),
        direct
    );
    let chosen = row_of_cubes(4).separate("").add("two", "selection", "name=two; expression=piece = 2");
    let mut by_expression = chosen.add("rest", "delete", "apply_to=two; invert=true").mesh();
    by_expression.selections.0.retain(|selection| matches!(selection, Selection::Numbered { .. }));
    assert_eq!(by_expression, direct);
}

#[test]
fn a_mesh_without_faces_has_no_pieces_and_a_note() {
    let job = Job::obj("v 0 0 0\n").separate("output=some; piece=3");
    assert_eq!(count(&job), 0);
    assert!(job.has_note("no_faces"));
}

#[test]
fn dragging_piece_or_explode_does_not_search_again() {
    let mut job = row_of_cubes(4).separate("explode=5mm");
    job.mesh();
    for settings in ["explode=1cm", "explode=2cm", "output=some", "piece=1"] {
        let made = job.runner.context.cache.made();
        job = job.set("pieces", settings);
        job.mesh();
        assert_eq!(
            job.runner.context.cache.made(),
            made + 1,
            "only the node itself is cooked for {settings}"
        );
    }
}

#[test]
fn small_pieces_are_dropped_after_numbering() {
    let model = [
        cube([0.0; 3], 0.1),
        cube([5.0, 0.0, 0.0], 2.0),
        cube([9.0, 0.0, 0.0], 1.0),
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\n".into(),
    ];
    for (settings, kept) in [
        ("min_faces=2", &[0, 1, 2][..]),
        ("min_area=6m2", &[1, 2]),
        ("min_size=60%", &[1]),
        ("min_area=25%", &[1, 2]),
    ] {
        let job = Job::obj(&model.concat()).separate(settings);
        assert_eq!(
            Vec::from_iter(job.mesh().selections.names()),
            kept.iter().map(|at| format!("piece_{at}")).collect::<Vec<_>>()
        );
        assert_says(&job.report().notes.as_slice()[0].text, &[&format!("dropped {}", 4 - kept.len())]);
    }
    let asked =
        "expression=piece_faces = 6 and piece_area > 5m2 and piece_size < 2m and piece_volume > 0.9m3";
    let mesh = Job::obj(&model.concat()).separate("").add("one", "selection", asked).mesh();
    assert_at(selected(&mesh, "selection").bounds().centre(), [9.0, 0.0, 0.0]);
}

#[test]
fn a_cavity_stays_with_the_smallest_body_around_it() {
    // A hollow box with a smaller hollow box loose inside it, and an inside-out cube far away.
    let shells = [
        cube([0.0; 3], 8.0),
        cube([0.0; 3], -6.0),
        cube([0.0; 3], 4.0),
        cube([0.0; 3], -2.0),
        cube([20.0, 0.0, 0.0], -1.0),
    ];
    let job = Job::obj(&shells.concat()).separate("");
    assert_eq!(count(&job), 5);
    assert_says(&job.report().notes.as_slice()[0].text, &["2 pieces are cavities"]);
    let job = job.set("pieces", "by=body");
    let volumes = [0, 1, 2].map(|piece| volume(&selected(&job.mesh(), &format!("piece_{piece}"))).round());
    assert_eq!(volumes, [64.0 - 8.0, 512.0 - 216.0, -1.0]);
    assert!(!job.has_note("cavity_parted"));
}
