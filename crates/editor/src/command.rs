//! What the page asks for.

use std::sync::Arc;

use flinders_graph::{Edit, Graph, Pick};
use flinders_job::{Result, bail};
use serde::Deserialize;

use crate::document::{Document, draft_path};
use crate::session::{Session, State, new_path};
use crate::{export, folder, starters};

#[derive(Deserialize)]
pub(crate) struct Request {
    #[serde(flatten)]
    command: Command,
    /// The node to show. Without one, the graph's result.
    viewed: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Command {
    View,
    Edit {
        edits: Vec<Edit>,
        gesture: Option<String>,
    },
    Undo,
    Redo,
    Revert,
    Save {
        name: Option<String>,
    },
    /// One end of the graph, or each Export node.
    Export {
        id: Option<String>,
    },
    /// Stops the export, or puts its report away.
    Dismiss,
    /// A graph in the folder, or an empty one.
    Open {
        path: Option<String>,
    },
    Example {
        name: String,
    },
    /// Fills an empty graph with nodes for a model.
    Start {
        model: String,
    },
}

/// All that a result depends on.
fn substance(state: &State) -> impl PartialEq + use<> {
    let mut outline = state.document.graph.outline();
    outline.remove("layout");
    (outline, state.viewed.clone(), state.opening)
}

impl Request {
    pub fn carry_out(self, session: &Arc<Session>) -> Result<()> {
        session.update(|state| {
            let before = substance(state);
            state.viewed = self.viewed;
            let result = self.command.carry_out(state, session);
            if substance(state) != before {
                state.outdate();
            }
            result
        })
    }
}

fn change(
    state: &mut State,
    gesture: Option<String>,
    edit: impl FnOnce(&mut Graph) -> Result<()>,
) -> Result<()> {
    let mut graph = state.document.graph.clone();
    edit(&mut graph)?;
    state.document.change(&graph.text(), gesture)
}

fn open(state: &mut State, document: Document) {
    (state.document, state.opening, state.viewed) = (document, state.opening + 1, None);
    state.outcome = None;
}

impl Command {
    fn carry_out(self, state: &mut State, session: &Arc<Session>) -> Result<()> {
        let (folder, root) = (state.document.folder().to_owned(), &session.folders[0]);
        match self {
            Self::View => {}
            Self::Edit { edits, gesture } => {
                change(state, gesture, |graph| edits.iter().try_for_each(|edit| graph.apply(edit)))?
            }
            Self::Undo => state.document.undo()?,
            Self::Redo => state.document.redo()?,
            Self::Revert => state.document.revert()?,
            Self::Save { name: Some(name) } if name.contains(['/', '\\', ':']) || name.starts_with('.') => {
                bail!("`{name}` is not the plain name of a file; a graph is saved in its own folder")
            }
            Self::Save { name } => {
                let path = name.map(|name| folder.join(format!("{}.toml", name.trim_end_matches(".toml"))));
                path.iter().try_for_each(|path| state.fence.check_write(path))?;
                state.document.save(path)?;
            }
            Self::Export { id } => export::start(session, state, id)?,
            Self::Dismiss => state.export.take().iter().for_each(|export| export.watcher.set_cancelled(true)),
            Self::Open { path: Some(path) } => {
                let path = root.join(path);
                state.fence.check_write(&path)?;
                if folder::use_of(&path) != Some(Pick::Graphs)
                    || !(path.exists() || draft_path(&path).exists())
                {
                    bail!("`{}` is not a graph", folder::relative(&path, root));
                }
                open(state, Document::open(path, starters::EMPTY)?);
            }
            Self::Open { path: None } => {
                let is_unused = |path: &std::path::PathBuf| {
                    path.symlink_metadata().is_err() && !draft_path(path).exists()
                };
                let path = folder::candidates(root, "untitled.toml").find(is_unused).unwrap_or_default();
                open(state, Document::open(path, starters::EMPTY)?);
            }
            Self::Example { name } => {
                let text = starters::example(&name, root, &state.fence)?;
                open(state, Document::open(new_path(root, &name), &text)?);
            }
            Self::Start { model } => {
                if state.opening == 0 {
                    let stem = std::path::Path::new(&model).file_stem().unwrap_or_default().to_string_lossy();
                    open(state, Document::open(new_path(&folder, &stem), starters::EMPTY)?);
                }
                if state.document.graph.node_ids(|_| true).is_empty() {
                    change(state, None, |graph| {
                        starters::separate(graph, &folder, &model, &session.reading)
                    })?;
                }
            }
        }
        Ok(())
    }
}
