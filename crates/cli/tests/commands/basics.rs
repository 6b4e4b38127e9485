//! Flags, JSON, tables, files and exit codes.

use std::path::PathBuf;

use serde_json::Value;

use crate::desk::*;

#[test]
fn info_measures_the_wall() {
    let desk = Desk::new();
    let info = desk.json("info wall.glb");
    let counts =
        ["faces", "triangles", "points", "parts", "pieces", "materials", "open_edges", "non_manifold_edges"];
    assert_eq!(counts.map(|name| info[name].as_u64().unwrap()), [12, 12, 8, 1, 1, 1, 0, 0]);
    assert!(
        is_near(&info["area"], 13.6)
            && is_near(&info["volume"], 0.96)
            && is_near(&info["bounds"]["max"][1], 2.0)
    );
    assert!(info["closed"] == true && codes(&info).is_empty());
    assert!(desk.run("info wall.glb --quiet").out.contains("3 × 2 × 0.16 m"));
}

#[test]
fn separate_reports_and_tabulates_what_it_wrote() {
    let desk = Desk::new();
    let parts = desk.json("info train.glb")["parts"].as_u64().unwrap();
    assert_eq!(
        desk.run("separate train.glb -o a.glb --by part --explode 20cm").out,
        format!("{parts} pieces\nWrote a.glb\n")
    );
    let some = desk.json("separate train.glb -o a.ply --by part --piece 2 --count 4 --table a.csv");
    assert_eq!((&some["status"], &some["pieces"]), (&format!("Pieces 2–5 of {parts}").into(), &4.into()));
    let table = desk.table("a.csv");
    assert_eq!(
        (table[0].join(","), column(&table, "piece")),
        ("piece,faces,area,volume,x,y,z".into(), vec![2.0, 3.0, 4.0, 5.0])
    );
    assert!(
        is_near(&some["faces"], column(&table, "faces").iter().sum())
            && some["faces"] == desk.json("info a.ply")["faces"]
    );
    assert_eq!(desk.json("separate train.glb -o a.glb --by part --invert")["pieces"], parts - 1);
}

#[test]
fn fragment_breaks_from_the_top_over_two_seconds_by_default() {
    let desk = Desk::new();
    let result = desk.json("fragment wall.glb -o a.glb --table a.csv");
    let levels: Vec<f64> =
        result["level"].as_array().unwrap().iter().map(|level| level.as_f64().unwrap()).collect();
    assert!(
        result["fragments"] == 100
            && levels.len() == 97
            && levels[0] == 1.0
            && levels[24] > 0.2
            && levels[48] == 0.0
    );
    let table = desk.table("a.csv");
    assert_eq!(
        table[0].join(","),
        "id,parent,generation,group,birth,life,faces,area,volume,mass,x,y,z,vx,vy,vz"
    );
    assert_eq!(table[1][..4].join(","), "1,0,1,debris");
    assert!(table[1][5].is_empty() && is_near(&column(&table, "area").iter().sum::<f64>().into(), 13.6));
    assert!(
        column(&table, "birth")
            .iter()
            .zip(column(&table, "y"))
            .all(|(birth, y)| (2.0 - y - birth).abs() < 0.5)
    );
}

#[test]
fn gravity_and_the_floor_can_be_removed() {
    let desk = Desk::new();
    let lowest = |flags: &str| {
        desk.json(&format!(
            "fragment wall.glb -o a.ply --frame 48 --count 10 --threshold 0 --speed 0 --spin 0 {flags}"
        ));
        (desk.json("info a.ply")["bounds"]["min"][1].as_f64().unwrap() * 100.0).round() / 100.0
    };
    assert_eq!(
        [lowest("--floor-height -1m"), lowest("--floor=false"), lowest("--floor=false --gravity 0")],
        [-1.0, -19.62, 0.0]
    );
}

#[test]
fn the_defaults_of_a_tiny_or_huge_model_are_scaled_but_given_values_are_not() {
    let desk = Desk::new();
    let speed = |flags: &str| {
        let result = desk
            .json(&format!("fragment wall.glb -o a.glb --table a.csv --count 1 --direction 1,0,0 {flags}"));
        (column(&desk.table("a.csv"), "vx")[0], codes(&result) == ["scaled_defaults"])
    };
    // The wall's diagonal is 3.609 units.
    assert_eq!(
        [speed(""), speed("--unit cm"), speed("--unit 10m")],
        [(1.0, false), (0.01805, true), (18.05, true)]
    );
    assert_eq!(
        [speed("--unit cm --speed 3"), speed("--unit cm --speed 3 --gravity 9")],
        [(3.0, true), (3.0, false)]
    );
}

