//! What light does at the surface of glass, and the studio that glass mirrors.

use glam::Vec3A;

/// How a ray divides at a smooth surface between two clear media.
pub(crate) struct Split {
    pub reflected: Vec3A,
    /// The share of the light that goes that way.
    pub reflectance: f32,
    /// None in total internal reflection.
    pub refracted: Option<Vec3A>,
}

impl Split {
    /// By Snell's law and Fresnel's equations for unpolarised light. `normal` faces the ray, and `ratio` is the index of
    /// refraction on its side over that on the other.
    pub fn new(direction: Vec3A, normal: Vec3A, ratio: f32) -> Self {
        let incident = (-direction.dot(normal)).clamp(1e-4, 1.0);
        let reflected = (direction + normal * 2.0 * incident).normalize_or(normal);
        let squared = 1.0 - ratio * ratio * (1.0 - incident * incident);
        if squared <= 0.0 {
            return Self { reflected, reflectance: 1.0, refracted: None };
        }
        let transmitted = squared.sqrt();
        let across = (ratio * incident - transmitted) / (ratio * incident + transmitted);
        let along = (incident - ratio * transmitted) / (incident + ratio * transmitted);
        let refracted =
            (direction * ratio + normal * (ratio * incident - transmitted)).normalize_or(direction);
        Self { reflected, reflectance: (across * across + along * along) / 2.0, refracted: Some(refracted) }
    }
}

pub(crate) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The light from `direction`: a floor of the `background`'s colour, dark walls, a bright ceiling, and a softbox where the
/// key light is. Glass in even light would be invisible.
pub(crate) fn studio(direction: Vec3A, to_key_light: Vec3A, background: Vec3A) -> Vec3A {
    const WALL: f32 = 0.12;
    const CEILING: f32 = 1.3;
    const SOFTBOX: f32 = 7.0;
    let above = WALL + (CEILING - WALL) * smoothstep(0.15, 0.9, direction.y);
    let softbox = SOFTBOX * smoothstep(0.86, 0.95, direction.dot(to_key_light));
    (background * 0.85).lerp(Vec3A::splat(above), smoothstep(-0.45, 0.0, direction.y)) + softbox
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glass_reflects_four_percent_head_on_and_all_past_the_critical_angle() {
        assert!((Split::new(Vec3A::NEG_Y, Vec3A::Y, 1.0 / 1.5).reflectance - 0.04).abs() < 1e-6);
        let at = |degrees: f32| Vec3A::new(degrees.to_radians().sin(), -degrees.to_radians().cos(), 0.0);
        assert!((Split::new(at(30.0), Vec3A::Y, 1.0 / 1.5).refracted.unwrap().x - 0.5 / 1.5).abs() < 1e-6);
        // The critical angle is 41.8°.
        assert!(Split::new(at(41.0), Vec3A::Y, 1.5).refracted.is_some());
        assert!(Split::new(at(42.5), Vec3A::Y, 1.5).refracted.is_none());
    }
}
