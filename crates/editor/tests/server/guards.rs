//! What the server refuses.

use serde_json::json;

use crate::client::{Client, GRAPH, put};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

#[test]
fn a_request_needs_the_token_and_the_servers_own_host_and_origin() {
    let (client, other) = (Client::new(GRAPH), Client::new(GRAPH));
    let Client { host, token, .. } = &client;
    let status = |path: &str, headers: &str| client.raw(&format!("GET {path} HTTP/1.1\r\n{headers}"), b"").0;
    let (state, own) = (format!("/{token}/api/state?after=0"), format!("Host: {host}"));
    assert!(host.starts_with("127.0.0.1:") && token.len() == 32 && *token != other.token);
    assert_eq!(status(&state, &own), 200);
    assert_eq!(status(&state, &format!("{own}\r\nOrigin: http://{host}")), 200);
    assert_eq!(status(&state, &own.replace("127.0.0.1", "localhost")), 200);
    for path in [
        "/",
        "/main.js",
        "/api/state?after=0",
        &state.replace(token, &other.token),
        &state.replace(token, &token[..31]),
    ] {
        assert_eq!(status(path, &own), 403, "{path}");
    }
    for foreign in [
        "example.test",
        &host.replace("127.0.0.1", "example.test"),
        &host.replace("1:", "1.example.test:"),
        &other.host,
    ] {
        assert_eq!(status(&state, &format!("Host: {foreign}")), 403, "{foreign}");
        for upgrade in ["", "\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13"] {
            assert_eq!(
                status(&state, &format!("{own}\r\nOrigin: http://{foreign}{upgrade}")),
                403,
                "{foreign}"
            );
        }
    }
    assert_eq!(status(&state, &format!("{own}\r\nOrigin: null")), 403);
    assert_eq!(status(&format!("/{token}/../a.toml"), &own), 404);
}

/// Ways from the graph's folder to a file beside it.
fn ways_out(client: &Client, name: &str) -> Vec<String> {
    let whole = client.outside.path().join(name).display().to_string();
    let mut ways = vec![format!("../{name}"), format!("none/../../{name}"), format!("..\\{name}"), whole];
    if cfg!(unix) {
        #[cfg(unix)]
        std::os::unix::fs::symlink("..", client.path("link")).unwrap_or_default();
        ways.push(format!("link/{name}"));
    }
    ways
}

#[test]
fn nothing_outside_the_folder_is_read() {
    let client = Client::new(GRAPH);
    client.write("../secret.obj", TRIANGLE);
    client.write("../secret.toml", GRAPH);
    client.edit(&[json!({ "op": "add", "id": "model", "kind": "import" })]);
    for way in ways_out(&client, "secret.obj") {
        let status = &client.edit(&[put("model", "path", way.as_str())])["statuses"]["model"];
        assert!(
            status["errors"][0]["text"].as_str().unwrap().contains("outside the graph's folder"),
            "{way}: {status}"
        );
    }
    for way in ways_out(&client, "secret.toml") {
        assert!(client.send(json!({ "do": "open", "path": way })).is_err(), "{way}");
    }
    assert_eq!(client.get("names?picks=models"), json!([]));

    client.write("../secret.png", include_bytes!("../../../../samples/stroke.png"));
    client.write("a.mtl", "newmtl paint\nmap_Kd ../secret.png\n");
    client.write("a.obj", format!("mtllib a.mtl\nusemtl paint\n{TRIANGLE}"));
    assert!(
        client.edit(&[put("model", "path", "a.obj")])["statuses"]["model"]["notes"]
            .to_string()
            .contains("outside")
    );
}

#[test]
fn a_file_that_the_named_graph_reads_may_lie_outside_but_not_its_neighbours() {
    let mut client =
        Client::new("format = 1\n[[node]]\nid = \"model\"\nkind = \"import\"\npath = \"../named.obj\"\n");
    client.write("../named.obj", TRIANGLE);
    client.write("../other.obj", TRIANGLE);
    client.start();
    assert_eq!(client.result()["scene"]["still"]["faces"], 1);
    assert!(client.edit(&[put("model", "path", "../other.obj")])["scene"].is_null());
}

#[test]
fn nothing_outside_the_folder_is_written() {
    let client = Client::new(GRAPH);
    for way in ["b.glb", "made/{piece}.glb"].iter().flat_map(|name| ways_out(&client, name)) {
        client.edit(&[put("out", "path", way.as_str())]);
        assert!(client.export()["error"].as_str().unwrap().contains("outside the graph's folder"), "{way}");
        assert!(client.send(json!({ "do": "save", "name": way })).is_err(), "{way}");
    }
    for query in
        ["name=../b.obj", "name=b.obj&folder=..", "name=b.obj&folder=link/new", "name=.b.obj", "name=b.sh"]
    {
        assert_eq!(client.request("PUT", &format!("file?{query}"), b"").0, 400, "{query}");
    }
    assert_eq!(std::fs::read_dir(client.outside.path()).unwrap().count(), 1);
}

#[test]
fn an_upload_has_a_limit_and_replaces_no_file() {
    let client = Client::new(GRAPH);
    let Client { host, token, .. } = &client;
    let head = format!(
        "PUT /{token}/api/file?name=b.obj HTTP/1.1\r\nHost: {host}\r\nContent-Length: {}",
        (1u64 << 30) + 1
    );
    assert_eq!(client.raw(&head, b"").0, 413);
    let names = ["one", "two", "one"]
        .map(|text| String::from_utf8(client.request("PUT", "file?name=b.obj", text.as_bytes()).1).unwrap());
    assert_eq!(names, ["\"b.obj\"", "\"b-2.obj\"", "\"b.obj\""]);
    assert_eq!([client.text("b.obj"), client.text("b-2.obj")], ["one", "two"]);
}
