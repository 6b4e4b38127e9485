//! `flinders batch`: a graph for every combination of some files and values.
//!
//! Each job is a `flinders run`. `axes` reads what is varied, and `plan` lists the jobs. `workers` runs those that the
//! `manifest` does not have up to date; or `openjd` describes them to a render farm instead.

mod axes;
mod manifest;
mod openjd;
mod plan;
mod task;
mod workers;

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Command};
use flinders_io::{make_folder, write_file};
use flinders_job::Result;
use flinders_job::text::counted;
use manifest::Manifest;
use plan::{Plan, passed_flags};
use task::{TILE_SIZE, Task};

use crate::arguments::{graph_arg, path_of};
use crate::changes::set_arg;
use crate::flags;
use crate::outcome::{Outcome, shown};
use crate::subcommand::{Invocation, Subcommand, examples};

pub const COMMAND: Subcommand = Subcommand { name: "batch", declare, run };

fn declare() -> Command {
    let axis = |name, value_name, help| {
        Arg::new(name).long(name).value_name(value_name).action(ArgAction::Append).help(help)
    };
    let out = "Where each job writes. {name} is the stem of the first --each, and {KEY} the value of a key";
    Command::new(COMMAND.name)
        .about("Run a graph for every combination of files and values")
        .arg(graph_arg())
        .arg(axis("each", "ID.KEY=GLOB", "Give a parameter each file that matches"))
        .arg(axis("wedge", "ID.KEY=VALUES", "Give a parameter each of 1..20, of a,b,c, or of 0,1,0;1,0,0"))
        .arg(set_arg())
        .arg(flags::path("out", "PATTERN", out).short('o').long("out").required(true))
        .arg(flags::switch_on_by_default("sheet", "Render each result, for a contact sheet beside the manifest"))
        .arg(flags::switch("again", "Also run the jobs that are up to date"))
        .arg(Arg::new("scheduler").long("scheduler").value_name("ADDRESS").help("Run the jobs on this Dask cluster"))
        .arg(
            flags::path("openjd", "FILE", "Run nothing, but write an Open Job Description template")
                .long("openjd")
                .conflicts_with_all(["scheduler", "sheet", "again"]),
        )
        .args(flags::args(&passed_flags(), "For each job"))
        .after_help(examples(&[
            "flinders batch break.toml --wedge break.seed=1..20 -o 'takes/{seed}.glb'",
            "flinders batch break.toml --each 'model.path=props/*.fbx' --wedge break.count=50,200 -o 'out/{name}_{count}.glb'",
        ]))
}

fn run(invocation: Invocation) -> Result<Outcome> {
    let matches = invocation.matches;
    let plan = Plan::of(matches)?;
    for job in &plan.jobs {
        if let Some(folder) = job.out.parent() {
            make_folder(folder)?;
        }
    }
    if let Some(path) = path_of(matches, "openjd") {
        return write_template(&plan, path);
    }

    let mut manifest = Manifest::open(&plan.folder)?;
    let has_sheet = flags::is_set(matches, "sheet");
    let picture_folder = has_sheet.then(|| plan.folder.join(".pictures"));
    make_folder(picture_folder.as_ref().unwrap_or(&plan.folder))?;
    let tasks: Vec<Task> =
        plan.jobs.iter().map(|job| Task::new(job, &plan.graph_text, picture_folder.as_deref())).collect();

    let runs_all = flags::is_set(matches, "again");
    let due: Vec<&Task> = tasks.iter().filter(|task| runs_all || !manifest.is_current(task)).collect();
    run_tasks(&due, &mut manifest, invocation)?;

    let mut files = vec![manifest.path()];
    if has_sheet {
        let path = plan.folder.join("sheet.png");
        write_sheet(&tasks, &manifest, &path)?;
        files.push(path);
    }
    let errors = tasks.iter().filter_map(|task| manifest.error(task)).collect();
    Ok(outcome_of(tasks.len(), due.len(), errors, &files))
}

fn write_template(plan: &Plan, path: &Path) -> Result<Outcome> {
    write_file(path, format!("{:#}\n", openjd::template(plan)?).as_bytes())?;
    let mut outcome = Outcome::default();
    outcome.json.insert("jobs".into(), plan.jobs.len().into());
    outcome.json.insert("files".into(), vec![shown(path)].into());
    outcome.summary.push(format!("Wrote {} for {}", shown(path), counted(plan.jobs.len(), "job")));
    Ok(outcome)
}

/// Runs the tasks, and records each in the manifest as it ends.
fn run_tasks(tasks: &[&Task], manifest: &mut Manifest, invocation: Invocation) -> Result<()> {
    let Invocation { matches, runner, program } = invocation;
    let command_lines: Vec<Vec<String>> = tasks.iter().map(|task| task.arguments()).collect();
    let mut done = 0;
    runner.context.report("Running jobs", done, tasks.len());
    let mut on_end = |index: usize, answer| {
        done += 1;
        runner.context.report("Running jobs", done, tasks.len());
        manifest.record(tasks[index], &answer)
    };
    let ran = if tasks.is_empty() {
        Ok(())
    } else if let Some(address) = matches.get_one::<String>("scheduler") {
        workers::run_on_dask(&command_lines, address, &mut on_end)
    } else {
        workers::run_locally(&command_lines, program, &mut on_end)
    };
    // Even if the batch was cut short, the jobs that ended need not run again.
    manifest.save()?;
    ran
}

fn write_sheet(tasks: &[Task], manifest: &Manifest, path: &Path) -> Result<()> {
    let mut tiles = Vec::new();
    for task in tasks {
        if manifest.error(task).is_some() {
            tiles.push((format!("{}: failed", task.job.label), None));
        } else {
            tiles.push((task.job.label.clone(), task.picture.clone()));
        }
    }
    write_file(path, &flinders_render::contact_sheet(&tiles, TILE_SIZE)?)
}

/// `errors` has one entry for each job that was run and failed.
fn outcome_of(job_count: usize, run_count: usize, errors: Vec<String>, files: &[PathBuf]) -> Outcome {
    let failed = errors.len();
    let made = run_count - failed;
    let up_to_date = job_count - run_count;
    let files: Vec<String> = files.iter().map(|file| shown(file)).collect();
    let summary = vec![
        format!("{} · {made} made · {up_to_date} up to date · {failed} failed", counted(job_count, "job")),
        format!("Wrote {}", files.join(", ")),
    ];
    let mut outcome = Outcome { summary, errors, ..Outcome::default() };
    outcome.json.insert("jobs".into(), job_count.into());
    outcome.json.insert("made".into(), made.into());
    outcome.json.insert("up_to_date".into(), up_to_date.into());
    outcome.json.insert("failed".into(), failed.into());
    outcome.json.insert("files".into(), files.into());
    outcome
}
