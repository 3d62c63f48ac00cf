//! What lies beyond the edges of maps.

use crate::maps::{Maps, Output, add};
use crate::simd::{Isa, dispatch};
use crate::tasks;
use std::ops::Range;

/// How maps extend to any coordinate: some pixels are mirrored, and all further out is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Border {
    pub reflected: usize,
}

/// The same rows and columns of some pictures.
#[derive(Clone)]
pub struct Window {
    pub pictures: Range<usize>,
    pub rows: Range<isize>,
    pub columns: Range<isize>,
}

impl Window {
    pub fn pixels(&self) -> usize {
        self.pictures.len() * self.rows.len() * self.columns.len()
    }
}

impl Border {
    pub const ZERO: Border = Border { reflected: 0 };

    /// Which of `size` stored pixels appears at `at`.
    #[inline(always)]
    pub fn source(self, at: isize, size: usize) -> Option<usize> {
        let (last, reflected) = (size as isize - 1, self.reflected as isize);
        let mirrored = if at > last { 2 * last - at } else { at.abs() };
        (-reflected..=last + reflected).contains(&at).then_some(mirrored as usize)
    }

    /// Copies a window into `copy`, converting each value.
    #[inline(always)]
    pub fn fill<T: Copy + Default>(self, maps: Maps, window: &Window, copy: &mut [T], convert: impl Fn(f32) -> T) {
        let ([_, height, width, channels], Window { pictures, rows, columns }) = (maps.shape, window);
        let rows = pictures.clone().flat_map(|picture| rows.clone().map(move |row| (picture, row)));
        for ((picture, row), copy) in rows.zip(copy.chunks_exact_mut(columns.len() * channels)) {
            let (row, mut column) = (maps.row(picture, self.source(row, height)), columns.start);
            while column < columns.end {
                let is_inside = (0..width as isize).contains(&column);
                let run = if is_inside { columns.end.min(width as isize) - column } else { 1 };
                let to = &mut copy[(column - columns.start) as usize * channels..][..run as usize * channels];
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

    /// The adjoint of extending maps by `pad` on each side: each pixel gets the sum of its appearances.
    pub fn fold(self, isa: Isa, padded: Maps, pad: usize, folded: Output) {
        let [_, height, width, channels] = folded.shape;
        let source = |at: usize, size| self.source(at as isize - pad as isize, size);
        folded.by_bands(tasks::light_lines(width * channels), |band, blank| {
            let lines = blank.push_zeros(band.lines.len() * width * channels);
            dispatch!(isa, |_| for ((picture, own), line) in band.each_row().zip(lines.chunks_mut(width * channels)) {
                for row in (0..padded.shape[1]).filter(|&row| source(row, height) == Some(own)) {
                    let row = padded.row(picture, Some(row));
                    add(line, &row[pad * channels..]);
                    for column in (0..pad).chain(pad + width..2 * pad + width) {
                        let Some(own) = source(column, width) else { continue };
                        add(&mut line[own * channels..][..channels], &row[column * channels..]);
                    }
                }
            });
        });
    }
}
