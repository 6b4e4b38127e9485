//! Fuse and Boolean: the solid that a heap of shells stands for.

use flinders_mesh::{Mesh, names};
use glam::DVec3;
use proptest::prelude::*;

use crate::heaps::*;
use crate::job::*;
use crate::messy::{messy_obj, seeded};
use crate::shatter::solids;

impl Job {
    pub fn fuse(self) -> Self {
        self.add("fuse", "fuse", "")
    }
}

/// A square tube of side 0.2 that runs along three sides of a square and on through its own start.
pub fn folded_tube() -> String {
    let path = [[-0.5, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, -0.5]];
    let mitres = [[0.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [1.0, 0.0]];
    let mut text = String::new();
    for ([x, y], [dx, dy]) in path.into_iter().zip(mitres) {
        for [side, z] in [[-0.1, -0.1], [0.1, -0.1], [0.1, 0.1], [-0.1, 0.1]] {
            text += &format!("v {} {} {z}\n", x + side * dx, y + side * dy);
        }
    }
    for start in 0..16 {
        let next = start / 4 * 4 + (start + 1) % 4;
        text += &format!("f {} {} {} {}\n", start + 1, next + 1, next + 5, start + 5);
    }
    text + "f 4 3 2 1\nf 17 18 19 20\n"
}

#[track_caller]
fn assert_fuses_to(heap: &Heap, expected: f64) {
    for job in [heap.welded(), heap.unwelded(), heap.clone().slanted().welded()] {
        assert_near(volume(&only_solid(&job.fuse())), expected, 1e-4 * expected);
    }
}

#[test]
fn crossed_beams_become_one_solid_with_no_face_inside() {
    let cross = Heap::default()
        .closed_box([0.0, 1.0, 0.0], [3.0, 2.0, 1.0])
        .closed_box([1.0, 0.0, 0.0], [2.0, 3.0, 1.0]);
    assert_fuses_to(&cross, 5.0);
    assert_near(area(&cross.welded().fuse().mesh()), 22.0, 1e-9);
    let job = cross.welded().shatter("fuse=true; count=1");
    assert_near(volume(&only_solid(&job)), 5.0, 1e-9);
    assert!(!job.has_note("shells_overlap"));
}

#[test]
fn bricks_that_only_touch_become_one_wall() {
    assert_fuses_to(&Heap::stack([3, 2, 2]), 12.0);
    // These share no point, and at a slant their faces are apart by rounding.
    assert_fuses_to(&Heap::stack([1, 1, 1]).closed_box([0.3, 1.0, 0.2], [1.3, 2.0, 0.7]), 1.5);
}

#[test]
fn a_fold_counts_once() {
    let job = Job::obj(&folded_tube());
    assert_near(volume(&job.mesh()), 5.0 * 0.04, 1e-9);
    assert_near(volume(&only_solid(&job.fuse())), 5.0 * 0.04 - 0.008, 1e-9);
}

#[test]
fn a_house_without_a_floor_and_a_roof_without_an_underside_are_full() {
    let walls = Heap::default().open_box([0.0; 3], [2.0, 1.0, 2.0], &["-y", "+y"]);
    for pitch in [0.5, 3.0] {
        let ridge = 1.0 + pitch;
        let house = walls
            .clone()
            .face(&[[-0.2, 1.0, -0.2], [-0.2, 1.0, 2.2], [1.0, ridge, 2.2], [1.0, ridge, -0.2]])
            .face(&[[1.0, ridge, -0.2], [1.0, ridge, 2.2], [2.2, 1.0, 2.2], [2.2, 1.0, -0.2]]);
        assert_fuses_to(&house, 4.0 + 2.4 * 2.4 * pitch / 2.0);
    }
}

#[test]
fn beams_without_ends_or_a_back_are_full() {
    assert_fuses_to(&table(), 0.36);
    let trim = Heap::stack([1, 1, 1]).open_box([0.0, 0.4, 1.0], [1.0, 0.5, 1.05], &["-z", "-x", "+x"]);
    assert_fuses_to(&trim, 1.005);
}

#[test]
fn a_box_whose_sides_meet_in_t_junctions_is_full() {
    let heap = Heap::default()
        .open_box([0.0; 3], [1.0; 3], &["+y", "+x"])
        .face(&[[0.0, 1.0, 0.0], [0.0, 1.0, 1.0], [0.3, 1.0, 1.0], [0.3, 1.0, 0.0]])
        .face(&[[0.3, 1.0, 0.0], [0.3, 1.0, 1.0], [1.0, 1.0, 1.0], [1.0, 1.0, 0.0]])
        .face(&[[1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [1.0, 1.0, 0.6], [1.0, 0.0, 0.6]])
        .face(&[[1.0, 0.0, 0.6], [1.0, 1.0, 0.6], [1.0, 1.0, 1.0], [1.0, 0.0, 1.0]]);
    assert_fuses_to(&heap, 1.0);
    assert!(!heap.welded().fuse().has_note("thickened"));
}

#[test]
fn only_a_sheet_is_thickened_and_its_front_stays() {
    let flag = Heap::default().closed_box([0.0; 3], [0.1, 2.0, 0.1]).face(&[
        [0.05, 1.0, 0.05],
        [1.1, 1.0, 0.05],
        [1.1, 2.0, 0.05],
        [0.05, 2.0, 0.05],
    ]);
    let job = flag.welded().add("fuse", "fuse", "thickness=1cm");
    let solid = only_solid(&job);
    assert!(job.has_note("thickened"));
    assert_near(volume(&solid), 0.02 + 0.01, 1e-6);
    let cloth = solid.filter(|face| solid.face_positions(face).all(|corner| corner.x > 0.5)).bounds();
    assert_at(DVec3::new(cloth.min.z, cloth.max.z, 0.0), [0.04, 0.05, 0.0]);
}

#[test]
fn a_cavity_stays_unless_another_shell_fills_it() {
    let hollow = Heap::stack([1, 1, 1]).closed_box([0.75; 3], [0.25; 3]);
    assert_fuses_to(&hollow, 0.875);
    assert_fuses_to(&hollow.closed_box([0.1; 3], [0.9, 0.5, 0.9]), 0.9375);
}

/// A unit cube, and a red ball of radius 0.4 at one of its corners.
fn cube_and_ball() -> Job {
    let ball = Job::new().add("ball", "sphere", "radius=0.4").add("red", "material", "color=red");
    ball.add("moved", "transform", "translate=0.5,0.5,0.5").add("shape", "box", "size=1").add(
        "blue",
        "material",
        "color=blue",
    )
}

fn with_material(mesh: &Mesh, name: &str) -> Mesh {
    let materials = mesh.labels(names::MATERIAL).unwrap();
    mesh.filter(|face| mesh.materials[materials[face] as usize].name == name)
}

#[test]
fn what_shows_keeps_its_place_material_normals_and_uvs() {
    let job = cube_and_ball().add("both", "merge", "inputs=blue,moved").fuse();
    let (cube, _) = job.mesh_of("blue");
    let fused = only_solid(&job);
    for (normal, position, _) in corners(&with_material(&fused, "red"), names::NORMAL) {
        assert!(normal.truncate().dot((position - 0.5).normalize()) > 0.999);
        assert_near(position.distance(DVec3::splat(0.5)), 0.4, 0.005);
    }
    // On each side of the cube the UVs are a linear function of the position, which its own corners give.
    let blue = with_material(&fused, "blue");
    let cube_uvs = corners(&cube, &names::uv(0));
    for (uv, position, face) in corners(&blue, &names::uv(0)) {
        let side = (0..6).find(|&side| cube.face_normal(side).dot(blue.face_normal(face)) > 0.999).unwrap();
        let [(origin_uv, origin, _), (u_uv, u, _), _, (v_uv, v, _)] = cube_uvs[4 * side..4 * side + 4] else {
            unreachable!()
        };
        let expected = origin_uv
            + (u_uv - origin_uv) * (position - origin).dot(u - origin)
            + (v_uv - origin_uv) * (position - origin).dot(v - origin);
        assert!(uv.abs_diff_eq(expected, 1e-5));
    }
}

#[test]
fn boolean_adds_subtracts_and_intersects() {
    let ball = volume(&cube_and_ball().mesh_of("ball").0);
    for (operation, expected) in
        [("union", 1.0 + 0.875 * ball), ("subtract", 1.0 - ball / 8.0), ("intersect", ball / 8.0)]
    {
        let result = only_solid(&cube_and_ball().add(
            "result",
            "boolean",
            &format!("other=moved; operation={operation}"),
        ));
        assert_near(volume(&result), expected, 1e-5);
        // The ball's faces keep their material, and their normals face the way that they do.
        let red = with_material(&result, "red");
        for (normal, _, face) in corners(&red, names::NORMAL) {
            assert!(normal.truncate().dot(red.face_normal(face)) > 0.9, "{operation}");
        }
    }
    let nothing = cube_and_ball().add("result", "boolean", "other=blue; operation=subtract");
    assert!(nothing.has_note("nothing_kept") && nothing.mesh().face_count() == 0);
}

#[test]
fn cracks_prefer_the_seams_between_shells() {
    let mut hits = 0;
    for seed in 0..3 {
        let pieces = solids(&table().welded().shatter(&format!("fuse=true; count=16; seed={seed}")).mesh());
        // A leg that has broken off at the top ends there, within the hair that the crack keeps from the top.
        hits += pieces.iter().filter(|piece| (piece.bounds().max.y - 1.0).abs() < 0.01).count();
    }
    assert!(hits >= 10, "only {hits} of 12 legs came off at the top");
}

#[test]
fn a_model_without_area_gives_a_note_and_stays() {
    let job = Job::obj("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n").shatter("hollow=1cm; exact_count=true");
    assert!(job.has_note("no_area") && job.mesh().face_count() == 1);
}

proptest! {
    #![proptest_config(seeded(24))]

    /// Boxes on a lattice touch and overlap in every degenerate way, and their union is found by counting cubes.
    #[test]
    fn boxes_fuse_to_the_volume_of_the_cubes_that_they_cover(
        boxes in prop::collection::vec(([0..4u32, 0..4u32, 0..4u32], [1..4u32, 1..4u32, 1..4u32]), 1..7),
        is_slanted: bool,
    ) {
        let mut text = String::new();
        let mut cubes = std::collections::BTreeSet::new();
        for (index, (min, size)) in boxes.iter().enumerate() {
            let max = [0, 1, 2].map(|axis| min[axis] + size[axis]);
            let heap = Heap::default().closed_box(min.map(f64::from), max.map(f64::from));
            text += &format!("o box{index}\n{}", if is_slanted { heap.slanted() } else { heap }.obj());
            for x in min[0]..max[0] {
                cubes.extend((min[1]..max[1]).flat_map(|y| (min[2]..max[2]).map(move |z| [x, y, z])));
            }
        }
        let pieces = solids(&Job::obj(&text).set("shape", "weld=exact").shatter("fuse=true; count=6").mesh());
        assert_near(pieces.iter().map(volume).sum::<f64>() / cubes.len() as f64, 1.0, 1e-4);
    }

    #[test]
    fn any_mess_fuses_into_closed_pieces_alike_on_any_threads(text in messy_obj()) {
        let job = || Job::obj(&text).shatter("fuse=true; count=4");
        let mesh = on_threads(1, || job().mesh());
        prop_assert!(mesh == on_threads(3, || job().mesh()));
        if !job().has_note("no_area") {
            solids(&mesh);
        }
    }
}
