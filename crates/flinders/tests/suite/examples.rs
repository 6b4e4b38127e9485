//! Each effect in `examples/` is what its graph says that it is.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use flinders_graph::Graph;
use flinders_mesh::{Birth, Bounds, Mesh, names};
use glam::{DVec3, Vec3Swizzles};

use crate::job::*;
use crate::watch::*;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub fn example(name: &str) -> Job {
    Job {
        graph: Graph::load(&Path::new(ROOT).join(format!("examples/{name}.toml")), flinders::KINDS).unwrap(),
        ..Job::new()
    }
}

/// Pearson's coefficient.
fn correlation(pairs: &[(f64, f64)]) -> f64 {
    let mean = |value: &dyn Fn(&(f64, f64)) -> f64| pairs.iter().map(value).sum::<f64>() / pairs.len() as f64;
    let (x, y) = (mean(&|pair| pair.0), mean(&|pair| pair.1));
    mean(&|pair| (pair.0 - x) * (pair.1 - y))
        / (mean(&|pair| (pair.0 - x).powi(2)) * mean(&|pair| (pair.1 - y).powi(2))).sqrt()
}

fn by_parent(births: Vec<Birth>) -> Vec<Vec<Birth>> {
    let mut groups = BTreeMap::<u64, Vec<Birth>>::new();
    births.into_iter().for_each(|birth| groups.entry(birth.parent).or_default().push(birth));
    groups.into_values().collect()
}

#[test]
fn a_statue_crumbles_from_the_top_to_dust_that_is_blown_about_and_dies() {
    let job = example("dust");
    let (births, frames) = (job.births(), job.frames());
    assert!(births.len() > 10_000 && births.iter().all(|birth| birth.faces == 1));
    assert!(
        correlation(&births.iter().map(|birth| (birth.time, birth.centre.y)).collect::<Vec<_>>()) < -0.98
    );
    let flying: BTreeMap<u64, DVec3> =
        of_kind(&frames[48], "fragment").map(|actor| (actor.id, actor.pose.position)).collect();
    let mut drifts = Vec::new();
    for birth in births.iter().filter(|birth| birth.time < 1.2) {
        let left = birth.time + birth.life.unwrap() - 2.0;
        assert!(left.abs() < 0.01 || flying.contains_key(&birth.id) == (left > 0.0));
        drifts.extend(flying.get(&birth.id).map(|place| place - birth.centre));
    }
    assert!(drifts.iter().sum::<DVec3>().x / drifts.len() as f64 > 0.5);
    // Wind alone would lift them all alike.
    let (lowest, highest) = span(drifts.iter().map(|drift| drift.y));
    assert!(lowest < -0.1 && highest > 0.4, "{lowest} {highest}");
}

#[test]
fn one_wall_breaks_from_white_to_black_and_the_other_from_black_to_white() {
    let image = image::open(Path::new(ROOT).join("samples/stroke.png")).unwrap().into_luma8();
    let walls = exactly(2, by_parent(example("painted").births()));
    for (births, (middle, sign)) in walls.into_iter().zip([(-1.7, -1.0), (1.7, 1.0)]) {
        let faces = births
            .iter()
            .filter(|birth| (birth.centre.x - middle).abs() < 1.35 && (birth.centre.y - 1.0).abs() < 0.85);
        let level = |at: DVec3| {
            f64::from(image[((100.0 * (at.x - middle + 1.5)) as u32, (100.0 * (2.0 - at.y)) as u32)][0])
        };
        let pairs: Vec<_> = faces.map(|birth| (birth.time, level(birth.centre))).collect();
        assert!(pairs.len() > 150 && sign * correlation(&pairs) > 0.85, "{}", correlation(&pairs));
    }
}

