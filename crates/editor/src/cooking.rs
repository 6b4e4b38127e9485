//! The thread that cooks. It shows the node in view first, then cooks the rest, and then plays a simulation.
//!
//! Each cook is for one revision of the state. A change cancels it, and from then on it publishes nothing.

use std::sync::Arc;

use flinders_graph::{Data, Graph, Runner, Survey, Work};
use flinders_io::{Stamp, folder_of, rig_clip};
use flinders_job::{Error, Key, Result, guarded};
use flinders_mesh::{Clip, Material, Mesh, names};

use crate::cancellation::Cancellation;
use crate::scene::{FrameCache, Scene};
use crate::session::Session;
use crate::state::{State, Task};
use crate::status::CookResult;

/// One cook, with its own copy of what it needs from the state.
struct Job<'a> {
    session: &'a Session,
    revision: u64,
    graph: Graph,
    runner: Runner,
    cancellation: Cancellation,
    viewed: Option<String>,
}

pub(crate) fn keep_cooking(session: &Arc<Session>) {
    let mut cooked = 0;
    loop {
        let job = Job::next(session, cooked);
        cooked = job.revision;
        let ran = guarded("the cook", || session.pool.install(|| job.run())).flatten();
        if let Err(error) = ran {
            job.publish(|state| {
                let timeline = state.survey.timeline;
                state.result = Some(CookResult::failed(job.revision, job.viewed.clone(), timeline, error));
            });
        }
        session.update(|state| {
            state.cook = None;
            state.task = None;
        });
    }
}

fn show_task(state: &mut State, task: Task) {
    // A simulation also reports when it is scrubbed after its cook, and nothing would take that away again.
    if state.cook.is_some() {
        state.task = Some(task);
    }
}

/// The node whose result is drawn when the page asks for `wanted`. An end of the graph shows its input.
fn shown_node(graph: &Graph, wanted: Option<&str>) -> Option<String> {
    let Some(wanted) = wanted else { return graph.result_id() };
    let with_results = graph.node_ids(|kind| !matches!(kind.work, Work::Sink(_)));
    if with_results.iter().any(|id| id == wanted) {
        return Some(wanted.to_owned());
    }
    graph.input_of(wanted).or_else(|| graph.result_id())
}

/// Keeps the frames of a new scene in place of the old ones. If the scene has none, the old ones stay as long as they
/// can be used again, so that a look at a mesh does not cost the simulation.
fn keep_frames(state: &mut State, scene: Option<&Scene>) {
    let Some(frames) = scene.and_then(Scene::frame_cache) else {
        state.frame_cache.take_if(|old| !old.is_reusable());
        return;
    };
    if let Some(old) = state.frame_cache.replace(frames.clone())
        && !Arc::ptr_eq(&old, frames)
    {
        old.cancel();
    }
}

/// `mesh` with the faces of a selection in orange.
fn highlighted(mesh: &Mesh, selection: String) -> Result<Mesh> {
    let faces = mesh.select(&[selection])?;
    let mut mesh = mesh.clone();
    let orange = Material { color: [1.0, 0.3, 0.02], emission: [0.3, 0.08, 0.0], ..Material::plain("") };
    let orange = mesh.add_material(Arc::new(orange));
    mesh.assign_materials(|face| faces.contains(face).then_some(orange));
    Ok(mesh)
}

impl<'a> Job<'a> {
    /// Waits for a revision after `cooked`, and registers a job for it.
    fn next(session: &'a Arc<Session>, cooked: u64) -> Self {
        let mut state = session.wait_for_work(cooked);
        let cancellation = Cancellation::default();
        state.cook = Some(cancellation.clone());
        let mut runner = session.runner(&state, cancellation.clone(), show_task);
        runner.context.draft = true;
        let graph = state.document.graph.clone();
        let viewed = shown_node(&graph, state.viewed.as_deref());
        Self { session, revision: state.revision, graph, runner, cancellation, viewed }
    }

    /// Changes the state, unless this job is outdated.
    fn publish(&self, change: impl FnOnce(&mut State)) {
        self.session.update(|state| {
            if state.revision == self.revision {
                change(state);
            }
        });
    }

