//! A layer's result, and the gradient on its way back to the convolution.
//!
//! A norm that measures cannot be applied until the whole convolution is done. Nor is it applied then: whatever reads
//! the result applies it to each line on the way, which saves writing the maps out and reading them again.

use crate::ahead::Ahead;
use crate::elementwise::Operand;
use crate::formula::Formula;
use crate::maps::{Computed, Maps};
use crate::norm::{Affine, Correction};
use crate::tasks;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Mutex;

/// What a layer leaves for the next one, and for the backward pass.
pub struct Stage {
    pub(crate) values: Vec<f32>,
    pub(crate) shape: [usize; 4],
    /// Whether the values are the convolution's and still need their affine. If not, they are the layer's output.
    pub(crate) is_pending: bool,
    /// One for each group of pixels that shares its statistics: a picture, or the batch.
    pub(crate) affines: Vec<Affine>,
    /// The mean and the biased variance of each group, if the norm measured them.
    pub statistics: Vec<[Vec<f32>; 2]>,
}

impl Stage {
    pub(crate) fn output(&self) -> Maps<'_> {
        if self.is_pending { Maps::computed(self, self.shape) } else { Maps::new(&self.values, self.shape) }
    }

    pub(crate) fn groups(&self) -> Groups {
        Groups { len: self.shape.iter().product::<usize>() / self.affines.len() }
    }

    pub(crate) fn measures(&self) -> bool {
        !self.statistics.is_empty()
    }

    /// Takes the sums that [`Affine::backward`] gives for a piece of the gradient. Unless the norm measures, which
    /// needs the sums of all the pieces first, it also writes the convolution's gradient to `out`.
    pub(crate) fn sift(
        &self,
        z: &[f32],
        (at, gradient): (usize, Option<&[f32]>),
        out: &mut [f32],
        sums: &Tally<Vec<f32>>,
    ) {
        for (group, whole, own) in self.groups().cut(at, gradient.map_or(out.len(), <[f32]>::len)) {
            let (gradient, out) = match gradient {
                Some(gradient) => (Operand::Values(&gradient[own.clone()]), out.get_mut(own)),
                None if self.measures() => (Operand::Values(&out[own]), None),
                None => (Operand::Output, Some(&mut out[own])),
            };
            sums.record(whole.start, self.affines[group].backward(&z[whole], gradient, out));
        }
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

/// Maps as runs of `len` values.
#[derive(Clone, Copy)]
pub struct Groups {
    pub len: usize,
}

impl Groups {
    /// Cuts a piece where groups meet: each part's group, its range in the maps, and its range in the piece.
    pub fn cut(self, at: usize, len: usize) -> impl Iterator<Item = (usize, Range<usize>, Range<usize>)> {
        (at / self.len..(at + len).div_ceil(self.len)).map(move |group| {
            let (start, end) = (at.max(group * self.len), (at + len).min((group + 1) * self.len));
            (group, start..end, start - at..end - at)
        })
    }
}

/// What tasks found in their pieces of maps, to be read in an order that does not depend on the threads.
pub struct Tally<T>(Mutex<Vec<(usize, T)>>);

impl<T> Tally<T> {
    pub fn new() -> Tally<T> {
        Tally(Mutex::new(Vec::new()))
    }

    pub fn record(&self, at: usize, found: T) {
        self.0.lock().expect("no task panicked").push((at, found));
    }

    pub fn by_group(self, groups: Groups) -> Vec<Vec<T>> {
        let (mut all, mut by_group) = (self.0.into_inner().expect("no task panicked"), Vec::new());
        all.sort_unstable_by_key(|(at, _)| *at);
        for (at, found) in all {
            by_group.resize_with(at / groups.len + 1, Vec::new);
            by_group[at / groups.len].push(found);
        }
        by_group
    }
}
