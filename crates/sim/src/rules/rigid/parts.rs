//! Convex parts that stand for a concave body.

use flinders_geom::convex::decompose;
use flinders_job::{Context, Result, guarded};
use flinders_mesh::Mesh;
use glam::DVec3;
use rapier3d_f64::parry::shape::SharedShape;
use rapier3d_f64::parry::transformation::try_convex_hull;

use super::convert::{from_rapier, to_rapier};
use super::hull::simplified_hull;

/// The most parts that one body gets.
pub(super) const MOST_PARTS: usize = 32;

pub(super) struct ConvexParts {
    /// There are none if the body's hull serves as well.
    pub hulls: Vec<SharedShape>,
    /// They fill more of its hollows than they should.
    pub is_coarse: bool,
}

impl ConvexParts {
    /// At most `most_parts` hulls of at most `budget` points each. `place` moves the points of `mesh`.
    pub fn of(
        mesh: &Mesh,
        place: impl Fn(DVec3) -> DVec3,
        most_parts: usize,
        budget: usize,
        context: &Context,
    ) -> Result<Self> {
        const MOST_FILLED: f64 = 0.15;
        let decomposition = decompose(mesh, most_parts, &hull_volume, context)?;
        let mut hulls = Vec::new();
        for points in decomposition.parts {
            context.check()?;
            hulls.push(simplified_hull(&points.into_iter().map(&place).collect::<Vec<_>>(), budget));
        }
        Ok(Self { hulls, is_coarse: decomposition.filled > MOST_FILLED })
    }
}

pub(super) fn note_coarse_parts(context: &Context) {
    let text = "some shapes are too concave for the number of convex parts that they get, which fill some of their hollows";
    context.note("collider_simplified", text);
}

/// It is 0 for points that span no volume.
fn hull_volume(points: &[DVec3]) -> f64 {
    /// Of more points than this, an even sample is taken.
    const MOST_POINTS: usize = 2000;
    let sample = points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1));
    let sample: Vec<_> = sample.map(|point| to_rapier(point - points[0])).collect();
    let Ok(Ok((corners, faces))) = guarded("the hull", || try_convex_hull(&sample)) else { return 0.0 };
    let cone = |face: &[u32; 3]| {
        let [a, b, c] = face.map(|corner| from_rapier(corners[corner as usize]));
        a.dot(b.cross(c)) / 6.0
    };
    faces.iter().map(cone).sum::<f64>().abs()
}

#[cfg(test)]
mod tests {
    use flinders_geom::primitives::torus;
    use flinders_job::testing::assert_cancellable;

    use super::*;

    #[test]
    fn a_decomposition_can_be_cancelled() {
        let ring = torus(1.0, 0.1, 12, 4);
        ring.validate().unwrap();
        assert_cancellable(30, |context| ConvexParts::of(&ring, |point| point, 8, 16, context));
    }

    #[test]
    fn too_few_parts_for_a_ring_are_called_coarse() {
        let ring = torus(1.0, 0.1, 24, 6);
        let parts = |most| ConvexParts::of(&ring, |point| point, most, 16, &Context::default()).unwrap();
        // Two halves fill all of the hole.
        assert!(parts(2).is_coarse && parts(2).hulls.len() == 2);
        assert!(!parts(MOST_PARTS).is_coarse);
    }
}
