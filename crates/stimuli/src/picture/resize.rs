//! Resizes pictures with a Catmull-Rom filter, which does not alias.

use super::pixels::{Picture, flattened};
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8, U8x3};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use image::{GrayImage, RgbImage};

/// Stretched to the size given.
pub fn resized(picture: &Picture, width: u32, height: u32) -> Picture {
    match picture {
        Picture::ImageLuma8(source) => {
            let mut grey = GrayImage::new(width, height);
            resample::<U8>(source, source.dimensions(), &mut grey, (width, height));
            grey.into()
        }
        Picture::ImageRgb8(source) => {
            let mut colour = RgbImage::new(width, height);
            resample::<U8x3>(source, source.dimensions(), &mut colour, (width, height));
            colour.into()
        }
        other => resized(&flattened(other.clone()), width, height),
    }
}

/// Resized, in proportion, to just fit the size given.
pub fn fitted(picture: &Picture, width: u32, height: u32) -> Picture {
    let scale_to_width = f64::from(width) / f64::from(picture.width());
    let scale_to_height = f64::from(height) / f64::from(picture.height());
    let scale = scale_to_width.min(scale_to_height);
    let scaled = |side: u32| (f64::from(side) * scale).round().max(1.0) as u32;
    resized(picture, scaled(picture.width()), scaled(picture.height()))
}

/// Shrunk, if need be, so that no side is longer than `side`.
pub fn at_most(picture: Picture, side: u32) -> Picture {
    if picture.width().max(picture.height()) > side { fitted(&picture, side, side) } else { picture }
}

/// Fills `target` from `source`, which both hold the bytes of pixels of kind `P`.
///
/// The kind is named by the caller, since compiling the library's code for every kind takes a minute.
pub(crate) fn resample<P: PixelTrait>(
    source: &[u8],
    (source_width, source_height): (u32, u32),
    target: &mut [u8],
    (target_width, target_height): (u32, u32),
) {
    let source = TypedImageRef::<P>::from_buffer(source_width, source_height, source).expect("a whole picture");
    let mut target = TypedImage::<P>::from_buffer(target_width, target_height, target).expect("room for every pixel");
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
    Resizer::new().resize_typed(&source, &mut target, &options).expect("nothing is cropped");
}
