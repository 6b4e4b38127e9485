//! Shatter: closed pieces that add up, on the shapes that break other tools.

use flinders_geom::Groups;
use flinders_geom::measure::face_area;
use flinders_mesh::{Mesh, names};
use proptest::prelude::*;

use crate::job::*;
use crate::messy::{messy_obj, seeded};

impl Job {
    pub fn shatter(self, settings: &str) -> Self {
        self.add("shatter", "shatter", settings)
    }

    /// Shatters by sites, each as `x,y,z`.
    pub fn shatter_at(self, sites: impl IntoIterator<Item = [f64; 3]>, settings: &str) -> Self {
        self.file(
            "sites.csv",
            sites.into_iter().map(|[x, y, z]| format!("{x},{y},{z}\n")).collect::<String>(),
        );
        self.shatter(&format!("pattern=points; sites=sites.csv; {settings}"))
    }
}

/// The pieces of `mesh`. It asserts that there are some, and that each is closed, faces outward and has no face
/// without area.
pub fn solids(mesh: &Mesh) -> Vec<Mesh> {
    let (groups, numbers) = Groups::by_label(mesh.labels(names::PIECE).unwrap());
    assert!(!numbers.is_empty(), "there are no pieces");
    assert!(numbers.iter().copied().eq(0..numbers.len() as i32));
    let pieces: Vec<Mesh> = groups.iter().map(|faces| mesh.subset(faces.to_vec())).collect();
    for (number, piece) in pieces.iter().enumerate() {
        let least = (0..piece.face_count()).map(|face| face_area(piece, face)).fold(f64::INFINITY, f64::min);
        assert!(is_closed(piece), "piece {number} is open");
        assert!(volume(piece) > 0.0, "piece {number} has the volume {}", volume(piece));
        assert!(least > 1e-16 * area(piece), "piece {number} has a face with the area {least}");
    }
    pieces
}

/// The pieces of a job whose `shape` is closed. It asserts that together they have its volume and outer area.
#[track_caller]
pub fn adding_up(job: &Job) -> Vec<Mesh> {
    let (source, _) = job.mesh_of("shape");
    let broken = job.mesh();
    let pieces = solids(&broken);
    assert!(!job.has_note("self_intersecting"));
    assert_near(pieces.iter().map(volume).sum::<f64>() / volume(&source), 1.0, 1e-6);
    assert_near((area(&broken) - area(&selected(&broken, "inside"))) / area(&source), 1.0, 1e-6);
    pieces
}

/// The OBJ of unit cubes that are one solid. `rows` are seen from the front, with `#` for a cube.
fn blocks(rows: &[&str]) -> Job {
    let is_solid = |x: i32, y: i32| {
        rows.iter().rev().nth(y as usize).and_then(|row| row.chars().nth(x as usize)) == Some('#')
    };
    let mut text = String::new();
    for x in 0..rows[0].len() as i32 {
        for y in (0..rows.len() as i32).filter(|&y| is_solid(x, y)) {
            // A cube's text has its eight points, and then its faces towards −z, +z, −y, +y, −x and +x.
            let is_hidden = [
                false,
                false,
                is_solid(x, y - 1),
                is_solid(x, y + 1),
                is_solid(x - 1, y),
                is_solid(x + 1, y),
            ];
            for (index, line) in cube([x as f64 + 0.5, y as f64 + 0.5, 0.5], 1.0).lines().enumerate() {
                if index < 8 || !is_hidden[index - 8] {
                    text += line;
                    text += "\n";
                }
            }
        }
    }
    Job::obj(&text).set("shape", "weld=exact")
}

/// A cubic lattice with `side` sites along each axis, one unit apart and centred on the origin.
fn lattice(side: u32) -> Vec<[f64; 3]> {
    let coordinate = |step: u32| f64::from(step) - f64::from(side - 1) / 2.0;
    let site = |index: u32| [index % side, index / side % side, index / side / side].map(coordinate);
    (0..side.pow(3)).map(site).collect()
}

