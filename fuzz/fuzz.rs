//! Feeds libFuzzer's input to the parser that `FUZZ_TARGET` names. It writes only in the current folder.
//!
//! An error is a fine answer to bad input. A fault is a panic, a mesh that is not valid, or too much time or memory.
#![no_main]

use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use flinders_graph::{Data, Graph, Runner};
use flinders_io::ImportOptions;
use flinders_job::{Context, Limits, PathPolicy};
use flinders_value::expr::{Datum, Expr, Type};
use flinders_value::{Amount, Color, Gradient, Random, Timeline, Unit};

const FPS: f64 = 24.0;

static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET is set"));

/// Small, so that a job that takes long or takes much memory is a fault.
fn limits() -> Limits {
    Limits {
        faces: 20_000,
        particles: 300,
        frames: 300,
        image_size: 512,
        unpacked: 1 << 24,
        ..Limits::default()
    }
}

fn context() -> Context {
    let paths = Arc::new(PathPolicy::new(&[".".into()], &[]));
    Context { limits: limits(), paths, ..Context::default() }
}

fn model(name: &str, bytes: &[u8]) {
    std::fs::write(name, bytes).unwrap();
    let options = ImportOptions { objects: true, ..Default::default() };
    if let Ok(imported) = flinders_io::import(Path::new(name), &options, &context()) {
        imported.mesh.validate().unwrap();
    }
}

/// What follows a zero byte is the MTL file.
fn obj(bytes: &[u8]) {
    let mut files = bytes.splitn(2, |&byte| byte == 0);
    let obj = files.next().unwrap_or_default();
    let mtl = files.next().unwrap_or_default();
    std::fs::write("a.mtl", mtl).unwrap();
    model("a.obj", obj);
}

/// The input is the XML alone, since random bytes would hardly ever pass the checksums of a ZIP file.
fn threemf(xml: &[u8]) {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file("a.model", stored).unwrap();
    zip.write_all(xml).unwrap();
    model("a.3mf", &zip.finish().unwrap().into_inner());
}

fn graph(text: &str) {
    let Ok(graph) = Graph::parse(text, Path::new("."), flinders::KINDS) else { return };
    let runner = Runner { context: context(), ..Runner::default() };
    let Some(result) = graph.result_id() else { return };
    if let Ok((Data::Mesh(mesh), _)) = runner.cook(&graph, &result) {
        mesh.validate().unwrap();
    }
}

fn expression(text: &str) {
    let variables =
        [("area", Type::number(Unit::Area)), ("part", Type::Text), ("up", Type::vector(Unit::Plain))];
    let Ok(expression) = Expr::compile(text, &variables, FPS, &limits()) else { return };
    let value_of = |variable: usize| {
        let (name, _) = variables[variable];
        if name == "part" { Datum::Text("Lid") } else { Datum::number(0.5) }
    };
    _ = expression.finite(Random::new(0), value_of);
}

/// Amounts with units, and the other small texts that users write.
fn units(text: &str) {
    for unit in Unit::ALL {
        _ = Amount::parse(text, unit, true, FPS);
    }
    _ = Color::parse(text);
    if let Ok(gradient) = Gradient::parse(text) {
        _ = gradient.at(0.5);
    }
    _ = Timeline::parse_range(text);
    std::fs::write("a.csv", text).unwrap();
    _ = flinders_io::read_sites(Path::new("a.csv"));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = || String::from_utf8_lossy(bytes);
    match TARGET.as_str() {
        "obj" => obj(bytes),
        "3mf" => threemf(bytes),
        "graph" => graph(&text()),
        "expression" => expression(&text()),
        "units" => units(&text()),
        extension => model(&format!("a.{extension}"), bytes),
    }
});
