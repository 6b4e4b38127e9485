//! Shape Collision.

use flinders_mesh::Bounds;
use glam::DVec3;

use crate::job::*;
use crate::watch::*;

impl Job {
    /// Makes `groups` rigid bodies that fall to a floor at the height 0.
    fn piled(self, groups: &str, settings: &str) -> Self {
        let job = self.add("fall", "gravity", &format!("particle={groups}"));
        let job = job.add("floor", "floor", &format!("particle={groups}; height=0"));
        job.add("collide", "shape_collision", &format!("particle={groups}; {settings}"))
    }
}

fn cubes(centres: &[[f64; 3]]) -> Job {
    Job::obj(&centres.iter().map(|&centre| cube(centre, 1.0)).collect::<String>())
}

#[test]
fn bodies_stack_where_loose_particles_would_pass_through_each_other() {
    for shape in ["hull", "box", "parts", "sphere"] {
        let job = cubes(&[[0.0, 0.6, 0.0], [0.0, 2.0, 0.0]])
            .object("each=piece")
            .piled("it", &format!("shape={shape}"));
        let frames = job.frames();
        assert_near(span(shown(&frames[96]).map(|actor| actor.pose.position.y)).1, 1.5, 0.005);
        assert_eq!(furthest_move(&frames[90], &frames[96]), 0.0, "{shape}");
    }
}

#[test]
fn a_hit_keeps_the_momentum_of_the_given_masses_and_returns_the_bounce() {
    let job = cubes(&[[0.0; 3], [2.0, 0.0, 0.0]])
        .object("each=piece; mass=if(centre.x < 1, 3, 1); velocity=(if(centre.x < 1, 4, 0), 0, 0)");
    let frames = job.add("collide", "shape_collision", "particle=it; bounce=0.5; shape=sphere").frames();
    let mut speeds: Vec<f64> =
        frames[24].iter().zip(&frames[48]).map(|(a, b)| b.pose.position.x - a.pose.position.x).collect();
    speeds.sort_by(f64::total_cmp);
    assert_near(speeds[0], 2.5, 0.02);
    assert_near(speeds[1], 4.5, 0.05);
}

#[test]
fn inertia_comes_from_the_shape_so_a_ball_rolls_off_at_five_sevenths_of_its_slide() {
    let job = Job::of("sphere position=0,0.5,0").object("velocity=7,0,0").piled("it", "shape=sphere");
    assert_near(job.place_at(72).x - job.place_at(48).x, 5.0, 0.1);
}

#[test]
fn friction_stops_a_slide_and_forces_and_set_data_act_on_bodies() {
    let job = cubes(&[[0.0, 0.5, 0.0]]).object("velocity=3,0,0").piled("it", "friction=0.3");
    assert_near(job.place_at(48).x, 9.0 / (2.0 * 0.3 * 9.81), 0.05);
    let job = job.add("kick", "set_data", "particle=it; velocity=0,5,0; on=abs(time - 3s) < 1ms");
    assert_near(job.place_at(84).y, 0.5 + 2.5 - 9.81 / 8.0, 0.02);
    let job = job.set("kick", "velocity=; position=9,0.5,9");
    assert!(job.place_at(96).abs_diff_eq(DVec3::new(9.0, 0.5, 9.0), 0.005));
    let job = job.set("kick", "on=false").add("gust", "wind", "particle=it; velocity=0,0,20; on=time > 3s");
    assert!(job.place_at(72).z.abs() < 1e-3 && job.place_at(96).z > 1.0);
}

#[test]
fn flat_sheets_pile_up_as_thin_hulls() {
    let job = Job::of("grid position=0,0.2,0").add("upper", "grid", "position=0.1,0.5,0").add(
        "both",
        "merge",
        "inputs=shape,upper",
    );
    let (low, high) = span(
        shown(&job.object("each=piece").piled("it", "").frames()[96]).map(|actor| actor.pose.position.y),
    );
    assert!((0.0..0.005).contains(&low) && high - low > 0.002 && high < 0.02, "{low} {high}");
}

