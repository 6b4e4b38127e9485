//! Animated glTF, played back here by the rules of the format.

use flinders_mesh::Actor;
use glam::{DQuat, DVec3};
use serde_json::Value;

use crate::job::*;

struct Baked {
    json: Value,
    floats: Vec<f64>,
}

impl Baked {
    fn of(job: &Job) -> Self {
        job.export("out.gltf", "");
        let floats = job
            .bytes("out.bin")
            .as_chunks()
            .0
            .iter()
            .map(|bytes| f32::from_le_bytes(*bytes).into())
            .collect();
        Self { json: serde_json::from_str(&job.text("out.gltf")).unwrap(), floats }
    }

    fn item(&self, list: &str, index: &Value) -> &Value {
        &self.json[list][index.as_u64().unwrap() as usize]
    }

    fn rows(&self, accessor: &Value, width: usize) -> Vec<&[f64]> {
        let accessor = self.item("accessors", accessor);
        let start = self.item("bufferViews", &accessor["bufferView"])["byteOffset"].as_u64().unwrap()
            + accessor["byteOffset"].as_u64().unwrap();
        self.floats[start as usize / 4..]
            .chunks(width)
            .take(accessor["count"].as_u64().unwrap() as usize)
            .collect()
    }

    fn names(&self) -> Vec<&str> {
        self.json["nodes"].as_array().unwrap().iter().map(|node| node["name"].as_str().unwrap()).collect()
    }

    fn sampler(&self, name: &str, path: &str) -> Option<&Value> {
        let (node, animation) =
            (self.names().iter().position(|known| *known == name)?, &self.json["animations"][0]);
        let channel = animation["channels"]
            .as_array()?
            .iter()
            .find(|one| one["target"]["node"] == node && one["target"]["path"] == path)?;
        Some(&animation["samplers"][channel["sampler"].as_u64()? as usize])
    }

    /// The keys on either side of `time`, and the share of the way between them.
    fn keys(&self, name: &str, path: &str, default: &[f64], time: f64) -> (Vec<f64>, Vec<f64>, f64) {
        let Some(sampler) = self.sampler(name, path) else {
            let node = &self.json["nodes"][self.names().iter().position(|known| *known == name).unwrap()];
            let value = node[path]
                .as_array()
                .map_or(default.to_vec(), |all| all.iter().map(|one| one.as_f64().unwrap()).collect());
            return (value.clone(), value, 0.0);
        };
        let (times, values) = (self.rows(&sampler["input"], 1), self.rows(&sampler["output"], default.len()));
        let next = times.partition_point(|key| key[0] <= time);
        let (from, to) = (next.saturating_sub(1), next.min(times.len() - 1));
        let is_linear = from != to && sampler["interpolation"] == "LINEAR";
        (
            values[from].to_vec(),
            values[to].to_vec(),
            if is_linear { (time - times[from][0]) / (times[to][0] - times[from][0]) } else { 0.0 },
        )
    }

    fn is_shown(&self, name: &str, time: f64) -> bool {
        self.names().contains(&name) && self.keys(name, "scale", &[1.0; 3], time).0 == [1.0; 3]
    }

    fn place(&self, name: &str, time: f64, local: DVec3) -> DVec3 {
        let (from, to, share) = self.keys(name, "rotation", &[0.0, 0.0, 0.0, 1.0], time);
        let rotation = DQuat::from_slice(&from).normalize().slerp(DQuat::from_slice(&to).normalize(), share);
        let (from, to, share) = self.keys(name, "translation", &[0.0; 3], time);
        DVec3::from_slice(&from).lerp(DVec3::from_slice(&to), share) + rotation * local
    }

    fn shown(&self, time: f64) -> Vec<&str> {
        self.names().into_iter().filter(|name| self.is_shown(name, time)).collect()
    }
}

fn breaking(settings: &str) -> Job {
    Job::of("sphere")
        .fragment(&format!("count=20; thickness=2%; threshold=0.5s=1,2s=0; spin=400; {settings}"))
}

