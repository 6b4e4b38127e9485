//! One level of a shatter along walls: lays out a pattern, makes it jagged, and carves each body along it.

use flinders_job::{Context, Result, guarded};
use flinders_mesh::math::double_area;
use flinders_mesh::{Bounds, CutStyle, tabulate};
use flinders_value::{Amount, Random};
use glam::{DMat3, DVec3};
use rayon::prelude::*;

use super::cells::shrunk_along;
use super::cutter::{CutLevel, Cutter};
use super::partitions::masonry::masonry;
use super::partitions::partition::{Partition, PatternSpace, Subject};
use super::partitions::rubble::rubble;
use super::partitions::window::window;
use super::pattern::density;
use super::sampler::SurfaceSampler;
use super::settings::{Level, Pattern, Settings};
use crate::Rays;
use crate::solid::bodies::{Bodies, TriangleId};
use crate::solid::cycle::Solid;
use crate::solid::inside::{CHIPS, selection};
use crate::walls::carve::{Carved, carve};
use crate::walls::complex::{Label, Walls};
use crate::walls::pieces::{Budget, gather_pieces};
use crate::walls::refine::refine;
use crate::walls::relief::Relief;
use crate::walls::untangle::warp_untangled;
use crate::walls::warp::Warp;

/// Cuts all the bodies along one pattern of about `count` pieces.
pub(super) fn carve_first_level(cutter: &Cutter, bodies: &Bodies, count: usize) -> Result<CutLevel> {
    let Cutter { settings, context, .. } = *cutter;
    context.limits.check_faces(count.saturating_mul(settings.detail.min(50) + 50))?;
    let Partition { walls, first_chip, brickwork } = lay_walls(
        bodies,
        &bodies.members.items,
        &settings.pattern,
        count,
        settings.random,
        settings,
        context,
    )?;
    let wall_rays = Rays::new(&walls.points[..], walls.triangle_points());
    let carve_body = |body: usize| {
        carve(&Solid::of_triangles(bodies, bodies.members.get(body), context)?, &walls, &wall_rays, context)
    };
    let most_pieces = if settings.exact_count || settings.limits_count { count } else { usize::MAX };
    Ok(CutLevel { brickwork, ..finish(cutter, bodies, carve_body, most_pieces, first_chip)? })
}

/// Cuts some of the `pieces` again, each along a pattern of its own.
pub(super) fn carve_further_level(
    cutter: &Cutter,
    pieces: &Bodies,
    level: &Level,
    random: Random,
) -> Result<CutLevel> {
    let Cutter { settings, context, .. } = *cutter;
    let plain = Settings { chips: 0.0, size_spread: 0.0, focus: None, mask: None, ..settings.clone() };
    let pattern = match settings.pattern {
        Pattern::Splinters { .. } | Pattern::Wood { .. } => &settings.pattern,
        Pattern::Uniform | Pattern::Impact(_) | Pattern::Glass { .. } | Pattern::Bricks => &Pattern::Uniform,
        Pattern::Points(_) | Pattern::Window { .. } | Pattern::Masonry(_) => &Pattern::Uniform,
    };
    // Notes can't be raised from several threads.
    let quiet = context.with_own_notes();
    let carve_piece = |piece: usize| {
        let random = random.with(piece as u64);
        let triangles = pieces.members.get(piece);
        let mut walls = Walls::default();
        if random.unit() < level.share {
            walls = lay_walls(pieces, triangles, pattern, level.count, random, &plain, &quiet)?.walls;
        }
        let wall_rays = Rays::new(&walls.points[..], walls.triangle_points());
        carve(&Solid::of_triangles(pieces, triangles, context)?, &walls, &wall_rays, context)
    };
    finish(
        cutter,
        pieces,
        carve_piece,
        if settings.exact_count { settings.count } else { usize::MAX },
        Label::GAP,
    )
}