#[test]
fn a_laser_cuts_along_its_path_but_not_in_the_shadow() {
    let born = example("laser").born();
    for (birth, bounds) in &born {
        let spot = DVec3::new(0.9 * birth.time - 0.9, 0.3, 0.28 * (200.0 * birth.time).to_radians().sin());
        assert!(spot.clamp(bounds.min, bounds.max).distance(spot) < 0.0095 && bounds.max.y < 0.31);
    }
    // The bar is over x from −5 to 15 cm.
    let cut_at = |x: f64| born.iter().any(|(_, bounds)| (bounds.min.x..=bounds.max.x).contains(&x));
    for x in (-79..80)
        .map(|cm| f64::from(cm) / 100.0)
        .filter(|x| (x + 0.05).abs() > 0.025 && (x - 0.15).abs() > 0.025)
    {
        assert_eq!(cut_at(x), !(-0.05..0.15).contains(&x), "{x}");
    }
}

#[test]
fn cracks_run_out_from_a_bullets_hole_and_under_pre_tension_take_the_whole_pane() {
    let panes = by_parent(example("bullet").births());
    let (plain, tense) = (&panes[0], &panes[1]);
    let from_hole = |birth: &Birth| birth.centre.xy().distance([-0.65, 0.95].into());
    assert!(
        from_hole(&plain[0]) < 0.07 && plain.iter().all(|birth| from_hole(birth) < 0.37) && plain.len() > 60
    );
    assert!(
        correlation(&plain.iter().map(|birth| (birth.time, from_hole(birth))).collect::<Vec<_>>()) > 0.95
    );
    assert_near(plain.last().unwrap().time - plain[0].time, 0.4, 0.03);
    assert_near(tense.iter().map(|birth| birth.area).sum(), 1.1 * 1.6, 1e-6);
}

#[test]
fn a_dropped_vase_breaks_when_it_lands_its_large_shards_break_again_and_all_come_to_rest() {
    let job = example("drop");
    let (births, frames) = (job.births(), job.frames());
    let (shards, crumbs): (Vec<_>, Vec<_>) = births.iter().partition(|birth| birth.generation == 1);
    let drop = placed(shown(&frames[0]).next().unwrap()).min.y;
    assert!(
        shards.len() == 60
            && shards.iter().all(|birth| (birth.time - (2.0 * drop / 9.81).sqrt()).abs() < 0.02)
    );
    let broken: BTreeSet<u64> = crumbs.iter().map(|birth| birth.parent).collect();
    assert!(
        broken.len() > 5
            && broken.len() < 40
            && crumbs.iter().all(|birth| birth.generation == 2 && birth.time > shards[0].time)
    );
    assert!(shards.iter().all(|shard| shard.area > 0.065 || !broken.contains(&shard.id)));
    let last = frames.len() - 1;
    assert_eq!(furthest_move(&frames[last - 1], &frames[last]), 0.0);
    assert!(
        shown(&frames[last]).all(|actor| placed(actor).min.y > -1e-6)
            && shown(&frames[last]).any(|actor| placed(actor).min.y > 0.03)
    );
}

#[test]
fn plaster_has_three_materials_and_lands_around_a_whole_core() {
    let job = example("plaster");
    let material = |mesh: &Mesh| {
        let used: BTreeSet<_> = mesh
            .labels(names::MATERIAL)
            .unwrap()
            .iter()
            .map(|&at| mesh.materials[at as usize].name.clone())
            .collect();
        used.into_iter().collect::<String>()
    };
    let (frames, births) = (job.frames(), job.births());
    let last = frames.last().unwrap();
    let flakes = non_empty(of_kind(last, "fragment"));
    for flake in flakes.iter().map(|actor| actor.shape.mesh()) {
        assert_eq!(
            ["outside", "edge", "back"].map(|side| material(&selected(&flake, side))),
            ["paint", "chalk", "mortar"]
        );
    }
    let core = of_kind(last, "core").next().unwrap().shape.mesh();
    assert!(is_closed(&core) && material(&core) == "brick" && births.len() > 150);
    assert_near(core.bounds().max.x, 0.32, 0.002);
    assert!(
        flakes.iter().all(|actor| actor.pose.position.xz().length() > 0.31
            || !(0.04..1.46).contains(&actor.pose.position.y))
    );
}