#[test]
fn a_saved_graph_gives_the_same_bytes_from_another_folder_and_takes_changes() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("graphs")).unwrap();
    for command in [
        "separate train.glb --explode 5% --split",
        "fragment vase.glb --count 30 --speed 2+random() --fps 30 --frames 0..40 --unit cm",
    ] {
        desk.json(&format!("{command} -o a.glb --save-graph graphs/job.toml --threads 1"));
        let first = desk.read("a.glb");
        std::fs::remove_file(desk.path("a.glb")).unwrap();
        desk.json("run graphs/job.toml --threads 3");
        assert!(desk.read("a.glb") == first, "{command}");
    }
    let changed = desk.json("run graphs/job.toml -o b.obj --set break.count=7 --frame 60");
    assert_eq!(
        (&changed["nodes"]["sim"]["fragments"], &desk.json("info b.obj")["parts"]),
        (&7.into(), &7.into())
    );
}

#[test]
fn a_flag_that_can_have_no_effect_gets_a_note() {
    let desk = Desk::new();
    for line in [
        "separate wall.glb --piece 0 --explode 1m",
        "fragment wall.glb --type faces --count 5",
        "fragment wall.glb --floor=false --bounce 1",
    ] {
        assert_eq!(codes(&desk.json(&format!("{line} -o a.glb"))), ["no_effect"], "{line}");
    }
    let (loud, quiet) = (
        desk.run("separate wall.glb -o a.glb --piece 7"),
        desk.run("separate wall.glb -o a.glb --piece 7 --quiet"),
    );
    assert!(
        loud.code == 0
            && loud.err.starts_with("note: piece 7 doesn't exist")
            && (quiet.out + &quiet.err).is_empty()
    );
}

#[test]
fn each_fault_gives_one_message_and_its_exit_code_and_leaves_the_old_output() {
    let desk = Desk::new();
    desk.write("cut.glb", &desk.read("vase.glb")[..5000]);
    desk.write("index.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4\n");
    desk.write("nan.obj", "v 0 0 0\nv 1 nan 0\nv 0 1 0\nf 1 2 3\n");
    desk.write("key.toml", "format = 1\n[[node]]\nid = \"a\"\nkind = \"box\"\nsise = 2\n");
    desk.write("good.toml", "format = 1\n[[node]]\nid = \"a\"\nkind = \"box\"\n");
    desk.write("old.glb", "old");
    let before = desk.names();
    for (line, code, cause) in [
        ("separate cut.glb -o old.glb", 1, "cut.glb, offset 5000: the file is truncated"),
        ("fragment index.obj -o old.glb", 1, "index.obj, line 4: the index 4 is out of range"),
        ("separate nan.obj -o old.glb", 1, "nan.obj, line 2: `nan` is not a finite number"),
        ("fragment absent.obj -o old.glb", 1, "absent.obj: can't read it: no such file"),
        ("info .", 1, "it is a folder"),
        ("separate wall.glb -o old.glb/a.glb", 1, "there is no folder `old.glb`"),
        (
            "fragment wall.glb -o old.glb --table absent/a.csv --save-graph new.toml",
            1,
            "there is no folder `absent`",
        ),
        ("run key.toml -o old.glb", 1, "key.toml, line 5: unknown key `sise` in `a`; did you mean `size`?"),
        ("run good.toml", 1, "no `export` node"),
        ("separate wall.glb -o old.glb --max-faces 5", 1, "--max-faces raises it"),
        ("separate wall.glb -o old.glb --explode 20xy", 2, "--explode: `20xy` has the unknown unit `xy`"),
        ("separate wall.glb -o old.glb --explode -1", 2, "too small"),
        ("info wall.glb --unit parsec", 2, "not a unit of length"),
        ("fragment wall.glb -o old.glb --threshold 0s=1,2m=0", 2, "`2m` is a length"),
        ("fragment wall.glb -o old.glb --frames 9..3", 2, "ends before it begins"),
        ("fragment wall.glb -o old.glb --type smoth", 2, "did you mean `smooth`?"),
        ("fragment wall.glb -o old.glb --thikness 2%", 2, "--thickness"),
        ("fragment wall.glb -o a.obj", 2, "out.####.obj"),
        ("separate wall.glb -o a.dae", 2, "must end in .glb"),
        ("separate wall.glb vase.glb -o a.glb", 2, "flinders batch"),
        ("separate wall.glb -o wall.glb", 2, "--force"),
        ("separate wall.glb -o old.glb --table old.glb", 2, "two outputs"),
        ("run good.toml -o old.glb --set a.sise=2", 2, "did you mean `size`?"),
        ("render wall.glb -o a.png --size 0x540", 2, "--size: `0x540` is not a size"),
        ("render wall.glb -o a.png --size 1000000x1000000", 2, "too large"),
        ("render wall.glb -o a.png --size 1000000x1", 1, "--max-image-size"),
        ("render wall.glb -o a.png --camera sideways", 2, "not a camera"),
        ("render wall.glb -o a.png --background plaid", 2, "not a colour"),
        ("render wall.glb -o a.mp4 --background transparent", 2, "can't be transparent"),
        ("render wall.glb -o old.glb", 2, "must end in .png"),
        ("fragment wall.glb -o old.glb --labels", 2, "--preview"),
        ("separate wall.glb -o old.glb --preview a.png --color-by heat", 1, "no attribute `heat`"),
        ("nodes fragmnet", 2, "did you mean `fragment`?"),
    ] {
        let ran = desk.run(&format!("{line} --json"));
        assert!(
            ran.code == code && ran.err.contains(cause) && ran.err.matches("error:").count() == 1,
            "{line}: {} {}",
            ran.code,
            ran.err
        );
        let json: Value = serde_json::from_str(&ran.out).unwrap();
        assert!(json["error"].is_string() && codes(&json).is_empty());
        assert!(desk.read("old.glb") == b"old" && desk.names() == before, "{line}");
    }
}

