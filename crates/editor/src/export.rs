//! Writes the graph's files in the background, just as `flinders run` does.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use flinders_graph::{Kind, Report};
use flinders_io::{Pattern, Stamp};
use flinders_job::{Progress, Result, bail, guarded};

use crate::cancellation::Cancellation;
use crate::folder::{relative, shortened};
use crate::session::Session;
use crate::state::{Export, State, Task, Written};

/// Starts to run the end of the graph with the ID `only`, or else each Export node. If it `asks`, it
/// replaces no file but those that this graph has written from the same inputs.
pub(crate) fn start(
    session: &Arc<Session>,
    state: &mut State,
    only: Option<String>,
    asks: bool,
) -> Result<()> {
    if state.export.as_ref().is_some_and(|export| export.task.is_some()) {
        bail!("an export is under way");
    }
    if only.is_none() && state.document.graph.node_ids(is_export).is_empty() {
        bail!("there is nothing to export yet");
    }
    let inputs = state.document.graph.files_read();
    if state.written.inputs != inputs {
        state.written = Written { files: Vec::new(), inputs };
    }
    let existing = if asks { files_at_risk(state, only.as_deref()) } else { Vec::new() };
    if !existing.is_empty() {
        state.export = Some(Export { existing, id: only, ..Export::default() });
        return Ok(());
    }

    let cancellation = Cancellation::default();
    let runner = session.runner(state, cancellation.clone(), show_task);
    let folder = state.document.folder().to_owned();
    let graph = state.document.graph.clone().in_file(&state.document.path);
    let task = Task { name: "Starting".into(), done: 0, total: 0 };
    state.export = Some(Export { cancellation: cancellation.clone(), task: Some(task), ..Export::default() });

    session.spawn(move |session| {
        let write = || runner.run_ends(&graph, |id, kind| is_wanted(only.as_deref(), id, kind), None);
        let ran = guarded("the export", || session.pool.install(write)).flatten();
        session.update(|state| {
            // After a cancellation, the export in the state is a later one.
            if !cancellation.is_cancelled()
                && let Some(export) = &mut state.export
            {
                state
                    .written
                    .files
                    .extend(ran.iter().flat_map(|report| &report.files).map(|file| Stamp::of(file)));
                finish(export, ran, &folder);
            }
        });
    })
}

/// Stops the export, or puts its report away.
pub(crate) fn dismiss(state: &mut State) {
    if let Some(export) = state.export.take() {
        export.cancellation.cancel();
    }
}

fn is_export(kind: &Kind) -> bool {
    kind.name == "export"
}

fn is_wanted(only: Option<&str>, id: &str, kind: &Kind) -> bool {
    only.map_or(is_export(kind), |only| only == id)
}

fn files_at_risk(state: &State, only: Option<&str>) -> Vec<String> {
    let mut files = Vec::new();
    for path in state.document.graph.files_written(|id, kind| is_wanted(only, id, kind)) {
        if state.paths.check_write(&path).is_ok() {
            files.extend(Pattern(&path).existing_files());
            files.push(path);
        }
    }
    let own: BTreeMap<&Path, &Stamp> =
        state.written.files.iter().map(|stamp| (stamp.path.as_path(), stamp)).collect();
    files.retain(|file| file.exists() && own.get(file.as_path()) != Some(&&Stamp::of(file)));
    files.iter().map(|file| relative(file, state.document.folder())).collect()
}

fn show_task(state: &mut State, task: Task) {
    if let Some(export) = &mut state.export
        && export.task.is_some()
    {
        export.task = Some(task);
    }
}

fn finish(export: &mut Export, ran: Result<Report>, folder: &Path) {
    export.task = None;
    match ran {
        Ok(report) => {
            export.files = report.files.iter().map(|file| relative(file, folder)).collect();
            export.notes = report.notes.as_slice().iter().map(|note| shortened(&note.text, folder)).collect();
        }
        Err(error) => export.error = Some(shortened(&error.to_string(), folder)),
    }
}
