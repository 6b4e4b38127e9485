//! Feeds libFuzzer's input to the parser that `FUZZ_TARGET` names. It writes only in the current folder.
#![no_main]

use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use flinders_graph::{Data, Graph, Runner};
use flinders_io::ImportOptions;
use flinders_job::{Context, Limits, PathPolicy};
use flinders_value::expr::{Datum, Expr, Type};
use flinders_value::{Amount, Color, Gradient, Random, Timeline, Unit};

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
    flinders_io::import(Path::new(name), &options, &context())
        .iter()
        .for_each(|read| read.mesh.validate().unwrap());
}

/// What follows a zero byte is the MTL file.
fn obj(bytes: &[u8]) {
    let mut files = bytes.splitn(2, |&byte| byte == 0);
    let (obj, mtl) = (files.next().unwrap_or_default(), files.next().unwrap_or_default());
    std::fs::write("a.mtl", mtl).unwrap();
    model("a.obj", obj);
}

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
    if let Some(Ok((Data::Mesh(mesh), _))) = graph.result_id().map(|id| runner.cook(&graph, &id)) {
        mesh.validate().unwrap();
    }
}

fn expression(text: &str) {
    let variables =
        [("area", Type::number(Unit::Area)), ("part", Type::Text), ("up", Type::vector(Unit::Plain))];
    if let Ok(expression) = Expr::compile(text, &variables, 24.0, &limits()) {
        _ = expression
            .finite(Random::new(0), |at| if at == 1 { Datum::Text("Lid") } else { Datum::number(0.5) });
    }
}

/// Amounts with units, and the other small texts that users write.
fn units(text: &str) {
    Unit::ALL.into_iter().for_each(|unit| _ = Amount::parse(text, unit, true, 24.0));
    _ = (
        Color::parse(text),
        Gradient::parse(text).map(|gradient| gradient.at(0.5)),
        Timeline::parse_range(text),
    );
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
