//! How the compact recipe holds pictures, so that no layer works at full size.
//!
//! Colours are luma, from -1 to 1, and two colour differences (BT.601). A *sketch* is these three at a quarter of the
//! size. A *folded* picture is at half the size, with six channels: the four lumas of a 2×2 block and its two colour
//! differences. Colour is thus coarser than luma, as in JPEG, which leaves no room for coloured speckle.

use crate::gan::planes::Interleaved;
use pareido_stimuli::field::{Field, LUMA};
use pareido_stimuli::picture::RgbImage;

pub type Colours = [Field; 3];
pub type Folded = Interleaved<6>;

pub fn colours(picture: &RgbImage) -> Colours {
    colours_of(&Field::channels(picture))
}

fn colours_of(channels: &[Field; 3]) -> Colours {
    let luma = Field::luminance_of(channels);
    let difference =
        |channel: usize| channels[channel].zip(&luma, |value, luma| (value - luma) / (1.0 - LUMA[channel]));
    [luma.map(|luma| 2.0 * luma - 1.0), difference(2), difference(0)]
}

/// The picture's last row and column go on to a multiple of 8, so the sketch's sides are even.
pub fn sketch_of(picture: &RgbImage) -> Colours {
    let [columns, rows] = [picture.width(), picture.height()].map(|side| side as usize);
    let [width, height] = [columns, rows].map(|side| side.next_multiple_of(8) / 4);
    let mut means = [(); 3].map(|()| Field::filled(width, height, 0.0));
    for y in 0..height {
        let mut sums = vec![[0_u16; 3]; columns];
        for row in 4 * y..4 * y + 4 {
            let bytes = &picture.as_raw()[3 * columns * row.min(rows - 1)..];
            sums.as_flattened_mut().iter_mut().zip(bytes).for_each(|(sum, &byte)| *sum += u16::from(byte));
        }
        sums.resize(4 * width, sums[columns - 1]);
        for (x, block) in sums.as_chunks::<4>().0.iter().enumerate() {
            for (channel, mean) in means.iter_mut().enumerate() {
                mean[(x, y)] = f32::from(block.iter().map(|sums| sums[channel]).sum::<u16>()) / (16.0 * 255.0);
            }
        }
    }
    colours_of(&means)
}

pub fn to_rgb(colours: &Colours) -> RgbImage {
    let mut picture = RgbImage::new(colours[0].width as u32, colours[0].height as u32);
    write_rgb(colours.each_ref().map(|channel| &channel.values[..]), &mut picture);
    picture
}

fn write_rgb([luma, blue, red]: [&[f32]; 3], bytes: &mut [u8]) {
    // At 2²³ a float's last bit is worth 1, so adding it rounds, several times quicker than a cast.
    let byte = |value: f32| ((value * 255.0).clamp(0.0, 255.0) + 8_388_608.0).to_bits() & 0xff;
    let pixel = |((luma, blue), red): ((&f32, &f32), &f32)| {
        let (luma, blue, red) = ((luma + 1.0) / 2.0, blue * (1.0 - LUMA[2]), red * (1.0 - LUMA[0]));
        let green = red * (-LUMA[0] / LUMA[1]) - blue * (LUMA[2] / LUMA[1]);
        byte(luma + red) | byte(luma + green) << 8 | byte(luma + blue) << 16
    };
    let pixels: Vec<u32> = luma.iter().zip(blue).zip(red).map(pixel).collect();
    for (to, pixel) in bytes.as_chunks_mut::<3>().0.iter_mut().zip(pixels) {
        to.copy_from_slice(&pixel.to_le_bytes()[..3]);
    }
}

pub fn halved(field: &Field) -> Field {
    let mut values = Vec::with_capacity(field.values.len() / 4);
    for y in 0..field.height / 2 {
        let [upper, lower] = [2 * y, 2 * y + 1].map(|y| field.row(y).as_chunks::<2>().0);
        values.extend(upper.iter().zip(lower).map(|([a, b], [c, d])| ((a + b) + (c + d)) / 4.0));
    }
    Field { width: field.width / 2, height: field.height / 2, values }
}