#[test]
fn parts_and_obstacles_are_concave_where_a_hull_is_not() {
    let ring = || {
        Job::new().add("ball", "sphere", "radius=15cm; position=0,1,0").add(
            "ring",
            "torus",
            "position=0,0.15,0",
        )
    };
    let ball_ends_at = |job: Job| job.place_at(96).y;
    let with_ring = |shape: &str| {
        let job = ring().object("mesh=ball").add("other", "object_to_particle", "mesh=ring; group=it");
        ball_ends_at(job.piled("it", &format!("shape={shape}; bounce=0")))
    };
    assert_near(with_ring("hull"), 0.45, 0.02);
    assert_near(with_ring("parts"), 0.15, 0.02);
    let caught = ring()
        .set("ball", "radius=40cm")
        .set("ring", "position=0,0.3,0")
        .object("mesh=ball")
        .piled("it", "obstacles=ring; shape=sphere");
    assert_near(ball_ends_at(caught), 0.3 + (0.55f64.powi(2) - 0.25).sqrt(), 0.02);
}

#[test]
fn bodies_meet_a_deflector_with_their_faces_and_are_pushed_by_an_animated_object() {
    let job = cubes(&[[0.0, 2.0, 0.0]]).object("").piled("it", "").add(
        "shelf",
        "deflector",
        "particle=it; position=0,1,0; radius=0",
    );
    assert_near(job.place_at(96).y, 1.5, 0.005);
    let job = cubes(&[[0.0, 0.5, 0.0]]).object("").add(
        "ram",
        "object_to_particle",
        "mesh=shape; group=it; position=0s=-2,0.5,0,4s=2,0.5,0",
    );
    let job = job.piled("it", "bounce=0");
    assert_near(job.place_at(96).x, 3.0, 0.02);
    assert_at(job.path_of(1)[96].position, [2.0, 0.5, 0.0]);
}

#[test]
fn a_body_lies_on_attached_fragments_until_they_go() {
    let job =
        Job::new().add("ball", "box", "size=20cm; position=0,1.5,0").add("roof", "grid", "position=0,1,0");
    let job = job.fragment("count=9; thickness=5cm; threshold=0s=1,2s=1,2s=0; speed=0; life_span=0s");
    let path = job.add("drop", "object_to_particle", "mesh=ball; group=it").piled("it", "").path_of(10);
    assert_near(path[47].position.y, 1.1, 0.005);
    assert_near(path[96].position.y, 0.1, 0.005);
}

#[test]
fn a_curved_shell_that_is_let_go_does_not_burst() {
    for (shape, count) in [("sphere", 8), ("sphere", 200), ("torus", 60), ("cylinder", 40), ("box", 30)] {
        for thickness in ["0", "2%"] {
            let job = Job::of(shape)
                .fragment(&format!("count={count}; thickness={thickness}; speed=0"))
                .set("", "frames=0..24");
            let frames = job.add("collide", "shape_collision", "particle=debris").frames();
            let moved = furthest_move(&frames[0], &frames[24]);
            assert!(moved < 0.01, "{shape} {count} {thickness}: {moved}");
        }
    }
}

#[test]
fn the_pile_of_a_cup_or_a_tower_sleeps_and_nothing_ends_below_the_floor() {
    for (height, frames) in [(0.1, 96), (2.0, 144), (50.0, 480)] {
        let shape = format!(
            "cylinder radius={}; height={height}; caps=false; position=0,{},0",
            0.3 * height,
            height / 2.0
        );
        let job = Job::of(&shape).fragment(&format!(
            "count=80; clean_edges=true; thickness=2%; speed={}; spin=90; threshold=0s=1,1s=0",
            0.1 * f64::sqrt(height)
        ));
        let all = job.piled("debris", "").set("", &format!("frames=0..{frames}")).frames();
        let rest = Bounds::around(shown(&all[frames]).map(placed));
        assert!(
            rest.min.y > -1e-6 * height && rest.max.y > 0.05 * height && rest.max.y < 0.5 * height,
            "{height}: {rest:?}"
        );
        assert_eq!(furthest_move(&all[frames - 1], &all[frames]), 0.0, "{height}");
    }
}

