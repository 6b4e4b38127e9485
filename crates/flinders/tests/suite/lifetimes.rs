//! Fragment: tracking and alignment at birth, thickness for each fragment, the solid core, and breaking anew.

use flinders_mesh::names;
use glam::{DQuat, DVec3};

use crate::job::*;
use crate::watch::*;

#[test]
fn chunks_of_a_meteor_trail_at_their_share_and_tracking_keeps_them_to_it() {
    for track in [false, true] {
        let job = Job::of("sphere")
            .fragment(&format!("count=8; speed=0; inheritance=50%; track_inheritance={track}"));
        let job = job.set("source", "velocity=10,0,0").set("", "frames=0..24");
        assert_at(job.births()[0].velocity, [5.0, 0.0, 0.0]);
        assert_at(job.path_of(1)[24].position - job.births()[0].centre, [5.0, 0.0, 0.0]);
    }
    // The source turns back after half a second, and only debris that tracks it does too.
    for (track, end) in [(false, 2.0), (true, 0.0)] {
        let job = Job::of("sphere").fragment(&format!("count=8; speed=0; track_inheritance={track}"));
        let job = job.set("source", "position=0s=0,0,0,0.5s=1,0,0,1s=0,0,0").set("", "frames=0..24");
        assert_at(job.path_of(1)[24].position - job.births()[0].centre, [end, 0.0, 0.0]);
    }
}

#[test]
fn tracked_debris_goes_round_with_a_spinning_source_even_after_that_has_gone() {
    let job =
        Job::of("sphere").fragment("count=8; speed=0; track_inheritance=true").set("source", "spin=0,90,0");
    let (turn, pose) = (DQuat::from_rotation_y(90f64.to_radians()), job.path_of(1)[24]);
    assert_at(pose.position, turn * job.births()[0].centre);
    assert!(pose.rotation.angle_between(turn) < 1e-6);
}

#[test]
fn alignment_turns_the_faces_only_without_its_correction() {
    let quarter = DQuat::from_rotation_y(90f64.to_radians());
    let wired = || {
        Job::of("box").fragment("count=6; speed=0; alignment={from='node'}").add(
            "node",
            "node",
            "rotation=0,90,0",
        )
    };
    let on_born = || {
        Job::of("box").fragment("count=6; speed=0").add(
            "set",
            "set_data",
            "particle={from='break'}; rotation=0,90,0",
        )
    };
    for job in [wired, on_born] {
        assert_eq!(job().path_of(1)[0].rotation, DQuat::IDENTITY);
        let turned = job().set("break", "alignment_correction=false");
        assert!(turned.path_of(1)[0].rotation.angle_between(quarter) < 1e-6);
        assert_at(turned.path_of(1)[0].position, turned.births()[0].centre);
        // The particle has the orientation all the same: setting it to nothing turns the faces back by as much.
        let later = job().add("later", "set_data", "particle=debris; rotation=0,0,0; on=time > 0.5s");
        assert!(later.path_of(1)[24].rotation.angle_between(quarter.inverse()) < 1e-6);
    }
}

#[test]
fn thickness_and_materials_are_read_for_each_fragment_at_its_birth() {
    let tiles = "type=faces; visible_edges_only=true; from_to=left_right; threshold=0s=1,1s=0";
    let job = Job::of("grid columns=5; rows=5")
        .fragment(&format!("{tiles}; thickness=0s=1cm,1s=5cm; edge_id=if(centre.z > 0.01, 1, 2)"));
    assert_eq!(job.births().len(), 25);
    for birth in job.births() {
        assert_near(birth.volume, 0.04 * (0.01 + 0.04 * birth.time), 1e-9);
        assert_near(birth.centre.y, -(0.01 + 0.04 * birth.time) / 2.0, 1e-9);
    }
    for mesh in exactly(25, job.fragments()) {
        let edge = selected(&mesh, "edge");
        let name = &edge.materials[edge.labels(names::MATERIAL).unwrap()[0] as usize].name;
        assert!(
            is_closed(&mesh)
                && name == if mesh.bounds().centre().z > 0.01 { "material_1" } else { "material_2" }
        );
    }
    assert_eq!(shown(&job.frames()[12]).count(), 25);
}

