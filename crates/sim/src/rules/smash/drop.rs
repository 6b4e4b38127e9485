//! A drop: the model is raised, and falls with a slight turn.

use flinders_job::{Context, Result, bail};
use glam::{DQuat, DVec3};

use super::target::{Target, least_for, wanted_share};
use crate::world::World;

/// A fall whose height is worked out starts about the model's size up, so that it is in the picture, with the speed that
/// it would have gained above. It lasts from the first to the second of these seconds, if it needs that long.
const FALL_SECONDS: [f64; 2] = [0.3, 0.85];
/// The share of the bonds that the first touch breaks, at a power of 1.
const BROKEN_SHARE: f64 = 0.2;
/// By how many radians it has turned when it lands, so that it lands on a corner.
const TILT: f64 = 0.22;
const TILT_AXIS: DVec3 = DVec3::new(0.48, 0.0, -0.877_268_488);

/// Raises the model by `height`, or as `power` needs. Returns the seconds until it lands.
pub(super) fn raise(
    target: &Target,
    height: Option<f64>,
    power: f64,
    world: &mut World,
    context: &Context,
) -> Result<f64> {
    if !target.structure.asset().anchors().is_empty() {
        bail!("a model that is dropped can't be anchored; set the bonds' `anchors` to none");
    }
    let row = target.frame.row;
    let pose = target.frame.pose;
    let arms: Vec<DVec3> = world.particles.info[row]
        .body
        .properties()
        .points
        .iter()
        .map(|&point| pose.carry(point).position - pose.position)
        .collect();
    let lowest_arm = |tilt: f64| {
        let up = DQuat::from_axis_angle(TILT_AXIS, -tilt) * DVec3::Y;
        let lowest = arms.iter().copied().min_by(|a, b| a.dot(up).total_cmp(&b.dot(up))).unwrap_or_default();
        (lowest, up)
    };

    let gravity = target.pace;
    let (height, first_speed) = match height {
        Some(height) => (height, 0.0),
        None => {
            let (arm, up) = lowest_arm(TILT);
            let response = target.response_at(pose.position + arm, up, context)?;
            let wanted = wanted_share(BROKEN_SHARE, power);
            let broken_share =
                |speed: f64| target.broken_share(&response, 0.4 * target.mass * speed * speed, speed);
            let least = target.natural_speed() * power.sqrt().max(1e-3);
            let speed = least_for(wanted, least, 30.0 * least, broken_share);
            let speed_one_size_up = (speed * speed - 2.0 * gravity * target.size()).max(0.0).sqrt();
            let seconds = ((speed - speed_one_size_up) / gravity)
                .clamp(FALL_SECONDS[0], FALL_SECONDS[1])
                .min(speed / gravity);
            let first_speed = speed - gravity * seconds;
            ((first_speed + speed) / 2.0 * seconds, first_speed)
        }
    };

    let time_to_fall =
        |height: f64| ((first_speed * first_speed + 2.0 * gravity * height).sqrt() - first_speed) / gravity;
    // A wide model that is low down has no room to turn.
    let tilt = TILT.min(height / target.bounds.extent().with_y(0.0).length().max(f64::MIN_POSITIVE));
    let motion = &mut world.particles.motion[row];
    motion.pose.position.y += height;
    motion.previous = motion.pose;
    motion.velocity.y -= first_speed;
    if height > 0.0 {
        motion.spin += TILT_AXIS * tilt / time_to_fall(height);
    }
    let (arm, up) = lowest_arm(tilt);
    Ok(time_to_fall((height + pose.position.y + arm.dot(up) - target.bounds.min.y).max(0.0)))
}
