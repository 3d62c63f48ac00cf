//! A norm whose statistics are known is an affine map of each channel: `y = activation(z * factor + offset)`, with
//! `factor = scale / deviation` and `offset = bias - mean * factor`.

use super::per_channel::{Operand, PerChannel};
use crate::activation::{Activate, Activation, ClampBelow, dispatch_activation};
use crate::formula::{AffineLanes, Formula};
use crate::maps::Maps;
use crate::simd::{Isa, Vector, Vectors};
use crate::upsample;

/// Added to a variance before its root is taken, as in PyTorch.
pub const NORM_EPSILON: f32 = 1e-5;

/// What is added to an output, after its activation.
#[derive(Clone, Copy)]
pub enum Addend<'a> {
    None,
    /// The whole of some maps of the output's shape.
    SameSize(&'a [f32]),
    /// Maps with sides half as long, which are upsampled.
    HalfSize(Maps<'a>),
}

/// `(z - mean) * inverse_deviation`, for each channel.
pub struct Standardisation {
    mean: Vec<f32>,
    inverse_deviation: Vec<f32>,
}

impl Standardisation {
    pub fn new(mean: &[f32], variance: &[f32]) -> Standardisation {
        let inverse_deviation = variance.iter().map(|variance| 1.0 / (variance + NORM_EPSILON).sqrt()).collect();
        Standardisation { mean: mean.to_vec(), inverse_deviation }
    }

    /// For a layer with no norm.
    pub fn identity(channels: usize) -> Standardisation {
        Standardisation { mean: vec![0.0; channels], inverse_deviation: vec![1.0; channels] }
    }
}

/// The norm and the activation of one group of pixels.
pub struct Affine {
    pub(super) isa: Isa,
    pub(super) activation: Activation,
    pub(super) inverse_deviation: Vec<f32>,
    /// `[mean, factor, offset]`.
    pub(super) numbers: PerChannel<3>,
}

/// What [`Affine::backward`] adds up in each channel, with `g` the gradient before the activation.
pub struct GradientSums<'a> {
    /// `Σ g`.
    pub plain: &'a [f32],
    /// `Σ g * (z - mean)`.
    pub weighted: &'a [f32],
}

impl GradientSums<'_> {
    /// From the two end to end.
    pub fn split(both: &[f32]) -> GradientSums<'_> {
        let (plain, weighted) = both.split_at(both.len() / 2);
        GradientSums { plain, weighted }
    }
}

impl Affine {
    pub fn new(
        isa: Isa,
        activation: Activation,
        Standardisation { mean, inverse_deviation }: Standardisation,
        scale: Option<&[f32]>,
        bias: Option<&[f32]>,
    ) -> Affine {
        let mut factor = inverse_deviation.clone();
        if let Some(scale) = scale {
            for (factor, scale) in factor.iter_mut().zip(scale) {
                *factor *= scale;
            }
        }
        let mut offset = bias.map_or_else(|| vec![0.0; mean.len()], Vec::from);
        for ((offset, mean), factor) in offset.iter_mut().zip(&mean).zip(&factor) {
            *offset -= mean * factor;
        }
        Affine { isa, activation, inverse_deviation, numbers: PerChannel::new([mean, factor, offset]) }
    }

    pub fn has_activation(&self) -> bool {
        self.activation != Activation::None
    }

    /// Writes a piece of the output. The addend, if there is one, starts at the same pixel.
    pub fn forward(&self, z: Operand, addend: Option<&[f32]>, y: &mut [f32]) {
        dispatch_activation!(self.isa, self.activation, |simd, activation| match addend {
            None => self.numbers.pass(
                simd,
                y.len(),
                [z],
                Some(y),
                #[inline(always)]
                move |[_mean, factor, offset], [z]| (AffineLanes { factor, offset }.forward(activation, z), [])
            ),
            Some(addend) => self.numbers.pass(
                simd,
                y.len(),
                [z, Operand::Values(addend)],
                Some(y),
                #[inline(always)]
                move |[_mean, factor, offset], [z, addend]| {
                    (AffineLanes { factor, offset }.forward(activation, z) + addend, [])
                }
            ),
        });
    }

    /// As [`Affine::forward`], with any kind of addend. `y` is the whole lines from offset `start` of the output.
    pub fn forward_adding(&self, z: Operand, addend: Addend, start: usize, y: &mut [f32]) {
        match addend {
            Addend::None => self.forward(z, None, y),
            Addend::SameSize(values) => self.forward(z, Some(&values[start..]), y),
            Addend::HalfSize(small) => {
                let [_mean, factor, offset] = self.numbers.by_channel();
                let only_adds_offset = !self.has_activation() && factor.iter().all(|&factor| factor == 1.0);
                if only_adds_offset && matches!(z, Operand::Output) {
                    // The upsampling pass adds the offset too, which saves a pass.
                    upsample::add(self.isa, small, offset, start, y);
                } else {
                    self.forward(z, None, y);
                    upsample::add(self.isa, small, &vec![0.0; offset.len()], start, y);
                }
            }
        }
    }

    /// [`Affine::forward`] of this picture, for another loop to compute. `None` if the activation is not simple enough.
    pub fn formula<'a>(&'a self, z: &'a [f32]) -> Option<Formula<'a>> {
        let activation = ClampBelow::from_activation(self.activation)?;
        let [_mean, factor, offset] = self.numbers.by_channel();
        Some(Formula::Activated { z, activation, factor, offset })
    }

    /// Returns a piece's [`GradientSums`], end to end. Given a place, it also writes `g * factor` there: the gradient
    /// of `z`, if the mean and the deviation do not depend on `z`.
    pub fn backward(&self, z: &[f32], gradient: Operand, out: Option<&mut [f32]>) -> Vec<f32> {
        let operands = [Operand::Values(z), gradient];
        // The arms look alike, but each is compiled to a loop of its own with no choice in it.
        dispatch_activation!(self.isa, self.activation, |simd, activation| match out {
            Some(out) => self.numbers.pass(
                simd,
                z.len(),
                operands,
                Some(out),
                #[inline(always)]
                move |numbers, operands| backward_rule(activation, numbers, operands)
            ),
            None => self.numbers.pass(
                simd,
                z.len(),
                operands,
                None,
                #[inline(always)]
                move |numbers, operands| backward_rule(activation, numbers, operands)
            ),
        })
    }

    /// `Σ g * (z - mean) / deviation`, from the sums of [`Affine::backward`] over the whole group.
    pub fn scale_gradient(&self, sums: &[f32]) -> Vec<f32> {
        let weighted = GradientSums::split(sums).weighted;
        weighted.iter().zip(&self.inverse_deviation).map(|(sum, inverse)| sum * inverse).collect()
    }

    /// `Σ g`, from the same sums.
    pub fn bias_gradient(sums: &[f32]) -> Vec<f32> {
        GradientSums::split(sums).plain.to_vec()
    }
}

/// [`Affine::backward`] on one vector: what it writes, and the terms of its two sums.
#[inline(always)]
fn backward_rule<S: Vectors>(
    activation: impl Activate,
    [mean, factor, offset]: [Vector<S>; 3],
    [z, gradient]: [Vector<S>; 2],
) -> (Vector<S>, [Vector<S>; 2]) {
    let g = AffineLanes { factor, offset }.activation_backward(activation, z, gradient);
    (g * factor, [g, g * (z - mean)])
}
