//! Pieces for a game: an exact count, no crumbs, masses, and colliders that follow hollows.

use flinders_geom::Rays;
use flinders_mesh::{Mesh, names};
use flinders_value::Random;
use glam::DVec3;

use crate::heaps::*;
use crate::job::*;
use crate::shatter::solids;

#[track_caller]
fn lumps(job: Job) -> Vec<Mesh> {
    let pieces = solids(&job.mesh());
    assert_eq!(
        job.separate("by=body").report().facts["pieces"]["pieces"],
        pieces.len(),
        "a piece is in several lumps"
    );
    pieces
}

#[test]
fn exact_count_gives_that_many_lumps_with_no_face_inside() {
    let cases =
        ["pattern=uniform", "pattern=wood", "pattern=bricks", "pattern=glass", "levels=2", "roughness=1%"];
    for settings in cases {
        for count in [1, 7, 40] {
            let job = table().welded().shatter(&format!("exact_count=true; count={count}; {settings}"));
            let shared = job.mesh();
            let pieces = exactly(count, lumps(job));
            assert_near(pieces.iter().map(volume).sum(), 0.36, 1e-5);
            if count == 1 {
                assert_near(area(&shared), area(&table().welded().fuse().mesh()), 1e-6);
            }
        }
    }
}

#[test]
fn more_solids_than_the_count_give_one_piece_each_and_a_note() {
    let heap = Heap::stack([1, 1, 1]).closed_box([2.0; 3], [3.0; 3]).closed_box([4.0; 3], [5.0; 3]);
    let job = heap.welded().shatter("exact_count=true; count=2");
    assert!(job.has_note("count_not_met"));
    for piece in exactly(3, lumps(job)) {
        assert_near(area(&piece), 6.0, 1e-9);
    }
    assert_says(&heap.welded().shatter("exact_count=true; gap=1mm").error(), &["`gap`"]);
}

#[test]
fn min_volume_merges_the_crumbs() {
    let ring = || Job::of("torus");
    let whole = volume(&ring().mesh());
    let smallest = |pieces: &[Mesh]| pieces.iter().map(volume).fold(f64::INFINITY, f64::min);
    assert!(smallest(&lumps(ring().shatter("count=60; pattern=impact; at=1,0,0"))) < 0.01 * whole);
    let pieces = lumps(ring().shatter("count=60; pattern=impact; at=1,0,0; min_volume=2%"));
    assert!(smallest(&pieces) >= 0.02 * whole && pieces.len() > 10);
    assert_near(pieces.iter().map(volume).sum::<f64>() / whole, 1.0, 1e-6);
}

#[test]
fn density_gives_the_masses_of_the_table_and_the_export() {
    let job = Job::of("box size=2").shatter("count=5; density=2.4g/cm3");
    let table = format!("table={}; split=true", job.path("a.csv").display());
    assert!(job.export("a.gltf", &table).notes.as_slice().is_empty());
    let text = job.text("a.csv");
    assert!(text.starts_with("piece,faces,area,volume,x,y,z,mass\n"));
    let masses = text.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse::<f64>().unwrap());
    assert_near(masses.sum(), 8.0 * 2400.0, 1e-6);
    let json: serde_json::Value = serde_json::from_str(&job.text("a.gltf")).unwrap();
    let masses = json["nodes"].as_array().unwrap().iter().filter_map(|node| node["extras"]["mass"].as_f64());
    assert_near(masses.sum(), 8.0 * 2400.0, 1e-6);

    let plain = Job::of("box").shatter("count=5");
    plain.export("a.gltf", &format!("table={}", plain.path("a.csv").display()));
    assert!(plain.text("a.csv").starts_with("piece,faces,area,volume,x,y,z\n"));
}

#[test]
fn vertex_colours_do_not_tint_the_inside_material() {
    let coloured = Job::of("box").separate("").add("look", "material", "color_by=piece");
    let mesh = coloured.shatter("count=5; inside_color=#808080").mesh();
    let inside = mesh.select(&["inside".into()]).unwrap();
    for (color, _, face) in corners(&mesh, &names::color(0)) {
        assert_eq!(color.truncate() == DVec3::ONE, inside.contains(face));
    }
}

/// A cylinder of radius 1 and this height, less one of radius `bore` from the level `floor` up.
fn bored(height: f64, bore: f64, floor: f64) -> Job {
    let drill = Job::new().add("drill", "cylinder", &format!("radius={bore}; height=4"));
    let drill = drill.add("placed", "transform", &format!("translate=0,{},0", floor + 2.0));
    drill.add("shape", "cylinder", &format!("radius=1; height={height}")).add(
        "cup",
        "boolean",
        "other=placed; operation=subtract",
    )
}

#[test]
fn parts_leave_the_inside_of_a_cup_a_mortar_a_pipe_and_a_ring_free() {
    for (height, bore, floor) in [(2.0, 0.9, -0.9), (2.0, 0.5, 0.2), (3.0, 0.8, -2.0), (0.1, 0.4, -1.0)] {
        let mesh = bored(height, bore, floor).mesh();
        let hulls = flinders_sim::rules::convex_shapes(&mesh, true, 32, &Default::default()).unwrap();
        let rays: Vec<Rays> = non_empty(hulls.iter().map(Rays::of_mesh));
        let bottom = f64::max(floor, -height / 2.0);
        let in_bore = |index: u64| {
            let [radius, angle, level] = [0, 1, 2].map(|lane| Random::new(index).with(lane).unit());
            let (sine, cosine) = (std::f64::consts::TAU * angle).sin_cos();
            DVec3::new(cosine, 0.0, sine) * bore * radius.sqrt()
                + DVec3::Y * (bottom + (height / 2.0 - bottom) * level)
        };
        let filled =
            (0..2000).map(in_bore).filter(|&point| rays.iter().any(|hull| hull.encloses(point))).count();
        assert!(filled < 300, "{filled} of 2,000 points are filled in a bore of {bore}");
        assert!(hulls.iter().map(volume).sum::<f64>() > 0.95 * volume(&mesh));
    }
}

#[test]
fn a_ball_dropped_into_a_cup_stays_there() {
    let job = bored(2.0, 0.9, -0.9).add("ball", "sphere", "radius=0.3").add(
        "raised",
        "transform",
        "translate=0.1,2,0",
    );
    let job = job
        .add("sim", "simulation", "")
        .add("holder", "object_to_particle", "mesh=cup; group=things")
        .add("dropped", "object_to_particle", "mesh=raised; group=things")
        .add("fall", "gravity", "particle=things")
        .add("ground", "floor", "particle=things")
        .add("bodies", "shape_collision", "particle=things; shape=parts")
        .set("", "frames=0..60");
    let last = job.frames().pop().unwrap();
    assert_near(last[1].pose.position.y, -0.9 + 0.3, 0.08);
}

#[test]
fn our_colliders_are_not_read_back_as_geometry() {
    for engine in ["godot", "unreal"] {
        let job = Job::of("box").shatter("count=2");
        job.export("a.glb", &format!("colliders=hull; engine={engine}"));
        let read = job.import("a.glb");
        assert_eq!(*read.mesh.parts, ["piece_0", "piece_1", "intact"]);
        assert_says(&read.notes.as_slice()[0].text, &["2 colliders"]);
    }
}
