//! `flinders batch`: a graph for every combination of some files and values.
//!
//! Each job is a `flinders run`. `plan` lists them, `workers` runs those that the `manifest` does not have up to date,
//! and `openjd` describes them to a render farm instead.

mod manifest;
mod openjd;
mod plan;
mod workers;

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command};
use flinders_graph::{Facts, Runner};
use flinders_io::{make_folder, write_file};
use flinders_job::text::counted;
use flinders_job::{Key, Result};
use manifest::Manifest;
use plan::{Job, Plan};

use super::{Subcommand, examples, export_flags, path_of, run::set_arg};
use crate::flags::{self, Flag};
use crate::outcome::{Outcome, shown};

pub const COMMAND: Subcommand = Subcommand { name: "batch", declare, run };

/// The size of each job's picture.
const TILE: [u32; 2] = [320, 240];

/// The flags that every job gets as they are.
fn passed_flags() -> Vec<Flag> {
    [export_flags(), Flag::timing()]
        .concat()
        .into_iter()
        .filter(|flag| !["table", "neighbours"].contains(&flag.name))
        .collect()
}

fn declare() -> Command {
    let axis = |name, value_name, help| {
        Arg::new(name).long(name).value_name(value_name).action(ArgAction::Append).help(help)
    };
    let out = "Where each job writes. {name} is the stem of the first --each, and {KEY} the value of a key";
    Command::new(COMMAND.name)
        .about("Run a graph for every combination of files and values")
        .arg(flags::path("graph", "GRAPH", "A .toml file, such as --save-graph writes").required(true))
        .arg(axis("each", "ID.KEY=GLOB", "Give a parameter each file that matches"))
        .arg(axis("wedge", "ID.KEY=VALUES", "Give a parameter each of 1..20, of a,b,c, or of 0,1,0;1,0,0"))
        .arg(set_arg())
        .arg(flags::path("out", "PATTERN", out).short('o').long("out").required(true))
        .arg(flags::switch("sheet", true, "Render each result, for a contact sheet beside the manifest"))
        .arg(flags::switch("again", false, "Also run the jobs that are up to date"))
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

/// A job with what it needs to run.
struct Task<'a> {
    job: &'a Job,
    /// A digest of all that it depends on, other than the files that it reads.
    recipe: String,
    picture: Option<PathBuf>,
}

impl Task<'_> {
    fn arguments(&self) -> Vec<String> {
        let preview = |path: &PathBuf| {
            [format!("--preview={}", path.display()), format!("--size={}x{}", TILE[0], TILE[1])]
        };
        self.job.arguments.iter().cloned().chain(self.picture.iter().flat_map(preview)).collect()
    }
}

fn run(matches: &ArgMatches, runner: &Runner) -> Result<Outcome> {
    let plan = Plan::of(matches)?;
    plan.jobs.iter().filter_map(|job| job.out.parent()).try_for_each(make_folder)?;
    if let Some(path) = path_of(matches, "openjd") {
        write_file(path, format!("{:#}\n", openjd::template(&plan)?).as_bytes())?;
        let json = Facts::from_iter([
            ("jobs".into(), plan.jobs.len().into()),
            ("files".into(), vec![shown(path)].into()),
        ]);
        let summary = vec![format!("Wrote {} for {}", shown(path), counted(plan.jobs.len(), "job"))];
        return Ok(Outcome { json, summary, ..Outcome::default() });
    }
    let (pictures, has_sheet) = (plan.folder.join(".pictures"), flags::is_set(matches, "sheet"));
    let mut manifest = Manifest::open(&plan.folder)?;
    make_folder(if has_sheet { &pictures } else { &plan.folder })?;
    let tasks: Vec<Task> = Vec::from_iter(plan.jobs.iter().map(|job| {
        Task {
            job,
            recipe: Key::default()
                .and((env!("CARGO_PKG_VERSION"), &plan.graph_text, &job.arguments, has_sheet))
                .to_string(),
            picture: has_sheet.then(|| pictures.join(format!("{}.png", Key::default().and(&job.out)))),
        }
    }));
    let due: Vec<&Task> =
        tasks.iter().filter(|task| flags::is_set(matches, "again") || !manifest.is_current(task)).collect();

    let (lines, mut done): (Vec<_>, _) = (due.iter().map(|task| task.arguments()).collect(), 0);
    runner.context.report("Running jobs", 0, due.len());
    let ran = workers::run(&lines, matches.get_one("scheduler"), &mut |at, answer| {
        done += 1;
        runner.context.report("Running jobs", done, due.len());
        manifest.record(due[at], answer)
    });
    manifest.save().and(ran)?;

    let (errors, mut files) =
        (tasks.iter().filter_map(|task| manifest.error(task)), vec![manifest.path.clone()]);
    let errors: Vec<String> = errors.collect();
    if has_sheet {
        let tile = |task: &Task| match manifest.error(task) {
            Some(_) => (format!("{}: failed", task.job.label), None),
            None => (task.job.label.clone(), task.picture.clone()),
        };
        files.push(plan.folder.join("sheet.png"));
        write_file(
            &files[1],
            &flinders_render::contact_sheet(&tasks.iter().map(tile).collect::<Vec<_>>(), TILE)?,
        )?;
    }
    let (made, kept, files) = (
        due.len() - errors.len(),
        tasks.len() - due.len(),
        Vec::from_iter(files.iter().map(|file| shown(file))),
    );
    let counts = [("jobs", tasks.len()), ("made", made), ("up_to_date", kept), ("failed", errors.len())];
    let summary = vec![
        format!(
            "{} · {made} made · {kept} up to date · {} failed",
            counted(tasks.len(), "job"),
            errors.len()
        ),
        format!("Wrote {}", files.join(", ")),
    ];
    let json = counts
        .into_iter()
        .map(|(key, count)| (key.into(), count.into()))
        .chain([("files".into(), files.into())]);
    Ok(Outcome { json: json.collect(), summary, errors, ..Outcome::default() })
}
