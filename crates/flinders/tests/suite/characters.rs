//! Skins and morph targets: how they are read, how they break, and how they are written again.
//!
//! The subject is an arm: a square bar from y = 0 to 2, whose upper half swings about its elbow at y = 1.

use std::f64::consts::FRAC_PI_2;

use flinders_mesh::Mesh;
use glam::{DQuat, DVec3};
use serde_json::json;

use crate::gltf::Gltf;
use crate::job::*;
use crate::watch::shown;

const HALF_WIDTH: f64 = 0.1;
const RINGS: usize = 9;

fn arm_points() -> Vec<DVec3> {
    let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]];
    let ring =
        |ring: usize| corners.map(|[x, z]| DVec3::new(x * HALF_WIDTH, 0.25 * ring as f64, z * HALF_WIDTH));
    (0..RINGS).flat_map(ring).collect()
}

/// The forearm's weight.
fn share(point: DVec3) -> f64 {
    (2.0 * point.y - 1.5).clamp(0.0, 1.0)
}

/// Where a point is at a time of the clip `Bend`, which turns the elbow by a right angle in a second.
fn bent(point: DVec3, time: f64) -> DVec3 {
    point.lerp(DVec3::Y + DQuat::from_rotation_z(FRAC_PI_2 * time) * (point - DVec3::Y), share(point))
}

impl Gltf {
    fn whole_numbers(&mut self, kind: &str, values: &[u8]) -> usize {
        let view = self.view(values);
        let count = if kind == "VEC4" { values.len() / 4 } else { values.len() };
        let accessors = self.json["accessors"].as_array_mut().unwrap();
        accessors.push(json!({ "bufferView": view, "componentType": 5121, "type": kind, "count": count }));
        accessors.len() - 1
    }

    /// Gives each point of the arm these `joints`, with the `weights` for its forearm's share.
    fn weighted(mut self, set: usize, joints: [u8; 4], weights: impl Fn(f32) -> [f32; 4]) -> Self {
        let points = arm_points();
        self.primitive()["attributes"][format!("JOINTS_{set}")] =
            self.whole_numbers("VEC4", &joints.repeat(points.len())).into();
        let values: Vec<f32> = points.iter().flat_map(|&point| weights(share(point) as f32)).collect();
        self.attribute(&format!("WEIGHTS_{set}"), "VEC4", &values)
    }

    fn playing(self, settings: &str) -> Job {
        self.job().set("shape", settings)
    }
}

