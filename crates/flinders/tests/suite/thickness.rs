//! Fragment: thickness, materials, and what stays behind.

use flinders_geom::measure::face_area;
use flinders_mesh::{Mesh, names};
use glam::Vec4Swizzles;

use crate::job::*;

fn solids(job: &Job) -> Vec<Mesh> {
    let fragments = non_empty(job.fragments());
    assert!(fragments.iter().all(|fragment| is_closed(fragment) && volume(fragment) > 0.0));
    fragments
}

fn total_volume(job: &Job) -> f64 {
    solids(job).iter().map(volume).sum()
}

#[test]
fn at_no_thickness_fragments_are_sheets() {
    let job = Job::of("box").fragment("count=10");
    assert!(
        exactly(10, job.fragments()).iter().all(|sheet| !is_closed(sheet))
            && exactly(10, job.births()).iter().all(|birth| birth.volume == 0.0)
    );
}

#[test]
fn the_fragments_of_a_box_fill_its_shell_exactly() {
    for settings in ["count=60", "count=60; clean_edges=true; segments=3", "type=faces"] {
        let job = Job::of("box").fragment(&format!("thickness=10cm; {settings}"));
        assert_near(total_volume(&job), 1.0 - 0.8f64.powi(3), 1e-9);
        let back = selected(&Mesh::merge(&job.fragments()), "back");
        for at in non_empty(back.positions.iter()) {
            assert_near(at.abs().max_element(), 0.4, 1e-9);
        }
    }
}

#[test]
fn the_depth_is_even_across_creases_that_are_finer_than_it() {
    let job = Job::of("box segments=40").fragment("thickness=6cm; count=30");
    assert_near(total_volume(&job), 1.0 - 0.88f64.powi(3), 0.005);
    let back = selected(&Mesh::merge(&job.fragments()), "back");
    back.positions.iter().for_each(|at| assert_near(at.abs().max_element(), 0.44, 0.012));
    // A fold would add to the area.
    assert_near(area(&back), 6.0 * 0.88 * 0.88, 0.15);
}

#[test]
fn a_percentage_is_of_the_diagonal_and_the_least_depth_a_ten_thousandth() {
    let sheet = |thickness: &str| {
        Job::of("grid width=3; depth=4").fragment(&format!("count=5; thickness={thickness}"))
    };
    assert_near(total_volume(&sheet("2%")), 12.0 * 0.1, 1e-9);
    assert_near(total_volume(&sheet("1um")), 12.0 * 5e-4, 1e-9);
}

#[test]
fn the_depth_is_held_back_in_a_thin_wall_and_a_tight_curve() {
    for (shape, full) in
        [("box size=1,1,0.02", 0.02), ("torus tube_radius=3cm", 0.0086), ("sphere radius=5cm", 0.000515)]
    {
        let job = Job::of(shape).fragment("count=20; thickness=20cm; clean_edges=true");
        let (source, share) = (job.mesh_of("shape").0.bounds(), total_volume(&job) / full);
        assert!((0.85..1.01).contains(&share), "{shape}: {share}");
        assert!(
            job.fragments()
                .iter()
                .all(|fragment| source.size() + 1e-9 >= source.union(fragment.bounds()).size())
        );
    }
    let hollow =
        Job::obj(&(cube([0.0; 3], 1.0) + &cube([0.0; 3], -0.9))).fragment("count=20; thickness=20cm");
    assert!((0.9..1.0).contains(&(total_volume(&hollow) / (1.0 - 0.9f64.powi(3)))));
}

#[test]
fn bricks_that_touch_keep_their_full_depth() {
    let job =
        Job::obj(&(cube([0.0; 3], 1.0) + &cube([1.0, 0.0, 0.0], 1.0))).fragment("count=20; thickness=10cm");
    assert_near(total_volume(&job), 2.0 * (1.0 - 0.8f64.powi(3)), 1e-9);
}

#[test]
fn flipped_faces_are_turned_and_a_two_sided_sheet_counts_once() {
    let flipped = cube([0.0; 3], 1.0).replace("f -8 -6 -5 -7", "f -7 -5 -6 -8");
    for (model, repair) in
        [(flipped, "2 flipped triangles turned"), (cube([0.0; 3], -1.0), "12 flipped triangles turned")]
    {
        let job = Job::obj(&model).fragment("count=9; thickness=10cm");
        assert_near(total_volume(&job), 1.0 - 0.8f64.powi(3), 1e-9);
        assert_says(&job.report().notes.as_slice()[0].text, &[repair]);
    }
    let card = Job::obj("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\nf 2 1 4 3\n")
        .fragment("count=4; thickness=10cm");
    assert_near(total_volume(&card), 0.1, 1e-9);
    assert_says(&card.report().notes.as_slice()[0].text, &["2 triangles lying on another counted once"]);
    assert_near(area(&Mesh::merge(&card.set("break", "thickness=0").fragments())), 2.0, 1e-9);
}

#[test]
fn a_stray_fin_joins_the_fragment_that_it_stands_on() {
    let job = Job::obj(&(cube([0.0; 3], 1.0) + "v 0 -0.502 -0.502\nf 1 2 9\n"))
        .fragment("count=10; thickness=10cm");
    assert_eq!(solids(&job).len(), 10);
    assert!(Mesh::merge(&job.fragments()).bounds().reach() < 0.503);
}

