//! What follows a convolution: `activation((z - mean) * factor + bias)`, and its gradient.

use crate::activation::{Activate, Floor, Slope, Tanh};
use crate::conv::Activation;
use crate::doubling;
use crate::elementwise::{Operand, PerChannel};
use crate::formula::Formula;
use crate::maps::Maps;
use crate::simd::{Isa, Vector, Vectors, dispatch};

/// What is added to an output, after its activation.
#[derive(Clone, Copy)]
pub enum Addend<'a> {
    None,
    Same(&'a [f32]),
    /// Maps with sides half as long, which are doubled bilinearly.
    Doubled(Maps<'a>),
}

/// Runs a pass whose rule calls `$activation`, with no choice left to make for each value.
macro_rules! with_activation {
    ($owner:expr, |$simd:ident, $activation:ident| $pass:expr) => {
        match (Floor::like($owner.activation), $owner.activation) {
            (Some($activation), _) => dispatch!($owner.isa, |$simd| $pass),
            (_, Activation::Relu { slope }) => {
                let $activation = Slope(slope);
                dispatch!($owner.isa, |$simd| $pass)
            }
            _ => {
                let $activation = Tanh;
                dispatch!($owner.isa, |$simd| $pass)
            }
        }
    };
}

/// `activation((z - mean) * factor + bias)`, over pieces that are whole pixels.
pub struct Affine {
    isa: Isa,
    activation: Activation,
    /// One over the deviation.
    inverse: Vec<f32>,
    /// The mean, the factor, and what is added to `z * factor`.
    numbers: PerChannel<3>,
}

impl Affine {
    pub fn new(
        isa: Isa,
        activation: Activation,
        [mean, inverse]: [Vec<f32>; 2],
        scale: Option<&[f32]>,
        bias: Vec<f32>,
    ) -> Affine {
        let mut factor = inverse.clone();
        factor.iter_mut().zip(scale.unwrap_or_default()).for_each(|(factor, scale)| *factor *= scale);
        let offset = bias.iter().zip(&mean).zip(&factor).map(|((bias, mean), factor)| bias - mean * factor).collect();
        Affine { isa, activation, inverse, numbers: PerChannel::new([mean, factor, offset]) }
    }

    pub fn apply(&self, z: Operand, addend: Option<&[f32]>, y: &mut [f32]) {
        with_activation!(self, |simd, activation| match addend {
            None => self.numbers.pass(
                simd,
                (y.len(), [z]),
                Some(y),
                #[inline(always)]
                move |[_, factor, offset], [z]| (activated(activation, [factor, offset], z), [])
            ),
            Some(addend) => self.numbers.pass(
                simd,
                (y.len(), [z, Operand::Values(addend)]),
                Some(y),
                #[inline(always)]
                move |[_, factor, offset], [z, addend]| (activated(activation, [factor, offset], z) + addend, [])
            ),
        });
    }

    pub fn formula<'a>(&'a self, z: &'a [f32]) -> Option<Formula<'a>> {
        let [_, numbers @ ..] = self.numbers.by_channel();
        Some(Formula::Activated { z, floor: Floor::like(self.activation)?, numbers })
    }

    /// To `z`, or else to `y` in place, which is the lines from offset `at` of the output.
    pub fn apply_adding(&self, z: Option<&[f32]>, (addend, at): (Addend, usize), y: &mut [f32]) {
        let (operand, [_, factor, offset]) = (z.map_or(Operand::Output, Operand::Values), self.numbers.by_channel());
        let is_bias =
            || z.is_none() && self.activation == Activation::None && factor.iter().all(|&factor| factor == 1.0);
        match addend {
            Addend::None => self.apply(operand, None, y),
            Addend::Same(values) => self.apply(operand, Some(&values[at..]), y),
            Addend::Doubled(small) if is_bias() => doubling::add(self.isa, small, offset, (at, y)),
            Addend::Doubled(small) => {
                self.apply(operand, None, y);
                doubling::add(self.isa, small, &vec![0.0; offset.len()], (at, y));
            }
        }
    }

    /// With `g` the gradient before the activation, returns the sums of `g` and of `g * (z - mean)`, end to end, and
    /// writes `g * factor` if given a place.
    pub fn backward(&self, z: &[f32], gradient: Operand, out: Option<&mut [f32]>) -> Vec<f32> {
        let operands = (z.len(), [Operand::Values(z), gradient]);
        // Each arm gets a loop of its own, with no choice in it.
        with_activation!(self, |simd, activation| match out {
            Some(out) => self.numbers.pass(
                simd,
                operands,
                Some(out),
                #[inline(always)]
                move |numbers, values| sifted(activation, numbers, values)
            ),
            None => self.numbers.pass(
                simd,
                operands,
                None,
                #[inline(always)]
                move |numbers, values| sifted(activation, numbers, values)
            ),
        })
    }

    /// From the sums of [`Affine::backward`].
    pub fn scale_and_bias_gradients(&self, sums: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let (plain, weighted) = sums.split_at(self.inverse.len());
        (weighted.iter().zip(&self.inverse).map(|(sum, inverse)| sum * inverse).collect(), plain.to_vec())
    }

    /// For a mean and a deviation that were measured on `z` itself, over this many pixels, from the same sums.
    pub fn correction(&self, sums: &[f32], pixels: usize) -> Correction {
        let (&Affine { isa, activation, ref inverse, .. }, [mean, factor, offset]) = (self, self.numbers.by_channel());
        let (plain, weighted) = sums.split_at(inverse.len());
        let share = |(sum, factor): (&f32, &f32)| -factor * sum / pixels as f32;
        let slope =
            weighted.iter().zip(factor).map(share).zip(inverse).map(|(share, inverse)| share * inverse * inverse);
        let (slope, level): (Vec<_>, _) = (slope.collect(), plain.iter().zip(factor).map(share));
        let level = level.zip(mean).zip(&slope).map(|((level, mean), slope)| level - mean * slope).collect();
        Correction { isa, activation, numbers: PerChannel::new([factor.into(), offset.into(), slope, level]) }
    }
}

/// The gradient of `z` through a norm that measured it.
pub struct Correction {
    isa: Isa,
    activation: Activation,
    numbers: PerChannel<4>,
}

impl Correction {
    pub fn formula<'a>(&'a self, z: &'a [f32], gradient: &'a [f32]) -> Option<Formula<'a>> {
        Some(Formula::Corrected {
            z,
            gradient,
            floor: Floor::like(self.activation)?,
            numbers: self.numbers.by_channel(),
        })
    }

    pub fn apply(&self, z: &[f32], gradient: &[f32], out: &mut [f32]) {
        with_activation!(self, |simd, activation| self.numbers.pass(
            simd,
            (z.len(), [Operand::Values(z), Operand::Values(gradient)]),
            Some(out),
            #[inline(always)]
            move |numbers, operands| (corrected(activation, numbers, operands), [])
        ));
    }
}

