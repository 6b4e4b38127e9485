//! Shatter.

use std::sync::Arc;

use flinders_geom::measure::Measures;
use flinders_geom::shatter::{Pattern, Roughness, Settings, shatter};
use flinders_graph::{Cook, Data, Kind, Param, Pick, Type, Work};
use flinders_job::text::counted;
use flinders_job::{Result, bail};
use flinders_mesh::{Bounds, Material, Meaning, Mesh, Slot, names};
use flinders_sim::Given;
use flinders_value::{Random, Unit};
use glam::DVec3;

use super::{APPLY_TO, INPUT, MESH, material};
use crate::rules::map;

const PATTERN: Type = Type::Choice(&[
    ("uniform", "Uniform"),
    ("impact", "Impact"),
    ("glass", "Glass"),
    ("wood", "Wood"),
    ("bricks", "Bricks"),
    ("points", "Points"),
]);
const SCATTERED: &[&str] = &["uniform", "impact", "wood"];

const fn length(key: &'static str, label: &'static str, default: &'static str, help: &'static str) -> Param {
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
        Param::new("pattern", "Pattern", PATTERN, "uniform", "How the cells lie").heading("Cells"),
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
        length("radius", "Radius", "25%", "Over what distance the small pieces thin out")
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
        length("roughness", "Roughness", "0%", "How far noise moves the cut faces").heading("Cut faces"),
        length("roughness_scale", "Roughness scale", "8%", "The size of the largest bumps"),
        length("gap", "Gap", "0m", "The space between neighbours").shown_in("mm"),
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
        length(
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

fn pattern(cook: &mut Cook, mesh: &Mesh, bounds: &Bounds) -> Result<Pattern> {
    let params = cook.params;
    let at = if params.text("at") == "middle" { bounds.centre() } else { params.vector("at") };
    Ok(match params.text("pattern") {
        "impact" => Pattern::Impact(at, params.amount("radius").of(bounds.size())),
        "glass" => Pattern::Glass(at),
        "wood" => match (params.text("grain"), params.vector("grain").try_normalize()) {
            ("longest", _) => {
                Pattern::Wood(DVec3::AXES[bounds.extent().max_position()], params.number("stretch"))
            }
            (_, Some(grain)) => Pattern::Wood(grain, params.number("stretch")),
            _ => bail!("`grain` has no direction"),
        },
        "bricks" => Pattern::Bricks,
        "points" => {
            if let Some(name) = params.names("points").first() {
                bail!("`{name}` is not a point such as 0,1,0");
            }
            let (listed, inward) = (
                cook.file("sites").map(flinders_io::read_sites).transpose()?,
                mesh.space.unwrap_or_default().inward(),
            );
            let sites: Vec<DVec3> = listed
                .into_iter()
                .flatten()
                .map(|site| inward.transform_point3(site))
                .chain(params.vectors("points"))
                .collect();
            if sites.is_empty() {
                bail!("the pattern `points` needs `points` or a file of `sites`");
            }
            Pattern::Points(sites)
        }
        _ => Pattern::Uniform,
    })
}

/// Adds the material of the cut faces to `mesh` if it is new, and returns its index.
fn inside_material(cook: &mut Cook, mesh: &mut Mesh) -> Result<Option<i32>> {
    let (name, id) = (cook.params.text("inside_id"), cook.params.whole("inside_id"));
    let known = mesh
        .materials
        .iter()
        .position(|material| !name.is_empty() && material.name == name)
        .or(id.checked_sub(1))
        .filter(|&at| at < mesh.materials.len());
    let name = if id > 0 { format!("material_{id}") } else { name.to_owned() };
    let Some(texture) = material::map(cook, "inside_texture")? else {
        if known.is_none() && !name.is_empty() {
            cook.context.note(
                "new_material",
                format!("the inside material doesn't exist yet; made a plain one, `{name}`"),
            );
            return Ok(Some(mesh.add_material(Arc::new(Material::plain(name)))));
        }
        return Ok(known.map(|at| at as i32));
    };
    let name = if name.is_empty() || known.is_some() { "inside".to_owned() } else { name };
    let like = known.map_or_else(|| Material::plain(""), |at| (*mesh.materials[at]).clone());
    mesh.ensure_table(&names::uv(0), Meaning::Uv, 2);
    Ok(Some(mesh.add_material(Arc::new(Material {
        name,
        color: [1.0; 3],
        maps: vec![(Slot::Color, texture)],
        native: None,
        ..like
    }))))
}

fn cook(cook: &mut Cook) -> Result<Data> {
    let (params, mut mesh) = (cook.params, cook.mesh("input"));
    let (bounds, had_uvs) = (mesh.bounds(), mesh.attribute(&names::uv(0)).is_some());
    let (length, random) =
        (|key: &str| params.amount(key).of(bounds.size()), Random::new(params.whole("seed") as u64));
    for key in ["roughness_scale", "thickness", "inside_uv_scale"] {
        if params.text(key).is_empty() && params.amount(key).of(1.0) == 0.0 {
            bail!("`{key}` must be more than 0");
        }
    }
    let (pattern, is_masked) = (pattern(cook, &mesh, &bounds)?, SCATTERED.contains(&params.text("pattern")));
    // `map::mask` serves the rules too, whose files are stamped for them.
    cook.file("mask");
    let mask = if is_masked { map::mask(cook, "mask")? } else { None };

    let settings = Settings {
        count: if let Pattern::Points(sites) = &pattern { sites.len() } else { params.whole("count") },
        pattern,
        random,
        mask: mask.and_then(|mask| if let Given::Here(mask) = mask { Some(mask) } else { None }),
        faces: mesh.select(params.names("apply_to"))?,
        levels: vec![(params.number("level_share"), params.whole("level_count")); params.whole("levels") - 1],
        thickness: params.amount("thickness"),
        gap: length("gap"),
        roughness: Some(Roughness { depth: length("roughness"), scale: length("roughness_scale"), random })
            .filter(|rough| rough.depth > 0.0),
        inside_material: inside_material(cook, &mut mesh)?,
        inside_uv_size: Some(length("inside_uv_scale"))
            .filter(|size| *size > 0.0)
            .or((!had_uvs).then_some(bounds.size() / 4.0)),
    };
    let mesh = shatter(&mesh, &settings, &cook.context)?;
    let pieces =
        mesh.labels(names::PIECE).and_then(|labels| labels.iter().max()).map_or(0, |last| *last as usize + 1);
    cook.fact("status", counted(pieces, "piece"));
    cook.fact("pieces", pieces);
    cook.fact("faces", mesh.face_count());
    cook.fact("volume", Measures::of(&mesh).volume);
    Ok(Data::Mesh(mesh))
}
