//! Starts a shot: puts the graph that a command would build in the place of the open one.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::{Result, bail, guarded};
use serde::Deserialize;

use crate::cancellation::Cancellation;
use crate::session::Session;

#[derive(Deserialize)]
pub(crate) struct Shot {
    /// Such as `smash`.
    command: String,
    /// These two are paths from the graph's folder.
    model: String,
    out: String,
    /// By their keys, as they would be typed.
    flags: BTreeMap<String, String>,
}

impl Shot {
    /// The text of its graph. That reads the model, so the state must not be locked.
    pub fn graph_text(&self, session: &Arc<Session>) -> Result<String> {
        let Some(command_graph) = session.command_graph else { bail!("this editor has no shots") };
        let state = session.state();
        let folder = state.document.folder().to_owned();
        let runner = session.runner(&state, Cancellation::default(), |_, _| {});
        drop(state);

        let mut arguments = vec![
            self.command.clone(),
            folder.join(&self.model).display().to_string(),
            format!("--out={}", folder.join(&self.out).display()),
        ];
        arguments.extend(self.flags.iter().map(|(key, text)| format!("--{}={text}", key.replace('_', "-"))));
        let build = || command_graph(&arguments, &runner);
        let (graph, _notes) = guarded("the shot", || session.page_pool.install(build)).flatten()?;
        Ok(graph.to_toml(&folder))
    }
}
