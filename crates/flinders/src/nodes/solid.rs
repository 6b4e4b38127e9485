//! What Shatter, Slice, Fuse and Hollow share: the parameters that say how a mesh becomes a solid, and how its inside
//! looks.

use std::collections::BTreeSet;
use std::sync::Arc;

use flinders_geom::measure::Measures;
use flinders_geom::solid::DOWELS;
use flinders_geom::solid::{InsideLook, Open};
use flinders_geom::solidify::{Method, Solidify};
use flinders_graph::{Cook, Data, Param, Pick, Type};
use flinders_job::text::counted;
use flinders_job::{Result, bail};
use flinders_mesh::{Material, Mesh, Slot, names};
use flinders_value::{Choice, Color, Unit};
use glam::DVec3;

use super::material;
use crate::substance::Substance;

/// A length that may be given as a share of the mesh's size.
pub(super) const fn length_param(
    key: &'static str,
    label: &'static str,
    default: &'static str,
    help: &'static str,
) -> Param {
    Param::new(key, label, Type::Number(Unit::Length), default, help)
        .at_least(0.0)
        .or_share_of("the mesh's size")
}

pub(super) const FUSE: Param = Param::new(
    "fuse",
    "Fuse",
    Type::Switch,
    "false",
    "First join the shells into one solid, and fill what is open, as a house without a floor is",
)
.heading("Solid");

pub(super) const HOLLOW: Param =
    length_param("hollow", "Hollow", "0m", "Leave only walls this thick. It implies fuse").shown_in("cm");

pub(super) const OPEN: Param = Param::new(
    "open",
    "Open shells",
    Type::Choice(Open::OPTIONS),
    "auto",
    "What an open shell becomes. auto caps it if its holes are small, and else thickens it",
)
.shown_when("fuse", &["false"]);

pub(super) const THICKNESS: Param = Param::new(
    "thickness",
    "Thickness",
    Type::Number(Unit::Length),
    "2%",
    "What an open piece is given, if capping its holes would not make a solid",
)
.at_least(0.0)
.or_share_of("the piece's size");

pub(super) const DENSITY: Param = Param::new(
    "density",
    "Density",
    Type::Number(Unit::Density),
    "",
    "For the masses in exports and in the table. Without it, exports take 1000kg/m3",
)
.at_least(1e-6);

pub(super) const INSIDE_ID: Param = Param::new(
    "inside_id",
    "Inside material",
    Type::Whole,
    "0",
    "The material of the cut faces: a name, an ID from 1, or 0 for that of a face beside them",
)
.at_least(0.0)
.or_name();

pub(super) const INSIDE_COLOR: Param = Param::new(
    "inside_color",
    "Inside colour",
    Type::Text,
    "",
    "A colour for the cut faces, such as #c8b8a0",
)
.picks(Pick::Colors)
.checked_by(|text| if text.is_empty() { Ok(()) } else { Color::parse(text).map(drop) });

pub(super) const INSIDE_TEXTURE: Param =
    Param::new("inside_texture", "Inside texture", Type::Path, "", "An image for the cut faces")
        .picks(Pick::Images);

pub(super) const INSIDE_UV_SCALE: Param = length_param(
    "inside_uv_scale",
    "Inside UV scale",
    "auto",
    "The length of a texture's side on the cut faces. auto is as on the outside",
)
.or_words(&["auto"]);

/// The mesh that is wired to `key`, without its rig. [`pieces_result`] binds the solids to that anew.
pub(super) fn mesh_at_rest(cook: &Cook, key: &str) -> Mesh {
    let mut mesh = cook.mesh(key);
    mesh.take_rig();
    mesh
}

/// Fails if `key` is a number, and 0.
pub(super) fn require_positive(cook: &Cook, key: &str) -> Result<()> {
    let is_number = cook.params.text(key).is_empty();
    if is_number && cook.params.amount(key).of(1.0) == 0.0 {
        bail!("`{key}` must be more than 0");
    }
    Ok(())
}

/// Reads [`FUSE`], [`HOLLOW`] and [`OPEN`]. `needs_fuse` is for another parameter that implies it.
pub(super) fn method(cook: &Cook, mesh: &Mesh, needs_fuse: bool) -> Method {
    let params = cook.params;
    let wall = params.amount("hollow").of(mesh.bounds().size());
    let open = params.choice("open");
    if wall == 0.0 && !params.switch("fuse") && !needs_fuse {
        return Method::EachShell(open);
    }
    if open != Open::Auto && params.has_effect("open") {
        cook.context.note("no_effect", "`open` has no effect on a model that is fused");
    }
    if wall > 0.0 { Method::Hollow(wall) } else { Method::Fuse }
}

