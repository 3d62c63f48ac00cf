//! The loop over the bands of an output, and over the phases of each band.

use super::layout::{DirectLayout, Phase};
use super::patches::BandInput;
use super::weights::pack_phase;
use crate::bands::{Band, balanced_lines};
use crate::blank::Blank;
use crate::border::{Border, Window};
use crate::buffers::Buffer;
use crate::maps::Maps;
use crate::matrix::MatrixMut;
use crate::output::OutputMaps;
use crate::prefetch::Prefetch;
use crate::product::{GridAxis, Left, Panel, Right, Target, grid_offsets, multiply, push_product};
use crate::shape::Shape;
use crate::tasks;
use std::ops::Range;

/// A band's input and output together hold about this many values, to stay in a core's second-level cache.
const BAND_VALUES: usize = 48 << 10;
/// But each phase of it has at least this many pixels, so that reading the weights is worth it.
const MIN_BAND_PIXELS: usize = 96;
/// A panel is multiplied this many words at a time, to stay in that cache too. Each such product is a *term*.
const TERM_WORDS: usize = 64 << 10;

/// One direction of a convolution, with its weights arranged for it.
pub struct Direct {
    layout: DirectLayout,
    /// For each of [`DirectLayout::phases`].
    panels: Vec<Vec<Panel>>,
}

impl Direct {
    /// `weights` are `[kernel row, kernel column, input, output]`, for the layout's inputs and outputs.
    pub fn new(layout: DirectLayout, weights: &[f32]) -> Direct {
        let panels = tasks::map(layout.phases(), |phase| pack_phase(&layout, phase, weights));
        Direct { layout, panels }
    }

    /// Fills `y` from `x`, which is padded as `border` says.
    pub fn apply(&self, x: Maps, border: Border, y: OutputMaps) {
        let output_shape = y.shape;
        let columns = self.input_columns(x.shape, border, output_shape);
        y.by_bands(self.band_lines(x.shape, output_shape), |band, y| {
            let rows = self.layout.rows.window(band.rows.clone());
            let window = Window { pictures: band.pictures.clone(), rows, columns: columns.clone() };
            let input = BandInput::read(&self.layout, x, border, window);

            let next_lines = next_input_lines(band, &input.window, x.shape, output_shape);
            let mut prefetch = x.queue(next_lines, Prefetch::default()).with_following(y.rest());

            let band_shape = Shape { pictures: band.pictures.len(), height: band.rows.len(), ..output_shape };
            self.push_band(&input, band_shape, y, &mut prefetch);
        });
    }

    /// The columns of the padded input that every band reads.
    fn input_columns(&self, input: Shape, border: Border, output: Shape) -> Range<isize> {
        if self.layout.spread.is_none() {
            return self.layout.columns.window(0..output.width);
        }
        // A column of zeros has no share in any output.
        let reflected = border.reflected as isize;
        -reflected..input.width as isize + reflected
    }

    /// The lines of the output in one band. They are whole periods, so that every band starts with the first phase.
    fn band_lines(&self, input: Shape, output: Shape) -> usize {
        let DirectLayout { rows, columns, geometry, .. } = &self.layout;
        let lines_per_period = rows.phases.len();
        let values_per_period = rows.inputs_per_period * input.line_len() + lines_per_period * output.line_len();
        let periods_that_fit = BAND_VALUES / values_per_period;

        let periods_for_the_weights = MIN_BAND_PIXELS.div_ceil(columns.outputs_of_phase(0, output.width));
        // Neighbouring bands both copy up to this many rows of the input, which should not be most of their work.
        let shared_rows = geometry.kernel - 1;

        let periods = periods_that_fit.max(periods_for_the_weights).max(shared_rows);
        lines_per_period * balanced_lines(output.height.div_ceil(lines_per_period), periods)
    }

    /// Pushes a band of the output, of this shape.
    fn push_band(&self, input: &BandInput, shape: Shape, y: &mut Blank, prefetch: &mut Prefetch) {
        if let Some(spread) = self.layout.spread {
            let input_columns = input.window.columns.clone();
            let shares_shape = Shape { width: input_columns.len(), channels: spread.share_len, ..shape };
            let mut shares = Buffer::private(shares_shape.len());
            self.multiply_phases(input, &mut shares, shares_shape, prefetch);
            spread.push_lines(&shares, input_columns, shape.width, y);
        } else if let Some(panels) = self.panels_of_single_product() {
            let patches = input.patches(Phase { row: 0, column: 0 }, shape.height, shape.width);
            push_product(self.layout.isa, patches.as_left(), panels, shape.channels, y, prefetch);
        } else {
            // Phases interleave and long sums come in terms, so these outputs are not written from front to back.
            self.multiply_phases(input, y.push_zeros(shape.len()), shape, prefetch);
        }
    }

    /// The weights, if there is only one phase and its sums are short enough to be one term.
    fn panels_of_single_product(&self) -> Option<&[Panel]> {
        let [panels] = &self.panels[..] else { return None };
        panels.iter().all(|panel| panel.depth * panel.step <= TERM_WORDS).then_some(panels)
    }

    /// Fills `out`, which has this shape, one phase at a time.
    fn multiply_phases(&self, input: &BandInput, out: &mut [f32], shape: Shape, prefetch: &mut Prefetch) {
        let DirectLayout { isa, rows, columns, .. } = &self.layout;
        for (phase, panels) in self.layout.phases().zip(&self.panels) {
            let height = rows.outputs_of_phase(phase.row, shape.height);
            let width = columns.outputs_of_phase(phase.column, shape.width);
            if height == 0 || width == 0 {
                continue;
            }
            let patches = input.patches(phase, height, width);

            // Where the phase's pixels are among all of them, counted from its first. A lone phase has them in order.
            let first_pixel = phase.row * shape.width + phase.column;
            let pixels = (self.panels.len() > 1).then(|| {
                grid_offsets([
                    GridAxis { count: shape.pictures, step: shape.height * shape.width },
                    GridAxis { count: height, step: rows.phases.len() * shape.width },
                    GridAxis { count: width, step: columns.phases.len() },
                ])
            });

            let matrix = MatrixMut::new(&mut out[first_pixel * shape.channels..], shape.channels);
            for (panel, part) in panels.iter().zip(matrix.split_columns(isa.panel_columns())) {
                self.multiply_in_terms(patches.as_left(), panel, part, pixels.as_deref(), prefetch);
            }
        }
    }

    /// Writes `patches × panel` to these rows of `out`, or to all of them in order.
    fn multiply_in_terms(
        &self,
        patches: Left,
        panel: &Panel,
        mut out: MatrixMut,
        out_rows: Option<&[u32]>,
        prefetch: &mut Prefetch,
    ) {
        let weights = panel.as_right(0);
        let term_depth = TERM_WORDS / panel.step;
        for (term, words) in patches.words.chunks(term_depth).enumerate() {
            let left = Left { words, ..patches };
            let right = Right { words: &weights.words[term * term_depth * weights.step..], ..weights };
            let target = Target { rows: out_rows, ..Target::term(out.reborrow(), term) };
            multiply(self.layout.isa, self.layout.format, left, right, target, prefetch);
        }
    }
}

/// Roughly the lines of the input that the next band reads and this one, with its `window`, has not.
fn next_input_lines(band: &Band, window: &Window, input: Shape, output: Shape) -> Range<usize> {
    let last_picture = band.pictures.end - 1;
    let first_unread = last_picture * input.height + input.height.min(window.rows.end as usize);
    let count = band.lines.len() * input.height / output.height;
    first_unread..first_unread + count
}
