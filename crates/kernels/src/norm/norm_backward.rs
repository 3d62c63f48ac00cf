//! The gradient of `z` through a norm whose mean and variance were measured on `z` itself.
//!
//! With `g` the gradient before the activation, and sums over the `n` pixels of a group, it is
//!
//! ```text
//! factor * (g - Σg / n - (z - mean) * Σg(z - mean) / (n * deviation²))
//! ```
//!
//! Once the sums are known, that is `g * factor + z * slope + intercept`, with
//!
//! ```text
//! slope     = -factor * Σg(z - mean) / (n * deviation²)
//! intercept = -factor * Σg / n - mean * slope
//! ```

use super::affine::{Affine, GradientSums};
use super::per_channel::{Operand, PerChannel};
use crate::activation::{Activation, ClampBelow, dispatch_activation};
use crate::formula::{AffineLanes, Formula, NormBackwardLanes};
use crate::simd::Isa;

/// For one group of pixels.
pub struct NormBackward {
    isa: Isa,
    activation: Activation,
    /// `[factor, offset, slope, intercept]`.
    numbers: PerChannel<4>,
}

impl NormBackward {
    /// From the sums of [`Affine::backward`] over all the `pixels` of the group.
    pub fn new(affine: &Affine, sums: &[f32], pixels: usize) -> NormBackward {
        let sums = GradientSums::split(sums);
        let [means, factors, offsets] = affine.numbers.by_channel();
        let pixels = pixels as f32;

        let mut slopes = vec![0.0; means.len()];
        let mut intercepts = vec![0.0; means.len()];
        for channel in 0..means.len() {
            let factor = factors[channel];
            let inverse_deviation = affine.inverse_deviation[channel];
            let slope = -factor * sums.weighted[channel] / pixels * inverse_deviation * inverse_deviation;
            slopes[channel] = slope;
            intercepts[channel] = -factor * sums.plain[channel] / pixels - means[channel] * slope;
        }

        let numbers = PerChannel::new([factors.to_vec(), offsets.to_vec(), slopes, intercepts]);
        NormBackward { isa: affine.isa, activation: affine.activation, numbers }
    }

    /// Writes a piece of the gradient of `z`, from the same piece of `z` and of the output's `gradient`.
    pub fn apply(&self, z: &[f32], gradient: &[f32], out: &mut [f32]) {
        dispatch_activation!(self.isa, self.activation, |simd, activation| self.numbers.pass(
            simd,
            z.len(),
            [Operand::Values(z), Operand::Values(gradient)],
            Some(out),
            #[inline(always)]
            move |[factor, offset, slope, intercept], [z, gradient]| {
                let lanes = NormBackwardLanes { affine: AffineLanes { factor, offset }, slope, intercept };
                (lanes.z_gradient(activation, z, gradient), [])
            }
        ));
    }

    /// [`NormBackward::apply`] to this picture, for another loop to compute. `None` if the activation is not simple
    /// enough.
    pub fn formula<'a>(&'a self, z: &'a [f32], gradient: &'a [f32]) -> Option<Formula<'a>> {
        let activation = ClampBelow::from_activation(self.activation)?;
        let [factor, offset, slope, intercept] = self.numbers.by_channel();
        Some(Formula::NormBackward { z, gradient, activation, factor, offset, slope, intercept })
    }
}
