//! Graph files: their errors, their cache, and their results at any number of threads.

use flinders_graph::{Graph, Runner};
use flinders_job::testing::assert_cancellable;

use crate::job::*;

const VASE: &str = r#"format = 1
fps = 24
frames = "0..12"

[[node]]
id = "vase"
kind = "sphere"

[[node]]
id = "sim"
kind = "simulation"

[[node.rule]]
id = "source"
kind = "object_to_particle"
mesh = { from = "vase" }
group = "whole"

[[node.rule]]
id = "break"
kind = "fragment"
particle = { group = "whole" }
group = "debris"
count = 30 # a few
thickness = "2%"
threshold = { keys = [["0s", 1], ["12f", 0]] }
speed = { expr = "2 + 3 * random()" }

[[node.rule]]
id = "fall"
kind = "gravity"
particle = { group = "debris" }

[[node]]
id = "out"
kind = "export"
input = { from = "sim" }
path = "broken.glb"

[layout]
vase = [10, 20]
"#;

fn loaded(text: impl AsRef<[u8]>) -> flinders_job::Result<Job> {
    let mut job = Job::new();
    job.file("graph.toml", text);
    job.graph = Graph::load(&job.path("graph.toml"), flinders::KINDS)?;
    Ok(job)
}

#[test]
fn a_graph_runs_with_paths_relative_to_itself() {
    let job = loaded(VASE).unwrap();
    assert_eq!(job.run().unwrap().files, [job.path("broken.glb")]);
    let births = job.births();
    assert_eq!(births.len(), 30);
    assert!(births.iter().all(|birth| (2.0..5.0).contains(&birth.velocity.length())));
}

#[test]
fn a_graph_reads_the_same_however_it_was_saved() {
    let output = |text: Vec<u8>| {
        let job = loaded(text).unwrap();
        job.run().unwrap();
        job.bytes("broken.glb")
    };
    let expected = output(VASE.into());
    let outputs: Vec<Vec<u8>> = crate::files_in::resaved(VASE).into_iter().map(output).collect();
    assert!(!outputs.is_empty());
    assert!(outputs.iter().all(|output| *output == expected));
}

#[test]
fn each_mistake_points_at_its_line_and_names_its_cause() {
    for (right, wrong, line, cause) in [
        ("thickness =", "thikness =", 25, "unknown key `thikness` in `break`; did you mean `thickness`?"),
        ("fps =", "fsp =", 2, "did you mean `fps`?"),
        ("\"2%\"", "\"2xy\"", 25, "unknown unit `xy`"),
        ("\"2%\"", "\"2s\"", 25, "is a time"),
        ("count = 30", "count = 0", 24, "too small"),
        ("count = 30", "count = nan", 24, "not a whole number"),
        ("count = 30", "count = = 3", 24, "not valid TOML"),
        ("\"sphere\"", "\"spere\"", 7, "did you mean `sphere`?"),
        ("\"sphere\"", "\"gravity\"", 7, "is a rule"),
        ("\"sphere\"", "\"sphere\"\nradius = { keys = [[0, 1]] }", 8, "can't change over time"),
        ("\"sphere\"", "\"weld\"\ninput = { from = \"vase\" }", 6, "cycle of wires"),
        ("from = \"vase\"", "from = \"vaze\"", 16, "did you mean `vase`?"),
        ("from = \"vase\"", "from = \"sim\"", 16, "carries the type clip"),
        ("from = \"vase\"", "form = \"vase\"", 16, "did you mean `from`?"),
        ("particle = { group = \"whole\" }", "", 19, "`break.particle`: it must be wired"),
        ("{ group = \"debris\" }", "{ group = \"debirs\" }", 32, "did you mean `debris`?"),
        ("{ group = \"debris\" }", "{ from = \"break.level\" }", 32, "carries the type number"),
        ("{ group = \"whole\" }", "{ group = \"debris\" }", 22, "would never end"),
        ("3 * random()", "3 * randm()", 27, "column 9: unknown function `randm`"),
        ("2 + 3 * random()", "2m", 27, "gives a length, not a speed"),
        ("id = \"fall\"", "id = \"vase\"", 30, "used twice"),
        ("0..12", "12..0", 3, "ends before it begins"),
        ("0..12", "0..100000", 10, "--max-frames"),
        ("format = 1", "format = 2", 1, "newer flinders"),
    ] {
        let error = loaded(VASE.replacen(right, wrong, 1)).and_then(|job| job.run()).unwrap_err();
        assert_says(&error.to_string(), &[&format!("graph.toml, line {line}: "), cause]);
        assert!(!error.is_usage());
    }
}

#[test]
fn saving_keeps_comments_and_moves_paths_with_the_file() {
    let job = loaded(VASE).unwrap().set("break", "seed=4; direction=0s=0,1,0,1s=1,0,0");
    job.file("elsewhere/.keep", "");
    let saved = job.graph.to_toml(&job.path("elsewhere"));
    assert_says(
        &saved,
        &[
            "# a few",
            "seed = 4",
            r#"path = "../broken.glb""#,
            r#"[["0s", "0,1,0"], ["1s", "1,0,0"]]"#,
            "vase = [10, 20]",
        ],
    );
}

