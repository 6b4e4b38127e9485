//! An exploded view: how far each piece moves away from the centre of them all, and in which direction.
//!
//! Pieces that share a point can't move apart without tearing it, so they move as one group.

use flinders_job::{Context, Result};
use flinders_mesh::{Bounds, Mesh, NONE, tabulate};
use flinders_value::choice;
use glam::DVec3;
use rstar::primitives::Rectangle;
use rstar::{AABB, RTree};

use super::number::rounding_error;
use crate::Sets;

choice! {
    /// How pieces move apart.
    pub enum ExplodeMode {
        Distance = ("distance", "Distance"),
        Scale = ("scale", "Scale"),
        Axis = ("axis", "Axis"),
        Clear = ("clear", "Clear"),
    }
}

pub struct ExplodeSettings<'a> {
    pub mode: ExplodeMode,
    /// How far the furthest piece moves. To clear, it is the gap between the boxes.
    pub distance: f64,
    /// A unit vector. Without one, it is the axis along which the pieces' centres are spread most.
    pub axis: Option<DVec3>,
    /// For each piece.
    pub is_fixed: &'a [bool],
}

/// The direction in which each point of a mesh moves. It does not depend on the distance, so it can be cached.
pub struct Explosion {
    /// It is `NONE` for a point without a face.
    piece_of_point: Vec<u32>,
    /// A unit vector for each piece, or `None` for one at the centre.
    directions: Vec<Option<DVec3>>,
    group_of_piece: Vec<u32>,
    groups: Vec<Group>,
    centre: DVec3,
    /// Centres that are nearer to each other than this are at one place.
    tolerance: f64,
    /// The diagonal of the box around all pieces.
    pub size: f64,
    /// How many pieces have a point in common with another, and so travel with it.
    pub tied: usize,
}

/// Pieces that move together.
#[derive(Clone)]
struct Group {
    bounds: Bounds,
    piece_count: usize,
}

impl Explosion {
    /// `piece_of_face` indexes `piece_bounds`. A piece whose box is empty counts for nothing.
    pub fn new(
        mesh: &Mesh,
        piece_of_face: &[i32],
        piece_bounds: &[Bounds],
        context: &Context,
    ) -> Result<Self> {
        let sets = Sets::new(piece_bounds.len());
        let mut piece_of_point = vec![NONE; mesh.positions.len()];
        for (face, &piece) in piece_of_face.iter().enumerate() {
            context.check_at(face)?;
            let piece = piece as u32;
            for &point in mesh.topology.face(face) {
                let earlier_piece = std::mem::replace(&mut piece_of_point[point as usize], piece);
                if earlier_piece != NONE && earlier_piece != piece {
                    sets.join(earlier_piece, piece);
                }
            }
        }

        let (group_of_piece, first_pieces) = sets.numbered();
        let mut groups = vec![Group { bounds: Bounds::EMPTY, piece_count: 0 }; first_pieces.len()];
        for (&group, &bounds) in group_of_piece.iter().zip(piece_bounds) {
            if !bounds.is_empty() {
                let group = &mut groups[group as usize];
                group.bounds = group.bounds.union(bounds);
                group.piece_count += 1;
            }
        }

        let whole = Bounds::around(piece_bounds.iter().copied());
        let tolerance = rounding_error(mesh, &whole);
        let directions = tabulate(piece_bounds.len(), |piece| {
            let offset = groups[group_of_piece[piece] as usize].bounds.centre() - whole.centre();
            let is_off_centre = offset.abs().max_element() > tolerance;
            is_off_centre.then(|| offset.normalize())
        });
        let tied = groups.iter().map(|group| group.piece_count).filter(|&count| count > 1).sum();
        Ok(Self {
            piece_of_point,
            directions,
            group_of_piece,
            groups,
            centre: whole.centre(),
            tolerance,
            size: whole.size(),
            tied,
        })
    }

    /// The mesh's `positions`, each moved by `distance`.
    pub fn apply(&self, positions: &[DVec3], distance: f64) -> Vec<DVec3> {
        tabulate(positions.len(), |point| {
            if let Some(&Some(direction)) = self.directions.get(self.piece_of_point[point] as usize) {
                positions[point] + direction * distance
            } else {
                positions[point]
            }
        })
    }

    /// The mesh's `positions`, each moved by the offset of its piece.
    pub fn offset_by(&self, positions: &[DVec3], offsets: &[DVec3]) -> Vec<DVec3> {
        let offset_of = |point: usize| offsets.get(self.piece_of_point[point] as usize).copied();
        tabulate(positions.len(), |point| positions[point] + offset_of(point).unwrap_or_default())
    }

    /// How far each piece moves.
    pub fn offsets(&self, settings: &ExplodeSettings, context: &Context) -> Result<Vec<DVec3>> {
        let mut is_fixed = vec![false; self.groups.len()];
        for (&group, &fixed) in self.group_of_piece.iter().zip(settings.is_fixed) {
            is_fixed[group as usize] |= fixed;
        }
        let arms: Vec<DVec3> = self.groups.iter().map(|group| self.arm_of(group)).collect();
        let distance = settings.distance;
        let of_groups: Vec<DVec3> = match settings.mode {
            ExplodeMode::Distance => arms.iter().map(|arm| arm.normalize_or_zero() * distance).collect(),
            ExplodeMode::Scale => {
                let longest = arms.iter().map(|arm| arm.length()).fold(f64::MIN_POSITIVE, f64::max);
                arms.iter().map(|arm| arm / longest * distance).collect()
            }
            ExplodeMode::Axis => self.along_axis(&arms, &is_fixed, settings),
            ExplodeMode::Clear => self.cleared(&arms, &is_fixed, distance, context)?,
        };
        let of_piece =
            |&group: &u32| if is_fixed[group as usize] { DVec3::ZERO } else { of_groups[group as usize] };
        Ok(self.group_of_piece.iter().map(of_piece).collect())
    }

