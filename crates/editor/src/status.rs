//! The outcome of a cook as the page sees it: how each node is doing, and the scene or why there is none.

use std::collections::BTreeMap;
use std::path::Path;

use flinders_graph::{Facts, Survey};
use flinders_job::{Error, Notes};
use flinders_value::Timeline;
use serde_json::{Value, json};

use crate::scene::Scene;

#[derive(Clone, Default)]
struct Status {
    errors: Vec<Error>,
    notes: Notes,
    facts: Facts,
    waits_for: Option<String>,
}

pub(crate) struct Outcome {
    asked: u64,
    viewed: Option<String>,
    timeline: Timeline,
    statuses: BTreeMap<String, Status>,
    /// It does not have the nodes that are out of view yet.
    is_partial: bool,
    obstacle: Option<Error>,
    scene: Option<Scene>,
}

/// `text` without the graph's folder in its paths.
pub(crate) fn shortened(text: &str, folder: &Path) -> String {
    text.replace(&format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR), "")
}

/// It shows on its own node, so it need not name that.
fn text_of(error: &Error, folder: &Path) -> String {
    let text = if error.has_file() { error.to_string() } else { error.cause().to_owned() };
    let (id, key) = error.member().unwrap_or_default();
    let subjects = [format!("`{id}.{key}`: "), format!("`{id}`: "), format!("rule `{id}`: ")];
    shortened(subjects.iter().find_map(|subject| text.strip_prefix(subject)).unwrap_or(&text), folder)
}

fn record(statuses: &mut BTreeMap<String, Status>, error: &Error, otherwise: &str) {
    let id = error.member().map_or(otherwise, |member| member.0);
    statuses.entry(id.to_owned()).or_default().errors.push(error.clone());
}

impl Outcome {
    pub fn new(asked: u64, viewed: Option<String>, survey: &Survey, scene: Option<Scene>) -> Self {
        let status = |found: &flinders_graph::Finding| {
            let flinders_graph::Finding { notes, facts, waits_for, .. } = found.clone();
            Status { errors: Vec::new(), notes, facts, waits_for }
        };
        let mut statuses = survey.nodes.iter().map(|(id, found)| (id.clone(), status(found))).collect();
        survey.errors.iter().for_each(|error| record(&mut statuses, error, ""));
        let obstacle = viewed.as_ref().filter(|_| scene.is_none()).map(|id| {
            let culprit = std::iter::successors(Some(id), |id| survey.nodes.get(*id)?.waits_for.as_ref())
                .last()
                .unwrap_or(id);
            Error::new(match survey.nodes.get(culprit).is_some_and(|found| found.result.is_some()) {
                true => "Footage shows only in a render".into(),
                false => format!("Nothing to show until {culprit} is mended"),
            })
        });
        Self { asked, viewed, timeline: survey.timeline, statuses, is_partial: false, obstacle, scene }
    }

    /// The graph as a whole is at fault.
    pub fn failed(asked: u64, viewed: Option<String>, timeline: Timeline, error: Error) -> Self {
        let mut statuses = BTreeMap::new();
        record(&mut statuses, &error, "");
        Self { asked, viewed, timeline, statuses, is_partial: false, obstacle: Some(error), scene: None }
    }

    /// Keeps what was last known of the nodes that are still to be cooked, so that they do not flicker.
    pub fn with_rest_of(mut self, earlier: Option<Self>) -> Self {
        for (id, status) in earlier.into_iter().flat_map(|earlier| earlier.statuses) {
            self.statuses.entry(id).or_insert(Status { errors: Vec::new(), ..status });
        }
        Self { is_partial: true, ..self }
    }

    pub fn to_json(&self, folder: &Path) -> Value {
        let (mut statuses, viewed) = (self.statuses.clone(), self.viewed.clone().unwrap_or_default());
        let mut obstacle = self.obstacle.as_ref().map(|error| shortened(error.cause(), folder));
        match self.scene.as_ref().and_then(Scene::ending) {
            Some(Ok(story)) => {
                let status = statuses.entry(viewed).or_default();
                status.notes.extend(&story.notes);
                if !story.births.is_empty() {
                    status.facts.insert(
                        "status".into(),
                        flinders_job::text::counted(story.births.len(), "fragment").into(),
                    );
                }
            }
            Some(Err(error)) => {
                record(&mut statuses, &error, &viewed);
                obstacle = Some(format!("The simulation stopped: {}", shortened(error.cause(), folder)));
            }
            None => {}
        }
        let as_json = |(id, Status { errors, notes, facts, waits_for }): (String, Status)| {
            let error = |error: &Error| json!({ "key": error.member().unwrap_or_default().1, "text": text_of(error, folder) });
            let errors: Vec<Value> = errors.iter().map(error).collect();
            let notes: Vec<String> =
                notes.as_slice().iter().map(|note| shortened(&note.text, folder)).collect();
            (id, json!({ "errors": errors, "notes": notes, "facts": facts, "waits_for": waits_for }))
        };
        let Timeline { fps, first, last, .. } = self.timeline;
        json!({
            "asked": self.asked,
            "viewed": self.viewed,
            "is_partial": self.is_partial,
            "timeline": { "fps": fps, "first": first, "last": last },
            "statuses": Value::Object(statuses.into_iter().map(as_json).collect()),
            "scene": self.scene.as_ref().filter(|_| obstacle.is_none()).map(Scene::to_json),
            "obstacle": obstacle,
        })
    }
}
