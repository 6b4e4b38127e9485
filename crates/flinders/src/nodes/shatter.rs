//! The Shatter node: its parameters, and how they become the settings of [`shatter`].

use flinders_geom::mask::Mask;
use flinders_geom::shatter::{Impact, Level, Pattern, Roughness, Settings, shatter};
use flinders_graph::{Cook, Data, Kind, Param, Pick, Type, Work};
use flinders_job::{Result, bail};
use flinders_mesh::{Bounds, Mesh};
use flinders_sim::Given;
use flinders_value::{Choice, Random, Unit, choice};
use glam::DVec3;

use super::solid::{self, length_param};
use super::{APPLY_TO, INPUT, MESH};
use crate::rules::map;

choice! {
    /// A [`Pattern`] without its values.
    enum PatternKind {
        Uniform = ("uniform", "Uniform"),
        Impact = ("impact", "Impact"),
        Glass = ("glass", "Glass"),
        Wood = ("wood", "Wood"),
        Bricks = ("bricks", "Bricks"),
        Points = ("points", "Points"),
    }
}

/// The patterns whose sites are scattered at random. Only those can follow a mask.
const SCATTERED: &[&str] = &["uniform", "impact", "wood"];

pub(crate) static KIND: Kind = Kind {
    name: "shatter",
    label: "Shatter",
    help: "Cuts a solid through its volume into closed pieces, and numbers them",
    params: &[
        INPUT,
        APPLY_TO,
        Param::new("pattern", "Pattern", Type::Choice(PatternKind::OPTIONS), "uniform", "How the cells lie")
            .heading("Cells"),
        Param::new(
            "count",
            "Count",
            Type::Whole,
            "100",
            "How many cells. One that falls into several lumps gives several pieces",
        )
        .at_least(1.0)
        .shown_when("pattern", &["uniform", "impact", "glass", "wood", "bricks"]),
        Param::new(
            "exact_count",
            "Exact count",
            Type::Switch,
            "false",
            "Merge crumbs and split large pieces until there are just that many. It implies fuse",
        ),
        Param::new(
            "min_volume",
            "Min volume",
            Type::Number(Unit::Volume),
            "0",
            "Merge smaller pieces into their neighbours",
        )
        .at_least(0.0)
        .or_share_of("the solid's volume"),
        Param::new("seed", "Seed", Type::Whole, "0", "Drives all of its randomness").at_least(0.0),
        Param::new("at", "At", Type::Vector(Unit::Length), "middle", "Where it is hit")
            .or_words(&["middle"])
            .shown_when("pattern", &["impact", "glass"]),
        length_param("radius", "Radius", "25%", "Over what distance the small pieces thin out")
            .shown_when("pattern", &["impact"]),
        Param::new(
            "grain",
            "Grain",
            Type::Vector(Unit::Plain),
            "longest",
            "The direction of the splinters. longest is that side of the mesh's box",
        )
        .or_words(&["longest"])
        .shown_when("pattern", &["wood"]),
        Param::new(
            "stretch",
            "Stretch",
            Type::Number(Unit::Plain),
            "12",
            "How many times as long as wide the splinters are",
        )
        .within(1.0, 100.0)
        .shown_when("pattern", &["wood"]),
        Param::new("points", "Points", Type::Points, "", "The sites of the cells")
            .shown_when("pattern", &["points"]),
        Param::new(
            "sites",
            "Sites",
            Type::Path,
            "",
            "A CSV file with a row of x, y and z for each site, in the model's own unit and axes",
        )
        .picks(Pick::Tables)
        .shown_when("pattern", &["points"]),
        Param::new(
            "mask",
            "Mask",
            Type::Map,
            "",
            "An image or a pattern. The brighter the surface, the smaller the pieces under it",
        )
        .or_words(map::WORDS)
        .shown_when("pattern", SCATTERED),
        Param::new(
            "levels",
            "Levels",
            Type::Whole,
            "1",
            "Each level after the first breaks some of the pieces again",
        )
        .within(1.0, 10.0),
        Param::new(
            "level_share",
            "Share",
            Type::Number(Unit::Percent),
            "30%",
            "Of the pieces, those that each further level breaks",
        )
        .within(0.0, 1.0),
        Param::new("level_count", "Cells for each", Type::Whole, "5", "Into how many cells it breaks each")
            .at_least(2.0),
        length_param("roughness", "Roughness", "0%", "How far noise moves the cut faces")
            .heading("Cut faces"),
        length_param("roughness_scale", "Roughness scale", "8%", "The size of the largest bumps"),
        length_param("gap", "Gap", "0m", "The space between neighbours").shown_in("mm"),
        solid::INSIDE_ID,
        solid::INSIDE_COLOR,
        solid::INSIDE_TEXTURE,
        solid::INSIDE_UV_SCALE,
        solid::FUSE,
        solid::HOLLOW,
        solid::OPEN,
        solid::THICKNESS,
        solid::DENSITY,
    ],
    outputs: MESH,
    work: Work::Node(cook),
};

