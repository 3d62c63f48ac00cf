//! How the compact recipe holds pictures, so that no layer works at full size.
//!
//! *Colours* are luma, from -1 to 1, and two chromas: the blue and red differences of BT.601. A *sketch* is these three
//! at a quarter of the size. A *folded* picture is at half the size, with six channels: the four lumas of a 2×2 block
//! and its two chromas. Colour is thus coarser than luma, as in JPEG, which leaves no room for coloured speckle.

use super::resample::{doubled_row, row_in_pairs};
use crate::gan::tensors::Interleaved;
use pareido_stimuli::field::{Field, LUMA};
use pareido_stimuli::picture::RgbImage;

pub const COLOUR_CHANNELS: usize = 3;
/// Among the colours. The blue and red chromas follow it.
pub const LUMA_CHANNEL: usize = 0;

/// A folded picture starts with the upper left, upper right, lower left and lower right lumas.
pub const FOLDED_LUMAS: usize = 4;
const FOLDED_BLUE: usize = 4;
const FOLDED_RED: usize = 5;
pub const FOLDED_CHANNELS: usize = 6;

/// Luma, blue chroma and red chroma.
pub type Colours = [Field; COLOUR_CHANNELS];
pub type Folded = Interleaved<FOLDED_CHANNELS>;

const RED_IN_LUMA: f32 = LUMA[0];
const GREEN_IN_LUMA: f32 = LUMA[1];
const BLUE_IN_LUMA: f32 = LUMA[2];

/// The side of the block of pixels that one pixel of a sketch stands for.
const BLOCK_PX: usize = 4;
/// At 2²³ a float's last bit is worth 1. So adding this rounds a small number and leaves it in the low bits, several
/// times quicker than a cast.
const ROUNDING_OFFSET: f32 = 8_388_608.0;

pub fn colours(picture: &RgbImage) -> Colours {
    colours_of_rgb(&Field::channels(picture))
}

/// With `Y` from 0 to 1, luma is `2Y − 1`, blue chroma `(B − Y) / (1 − 0.114)` and red chroma `(R − Y) / (1 − 0.299)`.
fn colours_of_rgb(rgb: &[Field; 3]) -> Colours {
    let [red, _, blue] = rgb;
    let luma = Field::luminance_of(rgb);
    [
        luma.map(|luma| 2.0 * luma - 1.0),
        blue.zip(&luma, |blue, luma| (blue - luma) / (1.0 - BLUE_IN_LUMA)),
        red.zip(&luma, |red, luma| (red - luma) / (1.0 - RED_IN_LUMA)),
    ]
}

/// The colours of the mean of each 4×4 block. The picture's last row and column go on to a multiple of 8, so that the
/// sketch's sides are even.
pub fn sketch_of(picture: &RgbImage) -> Colours {
    let sketch_side = |side_px: u32| (side_px as usize).next_multiple_of(2 * BLOCK_PX) / BLOCK_PX;
    let width = sketch_side(picture.width());
    let height = sketch_side(picture.height());
    let sum_of_white_block = (BLOCK_PX * BLOCK_PX * 255) as f32;

    let mut rgb_means: [Field; 3] = std::array::from_fn(|_| Field::filled(width, height, 0.0));
    for y in 0..height {
        let sums = column_sums(picture, BLOCK_PX * y, BLOCK_PX * width);
        for (x, block) in sums.as_chunks::<BLOCK_PX>().0.iter().enumerate() {
            for (channel, means) in rgb_means.iter_mut().enumerate() {
                let sum: u16 = block.iter().map(|column| column[channel]).sum();
                means[(x, y)] = f32::from(sum) / sum_of_white_block;
            }
        }
    }
    colours_of_rgb(&rgb_means)
}

/// Red, green and blue, each summed over the four rows from `top`, for `padded_columns` columns. Beyond the picture,
/// its last row and column go on.
fn column_sums(picture: &RgbImage, top: usize, padded_columns: usize) -> Vec<[u16; 3]> {
    let columns = picture.width() as usize;
    let last_row = picture.height() as usize - 1;
    let mut sums = vec![[0; 3]; columns];
    for row in top..top + BLOCK_PX {
        let from_row_start = &picture.as_raw()[3 * columns * row.min(last_row)..];
        for (sum, &byte) in sums.as_flattened_mut().iter_mut().zip(from_row_start) {
            *sum += u16::from(byte);
        }
    }
    sums.resize(padded_columns, sums[columns - 1]);
    sums
}

pub fn to_rgb([luma, blue, red]: &Colours) -> RgbImage {
    let mut picture = RgbImage::new(luma.width as u32, luma.height as u32);
    write_rgb(&luma.values, &blue.values, &red.values, &mut picture);
    picture
}

