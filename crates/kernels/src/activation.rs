//! Activations on vectors.

use crate::conv::Activation;
use crate::simd::{Vector, Vectors};

pub trait Activate: Copy {
    fn of<S: Vectors>(self, u: Vector<S>) -> Vector<S>;

    /// The gradient of `u`, from that of its activation.
    fn through<S: Vectors>(self, u: Vector<S>, gradient: Vector<S>) -> Vector<S>;
}

/// A plain ReLU at 0, and no activation at −∞.
#[derive(Clone, Copy)]
pub struct Floor(pub f32);

impl Floor {
    pub const NONE: Floor = Floor(f32::NEG_INFINITY);

    pub fn like(activation: Activation) -> Option<Floor> {
        match activation {
            Activation::None => Some(Floor::NONE),
            Activation::Relu { slope: 0.0 } => Some(Floor(0.0)),
            _ => None,
        }
    }
}

impl Activate for Floor {
    #[inline(always)]
    fn of<S: Vectors>(self, u: Vector<S>) -> Vector<S> {
        // In this order a NaN stays one, so that training that diverges is noticed.
        Vector::splat(u.0, self.0).max(u)
    }

    #[inline(always)]
    fn through<S: Vectors>(self, u: Vector<S>, gradient: Vector<S>) -> Vector<S> {
        u.if_above(self.0, gradient, Vector::zero(u.0))
    }
}

/// Multiplies what is not positive, by 0 to 1.
#[derive(Clone, Copy)]
pub struct Slope(pub f32);

impl Activate for Slope {
    #[inline(always)]
    fn of<S: Vectors>(self, u: Vector<S>) -> Vector<S> {
        u.max(u.scale(self.0))
    }

    #[inline(always)]
    fn through<S: Vectors>(self, u: Vector<S>, gradient: Vector<S>) -> Vector<S> {
        u.if_positive(gradient, gradient.scale(self.0))
    }
}

#[derive(Clone, Copy)]
pub struct Tanh;

impl Activate for Tanh {
    /// Lambert's continued fraction at a quarter of `u`, and then the double-angle formula twice.
    #[inline(always)]
    fn of<S: Vectors>(self, u: Vector<S>) -> Vector<S> {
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

    #[inline(always)]
    fn through<S: Vectors>(self, u: Vector<S>, gradient: Vector<S>) -> Vector<S> {
        gradient - gradient * self.of(u) * self.of(u)
    }
}
