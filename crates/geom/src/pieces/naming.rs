//! Names pieces after the parts that they came from.

use flinders_mesh::{Mesh, names};
use rustc_hash::FxHashMap;

use crate::Groups;

/// For each of these groups of faces, the name of the part that has its first face. Where several get one name, a number
/// from 1 is added to each.
pub fn names_from_parts(mesh: &Mesh, groups: &Groups) -> Vec<String> {
    let parts = mesh.labels(names::PART);
    let stem_of = |faces: &[u32]| match parts
        .and_then(|parts| mesh.parts.get(parts[faces[0] as usize] as usize))
        .map_or("", String::as_str)
    {
        "" => "mesh",
        name => name,
    };
    let stems: Vec<&str> = groups.iter().map(stem_of).collect();
    let mut counts = FxHashMap::<&str, usize>::default();
    for stem in &stems {
        *counts.entry(stem).or_default() += 1;
    }
    let mut last_numbers = FxHashMap::<&str, usize>::default();
    let mut names = Vec::with_capacity(stems.len());
    for stem in stems {
        let mut name = stem.to_owned();
        // A numbered name may be that of another part.
        while counts[stem] > 1 && counts.contains_key(name.as_str()) {
            let number = last_numbers.entry(stem).or_default();
            *number += 1;
            name = format!("{stem}_{number}");
        }
        names.push(name);
    }
    names
}
