//! What a file's scene holds besides faces: named objects, their animation, and lights.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

/// Plays a file's animation.
pub trait Animation: Send + Sync + std::fmt::Debug {
    /// Takes what hangs from `node` from its place at rest to its place at `time`, in the file's space.
    fn change(&self, node: usize, time: f64) -> DAffine3;
}

/// The motion of one animated node. Objects with equal movers move as one.
#[derive(Clone, Debug)]
pub struct Mover {
    animation: Arc<dyn Animation>,
    node: usize,
    /// From the file's space to the mesh's.
    space: DAffine3,
}

impl PartialEq for Mover {
    fn eq(&self, other: &Self) -> bool {
        (self.node, self.space) == (other.node, other.space) && Arc::ptr_eq(&self.animation, &other.animation)
    }
}

impl Mover {
    pub fn new(animation: Arc<dyn Animation>, node: usize) -> Self {
        Self { animation, node, space: DAffine3::IDENTITY }
    }

    /// Takes the mesh's points to where they are at `time`.
    pub fn change(&self, time: f64) -> DAffine3 {
        self.space * self.animation.change(self.node, time) * self.space.inverse()
    }
}

/// A node of a scene. If it has faces, they are the part of the same name.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub name: String,
    /// From its own axes to the mesh's.
    pub rest: DAffine3,
    pub mover: Option<Mover>,
    /// In its own axes.
    pub light: Option<Light>,
}

impl Object {
    /// From its own axes to the world's.
    pub fn matrix(&self, time: f64) -> DAffine3 {
        self.mover.as_ref().map_or(self.rest, |mover| mover.change(time) * self.rest)
    }

    pub(crate) fn transformed(&self, matrix: &DAffine3) -> Self {
        let can_undo = matrix.inverse().is_finite();
        let mover = self.mover.clone().filter(|_| can_undo);
        let mover = mover.map(|mover| Mover { space: *matrix * mover.space, ..mover });
        Self { rest: *matrix * self.rest, mover, ..self.clone() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Beam {
    Point,
    /// Full inside the first angle from its axis and gone outside the second, both in radians.
    Spot(f64, f64),
    Directional,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    pub beam: Beam,
    pub position: DVec3,
    /// A unit vector.
    pub direction: DVec3,
    /// What a face gets that faces it from 1 m away.
    pub intensity: f64,
    /// The power of the distance by which it weakens.
    pub falloff: u32,
    /// It has faded out at this distance.
    pub range: f64,
}

impl Light {
    pub fn transformed(&self, matrix: &DAffine3) -> Self {
        let direction = matrix.transform_vector3(self.direction).normalize_or(self.direction);
        Self { position: matrix.transform_point3(self.position), direction, ..*self }
    }

    /// The way from `point` to the light, as a unit vector and a distance.
    pub fn way_from(&self, point: DVec3) -> (DVec3, f64) {
        match self.beam {
            Beam::Directional => (-self.direction, f64::INFINITY),
            _ => (self.position - point).normalize_and_length(),
        }
    }

    /// What a face would get that is `distance` away, faces the light, and lies off its axis by an angle with
    /// this `cosine`. The fades are those of glTF's KHR_lights_punctual.
    fn strength(&self, distance: f64, cosine: f64, cone: (f64, f64)) -> f64 {
        if self.beam == Beam::Directional {
            return self.intensity;
        }
        let in_cone = ((cosine - cone.1) / (cone.0 - cone.1).max(1e-15)).clamp(0.0, 1.0);
        let reach = (distance / self.range) * (distance / self.range);
        let spread: f64 = (0..self.falloff).map(|_| distance.max(1e-9)).product();
        self.intensity * in_cone * in_cone * (1.0 - reach * reach).max(0.0) / spread
    }

    /// The cosines of a spot's two angles.
    fn cone(&self) -> (f64, f64) {
        match self.beam {
            Beam::Spot(inner, outer) => (libm::cos(inner), libm::cos(outer)),
            _ => (-1.0, -2.0),
        }
    }

    /// A function for what a face that faces the light gets at a point.
    pub fn field(self) -> impl Fn(DVec3) -> f64 + Sync {
        let cone = self.cone();
        move |point| {
            let (way, distance) = self.way_from(point);
            self.strength(distance, -way.dot(self.direction), cone)
        }
    }

    /// A function for the most that any point gets within a radius of a centre.
    pub fn ceiling(self) -> impl Fn(DVec3, f64) -> f64 + Sync {
        let cone = self.cone();
        move |centre, radius| {
            let (way, distance) = self.way_from(centre);
            // The ball fills a cone around `way`, and this turns `way` by that cone's angle towards the axis.
            let (cosine, sine) = (-way.dot(self.direction), (radius / distance).min(1.0));
            let (across, along) = ((1.0 - cosine * cosine).max(0.0).sqrt(), (1.0 - sine * sine).sqrt());
            let holds_axis = radius >= distance || cosine >= along;
            let nearest = if holds_axis { 1.0 } else { cosine * along + across * sine };
            self.strength((distance - radius).max(0.0), nearest, cone)
        }
    }
}
