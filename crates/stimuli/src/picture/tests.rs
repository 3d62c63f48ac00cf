use super::*;
use crate::Error;
use image::codecs::jpeg::JpegEncoder;
use image::{ImageBuffer, ImageEncoder, ImageFormat, Rgba, RgbaImage};
use proptest::prelude::*;
use std::fs;
use std::io::Cursor;
use std::path::Path;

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
    // One tag: orientation 6, which asks for a quarter turn clockwise.
    const EXIF: &[u8] = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new(&mut bytes);
    encoder.set_exif_metadata(EXIF.into()).unwrap();
    encoder.encode_image(&ramp()).unwrap();
    let upright = opened(&bytes).unwrap().into_rgb8();
    assert_eq!(upright.dimensions(), (16, 32));
    assert!(upright[(8, 30)][0] > 200);
}

#[test]
fn a_truncated_picture_is_refused() {
    for format in [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::Bmp, ImageFormat::WebP] {
        let bytes = saved(ramp(), format);
        assert!(opened(&bytes).is_ok(), "{format:?}");
        assert!(opened(&bytes[..bytes.len() - 30]).is_err(), "{format:?}");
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
    let stems: Vec<String> = list(folder.path()).unwrap().iter().map(|path| stem(path)).collect();
    assert_eq!(stems, ["a", "b"]);
}

proptest! {
    #![proptest_config(crate::seeded_cases(200))]

    #[test]
    fn png_is_lossless(width in 1u32..20, two_tone: bool, values in prop::collection::vec(any::<u8>(), 60)) {
        let picture = Picture::from(GrayImage::from_fn(width, 3, |x, y| {
            let value = values[(y * 20 + x) as usize];
            Luma([if two_tone { value / 128 * 255 } else { value }])
        }));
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
