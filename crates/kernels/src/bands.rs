//! How work is cut into tasks. The cuts depend on shapes alone, never on the number of threads.

use std::ops::Range;

/// A *light* task, which does little to each value, has about this many.
pub const LIGHT_TASK_VALUES: usize = 48 << 10;

/// Some rows of one picture, or some whole pictures.
#[derive(Clone)]
pub struct Band {
    pub pictures: Range<usize>,
    /// The same in each of the pictures.
    pub rows: Range<usize>,
    /// Those rows, numbered through the batch.
    pub lines: Range<usize>,
}

impl Band {
    /// Cuts a batch into bands of `band_lines` lines, or of as many whole pictures as that holds.
    pub fn cut(pictures: usize, height: usize, band_lines: usize) -> impl Iterator<Item = Band> {
        let pictures_per_band = even_part_len(pictures, band_lines / height);
        ranges(pictures, pictures_per_band).flat_map(move |pictures| {
            ranges(height, band_lines).map(move |rows| {
                let lines = lines_of(&pictures, &rows, height);
                Band { pictures: pictures.clone(), rows, lines }
            })
        })
    }

    /// Each line's picture and row.
    pub fn each_row(&self) -> impl Iterator<Item = (usize, usize)> {
        self.pictures.clone().flat_map(|picture| self.rows.clone().map(move |row| (picture, row)))
    }
}

/// The lines from the first of `rows` in the first picture to the last of them in the last picture.
pub fn lines_of(pictures: &Range<usize>, rows: &Range<usize>, height: usize) -> Range<usize> {
    pictures.start * height + rows.start..(pictures.end - 1) * height + rows.end
}

/// Cuts `0..total` into ranges of `len`, and a last one of what is left.
pub fn ranges(total: usize, len: usize) -> impl Iterator<Item = Range<usize>> {
    (0..total).step_by(len).map(move |start| start..total.min(start + len))
}

/// The next range of the same length.
pub fn following(range: &Range<usize>) -> Range<usize> {
    range.end..range.end + range.len()
}

/// How many lines of `line_len` values make a light task.
pub fn light_task_lines(line_len: usize) -> usize {
    LIGHT_TASK_VALUES.div_ceil(line_len)
}

/// The length, at most `wanted`, that cuts `total` into near-equal parts. If there must be several it aims at an even
/// number, which two threads share equally.
pub fn even_part_len(total: usize, wanted: usize) -> usize {
    let fewest_parts = total.div_ceil(wanted.max(1));
    let parts = if fewest_parts > 1 { fewest_parts.next_multiple_of(2) } else { 1 };
    total.div_ceil(parts)
}

/// The lines in a band: `wanted`, or if that is less than a picture's `height`, a near-equal part of the picture.
pub fn balanced_lines(height: usize, wanted: usize) -> usize {
    if wanted < height { even_part_len(height, wanted) } else { wanted }
}