#[cfg(unix)]
#[test]
fn a_path_is_saved_relative_to_where_a_linked_folder_really_is() {
    let job = loaded(VASE).unwrap();
    job.file("deep/down/.keep", "");
    std::os::unix::fs::symlink(job.path("deep/down"), job.path("link")).unwrap();
    assert_says(&job.graph.to_toml(&job.path("link")), &[r#"path = "../../broken.glb""#]);
}

#[test]
fn only_what_changed_is_cooked_again() {
    let job = Job::obj(&cube([0.0; 3], 1.0)).add("move", "transform", "scale=2").separate("");
    // How far the result reaches along X, and how many results had to be made for it.
    let cooked = |job: &Job| {
        let before = job.runner.context.cache.made();
        (job.mesh().bounds().max.x, job.runner.context.cache.made() - before)
    };
    assert_eq!(cooked(&job), (1.0, 4));
    assert_eq!(cooked(&job), (1.0, 0));
    let job = job.set("pieces", "piece=3");
    assert_eq!(cooked(&job), (1.0, 0), "a hidden parameter is not read");
    let job = job.set("move", "scale=4");
    assert_eq!(cooked(&job), (2.0, 3));
    job.file("model.obj", cube([0.0; 3], 10.0));
    assert_eq!(cooked(&job), (20.0, 4));
}

#[test]
fn the_bytes_are_the_same_at_any_thread_count_cached_or_cold() {
    let outputs = |threads: usize| {
        on_threads(threads, || {
            let shapes = Job::of("torus segments=150; sides=60")
                .add("b", "box", "segments=30; position=2,0,0")
                .add("all", "merge", "inputs=shape,b");
            shapes.export("in.stl", "");
            let job = Job::reading("in.stl", shapes.bytes("in.stl")).separate("explode=3cm");
            let write = |job: &Job, name: &str| {
                let files = job.export(name, "").files;
                assert!(!files.is_empty());
                files.iter().map(|file| std::fs::read(file).unwrap()).collect::<Vec<_>>()
            };
            let stills = ["a.glb", "a.obj", "a.ply", "a.stl"].map(|name| write(&job, name));
            let job = job
                .fragment("count=300; thickness=2%; clean_edges=true; spin=90; threshold=0s=1,1s=0")
                .set("", "frames=0..36");
            let job = job.add("fall", "gravity", "particle=debris").add("floor", "floor", "particle=debris");
            let cold = write(&job, "b.glb");
            assert!(cold == write(&job, "b.glb"));
            (stills, cold)
        })
    };
    let alone = outputs(1);
    assert!(alone == outputs(2) && alone == outputs(8));
}

#[test]
fn every_declaration_is_complete_and_its_defaults_are_valid() {
    assert!(!flinders::KINDS.is_empty());
    for kind in flinders::KINDS {
        assert_eq!(kind.name, kind.label.to_lowercase().replace(' ', "_"));
        // A helper changes nothing, so it need not be switched off.
        let is_helper = !kind.outputs.is_empty()
            && kind.outputs.iter().all(|output| output.ty != flinders_graph::Type::Particles);
        assert!(
            kind.is_rule() == kind.param("on").is_some() || (kind.is_rule() && is_helper),
            "{}",
            kind.name
        );
        assert!(!kind.params.is_empty() || kind.is_rule(), "{}", kind.name);
        let mut graph = Job::new().add("sim", "simulation", "").add("it", kind.name, "").graph;
        for param in kind.params {
            assert!(!param.help.is_empty());
            if let Some((key, _)) = param.shown_when {
                assert!(kind.param(key).is_some());
            }
            if let Some(default) = param.default {
                graph.preset("it", param.key, default).unwrap();
            }
        }
    }
}

#[test]
fn a_job_past_a_limit_is_refused_with_the_flag_that_raises_it() {
    assert_says(
        &Job::of("grid columns=100000; rows=100000").error(),
        &["10,000,000,000 faces", "--max-faces"],
    );
    assert_says(&Job::of("box").fragment("count=1000000000").error(), &["rule `break`", "--max-particles"]);
    assert_says(&Job::of("box").fragment("count=9000000").error(), &["--max-faces"]);
    assert_says(
        &Job::of("box").fragment("").set("sim", "rate=100000; start=-1000s").error(),
        &["too many ticks"],
    );
    assert_says(&Job::of("box size=1e15").add("grow", "transform", "scale=1e15").error(), &["out of range"]);
}

#[test]
fn checking_a_long_graph_can_be_cancelled() {
    let nodes: String = (0..8192).map(|index| format!("[[node]]\nid = 'n{index}'\nkind = 'box'\n")).collect();
    let job = loaded(format!("format = 1\n{nodes}")).unwrap();
    // Only one node is cooked, so nearly all the checks are made while the graph is read.
    assert_cancellable(8, |context| {
        Runner { context: context.clone(), ..Runner::default() }.cook(&job.graph, "n0")
    });
}
