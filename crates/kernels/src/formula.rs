//! A norm and an activation on one vector of channels, forward and backward.
//!
//! The passes in `norm` apply these to whole pieces of maps. A depthwise convolution applies them to each vector as it
//! reads it, through a [`Formula`], so that the results never leave the registers.

use crate::activation::{Activate, ClampBelow};
use crate::prefetch::prefetch_line;
use crate::simd::{Vector, Vectors};

/// The step `y = activation(z * factor + offset)`.
#[derive(Clone, Copy)]
pub struct AffineLanes<S: Vectors> {
    pub factor: Vector<S>,
    pub offset: Vector<S>,
}

impl<S: Vectors> AffineLanes<S> {
    /// Rounded in two steps, so that a value equal to the mean gives exactly zero if there is no bias. The residue of a
    /// fused multiply-add would grow from norm to norm, until a flat picture came out patterned.
    #[inline(always)]
    fn before_activation(self, z: Vector<S>) -> Vector<S> {
        z * self.factor + self.offset
    }

    #[inline(always)]
    pub fn forward(self, activation: impl Activate, z: Vector<S>) -> Vector<S> {
        activation.forward(self.before_activation(z))
    }

    /// The gradient before the activation, from that of `y`.
    #[inline(always)]
    pub fn activation_backward(self, activation: impl Activate, z: Vector<S>, gradient: Vector<S>) -> Vector<S> {
        activation.backward(self.before_activation(z), gradient)
    }
}

/// The gradient of `z` through a norm whose mean and variance were measured on `z` itself. With `g` the gradient before
/// the activation, it is `g * factor + z * slope + intercept`. `norm::NormBackward` derives that.
#[derive(Clone, Copy)]
pub struct NormBackwardLanes<S: Vectors> {
    pub affine: AffineLanes<S>,
    pub slope: Vector<S>,
    pub intercept: Vector<S>,
}

impl<S: Vectors> NormBackwardLanes<S> {
    #[inline(always)]
    pub fn z_gradient(self, activation: impl Activate, z: Vector<S>, gradient: Vector<S>) -> Vector<S> {
        let g = self.affine.activation_backward(activation, z, gradient);
        let through_statistics = z.mul_add(self.slope, self.intercept);
        g.mul_add(self.affine.factor, through_statistics)
    }
}

/// How to get the values of one picture of some maps. `z` and `gradient` are that picture's, and each other slice has
/// a number for each channel.
#[derive(Clone, Copy)]
pub enum Formula<'a> {
    Stored(&'a [f32]),
    /// A layer's output: see [`AffineLanes`].
    Activated {
        z: &'a [f32],
        activation: ClampBelow,
        factor: &'a [f32],
        offset: &'a [f32],
    },
    /// The gradient of a layer's convolution: see [`NormBackwardLanes`].
    NormBackward {
        z: &'a [f32],
        gradient: &'a [f32],
        activation: ClampBelow,
        factor: &'a [f32],
        offset: &'a [f32],
        slope: &'a [f32],
        intercept: &'a [f32],
    },
}

/// Names a variant of [`Formula`] at compile time. An enum cannot be a const generic.
pub type FormulaKind = u8;
pub const STORED: FormulaKind = 0;
pub const ACTIVATED: FormulaKind = 1;
pub const NORM_BACKWARD: FormulaKind = 2;

/// Reads one vector of a formula's channels, from any pixel. The loop around it is compiled for each `KIND`.
#[derive(Clone, Copy)]
pub struct FormulaReader<'a, S: Vectors, const KIND: FormulaKind> {
    z: &'a [f32],
    /// Read only by [`NORM_BACKWARD`].
    gradient: &'a [f32],
    activation: ClampBelow,
    /// [`ACTIVATED`] uses only its `affine`, and [`STORED`] none of it.
    numbers: NormBackwardLanes<S>,
}

impl<'a> Formula<'a> {
    pub fn is_stored(&self) -> bool {
        matches!(self, Formula::Stored(_))
    }

    /// For the vector that starts at channel `first`. Stored values may also be read as [`ACTIVATED`], by the identity.
    ///
    /// # Panics
    /// If the formula is of another kind, or its picture does not have `len` values.
    #[inline(always)]
    pub fn reader<S: Vectors, const KIND: FormulaKind>(
        &self,
        simd: S,
        first: usize,
        len: usize,
    ) -> FormulaReader<'a, S, KIND> {
        let zero = Vector::zero(simd);
        let identity = AffineLanes { factor: Vector::splat(simd, 1.0), offset: zero };
        let mut numbers = NormBackwardLanes { affine: identity, slope: zero, intercept: zero };

        let reader = match (*self, KIND) {
            (Formula::Stored(z), STORED | ACTIVATED) => {
                FormulaReader::<S, KIND> { z, gradient: z, activation: ClampBelow::IDENTITY, numbers }
            }
            (Formula::Activated { z, activation, factor, offset }, ACTIVATED) => {
                numbers.affine.factor = Vector::load(simd, &factor[first..]);
                numbers.affine.offset = Vector::load(simd, &offset[first..]);
                FormulaReader { z, gradient: z, activation, numbers }
            }
            (Formula::NormBackward { z, gradient, activation, factor, offset, slope, intercept }, NORM_BACKWARD) => {
                numbers.affine.factor = Vector::load(simd, &factor[first..]);
                numbers.affine.offset = Vector::load(simd, &offset[first..]);
                numbers.slope = Vector::load(simd, &slope[first..]);
                numbers.intercept = Vector::load(simd, &intercept[first..]);
                FormulaReader { z, gradient, activation, numbers }
            }
            _ => panic!("a formula of another kind"),
        };

        assert!(reader.z.len() == len && reader.gradient.len() == len);
        FormulaReader { z: &reader.z[first..], gradient: &reader.gradient[first..], ..reader }
    }
}

impl<S: Vectors, const KIND: FormulaKind> FormulaReader<'_, S, KIND> {
    /// The vector of the pixel that starts at offset `pixel` of the picture.
    ///
    /// # Safety
    /// A whole vector from `first + pixel` on must lie within `len`, as those were given to [`Formula::reader`].
    #[inline(always)]
    #[allow(unsafe_code)]
    pub unsafe fn read(&self, pixel: usize) -> Vector<S> {
        let simd = self.numbers.slope.simd;
        // SAFETY: `reader` checked that there are `len` values, and kept those from `first` on.
        let z = unsafe { Vector::read(simd, self.z.as_ptr().add(pixel)) };
        match KIND {
            STORED => z,
            ACTIVATED => self.numbers.affine.forward(self.activation, z),
            _ => {
                // SAFETY: `reader` checked that the gradient is as long as `z`.
                let gradient = unsafe { Vector::read(simd, self.gradient.as_ptr().add(pixel)) };
                self.numbers.z_gradient(self.activation, z, gradient)
            }
        }
    }

    /// Asks for what [`FormulaReader::read`] will need. The pixel need not exist.
    #[inline(always)]
    pub fn prefetch(&self, pixel: usize) {
        prefetch_line(self.z.as_ptr().wrapping_add(pixel));
        if KIND == NORM_BACKWARD {
            prefetch_line(self.gradient.as_ptr().wrapping_add(pixel));
        }
    }
}
