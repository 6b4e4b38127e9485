//! How the parameters of the Shatter node, and its substances, become the settings of [`shatter_by_region`].

use flinders_files::Stamp;
use flinders_geom::mask::Mask;
use flinders_geom::shatter::{
    Brick, Impact, Level, Override, Pattern, Roughness, Settings, shatter_by_region,
};
use flinders_graph::{Cook, Data, Params};
use flinders_job::{Result, bail};
use flinders_mesh::{Bounds, Mesh};
use flinders_sim::Given;
use flinders_value::{Amount, Choice, Random};
use glam::DVec3;

use super::solid;
use crate::rules::map;
use crate::substance::keys::PatternKind;
use crate::substance::{Substance, Substances, texture_size};

/// The patterns whose sites are scattered at random. Only those can follow a mask.
pub(super) const SCATTERED: &[&str] = &["uniform", "impact", "wood", "splinters", "masonry"];

/// The length, height and depth of a common brick with its mortar.
const COMMON_BRICK: DVec3 = DVec3::new(0.225, 0.075, 0.112);

pub(super) fn cook(cook: &mut Cook) -> Result<Data> {
    solid::require_positive(cook, "roughness_scale")?;
    let mesh = solid::mesh_at_rest(cook, "input");
    let substances = Substances::read(cook.params, &cook.context)?;
    cook.files.extend(cook.params.files("substance").map(Stamp::of));
    let has_substance = substances.all().next().is_some();
    let main = settings(cook, &mesh, substances.main.as_ref(), has_substance)?;
    let mut overrides = Vec::new();
    for (name, substance) in &substances.others {
        overrides
            .push(Override { name: name.clone(), settings: settings(cook, &mesh, Some(substance), true)? });
    }
    note_unused(cook, &substances, &main, &overrides);

    let mut pieces = shatter_by_region(&mesh, &main, &overrides, &cook.context)?;
    if cook.params.optional_number("real_size").is_some() {
        pieces.true_scale = Some(true_metre(cook.params, &mesh.bounds()).recip());
    }
    if has_substance {
        cook.fact("substances", substances.all().map(Substance::facts).collect::<Vec<_>>());
    }
    solid::pieces_result(cook, pieces)
}

/// Warns of what was given, but is of no use to these substances and patterns.
fn note_unused(cook: &Cook, substances: &Substances, main: &Settings, overrides: &[Override]) {
    let params = cook.params;
    let all_settings = || overrides.iter().map(|one| &one.settings).chain([main]);
    let mut unused = Vec::new();
    if substances.all().next().is_some() {
        for key in ["grain", "stretch", "brick_size", "points", "sites", "mask", "size_spread"] {
            let is_used =
                substances.all().any(|substance| params.with_preset(&substance.values).has_effect(key));
            if !is_used && params.has_effect(key) {
                unused.push(key);
            }
        }
    } else if !matches!(main.pattern, Pattern::Masonry(_)) && !cook.is_simulated() {
        unused.push("real_size");
    }
    if !params.is_given("at") && params.text("pattern") != "impact" && params.has_effect("radius") {
        unused.push("radius");
    }
    if all_settings()
        .all(|own| own.jagged == Amount::default() && !matches!(own.pattern, Pattern::Masonry(_)))
    {
        unused.push("detail");
    }
    for key in unused.into_iter().filter(|key| params.is_given(key)) {
        cook.context.note("no_effect", format!("`{key}` has no effect with this substance and pattern"));
    }
}

