//! Writes the graph's files in the background, just as `flinders run` does.

use std::sync::Arc;

use flinders_graph::Kind;
use flinders_job::{Progress, Result, bail, guarded};
use serde::Serialize;

use crate::folder::relative;
use crate::session::{Session, State, Task, Watcher};
use crate::status::shortened;

#[derive(Serialize)]
pub(crate) struct Export {
    #[serde(skip)]
    pub watcher: Arc<Watcher>,
    /// None once it has ended.
    task: Option<Task>,
    files: Vec<String>,
    notes: Vec<String>,
    error: Option<String>,
}

/// Runs the end `id`, or else each Export node.
pub(crate) fn start(session: &Arc<Session>, state: &mut State, id: Option<String>) -> Result<()> {
    if state.export.as_ref().is_some_and(|export| export.task.is_some()) {
        bail!("an export is under way");
    }
    if id.is_none() && state.document.graph.node_ids(|kind| kind.name == "export").is_empty() {
        bail!("there is nothing to export yet");
    }
    let watcher = Watcher::new(session, |state, task| {
        state.export.iter_mut().flat_map(|export| &mut export.task).for_each(|shown| *shown = task.clone())
    });
    let (runner, folder) =
        (session.runner(state, watcher.clone(), false), state.document.folder().to_owned());
    let graph = state.document.graph.clone().in_file(&state.document.path);
    let (task, (files, notes, error)) =
        (Some(Task { name: "Starting".into(), ..Task::default() }), Default::default());
    state.export = Some(Export { watcher: watcher.clone(), task, files, notes, error });
    session.spawn(move |session| {
        let is_wanted = |own: &str, kind: &Kind| id.as_ref().map_or(kind.name == "export", |id| id == own);
        let ran = guarded("the export", || session.pool.install(|| runner.run_ends(&graph, is_wanted, None)))
            .flatten();
        session.update(|state| {
            let Some(export) = state.export.as_mut().filter(|_| !watcher.is_cancelled()) else { return };
            export.task = None;
            match ran {
                Ok(report) => {
                    export.files = report.files.iter().map(|file| relative(file, &folder)).collect();
                    export.notes =
                        report.notes.as_slice().iter().map(|note| shortened(&note.text, &folder)).collect();
                }
                Err(error) => export.error = Some(shortened(&error.to_string(), &folder)),
            }
        });
    })
}