#[test]
fn backs_are_smooth_and_reversed_and_walls_flat_at_the_outsides_texel_density() {
    let ball = Mesh::merge(&Job::of("sphere").fragment("count=12; thickness=5cm").fragments());
    let (back, walls) = (selected(&ball, "back"), selected(&ball, "edge"));
    assert!(corners(&back, "normal").iter().all(|(normal, at, _)| normal.xyz().dot(at.normalize()) < -0.999));
    corners(&walls, "normal")
        .iter()
        .for_each(|(normal, _, face)| assert_at(normal.xyz(), walls.face_normal(*face)));

    // The sheet is 2 m square and shows its texture once: a quarter of it for each square metre.
    let rows = |segments: u32| {
        let job = Job::of("grid width=2; depth=2")
            .fragment(&format!("count=12; thickness=5cm; segments={segments}"));
        selected(&Mesh::merge(&job.fragments()), "edge")
    };
    let walls = rows(3);
    assert_eq!(walls.face_count(), 3 * rows(1).face_count());
    for (face, quad) in corners(&walls, "uv").chunks(4).enumerate() {
        let uv_area = (quad[2].0 - quad[0].0).xy().perp_dot((quad[3].0 - quad[1].0).xy()).abs() / 2.0;
        assert_near(uv_area / face_area(&walls, face), 0.25, 1e-3);
    }
}

#[test]
fn walls_have_uvs_of_some_area_even_on_a_palette_texture() {
    let job =
        Job::obj("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.3 0.3\nf 1/1 2/1 3/1\n").fragment("count=3; thickness=5cm");
    for quad in corners(&selected(&Mesh::merge(&job.fragments()), "edge"), "uv").chunks(4) {
        assert!((quad[2].0 - quad[0].0).xy().perp_dot((quad[3].0 - quad[1].0).xy()) != 0.0);
        assert!(quad.iter().all(|(uv, ..)| uv.xy().distance([0.3, 0.7].into()) < 1e-3));
    }
}

#[test]
fn size_dependence_thins_by_the_root_of_the_area() {
    let births =
        exactly(15, Job::of("grid").fragment("count=15; thickness=10cm; size_dependence=true").births());
    let largest = births.iter().map(|birth| birth.area).fold(0.0, f64::max);
    births
        .iter()
        .for_each(|birth| assert_near(birth.volume / birth.area, 0.1 * (birth.area / largest).sqrt(), 1e-9));
}

#[test]
fn a_closed_fragment_is_left_as_it_is_unless_asked() {
    let whole = |settings: &str| {
        Job::of("box").fragment(&format!("type=pieces; thickness=10cm; {settings}")).births()[0].clone()
    };
    assert_eq!((whole("").faces, whole("exclude_closed=false").faces), (12, 24));
    assert_near(whole("").volume, 1.0, 1e-12);
    assert_near(whole("exclude_closed=false").volume, 1.0 - 0.8f64.powi(3), 1e-9);
}

fn material_of(mesh: &Mesh, side: &str) -> String {
    let faces = selected(mesh, side);
    let labels = faces.labels(names::MATERIAL).unwrap();
    assert!(labels.iter().all(|label| *label == labels[0]));
    faces.materials[labels[0] as usize].name.clone()
}

#[test]
fn each_side_can_have_its_own_material() {
    let painted = || {
        Job::of("box").add("a", "material", "name=clay; color=brown").add(
            "b",
            "material",
            "name=glaze; color=blue",
        )
    };
    let sides = |job: &Job| ["outside", "edge", "back"].map(|side| material_of(&job.fragments()[0], side));
    assert_eq!(sides(&painted().fragment("thickness=2%")), ["glaze"; 3]);
    let job = painted().fragment("thickness=2%; outside_id=1; edge_id=7; backside_id=glaze");
    assert_eq!(
        (sides(&job), job.has_note("new_material")),
        (["clay", "material_7", "glaze"].map(String::from), true)
    );
}

#[test]
fn with_nothing_remaining_each_fragment_appears_at_its_birth() {
    let job =
        Job::of("box").fragment("count=20; threshold=0s=1,2s=0; remaining=none").set("", "frames=0..24");
    let (stills, births) = (job.stills(), non_empty(job.births()));
    assert_eq!((stills[0].len(), stills[24].len()), (0, births.len()));
    assert_eq!(job.frames()[24].iter().filter(|actor| actor.shown).count(), births.len());
}

#[test]
fn the_hollow_remainder_is_a_closed_shell_without_inner_walls() {
    let settings =
        "count=40; thickness=2cm; threshold=0s=1,1s=0; remaining_thickness=10cm; remaining_edge_id=rim";
    let job = Job::of("box").fragment(settings).set("", "frames=0..24");
    let (stills, levels) = (job.stills(), job.summary().levels.clone());
    assert_near(volume(&stills[0][0].1), 1.0 - 0.8f64.powi(3), 1e-9);
    assert_eq!(selected(&stills[0][0].1, "edge").face_count(), 0);
    for (still, level) in non_empty(stills.iter().zip(levels).filter(|(_, level)| *level > 0.0)) {
        let (name, shell) = &still[0];
        assert!(name == "remaining_0" && is_closed(shell));
        assert_near(area(&selected(shell, "outside")), 6.0 * level, 1e-9);
        let open_edges = flinders_geom::EdgeCounts::of(&selected(shell, "outside")).open;
        assert_eq!(selected(shell, "edge").face_count(), open_edges);
    }
    assert_eq!(material_of(&stills[12][0].1, "edge"), "rim");
    assert_eq!(stills[24].len(), 40);
    let rims = |job: Job| selected(&job.set("", "frame=12").stills()[0][0].1, "edge").face_count();
    assert_eq!(
        rims(job.set("break", "remaining_segments=2")),
        2 * selected(&stills[12][0].1, "edge").face_count()
    );
}
