//! The graphs that the editor starts from: one for a model, and the examples.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use flinders_graph::{Edit, Graph, edited};
use flinders_job::{PathPolicy, Result, bail};
use serde_json::{Value, json};

use crate::document::Document;
use crate::draft::Draft;
use crate::embedded;
use crate::folder::{IncomingFile, candidates, free_path, is_free, relative};

/// The text of a graph with no nodes.
pub(crate) const EMPTY: &str = "format = 1\n";

/// A new graph for `model`, or the unsaved work that an earlier one for this same model has left.
pub(crate) fn for_model(folder: &Path, model: &str, import_settings: &[(&str, String)]) -> Result<Document> {
    let text = separate(EMPTY, folder, model, import_settings)?;
    let reads_model = |draft: Draft| {
        let graph = Graph::parse(&draft.text, folder, flinders::KINDS);
        graph.is_ok_and(|graph| graph.files_read().contains(&folder.join(model)))
    };
    let is_usable = |path: &PathBuf| is_free(path) && Draft::read(path).is_none_or(reads_model);
    let path = candidates(folder, &format!("{}.toml", stem_of(model))).find(is_usable).unwrap_or_default();
    Document::open(path, &text)
}

fn stem_of(model: &str) -> Cow<'_, str> {
    Path::new(model).file_stem().unwrap_or_default().to_string_lossy()
}

/// The graph `text`, with nodes that read `model`, separate its pieces and write them. Paths are from `folder`.
pub(crate) fn separate(
    text: &str,
    folder: &Path,
    model: &str,
    import_settings: &[(&str, String)],
) -> Result<String> {
    let out = relative(&free_path(folder, &format!("{}-pieces.glb", stem_of(model))), folder);
    let add = |id: &str, kind: &str| Edit::Add { id: id.into(), kind: kind.into(), owner: None };
    let put = |id: &str, key: &str, value: Value| Edit::Put { id: id.into(), key: key.into(), value };
    let edits = [
        add("model", "import"),
        put("model", "path", model.into()),
        add("pieces", "separate_pieces"),
        put("pieces", "input", json!({ "from": "model" })),
        add("out", "export"),
        put("out", "input", json!({ "from": "pieces" })),
        put("out", "path", out.into()),
    ];
    let mut graph = Graph::parse(&edited(text, &edits)?, folder, flinders::KINDS)?;
    for (key, text) in import_settings {
        graph.set("model", key, text).map_err(|error| error.about(format_args!("--{key}")))?;
    }
    Ok(graph.text())
}

/// The text of an example. The samples that it reads are copied into `folder`, and its picture gets a free name there.
pub(crate) fn example(name: &str, folder: &Path, paths: &PathPolicy) -> Result<String> {
    let Some(example) = embedded::examples().find(|example| example.name == name) else {
        bail!("there is no example `{name}`");
    };
    let quoted = |path: &str| format!("\"{path}\"");
    let mut text = example.text.to_owned();
    for sample in embedded::samples() {
        let original = quoted(&format!("../samples/{}", sample.name));
        if text.contains(&original) {
            let mut copy = IncomingFile::new(folder.join("samples"), sample.name, paths)?;
            copy.append(sample.bytes)?;
            text = text.replace(&original, &quoted(&relative(&copy.finish()?, folder)));
        }
    }
    let picture = format!("{name}.png");
    let free_picture = relative(&free_path(folder, &picture), folder);
    Ok(text.replace(&quoted(&picture), &quoted(&free_picture)))
}

/// The first sentence of a graph's opening comment.
pub(crate) fn about(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map_while(|line| line.strip_prefix("# ")).collect();
    let comment = lines.join(" ");
    comment.split(". ").next().unwrap_or_default().trim_end_matches('.').to_owned()
}
