//! Makes the models and the mask in `samples/`: `cargo run --example make-samples`.

mod arch;
mod field;
mod globe;
mod paint;
mod scan;
mod statue;
mod stroke;
mod tower;
mod train;
mod vase;
mod walker;
mod wall;
mod window;

use std::path::Path;

use flinders_io::{ExportOptions, Exporter, Staging};
use flinders_job::{Context, Result};
use flinders_mesh::Mesh;

struct Sample {
    file_name: &'static str,
    make: fn() -> Mesh,
}

const SAMPLES: [Sample; 10] = [
    Sample { file_name: "vase.glb", make: vase::vase },
    Sample { file_name: "train.glb", make: train::train },
    Sample { file_name: "wall.glb", make: wall::wall },
    Sample { file_name: "statue.glb", make: statue::statue },
    Sample { file_name: "globe.glb", make: globe::globe },
    Sample { file_name: "tower.glb", make: tower::tower },
    Sample { file_name: "arch.glb", make: arch::arch },
    Sample { file_name: "walker.glb", make: walker::walker },
    Sample { file_name: "window.glb", make: window::window },
    Sample { file_name: "scan.ply", make: scan::scan },
];

fn samples_folder() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn write_all(folder: &Path) -> Result<()> {
    let mut staging = Staging::default();
    for sample in SAMPLES {
        let mesh = (sample.make)();
        mesh.validate()?;
        let path = folder.join(sample.file_name);
        Exporter::new(&path, ExportOptions::default(), &mut staging, &Context::default()).mesh(&mesh)?;
    }
    staging.write(&folder.join("stroke.png"), |out| out.write_all(&stroke::stroke().bytes))?;
    staging.commit()?;
    Ok(())
}

fn main() -> Result<()> {
    write_all(samples_folder())
}

#[cfg(test)]
mod tests {
    use flinders_geom::EdgeCounts;
    use flinders_io::{ImportOptions, import};

    use super::*;

    #[test]
    fn the_committed_samples_are_closed_and_are_what_this_makes() {
        let fresh = tempfile::tempdir().unwrap();
        write_all(fresh.path()).unwrap();
        let read = |path: &Path| import(path, &ImportOptions::default(), &Context::default()).unwrap().mesh;
        for Sample { file_name, .. } in SAMPLES {
            let made = read(&fresh.path().join(file_name));
            let committed = read(&samples_folder().join(file_name));
            assert!(committed.face_count() > 0, "{file_name}");
            assert!(EdgeCounts::of(&committed).is_closed(), "{file_name}");
            // `assert_eq!` would print whole meshes.
            assert!(made.positions == committed.positions, "{file_name}");
            assert!(made.attributes == committed.attributes, "{file_name}");
            assert_eq!(made.parts, committed.parts, "{file_name}");
        }
    }
}
