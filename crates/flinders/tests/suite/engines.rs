//! What is written for game engines: colliders, piece data, one skinned mesh, textures of motion, compression.

use flinders_mesh::Mesh;
use glam::DVec3;
use serde_json::Value;

use crate::job::*;

fn document(job: &Job, name: &str) -> Value {
    serde_json::from_str(&job.text(name)).unwrap()
}

fn node<'a>(document: &'a Value, name: &str) -> &'a Value {
    document["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|node| node["name"] == name)
        .unwrap_or_else(|| panic!("no {name}"))
}

fn part(mesh: &Mesh, name: &str) -> Mesh {
    parts(mesh)
        .into_iter()
        .find(|part| part.0 == name)
        .unwrap_or_else(|| panic!("no {name} in {:?}", mesh.parts))
        .1
}

/// Reads `a.gltf` as if another program had written it, so that its colliders are not left out.
fn with_colliders(job: &Job) -> Mesh {
    let mut document = document(job, "a.gltf");
    document["asset"]["generator"] = "another".into();
    job.file("other.gltf", document.to_string());
    job.import("other.gltf").mesh
}

/// A cube of 1 m, cut at x = −0.25.
fn two_slabs() -> Job {
    Job::of("box").shatter_at([[-0.5, 0.0, 0.0], [0.0; 3]], "")
}

#[test]
fn colliders_are_named_for_the_engine_and_the_intact_model_is_kept() {
    let job = two_slabs();
    for (engine, name) in [("godot", "piece_0_0-convcolonly"), ("unreal", "UCX_piece_0_00")] {
        job.export("a.gltf", &format!("colliders=hull; engine={engine}"));
        let mesh = with_colliders(&job);
        assert_near(volume(&part(&mesh, name)), volume(&part(&mesh, "piece_0")), 1e-6);
        assert_at(part(&mesh, name).bounds().centre(), part(&mesh, "piece_0").bounds().centre());
        assert_near(area(&part(&mesh, "intact")), 6.0, 1e-6);
    }
    assert!(job.export("a.stl", "colliders=hull").notes.has("no_effect"));
}

