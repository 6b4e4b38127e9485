//! GIF. Each frame holds only the pixels that changed, in a palette of their own. That keeps the file small, and
//! what stands still from flickering. The palettes come from the NeuQuant quantiser.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use color_quant::NeuQuant;
use flinders_job::{Context, Error, Result, bail};
use flinders_mesh::tabulate;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use image::RgbaImage;

use crate::cancel::{abandonable, map_pixels};

/// Red, green, blue and alpha.
type Pixel = [u8; 4];

/// The palette's indices below this are the quantiser's.
const BACKGROUND_INDEX: u8 = 254;
/// It leaves a pixel as it was.
const TRANSPARENT_INDEX: u8 = 255;

pub(super) struct Gif {
    encoder: Encoder<BufWriter<File>>,
    width: u16,
    height: u16,
    fps: f64,
    /// Each frame then starts from nothing, since a later frame can't make a pixel transparent again.
    has_alpha: bool,
    /// The colour that each pixel had when it was last written. It is empty before the first frame.
    written: Vec<Pixel>,
    frame_count: u32,
}

fn write_error(error: impl std::fmt::Display) -> Error {
    Error::new(format!("can't write it: {error}"))
}

impl Gif {
    pub fn create(path: &Path, size: [u32; 2], fps: f64, has_alpha: bool) -> Result<Self> {
        let [Ok(width), Ok(height)] = size.map(u16::try_from) else {
            bail!("a GIF can't be over 65,535 pixels along a side")
        };
        let file = BufWriter::new(File::create(path).map_err(write_error)?);
        let mut encoder = Encoder::new(file, width, height, &[]).map_err(write_error)?;
        encoder.set_repeat(Repeat::Infinite).map_err(write_error)?;
        Ok(Self { encoder, width, height, fps, has_alpha, written: Vec::new(), frame_count: 0 })
    }

    pub fn add(&mut self, picture: &RgbaImage, context: &Context) -> Result<()> {
        let (pixels, _) = picture.as_chunks::<4>();
        // The top left pixel nearly always shows the background.
        let background = pixels[0];
        let is_drawn = tabulate(pixels.len(), |index| self.must_draw(index, pixels[index], background));

        self.written.resize(pixels.len(), [0; 4]);
        let mut foreground = Vec::new();
        for (index, &pixel) in pixels.iter().enumerate() {
            context.check_at(index)?;
            if is_drawn[index] {
                self.written[index] = pixel;
                if pixel != background {
                    foreground.push(pixel);
                }
            }
        }
        let palette = Palette::new(foreground, background);
        let indices = map_pixels(pixels.len(), context, |index| {
            if is_drawn[index] { palette.index_of(pixels[index]) } else { TRANSPARENT_INDEX }
        })?;

        let mut frame = Frame {
            delay: self.next_delay(),
            dispose: if self.has_alpha { DisposalMethod::Background } else { DisposalMethod::Keep },
            transparent: Some(TRANSPARENT_INDEX),
            width: self.width,
            height: self.height,
            palette: Some(palette.rgb_bytes()),
            buffer: indices.into(),
            ..Frame::default()
        };
        let compressed = abandonable(context, move || {
            frame.make_lzw_pre_encoded();
            frame
        })?;
        self.frame_count += 1;
        self.encoder.write_lzw_pre_encoded_frame(&compressed).map_err(write_error)
    }

    /// Whether the frame must hold the pixel at `index`, whose colour is `new`.
    fn must_draw(&self, index: usize, new: Pixel, background: Pixel) -> bool {
        if self.has_alpha {
            let [.., alpha] = new;
            return alpha >= 128;
        }
        let Some(&old) = self.written.get(index) else { return true };
        if new == background {
            // What a shape has left goes back to the background exactly, or a faint trail would stay.
            return old != new;
        }
        (0..3).any(|channel| old[channel].abs_diff(new[channel]) > 1)
    }

    /// How long the next frame shows, in hundredths of a second. The times are rounded, not the delays, so that the
    /// errors do not add up.
    fn next_delay(&self) -> u16 {
        /// Browsers play a shorter delay as a much longer one.
        const LEAST_DELAY: f64 = 2.0;

        let start = |frame: u32| (100.0 * f64::from(frame) / self.fps).round();
        (start(self.frame_count + 1) - start(self.frame_count)).max(LEAST_DELAY) as u16
    }

    pub fn finish(self) -> Result<()> {
        self.encoder.into_inner().map_err(write_error)?.flush().map_err(write_error)
    }
}

/// The colours of one frame. The background is kept exact, or a shape that moves over it would leave a trail.
struct Palette {
    quantiser: NeuQuant,
    background: Pixel,
}

fn opaque([red, green, blue, _]: Pixel) -> Pixel {
    [red, green, blue, 255]
}

impl Palette {
    fn new(mut pixels: Vec<Pixel>, background: Pixel) -> Self {
        /// The quantiser learns well from this many pixels, so more are thinned and fewer repeated.
        const TRAINING_PIXELS: usize = 20_000;
        /// The quantiser takes every pixel that it is given.
        const SAMPLING_INTERVAL: i32 = 1;

        // So that there is always one.
        pixels.push(background);
        let training: Vec<u8> = (0..TRAINING_PIXELS)
            .flat_map(|index| opaque(pixels[index * pixels.len() / TRAINING_PIXELS]))
            .collect();
        Self { quantiser: NeuQuant::new(SAMPLING_INTERVAL, BACKGROUND_INDEX.into(), &training), background }
    }

    fn index_of(&self, pixel: Pixel) -> u8 {
        if pixel == self.background {
            BACKGROUND_INDEX
        } else {
            self.quantiser.index_of(&opaque(pixel)) as u8
        }
    }

    /// Three bytes for each of the 256 indices.
    fn rgb_bytes(&self) -> Vec<u8> {
        let transparent = [0; 3];
        [&self.quantiser.color_map_rgb()[..], &self.background[..3], &transparent].concat()
    }
}
