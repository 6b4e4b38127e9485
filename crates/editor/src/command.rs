//! The commands that the page posts, and what each does to the state.

use std::path::Path;
use std::sync::Arc;

use flinders_graph::{Edit, Pick};
use flinders_job::{Result, bail};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::document::Document;
use crate::draft::draft_path;
use crate::session::Session;
use crate::shot::Shot;
use crate::state::State;
use crate::{export, folder, starters};

#[derive(Deserialize)]
pub(crate) struct Request {
    #[serde(flatten)]
    command: Command,
    /// The node to show. Without one, the graph's result shows.
    viewed: Option<String>,
    /// The browser's tab that sends it.
    tab: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Command {
    /// Changes only which node is shown.
    View,
    /// Makes its tab the one that edits. The commands of others are refused from then on.
    Attend,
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
        /// If that would replace files which this graph has not just written, only list those.
        #[serde(default)]
        asks: bool,
    },
    /// Stops the export, or puts its report away.
    Dismiss,
    /// Opens a graph in the folder, or an empty one.
    Open {
        path: Option<String>,
        /// The path is from the open graph's folder, not from the first one.
        #[serde(default)]
        is_beside: bool,
    },
    /// Opens a copy of an example.
    Example {
        name: String,
    },
    /// Fills an empty graph with nodes for a model.
    Start {
        model: String,
        /// Open a new graph for it, even if one is open.
        #[serde(default)]
        is_new: bool,
    },
    Shot(Shot),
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
        let shot_text = match &self.command {
            Command::Shot(shot) => shot.graph_text(session)?,
            _ => String::new(),
        };
        session.update(|state| {
            if matches!(self.command, Command::Attend) {
                state.tab = self.tab;
            } else if self.tab.is_some() && self.tab != state.tab {
                bail!("another tab has taken over, so nothing was changed");
            }
            let before = CookInputs::of(state);
            state.viewed = self.viewed;
            let result = self.command.carry_out(state, session, &shot_text);
            let after = CookInputs::of(state);
            if after.outline != before.outline {
                // What an export asked or failed at was about the old graph.
                state.export.take_if(|export| export.error.is_some() || !export.existing.is_empty());
            }
            if after != before {
                state.outdate();
            }
            result
        })
    }
}

impl Command {
    fn carry_out(self, state: &mut State, session: &Arc<Session>, shot_text: &str) -> Result<()> {
        match self {
            Self::View | Self::Attend => {}
            Self::Edit { edits, gesture } => state.document.edit(&edits, gesture)?,
            Self::Undo => state.document.undo()?,
            Self::Redo => state.document.redo()?,
            Self::Revert => state.document.revert()?,
            Self::Save { name: None } => state.document.save(None)?,
            Self::Save { name: Some(name) } => save_as(state, &name)?,
            Self::Export { id, asks } => export::start(session, state, id, asks)?,
            Self::Dismiss => export::dismiss(state),
            Self::Open { path: Some(path), is_beside } => {
                let folder = if is_beside { state.document.folder() } else { &session.root }.to_owned();
                open_graph(state, &folder, &path)?;
            }
            Self::Open { path: None, .. } => open_empty(state, &session.root)?,
            Self::Example { name } => open_example(state, &session.root, &name)?,
            Self::Start { model, is_new } => start_from_model(state, session, &model, is_new)?,
            Self::Shot(_) => state.document.change(shot_text, None)?,
        }
        Ok(())
    }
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
    state.open(Document::open(folder::unused_graph_path(root, "untitled.toml"), starters::EMPTY)?);
    Ok(())
}

fn open_example(state: &mut State, root: &Path, name: &str) -> Result<()> {
    let text = starters::example(name, root, &state.paths)?;
    state.open(Document::open(folder::new_graph_path(root, name), &text)?);
    Ok(())
}

fn start_from_model(state: &mut State, session: &Session, model: &str, is_new: bool) -> Result<()> {
    let folder = state.document.folder().to_owned();
    if is_new || state.open_count == 0 {
        state.open(starters::for_model(&folder, model, &session.import_settings)?);
    } else if state.document.graph.node_ids(|_| true).is_empty() {
        let text = starters::separate(&state.document.text, &folder, model, &session.import_settings)?;
        state.document.change(&text, None)?;
    }
    Ok(())
}
