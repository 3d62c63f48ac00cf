//! How the compact recipe holds pictures, so that no layer works at full size.
//!
//! Colours are luma, from -1 to 1, and two colour differences (BT.601). A *sketch* is these three at a quarter of the
//! size. A *folded* picture is at half the size, with six channels: the four lumas of a 2×2 block and its two colour
//! differences. Colour is thus coarser than luma, as in JPEG, which leaves no room for coloured speckle.

use pareido_stimuli::field::{Field, LUMA};
use pareido_stimuli::picture::RgbImage;

pub type Colours = [Field; 3];
pub type Folded = [Field; 6];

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

pub fn to_rgb([luma, blue, red]: &Colours) -> RgbImage {
    let mut picture = RgbImage::new(luma.width as u32, luma.height as u32);
    let colours = luma.values.iter().zip(&blue.values).zip(&red.values);
    for (pixel, ((luma, blue), red)) in picture.as_chunks_mut::<3>().0.iter_mut().zip(colours) {
        let (luma, blue, red) = ((luma + 1.0) / 2.0, blue * (1.0 - LUMA[2]), red * (1.0 - LUMA[0]));
        let green = red * (-LUMA[0] / LUMA[1]) - blue * (LUMA[2] / LUMA[1]);
        *pixel = [red, green, blue].map(|difference| ((luma + difference) * 255.0 + 0.5) as u8);
    }
    picture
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
    let (&Field { width, height, .. }, blend) = (field, |near: f32, far: f32| 0.75 * near + 0.25 * far);
    let (mut values, mut line) = (Vec::with_capacity(2 * width * height), vec![0.0; width + 2]);
    for y in 0..height {
        for other in [y.saturating_sub(1), (y + 1).min(height - 1)] {
            for ((to, &near), &far) in line[1..].iter_mut().zip(field.row(y)).zip(field.row(other)) {
                *to = blend(near, far);
            }
            (line[0], line[width + 1]) = (line[1], line[width]);
            let threes = line.iter().zip(&line[1..]).zip(&line[2..]);
            values.extend(threes.map(|((&left, &near), &right)| [blend(near, left), blend(near, right)]));
        }
    }
    Field { width: 2 * width, height: 2 * height, values: values.into_flattened() }
}

pub fn fold(luma: &Field, [blue, red]: [Field; 2]) -> Folded {
    let corner = |right: usize, below: usize| {
        Field::from_fn(blue.width, blue.height, |x, y| luma[(2 * x + right, 2 * y + below)])
    };
    [corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1), blue, red]
}

pub fn unfold(folded: &Folded) -> Colours {
    let (Field { width, height, .. }, mut pairs) = (&folded[0], Vec::with_capacity(2 * folded[0].values.len()));
    for y in 0..2 * height {
        let [left, right] = [0, 1].map(|right| folded[right + 2 * (y % 2)].row(y / 2));
        pairs.extend(left.iter().zip(right).map(|(&left, &right)| [left, right]));
    }
    [
        Field { width: 2 * width, height: 2 * height, values: pairs.into_flattened() },
        doubled(&folded[4]),
        doubled(&folded[5]),
    ]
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
        let back = to_rgb(&unfold(&fold(&luma, [halved(&blue), halved(&red)])));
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
