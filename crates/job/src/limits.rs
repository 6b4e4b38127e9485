//! The sizes past which a job is refused before it takes the memory.

use crate::bail;
use crate::error::Result;
use crate::text::grouped;

/// The largest job that is attempted. Each limit has a flag that raises it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Limits {
    /// In one mesh.
    pub faces: usize,
    /// All that one simulation ever makes, living or not.
    pub particles: usize,
    pub frames: usize,
    /// In pixels, along either side.
    pub image_size: usize,
    /// How deep the objects of a file may lie within each other.
    pub nesting: usize,
    /// The bytes that a compressed file may unpack to.
    pub unpacked: usize,
    pub expression_depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            faces: 100_000_000,
            particles: 10_000_000,
            frames: 100_000,
            image_size: 32_768,
            nesting: 1_000,
            // 8 GiB, or all that a 32-bit machine can address.
            unpacked: (1_usize << 30).saturating_mul(8),
            expression_depth: 128,
        }
    }
}

impl Limits {
    /// Corners are indexed by `u32`, so no flag can raise the faces past this.
    pub const MOST_FACES: usize = 1_000_000_000;
    /// The expression parser recurses, so no flag can raise the depth past what a thread's stack holds.
    pub const MOST_EXPRESSION_DEPTH: usize = 1_000;

    pub fn check_faces(&self, count: usize) -> Result<()> {
        check(count, self.faces.min(Self::MOST_FACES), "faces", "max-faces")
    }

    pub fn check_particles(&self, count: usize) -> Result<()> {
        check(count, self.particles, "particles", "max-particles")
    }

    /// Each source that is cut counts as `weight` particles.
    pub fn check_sources(&self, count: usize, weight: usize) -> Result<()> {
        /// A low limit on particles still allows this many.
        const ALWAYS_ALLOWED: usize = 1000;
        check(count, (self.particles / weight).max(ALWAYS_ALLOWED), "sources to break", "max-particles")
    }

    pub fn check_frames(&self, count: usize) -> Result<()> {
        check(count, self.frames, "frames", "max-frames")
    }

    pub fn check_image_size(&self, pixels: usize) -> Result<()> {
        check(pixels, self.image_size, "pixels along an image's side", "max-image-size")
    }

    pub fn check_nesting(&self, depth: usize) -> Result<()> {
        check(depth, self.nesting, "levels of nesting", "max-nesting")
    }

    pub fn check_unpacked(&self, bytes: usize) -> Result<()> {
        check(bytes, self.unpacked, "unpacked bytes", "max-unpacked")
    }

    pub fn check_expression_depth(&self, depth: usize) -> Result<()> {
        let limit = self.expression_depth.min(Self::MOST_EXPRESSION_DEPTH);
        check(depth, limit, "levels in an expression", "max-expression-depth")
    }
}

fn check(count: usize, limit: usize, what: &str, flag: &str) -> Result<()> {
    if count > limit {
        bail!("{} {what} are over the limit of {}; --{flag} raises it", grouped(count), grouped(limit));
    }
    Ok(())
}
