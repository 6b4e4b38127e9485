//! Tessellation, as a node and before Fragment's cut.

use flinders_mesh::{Mesh, names};

use crate::job::*;
use crate::watch::*;

fn tessellated(shape: &str, settings: &str) -> Mesh {
    Job::of(shape).add("finer", "tessellate", settings).mesh()
}

#[test]
fn each_method_gives_a_box_its_count_of_faces_and_leaves_it_a_closed_box() {
    for (settings, faces, corners) in [
        ("", 24, 4),
        ("tessellate_method=face_center", 24, 3),
        ("tessellate_on=triangles", 36, 4),
        ("tessellate_on=0; tessellate_method=1", 36, 3),
        ("iterations=3", 384, 4),
    ] {
        let mesh = tessellated("box", settings);
        assert!(
            mesh.face_count() == faces
                && mesh.topology.sizes().all(|size| size == corners)
                && is_closed(&mesh)
        );
        assert_near(volume(&mesh), 1.0, 1e-12);
        assert_near(area(&mesh), 6.0, 1e-12);
    }
}

#[test]
fn uvs_follow_the_new_points() {
    let mesh = tessellated("grid columns=1; rows=1", "iterations=2");
    for (uv, at, _) in corners(&mesh, &names::uv(0)) {
        assert_near(uv.x, at.x + 0.5, 1e-6);
        assert_near(uv.y, at.z + 0.5, 1e-6);
    }
}

#[test]
fn a_concave_polygon_is_divided_inside_itself() {
    let u_shape =
        "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\nf 1 2 3 4 5 6 7 8\n";
    let mesh = Job::obj(u_shape).add("finer", "tessellate", "").mesh();
    assert!((0..mesh.face_count()).all(|face| mesh.area_vector(face).z >= 0.0));
    assert_near(area(&mesh), 7.0, 1e-9);
}

#[test]
fn tension_moves_new_points_out_or_in_and_at_full_rounds_a_sphere() {
    for method in ["edge", "face_center"] {
        let volume_at = |tension: i32| {
            volume(&tessellated("box", &format!("tension={tension}; tessellate_method={method}")))
        };
        assert!(volume_at(-50) < 0.95 && volume_at(50) > 1.05 && volume_at(100) > volume_at(50));
        let radii = |tension| {
            span(
                tessellated(
                    "sphere segments=12; rings=8",
                    &format!("tension={tension}; tessellate_method={method}"),
                )
                .positions
                .iter()
                .map(|at| at.length()),
            )
        };
        assert!(radii(0).0 < 0.48 && radii(100).0 > 0.495 && radii(100).1 < 0.505, "{:?}", radii(100));
    }
}

#[test]
fn two_iterations_are_one_applied_twice() {
    for settings in
        ["tension=60", "tension=-30; tessellate_method=face_center", "tension=40; tessellate_on=triangles"]
    {
        let twice =
            Job::of("box").add("once", "tessellate", settings).add("twice", "tessellate", settings).mesh();
        assert!(twice.face_count() > 24);
        assert!(twice == tessellated("box", &format!("{settings}; iterations=2")));
    }
}

#[test]
fn fragment_cuts_the_tessellated_source_and_a_wire_counts_iterations_from_zero() {
    let job =
        Job::of("box").fragment("type=faces; visible_edges_only=true; tessellate=true").set("", "frame=0");
    assert_eq!(job.births().len(), 24);
    let job = job.set("break", "iterations=2");
    assert_eq!(job.births().len(), 96);
    assert_eq!(
        job.set("break", "iterations={from='two'}").add("two", "number", "value=2").births().len(),
        384
    );
}

#[test]
fn for_rendering_the_cut_and_the_motion_are_the_coarse_ones_and_only_a_draft_shows_them() {
    let coarse = Job::of("box")
        .fragment("count=10; thickness=5cm; spin=90; threshold=0s=1,1s=0")
        .set("", "frames=0..30");
    let (births, path, faces) =
        (exactly(10, coarse.births()), coarse.path_of(3), Mesh::merge(&coarse.fragments()).face_count());
    let mut job = coarse.set("break", "tessellate_when=rendering; tension=100");
    assert!(
        exactly(10, job.births())
            .iter()
            .zip(&births)
            .all(|(a, b)| (a.time, a.centre, a.velocity) == (b.time, b.centre, b.velocity))
    );
    assert_eq!(job.path_of(3), path);
    let (fragments, whole) = (job.fragments(), &job.stills()[0][0].1);
    assert!(fragments.iter().all(is_closed) && Mesh::merge(&fragments).face_count() >= 3 * faces);
    // They still fit each other, and the whole is as round as if it had been tessellated first.
    assert_near(fragments.iter().map(volume).sum(), volume(whole), 1e-6);
    assert_near(whole.bounds().max.x, tessellated("box", "tension=100").bounds().max.x, 0.01);
    // None of the tessellation's working data is left on it.
    assert!(non_empty(&whole.attributes).iter().all(|attribute| !attribute.is_scratch));
    job.runner.context.draft = true;
    assert_eq!(Mesh::merge(&job.fragments()).face_count(), faces);
}

#[test]
fn too_many_faces_are_refused_before_they_are_made() {
    let job = Job::of("grid columns=500; rows=500").add(
        "finer",
        "tessellate",
        "iterations=4; tessellate_on=triangles",
    );
    assert_says(&job.error(), &["324,000,000 faces", "--max-faces"]);
}
