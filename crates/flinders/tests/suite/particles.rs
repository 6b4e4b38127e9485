//! Sources, conditions and actions.

use flinders_mesh::Bounds;
use glam::DVec3;

use crate::job::*;
use crate::watch::*;

fn counts(job: &Job) -> Vec<usize> {
    job.frames().iter().map(|actors| of_kind(actors, "particle").count()).collect()
}

#[test]
fn an_emitter_keeps_its_rate_and_bursts_each_time_that_it_turns_on() {
    let steady = counts(&Job::new().grain("burst=0; rate=48; life_span=2s"));
    assert_eq!([steady[12], steady[24], steady[96]], [24, 48, 96]);
    let bursts = counts(&Job::new().grain("burst=7; on=0s=1,1s=0,2s=1"));
    assert_eq!([bursts[0], bursts[47], bursts[48], bursts[96]], [7, 7, 14, 14]);
}

#[test]
fn a_point_emitter_fills_its_cone_and_a_surface_emitter_its_area() {
    let cone = Job::new()
        .grain("burst=2000; speed=1; direction=1,0,0; direction_variation=60deg; position=0,2,0")
        .set("", "frame=24");
    let ways: Vec<DVec3> =
        shown(&cone.frames()[0]).map(|actor| actor.pose.position - DVec3::Y * 2.0).collect();
    assert!(ways.iter().all(|way| (way.length() - 1.0).abs() < 1e-9 && way.x >= 0.5 - 1e-9));
    assert_near(ways.iter().map(|way| way.x).sum::<f64>() / 2000.0, 0.75, 0.01);

    let job =
        Job::of("box size=1,1,4").grain("burst=3000; type=surface; mesh=shape; speed=1").set("", "frame=24");
    let places: Vec<DVec3> = shown(&job.frames()[0]).map(|actor| actor.pose.position.abs()).collect();
    assert!(places.iter().all(|at| ((*at - DVec3::new(0.5, 0.5, 2.0)).max_element() - 1.0).abs() < 1e-9));
    assert_near(places.iter().filter(|at| at.z > 2.5).count() as f64 / 3000.0, 2.0 / 18.0, 0.02);
    assert_says(&Job::new().grain("type=surface").error(), &["rule `source`", "needs a `mesh`"]);
}

#[test]
fn an_emitter_on_particles_emits_from_each_and_only_from_what_is_still_attached() {
    let job = Job::of("box").fragment("count=6").add(
        "puff",
        "emitter",
        "particle={from='break'}; burst=3; speed=0; inheritance=0",
    );
    let (frame, births) = (job.frames().remove(5), job.births());
    assert_eq!(of_kind(&frame, "particle").count(), 18);
    assert!(
        of_kind(&frame, "particle")
            .all(|grain| births.iter().any(|birth| birth.centre == grain.pose.position))
    );

    let job = Job::of("grid").fragment("type=faces; from_to=left_right; threshold=0.55");
    let job =
        job.add("dust", "emitter", "particle=whole; type=surface; burst=200; speed=0").set("", "frame=0");
    let (least, most) = span(of_kind(&job.frames()[0], "particle").map(|grain| grain.pose.position.x));
    assert!((0.0..0.05).contains(&least) && most > 0.45);
}

