//! Fragment's helpers, its cracks, and its own clock.

use glam::DVec3;

use crate::job::*;

/// A level sheet of 21 by 21 tiles of 10 cm, one of them on the origin.
fn tiles(settings: &str) -> Job {
    let sheet = Job::of("grid width=2.1m; depth=2.1m; columns=21; rows=21");
    sheet
        .fragment(&format!("type=faces; visible_edges_only=true; speed=0; {settings}"))
        .set("", "frames=0..48")
}

const TICK: f64 = 1.0 / 120.0;
/// How many tiles have their centre within 55 cm of the origin.
const WITHIN_55_CM: usize = 97;

#[test]
fn a_helper_breaks_what_comes_within_its_distance_of_the_faces() {
    for (distance, count) in [("1cm", 0), ("3cm", 1), ("6cm", 5), ("8cm", 9)] {
        assert_eq!(tiles(&format!("helpers=0,2cm,0; helper_distance={distance}")).births().len(), count);
    }
    let two = tiles("helpers=[{from='hand'}, [-0.5, 0, 0]]; helper_distance=1cm").add(
        "hand",
        "node",
        "position=0.5,0,0.3",
    );
    let centres: Vec<DVec3> = two.births().iter().map(|birth| birth.centre).collect();
    assert!(
        centres.len() == 2 && centres.iter().any(|centre| centre.distance(DVec3::new(0.5, 0.0, 0.3)) < 1e-6)
    );
    assert_says(&tiles("use_helpers=true").error(), &["rule `break`", "no `helpers`"]);
}

#[test]
fn a_bullet_does_not_skip_a_sheet_and_its_scale_widens_it() {
    let listed = tiles("helpers=0s=0,504,0,1s=0,-496,0; helper_distance=1cm").births();
    assert_eq!(listed.len(), 1);
    assert_near(listed[0].time, 0.504 + TICK / 2.0, TICK / 2.0);
    let shot = |scale: u32| {
        let gun =
            format!("burst=1; position=0,504,0; direction=0,-1,0; speed=1000; scale={scale}; group=bullets");
        tiles("helper_group=bullets; helper_distance=1cm").add("gun", "emitter", &gun).births().len()
    };
    assert_eq!([shot(1), shot(6)], [1, 5]);
}

#[test]
fn a_crack_runs_evenly_to_its_radius_and_no_further() {
    let births = tiles("helpers=0,0,0; helper_distance=1cm; crack_spread=55cm; spread_time=1s").births();
    let within = (-5..=5).flat_map(|x| (-5..=5).map(move |z| x * x + z * z)).filter(|&square| square <= 30);
    assert_eq!(births.len(), within.count());
    births.iter().for_each(|birth| {
        assert_near(birth.time, birth.centre.length() / 0.55 + TICK / 2.0, TICK / 2.0 + 1e-6)
    });
}

#[test]
fn the_earliest_crack_wins_and_sensors_start_them_too() {
    let ends = [DVec3::X * -0.3, DVec3::X * 0.3];
    let job = tiles("helpers=[[-0.3,0,0],[0.3,0,0]]; helper_distance=1cm; crack_spread=1m; spread_time=1s");
    for birth in non_empty(job.births()) {
        assert_near(
            birth.time,
            ends.map(|end| end.distance(birth.centre)).into_iter().fold(9.0, f64::min),
            TICK + 1e-6,
        );
    }
    let births = tiles("from_to=left_right; threshold=0.99; crack_spread=35cm; spread_time=0.35s").births();
    assert_eq!(births.len(), 4 * 21);
    births.iter().for_each(|birth| assert_near(birth.time, birth.centre.x + 1.0, TICK + 1e-6));
}

#[test]
fn the_spread_gradient_gives_the_delay_which_is_at_least_a_tick() {
    let job =
        tiles("helpers=0,0,0; helper_distance=1cm; crack_spread=55cm; spread_time=1s; spread_gradient=1,0");
    for birth in &exactly(WITHIN_55_CM, job.births())[1..] {
        assert_near(birth.time, 1.0 - birth.centre.length() / 0.55 + TICK / 2.0, TICK / 2.0 + 1e-6);
    }
    let at_once = exactly(WITHIN_55_CM, job.set("break", "spread_time=0s").births());
    assert!(at_once[1..].iter().all(|birth| birth.time == TICK));
}

#[test]
fn pre_tension_lets_cracks_run_on_and_from_half_way_takes_everything() {
    let count = |black: f64, seed: u32| {
        let settings =
            format!("helpers=0,0,0; helper_distance=1cm; crack_spread=15cm; spread_time=50ms; seed={seed}");
        tiles(&format!("{settings}; spread_gradient={black}=0,1=1")).births().len()
    };
    assert_eq!([count(0.0, 0), count(0.5, 0)], [9, 441]);
    // At 0.05, each of the eight starts a crack with a chance of a tenth, so none does in 43 % of the runs.
    let stopped = (0..100).filter(|&seed| count(0.05, seed) == 9).count();
    assert!((30..56).contains(&stopped), "{stopped}");
}

#[test]
fn time_replaces_the_clock_for_curves_and_cracks() {
    let job =
        tiles("helpers=0,0,0; helper_distance=1cm; crack_spread=55cm; spread_time=1s; time={from='clock'}");
    for birth in exactly(WITHIN_55_CM, job.add("clock", "time", "speed=2").births()) {
        assert_near(birth.time, birth.centre.length() / 1.1, TICK + 1e-6);
    }
    let late = exactly(21 * 21, tiles("threshold=0s=1,1s=0; from_to=left_right; time=time - 0.5s").births());
    late.iter().for_each(|birth| assert_near(birth.time, 0.5 + (birth.centre.x + 1.0) / 2.1, TICK + 1e-6));
}

#[test]
fn cracks_stand_still_while_the_rule_is_off() {
    let job =
        tiles("helpers=0,0,0; helper_distance=1cm; crack_spread=55cm; spread_time=1s; on=0s=1,0.5s=0,1s=1");
    for birth in exactly(WITHIN_55_CM, job.births()) {
        let due = birth.centre.length() / 0.55;
        assert_near(birth.time, if due < 0.5 - TICK { due } else { due + 0.5 }, TICK + 1e-6);
    }
}