#[test]
fn tracked_debris_keeps_turning_with_its_globe_and_the_rest_flies_off_straight() {
    let job = example("globe");
    let (globes, last) = (by_parent(job.births()), job.frames().pop().unwrap());
    let place = |birth: &Birth| shown(&last).find(|actor| actor.id == birth.id).unwrap().pose.position;
    assert!(globes.iter().all(|births| births.len() > 100));
    globes[0]
        .iter()
        .for_each(|birth| assert_at(place(birth), birth.centre + birth.velocity * (1.5 - birth.time)));
    for birth in &globes[1] {
        let [from, to] = [birth.centre, place(birth)].map(|at| (at - DVec3::X * 1.1).zx());
        assert_near(from.angle_to(to).to_degrees(), 100.0 * (1.5 - birth.time), 1.0);
    }
}

#[test]
fn a_kit_loses_each_whole_piece_when_the_helper_reaches_it() {
    let job = example("kit");
    let born = job.born();
    assert_eq!(Some(born.len() as u64), job.mesh_of("pieces").1.facts["pieces"]["pieces"].as_u64());
    assert!(born.iter().map(|(birth, _)| birth.time.to_bits()).collect::<BTreeSet<_>>().len() > 15);
    for (birth, bounds) in born {
        let hand = DVec3::new(1.6 - 0.88 * birth.time, 0.5, 0.0);
        assert!((0.3..=0.55).contains(&hand.clamp(bounds.min, bounds.max).distance(hand)));
    }
}

#[test]
fn fifty_balls_break_in_their_own_ways_and_give_off_dust_only_while_they_do() {
    let job = example("fifty").set("", "frames=0..62");
    let (balls, frames) = (by_parent(job.births()), job.frames());
    let counts: BTreeSet<usize> = balls.iter().map(Vec::len).collect();
    assert!(balls.len() == 50 && counts.len() > 20 && counts.iter().all(|count| (6..=60).contains(count)));
    assert_eq!(balls.iter().map(|births| births[0].area.to_bits()).collect::<BTreeSet<_>>().len(), 50);
    let mut grains = 0;
    for (frame, pair) in frames.windows(2).enumerate() {
        for grain in of_kind(&pair[1][pair[0].len()..], "particle") {
            let column = (grain.pose.position.x / 0.5).round() as usize;
            let since = (frame + 1) as f64 / 24.0 - column as f64 * 0.5 / 3.0;
            assert!((0.0..1.05).contains(&since), "{frame} {column}");
            grains += 1;
        }
    }
    assert!(grains > 2000);
    // If nothing breaks, the balls are all that there is.
    let unbroken = job.set("break", "threshold=1").frames().pop().unwrap();
    assert!(exactly(50, shown(&unbroken)).iter().all(|actor| actor.id < 50));
}

#[test]
fn a_globe_breaks_is_whole_again_and_breaks_again() {
    let job = example("again");
    let (levels, frames) = (job.summary().levels.clone(), job.frames());
    assert_eq!([levels[0], levels[25], levels[34], levels[36], levels[60]], [1.0, 0.0, 0.0, 1.0, 0.0]);
    assert!(job.births().len() == 300 && of_kind(&frames[34], "source").count() == 0);
    assert_near(Bounds::around(of_kind(&frames[36], "source").map(placed)).extent().x, 1.0, 1e-6);
}

#[test]
fn a_pillar_collapses_to_a_heap_of_closed_chunks() {
    let job = example("pillar");
    crate::shatter::solids(&job.mesh_of("cracked").0);
    let frames = job.frames();
    let heap = Bounds::around(of_kind(&frames[60], "fragment").map(placed));
    assert!(heap.max.y < 1.0 && heap.min.y > -1e-3 && heap.extent().x > 1.5, "{heap:?}");
}

#[test]
fn a_ball_leaves_a_hole_in_a_wall_that_goes_on_standing() {
    let summary = example("breach").summary();
    assert!(
        summary.births.len() > 30
            && summary.births.iter().all(|birth| birth.centre.distance(DVec3::Y * 1.2) < 1.0)
    );
    assert!(summary.levels.last().unwrap() > &0.7);
}
