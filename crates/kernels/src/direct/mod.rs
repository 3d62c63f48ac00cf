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
pub use weight_gradient::{Padded, add_products, weight_gradient};

use crate::ahead::Ahead;
use crate::blank::Blank;
use crate::border::{Border, Window};
use crate::buffers::Buffer;
use crate::maps::{Maps, Output};
use crate::matrix::{Matrix, MatrixMut};
use crate::panel::{Format, Panel, to_bf16};
use crate::product::{Left, Right, Target, multiply, offsets, push_product};
use crate::simd::{Isa, Vector, dispatch};
use crate::tasks;
use geometry::Axis;
use std::ops::Range;

/// A band's input and output together hold about this many values, to stay in a core's second-level cache.
const BAND_VALUES: usize = 48 << 10;
/// But it has at least this many pixels, over which to spread the reading of the weights.
const BAND_PIXELS: usize = 96;
/// A panel is multiplied this many words at a time, to stay in that cache too.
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

/// Where the outputs of one phase read a band's input, in bytes.
struct Patches {
    /// The first patch's start.
    corner: usize,
    /// From there to each patch's start.
    starts: Vec<u32>,
    /// From a patch's start to each of its words.
    words: Vec<u32>,
}

impl Patches {
    fn as_left<'a>(&'a self, input: &'a [f32]) -> Left<'a> {
        Left { bytes: &bytemuck::cast_slice(input)[self.corner..], ..Left::new(&[], &self.starts, &self.words) }
    }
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
                return Panel::pack_all(isa, format, Matrix::new(weights, to), Buffer::shared);
            }
            let mut matrix = Buffer::private(input_rows.len() * run * width).zeroed();
            for (input_row, matrix) in input_rows.clone().zip(matrix.chunks_exact_mut(run * width)) {
                let Some(tap_row) = geometry.tap(row, input_row) else { continue };
                for (input, matrix) in input_columns.clone().zip(matrix.chunks_exact_mut(from * width)) {
                    for (index, tap) in outputs.clone().filter_map(|output| geometry.tap(output, input)).enumerate() {
                        let tap = &weights[(tap_row * kernel + tap) * from * to..][..from * to];
                        if width == to {
                            matrix.copy_from_slice(tap);
                            continue;
                        }
                        for (line, tap) in matrix.chunks_exact_mut(width).zip(tap.chunks_exact(to)) {
                            line[index * to..][..to].copy_from_slice(tap);
                        }
                    }
                }
            }
            Panel::pack_all(isa, format, Matrix::new(&matrix, width), Buffer::shared)
        });
        Direct { isa, format, geometry, rows, columns, spread, panels }
    }

    /// Fills `y` from `x` extended by `border`.
    pub fn apply(&self, x: Maps, border: Border, y: Output) {
        let ([_, height, width, to], [.., input_width, _]) = (y.shape, x.shape);
        let phases = self.rows.phases.len();
        let repeat_values = self.rows.inputs * x.line_len() + phases * width * to;
        let fewest = BAND_PIXELS.div_ceil(width.div_ceil(self.columns.phases.len())).max(self.geometry.kernel - 1);
        let (repeats, wanted) = (height.div_ceil(phases), (BAND_VALUES / repeat_values).max(fewest));
        let reflected = border.reflected as isize;
        let columns = match self.spread {
            Some(_) => -reflected..input_width as isize + reflected,
            None => self.columns.window(0..width),
        };
        y.by_bands(phases * tasks::band_lines(repeats, wanted), |band, y| {
            let rows = self.rows.window(band.rows.clone());
            let window = &Window { pictures: band.pictures.clone(), rows, columns: columns.clone() };
            let (words, pictures) = (&self.read(x, border, window), band.pictures.len());
            let read = (band.pictures.end - 1) * x.shape[1] + x.shape[1].min(window.rows.end as usize);
            let next = read..read + band.lines.len() * x.shape[1] / height;
            let ahead = &mut x.expect(next, Ahead::default()).and_after(y.rest());
            let shape = [pictures, band.rows.len(), width, to];
            if let Some(len) = self.spread {
                let mut shares = Buffer::private(band.lines.len() * columns.len() * len);
                self.convolve(
                    (words, window, x.shape[3]),
                    &mut shares,
                    [pictures, band.rows.len(), columns.len(), len],
                    ahead,
                );
                self.add_shares(&shares, columns.clone(), y, [band.lines.len(), width, to]);
            } else if self.is_one_product() {
                let patches = self.patches(window, x.shape[3], [0, 0], [band.rows.len(), width]);
                push_product(self.isa, patches.as_left(words), &self.panels[0], to, y, ahead);
            } else {
                // Phases interleave and long sums come in terms, so these outputs are not written from front to back.
                let y = y.push_zeros(shape.iter().product());
                self.convolve((words, window, x.shape[3]), y, shape, ahead);
            }
        });
    }

    /// Whether there is one phase, with sums so short that they are one term.
    fn is_one_product(&self) -> bool {
        self.panels.len() == 1 && self.panels[0].iter().all(|panel| panel.depth * panel.step <= PANEL_WORDS)
    }

    /// In the product's format.
    fn read(&self, x: Maps, border: Border, window: &Window) -> Buffer {
        // An odd run of 16-bit numbers reads one more, and weights it by zero.
        let mut words = Buffer::private(self.format.words(window.pixels() * x.shape[3] + 1));
        *words.last_mut().expect("there is a spare word") = 0.0;
        dispatch!(self.isa, |_| match self.format {
            Format::F32 => border.fill(x, window, &mut words, |value| value),
            _ => border.fill(x, window, bytemuck::cast_slice_mut(&mut words[..]), to_bf16),
        });
        words
    }

    /// For the phase of this row and column, which has this many lines and pixels a line in each picture of a window
    /// with `from` channels.
    fn patches(&self, window: &Window, from: usize, [row, column]: [usize; 2], [lines, pixels]: [usize; 2]) -> Patches {
        let Direct { format, rows, columns, .. } = self;
        let pixel_bytes = from * if *format == Format::F32 { 4 } else { 2 };
        let row_bytes = window.columns.len() * pixel_bytes;
        let input_rows = &rows.phases[row];
        let input_columns = &columns.phases[column];
        let top = (input_rows.start - rows.window(0..1).start) as usize;
        let left = (input_columns.start - columns.window(0..1).start) as usize;
        Patches {
            corner: top * row_bytes + left * pixel_bytes,
            starts: offsets([
                (window.pictures.len(), window.rows.len() * row_bytes),
                (lines, rows.inputs * row_bytes),
                (pixels, columns.inputs * pixel_bytes),
            ]),
            words: offsets([(input_rows.len(), row_bytes), (format.words(input_columns.len() * from), 4)]),
        }
    }

    /// Fills `y`, of this shape, from the window that it reads, which has `from` channels.
    fn convolve(
        &self,
        (input, window, from): (&[f32], &Window, usize),
        y: &mut [f32],
        shape: [usize; 4],
        ahead: &mut Ahead,
    ) {
        let (Direct { isa, format, rows, columns, .. }, [pictures, height, width, to]) = (self, shape);
        let down = rows.phases.len();
        let across = columns.phases.len();
        for (phase, panels) in self.panels.iter().enumerate() {
            let (row, column) = (phase / across, phase % across);
            let (lines, pixels) =
                (height.saturating_sub(row).div_ceil(down), width.saturating_sub(column).div_ceil(across));
            if lines * pixels == 0 {
                continue;
            }
            let patches = self.patches(window, from, [row, column], [lines, pixels]);
            let places = (down * across > 1)
                .then(|| offsets([(pictures, height * width), (lines, down * width), (pixels, across)]));
            let outs = MatrixMut::new(&mut y[(row * width + column) * to..], to).split_columns(isa.panel_columns());
            for (panel, mut out) in panels.iter().zip(outs) {
                let (right, depth) = (panel.as_right(0), PANEL_WORDS / panel.step);
                for (term, words) in patches.words.chunks(depth).enumerate() {
                    let left = Left { words, ..patches.as_left(input) };
                    let right = Right { words: &right.words[term * depth * right.step..], ..right };
                    multiply(
                        *isa,
                        *format,
                        left,
                        right,
                        Target { rows: places.as_deref(), ..Target::term(out.reborrow(), term) },
                        ahead,
                    );
                }
            }
        }
    }

    /// Adds up what these `columns` of the input give to each line of `y`.
    fn add_shares(&self, shares: &[f32], columns: Range<isize>, y: &mut Blank, [lines, width, to]: [usize; 3]) {
        let (count, step, lanes) = (columns.len(), self.geometry.stride * to, self.isa.lanes());
        let len = shares.len() / count / lines;
        let first = (self.geometry.first_reached() + columns.start * self.geometry.stride as isize) * to as isize;
        let (margin, hidden) = (first.max(0) as usize, (-first).max(0) as usize);
        let mut sums = Buffer::private((margin + count * step + len).max(hidden + width * to));
        // A load that straddles a recent store stalls, so columns that overlap are not added one after the other.
        let apart = len.div_ceil(step);
        dispatch!(self.isa, |simd| for shares in shares.chunks(count * len) {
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
            y.push(&sums[hidden..][..width * to]);
        });
    }
}
