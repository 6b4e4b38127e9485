//! What is cooked, what is said of it, and what is sent.

use serde_json::{Value, json};

use crate::client::{Client, GRAPH, put};

fn add(id: &str, kind: &str, owner: Option<&str>) -> Value {
    json!({ "op": "add", "id": id, "kind": kind, "owner": owner })
}

/// The small box falls.
fn falling() -> Client {
    let client = Client::new(GRAPH);
    client.edit(&[
        add("sim", "simulation", None),
        add("source", "object_to_particle", Some("sim")),
        put("source", "mesh", json!({ "from": "small" })),
        add("fall", "gravity", Some("sim")),
        put("fall", "particle", "objects"),
        put("out", "input", json!({ "from": "sim" })),
    ]);
    client
}

fn played(client: &Client) -> Value {
    let has_ended = |state: &Value| {
        state["result"]["asked"] == state["asked"] && !state["result"]["scene"]["reel"]["levels"].is_null()
    };
    client.until(has_ended)["result"]["scene"]["reel"].take()
}

/// How far the box has fallen after a second.
fn fall(client: &Client) -> f32 {
    -client.floats(&format!("frame?reel={}&frame=24", played(client)["id"]))[3]
}

#[test]
fn explode_sends_new_points_and_nothing_else() {
    let client = Client::new(GRAPH);
    let mut before = client.result()["scene"].take();
    let mut after = client.edit(&[put("pieces", "explode", "1m")])["scene"].take();
    let points = client.floats(&format!("blobs?numbers={}", after["batches"][0]["points"]));
    assert_eq!(points[1..].iter().step_by(4).copied().fold(0.0, f32::max), 6.0);
    for scene in [&mut before, &mut after] {
        _ = (
            scene["bounds"].take(),
            scene["batches"][0]["points"].take(),
            scene["batches"][0]["measures"].take(),
        );
    }
    assert!(before["batches"][0]["corners"].is_u64(), "{before}");
    assert_eq!(before, after);
}

#[test]
fn each_faulty_node_has_its_own_error_and_the_others_still_cook() {
    let client = Client::new(GRAPH);
    let result = client.edit(&[put("small", "size", "2s"), put("out", "splat", true)]);
    let statuses = &result["statuses"];
    assert!(
        statuses["small"]["errors"][0]["key"] == "size" && statuses["out"]["errors"][0]["key"] == "splat"
    );
    assert!(statuses["both"]["waits_for"] == "small" && result["scene"].is_null());
    assert_eq!(result["obstacle"], "Nothing to show until small is mended");
    client.send(json!({ "do": "view", "viewed": "large" })).unwrap();
    assert_eq!(client.result()["scene"]["still"]["faces"], 6);
    let cycle = client.edit(&[put("both", "inputs", json!([{ "from": "pieces" }]))]);
    assert!(cycle["statuses"]["both"]["errors"][0]["text"].as_str().unwrap().contains("cycle"));
}

#[test]
fn a_bypassed_node_passes_its_input_on_and_a_bypassed_rule_does_nothing() {
    let client = Client::new(GRAPH);
    let faces = |edits: &[Value]| client.edit(edits)["scene"]["still"]["faces"].take();
    assert_eq!(faces(&[put("pieces", "output", "some")]), 6);
    assert_eq!(faces(&[put("pieces", "bypass", true), put("pieces", "count", "wrong")]), 12);
    assert_eq!(faces(&[put("small", "bypass", true)]), 6);

    let client = falling();
    client.edit(&[
        add("two", "number", Some("sim")),
        put("two", "value", 2),
        put("fall", "strength", json!({ "from": "two" })),
    ]);
    assert!((fall(&client) - 1.0).abs() < 0.02);
    client.edit(&[put("two", "bypass", true)]);
    assert!((fall(&client) - 9.81 / 2.0).abs() < 0.05);
    client.edit(&[put("fall", "bypass", true)]);
    assert!(fall(&client).abs() < 1e-9);
}

#[test]
fn an_edit_cancels_the_cook_that_it_outdates_and_a_move_of_a_node_does_not() {
    let client = falling();
    // It would run for hours, and keeps just within the limit on particles.
    let endless = [
        add("dust", "emitter", Some("sim")),
        put("dust", "rate", 2500),
        put("dust", "life_span", 1),
        put("", "frames", "0..90000"),
    ];
    client.edit(&endless);
    client.until(|state| state["result"]["scene"]["reel"]["played"].as_u64() > Some(2));
    client.edit(&[json!({ "op": "remove", "id": "dust" }), put("", "frames", "0..24")]);
    let reel = played(&client);
    assert_eq!(reel["cached"], 25);
    client.edit(&[json!({ "op": "place", "id": "sim", "at": [1, 2] }), put("out", "path", "b.glb")]);
    assert_eq!(played(&client)["id"], reel["id"]);
}

#[test]
fn pickers_offer_what_reaches_their_node() {
    let client = Client::new(GRAPH);
    client.edit(&[
        add("cut", "delete", None),
        put("cut", "input", json!({ "from": "pieces" })),
        put("cut", "apply_to", "none"),
    ]);
    assert_eq!(client.get("names?picks=selections&id=cut"), json!(["piece_0", "piece_1"]));
    assert_eq!(client.export()["files"], json!(["out.glb"]));
    assert_eq!(client.get("names?picks=models"), json!(["out.glb"]));
}
