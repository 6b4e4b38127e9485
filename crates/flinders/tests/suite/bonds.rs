//! Bonds.

use flinders_mesh::Actor;
use glam::DVec3;

use crate::job::*;
use crate::watch::*;

impl Job {
    /// Bonds the pieces of the last node. They and the group `ball` fall to a floor at the height 0.
    fn bonded(self, settings: &str) -> Self {
        let job = self.fragment("type=pieces; threshold=1").add(
            "bonds",
            "bonds",
            &format!("particle=whole; {settings}"),
        );
        let job =
            job.add("fall", "gravity", "particle=debris").add("floor", "floor", "particle=debris; height=0");
        job.add("collide", "shape_collision", "particle=debris")
    }

    /// Throws a ball of 15 cm, half a second in.
    fn shot(self, settings: &str) -> Self {
        let job = self.add(
            "gun",
            "emitter",
            &format!("shape=round; burst=1; group=ball; on=time > 0.5s; direction=0,0,-1; {settings}"),
        );
        job.set("collide", "particle=debris,ball")
    }
}

fn with_ball(shape: &str) -> Job {
    Job::new().add("round", "sphere", "radius=15cm").add("shape", "box", shape)
}

fn ball(actors: &[Actor]) -> DVec3 {
    shown(actors).find(|actor| actor.kind == "particle").unwrap().pose.position
}

#[test]
fn a_wall_of_a_thousand_pieces_stands_still_until_a_ball_makes_a_hole() {
    let wall = |settings: &str| {
        let job = with_ball("size=4,2.5,0.15; position=0,1.25,0").shatter("count=1000").bonded(settings);
        job.shot("position=0,1.3,1; speed=20; mass=100kg").set("", "frames=0..30")
    };
    let job = wall("");
    let (frames, births) = (job.frames(), job.births());
    assert!(furthest_move(&frames[0], &frames[12]) == 0.0 && births.iter().all(|birth| birth.time > 0.5));
    assert!((20..500).contains(&births.len()), "{}", births.len());
    assert!(
        births.iter().all(|birth| birth.centre.distance(DVec3::Y * 1.3) < 1.3) && ball(&frames[30]).z < -2.0,
        "{}",
        ball(&frames[30])
    );
    let strong = wall("strength=1e9");
    assert!(strong.births().is_empty() && ball(&strong.frames()[30]).z > 0.2);
}

#[test]
fn what_loses_its_way_to_an_anchor_falls_as_one_body() {
    let job = with_ball("size=0.2,4,0.2; position=0,2,0")
        .shatter_at((0..20).map(|at| [0.0, 0.1 + 0.2 * f64::from(at), 0.0]), "");
    let job = job
        .bonded("strength=5000; spread=25cm")
        .shot("position=0,1,1; speed=20; mass=20kg")
        .set("", "frames=0..24");
    let (frames, births) = (job.frames(), job.births());
    assert!(
        births.iter().all(|birth| birth.centre.y > 0.2)
            && births.iter().filter(|birth| birth.centre.y > 2.0).count() == 10
    );
    let place = |height: f64| {
        let id = births.iter().find(|birth| (birth.centre.y - height).abs() < 0.01).unwrap().id;
        of_kind(&frames[24], "fragment").find(|actor| actor.id == id).unwrap().pose.position
    };
    assert!(place(3.9).y < 3.6);
    assert_near(place(3.9).distance(place(2.1)), 1.8, 1e-9);
}

/// A beam from x = −2 to 2, 2 m up, of 20 slices.
fn beam() -> Job {
    with_ball("size=4,0.2,0.2; position=0,2,0")
        .shatter_at((0..20).map(|at| [-1.9 + 0.2 * f64::from(at), 2.0, 0.0]), "")
}

#[test]
fn a_sensor_releases_bonds_and_the_anchors_decide_which_side_falls() {
    let fallen = |job: Job| {
        let births = job
            .set("break", "helpers=0s=0.5,4,0,1s=0.5,0,0; helper_distance=1cm; speed=0")
            .set("", "frames=0..18")
            .births();
        let (least, most) = span(births.iter().map(|birth| birth.centre.x));
        ((10.0 * least).round(), (10.0 * most).round())
    };
    let right_end = beam().add("end", "selection", "expression=centre.x > 1.9");
    assert_eq!(fallen(right_end.bonded("anchors=selection")), (-19.0, 5.0));
    let clamp = Job { last: "shatter".into(), ..beam().add("clamp", "box", "position=2,2,0") };
    assert_eq!(fallen(clamp.bonded("anchor_volumes=clamp")), (-19.0, 5.0));
    // Without any, the larger side stays the source.
    assert_eq!(fallen(beam().bonded("anchors=none")), (5.0, 19.0));
}

