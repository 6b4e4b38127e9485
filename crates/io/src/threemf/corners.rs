//! The colours and UVs of an object's corners. Thousands of objects may share one group of those, so each takes only the
//! rows that it uses.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use flinders_job::{Context, Result, bail};
use flinders_mesh::{Attribute, Meaning, names};
use flinders_value::Color;
use rustc_hash::FxHashMap;

use super::model::{Model, Object, Resource, ResourceId, Srgba};

pub(super) fn linear([red, green, blue, alpha]: Srgba) -> [f64; 4] {
    let [red, green, blue] = Color([red, green, blue]).linear();
    [red, green, blue, alpha]
}

pub(super) fn corner_colors(model: &Model, object: &Object, context: &Context) -> Result<Option<Attribute>> {
    let group = |id: ResourceId| match model.resources.get(&id) {
        Some(Resource::Colors(colors)) => Some(&colors[..]),
        _ => None,
    };
    let row = |&color: &Srgba| linear(color).map(|level| level as f32);
    corner_table(names::color(0), Meaning::Color, object, group, row, context)
}

pub(super) fn corner_uvs(model: &Model, object: &Object, context: &Context) -> Result<Option<Attribute>> {
    let group = |id: ResourceId| match model.resources.get(&id) {
        Some(Resource::Uvs { uvs, .. }) => Some(&uvs[..]),
        _ => None,
    };
    corner_table(names::uv(0), Meaning::Uv, object, group, |&uv| uv, context)
}

/// Joins the entries that `object` uses into one table, unless it uses none. `group` gives the entries of a group of
/// the right kind. Row 0 is for the corners of other triangles.
fn corner_table<'a, T: 'a, const WIDTH: usize>(
    name: String,
    meaning: Meaning,
    object: &Object,
    group: impl Fn(ResourceId) -> Option<&'a [T]>,
    row: impl Fn(&T) -> [f32; WIDTH],
    context: &Context,
) -> Result<Option<Attribute>> {
    let mut rows = vec![[meaning.missing() as f32; WIDTH]];
    let mut row_of_entry = FxHashMap::default();
    let mut row_of_corner = Vec::new();
    for (triangle, properties) in object.triangle_properties.iter().enumerate() {
        context.check_at(triangle)?;
        let Some(entries) = group(properties.group) else { continue };
        row_of_corner.resize(3 * triangle, 0);
        for index in properties.indices {
            let Some(entry) = entries.get(index as usize) else {
                bail!("an index of a triangle's `{name}` is out of range");
            };
            row_of_corner.push(match row_of_entry.entry((properties.group, index)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    rows.push(row(entry));
                    *new.insert(rows.len() as u32 - 1)
                }
            });
        }
    }
    if row_of_corner.is_empty() {
        return Ok(None);
    }
    row_of_corner.resize(object.corners.len(), 0);
    Ok(Some(Attribute::table(name, meaning, WIDTH, rows.into_flattened(), Arc::new(row_of_corner))))
}
