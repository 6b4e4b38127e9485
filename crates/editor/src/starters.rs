//! The graphs that the editor starts from: one for a model, and the examples.

use std::io::Write;
use std::path::Path;

use flinders_graph::{Edit, Graph};
use flinders_job::{Error, PathPolicy, Result};

use crate::embedded;
use crate::folder::{Arrival, free_path, relative};

pub(crate) const EMPTY: &str = "format = 1\n";

/// Adds the nodes that read `model`, separate its pieces and write them.
pub(crate) fn separate(
    graph: &mut Graph,
    folder: &Path,
    model: &str,
    reading: &[(&str, String)],
) -> Result<()> {
    let stem = Path::new(model).file_stem().unwrap_or_default().to_string_lossy();
    let out = relative(&free_path(folder, &format!("{stem}-pieces.glb")), folder);
    let nodes = [
        ("model", "import", None, Some(model)),
        ("pieces", "separate_pieces", Some("model"), None),
        ("out", "export", Some("pieces"), Some(&out)),
    ];
    for (id, kind, input, path) in nodes {
        graph.apply(&Edit::Add { id: id.into(), kind: kind.into(), owner: None })?;
        input.map_or(Ok(()), |input| graph.preset(id, "input", input))?;
        graph.apply(&Edit::Put { id: id.into(), key: "path".into(), value: path.into() })?;
    }
    reading.iter().try_for_each(|(key, text)| {
        graph.set("model", key, text).map_err(|error| error.about(format_args!("--{key}")))
    })
}

/// The text of an example. The samples that it reads are copied into `folder`, and its picture gets a free name there.
pub(crate) fn example(name: &str, folder: &Path, fence: &PathPolicy) -> Result<String> {
    let found = embedded::examples().find(|example| example.0 == name);
    let mut text = found.ok_or_else(|| Error::new(format!("there is no example `{name}`")))?.1.to_owned();
    for (sample, bytes) in embedded::samples() {
        let old = format!("\"../samples/{sample}\"");
        if text.contains(&old) {
            let mut arrival = Arrival::new(folder.join("samples"), sample, fence)?;
            arrival.file.write_all(bytes).map_err(|error| Error::io("write", Path::new(sample), &error))?;
            text = text.replace(&old, &format!("\"{}\"", relative(&arrival.settle()?, folder)));
        }
    }
    let picture = format!("{name}.png");
    Ok(text.replace(
        &format!("\"{picture}\""),
        &format!("\"{}\"", relative(&free_path(folder, &picture), folder)),
    ))
}

/// The first sentence of a graph's opening comment.
pub(crate) fn about(text: &str) -> String {
    let comment = text.lines().map_while(|line| line.strip_prefix("# ")).collect::<Vec<_>>().join(" ");
    comment.split(". ").next().unwrap_or_default().trim_end_matches('.').to_owned()
}
