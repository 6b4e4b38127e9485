//! Bonds that carry load: their stresses beside those of beam theory, what stands, and where it is anchored.

use flinders_mesh::{Actor, BondLine, Bounds};
use glam::DVec3;

use crate::job::*;
use crate::watch::*;

const DENSITY: f64 = 2400.0;
const GRAVITY: f64 = 9.81;
const BEAM: [f64; 3] = [4.0, 0.4, 0.4];
/// At the root of `BEAM` as a cantilever: 3ρgL²/h.
const ROOT_STRESS: f64 = 3.0 * DENSITY * GRAVITY * 4.0 * 4.0 / 0.4;

/// How a box is cut, and how far its stresses may be from the exact ones.
#[derive(Clone, Copy, Debug)]
enum Cells {
    Blocks([u32; 3]),
    Voronoi(u32),
}

impl Cells {
    fn tolerance(self) -> f64 {
        match self {
            Self::Blocks(_) => 0.1,
            Self::Voronoi(_) => 0.25,
        }
    }

    /// A box of this `size` in pieces, with its least corner at `corner`.
    fn cut(self, size: [f64; 3], corner: DVec3) -> Job {
        let size = DVec3::from(size);
        let text = |own: DVec3| format!("{},{},{}", own.x, own.y, own.z);
        let job = Job::of(&format!("box size={}; position={}", text(size), text(corner + size / 2.0)));
        match self {
            Self::Voronoi(count) => job.shatter(&format!("count={count}; density={DENSITY}")),
            Self::Blocks(counts) => {
                let [across, up, deep] = counts;
                let site = |index: u32| {
                    let cell = glam::uvec3(index % across, index / across % up, index / across / up);
                    (corner + (cell.as_dvec3() + 0.5) * size / glam::UVec3::from(counts).as_dvec3()).into()
                };
                job.shatter_at((0..across * up * deep).map(site), &format!("density={DENSITY}"))
            }
        }
    }
}

const BEAM_CELLS: [Cells; 4] =
    [Cells::Blocks([25, 2, 1]), Cells::Blocks([80, 5, 5]), Cells::Voronoi(50), Cells::Voronoi(2000)];

impl Job {
    /// Makes a structure of the last node's pieces, with the `settings` of Bonds, on a floor at the height 0.
    pub fn structure(self, settings: &str) -> Self {
        self.fragment("type=pieces; threshold=1")
            .add("bonds", "bonds", &format!("particle=whole; model=stress; {settings}"))
            .add("fall", "gravity", "")
            .add("floor", "floor", "height=0")
            .add("collide", "shape_collision", "")
    }

    pub fn first_break(&self) -> Option<f64> {
        self.summary().loading.unwrap().first_break
    }

    fn max_stress(self) -> f64 {
        self.set("", "frames=0..1").summary().loading.unwrap().max_stress
    }

    fn bond_lines(&self) -> Vec<BondLine> {
        let mut lines = Vec::new();
        let mut keep = |frame: &dyn flinders_mesh::Frame| {
            lines = frame.bonds()?;
            Ok(())
        };
        self.clip().scrub(1, &mut keep).unwrap();
        non_empty(lines)
    }

    /// The middle of each anchored face.
    fn anchor_points(&self) -> Vec<DVec3> {
        self.bond_lines().iter().filter(|line| line.is_anchor).map(|line| line.ends[1]).collect()
    }
}

fn beam(cells: Cells, settings: &str) -> Job {
    cells.cut(BEAM, DVec3::Y * 5.0).structure(settings)
}

#[track_caller]
fn assert_stress(case: &str, cells: Cells, found: f64, exact: f64) {
    println!("{case}, {cells:?}: {found:.4e} Pa, exactly {exact:.4e} Pa");
    assert_near(found / exact, 1.0, cells.tolerance());
}

#[test]
fn a_cantilever_has_the_stress_of_beam_theory_at_its_root() {
    for cells in BEAM_CELLS {
        assert_stress("cantilever", cells, beam(cells, "anchors=left").max_stress(), ROOT_STRESS);
    }
}

