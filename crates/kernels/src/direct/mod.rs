//! Convolution as matrix products over bands of rows, for any kernel and stride.
//!
//! A convolution *gathers*: output `o` reads inputs from `o * stride - pad` on. Its adjoint *scatters*. Computed from
//! the output's side, a scatter is `stride²` interleaved gathers with parts of the kernel, so one loop does both and
//! multiplies no inserted zeros. Where there are few channels, neighbouring pixels share a vector.

mod weight_gradient;

pub use weight_gradient::{Window, weight_gradient};

use crate::maps::{Border, Finish, Maps};
use crate::matrix::{Matrix, MatrixMut};
use crate::panel::{Format, Panel, to_bf16};
use crate::product::{Left, Right, Store, multiply};
use crate::simd::{Isa, dispatch};
use crate::tasks;
use std::ops::Range;

/// A band's input and output together hold about this many values, to stay in a core's second-level cache.
const BAND_VALUES: usize = 48 << 10;
/// But it has at least this many pixels, over which to spread the reading of the weights.
const BAND_PIXELS: usize = 96;
/// A panel of more words than this is multiplied one kernel row at a time, to stay in that cache too.
const PANEL_WORDS: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Gather,
    Scatter,
}

#[derive(Clone, Copy)]
pub struct Geometry {
    pub direction: Direction,
    pub kernel: usize,
    pub stride: usize,
    pub pad: usize,
}

impl Geometry {
    /// The kernel's tap that joins these positions along one axis.
    fn tap(self, output: usize, input: isize) -> Option<usize> {
        let (output, stride, pad) = (output as isize, self.stride as isize, self.pad as isize);
        let tap = if self.direction == Direction::Gather { input - output * stride } else { output - input * stride };
        usize::try_from(tap + pad).ok().filter(|&tap| tap < self.kernel)
    }

    /// The pattern of `repeats` strides, with its outputs in one phase or each in its own.
    fn axis(self, repeats: usize, together: bool) -> Axis {
        let span = repeats * self.stride;
        let (outputs, inputs) = if self.direction == Direction::Gather { (repeats, span) } else { (span, repeats) };
        let phase = |outputs: Range<usize>| {
            let reach = (self.kernel + self.pad + span) as isize;
            let mut read = (-reach..reach).filter(|&input| outputs.clone().any(|o| self.tap(o, input).is_some()));
            let first = read.next().unwrap_or(0);
            Phase { inputs: first..read.next_back().unwrap_or(first) + 1, outputs }
        };
        let phases = if together { vec![phase(0..outputs)] } else { (0..outputs).map(|o| phase(o..o + 1)).collect() };
        Axis { outputs, inputs, phases }
    }
}

/// Along one axis, the pattern repeats every `outputs` outputs and `inputs` inputs.
struct Axis {
    outputs: usize,
    inputs: usize,
    phases: Vec<Phase>,
}

/// Outputs of the first repeat that are computed together, and the inputs that they read.
struct Phase {
    outputs: Range<usize>,
    inputs: Range<isize>,
}

impl Axis {
    /// The inputs that these repeats read.
    fn window(&self, repeats: Range<usize>) -> Range<isize> {
        let first = self.phases.iter().map(|phase| phase.inputs.start).min().unwrap_or(0);
        let end = self.phases.iter().map(|phase| phase.inputs.end).max().unwrap_or(0);
        first + (repeats.start * self.inputs) as isize..end + ((repeats.end - 1) * self.inputs) as isize
    }
}

/// Weights arranged for one direction.
pub struct Direct {
    isa: Isa,
    format: Format,
    rows: Axis,
    columns: Axis,
    /// For each phase of rows, for each of columns.
    panels: Vec<Vec<Panel>>,
    is_pointwise: bool,
}

impl Direct {
    /// `weights` are `[kernel row, kernel column, from, to]`.
    pub fn new(isa: Isa, format: Format, geometry: Geometry, weights: &[f32], [from, to]: [usize; 2]) -> Direct {
        let Geometry { kernel, stride, pad, direction } = geometry;
        let is_narrow = 2 * to <= isa.lanes() && kernel > 1;
        let per_repeat = to * if direction == Direction::Gather { 1 } else { stride };
        let repeats = if is_narrow { (isa.lanes() / per_repeat).clamp(1, kernel) } else { 1 };
        let (rows, columns) = (geometry.axis(1, false), geometry.axis(repeats, is_narrow));
        let phases = rows.phases.iter().flat_map(|row| columns.phases.iter().map(move |column| (row, column)));
        let panels = tasks::map(phases, |(row, column)| {
            let (width, run) = (column.outputs.len() * to, column.inputs.len() * from);
            let run = if format == Format::F32 { run } else { run.next_multiple_of(2) };
            let mut matrix = vec![0.0; row.inputs.len() * run * width];
            for (input_row, matrix) in row.inputs.clone().zip(matrix.chunks_exact_mut(run * width)) {
                let Some(tap_row) = geometry.tap(row.outputs.start, input_row) else { continue };
                for (input, matrix) in column.inputs.clone().zip(matrix.chunks_exact_mut(from * width)) {
                    for (index, output) in column.outputs.clone().enumerate() {
                        let Some(tap) = geometry.tap(output, input) else { continue };
                        let tap = weights[(tap_row * kernel + tap) * from * to..].chunks_exact(to);
                        for (line, tap) in matrix.chunks_exact_mut(width).zip(tap) {
                            line[index * to..][..to].copy_from_slice(tap);
                        }
                    }
                }
            }
            Panel::pack_all(isa, format, Matrix::new(&matrix, width))
        });
        Direct { isa, format, rows, columns, panels, is_pointwise: (kernel, stride, pad) == (1, 1, 0) }
    }

