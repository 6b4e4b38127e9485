//! The Slice node: its parameters, and how they become the settings of [`slice`].

use flinders_geom::slice::{Cuts, Dowels, Plane, Settings, slice};
use flinders_graph::{Cook, Data, Kind, Param, Params, Type, Work};
use flinders_job::{Result, bail};
use flinders_mesh::Mesh;
use flinders_value::Unit;
use glam::DVec3;

use super::solid::{self, length_param};
use super::{APPLY_TO, INPUT, MESH};

pub(crate) static KIND: Kind = Kind {
    name: "slice",
    label: "Slice",
    help: "Cuts a solid by planes, by a grid, or to fit into a box, and can join the pieces by dowels",
    params: &[
        INPUT,
        APPLY_TO,
        Param::new(
            "grid",
            "Grid",
            Type::Vector(Unit::Plain),
            "",
            "Into how many it is cut along x, y and z. Without this, fit or planes, it is halved",
        )
        .at_least(1.0)
        .heading("Cuts"),
        Param::new(
            "fit",
            "Fit",
            Type::Vector(Unit::Length),
            "",
            "Cut it until each piece fits into a box of this width, height and depth, such as a printer's",
        )
        .at_least(0.0)
        .shown_in("mm"),
        Param::new("planes", "Planes", Type::Points, "", "For each plane, a point on it and then its normal"),
        length_param(
            "dowels",
            "Dowels",
            "0m",
            "Drill holes of this diameter into each cut, and add pins for them",
        )
        .shown_in("mm")
        .heading("Dowels"),
        Param::new(
            "dowel_clearance",
            "Clearance",
            Type::Number(Unit::Length),
            "0.2mm",
            "How much thinner the pins are",
        )
        .at_least(0.0)
        .shown_in("mm"),
        solid::INSIDE_ID.heading("Cut faces"),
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
    let mesh = solid::mesh_at_rest(cook, "input");
    let inside = solid::inside_look(cook, &mesh)?;
    let settings = Settings {
        cuts: cuts(cook.params, &mesh)?,
        dowels: dowels(cook.params, &mesh)?,
        solid: solid::solidify(cook, &mesh, solid::method(cook, &mesh, false), inside)?,
    };
    let mut pieces = slice(&mesh, &settings, &cook.context)?;
    if let Some(density) = cook.params.optional_number("density") {
        flinders_geom::shatter::set_density(&mut pieces, density);
    }
    solid::pieces_result(cook, pieces)
}

fn cuts(params: &Params, mesh: &Mesh) -> Result<Cuts> {
    let planes = planes(params)?;
    let [grid, fit] = ["grid", "fit"].map(|key| params.optional_number(key).map(|_| params.vector(key)));
    match (grid, fit, planes.is_empty()) {
        (None, None, true) => {
            let longest = mesh.bounds().extent().max_position();
            Ok(Cuts::Grid((DVec3::ONE + DVec3::AXES[longest]).as_usizevec3()))
        }
        (Some(grid), None, true) if grid == grid.round() => Ok(Cuts::Grid(grid.as_usizevec3())),
        (Some(_), None, true) => bail!("`grid` takes whole numbers, such as 2,1,3"),
        (None, Some(fit), true) if fit.min_element() > 0.0 => Ok(Cuts::Fit(fit)),
        (None, Some(_), true) => bail!("each side of `fit` must be more than 0"),
        (None, None, false) => Ok(Cuts::Planes(planes)),
        _ => bail!("give only one of `grid`, `fit` and `planes`"),
    }
}

fn planes(params: &Params) -> Result<Vec<Plane>> {
    const FORM: &str = "a plane is a point and then a normal, such as 0,1,0,0,1,0";
    if let Some(name) = params.names("planes").first() {
        bail!("`{name}` is not a plane: {FORM}");
    }
    let vectors: Vec<DVec3> = params.vectors("planes").collect();
    let (pairs, []) = vectors.as_chunks() else { bail!("the last of `planes` has no normal: {FORM}") };
    let mut planes = Vec::new();
    for (&[point, normal], number) in pairs.iter().zip(1..) {
        let Some(normal) = normal.try_normalize() else {
            bail!("the normal of plane {number} has no direction")
        };
        planes.push(Plane { point, normal });
    }
    Ok(planes)
}

fn dowels(params: &Params, mesh: &Mesh) -> Result<Option<Dowels>> {
    /// A smaller share of the model's size would be lost in the rounding of a file.
    const LEAST_SHARE: f64 = 1e-4;
    let size = mesh.bounds().size();
    let diameter = params.amount("dowels").of(size);
    let clearance = params.number("dowel_clearance");
    if diameter == 0.0 {
        return Ok(None);
    }
    if clearance >= diameter {
        bail!("`dowel_clearance` must be less than the diameter of the `dowels`");
    }
    if diameter - clearance < LEAST_SHARE * size {
        bail!(
            "the `dowels` are too thin for a model of {size:.0} m; if its numbers are not metres, say so: --unit mm"
        );
    }
    Ok(Some(Dowels { diameter, clearance }))
}
