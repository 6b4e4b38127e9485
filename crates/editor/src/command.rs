//! The commands that the page posts, and what each does to the state.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flinders_graph::{Edit, Pick};
use flinders_job::{Result, bail};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::document::{Document, draft_path};
use crate::session::Session;
use crate::state::State;
use crate::{export, folder, starters};

#[derive(Deserialize)]
pub(crate) struct Request {
    #[serde(flatten)]
    command: Command,
    /// The node to show. Without one, the graph's result shows.
    viewed: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Command {
    /// Changes only which node is shown.
    View,
    /// Makes all of the edits, or none. Those of one `gesture`, such as a drag, are one step to undo.
    Edit {
        edits: Vec<Edit>,
        gesture: Option<String>,
    },
    Undo,
    Redo,
    /// Takes the graph as it is on disk.
    Revert,
    /// Saves the graph in its own file, or under a new name beside that.
    Save {
        name: Option<String>,
    },
    /// Runs one end of the graph, or each Export node.
    Export {
        id: Option<String>,
    },
    /// Stops the export, or puts its report away.
    Dismiss,
    /// Opens a graph in the folder, or an empty one.
    Open {
        path: Option<String>,
    },
    /// Opens a copy of an example.
    Example {
        name: String,
    },
    /// Fills an empty graph with nodes for a model.
    Start {
        model: String,
    },
}

/// All in the state that the result of a cook depends on.
#[derive(PartialEq)]
struct CookInputs {
    outline: Map<String, Value>,
    viewed: Option<String>,
    open_count: u64,
}

impl CookInputs {
    fn of(state: &State) -> Self {
        let mut outline = state.document.graph.outline();
        outline.remove("layout");
        Self { outline, viewed: state.viewed.clone(), open_count: state.open_count }
    }
}

impl Request {
    /// Carries out the command, and asks for a new cook if that can give another result.
    pub fn carry_out(self, session: &Arc<Session>) -> Result<()> {
        session.update(|state| {
            let before = CookInputs::of(state);
            state.viewed = self.viewed;
            let result = self.command.carry_out(state, session);
            if CookInputs::of(state) != before {
                state.outdate();
            }
            result
        })
    }
}

impl Command {
    fn carry_out(self, state: &mut State, session: &Arc<Session>) -> Result<()> {
        match self {
            Self::View => {}
            Self::Edit { edits, gesture } => apply_edits(state, &edits, gesture)?,
            Self::Undo => state.document.undo()?,
            Self::Redo => state.document.redo()?,
            Self::Revert => state.document.revert()?,
            Self::Save { name: None } => state.document.save(None)?,
            Self::Save { name: Some(name) } => save_as(state, &name)?,
            Self::Export { id } => export::start(session, state, id)?,
            Self::Dismiss => export::dismiss(state),
            Self::Open { path: Some(path) } => open_graph(state, &session.root, &path)?,
            Self::Open { path: None } => open_empty(state, &session.root)?,
            Self::Example { name } => open_example(state, &session.root, &name)?,
            Self::Start { model } => start_from_model(state, session, &model)?,
        }
        Ok(())
    }
}

fn apply_edits(state: &mut State, edits: &[Edit], gesture: Option<String>) -> Result<()> {
    let mut graph = state.document.graph.clone();
    for edit in edits {
        graph.apply(edit)?;
    }
    state.document.change(&graph.text(), gesture)
}

fn save_as(state: &mut State, name: &str) -> Result<()> {
    if !folder::is_plain_name(name) {
        bail!("`{name}` is not the plain name of a file; a graph is saved in its own folder");
    }
    let path = state.document.folder().join(format!("{}.toml", name.trim_end_matches(".toml")));
    state.paths.check_write(&path)?;
    state.document.save(Some(path))
}

fn open_graph(state: &mut State, root: &Path, relative_path: &str) -> Result<()> {
    let path = root.join(relative_path);
    state.paths.check_write(&path)?;
    let exists = path.exists() || draft_path(&path).exists();
    if !exists || folder::purpose_of(&path) != Some(Pick::Graphs) {
        bail!("`{}` is not a graph", folder::relative(&path, root));
    }
    state.open(Document::open(path, starters::EMPTY)?);
    Ok(())
}

fn open_empty(state: &mut State, root: &Path) -> Result<()> {
    // A name that has a draft would open as that draft.
    let is_unused = |path: &PathBuf| folder::is_free(path) && !draft_path(path).exists();
    let path = folder::candidates(root, "untitled.toml").find(is_unused).unwrap_or_default();
    state.open(Document::open(path, starters::EMPTY)?);
    Ok(())
}

fn open_example(state: &mut State, root: &Path, name: &str) -> Result<()> {
    let text = starters::example(name, root, &state.paths)?;
    state.open(Document::open(folder::new_graph_path(root, name), &text)?);
    Ok(())
}

fn start_from_model(state: &mut State, session: &Session, model: &str) -> Result<()> {
    let folder = state.document.folder().to_owned();
    if state.open_count == 0 {
        let stem = Path::new(model).file_stem().unwrap_or_default().to_string_lossy();
        state.open(Document::open(folder::new_graph_path(&folder, &stem), starters::EMPTY)?);
    }
    if !state.document.graph.node_ids(|_| true).is_empty() {
        return Ok(());
    }
    let mut graph = state.document.graph.clone();
    starters::separate(&mut graph, &folder, model, &session.import_settings)?;
    state.document.change(&graph.text(), None)
}