#[test]
fn a_cantilever_stands_at_twice_that_strength_and_snaps_at_its_root_at_half() {
    for cells in BEAM_CELLS {
        let with_strength = |share: f64| {
            let settings = format!("anchors=left; stand=false; tensile_strength={}", share * ROOT_STRESS);
            beam(cells, &settings).set("", "frames=0..10")
        };
        assert_eq!(with_strength(2.0).first_break(), None, "{cells:?}");

        let frames = with_strength(0.5).frames();
        let left_behind = shown(&frames[10]).map(placed).filter(|bounds| bounds.max.x < 1.0);
        let fallen = Bounds::around(of_kind(&frames[10], "fragment").map(placed));
        assert!(fallen.min.y < 4.7 && fallen.extent().x > 3.0, "{cells:?} {fallen:?}");
        assert!(left_behind.count() > 0);
        // The outer three quarters fall as one body.
        let outer = non_empty(of_kind(&frames[10], "fragment").filter(|actor| actor.shape.pivot().x > 1.0));
        for actor in &outer {
            let before = actor.shape.pivot().distance(outer[0].shape.pivot());
            assert_near(actor.pose.position.distance(outer[0].pose.position), before, 1e-6);
        }
    }
}

#[test]
fn a_beam_that_lies_on_two_supports_has_the_stress_of_beam_theory_in_its_middle() {
    // The supports are 3.9 m apart at their middles, so the moment is w·4·3.9/4 − w·4²/8, and a cantilever's w·4²/2.
    let exact = ROOT_STRESS * (3.9 - 2.0) / 8.0;
    for cells in BEAM_CELLS {
        let job = cells.cut(BEAM, DVec3::Y * 0.05);
        let job = job.add("left", "box", "size=0.1,0.05,0.4; position=0.05,0.025,0.2");
        let job = job.add("right", "box", "size=0.1,0.05,0.4; position=3.95,0.025,0.2");
        let job = job.add("all", "merge", "inputs=shatter,left,right").separate("");
        let job = job.structure("anchors=none; stand=false; tensile_strength=3e6");
        let frames = job.set("", "frames=0..12").frames();
        let in_middle = |actors: &Vec<Actor>| {
            let middle = actors.iter().filter(|actor| (actor.shape.pivot().x - 2.0).abs() < 1.0);
            span(middle.filter_map(|actor| actor.stress).map(f64::from)).1
        };
        assert_stress("beam on supports", cells, in_middle(&frames[12]) * 3e6, exact);
    }
}

#[test]
fn a_column_has_the_pressure_of_its_weight_at_its_foot() {
    let exact = DENSITY * GRAVITY * 4.0;
    for cells in
        [Cells::Blocks([2, 25, 1]), Cells::Blocks([5, 80, 5]), Cells::Voronoi(50), Cells::Voronoi(2000)]
    {
        let job = cells.cut([0.4, 4.0, 0.4], DVec3::ZERO).structure("compressive_strength=1e6");
        let frames = job.set("", "frames=0..1").frames();
        let (_, share) = span(frames[1].iter().filter_map(|actor| actor.stress).map(f64::from));
        assert_stress("column", cells, share * 1e6, exact);
    }
}

#[test]
fn a_tiny_bond_between_large_pieces_does_not_decide_the_result() {
    // Four cells meet almost on one line at each joint, so that two of them share a sliver.
    let sites = (0..50).map(|index| {
        let (column, row) = (f64::from(index / 2), f64::from(index % 2));
        [0.08 + 0.16 * column + 1e-3 * row, 5.1 + 0.2 * row + 1e-3 * (column % 2.0), 0.2]
    });
    let job = Job::of("box size=4,0.4,0.4; position=2,5.2,0.2").shatter_at(sites, "density=2400");
    let job = job.structure("anchors=left");
    assert!(job.bond_lines().len() > 90, "a regular grid has 75");
    assert_near(job.max_stress() / ROOT_STRESS, 1.0, 0.1);
}

#[test]
fn a_model_that_is_too_weak_is_strengthened_to_stand_still_and_a_note_says_so() {
    let weak = |stand: bool| {
        let settings = format!("anchors=left; tensile_strength={}; stand={stand}", ROOT_STRESS / 10.0);
        beam(Cells::Voronoi(50), &settings).set("", "frames=0..24")
    };
    let job = weak(true);
    let frames = job.frames();
    assert!(job.has_note("strengthened") && job.births().is_empty());
    assert_eq!(furthest_move(&frames[1], &frames[24]), 0.0);
    assert_near(span(frames[24].iter().filter_map(|actor| actor.stress).map(f64::from)).1, 0.5, 1e-3);
    assert!(!weak(false).births().is_empty() && !weak(false).has_note("strengthened"));
}

