//! Writes pictures as they come: PNG, numbered PNGs, GIF or MP4.

mod gif;
mod mp4;

use std::path::Path;

use flinders_io::{Pattern, Staging};
use flinders_job::{Context, Error, Result};
use image::{DynamicImage, RgbaImage};

use self::gif::Gif;
use self::mp4::Mp4;
use crate::cancel::abandonable;
use crate::settings::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Gif,
    Mp4,
}

impl Format {
    pub(crate) fn is_movie(self) -> bool {
        match self {
            Self::Png => false,
            Self::Gif | Self::Mp4 => true,
        }
    }
}

/// The format that a picture's name asks for.
pub fn check_output(path: &Path) -> Result<Format> {
    let format = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "png" => Format::Png,
        "gif" => Format::Gif,
        "mp4" => Format::Mp4,
        _ => return Err(Error::new("a picture's name must end in .png, .gif or .mp4").in_file(path)),
    };
    if format.is_movie() && Pattern(path).has_frames() {
        return Err(Error::new("#### is for PNG; a movie holds every frame").in_file(path));
    }
    Ok(format)
}

enum Encoder {
    Png { has_alpha: bool },
    Gif(Gif),
    Mp4(Mp4),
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
                Gif::create(&staging.reserve(path)?, settings.size, fps, has_alpha).map(Encoder::Gif)
            }
            Format::Mp4 if has_alpha => {
                Err(Error::new("MP4 can't be transparent; write out.####.png").usage())
            }
            Format::Mp4 => Mp4::start(&staging.reserve(path)?, settings.size, fps).map(Encoder::Mp4),
        };
        Ok(Self { path, encoder: encoder.map_err(|error| error.in_file(path))? })
    }

    pub fn add(
        &mut self,
        frame: u32,
        picture: RgbaImage,
        staging: &mut Staging,
        context: &Context,
    ) -> Result<()> {
        let added = match self.encoder {
            Encoder::Png { has_alpha } => {
                let bytes = abandonable(context, move || encode_png(picture, has_alpha))?;
                staging.write(&Pattern(self.path).frame(frame)?, |out| out.write_all(&bytes))
            }
            Encoder::Gif(ref mut gif) => gif.add(&picture, context),
            Encoder::Mp4(ref mut mp4) => mp4.add(picture, context),
        };
        added.map_err(|error| error.in_file(self.path))
    }

    pub fn finish(self, context: &Context) -> Result<()> {
        let finished = match self.encoder {
            Encoder::Png { .. } => Ok(()),
            Encoder::Gif(gif) => gif.finish(),
            Encoder::Mp4(mut mp4) => mp4.finish(context),
        };
        finished.map_err(|error| error.in_file(self.path))
    }
}

fn encode_png(picture: RgbaImage, has_alpha: bool) -> Vec<u8> {
    let picture = DynamicImage::from(picture);
    let picture = if has_alpha { picture } else { picture.into_rgb8().into() };
    flinders_io::images::png("", &picture).bytes
}
