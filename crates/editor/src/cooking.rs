//! The thread that cooks. It shows the node in view first, then looks over the rest, and then plays a simulation.

use std::sync::Arc;

use flinders_graph::{Data, Graph, Runner, Survey, Work};
use flinders_io::Stamp;
use flinders_job::{Result, guarded};

use crate::scene::{Reel, Scene};
use crate::session::{Session, State, Watcher};
use crate::status::Outcome;

struct Job<'a> {
    session: &'a Session,
    asked: u64,
    graph: Graph,
    runner: Runner,
    viewed: Option<String>,
}

pub(crate) fn keep_cooking(session: &Arc<Session>) {
    let mut done = 0;
    loop {
        let watcher = Watcher::new(session, |state, task| state.task = Some(task));
        let job = {
            let mut state = session.wait_for_work(done);
            state.cook = Some(watcher.clone());
            let (graph, runner) =
                (state.document.graph.clone(), session.runner(&state, watcher.clone(), true));
            Job {
                session,
                asked: state.asked,
                viewed: shown_node(&graph, state.viewed.as_deref()),
                graph,
                runner,
            }
        };
        done = job.asked;
        let result = guarded("the cook", || session.pool.install(|| job.run())).flatten();
        if let Err(error) = result {
            job.publish(|state| {
                state.outcome = Some(Outcome::failed(done, job.viewed.clone(), state.survey.timeline, error))
            });
        }
        session.update(|state| (state.cook, state.task) = (None, None));
        // Its simulation may still be scrubbed.
        watcher.set_cancelled(false);
    }
}

/// An end of the graph shows its input.
fn shown_node(graph: &Graph, wanted: Option<&str>) -> Option<String> {
    let is_among = |ids: Vec<String>| wanted.is_some_and(|id| ids.iter().any(|known| known == id));
    match wanted {
        Some(id) if is_among(graph.node_ids(|kind| !matches!(kind.work, Work::Sink(_)))) => {
            Some(id.to_owned())
        }
        Some(id) => graph.input_of(id).or_else(|| graph.result_id()),
        None => graph.result_id(),
    }
}

impl Job<'_> {
    /// Changes the state, unless this job is outdated.
    fn publish(&self, change: impl FnOnce(&mut State)) {
        self.session.update(|state| (state.asked == self.asked).then(|| change(state)));
    }

    fn run(&self) -> Result<()> {
        // Stamped before they are read, so that a change during the cook is not missed.
        let mut stamps: Vec<Stamp> = self.graph.files_read().iter().map(|file| Stamp::of(file)).collect();
        let first = self.runner.survey(&self.graph, Some(self.viewed.as_deref().unwrap_or_default()))?;
        let scene = self.scene(&first);
        let outcome = |survey: &Survey| Outcome::new(self.asked, self.viewed.clone(), survey, scene.clone());
        self.publish(|state| state.outcome = Some(outcome(&first).with_rest_of(state.outcome.take())));
        let whole = self.runner.survey(&self.graph, None)?;
        stamps.extend(whole.files.iter().map(|file| Stamp::of(file)));
        self.publish(|state| {
            (state.outcome, state.stamps, state.survey) = (Some(outcome(&whole)), stamps, whole.clone())
        });
        if let Some(Scene::Reel(reel)) = &scene {
            reel.play(&self.session.shelf, &*self.runner.context.progress);
        }
        Ok(())
    }

    fn scene(&self, survey: &Survey) -> Option<Scene> {
        match survey.nodes.get(self.viewed.as_ref()?)?.result.as_ref()? {
            (Data::Mesh(mesh), _) => Some(Scene::still(mesh, &self.session.shelf)),
            (Data::Clip(clip), key) => {
                let known = self.session.state().reel.clone().filter(|reel| reel.is_whole_of(*key));
                let reel = known.unwrap_or_else(|| Arc::new(Reel::new(self.asked, *key, clip.clone())));
                self.session.shelf.restock(reel.blobs());
                self.session.state().reel = Some(reel.clone());
                Some(Scene::Reel(reel))
            }
            (Data::Footage(_), _) => None,
        }
    }
}
