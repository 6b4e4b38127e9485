//! The graphs that the editor starts from: one for a model, and the examples.

use std::path::Path;

use flinders_graph::{Edit, Graph};
use flinders_job::{PathPolicy, Result, bail};

use crate::embedded;
use crate::folder::{IncomingFile, free_path, relative};

/// The text of a graph with no nodes.
pub(crate) const EMPTY: &str = "format = 1\n";

/// Adds the nodes that read `model`, separate its pieces and write them.
pub(crate) fn separate(
    graph: &mut Graph,
    folder: &Path,
    model: &str,
    import_settings: &[(&str, String)],
) -> Result<()> {
    let stem = Path::new(model).file_stem().unwrap_or_default().to_string_lossy();
    let out = relative(&free_path(folder, &format!("{stem}-pieces.glb")), folder);

    add_node(graph, "model", "import")?;
    put_path(graph, "model", model)?;
    add_node(graph, "pieces", "separate_pieces")?;
    graph.preset("pieces", "input", "model")?;
    add_node(graph, "out", "export")?;
    graph.preset("out", "input", "pieces")?;
    put_path(graph, "out", &out)?;

    for (key, text) in import_settings {
        graph.set("model", key, text).map_err(|error| error.about(format_args!("--{key}")))?;
    }
    Ok(())
}

fn add_node(graph: &mut Graph, id: &str, kind: &str) -> Result<()> {
    graph.apply(&Edit::Add { id: id.into(), kind: kind.into(), owner: None })
}

/// `path` is from the graph's folder, and is stored as it is.
fn put_path(graph: &mut Graph, id: &str, path: &str) -> Result<()> {
    graph.apply(&Edit::Put { id: id.into(), key: "path".into(), value: path.into() })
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