pub fn quartered(field: &Field) -> Field {
    halved(&halved(field))
}

/// Bilinear.
pub fn doubled(field: &Field) -> Field {
    let mut values = Vec::with_capacity(4 * field.values.len());
    (0..2 * field.height).for_each(|y| values.extend_from_slice(doubled_row(field, y).as_flattened()));
    Field { width: 2 * field.width, height: 2 * field.height, values }
}

/// Row `y` of [`doubled`], in pairs.
fn doubled_row(field: &Field, y: usize) -> Vec<[f32; 2]> {
    let blend = |near: f32, far: f32| 0.75 * near + 0.25 * far;
    let other = if y.is_multiple_of(2) { (y / 2).saturating_sub(1) } else { (y / 2 + 1).min(field.height - 1) };
    let mut line = Vec::with_capacity(field.width + 2);
    line.push(0.0);
    line.extend(field.row(y / 2).iter().zip(field.row(other)).map(|(&near, &far)| blend(near, far)));
    line.push(line[field.width]);
    line[0] = line[1];
    let threes = line.iter().zip(&line[1..]).zip(&line[2..]);
    threes.map(|((&left, &near), &right)| [blend(near, left), blend(near, right)]).collect()
}

/// From luma at full size, and the colour differences at half.
pub fn fold(luma: &Field, [blue, red]: [&Field; 2]) -> Folded {
    let mut pixels = Vec::with_capacity(blue.values.len());
    for y in 0..blue.height {
        let [upper, lower] = [2 * y, 2 * y + 1].map(|y| luma.row(y).as_chunks::<2>().0);
        let parts = upper.iter().zip(lower).zip(blue.row(y).iter().zip(red.row(y)));
        pixels.extend(parts.map(|((&[a, b], &[c, d]), (&blue, &red))| [a, b, c, d, blue, red]));
    }
    Folded::like(blue, pixels)
}

pub fn unfold(folded: &Folded) -> RgbImage {
    let (width, blue, red) = (folded.width, folded.channel(4), folded.channel(5));
    let mut picture = RgbImage::new(2 * width as u32, 2 * folded.height as u32);
    for (y, bytes) in picture.chunks_exact_mut(2 * width * 3).enumerate() {
        let blocks = &folded.pixels()[y / 2 * width..][..width];
        let luma = blocks.iter().map(|block| block.as_chunks::<2>().0[y % 2]).collect();
        let rows = [luma, doubled_row(&blue, y), doubled_row(&red, y)];
        write_rgb(rows.each_ref().map(|row| row.as_flattened()), bytes);
    }
    picture
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_stimuli::picture::Rgb;

    #[test]
    fn folding_keeps_fine_luma_and_smooth_colour() {
        let picture =
            RgbImage::from_fn(16, 12, |x, y| Rgb([x, 20, y].map(|tint| (tint + (x * 53 + y * y * 31) % 200) as u8)));
        let [luma, blue, red] = colours(&picture);
        let back = unfold(&fold(&luma, [&halved(&blue), &halved(&red)]));
        assert!(back.iter().zip(picture.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    }

    #[test]
    fn a_sketch_is_the_quartered_colours_of_the_picture_with_its_edges_continued() {
        let pixel = |x: u32, y: u32| Rgb([x * 19, y * y, x * y].map(|value| value as u8));
        let padded = RgbImage::from_fn(16, 16, |x, y| pixel(x.min(12), y.min(9)));
        for (found, whole) in sketch_of(&RgbImage::from_fn(13, 10, pixel)).iter().zip(&colours(&padded)) {
            assert!(found.zip(&quartered(whole), |a, b| (a - b).abs()).values.iter().all(|&error| error < 1e-6));
        }
    }
}
