//! Helpers: points and particles that break whatever they come near, anywhere on their way through a tick.

use flinders_job::{Result, bail};
use flinders_mesh::{Object, Pose};
use glam::DVec3;

use super::source::Sensed;
use crate::{Input, Selector};

#[derive(Clone)]
pub struct Helpers {
    pub on: Input,
    pub points: Vec<Input>,
    /// Objects of a file.
    pub objects: Vec<Object>,
    pub group: Option<Selector>,
    pub distance: Input,
}

impl Helpers {
    /// The attached fragments that a helper touches, some more than once. `rows` are those of the group. `trail`
    /// holds where the listed helpers were in the last tick, as offsets from the source, and is brought up to date.
    pub(super) fn touch(&self, source: &Sensed, rows: &[u32], trail: &mut Vec<DVec3>) -> Result<Vec<usize>> {
        let Sensed { scope, motion, cut, remains, body, .. } = source;
        if self.points.is_empty() && self.objects.is_empty() && self.group.is_none() {
            bail!("`use_helpers` is on, but there are no `helpers` and no `helper_group`");
        }
        let of_objects = self.objects.iter().map(|object| Ok(object.matrix(scope.step.time).translation));
        let places = self.points.iter().map(|point| scope.vector(point)).chain(of_objects);
        let now = places.map(|place| Ok(motion.pose.offset_of(place?))).collect::<Result<Vec<_>>>()?;
        let before = std::mem::replace(trail, now);
        let listed = trail.iter().enumerate().map(|(at, &to)| ([*before.get(at).unwrap_or(&to), to], 1.0));
        let particles = rows.iter().filter(|&&row| scope.row != Some(row as usize)).map(|&row| {
            let helper = &scope.world.particles.motion[row as usize];
            let offset = |own: &Pose, other: &Pose| own.offset_of(other.position);
            (
                [offset(&motion.previous, &helper.previous), offset(&motion.pose, &helper.pose)],
                helper.pose.scale,
            )
        });
        let (distance, mut touched) = (source.length(&self.distance)? / source.scale(), Vec::new());
        for ([from, to], scale) in listed.chain(particles) {
            // Tessellation may have moved the surface out a little past the body's radius.
            let is_near = from.length() - from.distance(to) <= 1.5 * body.build().radius + distance * scale;
            if is_near {
                let is_attached = |triangle: usize| remains.attached[cut.fragment_of(triangle)];
                let path = [from, to].map(|offset| body.pivot() + offset);
                cut.rays().along(path, distance * scale, is_attached, |triangle| {
                    touched.push(cut.fragment_of(triangle))
                });
            }
        }
        Ok(touched)
    }
}
