//! Contact sheets: labelled pictures in a grid, row by row.

use std::path::{Path, PathBuf};

use flinders_job::{Result, bail};
use flinders_value::Color;
use glam::Vec2;
use image::imageops::FilterType;
use image::{DynamicImage, Rgba, RgbaImage};

use crate::canvas::Canvas;

/// The least width and height of a tile, in pixels.
const LEAST_TILE_SIDE: u32 = 8;

#[derive(Clone, Copy)]
struct Grid {
    columns: u32,
    rows: u32,
}

impl Grid {
    /// About as many columns as rows. `tile_count` is at least 1.
    fn new(tile_count: usize) -> Self {
        let columns = (tile_count as f64).sqrt().ceil() as u32;
        Self { columns, rows: (tile_count as u32).div_ceil(columns) }
    }
}

pub(crate) struct Sheet {
    pub picture: RgbaImage,
    grid: Grid,
    tiles_added: u32,
}

impl Sheet {
    /// An empty sheet with room for `count` tiles. Without a `background`, it is transparent.
    pub fn new([width, height]: [u32; 2], count: usize, background: Option<Color>) -> Result<Self> {
        let grid = Grid::new(count);
        if width < LEAST_TILE_SIDE * grid.columns || height < LEAST_TILE_SIDE * grid.rows {
            bail!("{count} frames do not fit on a sheet of {width}x{height}; give a larger size");
        }
        let fill = match background {
            Some(Color([red, green, blue])) => {
                [red, green, blue, 1.0].map(|level| (255.0 * level).round() as u8)
            }
            None => [0; 4],
        };
        Ok(Self { picture: RgbaImage::from_pixel(width, height, Rgba(fill)), grid, tiles_added: 0 })
    }

    pub fn tile_size(&self) -> [u32; 2] {
        [self.picture.width() / self.grid.columns, self.picture.height() / self.grid.rows]
    }

    pub fn add(&mut self, label: &str, mut tile: RgbaImage) {
        const LABEL_CORNER: Vec2 = Vec2::splat(6.0);

        Canvas::new(&mut tile).label(LABEL_CORNER, label);
        let left = self.tiles_added % self.grid.columns * tile.width();
        let top = self.tiles_added / self.grid.columns * tile.height();
        image::imageops::replace(&mut self.picture, &tile, left.into(), top.into());
        self.tiles_added += 1;
    }
}

/// A PNG with a tile for each label and file in `pictures`. A tile is black if its file is missing or unreadable.
/// The tiles shrink from `tile_size` if they are very many.
pub fn contact_sheet(pictures: &[(String, Option<PathBuf>)], tile_size: [u32; 2]) -> Result<Vec<u8>> {
    const MOST_WIDTH: u32 = 8192;
    const BACKGROUND: u32 = 0x404348;

    let count = pictures.len().max(1);
    let grid = Grid::new(count);
    let [full_width, _] = tile_size;
    let fitting_width = (MOST_WIDTH / grid.columns).min(full_width);
    let [width, height] = tile_size.map(|side| (side * fitting_width / full_width).max(LEAST_TILE_SIDE));
    let mut sheet =
        Sheet::new([grid.columns * width, grid.rows * height], count, Some(Color::hex(BACKGROUND)))?;
    for (label, file) in pictures {
        let picture = file.as_deref().and_then(read_picture).unwrap_or_else(|| DynamicImage::new_rgb8(1, 1));
        sheet.add(label, picture.resize_exact(width, height, FilterType::Triangle).into_rgba8());
    }
    let opaque = DynamicImage::from(sheet.picture).into_rgb8();
    Ok(flinders_io::images::png("", &opaque.into()).bytes)
}

fn read_picture(path: &Path) -> Option<DynamicImage> {
    let bytes = flinders_io::read_file(path).ok()?;
    flinders_io::images::decode(&bytes)
}
