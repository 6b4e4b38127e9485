//! Hollow: walls of one thickness.

use std::f64::consts::PI;

use flinders_geom::Rays;
use flinders_geom::measure::face_centre;
use flinders_mesh::names;

use crate::heaps::*;
use crate::job::*;
use crate::shatter::solids;

#[test]
fn a_ball_keeps_its_outside_and_gets_walls_of_the_volume_of_a_shell() {
    let job = Job::of("sphere radius=1; segments=96; rings=48").add("hollow", "hollow", "hollow=10cm");
    let ball = only_solid(&job);
    let expected = 4.0 / 3.0 * PI * (1.0 - 0.9f64.powi(3));
    assert_near(volume(&ball), expected, 0.02 * expected);
    let inner = selected(&ball, "inner");
    assert_near(area(&ball) - area(&inner), area(&job.mesh_of("shape").0), 1e-4);
    assert!(non_empty(inner.positions.iter()).iter().all(|point| (point.length() - 0.9).abs() < 0.015));
}

#[test]
fn a_box_gets_a_box_inside_in_few_faces() {
    for heap in [Heap::stack([2, 1, 1]), Heap::stack([2, 1, 1]).slanted()] {
        let solid = only_solid(&heap.welded().add("hollow", "hollow", "hollow=10cm"));
        assert_near(volume(&solid), 2.0 - 1.8 * 0.8 * 0.8, 0.01);
        assert!(selected(&solid, "inner").face_count() < 100);
    }
}

#[test]
fn thin_parts_stay_full_and_no_wall_is_much_thinner_than_asked() {
    let heap = table().closed_box([0.5, 1.05, 0.1], [1.5, 2.0, 0.9]);
    let (outside, _) = heap.welded().fuse().mesh_of("fuse");
    let inner = selected(&only_solid(&heap.welded().add("hollow", "hollow", "hollow=12cm")), "inner");
    assert!(inner.bounds().min.y > 1.1);
    let rays = Rays::of_mesh(&outside);
    let centres = (0..inner.face_count()).map(|face| face_centre(&inner, face));
    for point in non_empty(centres.chain(inner.positions.iter().copied())) {
        assert_near(rays.nearest(point, 1.0).unwrap().distance(point), 0.12, 0.025);
    }
}

#[test]
fn every_pattern_cuts_the_walls_and_the_inner_faces_take_the_inside_material() {
    let walls = 1.0 - 0.8f64.powi(3);
    for pattern in ["uniform", "impact", "glass", "wood", "bricks"] {
        let job = Job::of("box size=1")
            .shatter(&format!("hollow=10cm; count=12; pattern={pattern}; inside_color=red"));
        let mesh = job.mesh();
        assert_near(solids(&mesh).iter().map(volume).sum(), walls, 0.005);
        let inner = selected(&mesh, "inner");
        assert_near(area(&inner), 6.0 * 0.64, 0.03);
        assert_near(area(&mesh) - area(&inner) - area(&selected(&mesh, "inside")), 6.0, 1e-6);
        let materials = non_empty(inner.labels(names::MATERIAL).unwrap().iter());
        assert!(materials.iter().all(|&&index| inner.materials[index as usize].color == [1.0, 0.0, 0.0]));
    }
}

#[test]
fn a_wall_that_is_too_thick_leaves_the_solid_and_one_too_thin_is_refused() {
    let job = Job::of("box size=1").shatter("hollow=2m; count=1");
    assert!(job.has_note("not_hollowed"));
    assert_near(volume(&only_solid(&job)), 1.0, 1e-9);
    assert_says(
        &Job::of("box size=100").shatter("hollow=1mm").error(),
        &["`hollow` is too thin", "--max-faces"],
    );
}

#[test]
fn a_low_detail_gives_fewer_inner_faces_that_stay_within_the_wall() {
    let inner_at = |detail: u32| {
        let job = Job::of("sphere radius=1; segments=96; rings=48")
            .shatter(&format!("hollow=10cm; count=4; detail={detail}"));
        selected(&job.mesh(), "inner")
    };
    let coarse = inner_at(50);
    // On a curved wall, their number goes with the tolerance to the power of −2/3. The cuts add some to both.
    assert!(3 * coarse.face_count() < 2 * inner_at(300).face_count());
    assert!(non_empty(coarse.positions.iter()).iter().all(|point| (point.length() - 0.9).abs() < 0.04));
}
