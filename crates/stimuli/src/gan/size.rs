//! Limits on the size and number of pictures.

use crate::Error;
use pareido_core::fields::check_range;

const MIN_SIZE_PX: u32 = 32;
/// Generators halve a picture twice and double it twice.
const SIZE_STEP_PX: u32 = 4;
/// Training holds its pictures in memory. This is 2,000 pictures at 256 px.
const MAX_PIXELS_PER_DOMAIN: usize = 2000 * 256 * 256;
/// Smaller pictures count as this size, which bounds their number.
const MIN_COUNTED_SIZE_PX: u32 = 128;

/// Refuses a side that a generator cannot take, or that is over `most_px`.
pub fn check_size(size_px: u32, most_px: u32) -> Result<(), Error> {
    check_range("size", size_px, MIN_SIZE_PX..=most_px)?;
    if !size_px.is_multiple_of(SIZE_STEP_PX) {
        let next_size = size_px.next_multiple_of(SIZE_STEP_PX);
        return Err(Error::Setting(format!("[[size]] must be divisible by {SIZE_STEP_PX}; try {next_size}")));
    }
    Ok(())
}

/// The most faces, and the most scenes, of this size that may be held in memory.
pub fn most_pictures(size_px: u32) -> usize {
    let pixels = size_px.max(MIN_COUNTED_SIZE_PX).pow(2);
    MAX_PIXELS_PER_DOMAIN / pixels as usize
}