fn settings(
    cook: &mut Cook,
    mesh: &Mesh,
    substance: Option<&Substance>,
    needs_fuse: bool,
) -> Result<Settings> {
    let given = cook.params;
    let params = &substance.map_or_else(|| given.clone(), |substance| given.with_preset(&substance.values));
    let bounds = mesh.bounds();
    let length = |key: &str| params.amount(key).of(bounds.size());
    let random = Random::new(params.whole("seed") as u64);
    let metre = true_metre(params, &bounds);

    let is_aimed = params.text("at") != "middle";
    let centre = if is_aimed { params.vector("at") } else { bounds.centre() };
    let impact = Impact { centre, radius: length("radius") };
    let is_preset_pattern = substance.is_some() && !given.is_given("pattern");
    let pattern = match params.choice("pattern") {
        PatternKind::Uniform if is_aimed && is_preset_pattern => Pattern::Impact(impact),
        PatternKind::Uniform => Pattern::Uniform,
        PatternKind::Impact => Pattern::Impact(impact),
        PatternKind::Glass => Pattern::Glass { centre },
        PatternKind::Wood => Pattern::Wood {
            grain: given_grain(params)?.unwrap_or(longest_axis(&bounds)),
            stretch: params.number("stretch"),
        },
        PatternKind::Bricks => Pattern::Bricks,
        PatternKind::Points => Pattern::Points(given_sites(cook, mesh)?),
        PatternKind::Window => Pattern::Window { centre },
        PatternKind::Splinters => {
            Pattern::Splinters { grain: given_grain(params)?, stretch: params.number("stretch") }
        }
        PatternKind::Masonry => Pattern::Masonry(brick(params, substance, metre)),
    };
    let count = if let Pattern::Points(sites) = &pattern { sites.len() } else { params.whole("count") };

    let mut jagged = Amount { fixed: length("jagged"), ..Amount::default() };
    let inside = match substance {
        Some(substance) => {
            if !given.is_given("jagged") {
                jagged = Amount::share(substance.values.number("jaggedness"));
            }
            let uv_size = texture_size(substance.values.number("texture_size") * metre, mesh, count);
            let has_grain = matches!(pattern, Pattern::Wood { .. } | Pattern::Splinters { .. });
            let grain =
                if has_grain { given_grain(params)?.unwrap_or(longest_axis(&bounds)) } else { DVec3::X };
            solid::substance_look(cook, mesh, substance, uv_size, grain)?
        }
        None => solid::inside_look(cook, mesh)?,
    };
    let level = Level { share: params.number("level_share"), count: params.whole("level_count") };
    let roughness = Roughness { depth: length("roughness"), scale: length("roughness_scale"), random };
    let exact_count = params.switch("exact_count");
    let needs_fuse = needs_fuse || exact_count || matches!(pattern, Pattern::Splinters { .. });
    /// Below this `detail`, hollow walls get fewer triangles too.
    const LOW_DETAIL: f64 = 150.0;
    Ok(Settings {
        // A lump of bricks often falls into several, where they meet only at an edge.
        limits_count: substance.is_some() || matches!(pattern, Pattern::Masonry(_)),
        focus: (is_aimed && params.has_effect("at")).then_some(impact),
        pattern,
        count,
        random,
        mask: mask(cook, params)?,
        solid: flinders_geom::solidify::Solidify {
            coarseness: (LOW_DETAIL / params.whole("detail") as f64).max(1.0),
            ..solid::solidify(cook, mesh, solid::method(cook, mesh, needs_fuse), inside)?
        },
        levels: vec![level; params.whole("levels") - 1],
        exact_count,
        min_volume: params.amount("min_volume"),
        gap: length("gap"),
        roughness: (roughness.depth > 0.0).then_some(roughness),
        jagged,
        detail: params.whole("detail"),
        chips: params.number("chips"),
        size_spread: if params.has_effect("size_spread") { params.number("size_spread") } else { 0.0 },
        clusters: params.whole("clusters"),
        matter: substance.map(Substance::matter).transpose()?,
        density: params
            .optional_number("density")
            .or(substance.map(|substance| substance.values.number("density"))),
    })
}

/// The length of a true metre in a model with these `bounds`.
fn true_metre(params: &Params, bounds: &Bounds) -> f64 {
    let model_height = bounds.extent().y.max(1e-3 * bounds.size());
    params
        .optional_number("real_size")
        .filter(|_| model_height > 0.0)
        .map_or(1.0, |height| model_height / height)
}

fn brick(params: &Params, substance: Option<&Substance>, metre: f64) -> Brick {
    if params.text("brick_size") != "auto" {
        return Brick { size: params.vector("brick_size"), may_scale: false };
    }
    let true_size = substance.map_or(COMMON_BRICK, |substance| substance.values.vector("brick_size"));
    Brick { size: true_size * metre, may_scale: true }
}

fn longest_axis(bounds: &Bounds) -> DVec3 {
    DVec3::AXES[bounds.extent().max_position()]
}

/// The direction of the splinters, as a unit vector.
fn given_grain(params: &Params) -> Result<Option<DVec3>> {
    if params.text("grain") == "longest" {
        return Ok(None);
    }
    let Some(grain) = params.vector("grain").try_normalize() else { bail!("`grain` has no direction") };
    Ok(Some(grain))
}

/// The sites of the file `sites`, and then those of `points`.
fn given_sites(cook: &mut Cook, mesh: &Mesh) -> Result<Vec<DVec3>> {
    let params = cook.params;
    if let Some(name) = params.names("points").first() {
        bail!("`{name}` is not a point such as 0,1,0");
    }
    let mut sites = Vec::new();
    if let Some(path) = cook.file("sites") {
        // The file is in the unit and axes of the model's own file.
        let to_scene = mesh.space.unwrap_or_default().inward();
        sites.extend(
            flinders_files::read_sites(path)?.into_iter().map(|site| to_scene.transform_point3(site)),
        );
    }
    sites.extend(listed_points(cook, mesh));
    if sites.is_empty() {
        bail!("the pattern `points` needs `points` or a file of `sites`");
    }
    Ok(sites)
}

/// The sites of `points`. Like any vector they are in metres with Y up. But people copy them from the model's own file, so
/// they get its unit and axes if that puts more of them within the model.
fn listed_points(cook: &Cook, mesh: &Mesh) -> Vec<DVec3> {
    let as_given: Vec<DVec3> = cook.params.vectors("points").collect();
    let to_scene = mesh.space.unwrap_or_default().inward();
    let converted: Vec<DVec3> = as_given.iter().map(|&point| to_scene.transform_point3(point)).collect();
    let bounds = mesh.bounds();
    let count_within = |points: &[DVec3]| points.iter().filter(|&&point| bounds.holds(point)).count();
    if count_within(&converted) <= count_within(&as_given) {
        return as_given;
    }
    cook.context.note(
        "points_converted",
        "took `points` to be in the model's own unit and axes, since they lie outside it in metres with Y up",
    );
    converted
}

fn mask(cook: &mut Cook, params: &Params) -> Result<Option<Mask>> {
    // This records that the result depends on the file, which `map::mask` leaves to its caller.
    cook.file("mask");
    let pattern: PatternKind = params.choice("pattern");
    if SCATTERED.contains(&pattern.name())
        && let Some(Given::Here(mask)) = map::mask(cook, "mask")?
    {
        return Ok(Some(mask));
    }
    Ok(None)
}
