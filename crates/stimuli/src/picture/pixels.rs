//! The two kinds of pixel that a picture may have.

use image::{Rgb, RgbImage, RgbaImage};

/// 8-bit grey or 8-bit RGB. Either converts with `.into()`, and back with `.into_luma8()` or `.into_rgb8()`.
pub type Picture = image::DynamicImage;

/// As 8-bit grey or RGB, with anything transparent laid on white.
pub fn flattened(picture: Picture) -> Picture {
    let kind = picture.color();
    let opaque = if kind.has_alpha() { laid_on_white(&picture.into_rgba8()).into() } else { picture };
    if kind.has_color() { opaque.into_rgb8().into() } else { opaque.into_luma8().into() }
}

fn laid_on_white(picture: &RgbaImage) -> RgbImage {
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture[(x, y)].0;
        Rgb([red, green, blue].map(|value| over_white(value, alpha)))
    })
}

/// `255 − (255 − value) · alpha / 255`, rounded.
fn over_white(value: u8, alpha: u8) -> u8 {
    let darkness = u32::from(255 - value) * u32::from(alpha);
    (255 - (darkness + 127) / 255) as u8
}
