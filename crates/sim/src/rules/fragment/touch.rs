//! Breaking by touch: points, objects and particles, called helpers, break the fragments that they come near.
//!
//! Each helper is a sphere that is swept along its path through the tick, so a fast one can't skip a thin source. The
//! path is taken in the source's own coordinates, so the source may move too.

use flinders_job::{Result, bail};
use flinders_mesh::Object;
use glam::DVec3;

use super::sensed::Sensed;
use crate::controls::Selector;
use crate::input::Input;

/// Fragment's settings for breaking by touch.
#[derive(Clone)]
pub struct Helpers {
    pub on: Input,
    pub points: Vec<Input>,
    /// Objects of a file.
    pub objects: Vec<Object>,
    /// Particles.
    pub group: Option<Selector>,
    /// How near a helper must come. For a particle, it is multiplied by the particle's scale.
    pub distance: Input,
}

/// A sphere that moves in a straight line. Its ends are offsets from the source's pivot, in the cut's coordinates.
struct Sweep {
    from: DVec3,
    to: DVec3,
    radius: f64,
}

impl Helpers {
    /// The attached fragments that a helper touches in this tick. A fragment may be listed more than once.
    ///
    /// `rows` are those of the group's particles. `last_offsets` holds where the points and the objects were in the
    /// last tick, relative to the source, and is brought up to date.
    pub(super) fn touch(
        &self,
        source: &Sensed,
        rows: &[u32],
        last_offsets: &mut Vec<DVec3>,
    ) -> Result<Vec<usize>> {
        if self.points.is_empty() && self.objects.is_empty() && self.group.is_none() {
            bail!("`use_helpers` is on, but there are no `helpers` and no `helper_group`");
        }
        let scope = &source.scope;
        let offsets = self.offsets(source)?;
        let radius = source.length(&self.distance)? / source.scale();
        let mut touched = Vec::new();
        let reach = reach_of(source);

        for (index, &to) in offsets.iter().enumerate() {
            let from = last_offsets.get(index).copied().unwrap_or(to);
            Sweep { from, to, radius }.add_touched(source, reach, &mut touched)?;
        }
        *last_offsets = offsets;

        for (index, &row) in rows.iter().enumerate() {
            scope.step.context.check_at(index)?;
            let is_source_itself = scope.row == Some(row as usize);
            if is_source_itself {
                continue;
            }
            let helper = &scope.world.particles.motion[row as usize];
            let sweep = Sweep {
                from: source.motion.previous.offset_of(helper.previous.position),
                to: source.motion.pose.offset_of(helper.pose.position),
                radius: radius * helper.pose.scale,
            };
            sweep.add_touched(source, reach, &mut touched)?;
        }
        Ok(touched)
    }

    /// Where the points and then the objects are in this tick, relative to the source.
    fn offsets(&self, source: &Sensed) -> Result<Vec<DVec3>> {
        let pose = &source.motion.pose;
        let mut offsets = Vec::with_capacity(self.points.len() + self.objects.len());
        for point in &self.points {
            offsets.push(pose.offset_of(source.scope.vector(point)?));
        }
        for object in &self.objects {
            offsets.push(pose.offset_of(object.matrix(source.scope.step.time).translation));
        }
        Ok(offsets)
    }
}

/// No point of the source's outside is further than this from its pivot.
fn reach_of(source: &Sensed) -> f64 {
    /// Tessellation may have moved the surface out a little past the body's radius.
    const RADIUS_MARGIN: f64 = 1.5;
    match source.outside.bent_bounds() {
        Some(bounds) => bounds.centre().distance(source.body.pivot()) + bounds.size() / 2.0,
        None => RADIUS_MARGIN * source.body.properties().radius,
    }
}

impl Sweep {
    /// Adds to `touched` the fragment of each attached triangle that the sphere meets. The source has this `reach`.
    #[inline]
    fn add_touched(&self, source: &Sensed, reach: f64, touched: &mut Vec<usize>) -> Result<()> {
        let least_distance_from_pivot = self.from.length() - self.from.distance(self.to);
        let is_near = least_distance_from_pivot <= reach + self.radius;
        if !is_near {
            return Ok(());
        }
        source.scope.step.context.check()?;
        let cut = source.cut;
        let pivot = source.body.pivot();
        source.outside.rays().along(
            [pivot + self.from, pivot + self.to],
            self.radius,
            |triangle| source.is_attached(cut.fragment_of(triangle)),
            |triangle| touched.push(cut.fragment_of(triangle)),
        );
        Ok(())
    }
}
