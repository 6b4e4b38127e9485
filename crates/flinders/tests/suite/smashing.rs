//! Hits on structures: what breaks, what falls, and what it gives off.

use flinders_mesh::{Actor, Bounds};
use glam::DVec3;

use crate::examples::example;
use crate::job::*;
use crate::watch::*;

impl Job {
    /// A concrete wall that Smash hits as the `settings` say.
    pub fn smashed_wall(settings: &str) -> Self {
        let job = Self::of("box size=3,2,0.2; position=0,1,0");
        let job = job.shatter("substance=concrete; count=80; jagged=0; chips=0").structure("");
        job.add("hit", "smash", &format!("particle=whole; {settings}")).set("", "frames=0..30")
    }

    /// The share of the pieces that have moved by a hand's breadth in the end. A crack alone does not show.
    fn damage(&self) -> f64 {
        let last = self.frames().pop().unwrap();
        let pieces = non_empty(last.iter().filter(|actor| actor.kind == "fragment"));
        let moved =
            pieces.iter().filter(|own| own.shown && own.pose.position.distance(own.shape.pivot()) > 0.1);
        moved.count() as f64 / pieces.len() as f64
    }
}

/// A wall, and a ball of 200 kg that meets it at this `speed`, without gravity.
fn wall_and_ball(speed: f64) -> Job {
    let job =
        Job::new().add("round", "sphere", "radius=20cm").add("shape", "box", "size=3,2,0.15; position=0,1,0");
    let job = job.shatter("substance=concrete; count=100; jagged=0; chips=0").structure("anchors=frame");
    let gun = "shape=round; burst=1; group=ball; direction=0,0,-1; position=0,1,0.4; mass=200kg";
    job.set("fall", "on=false")
        .add("gun", "emitter", &format!("{gun}; speed={speed}"))
        .set("", "frames=0..24")
}

fn last_velocity(frames: &[Vec<Actor>], index: usize) -> DVec3 {
    let [.., before, last] = frames else { panic!("there are too few frames") };
    (last[index].pose.position - before[index].pose.position) * 24.0
}

fn ball_velocity(frames: &[Vec<Actor>]) -> DVec3 {
    last_velocity(frames, frames[1].iter().position(|actor| actor.kind == "particle").unwrap())
}

#[test]
fn a_fast_ball_goes_through_a_wall_and_breaking_adds_no_energy() {
    let job = wall_and_ball(80.0).set("", "frames=0..6");
    let (frames, births) = (job.frames(), job.births());
    let ball = ball_velocity(&frames);
    assert!((-79.0..-20.0).contains(&ball.z) && births.len() > 3, "{ball} {}", births.len());
    let energy_of = |birth: &flinders_mesh::Birth| {
        let index = frames[6].iter().position(|actor| actor.kind == "fragment" && actor.id == birth.id);
        0.5 * birth.mass * last_velocity(&frames, index.unwrap()).length_squared()
    };
    let energy = 100.0 * ball.length_squared() + births.iter().map(energy_of).sum::<f64>();
    assert!(energy < 100.0 * 80.0 * 80.0, "{energy}");
}

#[test]
fn a_slow_ball_bounces_off() {
    let job = wall_and_ball(0.3);
    assert!(job.births().is_empty() && ball_velocity(&job.frames()).z > 0.0);
}

#[test]
fn a_vase_survives_a_fall_of_two_centimetres_and_not_one_of_two_metres_at_any_rate() {
    let vase = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/vase.glb");
    let job = Job::reading("vase.glb", std::fs::read(vase).unwrap());
    let mut job = job.shatter("substance=ceramic; count=40; jagged=0; chips=0").structure("anchors=none");
    job = job.add("hit", "smash", "particle=whole").set("", "frames=0..24");
    for rate in [60, 120, 480] {
        job = job.set("sim", &format!("rate={rate}")).set("hit", "height=2cm");
        assert_eq!(job.first_break(), None, "{rate}");
        job = job.set("hit", "height=2m");
        assert_near(job.first_break().unwrap(), (2.0 * 2.0 / 9.81_f64).sqrt(), 0.03);
        assert!(job.births().len() > 10, "{rate}");
    }
}

#[test]
fn more_power_gives_more_damage() {
    for by in ["ball", "bullet", "blast"] {
        let [slight, plain, total] =
            [0.1, 1.0, 10.0].map(|power| Job::smashed_wall(&format!("by={by}; power={power}")).damage());
        let found = format!("{by}: {slight} {plain} {total}");
        assert!(slight < plain && plain < total, "{found}");
        assert!(slight < 0.25 && plain > 0.25 && total > 0.8, "{found}");
        assert!(Job::smashed_wall(&format!("by={by}; power=0.1")).first_break().is_some(), "{by}");
    }
}