#[test]
fn a_regular_grid_cuts_a_cube_through_its_points_edges_and_faces() {
    for segments in [1, 4] {
        let cube = || Job::of(&format!("box size=4; segments={segments}"));
        let pieces = adding_up(&cube().shatter_at(lattice(4), ""));
        assert!(pieces.len() == 64 && pieces.iter().all(|piece| (volume(piece) - 1.0).abs() < 1e-9));
        // The outer sites' cells end on its faces.
        assert_eq!(adding_up(&cube().shatter_at(lattice(6), "")).len(), 64);
        // These meet in its centre and run through its edges and corners.
        let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
            .into_iter()
            .flat_map(|axis| [axis, axis.map(|lane: f64| -lane)]);
        let pyramids = adding_up(&cube().shatter_at(axes, ""));
        assert!(
            pyramids.len() == 6 && pyramids.iter().all(|piece| (volume(piece) - 64.0 / 6.0).abs() < 1e-9)
        );
    }
}

#[test]
fn a_cut_along_a_step_leaves_its_face_with_the_solid_behind_it() {
    let pieces = adding_up(&blocks(&["#..", "###"]).shatter_at([[0.5, 0.5, 0.5], [0.5, 1.5, 0.5]], ""));
    assert_eq!(
        pieces.iter().map(|piece| (volume(piece).round(), area(piece).round())).collect::<Vec<_>>(),
        [(3.0, 14.0), (1.0, 6.0)]
    );
}

#[test]
fn a_cut_through_a_plate_with_two_holes_has_both_holes() {
    let job = blocks(&["#####", "#.#.#", "#####"]).shatter_at([[2.0, 1.0, 0.0], [2.0, 1.0, 1.0]], "");
    assert_eq!(adding_up(&job).len(), 2);
    assert_near(area(&selected(&job.mesh(), "inside")), 2.0 * 13.0, 1e-9);
}

#[test]
fn a_cell_that_falls_into_two_lumps_gives_two_pieces() {
    let pieces =
        adding_up(&blocks(&["#.#", "#.#", "###"]).shatter_at([[1.5, 1.0, 0.5], [1.5, 2.0, 0.5]], ""));
    assert_eq!(
        pieces.iter().map(|piece| (2.0 * volume(piece)).round() / 2.0).collect::<Vec<_>>(),
        [4.0, 1.5, 1.5]
    );
}

#[test]
fn lumps_that_touch_along_an_edge_are_pieces_of_their_own() {
    // The cut runs along the floor of the notch.
    let notched = "v 0 0 0\nv 4 0 0\nv 4 2 0\nv 2 1 0\nv 0 2 0\nv 0 0 1\nv 4 0 1\nv 4 2 1\nv 2 1 1\nv 0 2 1\n\
        f 5 4 3 2 1\nf 6 7 8 9 10\nf 1 2 7 6\nf 2 3 8 7\nf 3 4 9 8\nf 4 5 10 9\nf 5 1 6 10\n";
    assert_eq!(adding_up(&Job::obj(notched).shatter_at([[2.0, 0.0, 0.5], [2.0, 2.0, 0.5]], "")).len(), 3);
}

#[test]
fn a_torus_is_cut_through_its_hole_and_at_random() {
    let halves = Job::of("torus").shatter_at([[0.0, -1.0, 0.0], [0.0, 1.0, 0.0]], "");
    assert_eq!(adding_up(&halves).len(), 2);
    assert!((100..115).contains(&adding_up(&Job::of("torus").shatter("")).len()));
}

#[test]
fn a_hollow_ball_keeps_its_cavity() {
    let hollow = || {
        let job = Job::of("sphere radius=1").add("inner", "sphere", "radius=0.5");
        job.export("inner.obj", "");
        let turned: String = job
            .text("inner.obj")
            .lines()
            .map(|line| match line.strip_prefix("f ") {
                Some(corners) => format!("f {}\n", corners.split(' ').rev().collect::<Vec<_>>().join(" ")),
                None => format!("{line}\n"),
            })
            .collect();
        job.file("inner.obj", turned);
        let job = job.add("cavity", "import", "path=inner.obj").add("both", "merge", "inputs=shape,cavity");
        job.export("ball.obj", "");
        Job::obj(&job.text("ball.obj"))
    };
    assert!(adding_up(&hollow().shatter("count=30")).len() >= 30);
    let pieces = adding_up(&hollow().shatter_at([[0.0; 3], [1.6, 0.0, 0.0]], ""));
    assert!(pieces.len() == 2 && volume(&pieces[0]) < 0.875 * 4.19);
}

