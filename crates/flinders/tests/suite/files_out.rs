//! Writing meshes.

use flinders_io::images;
use flinders_mesh::{Slot, names};

use crate::job::*;

/// Those that hold UVs, normals and colours.
const RICH: [&str; 7] = ["out.glb", "out.gltf", "out.obj", "out.ply", "out.usda", "out.usdc", "out.usdz"];

fn pair() -> Job {
    Job::obj(&(cube([0.0; 3], 1.0) + &cube([4.0, 2.0, 0.0], 2.0))).separate("")
}

#[test]
fn formats_without_a_unit_lie_over_the_original() {
    let job = Job::obj(&cube([10.0, 20.0, 30.0], 2.0)).set("shape", "unit=mm; up=z");
    for name in ["out.glb", "out.gltf", "out.obj", "out.ply", "out.stl"] {
        assert_at(
            job.round_trip(name).bounds().centre(),
            if name.contains("gl") { [0.01, 0.03, -0.02] } else { [10.0, 20.0, 30.0] },
        );
        job.export(name, "out_unit=cm; out_up=y");
        assert_at(job.import(name).mesh.bounds().centre(), [1.0, 3.0, -2.0]);
    }
    let job = job.fragment("threshold=1");
    job.export("moving.glb", "out_unit=mm; out_up=z");
    assert_at(job.import("moving.glb").mesh.bounds().centre(), [10.0, 20.0, 30.0]);
}

#[test]
fn formats_with_a_unit_state_it_and_3mf_keeps_the_numbers_of_a_model_without_one() {
    let job = Job::obj(&cube([10.0, 20.0, 30.0], 2.0));
    assert_at(job.round_trip("out.3mf").bounds().centre(), [0.01, 0.03, -0.02]);
    let job = job.set("shape", "unit=cm");
    for (name, settings) in
        [("a.3mf", ""), ("a.3mf", "out_unit=in"), ("a.usd", ""), ("a.usda", "out_unit=mm; out_up=z")]
    {
        job.export(name, settings);
        assert_at(job.import(name).mesh.bounds().centre(), [0.1, 0.2, 0.3]);
    }
    assert_says(&job.text("a.usda"), &["metersPerUnit = 0.001", "upAxis = \"Z\""]);
}

#[test]
fn an_object_ten_kilometres_out_keeps_its_detail() {
    let job = Job::of("sphere position=10km,0,0");
    for name in RICH {
        let mesh = job.round_trip(name);
        assert!(!mesh.positions.is_empty(), "{name}");
        for position in mesh.positions.iter() {
            assert_near(position.distance([1e4, 0.0, 0.0].into()), 0.5, 1e-6);
        }
    }
    assert_says(
        &job.export("out.stl", "").notes.as_slice()[0].text,
        &["fine detail this far from the origin"],
    );
}

#[test]
fn uvs_normals_and_colours_survive_each_format_that_has_them() {
    let job = Job::of("sphere segments=5; rings=2").separate("").add("paint", "material", "color_by=piece");
    for name in RICH {
        for (attribute, tolerance) in [("uv", 1e-6), ("normal", 1e-6), ("color", 5e-3)] {
            let before = corners(&job.mesh(), attribute);
            let after = corners(&job.round_trip(name), attribute);
            assert!(!before.is_empty() && before.len() == after.len(), "{attribute} in {name}");
            for ((value, position, _), (read_value, read_position, _)) in before.into_iter().zip(after) {
                assert!(value.abs_diff_eq(read_value, tolerance), "{attribute} in {name}");
                assert!(position.abs_diff_eq(read_position, 1e-6), "{attribute} in {name}");
            }
        }
    }
}

#[test]
fn material_values_and_maps_carry_over_from_obj_to_gltf_to_usd_and_back() {
    let job = Job::obj("mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    let maps = [
        (Slot::Color, "Kd", 10),
        (Slot::Opacity, "d", 20),
        (Slot::Metal, "Pm", 30),
        (Slot::Roughness, "Pr", 40),
        (Slot::Emission, "Ke", 50),
        (Slot::Normal, "Bump", 60),
    ];
    for (_, key, level) in maps {
        job.file(&format!("{key}.png"), png([level; 4]));
    }
    // A grey image would be taken for heights. This blue is as bright as a grey of 60.
    job.file("Bump.png", png([50, 50, 189, 255]));
    job.file(
        "a.mtl",
        "newmtl m\nKd 0.5 0.25 1\nKe 0 1 0\nd 0.75\nPm 0.5\nPr 0.25\n".to_owned()
            + &maps.map(|(_, key, _)| format!("map_{key} {key}.png\n")).concat(),
    );
    job.export("b.glb", "");
    let job = job.add("again", "import", "path=b.glb");
    job.export("c.usdz", "");
    let material = job.add("last", "import", "path=c.usdz").round_trip("d.obj").materials[0].clone();
    assert_eq!(material.color, [0.5, 0.25, 1.0]);
    assert_eq!(material.emission, [0.0, 1.0, 0.0]);
    assert_eq!(material.opacity, 0.75);
    assert_eq!(material.metal, 0.5);
    assert_eq!(material.roughness, 0.25);
    for (slot, _, level) in maps {
        assert_eq!(images::grey(material.map(slot).unwrap()).unwrap()[(0, 0)][0], level, "{slot:?}");
    }
}

