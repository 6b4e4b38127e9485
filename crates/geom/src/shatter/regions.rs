//! Runs a shatter: makes a solid, divides it into regions of one substance and grain, cuts each, and joins the pieces.

use std::sync::Arc;

use flinders_job::text::suggestion;
use flinders_job::{Context, Result, bail};
use flinders_mesh::{Attribute, CutStyle, Domain, FaceSet, Meaning, Mesh, Values, names};

use super::clusters::find_clusters;
use super::grain::find_grains;
use super::pipeline::{check_settings, cut_levels};
use super::settings::{Override, Pattern, Settings};
use crate::fuse::Heap;
use crate::measure::Measures;
use crate::solid::bodies::Bodies;
use crate::solid::inside::finish_cut_faces;
use crate::solidify::Source;

/// A part of the solid that breaks in one way.
struct Region {
    bodies: Arc<Bodies>,
    settings: Settings,
}

/// Cuts `mesh` into closed pieces, and numbers them as [`Pieces`](crate::pieces::Pieces) does.
pub fn shatter(mesh: &Mesh, settings: &Settings, context: &Context) -> Result<Mesh> {
    shatter_by_region(mesh, settings, &[], context)
}

/// [`shatter`] with other settings for some regions. Those share the count, the clusters and the solid of `settings`.
pub fn shatter_by_region(
    mesh: &Mesh,
    settings: &Settings,
    overrides: &[Override],
    context: &Context,
) -> Result<Mesh> {
    check_settings(settings, context)?;
    for Override { name, .. } in overrides {
        faces_named(mesh, name)?;
    }
    let source = Source::new(mesh, &settings.solid, context)?;
    if source.is_empty() {
        return Source::uncut(mesh, context);
    }

    let mut meshes = Vec::new();
    let mut piece_of_face: Vec<i32> = Vec::new();
    for Region { bodies, settings } in divide(&source, settings, overrides, context)? {
        let mut cut = cut_levels(&bodies, &settings, context)?;
        finish_cut_faces(&mut cut.mesh, &settings.solid.inside);
        if let Some((brickwork, look)) = cut.brickwork.zip(settings.solid.inside.outside) {
            brickwork.map_texture(&mut cut.mesh, &look);
        }
        if let Some(density) = settings.density {
            set_density(&mut cut.mesh, density);
        }
        if let Some(matter) = settings.matter {
            cut.mesh.set_matter(matter);
        }
        let first_piece = piece_of_face.last().map_or(0, |last| last + 1);
        piece_of_face.extend(cut.piece_of_face.iter().map(|piece| first_piece + piece));
        meshes.push(cut.mesh);
    }
    let parts = meshes.first().map(|first| first.parts.clone()).unwrap_or_default();
    let mut pieces = Mesh::merge(&meshes);
    share_parts(&mut pieces, parts);
    if settings.clusters > 0 {
        let clusters = find_clusters(
            &pieces,
            &piece_of_face,
            settings.clusters,
            settings.random.named("clusters"),
            context,
        )?;
        pieces.set_attribute(Attribute::labels(names::CLUSTER, clusters));
    }
    let mut result = source.with_others(pieces, piece_of_face, mesh, context)?;
    result.gap = result.gap.max(settings.gap);
    Ok(result)
}

/// Gives every face of `mesh` this density, in kilograms per cubic metre.
pub fn set_density(mesh: &mut Mesh, density: f64) {
    let values = Values::Double(Arc::new(vec![density; mesh.face_count()]));
    mesh.set_attribute(Attribute::new(names::PIECE_DENSITY, Domain::Face, Meaning::Plain, 1, values));
}

/// Makes one part of those that have the same name. Merging has listed the `parts` of the model once for each region.
fn share_parts(mesh: &mut Mesh, mut parts: Arc<Vec<String>>) {
    let Some(labels) = mesh.labels(names::PART).filter(|_| mesh.parts.len() > parts.len()) else { return };
    let parts = Arc::make_mut(&mut parts);
    let mut seen = std::collections::BTreeSet::new();
    parts.retain(|name| seen.insert(name.clone()));
    let index_of =
        |name: &String| parts.iter().position(|other| other == name).map_or(-1, |index| index as i32);
    let new_labels: Vec<i32> = mesh.parts.iter().map(index_of).collect();
    let labels: Vec<i32> =
        labels.iter().map(|&label| usize::try_from(label).map_or(-1, |label| new_labels[label])).collect();
    mesh.set_parts(parts.clone(), labels);
}

