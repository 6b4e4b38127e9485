//! Approximate convex decomposition, by parry's V-HACD (Mamou, "Volumetric hierarchical approximate convex
//! decomposition").

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use flinders_geom::triangle_points;
use flinders_job::{Context, Error, Result, bail, guarded};
use flinders_mesh::Mesh;
use glam::DVec3;
use rapier3d_f64::math::Vector;
use rapier3d_f64::parry::shape::SharedShape;
use rapier3d_f64::parry::transformation::vhacd::{VHACD, VHACDParameters};

use super::convert::{from_rapier, to_rapier};
use super::hull::{exact_hull, simplified_hull};

/// A body that fills this share of its hull counts as convex.
const NEARLY_CONVEX: f64 = 0.8;

/// A mesh in the solver's types.
pub(super) struct Triangles {
    pub points: Vec<Vector>,
    pub faces: Vec<[u32; 3]>,
}

impl Triangles {
    /// `mesh` with `pivot` at the origin, scaled about it.
    pub fn of(mesh: &Mesh, pivot: DVec3, scale: f64) -> Self {
        let points = mesh.positions.iter().map(|point| to_rapier((point - pivot) * scale)).collect();
        Self { points, faces: triangle_points(mesh) }
    }
}

/// How finely a body is decomposed.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    /// Voxels along the longest side.
    resolution: u32,
    most_parts: u32,
}

impl Detail {
    pub const FINE: Self = Self { resolution: 40, most_parts: 32 };
    pub const COARSE: Self = Self { resolution: 16, most_parts: 4 };
}

/// Convex parts of at most `budget` points each, for a body with this `volume`. There are none if its hull serves as
/// well, or if the library fails on it.
pub(super) fn convex_parts(
    triangles: Triangles,
    volume: f64,
    detail: Detail,
    budget: usize,
    context: &Context,
) -> Result<Vec<SharedShape>> {
    let Some(whole) = exact_hull(&triangles.points.iter().copied().map(from_rapier).collect::<Vec<_>>())
    else {
        return Ok(Vec::new());
    };
    if volume > NEARLY_CONVEX * whole.mass_properties(1.0).mass() {
        return Ok(Vec::new());
    }
    let Detail { resolution, most_parts } = detail;
    let settings = VHACDParameters { resolution, max_convex_hulls: most_parts, ..VHACDParameters::default() };
    let hulls = run_aside(context, move || {
        let Triangles { points, faces } = &triangles;
        let decompose =
            || VHACD::decompose(&settings, points, faces, true).compute_exact_convex_hulls(points, faces);
        guarded("the decomposition", decompose).unwrap_or_default()
    })?;

    let mut parts = Vec::new();
    for (points, _) in hulls {
        context.check()?;
        if points.len() > 2 {
            parts.push(simplified_hull(&points.into_iter().map(from_rapier).collect::<Vec<_>>(), budget));
        }
    }
    Ok(parts)
}

/// Runs `work` on a thread of its own, and waits for it only until the job is cancelled. The library can't be
/// interrupted, so a decomposition that is abandoned runs to its end and is thrown away. No other is started.
fn run_aside<T: Send + 'static>(context: &Context, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    const POLL: Duration = Duration::from_millis(20);
    context.check()?;
    let (sender, receiver) = channel();
    std::thread::Builder::new()
        .spawn(move || _ = sender.send(work()))
        .map_err(|error| Error::new(format!("can't start a thread: {error}")))?;
    loop {
        match receiver.recv_timeout(POLL) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) => context.check()?,
            Err(RecvTimeoutError::Disconnected) => bail!("the decomposition ended without a result"),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use flinders_geom::measure::Measures;
    use flinders_geom::primitives::torus;
    use flinders_job::testing::CancelAfter;

    use super::*;

    fn cancelled_after(checks: usize) -> Context {
        Context { progress: Arc::new(CancelAfter::new(checks)), ..Context::default() }
    }

    #[test]
    fn a_cancelled_job_does_not_wait_for_the_library() {
        // The work can't end before the test does.
        let (_keep_open, never) = channel::<()>();
        let error = run_aside(&cancelled_after(2), move || never.recv()).unwrap_err();
        assert!(error.to_string().contains("cancelled"));
    }

    #[test]
    fn a_ring_is_decomposed_unless_the_job_is_cancelled() {
        let ring = torus(1.0, 0.1, 12, 4);
        ring.validate().unwrap();
        let volume = Measures::of(&ring).volume;
        let parts = |context| {
            convex_parts(Triangles::of(&ring, DVec3::ZERO, 1.0), volume, Detail::COARSE, 16, &context)
        };
        assert!(parts(Context::default()).unwrap().len() > 1);
        assert!(parts(cancelled_after(1)).is_err());
    }
}