    /// From the centre of all pieces to that of `group`.
    fn arm_of(&self, group: &Group) -> DVec3 {
        let arm = group.bounds.centre() - self.centre;
        if arm.abs().max_element() > self.tolerance { arm } else { DVec3::ZERO }
    }

    /// Each layer of groups moves one step further along the axis than the layer before it. The middle layer stays, or
    /// else the first that has a fixed group.
    fn along_axis(&self, arms: &[DVec3], is_fixed: &[bool], settings: &ExplodeSettings) -> Vec<DVec3> {
        let axis =
            settings.axis.unwrap_or(DVec3::AXES[Bounds::of(arms.iter().copied()).extent().max_position()]);
        let mut levels: Vec<f64> = arms.iter().map(|arm| arm.dot(axis)).collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup_by(|later, kept| *later - *kept <= self.tolerance);
        let layer_of = |arm: &DVec3| levels.partition_point(|&level| level <= arm.dot(axis)) as f64 - 1.0;
        let last = levels.len() as f64 - 1.0;
        let fixed_layers =
            arms.iter().zip(is_fixed).filter(|(_, fixed)| **fixed).map(|(arm, _)| layer_of(arm));
        let still = fixed_layers.reduce(f64::min).unwrap_or(last / 2.0);
        let step = settings.distance / still.max(last - still).max(0.5);
        arms.iter().map(|arm| axis * ((layer_of(arm) - still) * step)).collect()
    }

    /// Greedy packing: from the centre outward, each group slides along its arm until its box is `gap` from all that have
    /// been placed. One at the centre, such as a piece inside another, goes up.
    fn cleared(&self, arms: &[DVec3], is_fixed: &[bool], gap: f64, context: &Context) -> Result<Vec<DVec3>> {
        let bounds_of = |group: usize| self.groups[group].bounds;
        let mut order: Vec<usize> = (0..arms.len()).filter(|&group| !bounds_of(group).is_empty()).collect();
        order.sort_by(|&a, &b| {
            let nearer_first = arms[a].length().total_cmp(&arms[b].length());
            let larger_first = bounds_of(b).size().total_cmp(&bounds_of(a).size());
            is_fixed[b].cmp(&is_fixed[a]).then(nearer_first).then(larger_first)
        });

        let mut placed = RTree::<Rectangle<[f64; 3]>>::new();
        let mut offsets = vec![DVec3::ZERO; arms.len()];
        for group in order {
            let direction = arms[group].normalize_or(DVec3::Y);
            let Bounds { min, max } = bounds_of(group);
            let mut offset = DVec3::ZERO;
            loop {
                context.check()?;
                let [low, high] = [min + offset - gap, max + offset + gap];
                // How far it must slide to be past `other`, along the axis by which that comes soonest.
                let slide_past = |other: &Rectangle<[f64; 3]>| {
                    let way = DVec3::select(
                        direction.cmpgt(DVec3::ZERO),
                        DVec3::from(other.upper()) - low,
                        high - DVec3::from(other.lower()),
                    );
                    ((way + self.tolerance.max(f64::MIN_POSITIVE)) / direction.abs()).min_element()
                };
                let near =
                    placed.locate_in_envelope_intersecting(AABB::from_corners(low.into(), high.into()));
                match near.map(slide_past).reduce(f64::max) {
                    Some(slide) if !is_fixed[group] => {
                        offset += direction * slide.max(1e-9 * (self.size + gap + offset.length()))
                    }
                    _ => break,
                }
            }
            placed.insert(Rectangle::from_corners((min + offset).into(), (max + offset).into()));
            offsets[group] = offset;
        }
        Ok(offsets)
    }

    /// For each piece, from 0 for the outermost once it has moved by its offset to 1 for the innermost that moves. Pieces
    /// that are equally far out have the same.
    pub fn turns(&self, offsets: &[DVec3]) -> Vec<f64> {
        let reach_of = |piece: usize| {
            (self.arm_of(&self.groups[self.group_of_piece[piece] as usize]) + offsets[piece]).length()
        };
        let moving = (0..offsets.len()).filter(|&piece| offsets[piece] != DVec3::ZERO);
        let mut reaches: Vec<f64> = moving.map(reach_of).collect();
        reaches.sort_by(|a, b| b.total_cmp(a));
        reaches.dedup_by(|later, kept| *kept - *later <= self.tolerance);
        let last = reaches.len().saturating_sub(1).max(1) as f64;
        let rank_of =
            |piece: usize| reaches.partition_point(|&reach| reach >= reach_of(piece)).saturating_sub(1);
        (0..offsets.len()).map(|piece| rank_of(piece) as f64 / last).collect()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.piece_of_point[..])
            + size_of_val(&self.directions[..])
            + size_of_val(&self.groups[..])
    }
}
