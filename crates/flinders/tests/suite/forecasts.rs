//! A job that is certain to pass a limit is refused before it is cooked, and no other job is.

use flinders_graph::Graph;

use crate::job::*;

/// Merges the last node with itself `times` times, as the nodes `n1`, `n2` and so on.
fn doubled(mut job: Job, times: usize) -> Job {
    for step in 1..=times {
        let inputs = format!("inputs={0},{0}", job.last);
        job = job.add(&format!("n{step}"), "merge", &inputs);
    }
    job
}

/// The job with its graph read from a file, so that errors name their nodes.
fn saved(mut job: Job) -> Job {
    job.file("graph.toml", job.graph.text());
    job.graph = Graph::load(&job.path("graph.toml"), flinders::KINDS).unwrap();
    job
}

/// How many results the job's runner has made.
fn results_made(job: &Job) -> usize {
    job.runner.context.cache.made()
}

/// A simulation in which `first` emits into a group, `between` adds rules, and `second` emits from that group. The
/// shape of the particles is a node, which is cooked before the simulation can start.
fn two_emitters(first: &str, between: impl FnOnce(Job) -> Job, second: &str) -> Job {
    let job = Job::of("box").add("sim", "simulation", "").set("", "frames=0..2");
    let job = between(job.add("first", "emitter", &format!("group=g; shape=shape; {first}")));
    job.add("second", "emitter", &format!("group=h; particle=g; {second}"))
}

#[test]
fn faces_that_double_past_the_limit_are_refused_with_nothing_cooked() {
    // A box has 6 faces, and 6 × 2²⁴ is the first count over 100 million.
    let job = saved(doubled(Job::of("box"), 25).add("out", "export", "path=a.glb"));
    let expected = ["`n24`: 100,663,296 faces are over the limit", "--max-faces"];
    assert_says(&job.run().unwrap_err().to_string(), &expected);
    assert_says(&job.error(), &expected);

    let survey = job.runner.survey(&job.graph, None).unwrap();
    let [error] = &survey.errors[..] else { panic!("{:?}", survey.errors) };
    assert_eq!(error.member(), Some(("n24", "")));
    assert_eq!(survey.nodes["n24"].waits_for, None);
    for id in ["shape", "n23", "n25"] {
        assert_eq!(survey.nodes[id].waits_for.as_deref(), Some("n24"));
    }
    assert_eq!(results_made(&job), 0);
}

#[test]
fn a_model_that_is_doubled_is_refused_as_soon_as_it_is_read() {
    let job = || saved(doubled(Job::obj(&cube([0.0; 3], 1.0)).add("move", "transform", "scale=2"), 25));
    let cooked = job();
    assert_says(&cooked.error(), &["`n24`: 100,663,296 faces"]);
    assert_eq!(results_made(&cooked), 1);

    let surveyed = job();
    let survey = surveyed.runner.survey(&surveyed.graph, None).unwrap();
    assert_eq!(survey.errors.len(), 1);
    assert_eq!(results_made(&surveyed), 1);
}

#[test]
fn a_survey_keeps_what_is_cached_and_cooks_what_other_nodes_need() {
    let job = Job::of("box").add("move", "transform", "scale=2");
    job.mesh();
    let job = job.add("cut", "shatter", "count=1e9").add("other", "sphere", "");
    let survey = job.runner.survey(&job.graph, None).unwrap();
    assert_eq!(survey.errors.len(), 1);
    assert!(survey.nodes["move"].result.is_some());
    assert!(survey.nodes["other"].result.is_some());
    assert!(survey.nodes["cut"].result.is_none());
}

#[test]
fn the_forecast_of_faces_is_exact_for_primitives_and_their_tessellations() {
    let shapes = ["box segments=2", "sphere", "cylinder rings=3", "cylinder caps=false", "torus", "grid"];
    let tessellations = [
        "iterations=2",
        "iterations=2; tessellate_on=triangles",
        "iterations=2; tessellate_method=face_center",
        "bypass=true",
    ];
    for shape in shapes {
        for tessellation in tessellations {
            let job = || doubled(Job::of(shape).add("finer", "tessellate", tessellation), 2);
            let faces = job().mesh().face_count();

            let mut at_limit = job();
            at_limit.runner.context.limits.faces = faces;
            assert_eq!(at_limit.mesh().face_count(), faces);

            let mut over_limit = job();
            over_limit.runner.context.limits.faces = faces - 1;
            assert_says(&over_limit.error(), &["--max-faces"]);
            assert_eq!(results_made(&over_limit), 0, "{shape}; {tessellation}");
        }
    }
}