#[cfg(unix)]
#[test]
fn every_declared_key_is_a_flag_and_every_help_has_examples() {
    let desk = Desk::new();
    for (command, kind) in [("separate", "separate_pieces"), ("fragment", "fragment")] {
        let (help, declared) =
            (desk.run(&format!("{command} --help")).out, desk.json(&format!("nodes {kind}")));
        let params = &declared["params"].as_array().unwrap()[1..];
        assert!(!params.is_empty(), "{kind}");
        for param in params {
            assert!(
                help.contains(&format!("--{}", param["key"].as_str().unwrap().replace('_', "-"))),
                "{param}"
            );
        }
    }
    for command in [
        "", "info", "convert", "separate", "shatter", "fragment", "smash", "run", "batch", "render", "edit",
        "nodes", "generate",
    ] {
        assert!(desk.run(&format!("{command} --help")).out.contains("Examples:"));
    }
    assert_eq!(desk.json("nodes")["nodes"].as_array().unwrap().len(), flinders::KINDS.len());
}

#[test]
fn a_preview_is_the_picture_that_render_makes_of_the_same_job() {
    let desk = Desk::new();
    for command in
        ["separate train.glb --by part --explode 20cm", "fragment wall.glb --count 20 --frames 0..30"]
    {
        let look = "--size 96x64 --color-by part";
        desk.json(&format!("{command} -o a.glb --save-graph job.toml"));
        desk.json(&format!("{command} -o a.glb --preview a.png {look}"));
        let rendered = desk.json(&format!("render job.toml -o b.png {look}"));
        assert!(
            desk.read("a.png") == desk.read("b.png") && rendered["files"] == serde_json::json!(["b.png"]),
            "{command}"
        );
    }
    assert_eq!(
        desk.json("render a.glb -o c.png --size 96x64 --sheet 4")["frames"],
        serde_json::json!([0, 10, 20, 30])
    );
}

#[test]
fn a_movie_without_ffmpeg_says_what_to_install() {
    let desk = Desk::new();
    let (before, output) =
        (desk.names(), desk.command("render wall.glb -o a.mp4").env("PATH", "").output().unwrap());
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("install it, or write .gif")
    );
    assert_eq!(desk.names(), before);
}

