//! Makes cracks follow the seams of a fused solid, where one of its shells stands on another.
//!
//! Two sites that mirror each other across the plane of a seam have that plane as their border.

use std::collections::BTreeMap;

use flinders_job::{Context, Result};
use flinders_mesh::names;
use glam::DVec3;

use crate::edges::{edges, half_edges};
use crate::measure::{Measures, face_centre};
use crate::solid::bodies::Bodies;

/// An edge between two shells.
struct SeamEdge {
    /// As the face of the lesser shell runs along it.
    ends: [DVec3; 2],
    /// The centres of the faces on its two sides.
    sides: [DVec3; 2],
}

/// A flat loop of such edges.
struct Seam {
    centre: DVec3,
    /// Towards the shell that stands out.
    normal: DVec3,
    radius: f64,
    area: f64,
}

impl Seam {
    fn of(edges: &[SeamEdge]) -> Option<Self> {
        /// The most that a seam may leave its plane, and the least area that it must have, by its radius.
        const FLAT: f64 = 0.02;
        const LEAST_AREA: f64 = 0.3;
        let points = || edges.iter().flat_map(|edge| edge.ends);
        let centre = points().sum::<DVec3>() / (2 * edges.len()) as f64;
        let radius = points().map(|point| point.distance(centre)).fold(0.0, f64::max);
        let double_area: DVec3 =
            edges.iter().map(|edge| (edge.ends[0] - centre).cross(edge.ends[1] - centre)).sum();
        let normal = double_area.try_normalize()?;
        let area = double_area.length() / 2.0;
        let is_flat = points().all(|point| (point - centre).dot(normal).abs() <= FLAT * radius);
        let lean: f64 =
            edges.iter().flat_map(|edge| edge.sides).map(|side| (side - centre).dot(normal)).sum();
        let normal = normal * lean.signum();
        // A crack in the very plane of the other shell's face would shave slivers off it.
        let centre = centre + normal * (1.5 * FLAT * radius);
        (is_flat && area > LEAST_AREA * radius * radius).then_some(Self { centre, normal, radius, area })
    }
}

/// Replaces up to half of the `sites` by pairs at the largest seams that are no wider than a cell.
pub(super) fn favour_seams(mut sites: Vec<DVec3>, bodies: &Bodies, context: &Context) -> Result<Vec<DVec3>> {
    /// Each seam is compared with those before it.
    const MOST_SEAMS: usize = 500;
    let mut seams = find_seams(bodies, context)?;
    if seams.is_empty() {
        return Ok(sites);
    }
    let count = sites.len();
    let cell_size = libm::cbrt(Measures::try_of(&bodies.mesh, context)?.volume / count as f64);
    seams.retain(|seam| seam.radius < cell_size && seam.area > 0.02 * cell_size * cell_size);
    seams.sort_by(|a, b| b.area.total_cmp(&a.area));

    let half_distance = 0.3 * cell_size;
    let reach = |seam: &Seam| libm::hypot(half_distance, seam.radius);
    let mut chosen: Vec<Seam> = Vec::new();
    for seam in seams {
        let is_clear =
            chosen.iter().all(|other| other.centre.distance(seam.centre) > reach(other) + reach(&seam));
        if is_clear && chosen.len() < (count / 4).min(MOST_SEAMS) {
            chosen.push(seam);
        }
    }
    // The sites that would most disturb the pairs make room for them.
    let clearance = |site: DVec3| {
        chosen.iter().map(|seam| seam.centre.distance(site) / reach(seam)).fold(f64::INFINITY, f64::min)
    };
    sites.sort_by_cached_key(|&site| std::cmp::Reverse(clearance(site).to_bits()));
    sites.truncate(count - 2 * chosen.len());
    sites.extend(
        chosen
            .iter()
            .flat_map(|seam| [1.0, -1.0].map(|side| seam.centre + seam.normal * side * half_distance)),
    );
    Ok(sites)
}

fn find_seams(bodies: &Bodies, context: &Context) -> Result<Vec<Seam>> {
    let mesh = &bodies.mesh;
    let Some(shells) = mesh.labels(names::FUSED_SHELL) else { return Ok(Vec::new()) };
    let ends = half_edges(&mesh.topology, context)?;
    let face_of_corner = mesh.topology.corner_faces();
    let face = |half: u32| face_of_corner[half as usize] as usize;
    let mut by_shells = BTreeMap::<[i32; 2], Vec<SeamEdge>>::new();
    for halves in edges(mesh.positions.len(), ends.len(), context, |half| ends[half])?.iter() {
        let Ok(mut halves) = <[u32; 2]>::try_from(halves) else { continue };
        halves.sort_by_key(|&half| shells[face(half)]);
        let pair @ [lesser, greater] = halves.map(|half| shells[face(half)]);
        if lesser != greater {
            let ends = ends[halves[0] as usize].map(|point| mesh.positions[point as usize]);
            let sides = halves.map(|half| face_centre(mesh, face(half)));
            by_shells.entry(pair).or_default().push(SeamEdge { ends, sides });
        }
    }
    Ok(by_shells.values().filter_map(|edges| Seam::of(edges)).collect())
}
