//! Recognises, decodes and repacks images. One that a writer can use as it is keeps its bytes.

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use flinders_geom::mask::Grey;
use flinders_job::{Limits, Result, bail};
use flinders_mesh::{Image, ImageFormat, Map};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageReader, RgbaImage};

fn kept_format(bytes: &[u8]) -> Option<ImageFormat> {
    match image::guess_format(bytes) {
        Ok(image::ImageFormat::Png) => Some(ImageFormat::Png),
        Ok(image::ImageFormat::Jpeg) => Some(ImageFormat::Jpeg),
        Ok(image::ImageFormat::WebP) => Some(ImageFormat::WebP),
        Ok(image::ImageFormat::Avif) => Some(ImageFormat::Avif),
        _ => bytes.starts_with(b"\xabKTX 20\xbb").then_some(ImageFormat::Ktx2),
    }
}

/// TGA has no signature, but its header allows few values.
fn decodable_format(bytes: &[u8]) -> Option<image::ImageFormat> {
    let is_tga = bytes.len() >= 18
        && matches!((bytes[1], bytes[2], bytes[16]), (0 | 1, 1..=3 | 9..=11, 8 | 15 | 16 | 24 | 32));
    let signed = image::guess_format(bytes).ok().filter(|format| format.reading_enabled());
    signed.or(is_tga.then_some(image::ImageFormat::Tga))
}

/// Looks at a file's signature, so that a model cannot pull in a file that is no image.
pub(crate) fn starts_like_an_image(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(32).read_to_end(&mut head));
    read.is_ok() && (kept_format(&head).is_some() || decodable_format(&head).is_some())
}

/// The bytes as an image, if they are one. Formats that glTF does not take become PNG.
pub fn adopt(name: &str, bytes: Vec<u8>, limits: &Limits) -> Result<Option<Image>> {
    if let Some(format) = decodable_format(&bytes) {
        let Ok((width, height)) = ImageReader::with_format(Cursor::new(&bytes), format).into_dimensions()
        else {
            return Ok(None);
        };
        limits.check_image_size(width.max(height) as usize)?;
    }
    Ok(match kept_format(&bytes) {
        Some(format) => Some(Image { name: name.to_owned(), format, bytes }),
        None => decode(&bytes).map(|pixels| png(name, &pixels)),
    })
}

/// The pixels of an image file, unless it is damaged, too large, or in a format for GPUs.
pub fn decode(bytes: &[u8]) -> Option<DynamicImage> {
    ImageReader::with_format(Cursor::new(bytes), decodable_format(bytes)?).decode().ok()
}

pub fn png(name: &str, pixels: &DynamicImage) -> Image {
    let mut bytes = Cursor::new(Vec::new());
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Level(3), FilterType::Adaptive);
    if pixels.write_with_encoder(encoder).is_err() {
        // PNG has no floats.
        return png(name, &pixels.to_rgba16().into());
    }
    Image { name: name.to_owned(), format: ImageFormat::Png, bytes: bytes.into_inner() }
}

pub(crate) fn extension(format: ImageFormat) -> &'static str {
    ["png", "jpg", "webp", "ktx2", "avif"][format as usize]
}

pub(crate) fn mime_type(format: ImageFormat) -> &'static str {
    ["image/png", "image/jpeg", "image/webp", "image/ktx2", "image/avif"][format as usize]
}

/// The image as PNG or JPEG, which every program reads.
pub(crate) fn portable(image: &Arc<Image>) -> Option<Arc<Image>> {
    match image.format {
        ImageFormat::Png | ImageFormat::Jpeg => Some(image.clone()),
        _ => decode(&image.bytes).map(|pixels| Arc::new(png(&image.name, &pixels))),
    }
}

/// A map that holds one value, as a grey image: its channel, or else its brightness.
pub fn grey(map: &Map) -> Option<image::GrayImage> {
    let pixels = decode(&map.image.bytes)?;
    let Some(channel) = map.channel else { return Some(pixels.to_luma8()) };
    let pixels = pixels.to_rgba8();
    Some(image::GrayImage::from_fn(pixels.width(), pixels.height(), |x, y| [pixels[(x, y)][channel]].into()))
}

/// The brightness of an image file, for a mask.
pub fn levels(bytes: &[u8], limits: &Limits) -> Result<Grey> {
    let size = decodable_format(bytes)
        .and_then(|format| ImageReader::with_format(Cursor::new(bytes), format).into_dimensions().ok());
    size.map_or(Ok(()), |(width, height)| limits.check_image_size(width.max(height) as usize))?;
    match decode(bytes).map(DynamicImage::into_luma16).filter(|pixels| !pixels.is_empty()) {
        Some(pixels) => Ok(Grey { width: pixels.width() as usize, levels: pixels.into_raw() }),
        None => bail!("it is damaged, or not a PNG, JPEG, WebP, TGA, TIFF, BMP or GIF image"),
    }
}

/// One image with the colours of `base`, or white, and each of `maps` in its channel.
pub(crate) fn pack(name: &str, base: Option<&Map>, maps: &[(usize, &Map)]) -> Option<Arc<Image>> {
    let layers: Vec<_> = maps.iter().filter_map(|(channel, map)| Some((*channel, grey(map)?))).collect();
    let base = base.and_then(|base| decode(&base.image.bytes)).map(|pixels| pixels.to_rgba8());
    let (width, height) =
        base.as_ref().map(RgbaImage::dimensions).or(layers.iter().map(|layer| layer.1.dimensions()).max())?;
    let mut packed = base.unwrap_or_else(|| RgbaImage::from_pixel(width, height, [255; 4].into()));
    for (channel, mut layer) in layers {
        if layer.dimensions() != (width, height) {
            layer = image::imageops::resize(&layer, width, height, image::imageops::FilterType::Triangle);
        }
        packed.pixels_mut().zip(layer.pixels()).for_each(|(pixel, level)| pixel[channel] = level[0]);
    }
    Some(Arc::new(png(name, &packed.into())))
}

/// Whether an image has an alpha channel.
pub(crate) fn has_alpha(image: &Image) -> bool {
    decode(&image.bytes).is_some_and(|pixels| pixels.color().has_alpha())
}