fn cook(cook: &mut Cook) -> Result<Data> {
    let mesh = cook.mesh("input");
    let settings = settings(cook, &mesh)?;
    let mut pieces = shatter(&mesh, &settings, &cook.context)?;
    solid::set_density(cook, &mut pieces);
    solid::pieces_result(cook, pieces)
}

fn settings(cook: &mut Cook, mesh: &Mesh) -> Result<Settings> {
    let params = cook.params;
    solid::require_positive(cook, "roughness_scale")?;
    let bounds = mesh.bounds();
    let length = |key: &str| params.amount(key).of(bounds.size());
    let random = Random::new(params.whole("seed") as u64);

    let pattern = pattern(cook, mesh, &bounds)?;
    let count = if let Pattern::Points(sites) = &pattern { sites.len() } else { params.whole("count") };
    let level = Level { share: params.number("level_share"), count: params.whole("level_count") };
    let roughness = Roughness { depth: length("roughness"), scale: length("roughness_scale"), random };
    let exact_count = params.switch("exact_count");
    let mask = mask(cook)?;
    let inside = solid::inside_look(cook, mesh)?;
    Ok(Settings {
        pattern,
        count,
        random,
        mask,
        solid: solid::solidify(cook, mesh, solid::method(cook, mesh, exact_count), inside)?,
        levels: vec![level; params.whole("levels") - 1],
        exact_count,
        min_volume: params.amount("min_volume"),
        gap: length("gap"),
        roughness: (roughness.depth > 0.0).then_some(roughness),
    })
}

fn pattern(cook: &mut Cook, mesh: &Mesh, bounds: &Bounds) -> Result<Pattern> {
    let params = cook.params;
    let centre = if params.text("at") == "middle" { bounds.centre() } else { params.vector("at") };
    Ok(match params.choice("pattern") {
        PatternKind::Uniform => Pattern::Uniform,
        PatternKind::Impact => {
            Pattern::Impact(Impact { centre, radius: params.amount("radius").of(bounds.size()) })
        }
        PatternKind::Glass => Pattern::Glass { centre },
        PatternKind::Wood => Pattern::Wood { grain: grain(cook, bounds)?, stretch: params.number("stretch") },
        PatternKind::Bricks => Pattern::Bricks,
        PatternKind::Points => Pattern::Points(given_sites(cook, mesh)?),
    })
}

/// The direction of the splinters, as a unit vector.
fn grain(cook: &Cook, bounds: &Bounds) -> Result<DVec3> {
    if cook.params.text("grain") == "longest" {
        return Ok(DVec3::AXES[bounds.extent().max_position()]);
    }
    let Some(grain) = cook.params.vector("grain").try_normalize() else { bail!("`grain` has no direction") };
    Ok(grain)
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
        sites.extend(flinders_io::read_sites(path)?.into_iter().map(|site| to_scene.transform_point3(site)));
    }
    sites.extend(params.vectors("points"));
    if sites.is_empty() {
        bail!("the pattern `points` needs `points` or a file of `sites`");
    }
    Ok(sites)
}

fn mask(cook: &mut Cook) -> Result<Option<Mask>> {
    // This records that the result depends on the file, which `map::mask` leaves to its caller.
    cook.file("mask");
    let pattern: PatternKind = cook.params.choice("pattern");
    if SCATTERED.contains(&pattern.name())
        && let Some(Given::Here(mask)) = map::mask(cook, "mask")?
    {
        return Ok(Some(mask));
    }
    Ok(None)
}
