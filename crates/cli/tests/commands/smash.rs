//! `flinders smash`, and how a shot is written.

use crate::desk::{Desk, codes};

const QUICK: &str = "--count 30 --detail 30";

#[test]
fn a_shot_is_the_graph_that_it_saves() {
    let desk = Desk::new();
    let json = desk.json(&format!("smash wall.glb -o a.glb --by ball --save-graph shot.toml {QUICK}"));
    desk.json("run shot.toml -o b.glb");
    assert!(desk.read("a.glb") == desk.read("b.glb"));
    assert!(json["fragments"].as_u64().unwrap() > 3 && json["first_break"].as_f64().unwrap() < 1.0, "{json}");
}

#[test]
fn the_projectile_is_one_named_object_unless_it_is_left_out() {
    let desk = Desk::new();
    let projectiles = |flags: &str| {
        desk.json(&format!("smash wall.glb -o a.gltf --by ball --frames 0..16 {QUICK} {flags}"));
        let file: serde_json::Value = serde_json::from_slice(&desk.read("a.gltf")).unwrap();
        let names = file["nodes"].as_array().unwrap().iter().filter_map(|node| node["name"].as_str());
        names.filter(|name| name.starts_with("projectile")).count()
    };
    assert_eq!([projectiles(""), projectiles("--projectile=false")], [1, 0]);
}

#[test]
fn without_a_knock_out_a_model_stands_or_falls_by_its_true_strength() {
    let desk = Desk::new();
    let line = format!("smash wall.glb -o a.glb --by weight --frames 0..12 {QUICK}");
    let strong = desk.json(&line);
    assert!(codes(&strong).contains(&"stands") && strong["fragments"] == 0, "{strong}");
    let weak = desk.json(&format!("{line} --compressive-strength 1000"));
    assert!(!codes(&weak).contains(&"strengthened") && weak["fragments"].as_u64().unwrap() > 3, "{weak}");
}

#[test]
fn what_has_no_volume_is_refused() {
    let desk = Desk::new();
    desk.write("line.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n");
    let ran = desk.run("smash line.obj -o a.glb");
    assert!(ran.code == 1 && ran.err.contains("no volume") && !desk.path("a.glb").exists(), "{}", ran.err);
}

#[test]
fn a_bullet_knocks_a_crater_into_a_bulky_model_that_its_stresses_only_crack() {
    let desk = Desk::new();
    desk.write("peak.obj", "v 0 0 0\nv 100 0 0\nv 0 0 100\nv 0 100 0\nf 1 2 3\nf 2 1 4\nf 3 2 4\nf 1 3 4\n");
    let shot =
        desk.json("smash peak.obj -o a.glb --by bullet --count 100 --detail 30 --dust 0 --frames 0..24");
    let share = shot["fragments"].as_f64().unwrap() / shot["pieces"].as_f64().unwrap();
    assert!((0.12..0.5).contains(&share), "{share}");
}

#[test]
fn a_knock_out_that_is_too_small_has_a_note() {
    let stands = |reach: &str| {
        let json =
            Desk::new().json(&format!("smash wall.glb -o a.glb --by weight --knock-out {reach} {QUICK}"));
        codes(&json).contains(&"stands")
    };
    assert_eq!([stands("40cm"), stands("3m")], [true, false]);
}