/// Writes three bytes for each pixel. They are packed into words first, as that loop can be vectorised.
fn write_rgb(luma: &[f32], blue: &[f32], red: &[f32], bytes: &mut [u8]) {
    let pixels = luma.iter().zip(blue).zip(red);
    let words: Vec<u32> = pixels.map(|((&luma, &blue), &red)| packed_rgb(luma, blue, red)).collect();
    for (pixel, word) in bytes.as_chunks_mut::<3>().0.iter_mut().zip(words) {
        pixel.copy_from_slice(&word.to_le_bytes()[..3]);
    }
}

/// The inverse of [`colours_of_rgb`] for one pixel, as `0xBBGGRR`.
#[inline]
fn packed_rgb(luma: f32, blue_chroma: f32, red_chroma: f32) -> u32 {
    let y = (luma + 1.0) / 2.0;
    let blue_less_y = blue_chroma * (1.0 - BLUE_IN_LUMA);
    let red_less_y = red_chroma * (1.0 - RED_IN_LUMA);
    let green_less_y = red_less_y * (-RED_IN_LUMA / GREEN_IN_LUMA) - blue_less_y * (BLUE_IN_LUMA / GREEN_IN_LUMA);
    to_byte(y + red_less_y) | to_byte(y + green_less_y) << 8 | to_byte(y + blue_less_y) << 16
}

/// From 0 to 1, as the nearest number from 0 to 255.
#[inline]
fn to_byte(value: f32) -> u32 {
    ((value * 255.0).clamp(0.0, 255.0) + ROUNDING_OFFSET).to_bits() & 0xff
}

/// From luma at full size, and the chromas at half.
pub fn fold(luma: &Field, blue: &Field, red: &Field) -> Folded {
    let mut pixels = Vec::with_capacity(blue.values.len());
    for y in 0..blue.height {
        let luma_blocks = row_in_pairs(luma, 2 * y).iter().zip(row_in_pairs(luma, 2 * y + 1));
        let chromas = blue.row(y).iter().zip(red.row(y));
        pixels.extend(luma_blocks.zip(chromas).map(|((&[a, b], &[c, d]), (&blue, &red))| [a, b, c, d, blue, red]));
    }
    Folded::new(blue.width, blue.height, pixels)
}

/// The picture at full size. It is made a row at a time, so that no colour is ever held at that size.
pub fn unfold(folded: &Folded) -> RgbImage {
    let blue = folded.channel(FOLDED_BLUE);
    let red = folded.channel(FOLDED_RED);
    let mut picture = RgbImage::new(2 * folded.width as u32, 2 * folded.height as u32);
    let bytes_per_row = 3 * picture.width() as usize;
    for (y, bytes) in picture.chunks_exact_mut(bytes_per_row).enumerate() {
        let luma_row = luma_row(folded, y);
        let blue_row = doubled_row(&blue, y);
        let red_row = doubled_row(&red, y);
        write_rgb(luma_row.as_flattened(), blue_row.as_flattened(), red_row.as_flattened(), bytes);
    }
    picture
}

/// Row `y` of the luma at full size, in pairs: each block's upper two for an even row, and its lower two for an odd.
fn luma_row(folded: &Folded, y: usize) -> Vec<[f32; 2]> {
    let blocks = &folded.pixels()[y / 2 * folded.width..][..folded.width];
    blocks.iter().map(|block| block.as_chunks::<2>().0[y % 2]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gan::compact::resample::{halved, quartered};
    use pareido_stimuli::picture::Rgb;

    #[test]
    fn folding_keeps_fine_luma_and_smooth_colour() {
        let picture = RgbImage::from_fn(16, 12, |x, y| {
            let rough_grey = (x * 53 + y * y * 31) % 200;
            let smooth_tint = [x, 20, y];
            Rgb(smooth_tint.map(|tint| (tint + rough_grey) as u8))
        });
        let [luma, blue, red] = colours(&picture);
        let back = unfold(&fold(&luma, &halved(&blue), &halved(&red)));
        assert!(back.iter().zip(picture.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    }

    #[test]
    fn a_sketch_is_the_quartered_colours_of_the_picture_with_its_edges_continued() {
        let pixel = |x: u32, y: u32| Rgb([x * 19, y * y, x * y].map(|value| value as u8));
        let picture = RgbImage::from_fn(13, 10, pixel);
        let padded = RgbImage::from_fn(16, 16, |x, y| pixel(x.min(12), y.min(9)));
        for (found, full_size) in sketch_of(&picture).iter().zip(&colours(&padded)) {
            let errors = found.zip(&quartered(full_size), |found, wanted| (found - wanted).abs());
            assert!(errors.values.iter().all(|&error| error < 1e-6));
        }
    }
}
