//! Contact sheets: many small pictures on one.

use crate::picture::{self, Picture, Rgb, RgbImage};
use pareido_core::geometry::Ellipse;
use std::f64::consts::TAU;

const GAP_PX: u32 = 4;
const BACKGROUND: Rgb<u8> = Rgb([128, 128, 128]);
const OUTLINE: Rgb<u8> = Rgb([230, 60, 20]);
/// An outline is drawn as dots of two pixels by two. These are the offsets of a dot's pixels.
const DOT: [(f64, f64); 4] = [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)];

/// A picture fitted to a square of `side` pixels, with its regions outlined.
pub fn thumbnail(picture: &Picture, regions: &[Ellipse], side: u32) -> RgbImage {
    let mut small = picture::fitted(picture, side, side).into_rgb8();
    let scale = f64::from(small.width()) / f64::from(picture.width());
    // No outline that fits is longer than the square's, so this many dots leave no gap.
    let dots = 4 * side;
    for region in regions {
        for dot in 0..dots {
            let point = region.on_outline(TAU * f64::from(dot) / f64::from(dots));
            draw_dot(&mut small, scale * point.x, scale * point.y);
        }
    }
    small
}

fn draw_dot(picture: &mut RgbImage, x: f64, y: f64) {
    for (dx, dy) in DOT {
        if let Some(pixel) = picture.get_pixel_mut_checked((x + dx) as u32, (y + dy) as u32) {
            *pixel = OUTLINE;
        }
    }
}

/// Tiles in reading order, each in the middle of a cell as large as the largest.
pub fn grid(tiles: &[RgbImage], columns: usize) -> RgbImage {
    let cell_width = tiles.iter().map(RgbImage::width).max().unwrap_or(0) + GAP_PX;
    let cell_height = tiles.iter().map(RgbImage::height).max().unwrap_or(0) + GAP_PX;
    let rows = tiles.len().div_ceil(columns) as u32;
    let columns = columns.min(tiles.len()) as u32;

    let mut sheet = RgbImage::from_pixel(columns * cell_width + GAP_PX, rows * cell_height + GAP_PX, BACKGROUND);
    for (index, tile) in (0..).zip(tiles) {
        let column = index % columns;
        let row = index / columns;
        let left = column * cell_width + (cell_width + GAP_PX - tile.width()) / 2;
        let top = row * cell_height + (cell_height + GAP_PX - tile.height()) / 2;
        paste(&mut sheet, tile, left as usize, top as usize);
    }
    sheet
}

/// Copies a row at a time, where the `image` crate's `replace` copies a pixel at a time.
fn paste(sheet: &mut RgbImage, tile: &RgbImage, left: usize, top: usize) {
    const CHANNELS: usize = 3;
    let sheet_stride = CHANNELS * sheet.width() as usize;
    let tile_stride = CHANNELS * tile.width() as usize;
    for (sheet_row, tile_row) in sheet.chunks_mut(sheet_stride).skip(top).zip(tile.chunks(tile_stride)) {
        sheet_row[CHANNELS * left..][..tile_stride].copy_from_slice(tile_row);
    }
}
