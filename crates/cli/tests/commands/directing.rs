//! The flags of `fragment` that direct the break.

use crate::desk::*;

#[test]
fn a_mask_flag_turns_the_mask_on_and_is_saved_with_a_path_that_still_leads_to_it() {
    let desk = Desk::new();
    let job = "fragment wall.glb -o a.glb --count 300 --mask stroke.png --threshold 0.8 --frames 0..3 --table a.csv";
    std::fs::create_dir_all(desk.path("deep/er")).unwrap();
    let result = desk.json(&format!("{job} --save-graph deep/er/a.toml"));
    // The stroke's white end is at the upper left.
    let (x, y) = (column(&desk.table("a.csv"), "x"), column(&desk.table("a.csv"), "y"));
    assert!(codes(&result).is_empty() && (10..100).contains(&x.len()));
    assert!(x.iter().all(|x| *x < 0.6) && y.iter().all(|y| (0.3..1.9).contains(y)), "{x:?} {y:?}");
    assert_eq!(desk.run("run deep/er/a.toml -o b.glb").code, 0);
    assert!(desk.read("a.glb") == desk.read("b.glb"));
    assert_eq!(codes(&desk.json(&format!("{job} --mask-on=false"))), ["no_effect"]);
    let ran = desk.run("fragment wall.glb -o a.glb --mask stroke.png --table stroke.png");
    assert!(ran.code != 0 && ran.err.contains("--force"), "{}", ran.err);
}

#[test]
fn with_a_helper_nothing_breaks_but_what_it_and_its_cracks_reach() {
    let desk = Desk::new();
    let job =
        "fragment wall.glb -o a.glb --count 400 --helpers 0s=-1,1,5,1s=-1,1,-5 --table a.csv --frames 0..30";
    let alone = desk.json(job)["fragments"].as_u64().unwrap();
    assert!(
        (2..20).contains(&alone)
            && column(&desk.table("a.csv"), "birth").iter().all(|time| (time - 0.5).abs() < 0.03)
    );
    assert!(desk.json(&format!("{job} --crack-spread 50cm"))["fragments"].as_u64().unwrap() > 3 * alone);
    assert!(column(&desk.table("a.csv"), "x").iter().all(|x| *x < -0.2));
}

#[test]
fn colliding_fragments_push_each_other_aside_and_its_flags_need_it() {
    let desk = Desk::new();
    let width = |flags: &str| {
        desk.json(&format!(
            "fragment vase.glb -o a.glb --count 40 --speed 0 --threshold 0 --frame 48 {flags}"
        ));
        let bounds = &desk.json("info a.glb")["bounds"];
        bounds["max"][0].as_f64().unwrap() - bounds["min"][0].as_f64().unwrap()
    };
    assert!(width("--collide") > 1.2 * width("--collide=false"));
    assert_eq!(codes(&desk.json("fragment wall.glb -o a.glb --frame 0 --shape box")), ["no_effect"]);
    assert!(
        codes(&desk.json("fragment wall.glb -o a.glb --frame 0 --collide --floor=false --bounce 0"))
            .is_empty()
    );
}

#[test]
fn a_switch_is_off_by_any_of_its_words() {
    let desk = Desk::new();
    let all = desk.json("separate train.glb -o a.glb")["pieces"].clone();
    for word in ["false", "off", "No", "0"] {
        assert_eq!(desk.json(&format!("separate train.glb -o a.glb --invert={word}"))["pieces"], all);
    }
}

#[test]
fn timings_name_each_node_and_add_up_to_less_than_the_run() {
    let (desk, start) = (Desk::new(), std::time::Instant::now());
    let json = desk.json("fragment wall.glb -o a.glb --count 5 --timings");
    let timings = json["timings"].as_array().unwrap();
    let seconds: Vec<f64> = timings.iter().map(|one| one["seconds"].as_f64().unwrap()).collect();
    assert_eq!(timings.iter().map(|one| &one["node"]).collect::<Vec<_>>(), ["model", "sim", "out"]);
    assert!(
        seconds.iter().all(|&own| own > 0.0) && seconds.iter().sum::<f64>() < start.elapsed().as_secs_f64()
    );
    assert!(desk.run("info wall.glb --timings").err.contains("seconds"));
    assert!(desk.json("info wall.glb").get("timings").is_none());
}

#[test]
fn a_helper_can_be_the_moving_object_of_a_usd_file() {
    let desk = Desk::new();
    desk.write(
        "shot.usda",
        r#"#usda 1.0
        (metersPerUnit = 1; timeCodesPerSecond = 24; startTimeCode = 0; endTimeCode = 24)
        def Sphere "Bullet" {
            double3 xformOp:translate.timeSamples = { 0: (-1, 1, 5), 24: (-1, 1, -5) }
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }"#,
    );
    let hit = |helpers: &str| {
        desk.json(&format!(
            "fragment wall.glb -o a.glb --count 400 --helpers {helpers} --table a.csv --frames 0..30"
        ));
        column(&desk.table("a.csv"), "id")
    };
    let by_file = hit("shot.usda");
    assert!(!by_file.is_empty() && by_file == hit("0s=-1,1,5,1s=-1,1,-5"));
}
