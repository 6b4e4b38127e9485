//! The result of a cook as the page sees it: how each node is doing, and the scene or why there is none.

use std::collections::BTreeMap;
use std::path::Path;

use flinders_graph::{Facts, Finding, Survey};
use flinders_job::text::counted;
use flinders_job::{Error, Notes};
use flinders_value::Timeline;
use serde_json::{Map, Value, json};

use crate::folder::shortened;
use crate::scene::Scene;

/// The ID under which the errors of the graph as a whole are listed.
const WHOLE_GRAPH: &str = "";

/// How one node or rule is doing.
#[derive(Clone, Default)]
struct Status {
    errors: Vec<Error>,
    notes: Notes,
    facts: Facts,
    /// The input that has no result.
    waits_for: Option<String>,
}

/// By the ID of the node or the rule.
type Statuses = BTreeMap<String, Status>;

pub(crate) struct CookResult {
    /// The revision of the state that was cooked.
    revision: u64,
    viewed: Option<String>,
    timeline: Timeline,
    statuses: Statuses,
    /// The nodes that are out of view have not been cooked yet.
    is_partial: bool,
    /// Why there is no scene.
    obstacle: Option<Error>,
    scene: Option<Scene>,
}

impl Status {
    fn of(finding: &Finding) -> Self {
        Self {
            errors: Vec::new(),
            notes: finding.notes.clone(),
            facts: finding.facts.clone(),
            waits_for: finding.waits_for.clone(),
        }
    }

    fn to_json(&self, folder: &Path) -> Value {
        let errors: Vec<Value> = self.errors.iter().map(|error| error_json(error, folder)).collect();
        let notes: Vec<String> =
            self.notes.as_slice().iter().map(|note| shortened(&note.text, folder)).collect();
        json!({ "errors": errors, "notes": notes, "facts": self.facts, "waits_for": self.waits_for })
    }
}

/// An error shows on its own node, so its text need not name that.
fn error_json(error: &Error, folder: &Path) -> Value {
    let (id, key) = error.member().unwrap_or_default();
    let full_text = if error.has_file() { error.to_string() } else { error.cause().to_owned() };
    let subjects = [format!("`{id}.{key}`: "), format!("`{id}`: "), format!("rule `{id}`: ")];
    let text = subjects.iter().find_map(|subject| full_text.strip_prefix(subject)).unwrap_or(&full_text);
    json!({ "key": key, "text": shortened(text, folder) })
}

/// Lists `error` under the node or the rule that it names, or else under `fallback_id`.
fn record(statuses: &mut Statuses, error: &Error, fallback_id: &str) {
    let id = error.member().map_or(fallback_id, |(id, _key)| id);
    statuses.entry(id.to_owned()).or_default().errors.push(error.clone());
}

/// Why the node `viewed` has no scene. It follows the inputs without a result up to the first of them.
fn obstacle_to(viewed: &str, survey: &Survey) -> Error {
    let mut culprit = viewed;
    while let Some(finding) = survey.nodes.get(culprit)
        && let Some(input) = &finding.waits_for
    {
        culprit = input;
    }
    if survey.nodes.get(culprit).is_some_and(|finding| finding.result.is_some()) {
        Error::new("Footage shows only in a render")
    } else {
        Error::new(format!("Nothing to show until {culprit} is mended"))
    }
}

impl CookResult {
    pub fn new(revision: u64, viewed: Option<String>, survey: &Survey, scene: Option<Scene>) -> Self {
        let mut statuses =
            survey.nodes.iter().map(|(id, finding)| (id.clone(), Status::of(finding))).collect();
        for error in &survey.errors {
            record(&mut statuses, error, WHOLE_GRAPH);
        }
        let obstacle = match &viewed {
            Some(id) if scene.is_none() => Some(obstacle_to(id, survey)),
            _ => None,
        };
        let timeline = survey.timeline;
        Self { revision, viewed, timeline, statuses, is_partial: false, obstacle, scene }
    }

    /// The result when the graph as a whole is at fault.
    pub fn failed(revision: u64, viewed: Option<String>, timeline: Timeline, error: Error) -> Self {
        let mut statuses = Statuses::new();
        record(&mut statuses, &error, WHOLE_GRAPH);
        Self { revision, viewed, timeline, statuses, is_partial: false, obstacle: Some(error), scene: None }
    }

    /// Marks it as partial. It keeps what was last known of the nodes that are still to be cooked, so that they do
    /// not flicker.
    pub fn with_rest_of(mut self, earlier: Option<Self>) -> Self {
        if let Some(earlier) = earlier {
            for (id, status) in earlier.statuses {
                self.statuses.entry(id).or_insert(Status { errors: Vec::new(), ..status });
            }
        }
        Self { is_partial: true, ..self }
    }

    pub fn to_json(&self, folder: &Path) -> Value {
        let mut statuses = self.statuses.clone();
        let mut obstacle = self.obstacle.as_ref().map(|error| shortened(error.cause(), folder));

        // A simulation is played after its result is published, so what it found is added here.
        let viewed = self.viewed.as_deref().unwrap_or(WHOLE_GRAPH);
        let frames = self.scene.as_ref().and_then(Scene::frame_cache);
        match frames.and_then(|frames| frames.ending()) {
            Some(Ok(summary)) => {
                let status = statuses.entry(viewed.to_owned()).or_default();
                status.notes.extend(&summary.notes);
                if !summary.births.is_empty() {
                    status.facts.insert("status".into(), counted(summary.births.len(), "fragment").into());
                }
            }
            Some(Err(error)) => {
                record(&mut statuses, &error, viewed);
                obstacle = Some(format!("The simulation stopped: {}", shortened(error.cause(), folder)));
            }
            None => {}
        }

        let statuses: Map<String, Value> =
            statuses.into_iter().map(|(id, status)| (id, status.to_json(folder))).collect();
        let scene = if obstacle.is_some() { None } else { self.scene.as_ref().map(Scene::to_json) };
        let Timeline { fps, first, last, .. } = frames.map_or(self.timeline, |frames| frames.timeline());
        json!({
            "asked": self.revision,
            "viewed": self.viewed,
            "is_partial": self.is_partial,
            "timeline": { "fps": fps, "first": first, "last": last },
            "statuses": statuses,
            "scene": scene,
            "obstacle": obstacle,
        })
    }
}
