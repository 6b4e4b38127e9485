//! Helpers, and the wires between rules.

use glam::DVec3;

use crate::job::*;
use crate::watch::*;

/// A grain whose position is `expression`, of the wire `a`.
fn probe(wire: &str, expression: &str) -> Job {
    let job = Job::new().grain("").set("", "frames=0..48");
    let job = job.add("probe", "expression", &format!("a={{from='{wire}'}}; value={expression}"));
    job.add("show", "set_data", "particle=it; position={from='probe'}")
}

#[test]
fn helpers_carry_their_units() {
    for (kind, settings, expression, expected) in [
        ("number", "value=20cm", "(a, 2 * a, 0)", [0.2, 0.4, 0.0]),
        ("number", "value=0s=0m/s,2s=4m/s", "(a * 1s, 0, 0)", [2.0, 0.0, 0.0]),
        ("vector", "value=1m,2cm,3", "a", [1.0, 0.02, 3.0]),
        ("bool", "value=0s=false,1s=true", "(if(a, 5, 6), 0, 0)", [5.0, 0.0, 0.0]),
        ("time", "start=0.5s; speed=4", "(a * 1m/s, 0, 0)", [2.0, 0.0, 0.0]),
        ("curve", "at=age * 50% / 1s; value=0=0,0,0,1=2m,4m,0", "a", [1.0, 2.0, 0.0]),
        ("gradient", "stops=1,0; at=0.25", "(a * 1m, 0, 0)", [0.75, 0.0, 0.0]),
        ("expression", "a=2m; b=time; c=3; value=a / max(b, 0.1s) * c * 1s", "(0, 0, a)", [0.0, 0.0, 6.0]),
        ("node", "position=0s=0,0,0,2s=2,4,6", "a", [1.0, 2.0, 3.0]),
    ] {
        let wire = if kind == "gradient" { "helper.level" } else { "helper" };
        assert_at(probe(wire, expression).add("helper", kind, settings).place_at(24), expected);
    }
}

#[test]
fn a_node_also_gives_its_velocity_and_the_way_it_faces() {
    let node = "position=0s=0,0,0,2s=2,4,6; rotation=0,90,0";
    assert_at(probe("node.velocity", "a * 1s").add("node", "node", node).place_at(24), [1.0, 2.0, 3.0]);
    assert_at(probe("node.direction", "a").add("node", "node", node).place_at(24), [-1.0, 0.0, 0.0]);
}

#[test]
fn a_wired_percentage_is_of_the_size_and_a_bare_number_is_what_it_would_be_if_written() {
    let job = Job::of("grid width=3m; depth=4m")
        .fragment("count=1; thickness={from='share'}; inheritance={from='half'}; speed=0");
    let job = job
        .add("share", "number", "value=2%")
        .add("half", "number", "value=50")
        .set("source", "velocity=4,0,0");
    assert_near(job.births()[0].volume, 12.0 * 0.1, 1e-9);
    assert_at(job.births()[0].velocity, [2.0, 0.0, 0.0]);
}

#[test]
fn a_stream_is_read_for_each_fragment_and_two_readers_get_the_same_draw() {
    let job = Job::of("sphere").fragment("count=400; speed={from='draw'}; mass={from='draw'}").add(
        "draw",
        "random",
        "least=2; most=4",
    );
    let births = job.births();
    let (least, most) = span(births.iter().map(|birth| birth.mass));
    assert!(least > 2.0 && least < 2.05 && most > 3.95 && most < 4.0);
    births.iter().for_each(|birth| assert_near(birth.velocity.length(), birth.mass, 1e-9));
    assert_ne!(job.set("draw", "seed=1").births()[0].mass, births[0].mass);
}

#[test]
fn random_vectors_have_a_draw_for_each_part_and_can_change_in_every_tick() {
    let job = probe("draw", "a").add("draw", "random", "least=0,0,0; most=1");
    let place = job.place_at(1);
    assert!(place == job.place_at(2) && place.x != place.y && place.cmpgt(DVec3::ZERO).all());
    let job = job.set("draw", "every_tick=true");
    assert_ne!(job.place_at(1), job.place_at(2));
    assert_near(job.set("probe", "a={from='draw.direction'}").place_at(1).length(), 1.0, 1e-9);
}

