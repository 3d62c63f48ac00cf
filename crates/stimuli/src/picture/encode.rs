//! Writes PNGs, and JPEGs for thumbnails.

use super::pixels::{Picture, flattened};
use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, GrayImage};
use png::{BitDepth, ColorType, DeflateCompression, Filter};

/// A lossless PNG with no metadata. A picture of only black and white is stored at one bit a pixel.
pub fn png(picture: &Picture) -> Vec<u8> {
    let size = (picture.width(), picture.height());
    match picture {
        Picture::ImageLuma8(grey) if is_two_tone(grey) => {
            encode(size, ColorType::Grayscale, BitDepth::One, &packed_bits(grey))
        }
        Picture::ImageLuma8(grey) => encode(size, ColorType::Grayscale, BitDepth::Eight, grey),
        Picture::ImageRgb8(colour) => encode(size, ColorType::Rgb, BitDepth::Eight, colour),
        other => png(&flattened(other.clone())),
    }
}

/// Lossy, and so never for a picture that anyone is tested on.
pub fn jpeg(picture: &Picture) -> Vec<u8> {
    const QUALITY: u8 = 80;
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, QUALITY);
    let written = encoder.encode(&picture.to_rgb8(), picture.width(), picture.height(), ExtendedColorType::Rgb8);
    written.expect("a small picture, written to memory");
    bytes
}

fn encode((width, height): (u32, u32), colour: ColorType, depth: BitDepth, rows: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.set_deflate_compression(DeflateCompression::FdeflateUltraFast);
    encoder.set_filter(if colour == ColorType::Rgb { Filter::Paeth } else { Filter::Up });
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(rows));
    written.expect("a picture of at least one pixel, written to memory");
    bytes
}

fn is_two_tone(grey: &GrayImage) -> bool {
    // A block is tested with no branch for each pixel, so that the loop vectorises.
    const BLOCK: usize = 4096;
    grey.chunks(BLOCK).all(|block| {
        // Adding 1 turns 255 and 0 into 0 and 1. Any other shade sets a higher bit.
        let bits_seen = block.iter().fold(0, |seen, shade| seen | shade.wrapping_add(1));
        bits_seen <= 1
    })
}

/// Eight pixels to a byte, with each row filled out to a whole byte.
fn packed_bits(two_tone: &GrayImage) -> Vec<u8> {
    let mut packed = Vec::with_capacity(two_tone.len() / 8 + two_tone.height() as usize);
    for row in two_tone.chunks(two_tone.width() as usize) {
        let (whole_bytes, rest) = row.as_chunks();
        packed.extend(whole_bytes.iter().map(|&pixels| pack(pixels)));
        if !rest.is_empty() {
            let mut padded = [0; 8];
            padded[..rest.len()].copy_from_slice(rest);
            packed.push(pack(padded));
        }
    }
    packed
}

/// Eight pixels, each 0 or 255, as the bits of a byte. The first is the highest.
fn pack(pixels: [u8; 8]) -> u8 {
    // Keeps bit 7 of the first pixel, bit 6 of the second, and so on.
    const OWN_BITS: u64 = 0x0102_0408_1020_4080;
    // Multiplying by this adds all eight bytes into the top one.
    const EVERY_BYTE: u64 = 0x0101_0101_0101_0101;
    let bits = u64::from_le_bytes(pixels) & OWN_BITS;
    (bits.wrapping_mul(EVERY_BYTE) >> 56) as u8
}
