//! Turns one cell's part of a solid into lumps: connected solids, each of which becomes a piece.
//!
//! The part is triangulated, rid of slivers, roughened and made manifold. Its connected surfaces are shells. A shell
//! with a negative volume is a cavity, and goes with the smallest shell around it.

use std::f64::consts::TAU;

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_mesh::{Bounds, NONE};
use glam::DVec3;

use super::cap;
use super::cycle::{Plane, Solid};
use super::manifold::make_manifold;
use super::rough::Roughness;
use super::slivers::remove_slivers;
use super::triangle::{Origin, Triangle};
use crate::cut::Surface;
use crate::{Groups, Rays, Sets};

/// A closed, manifold solid with its cavities.
#[derive(Clone)]
pub(crate) struct Lump {
    pub points: Vec<DVec3>,
    /// They are sorted by origin, so the outer ones come first, and then each cap's together.
    pub triangles: Vec<Triangle>,
    /// It was inside out, as a part of a surface that passes through itself can be, and has been reversed.
    pub is_reversed: bool,
    /// The plane of each cap, by its index.
    pub planes: Vec<Plane>,
    pub volume: f64,
}

impl Lump {
    pub fn corners(&self, triangle: &Triangle) -> [DVec3; 3] {
        triangle.points.map(|point| self.points[point as usize])
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.points.iter().copied())
    }

    /// The plane of the cap that `triangle` is in, if it is in one.
    pub fn plane_of(&self, triangle: &Triangle) -> Option<Plane> {
        self.planes.get(triangle.origin.cap_index()?).copied()
    }

    /// Whether it is thicker than `tolerance` on average. What is not has no volume once it is written.
    fn has_volume(&self, tolerance: f64) -> bool {
        let double_areas = self.triangles.iter().map(|triangle| double_area(self.corners(triangle)).length());
        self.volume > tolerance * double_areas.sum::<f64>() / 4.0
    }
}

/// What roughens the cut faces of one body.
pub(crate) struct RoughCut<'a> {
    pub roughness: Roughness,
    /// The body's surface before it was cut.
    pub outside: Rays<'a>,
}

/// The lumps of `part`, which was clipped with `tolerance`.
pub(crate) fn lumps_of(
    part: &Solid,
    tolerance: f64,
    rough: Option<&RoughCut>,
    context: &Context,
) -> Result<Vec<Lump>> {
    // Both are well under the tolerance, so that they remove rounding errors but nothing that the clips meant to keep.
    let grid_size = tolerance / 64.0;
    let sliver_height = tolerance / 8.0;

    let mut solid = part.clone();
    if let Some(rough) = rough {
        rough.roughness.subdivide_inner_edges(&mut solid, context)?;
    }
    let mut triangles = Vec::new();
    for (points, source) in solid.polygons() {
        let origin = Origin::outer(source);
        let fan =
            points[1..].array_windows().map(|&[from, to]| Triangle { points: [points[0], from, to], origin });
        triangles.extend(fan);
    }

    let spacing = rough.map(|rough| rough.roughness.spacing());
    let mut coincident = Vec::new();
    for (index, cap) in solid.caps.iter().enumerate() {
        let filling = cap::fill(cap, &mut solid.points, grid_size, spacing, context)?;
        let origin = Origin::cap(index);
        triangles.extend(filling.triangles.into_iter().map(|points| Triangle { points, origin }));
        coincident.extend(filling.coincident);
    }
    remove_slivers(&mut triangles, coincident, &solid.points, sliver_height, context)?;
    if let Some(rough) = rough {
        displace_inner_points(&mut solid, rough, context)?;
    }
    let surface = make_manifold(&triangles, &solid.points, context)?;
    let mut lumps = split_into_lumps(&surface, tolerance, context)?;
    for lump in &mut lumps {
        lump.planes = solid.caps.iter().map(|cap| cap.plane).collect();
    }
    Ok(lumps)
}

/// Moves the points that no outer face has.
fn displace_inner_points(solid: &mut Solid, rough: &RoughCut, context: &Context) -> Result<()> {
    let mut is_outer = vec![false; solid.points.len()];
    for &point in &solid.corners {
        is_outer[point as usize] = true;
    }
    for (position, is_outer) in solid.points.iter_mut().zip(is_outer) {
        if !is_outer {
            context.check()?;
            *position = rough.roughness.displaced(*position, &rough.outside);
        }
    }
    Ok(())
}

/// A connected part of a closed surface.
pub(crate) struct Shell<'a> {
    pub triangles: &'a [u32],
    /// It is negative if the shell faces inward.
    pub volume: f64,
    bounds: Bounds,
}

impl<'a> Shell<'a> {
    pub fn measure(surface: &Surface, triangles: &'a [u32], context: &Context) -> Result<Self> {
        let [point, ..] = surface.corners(triangles[0] as usize);
        let mut triple_volume = 0.0;
        let mut bounds = Bounds::EMPTY;
        for (index, &triangle) in triangles.iter().enumerate() {
            context.check_at(index)?;
            let corners = surface.corners(triangle as usize);
            triple_volume += (corners[0] - point).dot(surface.area_vector(triangle as usize));
            bounds = corners.into_iter().fold(bounds, Bounds::with);
        }
        Ok(Self { triangles, volume: triple_volume / 3.0, bounds })
    }