#[test]
fn every_example_runs_and_has_its_picture_and_the_pictures_stay_small() {
    let (desk, folder) = (Desk::new(), PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples")));
    let files: Vec<PathBuf> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(files.iter().map(|file| file.metadata().unwrap().len()).sum::<u64>() < 5_000_000);
    let is_graph = |file: &&PathBuf| file.extension().is_some_and(|extension| extension == "toml");
    let graphs: Vec<&PathBuf> = files.iter().filter(is_graph).collect();
    assert!(!graphs.is_empty());
    for graph in graphs {
        assert!(
            ["png", "gif"].iter().any(|extension| files.contains(&graph.with_extension(extension))),
            "{graph:?}"
        );
        for job in ["render -o a.png --size 64x48 --labels=false", "run -o a.glb"] {
            let output = desk.command(job).arg(graph).output().unwrap();
            assert!(output.status.success() && output.stderr.is_empty(), "{graph:?}: {output:?}");
        }
    }
}

#[test]
fn help_gives_examples_then_the_main_flags_then_the_rest() {
    let desk = Desk::new();
    let long = desk.run("smash --help").out;
    let places = ["Examples:", "--by <", "--substance <", "The hit:", "--throw <", "Writing:", "Limits:"]
        .map(|text| long.find(text).unwrap());
    assert!(places.is_sorted(), "{places:?}");
    assert!(long.contains("--by bullet --anchors frame --time-scale 0.05\n"));

    for (command, count) in [("smash", 10), ("fragment", 8), ("shatter", 9), ("slice", 9), ("separate", 8)] {
        let short = desk.run(&format!("{command} -h")).out;
        let options = short.split("Options:").nth(1).unwrap().split("Reading:").next().unwrap();
        let flags = options.lines().filter(|line| line.starts_with("      --") || line.starts_with("  -o"));
        assert_eq!(flags.count(), count, "{short}");
    }
}

#[test]
fn info_names_the_parts_and_the_materials() {
    let desk = Desk::new();
    let info = desk.json("info train.glb");
    assert_eq!(info["part_names"].as_array().unwrap().len(), 32);
    assert_eq!(info["part_names"][3], "Lamp");
    assert!(info["material_names"].as_array().unwrap().contains(&"brass".into()));
    assert!(desk.run("info train.glb").out.contains("32: Frame, Boiler, Smokebox, Lamp, "));
}

#[test]
fn apply_to_takes_the_name_of_a_part() {
    let desk = Desk::new();
    // The roof and the cab are boxes, and each falls in two.
    let cut = desk.json("slice train.glb -o a.glb --planes 0,0,0.01,0,0,1 --apply-to Roof,Cab");
    assert_eq!(cut["pieces"], desk.json("info train.glb")["pieces"].as_u64().unwrap() + 2);
    assert!(desk.run("slice train.glb -o a.glb --apply-to Rooof").err.contains("did you mean `Roof`"));
}

#[test]
fn a_camera_may_stand_at_a_negative_angle() {
    let shot = Desk::new().json("render wall.glb -o a.png --size 32x32 --camera -90,0");
    assert!(shot["camera"]["position"][0].as_f64().unwrap() < -1.5);
}

#[test]
fn a_shutter_on_a_lone_frame_has_a_note() {
    let line = "fragment wall.glb -o a.png --size 32x32 --count 5 --shutter 50%";
    let desk = Desk::new();
    assert_eq!(codes(&desk.json(&format!("{line} --frame 9"))), ["no_effect"]);
    assert!(codes(&desk.json(&format!("{line} --frames 0..9"))).is_empty());
}

#[test]
fn slice_says_how_many_of_its_pieces_are_pins() {
    let desk = Desk::new();
    let line = "slice wall.glb -o a.glb --grid 2,1,1 --dowels 2cm";
    let pins = desk.json(line)["pieces"].as_u64().unwrap() - 2;
    assert!(pins >= 2 && desk.run(line).out.contains(&format!("with {pins} pins among them")));
}

#[test]
fn the_intact_model_of_a_hollow_prop_is_only_its_outside() {
    let desk = Desk::new();
    let area = |flags: &str| {
        desk.json(&format!("shatter wall.glb -o a.glb --count 4 --hollow 5cm {flags}"));
        desk.json("info a.glb")["area"].as_f64().unwrap()
    };
    let outside = 2.0 * (3.0 * 2.0 + 0.16 * (3.0 + 2.0));
    assert!((area("--colliders hull") - area("--split") - outside).abs() < 1e-3);
}
