//! A sample of each format, cut short and with bytes changed.

use flinders_value::Random;
use rayon::prelude::*;

use crate::files_in::{PLY, wedge_stl};
use crate::job::*;
use crate::scenes_in::{MODEL, USDA, fbx, zipped};

fn damaged(bytes: &[u8], trial: u64) -> Vec<u8> {
    let draw = |purpose: u64, limit: usize| (Random::new(trial).with(purpose).unit() * limit as f64) as usize;
    let mut bytes = bytes.to_vec();
    let at = draw(0, bytes.len());
    match trial % 3 {
        0 => bytes.truncate(at),
        1 => bytes[at] = draw(1, 256) as u8,
        _ => bytes[at] = b"0123456789-. \n"[draw(1, 14)],
    }
    bytes
}

#[test]
fn no_truncation_or_mutation_of_a_file_makes_a_panic_or_an_invalid_mesh() {
    let job = Job::of("cylinder segments=5").add("paint", "material", "color=red").separate("");
    let mut samples: Vec<(&str, Vec<u8>)> =
        ["a.glb", "a.gltf", "a.obj", "a.ply", "a.stl", "a.3mf", "a.usdc", "a.usdz", "small.glb"]
            .map(|name| {
                job.export(name, if name == "small.glb" { "compress=true" } else { "" });
                (name, job.bytes(name))
            })
            .into();
    let texts =
        [("b.ply", PLY), ("b.stl", &wedge_stl()), ("b.fbx", &fbx()), ("b.usda", USDA), ("b.3mf", MODEL)];
    samples.extend(texts.map(|(name, text)| (name, text.into())));
    samples.par_iter().for_each(|(name, bytes)| {
        let is_refused = |&trial: &u64| {
            let bytes = damaged(bytes, trial);
            // Inside a sound archive, or its checksum would refuse every change.
            job.file(
                name,
                if *name == "b.3mf" {
                    zipped(&[("a.model", &String::from_utf8_lossy(&bytes))])
                } else {
                    bytes
                },
            );
            match flinders_io::import(&job.path(name), &Default::default(), &Default::default()) {
                Ok(imported) => imported.mesh.validate().map(|()| false).unwrap(),
                Err(error) => {
                    assert!(error.has_file(), "{error}");
                    true
                }
            }
        };
        let refused = (0..600).filter(is_refused).count();
        assert!(refused > 100, "{name}: {refused}");
    });
}