    fn run(&self) -> Result<()> {
        // Files are stamped before they are read, so that a change during the cook is not missed.
        let mut stamps: Vec<Stamp> = self.graph.files_read().iter().map(|file| Stamp::of(file)).collect();
        let folder_stamps: Vec<Stamp> = stamps.iter().map(|file| Stamp::of(folder_of(&file.path))).collect();

        let viewed = self.viewed.as_deref().unwrap_or_default();
        let in_view = self.runner.survey(&self.graph, Some(viewed))?;
        let scene = self.scene(&in_view)?;
        let partial = CookResult::new(self.revision, self.viewed.clone(), &in_view, scene.clone());
        self.publish(|state| {
            keep_frames(state, scene.as_ref());
            state.result = Some(partial.with_rest_of(state.result.take()));
        });

        let whole = self.runner.survey(&self.graph, None)?;
        stamps.extend(whole.files.iter().map(|file| Stamp::of(file)));
        // A model that can't be read may lack a file beside it.
        if whole.errors.iter().any(Error::has_file) {
            stamps.extend(folder_stamps);
        }
        let complete = CookResult::new(self.revision, self.viewed.clone(), &whole, scene.clone());
        self.publish(|state| {
            state.result = Some(complete);
            state.stamps = stamps;
            state.survey = whole;
        });

        if let Some(frames) = scene.as_ref().and_then(Scene::frame_cache) {
            frames.play(&self.session.blobs);
        }
        Ok(())
    }

    /// What the viewport draws of the node in view, if that has a result which can be drawn.
    fn scene(&self, survey: &Survey) -> Result<Option<Scene>> {
        let finding = self.viewed.as_ref().and_then(|id| survey.nodes.get(id));
        let Some((data, key)) = finding.and_then(|finding| finding.result.as_ref()) else { return Ok(None) };
        if let Data::Mesh(mesh) = data
            && let Some(name) = self.selection_in_view()
        {
            return Ok(Some(Scene::still(
                &highlighted(mesh, name)?,
                &self.session.blobs,
                &self.runner.context,
            )?));
        }
        if let Data::Mesh(mesh) = data
            && mesh.labels(names::PIECE).is_none()
            && let Some(clip) = rig_clip(mesh, survey.timeline, &self.runner.context)?
        {
            return Ok(Some(Scene::Animated(self.frame_cache(&clip, key.with(survey.timeline), None))));
        }
        let inputs = finding.iter().flat_map(|finding| &finding.inputs);
        let meshes = inputs.filter_map(|id| survey.nodes.get(id)?.result.as_ref()?.0.as_mesh());
        let ground = meshes.map(|mesh| mesh.bounds().min.y).reduce(f64::min);
        Ok(match data {
            Data::Mesh(mesh) => Some(Scene::still(mesh, &self.session.blobs, &self.runner.context)?),
            Data::Clip(clip) if clip.is_rigid() => {
                Some(Scene::Animated(self.frame_cache(clip, *key, ground)))
            }
            Data::Clip(_) => None,
        })
    }

    /// The name that the node in view gives its faces, if it is a Selection at work.
    fn selection_in_view(&self) -> Option<String> {
        let outline = self.graph.outline();
        let node =
            outline["nodes"].as_array()?.iter().find(|node| node["id"].as_str() == self.viewed.as_deref())?;
        let values = &node["values"];
        let is_at_work = node["kind"] == "selection" && values["bypass"] != true;
        is_at_work.then(|| values["name"].as_str().unwrap_or("selection").to_owned())
    }

    /// The frames of this same simulation from an earlier cook, or else an empty cache for them.
    fn frame_cache(&self, clip: &Arc<dyn Clip>, key: Key, ground: Option<f64>) -> Arc<FrameCache> {
        let earlier = self.session.state().frame_cache.clone();
        if let Some(earlier) = earlier
            && earlier.key == key
            && earlier.is_reusable()
        {
            self.session.blobs.keep_scene(earlier.blobs());
            return earlier;
        }
        Arc::new(FrameCache::new(self.revision, key, clip.clone(), ground, self.cancellation.clone()))
    }
}
