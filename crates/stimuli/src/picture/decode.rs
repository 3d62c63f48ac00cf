//! Reads a picture, and refuses one that is damaged or too large.

use super::pixels::{Picture, flattened};
use crate::Error;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};
use std::io::Cursor;
use std::path::Path;

pub const MAX_FILE_MB: u64 = 256;
const MAX_MEGAPIXELS: u64 = 120;
/// Those that can be read, as messages list them.
pub const FORMATS: &str = "PNG, JPEG, TIFF, BMP or WebP";

pub fn read(path: &Path) -> Result<Picture, Error> {
    decode(&pareido_files::read(path, MAX_FILE_MB)?, path)
}

/// `path` only names the picture in errors.
pub fn decode(bytes: &[u8], path: &Path) -> Result<Picture, Error> {
    let failed = |cause: ImageError| damaged(path, cause.to_string().trim());

    let format = image::guess_format(bytes).map_err(|_| damaged(path, "unknown kind of file"))?;
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err(damaged(path, "it is cut short"));
    }

    // The size is checked before any pixel is decoded, since a small file can claim a vast one.
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    let pixels = u64::from(width) * u64::from(height);
    if !(1..=MAX_MEGAPIXELS * 1_000_000).contains(&pixels) {
        let problem = format!("is {width}×{height} pixels, and the limit is {MAX_MEGAPIXELS} megapixels; resize it");
        return Err(Error::unusable(path, problem));
    }

    let orientation = decoder.orientation().map_err(failed)?;
    let mut picture = flattened(Picture::from_decoder(decoder).map_err(failed)?);
    picture.apply_orientation(orientation);
    Ok(picture)
}

fn damaged(path: &Path, cause: &str) -> Error {
    Error::unusable(path, format!("is not a whole picture ({cause}); save it again as {FORMATS}"))
}

/// The decoder fills a truncated JPEG with grey and reports nothing, so this looks for the marker that ends one.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const MARKER_BYTES: usize = 2;
    const END_OF_IMAGE: [u8; MARKER_BYTES] = [0xff, 0xd9];

    // The headers are skipped, since a thumbnail among them has an end of its own. Each is a marker and a length, and
    // they stop at the marker 0xda, which starts the pixels.
    let mut rest = &bytes[MARKER_BYTES..];
    while let [0xff, 0xc0..=0xd9 | 0xdb..=0xfe, high, low, ..] = *rest {
        let length = usize::from(u16::from_be_bytes([high, low]));
        rest = rest.get(MARKER_BYTES + length..).unwrap_or_default();
    }
    rest.windows(MARKER_BYTES).rev().any(|pair| pair == END_OF_IMAGE)
}
