//! Recognises, decodes and repacks images. An image that a writer can use as it is keeps its bytes.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use flinders_geom::mask::Grey;
use flinders_job::{Limits, Result, bail};
use flinders_mesh::{Image, ImageFormat, Map};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, GrayImage, ImageReader, RgbaImage, imageops};

pub const ALPHA_CHANNEL: usize = 3;
const JPEG_QUALITY: u8 = 88;

/// The format of an image file, if glTF takes it as it is.
fn gltf_format(bytes: &[u8]) -> Option<ImageFormat> {
    if bytes.starts_with(b"\xabKTX 20\xbb") {
        return Some(ImageFormat::Ktx2);
    }
    match image::guess_format(bytes).ok()? {
        image::ImageFormat::Png => Some(ImageFormat::Png),
        image::ImageFormat::Jpeg => Some(ImageFormat::Jpeg),
        image::ImageFormat::WebP => Some(ImageFormat::WebP),
        image::ImageFormat::Avif => Some(ImageFormat::Avif),
        _ => None,
    }
}

/// The format of an image file, if we have a decoder for it.
fn decodable_format(bytes: &[u8]) -> Option<image::ImageFormat> {
    match image::guess_format(bytes) {
        Ok(format) if format.reading_enabled() => Some(format),
        _ if has_tga_header(bytes) => Some(image::ImageFormat::Tga),
        _ => None,
    }
}

/// TGA has no signature, but the fields of its header allow few values.
fn has_tga_header(bytes: &[u8]) -> bool {
    let Some(&[_, color_map_type, image_type, .., bits_per_pixel, _]) = bytes.first_chunk::<18>() else {
        return false;
    };
    matches!(color_map_type, 0 | 1)
        && matches!(image_type, 1..=3 | 9..=11)
        && matches!(bits_per_pixel, 8 | 15 | 16 | 24 | 32)
}

/// The pixels along an image's longer side, from its header alone.
fn longer_side(bytes: &[u8]) -> Option<usize> {
    if !cfg!(feature = "decoders") {
        return None;
    }
    let reader = ImageReader::with_format(Cursor::new(bytes), decodable_format(bytes)?);
    let (width, height) = reader.into_dimensions().ok()?;
    Some(width.max(height) as usize)
}

/// Looks at a file's signature, so that a model cannot pull in a file that is no image.
pub fn starts_like_an_image(path: &Path) -> bool {
    const SIGNATURE_SIZE: u64 = 32;
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| file.take(SIGNATURE_SIZE).read_to_end(&mut head));
    read.is_ok() && (gltf_format(&head).is_some() || decodable_format(&head).is_some())
}

/// The bytes as an image, if they are one. Formats that glTF does not take become PNG.
pub fn adopt(name: &str, bytes: Vec<u8>, limits: &Limits) -> Result<Option<Image>> {
    if decodable_format(&bytes).is_some() {
        let Some(side) = longer_side(&bytes) else { return Ok(None) };
        limits.check_image_size(side)?;
    }
    Ok(match gltf_format(&bytes) {
        Some(format) => Some(Image { name: name.to_owned(), format, bytes }),
        None => decode(&bytes).map(|pixels| png(name, &pixels)),
    })
}

/// The pixels of an image file, unless it is damaged, too large, or in a format for GPUs.
pub fn decode(bytes: &[u8]) -> Option<DynamicImage> {
    if !cfg!(feature = "decoders") {
        return None;
    }
    ImageReader::with_format(Cursor::new(bytes), decodable_format(bytes)?).decode().ok()
}

/// Encodes pixels as PNG.
pub fn png(name: &str, pixels: &DynamicImage) -> Image {
    let mut bytes = Cursor::new(Vec::new());
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Level(3), FilterType::Adaptive);
    if pixels.write_with_encoder(encoder).is_err() {
        // PNG has no floating-point pixels.
        return png(name, &pixels.to_rgba16().into());
    }
    Image { name: name.to_owned(), format: ImageFormat::Png, bytes: bytes.into_inner() }
}

/// Encodes a white square with these `opacities`, row by row, as PNG.
pub fn white_png(name: &str, opacities: &[u8]) -> Image {
    let side = opacities.len().isqrt() as u32;
    let pixel = |x: u32, y: u32| image::Rgba([255, 255, 255, opacities[(y * side + x) as usize]]);
    png(name, &image::RgbaImage::from_fn(side, side, pixel).into())
}

/// Encodes a square of RGB pixels, row by row, as JPEG. That is a tenth of the size of a PNG, for a grainy texture.
pub fn jpeg(name: &str, pixels: &[[u8; 3]]) -> Result<Image> {
    let side = pixels.len().isqrt() as u32;
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY)
        .encode(pixels.as_flattened(), side, side, image::ExtendedColorType::Rgb8)
        .map_err(|error| flinders_job::Error::new(format!("can't encode `{name}`: {error}")))?;
    Ok(Image { name: name.to_owned(), format: ImageFormat::Jpeg, bytes })
}

pub fn extension(format: ImageFormat) -> &'static str {
    match format {
        ImageFormat::Png => "png",
        ImageFormat::Jpeg => "jpg",
        ImageFormat::WebP => "webp",
        ImageFormat::Ktx2 => "ktx2",
        ImageFormat::Avif => "avif",
    }
}

