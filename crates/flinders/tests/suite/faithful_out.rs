//! What is written reads back as it was: FBX, names, far places, and files that are already there.

use flinders_mesh::{Mesh, Slot, Wrap, names};
use glam::DVec3;

use crate::gltf::Gltf;
use crate::job::*;

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

#[track_caller]
fn assert_same_points(found: &Mesh, expected: &Mesh, tolerance: f64) {
    for (some, others) in [(found, expected), (expected, found)] {
        for point in non_empty(some.positions.iter()) {
            assert!(
                others.positions.iter().any(|own| own.distance(*point) < tolerance),
                "nothing is at {point}"
            );
        }
    }
}

#[test]
fn a_still_in_fbx_keeps_its_polygons_attributes_and_materials_in_any_space() {
    let job = Job::of("cylinder position=1,2,3");
    job.file("dot.png", png([200, 100, 50, 255]));
    let job = job.add("paint", "material", "color=white; color_image=dot.png; roughness=0.25; metal=0.5");
    let model = job.mesh();
    for settings in ["", "out_up=z; out_unit=in"] {
        job.export("a.fbx", settings);
        let read = job.import("a.fbx").mesh;
        assert_eq!(read.face_count(), model.face_count());
        assert_same_points(&read, &model, 1e-9);
        for name in [names::NORMAL, "uv"] {
            for (found, expected) in corners(&read, name).into_iter().zip(corners(&model, name)) {
                assert!(found.0.abs_diff_eq(expected.0, 1e-6), "{name}");
            }
        }
        let material = &read.materials[0];
        assert_eq!(material.map(Slot::Color).unwrap().image.bytes, png([200, 100, 50, 255]));
        assert_near(material.roughness, 0.25, 1e-6);
        assert_near(material.metal, 0.5, 1e-6);
    }
}

#[test]
fn fbx_in_motion_shows_each_frame_and_nothing_that_is_unborn_or_dead() {
    let job =
        Job::of("box").fragment("count=6; thickness=5cm; spin=700deg/s; threshold=0s=1,1s=0; life_span=0.5s");
    let stills = job.stills();
    for settings in ["", "out_up=z"] {
        job.export("a.fbx", settings);
        for frame in [0, 9, 20, 30] {
            let played = job.read_with("a.fbx", &format!("pose={frame}f"));
            let fragments = |parts: Vec<(String, Mesh)>| {
                Vec::from_iter(parts.into_iter().filter(|(name, _)| name.starts_with("fragment")))
            };
            let expected = fragments(stills[frame].clone());
            let found = fragments(parts(&played));
            // Until its birth, a fragment may stand in for its share of the model. The lowest is born at 0.6 s,
            // when those at the top are dead already, and is dead itself by frame 30.
            match frame {
                20 => assert!(found.len() == expected.len() && (1..6).contains(&found.len())),
                30 => assert_eq!((found.len(), expected.len()), (0, 0)),
                _ => {}
            }
            for (name, mesh) in &expected {
                assert_same_points(&found.iter().find(|(own, _)| own == name).unwrap().1, mesh, 2e-3);
            }
        }
    }
}

#[test]
fn colliders_in_fbx_are_named_for_unreal_unless_an_engine_is_given_and_usd_gets_rigid_bodies() {
    let job = Job::of("box").add("cells", "shatter", "count=3");
    job.export("a.fbx", "colliders=hull");
    assert!(
        ["UCX_piece_2_00", "shared_areas", "mass"].iter().all(|text| contains(&job.bytes("a.fbx"), text))
    );
    assert_eq!(job.import("a.fbx").mesh.parts.len(), 4);
    job.export("a.fbx", "colliders=hull; engine=godot");
    assert!(contains(&job.bytes("a.fbx"), "piece_2_0-convcolonly"));

    job.export("a.usda", "colliders=hull");
    let text = job.text("a.usda");
    let masses = text
        .lines()
        .filter_map(|line| line.strip_prefix("float physics:mass = "))
        .map(|mass| mass.parse::<f64>().unwrap());
    assert_near(exactly(3, masses).iter().sum(), 1000.0, 0.01);
    assert_eq!(text.matches("PhysicsRigidBodyAPI").count(), 3);
}

#[test]
fn alembic_is_written_but_not_read() {
    let job = Job::of("box");
    job.export("a.abc", "");
    assert_says(&Job::reading("a.abc", job.bytes("a.abc")).error(), &["does not read it"]);
}

