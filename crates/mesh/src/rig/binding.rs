//! Which bones and morph targets move each point of a mesh.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    pub bone: u32,
    pub weight: f32,
}

/// How far a morph target moves a point, at a weight of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Delta {
    pub morph: u32,
    pub offset: Vec3,
}

/// What moves one point.
#[derive(Clone, Debug, Default)]
pub struct PointBinding {
    pub influences: Vec<Influence>,
    pub deltas: Vec<Delta>,
}

impl PointBinding {
    /// Joins what it lists twice, keeps the `most` heaviest influences with the heaviest first, and makes their weights
    /// sum to 1.
    pub fn normalise(&mut self, most: usize) {
        /// Weights are ranked in steps of one part in this many, so that rounding does not decide between equal ones.
        const STEPS: f32 = 4096.0;
        self.influences.retain(|influence| influence.weight > 0.0);
        self.influences.sort_by_key(|influence| influence.bone);
        self.influences.dedup_by(|later, kept| {
            if later.bone == kept.bone {
                kept.weight += later.weight;
            }
            later.bone == kept.bone
        });
        self.influences.sort_by_key(|influence| std::cmp::Reverse((influence.weight * STEPS).round() as u64));
        self.influences.truncate(most);
        let sum: f64 = self.influences.iter().map(|influence| f64::from(influence.weight)).sum();
        for influence in &mut self.influences {
            influence.weight = (f64::from(influence.weight) / sum) as f32;
        }

        self.deltas.sort_by_key(|delta| delta.morph);
        self.deltas.dedup_by(|later, kept| {
            if later.morph == kept.morph {
                kept.offset += later.offset;
            }
            later.morph == kept.morph
        });
        self.deltas.retain(|delta| delta.offset != Vec3::ZERO);
    }
}

/// A [`PointBinding`] for each point, packed. A point without influences stays still.
#[derive(Clone, Debug, Default)]
pub struct Binding {
    influences: Vec<Influence>,
    deltas: Vec<Delta>,
    /// Where each point's run of those ends.
    influence_ends: Vec<usize>,
    delta_ends: Vec<usize>,
}

fn run_of(ends: &[usize], point: usize) -> Range<usize> {
    point.checked_sub(1).map_or(0, |before| ends[before])..ends[point]
}

impl FromIterator<PointBinding> for Binding {
    fn from_iter<I: IntoIterator<Item = PointBinding>>(points: I) -> Self {
        let mut binding = Self::default();
        for point in points {
            binding.influences.extend(point.influences);
            binding.deltas.extend(point.deltas);
            binding.influence_ends.push(binding.influences.len());
            binding.delta_ends.push(binding.deltas.len());
        }
        binding
    }
}

impl Binding {
    pub fn point_count(&self) -> usize {
        self.influence_ends.len()
    }

    #[inline]
    pub fn influences(&self, point: usize) -> &[Influence] {
        &self.influences[run_of(&self.influence_ends, point)]
    }

    #[inline]
    pub fn deltas(&self, point: usize) -> &[Delta] {
        &self.deltas[run_of(&self.delta_ends, point)]
    }

    pub fn of_point(&self, point: usize) -> PointBinding {
        PointBinding { influences: self.influences(point).to_vec(), deltas: self.deltas(point).to_vec() }
    }

    pub fn most_influences(&self) -> usize {
        (0..self.point_count()).map(|point| self.influences(point).len()).max().unwrap_or(0)
    }

    /// The morph targets that move any point, ascending.
    pub fn morphs(&self) -> Vec<u32> {
        let morphs: BTreeSet<u32> = self.deltas.iter().map(|delta| delta.morph).collect();
        morphs.into_iter().collect()
    }
}
