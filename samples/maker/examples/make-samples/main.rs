//! Makes the models and the mask in `samples/`: `cargo run --example make-samples`.

mod globe;
mod paint;
mod statue;
mod stroke;
mod train;
mod vase;
mod wall;

use std::path::Path;

use flinders_io::{ExportOptions, Exporter, Staging};
use flinders_job::{Context, Result};
use flinders_mesh::Mesh;

type Sample = (&'static str, fn() -> Mesh);

const SAMPLES: [Sample; 5] = [
    ("vase.glb", vase::vase),
    ("train.glb", train::train),
    ("wall.glb", wall::wall),
    ("statue.glb", statue::statue),
    ("globe.glb", globe::globe),
];

fn folder() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn write_all(folder: &Path) -> Result<()> {
    let mut staging = Staging::default();
    for (name, make) in SAMPLES {
        let mesh = make();
        mesh.validate()?;
        Exporter::new(&folder.join(name), ExportOptions::default(), &mut staging, &Context::default())
            .mesh(&mesh)?;
    }
    staging.write(&folder.join("stroke.png"), |out| out.write_all(&stroke::stroke().bytes))?;
    staging.commit().map(drop)
}

fn main() -> Result<()> {
    write_all(folder())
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
        for (name, _) in SAMPLES {
            let [made, kept] = [fresh.path(), folder()].map(|folder| {
                import(&folder.join(name), &ImportOptions::default(), &Context::default()).unwrap().mesh
            });
            assert!(EdgeCounts::of(&kept).is_closed(), "{name}");
            assert!(
                made.positions == kept.positions
                    && made.attributes == kept.attributes
                    && made.parts == kept.parts,
                "{name}"
            );
        }
    }
}
