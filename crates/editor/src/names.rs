//! The names that the page's pickers offer: of files, and of things in meshes.

use flinders_graph::{Data, Pick};
use flinders_mesh::Mesh;

use crate::folder;
use crate::session::Session;

/// A picker is for finding a name. Past this many, it is typed.
const MOST_NAMES: usize = 5000;

/// The names of files, or those in the meshes that are wired to the node `id` or to the simulation that holds it.
pub(crate) fn offered(session: &Session, picks: Pick, id: &str) -> Vec<String> {
    let mut names = match picks {
        Pick::Graphs => folder::list(&session.root, picks),
        Pick::Models | Pick::Images | Pick::Tables => {
            // The lock is not held while the folder is searched.
            let folder = session.state().document.folder().to_owned();
            folder::list(&folder, picks)
        }
        // They stay in the file's order, which gives their numbers.
        Pick::Clips => return clips_of(session, id),
        Pick::Selections | Pick::Parts | Pick::Materials | Pick::Objects | Pick::Lights | Pick::Colors => {
            input_meshes(session, id).iter().flat_map(|mesh| names_in(mesh, picks)).collect()
        }
    };
    // Of names with one stem the shorter goes first, so that piece_2 comes before piece_10.
    names.sort_by_cached_key(|name| {
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        (stem.to_owned(), name.len(), name.clone())
    });
    names.dedup();
    names.truncate(MOST_NAMES);
    names
}

/// The clips in the file that the node `id` reads.
fn clips_of(session: &Session, id: &str) -> Vec<String> {
    let state = session.state();
    let Some((Data::Mesh(mesh), _)) = state.survey.nodes.get(id).and_then(|node| node.result.as_ref()) else {
        return Vec::new();
    };
    mesh.clips.iter().take(MOST_NAMES).map(|clip| clip.name.clone()).collect()
}

fn input_meshes(session: &Session, id: &str) -> Vec<Mesh> {
    let state = session.state();
    let node_id = state.document.graph.node_of(id).unwrap_or(id);
    let Some(node) = state.survey.nodes.get(node_id) else { return Vec::new() };
    let mut meshes = Vec::new();
    for input in &node.inputs {
        if let Some(finding) = state.survey.nodes.get(input)
            && let Some((Data::Mesh(mesh), _)) = &finding.result
        {
            meshes.push(mesh.clone());
        }
    }
    meshes
}

fn names_in(mesh: &Mesh, picks: Pick) -> Vec<String> {
    match picks {
        Pick::Selections => mesh.selections.names().into_iter().collect(),
        Pick::Parts => mesh.parts.to_vec(),
        Pick::Materials => mesh.materials.iter().map(|material| material.name.clone()).collect(),
        Pick::Objects => mesh.objects.iter().map(|object| object.name.clone()).collect(),
        Pick::Lights => {
            let lights = mesh.objects.iter().filter(|object| object.light.is_some());
            lights.map(|object| object.name.clone()).collect()
        }
        Pick::Colors | Pick::Clips | Pick::Models | Pick::Images | Pick::Graphs | Pick::Tables => Vec::new(),
    }
}