    /// The output of this `shape` for `x`, extended by `border`.
    pub fn apply(&self, x: Maps, border: Border, shape: [usize; 4], finish: Finish) -> Vec<f32> {
        let [_, height, width, to] = shape;
        let repeat_values = self.rows.inputs * x.shape[2] * border.repeat * x.shape[3] + self.rows.outputs * width * to;
        let fewest = BAND_PIXELS.div_ceil(width.div_ceil(self.columns.outputs)).max(self.rows.window(0..1).len() / 2);
        let repeats = even_parts(height.div_ceil(self.rows.outputs), (BAND_VALUES / repeat_values).max(fewest));
        let band_len = repeats * self.rows.outputs * width * to;
        let mut y = tasks::unfilled(shape.iter().product());
        let bands = y
            .chunks_mut(height * width * to)
            .enumerate()
            .flat_map(|(picture, y)| y.chunks_mut(band_len).enumerate().map(move |(band, y)| (picture, band, y)));
        tasks::map(bands, |(picture, band, y)| {
            let offset = picture * height * width * to + band * band_len;
            if self.is_pointwise && self.format == Format::F32 && border == Border::ZERO {
                let from = x.shape[3];
                let left = Left::new(&x.values[offset / to * from..], from, from, 1);
                let outs = MatrixMut::new(y, to).split_columns(self.isa.panel_columns());
                for (panel, out) in self.panels[0].iter().zip(outs) {
                    multiply(self.isa, self.format, left, panel.as_right(), out, Store::Replace);
                }
            } else {
                let count = (y.len() / (width * to)).div_ceil(self.rows.outputs);
                let rows = self.rows.window(band * repeats..band * repeats + count);
                let columns = self.columns.window(0..width.div_ceil(self.columns.outputs));
                self.convolve_band(&self.read_band(x, border, picture, rows, columns), y, [width, to]);
            }
            finish(offset, y);
        });
        y
    }

    fn read_band(&self, x: Maps, border: Border, picture: usize, rows: Range<isize>, columns: Range<isize>) -> Band {
        let number_bytes = if self.format == Format::F32 { 4 } else { 2 };
        let (len, pixel_bytes) = (rows.len() * columns.len() * x.shape[3], x.shape[3] * number_bytes);
        let row_bytes = columns.len() * pixel_bytes;
        // An odd run of 16-bit numbers reads one more, and weights it by zero.
        let mut words = tasks::unfilled(self.format.words(len + 1));
        *words.last_mut().expect("there is a spare word") = 0.0;
        let window = (picture, rows, columns);
        dispatch!(self.isa, |_| match self.format {
            Format::F32 => border.fill(x, window, &mut words, |value| value),
            _ => border.fill(x, window, bytemuck::cast_slice_mut(&mut words), to_bf16),
        });
        Band { words, channels: x.shape[3], pixel_bytes, row_bytes }
    }

    fn convolve_band(&self, band: &Band, y: &mut [f32], [width, to]: [usize; 2]) {
        let (isa, format, bytes) = (self.isa, self.format, bytemuck::cast_slice::<f32, u8>(&band.words));
        let (top, leftmost) = (self.rows.window(0..1).start, self.columns.window(0..1).start);
        let phases =
            self.rows.phases.iter().flat_map(|row| self.columns.phases.iter().map(move |column| (row, column)));
        for ((row, column), panels) in phases.zip(&self.panels) {
            let corner = (row.inputs.start - top) as usize * band.row_bytes
                + (column.inputs.start - leftmost) as usize * band.pixel_bytes;
            let (words, row_step) =
                (format.words(column.inputs.len() * band.channels), self.columns.inputs * band.pixel_bytes);
            let out_step = self.columns.outputs * to;
            for (index, panel) in panels.iter().enumerate() {
                let (right, first) = (panel.as_right(), index * isa.panel_columns());
                let columns = (column.outputs.len() * to - first).min(isa.panel_columns());
                let runs = if right.words.len() > PANEL_WORDS { 1 } else { row.inputs.len() };
                for run in (0..row.inputs.len()).step_by(runs) {
                    let right = Right { words: &right.words[run * words * right.step..], ..right };
                    let lines = y.chunks_mut(width * to).skip(row.outputs.start).step_by(self.rows.outputs);
                    for (repeat, line) in lines.enumerate() {
                        let Some(line) = line.get_mut(column.outputs.start * to + first..) else { continue };
                        let bytes = &bytes[corner + (repeat * self.rows.inputs + run) * band.row_bytes..];
                        let left =
                            Left { bytes, row_step, runs, run_step: band.row_bytes, words, word_step: 4, units: &[] };
                        let whole = (line.len() + out_step - columns) / out_step;
                        multiply(
                            isa,
                            format,
                            left,
                            right,
                            MatrixMut::strided(line, [whole, columns], out_step),
                            Store::term(run),
                        );
                        // Pixels that share a vector may run past the end of the line.
                        if let Some(rest) = line.get_mut(whole * out_step..).filter(|rest| !rest.is_empty()) {
                            let (left, len) = (Left { bytes: &bytes[whole * row_step..], ..left }, rest.len());
                            multiply(isa, format, left, right, MatrixMut::new(rest, len), Store::term(run));
                        }
                    }
                }
            }
        }
    }
}

/// A window of the input, padded and in the product's format.
struct Band {
    words: Vec<f32>,
    channels: usize,
    pixel_bytes: usize,
    row_bytes: usize,
}

/// The size of near-equal parts of `total`, of about `wanted` each. If there are several, there is an even number.
fn even_parts(total: usize, wanted: usize) -> usize {
    let parts = total.div_ceil(wanted.max(1));
    total.div_ceil(if parts > 1 { parts.next_multiple_of(2) } else { 1 })
}
