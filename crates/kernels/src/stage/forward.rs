//! What a layer leaves for the next one, and for the backward pass.

use crate::bands::{Band, light_task_lines};
use crate::formula::Formula;
use crate::maps::{ComputedMaps, Maps};
use crate::norm::{Addend, Affine, NormGroups, NormStatistics, Operand};
use crate::output::{Epilogue, write_maps};
use crate::prefetch::Prefetch;
use crate::shape::Shape;
use crate::tasks;
use std::ops::Range;

/// The result of one layer.
pub struct Stage {
    pub(crate) values: Vec<f32>,
    pub(crate) shape: Shape,
    /// Whether the values are `z`, and still need their norm and activation. If not, they are the layer's output.
    pub(crate) is_pending: bool,
    /// One for each of the [`NormGroups`].
    pub(crate) affines: Vec<Affine>,
    /// One for each group, if the norm measured them.
    pub statistics: Vec<NormStatistics>,
}

impl Stage {
    /// The layer's output, for the next layer to read.
    pub(crate) fn output(&self) -> Maps<'_> {
        if self.is_pending { Maps::computed(self, self.shape) } else { Maps::stored(&self.values, self.shape) }
    }

    /// The output itself, for the end of a chain. The addend is added here only if the stage is pending: otherwise the
    /// layer has added it.
    pub(crate) fn take_output(&mut self, addend: Addend, for_backward: bool) -> Vec<f32> {
        if !self.is_pending {
            std::mem::take(&mut self.values)
        } else if for_backward {
            self.output_beside_z(addend)
        } else {
            self.output_in_place(addend)
        }
    }

    /// Keeps `z`, which the backward pass needs.
    fn output_beside_z(&self, addend: Addend) -> Vec<f32> {
        let line_len = self.shape.line_len();
        write_maps(self.shape, Epilogue::NONE, |out| {
            out.by_bands(light_task_lines(line_len), |band, blank| {
                let start = band.lines.start * line_len;
                let y = blank.push_zeros(band.lines.len() * line_len);
                for part in self.groups().cut(start, y.len()) {
                    let z = Operand::Values(&self.values[part.in_maps.clone()]);
                    self.affines[part.group].forward_adding(z, addend, part.in_maps.start, &mut y[part.in_piece]);
                }
            });
        })
    }

    /// Turns `z` into the output, and leaves the stage with no values.
    fn output_in_place(&mut self, addend: Addend) -> Vec<f32> {
        let line_len = self.shape.line_len();
        let mut values = std::mem::take(&mut self.values);

        let mut rest = &mut values[..];
        let mut pieces = Vec::new();
        for band in Band::cut(self.shape.pictures, self.shape.height, light_task_lines(line_len)) {
            let piece = rest.split_off_mut(..band.lines.len() * line_len).expect("the band lies within the maps");
            pieces.push((band.lines.start * line_len, piece));
        }

        tasks::map(pieces, |(start, piece)| {
            for part in self.groups().cut(start, piece.len()) {
                let y = &mut piece[part.in_piece];
                self.affines[part.group].forward_adding(Operand::Output, addend, part.in_maps.start, y);
            }
        });
        values
    }

    pub(super) fn groups(&self) -> NormGroups {
        NormGroups { len: self.shape.lines() * self.shape.line_len() / self.affines.len() }
    }

    /// Whether the norm took its mean and variance from `z`.
    pub(super) fn is_measured(&self) -> bool {
        !self.statistics.is_empty()
    }
}

/// The output of a pending stage.
impl ComputedMaps for Stage {
    fn fill(&self, start: usize, lines: &mut [f32]) {
        for part in self.groups().cut(start, lines.len()) {
            let z = Operand::Values(&self.values[part.in_maps]);
            self.affines[part.group].forward(z, None, &mut lines[part.in_piece]);
        }
    }

    fn queue(&self, offsets: Range<usize>, prefetch: Prefetch) -> Prefetch {
        prefetch.with(&self.values, offsets)
    }

    fn formula(&self, picture: Range<usize>) -> Option<Formula<'_>> {
        let group = picture.start / self.groups().len;
        self.affines[group].formula(&self.values[picture])
    }
}
