//! Feature maps, and what lies beyond their edges.

use crate::simd::{Isa, dispatch};
use crate::tasks;
use std::ops::Range;

/// `[pictures, rows, columns, channels]`, channels fastest.
#[derive(Clone, Copy, Debug)]
pub struct Maps<'a> {
    pub(crate) values: &'a [f32],
    pub(crate) shape: [usize; 4],
}

impl<'a> Maps<'a> {
    /// # Panics
    /// If the values do not fill the shape, or there are none.
    pub fn new(values: &'a [f32], shape: [usize; 4]) -> Maps<'a> {
        assert!(!values.is_empty() && values.len() == shape.iter().product(), "values for the shape {shape:?}");
        Maps { values, shape }
    }

    pub(crate) fn pictures(&self, range: Range<usize>) -> Maps<'a> {
        let [_, rows, columns, channels] = self.shape;
        let len = rows * columns * channels;
        Maps::new(&self.values[range.start * len..range.end * len], [range.len(), rows, columns, channels])
    }

    #[inline(always)]
    pub(crate) fn row(&self, picture: usize, row: usize) -> &'a [f32] {
        let [_, rows, columns, channels] = self.shape;
        &self.values[(picture * rows + row) * columns * channels..][..columns * channels]
    }
}

/// Called on each finished piece of an output while it is still in the cache, with its offset in the whole. A piece
/// is whole pixels of one picture.
pub type Finish<'a> = &'a (dyn Fn(usize, &mut [f32]) + Sync);

/// How maps extend to any coordinate: each pixel is repeated, some are mirrored, and all further out is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Border {
    /// 1 or 2.
    pub repeat: usize,
    pub reflected: usize,
}

impl Border {
    pub const ZERO: Border = Border { repeat: 1, reflected: 0 };

    /// Which of `size` stored pixels appears at `at`.
    #[inline(always)]
    pub fn source(self, at: isize, size: usize) -> Option<usize> {
        let (last, reflected) = ((size * self.repeat) as isize - 1, self.reflected as isize);
        let mirrored = if at > last { 2 * last - at } else { at.abs() };
        (-reflected..=last + reflected).contains(&at).then_some(mirrored as usize >> (self.repeat - 1))
    }

    /// Copies a window of one picture into `band`, converting each value.
    #[inline(always)]
    pub fn fill<T: Copy + Default>(
        self,
        maps: Maps,
        (picture, rows, columns): (usize, Range<isize>, Range<isize>),
        band: &mut [T],
        convert: impl Fn(f32) -> T,
    ) {
        let [_, height, width, channels] = maps.shape;
        for (row, band) in rows.zip(band.chunks_exact_mut(columns.len() * channels)) {
            let Some(row) = self.source(row, height) else {
                band.fill(T::default());
                continue;
            };
            let (row, mut column) = (maps.row(picture, row), columns.start);
            while column < columns.end {
                let is_inside = self.repeat == 1 && (0..width as isize).contains(&column);
                let run = if is_inside { columns.end.min(width as isize) - column } else { 1 };
                let to = &mut band[(column - columns.start) as usize * channels..][..run as usize * channels];
                match self.source(column, width) {
                    Some(source) => {
                        for (to, &value) in to.iter_mut().zip(&row[source * channels..]) {
                            *to = convert(value);
                        }
                    }
                    None => to.fill(T::default()),
                }
                column += run;
            }
        }
    }

    /// Fills `out` with the maps from their first pixel on.
    pub fn enlarge(self, isa: Isa, maps: Maps, (out, shape): (&mut [f32], [usize; 4]), finish: Finish) {
        let [_, height, width, channels] = shape;
        tasks::map(tasks::light_bands(out, shape), |(picture, top, band)| {
            let rows = top as isize..(top + band.len() / (width * channels)) as isize;
            dispatch!(isa, |_| self.fill(maps, (picture, rows, 0..width as isize), band, |value| value));
            finish((picture * height + top) * width * channels, band);
        });
    }

    /// The adjoint of extending maps of `shape` by `pad` on each side: each pixel gets the sum of its appearances.
    pub fn fold(self, isa: Isa, padded: Maps, pad: usize, (folded, shape): (&mut [f32], [usize; 4])) {
        let [_, height, width, channels] = shape;
        let source = |at: usize, size| self.source(at as isize - pad as isize, size);
        tasks::map(tasks::light_bands(folded, shape), |(picture, top, band)| {
            band.fill(0.0);
            dispatch!(isa, |_| for row in 0..padded.shape[1] {
                let line =
                    source(row, height).and_then(|row| band.chunks_mut(width * channels).nth(row.checked_sub(top)?));
                let Some(line) = line else { continue };
                for (column, from) in padded.row(picture, row).chunks_exact(channels).enumerate() {
                    let Some(column) = source(column, width) else { continue };
                    for (to, from) in line[column * channels..].iter_mut().zip(from) {
                        *to += from;
                    }
                }
            });
        });
    }
}