/// Reads `apply_to` and [`THICKNESS`], for the mesh that is wired to `input`.
pub(super) fn solidify(cook: &Cook, mesh: &Mesh, method: Method, inside: InsideLook) -> Result<Solidify> {
    require_positive(cook, "thickness")?;
    Ok(Solidify {
        key: Some(cook.key_of("input")),
        faces: mesh.select_or_parts(cook.params.names("apply_to"))?,
        method,
        thickness: cook.params.amount("thickness"),
        coarseness: 1.0,
        inside,
    })
}

/// Reads the four parameters of the inside.
pub(super) fn inside_look(cook: &mut Cook, mesh: &Mesh) -> Result<InsideLook> {
    require_positive(cook, "inside_uv_scale")?;
    let size = mesh.bounds().size();
    let given_size = cook.params.amount("inside_uv_scale").of(size);
    let material = inside_material(cook, mesh)?;
    let uv_size = if given_size > 0.0 {
        Some(given_size)
    } else if mesh.attribute(&names::uv(0)).is_none() {
        // There are no UVs on the outside to match, so a texture repeats about four times across the mesh.
        Some(size / 4.0)
    } else {
        None
    };
    Ok(InsideLook { material, uv_size, ..InsideLook::default() })
}

/// The material of the cut faces, if they have one of their own.
fn inside_material(cook: &mut Cook, mesh: &Mesh) -> Result<Option<Arc<Material>>> {
    // The parameter is either a name or an ID. IDs count from 1, and 0 is none.
    let given_name = cook.params.text("inside_id");
    let id = cook.params.whole("inside_id");
    let by_name =
        mesh.materials.iter().position(|material| !given_name.is_empty() && material.name == given_name);
    let existing = by_name.or(id.checked_sub(1)).and_then(|index| mesh.materials.get(index));
    let name = if id > 0 { format!("material_{id}") } else { given_name.to_owned() };
    let names_new_material = existing.is_none() && !name.is_empty();

    let texture = material::map(cook, "inside_texture")?;
    let color = cook.params.text("inside_color");
    if texture.is_some() || !color.is_empty() {
        // Outer faces may use the existing material, so the changes go on a copy.
        let base = existing.map_or_else(|| Material::plain(""), |material| Material::clone(material));
        return Ok(Some(Arc::new(Material {
            name: if names_new_material { name } else { "inside".to_owned() },
            color: if color.is_empty() { [1.0; 3] } else { Color::parse(color)?.linear() },
            maps: texture.into_iter().map(|texture| (Slot::Color, texture)).collect(),
            native: None,
            ..base
        })));
    }
    if names_new_material {
        let text = format!("the inside material doesn't exist yet; made a plain one, `{name}`");
        cook.context.note("new_material", text);
        return Ok(Some(Arc::new(Material::plain(name))));
    }
    Ok(existing.cloned())
}

/// [`inside_look`], with the materials of `substance` where the parameters give none. `uv_size` is the length of its
/// textures.
pub(super) fn substance_look(
    cook: &mut Cook,
    mesh: &Mesh,
    substance: &Substance,
    uv_size: f64,
    grain: DVec3,
) -> Result<InsideLook> {
    let params = cook.params;
    let given = inside_look(cook, mesh)?;
    if params.is_given("inside_id") || params.is_given("inside_texture") {
        return Ok(InsideLook { outside: substance.outside_look(mesh, uv_size, &cook.context)?, ..given });
    }
    let color =
        if params.is_given("inside_color") { Some(Color::parse(params.text("inside_color"))?) } else { None };
    let mut look = substance.look(mesh, color, uv_size, grain, &cook.context)?;
    if params.optional_number("inside_uv_scale").is_some() {
        look.uv_size = given.uv_size;
    }
    Ok(look)
}

/// `mesh` as the node's result, with the facts about its pieces.
pub(super) fn pieces_result(cook: &mut Cook, mut mesh: Mesh) -> Result<Data> {
    if let Some(rig) = cook.mesh("input").rig {
        mesh.set_nearest_rig(rig);
    }
    let last_piece = mesh.labels(names::PIECE).and_then(|labels| labels.iter().max());
    let piece_count = last_piece.map_or(0, |&last| last as usize + 1);
    let volume = Measures::try_of(&mesh, &cook.context)?.volume;
    let mut status = counted(piece_count, "piece");
    if let (Ok(pins), Some(labels)) = (mesh.select(&[DOWELS.to_owned()]), mesh.labels(names::PIECE))
        && !pins.is_clear()
    {
        let pin_numbers: BTreeSet<i32> = pins.ones().map(|face| labels[face]).collect();
        status += &format!(", with {} among them", counted(pin_numbers.len(), "pin"));
    }
    cook.fact("status", status);
    cook.fact("pieces", piece_count);
    cook.fact("faces", mesh.face_count());
    cook.fact("volume", volume);
    Ok(Data::Mesh(mesh))
}
