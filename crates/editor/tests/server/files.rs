//! Saving, undoing, drafts, and changes on disk.

use serde_json::{Value, json};

use crate::client::{Client, GRAPH, put};

fn size_in(state: &Value) -> &Value {
    &state["document"]["nodes"][0]["values"]["size"]
}

#[test]
fn saving_changes_only_what_was_edited() {
    for ending in ["\n", "\r\n"] {
        let client = Client::new(&GRAPH.replace('\n', ending));
        let place = json!({ "op": "place", "id": "both", "at": [10, -20] });
        client.edit(&[
            put("small", "size", "30cm"),
            place,
            json!({ "op": "add", "id": "ball", "kind": "sphere" }),
        ]);
        client.send(json!({ "do": "save" })).unwrap();
        let added = "\n[[node]]\nid = \"ball\"\nkind = \"sphere\"\n\n[layout]\nboth = [10, -20]\n";
        assert_eq!(
            client.text("a.toml"),
            (GRAPH.replace("\"1m\"", "\"30cm\"") + added).replace('\n', ending)
        );
        assert_eq!(std::fs::read_dir(client.path("")).unwrap().count(), 1);
    }
}

#[test]
fn rules_are_added_to_their_own_simulation_and_change_places_with_their_comments() {
    let rule = |id: &str| format!("\n# About {id}.\n[[node.rule]]\nid = \"{id}\"\nkind = \"time\"\n");
    let (head, tail) = (
        "format = 1\n\n[[node]]\nid = \"sim\"\nkind = \"simulation\"\n",
        "\n[[node]]\nid = \"box\"\nkind = \"box\"\n",
    );
    let client = Client::new(&[head, &rule("a"), &rule("b"), tail].concat());
    let shift = |id: &str, later: bool| json!({ "op": "shift", "id": id, "later": later });
    client.edit(&[
        shift("b", false),
        shift("b", false),
        json!({ "op": "add", "id": "c", "kind": "time", "owner": "sim" }),
        shift("c", true),
    ]);
    client.send(json!({ "do": "save" })).unwrap();
    assert_eq!(
        client.text("a.toml"),
        [head, &rule("b"), &rule("a"), &rule("c").replace("# About c.\n", ""), tail].concat()
    );
}

#[test]
fn a_drag_is_one_step_to_undo_and_a_refused_edit_changes_nothing() {
    let client = Client::new(GRAPH);
    for size in [2, 3, 4] {
        client
            .send(json!({ "do": "edit", "edits": [put("small", "size", size)], "gesture": "drag" }))
            .unwrap();
    }
    assert!(
        client
            .send(json!({ "do": "edit", "edits": [put("small", "size", 9), put("nobody", "size", 9)] }))
            .is_err()
    );
    let undone = client.send(json!({ "do": "undo" })).unwrap();
    assert!(
        size_in(&undone) == "1m"
            && undone["document"]["is_dirty"] == false
            && undone["document"]["can_undo"] == false
    );
    assert_eq!(size_in(&client.send(json!({ "do": "redo" })).unwrap()), 4);
}

#[test]
fn a_change_on_disk_is_followed_and_never_written_over() {
    let client = Client::new(GRAPH);
    client.write("a.toml", GRAPH.replace("1m", "50cm"));
    client.until(|state| size_in(state) == "50cm");
    client.edit(&[put("small", "size", 3)]);
    let theirs = GRAPH.replace("1m", "7m");
    client.write("a.toml", &theirs);
    assert!(client.send(json!({ "do": "save" })).unwrap_err().contains("has changed on disk"));
    client.write("taken.toml", "");
    assert!(client.send(json!({ "do": "save", "name": "taken" })).unwrap_err().contains("it exists"));
    client.send(json!({ "do": "save", "name": "mine" })).unwrap();
    assert_eq!([client.text("a.toml"), client.text("mine.toml")], [theirs, GRAPH.replace("\"1m\"", "3")]);
}

#[test]
fn a_new_server_takes_up_unsaved_work_and_knows_what_it_was_based_on() {
    let mut client = Client::new(GRAPH);
    client.edit(&[put("small", "size", 3)]);
    client.write("a.toml", GRAPH.replace("1m", "7m"));
    client.start();
    let state = client.get("state?after=0");
    assert!(
        size_in(&state) == 3
            && state["document"]["is_restored"] == true
            && state["document"]["has_conflict"] == true
    );
    assert!(client.send(json!({ "do": "save" })).is_err());
    assert_eq!(size_in(&client.send(json!({ "do": "revert" })).unwrap()), "7m");
}

#[test]
fn two_editors_of_one_graph_keep_both_drafts() {
    let mut client = Client::new(GRAPH);
    let first = (client.host.clone(), client.token.clone());
    client.start();
    client.edit(&[put("small", "size", 3)]);
    (client.host, client.token) = first;
    client.edit(&[put("small", "size", 4)]);
    assert_eq!(client.get("drafts"), json!(["a-2.toml", "a.toml"]));
    client.send(json!({ "do": "undo" })).unwrap();
    assert_eq!(client.get("drafts"), json!(["a.toml"]));
    assert!(client.text(".a.toml.draft").contains("size = 3"));
}

#[test]
fn a_graph_that_was_never_saved_has_nothing_to_go_back_to() {
    let client = Client::new(GRAPH);
    client.send(json!({ "do": "open" })).unwrap();
    client.edit(&[json!({ "op": "add", "id": "ball", "kind": "sphere" })]);
    assert!(client.send(json!({ "do": "revert" })).unwrap_err().contains("never been saved"));
    assert!(client.text(".untitled.toml.draft").contains("sphere"));
}