#[test]
fn faces_that_will_not_be_made_are_not_counted() {
    let huge = || Job::of("grid columns=100000; rows=100000");
    assert_eq!(doubled(huge().set("shape", "bypass=true"), 2).mesh().face_count(), 0);
    assert_eq!(huge().add("unrelated", "box", "").mesh().face_count(), 6);
    assert_eq!(doubled(Job::of("box").add("less", "delete", ""), 30).mesh().face_count(), 0);

    let mut replaced = doubled(huge(), 2);
    replaced.runner.given.insert("shape".into(), (Job::of("box").mesh(), Default::default()));
    assert_eq!(replaced.mesh().face_count(), 24);

    let by_points = Job::of("box").add("cut", "shatter", "count=1e9; pattern=points; points=0,0,0");
    assert!(by_points.mesh().face_count() > 0);
}

#[test]
fn a_burst_from_each_particle_of_a_burst_is_refused_with_nothing_cooked() {
    let falling = |job: Job| job.add("fall", "gravity", "particle=g");
    let job = two_emitters("burst=4000", falling, "burst=2501").add("out", "export", "path=a.glb");
    let expected = ["rule `second`: 10,008,000 particles are over the limit", "--max-particles"];
    assert_says(&job.run().unwrap_err().to_string(), &expected);
    assert_says(&job.error(), &expected);

    let survey = job.runner.survey(&job.graph, None).unwrap();
    let [error] = &survey.errors[..] else { panic!("{:?}", survey.errors) };
    assert_eq!(error.member(), Some(("second", "")));
    assert_eq!(results_made(&job), 0);
}

#[test]
fn a_steady_rate_and_a_count_of_fragments_are_foreseen_too() {
    // The default frames last 4 s.
    let steady = Job::of("box").add("sim", "simulation", "").add("jet", "emitter", "shape=shape; rate=3e6");
    assert_says(&steady.error(), &["rule `jet`: 12,000,000 particles"]);
    assert_eq!(results_made(&steady), 0);

    let broken = Job::of("box").fragment("count=1e9");
    assert_says(&broken.error(), &["rule `break`", "--max-particles"]);
    assert_eq!(results_made(&broken), 0);
}

#[test]
fn particles_that_will_not_be_made_are_not_counted() {
    let nothing = |job: Job| job;
    let regroup = |job: Job| job.add("move", "move_to_group", "particle=g; group=elsewhere");
    for mut job in [
        // 10 and 10 × 9 are exactly the limit.
        two_emitters("burst=10", nothing, "burst=9"),
        two_emitters("burst=10", nothing, "burst=99; bypass=true"),
        two_emitters("burst=10; on=false", nothing, "burst=99"),
        two_emitters("burst=10", nothing, "burst=99; on=0s=false,9s=true"),
        two_emitters("burst=10", nothing, "burst=0s=1,9s=999"),
        two_emitters("burst=10", regroup, "burst=99"),
        two_emitters("burst=10; rate=999", nothing, "on=false").set("sim", "start=9s"),
        two_emitters("burst=999", nothing, "burst=999").set("sim", "bypass=true"),
        Job::of("box").fragment("count=999; type=pieces"),
        Job::of("box").fragment("count=999; type=0s=pieces,9s=count"),
        Job::of("box").fragment("count=999; on=false"),
    ] {
        job.runner.context.limits.particles = 100;
        if let Err(error) = job.runner.cook(&job.graph, "sim") {
            panic!("{error}\n{}", job.graph.text());
        }
    }
}

#[test]
fn more_particles_than_a_glb_has_room_for_are_refused_with_the_layout_that_holds_them() {
    let job = Job::of("box").add("sim", "simulation", "").add("gun", "emitter", "shape=shape; burst=5000000");
    let error = job.add("out", "export", "path=a.glb").run().unwrap_err();
    assert_says(&error.to_string(), &["5,000,000", "--layout vat"]);
}
