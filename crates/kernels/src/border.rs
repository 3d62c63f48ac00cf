//! Padding: what lies beyond the edges of maps.

use crate::bands::light_task_lines;
use crate::maps::Maps;
use crate::output::OutputMaps;
use crate::shape::Shape;
use crate::simd::{Isa, dispatch};
use crate::sums::add;
use std::ops::Range;

/// How maps extend to any coordinate: some pixels are mirrored, and all further out is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Border {
    /// How many pixels are mirrored on each side.
    pub reflected: usize,
}

/// The same rows and columns of some pictures. They may reach beyond the edges.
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

    /// Along one axis, which of `size` stored pixels appears at `position`. `None` where the padding is zero.
    #[inline(always)]
    pub fn source(self, position: isize, size: usize) -> Option<usize> {
        let last = size as isize - 1;
        let reflected = self.reflected as isize;
        let mirrored = if position > last { 2 * last - position } else { position.abs() };
        (-reflected..=last + reflected).contains(&position).then_some(mirrored as usize)
    }

    /// Copies a window of the padded maps into `copy`, converting each value.
    #[inline(always)]
    pub fn copy_window<T: Copy + Default>(
        self,
        maps: Maps,
        window: &Window,
        copy: &mut [T],
        convert: impl Fn(f32) -> T + Copy,
    ) {
        let mut copied_rows = copy.chunks_exact_mut(window.columns.len() * maps.shape.channels);
        for picture in window.pictures.clone() {
            for (row, copied_row) in window.rows.clone().zip(&mut copied_rows) {
                let stored_row = maps.row(picture, self.source(row, maps.shape.height));
                self.copy_row(&stored_row, maps.shape, &window.columns, copied_row, convert);
            }
        }
    }

    /// Copies these columns of one row of maps of this shape.
    #[inline(always)]
    fn copy_row<T: Copy + Default>(
        self,
        row: &[f32],
        Shape { width, channels, .. }: Shape,
        columns: &Range<isize>,
        copy: &mut [T],
        convert: impl Fn(f32) -> T,
    ) {
        let mut column = columns.start;
        while column < columns.end {
            // The pixels inside the picture are copied in one run, and the padding one pixel at a time.
            let is_inside = (0..width as isize).contains(&column);
            let pixels = if is_inside { columns.end.min(width as isize) - column } else { 1 };
            let run = &mut copy[(column - columns.start) as usize * channels..][..pixels as usize * channels];
            match self.source(column, width) {
                Some(source) => {
                    for (to, &value) in run.iter_mut().zip(&row[source * channels..]) {
                        *to = convert(value);
                    }
                }
                None => run.fill(T::default()),
            }
            column += pixels;
        }
    }

    /// The gradient of maps, from that of the maps with `padding` pixels added on each side. Each pixel gets the sum
    /// over all the places where it appears.
    pub fn backward(self, isa: Isa, padded_gradient: Maps, padding: usize, out: OutputMaps) {
        let Shape { height, width, channels, .. } = out.shape;
        let line_len = out.shape.line_len();
        let source = |padded_position: usize, size| self.source(padded_position as isize - padding as isize, size);

        out.by_bands(light_task_lines(line_len), |band, blank| {
            let lines = blank.push_zeros(band.lines.len() * line_len);
            dispatch!(isa, |_| for ((picture, row), line) in band.each_row().zip(lines.chunks_mut(line_len)) {
                for padded_row in 0..padded_gradient.shape.height {
                    if source(padded_row, height) != Some(row) {
                        continue;
                    }
                    let terms = padded_gradient.row(picture, Some(padded_row));
                    add(line, &terms[padding * channels..]);

                    let side_columns = (0..padding).chain(padding + width..2 * padding + width);
                    for padded_column in side_columns {
                        let Some(column) = source(padded_column, width) else { continue };
                        add(&mut line[column * channels..][..channels], &terms[padded_column * channels..]);
                    }
                }
            });
        });
    }
}
