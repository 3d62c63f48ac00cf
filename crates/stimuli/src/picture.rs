//! The one reader of pictures and the one writer of PNGs.
//!
//! A picture is known by its content, not its extension. It comes out upright, 8 bits deep and opaque.

use crate::Error;
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8, U8x3};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
pub use image::{GrayImage, Luma, Rgb, RgbImage};
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

/// 8-bit grey or 8-bit RGB. Either converts with `.into()`, and back with `.into_luma8()` or `.into_rgb8()`.
pub type Picture = image::DynamicImage;

pub const MAX_FILE_MB: u64 = 256;
const MAX_MEGAPIXELS: u64 = 120;
const FORMATS: &str = "PNG, JPEG, TIFF, BMP or WebP";

pub fn read(path: &Path) -> Result<Picture, Error> {
    decode(&pareido_files::read(path, MAX_FILE_MB)?, path)
}

/// `path` only names the picture in errors.
pub fn decode(bytes: &[u8], path: &Path) -> Result<Picture, Error> {
    let broken =
        |cause: &str| Error::unusable(path, format!("is not a whole picture ({cause}); save it again as {FORMATS}"));
    let failed = |cause: ImageError| broken(cause.to_string().trim());
    let format = image::guess_format(bytes).map_err(|_| broken("unknown kind of file"))?;
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err(broken("it is cut short"));
    }
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    if !(1..=MAX_MEGAPIXELS * 1_000_000).contains(&(u64::from(width) * u64::from(height))) {
        let problem = format!("is {width}×{height} pixels, and the limit is {MAX_MEGAPIXELS} megapixels; resize it");
        return Err(Error::unusable(path, problem));
    }
    let orientation = decoder.orientation().map_err(failed)?;
    let mut picture = flattened(Picture::from_decoder(decoder).map_err(failed)?);
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// The decoder fills a truncated JPEG with grey and reports nothing, so look for the end marker after the headers.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut rest = &bytes[2..];
    while let [0xff, 0xc0..=0xd9 | 0xdb..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == [0xff, 0xd9])
}

/// At 8 bits, with anything transparent laid on white.
fn flattened(picture: Picture) -> Picture {
    let kind = picture.color();
    let opaque = if kind.has_alpha() {
        let clear = picture.into_rgba8();
        Picture::from(RgbImage::from_fn(clear.width(), clear.height(), |x, y| {
            let [red, green, blue, alpha] = clear[(x, y)].0.map(u32::from);
            Rgb([red, green, blue].map(|value| (255 - ((255 - value) * alpha + 127) / 255) as u8))
        }))
    } else {
        picture
    };
    if kind.has_color() { opaque.into_rgb8().into() } else { opaque.into_luma8().into() }
}

/// The pictures directly in a folder, sorted by name. Hidden files and other kinds of file are passed over.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut paths = crate::visible_files(folder)?;
    paths.retain(|path| is_picture(path));
    if paths.is_empty() {
        return Err(Error::unusable(folder, format!("holds no pictures; give a folder of {FORMATS} files")));
    }
    Ok(paths)
}

/// A file named as a picture counts whatever it holds, so that a damaged one is reported and not silently left out.
fn is_picture(path: &Path) -> bool {
    let by_content = || {
        let mut start = [0; 16];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).ok()?;
        image::guess_format(&start).ok()
    };
    ImageFormat::from_path(path).ok().or_else(by_content).is_some_and(|format| format.reading_enabled())
}

/// A file's name without its extension.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Each file's stem, numbered where an earlier file has the same one.
pub(crate) fn distinct_stems(paths: &[PathBuf]) -> Vec<String> {
    crate::numbered(paths.iter().map(|path| stem(path)))
}

/// A lossless PNG with no metadata. A picture of only black and white is stored at one bit a pixel.
pub fn png(picture: &Picture) -> Vec<u8> {
    use png::{BitDepth, ColorType, DeflateCompression, Filter};
    let encode = |colour, depth, filter, data: &[u8]| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
        encoder.set_color(colour);
        encoder.set_depth(depth);
        encoder.set_deflate_compression(DeflateCompression::FdeflateUltraFast);
        encoder.set_filter(filter);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(data));
        written.expect("a picture of at least one pixel, written to memory");
        bytes
    };
    match picture {
        Picture::ImageLuma8(grey) if is_two_tone(grey) => {
            encode(ColorType::Grayscale, BitDepth::One, Filter::Up, &bits(grey))
        }
        Picture::ImageLuma8(grey) => encode(ColorType::Grayscale, BitDepth::Eight, Filter::Up, grey),
        Picture::ImageRgb8(colour) => encode(ColorType::Rgb, BitDepth::Eight, Filter::Paeth, colour),
        other => png(&flattened(other.clone())),
    }
}

fn is_two_tone(grey: &GrayImage) -> bool {
    // Adding 1 turns 255 and 0 into 0 and 1. Whole rows are tested at once, which vectorises.
    grey.chunks(4096).all(|run| run.iter().fold(0, |seen, value| seen | value.wrapping_add(1)) < 2)
}

fn bits(grey: &GrayImage) -> Vec<u8> {
    let pack =
        |eight: [u8; 8]| (u64::from_le_bytes(eight) & 0x0102_0408_1020_4080).wrapping_mul(0x0101_0101_0101_0101) >> 56;
    let mut packed = Vec::with_capacity(grey.len() / 8 + grey.height() as usize);
    for row in grey.chunks(grey.width() as usize) {
        let (whole, rest) = row.as_chunks();
        packed.extend(whole.iter().map(|&eight| pack(eight) as u8));
        if !rest.is_empty() {
            packed.push(pack(std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0))) as u8);
        }
    }
    packed
}

