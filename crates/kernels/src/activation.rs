//! Activation functions and their gradients, on vectors.

use crate::simd::{Vector, Vectors};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activation {
    None,
    /// Negative values are multiplied by `slope`, from 0 (a plain ReLU) to 1.
    Relu {
        slope: f32,
    },
    Tanh,
}

/// An [`Activation`] as a type, so that a loop is compiled for it and makes no choice at each value.
pub trait Activate: Copy {
    fn forward<S: Vectors>(self, input: Vector<S>) -> Vector<S>;

    /// The gradient of the input, from that of the output.
    fn backward<S: Vectors>(self, input: Vector<S>, gradient: Vector<S>) -> Vector<S>;
}

/// `max(floor, input)`: a plain ReLU with a floor of 0, and no activation with one of −∞. One loop serves both.
#[derive(Clone, Copy)]
pub struct ClampBelow {
    floor: f32,
}

impl ClampBelow {
    pub const IDENTITY: ClampBelow = ClampBelow { floor: f32::NEG_INFINITY };

    /// `None` for an activation that is not of this form.
    pub fn from_activation(activation: Activation) -> Option<ClampBelow> {
        match activation {
            Activation::None => Some(ClampBelow::IDENTITY),
            Activation::Relu { slope: 0.0 } => Some(ClampBelow { floor: 0.0 }),
            _ => None,
        }
    }
}

impl Activate for ClampBelow {
    #[inline(always)]
    fn forward<S: Vectors>(self, input: Vector<S>) -> Vector<S> {
        // In this order a NaN input gives a NaN, so that training that diverges is noticed.
        Vector::splat(input.simd, self.floor).max(input)
    }

    #[inline(always)]
    fn backward<S: Vectors>(self, input: Vector<S>, gradient: Vector<S>) -> Vector<S> {
        input.if_above(self.floor, gradient, Vector::zero(input.simd))
    }
}

/// `max(input, slope * input)`, for a slope from 0 to 1.
#[derive(Clone, Copy)]
pub struct LeakyRelu {
    pub slope: f32,
}

impl Activate for LeakyRelu {
    #[inline(always)]
    fn forward<S: Vectors>(self, input: Vector<S>) -> Vector<S> {
        input.max(input.scale(self.slope))
    }

    #[inline(always)]
    fn backward<S: Vectors>(self, input: Vector<S>, gradient: Vector<S>) -> Vector<S> {
        input.if_positive(gradient, gradient.scale(self.slope))
    }
}

#[derive(Clone, Copy)]
pub struct Tanh;

/// Beyond this, tanh rounds to 1 in an f32.
const TANH_SATURATION: f32 = 9.0;

impl Activate for Tanh {
    /// The continued fraction converges quickly only near zero, so it is taken at a quarter of the input. Then
    /// `tanh 2x = 2 tanh x / (1 + tanh² x)` is applied twice, to a numerator and a denominator to save a division.
    #[inline(always)]
    fn forward<S: Vectors>(self, input: Vector<S>) -> Vector<S> {
        let quarter = clamp_magnitude(input, TANH_SATURATION).scale(0.25);
        let mut numerator = tanh_near_zero(quarter);
        let mut denominator = Vector::splat(input.simd, 1.0);
        for _ in 0..2 {
            let doubled_numerator = (numerator * denominator).scale(2.0);
            denominator = numerator.mul_add(numerator, denominator * denominator);
            numerator = doubled_numerator;
        }
        numerator / denominator
    }

    /// `gradient * (1 - tanh² input)`.
    #[inline(always)]
    fn backward<S: Vectors>(self, input: Vector<S>, gradient: Vector<S>) -> Vector<S> {
        let tanh = self.forward(input);
        gradient - gradient * tanh * tanh
    }
}

/// Clamps to `-limit..=limit`. A NaN stays a NaN.
#[inline(always)]
fn clamp_magnitude<S: Vectors>(values: Vector<S>, limit: f32) -> Vector<S> {
    let highest = Vector::splat(values.simd, limit);
    let lowest = highest.scale(-1.0);
    let values = (values - highest).if_positive(highest, values);
    (lowest - values).if_positive(lowest, values)
}

/// Lambert's continued fraction, `tanh x = x / (1 + x² / (3 + x² / (5 + … x² / 13)))`.
#[inline(always)]
fn tanh_near_zero<S: Vectors>(x: Vector<S>) -> Vector<S> {
    // From the inside out, each tail is kept as a fraction: `odd + x² / (n / d) = (odd * n + x² * d) / n`.
    let mut numerator = Vector::splat(x.simd, 13.0);
    let mut denominator = Vector::splat(x.simd, 1.0);
    for odd in [11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        let next_numerator = numerator.scale_add(odd, x * x * denominator);
        denominator = numerator;
        numerator = next_numerator;
    }
    x * denominator / numerator
}

/// As `dispatch!`, and also compiles `body` once for each type of activation, with `activate` as its [`Activate`].
macro_rules! dispatch_activation {
    ($isa:expr, $activation:expr, |$simd:ident, $activate:ident| $body:expr) => {
        match ($crate::activation::ClampBelow::from_activation($activation), $activation) {
            (Some($activate), _) => $crate::simd::dispatch!($isa, |$simd| $body),
            (None, $crate::activation::Activation::Relu { slope }) => {
                let $activate = $crate::activation::LeakyRelu { slope };
                $crate::simd::dispatch!($isa, |$simd| $body)
            }
            (None, _) => {
                let $activate = $crate::activation::Tanh;
                $crate::simd::dispatch!($isa, |$simd| $body)
            }
        }
    };
}
pub(crate) use dispatch_activation;
