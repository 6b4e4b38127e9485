//! What a user can ask of a picture.

use flinders_job::{Limits, Result, bail};
use flinders_value::Color;
use glam::DVec3;

use crate::camera::View;

#[derive(Clone, Debug)]
pub struct Settings {
    /// Width and height, in pixels.
    pub size: [u32; 2],
    pub view: View,
    /// The point in the middle of the picture. Without one, the picture is centred on what it shows.
    pub look_at: Option<DVec3>,
    /// The angle from the picture's top to its bottom, in degrees.
    pub fov: f64,
    /// The camera goes round its target once over the frames.
    pub turntable: bool,
    /// Without one, it is transparent.
    pub background: Option<Color>,
    /// Shadows fall on a plane under the model.
    pub ground: bool,
    /// The one frame to show.
    pub frame: Option<u32>,
    /// How many frames to show side by side in one picture.
    pub sheet: Option<usize>,
    pub color_by: Option<ColorBy>,
    /// Each piece has its number written on it.
    pub labels: bool,
    /// The bonds and anchors that hold are drawn over it.
    pub bonds: bool,
    /// What remains of the model is white, all else is black, and nothing is lit.
    pub matte: bool,
    /// Shadow rays, and as many occlusion rays, for each pixel. Without it, fewer in motion than in a still.
    pub samples: Option<usize>,
    /// For what share of the time between two frames the shutter is open.
    pub shutter: f64,
}

/// What decides the colours, in place of the materials.
#[derive(Clone, Debug, PartialEq)]
pub enum ColorBy {
    Piece,
    Part,
    Fragment,
    /// The sensor value that decides when a fragment breaks off.
    Sensor,
    /// The time at which a fragment breaks off.
    Birth,
    /// A piece's stress, as a share of its strength.
    Stress,
    /// Whether a face is a fragment's outside, edge or back.
    Role,
    Attribute(String),
}

impl ColorBy {
    /// Any other word is the name of an attribute.
    pub(crate) const KEYWORDS: [(&str, Self); 7] = [
        ("piece", Self::Piece),
        ("part", Self::Part),
        ("fragment", Self::Fragment),
        ("sensor", Self::Sensor),
        ("birth", Self::Birth),
        ("stress", Self::Stress),
        ("role", Self::Role),
    ];

    pub fn parse(text: &str) -> Self {
        for (keyword, color_by) in Self::KEYWORDS {
            if keyword == text {
                return color_by;
            }
        }
        Self::Attribute(text.to_owned())
    }

    /// Whether fragments must show as such before they have broken off.
    pub fn shows_cracks(&self) -> bool {
        matches!(self, Self::Fragment | Self::Sensor | Self::Birth | Self::Stress)
    }
}

/// Reads a width and a height, such as `960x540`.
pub fn parse_size(text: &str, limits: &Limits) -> Result<[u32; 2]> {
    /// An 8K picture. Each pixel takes about 100 bytes while it is made.
    const MOST_PIXELS: u64 = 8192 * 4608;

    let (width, height) = text.split_once(['x', 'X', '×', ',']).unwrap_or_default();
    let parse_side = |side: &str| side.trim().parse::<u32>();
    let (Ok(width @ 1..), Ok(height @ 1..)) = (parse_side(width), parse_side(height)) else {
        bail!("`{text}` is not a size of 1 pixel or more, such as 960x540")
    };
    if u64::from(width) * u64::from(height) > MOST_PIXELS {
        bail!("the size {text} is too large: a picture can have as many pixels as 8192x4608");
    }
    limits.check_image_size(width.max(height) as usize)?;
    Ok([width, height])
}