/// Stretched to the size given, with a filter that does not alias.
pub fn resized(picture: &Picture, width: u32, height: u32) -> Picture {
    let from = [picture.width(), picture.height()];
    match picture {
        Picture::ImageLuma8(source) => {
            let mut grey = GrayImage::new(width, height);
            resample::<U8>(source, from, &mut grey, [width, height]);
            grey.into()
        }
        Picture::ImageRgb8(source) => {
            let mut colour = RgbImage::new(width, height);
            resample::<U8x3>(source, from, &mut colour, [width, height]);
            colour.into()
        }
        other => resized(&flattened(other.clone()), width, height),
    }
}

/// The kind of pixel is named, since compiling the library's code for every kind takes a minute.
pub(crate) fn resample<P: PixelTrait>(source: &[u8], from: [u32; 2], target: &mut [u8], to: [u32; 2]) {
    let source = TypedImageRef::<P>::from_buffer(from[0], from[1], source).expect("a whole picture");
    let mut target = TypedImage::<P>::from_buffer(to[0], to[1], target).expect("room for every pixel");
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
    Resizer::new().resize_typed(&source, &mut target, &options).expect("nothing is cropped");
}

/// Resized, in proportion, to just fit the size given.
pub fn fitted(picture: &Picture, width: u32, height: u32) -> Picture {
    let (old_width, old_height) = (f64::from(picture.width()), f64::from(picture.height()));
    let scale = (f64::from(width) / old_width).min(f64::from(height) / old_height);
    let [width, height] = [old_width, old_height].map(|side| (side * scale).round().max(1.0) as u32);
    resized(picture, width, height)
}

/// Shrunk, if need be, so that no side is longer than `side`.
pub fn at_most(picture: Picture, side: u32) -> Picture {
    if picture.width().max(picture.height()) > side { fitted(&picture, side, side) } else { picture }
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::codecs::jpeg::JpegEncoder;
    use image::{ImageBuffer, ImageEncoder, Rgba, RgbaImage};
    use proptest::prelude::*;
    use std::fs;

    fn saved(picture: impl Into<Picture>, format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        picture.into().write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    fn opened(bytes: &[u8]) -> Result<Picture, Error> {
        decode(bytes, Path::new("x"))
    }

    fn ramp() -> RgbImage {
        RgbImage::from_fn(32, 16, |x, y| Rgb([x as u8 * 8, y as u8 * 16, 99]))
    }

    #[test]
    fn sixteen_bits_are_scaled_and_transparency_becomes_white() {
        let deep = ImageBuffer::from_pixel(2, 2, Luma([0x4040u16]));
        assert_eq!(opened(&saved(deep, ImageFormat::Png)).unwrap().as_bytes(), [0x40; 4]);
        let clear = RgbaImage::from_fn(2, 1, |x, _| Rgba([10, 20, 30, 255 * x as u8]));
        assert_eq!(opened(&saved(clear, ImageFormat::Png)).unwrap().as_bytes(), [255, 255, 255, 10, 20, 30]);
    }

    #[test]
    fn exif_rotation_is_applied() {
        let mut bytes = Vec::new();
        let mut encoder = JpegEncoder::new(&mut bytes);
        encoder.set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into()).unwrap();
        encoder.encode_image(&ramp()).unwrap();
        let upright = opened(&bytes).unwrap().into_rgb8();
        assert_eq!(upright.dimensions(), (16, 32));
        assert!(upright[(8, 30)][0] > 200);
    }

    #[test]
    fn a_truncated_picture_is_refused() {
        for format in [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::Bmp, ImageFormat::WebP] {
            let bytes = saved(ramp(), format);
            assert!(opened(&bytes).is_ok() && opened(&bytes[..bytes.len() - 30]).is_err(), "{format:?}");
        }
    }

    #[test]
    fn listing_goes_by_content_and_passes_over_clutter() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["b.JPG", "a", "._b.JPG"] {
            fs::write(folder.path().join(name), png(&ramp().into())).unwrap();
        }
        for name in [".DS_Store", "Thumbs.db", "notes.txt"] {
            fs::write(folder.path().join(name), [7; 40]).unwrap();
        }
        assert_eq!(list(folder.path()).unwrap().iter().map(|path| stem(path)).collect::<Vec<_>>(), ["a", "b"]);
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(200))]

        #[test]
        fn png_is_lossless(width in 1u32..20, two_tone: bool, values in prop::collection::vec(any::<u8>(), 60)) {
            let value = |v: u8| if two_tone { v / 128 * 255 } else { v };
            let picture = Picture::from(GrayImage::from_fn(width, 3, |x, y| Luma([value(values[(y * 20 + x) as usize])])));
            prop_assert_eq!(opened(&png(&picture)).unwrap(), picture);
        }

        #[test]
        fn a_damaged_picture_is_refused_or_read(kind in 0usize..5, at: prop::sample::Index, value: u8) {
            use ImageFormat::*;
            let mut bytes = saved(ramp(), [Jpeg, Png, Bmp, WebP, Tiff][kind]);
            *at.get_mut(&mut bytes) = value;
            prop_assert!(opened(&bytes).map_or(true, |picture| picture.width() > 0));
        }
    }
}
