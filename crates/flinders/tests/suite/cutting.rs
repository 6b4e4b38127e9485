//! Fragment: where it breaks.

use flinders_geom::measure::face_centre;
use flinders_geom::pieces::{By, Pieces};
use flinders_geom::weld::weld;
use flinders_mesh::Mesh;

use crate::job::*;

fn is_connected(mesh: &Mesh) -> bool {
    Pieces::find(mesh, By::Connected, &Default::default()).unwrap().len() == 1
}

#[test]
fn single_faces_are_triangles_or_with_visible_edges_polygons() {
    assert_eq!(Job::of("box").fragment("type=faces").births().len(), 12);
    assert_eq!(Job::of("box").fragment("type=0; visible_edges_only=true").births().len(), 6);
    let triangles = Job::of("sphere segments=4; rings=2").fragment("type=faces; visible_edges_only=true");
    assert_says(&triangles.report().notes.as_slice()[0].text, &["Auto Edge"]);
}

#[test]
fn with_visible_edges_only_no_quad_is_parted() {
    let fragments =
        Job::of("box segments=12").fragment("count=8; visible_edges_only=true; clean_edges=true").fragments();
    assert_eq!(fragments.len(), 8);
    fragments
        .iter()
        .map(|fragment| area(fragment) * 144.0)
        .for_each(|quads| assert_near(quads, quads.round(), 1e-9));
}

#[test]
fn smooth_patches_stop_at_creases_and_at_their_radius() {
    let patches =
        |settings: &str| Job::of("box segments=10").fragment(&format!("type=smooth; {settings}")).fragments();
    assert_eq!(patches("radius=200%").len(), 6);
    assert_eq!(patches("radius=200%; smoothing_angle=91").len(), 1);
    let (small, large) = (patches("radius=20cm"), non_empty(patches("radius=50cm")));
    assert!(small.len() > 2 * large.len());
    for patch in &small {
        let centres: Vec<_> = (0..patch.face_count()).map(|face| face_centre(patch, face)).collect();
        assert!(centres.iter().any(|first| centres.iter().all(|other| other.distance(*first) <= 0.2 + 1e-9)));
        assert!(is_connected(patch) && patch.bounds().extent().min_element() < 1e-12);
    }
}

#[test]
fn a_box_of_twelve_triangles_gives_five_hundred_chunks() {
    for clean_edges in [false, true] {
        let fragments = Job::of("box").fragment(&format!("count=500; clean_edges={clean_edges}")).fragments();
        assert_eq!(fragments.len(), 500);
        for fragment in &fragments {
            let (share, size) = (area(fragment) / (6.0 / 500.0), fragment.bounds().size());
            assert!(is_connected(fragment) && (0.2..3.0).contains(&share), "{share}");
            // A square's area is half its diagonal squared; a sliver's is next to nothing of it.
            assert!(area(fragment) > 0.12 * size * size);
        }
        // Closed again once welded, so there are no T-junctions.
        let together = weld(&Mesh::merge(&fragments), 0.0, |_| 0, &flinders_geom::Never).unwrap();
        assert!(is_closed(&together));
        assert_near(area(&together), 6.0, 1e-9);
        assert_near(volume(&together), 1.0, 1e-9);
    }
}

#[test]
fn the_count_is_shared_by_area_and_a_speck_is_one_more() {
    let model = [cube([0.0; 3], 1.0), cube([5.0, 0.0, 0.0], 2.0), cube([10.0, 0.0, 0.0], 0.01)];
    let births = Job::obj(&model.concat()).fragment("count=50").births();
    let near = |x: f64| births.iter().filter(|birth| (birth.centre.x - x).abs() < 2.0).count();
    assert_eq!([near(0.0), near(5.0), near(10.0)], [10, 40, 1]);
}