/// It has the clips `Bend`; `Swell`, in which a morph target doubles its width in two seconds; and `Pose`, of one key.
fn arm() -> Gltf {
    let floats =
        |points: Vec<DVec3>| Vec::from_iter(points.iter().flat_map(|point| point.as_vec3().to_array()));
    let mut file = Gltf::new().attribute("POSITION", "VEC3", &floats(arm_points()));
    let top = 4 * (RINGS as u8 - 1);
    let mut quads = vec![[3, 2, 1, 0], [top, top + 1, top + 2, top + 3]];
    for first in 0..top {
        let next = first / 4 * 4 + (first + 1) % 4;
        quads.push([first, next, next + 4, first + 4]);
    }
    let indices: Vec<u8> = quads.iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d]).collect();
    file.primitive()["indices"] = file.whole_numbers("SCALAR", &indices).into();
    let wider = file.accessor("VEC3", &floats(arm_points().iter().map(|point| point.with_y(0.0)).collect()));
    file.primitive()["targets"] = json!([{ "POSITION": wider }]);

    let unbind = |y: f32| glam::Mat4::from_translation(-y * glam::Vec3::Y).to_cols_array();
    let matrices = file.accessor("MAT4", &[0.0, 1.0, 1.0, 1.0, 1.0].map(unbind).concat());
    let quarter = glam::Quat::from_rotation_z(FRAC_PI_2 as f32).to_array();
    let mut clip = |name: &str, node: usize, path: &str, times: &[f32], kind: &str, values: &[f32]| {
        let sampler =
            json!({ "input": file.accessor("SCALAR", times), "output": file.accessor(kind, values) });
        json!({ "name": name, "samplers": [sampler], "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }] })
    };
    let clips = json!([
        clip("Bend", 2, "rotation", &[0.0, 1.0], "VEC4", &[[0.0, 0.0, 0.0, 1.0], quarter].concat()),
        clip("Swell", 0, "weights", &[0.0, 2.0], "SCALAR", &[0.0, 1.0]),
        clip("Pose", 2, "rotation", &[0.0], "VEC4", &quarter),
    ]);
    let nodes = json!([
        { "name": "Arm", "mesh": 0, "skin": 0 },
        { "name": "upper", "children": [2] },
        { "name": "fore", "translation": [0, 1, 0], "children": [3, 4, 5] },
        { "name": "a" }, { "name": "b" }, { "name": "c" },
    ]);
    file.with("nodes", nodes)
        .with("skins", json!([{ "joints": [1, 2, 3, 4, 5], "inverseBindMatrices": matrices }]))
        .with("animations", clips)
        .weighted(0, [0, 1, 0, 0], |share| [1.0 - share, share, 0.0, 0.0])
}

/// Fails unless `mesh` has a point at the place that `expected` gives for each of the arm's.
#[track_caller]
fn assert_follows(mesh: &Mesh, expected: impl Fn(DVec3) -> DVec3) {
    for point in arm_points() {
        let nearest = mesh.positions.iter().map(|own| own.distance(expected(point))).fold(f64::MAX, f64::min);
        assert!(nearest < 1e-4, "the point from {point} is {nearest} from its place");
    }
}

/// All that shows in a frame of the job's simulation.
fn still(job: &Job, frame: u32) -> Mesh {
    let mut mesh = Mesh::default();
    let mut keep = |frame: &dyn flinders_mesh::Frame| {
        mesh = frame.still()?.mesh;
        Ok(())
    };
    job.clip().scrub(frame, &mut keep).unwrap();
    mesh.validate().unwrap();
    mesh
}

#[test]
fn clips_are_listed_and_play_only_when_one_is_asked_for() {
    let job = arm().job();
    assert!(job.has_note("has_clips") && job.mesh().rig.is_none());
    let facts = arm().job().add("info", "info", "").run().unwrap().facts;
    let clips = json!([{ "name": "Bend", "seconds": 1.0 }, { "name": "Swell", "seconds": 2.0 }, { "name": "Pose", "seconds": 0.0 }]);
    assert_eq!(facts["info"]["clips"], clips);
    assert_follows(&still(&job.object(""), 12), |point| point);
    assert_says(&arm().playing("clip=Bent").error(), &["no clip `Bent`", "`Bend`, `Swell`, `Pose`"]);
    assert!(arm().playing("clip_speed=2").has_note("no_effect"));
    assert_says(&Job::obj(&cube([0.0; 3], 1.0)).set("shape", "clip=0").error(), &["has no clips"]);
}

#[test]
fn a_clip_loops_or_holds_at_its_speed_from_its_start() {
    for (settings, time) in [
        ("clip=Bend", 0.5),
        ("clip=0; loop=false", 1.0),
        ("clip=bend; clip_speed=0.5", 0.75),
        ("clip=Bend; clip_start=0.25s", 0.75),
        ("clip=Bend; clip_speed=-0.5", 0.25),
    ] {
        assert_follows(&still(&arm().playing(settings).object(""), 36), |point| bent(point, time));
    }
    let swollen = still(&arm().playing("clip=Swell").object(""), 24);
    assert_follows(&swollen, |point| point * DVec3::new(1.5, 1.0, 1.5));
}

#[test]
fn what_is_attached_follows_the_skin_and_stays_sealed_however_it_is_cut() {
    let cuts =
        ["type=faces", "type=smooth", "count=30", "count=30; clean_edges=true", "count=8; tessellate=true"];
    for cut in cuts {
        // Only the foot breaks off.
        let job = arm()
            .playing("clip=Bend")
            .fragment(&format!("{cut}; thickness=2cm; from_to=bottom_top; threshold=0.98"));
        let remaining =
            exactly(1, parts(&still(&job, 18)).into_iter().filter(|(name, _)| name.starts_with("remaining")));
        let remaining = &remaining[0].1;
        assert!(!job.births().is_empty() && is_closed(remaining), "{cut}");
        assert_follows(remaining, |point| bent(point.with_y(point.y.max(1.25)), 0.75));
    }
    let solid =
        arm().playing("clip=Bend").add("cells", "shatter", "count=12").fragment("type=pieces; threshold=1");
    let whole = still(&solid, 18);
    assert_follows(&whole, |point| bent(point, 0.75));
    let unbroken = still(&arm().playing("clip=Bend").object(""), 18);
    assert_near(volume(&whole), volume(&unbroken), 0.03 * volume(&unbroken));
}

#[test]
fn a_fragment_keeps_its_shape_at_birth_and_takes_the_skins_motion() {
    let at_half = "count=16; thickness=1cm; speed=0; threshold=0s=1,0.5s=1,0.5s=0";
    let job = arm().playing("clip=Bend").fragment(at_half);
    assert_follows(&still(&job, 12), |point| bent(point, 0.5));
    for birth in non_empty(job.births().into_iter().filter(|birth| birth.centre.y > 1.3)) {
        let expected = (FRAC_PI_2 * DVec3::Z).cross(birth.centre - DVec3::Y);
        assert!(birth.velocity.distance(expected) < 0.02, "{} {expected}", birth.velocity);
    }
    let frames = job.frames();
    let spins = frames[13]
        .iter()
        .zip(&frames[14])
        .filter(|(actor, _)| actor.kind == "fragment" && actor.pose.position.y > 1.3);
    for (before, after) in non_empty(spins) {
        assert!((24.0 * after.pose.turn_since(&before.pose)).distance(FRAC_PI_2 * DVec3::Z) < 1e-3);
    }
    // Without inheritance they stay where they were born, while the clip plays on.
    assert_follows(&still(&job.set("break", "inheritance=0"), 20), |point| bent(point, 0.5));
}

#[test]
fn travel_carries_the_source_and_leaves_a_trail() {
    let job = arm()
        .playing("clip=Bend")
        .fragment("count=20; speed=0; inheritance=0; from_to=bottom_top; threshold=0s=1,2s=0");
    let job = job.set("source", "travel=0,0,2");
    for birth in exactly(20, job.births()) {
        assert_near(birth.centre.z, 2.0 * birth.time, HALF_WIDTH + 1e-6);
    }
    assert_near(job.set("break", "inheritance=100%").births()[0].velocity.z, 2.0, 1e-6);
}

#[test]
fn the_order_sticks_to_the_surface_and_helpers_meet_it_where_it_is() {
    let order = |settings: &str| {
        let births = arm().playing(settings).fragment("count=20; threshold=0s=1,2s=0").births();
        non_empty(births.iter().map(|birth| (birth.id, birth.time)))
    };
    assert_eq!(order("clip=Bend"), order(""));

    // The side of the forearm comes within 5 cm of this point once the elbow has turned by about 79°.
    let job =
        arm().playing("clip=Bend; loop=false").fragment("count=20; helpers=-0.8,1,0; helper_distance=5cm");
    assert_near(job.births()[0].time, (0.15f64 / 0.8).acos() / FRAC_PI_2, 0.02);
    assert!(job.set("shape", "clip=Swell").births().is_empty());
}

#[test]
fn a_light_meets_the_surface_where_it_is() {
    let lit = |clip: &str| {
        let job = arm().playing(clip).fragment("count=20; threshold=0.5; lights={from='beam'}");
        job.add("beam", "light", "type=spot; position=-0.7,1,3; direction=0,0,-1; cone=2deg").births()
    };
    assert!(lit("clip=Swell").is_empty());
    assert!((0.8..0.95).contains(&lit("clip=Bend")[0].time));
}

#[test]
fn each_joint_is_a_selection_that_can_break_off() {
    let job = arm().playing("clip=Bend");
    assert_near(selected(&job.mesh(), "fore").bounds().min.y, 1.0, 1e-9);
    let job = job.fragment("type=faces; apply_to=fore");
    assert_eq!(job.births().len(), 4 * 8 + 2);
    assert_says(&job.set("break", "apply_to=fire").error(), &["no selection `fire`"]);
}

#[test]
fn a_deforming_mesh_emits_from_where_it_is_and_pushes_bodies() {
    let job = arm().playing("clip=Bend; loop=false").add("sim", "simulation", "");
    let job = job.add("spray", "emitter", "type=surface; mesh=shape; rate=200; speed=0; on=0s=0,1s=0,1s=1");
    let places = non_empty(shown(&job.frames()[48]).map(|actor| actor.pose.position));
    assert!(places.iter().all(|place| place.y < 1.15) && places.iter().any(|place| place.x < -0.8));

    let pushed = |clip: &str| {
        let job = arm().playing(clip).add("die", "box", "size=10cm; position=-0.5,1.5,0").object("");
        job.add("collide", "shape_collision", "particle=it; obstacles=shape")
            .place_at(24)
            .distance(DVec3::new(-0.5, 1.5, 0.0))
    };
    assert!(pushed("clip=Swell") < 1e-9 && pushed("clip=Bend") > 0.4);
}

#[test]
fn gltf_and_fbx_play_it_with_no_jump_at_a_birth() {
    // Fragments that take the skin's motion are within a small step of it, in the frame after their birth too.
    let job = arm()
        .playing("clip=Bend; loop=false")
        .fragment("count=24; thickness=1cm; speed=0; threshold=0s=1,1s=0")
        .set("", "frames=0..24");
    // USD hides by keys of visibility, which a clip does not play. Blender reads it in the second suite.
    for (name, settings) in [("a.glb", ""), ("b.glb", "layout=skin"), ("a.fbx", ""), ("b.fbx", "layout=skin")]
    {
        job.export(name, settings);
        for frame in [3, 7, 12, 19] {
            let played = job.read_with(name, &format!("clip=0; pose={frame}f"));
            let simulated = still(&job, frame);
            for point in simulated.positions.iter() {
                let nearest =
                    played.positions.iter().map(|own| own.distance(*point)).fold(f64::MAX, f64::min);
                assert!(nearest < 1e-3, "{name}, frame {frame}: {point} is {nearest} off");
            }
        }
    }
    let size = |frames: &str| {
        let job = arm()
            .playing("clip=Bend")
            .fragment("count=24; tessellate=true; iterations=3; threshold=0.5; speed=0; inheritance=0");
        let job = job.set("", frames);
        job.export("a.glb", "");
        job.bytes("a.glb").len()
    };
    assert!(size("frames=0..240") < size("frames=0..24") * 11 / 10);
}

#[test]
fn keep_rig_carries_the_clips_through_a_split() {
    let job = arm().playing("keep_rig=true").add("paint", "material", "color=red").separate("");
    job.export("kept.glb", "split=true");
    assert_follows(&job.read_with("kept.glb", "clip=Bend; pose=0.5s"), |point| bent(point, 0.5));
    assert_follows(&job.read_with("kept.glb", "clip=Swell; pose=2s"), |point| {
        point * DVec3::new(2.0, 1.0, 2.0)
    });

    let job = job.add("cut", "delete", "apply_to=fore");
    job.export("stump.glb", "");
    let stump = job.read_with("stump.glb", "clip=Bend; pose=1s");
    assert_follows(&stump, |point| bent(point.with_y(point.y.min(1.0)), 1.0));
    assert!(stump.bounds().min.x > -0.2 && job.export("stump.obj", "").notes.has("not_written"));
}

#[test]
fn odd_skins_give_the_right_result_or_a_clear_message() {
    let posed = |file: Gltf| file.playing("clip=Bend; pose=0.5s").mesh();
    let unnormalised = arm().weighted(0, [0, 1, 0, 0], |share| [3.0 - 3.0 * share, 3.0 * share, 0.0, 0.0]);
    assert_follows(&posed(unnormalised), |point| bent(point, 0.5));

    let five_weights = || {
        let file = arm().weighted(0, [1, 2, 3, 4], |share| [share / 4.0; 4]);
        file.weighted(1, [0; 4], |share| [1.0 - share, 0.0, 0.0, 0.0])
    };
    assert_follows(&posed(five_weights()), |point| bent(point, 0.5));
    let kept = five_weights().playing("keep_rig=true");
    assert!(kept.export("five.glb", "").notes.has("many_weights"));
    assert_follows(&kept.read_with("five.glb", "clip=Bend; pose=0.5s"), |point| bent(point, 0.5));

    let out_of_range = arm().weighted(0, [0, 9, 0, 0], |share| [1.0 - share, share, 0.0, 0.0]);
    assert_says(&out_of_range.playing("clip=Bend").error(), &["joint 9", "out of range"]);

    let no_length = arm().playing("clip=Pose");
    assert!(no_length.has_note("still_clip"));
    assert_follows(&still(&no_length.object(""), 30), |point| bent(point, 1.0));

    let mut mirrored = arm();
    mirrored.json["nodes"][1]["scale"] = json!([-1, 1, 1]);
    let job = mirrored
        .playing("clip=Bend")
        .fragment("count=10; thickness=1cm; speed=0; threshold=0s=1,0.5s=1,0.5s=0");
    assert_follows(&still(&job, 12), |point| bent(point, 0.5) * DVec3::new(-1.0, 1.0, 1.0));
    assert!(exactly(10, job.fragments()).iter().all(|fragment| volume(fragment) > 0.0));
}
