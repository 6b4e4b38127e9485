//! Runs a batch's jobs: on this machine's cores, or on a Dask cluster by way of the Python package.
//!
//! Each job is the arguments of a subcommand, and there is at least one.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::channel;

use flinders_job::{Error, Result, bail};
use serde_json::{Value, json};

use crate::subcommand::Program;

const DASK_HINT: &str = "--scheduler needs the Python package: pip install 'flinders[dask]'";

/// Is called with the index and the JSON of each job that has ended. An error stops the batch.
type OnEnd<'a> = &'a mut dyn FnMut(usize, Value) -> Result<()>;

/// A job on each thread scales better than all threads on each job. Fewer jobs than threads share them out.
pub fn run_locally(jobs: &[Vec<String>], program: Program, on_end: OnEnd) -> Result<()> {
    let threads = rayon::current_num_threads();
    let threads_flag = format!("--threads={}", threads.div_ceil(jobs.len()));
    let next_index = AtomicUsize::new(0);
    // Runs the next job that no other worker has taken.
    let run_next = || {
        let index = next_index.fetch_add(1, Ordering::Relaxed);
        let mut arguments = jobs.get(index)?.clone();
        arguments.push(threads_flag.clone());
        Some((index, (program.answer)(&arguments)))
    };
    std::thread::scope(|scope| {
        let (sender, answers) = channel();
        for _ in 0..threads.min(jobs.len()) {
            let sender = sender.clone();
            scope.spawn(move || {
                while let Some(ended) = run_next() {
                    if sender.send(ended).is_err() {
                        break;
                    }
                }
            });
        }
        drop(sender);
        for (index, answer) in answers {
            on_end(index, answer)?;
        }
        Ok(())
    })
}

/// Hands the jobs to the module `flinders._dask`, as one JSON list on its standard input.
pub fn run_on_dask(jobs: &[Vec<String>], address: &str, on_end: OnEnd) -> Result<()> {
    let python = std::env::var_os("FLINDERS_PYTHON").unwrap_or_else(|| "python3".into());
    let mut child = Command::new(&python)
        .args(["-m", "flinders._dask", address])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| Error::new(format!("can't start {}: {error}; {DASK_HINT}", python.display())))?;
    if let Some(mut input) = child.stdin.take() {
        // This fails if it has ended already, and then it has said why.
        _ = input.write_all(json!(jobs).to_string().as_bytes());
    }

    let ended = read_answers(&mut child, jobs.len(), on_end);
    if ended.is_err() {
        _ = child.kill();
    }
    _ = child.wait();
    let ended = ended?;
    if ended == 0 {
        bail!("no job reached the cluster; {DASK_HINT}");
    }
    if ended < jobs.len() {
        bail!("the cluster was lost after {ended} of {} jobs; run the batch again", jobs.len());
    }
    Ok(())
}

/// The module prints `[index, answer]` for each job, or `[null, answer]` if it fails as a whole. Returns how many jobs
/// have ended.
fn read_answers(child: &mut Child, job_count: usize, on_end: OnEnd) -> Result<usize> {
    let Some(output) = child.stdout.take() else { return Ok(0) };
    let mut ended = 0;
    for line in BufReader::new(output).lines().map_while(std::io::Result::ok) {
        // Other lines are the chatter of Python's libraries.
        let Ok((index, answer)) = serde_json::from_str::<(Option<usize>, Value)>(&line) else { continue };
        match index {
            Some(index) if index < job_count => on_end(index, answer)?,
            _ => bail!("{}", answer["error"].as_str().unwrap_or_default()),
        }
        ended += 1;
    }
    Ok(ended)
}
