//! What follows a convolution: `activation((z - mean) * factor + bias)`, its statistics and its gradient.

use crate::conv::Activation;
use crate::elementwise::{Operand, PerChannel};
use crate::simd::{Isa, Vector, Vectors, dispatch};

/// Each channel's mean and sum of squared deviations over some pixels.
pub struct Moments {
    count: f64,
    means: Vec<f64>,
    squares: Vec<f64>,
}

impl Moments {
    pub fn of(isa: Isa, z: &[f32], channels: usize) -> Moments {
        // Deviations from one of the pixels keep their precision when the mean is far from zero.
        let count = z.len() / channels;
        let shift = &z[count / 2 * channels..][..channels];
        let numbers = PerChannel::new([shift]);
        let [sums, squares] = dispatch!(isa, |simd| numbers.pass(
            simd,
            (z.len(), [Operand::Values(z)]),
            &mut [],
            #[inline(always)]
            |[shift], [z]| (z, [z - shift, (z - shift) * (z - shift)])
        ));
        let count = count as f64;
        let means = sums.iter().zip(shift).map(|(&sum, &shift)| f64::from(shift) + f64::from(sum) / count).collect();
        let squares =
            sums.iter().zip(squares).map(|(&sum, squares)| f64::from(squares) - f64::from(sum).powi(2) / count);
        Moments { count, means, squares: squares.collect() }
    }

    /// The mean and the biased variance of all the parts together.
    pub fn pool(parts: &[Moments]) -> [Vec<f32>; 2] {
        let (count, channels) = (parts.iter().map(|part| part.count).sum::<f64>(), parts[0].means.len());
        let (mut means, mut variances) = (vec![0.0; channels], vec![0.0; channels]);
        for part in parts {
            means.iter_mut().zip(&part.means).for_each(|(mean, own)| *mean += own * (part.count / count));
        }
        for part in parts {
            for ((variance, mean), (own, squares)) in
                variances.iter_mut().zip(&means).zip(part.means.iter().zip(&part.squares))
            {
                *variance += (squares + part.count * (own - mean).powi(2)) * (1.0 / count);
            }
        }
        [means, variances].map(|values| values.into_iter().map(|value| value as f32).collect())
    }
}

/// `activation((z - mean) * factor + bias)`, over pieces that are whole pixels.
pub struct Affine {
    isa: Isa,
    activation: Activation,
    /// Mean, factor and bias.
    numbers: [Vec<f32>; 3],
    repeated: PerChannel<3>,
}

impl Affine {
    pub fn new(isa: Isa, activation: Activation, mean_factor_bias: [Vec<f32>; 3]) -> Affine {
        let repeated = PerChannel::new(mean_factor_bias.each_ref().map(Vec::as_slice));
        Affine { isa, activation, numbers: mean_factor_bias, repeated }
    }

    pub fn apply(&self, z: Operand, addend: Operand, y: &mut [f32]) {
        let activation = self.activation;
        dispatch!(self.isa, |simd| self.repeated.pass(
            simd,
            (y.len(), [z, addend]),
            y,
            #[inline(always)]
            move |[mean, factor, bias], [z, addend]| (
                activate(activation, (z - mean).mul_add(factor, bias)) + addend,
                []
            )
        ));
    }

    /// With `g` the gradient before the activation, returns the sums of `g` and of `g * (z - mean)`, and writes
    /// `g * factor` unless `out` is empty.
    pub fn backward(&self, z: &[f32], gradient: &[f32], out: &mut [f32]) -> [Vec<f32>; 2] {
        let activation = self.activation;
        dispatch!(self.isa, |simd| self.repeated.pass(
            simd,
            (z.len(), [Operand::Values(z), Operand::Values(gradient)]),
            out,
            #[inline(always)]
            move |[mean, factor, bias], [z, gradient]| {
                let g = through(activation, (z - mean).mul_add(factor, bias), gradient);
                (g * factor, [g, g * (z - mean)])
            }
        ))
    }

    /// A function of `(z, gradient, out)` that writes the gradient of `z` when the mean and the `inverse` deviation were
    /// measured on `z` itself, over `count` pixels. `sums` are the two of [`Affine::backward`], end to end.
    pub fn backward_measured(
        &self,
        inverse: &[f32],
        sums: &[f32],
        count: usize,
    ) -> impl Fn(&[f32], &[f32], &mut [f32]) + Sync + use<> {
        let (isa, activation, [mean, factor, bias]) = (self.isa, self.activation, &self.numbers);
        let share = |channel: usize, sum: f32| -factor[channel] * sum / count as f32;
        let offset: Vec<_> = (0..mean.len()).map(|c| share(c, sums[c])).collect();
        let slope: Vec<_> = (0..mean.len()).map(|c| share(c, sums[mean.len() + c] * inverse[c] * inverse[c])).collect();
        let numbers = PerChannel::new([mean, factor, bias, &slope, &offset]);
        move |z, gradient, out| {
            dispatch!(isa, |simd| numbers.pass(
                simd,
                (z.len(), [Operand::Values(z), Operand::Values(gradient)]),
                out,
                #[inline(always)]
                move |[mean, factor, bias, slope, offset], [z, gradient]| {
                    let g = through(activation, (z - mean).mul_add(factor, bias), gradient);
                    (g.mul_add(factor, (z - mean).mul_add(slope, offset)), [])
                }
            ));
        }
    }
}

#[inline(always)]
fn activate<S: Vectors>(activation: Activation, u: Vector<S>) -> Vector<S> {
    match activation {
        Activation::None => u,
        Activation::Relu { slope } => u.if_positive(u, u.scale(slope)),
        Activation::Tanh => tanh(u),
    }
}

/// The gradient of `u`, from that of its activation.
#[inline(always)]
fn through<S: Vectors>(activation: Activation, u: Vector<S>, gradient: Vector<S>) -> Vector<S> {
    match activation {
        Activation::None => gradient,
        Activation::Relu { slope } => u.if_positive(gradient, gradient.scale(slope)),
        Activation::Tanh => gradient - gradient * tanh(u) * tanh(u),
    }
}

/// Lambert's continued fraction at a quarter of `u`, and then the double-angle formula twice.
#[inline(always)]
fn tanh<S: Vectors>(u: Vector<S>) -> Vector<S> {
    // Beyond this, tanh rounds to 1.
    let (limit, one) = (Vector::splat(u.0, 9.0), Vector::splat(u.0, 1.0));
    let u = (u - limit).if_positive(limit, u);
    let x = (limit.scale(-1.0) - u).if_positive(limit.scale(-1.0), u).scale(0.25);
    let (mut above, mut below) = (Vector::splat(u.0, 13.0), one);
    for odd in [11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        (above, below) = (above.scale_add(odd, x * x * below), above);
    }
    (above, below) = (x * below / above, one);
    for _ in 0..2 {
        (above, below) = ((above * below).scale(2.0), above.mul_add(above, below * below));
    }
    above / below
}