#[test]
fn a_free_body_falls_whole_and_breaks_where_it_lands() {
    let dropped = |strength: f64| {
        let job = with_ball("size=1; position=0,2.5,0")
            .shatter("count=60")
            .bonded(&format!("strength={strength}"))
            .set("", "frames=0..36");
        ["fall", "floor", "collide"]
            .into_iter()
            .fold(job, |job, rule| job.set(rule, "particle=whole,debris"))
            .births()
    };
    let births = dropped(3000.0);
    // It lands after 0.64 s.
    assert!(
        births.len() > 10 && births.iter().all(|birth| birth.time > 0.6) && dropped(1e9).is_empty(),
        "{}",
        births.len()
    );
}

#[test]
fn broken_bonds_make_dust_where_they_were_and_scrubbing_agrees() {
    let job = beam()
        .bonded("anchors=none; spread=20cm")
        .shot("position=1,2,1; speed=10; mass=20kg")
        .set("", "frames=0..20");
    let job = job.add("offset", "expression", "a={ from = \"bonds.point\" }; value=a - centre");
    let job = job.add("dust", "emitter", "particle={ from = \"bonds\" }; position={ from = \"offset\" }; burst=3; speed=0; inheritance=0; group=dust");
    let frames = job.frames();
    let grains: Vec<DVec3> = of_kind(&frames[20], "particle")
        .filter(|actor| actor.shape.faces().len() == 8)
        .map(|actor| actor.pose.position)
        .collect();
    assert!(
        grains.len() >= 3 && grains.iter().all(|grain| grain.distance(DVec3::new(1.0, 2.0, 0.0)) < 0.8),
        "{grains:?}"
    );
    let clip = job.clip();
    for frame in [20, 15, 18] {
        let mut scrubbed = Vec::new();
        let mut keep = |moment: &dyn flinders_mesh::Frame| {
            scrubbed = moment.actors().iter().map(|actor| actor.pose).collect();
            Ok(())
        };
        clip.scrub(frame as u32, &mut keep).unwrap();
        assert_eq!(scrubbed, non_empty(frames[frame].iter().map(|actor| actor.pose)));
    }
}

#[test]
fn bonds_say_what_they_lack() {
    assert_says(
        &Job::of("box").object("").add("bonds", "bonds", "particle=it").error(),
        &["`bonds`", "no Fragment rule"],
    );
    let apart = Job::obj(&(cube([0.0, 0.5, 0.0], 1.0) + &cube([0.0, 2.0, 0.0], 1.0)))
        .bonded("")
        .set("", "frames=0..2");
    assert!(apart.has_note("no_bonds") && apart.births().len() == 1);
    assert!(apart.set("bonds", "reach=60cm").births().is_empty());
}

#[test]
fn a_hit_parts_clusters_from_each_other_and_only_a_harder_one_breaks_them_up() {
    // How many of the pairs of pieces in one cluster, and in two, have moved apart.
    let parted = |settings: &str| {
        let job = with_ball("size=2,2,0.15; position=0,1,0").shatter("count=60; clusters=5");
        let job =
            job.bonded(&format!("spread=5m; {settings}")).shot("position=0,1.3,1; speed=20; mass=100kg");
        let frames = job.set("", "frames=0..30").frames();
        let fragments =
            non_empty(frames[30].iter().filter(|actor| actor.kind == Actor::FRAGMENT && actor.shown));
        let cluster = |actor: &Actor| actor.shape.set.mesh.cluster_of(actor.shape.faces().start).unwrap();
        let mut counts = [0, 0];
        for (a, b) in fragments.iter().flat_map(|a| fragments.iter().map(move |b| (a, b))) {
            let change =
                a.pose.position.distance(b.pose.position) - a.shape.pivot().distance(b.shape.pivot());
            counts[usize::from(cluster(a) != cluster(b))] += usize::from(change.abs() > 1e-3);
        }
        counts
    };
    let [within, between] = parted("cluster_strength=1e6");
    assert!(within == 0 && between > 100, "{within} {between}");
    assert!(parted("cluster_strength=2")[0] > 20);
}
