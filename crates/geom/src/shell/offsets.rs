//! The inward offset of each point of a cut's base.
//!
//! A point moves against its mitre, so that every face around it moves by the same depth. A ray along the offset finds
//! the far side of a thin wall, and the offset is shortened to stay in its own half of that wall.

use flinders_job::{Context, Result};
use flinders_mesh::Blend;
use flinders_mesh::math::double_area;
use glam::DVec3;

use super::mitre::{WeightedNormal, mitre};
use crate::cancel::{try_tabulate, try_tabulate_heavy};
use crate::cut::{Base, next, previous, quality, triangle_of};
use crate::groups::Groups;
use crate::normals::angle;
use crate::rays::Rays;
use crate::sets::Sets;

/// Each side of a thin wall may take this share of it, so that the two backs never meet.
const WALL_SHARE: f64 = 0.48;
/// A length below this many least depths is only rounding.
const NEGLIGIBLE: f64 = 1e-3;

/// A triangle's unit normal.
#[derive(Clone, Copy)]
pub(super) struct FaceNormal {
    pub normal: DVec3,
    /// How far it can be trusted, from 0 to 1. The normal of a sliver is mostly rounding.
    pub trust: f64,
}

impl FaceNormal {
    fn of(corners: [DVec3; 3]) -> Self {
        // The trust starts at a quality of 1e-6, and is full at about 1e-4.
        let trust = ((quality(corners) - 1e-6) * 1e4).clamp(0.0, 1.0);
        Self { normal: double_area(corners).normalize_or_zero(), trust }
    }
}

/// An offset for each point of a base, with what is needed to correct it.
pub(super) struct OffsetField<'a> {
    pub base: &'a Base,
    pub positions: &'a [DVec3],
    /// The normal of each triangle.
    pub normals: Vec<FaceNormal>,
    /// No offset is shorter than this.
    pub least: f64,
    /// How far behind its faces each point should be.
    pub depths: Vec<f64>,
    pub offsets: Vec<DVec3>,
    rays: Rays<'a>,
    corners_by_point: Groups,
}

/// The first offset of a point, and the depth that it gives.
#[derive(Default)]
struct FirstOffset {
    offset: DVec3,
    depth: f64,
}

impl<'a> OffsetField<'a> {
    /// The offsets for `thickness`, which may still fold.
    pub fn new(
        base: &'a Base,
        positions: &'a [DVec3],
        thickness: f64,
        least: f64,
        context: &Context,
    ) -> Result<Self> {
        let (rays, corners_by_point) = rayon::join(
            || Rays::new(positions, &base.triangles[..]),
            || Groups::from_dense_labels(positions.len(), base.triangles.as_flattened(), context),
        );
        let corners_by_point = corners_by_point?;
        let normals = try_tabulate(base.triangles.len(), context, |triangle| {
            FaceNormal::of(base.triangles[triangle].map(|point| positions[point as usize]))
        })?;
        let mut field = Self {
            base,
            positions,
            normals,
            least,
            depths: Vec::new(),
            offsets: Vec::new(),
            rays,
            corners_by_point,
        };
        let first_offsets = field.first_offsets(thickness, context)?;
        field.depths = try_tabulate(positions.len(), context, |point| first_offsets[point].depth)?;
        field.offsets = try_tabulate(positions.len(), context, |point| first_offsets[point].offset)?;
        Ok(field)
    }

    fn point_at(&self, corner: usize) -> usize {
        self.base.triangles.as_flattened()[corner] as usize
    }

    fn corners_at(&self, point: usize) -> impl Iterator<Item = usize> + Clone {
        self.corners_by_point.get(point).iter().map(|&corner| corner as usize)
    }

    pub fn triangles_at(&self, point: usize) -> impl Iterator<Item = usize> {
        self.corners_at(point).map(triangle_of)
    }

    /// The points that an edge joins to this one, most of them twice.
    pub fn neighbours(&self, point: usize) -> impl Iterator<Item = usize> {
        self.corners_at(point)
            .flat_map(|corner| [self.point_at(next(corner)), self.point_at(previous(corner))])
    }

    fn shell_at(&self, point: usize) -> usize {
        let any_corner = self.corners_by_point.get(point)[0] as usize;
        self.base.shell_of[triangle_of(any_corner)] as usize
    }

    fn first_offsets(&self, thickness: f64, context: &Context) -> Result<Vec<FirstOffset>> {
        let shell_depths = self.shell_depths(thickness, context)?;
        // Weighted by its angle at the point, a face counts the same however it was triangulated.
        let weights = try_tabulate(3 * self.normals.len(), context, |corner| {
            let [a, b, c] =
                [corner, next(corner), previous(corner)].map(|at| self.positions[self.point_at(at)]);
            angle(b - a, c - a) * self.normals[triangle_of(corner)].trust
        })?;
        try_tabulate_heavy(self.positions.len(), context, |point| {
            let mitre = self.mitre_at(point, &weights);
            let wanted = mitre * -shell_depths[self.shell_at(point)];
            let offset = self.limit_to_wall(self.positions[point], point, wanted);
            FirstOffset { offset, depth: offset.length() / mitre.length() }
        })
    }

