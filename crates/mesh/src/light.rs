//! Point, spot and directional lights. They fade as glTF's KHR_lights_punctual says.

use glam::{DAffine3, DVec3};
use serde::Serialize;

/// How a light spreads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Beam {
    Point,
    /// Full inside the first angle from its axis and gone outside the second, both in radians.
    Spot(f64, f64),
    Directional,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Light {
    pub beam: Beam,
    pub position: DVec3,
    /// The unit vector along which it shines.
    pub direction: DVec3,
    /// The illuminance on a face that faces it from 1 m away.
    pub intensity: f64,
    /// The power of the distance by which it weakens.
    pub falloff: u32,
    /// It has faded out at this distance.
    pub range: f64,
}

/// The cosines of a spot's two angles.
#[derive(Clone, Copy)]
struct Cone {
    inner_cosine: f64,
    outer_cosine: f64,
}

impl Cone {
    fn of(beam: Beam) -> Self {
        match beam {
            Beam::Spot(inner, outer) => {
                Self { inner_cosine: libm::cos(inner), outer_cosine: libm::cos(outer) }
            }
            // Every direction is inside this inner cone.
            Beam::Point | Beam::Directional => Self { inner_cosine: -1.0, outer_cosine: -2.0 },
        }
    }

    /// From 0 at the outer angle to 1 at the inner one.
    fn share(self, cosine: f64) -> f64 {
        let width = (self.inner_cosine - self.outer_cosine).max(1e-15);
        ((cosine - self.outer_cosine) / width).clamp(0.0, 1.0)
    }
}

impl Light {
    pub fn transformed(&self, matrix: &DAffine3) -> Self {
        let direction = matrix.transform_vector3(self.direction).normalize_or(self.direction);
        Self { position: matrix.transform_point3(self.position), direction, ..*self }
    }

    /// The unit vector from `point` to the light, and the distance.
    pub fn way_from(&self, point: DVec3) -> (DVec3, f64) {
        match self.beam {
            Beam::Directional => (-self.direction, f64::INFINITY),
            Beam::Point | Beam::Spot(..) => (self.position - point).normalize_and_length(),
        }
    }

    /// The illuminance on a face that faces the light, is `distance` away, and lies off its axis by an angle with
    /// this `cosine`.
    fn illuminance(&self, distance: f64, cosine: f64, cone: Cone) -> f64 {
        if self.beam == Beam::Directional {
            return self.intensity;
        }
        let in_cone = cone.share(cosine);
        let range_share_squared = (distance / self.range) * (distance / self.range);
        let in_range = (1.0 - range_share_squared * range_share_squared).max(0.0);
        // Unlike `powi`, a product gives the same bits on every platform.
        let attenuation: f64 = (0..self.falloff).map(|_| distance.max(1e-9)).product();
        self.intensity * in_cone * in_cone * in_range / attenuation
    }

    /// A function for the illuminance at a point, on a face that faces the light.
    pub fn field(self) -> impl Fn(DVec3) -> f64 + Sync {
        let cone = Cone::of(self.beam);
        move |point| {
            let (to_light, distance) = self.way_from(point);
            self.illuminance(distance, -to_light.dot(self.direction), cone)
        }
    }

    /// A function for an upper bound of [`field`](Self::field) in the ball with a centre and a radius.
    pub fn ceiling(self) -> impl Fn(DVec3, f64) -> f64 + Sync {
        let cone = Cone::of(self.beam);
        move |centre, radius| {
            let (to_light, distance) = self.way_from(centre);
            // Seen from the light, the centre is at one angle from the axis, and the ball reaches another from it.
            let centre_cosine = -to_light.dot(self.direction);
            let centre_sine = (1.0 - centre_cosine * centre_cosine).max(0.0).sqrt();
            let ball_sine = (radius / distance).min(1.0);
            let ball_cosine = (1.0 - ball_sine * ball_sine).sqrt();
            // The least angle from the axis is the difference of the two, or 0 if the axis meets the ball.
            let meets_axis = radius >= distance || centre_cosine >= ball_cosine;
            let cosine = if meets_axis { 1.0 } else { centre_cosine * ball_cosine + centre_sine * ball_sine };
            self.illuminance((distance - radius).max(0.0), cosine, cone)
        }
    }
}
