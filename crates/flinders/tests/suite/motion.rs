//! Fragment: when it breaks and how it moves; Gravity and Floor.

use flinders_mesh::{Birth, Bounds};
use glam::DVec3;

use crate::job::*;
use crate::watch::*;

#[test]
fn a_threshold_of_one_breaks_nothing_and_of_zero_everything() {
    let job = Job::of("sphere").fragment("threshold=1");
    assert!(job.births().is_empty() && job.summary().levels == [1.0; 97]);
    let job = job.set("break", "threshold=0");
    assert!(
        job.births().len() == 100
            && job.births().iter().all(|birth| birth.time == 0.0)
            && job.summary().levels == [0.0; 97]
    );
}

#[test]
fn a_fragment_goes_in_the_first_tick_in_which_its_highest_point_passes_the_threshold() {
    for (from_to, start) in [
        ("bottom_top", -DVec3::Y),
        ("top_bottom", DVec3::Y),
        ("back_front", -DVec3::Z),
        ("3", DVec3::Z),
        ("left_right", -DVec3::X),
        ("right_left", DVec3::X),
    ] {
        let job = Job::of("box").fragment(&format!("count=30; threshold=0s=1,2s=0; from_to={from_to}"));
        let fragments = job.fragments();
        for birth in exactly(30, job.births()) {
            let value =
                span(fragments[birth.id as usize - 1].positions.iter().map(|at| at.dot(start) + 0.5)).1;
            assert_near(birth.time, 2.0 * (1.0 - value) + 0.5 / 120.0, 0.5 / 120.0 + 1e-9);
        }
    }
}

#[test]
fn raising_the_threshold_again_reattaches_nothing() {
    let levels = Job::of("sphere").fragment("threshold=0s=1,1s=0.5,2s=1").summary().levels.clone();
    assert!(
        levels.is_sorted_by(|a, b| a >= b) && levels[24] == levels[96] && (0.2..0.5).contains(&levels[96])
    );
}

#[test]
fn a_flat_source_breaks_along_its_longest_axis() {
    let job = Job::of("grid width=1; depth=4").fragment("count=20; threshold=0s=1,2s=0");
    let births = job.births();
    assert!(births[0].centre.z > 1.0 && births[19].centre.z < -1.0 && job.has_note("flat_source"));
}

#[test]
fn life_and_speed_vary_uniformly_either_way() {
    let job =
        Job::of("box").fragment("count=400; life_span=2s; life_variation=50; speed=10; speed_variation=50%");
    let births = job.births();
    let (lives, speeds) = (
        span(births.iter().map(|birth| birth.life.unwrap())),
        span(births.iter().map(|birth| birth.velocity.length())),
    );
    assert!(
        (1.0..1.1).contains(&lives.0)
            && (2.9..3.0).contains(&lives.1)
            && (5.0..5.5).contains(&speeds.0)
            && (14.5..15.0).contains(&speeds.1)
    );
    let outlives = |birth: &&Birth| birth.life.unwrap() > 2.0 + 0.5 / 120.0;
    assert_eq!(shown(&job.frames()[48]).count(), births.iter().filter(outlives).count());
}

#[test]
fn fragments_leave_along_their_normal_or_away_from_the_centre_or_as_told() {
    let sides = || Job::of("box size=1,2,3").fragment("type=faces; visible_edges_only=true; speed=2");
    exactly(6, sides().births())
        .iter()
        .for_each(|birth| assert_at(birth.velocity, 2.0 * birth.centre.normalize()));
    exactly(6, sides().set("break", "direction=0,3,4").births())
        .iter()
        .for_each(|birth| assert_at(birth.velocity, [0.0, 1.2, 1.6]));
    let closed =
        Job::obj(&(cube([0.0; 3], 1.0) + &cube([4.0, 0.0, 0.0], 1.0))).fragment("type=pieces").births();
    assert_at(closed[0].velocity, [-1.0, 0.0, 0.0]);
    assert_at(closed[1].velocity, [1.0, 0.0, 0.0]);
}