#[test]
fn particle_data_reads_the_reader_its_parent_or_the_oldest_of_a_group() {
    let job = Job::of("box position=5,0,0")
        .fragment("count=6; mass={from='data.id'}; direction={from='data'}")
        .add("data", "particle_data", "");
    for birth in exactly(6, job.births()) {
        assert_eq!(birth.mass, birth.id as f64);
        assert_at(birth.velocity, birth.centre.normalize());
    }
    for other in ["of_parent=true", "particle=whole"] {
        let job = Job::of("box position=5,0,0").fragment("count=6; direction={from='data'}").add(
            "data",
            "particle_data",
            other,
        );
        exactly(6, job.births()).iter().for_each(|birth| assert_at(birth.velocity, DVec3::X));
    }
}

#[test]
fn a_choice_takes_its_integer_from_a_wire() {
    let job = Job::of("box").fragment("type={from='zero'}").add("zero", "number", "value=0");
    assert_eq!(job.births().len(), 12);
}

#[test]
fn rules_on_born_set_what_the_table_says() {
    let job = Job::of("box").fragment("count=6").add(
        "set",
        "set_data",
        "particle={from='break'}; velocity=0,7,0; mass=3; life_span=0.5s",
    );
    let job = job.add("move", "move_to_group", "particle={from='break.born'}; group=other");
    for birth in exactly(6, job.births()) {
        assert_eq!(
            (birth.velocity, birth.mass, &*birth.group, birth.life),
            (DVec3::Y * 7.0, 3.0, "other", Some(0.5))
        );
    }
}

#[test]
fn each_mistake_between_rules_ends_with_the_rule_and_the_cause() {
    let job = |settings: &str| Job::of("box").fragment(settings).add("length", "number", "value=2m");
    for (job, parts) in [
        (
            job("speed={from='a'}").add("a", "number", "value={from='b'}").add(
                "b",
                "number",
                "value={from='a'}",
            ),
            ["`a` is part of a cycle", "`a` → `b` → `a`"],
        ),
        (job("on={from='break.level'}"), ["`break` is part of a cycle", "wires"]),
        (job("speed={from='length'}"), ["`break.speed`", "number (a length), but this takes a speed"]),
        (job("direction={from='length'}"), ["`break.direction`", "takes a vector"]),
        (job("mask={from='length'}"), ["`break.mask`", "takes map"]),
        (job("lights={from='shape'}"), ["`break.lights`", "the type mesh"]),
        (job("lights=lamp"), ["rule `break`", "light `lamp`; a rule is wired as { from = \"lamp\" }"]),
        (
            job("helper_group=bulets").add("gun", "emitter", "group=bullets"),
            ["`break`", "did you mean `bullets`?"],
        ),
        (job("speed=1 + 2 / (id - 3)"), ["rule `break`: `speed` at 0.000 s: column 7", "division by zero"]),
        (
            job("speed={from='e'}").add("e", "expression", "b=0; value=3m/s / b"),
            ["rule `break`: from `e`: `value`", "column 6"],
        ),
        (
            job("count={from='n'}").add("n", "number", "value=1e9"),
            ["rule `break`", "particles are over the limit"],
        ),
        (job("").add("gun", "emitter", "burst=1e9"), ["rule `gun`", "--max-particles"]),
        (job("").add("back", "fragment", "particle=debris; group=whole"), ["by way of", "would never end"]),
        (
            job("").add("big", "threshold", "value=volume; above=1m"),
            ["`big`", "`value` is a volume, but `above` is a length"],
        ),
    ] {
        assert_says(&job.error(), &parts);
    }
}

#[test]
fn a_runaway_through_a_stream_ends_at_the_cap() {
    let mut job = Job::of("box").fragment("count=2").add("all", "group", "particle=debris");
    job = job.add("again", "fragment", "particle={from='all'}; group=debris; count=2");
    job.runner.context.limits.particles = 100_000;
    assert_says(&job.error(), &["rule `again`", "sources to break", "--max-particles"]);
}

#[test]
fn helpers_that_would_take_for_ever_to_read_are_refused() {
    let mut job = Job::new().grain("").add("h0", "number", "");
    for level in 1..40 {
        let earlier = format!("{{from='h{}'}}", level - 1);
        job = job.add(&format!("h{level}"), "expression", &format!("a={earlier}; b={earlier}; value=a + b"));
    }
    assert_says(&job.error(), &["too many helpers"]);
}
