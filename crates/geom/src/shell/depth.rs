//! Finds the inward offset of each point.
//!
//! Offsets are found for the points that the source had, and interpolated for those that the cut added. So the back
//! of a box is a smaller box, however finely it was cut, and no added point can fold it.

use flinders_mesh::math::double_area;
use flinders_mesh::{indices_where, tabulate};
use glam::DVec3;

use super::mitre::{LONGEST, mitre};
use crate::cut::{Base, Cut, next, quality};
use crate::normals::angle;
use crate::rays::Rays;
use crate::{Groups, Sets};

/// Each side of a thin wall may take this share of it, so that the two backs never meet.
const WALL_SHARE: f64 = 0.48;
/// Rounds of sliding offsets along the surface to undo folds, before they are shortened instead.
const SLIDES: usize = 32;

pub(super) fn offsets(cut: &Cut, thickness: f64, least: f64) -> Vec<DVec3> {
    let (base, surface) = (&cut.base, &cut.surface);
    let positions = &surface.positions[..surface.base_points()];
    let (rays, around) = rayon::join(
        || Rays::new(positions, &base.triangles[..]),
        || {
            Groups::new(positions.len(), 3 * base.triangles.len(), |corner| {
                base.triangles.as_flattened()[corner]
            })
        },
    );
    let mut field = Field::new(base, positions, rays, around, least);
    field.start(thickness);
    field.slide_folds();
    field.shorten_folds();

    let added = tabulate(surface.blends.len(), |at| {
        let blend = &surface.blends[at];
        let offset: DVec3 = (0..3).map(|k| field.offsets[blend.from[k] as usize] * blend.weights[k]).sum();
        let offset =
            if offset.length() > 1e-3 * least { offset } else { field.offsets[blend.heaviest() as usize] };
        field.held_back(surface.positions[positions.len() + at], blend.from[0] as usize, offset)
    });
    [field.offsets, added].concat()
}

struct Field<'a> {
    base: &'a Base,
    positions: &'a [DVec3],
    rays: Rays<'a>,
    /// The corners at each point.
    around: Groups,
    /// Each triangle's unit normal, and how far rounding lets us trust it, from 0 to 1.
    normals: Vec<(DVec3, f64)>,
    least: f64,
    /// How far behind its faces each point should be.
    depths: Vec<f64>,
    offsets: Vec<DVec3>,
}

impl<'a> Field<'a> {
    fn new(base: &'a Base, positions: &'a [DVec3], rays: Rays<'a>, around: Groups, least: f64) -> Self {
        let normals = tabulate(base.triangles.len(), |triangle| {
            let corners = base.triangles[triangle].map(|point| positions[point as usize]);
            (double_area(corners).normalize_or_zero(), ((quality(corners) - 1e-6) * 1e4).clamp(0.0, 1.0))
        });
        Self { base, positions, rays, around, normals, least, depths: Vec::new(), offsets: Vec::new() }
    }

    fn point(&self, corner: usize) -> usize {
        self.base.triangles.as_flattened()[corner] as usize
    }

    fn corners_at(&self, point: usize) -> impl Iterator<Item = usize> + Clone {
        self.around.get(point).iter().map(|&corner| corner as usize)
    }

    /// The points joined to this one by an edge, most of them twice.
    fn neighbours(&self, point: usize) -> impl Iterator<Item = usize> {
        self.corners_at(point).flat_map(|corner| [self.point(next(corner)), self.point(next(next(corner)))])
    }

    fn shell(&self, point: usize) -> usize {
        self.base.shell_of[self.around.get(point)[0] as usize / 3] as usize
    }