#[test]
fn spin_is_a_vector_or_a_rate_about_a_random_axis() {
    let turns = |spin: &str| -> Vec<DVec3> {
        let frames = Job::of("box").fragment(&format!("count=9; spin={spin}")).frames();
        exactly(9, shown(&frames[12]).map(|actor| actor.pose.rotation.to_scaled_axis().map(f64::to_degrees)))
    };
    turns("0,90,0").into_iter().for_each(|turn| assert_at(turn, [0.0, 45.0, 0.0]));
    let random = turns("180deg/s");
    random.iter().for_each(|turn| assert_near(turn.length(), 90.0, 1e-6));
    assert!(random[0].distance(random[1]) > 1.0);
}

#[test]
fn mass_follows_the_volume_and_expressions_see_the_fragment() {
    let births =
        |settings: &str| exactly(9, Job::of("box").fragment(&format!("count=9; {settings}")).births());
    births("").iter().for_each(|birth| assert_near(birth.mass, birth.area * 1e-3 * 1000.0, 1e-9));
    births("thickness=5cm; density=2.4g/cm3")
        .iter()
        .for_each(|birth| assert_near(birth.mass, birth.volume * 2400.0, 1e-9));
    for birth in births(
        "thickness=5cm; mass=volume * 2kg/m3 + area * 1kg/m2; direction=centre; speed=2 + length(normal)",
    ) {
        assert_near(birth.mass, 2.0 * birth.volume + birth.area, 1e-9);
        assert_at(birth.velocity, 3.0 * birth.centre.normalize());
    }
    assert_says(
        &Job::of("box").fragment("speed=1 / (area - area) * 1m2").error(),
        &["rule `break`", "`speed`", "division by zero"],
    );
}

#[test]
fn a_curve_is_read_at_each_birth() {
    let births = exactly(100, Job::of("sphere").fragment("threshold=0s=1,2s=0; speed=0s=1,48f=5").births());
    births.iter().for_each(|birth| assert_near(birth.velocity.length(), 1.0 + 2.0 * birth.time, 1e-9));
}

#[test]
fn fragments_ride_on_a_moving_source_and_inherit_its_motion() {
    let job = Job::of("box")
        .fragment("count=9; threshold=0s=1,1s=1,1s=0; speed=0; inheritance=50%")
        .set("source", "velocity=10,0,0");
    assert_at(Bounds::around(shown(&job.frames()[24]).map(placed)).min, [9.5, -0.5, -0.5]);
    exactly(9, job.births()).iter().for_each(|birth| assert_at(birth.velocity, [5.0, 0.0, 0.0]));
}

