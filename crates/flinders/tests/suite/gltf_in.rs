//! Reading glTF, and what passes from glTF to glTF.

use flinders_mesh::{Slot, names};
use serde_json::{Value, json};

use crate::gltf::Gltf;
use crate::job::*;

#[test]
fn transforms_are_applied_each_instance_is_a_part_and_a_mirror_keeps_the_facing() {
    let nodes = json!([{ "translation": [0, 0, 5], "children": [1, 2] }, { "name": "A", "mesh": 0 }, { "name": "B", "mesh": 0, "scale": [-2, 1, 1] }]);
    let mesh = Gltf::new().with("nodes", nodes).job().mesh();
    assert_eq!((&mesh.parts[..], mesh.positions.len()), (&["A".to_owned(), "B".to_owned()][..], 6));
    assert_at(mesh.bounds().min, [-2.0, 0.0, 5.0]);
    assert_at(mesh.area_vector(1), [0.0, 0.0, 1.0]);
}

#[test]
fn a_skin_and_morph_weights_give_the_pose_at_rest() {
    let mut gltf = Gltf::new().attribute("JOINTS_0", "VEC4", &[0.0; 12]).attribute(
        "WEIGHTS_0",
        "VEC4",
        &[1.0, 0.0, 0.0, 0.0].repeat(3),
    );
    let bind = gltf.accessor("MAT4", &glam::Mat4::from_translation([-1.0, 0.0, 0.0].into()).to_cols_array());
    gltf.primitive()["targets"] = json!([{ "POSITION": gltf.accessor("VEC3", &[0.0, 0.0, 2.0].repeat(3)) }]);
    let nodes = json!([{ "mesh": 0, "skin": 0, "weights": [0.5], "translation": [99, 0, 0] }, { "translation": [4, 0, 0] }]);
    let job = gltf
        .with("nodes", nodes)
        .with("skins", json!([{ "joints": [1], "inverseBindMatrices": bind }]))
        .with("cameras", json!([{}]))
        .job();
    assert_at(job.mesh().bounds().min, [3.0, 0.0, 1.0]);
    assert_says(&job.report().notes.as_slice()[0].text, &["morph targets", "1 skin", "1 camera"]);
}

#[test]
fn strips_fans_sparse_and_quantised_data_and_gpu_instances_are_read() {
    for (mode, square) in
        [(5, [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0]), (6, [0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0])]
    {
        let mut gltf = Gltf::new().attribute(
            "POSITION",
            "VEC3",
            &square.chunks(2).flat_map(|xy| [xy[0], xy[1], 0.0]).collect::<Vec<_>>(),
        );
        gltf.primitive()["mode"] = mode.into();
        let mesh = gltf.job().mesh();
        assert_at(mesh.area_vector(0) + mesh.area_vector(1), [0.0, 0.0, 1.0]);
    }
    let mut gltf = Gltf::new();
    let (places, changes) = (gltf.view(&[1, 2, 0, 0]), gltf.view(&[255, 0, 0, 0, 51, 0, 0, 0]));
    let sparse = json!({ "count": 2, "indices": { "bufferView": places, "componentType": 5121 }, "values": { "bufferView": changes } });
    gltf.json["accessors"][0] =
        json!({ "componentType": 5121, "normalized": true, "type": "VEC3", "count": 3, "sparse": sparse });
    let moves = gltf.accessor("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 7.0]);
    gltf.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": moves } } });
    let mesh = gltf.job().mesh();
    assert_eq!(mesh.parts.len(), 2);
    assert_at(mesh.bounds().max, [1.0, 0.2, 7.0]);
}

#[test]
fn attributes_materials_samplers_and_images_pass_through_whole() {
    let mut gltf = Gltf::new()
        .attribute("NORMAL", "VEC3", &[0.0, 0.6, 0.8].repeat(3))
        .attribute("TANGENT", "VEC4", &[1.0, 0.0, 0.0, -1.0].repeat(3))
        .attribute("TEXCOORD_0", "VEC2", &[0.0, 0.1, 0.2, 0.3, 0.4, 0.5])
        .attribute("TEXCOORD_1", "VEC2", &[0.9, 0.8, 0.7, 0.6, 0.5, 0.4])
        .attribute("COLOR_0", "VEC3", &[0.25, 0.5, 0.75].repeat(3))
        .attribute("_Heat", "SCALAR", &[1.5, 2.5, 3.5]);
    gltf.primitive()["material"] = 1.into();
    let material = |texture: usize| {
        let reference = json!({ "index": texture, "texCoord": 1, "extensions": { "KHR_texture_transform": { "offset": [0.5, 0] } } });
        json!({ "name": "coat", "extras": { "id": 7 }, "pbrMetallicRoughness": { "baseColorTexture": reference }, "extensions": { "KHR_materials_clearcoat": { "clearcoatTexture": { "index": texture } } } })
    };
    let images = json!([{ "bufferView": gltf.view(&png([1, 2, 3, 4])) }]);
    let gltf = gltf
        .with("materials", json!([{}, material(1)]))
        .with("textures", json!([{}, { "source": 0, "sampler": 0 }]));
    let job = gltf.with("samplers", json!([{ "magFilter": 9728 }])).with("images", images).job().add(
        "both",
        "merge",
        "inputs=shape,shape",
    );

    let (before, after) = (job.mesh(), job.round_trip("out.gltf"));
    for name in ["normal", "tangent", "uv", "uv1", "color", "_Heat"] {
        assert_eq!(corners(&after, name), corners(&before, name), "{name}");
    }
    let written: Value = serde_json::from_str(&job.text("out.gltf")).unwrap();
    assert_eq!(
        (&written["materials"], &written["samplers"]),
        (&json!([material(0)]), &json!([{ "magFilter": 9728 }]))
    );
    assert_eq!(written["extensionsUsed"], json!(["KHR_materials_clearcoat", "KHR_texture_transform"]));
    assert!(
        written["images"].as_array().unwrap().len() == 1
            && after.materials[0].map(Slot::Color).unwrap().image.bytes == png([1, 2, 3, 4])
    );
    // OBJ has one UV set and no transform, so it gets the UVs at which the texture is read.
    assert_at(corners(&job.round_trip("out.obj"), "uv")[0].0.truncate(), [1.4, 0.8, 0.0]);
}

#[test]
fn faces_of_different_pieces_are_never_welded() {
    let pair = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, -0.0];
    assert_eq!(Gltf::new().attribute("POSITION", "VEC3", &pair).job().mesh().positions.len(), 4);
    let mesh = Gltf::new()
        .attribute("POSITION", "VEC3", &pair)
        .attribute("_PIECE", "SCALAR", &[3.0, 3.0, 3.0, 5.0, 5.0, 5.0])
        .job()
        .mesh();
    assert_eq!((mesh.positions.len(), &mesh.labels(names::PIECE).unwrap()[..]), (6, &[3, 5][..]));
}