#[test]
fn a_projectile_does_not_pass_through_a_pane_of_any_kind() {
    for (start, radius) in [(3.0, "1cm"), (3.3, "5cm"), (2.61, "2mm")] {
        let scene = || {
            Job::new().add("ball", "sphere", &format!("radius={radius}; position=0.1,0.2,{start}")).add(
                "pane",
                "box",
                "size=2,2,0.02",
            )
        };
        let shot = |job: Job, groups: &str, settings: &str| {
            let job = job
                .add("gun", "object_to_particle", "mesh=ball; group=shot; velocity=0,0,-100")
                .set("", "frames=0..6");
            let frames =
                job.add("collide", "shape_collision", &format!("particle={groups}; {settings}")).frames();
            let depths: Vec<f64> = shown(&frames[6]).map(|actor| actor.pose.position.z).collect();
            assert!(depths.len() == 2 && depths[1] > depths[0], "{start} {groups} {settings}");
        };
        shot(scene().grain(""), "shot", "obstacles=pane");
        shot(scene().object(""), "shot,it", "");
        shot(scene().fragment("count=20; thickness=1cm; threshold=1"), "shot", "");
    }
}

#[test]
fn a_body_breaks_where_it_was_hit_and_its_fragments_take_over_its_motion() {
    let job = Job::new()
        .add("ball", "sphere", "radius=10cm; position=0.3,0.2,2")
        .add("block", "box", "")
        .object("mass=10");
    let job = job.add("gun", "object_to_particle", "mesh=ball; group=shot; mass=10; velocity=0,0,-4");
    let job = job.add("collide", "shape_collision", "particle=it,shot; shape=box").add(
        "hit",
        "on_collision",
        "particle=it; with=shot",
    );
    let settings = "particle={from='hit'}; count=150; speed=0; helpers={from='hit.point'}; helper_distance=1cm; crack_spread=25cm; spread_time=0.1s";
    let job = job.add("break", "fragment", &format!("{settings}; mass={{from='hit.other_id'}}"));
    let births = job.births();
    assert!(
        (3..25).contains(&births.len()) && births.last().unwrap().time > births[0].time + 0.05,
        "{}",
        births.len()
    );
    assert_near(births[0].time, 1.4 / 4.0, 0.02);
    assert!(
        births[0].centre.distance(DVec3::new(0.3, 0.2, 0.5)) < 0.25
            && births[0].velocity.z < -1.0
            && births[0].mass == 1.0
    );

    let whole = job.set("break", "threshold=0; thickness=0; mass=auto").births();
    let mean = whole.iter().map(|birth| birth.velocity * birth.mass).sum::<DVec3>()
        / whole.iter().map(|birth| birth.mass).sum::<f64>();
    assert!(whole.len() == 150 && (-2.6..-1.2).contains(&mean.z), "{mean}");
}

#[test]
fn a_decimated_ball_is_closed_and_as_round_as_its_triangles_allow() {
    let ball = Job::of("sphere radius=1; segments=64; rings=32").mesh();
    let coarse = flinders_geom::decimated(&ball, 1.0, 200, &Default::default()).unwrap();
    coarse.validate().unwrap();
    assert!(coarse.face_count() == 200 && is_closed(&coarse));
    for point in coarse.positions.iter() {
        assert_near(point.length(), 1.0, 0.05);
    }
    // The best 200 triangles with their corners on a sphere hold about 94.5 % of it.
    assert_near(volume(&coarse) / volume(&ball), 1.0, 0.055);
}

#[test]
fn fragments_slide_off_a_fine_solid_core_and_not_through_it() {
    let job = Job::of("sphere radius=1; segments=64; rings=32")
        .fragment("count=25; threshold=0; speed=0; thickness=10cm; remaining=solid; remaining_thickness=10cm")
        .add("fall", "gravity", "particle=debris")
        .add("collide", "shape_collision", "particle=debris; friction=0")
        .set("", "frames=0..36");
    let frames = job.frames();
    let places = |actors: &[flinders_mesh::Actor]| -> Vec<DVec3> {
        let fragments = actors.iter().filter(|actor| actor.kind == "fragment" && actor.shown);
        fragments.map(|actor| actor.pose.position).collect()
    };
    // The core has a radius of 0.9, and the centre of a curved fragment lies a little below its middle.
    for place in non_empty(frames.iter().flat_map(|actors| places(actors))) {
        assert!(place.length() > 0.75, "{place}");
    }
    assert!(places(&frames[36]).iter().filter(|place| place.y < -1.0).count() >= 18);
}
