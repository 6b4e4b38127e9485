//! Makes pieces of a cell's part of a solid: triangles, tidied, and sorted into lumps.

use flinders_mesh::{Bounds, NONE};
use glam::DVec3;

use super::rough::Roughness;
use super::solid::Solid;
use super::{cap, tidy};
use crate::cut::Surface;
use crate::{Groups, Rays, Sets};

/// A closed, manifold solid with its cavities.
pub(super) struct Lump {
    pub points: Vec<DVec3>,
    /// In the order of their tags: the source's triangle for an outer one, and from `FIRST_CAP` on, its cap.
    pub triangles: Vec<tidy::Tagged>,
    /// It lay inside out, in a surface that passes through itself, and has been turned.
    pub is_turned: bool,
    pub is_tangled: bool,
}

pub(super) const FIRST_CAP: u32 = 1 << 31;

/// `tolerance` is that of the clips. With roughness come the rays of the solid's outside.
pub(super) fn lumps(solid: &Solid, tolerance: f64, rough: Option<(&Roughness, &Rays)>) -> Vec<Lump> {
    let mut solid = solid.clone();
    rough.iter().for_each(|rough| rough.0.divide(&mut solid));
    let (mut triangles, mut equal, mut is_tangled) = (Vec::new(), Vec::new(), false);
    for (points, source) in solid.polygons() {
        triangles.extend(points[1..].windows(2).map(|edge| ([points[0], edge[0], edge[1]], source)));
    }
    let Solid { mut points, corners: outer, caps, .. } = solid;
    for (cap, tag) in caps.iter().zip(FIRST_CAP..) {
        let filling = cap::fill(cap, &mut points, tolerance / 64.0, rough.map(|rough| rough.0.step()));
        triangles.extend(filling.triangles.into_iter().map(|triangle| (triangle, tag)));
        equal.extend(filling.equal);
        is_tangled |= filling.is_tangled;
    }
    tidy::remove_slivers(&mut triangles, equal, &points, tolerance / 8.0);
    if let Some((roughness, outside)) = rough {
        let mut is_inner = vec![true; points.len()];
        outer.iter().for_each(|&point| is_inner[point as usize] = false);
        points
            .iter_mut()
            .zip(is_inner)
            .filter(|point| point.1)
            .for_each(|(point, _)| *point = roughness.displaced(*point, outside));
    }
    sort_out(&tidy::manifold(&triangles, &points), is_tangled)
}

/// How often some triangles wind around `point`, by their solid angles (Van Oosterom and Strackee).
fn winding(surface: &Surface, triangles: &[u32], point: DVec3) -> f64 {
    let angle = |&triangle: &u32| {
        let [a, b, c] = surface.corners(triangle as usize).map(|corner| (corner - point).normalize_or_zero());
        libm::atan2(a.dot(b.cross(c)), 1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    triangles.iter().map(angle).sum::<f64>() / std::f64::consts::TAU
}

fn sort_out(surface: &Surface, is_tangled: bool) -> Vec<Lump> {
    let sets = Sets::new(surface.positions.len());
    surface.triangles.iter().for_each(|&[a, b, c]| [b, c].into_iter().for_each(|other| sets.join(a, other)));
    let (shell_of, firsts) = sets.numbered();
    let shells = Groups::new(firsts.len(), surface.len(), |triangle| {
        shell_of[surface.triangles[triangle][0] as usize]
    });
    let start = |shell: usize| surface.positions[firsts[shell] as usize];
    let measure = |(shell, triangles): (usize, &[u32])| {
        let triangles = || triangles.iter().map(|&triangle| triangle as usize);
        let volume: f64 =
            triangles().map(|at| (surface.corners(at)[0] - start(shell)).dot(surface.area_vector(at))).sum();
        (volume / 3.0, Bounds::of(triangles().flat_map(|at| surface.corners(at))))
    };
    let measures: Vec<(f64, Bounds)> = shells.iter().enumerate().map(measure).collect();
    let host = |shell: usize| {
        let (volume, bounds) = measures[shell];
        let holds = |&other: &usize| {
            measures[other].0 > -volume
                && measures[other].1.contains(&bounds)
                && winding(surface, shells.get(other), start(shell)) > 0.5
        };
        let hosts = (0..if volume < 0.0 { shells.len() } else { 0 }).filter(holds);
        hosts.min_by(|&a, &b| measures[a].0.total_cmp(&measures[b].0)).unwrap_or(shell) as u32
    };
    let hosts: Vec<u32> = (0..shells.len()).map(host).collect();
    let members = Groups::new(shells.len(), surface.len(), |triangle| {
        hosts[shell_of[surface.triangles[triangle][0] as usize] as usize]
    });
    let mut new_point = vec![NONE; surface.positions.len()];
    let lump = |(shell, members): (usize, &[u32])| {
        let (mut points, is_turned) = (Vec::new(), measures[shell].0 < 0.0);
        let mut number = |old: u32| {
            if new_point[old as usize] == NONE {
                new_point[old as usize] = points.len() as u32;
                points.push(surface.positions[old as usize]);
            }
            new_point[old as usize]
        };
        let tagged = |&triangle: &u32| {
            let [a, b, c] = surface.triangles[triangle as usize].map(&mut number);
            (if is_turned { [a, c, b] } else { [a, b, c] }, surface.origins[triangle as usize])
        };
        let mut triangles: Vec<tidy::Tagged> = members.iter().map(tagged).collect();
        triangles.sort_by_key(|triangle| triangle.1);
        Lump { points, triangles, is_turned, is_tangled: is_tangled || is_turned }
    };
    // Two triangles that lie back to back hold nothing.
    members.iter().enumerate().filter(|lump| lump.1.len() > 2).map(lump).collect()
}