#[test]
fn vertex_colours_show_through_a_usd_material_and_tiling_survives_3mf() {
    let job = Gltf::new().attribute("COLOR_0", "VEC3", &[1.0, 0.5, 0.0].repeat(3)).job().add(
        "paint",
        "material",
        "color=white",
    );
    let read = job.round_trip("a.usda");
    assert_at(
        corners(&read, "color")[0].0.truncate() * DVec3::from(read.materials[0].color),
        [1.0, 0.5, 0.0],
    );

    let job = Job::obj("mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    job.file("a.mtl", "newmtl m\nmap_Kd -clamp on C:\\maps\\a.png\n");
    job.file("a.png", png([9; 4]));
    assert_eq!(job.round_trip("a.3mf").materials[0].map(Slot::Color).unwrap().wrap, [Wrap::Clamp; 2]);
}

#[test]
fn keys_far_from_the_origin_do_not_snap() {
    let job = Job::obj(&cube([5.4e6, 0.5, 0.0], 1.0)).fragment("count=4; spin=90deg/s");
    let still = Mesh::merge(&Vec::from_iter(job.stills().swap_remove(13).into_iter().map(|(_, mesh)| mesh)));
    for (name, settings) in [("a.glb", ""), ("b.glb", "layout=skin"), ("a.fbx", "")] {
        job.export(name, settings);
        assert_same_points(&job.read_with(name, "pose=13f"), &still, 0.01);
    }
}

#[test]
fn one_frame_of_a_simulation_has_masses_and_neighbours() {
    let job = Job::of("box").add("cells", "shatter", "count=2").fragment("type=pieces").set("", "frame=0");
    job.export("a.gltf", "");
    let file: serde_json::Value = serde_json::from_str(&job.text("a.gltf")).unwrap();
    let extras = exactly(2, file["nodes"].as_array().unwrap().iter().map(|node| &node["extras"]));
    assert_near(extras.iter().map(|own| own["mass"].as_f64().unwrap()).sum(), 1000.0, 1e-6);
    assert!(extras.iter().all(|own| own["neighbours"].as_array().unwrap().len() == 1));
}

#[test]
fn odd_names_stay_text() {
    let job = Job::obj(&format!(
        "o a\u{ffff}b\ng left,top\n{}g other\n{}",
        cube([0.0; 3], 1.0),
        cube([3.0, 0.0, 0.0], 1.0)
    ));
    assert_eq!(job.round_trip("a.3mf").parts[0], "a b");
    assert_eq!(job.add("cut", "delete", "apply_to=left,top").mesh().bounds().min.x, 2.5);

    let cut = Job::of("box").add("cells", "shatter", "count=2; inside_id=2=wet").mesh();
    assert!(cut.materials.iter().any(|material| material.name == "2=wet"));

    let file = Gltf::new().attribute("_A.B", "SCALAR", &[1.0; 3]).attribute("_A/B", "SCALAR", &[2.0; 3]);
    let read = file.job().round_trip("a.ply");
    assert_eq!(["_A_B", "_A_B_"].map(|name| corners(&read, name)[0].0.x), [1.0, 2.0]);
}

#[test]
fn points_in_the_models_own_unit_and_axes_are_converted() {
    let job = Job::obj(&cube([0.0, 0.0, 50.0], 100.0)).set("shape", "unit=mm; up=z");
    let job = job.add("cells", "shatter", "pattern=points; points=0,0,10,0,0,30");
    assert!(job.has_note("points_converted"));
    assert_near(
        volume(&selected(&job.mesh(), "piece_0")).min(volume(&selected(&job.mesh(), "piece_1"))),
        2e-4,
        1e-12,
    );
}

#[test]
fn a_fast_spin_is_not_slowed_by_rigid_bodies() {
    let job = Job::of("box")
        .object("spin=0,9000deg/s,0")
        .add("collide", "shape_collision", "particle=it")
        .set("", "fps=120; frames=0..12");
    let path = job.path_of(0);
    assert_near(path[12].turn_since(&path[11]).y.to_degrees(), 75.0, 5.0);
}

#[test]
fn the_files_of_an_earlier_larger_run_are_pointed_out() {
    let job = Job::of("box").add("cells", "shatter", "count=4");
    for name in ["p{piece}.obj", "{piece}/p.stl"] {
        assert!(!job.export(name, "").notes.has("earlier_files"));
    }
    let job = job.set("cells", "count=2");
    for name in ["p{piece}.obj", "{piece}/p.stl"] {
        assert!(
            job.export(name, "")
                .notes
                .as_slice()
                .iter()
                .any(|note| note.text.contains("2 files of an earlier run"))
        );
    }
    let job = job.fragment("type=pieces").set("", "frames=0..3");
    job.export("f.##.ply", "");
    assert!(job.set("", "frames=0..2").export("f.##.ply", "").notes.has("earlier_files"));
}

#[cfg(unix)]
#[test]
fn overwriting_keeps_a_files_permissions_and_refuses_one_that_is_read_only() {
    use std::fs::{Permissions, metadata, set_permissions};
    use std::os::unix::fs::PermissionsExt;
    let job = Job::of("box").add("out", "export", "path=a.glb");
    job.file("a.glb", "old");
    set_permissions(job.path("a.glb"), Permissions::from_mode(0o640)).unwrap();
    job.run().unwrap();
    assert_eq!(metadata(job.path("a.glb")).unwrap().permissions().mode() & 0o777, 0o640);
    job.file("a.glb", "old");
    set_permissions(job.path("a.glb"), Permissions::from_mode(0o440)).unwrap();
    assert_says(&job.run().unwrap_err().to_string(), &["read-only"]);
    assert_eq!(job.text("a.glb"), "old");
}
