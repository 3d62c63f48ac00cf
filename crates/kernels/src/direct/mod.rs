//! Convolution as matrix products over bands of rows, for any kernel and stride.
//!
//! Computed from the output's side, a scatter is `stride²` interleaved gathers with parts of the kernel, so one loop
//! does both and multiplies no inserted zeros.
//!
//! A few output channels would leave vectors nearly empty. Such a convolution is *spread*: the product gives what each
//! column of the input adds to all the `kernel` outputs that it reaches, and those are then added up.

mod geometry;
mod weight_gradient;

pub use geometry::{Direction, Geometry};
pub use weight_gradient::{Window, weight_gradient};

use crate::maps::{Border, Finish, Maps};
use crate::matrix::{Matrix, MatrixMut};
use crate::panel::{Format, Panel, to_bf16};
use crate::product::{Left, Right, Store, multiply};
use crate::simd::{Isa, Vector, dispatch};
use crate::tasks::{self, even_parts};
use geometry::Axis;
use std::ops::Range;

/// A band's input and output together hold about this many values, to stay in a core's second-level cache.
const BAND_VALUES: usize = 48 << 10;
/// But it has at least this many pixels, over which to spread the reading of the weights.
const BAND_PIXELS: usize = 96;
/// A panel of more words than this is multiplied one kernel row at a time, to stay in that cache too.
const PANEL_WORDS: usize = 64 << 10;

/// Weights arranged for one direction.
pub struct Direct {
    isa: Isa,
    format: Format,
    geometry: Geometry,
    rows: Axis,
    columns: Axis,
    /// The values that a column adds to a line, in whole vectors, if the convolution is spread.
    spread: Option<usize>,
    /// For each phase of rows, for each of columns.
    panels: Vec<Vec<Panel>>,
}

/// A window of the input, padded and in the product's format.
struct Band {
    words: Vec<f32>,
    channels: usize,
    pixel_bytes: usize,
    row_bytes: usize,
}

impl Direct {
    /// `weights` are `[kernel row, kernel column, from, to]`.
    pub fn new(isa: Isa, format: Format, geometry: Geometry, weights: &[f32], [from, to]: [usize; 2]) -> Direct {
        let (Geometry { kernel, stride, direction, .. }, lanes) = (geometry, isa.lanes());
        let can_spread = to < lanes && (stride == 1 || direction == Direction::Scatter);
        let spread = Some((kernel * to).next_multiple_of(lanes)).filter(|&len| can_spread && len < kernel * lanes);
        let (rows, columns) = (geometry.axis(), if spread.is_some() { Geometry::POINTWISE } else { geometry }.axis());
        let phases =
            (0..).zip(&rows.phases).flat_map(|row| (0..).zip(&columns.phases).map(move |column| (row, column)));
        let panels = tasks::map(phases, |((row, input_rows), (column, input_columns))| {
            let outputs = if spread.is_some() { geometry.first_reached()..kernel as isize } else { column..column + 1 };
            let (width, run) = (spread.unwrap_or(to), input_columns.len() * from);
            let run = if format == Format::F32 { run } else { run.next_multiple_of(2) };
            if (input_rows.len(), run, width) == (kernel, kernel * from, to) && direction == Direction::Gather {
                return Panel::pack_all(isa, format, Matrix::new(weights, to));
            }
            let mut matrix = vec![0.0; input_rows.len() * run * width];
            for (input_row, matrix) in input_rows.clone().zip(matrix.chunks_exact_mut(run * width)) {
                let Some(tap_row) = geometry.tap(row, input_row) else { continue };
                for (input, matrix) in input_columns.clone().zip(matrix.chunks_exact_mut(from * width)) {
                    for (index, tap) in outputs.clone().filter_map(|output| geometry.tap(output, input)).enumerate() {
                        let tap = weights[(tap_row * kernel + tap) * from * to..].chunks_exact(to);
                        for (line, tap) in matrix.chunks_exact_mut(width).zip(tap) {
                            line[index * to..][..to].copy_from_slice(tap);
                        }
                    }
                }
            }
            Panel::pack_all(isa, format, Matrix::new(&matrix, width))
        });
        Direct { isa, format, geometry, rows, columns, spread, panels }
    }

    /// Fills `y`, of this `shape`, from `x` extended by `border`.
    pub fn apply(&self, x: Maps, border: Border, (y, shape): (&mut [f32], [usize; 4]), finish: Finish) {
        let ([_, height, width, to], [.., input_width, from]) = (shape, x.shape);
        let (phases, line, input_width) = (self.rows.phases.len(), width * to, input_width * border.repeat);
        let repeat_values = self.rows.inputs * input_width * from + phases * line;
        let fewest = BAND_PIXELS.div_ceil(width.div_ceil(self.columns.phases.len())).max(self.geometry.kernel - 1);
        let band_rows = phases * even_parts(height.div_ceil(phases), (BAND_VALUES / repeat_values).max(fewest));
        let Geometry { kernel, stride, pad, .. } = self.geometry;
        let reads_in_place = (kernel, stride, pad, self.format, border) == (1, 1, 0, Format::F32, Border::ZERO);

        tasks::map(tasks::bands(y, shape, band_rows), |(picture, top, y)| {
            let (rows, first_pixel) = (self.rows.window(top..top + y.len() / line), (picture * height + top) * width);
            if reads_in_place {
                let (band, rest) = x.values[first_pixel * from..].split_at(y.len() / to * from);
                let left = Left { next: &rest[..band.len().min(rest.len())], ..Left::new(band, from, from, 1) };
                for (panel, out) in
                    self.panels[0].iter().zip(MatrixMut::new(y, to).split_columns(self.isa.panel_columns()))
                {
                    multiply(self.isa, self.format, left, panel.as_right(0), out, Store::Replace);
                }
            } else if let Some(len) = self.spread {
                let columns = -(border.reflected as isize)..(input_width + border.reflected) as isize;
                let mut shares = tasks::unfilled(y.len() / line * columns.len() * len);
                let band = self.read_band(x, border, (picture, rows, columns.clone()));
                self.convolve_band(&band, &mut shares, [columns.len(), len]);
                self.add_shares(&shares, columns, y, [width, to]);
            } else {
                let band = self.read_band(x, border, (picture, rows, self.columns.window(0..width)));
                self.convolve_band(&band, y, [width, to]);
            }
            finish(first_pixel * to, y);
        });
    }