#[test]
fn a_projectile_hits_the_surface_on_its_line_and_can_be_left_out() {
    let job = Job::smashed_wall("by=bullet; at=0.9,1.3,0; direction=0,0,1; delay=0.25s");
    let frames = job.frames();
    assert_near(job.first_break().unwrap(), 0.25, 0.02);
    let nearest = span(job.births().iter().map(|birth| birth.centre.distance(DVec3::new(0.9, 1.3, 0.0)))).0;
    assert!(nearest < 0.3, "{nearest}");
    assert!(of_kind(&frames[12], "fragment").any(|actor| actor.pose.position.z > 0.3));
    exactly(1, of_kind(&frames[6], "projectile"));

    let births = job.births();
    let hidden = job.set("hit", "projectile=false");
    assert!(hidden.births() == births && of_kind(&hidden.frames()[6], "projectile").count() == 0);
}

#[test]
fn a_hit_that_misses_and_a_model_that_stands_get_notes() {
    for settings in ["by=ball; at=9,1,0", "by=blast; at=90,1,0", "by=weight; at=9,1,0; knock_out=10cm"] {
        let job = Job::smashed_wall(settings);
        assert!(job.has_note("hit_misses") && job.births().is_empty(), "{settings}");
    }
    assert!(Job::smashed_wall("by=weight").has_note("stands"));
    let unbonded = Job::smashed_wall("").set("bonds", "model=impulse");
    assert_says(&unbonded.error(), &["Bonds", "stress"]);
}

#[test]
fn a_model_falls_as_slowly_as_the_one_that_it_stands_for() {
    let [small, large] = ["1m", "16m"].map(|real_size| {
        let job = Job::of("box size=1; position=0,0.5,0");
        let job = job.shatter(&format!("substance=stone; count=12; jagged=0; real_size={real_size}"));
        let job = job.structure("anchors=none").add("hit", "smash", "particle=whole; height=1m");
        job.set("", "frames=0..50")
    });
    // It turns as it falls, so a corner lands a little early.
    assert_near(small.first_break().unwrap(), (2.0 / 9.81_f64).sqrt(), 0.04);
    assert_near(large.first_break().unwrap() / small.first_break().unwrap(), 4.0, 0.1);
    assert_near(Bounds::around(shown(&large.frames()[0]).map(placed)).extent().y, 1.0, 0.02);
}

#[test]
fn dust_and_grit_follow_the_hit_and_dust_swells_drifts_and_fades() {
    let job = Job::smashed_wall("by=ball").add("dust", "dust", "life_span=1s; drift=2,0,0");
    let frames = job.set("", "frames=0..110").frames();
    assert_eq!(of_kind(&frames[11], "dust").count() + of_kind(&frames[11], "grit").count(), 0);
    let (young, older) = (&frames[16], &frames[26]);
    let puffs = young.iter().zip(older).filter(|(from, to)| from.kind == "dust" && from.shown && to.shown);
    let puffs = non_empty(puffs);
    assert!(puffs.iter().all(|(from, to)| to.puff.unwrap().radius > from.puff.unwrap().radius));
    let drift: f64 = puffs.iter().map(|(from, to)| to.pose.position.x - from.pose.position.x).sum();
    assert!(drift / puffs.len() as f64 > 0.2);
    let opacity =
        |actors: &[Actor]| of_kind(actors, "dust").map(|own| own.puff.unwrap().opacity).sum::<f32>();
    assert!(opacity(&frames[110]) < 0.1 * opacity(older));

    let grit = non_empty(of_kind(&frames[110], "grit"));
    assert!(grit.iter().all(|grain| grain.pose.position.y >= 0.0 && grain.shape.set.pivots.len() < 10));
}

#[test]
fn forces_without_particles_move_all_that_is_free_and_leave_what_is_anchored() {
    let job = Job::of("box size=1; position=0,0.5,0").shatter("count=8").structure("");
    let job = job.add("gun", "emitter", "burst=1; speed=0; position=3,20,0").set("", "frames=0..24");
    let last = job.frames().pop().unwrap();
    let grain = last.iter().find(|actor| actor.kind == "particle").unwrap();
    assert_near(grain.pose.position.y, 20.0 - 9.81 / 2.0, 0.1);
    assert_near(
        Bounds::around(shown(&last).filter(|own| own.kind != "particle").map(placed)).max.y,
        1.0,
        1e-9,
    );
}

#[test]
fn a_shot_is_the_same_on_any_number_of_threads_and_when_scrubbed() {
    let poses = |actors: &[Actor]| shown(actors).map(|actor| (actor.id, actor.pose)).collect::<Vec<_>>();
    let shot = || Job::smashed_wall("by=ball").add("dust", "dust", "");
    let played = on_threads(1, || shot().frames());
    assert!(poses(&played[30]).len() > 100);
    on_threads(3, || {
        let clip = shot().clip();
        for frame in [25, 13, 30, 2, 18] {
            let mut check = |own: &dyn flinders_mesh::Frame| {
                assert!(poses(own.actors()) == poses(&played[frame]), "{frame}");
                Ok(())
            };
            clip.scrub(frame as u32, &mut check).unwrap();
        }
    });
}

