//! What a ray from the camera finds. It keeps the light from each source apart, so that shadows can be applied later.

use glam::{Vec3, Vec3A, Vec4};

/// The opaque thing at which a ray ended.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Target {
    #[default]
    Nothing,
    Ground,
    Object,
}

/// The shares of the key light and of the sky that a point can see, each from 0 to 1.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Visibility {
    pub key_light: f32,
    pub sky: f32,
}

impl Visibility {
    pub const FULL: Self = Self { key_light: 1.0, sky: 1.0 };
}

/// The light that a surface sends to the camera if nothing shadows it, in linear RGB.
#[derive(Clone, Copy, Default)]
pub(crate) struct Radiance {
    /// From the sky.
    pub ambient: Vec3,
    /// From the key light.
    pub direct: Vec3,
    /// What no shadow changes: emission, and all the light of translucent layers.
    pub unshadowed: Vec3,
}

impl Radiance {
    pub fn total(&self) -> Vec3A {
        (self.ambient + self.direct + self.unshadowed).into()
    }
}

/// There is one for each pixel, so its vectors are `Vec3`, which has no padding.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sample {
    pub target: Target,
    /// Where shadow rays start, a little above the surface.
    pub position: Vec3,
    pub normal: Vec3,
    pub flat_normal: Vec3,
    /// The width of a pixel there.
    pub footprint: f32,
    pub radiance: Radiance,
    /// The share of the ground or the background that shows through the objects.
    pub transmittance: f32,
    /// The first piece on the ray, or −1.
    pub piece: i32,
    /// The ray has met glass. A crack in that is often thinner than a pixel, so its neighbours may show no edge.
    pub has_met_glass: bool,
}

impl Sample {
    /// Its premultiplied colour and its alpha, with the shadows that `visibility` describes.
    #[inline]
    pub fn color(&self, visibility: Visibility) -> Vec4 {
        let Visibility { key_light, sky } = visibility;
        let Radiance { ambient, direct, unshadowed } = self.radiance;
        // The ground is a shadow catcher: it only darkens the background, so it is endless and suits any background.
        let background_share = match self.target {
            Target::Ground => 0.14 + 0.36 * key_light + 0.5 * sky,
            Target::Nothing | Target::Object => 1.0,
        };
        // Some ambient light reaches even a point that sees no sky.
        let ambient_share = 0.15 + 0.85 * sky;
        (direct * key_light + ambient * ambient_share + unshadowed)
            .extend(1.0 - self.transmittance * background_share)
    }

    /// Whether the two samples, of nearby pixels, lie on the same smooth surface and so may share their shadows.
    #[inline]
    pub fn is_on_surface_of(&self, other: &Self) -> bool {
        const LEAST_COSINE: f32 = 0.75;
        const MOST_PIXELS_OFF_PLANE: f32 = 2.0;

        if self.target != other.target {
            return false;
        }
        match self.target {
            Target::Nothing | Target::Ground => true,
            Target::Object => {
                let off_plane = (other.position - self.position).dot(self.flat_normal).abs();
                self.normal.dot(other.normal) > LEAST_COSINE
                    && off_plane < MOST_PIXELS_OFF_PLANE * self.footprint
            }
        }
    }

    /// Whether an edge that needs antialiasing lies between the two samples of neighbouring pixels.
    #[inline]
    pub fn has_edge_with(&self, other: &Self) -> bool {
        const LEAST_CONTRAST: f32 = 0.08;

        let shows_an_object = self.transmittance < 1.0 || other.transmittance < 1.0;
        if !shows_an_object {
            return false;
        }
        if self.has_met_glass || !self.is_on_surface_of(other) {
            return true;
        }
        let difference = self.color(Visibility::FULL) - other.color(Visibility::FULL);
        difference.abs().max_element() > LEAST_CONTRAST
    }
}
