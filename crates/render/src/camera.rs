//! The camera, and how a user says where it stands.

use std::f64::consts::TAU;

use flinders_job::{Result, bail};
use flinders_value::{Amount, Unit};
use glam::{DMat3, DQuat, DVec2, DVec3};

/// Where the camera stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    /// From the front and a little to the right, or from the side of a model that travels.
    Auto,
    /// In this direction from its target, just far enough away to see everything.
    From(DVec3),
    At(DVec3),
}

impl View {
    /// Reads a side such as `front`, the angles `around,up`, or a position `x,y,z`.
    pub fn parse(text: &str) -> Result<Self> {
        let numbers = match text.to_ascii_lowercase().as_str() {
            "auto" => return Ok(Self::Auto),
            "front" => "0,0",
            "right" => "90,0",
            "back" => "180,0",
            "left" => "270,0",
            "top" => "0,90",
            "bottom" => "0,-90",
            _ => text,
        };
        match numbers.split(',').collect::<Vec<_>>()[..] {
            [around, up] => {
                let around = parse_amount(around, Unit::Angle)?.to_radians();
                let up = parse_amount(up, Unit::Angle)?.to_radians();
                Ok(Self::From(direction(around, up)))
            }
            [x, y, z] => {
                let length = |text| parse_amount(text, Unit::Length);
                Ok(Self::At(DVec3::new(length(x)?, length(y)?, length(z)?)))
            }
            _ => bail!(
                "`{text}` is not a camera: give front, back, left, right, top or bottom, two angles such as 30,20, or x,y,z"
            ),
        }
    }
}

/// The unit vector at these angles from the front, in radians.
pub(crate) fn direction(around: f64, up: f64) -> DVec3 {
    DQuat::from_rotation_y(around) * DQuat::from_rotation_x(-up) * DVec3::Z
}

/// A length in metres or an angle in degrees, limited to what is safe to compute with.
fn parse_amount(text: &str, unit: Unit) -> Result<f64> {
    const LARGEST: f64 = 1e15;
    Ok(Amount::parse(text, unit, false, 1.0)?.fixed.clamp(-LARGEST, LARGEST))
}

/// A pinhole camera with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: DVec3,
    pub look_at: DVec3,
    /// From the picture's top to its bottom, in degrees.
    pub fov: f64,
}

impl Camera {
    /// The columns are its right, its up and its back.
    pub(crate) fn axes(&self) -> DMat3 {
        let back = (self.position - self.look_at).normalize_or(DVec3::Z);
        let is_vertical = back.y.abs() > 1.0 - 1e-12;
        let right = if is_vertical { DVec3::X } else { DVec3::Y.cross(back).normalize() };
        DMat3::from_cols(right, back.cross(right), back)
    }

    /// Half the picture's width and height, at a distance of 1. `aspect` is the width over the height.
    pub(crate) fn half_extent(&self, aspect: f64) -> DVec2 {
        DVec2::new(aspect, 1.0) * libm::tan(self.fov.to_radians() / 2.0)
    }

    /// The camera after it has gone round its target by a share of a full turn.
    pub(crate) fn orbited(&self, turns: f64) -> Self {
        let offset = DQuat::from_rotation_y(-TAU * turns) * (self.position - self.look_at);
        Self { position: self.look_at + offset, ..*self }
    }
}