#[test]
fn a_hull_has_few_points_parts_follow_a_hollow_and_the_pivot_is_the_centre_of_mass() {
    let job = Job::of("sphere");
    job.export("a.gltf", "colliders=hull; hull_points=20");
    let hull = part(&with_colliders(&job), "piece_0_0-convcolonly");
    assert!(is_closed(&hull) && hull.positions.len() <= 20 && volume(&hull) > 0.5 * volume(&job.mesh()));

    let job = Job::of("torus");
    let held = |kind: &str| {
        job.export("a.gltf", &format!("colliders={kind}"));
        let objects = parts(&with_colliders(&job));
        let colliders = non_empty(objects.iter().filter(|(name, _)| name.ends_with("convcolonly")));
        colliders.iter().map(|(_, mesh)| volume(mesh)).sum::<f64>()
    };
    assert!(held("parts") < 0.85 * held("hull"));

    let job = Job::obj("v 0 0 0\nv 4 0 0\nv 0 4 0\nv 0 0 4\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    job.export("a.gltf", "colliders=hull");
    let place: [f64; 3] =
        serde_json::from_value(node(&document(&job, "a.gltf"), "piece_0")["translation"].clone()).unwrap();
    assert_at(place.into(), DVec3::ONE);
}

#[test]
fn a_piece_carries_its_mass_its_neighbours_and_a_stable_random_number() {
    let job = two_slabs();
    let extras = |settings: &str| {
        job.export("a.gltf", settings);
        ["piece_0", "piece_1"].map(|name| node(&document(&job, "a.gltf"), name)["extras"].clone())
    };
    let [thin, thick] = extras("split=true");
    assert_near(thin["mass"].as_f64().unwrap(), 250.0, 1e-6);
    assert_near(thick["shared_areas"][0].as_f64().unwrap(), 1.0, 1e-6);
    assert!(thin["neighbours"][0] == 1 && thick["neighbours"][0] == 0 && thin["random"] != thick["random"]);
    assert_eq!(extras("colliders=hull")[0]["random"], thin["random"]);
    job.export("a.usda", "split=true");
    assert_says(
        &job.text("a.usda"),
        &["flinders:mass = ", "flinders:neighbours = [1]", "flinders:sharedAreas = [1.0]"],
    );
}

#[test]
fn a_fragment_carries_its_birth_and_its_parent() {
    let job = two_slabs().fragment("type=pieces; threshold=0s=1,1s=1,1s=0");
    job.export("a.gltf", "colliders=hull");
    let (document, births) = (document(&job, "a.gltf"), exactly(2, job.births()));
    for (birth, other) in births.iter().zip(births.iter().rev()) {
        let extras = &node(&document, &format!("fragment_{}", birth.id))["extras"];
        assert_near(extras["birth"].as_f64().unwrap(), 1.0, 0.05);
        assert_eq!(
            (extras["parent"].as_f64(), extras["mass"].as_f64()),
            (Some(birth.parent as f64), Some(birth.mass))
        );
        assert_eq!(extras["neighbours"][0], other.id);
    }
}

#[test]
fn a_skin_is_one_mesh_that_stands_where_the_nodes_stand() {
    let job = Job::of("sphere").fragment("count=12; speed=2; spin=200; threshold=0s=1,1s=0");
    let posed = |name: &str| job.read_with(name, "pose=2s");
    job.export("nodes.gltf", "");
    job.export("skin.gltf", "layout=skin");
    let skin = document(&job, "skin.gltf");
    assert_eq!(
        [&skin["meshes"], &skin["meshes"][0]["primitives"]].map(|list| list.as_array().unwrap().len()),
        [1, 1]
    );
    let (nodes, skin) = (posed("nodes.gltf"), posed("skin.gltf"));
    assert_near(volume(&skin), volume(&nodes), 1e-5);
    assert!(skin.bounds().size() > 4.0 && skin.bounds().max.abs_diff_eq(nodes.bounds().max, 1e-4));
}

#[test]
fn textures_of_motion_have_a_texel_for_each_fragment_in_each_frame_and_wrap() {
    let job = Job::of("sphere segments=100; rings=50")
        .fragment("type=faces; thickness=0; speed=1; threshold=0")
        .set("", "frames=0..2");
    job.export("a.glb", "layout=vat");
    let (about, last) = (document(&job, "a.vat.json"), job.frames().pop().unwrap());
    assert!(
        about["count"].as_u64().unwrap() > 8192 && about["width"] == 8192 && about["height"] == 6,
        "{about}"
    );
    let texels = exr::prelude::read_first_rgba_layer_from_file(
        job.path("a.positions.exr"),
        |size, _| vec![DVec3::ZERO; size.area()],
        |all, at, (x, y, z, _): (f32, f32, f32, f32)| {
            all[at.y() * 8192 + at.x()] = glam::vec3(x, y, z).into()
        },
    );
    let texels = texels.unwrap().layer_data.channel_data.pixels;
    let found = |place: DVec3| texels[4 * 8192..].iter().any(|texel| texel.abs_diff_eq(place, 1e-6));
    let fragments = non_empty(last.iter().filter(|actor| actor.kind == "fragment"));
    assert!(fragments.iter().step_by(500).all(|actor| found(actor.pose.position)));
    let mesh = job.import("a.glb").mesh;
    assert!(mesh.parts.len() == 1 && corners(&mesh, "uv1").iter().all(|uv| uv.0.y < 2.0 / 6.0));
    assert_says(&(job.text("a.vat.js") + &job.text("a.vat.gdshader")), &["loadVat", "shader_type spatial"]);
}

#[test]
fn a_compressed_file_is_smaller_and_holds_the_same() {
    let job = Job::of("sphere segments=64; rings=32");
    for job in [job, Job::of("torus").fragment("count=20; speed=1; spin=90")] {
        job.export("plain.gltf", "");
        job.export("small.gltf", "compress=true");
        let [plain, small] = ["plain.bin", "small.bin"].map(|name| job.bytes(name).len());
        assert!(4 * small < 3 * plain, "{small} of {plain}");
        let [plain, small] = ["plain.gltf", "small.gltf"].map(|name| job.read_with(name, "pose=2s"));
        assert!(plain.face_count() > 0);
        assert_eq!((plain.face_count(), plain.bounds().max), (small.face_count(), small.bounds().max));
        assert_near(volume(&small), volume(&plain), 1e-12);
    }
}
