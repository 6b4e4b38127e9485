//! Times Shatter in memory, on a model and a file of sites. Prints the best time and the answer as JSON.

use std::path::PathBuf;
use std::time::Instant;

use flinders_geom::measure::Measures;
use flinders_geom::shatter::{Pattern, Settings, shatter};
use flinders_io::{ImportOptions, import, read_sites};
use flinders_mesh::names;
use flinders_value::{Amount, Limits, Notes, Random, Result, Silent};

fn main() -> Result<()> {
    let [model, sites] = [1, 2].map(|at| PathBuf::from(std::env::args().nth(at).unwrap_or_default()));
    let (mesh, sites) = (import(&model, &ImportOptions::default())?.mesh, read_sites(&sites)?);
    let settings = Settings {
        count: sites.len(),
        pattern: Pattern::Points(sites),
        random: Random::new(0),
        mask: None,
        faces: mesh.select(&[])?,
        levels: Vec::new(),
        thickness: Amount::share(0.02),
        gap: 0.0,
        roughness: None,
        inside_material: None,
        inside_uv_size: None,
    };
    let (mut seconds, mut broken) = (f64::INFINITY, mesh.clone());
    for _ in 0..3 {
        let start = Instant::now();
        broken = shatter(&mesh, &settings, &Limits::default(), &Silent, &mut Notes::default())?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    let pieces =
        broken.labels(names::PIECE).and_then(|labels| labels.iter().max()).map_or(0, |last| last + 1);
    let ratio = Measures::of(&broken).volume / Measures::of(&mesh).volume;
    println!(r#"{{"seconds": {seconds}, "pieces": {pieces}, "volume_ratio": {ratio}}}"#);
    Ok(())
}
