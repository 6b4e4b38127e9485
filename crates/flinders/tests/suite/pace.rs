//! Slow motion, speed ramps, and shots that play backwards.

use flinders_mesh::Pose;

use crate::job::*;
use crate::watch::*;

fn falling_grain(settings: &str) -> Job {
    Job::new().grain("").add("fall", "gravity", "").set("sim", settings).set("", "frames=0..48")
}

#[test]
fn a_time_scale_slows_a_fall_and_a_curve_ramps_it() {
    let drop_in = |seconds: f64| -9.81 / 2.0 * seconds * seconds;
    assert_near(falling_grain("time_scale=0.25").place_at(48).y, drop_in(0.5), 0.03);
    // The scale's integral over two seconds is 1.1.
    assert_near(falling_grain("time_scale=0s=1,2s=0.1").place_at(48).y, drop_in(1.1), 0.06);
}

#[test]
fn reverse_plays_the_same_frames_backwards() {
    let mut forwards = falling_grain("").path_of(0);
    forwards.reverse();
    assert!(falling_grain("reverse=true").path_of(0) == forwards);

    let levels = Job::smashed_wall("by=ball").set("sim", "reverse=true").summary().levels.clone();
    assert!(levels[0] < 0.95 && levels[30] == 1.0);
}

#[test]
fn slow_motion_has_the_events_of_full_speed_at_the_times_of_the_output() {
    let shot = |settings: &str, frames: &str| {
        Job::smashed_wall("by=bullet; delay=0.1s").set("sim", settings).set("", frames).births()
    };
    let fast = non_empty(shot("", "frames=0..6"));
    let slow = exactly(fast.len(), shot("time_scale=0.1", "frames=0..60"));
    for (fast, slow) in fast.iter().zip(&slow) {
        assert_eq!((fast.id, fast.centre), (slow.id, slow.centre));
        assert_near(slow.time, 10.0 * fast.time, 1e-6);
    }
}

#[test]
fn at_a_fiftieth_a_bullet_moves_smoothly_and_no_crack_shows_before_it_arrives() {
    let job =
        Job::smashed_wall("by=bullet; delay=0.04s").set("sim", "time_scale=0.02").set("", "frames=0..60");
    let frames = job.frames();
    let cracked = frames.iter().position(|actors| of_kind(actors, "fragment").count() > 0).unwrap();
    let bullet = |frame: usize| of_kind(&frames[frame], "projectile").next().unwrap();
    assert!(placed(bullet(cracked)).min.z < 0.101, "{:?}", placed(bullet(cracked)));

    let path: Vec<Pose> = (cracked - 5..cracked).map(|frame| bullet(frame).pose).collect();
    let (least, most) = span(path.windows(2).map(|pair| pair[0].position.distance(pair[1].position)));
    assert!(least > 0.0 && most < 1.1 * least, "{least} {most}");
}

#[test]
fn a_shot_without_frames_lasts_until_it_is_at_rest_or_four_seconds_in_slow_motion() {
    let open_ended = |settings: &str| {
        let job = Job::of("box size=1; position=0,0.5,0").shatter("substance=concrete; count=20; jagged=0");
        job.structure("anchors=none").add("hit", "smash", "particle=whole").set("sim", settings)
    };
    let frames = open_ended("until=rest").frames();
    let [.., before, last] = &frames[..] else { panic!("there are too few frames") };
    assert!(frames.len() != 97 && furthest_move(before, last) < 0.005, "{}", frames.len());

    let slow = open_ended("until=rest; time_scale=0.05");
    assert!(slow.frames().len() == 97 && (0.1..1.0).contains(&slow.first_break().unwrap()));
}
