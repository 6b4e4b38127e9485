//! Shells that touch, overlap or are open, without `fuse`.

use flinders_mesh::names;

use crate::heaps::*;
use crate::job::*;
use crate::shatter::solids;

#[test]
fn welded_bricks_are_separate_solids_also_the_one_in_the_middle() {
    for (heap, count) in
        [(Heap::stack([3, 2, 2]), 12), (Heap::stack([3, 3, 3]), 27), (Heap::stack([2, 1, 1]).slanted(), 2)]
    {
        let found = heap.welded().separate("by=shell").mesh();
        for brick in exactly(count, solids(&found)) {
            assert_near(volume(&brick), 1.0, 1e-5);
        }
        exactly(count, solids(&heap.welded().shatter("count=1").mesh()));
        let job = heap.welded().shatter("count=12");
        assert_near(solids(&job.mesh()).iter().map(volume).sum(), count as f64, 1e-4);
        assert!(!job.has_note("shells_overlap") && !job.has_note("self_intersecting"));
    }
}

#[test]
fn solids_that_meet_at_an_edge_or_a_point_are_apart_and_body_suggests_shell() {
    for min in [[1.0, 1.0, 0.0], [1.0, 1.0, 1.0]] {
        let heap = Heap::stack([1, 1, 1]).closed_box(min, min.map(|at| at + 1.0));
        exactly(2, solids(&heap.welded().separate("by=shell").mesh()));
        let by_body = heap.welded().separate("by=body");
        assert!(by_body.has_note("solids_touch") && by_body.report().facts["pieces"]["pieces"] == 1);
    }
    assert!(!Job::of("box").separate("by=body").has_note("solids_touch"));
}

#[test]
fn shells_explode_apart_and_keep_their_cavities() {
    let heap = Heap::stack([2, 1, 1]).closed_box([0.75; 3], [0.25; 3]);
    let job = heap.welded().separate("by=shell; explode=1m");
    let mut volumes: Vec<f64> = solids(&job.mesh()).iter().map(volume).collect();
    volumes.sort_by(f64::total_cmp);
    assert_eq!(volumes.len(), 2);
    assert_near(volumes[0], 0.875, 1e-12);
    assert_near(volumes[1], 1.0, 1e-12);
    assert_near(job.mesh().bounds().extent().x, 4.0, 1e-9);
}

#[test]
fn a_box_with_both_sides_of_each_face_or_given_twice_is_one_solid() {
    let twice = Heap::stack([1, 1, 1]).closed_box([0.0; 3], [1.0; 3]);
    let mut two_sided = Heap::stack([1, 1, 1]);
    two_sided.faces.extend(two_sided.faces.clone().into_iter().map(|face| face.into_iter().rev().collect()));
    for heap in [twice, two_sided] {
        assert_near(volume(&only_solid(&heap.welded().shatter("count=1"))), 1.0, 1e-9);
    }
}

#[test]
fn overlap_is_noted_whether_shells_cross_lie_flush_or_lie_within() {
    let others =
        [([0.5, 0.3, 0.2], [1.5, 1.3, 1.2]), ([0.5, 0.0, 0.0], [1.5, 1.0, 1.0]), ([0.2; 3], [0.4; 3])];
    for (min, max) in others {
        let report = Heap::stack([1, 1, 1]).closed_box(min, max).welded().shatter("count=1").report();
        assert!(report.notes.has("shells_overlap") && !report.notes.has("self_intersecting"), "{min:?}");
    }
    let with_cavity = Heap::stack([1, 1, 1]).closed_box([0.75; 3], [0.25; 3]).closed_box([0.4; 3], [0.6; 3]);
    assert!(!with_cavity.welded().shatter("").has_note("shells_overlap"));
}

#[test]
fn a_surface_through_itself_is_noted_at_any_count_and_seed() {
    let shape = || Job::obj(&crate::fusing::folded_tube());
    for settings in ["count=1", "count=40", "count=3; seed=5"] {
        assert!(shape().shatter(settings).has_note("self_intersecting"), "{settings}");
    }
}

#[test]
fn open_chooses_between_a_lid_and_a_thickness() {
    // The hole has more than a quarter of the area.
    let tray = || Heap::default().open_box([0.0; 3], [2.0, 0.5, 2.0], &["-y"]).welded();
    let auto = tray().shatter("count=1; thickness=1cm");
    assert!(volume(&only_solid(&auto)) < 0.1);
    let notes = auto.report().notes;
    assert_says(
        &notes.as_slice().iter().find(|note| note.code == "thickened").unwrap().text,
        &["--open cap", "--fuse"],
    );
    assert_near(volume(&only_solid(&tray().shatter("count=1; open=cap"))), 2.0, 1e-9);

    let tower = || Heap::default().open_box([0.0; 3], [1.0, 4.0, 1.0], &["-y"]).welded();
    assert_near(volume(&only_solid(&tower().shatter("count=1"))), 4.0, 1e-9);
    let walls = only_solid(&tower().shatter("count=1; open=thicken; thickness=1cm"));
    assert_near(volume(&walls), 4.0 - 0.98 * 0.98 * 3.99, 0.005);
    // A flat sheet has nothing to cap.
    assert!(Job::of("grid").shatter("open=cap").has_note("thickened"));
    assert!(tower().shatter("hollow=10cm; open=cap; count=1").has_note("no_effect"));
}

/// A pane of 1 m × 1 m × 1 cm in 30 pieces, which break off from left to right during the first second.
fn broken_pane(material: &str) -> Job {
    let pane =
        Job::of("box size=1,1,0.01").add("look", "material", material).shatter("pattern=glass; count=30");
    pane.fragment("type=pieces; from_to=left_right; threshold=0s=1,0.1s=1,1s=0").set("", "frames=0..12")
}

#[test]
fn an_unbroken_pane_shows_no_cut_face() {
    for material in ["color=red", "opacity=0.3"] {
        let job = broken_pane(material);
        let (_, still) = exactly(1, job.stills().remove(0)).remove(0);
        assert_near(area(&still), 2.04, 1e-6);
        let shown = job.frames().remove(0).into_iter().filter(|actor| actor.shown);
        assert_near(shown.map(|actor| area(&actor.shape.mesh())).sum(), 2.04, 1e-6);
    }
}

#[test]
fn glass_shows_just_the_cracks_that_have_opened() {
    let job = broken_pane("opacity=0.3");
    let still =
        job.stills().remove(12).into_iter().find(|(name, _)| name.starts_with("remaining")).unwrap().1;
    let pieces_left = non_empty(
        still.labels(names::PIECE).unwrap().iter().copied().collect::<std::collections::BTreeSet<_>>(),
    );
    assert!(pieces_left.len() > 3 && pieces_left.len() < 28);
    // What remains is closed by the faces of the open cracks, and has no others.
    assert!(is_closed(&flinders_geom::weld::weld(&still, 1e-7, |_| 0, &flinders_geom::Never).unwrap()));
    let attached =
        job.frames().remove(12).into_iter().filter(|actor| actor.shown && actor.kind != "fragment");
    assert_near(attached.map(|actor| area(&actor.shape.mesh())).sum(), area(&still), 1e-9);
}