pub fn mime_type(format: ImageFormat) -> &'static str {
    match format {
        ImageFormat::Png => "image/png",
        ImageFormat::Jpeg => "image/jpeg",
        ImageFormat::WebP => "image/webp",
        ImageFormat::Ktx2 => "image/ktx2",
        ImageFormat::Avif => "image/avif",
    }
}

/// The image as PNG or JPEG, which every program reads. `None` if it is neither and can't be decoded.
pub fn portable(image: &Arc<Image>) -> Option<Arc<Image>> {
    match image.format {
        ImageFormat::Png | ImageFormat::Jpeg => Some(image.clone()),
        ImageFormat::WebP | ImageFormat::Ktx2 | ImageFormat::Avif => {
            let pixels = decode(&image.bytes)?;
            Some(Arc::new(png(&image.name, &pixels)))
        }
    }
}

/// A map that holds one value, as a grey image: its channel, or else its brightness.
pub fn grey(map: &Map) -> Option<GrayImage> {
    let pixels = decode(&map.image.bytes)?;
    let Some(channel) = map.channel else { return Some(pixels.to_luma8()) };
    let pixels = pixels.to_rgba8();
    Some(GrayImage::from_fn(pixels.width(), pixels.height(), |x, y| [pixels[(x, y)][channel]].into()))
}

/// The image of a map. If the map is one channel of it, that channel becomes an image of its own, named for its
/// `purpose`, because other programs would read the packed image's brightness.
pub fn unpacked(map: &Map, purpose: &str) -> Arc<Image> {
    if map.channel.is_some()
        && let Some(channel) = grey(map)
    {
        return Arc::new(png(&format!("{}_{purpose}", map.image.name), &channel.into()));
    }
    map.image.clone()
}

/// `image` with each of its levels from 0 to 1 changed by `change`, which is also given the colour's channel.
pub fn changed(image: &Image, name: &str, change: impl Fn(usize, f64) -> f64) -> Option<Arc<Image>> {
    let table_of = |channel| -> [u8; 256] {
        std::array::from_fn(|level| (255.0 * change(channel, level as f64 / 255.0)).round() as u8)
    };
    let tables = [0, 1, 2].map(table_of);
    let mut pixels = decode(&image.bytes)?.to_rgba8();
    for pixel in pixels.pixels_mut() {
        for (level, table) in pixel.0.iter_mut().zip(&tables) {
            *level = table[usize::from(*level)];
        }
    }
    if image.format != ImageFormat::Jpeg {
        return Some(Arc::new(png(name, &pixels.into())));
    }
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY)
        .encode_image(&DynamicImage::from(pixels).to_rgb8())
        .ok()?;
    Some(Arc::new(Image { name: name.to_owned(), format: ImageFormat::Jpeg, bytes }))
}

/// Whether an image has no colours, as a height map has none and a normal map has.
pub fn is_grey(image: &Image) -> bool {
    /// JPEG leaves this much of a difference between the channels.
    const NOISE: u8 = 8;
    let is_grey = |&image::Rgb([red, green, blue]): &image::Rgb<u8>| {
        red.abs_diff(green).max(red.abs_diff(blue)) <= NOISE
    };
    decode(&image.bytes).is_some_and(|pixels| pixels.to_rgb8().pixels().all(is_grey))
}

/// The brightness of an image file, for a mask.
pub fn levels(bytes: &[u8], limits: &Limits) -> Result<Grey> {
    if let Some(side) = longer_side(bytes) {
        limits.check_image_size(side)?;
    }
    match decode(bytes).map(DynamicImage::into_luma16) {
        Some(pixels) if !pixels.is_empty() => {
            Ok(Grey { width: pixels.width() as usize, levels: pixels.into_raw() })
        }
        _ => bail!("it is damaged, or not a PNG, JPEG, WebP, TGA, TIFF, BMP or GIF image"),
    }
}

/// Channel packing: one image with the colours of `base`, or white, and each of `maps` in the channel given with it.
/// The maps are scaled to the size of `base`, or else of the widest.
pub fn pack(name: &str, base: Option<&Map>, maps: &[(usize, &Map)]) -> Option<Arc<Image>> {
    let layers: Vec<(usize, GrayImage)> =
        maps.iter().filter_map(|&(channel, map)| Some((channel, grey(map)?))).collect();
    let mut packed = match base.and_then(|base| decode(&base.image.bytes)) {
        Some(pixels) => pixels.to_rgba8(),
        None => {
            let (width, height) = layers.iter().map(|(_, layer)| layer.dimensions()).max()?;
            RgbaImage::from_pixel(width, height, [255; 4].into())
        }
    };
    for (channel, mut layer) in layers {
        if layer.dimensions() != packed.dimensions() {
            layer = imageops::resize(&layer, packed.width(), packed.height(), imageops::FilterType::Triangle);
        }
        for (pixel, &image::Luma([level])) in packed.pixels_mut().zip(layer.pixels()) {
            pixel[channel] = level;
        }
    }
    Some(Arc::new(png(name, &packed.into())))
}

/// Whether an image has an alpha channel.
pub fn has_alpha(image: &Image) -> bool {
    decode(&image.bytes).is_some_and(|pixels| pixels.color().has_alpha())
}