#[test]
fn pieces_follow_the_piece_attribute_or_else_connection() {
    let kit = format!(
        "o pair\n{}{}o one\n{}",
        cube([0.0; 3], 1.0),
        cube([3.0, 0.0, 0.0], 1.0),
        cube([6.0, 0.0, 0.0], 1.0)
    );
    assert_eq!(Job::obj(&kit).fragment("type=pieces").births().len(), 3);
    let by_part = Job::obj(&kit).separate("by=part").fragment("type=pieces").births();
    assert_eq!(by_part.iter().map(|birth| birth.area).collect::<Vec<_>>(), [12.0, 6.0]);
}

#[test]
fn outer_faces_keep_their_uvs_normals_and_colours() {
    // On this sheet each value is a linear function of the position.
    let ply = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\nproperty float s\n\
        property float t\nproperty float heat\nproperty float nx\nproperty float ny\nproperty float nz\nproperty float red\n\
        property float green\nproperty float blue\nelement face 1\nproperty list uchar int vertex_indices\nproperty int tag\nend_header\n\
        0 0 0 0 1 5 0 0 1 0 0 0\n2 0 0 1 1 7 0 0 1 1 0 0\n2 1 0 1 0 7 0 0 1 1 0 0\n0 1 0 0 0 5 0 0 1 0 0 0\n4 0 1 2 3 9\n";
    for settings in ["count=40", "count=40; clean_edges=true; thickness=5cm"] {
        let outside =
            selected(&Mesh::merge(&Job::reading("sheet.ply", ply).fragment(settings).fragments()), "outside");
        assert_near(area(&outside), 2.0, 1e-9);
        corners(&outside, "uv")
            .iter()
            .for_each(|(uv, at, _)| assert_at(uv.truncate(), [at.x / 2.0, at.y, 0.0]));
        corners(&outside, "heat").iter().for_each(|(heat, at, _)| assert_near(heat.x, 5.0 + at.x, 1e-5));
        corners(&outside, "color").iter().for_each(|(color, at, _)| assert_near(color.x, at.x / 2.0, 1e-6));
        corners(&outside, "normal")
            .iter()
            .for_each(|(normal, ..)| assert_at(normal.truncate(), [0.0, 0.0, 1.0]));
        assert!(corners(&outside, "tag").iter().all(|(tag, ..)| tag.x == 9.0));
    }
}

#[test]
fn the_seed_decides_the_pattern_and_two_sources_differ() {
    let areas = |job: &Job| non_empty(job.births().iter().map(|birth| birth.area));
    let seeded = |seed: u32| Job::of("sphere").fragment(&format!("count=20; seed={seed}"));
    assert_eq!(areas(&seeded(1)), areas(&seeded(1)));
    assert_ne!(areas(&seeded(1)), areas(&seeded(2)));
    let two_sources =
        exactly(40, areas(&seeded(1).add("twin", "object_to_particle", "mesh=shape; group=whole")));
    assert_ne!(two_sources[..20], two_sources[20..]);
    let other_rule =
        Job::of("sphere").fragment("on=false").add("other", "fragment", "particle=whole; count=20; seed=1");
    assert_ne!(areas(&other_rule), areas(&seeded(1)));
}

#[test]
fn changing_the_motion_does_not_cut_again() {
    let job = Job::of("sphere").fragment("thickness=2%");
    job.births();
    let made = job.runner.context.cache.made();
    let job = job.set("break", "speed=3; threshold=0s=1,1s=0");
    assert_eq!((job.births().len(), job.runner.context.cache.made()), (100, made));
}

#[test]
fn fragments_can_be_broken_again_but_not_in_the_tick_of_their_birth() {
    let job = Job::of("box").fragment("count=4; thickness=10cm").add(
        "again",
        "fragment",
        "particle=debris; group=chips; count=3",
    );
    let births = job.births();
    let (first, second) = births.split_at(4);
    assert!(
        second.len() == 12
            && second
                .iter()
                .all(|birth| birth.generation == 2 && birth.time > 0.0 && &*birth.group == "chips")
    );
    assert!(first.iter().all(|parent| second.iter().filter(|birth| birth.parent == parent.id).count() == 3));
}
