//! The one reader of pictures and the one writer.
//!
//! A picture is known by its content, not its extension. It comes out upright, 8 bits deep and opaque.

mod decode;
mod encode;
mod list;
mod pixels;
mod resize;

pub use decode::{MAX_FILE_MB, decode, read};
pub use encode::{jpeg, png};
pub use image::imageops::flip_horizontal as mirrored;
pub use image::{GrayImage, Luma, Rgb, RgbImage};
pub(crate) use list::distinct_stems;
pub use list::{is_picture, list, picture_files, stem};
pub use pixels::Picture;
pub(crate) use resize::resample;
pub use resize::{at_most, fitted, resized};

#[cfg(test)]
mod tests;
