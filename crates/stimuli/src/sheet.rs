//! Contact sheets: many small pictures on one.

use crate::picture::{self, Picture, Rgb, RgbImage};
use pareido_core::geometry::Ellipse;
use std::f64::consts::TAU;

const GAP_PX: u32 = 4;
const BACKGROUND: Rgb<u8> = Rgb([128, 128, 128]);
const OUTLINE: Rgb<u8> = Rgb([230, 60, 20]);

/// A picture fitted to a square of `side` pixels, with its regions outlined.
pub fn thumbnail(picture: &Picture, regions: &[Ellipse], side: u32) -> RgbImage {
    let mut small = picture::fitted(picture, side, side).into_rgb8();
    let scale = f64::from(small.width()) / f64::from(picture.width());
    for region in regions {
        for step in 0..4 * side {
            let at = region.on_outline(TAU * f64::from(step) / f64::from(4 * side));
            let (x, y) = (scale * at.x, scale * at.y);
            for (dx, dy) in [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)] {
                if let Some(pixel) = small.get_pixel_mut_checked((x + dx) as u32, (y + dy) as u32) {
                    *pixel = OUTLINE;
                }
            }
        }
    }
    small
}

/// Tiles in reading order, each in the middle of a cell as large as the largest.
pub fn grid(tiles: &[RgbImage], columns: usize) -> RgbImage {
    let cell = |side: fn(&RgbImage) -> u32| tiles.iter().map(side).max().unwrap_or(0) + GAP_PX;
    let (width, height) = (cell(RgbImage::width), cell(RgbImage::height));
    let (across, down) = (columns.min(tiles.len()) as u32, tiles.len().div_ceil(columns) as u32);
    let mut sheet = RgbImage::from_pixel(across * width + GAP_PX, down * height + GAP_PX, BACKGROUND);
    let stride = 3 * sheet.width() as usize;
    for (index, tile) in (0..).zip(tiles) {
        let left = index % across * width + (width + GAP_PX - tile.width()) / 2;
        let top = index / across * height + (height + GAP_PX - tile.height()) / 2;
        for (to, from) in sheet.chunks_mut(stride).skip(top as usize).zip(tile.chunks(3 * tile.width() as usize)) {
            to[3 * left as usize..][..from.len()].copy_from_slice(from);
        }
    }
    sheet
}
