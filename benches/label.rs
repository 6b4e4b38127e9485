//! Times finding, numbering and labelling the pieces of a mesh that is in memory. Prints one line of JSON.

use std::path::Path;
use std::time::Instant;

use flinders_geom::pieces::{By, Pieces};
use flinders_io::{ImportOptions, import};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path =
        std::env::args().skip(1).find(|argument| argument != "--bench").ok_or("give a model to time")?;
    let mesh = import(Path::new(&path), &ImportOptions::default())?.mesh;
    let (mut seconds, mut count) = (f64::INFINITY, 0);
    // As many runs as a peer gets.
    for _ in 0..3 {
        let (start, mut labelled) = (Instant::now(), mesh.clone());
        let pieces = Pieces::find(&mesh, By::Connected);
        labelled.set_pieces(pieces.labels.clone());
        std::hint::black_box(labelled);
        (seconds, count) = (seconds.min(start.elapsed().as_secs_f64()), pieces.len());
    }
    println!(r#"{{"seconds": {seconds}, "pieces": {count}}}"#);
    Ok(())
}
