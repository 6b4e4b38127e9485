//! The mesh nodes that Separate Pieces is used with.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use flinders_graph::Runner;
use flinders_job::testing::assert_cancellable;
use flinders_mesh::{Mesh, names};

use crate::job::*;

fn assert_normals_face_outward(mesh: &Mesh) {
    let normals = corners(mesh, names::NORMAL);
    assert!(!normals.is_empty());
    assert!(normals.iter().all(|(normal, _, face)| normal.truncate().dot(mesh.face_normal(*face)) > 0.9));
}

#[test]
fn primitives_are_closed_and_have_their_volumes_normals_and_uvs() {
    for (shape, faces, expected) in [
        ("box size=1,2,3; segments=3", 54, 6.0),
        ("sphere radius=2; segments=96; rings=48", 96 * 48, 4.0 / 3.0 * PI * 8.0),
        ("cylinder height=3; segments=96; rings=2", 96 * 4, PI * 0.25 * 3.0),
        ("torus segments=96; sides=96", 96 * 96, 2.0 * PI * PI * 0.5 * 0.15 * 0.15),
    ] {
        let mesh = Job::of(shape).mesh();
        assert!(is_closed(&mesh) && mesh.face_count() == faces, "{shape}");
        assert_near(volume(&mesh), expected, 3e-3 * expected);
        assert_normals_face_outward(&mesh);
        assert!(
            corners(&mesh, "uv").iter().all(|(uv, ..)| uv.min_element() >= 0.0 && uv.max_element() <= 1.0)
        );
    }
    let grid = Job::of("grid width=2; depth=3; columns=4; rows=5; position=0,1,0").mesh();
    assert_eq!((grid.face_count(), grid.positions.len()), (20, 30));
    assert_near(area(&grid), 6.0, 1e-12);
    assert_at(grid.bounds().min, [-1.0, 1.0, -1.5]);
    assert!(!is_closed(&Job::of("cylinder caps=false").mesh()));
}

#[test]
fn merge_unites_attributes_selections_and_materials() {
    let job = Job::obj(&format!("g top\n{}", cube([5.0, 0.0, 0.0], 1.0))).add("b", "box", "").add(
        "top",
        "selection",
        "name=top; expression=normal.y > 0.5",
    );
    let mesh = job.add("red", "material", "color=red").add("all", "merge", "inputs=shape,red").mesh();
    assert_eq!((mesh.positions.len(), selected(&mesh, "top").face_count()), (16, 7));
    assert_eq!(**mesh.labels(names::MATERIAL).unwrap(), [[-1; 6], [0; 6]].concat());
    // The cube from the file has no normals, so its corners get zeros.
    let normals = corners(&mesh, names::NORMAL);
    assert_eq!(normals.len(), 48);
    assert!(normals.iter().all(|(normal, _, face)| normal.length() == f64::from(*face >= 6)));
}

#[test]
fn transform_turns_and_scales_about_its_pivot() {
    let moved =
        |settings: &str| Job::of("box size=2,4,6; position=10,0,0").add("move", "transform", settings).mesh();
    assert_at(moved("rotate=0,0,90").bounds().centre(), [0.0, 10.0, 0.0]);
    assert_at(moved("rotate=90,90,0; pivot=centre").bounds().extent(), [4.0, 6.0, 2.0]);
    assert_at(moved("scale=2; pivot=base").bounds().min, [8.0, -2.0, -6.0]);
    assert_at(moved("scale=2; pivot=11,0,0; translate=0,0,1").bounds().max, [11.0, 4.0, 7.0]);
    assert_at(moved("pivot=base; move_to_origin=true").bounds().min, [-1.0, 0.0, -3.0]);
    let mirrored = moved("scale=-1,2,1; rotate=10,20,30");
    assert_near(volume(&mirrored), 96.0, 1e-9);
    assert_normals_face_outward(&mirrored);
}