#[test]
fn overlapping_boxes_are_each_cut_by_itself() {
    let pieces =
        adding_up(&Job::obj(&(cube([0.0; 3], 1.0) + &cube([0.4, 0.3, 0.2], 1.0))).shatter("count=20"));
    assert!((21..=40).contains(&pieces.len()));
}

#[test]
fn faces_without_area_leave_none() {
    // One edge has a point in its middle on one side only, and a flat triangle to close the gap. Another face is a line.
    let text = "v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\nv 1 0 0\nf 1 3 5\nf 5 3 2\nf 1 5 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\nf 1 1 4\n";
    for count in [1, 25] {
        let job = Job::obj(text).shatter(&format!("count={count}"));
        assert!(adding_up(&job).len() == count && job.has_note("surface_mended"));
    }
}

#[test]
fn an_open_sheet_gets_a_thickness_and_a_small_hole_a_cap() {
    let sheet = Job::of("grid width=3; depth=4").shatter("count=20");
    assert_near(solids(&sheet.mesh()).iter().map(volume).sum(), 12.0 * 0.1, 1e-6);
    let lidless = cube([0.0; 3], 2.0);
    let pot = Job::obj(&lidless[..lidless.rfind("f ").unwrap()]).shatter("count=20");
    assert_near(solids(&pot.mesh()).iter().map(volume).sum(), 8.0, 1e-6);
    let tube = Job::of("cylinder caps=false").shatter("thickness=1cm");
    assert_near(solids(&tube.mesh()).iter().map(volume).sum(), 0.031, 0.001);
    assert!(sheet.has_note("thickened") && pot.has_note("holes_capped") && tube.has_note("thickened"));
}

#[test]
fn flipped_and_repeated_faces_are_mended() {
    let job = Job::obj(&(cube([0.0; 3], 2.0).replace("f -8 -6 -5 -7", "f -7 -5 -6 -8") + "f 5 6 8 7\n"))
        .shatter("count=20");
    assert_near(solids(&job.mesh()).iter().map(volume).sum(), 8.0, 1e-6);
    assert_says(
        &job.report().notes.as_slice()[0].text,
        &["2 flipped triangles", "2 triangles lying on another"],
    );
}

#[test]
fn pieces_are_shattered_ten_times_over() {
    let mut all = Job::of("torus");
    let mut largest = Job::of("sphere");
    for round in 0..10 {
        all = all.add(&format!("round{round}"), "shatter", &format!("count=6; seed={round}"));
        largest = largest.add(&format!("cut{round}"), "shatter", "count=4");
        largest = largest.add(&format!("one{round}"), "separate_pieces", "output=some");
    }
    assert!(adding_up(&all).len() > 100);
    for round in 1..10 {
        let (before, _) = largest.mesh_of(&format!("one{}", round - 1));
        let (after, _) = largest.mesh_of(&format!("cut{round}"));
        assert_near(solids(&after).iter().map(volume).sum::<f64>() / volume(&before), 1.0, 1e-6);
    }
}

#[test]
fn a_tiny_model_and_a_far_one_are_closed_in_their_files_too() {
    for shape in ["sphere radius=0.3mm", "sphere position=10km,0,-10km"] {
        let job = Job::of(shape).shatter("");
        assert_eq!(adding_up(&job).len(), 100);
        for name in ["a.glb", "a.ply"] {
            job.export(name, "split=true");
            assert_eq!(solids(&job.import(name).mesh).len(), 100, "{shape} {name}");
        }
    }
}

#[test]
fn equal_sites_and_sites_outside_get_a_note_and_lose_nothing() {
    let twice = Job::of("box").shatter_at([[0.2, 0.0, 0.0], [-0.2, 0.0, 0.0], [0.2, 0.0, 0.0]], "");
    assert!(adding_up(&twice).len() == 2 && twice.has_note("equal_sites"));
    let outside = Job::of("box").shatter("pattern=points; points=[[5,0,0], [9,0,0], [1e9,0,0]]");
    assert!(adding_up(&outside).len() == 1 && outside.has_note("empty_cells"));
}

