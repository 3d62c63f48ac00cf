//! From the gradient of a layer's output to the gradients of `z`, of the scale and of the bias.
//!
//! The *first pass* runs `Affine::backward` on each piece, as soon as the next layer has written it. Unless the norm
//! was measured, that turns the piece into the gradient of `z`. A measured norm needs the sums over all the pieces
//! first, so its first pass only adds up, and the gradient of `z` is computed as the convolution reads it.

use super::forward::Stage;
use crate::bands::{even_part_len, light_task_lines, ranges};
use crate::blank::write_vec;
use crate::formula::Formula;
use crate::maps::{ComputedMaps, Maps};
use crate::norm::{Affine, NormBackward, Operand, PieceResults};
use crate::prefetch::Prefetch;
use crate::sums::sum_parts;
use crate::tasks;
use std::borrow::Cow;
use std::ops::Range;

/// A stage's gradient after the first pass.
pub struct StageGradient<'a> {
    /// The gradient of the output if the norm was measured, and otherwise that of `z`.
    pub values: Cow<'a, [f32]>,
    /// What `Affine::backward` returned for each piece.
    pub sums: PieceResults<Vec<f32>>,
}

impl Stage {
    /// The first pass on the piece of the gradient at offset `start`, which the next layer has just written.
    pub(crate) fn backward_in_place(&self, start: usize, gradient: &mut [f32], sums: &PieceResults<Vec<f32>>) {
        if self.is_measured() {
            return self.backward_piece(&self.values, start, gradient, None, sums);
        }
        // A norm that was not measured has one group.
        let z = &self.values[start..][..gradient.len()];
        sums.record(start, self.affines[0].backward(z, Operand::Output, Some(gradient)));
    }

    /// The whole first pass for the last stage of a chain. Its output `y` and that output's gradient are the caller's,
    /// and cannot be changed.
    pub(crate) fn backward_last<'a>(&self, y: &[f32], gradient: &'a [f32], wants_sums: bool) -> StageGradient<'a> {
        // A stage that is not pending gave its values away as `y`, which then serves for `z`.
        let z = if self.is_pending { &self.values } else { y };
        assert!(z.len() == self.shape.len() && gradient.len() == z.len(), "the output's shape");

        let sums = PieceResults::new();
        let line_len = self.shape.line_len();
        let piece_len = line_len * even_part_len(self.shape.lines(), light_task_lines(line_len));
        let pieces = ranges(z.len(), piece_len);

        let is_z_gradient_already = !self.is_pending && !self.affines[0].has_activation();
        if is_z_gradient_already || self.is_measured() {
            if wants_sums || self.is_measured() {
                tasks::map(pieces, |piece| self.backward_piece(z, piece.start, &gradient[piece], None, &sums));
            }
            return StageGradient { values: Cow::Borrowed(gradient), sums };
        }

        let z_gradient = write_vec(z.len(), |mut blank| {
            let pieces = pieces.map(|piece| (blank.split_off(piece.len()), piece));
            tasks::map(pieces, |(mut blank, piece)| {
                let out = blank.push_zeros(piece.len());
                self.backward_piece(z, piece.start, &gradient[piece], Some(out), &sums);
                blank.finish();
            });
        });
        StageGradient { values: Cow::Owned(z_gradient), sums }
    }

    /// Runs [`Affine::backward`] on the piece of the gradient at offset `start`, and records its sums. `z` is whole.
    fn backward_piece(
        &self,
        z: &[f32],
        start: usize,
        gradient: &[f32],
        mut out: Option<&mut [f32]>,
        sums: &PieceResults<Vec<f32>>,
    ) {
        for part in self.groups().cut(start, gradient.len()) {
            let gradient = Operand::Values(&gradient[part.in_piece.clone()]);
            let out = out.as_mut().map(|out| &mut out[part.in_piece]);
            let part_sums = self.affines[part.group].backward(&z[part.in_maps.clone()], gradient, out);
            sums.record(part.in_maps.start, part_sums);
        }
    }
}

/// The gradient of a stage's `z`, for its convolution to read, and those of its scale and bias.
pub struct ZGradient<'a> {
    stage: &'a Stage,
    /// As in [`StageGradient`].
    values: Cow<'a, [f32]>,
    /// One for each group, if the norm was measured.
    norms: Vec<NormBackward>,
    pub scale_gradient: Vec<f32>,
    pub bias_gradient: Vec<f32>,
}

impl<'a> ZGradient<'a> {
    pub fn new(stage: &'a Stage, StageGradient { values, sums }: StageGradient<'a>) -> ZGradient<'a> {
        let groups = stage.groups();
        let pixels_per_group = groups.len / stage.shape.channels;

        let mut norms = Vec::new();
        let mut scale_parts = Vec::new();
        let mut bias_parts = Vec::new();
        for (affine, piece_sums) in stage.affines.iter().zip(sums.by_group(groups)) {
            let sums = sum_parts(piece_sums);
            if stage.is_measured() {
                norms.push(NormBackward::new(affine, &sums, pixels_per_group));
            }
            scale_parts.push(affine.scale_gradient(&sums));
            bias_parts.push(Affine::bias_gradient(&sums));
        }
        ZGradient { stage, values, norms, scale_gradient: sum_parts(scale_parts), bias_gradient: sum_parts(bias_parts) }
    }

    pub fn maps(&self) -> Maps<'_> {
        let shape = self.stage.shape;
        if self.stage.is_measured() { Maps::computed(self, shape) } else { Maps::stored(&self.values, shape) }
    }
}

/// Through a measured norm.
impl ComputedMaps for ZGradient<'_> {
    fn fill(&self, start: usize, lines: &mut [f32]) {
        for part in self.stage.groups().cut(start, lines.len()) {
            let z = &self.stage.values[part.in_maps.clone()];
            self.norms[part.group].apply(z, &self.values[part.in_maps], &mut lines[part.in_piece]);
        }
    }

    fn queue(&self, offsets: Range<usize>, prefetch: Prefetch) -> Prefetch {
        prefetch.with(&self.stage.values, offsets.clone()).with(&self.values, offsets)
    }

    fn formula(&self, picture: Range<usize>) -> Option<Formula<'_>> {
        let group = picture.start / self.stage.groups().len;
        self.norms[group].formula(&self.stage.values[picture.clone()], &self.values[picture])
    }
}