#[test]
fn a_shape_that_is_emitted_twice_is_written_once_and_shows_twice() {
    let job = Job::of("box")
        .grain("burst=2; shape=shape; position=(3 * id, 0, 0); scale=1 + id")
        .set("", "frames=0..1");
    let boxes: Vec<Bounds> = job.stills()[0].iter().map(|part| part.1.bounds()).collect();
    assert_at(boxes[0].max, [0.5; 3]);
    assert_at(boxes[1].max, [4.0, 1.0, 1.0]);
    assert_near(volume(&job.round_trip("out.gltf")), 9.0, 1e-6);
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&job.text("out.gltf")).unwrap()["meshes"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn each_piece_or_part_can_enter_as_a_particle_of_its_own() {
    let model = format!(
        "o a\n{}{}o b\n{}",
        cube([0.0; 3], 1.0),
        cube([2.0, 0.0, 0.0], 1.0),
        cube([0.0, 5.0, 0.0], 2.0)
    );
    let places = |settings: &str| {
        shown(&Job::obj(&model).object(settings).frames()[0])
            .map(|actor| actor.pose.position)
            .collect::<Vec<_>>()
    };
    assert_eq!([places("").len(), places("each=part").len(), places("each=piece").len()], [1, 2, 3]);
    assert_at(places("parts=a")[0], [1.0, 0.0, 0.0]);
    assert_says(&Job::obj(&model).object("parts=c").error(), &["rule `source`", "no part `c`"]);
}

#[test]
fn an_object_keeps_to_its_keys_until_it_is_let_go_with_their_speed() {
    let job = Job::of("box").object("position=0s=0,0,0,4s=8,0,0; follow=0s=1,1s=0").add(
        "fall",
        "gravity",
        "particle=it; strength=2",
    );
    assert_at(job.place_at(12), [1.0, 0.0, 0.0]);
    assert!(job.place_at(48).abs_diff_eq(DVec3::new(4.0, -1.0, 0.0), 0.02));
}

/// The first frame in which the grain is gone, where it dies once `condition` has chosen it.
fn chosen_in(job: Job, kind: &str, settings: &str) -> usize {
    job.add("test", kind, &format!("particle=it; {settings}"))
        .add("die", "die", "particle={from='test'}")
        .path_of(0)
        .len()
}

#[test]
fn each_condition_chooses_a_particle_when_it_should() {
    let moving = || Job::of("sphere radius=1m; position=3,0,0").grain("speed=1; direction=1,0,0");
    assert_eq!(chosen_in(moving(), "age", "age=0.5s"), 12);
    assert_eq!(chosen_in(moving(), "threshold", "value=centre; above=149cm"), 36);
    assert_eq!(chosen_in(moving(), "threshold", "value=2m - centre.x; below=0.51m"), 36);
    assert_eq!(chosen_in(moving(), "in_volume", "position=2,0.45,0.45; size=1.01m"), 36);
    assert_eq!(chosen_in(moving(), "in_volume", "position=2,0.3,0; size=1.01m; shape=sphere"), 39);
    assert_eq!(chosen_in(moving(), "in_volume", "position=2,0,0; size=0.1,2.02,0.1; rotation=0,0,90"), 24);
    assert_eq!(chosen_in(moving(), "in_volume", "mesh=shape; position=2.99,0,0"), 48);
    assert_eq!(chosen_in(moving(), "in_volume", "position=0,5,0"), 97);
}

#[test]
fn a_condition_gives_the_others_too_and_can_hold_once_or_switch_a_rule() {
    let job = Job::new().grain("burst=10").add("test", "threshold", "particle=it; value=id; above=6.5");
    assert_eq!(counts(&job.add("die", "die", "particle={from='test.others'}"))[0], 3);
    let job = Job::new().grain("").add("test", "age", "particle=it; once=true");
    let job = job.add("kick", "set_data", "particle={from='test'}; velocity=velocity + (1m/s, 0, 0)");
    assert_at(job.place_at(72), [2.0, 0.0, 0.0]);
    let job = Job::of("box").fragment("on={from='late'}").add("late", "threshold", "value=time; above=1.5s");
    assert_near(job.births()[0].time, 1.5 + 1.0 / 120.0, 1e-9);
}

#[test]
fn a_group_counts_its_particles_and_moving_changes_what_acts_on_them() {
    let job = Job::new().grain("burst=5").add("old", "age", "particle=it").add(
        "move",
        "move_to_group",
        "particle={from='old'}; group=heavy",
    );
    let job = job.add("heavy", "group", "particle=heavy").add(
        "fall",
        "gravity",
        "particle={from='heavy'}; strength={from='heavy.count'}",
    );
    assert_eq!(job.place_at(24), DVec3::ZERO);
    assert_at(job.place_at(48), [0.0, -2.5, 0.0]);
    assert_eq!(Job::new().grain("").add("die", "die", "particle=it; delay=0.5s").path_of(0).len(), 12);
}

#[test]
fn scale_follows_its_gradient_over_the_life_and_is_baked_on_a_child_node() {
    let job = Job::of("box").fragment("count=1; life_span=2s").add(
        "shrink",
        "scale_over_life",
        "particle=debris; gradient=1,1,0",
    );
    let scales: Vec<f64> = job.path_of(1).iter().map(|pose| pose.scale).collect();
    assert_eq!((scales.len(), scales[12], scales[24], scales[36]), (48, 1.0, 1.0, 0.5));
    job.export("out.gltf", "");
    let json: serde_json::Value = serde_json::from_str(&job.text("out.gltf")).unwrap();
    assert!(
        json["nodes"][0]["name"] == "fragment_1"
            && json["nodes"][0]["children"][0] == 1
            && json["nodes"][1]["mesh"] == 0
    );
    let animation = &json["animations"][0];
    let scalings = animation["channels"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|channel| channel["target"]["path"] == "scale");
    let how = |channel: &serde_json::Value| {
        animation["samplers"][channel["sampler"].as_u64().unwrap() as usize]["interpolation"].to_string()
    };
    let found: Vec<_> =
        scalings.map(|channel| format!("{} {}", channel["target"]["node"], how(channel))).collect();
    assert_eq!(found, ["1 \"LINEAR\"", "0 \"STEP\""]);
    assert!(job.set("break", "life_span=forever").has_note("no_effect"));
}