    /// The depth for each shell. A scrap that was split from a far larger one, such as a scan's stray fin, may face
    /// any way, and at full depth would stand out of the surface like a stud.
    fn shell_depths(&self, thickness: f64) -> Vec<f64> {
        let (areas, touching) = (&self.base.areas, Sets::new(self.base.areas.len()));
        self.base
            .parted
            .iter()
            .for_each(|&[a, b]| touching.join(self.shell(a as usize) as u32, self.shell(b as usize) as u32));
        let mut joint = vec![0.0; areas.len()];
        areas.iter().zip(0..).for_each(|(area, shell)| joint[touching.root(shell) as usize] += area);
        let is_scrap = |shell: usize| {
            areas[shell]
                < (1e-3 * joint[touching.root(shell as u32) as usize]).min(9.0 * thickness * thickness)
        };
        tabulate(areas.len(), |shell| if is_scrap(shell) { self.least } else { thickness })
    }

    fn start(&mut self, thickness: f64) {
        let depths = self.shell_depths(thickness);
        let weights = tabulate(3 * self.normals.len(), |corner| {
            let [a, b, c] =
                [corner, next(corner), next(next(corner))].map(|at| self.positions[self.point(at)]);
            angle(b - a, c - a) * self.normals[corner / 3].1
        });
        let normals_at =
            |point: usize| self.corners_at(point).map(|corner| (self.normals[corner / 3].0, weights[corner]));
        let found = tabulate(self.positions.len(), |point| {
            let mut mitre = mitre(normals_at(point));
            if mitre == DVec3::ZERO {
                // All its faces are without area: go the way of the faces around them.
                let nearby =
                    self.neighbours(point).flat_map(normals_at).map(|(normal, weight)| normal * weight);
                let own = self.corners_at(point).map(|corner| self.normals[corner / 3].0).sum::<DVec3>();
                mitre = nearby.sum::<DVec3>().normalize_or(own.normalize_or(DVec3::Y));
            }
            let offset = self.held_back(self.positions[point], point, mitre * -depths[self.shell(point)]);
            (offset.length() / mitre.length(), offset)
        });
        (self.depths, self.offsets) = found.into_iter().unzip();
    }

    /// `offset`, from a `place` in the shell of `point`, shortened to stay in its own half of the wall.
    fn held_back(&self, place: DVec3, point: usize, offset: DVec3) -> DVec3 {
        let Base { shell_of, shells, bodies, .. } = self.base;
        let (shell, length) = (self.shell(point), offset.length());
        let mut share = 1.0;
        self.rays.cast(place, offset, 1.0 / WALL_SHARE, |hit| {
            // A solid has its far side in its own body, whatever touches it. A sheet may have it in another.
            let own = bodies[shell_of[hit.triangle] as usize] == bodies[shell];
            let nearest = if own {
                1e-3
            } else if shells[shell].closed {
                f64::INFINITY
            } else {
                1.0
            };
            if hit.leaving && hit.distance * length > nearest * self.least {
                share = f64::min(share, hit.distance * WALL_SHARE);
            }
        });
        (offset * share).clamp_length_min(self.least)
    }

    /// Whether a triangle turns inside out anywhere on the way to its back. A sliver may do so by `slack` times
    /// its depth, since almost any two offsets flip one, and nothing shows.
    fn is_folded(&self, triangle: usize, slack: f64) -> bool {
        let (points, (normal, trust)) = (self.base.triangles[triangle], self.normals[triangle]);
        let corners @ [a, b, c] = points.map(|point| self.positions[point as usize]);
        let [u, v, w] = points.map(|point| self.offsets[point as usize]);
        // Twice the area, seen along the normal, at a share s of the way: start + linear s + square s².
        let start = double_area(corners).dot(normal);
        let linear = ((b - a).cross(w - u) + (v - u).cross(c - a)).dot(normal);
        let square = (v - u).cross(w - u).dot(normal);
        let s = if square > 0.0 { (-linear / (2.0 * square)).clamp(0.0, 1.0) } else { 1.0 };
        let smallest = start + linear * s + square * s * s;
        if trust < 1.0 || smallest > 1e-4 * start {
            return false;
        }
        let (depth, longest) =
            (u.length().max(v.length()).max(w.length()), (start / quality(corners)).sqrt());
        quality(corners) > 0.05 || -smallest >= slack * depth * longest
    }