fn finish(
    cutter: &Cutter,
    bodies: &Bodies,
    carve_body: impl Fn(usize) -> Result<Carved> + Sync + Send,
    most_pieces: usize,
    first_chip: Label,
) -> Result<CutLevel> {
    /// Smaller pieces than this share of the mean are specks that a wall has happened to shave off.
    const SPECK: f64 = 2e-4;
    let Cutter { settings, context, .. } = *cutter;
    let carve_all = || (0..bodies.members.len()).into_par_iter().map(carve_body).collect::<Result<Vec<_>>>();
    let carved = guarded("the triangulation", carve_all)??;
    let is_window = matches!(settings.pattern, Pattern::Window { .. });
    let speck = if is_window { 0.0 } else { SPECK * cutter.whole_volume / settings.count as f64 };
    let budget = Budget { most_pieces, least_volume: cutter.least_volume.max(speck) };
    let pieces = gather_pieces(&carved, budget, |label| label >= first_chip, context)?;
    drop(carved);

    let is_chip: Vec<bool> = pieces.iter().map(|piece| piece.label >= first_chip).collect();
    let lumps: Vec<_> = pieces.into_iter().map(|piece| piece.lump).collect();
    cutter.report_vanished(bodies, &lumps)?;
    let is_smooth = settings.jagged != Amount::default() || settings.roughness.is_some();
    let mut cut = cutter.assemble(bodies, &lumps, CutStyle { is_smooth, ..settings.solid.inside.style() })?;
    if settings.chips > 0.0 {
        let mut chips = selection(&cut.mesh, CHIPS);
        chips.extend((0..cut.piece_of_face.len()).filter(|&face| is_chip[cut.piece_of_face[face] as usize]));
        cut.mesh.selections.set(CHIPS, chips);
    }
    Ok(cut)
}

/// The map from the model to the space in which the cells of `pattern` are about round.
fn shrink_of(pattern: &Pattern) -> DMat3 {
    /// It makes the Voronoi cells of bricks all but flat on top.
    const COURSE_FLATNESS: f64 = 0.2;
    match *pattern {
        Pattern::Wood { grain, stretch } => shrunk_along(grain, stretch),
        Pattern::Splinters { grain, stretch } => shrunk_along(grain.unwrap_or(DVec3::Y), stretch),
        Pattern::Bricks => shrunk_along(DVec3::Y, COURSE_FLATNESS),
        Pattern::Uniform | Pattern::Impact(_) | Pattern::Glass { .. } | Pattern::Points(_) => DMat3::IDENTITY,
        Pattern::Window { .. } | Pattern::Masonry(_) => DMat3::IDENTITY,
    }
}

/// The volume and the area of some of the triangles of `bodies`, after a linear `map`.
fn measure(bodies: &Bodies, triangles: &[u32], map: DMat3) -> [f64; 2] {
    let [apex, ..] = bodies.positions(TriangleId(triangles[0]));
    let mut volume = 0.0;
    let mut area = 0.0;
    for &triangle in triangles {
        let corners = bodies.positions(TriangleId(triangle)).map(|corner| map * (corner - apex));
        volume += corners[0].dot(double_area(corners)) / 6.0;
        area += double_area(corners).length() / 2.0;
    }
    [volume.abs(), area]
}

/// The finished walls, in the model's space, for the solid that these `triangles` of `bodies` bound.
fn lay_walls(
    bodies: &Bodies,
    triangles: &[u32],
    pattern: &Pattern,
    count: usize,
    random: Random,
    settings: &Settings,
    context: &Context,
) -> Result<Partition> {
    let surface = SurfaceSampler::new(bodies, triangles, context)?;
    let solid = Solid::of_triangles(bodies, triangles, context)?;
    let (solid_triangles, _) = solid.corners.as_chunks::<3>();
    let rays = Rays::new(&solid.points[..], solid_triangles);
    let density = density(&surface, settings, context)?;
    let [volume, area] = measure(bodies, triangles, DMat3::IDENTITY);
    let subject = Subject {
        surface: &surface,
        rays: &rays,
        density: density.as_ref(),
        volume,
        area,
        count,
        random,
        settings,
        context,
    };

    let shrink = shrink_of(pattern);
    let scale = Scale::new(measure(bodies, triangles, shrink), count, settings.detail);
    let space = PatternSpace { shrink, warp: scale.warp(settings, random), piece_size: scale.piece_size };
    if count == 1 {
        return Ok(Partition { walls: Walls::default(), first_chip: Label::GAP, brickwork: None });
    }
    let Partition { mut walls, first_chip, brickwork } = match *pattern {
        Pattern::Window { centre } => window(&subject, centre)?,
        Pattern::Masonry(brick) => masonry(&subject, &solid, brick)?,
        Pattern::Uniform | Pattern::Impact(_) | Pattern::Glass { .. } | Pattern::Wood { .. } => {
            rubble(&subject, pattern, &space)?
        }
        Pattern::Bricks | Pattern::Points(_) | Pattern::Splinters { .. } => {
            rubble(&subject, pattern, &space)?
        }
    };

    if settings.jagged != Amount::default() || settings.roughness.is_some() {
        let shrunk;
        let mut in_pattern = &rays;
        if shrink != DMat3::IDENTITY {
            shrunk = Rays::new(
                tabulate(solid.points.len(), |point| shrink * solid.points[point]),
                solid_triangles,
            );
            in_pattern = &shrunk;
        }
        make_jagged(
            &mut walls,
            &space.warp,
            &scale.relief(pattern, settings, random),
            &scale,
            in_pattern,
            context,
        )?;
    }
    let stretch = shrink.inverse();
    for point in &mut walls.points {
        *point = stretch * *point;
    }
    if settings.gap > 0.0 {
        walls = walls.opened(settings.gap);
    }
    walls.jitter(solid.tolerance(), random.named("jitter"));
    Ok(Partition { walls, first_chip, brickwork })
}