#[test]
fn what_a_format_cannot_hold_is_named_in_one_note() {
    let report = Job::of("box").add("paint", "material", "color=red").export("out.stl", "");
    let [note] = report.notes.as_slice() else { panic!("{report:?}") };
    assert_says(&note.text, &["STL can't hold", "normals", "UV set", "materials"]);
}

#[test]
fn piece_numbers_are_written_and_read_back() {
    let job = pair();
    for name in ["out.gltf", "out.ply", "out.usdc"] {
        assert_at(selected(&job.round_trip(name), "piece_1").bounds().centre(), [4.0, 2.0, 0.0]);
        assert!(job.import(name).mesh.labels(names::PIECE).is_some());
    }
    job.export("out.obj", "");
    assert_says(&job.text("out.gltf"), &["\"_PIECE\""]);
    assert_says(&job.text("out.ply"), &["property int piece\nend_header"]);
    assert_says(&job.text("out.obj"), &["\ng piece_0\n", "\ng piece_1\n"]);
}

#[test]
fn split_writes_an_object_and_the_pattern_a_file_for_each_piece() {
    let job = pair();
    for name in ["out.gltf", "out.obj", "out.stl", "out.3mf", "out.usda"] {
        job.export(name, "split=true");
        assert_eq!(*job.import(name).mesh.parts, ["piece_0", "piece_1"]);
    }
    assert_says(&job.text("out.gltf"), &[r#"{"name":"piece_1","mesh":1,"translation":[4.0,2.0,0.0],"#]);
    assert_eq!(job.export("parts/p{piece}.stl", "").files.len(), 2);
    assert_near(volume(&job.import("parts/p1.stl").mesh), 8.0, 1e-9);
}

#[test]
fn a_name_from_a_file_is_only_ever_text() {
    let hostile = "../x\nv 9 9 9\nf 1 2 3\\";
    let mut job = Job::of("box").add("paint", "material", "color=red");
    job.graph.preset("paint", "name", hostile).unwrap();
    let mut mesh = job.mesh();
    let image = images::png(hostile, &image::GrayImage::new(1, 1).into());
    let maps = vec![(Slot::Color, flinders_mesh::Map::new(image.into()))];
    mesh.set_material(flinders_mesh::Material { maps, ..(*mesh.materials[0]).clone() }.into());
    mesh.set_part(hostile);
    let mut staging = flinders_io::Staging::default();
    let path = job.path("out.obj");
    flinders_io::Exporter::new(&path, Default::default(), &mut staging, &Default::default())
        .mesh(&mesh)
        .unwrap();
    let files = staging.commit().unwrap();
    assert_eq!(files.len(), 3, "the model, its materials and its texture");
    assert!(files.iter().all(|file| file.parent() == Some(job.folder.path())));
    let read = job.import("out.obj");
    assert_eq!(read.mesh.face_count(), 6);
    assert_eq!(read.mesh.materials[0].maps.len(), 1);
    assert!(read.notes.as_slice().is_empty());

    let job =
        Job::of("box").fragment("count=1; group==SUM(1,2)").add("out", "export", "path=a.glb; table=a.csv");
    job.run().unwrap();
    assert_says(&job.text("a.csv"), &[",\"'=SUM(1,2)\","]);
}

#[test]
fn a_job_that_fails_late_leaves_every_old_file_and_no_temporary_one() {
    let job = pair().add("out", "export", "path=out.obj; table=no/such/folder.csv");
    job.file("out.obj", "old");
    assert_says(&job.run().unwrap_err().to_string(), &["there is no folder"]);
    assert_eq!(job.text("out.obj"), "old");
    assert_eq!(std::fs::read_dir(job.folder.path()).unwrap().count(), 2);
}

#[test]
fn writing_over_an_input_needs_force() {
    let mut job = pair().add("out", "export", "path=model.obj");
    let before = job.bytes("model.obj");
    assert_says(&job.run().unwrap_err().to_string(), &["--force"]);
    assert_eq!(job.bytes("model.obj"), before);
    job.runner.force = true;
    job.run().unwrap();
    assert_says(&job.text("model.obj"), &["g piece_1"]);
}

#[test]
fn a_report_has_its_inputs_as_they_were_read_even_if_they_changed_meanwhile() {
    let mut job = pair().add("out", "export", "path=model.obj");
    job.runner.force = true;
    let before = flinders_io::Stamp::of(&job.path("model.obj"));
    assert_eq!(job.run().unwrap().inputs, std::slice::from_ref(&before));
    assert_ne!(before.renewed(), before);
}