#[test]
fn a_tower_leans_towards_its_gap_in_one_piece_and_breaks_up_on_landing() {
    let job = example("tower").set("dust", "on=false");
    let frames = job.frames();
    let height = Bounds::around(shown(&frames[0]).map(placed)).max.y;
    // The pieces of its top third, where each began and where it is.
    let top = |frame: &[Actor]| {
        let pieces = of_kind(frame, "fragment").filter(|actor| actor.shape.pivot().y > 0.67 * height);
        pieces.map(|actor| (actor.shape.pivot(), actor.pose.position)).collect::<Vec<_>>()
    };
    let held_share = |pieces: &[(DVec3, DVec3)]| {
        let (from, to) = pieces[0];
        let held = pieces.iter().filter(|own| (own.0.distance(from) - own.1.distance(to)).abs() < 1e-6);
        held.count() as f64 / pieces.len() as f64
    };
    let has_tipped = |pieces: &Vec<(DVec3, DVec3)>| pieces.iter().any(|(_, place)| place.x > 0.3 * height);
    let tipped = frames.iter().map(|frame| top(frame)).find(has_tipped).unwrap();
    let last = non_empty(top(frames.last().unwrap()));
    assert!(held_share(&tipped) > 0.9 && held_share(&last) < 0.6);
    assert!(last.iter().all(|(_, place)| place.x > 0.0 && place.y < 0.3 * height));
}

#[test]
fn an_arch_stands_until_it_loses_its_keystone_and_then_falls_in() {
    let job = example("arch").set("dust", "on=false");
    assert_near(job.first_break().unwrap(), 0.5, 0.01);
    let last = job.frames().pop().unwrap();
    let crown = non_empty(of_kind(&last, "fragment").filter(|actor| actor.shape.pivot().y > 4.0));
    assert!(crown.len() > 25 && crown.iter().all(|actor| actor.pose.position.y < 2.5));
}

#[test]
fn a_window_keeps_teeth_in_its_frame() {
    let job = example("window");
    let (levels, births) = (job.summary().levels.clone(), job.births());
    assert!(levels[0] == 1.0 && (0.05..0.9).contains(levels.last().unwrap()), "{levels:?}");
    assert!(births.iter().any(|birth| birth.centre.distance(DVec3::Y * 0.45) < 0.03));
}

#[test]
fn the_wall_and_its_wrecking_ball_take_at_most_35_lines() {
    assert!(include_str!("../../../../examples/wrecker.toml").lines().count() <= 35);
    let job = example("wrecker").set("", "frames=0..30");
    assert!(job.damage() > 0.05 && of_kind(&job.frames()[30], "dust").count() > 50);
}

#[test]
fn fracture_cuts_a_body_around_its_hit_if_that_is_hard_enough_and_cuts_large_pieces_again() {
    let dropped = |height: f64, settings: &str| {
        let job = Job::of("box size=2,0.3,0.3")
            .object(&format!("position=0,{height},0; rotation=0,0,30; density=2400"));
        let job = job.add("break", "fracture", &format!("particle=it; count=40; {settings}"));
        let job = job.add("fall", "gravity", "").add("floor", "floor", "height=0");
        job.add("collide", "shape_collision", "").set("", "frames=0..40")
    };
    // Its lower end is 0.63 m under its middle.
    let gentle = Job::of("box size=0.3").object("position=0,0.152,0").add("break", "fracture", "particle=it");
    let gentle = gentle.add("fall", "gravity", "").add("floor", "floor", "height=0");
    assert!(gentle.add("collide", "shape_collision", "").set("", "frames=0..12").births().is_empty());

    let once = dropped(8.0, "generations=1");
    let births = non_empty(once.births());
    assert!(births.iter().all(|birth| birth.generation == 1 && birth.time > 1.2));
    let pieces = once.fragments();
    assert_near(pieces.iter().map(volume).sum(), 0.18, 1e-4);
    let near_hit = pieces.iter().filter(|piece| piece.bounds().centre().x < 0.0).count();
    assert!(near_hit as f64 > 0.65 * pieces.len() as f64, "{near_hit} of {}", pieces.len());

    assert!(dropped(8.0, "generations=2; min_size=5%").births().iter().any(|birth| birth.generation == 2));
    assert!(dropped(8.0, "generations=2; min_size=100%").births().iter().all(|birth| birth.generation == 1));
}

#[test]
fn a_vase_is_whole_until_it_lands_and_is_cut_there() {
    let job = example("landing");
    let frames = job.frames();
    assert!(frames[8].iter().all(|actor| actor.kind != "fragment"));
    assert!(job.births().len() > 30 && of_kind(&frames[42], "fragment").all(|own| placed(own).min.y > -0.01));
}
