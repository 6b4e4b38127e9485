//! Which bones and morph targets move each point of a mesh, and linear blend skinning by those.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::keys::Trs;
use super::playing::RigPose;
use crate::attribute::Attribute;
use crate::clip::Shape;
use crate::mesh::Mesh;
use crate::parallel::tabulate;
use crate::transform::DirectionMap;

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

    /// What takes `point` from its place at rest to its place in `pose`: its morphs, and then the mean of its bones.
    #[inline]
    pub fn matrix(&self, point: usize, pose: &RigPose) -> DAffine3 {
        let mut matrix = DAffine3::IDENTITY;
        if let [first, others @ ..] = self.influences(point) {
            // Weights are taken against the first bone, so their rounding does not grow with the distance from the origin.
            let base = pose.bones[first.bone as usize];
            matrix = base;
            for influence in others {
                let bone = &pose.bones[influence.bone as usize];
                matrix.matrix3 += (bone.matrix3 - base.matrix3) * f64::from(influence.weight);
                matrix.translation += (bone.translation - base.translation) * f64::from(influence.weight);
            }
        }
        for delta in self.deltas(point) {
            let offset = delta.offset.as_dvec3() * pose.morph_weights[delta.morph as usize];
            matrix.translation += matrix.matrix3 * offset;
        }
        matrix
    }

    /// The bound `points`, where `pose` puts them.
    pub fn moved(&self, points: &[DVec3], pose: &RigPose) -> Vec<DVec3> {
        tabulate(points.len(), |point| self.matrix(point, pose).transform_point3(points[point]))
    }

    /// The bound `mesh` in `pose`, as an ordinary mesh.
    pub fn deformed(&self, mesh: &Mesh, pose: &RigPose) -> Mesh {
        let mut deformed = Mesh { positions: Arc::new(self.moved(&mesh.positions, pose)), ..mesh.clone() };
        deformed.take_rig();
        if !mesh.attributes.iter().any(|attribute| attribute.meaning.is_direction()) {
            return deformed;
        }
        let maps =
            tabulate(mesh.positions.len(), |point| DirectionMap::new(self.matrix(point, pose).matrix3));
        let points = mesh.topology.corners();
        let own_rows = Arc::new(tabulate(points.len(), |corner| corner as u32));
        for attribute in deformed.directions_mut() {
            let turned =
                |corner: usize| maps[points[corner] as usize].apply(attribute.meaning, attribute.get(corner));
            *attribute =
                Attribute { index: Some(own_rows.clone()), ..attribute.with_rows(points.len(), turned) };
        }
        deformed
    }

    /// The rigid motion that comes nearest to what `pose` does to some `faces` of the bound `mesh`. It moves the mean of
    /// a sample of their corners exactly, and turns as their bones do on average.
    pub fn rigid_fit(&self, mesh: &Mesh, faces: Range<usize>, pose: &RigPose) -> DAffine3 {
        const SAMPLES: usize = 24;
        let corners =
            &mesh.topology.corners()[mesh.topology.start(faces.start)..mesh.topology.start(faces.end)];
        let count = corners.len().min(SAMPLES);
        let mut from = DVec3::ZERO;
        let mut to = DVec3::ZERO;
        let mut mean = DMat3::ZERO;
        for sample in 0..count {
            let point = corners[sample * corners.len() / count] as usize;
            let matrix = self.matrix(point, pose);
            from += mesh.positions[point] / count as f64;
            to += matrix.transform_point3(mesh.positions[point]) / count as f64;
            mean += matrix.matrix3;
        }
        let rotation = Trs::of(&DAffine3::from_mat3(mean)).rotation;
        DAffine3::from_rotation_translation(rotation, to - rotation * from)
    }
}

/// How a set of shapes is bent in one frame. It applies before the actor's pose does.
#[derive(Debug)]
pub struct Deformation {
    /// For the points of the whole set.
    pub binding: Arc<Binding>,
    pub pose: Arc<RigPose>,
}

impl Deformation {
    /// See [`Binding::rigid_fit`].
    pub fn rigid_fit(&self, shape: &Shape) -> DAffine3 {
        self.binding.rigid_fit(&shape.set.mesh, shape.faces(), &self.pose)
    }
}
