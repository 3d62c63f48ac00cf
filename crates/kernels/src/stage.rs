//! A layer's result, and the gradient on its way back to the convolution.
//!
//! A norm that measures cannot be applied until the whole convolution is done. Nor is it applied then: whatever reads
//! the result applies it to each line on the way, which saves writing the maps out and reading them again.

use crate::ahead::Ahead;
use crate::blank::write_vector;
use crate::elementwise::Operand;
use crate::formula::Formula;
use crate::groups::{Groups, Tally};
use crate::maps::{Computed, Maps, Output};
use crate::norm::{Addend, Affine, Correction};
use crate::tasks::{self, Band};
use std::borrow::Cow;
use std::ops::Range;

/// What a layer leaves for the next one, and for the backward pass.
pub struct Stage {
    pub(crate) values: Vec<f32>,
    pub(crate) shape: [usize; 4],
    /// Whether the values are the convolution's and still need their affine. If not, they are the layer's output.
    pub(crate) is_pending: bool,
    /// One for each of the [`Groups`].
    pub(crate) affines: Vec<Affine>,
    /// The mean and the biased variance of each group, if the norm measured them.
    pub statistics: Vec<[Vec<f32>; 2]>,
}

impl Stage {
    pub(crate) fn output(&self) -> Maps<'_> {
        if self.is_pending { Maps::computed(self, self.shape) } else { Maps::new(&self.values, self.shape) }
    }

    /// The output itself, for the end of a chain. If it is still pending, so is the addend.
    pub(crate) fn take_output(&mut self, addend: Addend, for_backward: bool) -> Vec<f32> {
        if !self.is_pending {
            return std::mem::take(&mut self.values);
        }
        let [pictures, height, width, channels] = self.shape;
        let line_len = width * channels;
        let lines = tasks::light_lines(line_len);
        if for_backward {
            // The backward pass needs the convolution's values, so the output cannot take their place.
            let (y, _) = write_vector(self.values.len(), |blank| {
                Output::plain(blank, self.shape).by_bands(lines, |band, blank| {
                    let y = blank.push_zeros(band.lines.len() * line_len);
                    self.apply_affines(Some(&self.values), addend, band.lines.start * line_len, y);
                })
            });
            return y;
        }
        let mut y = std::mem::take(&mut self.values);
        let mut rest = &mut y[..];
        let mut pieces = Vec::new();
        for band in Band::cut([pictures, height], lines) {
            let piece = rest.split_off_mut(..band.lines.len() * line_len).expect("the band lies within the maps");
            pieces.push((band.lines.start * line_len, piece));
        }
        tasks::map(pieces, |(at, piece)| self.apply_affines(None, addend, at, piece));
        y
    }

    /// Makes `y` the piece of the output at this offset: from the whole convolution `z`, or else in place.
    fn apply_affines(&self, z: Option<&[f32]>, addend: Addend, at: usize, y: &mut [f32]) {
        for (group, whole, own) in self.groups().cut(at, y.len()) {
            let z = z.map(|z| &z[whole.clone()]);
            self.affines[group].apply_adding(z, (addend, whole.start), &mut y[own]);
        }
    }

    pub(crate) fn groups(&self) -> Groups {
        Groups { len: self.shape.iter().product::<usize>() / self.affines.len() }
    }

    pub(crate) fn measures(&self) -> bool {
        !self.statistics.is_empty()
    }

    /// Records the sums that [`Affine::backward`] gives for the piece of the gradient at this offset, and writes the
    /// convolution's gradient if given a place. A norm that measures needs the sums of all the pieces before that.
    pub(crate) fn sift(
        &self,
        z: &[f32],
        (at, gradient): (usize, &[f32]),
        mut out: Option<&mut [f32]>,
        sums: &Tally<Vec<f32>>,
    ) {
        for (group, whole, own) in self.groups().cut(at, gradient.len()) {
            let (gradient, out) = (Operand::Values(&gradient[own.clone()]), out.as_mut().map(|out| &mut out[own]));
            sums.record(whole.start, self.affines[group].backward(&z[whole], gradient, out));
        }
    }

    /// Likewise, for a stage that still has its values.
    pub(crate) fn sift_in_place(&self, at: usize, gradient: &mut [f32], sums: &Tally<Vec<f32>>) {
        if self.measures() {
            return self.sift(&self.values, (at, gradient), None, sums);
        }
        sums.record(
            at,
            self.affines[0].backward(&self.values[at..][..gradient.len()], Operand::Output, Some(gradient)),
        );
    }
}

impl Computed for Stage {
    fn fill(&self, at: usize, lines: &mut [f32]) {
        for (group, whole, own) in self.groups().cut(at, lines.len()) {
            self.affines[group].apply(Operand::Values(&self.values[whole]), None, &mut lines[own]);
        }
    }

    fn expect(&self, range: Range<usize>, ahead: Ahead) -> Ahead {
        ahead.and(&self.values, range)
    }

    fn formula(&self, picture: Range<usize>) -> Option<Formula<'_>> {
        self.affines[picture.start / self.groups().len].formula(&self.values[picture])
    }
}

/// A gradient that has been sifted, as the gradient of a stage's convolution.
pub struct Sifted<'a> {
    stage: &'a Stage,
    gradient: Cow<'a, [f32]>,
    /// For each group, if the norm measures.
    corrections: Vec<Correction>,
    pub scale_and_bias: [Vec<f32>; 2],
}

impl<'a> Sifted<'a> {
    pub fn new(stage: &'a Stage, gradient: Cow<'a, [f32]>, sums: Tally<Vec<f32>>) -> Sifted<'a> {
        let groups = stage.groups();
        let sums: Vec<_> = sums.by_group(groups).into_iter().map(tasks::sum_parts).collect();
        let both = || stage.affines.iter().zip(&sums);
        let pixels = groups.len / stage.shape[3];
        let corrections =
            both().filter(|_| stage.measures()).map(|(affine, sums)| affine.correction(sums, pixels)).collect();
        let (scales, biases) = both().map(|(affine, sums)| affine.scale_and_bias_gradients(sums)).unzip();
        Sifted { stage, gradient, corrections, scale_and_bias: [scales, biases].map(tasks::sum_parts) }
    }

    pub fn maps(&self) -> Maps<'_> {
        if self.stage.measures() {
            Maps::computed(self, self.stage.shape)
        } else {
            Maps::new(&self.gradient, self.stage.shape)
        }
    }
}

impl Computed for Sifted<'_> {
    fn fill(&self, at: usize, lines: &mut [f32]) {
        for (group, whole, own) in self.stage.groups().cut(at, lines.len()) {
            self.corrections[group].apply(&self.stage.values[whole.clone()], &self.gradient[whole], &mut lines[own]);
        }
    }

    fn expect(&self, range: Range<usize>, ahead: Ahead) -> Ahead {
        ahead.and(&self.stage.values, range.clone()).and(&self.gradient, range)
    }

    fn formula(&self, picture: Range<usize>) -> Option<Formula<'_>> {
        let correction = &self.corrections[picture.start / self.stage.groups().len];
        correction.formula(&self.stage.values[picture.clone()], &self.gradient[picture])
    }
}
