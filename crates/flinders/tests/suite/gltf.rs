//! Writes small glTF documents by hand.

use serde_json::{Value, json};

use crate::job::*;

/// A document with a right triangle, facing +Z, on one node.
pub struct Gltf {
    pub json: Value,
    pub bytes: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "nodes": [{ "name": "Tri", "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": {} }] }],
            "accessors": [],
            "bufferViews": [],
        });
        Self { json, bytes: Vec::new() }.attribute(
            "POSITION",
            "VEC3",
            &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0],
        )
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() }));
        self.bytes.extend(bytes);
        views.len() - 1
    }

    pub fn accessor(&mut self, kind: &str, values: &[f32]) -> usize {
        let width = if kind == "MAT4" {
            16
        } else {
            kind.strip_prefix("VEC").map_or(1, |width| width.parse().unwrap())
        };
        let view = self.view(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
        let accessors = self.json["accessors"].as_array_mut().unwrap();
        accessors.push(
            json!({ "bufferView": view, "componentType": 5126, "type": kind, "count": values.len() / width }),
        );
        accessors.len() - 1
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute(mut self, semantic: &str, kind: &str, values: &[f32]) -> Self {
        self.primitive()["attributes"][semantic] = self.accessor(kind, values).into();
        self
    }

    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.json[key] = value;
        self
    }

    pub fn job(mut self) -> Job {
        if self.json["buffers"].is_null() {
            self.json["buffers"] = json!([{ "uri": "the%20data.bin", "byteLength": self.bytes.len() }]);
        }
        let job = Job::reading("model/a.gltf", self.json.to_string());
        job.file("model/the data.bin", &self.bytes);
        job.file("outside.bin", &self.bytes);
        job
    }
}
