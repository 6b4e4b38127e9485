//! `flinders batch` on this machine.

use serde_json::Value;

use crate::desk::*;

const BATCH: &str = "batch a.toml --each model.path=*.glb --wedge break.seed=1..2 -o out/{name}_{seed}.glb";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.json("fragment wall.glb -o wall.usda --count 4 --frames 0..3 --save-graph a.toml");
    std::fs::remove_file(desk.path("vase.glb")).unwrap();
    desk
}

fn counts(ran: &Ran) -> [u64; 3] {
    let json: Value = serde_json::from_str(&ran.out).unwrap();
    ["made", "up_to_date", "failed"].map(|key| json[key].as_u64().unwrap_or_else(|| panic!("{}", ran.err)))
}

#[test]
fn each_combination_is_what_run_makes_and_a_bad_file_fails_only_its_own() {
    let desk = desk();
    desk.write("bad.glb", "glTF");
    let ran = desk.run(&format!("{BATCH} --json"));
    assert_eq!((ran.code, counts(&ran)), (1, [4, 0, 2]));
    desk.json("run a.toml --set model.path=train.glb --set break.seed=2 -o one.gltf --format glb");
    assert!(
        desk.read("out/train_2.glb") == desk.read("one.gltf")
            && desk.read("out/train_1.glb") != desk.read("one.gltf")
    );
    let manifest: Value = serde_json::from_slice(&desk.read("out/manifest.json")).unwrap();
    let [bad, good] = [0, 2].map(|at| &manifest["jobs"][at]);
    assert!(
        bad["status"] == "failed"
            && bad["error"].as_str().unwrap().contains("bad.glb")
            && ran.err.contains("bad_2.glb")
    );
    assert!(
        good["files"] == serde_json::json!(["train_1.glb"]) && good["values"]["model.path"] == "train.glb",
        "{good}"
    );
    let sheet = flinders_io::images::decode(&desk.read("out/sheet.png")).unwrap().into_rgb8();
    assert_eq!((sheet.dimensions(), sheet[(160, 230)].0), ((3 * 320, 2 * 240), [0; 3]));
    assert_ne!(sheet[(800, 120)].0, [0; 3]);
}

#[test]
fn a_rerun_does_only_what_is_missing_or_outdated() {
    let desk = desk();
    let run = |flags: &str| counts(&desk.run(&format!("{BATCH} --json --sheet=false {flags}")));
    assert_eq!([run(""), run("")], [[4, 0, 0], [0, 4, 0]]);
    std::fs::remove_file(desk.path("out/wall_1.glb")).unwrap();
    assert_eq!(run(""), [1, 3, 0]);
    desk.write("train.glb", desk.read("wall.glb"));
    assert_eq!(
        [run(""), run("--wedge break.count=4 --again"), run("--set break.count=3")],
        [[2, 2, 0], [4, 0, 0], [4, 0, 0]]
    );
    desk.write("a.toml", String::from_utf8(desk.read("a.toml")).unwrap().replace("0..3", "0..2"));
    assert_eq!(run("--set break.count=3"), [4, 0, 0]);
}

#[test]
fn a_batch_that_is_wrong_is_refused_before_any_job_starts() {
    let desk = desk();
    let before = desk.names();
    for (flags, cause) in [
        (
            "--wedge break.seed=1..3 -o out/a.glb",
            "two jobs would write out/a.glb: `break.seed` is 1 in one and 2",
        ),
        ("--each model.path=*.glb -o {name}.glb", "an input of the batch"),
        ("--each model.path=*.fbx -o out/{name}.glb", "no file matches"),
        ("--wedge break.sead=1,2 -o out/{sead}.glb", "did you mean `seed`?"),
        ("--wedge break.seed=1,2 -o out/{sed}.glb", "did you mean `seed`?"),
        ("--wedge break.seed=1,x -o out/{seed}.glb", "`x`"),
        ("--wedge break.seed=1..999999999999 -o out/{seed}.glb", "100,000"),
        ("--wedge break.seed=3..1 -o out/{seed}.glb", "no values"),
    ] {
        let ran = desk.run(&format!("batch a.toml {flags}"));
        assert!(ran.code == 2 && ran.err.contains(cause) && desk.names() == before, "{flags}: {}", ran.err);
    }
    desk.write("manifest.json", "{}");
    assert!(desk.run("batch a.toml -o a.glb").err.contains("move it") && desk.read("manifest.json") == b"{}");
}