fn core(job: &Job, frame: usize) -> flinders_mesh::Mesh {
    job.stills()[frame].iter().find(|part| part.0 == "core_0").unwrap().1.clone()
}

#[test]
fn a_solid_core_is_closed_and_inset_and_stays() {
    let job = Job::of("box")
        .fragment(
            "count=20; thickness=10cm; remaining=solid; remaining_outside_id=stone; threshold=0s=1,1s=0",
        )
        .set("", "frames=0..30");
    for frame in [0, 12, 30] {
        let core = core(&job, frame);
        assert!(
            is_closed(&core)
                && core
                    .labels(names::MATERIAL)
                    .unwrap()
                    .iter()
                    .all(|&at| core.materials[at as usize].name == "stone")
        );
        assert_near(volume(&core), 0.8f64.powi(3), 1e-6);
        assert_near(job.stills()[frame].iter().map(|part| volume(&part.1)).sum(), 1.0, 1e-6);
    }
    let job = job.set("break", "remaining_thickness=25cm");
    assert_near(volume(&core(&job, 30)), 0.125, 1e-6);
    let stills = job.set("break", "die_when_fragged=true").stills();
    assert!(exactly(20, &stills[30]).iter().all(|(name, _)| name.starts_with("fragment")));
}

#[test]
fn at_no_thickness_the_core_is_just_under_the_faces_and_under_a_sheet_it_is_a_slab() {
    let thin = core(&Job::of("box").fragment("remaining=solid; threshold=1").set("", "frame=0"), 0);
    assert!(is_closed(&thin) && (0.49..0.4999).contains(&thin.bounds().max.x));
    let slab = core(&Job::of("grid").fragment("remaining=solid; thickness=4cm").set("", "frame=0"), 0);
    assert!(is_closed(&slab) && volume(&slab) > 0.0);
    assert_near(slab.bounds().max.y, -0.04, 1e-9);
}

#[test]
fn a_source_that_stays_is_whole_again_when_on_next_turns_true() {
    let job = Job::of("sphere")
        .fragment("count=20; threshold=0s=1,1s=0,1.5s=0,1.5s=1,2.5s=1,3s=0; on=0s=1,1.5s=0,2s=1");
    assert!(job.births().len() == 20 && job.summary().levels[60] == 0.0);
    let job = job.set("break", "die_when_fragged=false");
    let (levels, births) = (job.summary().levels.clone(), job.births());
    assert_eq!([levels[24], levels[47], levels[48], levels[60], levels[72]], [0.0, 0.0, 1.0, 1.0, 0.0]);
    assert!(births.len() == 40 && births[20..].iter().all(|birth| birth.time > 2.5 && birth.id > 20));
    assert_near(
        area(&job.stills()[50].iter().find(|part| part.0 == "remaining_0").unwrap().1),
        area(&job.mesh_of("shape").0),
        1e-9,
    );
}

#[test]
fn before_its_last_fragment_has_gone_on_only_pauses() {
    let job = Job::of("sphere")
        .fragment("count=20; threshold=0s=1,3s=0; on=0s=1,1s=0,2s=1; die_when_fragged=false");
    let levels = job.summary().levels.clone();
    assert!(
        job.births().len() == 20
            && levels.is_sorted_by(|a, b| a >= b)
            && levels[24] == levels[47]
            && levels[47] < 1.0
    );
}

#[test]
fn a_source_that_is_cut_late_counts_in_the_level_from_the_start() {
    let job =
        Job::obj(&(cube([0.0; 3], 1.0) + &cube([3.0, 0.0, 0.0], 1.0))).fragment("count=6; on=time > id * 1s");
    let levels = job.set("source", "each=piece").summary().levels.clone();
    assert_eq!([levels[0], levels[12], levels[30]], [1.0, 0.5, 0.0]);
}

#[test]
fn a_scaled_source_gives_scaled_fragments_where_its_faces_are() {
    let job = Job::of("box").fragment("count=12; thickness=10cm; speed=0; on=time > 0");
    let job = job.add("grow", "set_data", "particle={from='source'}; scale=2").set("", "frames=0..1");
    assert_near(job.births().iter().map(|birth| birth.volume).sum(), 8.0 - 1.8f64.powi(3), 1e-6);
    assert_at(flinders_mesh::Bounds::around(shown(&job.frames()[1]).map(placed)).max, DVec3::ONE);
}