/// The lengths of a pattern, in its own space.
struct Scale {
    piece_size: f64,
    /// The longest edge of a wall at the surface.
    edge_length: f64,
}

impl Scale {
    fn new([volume, area]: [f64; 2], count: usize, detail: usize) -> Self {
        // The pieces of a bulky solid have their triangles all over, and those of a thin one along their rim. The factors
        // are fitted so that both come to about `detail`.
        let in_bulk = libm::cbrt(volume / count as f64);
        let in_sheet = (area / 2.0 / count as f64).sqrt();
        let detail = detail as f64;
        Self {
            piece_size: in_bulk.max(in_sheet),
            edge_length: (in_bulk * (10.5 / detail).sqrt()).max(in_sheet * 38.0 / detail),
        }
    }

    fn relief(&self, pattern: &Pattern, settings: &Settings, random: Random) -> Relief {
        Relief {
            amplitude: settings.jagged.of(self.piece_size),
            finest: 0.6 * self.edge_length,
            coarsest: 0.5 * self.piece_size,
            grain: pattern.grain(),
            random: random.named("relief"),
        }
    }

    fn warp(&self, settings: &Settings, random: Random) -> Warp {
        /// The most that it moves a point, for the size of its features. More would tangle thin triangles.
        const STEEPEST: f64 = 0.15;
        let amplitude = 0.3 * settings.jagged.of(self.piece_size);
        let mut warp = Warp::default();
        warp.add_octave(amplitude, (0.7 * self.piece_size).max(amplitude / STEEPEST), random.named("jagged"));
        if let Some(roughness) = settings.roughness {
            warp.add_octave(
                roughness.depth.min(roughness.scale / 2.0),
                roughness.scale,
                random.named("roughness"),
            );
        }
        warp
    }
}

/// Subdivides the walls where they are in the solid, most finely at its `surface`, and warps them.
fn make_jagged(
    walls: &mut Walls,
    warp: &Warp,
    relief: &Relief,
    scale: &Scale,
    surface: &Rays,
    context: &Context,
) -> Result<()> {
    /// How many times as long an edge may be deep in the solid.
    const COARSER_INSIDE: f64 = 4.0;
    /// An edge is at the surface if its middle is within this share of its length.
    const NEAR: f64 = 0.35;
    let must_split = |[from, to]: [DVec3; 2]| {
        let length = from.distance(to);
        let middle = warp.apply(from.midpoint(to));
        surface.is_within(middle, NEAR * length)
            || (length > COARSER_INSIDE * scale.edge_length && surface.encloses(middle))
    };
    refine(walls, scale.edge_length, must_split, context)?;
    let matters = |bounds: Bounds| {
        surface.is_within(bounds.centre(), bounds.size() / 2.0) || surface.encloses(bounds.centre())
    };
    let lifts = relief.lifts(walls, context)?;
    warp_untangled(walls, warp, lifts, matters, context)
}