    /// The mitre of the faces at a point, given the weight of each corner. It is never zero.
    fn mitre_at(&self, point: usize, weights: &[f64]) -> DVec3 {
        let normals_at = |point: usize| {
            self.corners_at(point).map(|corner| WeightedNormal {
                normal: self.normals[triangle_of(corner)].normal,
                weight: weights[corner],
            })
        };
        let mitre = mitre(normals_at(point));
        if mitre != DVec3::ZERO {
            return mitre;
        }
        // All its faces are without area, so it follows the faces around them.
        let nearby: DVec3 =
            self.neighbours(point).flat_map(normals_at).map(|face| face.normal * face.weight).sum();
        let own: DVec3 = normals_at(point).map(|face| face.normal).sum();
        nearby.normalize_or(own.normalize_or(DVec3::Y))
    }

    /// The depth for each shell. A scrap that was split from a far larger shell, such as a scan's stray fin, may face any
    /// way, and at full depth would stand out of the surface. It gets the least depth.
    fn shell_depths(&self, thickness: f64, context: &Context) -> Result<Vec<f64>> {
        /// A scrap has less than this share of the area of all the shells that it hangs together with.
        const SCRAP_SHARE: f64 = 1e-3;
        /// It is also smaller than this many squares of the thickness.
        const SCRAP_SQUARES: f64 = 9.0;

        let areas = &self.base.areas;
        let touching = Sets::new(areas.len());
        for (index, points) in self.base.split_points.iter().enumerate() {
            context.check_at(index)?;
            let [a, b] = points.map(|point| self.shell_at(point as usize) as u32);
            touching.join(a, b);
        }
        let root = |shell: usize| touching.root(shell as u32) as usize;
        let mut joint_areas = vec![0.0; areas.len()];
        for (shell, area) in areas.iter().enumerate() {
            joint_areas[root(shell)] += area;
        }
        try_tabulate(areas.len(), context, |shell| {
            let largest_scrap =
                (SCRAP_SHARE * joint_areas[root(shell)]).min(SCRAP_SQUARES * thickness * thickness);
            if areas[shell] < largest_scrap { self.least } else { thickness }
        })
    }

    /// `offset`, from a `place` in the same shell as `point`, shortened to stay in its own half of the wall.
    pub fn limit_to_wall(&self, place: DVec3, point: usize, offset: DVec3) -> DVec3 {
        let Base { shell_of, shells, bodies, .. } = self.base;
        let shell = self.shell_at(point);
        let length = offset.length();
        let mut share = 1.0;
        self.rays.cast(place, offset, 1.0 / WALL_SHARE, |hit| {
            // A solid has its far side in its own body, whatever touches it. A sheet may have it in another.
            let is_own_body = bodies[shell_of[hit.triangle] as usize] == bodies[shell];
            if !hit.leaving || (!is_own_body && shells[shell].closed) {
                return;
            }
            // Nearer hits are the faces at `place` itself, or another sheet that lies on this one.
            let nearest = if is_own_body { NEGLIGIBLE * self.least } else { self.least };
            if hit.distance * length > nearest {
                share = f64::min(share, hit.distance * WALL_SHARE);
            }
        });
        (offset * share).clamp_length_min(self.least)
    }

    /// The offset of a point that the cut added at `place`, as the `blend` of some points of the base.
    pub fn interpolate(&self, place: DVec3, blend: &Blend) -> DVec3 {
        let mut offset: DVec3 = (0..3).map(|k| self.offsets[blend.from[k] as usize] * blend.weights[k]).sum();
        let has_direction = offset.length() > NEGLIGIBLE * self.least;
        if !has_direction {
            offset = self.offsets[blend.heaviest() as usize];
        }
        self.limit_to_wall(place, blend.from[0] as usize, offset)
    }

    /// Gives each of `points` a new offset. All are computed from the old offsets, as in a Jacobi iteration, so the
    /// result does not depend on the threads.
    pub fn update(
        &mut self,
        points: &[u32],
        context: &Context,
        new_offset: impl Fn(&Self, usize) -> DVec3 + Sync + Send,
    ) -> Result<()> {
        let offsets =
            try_tabulate_heavy(points.len(), context, |index| new_offset(self, points[index] as usize))?;
        for (&point, offset) in points.iter().zip(offsets) {
            self.offsets[point as usize] = offset;
        }
        Ok(())
    }
}
