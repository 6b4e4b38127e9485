//! Shows that the rules' loops over particles can be cancelled, and that they ask the limits first.

use std::sync::Arc;

use flinders_job::testing::{CancelAfter, assert_cancellable};
use flinders_job::{Context, Key, Limits, Result};
use flinders_mesh::{Mesh, Topology};
use flinders_value::Timeline;
use glam::DVec3;

use super::{
    Age, Deflector, Emitter, Floor, Gravity, Launch, ObjectToParticle, OnCollision, SetData, Weight,
};
use crate::{Entry, Input, Placement, Props, Rule, Selector, Timing, simulation_clip};

/// A loop over `COUNT` items makes `CHECKS` checks.
const CHECKS: usize = 12;
const COUNT: usize = CHECKS * 1024;

fn constant(number: f64) -> Input {
    Input::constant("value", number)
}

fn weight() -> Weight {
    Weight { mass: None, density: constant(1000.0), yields_to_substance: false }
}

/// An emitter that puts `count` grains at the origin, in `group`.
fn burst(count: usize, group: &str) -> Emitter {
    Emitter {
        group: group.to_owned(),
        kind: constant(0.0),
        mesh: None,
        position: constant(0.0),
        rate: constant(0.0),
        burst: constant(count as f64),
        shape: None,
        size: constant(0.01),
        scale: constant(1.0),
        seed: constant(0.0),
        launch: Launch {
            life_span: None,
            life_variation: constant(0.0),
            speed: constant(0.0),
            speed_variation: constant(0.0),
            direction: None,
            direction_variation: constant(0.0),
            spin: constant(0.0),
            weight: weight(),
            inheritance: constant(0.0),
        },
    }
}

/// `count` triangles that share no point.
fn loose_triangles(count: usize) -> Mesh {
    let corners = |index: usize| DVec3::AXES.map(|corner| corner + DVec3::X * 2.0 * index as f64);
    let points = (0..count).flat_map(corners).collect();
    Mesh::new(points, Topology::triangles((0..3 * count as u32).collect()))
}

fn pieces(count: usize) -> ObjectToParticle {
    ObjectToParticle {
        travel: None,
        mesh: loose_triangles(count),
        key: Key::default(),
        each: constant(super::Each::Piece as usize as f64),
        group: "first".to_owned(),
        placement: Placement::default(),
        follow: constant(0.0),
        velocity: constant(0.0),
        spin: constant(0.0),
        weight: weight(),
    }
}

fn floor() -> Floor {
    Floor { height: Some(constant(0.0)), friction: constant(0.5), bounce: constant(0.0) }
}

/// Runs two ticks. The first rule makes the group `first`, on which the other rules run.
fn simulate(rules: &[Rule], context: &Context) -> Result<()> {
    let entry = |(turn, rule): (usize, &Rule)| Entry {
        id: format!("rule_{turn}"),
        rule: rule.clone(),
        turn,
        particle: if turn == 0 { None } else { Some(Selector::Groups(vec!["first".to_owned()])) },
        on: None,
        time: None,
        wired: Vec::new(),
    };
    let entries = rules.iter().enumerate().map(entry).collect();
    let timeline = Timeline { last: 1, ..Timeline::default() };
    simulation_clip(entries, timeline, &Timing::plain(timeline.fps), context.clone())?.play(&mut |_| Ok(()))
}

/// Shows that the last of `rules` adds at least `CHECKS` checks to those that the others make.
fn assert_last_is_cancellable(rules: &[Rule]) {
    let counter = Arc::new(CancelAfter::new(usize::MAX));
    let context = Context { progress: counter.clone(), ..Context::default() };
    simulate(&rules[..rules.len() - 1], &context).unwrap();
    assert_cancellable(counter.checks() + CHECKS, |context| simulate(rules, context));
}

fn error_with_particle_limit(particles: usize, rules: &[Rule]) -> String {
    let context = Context { limits: Limits { particles, ..Limits::default() }, ..Context::default() };
    simulate(rules, &context).unwrap_err().to_string()
}

#[test]
fn a_burst_can_be_cancelled() {
    assert_last_is_cancellable(&[burst(COUNT, "first").into()]);
}

#[test]
fn entering_many_pieces_can_be_cancelled() {
    let rules = [pieces(2000).into()];
    assert_cancellable(2000, |context| simulate(&rules, context));
}

#[test]
fn splitting_a_mesh_into_props_can_be_cancelled() {
    let mesh = loose_triangles(COUNT);
    assert_cancellable(CHECKS, |context| Props::of(&mesh, Key::default(), context));
}

#[test]
fn each_rule_that_works_on_every_particle_can_be_cancelled() {
    let deflector = Deflector {
        mesh: None,
        placement: Placement::default(),
        normal: constant(1.0),
        radius: constant(0.1),
        friction: constant(0.5),
        bounce: constant(0.0),
    };
    let set_data = SetData {
        position: Some(constant(1.0)),
        rotation: None,
        velocity: None,
        spin: None,
        scale: None,
        mass: None,
        life_span: None,
    };
    let rules: [Rule; 6] = [
        floor().into(),
        deflector.into(),
        set_data.into(),
        Gravity { strength: constant(9.81), direction: constant(-1.0) }.into(),
        Age { age: constant(0.0), once: constant(1.0) }.into(),
        burst(0, "second").into(),
    ];
    for rule in rules {
        assert_last_is_cancellable(&[burst(COUNT, "first").into(), rule]);
    }
}

#[test]
fn sorting_through_many_hits_can_be_cancelled() {
    let mut falling = burst(COUNT, "first");
    falling.launch.speed = constant(1.0);
    falling.launch.direction = Some(constant(-1.0));
    let on_collision = OnCollision { with: None, least_speed: constant(0.0), least_impulse: constant(0.0) };
    assert_last_is_cancellable(&[falling.into(), floor().into(), on_collision.into()]);
}

#[test]
fn the_bursts_of_all_sources_are_refused_together() {
    // The message counts the 40 sources and all their 40 × 100 particles, though the tenth burst passes the limit.
    let error = error_with_particle_limit(1000, &[burst(40, "first").into(), burst(100, "second").into()]);
    assert!(error.contains("4,040 particles") && error.contains("--max-particles"), "{error}");
}

#[test]
fn too_many_pieces_are_refused() {
    let error = error_with_particle_limit(10, &[pieces(11).into()]);
    assert!(error.contains("11 particles") && error.contains("--max-particles"), "{error}");
}