/// The faces of the material, the selection or the part `name`.
fn faces_named(mesh: &Mesh, name: &str) -> Result<FaceSet> {
    let materials: Vec<&String> = mesh.materials.iter().map(|material| &material.name).collect();
    let parts: Vec<&String> = mesh.parts.iter().collect();
    let labelled = |attribute: &str, list: &[&String]| {
        let labels = mesh.labels(attribute).filter(|_| list.iter().any(|own| *own == name))?;
        let has_name = |&face: &usize| usize::try_from(labels[face]).is_ok_and(|label| list[label] == name);
        Some((0..labels.len()).filter(has_name).collect())
    };
    let found = labelled(names::MATERIAL, &materials).or_else(|| mesh.select(&[name.into()]).ok());
    let Some(faces) = found.or_else(|| labelled(names::PART, &parts)) else {
        let selections = mesh.selections.names();
        let hint = suggestion(name, materials.into_iter().chain(parts).chain(&selections));
        bail!("the model has no material, selection or part `{name}`{hint}")
    };
    Ok(faces)
}

/// The regions of the source. It is one unless it is fused, and has several substances or grains.
fn divide(
    source: &Source,
    settings: &Settings,
    overrides: &[Override],
    context: &Context,
) -> Result<Vec<Region>> {
    let whole =
        |settings: &Settings| vec![Region { bodies: source.bodies.clone(), settings: settings.clone() }];
    let has_own_grain = matches!(settings.pattern, Pattern::Splinters { grain: None, .. });
    let Some(heap) = source.heap.as_ref().filter(|_| has_own_grain || !overrides.is_empty()) else {
        return Ok(whole(settings));
    };
    let Layout { all_settings, region_of_face } = Layout::new(heap, settings, overrides);
    if all_settings.len() == 1 {
        return Ok(whole(&all_settings[0]));
    }

    let styles: Vec<CutStyle> = all_settings.iter().map(|own| own.solid.inside.style()).collect();
    let bodies =
        heap.regions(&region_of_face, &source.bodies.mesh, settings.solid.thickness, &styles, context)?;
    let body_count: usize = bodies.iter().map(|own| own.members.len()).sum();
    // Pieces are not merged across regions, so the grains must leave room in the count.
    if overrides.is_empty() && 2 * body_count > settings.count {
        return Ok(whole(&all_settings[0]));
    }
    let mut regions: Vec<Region> = bodies
        .into_iter()
        .zip(all_settings)
        .map(|(bodies, settings)| Region { bodies: Arc::new(bodies), settings })
        .collect();
    regions.retain(|region| !region.bodies.members.is_empty());
    share_count(&mut regions, settings.count.saturating_sub(body_count));
    Ok(regions)
}

/// Which settings each face of a heap has.
struct Layout {
    all_settings: Vec<Settings>,
    region_of_face: Vec<usize>,
}

impl Layout {
    fn new(heap: &Heap, settings: &Settings, overrides: &[Override]) -> Self {
        const MOST_GRAINS: usize = 8;
        let mesh = &heap.shells.mesh;
        let mut substance_of_face = vec![0; mesh.face_count()];
        for (Override { name, .. }, substance) in overrides.iter().zip(1..) {
            for face in faces_named(mesh, name).unwrap_or_default().ones() {
                substance_of_face[face] = substance;
            }
        }
        let mut layout = Self { all_settings: Vec::new(), region_of_face: vec![0; mesh.face_count()] };
        for (substance, own) in
            std::iter::once(settings).chain(overrides.iter().map(|one| &one.settings)).enumerate()
        {
            let is_own = |face: usize| substance_of_face[face] == substance;
            let first = layout.all_settings.len();
            let mut grain_of_face = vec![0; mesh.face_count()];
            if let Pattern::Splinters { grain: None, stretch } = own.pattern {
                let grains =
                    find_grains(mesh, is_own, settings.count, (settings.count / 6).clamp(1, MOST_GRAINS));
                for grain in grains.directions {
                    let mut own = Settings {
                        pattern: Pattern::Splinters { grain: Some(grain), stretch },
                        ..own.clone()
                    };
                    own.solid.inside.grain = own.solid.inside.grain.and(Some(grain));
                    layout.all_settings.push(own);
                }
                grain_of_face = grains.of_face;
            } else {
                layout.all_settings.push(own.clone());
            }
            for face in (0..mesh.face_count()).filter(|&face| is_own(face)) {
                layout.region_of_face[face] = first + grain_of_face[face];
            }
        }
        layout
    }
}

/// Gives each region a piece for each of its bodies, and its share of the `spare` ones. That goes by area as well as by
/// volume, so that a thin pane gets more than its weight.
fn share_count(regions: &mut [Region], spare: usize) {
    let weight = |region: &Region| {
        let Measures { area, volume, .. } = Measures::of(&region.bodies.mesh);
        (area * volume.abs()).sqrt()
    };
    let weights: Vec<f64> = regions.iter().map(weight).collect();
    let total: f64 = weights.iter().sum();
    let mut weight_so_far = 0.0;
    let mut given = 0;
    for (index, (region, weight)) in regions.iter_mut().zip(weights).enumerate() {
        weight_so_far += weight;
        let due = (spare as f64 * weight_so_far / total).round() as usize;
        region.settings.count = region.bodies.members.len() + due.saturating_sub(given);
        region.settings.random = region.settings.random.with(index as u64);
        given = due;
    }
}
