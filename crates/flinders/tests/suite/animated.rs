//! Animated objects and lights from glTF.

use serde_json::json;

use crate::gltf::Gltf;
use crate::job::*;

impl Gltf {
    /// Moves `node` evenly from one place to another in the first two seconds.
    fn moving(mut self, node: usize, from: [f32; 3], to: [f32; 3]) -> Self {
        let (input, output) =
            (self.accessor("SCALAR", &[0.0, 2.0]), self.accessor("VEC3", &[from, to].concat()));
        let channel = json!({ "sampler": 0, "target": { "node": node, "path": "translation" } });
        self.json["animations"] =
            json!([{ "channels": [channel], "samplers": [{ "input": input, "output": output }] }]);
        self
    }
}

#[test]
fn an_object_enters_with_its_animation_and_its_fragments_inherit_that() {
    let nodes = json!([{ "children": [1], "translation": [0, 7, 0] }, { "name": "Tri", "mesh": 0 }]);
    let job = Gltf::new().with("nodes", nodes).moving(0, [0.0; 3], [6.0, 0.0, 0.0]).job().add(
        "twice",
        "transform",
        "scale=2",
    );
    let job = job.fragment("count=1; speed=0; threshold=0s=1,1s=1,1s=0");
    assert_at(job.births()[0].centre, [6.0 + 2.0 / 3.0, 2.0 / 3.0, 0.0]);
    assert_at(job.births()[0].velocity, [6.0, 0.0, 0.0]);
    assert!(!job.has_note("not_read"));
    assert_at(job.set("source", "follow=false").births()[0].centre, [2.0 / 3.0, 14.0 + 2.0 / 3.0, 0.0]);
}

#[test]
fn parts_that_move_apart_stay_at_rest_with_a_note_unless_each_is_a_particle() {
    let nodes = json!([{ "name": "Still", "mesh": 0 }, { "name": "Moving", "mesh": 0 }]);
    let job = Gltf::new().with("nodes", nodes).moving(1, [0.0; 3], [0.0, 0.0, 2.0]).job().object("");
    assert!(job.has_note("parts_move_apart") && job.place_at(24).z == 0.0);
    let job = job.set("source", "each=part");
    assert!(!job.has_note("parts_move_apart") && job.place_at(24).z == 0.0);
    assert_near(job.path_of(1)[24].position.z, 1.0, 1e-6);
}

#[test]
fn an_animated_empty_is_a_helper_by_its_name_or_through_a_node() {
    let nodes = json!([{ "name": "Tri", "mesh": 0 }, { "name": "Bullet" }]);
    let job = Gltf::new()
        .with("nodes", nodes)
        .moving(1, [0.2, 0.2, 1.0], [0.2, 0.2, -1.0])
        .job()
        .fragment("count=1; helpers=Bul*");
    assert_near(job.births()[0].time, 0.9, 1.01 / 120.0);
    let job = job.set("break", "helpers={from='node'}").add("node", "node", "name=Bullet");
    assert_near(job.births()[0].time, 0.9, 1.01 / 120.0);
    assert_says(&job.set("node", "name=Bulet").error(), &["rule `node`", "did you mean `Bullet`?"]);
}

#[test]
fn a_files_spot_light_moves_and_falls_off_by_the_inverse_square() {
    let lamp = json!({ "name": "Lamp", "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    let mut file = Gltf::new().with("nodes", json!([{ "name": "Tri", "mesh": 0 }, lamp])).moving(
        1,
        [0.2, 0.2, 5.0],
        [0.2, 0.2, 1.0],
    );
    let spot =
        json!({ "type": "spot", "intensity": 9, "spot": { "innerConeAngle": 0.01, "outerConeAngle": 0.02 } });
    file.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [spot] } });
    // It gives 1 from 3 m away, where it is after a second.
    let job = file.job().fragment("count=30; use_lights=true");
    assert!(job.births().len() < 5 && job.births()[0].centre.distance([0.2, 0.2, 0.0].into()) < 0.15);
    assert_near(job.births()[0].time, 1.0, 1.01 / 120.0);
    let job = job.set("break", "lights={from='dim'}").add("dim", "light", "mesh=shape; intensity=4");
    assert_near(job.births()[0].time, 1.5, 1.01 / 120.0);
}

#[test]
fn an_animated_obstacle_lifts_a_body() {
    let file =
        Gltf::new().with("nodes", json!([{ "mesh": 0, "rotation": [-0.5f64.sqrt(), 0, 0, 0.5f64.sqrt()] }]));
    let job = file
        .moving(0, [0.0; 3], [0.0, 1.0, 0.0])
        .job()
        .add("die", "box", "size=10cm; position=0.25,0.05,-0.25")
        .object("");
    let job = job.add("fall", "gravity", "particle=it").add(
        "collide",
        "shape_collision",
        "particle=it; obstacles=shape; bounce=0",
    );
    assert_near(job.place_at(24).y, 0.55, 0.005);
    assert_near(job.place_at(96).y, 1.05, 0.005);
}
