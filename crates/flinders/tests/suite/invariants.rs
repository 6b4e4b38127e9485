//! What holds for any simulation, on random meshes and settings.

use flinders_mesh::{Actor, Frame, Mesh, Pose};
use proptest::prelude::*;

use crate::job::*;
use crate::messy::{has_area, messy_obj, pattern, seeded};
use crate::watch::*;

/// Settings of Fragment under which all of a source has gone after a second.
fn order() -> impl Strategy<Value = String> {
    let sensor = prop::sample::select(vec![
        "from_to=left_right",
        "mask=noise; gradient=0=0.2,0.4=1,1=0; sensor_spacing=5%",
        "mask=checker; variation=60%; sensor_spacing=5%",
        "lights={from='lamp'}; sensor_spacing=5%",
        "helpers=0s=-1,1,1,1s=4,2,1; helper_distance=30cm",
    ]);
    let cracks = prop::sample::select(vec![
        "crack_spread=0",
        "crack_spread=1m",
        "crack_spread=80cm; spread_gradient=0.2=0,1=1",
    ]);
    let finer = prop::sample::select(vec![
        "tessellate=false",
        "tessellate=false",
        "tension=30",
        "tessellate_when=rendering; tension=-20",
    ]);
    (pattern(), sensor, cracks, finer).prop_map(|(pattern, sensor, cracks, finer)| {
        format!("{pattern}; {sensor}; {cracks}; {finer}; threshold=0s=1,1s=0")
    })
}

fn breaking(model: &str, settings: &str) -> Job {
    Job::obj(model)
        .fragment(settings)
        .add("lamp", "light", "position=0s=-2,5,0,1s=5,5,3; intensity=1.2")
        .set("", "fps=6; frames=0..8")
}

/// The same, where the debris is stirred, collides, gives off dust and breaks again.
fn busy(model: &str, settings: &str, shape: &str) -> Job {
    let job = breaking(model, &format!("{settings}; spin=200; track_inheritance=true"))
        .set("source", "spin=0,20,0");
    let job =
        job.add("fall", "gravity", "particle=debris,bits,dust").add("stir", "turbulence", "particle=dust");
    let job = job.add("floor", "floor", "particle=debris,bits,dust").add(
        "collide",
        "shape_collision",
        &format!("particle=debris,bits; shape={shape}"),
    );
    let job = job.add("hit", "on_collision", "particle=debris; least_speed=3").add(
        "again",
        "fragment",
        "particle={from='hit'}; group=bits; count=2; thickness=3%",
    );
    job.add("dust", "emitter", "particle={from='break'}; burst=1; life_span=0.5s; group=dust")
}

fn poses(actors: &[Actor]) -> Vec<(String, Pose)> {
    shown(actors).map(|actor| (actor.name(), actor.pose)).collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn each_face_is_in_exactly_one_fragment_that_is_born_once(model in messy_obj(), order in order()) {
        let job = breaking(&model, &order).set("break", "tessellate=false");
        let (source, sheets, births) = (job.mesh_of("shape").0, job.fragments(), job.births());
        prop_assume!(area(&source) > 0.0);
        let mut ids: Vec<u64> = births.iter().map(|birth| birth.id).collect();
        ids.sort_unstable();
        prop_assert_eq!(ids, (1..=sheets.len() as u64).collect::<Vec<_>>());
        prop_assert!((area(&Mesh::merge(&sheets)) - area(&source)).abs() < 1e-9);
        for still in job.stills() {
            prop_assert!((still.iter().map(|part| area(&part.1)).sum::<f64>() - area(&source)).abs() < 1e-6);
        }
    }

    #[test]
    fn all_that_is_thick_is_closed_in_every_frame_and_the_level_never_rises(
        model in messy_obj(),
        order in order(),
        remaining in "hollow|solid",
        thickness in prop::sample::select(vec!["3%", "0s=1%,1s=6%", "2% + 3% * random()"]),
    ) {
        let job = breaking(&model, &format!("{order}; remaining={remaining}; thickness={thickness}"));
        prop_assume!(area(&job.mesh_of("shape").0) > 0.0);
        for (name, part) in job.stills().into_iter().flat_map(non_empty) {
            prop_assert!(is_closed(&part), "{name}");
        }
        let levels = job.summary().levels.clone();
        prop_assert!(levels.is_sorted_by(|a, b| a >= b) && levels[0] <= 1.0 && levels[8] == 0.0, "{levels:?}");
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_scrubbed_frame_is_the_played_one(
        model in messy_obj(),
        order in order(),
        shape in "hull|box|sphere",
        visits in prop::collection::vec(0..=8u32, 6),
    ) {
        let job = busy(&model, &format!("{order}; thickness=3%"), &shape);
        let (played, clip) = (job.frames(), job.clip());
        for frame in visits {
            let mut scrubbed = Vec::new();
            clip.scrub(frame, &mut |frame: &dyn Frame| {
                scrubbed = poses(frame.actors());
                Ok(())
            }).unwrap();
            prop_assert!(!scrubbed.is_empty() || !has_area(&model), "frame {frame}");
            prop_assert!(scrubbed == poses(&played[frame as usize]), "frame {frame}");
        }
    }

    #[test]
    fn the_bytes_are_the_same_on_1_2_and_8_threads(model in messy_obj(), order in order(), thickness in "0|3%") {
        let [one, two, eight] = [1, 2, 8].map(|threads| {
            on_threads(threads, || {
                let job = busy(&model, &format!("{order}; thickness={thickness}"), "hull");
                assert!(!job.births().is_empty() || !has_area(&model));
                job.export("out.glb", "");
                job.bytes("out.glb")
            })
        });
        prop_assert!(one == two && one == eight);
    }

    #[test]
    fn break_times_and_flight_paths_are_the_same_at_24_and_60_frames_a_second(model in messy_obj(), order in order()) {
        let at = |fps: usize| {
            let job = busy(&model, &format!("{order}; thickness=3%"), "hull").set("", &format!("fps={fps}; frames=0..{fps}"));
            // The two rates share a frame in each twelfth of a second.
            (job.births(), job.frames().iter().step_by(fps / 12).map(|actors| poses(actors)).collect::<Vec<_>>())
        };
        let (births, frames) = at(24);
        prop_assert!(!births.is_empty() || !has_area(&model));
        prop_assert!((births, frames) == at(60));
    }
}

#[test]
fn a_large_pile_is_the_same_on_any_threads_and_after_scrubbing() {
    let last = |threads: usize, detour: &[u32]| {
        on_threads(threads, || {
            let job = Job::of("sphere")
                .fragment("count=500; thickness=3%; speed=0; threshold=0s=1,0.3s=0")
                .set("", "frames=0..16");
            let job = job.add("fall", "gravity", "particle=debris").add("floor", "floor", "particle=debris");
            let (job, mut found) = (job.add("collide", "shape_collision", "particle=debris"), Vec::new());
            let clip = job.clip();
            for &frame in detour.iter().chain(&[16]) {
                let mut keep = |frame: &dyn Frame| {
                    found = poses(frame.actors());
                    Ok(())
                };
                clip.scrub(frame, &mut keep).unwrap();
            }
            found
        })
    };
    let alone = last(1, &[]);
    assert!(alone.len() == 500 && alone == last(2, &[14, 9, 15, 13]) && alone == last(8, &[]));
}