#[test]
fn what_can_not_be_done_says_why() {
    let error = |settings: &str| Job::of("box").shatter(settings).error();
    assert_says(&error("count=1000000000"), &["--max-particles"]);
    assert_says(&error("levels=10; level_share=100%; level_count=100"), &["--max-faces"]);
    assert_says(&error("count=1; levels=2; level_share=99.9%; level_count=1000000000"), &["--max-faces"]);
    assert_says(&error("pattern=points"), &["`sites`"]);
    assert_says(&error("gap=5m"), &["`gap`", "nothing is left"]);
    assert_says(&error("roughness=1%; roughness_scale=1um"), &["`roughness_scale`"]);
    assert_says(&error("pattern=wood; grain=0,0,0"), &["`grain`"]);
    assert_says(
        &Job::of("box").shatter("").graph.set("shatter", "count", "0").unwrap_err().to_string(),
        &["the least is 1"],
    );
    for (text, cause) in [
        ("0,0,0\n1,2\n", "line 2"),
        ("x,y,z\n1,nan,2\n", "`nan`"),
        ("x,y,z\n", "no sites"),
        ("0,5,1,5,2,5", "6 cells"),
    ] {
        let job = Job::of("box").shatter_at([], "");
        job.file("sites.csv", text);
        assert_says(&job.error(), &["sites.csv", cause]);
    }
    let line = Job::obj("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n").shatter("");
    assert!(line.mesh().face_count() == 1 && line.has_note("no_area"));
}

#[test]
fn a_sites_file_is_read_as_spreadsheets_write_it() {
    let texts = [
        "0.25,0,0\n-0.5,0,0",
        "\u{feff}X;Y;Z\r\n0,25;0;0\r\n\r\n-0,5;0;0\r\n;;\r\n",
        "id,z,y,x\n1,0,0,\"0.25\"\n2,0,0,-5E-1\n",
        "# sites\n.25 0 0\r-.5\t0\t0",
    ];
    for text in texts {
        let job = Job::of("box").shatter_at([], "");
        job.file("sites.csv", text);
        assert_near(adding_up(&job).iter().map(volume).fold(0.0, f64::max), 0.625, 1e-9);
    }
}

#[test]
fn a_spreadsheets_error_in_a_sites_file_is_no_comment() {
    for cell in ["#N/A", "#DIV/0!", "#NAME?"] {
        let job = Job::of("box").shatter_at([], "");
        job.file("sites.csv", format!("x,y,z\n0,0,0\n{cell},0,0\n"));
        assert_says(&job.error(), &["line 3", cell]);
    }
}

#[test]
fn a_cut_whose_outline_touches_itself_has_no_folds() {
    let sites = [[2.0, 2.0, 1.0], [1.0, -0.5, 1.0], [4.0, 0.0, 0.0], [2.5, 0.0, -0.5]];
    assert_eq!(adding_up(&blocks(&["#.##", "#..#", "##.#", "####"]).shatter_at(sites, "")).len(), 4);
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_mess_gives_closed_pieces(model in messy_obj(), count in 1..30u32, pattern in "uniform|bricks|glass|wood", rough in 0..2u32) {
        let job = Job::obj(&model).shatter(&format!("count={count}; pattern={pattern}; roughness={rough}%; roughness_scale=30%"));
        let mesh = job.mesh();
        prop_assume!(!job.has_note("no_area"));
        let (groups, _) = Groups::by_label(mesh.labels(names::PIECE).unwrap());
        prop_assert!(!groups.is_empty() && groups.iter().all(|faces| is_closed(&mesh.subset(faces.to_vec()))));
    }

    #[test]
    fn sites_on_a_lattice_cut_blocks_that_add_up(sites in prop::collection::vec([-1..9i32, -1..9i32, -1..3i32], 2..25)) {
        adding_up(&blocks(&["#.##", "#..#", "##.#", "####"]).shatter_at(sites.iter().map(|site| site.map(|lane| f64::from(lane) / 2.0)), ""));
    }
}