/// Rounded in two steps, so that a value equal to the mean gives exactly zero if there is no bias. The residue of a
/// fused step would grow from norm to norm, until a flat picture came out patterned.
#[inline(always)]
fn normed<S: Vectors>([factor, offset]: [Vector<S>; 2], z: Vector<S>) -> Vector<S> {
    z * factor + offset
}

/// The rule of [`Affine::apply`].
#[inline(always)]
pub fn activated<S: Vectors>(activation: impl Activate, [factor, offset]: [Vector<S>; 2], z: Vector<S>) -> Vector<S> {
    activation.of(normed([factor, offset], z))
}

/// The rule of [`Correction::apply`].
#[inline(always)]
pub fn corrected<S: Vectors>(
    activation: impl Activate,
    [factor, offset, slope, level]: [Vector<S>; 4],
    [z, gradient]: [Vector<S>; 2],
) -> Vector<S> {
    activation.through(normed([factor, offset], z), gradient).mul_add(factor, z.mul_add(slope, level))
}

/// The rule of [`Affine::backward`].
#[inline(always)]
fn sifted<S: Vectors>(
    activation: impl Activate,
    [mean, factor, offset]: [Vector<S>; 3],
    [z, gradient]: [Vector<S>; 2],
) -> (Vector<S>, [Vector<S>; 2]) {
    let g = activation.through(normed([factor, offset], z), gradient);
    (g * factor, [g, g * (z - mean)])
}