#[test]
fn the_keys_follow_the_simulation_within_the_stated_tolerance() {
    let job = breaking("life_span=2s")
        .add("fall", "gravity", "particle=debris")
        .add("floor", "floor", "particle=debris")
        .set("source", "velocity=1,0,0; spin=0,40,0");
    let baked = Baked::of(&job);
    let frames = exactly(97, job.frames());
    assert_eq!(frames[36].iter().filter(|actor| actor.shown).count(), 20);
    for (frame, actors) in frames.iter().enumerate() {
        for actor @ Actor { shape, pose, shown, .. } in actors {
            assert_eq!(baked.is_shown(&actor.name(), frame as f64 / 24.0), *shown);
            let furthest = shape
                .mesh()
                .positions
                .iter()
                .map(|at| at - shape.pivot())
                .max_by(|a, b| a.length().total_cmp(&b.length()))
                .unwrap();
            let miss = || {
                baked
                    .place(&actor.name(), frame as f64 / 24.0, furthest)
                    .distance(pose.carry(furthest).position)
            };
            assert!(!shown || miss() <= 1e-3 * furthest.length(), "{} in frame {frame}", actor.name());
        }
    }
}

#[test]
fn the_source_is_one_node_until_the_first_birth_and_switches_fall_between_frames() {
    let baked = Baked::of(&breaking(""));
    assert_eq!((baked.shown(0.0), baked.shown(12.4 / 24.0)), (vec!["source_0"], vec!["source_0"]));
    assert_eq!(baked.shown(12.6 / 24.0), (1..=20).map(|id| format!("fragment_{id}")).collect::<Vec<_>>());
    assert_eq!(baked.sampler("fragment_1", "scale").unwrap()["interpolation"], "STEP");
}

#[test]
fn slabs_stand_in_where_what_remains_looks_different() {
    let job = breaking("remaining_thickness=10%");
    let (baked, born) = (Baked::of(&job), job.births().iter().filter(|birth| birth.time <= 1.0).count());
    let count = |kind: &str| baked.shown(1.0).iter().filter(|name| name.starts_with(kind)).count();
    assert!(born > 0 && born < 20);
    assert_eq!([count("fragment"), count("slab"), count("source")], [born, 20 - born, 0]);
}

#[test]
fn an_open_source_has_its_thickness_before_the_first_birth() {
    let job = Job::of("grid").fragment("count=5; thickness=10cm; threshold=1s=1,2s=0");
    assert_near(volume(&job.round_trip("sheet.glb")), 0.1, 1e-6);
}

#[test]
fn straight_flight_needs_two_keys_and_the_pivot_is_the_centre_of_mass() {
    let job = Job::of("box size=1,2,3; position=5,0,0").fragment("type=pieces; direction=1,0,0");
    let baked = Baked::of(&job);
    assert_eq!(
        baked.rows(&baked.sampler("fragment_1", "translation").unwrap()["output"], 3),
        [[5.0, 0.0, 0.0], [9.0, 0.0, 0.0]]
    );
    assert!(baked.sampler("fragment_1", "rotation").is_none());
}

#[test]
fn hashes_write_a_file_a_frame_and_one_frame_is_a_still_of_objects() {
    let job = breaking("threshold=0").set("", "frames=9..11");
    let names: Vec<_> = job
        .export("frames/out.###.obj", "")
        .files
        .iter()
        .map(|file| file.file_name().unwrap().to_owned())
        .collect();
    assert_eq!(names, ["out.009.obj", "out.010.obj", "out.011.obj"]);
    let job = job.set("", "frame=10");
    for name in ["still.obj", "still.gltf"] {
        let still = job.round_trip(name);
        assert_eq!(*still.parts, (1..=20).map(|id| format!("fragment_{id}")).collect::<Vec<_>>());
        assert_at(still.bounds().max, job.import("frames/out.010.obj").mesh.bounds().max);
    }
    assert!(!job.text("still.gltf").contains("animations"));
}
