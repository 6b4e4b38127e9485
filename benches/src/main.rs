//! Times one job in memory, and prints its best time and its answer as JSON: `JOB FILE [SITES | COUNT]`.
//!
//! Most jobs also print `floor`: the time that merely reading their input and writing their output would take.

mod stress;

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use flinders_geom::measure::Measures;
use flinders_geom::pieces::{By, Pieces, connected_labels};
use flinders_geom::solid::Open;
use flinders_geom::solidify::Method;
use flinders_geom::{cut, shatter};
use flinders_graph::{Data, Graph, Runner};
use flinders_io::{ImportOptions, import, read_sites};
use flinders_job::{Context, Error, Result, bail};
use flinders_mesh::{Mesh, Pose, Topology, names};
use flinders_value::Random;
use rayon::prelude::*;
use serde_json::{Value, json};

/// The allocator that the command uses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct Timed<T> {
    seconds: f64,
    result: T,
}

/// The best time of three runs, as the programs that we compare with get, and the last result.
fn best_of_three<T>(mut job: impl FnMut() -> Result<T>) -> Result<Timed<T>> {
    let mut run = || -> Result<Timed<T>> {
        let start = Instant::now();
        let result = job()?;
        Ok(Timed { seconds: start.elapsed().as_secs_f64(), result })
    };
    let first = run()?.seconds;
    let second = run()?.seconds;
    let third = run()?;
    Ok(Timed { seconds: first.min(second).min(third.seconds), result: third.result })
}

/// The time that all threads take to read and to write so many bytes, in memory that is mapped already.
fn streaming_seconds(input_bytes: usize, output_bytes: usize) -> Result<f64> {
    const CHUNK: usize = 1 << 14;
    let input = vec![1u64; input_bytes / size_of::<u64>()];
    let mut output = vec![1u64; output_bytes / size_of::<u64>()];
    let timed = best_of_three(|| {
        let sum = black_box(&input).par_chunks(CHUNK).map(|chunk| chunk.iter().sum::<u64>()).sum();
        output.par_chunks_mut(CHUNK).for_each(|chunk| black_box(chunk).fill(sum));
        Ok(())
    })?;
    Ok(timed.seconds)
}

fn read_mesh(path: &Path) -> Result<Mesh> {
    Ok(import(path, &ImportOptions::default(), &Context::default())?.mesh)
}

fn corner_bytes(mesh: &Mesh) -> usize {
    size_of_val(&mesh.topology.corners()[..])
}

/// The size of a mesh without its attributes.
fn shape_bytes(mesh: &Mesh) -> usize {
    size_of_val(&mesh.positions[..]) + corner_bytes(mesh)
}

fn piece_count(mesh: &Mesh) -> i32 {
    let last_piece = mesh.labels(names::PIECE).and_then(|labels| labels.iter().max());
    last_piece.map_or(0, |last| last + 1)
}

/// Connected components, without putting them in order.
fn time_label(mesh: &Mesh) -> Result<Value> {
    let context = Context::default();
    let Timed { seconds, result } = best_of_three(|| connected_labels(mesh, &context))?;
    let floor = streaming_seconds(corner_bytes(mesh), size_of_val(&result.labels[..]))?;
    Ok(json!({ "seconds": seconds, "pieces": result.count, "floor": floor }))
}

/// Finding and numbering the pieces, and labelling a mesh with them.
fn time_number(mesh: &Mesh) -> Result<Value> {
    let Timed { seconds, result: (_, pieces) } = best_of_three(|| {
        let pieces = Pieces::find(mesh, By::Connected, &Context::default())?;
        let mut labelled = mesh.clone();
        labelled.set_pieces(pieces.labels.clone());
        Ok((labelled, pieces))
    })?;
    let floor = streaming_seconds(shape_bytes(mesh), pieces.bytes())?;
    Ok(json!({ "seconds": seconds, "pieces": pieces.len(), "floor": floor }))
}

/// What the Python package is timed on: a mesh from arrays, checked, through the Separate Pieces node, to an array.
fn time_arrays(source: &Mesh) -> Result<Value> {
    let mut graph = Graph::new(flinders::KINDS);
    graph.add("mesh", "box");
    graph.add("pieces", "separate_pieces");
    graph.preset("pieces", "input", "mesh")?;
    let Timed { seconds, result: labels } = best_of_three(|| {
        let topology = Topology::triangles(source.topology.corners().to_vec());
        let mesh = Mesh::new(source.positions.to_vec(), topology);
        mesh.validate()?;
        let mut runner = Runner::default();
        runner.given.insert("mesh".into(), (mesh, Default::default()));
        let (Data::Mesh(mesh), _) = runner.cook(&graph, "pieces")? else { bail!("it gave no mesh") };
        Ok(mesh.labels(names::PIECE).cloned().unwrap_or_default())
    })?;
    Ok(json!({ "seconds": seconds, "pieces": labels.iter().max().map_or(0, |last| last + 1) }))
}