    /// The points of the folded triangles around `points`.
    fn folded_near(&self, points: &[u32], slack: f64) -> Vec<u32> {
        let is_at_fold =
            |at: usize| self.corners_at(points[at] as usize).any(|corner| self.is_folded(corner / 3, slack));
        indices_where(points.len(), is_at_fold).into_iter().map(|at| points[at as usize]).collect()
    }

    fn with_neighbours(&self, points: &[u32]) -> Vec<u32> {
        let mut marked = vec![false; self.positions.len()];
        for &point in points {
            marked[point as usize] = true;
            self.neighbours(point as usize).for_each(|other| marked[other] = true);
        }
        indices_where(marked.len(), |point| marked[point])
    }

    fn update(&mut self, points: &[u32], offset: impl Fn(&Self, usize) -> DVec3 + Sync + Send) {
        let offsets = tabulate(points.len(), |at| offset(self, points[at] as usize));
        points.iter().zip(offsets).for_each(|(&point, offset)| self.offsets[point as usize] = offset);
    }

    /// Near a crease, the offsets of a fine mesh run into each other. Averaging makes them parallel, and pushing
    /// them back behind their faces keeps the depth.
    fn slide_folds(&mut self) {
        let mut active: Vec<u32> = (0..self.positions.len() as u32).collect();
        let mut slid = vec![false; active.len()];
        for _ in 0..SLIDES {
            active = self.with_neighbours(&self.folded_near(&active, 0.01));
            if active.is_empty() {
                break;
            }
            self.update(&active, Self::slid);
            self.update(&active, Self::slid);
            active.iter().for_each(|&point| slid[point as usize] = true);
            active = self.with_neighbours(&active);
        }
        let slid = indices_where(slid.len(), |point| slid[point]);
        self.update(&slid, |field, point| {
            field.held_back(field.positions[point], point, field.offsets[point])
        });
    }

    fn slid(&self, point: usize) -> DVec3 {
        let (own, depth) = (self.offsets[point], self.depths[point]);
        let (mut sum, mut total) = (DVec3::ZERO, 0.0);
        for other in self.neighbours(point) {
            let nearness = 1.0
                / (self.positions[other].distance_squared(self.positions[point])
                    + 1e-4 * self.least * self.least);
            (sum, total) = (sum + self.offsets[other] * nearness, total + nearness);
        }
        let mut offset = own.lerp(sum / total, 0.8);
        for (normal, trust) in self.corners_at(point).map(|corner| self.normals[corner / 3]) {
            offset -= normal * (depth + normal.dot(offset)).max(0.0) * trust;
        }
        if offset.length() > 1e-3 * depth { offset.clamp_length_max(LONGEST * depth) } else { own }
    }

    /// What still folds is held back, down to the least depth. The longest offsets of a fold give way first.
    fn shorten_folds(&mut self) {
        const SLACK: f64 = 0.1;
        let mut active: Vec<u32> = (0..self.positions.len() as u32).collect();
        for _ in 0..64 {
            let mut folded = self.folded_near(&active, SLACK);
            folded.retain(|&point| self.offsets[point as usize].length() > 1.001 * self.least);
            if folded.is_empty() {
                break;
            }
            self.update(&folded, |field, point| {
                let folds =
                    field.corners_at(point).map(|corner| corner / 3).filter(|&at| field.is_folded(at, SLACK));
                let longest = |at: usize| {
                    field.base.triangles[at]
                        .iter()
                        .map(|&one| field.offsets[one as usize].length())
                        .fold(0.0, f64::max)
                };
                let limit = 0.75 * folds.map(longest).fold(f64::INFINITY, f64::min);
                field.offsets[point].clamp_length_max(limit.max(field.least))
            });
            active = self.with_neighbours(&folded);
        }
    }
}
