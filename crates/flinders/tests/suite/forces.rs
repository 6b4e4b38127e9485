//! Forces, deflectors, and the hits that On Collision reports.

use glam::DVec3;

use crate::job::*;

fn pushed(grain: &str, kind: &str, settings: &str) -> Job {
    Job::new().grain(grain).add("force", kind, &format!("particle=it; {settings}"))
}

#[test]
fn wind_and_drag_close_on_the_speed_of_the_air_exponentially() {
    let way = |rate: f64| (1.0 - (-rate).exp()) / rate;
    assert_near(pushed("", "wind", "velocity=3,0,0; grip=2").place_at(24).x, 3.0 * (1.0 - way(2.0)), 1e-3);
    let job = pushed("speed=4; direction=0,1,0; spin=0,90,0", "drag", "strength=3; spin=1");
    assert_near(job.place_at(24).y, 4.0 * way(3.0), 1e-3);
    assert_near(job.path_of(0)[24].turn_since(&job.path_of(0)[0]).y.to_degrees(), 90.0 * way(1.0), 0.5);
    assert!(
        job.set("force", "strength=1e9").path_of(0).iter().all(|pose| (0.0..0.02).contains(&pose.position.y))
    );
}

#[test]
fn turbulence_moves_neighbours_alike_and_strangers_apart_at_its_strength() {
    let job = pushed(
        "burst=400; position=(floor(id / 2) * 7.3 + mod(id, 2) * 0.001, 0.2, 0.3)",
        "turbulence",
        "strength=6",
    )
    .set("", "frames=0..2");
    let frames = job.frames();
    let moves: Vec<DVec3> = frames[0]
        .iter()
        .zip(&frames[2])
        .map(|(a, b)| (b.pose.position - a.pose.position) * 2.0 * 144.0)
        .collect();
    assert_near(moves.iter().map(|way| way.length()).sum::<f64>() / 400.0, 6.0, 0.8);
    assert!(
        moves.chunks(2).all(|pair| pair[0].distance(pair[1]) < 0.2)
            && moves.iter().sum::<DVec3>().length() / 400.0 < 1.0
    );
    assert_ne!(job.set("force", "seed=1").place_at(2), frames[2][0].pose.position);
}

#[test]
fn a_vortex_holds_a_particle_on_the_circle_at_which_its_pull_is_enough() {
    // At 2 m/s and 4 m/s², that circle is 1 m out.
    let path =
        pushed("position=1,0,0; speed=2; direction=0,0,-1", "vortex", "speed=2; pull=4; lift=2; radius=1e9")
            .path_of(0);
    assert!(path[..25].iter().all(|pose| (pose.position.with_y(0.0).length() - 1.0).abs() < 0.02));
    assert!(
        path[24].position.abs_diff_eq(DVec3::new(2f64.cos(), 1.0, -(2f64.sin())), 0.03),
        "{}",
        path[24].position
    );
    assert_eq!(pushed("position=6,0,0", "vortex", "").place_at(24), DVec3::X * 6.0);
}

#[test]
fn a_blast_gives_its_speed_once_and_less_further_out() {
    let path = pushed("position=0,0,1", "blast", "speed=8; radius=4m; at=1s; duration=0s").path_of(0);
    assert_eq!(path[24].position, DVec3::Z);
    assert_at(path[72].position - path[48].position, [0.0, 0.0, 6.0]);
}

#[test]
fn a_deflector_plane_returns_its_share_of_the_speed_and_holds_a_point_at_its_radius() {
    let job = pushed(
        "speed=2; direction=1,0,0",
        "deflector",
        "position=1,0,0; normal=-1,0,0; radius=10cm; bounce=0.5",
    );
    let path = job.path_of(0);
    assert!(path.iter().all(|pose| pose.position.x <= 0.9 + 1e-9));
    assert_at(path[48].position - path[24].position, [-1.0, 0.0, 0.0]);

    let slope = |friction: f64| {
        let job = pushed(
            "position=0,1,0",
            "deflector",
            &format!("rotation=0,0,20; radius=5cm; friction={friction}; bounce=0"),
        );
        let path = job.add("fall", "gravity", "particle=it").path_of(0);
        assert_near(path[96].position.dot(DVec3::Y.rotate_z(20f64.to_radians())), 0.05, 1e-9);
        path[96].position.distance(path[72].position)
    };
    assert!(slope(0.6) < 1e-9 && slope(0.1) > 5.0);
}

#[test]
fn nothing_gets_out_of_a_closed_deflector_however_fast() {
    let job = Job::of("box size=2").grain("burst=300; speed=300; speed_variation=90%");
    let job = job
        .add("walls", "deflector", "particle=it; mesh=shape; radius=2cm; bounce=1; friction=0")
        .set("", "frames=0..24");
    let in_all_frames = exactly(25 * 300, job.frames().concat());
    assert!(in_all_frames.iter().all(|actor| actor.pose.position.abs().max_element() < 1.0));
}

#[test]
fn a_moving_deflector_bats_a_particle_away() {
    let job = Job::of("box").grain("").add(
        "bat",
        "deflector",
        "particle=it; mesh=shape; position=0s=-2,0,0,4s=10,0,0; bounce=1",
    );
    assert_at(job.place_at(72) - job.place_at(48), [6.0, 0.0, 0.0]);
}

#[test]
fn on_collision_gives_the_point_normal_speed_and_impulse_of_a_landing() {
    for stopper in ["floor", "deflector"] {
        let settings = if stopper == "floor" { "height=0" } else { "radius=50cm" };
        let job = Job::of("sphere position=3,2.5,0").object("mass=10; velocity=0,-4,0");
        let job = job.add("stop", stopper, &format!("particle=it; bounce=0.5; {settings}")).add(
            "hit",
            "on_collision",
            "particle=it",
        );
        let job = job.add("kg", "expression", "a={from='hit.impulse'}; value=a / 1m/s");
        let settings = "particle={from='hit'}; count=1; inheritance=0; direction={from='hit.normal'}; speed={from='hit.speed'}; mass={from='kg'}";
        let job = job.add("break", "fragment", settings).add(
            "mark",
            "emitter",
            "particle={from='hit'}; burst=1; speed=0; inheritance=0",
        );
        let job = job.add("put", "set_data", "particle={from='mark'}; position={from='hit.point'}");
        let birth = &job.births()[0];
        assert_near(birth.time, 0.5, 1.01 / 120.0);
        assert_at(birth.velocity, [0.0, 4.0, 0.0]);
        assert_near(birth.mass, 10.0 * 4.0 * 1.5, 1e-3);
        assert_at(job.path_of(2)[0].position, [3.0, 0.0, 0.0]);
        assert!(job.set("hit", "least_impulse=61Ns").births().is_empty());
    }
}

#[test]
fn particles_that_only_fly_move_exactly_as_they_do_beside_a_rule_that_watches_them() {
    let flying = || {
        let job = Job::of("sphere").fragment("count=20; threshold=0s=1,1s=0; speed=1; spin=90; life_span=2s");
        job.add("fall", "gravity", "particle=debris").add("blow", "wind", "particle=debris").add(
            "stir",
            "turbulence",
            "particle=debris",
        )
    };
    let poses = |job: Job| non_empty(job.frames().concat().iter().map(|actor| (actor.shown, actor.pose)));
    assert_eq!(poses(flying()), poses(flying().add("floor", "floor", "particle=debris; height=-1km")));
}