#[test]
fn a_rule_waits_while_it_is_off_and_streams_reach_later_rules() {
    let births = exactly(100, Job::of("box").fragment("on=0s=false,1s=true").births());
    assert!(births.iter().all(|birth| birth.time == 1.0));
    // A pull of 120 m/s² for the one tick of its birth leaves each fragment with 1 m/s.
    let kicked = Job::of("box")
        .fragment("count=5; speed=0")
        .add("kick", "gravity", r#"particle={ from = "break.born" }; strength=120"#)
        .frames();
    exactly(5, shown(&kicked[48]).zip(shown(&kicked[24])))
        .into_iter()
        .for_each(|(later, earlier)| assert_at(later.pose.position - earlier.pose.position, -DVec3::Y));
    // The level is 1 while the source is whole.
    let pulled = Job::of("box")
        .fragment("threshold=1")
        .add("pull", "gravity", r#"particle=whole; strength={ from = "break.level" }"#)
        .frames();
    assert_at(pulled[48][0].pose.position, [0.0, -2.0, 0.0]);
}

#[test]
fn flight_is_a_parabola_at_any_frame_rate() {
    for (fps, tolerance) in [(24, 1e-9), (60, 1e-9), (25, 1e-4)] {
        let job = Job::of("box")
            .fragment("count=3; speed=4")
            .add("fall", "gravity", "particle=debris")
            .set("", &format!("fps={fps}; frames=0..31"));
        let (time, frames) = (31.0 / f64::from(fps), job.frames());
        for (birth, actor) in exactly(3, job.births().iter().zip(shown(&frames[31]))) {
            assert!(actor.pose.position.abs_diff_eq(
                birth.centre + birth.velocity * time - DVec3::Y * 9.81 / 2.0 * time * time,
                tolerance
            ));
        }
    }
}

fn dropped(shape: &str, settings: &str) -> Job {
    Job::of(shape).fragment(settings).add("fall", "gravity", "particle=debris").add(
        "floor",
        "floor",
        "particle=debris",
    )
}

#[test]
fn fragments_come_to_rest_on_the_floor_and_are_never_in_it() {
    for (shape, settings) in [
        ("sphere", "thickness=2%"),
        ("box", "thickness=0"),
        ("torus", "thickness=2%; count=12"),
        ("sphere radius=4cm", "thickness=2%"),
    ] {
        let job = dropped(shape, &format!("count=40; spin=180; clean_edges=true; {settings}"));
        let (frames, floor) = (job.frames(), job.mesh_of("shape").0.bounds().min.y);
        assert!(
            frames
                .iter()
                .step_by(3)
                .flat_map(|actors| non_empty(shown(actors)))
                .all(|actor| placed(actor).min.y > floor - 1e-9)
        );
        for (last, before) in exactly(job.births().len(), shown(&frames[96]).zip(shown(&frames[95]))) {
            assert_near(placed(last).min.y, floor, 1e-9);
            assert_eq!(last.pose, before.pose, "{shape}");
        }
    }
}

#[test]
fn a_slab_topples_onto_its_side() {
    let job = dropped("box size=1,1,0.1", "type=pieces; speed=0; spin=120,0,0").set("floor", "height=-1");
    let bounds = placed(shown(&job.frames()[96]).next().unwrap());
    assert_near(bounds.min.y, -1.0, 1e-9);
    assert_near(bounds.max.y, -0.9, 1e-3);
}

#[test]
fn friction_stops_a_slide_and_bounce_returns_a_share_of_the_speed() {
    let path = |job: Job| {
        job.frames().iter().map(|actors| shown(actors).next().unwrap().pose.position).collect::<Vec<_>>()
    };
    let slide = |friction: f64| {
        path(
            dropped("box size=1,0.2,1", "type=pieces; speed=2; direction=1,0,0")
                .set("floor", &format!("friction={friction}")),
        )[96]
            .x
    };
    assert_near(slide(0.0), 8.0, 1e-3);
    // v² / 2μg.
    assert_near(slide(0.5), 4.0 / (2.0 * 0.5 * 9.81), 0.02);
    let heights =
        path(dropped("box size=0.2", "type=pieces; speed=0").set("floor", "height=-2.1; bounce=0.5"));
    assert_near(span(heights[18..].iter().map(|at| at.y)).1 + 2.0, 2.0 * 0.25, 0.05);
}

#[test]
fn the_floor_lies_under_the_back_of_a_sheet() {
    let frames = dropped("grid", "count=5; thickness=10cm; speed=0").frames();
    for actor in exactly(5, shown(&frames[96])) {
        assert_near(placed(actor).max.y, 0.0, 1e-3);
    }
}

#[test]
fn an_expression_is_held_within_the_choices_and_the_range() {
    let births = |settings: &str| {
        exactly(1, Job::of("box").fragment(&format!("threshold=0s=1,2s=0; {settings}")).births())
    };
    assert_eq!(births("from_to=99 + random(); count=0 - random()"), births("from_to=right_left; count=1"));
}
