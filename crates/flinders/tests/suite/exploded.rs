//! Exploded views: how the pieces part, when they move, and what they are called.

use std::collections::BTreeMap;

use flinders_graph::Data;
use flinders_mesh::{Bounds, Mesh};
use glam::DVec3;

use crate::job::*;

/// Cubes as named parts, each with its place along X and its side.
fn cubes(cubes: &[(&str, f64, f64)]) -> Job {
    let object = |&(name, x, side): &(&str, f64, f64)| format!("o {name}\n{}", cube([x, 0.0, 0.0], side));
    Job::obj(&cubes.iter().map(object).collect::<String>()).separate("by=part")
}

/// The centre of them all is at 0.
fn row(settings: &str) -> Job {
    cubes(&[("far", -4.0, 1.0), ("near", -1.0, 1.0), ("mid", 2.0, 1.0), ("end", 4.0, 1.0)])
        .add("sim", "explode", settings)
}

fn boxes(mesh: &Mesh) -> BTreeMap<String, Bounds> {
    parts(mesh).into_iter().map(|(name, part)| (name, part.bounds())).collect()
}

fn places(mesh: &Mesh) -> [f64; 4] {
    let boxes = boxes(mesh);
    ["far", "near", "mid", "end"].map(|name| boxes[name].centre().x)
}

#[test]
fn each_mode_moves_the_pieces_as_it_says() {
    assert_eq!(places(&row("distance=2").mesh()), [-6.0, -3.0, 4.0, 6.0]);
    assert_eq!(places(&row("distance=2; mode=scale").mesh()), [-6.0, -1.5, 3.0, 6.0]);
    assert_eq!(places(&row("distance=3; mode=axis").mesh()), [-7.0, -2.0, 3.0, 7.0]);
    let slanted = boxes(&row("distance=3; mode=axis; axis=3,4,0").mesh());
    assert_at(slanted["end"].centre(), [5.8, 2.4, 0.0]);
    assert_says(&row("mode=axis; axis=0,0,0").error(), &["`axis` has no length"]);
}

#[test]
fn clear_parts_even_pieces_that_lie_inside_each_other() {
    let nested = cubes(&[("case", 0.0, 4.0), ("core", 0.0, 1.0), ("pin", 0.0, 0.5), ("gear", 1.0, 1.5)]);
    let job = nested.add("sim", "explode", "mode=clear; distance=10cm");
    let boxes = exactly(4, boxes(&job.mesh()).into_values());
    for (index, a) in boxes.iter().enumerate() {
        for b in &boxes[..index] {
            assert!((a.min - b.max).max(b.min - a.max).max_element() > 0.1 - 1e-9, "{a:?} {b:?}");
        }
    }
}

#[test]
fn fixed_pieces_stay_by_their_part_or_their_selection() {
    assert_eq!(places(&row("distance=2; fixed=far,piece_2").mesh())[0], -4.0);
    assert_eq!(places(&row("distance=2; fixed=n*").mesh()), [-6.0, -1.0, 4.0, 6.0]);
    assert_eq!(places(&row("distance=3; mode=axis; fixed=far").mesh()), [-4.0, 0.0, 4.0, 7.0]);
    assert!(row("fixed=piece_*").has_note("nothing_moves"));
    assert_says(&row("fixed=neer").error(), &["no selection `neer`, nor such a part", "`near`"]);

    let selected = cubes(&[("a", -1.0, 1.0), ("b", 1.0, 1.0)]).add(
        "held",
        "selection",
        "name=fixed; expression=piece < 1",
    );
    let moved = boxes(&selected.add("sim", "explode", "distance=1").mesh());
    assert_eq!((moved["a"].centre().x.abs() - moved["b"].centre().x.abs()).abs(), 1.0);
}

#[test]
fn an_animated_view_eases_out_from_the_outside_holds_and_closes_exactly() {
    let job = row("distance=2; animate=2s; stagger=1s; hold=0.5s; reassemble=true");
    let frames = exactly(109, job.frames());
    let place = |frame: usize, name: &str| {
        frames[frame].iter().find(|actor| actor.name() == name).unwrap().pose.position.x
    };
    // A quarter of the way through, a smoothstep has come 5/32 of its way.
    assert_near(place(6, "end"), 4.0 + 2.0 * 5.0 / 32.0, 1e-12);
    assert_eq!([place(24, "far"), place(24, "mid"), place(24, "near")], [-6.0, 3.0, -1.0]);
    assert_eq!([place(48, "near"), place(60, "near"), place(84, "near")], [-3.0, -3.0, -1.0]);

    let model = boxes(&job.mesh_of("shape").0);
    let stills = job.stills();
    for still in [&stills[0], &stills[108]] {
        assert_eq!(
            BTreeMap::from_iter(still.iter().map(|(name, part)| (name.clone(), part.bounds()))),
            model
        );
    }
    job.export("view.glb", "");
    for time in ["0s", "4.5s"] {
        assert_eq!(boxes(&job.read_with("view.glb", &format!("pose={time}"))), model);
    }
    assert_eq!(places(&job.read_with("view.glb", "pose=2s")), [-6.0, -3.0, 4.0, 6.0]);
}

#[test]
fn a_view_runs_to_its_end_unless_frames_are_given() {
    assert_eq!(row("animate=1.01s").frames().len(), 26);
    assert_eq!(row("animate=1s").set("", "frames=0..5").frames().len(), 6);
    assert_says(&row("animate=1s; stagger=1s").error(), &["`stagger` must be less than `animate`"]);
    assert!(row("reassemble=true").has_note("no_effect"));
    let job = row("animate=1s");
    assert!(matches!(job.runner.cook(&job.graph, "sim").unwrap().0, Data::Clip(_)));
    assert_says(&job.add("moved", "transform", "").error(), &["takes a mesh, but gets an animation"]);
}

#[test]
fn objects_are_named_after_their_parts_and_made_unique() {
    let text = format!(
        "o wheel\n{}{}o wheel_1\n{}",
        cube([0.0; 3], 1.0),
        cube([2.0, 0.0, 0.0], 1.0),
        cube([4.0, 0.0, 0.0], 1.0)
    );
    let names = |job: &Job, settings: &str| {
        job.export("out.glb", settings);
        Vec::from_iter(boxes(&job.import("out.glb").mesh).into_keys())
    };
    let job = Job::obj(&text).separate("");
    assert_eq!(names(&job, "split=true"), ["piece_0", "piece_1", "piece_2"]);
    assert_eq!(names(&job, "split=true; names=part"), ["wheel_1", "wheel_2", "wheel_3"]);
    assert_at(boxes(&job.import("out.glb").mesh)["wheel_1"].centre(), 4.0 * DVec3::X);

    let job = job.add("sim", "explode", "animate=1s");
    assert_eq!(names(&job, ""), ["wheel_1", "wheel_2", "wheel_3"]);
    let table = format!("names=piece; table={}", job.path("pieces.csv").display());
    assert_eq!(names(&job, &table), ["piece_0", "piece_1", "piece_2"]);
    assert_eq!(job.text("pieces.csv").lines().count(), 4);
}
