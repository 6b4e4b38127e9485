//! Runs a batch's jobs: on this machine's cores, or on a Dask cluster by way of the Python package.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use flinders_job::{Error, Result, bail};
use serde_json::{Value, json};

/// Hears of each job that has ended, by its place and its JSON.
type Listener<'a> = &'a mut dyn FnMut(usize, Value) -> Result<()>;

pub fn run(jobs: &[Vec<String>], scheduler: Option<&String>, ended: Listener) -> Result<()> {
    match scheduler {
        _ if jobs.is_empty() => Ok(()),
        Some(address) => on_dask(jobs, address, ended),
        None => locally(jobs, ended),
    }
}

/// A job on each thread scales better than all threads on each job. Fewer jobs than threads share them out.
fn locally(jobs: &[Vec<String>], ended: Listener) -> Result<()> {
    let (threads, next) = (rayon::current_num_threads(), &AtomicUsize::new(0));
    let (share, (sender, answers)) =
        (&[format!("--threads={}", threads.div_ceil(jobs.len()))], std::sync::mpsc::channel());
    std::thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, threads.min(jobs.len())) {
            let mut places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&at| at < jobs.len());
            scope.spawn(move || {
                places
                    .try_for_each(|at| sender.send((at, crate::answer(&[&jobs[at], &share[..]].concat()))))
                    .is_ok()
            });
        }
        answers.into_iter().try_for_each(|(at, answer)| ended(at, answer))
    })
}

/// The module takes the jobs as one JSON list, and prints a line for each: its place and its answer.
fn on_dask(jobs: &[Vec<String>], address: &str, ended: Listener) -> Result<()> {
    const HINT: &str = "--scheduler needs the Python package: pip install 'flinders[dask]'";
    let python = std::env::var_os("FLINDERS_PYTHON").unwrap_or_else(|| "python3".into());
    let started = Command::new(&python)
        .args(["-m", "flinders._dask", address])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn();
    let mut child =
        started.map_err(|error| Error::new(format!("can't start {}: {error}; {HINT}", python.display())))?;
    // If it has ended already, it has said why.
    child
        .stdin
        .take()
        .into_iter()
        .for_each(|mut input| _ = input.write_all(json!(jobs).to_string().as_bytes()));
    let lines = child
        .stdout
        .take()
        .into_iter()
        .flat_map(|output| BufReader::new(output).lines().map_while(std::io::Result::ok));
    let mut count = 0;
    let heard = lines
        .filter_map(|line| serde_json::from_str::<(Option<usize>, Value)>(&line).ok())
        .try_for_each(|(at, answer)| {
            let Some(at) = at.filter(|&at| at < jobs.len()) else {
                bail!("{}", answer["error"].as_str().unwrap_or_default())
            };
            count += 1;
            ended(at, answer)
        });
    if heard.is_err() {
        _ = child.kill();
    }
    _ = child.wait();
    match heard.map(|()| count) {
        Ok(0) => bail!("no job reached the cluster; {HINT}"),
        Ok(count) if count < jobs.len() => {
            bail!("the cluster was lost after {count} of {} jobs; run the batch again", jobs.len())
        }
        other => other.map(drop),
    }
}
