//! Times one job in memory, and prints its best time and its answer as JSON: `JOB FILE [SITES | COUNT]`.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use flinders_geom::measure::Measures;
use flinders_geom::pieces::{By, Pieces, connected_labels};
use flinders_geom::{cut, shatter};
use flinders_graph::{Data, Graph, Runner};
use flinders_io::{ImportOptions, import, read_sites};
use flinders_job::{Context, Error, Result, bail};
use flinders_mesh::{Mesh, Topology, names};
use flinders_value::{Amount, Random};
use rayon::prelude::*;
use serde_json::{Value, json};

/// The command's own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The best of as many runs as a peer gets, and the last result.
fn best<T>(mut job: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let mut timed = || {
        let start = Instant::now();
        job().map(|result| (start.elapsed().as_secs_f64(), result))
    };
    let (first, second) = (timed()?.0, timed()?.0);
    timed().map(|(third, result)| (first.min(second).min(third), result))
}

/// The time that all threads take to read `input` bytes and write `output` bytes, in memory that is there already.
fn floor(input: usize, output: usize) -> Result<f64> {
    let (from, mut to) = (vec![1u64; input / 8], vec![1u64; output / 8]);
    let stream = || {
        let sum = black_box(&from).par_chunks(1 << 14).map(|chunk| chunk.iter().sum::<u64>()).sum();
        to.par_chunks_mut(1 << 14).for_each(|chunk| black_box(chunk).fill(sum));
        Ok(())
    };
    best(stream).map(|timed| timed.0)
}

fn read(path: &Path) -> Result<Mesh> {
    Ok(import(path, &ImportOptions::default(), &Context::default())?.mesh)
}

fn shape_bytes(mesh: &Mesh) -> usize {
    24 * mesh.positions.len() + 4 * mesh.topology.corners().len()
}

fn voronoi(mesh: &Mesh, sites: &Path) -> Result<Value> {
    let sites = read_sites(sites)?;
    let settings = shatter::Settings {
        count: sites.len(),
        pattern: shatter::Pattern::Points(sites),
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
    let (seconds, broken) = best(|| shatter::shatter(mesh, &settings, &Context::default()))?;
    let pieces =
        broken.labels(names::PIECE).and_then(|labels| labels.iter().max()).map_or(0, |last| last + 1);
    let volume = Measures::of(&broken).volume / Measures::of(mesh).volume;
    Ok(
        json!({ "seconds": seconds, "pieces": pieces, "volume": volume, "floor": floor(shape_bytes(mesh), broken.bytes())? }),
    )
}

/// What the Python package is timed on: a mesh from arrays, checked, through the Separate Pieces node, to an array.
fn from_arrays(Mesh { positions, topology, .. }: &Mesh) -> Result<Value> {
    let mut graph = Graph::new(flinders::KINDS);
    [("mesh", "box"), ("pieces", "separate_pieces")].into_iter().for_each(|(id, kind)| graph.add(id, kind));
    graph.preset("pieces", "input", "mesh")?;
    let (seconds, labels) = best(|| {
        let (mesh, mut runner) = (
            Mesh::new(positions.to_vec(), Topology::triangles(topology.corners().to_vec())),
            Runner::default(),
        );
        mesh.validate()?;
        runner.given.insert("mesh".into(), (mesh, Default::default()));
        let (Data::Mesh(mesh), _) = runner.cook(&graph, "pieces")? else { bail!("it gave no mesh") };
        Ok(mesh.labels(names::PIECE).cloned().unwrap_or_default())
    })?;
    Ok(json!({ "seconds": seconds, "pieces": labels.iter().max().map_or(0, |last| last + 1) }))
}

/// The time of a graph's frames after its first, in which all is cut and born.
fn simulate(path: &Path) -> Result<Value> {
    let (Data::Clip(clip), _) = Runner::default().cook(&Graph::load(path, flinders::KINDS)?, "sim")? else {
        bail!("`sim` is no simulation")
    };
    let (mut times, mut shown) = (Vec::new(), 0);
    clip.play(&mut |frame| {
        times.push(Instant::now());
        shown = frame.actors().len();
        Ok(())
    })?;
    let [_, start, .., end] = times[..] else { bail!("it has too few frames") };
    let poses = shown * size_of::<flinders_mesh::Pose>();
    Ok(
        json!({ "seconds": (end - start).as_secs_f64() / (times.len() - 2) as f64, "actors": shown, "floor": floor(poses, poses)? }),
    )
}

fn time(job: &str, path: &Path, more: &str) -> Result<Value> {
    Ok(match job {
        "label" => {
            let mesh = read(path)?;
            let (seconds, (_, pieces)) = best(|| Ok(connected_labels(&mesh)))?;
            json!({ "seconds": seconds, "pieces": pieces, "floor": floor(4 * mesh.topology.corners().len(), 4 * mesh.face_count())? })
        }
        "number" => {
            let mesh = read(path)?;
            let (seconds, (_, pieces)) = best(|| {
                let (mut labelled, pieces) =
                    (mesh.clone(), Pieces::find(&mesh, By::Connected, &Context::default())?);
                labelled.set_pieces(pieces.labels.clone());
                Ok((labelled, pieces))
            })?;
            json!({ "seconds": seconds, "pieces": pieces.len(), "floor": floor(shape_bytes(&mesh), pieces.bytes())? })
        }
        "arrays" => from_arrays(&read(path)?)?,
        "read" => {
            let (seconds, mesh) = best(|| read(path))?;
            let floor = floor(flinders_io::read_file(path)?.len(), shape_bytes(&mesh))?;
            json!({ "seconds": seconds, "faces": mesh.face_count(), "floor": floor })
        }
        "ufbx" => {
            let load = || {
                ufbx::load_file(&path.to_string_lossy(), Default::default())
                    .map_err(|error| Error::new(&*error.description))
            };
            let (seconds, scene) = best(load)?;
            json!({ "seconds": seconds, "faces": scene.meshes.iter().map(|mesh| mesh.num_faces).sum::<usize>() })
        }
        "cut" => {
            let (mesh, count) = (read(path)?, more.parse().map_err(|_| Error::new("give a count"))?);
            let pattern = cut::Pattern::Count { count, clean_edges: true };
            let settings = cut::Settings { pattern, visible_edges_only: false, random: Random::new(0) };
            let (seconds, cut) = best(|| cut::Cut::new(&mesh, &settings, &Context::default()))?;
            json!({ "seconds": seconds, "floor": floor(shape_bytes(&mesh), cut.bytes())? })
        }
        "voronoi" => voronoi(&read(path)?, Path::new(more))?,
        "simulate" => simulate(path)?,
        _ => bail!("there is no job `{job}`"),
    })
}

fn main() -> Result<()> {
    let [job, path, more] = [1, 2, 3].map(|at| std::env::args().nth(at).unwrap_or_default());
    // Inside the pool, as in the command.
    println!("{}", rayon::scope(|_| time(&job, Path::new(&path), &more))?);
    Ok(())
}
