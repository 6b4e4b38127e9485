//! How the texels of actors and frames are arranged in a texture.

/// The size of a vertex-animation texture, which has a texel for each actor in each frame.
#[derive(Clone, Copy)]
pub(super) struct TextureSize {
    pub width: usize,
    pub height: usize,
    /// A frame wraps onto further rows if it has more actors than the image is wide.
    pub rows_per_frame: usize,
}

impl TextureSize {
    pub fn new(actors: usize, frames: usize) -> Self {
        /// Every graphics card takes an image this wide.
        const MAX_WIDTH: usize = 8192;
        let width = actors.clamp(1, MAX_WIDTH);
        let rows_per_frame = actors.div_ceil(width).max(1);
        Self { width, height: rows_per_frame * frames, rows_per_frame }
    }
}
