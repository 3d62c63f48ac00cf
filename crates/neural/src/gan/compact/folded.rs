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
    let channels = Field::channels(picture);
    let luma = Field::luminance_of(&channels);
    let difference =
        |channel: usize| channels[channel].zip(&luma, |value, luma| (value - luma) / (1.0 - LUMA[channel]));
    [luma.map(|luma| 2.0 * luma - 1.0), difference(2), difference(0)]
}

pub fn to_rgb([luma, blue, red]: &Colours) -> RgbImage {
    let luma = luma.map(|luma| (luma + 1.0) / 2.0);
    let channel =
        |difference: &Field, channel: usize| luma.zip(difference, |luma, value| luma + value * (1.0 - LUMA[channel]));
    let (red, blue) = (channel(red, 0), channel(blue, 2));
    let rest = red.zip(&blue, |red, blue| LUMA[0] * red + LUMA[2] * blue);
    Field::to_rgb(&[red, luma.zip(&rest, |luma, rest| (luma - rest) / LUMA[1]), blue])
}

pub fn halved(field: &Field) -> Field {
    let pair = |x: usize, y: usize| field[(2 * x, y)] + field[(2 * x + 1, y)];
    Field::from_fn(field.width / 2, field.height / 2, |x, y| (pair(x, 2 * y) + pair(x, 2 * y + 1)) / 4.0)
}

pub fn quartered(field: &Field) -> Field {
    halved(&halved(field))
}

/// Bilinear.
pub fn doubled(field: &Field) -> Field {
    let taller = |field: &Field| {
        let mut values = Vec::with_capacity(2 * field.values.len());
        for y in 0..field.height {
            for other in [y.saturating_sub(1), (y + 1).min(field.height - 1)] {
                values.extend(field.row(y).iter().zip(field.row(other)).map(|(near, far)| 0.75 * near + 0.25 * far));
            }
        }
        Field { width: field.width, height: 2 * field.height, values }
    };
    taller(&taller(&field.transposed()).transposed())
}

pub fn fold(luma: &Field, [blue, red]: [Field; 2]) -> Folded {
    let corner = |right: usize, below: usize| {
        Field::from_fn(blue.width, blue.height, |x, y| luma[(2 * x + right, 2 * y + below)])
    };
    [corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1), blue, red]
}

pub fn unfold(folded: &Folded) -> Colours {
    let luma = |x: usize, y: usize| folded[x % 2 + 2 * (y % 2)][(x / 2, y / 2)];
    [Field::from_fn(2 * folded[0].width, 2 * folded[0].height, luma), doubled(&folded[4]), doubled(&folded[5])]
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
}
