//! An editor in a scratch folder, and a plain HTTP client for it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use flinders_editor::{Editor, Options};
use serde_json::{Value, json};

pub const GRAPH: &str = r#"# Two boxes.
format = 1

[[node]]
id = "small"
kind = "box"
# A crate.
size = "1m"   # each way

[[node]]
kind = "box"
id = "large"
size = 2
position = [4, 0, 0]

[[node]]
id = "both"
kind = "merge"
inputs = [{ from = "small" }, { from = "large" }]

[[node]]
id = "pieces"
kind = "separate_pieces"
input = { from = "both" }

[[node]]
id = "out"
kind = "export"
input = { from = "pieces" }
path = "out.glb"
"#;

pub struct Client {
    /// The graph is in `work`, below this.
    pub outside: tempfile::TempDir,
    pub host: String,
    pub token: String,
}

pub fn put(id: &str, key: &str, value: impl Into<Value>) -> Value {
    json!({ "op": "put", "id": id, "key": key, "value": value.into() })
}

impl Client {
    pub fn new(graph: &str) -> Self {
        let mut client =
            Self { outside: tempfile::tempdir().unwrap(), host: String::new(), token: String::new() };
        std::fs::create_dir(client.path("")).unwrap();
        client.write("a.toml", graph);
        client.start();
        client
    }

    pub fn start(&mut self) {
        let editor =
            Editor::start(Options { file: Some(self.path("a.toml")), ..Options::default() }).unwrap();
        let parts: Vec<&str> = editor.address().split('/').collect();
        (self.host, self.token) = (parts[2].to_owned(), parts[3].to_owned());
        std::thread::spawn(move || editor.serve());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.outside.path().join("work").join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Sends a request line and headers as they are.
    pub fn raw(&self, head: &str, body: &[u8]) -> (u16, Vec<u8>) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        stream.write_all(&[head.as_bytes(), b"\r\nConnection: close\r\n\r\n", body].concat()).unwrap();
        stream.read_to_end(&mut answer).unwrap();
        let start = answer.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4;
        (str::from_utf8(&answer[9..12]).unwrap().parse().unwrap(), answer[start..].to_vec())
    }

    pub fn request(&self, method: &str, path: &str, body: &[u8]) -> (u16, Vec<u8>) {
        let Self { host, token, .. } = self;
        let head = format!(
            "{method} /{token}/api/{path} HTTP/1.1\r\nHost: {host}\r\nContent-Type: application/json"
        );
        self.raw(&format!("{head}\r\nContent-Length: {}", body.len()), body)
    }

    pub fn get(&self, path: &str) -> Value {
        serde_json::from_slice(&self.request("GET", path, b"").1).unwrap()
    }

    /// The state after it, or why it was refused.
    pub fn send(&self, command: Value) -> Result<Value, String> {
        match self.request("POST", "command", command.to_string().as_bytes()) {
            (200, body) => Ok(serde_json::from_slice(&body).unwrap()),
            (_, body) => Err(String::from_utf8(body).unwrap()),
        }
    }

    /// Waits for a state in which something holds.
    pub fn until(&self, holds: impl Fn(&Value) -> bool) -> Value {
        let (mut state, start) = (self.get("state?after=0"), Instant::now());
        while !holds(&state) {
            assert!(start.elapsed() < Duration::from_secs(100), "it stays at {state}");
            state = self.get(&format!("state?after={}", state["serial"]));
        }
        state
    }

    pub fn result(&self) -> Value {
        self.until(|state| {
            state["result"]["asked"] == state["asked"] && state["result"]["is_partial"] == false
        })["result"]
            .take()
    }

    pub fn edit(&self, edits: &[Value]) -> Value {
        self.send(json!({ "do": "edit", "edits": edits })).unwrap();
        self.result()
    }

    pub fn export(&self) -> Value {
        self.send(json!({ "do": "export" })).unwrap();
        self.until(|state| state["export"]["task"].is_null())["export"].take()
    }

    pub fn floats(&self, path: &str) -> Vec<f32> {
        self.request("GET", path, b"")
            .1
            .chunks(4)
            .map(|four| f32::from_le_bytes(four.try_into().unwrap()))
            .collect()
    }
}
