//! Invariants on random, broken meshes: few points and random faces make every kind of fault at once.

use flinders_geom::pieces::{By, Pieces};
use flinders_mesh::Mesh;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::job::*;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// An OBJ whose faces repeat, flip, collapse, pinch and pass through each other.
pub fn messy_obj() -> impl Strategy<Value = String> {
    let points = prop::collection::vec([0..4u8, 0..4u8, 0..3u8], 8);
    let faces = prop::collection::vec(
        prop_oneof![4 => prop::collection::vec(1..=8u8, 3), 1 => prop::collection::vec(1..=8u8, 4..7)],
        1..24,
    );
    (points, faces).prop_map(|(points, faces)| {
        let points = points.iter().map(|[x, y, z]| format!("v {x} {y} {z}\nvt {x} {z}\n"));
        let faces = faces
            .iter()
            .map(|face| format!("f{}\n", face.iter().map(|at| format!(" {at}/{at}")).collect::<String>()));
        points.chain(faces).collect()
    })
}

/// Whether any face of an OBJ has an area. If none has, there may be nothing to break.
pub fn has_area(model: &str) -> bool {
    area(&Job::obj(model).mesh()) > 0.0
}

pub fn pattern() -> impl Strategy<Value = String> {
    let count =
        (1..40u32, any::<bool>()).prop_map(|(count, clean)| format!("count={count}; clean_edges={clean}"));
    let kind = prop_oneof![3 => count, 1 => "type=(faces|smooth|pieces)"];
    (kind, any::<bool>(), 0..9u32)
        .prop_map(|(kind, polygons, seed)| format!("{kind}; visible_edges_only={polygons}; seed={seed}"))
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn sheets_put_back_are_the_source(model in messy_obj(), pattern in pattern()) {
        let job = Job::obj(&model).fragment(&pattern).set("", "frame=0");
        let (source, sheets) = (job.mesh_of("shape").0, Mesh::merge(&job.fragments()));
        prop_assume!(area(&source) > 0.0);
        prop_assert!((area(&sheets) - area(&source)).abs() < 1e-9, "{} of {}", area(&sheets), area(&source));
        prop_assert!(sheets.face_count() >= source.topology.triangle_count());
    }

    #[test]
    fn thick_fragments_and_what_remains_are_closed_also_in_a_file(model in messy_obj(), pattern in pattern(), segments in 1..3u32) {
        let job = Job::obj(&model).fragment(&format!("{pattern}; thickness=5%; segments={segments}; threshold=0.6; speed=0")).set("", "frame=0");
        let fragments = job.fragments();
        let objects = parts(&job.round_trip("still.glb"));
        if has_area(&model) {
            prop_assert!(!fragments.is_empty() && !objects.is_empty());
        }
        for fragment in fragments {
            prop_assert!(is_closed(&fragment) && volume(&fragment) > 0.0);
        }
        for (name, object) in objects {
            prop_assert!(is_closed(&object), "{name}");
        }
    }

    #[test]
    fn no_format_loses_a_face(model in messy_obj()) {
        let job = Job::obj(&model).separate("explode=1m");
        let source = job.mesh();
        for name in ["out.glb", "out.obj", "out.ply", "out.stl", "out.usdc"] {
            let read = job.round_trip(name);
            prop_assert_eq!(read.topology.triangle_count(), source.topology.triangle_count());
            prop_assert!(read.bounds().min.abs_diff_eq(source.bounds().min, 1e-5));
        }
        prop_assert_eq!(Pieces::find(&job.import("out.obj").mesh, By::Connected, &Default::default()).unwrap().len(), Pieces::find(&source, By::Connected, &Default::default()).unwrap().len());
    }
}
