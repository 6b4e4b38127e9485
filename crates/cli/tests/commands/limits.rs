//! Small files that ask for too much are refused by a process that has 1 GB of memory and a second of processor time.
#![cfg(target_os = "linux")]

use std::io::Write;

use serde_json::json;

use crate::desk::*;

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, line: &str, cause: &str) {
    let desk = Desk::new();
    desk.write(name, bytes);
    let ran = desk.shell(&format!("ulimit -v 1000000; ulimit -t 1; exec $0 {line} {name} --threads 2"));
    assert!(ran.code > 0 && ran.err.contains(cause), "{name}: {} {}", ran.code, ran.err);
}

fn zipped(name: &str, text: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default().large_file(true)).unwrap();
    zip.write_all(text.as_bytes()).unwrap();
    zip.finish().unwrap().into_inner()
}

/// What `level` makes of each number from 1 to `count`, joined.
fn levels(count: usize, level: impl Fn(usize) -> String) -> String {
    (1..=count).map(level).collect()
}

#[test]
fn a_header_that_claims_four_billion_faces() {
    let ply = "ply\nformat binary_little_endian 1.0\nelement vertex 0\nproperty float x\nproperty float y\nproperty float z\n\
        element face 4000000000\nproperty list uchar int vertex_indices\nend_header\n";
    assert_refused("a.ply", ply, "info", "4,000,000,000");
    assert_refused(
        "a.stl",
        [&[0; 80][..], &4_000_000_000u32.to_le_bytes(), &[0; 50]].concat(),
        "info",
        "4,000,000,000",
    );
    let gltf = json!({
        "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "componentType": 5126, "type": "VEC3", "count": 12_000_000_000u64 }],
    });
    assert_refused("a.gltf", gltf.to_string(), "info", "4,000,000,000");
    let mut fbx = b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0".to_vec();
    for (name, values) in [
        ("Objects", &b""[..]),
        ("Geometry", b""),
        ("PolygonVertexIndex", b"i\0\x28\x6b\xee\x01\0\0\0\x08\0\0\0\0\0\0\0\0\0\0\0"),
    ] {
        fbx.extend([200, values.len().min(1) as u32, values.len() as u32].map(u32::to_le_bytes).concat());
        fbx.extend([&[name.len() as u8], name.as_bytes(), values].concat());
    }
    fbx.resize(400, 0);
    assert_refused("a.fbx", fbx, "info", "not valid FBX");
}

#[test]
fn instances_that_multiply_past_the_limit() {
    let corners = r#"<vertex x="0" y="0" z="0"/>"#.repeat(3);
    let first = format!(r#"<object id="0"><mesh>{corners}<triangle v1="0" v2="1" v3="2"/></mesh></object>"#);
    let objects = levels(12, |id| {
        format!(
            r#"<object id="{id}">{}</object>"#,
            format!(r#"<component objectid="{}"/>"#, id - 1).repeat(10)
        )
    });
    assert_refused(
        "a.3mf",
        zipped("a.model", &format!(r#"<model>{first}{objects}<item objectid="12"/></model>"#)),
        "info",
        "--max-faces",
    );

    let copies = |level: usize| {
        levels(10, |copy| {
            format!("def \"c{copy}\" (\ninstanceable = true\nreferences = </L{}>\n) {{}}\n", level - 1)
        })
    };
    let classes = levels(12, |level| format!("class \"L{level}\" {{\n{}}}\n", copies(level)));
    assert_refused(
        "a.usda",
        format!("#usda 1.0\nclass \"L0\" {{\ndef Cube \"die\" {{}}\n}}\n{classes}{}", copies(13)),
        "info",
        "--max-faces",
    );

    let zeros = vec!["0"; 1000].join(",");
    let scatter = |level| {
        format!(
            "def PointInstancer \"p\" {{\nrel prototypes = [<{}>]\nint[] protoIndices = [{zeros}]\n",
            "/p".repeat(level + 1)
        )
    };
    assert_refused(
        "b.usda",
        format!("#usda 1.0\n{}def Cube \"p\" {{}}\n}}\n}}\n}}\n", levels(3, scatter)),
        "info",
        "--max-faces",
    );
}

#[test]
fn a_small_archive_that_unpacks_to_terabytes() {
    for (name, inner) in [("a.3mf", "a.model"), ("a.usdz", "a.usda")] {
        let mut bytes = zipped(inner, &" ".repeat(0x012345));
        while let Some(at) = bytes.windows(8).position(|eight| eight == 0x012345u64.to_le_bytes()) {
            bytes[at..at + 8].copy_from_slice(&(5u64 << 40).to_le_bytes());
        }
        assert_refused(name, bytes, "info", "--max-unpacked");
    }
}

#[test]
fn deep_nesting() {
    let usda = |depth| {
        format!("#usda 1.0\n{}def Cube \"die\" {{}}\n{}", "def \"a\" {\n".repeat(depth), "}\n".repeat(depth))
    };
    assert_refused("a.usda", usda(100_000), "info", "--max-nesting");
    assert_refused("a.3mf", zipped("a.model", &"<a>".repeat(100_000)), "info", "--max-nesting");
    assert_refused(
        "a.gltf",
        format!(r#"{{"asset":{{"version":"2.0"}},"materials":{}"#, "[".repeat(100_000)),
        "info",
        "a.gltf",
    );
    assert_refused(
        "a.fbx",
        format!("; FBX 7.4.0 project file\n{}", "A: {\n".repeat(100_000)),
        "info",
        "not valid FBX",
    );
    assert_refused("a.toml", format!("format = {}", "[".repeat(100_000)), "run", "a.toml");
    let wall = Desk::new().read("wall.glb");
    let brackets = format!("fragment -o a.glb --speed '{}1{}'", "(".repeat(5000), ")".repeat(5000));
    assert_refused("b.glb", wall, &brackets, "--max-expression-depth");

    let desk = Desk::new();
    desk.write("a.usda", usda(400));
    assert_eq!(desk.json("info a.usda")["faces"], 6);
}

#[test]
fn too_many_frames_fragments_or_pixels() {
    let desk = Desk::new();
    let wall = desk.read("wall.glb");
    assert_refused("b.glb", &wall, "fragment -o a.glb --frames 0..100000", "--max-frames");
    assert_refused("b.glb", &wall, "fragment -o a.glb --count 1000000000", "--max-");
    assert_refused("b.glb", &wall, "render -o a.png --size 40000x40000", "too large");
}