#[test]
fn a_damaged_or_oversized_document_is_refused_with_its_cause() {
    let with = |key: &str, value: Value| Gltf::new().with(key, value);
    let buffer = |uri: &str| with("buffers", json!([{ "uri": uri, "byteLength": 36 }]));
    let chain: Vec<Value> = (1..=1001).map(|next| json!({ "children": [next] })).chain([json!({})]).collect();
    let (mut wrong_index, mut huge) = (Gltf::new(), Gltf::new());
    wrong_index.primitive()["indices"] = wrong_index.accessor("SCALAR", &[0.0, 1.0, 3.0]).into();
    huge.json["accessors"][0]["count"] = 3_000_000.into();
    for (gltf, cause) in [
        (with("nodes", json!([{ "children": [1] }, { "children": [0] }])), "cycle of nodes"),
        (with("nodes", json!([{ "mesh": 4 }])), "mesh 4 is out of range"),
        (with("nodes", chain.into()), "--max-nesting"),
        (with("extensionsRequired", json!(["ACME_magic"])), "requires the extension ACME_magic"),
        (Gltf::new().attribute("POSITION", "VEC3", &[f32::NAN; 9]), "element 0 of accessor 1 is NaN"),
        (Gltf::new().attribute("NORMAL", "VEC3", &[1.0; 3]), "`NORMAL` has 1 values for 3 positions"),
        (wrong_index, "is the index 3, which is out of range"),
        (Gltf { json: huge.json.clone(), bytes: huge.bytes.clone() }, "more than the file could hold"),
        (huge.with("nodes", vec![json!({ "mesh": 0 }); 101].into()), "101,000,000 faces are over the limit"),
        (buffer("../outside.bin"), "outside the model's folder"),
        (buffer("https://example.invalid/a.bin"), "fetches none"),
        (buffer("data:application/octet-stream;base64,AAAA"), "truncated"),
    ] {
        assert_says(&gltf.job().error(), &["a.gltf", cause]);
    }
}

#[test]
fn an_image_over_the_limit_is_refused_until_the_limit_is_raised() {
    let mut gltf = Gltf::new();
    gltf.primitive()["material"] = 0.into();
    let images = json!([{ "bufferView": gltf.view(&flinders_io::images::png("", &image::GrayImage::new(32_769, 1).into()).bytes) }]);
    let mut job = gltf
        .with("materials", json!([{ "emissiveTexture": { "index": 0 } }]))
        .with("textures", json!([{ "source": 0 }]))
        .with("images", images)
        .job();
    assert_says(&job.error(), &["32,769 pixels", "--max-image-size"]);
    job.runner.context.limits.image_size = 40_000;
    assert!(job.mesh().materials[0].map(Slot::Emission).is_some());
}
