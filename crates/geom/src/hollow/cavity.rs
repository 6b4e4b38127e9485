//! Adds its cavities to each solid.

use flinders_job::text::counted;
use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_mesh::{CutStyle, FaceSet, Role};
use glam::DVec3;
use rayon::prelude::*;

use super::contour::contour;
use super::grid::{Grid, Lattice};
use crate::Rays;
use crate::decimate::{Triangles, decimate};
use crate::fuse::Arrangement;
use crate::solid::assemble::{BodyLump, assemble};
use crate::solid::bodies::Bodies;
use crate::solid::cycle::Solid;
use crate::solid::inside::{INNER, selection};
use crate::solid::lumps::{Lump, split_into_lumps};
use crate::solid::manifold::make_manifold;
use crate::solid::slivers::remove_slivers;
use crate::solid::triangle::{Origin, Triangle};

/// The `bodies`, which do not overlap, with walls of the thickness `wall`. The new faces are the selection [`INNER`],
/// and `uv_size` is the length of a texture's side on them. A `coarseness` over 1 gives them fewer triangles, up to a limit.
pub(crate) fn hollow(
    bodies: &Bodies,
    wall: f64,
    coarseness: f64,
    uv_size: Option<f64>,
    context: &Context,
) -> Result<Bodies> {
    context.report("Hollowing", 0, 0);
    let solid_of = |body: usize| Solid::of_triangles(bodies, bodies.members.get(body), context);
    let solids: Vec<Solid> = (0..bodies.members.len()).map(solid_of).collect::<Result<_>>()?;
    check_size(&solids, wall, context)?;
    let hollow_one = |(body, solid): (usize, &Solid)| {
        Ok(BodyLump { lump: hollowed(solid, wall, coarseness, context)?, body })
    };
    let lumps: Vec<BodyLump> = solids.par_iter().enumerate().map(hollow_one).collect::<Result<_>>()?;

    let mut assembled = assemble(bodies, &lumps, CutStyle { uv_size, ..CutStyle::default() }, context)?;
    let mut inner: FaceSet = selection(&assembled.mesh, INNER);
    let earlier_count = inner.count_ones(..);
    inner.extend((0..assembled.roles.len()).filter(|&face| assembled.roles[face] == Role::Cut));
    if inner.count_ones(..) == earlier_count {
        let text = format!(
            "nothing is thicker than two walls, so {} full",
            match lumps.len() {
                1 => "the solid stays".to_owned(),
                count => format!("all {} stay", counted(count, "solid")),
            }
        );
        context.note("not_hollowed", text);
    }
    assembled.mesh.selections.set(INNER, inner);
    Bodies::new(assembled.mesh, &assembled.lump_of_face, context)
}

/// The lattice must be finer than the wall, or the cavity could break through it.
fn spacing(solid: &Solid, wall: f64) -> f64 {
    (0.9 * wall).min(solid.bounds().size() / 40.0)
}

fn can_be_hollow(solid: &Solid, wall: f64) -> bool {
    solid.bounds().extent().min_element() > 2.0 * wall
}

/// Refuses a wall that is so thin that its lattice would pass the limit on faces.
fn check_size(solids: &[Solid], wall: f64, context: &Context) -> Result<()> {
    /// A square of the lattice gives up to 3.5 triangles, and each takes the memory of about ten faces of a mesh.
    const FACES_PER_SQUARE: f64 = 30.0;
    let mut squares = 0.0;
    for solid in solids.iter().filter(|solid| can_be_hollow(solid, wall)) {
        let corners = |points: &[u32]| [0, 1, 2].map(|k| solid.points[points[k] as usize]);
        let area: f64 = solid.polygons().map(|(points, _)| double_area(corners(points)).length() / 2.0).sum();
        let spacing = spacing(solid, wall);
        let [width, height] = Lattice::around(&solid.bounds(), spacing).counts;
        squares += (area / (spacing * spacing)).max(width as f64 * height as f64 / 10.0);
    }
    let faces = (FACES_PER_SQUARE * squares) as usize;
    context.limits.check_faces(faces).map_err(|error| error.about("`hollow` is too thin for this model"))
}

fn hollowed(solid: &Solid, wall: f64, coarseness: f64, context: &Context) -> Result<Lump> {
    let (outer, _) = solid.corners.as_chunks::<3>();
    let sources = solid.polygons.iter().map(|polygon| Origin::outer(polygon.source));
    let mut lump = Lump {
        points: solid.points.clone(),
        triangles: outer.iter().zip(sources).map(|(&points, origin)| Triangle { points, origin }).collect(),
        is_reversed: false,
        planes: Vec::new(),
        volume: solid.volume(),
    };
    if !can_be_hollow(solid, wall) {
        return Ok(lump);
    }
    for cavity in cavities(solid, &Rays::new(&solid.points[..], outer), wall, coarseness, context)? {
        let first_point = lump.points.len() as u32;
        for triangle in &cavity.triangles {
            let [a, b, c] = triangle.points.map(|point| first_point + point);
            let origin = Origin::cap(box_side(double_area(cavity.corners(triangle))));
            lump.triangles.push(Triangle { points: [a, c, b], origin });
        }
        lump.points.extend(cavity.points);
        lump.volume -= cavity.volume;
    }
    lump.triangles.sort_by_key(|triangle| triangle.origin);
    Ok(lump)
}

/// Which side of a box faces most as `normal` does. The faces of one side share one projection of their UVs.
fn box_side(normal: DVec3) -> usize {
    let axis = normal.abs().max_position();
    2 * axis + usize::from(normal[axis] > 0.0)
}

/// The cavities, each as a solid that faces outward.
fn cavities(
    solid: &Solid,
    surface: &Rays,
    wall: f64,
    coarseness: f64,
    context: &Context,
) -> Result<Vec<Lump>> {
    /// With this, no point of a cavity strays by more than two thirds of the wall.
    const COARSEST: f64 = 2.9;
    let spacing = spacing(solid, wall);
    let grid = Grid::new(Lattice::around(&solid.bounds(), spacing), surface, wall, context)?;
    let Triangles { points, triangles } = decimate(
        contour(&grid, surface, wall, context)?,
        0.25 * spacing * coarseness.clamp(1.0, COARSEST),
        0,
        context,
    )?;

    // Where a cavity narrows to nothing, its sides may pass through each other.
    let arrangement = Arrangement::new(&points, &triangles, &vec![0; triangles.len()], context)?;
    let mut triangles = arrangement.surface(|windings| windings.iter().any(|winding| winding.turns > 0));
    let tolerance = 1e-3 * spacing;
    remove_slivers(&mut triangles, Vec::new(), &arrangement.points, tolerance, context)?;
    let mut lumps =
        split_into_lumps(&make_manifold(&triangles, &arrangement.points, context)?, tolerance, context)?;
    // The lattice can't tell a bubble of a cell or two from none.
    lumps.retain(|lump| lump.volume > 2.0 * spacing.powi(3));
    Ok(lumps)
}
