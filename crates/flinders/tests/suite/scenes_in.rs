//! Reading FBX, USD and 3MF.

use std::io::Write;

use base64::Engine;
use flinders_mesh::{Slot, names};

use crate::files_in::resaved;
use crate::job::*;

pub const USDA: &str = include_str!("data/plates.usda");
pub const MODEL: &str = include_str!("data/wedges.model");

pub fn fbx() -> String {
    include_str!("data/plates.fbx").replace("PICTURE", &base64::prelude::BASE64_STANDARD.encode(png([9; 4])))
}

/// An archive of files that are not compressed, so that a changed byte reaches their parser.
pub fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in files {
        let options =
            zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        zip.start_file(*name, options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn threemf(model: &str) -> Job {
    Job::reading("a.3mf", zipped(&[("3D/3dmodel.model", model)]))
}

#[test]
fn fbx_units_axes_pivots_geometric_transforms_and_instances_are_applied() {
    let mesh = Job::reading("a.fbx", fbx()).mesh();
    let [(first, hinged), (second, mirrored)] = &parts(&mesh)[..] else { panic!("{:?}", mesh.parts) };
    assert_eq!([first, second], ["Hinged", "Rising"]);
    assert_at(hinged.bounds().min, [-1.005, 0.5, 0.0]);
    assert_at(hinged.bounds().max, [1.0, 0.5, 1.0]);
    assert_at(mirrored.bounds().min, [-1.0, 3.0, -2.005]);
    (0..4).for_each(|face| assert_at(mesh.face_normal(face), [0.0, 1.0, 0.0]));
    assert_eq!(mesh.materials[0].map(Slot::Color).unwrap().image.bytes, png([9; 4]));
}

#[test]
fn a_hidden_edge_of_fbx_does_not_crack_with_visible_edges_only() {
    let count = |settings: &str| Job::reading("a.fbx", fbx()).fragment(settings).births().len();
    assert_eq!([count("type=faces"), count("type=faces; visible_edges_only=true")], [4, 2]);
}

#[test]
fn the_animation_of_fbx_and_usd_gives_a_pose_and_moves_a_source() {
    for (name, text, start) in [("a.fbx", &fbx()[..], 3.0), ("a.usda", USDA, 1.0)] {
        assert_near(
            Job::reading(name, text).set("shape", "pose=1s").mesh().bounds().max.y,
            start + 2.0,
            1e-6,
        );
        let job = Job::reading(name, text).object("each=part");
        assert_near(job.path_of(1)[24].position.y - job.path_of(1)[0].position.y, 2.0, 1e-6);
        assert_eq!(job.path_of(0)[24].position, job.path_of(0)[0].position);
    }
    assert!(Job::obj(&cube([0.0; 3], 1.0)).set("shape", "pose=1s").has_note("no_effect"));
}

#[test]
fn usd_instances_subsets_primvars_and_preview_surfaces_are_read() {
    let job = Job::reading("a.usda", USDA);
    let mesh = job.mesh();
    assert_eq!((mesh.parts.len(), mesh.face_count()), (4, 2 + 2 + 6 + 6));
    assert_near(area(&mesh), 2.0 * (1.0 + 0.375) + 12.0, 1e-9);
    assert_at(parts(&mesh)[3].1.bounds().centre(), [10.0, 0.0, 0.0]);
    let labels = mesh.labels(names::MATERIAL).unwrap();
    let paint = &mesh.materials[labels[1] as usize];
    assert_eq!((labels[0], paint.color, paint.metal), (-1, [1.0, 0.25, 0.0], 0.75));
    assert_at(corners(&mesh, "uv")[4].0.truncate(), [1.0, 0.0, 0.0]);
    assert_says(&job.report().notes.as_slice()[0].text, &["1 hidden object"]);
}

#[test]
fn a_usd_layer_pulls_in_local_layers_only_and_a_missing_one_is_a_note() {
    let referring = |name: &str| {
        let job = Job::reading(
            "a.usda",
            format!("#usda 1.0\ndef Cube \"Own\" {{}}\ndef \"B\" (references = @{name}@</Plan>) {{}}\n"),
        );
        job.file("parts/b.usda", USDA);
        (job.mesh().face_count(), job.has_note("missing_layer"))
    };
    assert_eq!(referring("./parts/b.usda"), (8, false));
    assert_eq!(["absent.usda", "https://example.invalid/b.usda"].map(referring), [(6, true); 2]);
}

#[test]
fn the_components_units_materials_and_colours_of_3mf_are_read() {
    let mesh = threemf(MODEL).mesh();
    assert_eq!(
        (mesh.parts.len(), &mesh.parts[0][..], &mesh.materials[0].name[..]),
        (2, "Wedge", "Red & warm")
    );
    exactly(2, parts(&mesh)).iter().for_each(|part| assert_near(volume(&part.1), 0.25, 1e-12));
    assert_at(mesh.bounds().min, [-1.5, 5.0, -1.0]);
    assert_eq!(mesh.materials[0].color, [1.0, 0.0, 0.0]);
    let colors = corners(&mesh, "color");
    assert_at(colors[9].0.truncate(), [0.0, 1.0, 0.0]);
    assert_at(colors[10].0.truncate(), [0.0, 0.0, 1.0]);

    let root = r#"<model unit="centimeter"><build><item objectid="1" p:path="/3D/Objects/one.model"/></build></model>"#;
    let job = Job::reading("a.3mf", zipped(&[("3D/3dmodel.model", root), ("3D/Objects/one.model", MODEL)]));
    assert_near(volume(&job.mesh()), 0.25, 1e-12);
}

#[test]
fn usda_and_fbx_read_the_same_however_they_were_saved_or_named() {
    for text in [USDA, &fbx()] {
        let clean = Job::reading("a.txt", text).mesh();
        assert!(clean.face_count() > 0);
        for bytes in non_empty(resaved(text)) {
            let mesh = Job::reading("wrong name.OBJ", &bytes).mesh();
            assert_eq!((&mesh.positions, &mesh.parts), (&clean.positions, &clean.parts));
        }
    }
}

#[test]
fn a_zero_byte_does_not_end_an_fbx_text() {
    assert_eq!(Job::reading("a.fbx", fbx().replacen("moves.", "moves.\0", 1)).mesh().face_count(), 4);
}

#[test]
fn a_damaged_scene_gives_its_name_and_the_cause() {
    let (usda, fbx) = (|from, to| USDA.replace(from, to).into_bytes(), fbx());
    let model = |from, to| zipped(&[("3D/3dmodel.model", &MODEL.replace(from, to))]);
    let cases: [(&str, Vec<u8>, &str); 14] = [
        ("a.usda", usda("1, 4, 2]", "1, 9, 2]"), "Plate: an index of its points, 9, is out of range"),
        ("a.usda", usda("[4, 3]", "[4, 4]"), "do not add up"),
        ("a.usda", usda("3.5", "nan"), "NaN"),
        ("a.usda", usda("3.5", "3,5"), "not valid USD"),
        ("a.usda", USDA[..400].into(), "not valid USD"),
        ("a.fbx", fbx.replace("0,2,-4", "0,2,-9").into(), "index"),
        ("a.fbx", fbx[..700].into(), "not valid FBX"),
        ("a.3mf", model(r#"v3="1""#, r#"v3="4""#), "the index 4 is out of range"),
        ("a.3mf", model("150", "1,5"), "decimal comma"),
        ("a.3mf", model("150", "NaN"), "NaN"),
        (
            "a.3mf",
            model(r#"<component objectid="1"/>"#, r#"<component objectid="2"/>"#),
            "cycle of components",
        ),
        ("a.3mf", model("</model>", ""), "truncated"),
        ("a.3mf", model("", "")[..500].into(), "damaged or truncated"),
        ("a.zip", zipped(&[("a.obj", "v 0 0 0")]), "unpack it"),
    ];
    for (name, bytes, cause) in cases {
        assert_says(&Job::reading(name, bytes).error(), &[name, cause]);
    }
}
