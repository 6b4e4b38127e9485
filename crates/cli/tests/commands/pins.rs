//! Pins the bytes that each example and each main mode of each command writes, on one thread and on several.
//!
//! `pins.txt` has a digest and a command on each line. After a deliberate correction, run this test with
//! `FLINDERS_REPIN=1` to write the new digests, and say in the commit why they changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use flinders_job::Key;
use rayon::prelude::*;

use crate::desk::Desk;

const PINS: &str = include_str!("pins.txt");

/// What the JSON says of the machine and not of the result.
const UNPINNED_KEYS: [&str; 2] = ["files", "inputs"];

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The files directly in `folder`, by name.
fn files_in(folder: &Path) -> BTreeSet<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.is_file()).collect()
}

/// Runs the commands of a line, which ` && ` separates, beside copies of the examples and the samples. Returns a
/// digest of their JSON and of all that they leave in `out`.
fn digest(line: &str, threads: usize) -> String {
    let desk = Desk::new();
    for folder in ["examples", "samples"] {
        std::fs::create_dir(desk.path(folder)).unwrap();
        for file in files_in(&repository().join(folder)) {
            std::fs::copy(&file, desk.path(folder).join(file.file_name().unwrap())).unwrap();
        }
    }
    std::fs::create_dir(desk.path("out")).unwrap();

    let mut bytes = Vec::new();
    for command in line.split(" && ") {
        let mut json = desk.json(&format!("{command} --threads {threads}"));
        json.as_object_mut().unwrap().retain(|key, _| !UNPINNED_KEYS.contains(&key.as_str()));
        bytes.extend(json.to_string().into_bytes());
    }
    for file in files_in(&desk.path("out")) {
        bytes.extend(file.file_name().unwrap().as_encoded_bytes());
        bytes.extend(std::fs::read(file).unwrap());
    }
    Key::of_bytes(&bytes).to_string()
}

#[test]
fn every_pinned_output_is_unchanged_on_one_thread_and_on_three() {
    let pins: Vec<(&str, &str)> = PINS.lines().map(|line| line.split_once(' ').unwrap()).collect();
    assert!(pins.len() > 50);
    let found: Vec<[String; 2]> =
        pins.par_iter().map(|(_, command)| [digest(command, 1), digest(command, 3)]).collect();

    let mut changed = Vec::new();
    let mut repinned = String::new();
    for ((pinned, command), [on_one, on_three]) in pins.iter().zip(&found) {
        assert_eq!(on_one, on_three, "the number of threads changes `{command}`");
        repinned += &format!("{on_one} {command}\n");
        if on_one != pinned {
            changed.push(command);
        }
    }
    if std::env::var_os("FLINDERS_REPIN").is_some() {
        std::fs::write(repository().join("crates/cli/tests/commands/pins.txt"), repinned).unwrap();
    }
    assert!(changed.is_empty(), "these outputs have changed: {changed:#?}");
}

#[test]
fn every_example_is_pinned() {
    let mut graphs = files_in(&repository().join("examples"));
    graphs.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    assert!(!graphs.is_empty());
    for graph in graphs {
        let command = format!("run examples/{} ", graph.file_name().unwrap().display());
        assert!(PINS.contains(&command), "pins.txt has no `{command}`");
    }
}