    /// Whether `other`, which does not cross it, lies inside it.
    pub fn surrounds(&self, other: &Self, surface: &Surface, context: &Context) -> Result<bool> {
        if self.volume.abs() <= other.volume.abs() || !self.bounds.contains(&other.bounds) {
            return Ok(false);
        }
        // Shells may touch at points and edges, but not in the middle of a triangle.
        let centroid = surface.corners(other.triangles[0] as usize).into_iter().sum::<DVec3>() / 3.0;
        Ok(self.winding_number(surface, centroid, context)?.abs() > 0.5)
    }

    /// How often the shell winds around `point`: the sum of its triangles' solid angles, by the formula of Van
    /// Oosterom and Strackee, over that of a sphere.
    fn winding_number(&self, surface: &Surface, point: DVec3, context: &Context) -> Result<f64> {
        let mut half_angles = 0.0;
        for (index, &triangle) in self.triangles.iter().enumerate() {
            context.check_at(index)?;
            let [a, b, c] =
                surface.corners(triangle as usize).map(|corner| (corner - point).normalize_or_zero());
            half_angles += libm::atan2(a.dot(b.cross(c)), 1.0 + a.dot(b) + b.dot(c) + c.dot(a));
        }
        Ok(half_angles / TAU)
    }
}

/// The index of the smallest of the `shells` that is around `cavity`.
fn enclosing_shell(
    surface: &Surface,
    shells: &[Shell],
    cavity: &Shell,
    context: &Context,
) -> Result<Option<usize>> {
    context.check()?;
    let mut smallest: Option<usize> = None;
    for (index, shell) in shells.iter().enumerate() {
        let is_around = shell.volume > 0.0 && shell.surrounds(cavity, surface, context)?;
        if is_around && smallest.is_none_or(|smallest| shell.volume < shells[smallest].volume) {
            smallest = Some(index);
        }
    }
    Ok(smallest)
}

/// The triangles of each connected part of `surface`.
pub(crate) fn shell_triangles(surface: &Surface, context: &Context) -> Result<Groups> {
    let sets = Sets::new(surface.positions.len());
    for (index, &[a, b, c]) in surface.triangles.iter().enumerate() {
        context.check_at(index)?;
        sets.join(a, b);
        sets.join(a, c);
    }
    let (shell_of_point, first_points) = sets.numbered();
    let shell_of_triangle = |triangle: usize| shell_of_point[surface.triangles[triangle][0] as usize];
    let mut shells = Groups::new(first_points.len(), surface.len(), shell_of_triangle);
    // A point that no triangle uses would be a shell without any.
    shells.offsets.dedup();
    Ok(shells)
}

/// The lumps of a closed, manifold surface, but for those that are thinner than `tolerance`. They have no planes.
pub(crate) fn split_into_lumps(surface: &Surface, tolerance: f64, context: &Context) -> Result<Vec<Lump>> {
    let members = shell_triangles(surface, context)?;
    let shells: Vec<Shell> =
        members.iter().map(|triangles| Shell::measure(surface, triangles, context)).collect::<Result<_>>()?;

    // For each shell, the outer shell of its lump. That is itself, unless it is a cavity in another.
    let mut outer_shell = Vec::with_capacity(shells.len());
    for (index, shell) in shells.iter().enumerate() {
        let around =
            if shell.volume < 0.0 { enclosing_shell(surface, &shells, shell, context)? } else { None };
        outer_shell.push(around.unwrap_or(index) as u32);
    }
    let shell_of_triangle = members.labels(surface.len());
    let lump_triangles = Groups::new(shells.len(), surface.len(), |triangle| {
        outer_shell[shell_of_triangle[triangle] as usize]
    });
    let mut volumes = vec![0.0; shells.len()];
    for (shell, &outer) in shells.iter().zip(&outer_shell) {
        volumes[outer as usize] += shell.volume;
    }

    let mut lumps = Vec::new();
    let mut new_point = vec![NONE; surface.positions.len()];
    for (triangles, volume) in lump_triangles.iter().zip(volumes) {
        let lump = extract_lump(surface, triangles, volume, &mut new_point);
        if lump.has_volume(tolerance) {
            lumps.push(lump);
        }
    }
    Ok(lumps)
}

/// Copies the `members` of `surface`, which are the triangles of a shell and of its cavities. `new_point` gets
/// the index of each point in its lump. No two lumps share a point, so one list serves them all.
fn extract_lump(surface: &Surface, members: &[u32], volume: f64, new_point: &mut [u32]) -> Lump {
    let is_reversed = volume < 0.0;
    let mut points = Vec::new();
    let mut renumber = |old: u32| {
        let new = &mut new_point[old as usize];
        if *new == NONE {
            *new = points.len() as u32;
            points.push(surface.positions[old as usize]);
        }
        *new
    };
    let mut triangles = Vec::with_capacity(members.len());
    for &member in members {
        let [a, b, c] = surface.triangles[member as usize].map(&mut renumber);
        triangles.push(Triangle {
            points: if is_reversed { [a, c, b] } else { [a, b, c] },
            origin: Origin::from_bits(surface.origins[member as usize]),
        });
    }
    triangles.sort_by_key(|triangle| triangle.origin);
    Lump { points, triangles, is_reversed, planes: Vec::new(), volume: volume.abs() }
}
