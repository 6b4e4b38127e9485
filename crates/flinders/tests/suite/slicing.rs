//! Slice: cuts where they are told to be, and dowels.

use flinders_geom::Rays;
use flinders_mesh::{Mesh, names};
use glam::DVec3;

use crate::heaps::*;
use crate::job::*;
use crate::shatter::{adding_up, solids};

impl Job {
    fn slice(self, settings: &str) -> Self {
        self.add("slice", "slice", settings)
    }
}

#[test]
fn a_grid_gives_equal_boxes_and_no_key_gives_halves() {
    for piece in exactly(6, adding_up(&Job::of("box size=2,1,3").slice("grid=2,1,3"))) {
        assert_at(piece.bounds().extent(), [1.0; 3]);
    }
    for piece in exactly(2, adding_up(&Job::of("box size=2,1,3").slice(""))) {
        assert_at(piece.bounds().extent(), [2.0, 1.0, 1.5]);
    }
}

#[test]
fn planes_cut_right_through_and_one_that_misses_gets_a_note() {
    let job = Job::of("box size=2").slice("planes=0,0.5,0,0,1,0,0,0,0,1,0,1");
    let mut volumes: Vec<f64> =
        adding_up(&job).iter().map(|piece| (volume(piece) * 1e6).round() / 1e6).collect();
    volumes.sort_by(f64::total_cmp);
    assert_eq!(volumes, [1.0, 1.0, 3.0, 3.0]);
    assert!(!job.has_note("plane_misses"));

    for plane in ["0,5,0,0,1,0", "0,1,0,0,1,0"] {
        let job = Job::of("box size=2").slice(&format!("planes={plane}"));
        assert!(job.has_note("plane_misses"));
        assert_near(volume(&only_solid(&job)), 8.0, 1e-9);
    }
}

#[test]
fn wrong_cuts_are_refused_with_their_cause() {
    let cases = [
        ("planes=0,0,0", "no normal"),
        ("planes=0,0,0,0,0,0", "no direction"),
        ("grid=1.5,1,1", "whole numbers"),
        ("fit=0,1,1", "more than 0"),
        ("grid=2,1,1; fit=1,1,1", "only one"),
        ("grid=9000,9000,9000", "over the limit"),
        ("fit=1e-9,1e-9,1e-9", "over the limit"),
        ("dowels=1mm; dowel_clearance=1mm", "less than"),
    ];
    for (settings, cause) in cases {
        assert_says(&Job::of("box").slice(settings).error(), &[cause]);
    }
}

#[test]
fn every_piece_fits_with_few_cuts_and_no_sliver() {
    let fits = |piece: &Mesh, size: DVec3| piece.bounds().extent().cmple(size + 1e-6).all();
    // It is just too long, and is halved rather than trimmed.
    for piece in exactly(2, adding_up(&Job::of("box size=1.05,1,1").slice("fit=1,1,1"))) {
        assert_near(volume(&piece), 0.525, 1e-9);
    }
    let job = Job::of("box size=1").slice("fit=1,1,1");
    assert!(job.has_note("nothing_cut") && solids(&job.mesh()).len() == 1);

    // A grid over this L would have 9 cells, of which 5 are filled.
    let l_shape = Heap::stack([3, 1, 1]).closed_box([0.0; 3], [1.0, 3.0, 1.0]);
    let pieces = solids(&l_shape.welded().slice("fuse=true; fit=1.2,1.2,1.2").mesh());
    assert!(
        pieces.len() == 5 && pieces.iter().all(|piece| fits(piece, DVec3::splat(1.2)) && volume(piece) > 0.5)
    );

    let size = DVec3::new(0.9, 0.3, 0.7);
    let pieces = adding_up(&Job::of("torus").slice("fit=0.9,0.3,0.7"));
    let mean = pieces.iter().map(volume).sum::<f64>() / pieces.len() as f64;
    assert!(pieces.iter().all(|piece| fits(piece, size) && volume(piece) > 0.05 * mean));
}

/// The pins of a result, and its other pieces.
fn pins_and_parts(mesh: &Mesh) -> (Vec<Mesh>, Vec<Mesh>) {
    solids(mesh).into_iter().partition(|piece| piece.select(&["dowels".into()]).unwrap().is_full())
}

#[test]
fn dowels_sit_in_matching_holes_a_diameter_from_the_outside() {
    let job = Job::of("box size=100mm,40mm,30mm").slice("grid=2,1,1; dowels=5mm");
    let (pins, halves) = pins_and_parts(&job.mesh());
    let outside = Rays::of_mesh(&job.mesh_of("shape").0);
    assert!(pins.len() == 2 && halves.len() == 2);
    for pin in &pins {
        let bounds = pin.bounds();
        assert_at(bounds.extent(), [0.0198, 0.0048, 0.0048]);
        assert_near(bounds.centre().x, 0.0, 1e-9);
        assert!(outside.nearest(bounds.centre(), 0.0025 + 0.005).is_none());
        // Each half has a hole around the pin, which is half the clearance away.
        for half in halves.iter().map(Rays::of_mesh) {
            assert!(pin.positions.iter().all(|&point| !half.encloses(point)));
            let gaps =
                pin.positions.iter().filter_map(|&point| Some(half.nearest(point, 1.0)?.distance(point)));
            assert_near(gaps.fold(f64::INFINITY, f64::min), 0.0001, 2e-6);
        }
    }
    // A regular polygon of 24 sides has 12 sin 15° times the square of its radius.
    let hole = 12.0 * 15f64.to_radians().sin() * 0.0025 * 0.0025 * 0.01;
    for half in &halves {
        assert_near(volume(half), 0.05 * 0.04 * 0.03 - 2.0 * hole, 1e-12);
    }
}

#[test]
fn holes_of_different_cuts_keep_apart_and_a_thin_cut_gets_a_note() {
    let job = Job::of("sphere radius=60mm").slice("grid=2,2,2; dowels=5mm");
    let (pins, parts) = pins_and_parts(&job.mesh());
    assert!(parts.len() == 8 && pins.len() == 24 && !job.has_note("no_room_for_dowels"));
    assert!(!job.shatter("count=1").has_note("self_intersecting"));

    let thin = Job::of("box size=100mm,40mm,12mm").slice("grid=2,1,1; dowels=5mm");
    assert!(thin.has_note("no_room_for_dowels"));
    assert_eq!(thin.mesh().labels(names::PIECE).unwrap().iter().max(), Some(&1));
}
