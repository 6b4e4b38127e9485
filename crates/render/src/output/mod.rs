//! Writes pictures as they come: PNG, numbered PNGs, GIF or MP4.

mod gif;
mod mp4;

use std::path::Path;

use flinders_io::{Pattern, Staging};
use flinders_job::{Error, Result};
use image::{DynamicImage, RgbaImage};

use crate::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Gif,
    Mp4,
}

impl Format {
    pub(crate) fn is_movie(self) -> bool {
        self != Self::Png
    }
}

/// The format that a picture's name asks for.
pub fn check_output(path: &Path) -> Result<Format> {
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "png" => Ok(Format::Png),
        "gif" | "mp4" if Pattern(path).has_frames() => {
            Err(Error::new("#### is for PNG; a movie holds every frame").in_file(path))
        }
        "gif" => Ok(Format::Gif),
        "mp4" => Ok(Format::Mp4),
        _ => Err(Error::new("a picture's name must end in .png, .gif or .mp4").in_file(path)),
    }
}

enum Encoder {
    Png { has_alpha: bool },
    Gif(gif::Gif),
    Mp4(mp4::Mp4),
}

pub(crate) struct Output<'a> {
    path: &'a Path,
    encoder: Encoder,
}

impl<'a> Output<'a> {
    pub fn open(path: &'a Path, settings: &Settings, fps: f64, staging: &mut Staging) -> Result<Self> {
        let has_alpha = settings.background.is_none();
        let encoder = match check_output(path)? {
            Format::Png => Ok(Encoder::Png { has_alpha }),
            Format::Gif => {
                gif::Gif::create(&staging.reserve(path)?, settings.size, fps, has_alpha).map(Encoder::Gif)
            }
            Format::Mp4 if has_alpha => {
                Err(Error::new("MP4 can't be transparent; write out.####.png").usage())
            }
            Format::Mp4 => mp4::Mp4::start(&staging.reserve(path)?, settings.size, fps).map(Encoder::Mp4),
        };
        Ok(Self { path, encoder: encoder.map_err(|error| error.in_file(path))? })
    }

    pub fn add(&mut self, frame: u32, picture: RgbaImage, staging: &mut Staging) -> Result<()> {
        let added = match &mut self.encoder {
            Encoder::Png { has_alpha } => {
                let picture = DynamicImage::from(picture);
                let png = flinders_io::images::png(
                    "",
                    &if *has_alpha { picture } else { picture.into_rgb8().into() },
                );
                staging.write(&Pattern(self.path).frame(frame)?, |out| out.write_all(&png.bytes))
            }
            Encoder::Gif(gif) => gif.add(picture),
            Encoder::Mp4(mp4) => mp4.add(&picture),
        };
        added.map_err(|error| error.in_file(self.path))
    }

    pub fn finish(self) -> Result<()> {
        let finished = match self.encoder {
            Encoder::Png { .. } => Ok(()),
            Encoder::Gif(gif) => gif.finish(),
            Encoder::Mp4(mut mp4) => mp4.finish(),
        };
        finished.map_err(|error| error.in_file(self.path))
    }
}