#[test]
fn parts_that_overlap_or_float_stand_with_the_rest_and_under_impulse_get_a_note() {
    let heap = cube([0.0, 0.5, 0.0], 1.0) + &cube([0.3, 1.3, 0.0], 0.8) + &cube([0.0, 2.4, 0.0], 0.5);
    let job = Job::obj(&heap).shatter("count=30").structure("").set("", "frames=0..24");
    assert!(job.births().is_empty() && job.first_break().is_none());
    assert!(job.set("bonds", "model=impulse").has_note("unanchored"));
}

#[test]
fn anchors_hold_the_faces_on_a_side_of_the_box_or_on_the_rim_of_a_pane() {
    let block = |anchors: &str| {
        Job::of("box size=2; position=0,1,0").shatter("count=40").structure(&format!("anchors={anchors}"))
    };
    let sides = [
        ("floor", DVec3::NEG_Y),
        ("left", DVec3::NEG_X),
        ("right", DVec3::X),
        ("front", DVec3::Z),
        ("back", DVec3::NEG_Z),
        ("top", DVec3::Y),
    ];
    for (side, outward) in sides {
        for point in non_empty(block(side).anchor_points()) {
            assert_near((point - DVec3::Y).dot(outward), 1.0, 1e-6);
        }
    }
    assert!(block("none").anchor_points().is_empty());

    let pane = Job::of("box size=2,2,0.01; position=0,1,0").shatter("count=100").structure("anchors=frame");
    let points = pane.anchor_points();
    assert!((20..60).contains(&points.len()), "{}", points.len());
    assert!(points.iter().all(|point| (point - DVec3::Y).abs().max_element() > 0.8));
}

#[test]
fn a_selection_wins_over_a_side_of_the_same_name() {
    let text = cube([0.0, 0.5, 0.0], 1.0).replacen("f -7 -5 -1 -3", "g left\nf -7 -5 -1 -3", 1);
    let job = Job::obj(&text).shatter("count=20").structure("anchors=left");
    for point in non_empty(job.anchor_points()) {
        assert_near(point.x, 0.5, 1e-6);
    }
}

#[test]
fn anchors_that_hold_nothing_and_a_strength_of_zero_get_notes() {
    let job = beam(Cells::Voronoi(20), "").set("", "frames=0..6");
    assert!(job.has_note("no_anchors"), "{:?}", job.report().notes);
    assert!(job.set("bonds", "anchors=left; tensile_strength=0").has_note("no_strength"));
}

#[test]
fn render_colours_pieces_by_their_stress_and_draws_bonds() {
    let picture = |settings: &str| {
        let job = beam(Cells::Blocks([20, 1, 1]), "anchors=left; stand=false; tensile_strength=3e6");
        let view = "path=a.png; frame=1; size=800x400; camera=front; ground=false; background=transparent";
        let job = job.set("", "frames=0..1").add("picture", "render", &format!("{view}; {settings}"));
        job.run().unwrap();
        image::open(job.path("a.png")).unwrap().into_rgba8()
    };
    let coloured = picture("color_by=stress");
    let covered = non_empty((0..800).filter(|&x| coloured[(x, 200)][3] == 255));
    let redness = |x: u32| i32::from(coloured[(x, 200)][0]) - i32::from(coloured[(x, 200)][2]);
    assert!(redness(covered[2]) > 50 && redness(covered[covered.len() - 3]) < 0);
    assert!(picture("bonds=true") != picture(""));
}

#[test]
fn a_floor_without_a_height_anchors_the_base_wherever_that_is() {
    for base in [-3.0, -0.5, 2.0] {
        let job = Job::of(&format!("box size=1; position=0,{},0", base + 0.5)).shatter("count=20");
        for point in non_empty(job.structure("").set("floor", "height=under").anchor_points()) {
            assert_near(point.y, base, 1e-6);
        }
    }
}
