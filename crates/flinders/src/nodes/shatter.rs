//! The Shatter node: its parameters, and how they become the settings of [`shatter`].

use std::sync::Arc;

use flinders_geom::mask::Mask;
use flinders_geom::measure::Measures;
use flinders_geom::shatter::{Impact, Level, Pattern, Roughness, Settings, shatter};
use flinders_graph::{Cook, Data, Kind, Param, Pick, Type, Work};
use flinders_job::text::counted;
use flinders_job::{Result, bail};
use flinders_mesh::{Bounds, Material, Meaning, Mesh, Slot, names};
use flinders_sim::Given;
use flinders_value::{Choice, Random, Unit, choice};
use glam::DVec3;

use super::{APPLY_TO, INPUT, MESH, material};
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

/// A length that may be given as a share of the mesh's size.
const fn length_param(
    key: &'static str,
    label: &'static str,
    default: &'static str,
    help: &'static str,
) -> Param {
    Param::new(key, label, Type::Number(Unit::Length), default, help)
        .at_least(0.0)
        .or_share_of("the mesh's size")
}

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
        Param::new(
            "inside_id",
            "Inside material",
            Type::Whole,
            "0",
            "The material of the cut faces: a name, an ID from 1, or 0 for that of a face beside them",
        )
        .at_least(0.0)
        .or_name(),
        Param::new("inside_texture", "Inside texture", Type::Path, "", "An image for the cut faces")
            .picks(Pick::Images),
        length_param(
            "inside_uv_scale",
            "Inside UV scale",
            "auto",
            "The length of a texture's side on the cut faces. auto is as on the outside",
        )
        .or_words(&["auto"]),
        Param::new(
            "thickness",
            "Thickness",
            Type::Number(Unit::Length),
            "2%",
            "What an open piece is given, if capping its holes would not make a solid",
        )
        .at_least(0.0)
        .or_share_of("the piece's size")
        .heading("Open pieces"),
    ],
    outputs: MESH,
    work: Work::Node(cook),
};

fn cook(cook: &mut Cook) -> Result<Data> {
    let mut mesh = cook.mesh("input");
    let settings = settings(cook, &mut mesh)?;
    let mesh = shatter(&mesh, &settings, &cook.context)?;

    let last_piece = mesh.labels(names::PIECE).and_then(|labels| labels.iter().max());
    let piece_count = last_piece.map_or(0, |&last| last as usize + 1);
    cook.fact("status", counted(piece_count, "piece"));
    cook.fact("pieces", piece_count);
    cook.fact("faces", mesh.face_count());
    let volume = Measures::try_of(&mesh, &cook.context)?.volume;
    cook.fact("volume", volume);
    Ok(Data::Mesh(mesh))
}

/// Reads the parameters. It adds the material of the cut faces to `mesh`, if that is new.
fn settings(cook: &mut Cook, mesh: &mut Mesh) -> Result<Settings> {
    let params = cook.params;
    for key in ["roughness_scale", "thickness", "inside_uv_scale"] {
        let is_number = params.text(key).is_empty();
        if is_number && params.amount(key).of(1.0) == 0.0 {
            bail!("`{key}` must be more than 0");
        }
    }
    let bounds = mesh.bounds();
    let length = |key: &str| params.amount(key).of(bounds.size());
    let random = Random::new(params.whole("seed") as u64);

    let pattern = pattern(cook, mesh, &bounds)?;
    let count = if let Pattern::Points(sites) = &pattern { sites.len() } else { params.whole("count") };
    let level = Level { share: params.number("level_share"), count: params.whole("level_count") };
    let roughness = Roughness { depth: length("roughness"), scale: length("roughness_scale"), random };
    let inside_uv_size = if length("inside_uv_scale") > 0.0 {
        Some(length("inside_uv_scale"))
    } else if mesh.attribute(&names::uv(0)).is_none() {
        // There are no UVs on the outside to match, so a texture repeats about four times across the mesh.
        Some(bounds.size() / 4.0)
    } else {
        None
    };
    Ok(Settings {
        pattern,
        count,
        random,
        mask: mask(cook)?,
        faces: mesh.select(params.names("apply_to"))?,
        levels: vec![level; params.whole("levels") - 1],
        thickness: params.amount("thickness"),
        gap: length("gap"),
        roughness: (roughness.depth > 0.0).then_some(roughness),
        inside_material: inside_material(cook, mesh)?,
        inside_uv_size,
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

/// The index of the material of the cut faces, if they have one of their own. A new one is added to `mesh`.
fn inside_material(cook: &mut Cook, mesh: &mut Mesh) -> Result<Option<i32>> {
    // The parameter is either a name or an ID. IDs count from 1, and 0 is none.
    let given_name = cook.params.text("inside_id");
    let id = cook.params.whole("inside_id");
    let by_name =
        mesh.materials.iter().position(|material| !given_name.is_empty() && material.name == given_name);
    let existing = by_name.or(id.checked_sub(1)).filter(|&index| index < mesh.materials.len());
    let name = if id > 0 { format!("material_{id}") } else { given_name.to_owned() };
    let names_new_material = existing.is_none() && !name.is_empty();

    if let Some(texture) = material::map(cook, "inside_texture")? {
        // Outer faces may use the existing material, so the texture goes on a copy.
        let base = match existing {
            Some(index) => Material::clone(&mesh.materials[index]),
            None => Material::plain(""),
        };
        let textured = Material {
            name: if names_new_material { name } else { "inside".to_owned() },
            color: [1.0; 3],
            maps: vec![(Slot::Color, texture)],
            native: None,
            ..base
        };
        mesh.ensure_table(&names::uv(0), Meaning::Uv, 2);
        return Ok(Some(mesh.add_material(Arc::new(textured))));
    }
    if names_new_material {
        let text = format!("the inside material doesn't exist yet; made a plain one, `{name}`");
        cook.context.note("new_material", text);
        return Ok(Some(mesh.add_material(Arc::new(Material::plain(name)))));
    }
    Ok(existing.map(|index| index as i32))
}