#[test]
fn transform_sets_the_pivot_that_export_writes() {
    let job = Job::of("box position=3,2,0").add("move", "transform", "pivot=base");
    job.export("box.gltf", "");
    assert_says(&job.text("box.gltf"), &[r#""translation":[3.0,1.5,0.0]"#]);
    assert_at(job.import("box.gltf").mesh.bounds().centre(), [3.0, 2.0, 0.0]);
}

#[test]
fn apply_to_takes_a_name_a_list_or_a_pattern() {
    let boxes = || {
        Job::of("box")
            .add("b", "box", "position=2,0,0")
            .add("c", "box", "position=4,0,0")
            .add("all", "merge", "inputs=shape,b,c")
            .separate("")
    };
    let lifted = boxes()
        .add("lift", "transform", "apply_to=piece_1; translate=0,1,0; rotate=0,0,90; pivot=centre")
        .mesh();
    assert_at(selected(&lifted, "piece_0").bounds().centre(), [0.0, 0.0, 0.0]);
    assert_at(selected(&lifted, "piece_1").bounds().centre(), [2.0, 1.0, 0.0]);
    assert_at(selected(&lifted, "piece_2").bounds().centre(), [4.0, 0.0, 0.0]);
    assert_normals_face_outward(&lifted);
    for (apply_to, left) in [("piece_0, piece_2", 6), ("piece_*", 0), ("", 0)] {
        assert_eq!(boxes().add("less", "delete", &format!("apply_to={apply_to}")).mesh().face_count(), left);
    }
    assert_says(
        &boxes().add("less", "delete", "apply_to=peice_1").error(),
        &["no selection `peice_1`", "did you mean `piece_1`"],
    );
}

#[test]
fn selection_sees_parts_areas_and_units() {
    let kit = format!("o Lid\n{}o Pin\n{}", cube([0.0; 3], 1.0), cube([3.0, 0.0, 0.0], 0.005));
    let chosen = |expression: &str| {
        Job::obj(&kit).separate("").add("some", "selection", &format!("expression={expression}"))
    };
    assert_at(selected(&chosen("part = \"Lid\"").mesh(), "selection").bounds().extent(), [1.0; 3]);
    assert_at(
        selected(&chosen("piece >= 1 and area < 1cm2").mesh(), "selection").bounds().extent(),
        [0.005; 3],
    );
    assert!(chosen("piece = 9").has_note("empty_selection"));
    assert_says(&chosen("area + 1").error(), &["gives an area, not true or false"]);
    assert_says(&chosen("peice = 1").error(), &["column 1", "did you mean `piece`"]);
}

#[test]
fn material_gives_a_colour_an_existing_material_or_a_colour_for_each_value() {
    let pair = || Job::obj(&(cube([0.0; 3], 1.0) + &cube([3.0, 0.0, 0.0], 1.0))).separate("");
    let painted = pair().add("red", "material", "apply_to=piece_1; name=paint; color=#ff0000; metal=1");
    let mesh = painted.mesh();
    assert_eq!((mesh.materials[0].color, mesh.materials[0].metal), ([1.0, 0.0, 0.0], 1.0));
    assert_eq!(**mesh.labels(names::MATERIAL).unwrap(), [[-1; 6], [0; 6]].concat());
    assert_eq!(
        **painted.add("all", "material", "name=paint").mesh().labels(names::MATERIAL).unwrap(),
        [0; 12]
    );
    let colors = corners(&pair().add("each", "material", "color_by=piece").mesh(), "color");
    let distinct: BTreeSet<_> = colors.iter().map(|(color, _, face)| (face / 6, color.to_string())).collect();
    assert_eq!(distinct.len(), 2);
    let (on_first_cube, ..) = colors[0];
    let (on_second_cube, ..) = colors[47];
    assert!(on_first_cube.distance(on_second_cube) > 0.3);
}

#[test]
fn weld_joins_points_within_its_distance_and_keeps_every_face() {
    let pair = || Job::of("box").add("b", "box", "position=1.001,0,0").add("all", "merge", "inputs=shape,b");
    for (distance, points) in [("0.5mm", 16), ("2mm", 12), ("9m", 1)] {
        let mesh = pair().add("weld", "weld", &format!("distance={distance}")).mesh();
        assert_eq!((mesh.positions.len(), mesh.face_count()), (points, 12));
    }
}

#[test]
fn auto_edge_finds_the_quads_of_a_triangulated_model() {
    for (shape, quads) in [("box segments=3", 54), ("torus", 32 * 16)] {
        let source = Job::of(shape);
        source.export("triangles.glb", "");
        let mesh =
            Job::reading("triangles.glb", source.bytes("triangles.glb")).add("quads", "auto_edge", "").mesh();
        assert!(
            mesh.topology.sizes().all(|size| size == 4) && mesh.face_count() == quads && is_closed(&mesh),
            "{shape}"
        );
        assert_near(area(&mesh), area(&source.mesh()), 1e-5);
    }
    let folded = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0.5\nf 1 2 3\nf 2 4 3\n";
    assert_eq!(Job::obj(folded).add("quads", "auto_edge", "").mesh().face_count(), 2);
}

#[test]
fn the_nodes_that_visit_every_face_can_be_cancelled() {
    // The grid is given ready made, so that the checks which are counted are the node's own.
    let grid = Job::of("grid columns=400; rows=400").mesh();
    for (kind, settings) in
        [("selection", "expression=area > 0"), ("material", "color_by=uv"), ("transform", "pivot=centre")]
    {
        let job = Job::of("grid").add("it", kind, settings);
        assert_cancellable(30, |context| {
            let mut runner = Runner { context: context.clone(), ..Runner::default() };
            runner.given.insert("shape".into(), (grid.clone(), Default::default()));
            runner.cook(&job.graph, "it")
        });
    }
}

#[test]
fn a_material_with_only_levels_keeps_each_faces_own_colour() {
    let job = Job::obj(&[cube([0.0; 3], 1.0), cube([3.0, 0.0, 0.0], 1.0)].concat())
        .separate("")
        .add("red", "material", "color=red")
        .add("blue", "material", "apply_to=piece_1; color=blue");
    let (before, after) = (job.mesh(), job.add("clear", "material", "opacity=40%").mesh());
    for face in non_empty(0..after.face_count()) {
        let [old, new] = [&before, &after]
            .map(|mesh| &mesh.materials[mesh.labels(names::MATERIAL).unwrap()[face] as usize]);
        assert_eq!((new.color, new.opacity), (old.color, 0.4));
    }
}