/// Importing a file.
fn time_read(path: &Path) -> Result<Value> {
    let Timed { seconds, result: mesh } = best_of_three(|| read_mesh(path))?;
    let floor = streaming_seconds(flinders_io::read_file(path)?.len(), shape_bytes(&mesh))?;
    Ok(json!({ "seconds": seconds, "faces": mesh.face_count(), "floor": floor }))
}

/// Loading a file with the library ufbx alone, to compare with importing it.
fn time_ufbx(path: &Path) -> Result<Value> {
    let Timed { seconds, result: scene } = best_of_three(|| {
        ufbx::load_file(&path.to_string_lossy(), Default::default())
            .map_err(|error| Error::new(&*error.description))
    })?;
    let faces: usize = scene.meshes.iter().map(|mesh| mesh.num_faces).sum();
    Ok(json!({ "seconds": seconds, "faces": faces }))
}

/// Cutting a surface into `count` fragments.
fn time_cut(mesh: &Mesh, count: &str) -> Result<Value> {
    let Ok(count) = count.parse() else { bail!("give a count") };
    let pattern = cut::Pattern::Count { count, clean_edges: true };
    let settings = cut::Settings { pattern, visible_edges_only: false, random: Random::new(0) };
    let Timed { seconds, result: cut } =
        best_of_three(|| cut::Cut::new(mesh, &settings, &Context::default()))?;
    Ok(json!({ "seconds": seconds, "floor": streaming_seconds(shape_bytes(mesh), cut.bytes())? }))
}

/// Making a solid by `method`, and shattering it by the sites in a file.
fn time_voronoi(mesh: &Mesh, method: Method, sites_path: &Path) -> Result<Value> {
    let sites = read_sites(sites_path)?;
    let count = sites.len();
    let mut settings = shatter::Settings::plain(mesh, shatter::Pattern::Points(sites), count);
    settings.solid.method = method;
    let Timed { seconds, result: broken } =
        best_of_three(|| shatter::shatter(mesh, &settings, &Context::default()))?;
    let volume_ratio = Measures::of(&broken).volume / Measures::of(mesh).volume;
    let floor = streaming_seconds(shape_bytes(mesh), broken.bytes())?;
    Ok(json!({ "seconds": seconds, "pieces": piece_count(&broken), "volume": volume_ratio, "floor": floor }))
}

/// One frame of a graph's simulation, on average. It leaves out the start, in which all is cut and born.
fn time_simulate(path: &Path) -> Result<Value> {
    let graph = Graph::load(path, flinders::KINDS)?;
    let (Data::Clip(clip), _) = Runner::default().cook(&graph, "sim")? else {
        bail!("`sim` is no simulation")
    };
    let mut frame_ends = Vec::new();
    let mut actor_count = 0;
    clip.play(&mut |frame| {
        frame_ends.push(Instant::now());
        actor_count = frame.actors().len();
        Ok(())
    })?;
    let [_, start, .., end] = frame_ends[..] else { bail!("it has too few frames") };
    let seconds = (end - start).as_secs_f64() / (frame_ends.len() - 2) as f64;
    let pose_bytes = actor_count * size_of::<Pose>();
    let floor = streaming_seconds(pose_bytes, pose_bytes)?;
    Ok(json!({ "seconds": seconds, "actors": actor_count, "floor": floor }))
}

fn time_stress(pieces: &Mesh) -> Result<Value> {
    let standing = stress::Standing::new(pieces)?;
    let afresh = best_of_three(|| standing.solve(&standing.network()?))?;
    let network = standing.network()?;
    let again = best_of_three(|| standing.solve(&network))?;
    Ok(json!({
        "seconds": afresh.seconds,
        "seconds_again": again.seconds,
        "column": afresh.result,
        "network": standing.json(),
    }))
}

fn time(job: &str, path: &Path, argument: &str) -> Result<Value> {
    match job {
        "label" => time_label(&read_mesh(path)?),
        "number" => time_number(&read_mesh(path)?),
        "arrays" => time_arrays(&read_mesh(path)?),
        "read" => time_read(path),
        "ufbx" => time_ufbx(path),
        "cut" => time_cut(&read_mesh(path)?, argument),
        "voronoi" => time_voronoi(&read_mesh(path)?, Method::EachShell(Open::Auto), Path::new(argument)),
        "fuse" => time_voronoi(&read_mesh(path)?, Method::Fuse, Path::new(argument)),
        "stress" => time_stress(&read_mesh(path)?),
        "simulate" => time_simulate(path),
        _ => bail!("there is no job `{job}`"),
    }
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let job = arguments.next().unwrap_or_default();
    let path = arguments.next().unwrap_or_default();
    let argument = arguments.next().unwrap_or_default();
    // The job runs on a thread of the pool, as it does in the command.
    let report = rayon::scope(|_| time(&job, Path::new(&path), &argument))?;
    println!("{report}");
    Ok(())
}
