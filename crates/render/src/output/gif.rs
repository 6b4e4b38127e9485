//! GIF. Each frame holds only the pixels that changed, in a palette of their own. That keeps the file small, and
//! what stands still from flickering.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use color_quant::NeuQuant;
use flinders_job::{Error, Result, bail};
use flinders_mesh::tabulate;
use image::RgbaImage;

/// The index that leaves a pixel as it was.
const UNTOUCHED: u8 = 255;

pub(super) struct Gif {
    encoder: gif::Encoder<BufWriter<File>>,
    size: [u16; 2],
    fps: f64,
    has_alpha: bool,
    /// The colour that each pixel had when it was last written.
    written: Vec<[u8; 4]>,
    frames: u32,
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::new(format!("can't write it: {error}"))
}

impl Gif {
    pub fn create(path: &Path, size: [u32; 2], fps: f64, has_alpha: bool) -> Result<Self> {
        let [Ok(width), Ok(height)] = size.map(u16::try_from) else {
            bail!("a GIF can't be over 65,535 pixels along a side")
        };
        let mut encoder =
            gif::Encoder::new(BufWriter::new(File::create(path).map_err(failed)?), width, height, &[])
                .map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        Ok(Self { encoder, size: [width, height], fps, has_alpha, written: Vec::new(), frames: 0 })
    }

    pub fn add(&mut self, picture: RgbaImage) -> Result<()> {
        let pixels: &[[u8; 4]] = picture.as_chunks().0;
        let is_drawn = tabulate(pixels.len(), |at| match self.written.get(at) {
            _ if self.has_alpha => pixels[at][3] >= 128,
            // What a shape has left goes back to the background exactly, or a faint trail would stay.
            Some(old) if pixels[at] == pixels[0] => *old != pixels[at],
            Some(old) => (0..3).any(|channel| old[channel].abs_diff(pixels[at][channel]) > 1),
            None => true,
        });
        self.written.resize(pixels.len(), [0; 4]);
        let drawn = (0..pixels.len()).filter(|&at| is_drawn[at]).inspect(|&at| self.written[at] = pixels[at]);
        let (palette, nearest) = palette(drawn.map(|at| pixels[at]).collect(), pixels[0]);
        let buffer = tabulate(pixels.len(), |at| if is_drawn[at] { nearest(pixels[at]) } else { UNTOUCHED });

        // Delays are in hundredths of a second, so their rounding is carried on from frame to frame.
        let [start, end] =
            [self.frames, self.frames + 1].map(|frame| (100.0 * f64::from(frame) / self.fps).round());
        self.frames += 1;
        let frame = gif::Frame {
            delay: (end - start).max(2.0) as u16,
            dispose: if self.has_alpha { gif::DisposalMethod::Background } else { gif::DisposalMethod::Keep },
            transparent: Some(UNTOUCHED),
            width: self.size[0],
            height: self.size[1],
            palette: Some(palette),
            buffer: buffer.into(),
            ..gif::Frame::default()
        };
        self.encoder.write_frame(&frame).map_err(failed)
    }

    pub fn finish(self) -> Result<()> {
        self.encoder.into_inner().map_err(failed)?.flush().map_err(failed)
    }
}

/// A palette for `pixels`, and the index for a pixel. The `background` is kept exact, or a shape that moves over it
/// would leave a trail.
fn palette(mut pixels: Vec<[u8; 4]>, background: [u8; 4]) -> (Vec<u8>, impl Fn([u8; 4]) -> u8 + Sync + Send) {
    /// The quantiser learns well from this many pixels, so more are thinned and fewer repeated.
    const LESSONS: usize = 20_000;
    pixels.retain(|pixel| *pixel != background);
    pixels.push(background);
    let lessons = (0..LESSONS)
        .map(|at| pixels[at * pixels.len() / LESSONS])
        .flat_map(|[red, green, blue, _]| [red, green, blue, 255]);
    let quantiser = NeuQuant::new(1, usize::from(UNTOUCHED) - 1, &lessons.collect::<Vec<_>>());
    let palette = [&quantiser.color_map_rgb()[..], &background[..3], &[0; 3]].concat();
    (palette, move |pixel| {
        if pixel == background {
            UNTOUCHED - 1
        } else {
            quantiser.index_of(&[pixel[0], pixel[1], pixel[2], 255]) as u8
        }
    })
}