    fn read_band(&self, x: Maps, border: Border, window: (usize, Range<isize>, Range<isize>)) -> Band {
        let (rows, columns, channels) = (window.1.len(), window.2.len(), x.shape[3]);
        let pixel_bytes = channels * if self.format == Format::F32 { 4 } else { 2 };
        // An odd run of 16-bit numbers reads one more, and weights it by zero.
        let mut words = tasks::unfilled(self.format.words(rows * columns * channels + 1));
        *words.last_mut().expect("there is a spare word") = 0.0;
        dispatch!(self.isa, |_| match self.format {
            Format::F32 => border.fill(x, window, &mut words, |value| value),
            _ => border.fill(x, window, bytemuck::cast_slice_mut(&mut words), to_bf16),
        });
        Band { words, channels, pixel_bytes, row_bytes: columns * pixel_bytes }
    }

    fn convolve_band(&self, band: &Band, y: &mut [f32], [width, to]: [usize; 2]) {
        let Direct { isa, format, ref rows, ref columns, .. } = *self;
        let (top, leftmost) = (rows.window(0..1).start, columns.window(0..1).start);
        let (row_step, out_step) = (columns.inputs * band.pixel_bytes, columns.phases.len() * to);
        for (phase, panels) in self.panels.iter().enumerate() {
            let (row, column) = (phase / columns.phases.len(), phase % columns.phases.len());
            let (input_rows, input_columns) = (&rows.phases[row], &columns.phases[column]);
            let corner = (input_rows.start - top) as usize * band.row_bytes
                + (input_columns.start - leftmost) as usize * band.pixel_bytes;
            let (bytes, words) = (bytemuck::cast_slice(&band.words), format.words(input_columns.len() * band.channels));
            let pixels = width.saturating_sub(column).div_ceil(columns.phases.len());
            for (panel, first) in panels.iter().zip((0..to).step_by(isa.panel_columns())) {
                let (right, shape) = (panel.as_right(0), [pixels, isa.panel_columns().min(to - first)]);
                let runs = if right.words.len() > PANEL_WORDS { 1 } else { input_rows.len() };
                for run in (0..input_rows.len()).step_by(runs) {
                    let right = Right { words: &right.words[run * words * right.step..], ..right };
                    for (repeat, line) in y.chunks_mut(width * to).skip(row).step_by(rows.phases.len()).enumerate() {
                        let bytes = &bytes[corner + (repeat * rows.inputs + run) * band.row_bytes..];
                        let left =
                            Left { bytes, row_step, runs, run_step: band.row_bytes, ..Left::new(&[], 0, words, 1) };
                        let line = line.get_mut(column * to + first..).unwrap_or_default();
                        multiply(isa, format, left, right, MatrixMut::strided(line, shape, out_step), Store::term(run));
                    }
                }
            }
        }
    }

    /// Adds up what these `columns` of the input give to each line of `y`.
    fn add_shares(&self, shares: &[f32], columns: Range<isize>, y: &mut [f32], [width, to]: [usize; 2]) {
        let (count, step, lanes) = (columns.len(), self.geometry.stride * to, self.isa.lanes());
        let len = shares.len() / count / (y.len() / (width * to));
        let first = (self.geometry.first_reached() + columns.start * self.geometry.stride as isize) * to as isize;
        let (margin, hidden) = (first.max(0) as usize, (-first).max(0) as usize);
        let mut sums = vec![0.0; (margin + count * step + len).max(hidden + width * to)];
        // A load that straddles a recent store stalls, so columns that overlap are not added one after the other.
        let apart = len.div_ceil(step);
        dispatch!(self.isa, |simd| for (y, shares) in y.chunks_mut(width * to).zip(shares.chunks(count * len)) {
            sums.fill(0.0);
            for start in 0..apart {
                for column in (start..count).step_by(apart) {
                    let (from, to) = (&shares[column * len..][..len], &mut sums[margin + column * step..][..len]);
                    let mut at = 0;
                    while at < len {
                        (Vector::load(simd, &from[at..]) + Vector::load(simd, &to[at..])).store(&mut to[at..]);
                        at += lanes;
                    }
                }
            }
            y.copy_from_slice(&sums[hidden..][..y.len()]);
        });
    }
}
