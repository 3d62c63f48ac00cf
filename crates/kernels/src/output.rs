//! Feature maps to write, and what is done to each piece as soon as it is written.

use crate::bands::Band;
use crate::blank::{Blank, write_vec};
use crate::shape::Shape;
use crate::tasks;

/// Work on each finished piece of an output, while the piece is still in the cache: a bias and an activation, say.
#[derive(Clone, Copy)]
pub struct Epilogue<'a> {
    /// Given the piece's offset in the whole output, and the piece, which is whole lines.
    pub run: &'a (dyn Fn(usize, &mut [f32]) + Sync),
    /// Maps of the output's shape that `run` reads, so that they can be prefetched. It may be empty.
    pub reads: &'a [f32],
}

impl Epilogue<'_> {
    pub const NONE: Epilogue<'static> = Epilogue { run: &|_, _| (), reads: &[] };
}

pub struct OutputMaps<'a> {
    /// The lines that have not been handed to a task yet.
    values: Blank<'a>,
    pub shape: Shape,
    pub epilogue: Epilogue<'a>,
}

/// Whole lines of an output, which one task writes and then finishes.
pub struct OutputLines<'a> {
    pub blank: Blank<'a>,
    /// The offset in the whole output.
    start: usize,
    epilogue: Epilogue<'a>,
}

/// New maps of this shape, which `write` must fill.
pub fn write_maps(shape: Shape, epilogue: Epilogue, write: impl FnOnce(OutputMaps)) -> Vec<f32> {
    write_vec(shape.len(), |values| write(OutputMaps { values, shape, epilogue }))
}

impl<'a> OutputMaps<'a> {
    /// Hands out the next `count` lines.
    pub fn take_lines(&mut self, count: usize) -> OutputLines<'a> {
        let start = self.shape.lines() * self.shape.line_len() - self.values.rest().len();
        let blank = self.values.split_off(count * self.shape.line_len());
        OutputLines { blank, start, epilogue: self.epilogue }
    }

    /// Has `write` fill bands of about this many lines, in parallel, and finishes each. Returns its results in order.
    pub fn by_bands<R: Send>(mut self, band_lines: usize, write: impl Fn(&Band, &mut Blank) -> R + Sync) -> Vec<R> {
        let mut bands = Vec::new();
        for band in Band::cut(self.shape.pictures, self.shape.height, band_lines) {
            let out = self.take_lines(band.lines.len());
            bands.push((band, out));
        }
        tasks::map(bands, |(band, mut out)| {
            let result = write(&band, &mut out.blank);
            out.finish();
            result
        })
    }
}

impl OutputLines<'_> {
    /// Runs the epilogue.
    ///
    /// # Panics
    /// If the lines are not all written.
    pub fn finish(self) {
        self.finish_after(|_| ());
    }

    /// As [`OutputLines::finish`], with a last change to the values before the epilogue.
    pub fn finish_after(self, change: impl FnOnce(&mut [f32])) {
        let values = self.blank.finish();
        change(values);
        (self.epilogue.run)(self.start, values);
    }
}

/// A request for the gradient of a convolution's input: what it is computed with, and where it goes.
pub struct InputGradient<'a, Weights: ?Sized, Out> {
    /// With inputs and outputs swapped, as the algorithm arranges them.
    pub transposed_weights: &'a Weights,
    pub out: Out,
}

impl<'a, Weights: ?Sized> InputGradient<'a, Weights, OutputMaps<'a>> {
    /// The same request for the next `count` lines.
    pub fn take_lines(&mut self, count: usize) -> InputGradient<'a, Weights, OutputLines<'a>> {
        InputGradient { transposed_weights: self.transposed_weights, out: self.out.take_lines(count) }
    }
}
