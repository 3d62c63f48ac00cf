//! Computed maps that a loop reads a vector at a time, so that they never leave the registers.

use crate::activation::Floor;
use crate::norm::{activated, corrected};
use crate::simd::{Vector, Vectors, prefetch};

/// One picture of some maps, from a picture of `z` and numbers for each channel.
#[derive(Clone, Copy)]
pub enum Formula<'a> {
    Stored(&'a [f32]),
    /// See [`activated`].
    Activated {
        z: &'a [f32],
        floor: Floor,
        numbers: [&'a [f32]; 2],
    },
    /// See [`corrected`].
    Corrected {
        z: &'a [f32],
        gradient: &'a [f32],
        floor: Floor,
        numbers: [&'a [f32]; 4],
    },
}

pub const STORED: u8 = 0;
pub const ACTIVATED: u8 = 1;
pub const CORRECTED: u8 = 2;

/// One vector of a formula's channels. Its kind is known when it is compiled, so that loops have no choice in them.
#[derive(Clone, Copy)]
pub struct Reader<'a, S: Vectors, const KIND: u8> {
    z: &'a [f32],
    gradient: &'a [f32],
    floor: Floor,
    numbers: [Vector<S>; 4],
}

impl<'a> Formula<'a> {
    pub fn is_stored(&self) -> bool {
        matches!(self, Formula::Stored(_))
    }

    /// Of the channels from `first` on. Stored values may also be read as [`ACTIVATED`], by the identity.
    ///
    /// # Panics
    /// If the formula is of another kind, or its pictures do not have `len` values.
    #[inline(always)]
    pub fn reader<S: Vectors, const KIND: u8>(&self, simd: S, first: usize, len: usize) -> Reader<'a, S, KIND> {
        let (z, gradient, floor, numbers) = match (self, KIND) {
            (&Formula::Stored(z), STORED | ACTIVATED) => (z, z, Floor::NONE, &[][..]),
            (Formula::Activated { z, floor, numbers }, ACTIVATED) => (*z, *z, *floor, &numbers[..]),
            (Formula::Corrected { z, gradient, floor, numbers }, CORRECTED) => (*z, *gradient, *floor, &numbers[..]),
            _ => panic!("a formula of another kind"),
        };
        assert!(z.len() == len && gradient.len() == len);
        let mut own = [Vector::splat(simd, 1.0), Vector::zero(simd), Vector::zero(simd), Vector::zero(simd)];
        for (own, numbers) in own.iter_mut().zip(numbers) {
            *own = Vector::load(simd, &numbers[first..]);
        }
        Reader { z: &z[first..], gradient: &gradient[first..], floor, numbers: own }
    }
}

impl<S: Vectors, const KIND: u8> Reader<'_, S, KIND> {
    /// # Safety
    /// A whole vector from `first + at` on must lie within `len`, as those were given to [`Formula::reader`].
    #[inline(always)]
    #[allow(unsafe_code)]
    pub unsafe fn read(&self, at: usize) -> Vector<S> {
        let [factor @ Vector(simd, _), offset, ..] = self.numbers;
        // SAFETY: `reader` checked that there are `len` values, and kept those from `first` on.
        let z = unsafe { Vector::read(simd, self.z.as_ptr().add(at)) };
        match KIND {
            STORED => z,
            ACTIVATED => activated(self.floor, [factor, offset], z),
            _ => {
                // SAFETY: the gradient is as long as `z`.
                let gradient = unsafe { Vector::read(simd, self.gradient.as_ptr().add(at)) };
                corrected(self.floor, self.numbers, [z, gradient])
            }
        }
    }

    /// The pixel need not exist.
    #[inline(always)]
    pub fn prefetch(&self, at: usize) {
        prefetch(self.z.as_ptr().wrapping_add(at));
        if KIND == CORRECTED {
            prefetch(self.gradient.as_ptr().wrapping_add(at));
        }
    }
}
