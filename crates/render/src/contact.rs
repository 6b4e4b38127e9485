//! A contact sheet of pictures that are already made.

use image::{DynamicImage, imageops::FilterType};

use crate::overlay::Sheet;

/// A PNG with a labelled tile for each picture's file. `tile` is their size, which shrinks if they are very many.
pub fn contact_sheet(
    pictures: &[(String, Option<std::path::PathBuf>)],
    tile: [u32; 2],
) -> flinders_job::Result<Vec<u8>> {
    const WIDEST: u32 = 8192;
    let (columns, rows) = Sheet::grid(pictures.len().max(1));
    let [width, height] = tile.map(|side| (side * (WIDEST / columns).min(tile[0]) / tile[0]).max(8));
    let mut sheet = Sheet::new(
        [columns * width, rows * height],
        pictures.len().max(1),
        Some(flinders_value::Color::hex(0x404348)),
    )?;
    for (label, file) in pictures {
        let picture =
            file.as_ref().and_then(|file| flinders_io::images::decode(&flinders_io::read_file(file).ok()?));
        let picture = picture.unwrap_or_else(|| DynamicImage::new_rgb8(1, 1));
        sheet.add(label, picture.resize_exact(width, height, FilterType::Triangle).into_rgba8());
    }
    Ok(flinders_io::images::png("", &DynamicImage::from(sheet.picture).into_rgb8().into()).bytes)
}
