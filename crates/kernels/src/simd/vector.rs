//! A vector of whatever width the instruction set has.

use pulp::Simd;
use std::mem::MaybeUninit;
use std::ops::{Add, Div, Mul, Sub};

/// The lanes of the widest vector.
pub const MAX_LANES: usize = 16;

/// What the kernels need to know of an instruction set.
pub trait Vectors: Simd {
    /// Whether there is an instruction for `a * b + c`.
    const FUSED: bool = true;
    /// The vectors in one row of a panel. Six rows of sums and a row of weights must fit in the registers.
    const PANEL_VECTORS: usize = if Self::REGISTER_COUNT >= 32 { 4 } else { 2 };

    fn panel_vectors(self) -> usize {
        Self::PANEL_VECTORS
    }

    /// Stores the low 16 bits of each lane.
    #[inline(always)]
    fn store_low_halves(self, words: Self::u32s, to: &mut [u16]) {
        for (to, &word) in to.iter_mut().zip(bytemuck::cast_slice::<_, u32>(&[words])) {
            *to = word as u16;
        }
    }

    /// The even lanes and the odd lanes of two vectors laid end to end: `abcd efgh` gives `aceg bdfh`.
    #[inline(always)]
    fn unzip(self, vectors: [Self::f32s; 2]) -> [Self::f32s; 2] {
        let mut halves = vectors;
        let from = bytemuck::cast_slice::<_, f32>(&vectors);
        let to = bytemuck::cast_slice_mut::<_, f32>(&mut halves);
        for lane in 0..Self::F32_LANES {
            to[lane] = from[2 * lane];
            to[Self::F32_LANES + lane] = from[2 * lane + 1];
        }
        halves
    }
}

#[cfg(target_arch = "x86_64")]
impl Vectors for pulp::x86::V4 {
    #[inline(always)]
    fn store_low_halves(self, words: Self::u32s, to: &mut [u16]) {
        let halves = self.avx512f._mm512_cvtepi32_epi16(bytemuck::cast(words));
        to.copy_from_slice(&bytemuck::cast::<_, [u16; 16]>(halves));
    }

    #[inline(always)]
    fn unzip(self, [first, second]: [Self::f32s; 2]) -> [Self::f32s; 2] {
        use bytemuck::cast;
        const EVEN: [u32; 16] = [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30];
        const ODD: [u32; 16] = [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31];
        let even = self.avx512f._mm512_permutex2var_ps(cast(first), cast(EVEN), cast(second));
        let odd = self.avx512f._mm512_permutex2var_ps(cast(first), cast(ODD), cast(second));
        cast([even, odd])
    }
}

#[cfg(target_arch = "x86_64")]
impl Vectors for pulp::x86::V3 {}

#[cfg(target_arch = "aarch64")]
impl Vectors for pulp::aarch64::Neon {}

impl Vectors for pulp::Scalar128b {
    const FUSED: bool = false;
}

impl Vectors for pulp::Scalar {
    const FUSED: bool = false;
}

/// One register of `f32`s.
#[derive(Clone, Copy)]
pub struct Vector<S: Vectors> {
    /// Takes no space. It is the proof that the CPU has the instructions.
    pub simd: S,
    pub raw: S::f32s,
}

impl<S: Vectors> Vector<S> {
    #[inline(always)]
    pub fn new(simd: S, raw: S::f32s) -> Self {
        Vector { simd, raw }
    }

    /// The same value in every lane.
    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Vector::new(simd, simd.splat_f32s(value))
    }

    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Vector::splat(simd, 0.0)
    }

    #[inline(always)]
    pub fn lanes(self) -> usize {
        S::F32_LANES
    }

    /// The first values of `from`.
    #[inline(always)]
    pub fn load(simd: S, from: &[f32]) -> Self {
        Vector::new(simd, as_vectors::<S>(from)[0])
    }

    /// Overwrites the first values of `to`.
    #[inline(always)]
    pub fn store(self, to: &mut [f32]) {
        as_vectors_mut::<S>(to)[0] = self.raw;
    }

    /// The first values of `from`, and zeros if there are too few.
    #[inline(always)]
    pub fn load_partial(simd: S, from: &[f32]) -> Self {
        if from.len() >= S::F32_LANES {
            Vector::load(simd, from)
        } else {
            Vector::new(simd, simd.partial_load_f32s(from))
        }
    }

    /// Stores as many lanes as there is room for.
    #[inline(always)]
    pub fn store_partial(self, to: &mut [f32]) {
        if to.len() >= S::F32_LANES { self.store(to) } else { self.simd.partial_store_f32s(to, self.raw) }
    }

    /// As [`Vector::store_partial`], to places that need not hold values yet.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn write_partial(self, to: &mut [MaybeUninit<f32>]) {
        let start = to.as_mut_ptr().cast::<f32>();
        if to.len() >= S::F32_LANES {
            // SAFETY: there is room for a whole vector.
            unsafe { self.write(start) }
        } else {
            let mask = self.simd.mask_between_m32s(0, to.len() as u32);
            // SAFETY: only the lanes in the mask are written, and there is room for those.
            unsafe { self.simd.mask_store_ptr_f32s(mask, start, self.raw) }
        }
    }

    /// Keeps this many lanes, and zeroes the rest.
    #[inline(always)]
    pub fn keep_first(self, lanes: usize) -> Self {
        Vector::load_partial(self.simd, &bytemuck::cast_slice(&[self.raw])[..lanes])
    }

    /// [`Vector::load`] with no check.
    ///
    /// # Safety
    /// A whole vector must be readable there, and hold values.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub unsafe fn read(simd: S, from: *const f32) -> Self {
        // SAFETY: the caller guarantees a vector's worth of values. Any bits make a vector, and need no alignment.
        Vector::new(simd, unsafe { from.cast::<S::f32s>().read_unaligned() })
    }

    /// [`Vector::store`] with no check.
    ///
    /// # Safety
    /// A whole vector must be writable there.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub unsafe fn write(self, to: *mut f32) {
        // SAFETY: the caller guarantees room for a vector, and the write needs no alignment.
        unsafe { to.cast::<S::f32s>().write_unaligned(self.raw) }
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        if S::FUSED {
            Vector::new(self.simd, self.simd.mul_add_f32s(self.raw, factor.raw, addend.raw))
        } else {
            self * factor + addend
        }
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn scale_add(self, factor: f32, addend: Self) -> Self {
        self.mul_add(Vector::splat(self.simd, factor), addend)
    }

    #[inline(always)]
    pub fn scale(self, factor: f32) -> Self {
        self * Vector::splat(self.simd, factor)
    }

    /// `then` in the lanes where this is above zero.
    #[inline(always)]
    pub fn if_positive(self, then: Self, otherwise: Self) -> Self {
        self.if_above(0.0, then, otherwise)
    }

    /// `then` in the lanes where this is above `level`.
    #[inline(always)]
    pub fn if_above(self, level: f32, then: Self, otherwise: Self) -> Self {
        let is_above = self.simd.greater_than_f32s(self.raw, self.simd.splat_f32s(level));
        Vector::new(self.simd, self.simd.select_f32s(is_above, then.raw, otherwise.raw))
    }

    /// The larger in each lane. Where `other` is NaN, so is the result.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        if S::FUSED {
            return Vector::new(self.simd, self.simd.max_f32s(self.raw, other.raw));
        }
        // The portable instruction sets use `f32::max`, which would drop the NaN.
        let is_larger = self.simd.greater_than_f32s(self.raw, other.raw);
        Vector::new(self.simd, self.simd.select_f32s(is_larger, self.raw, other.raw))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Vector::new(self.simd, self.simd.sqrt_f32s(self.raw))
    }

    /// See [`Vectors::unzip`].
    #[inline(always)]
    pub fn unzip(self, next: Self) -> [Self; 2] {
        let [even, odd] = self.simd.unzip([self.raw, next.raw]);
        [Vector::new(self.simd, even), Vector::new(self.simd, odd)]
    }

    /// The sum of the lanes.
    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.simd.reduce_sum_f32s(self.raw)
    }

    /// The largest lane.
    #[inline(always)]
    pub fn largest(self) -> f32 {
        self.simd.reduce_max_f32s(self.raw)
    }
}

/// The whole vectors at the start of some values.
#[inline(always)]
pub fn as_vectors<S: Vectors>(values: &[f32]) -> &[S::f32s] {
    let (vectors, _rest) = S::as_simd_f32s(values);
    vectors
}

/// As [`as_vectors`], to be changed.
#[inline(always)]
pub fn as_vectors_mut<S: Vectors>(values: &mut [f32]) -> &mut [S::f32s] {
    let (vectors, _rest) = S::as_mut_simd_f32s(values);
    vectors
}

/// Implements an arithmetic operator lane by lane.
macro_rules! operator {
    ($trait:ident, $method:ident, $lanewise:ident) => {
        impl<S: Vectors> $trait for Vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Vector::new(self.simd, self.simd.$lanewise(self.raw, other.raw))
            }
        }
    };
}
operator!(Add, add, add_f32s);
operator!(Sub, sub, sub_f32s);
operator!(Mul, mul, mul_f32s);
operator!(Div, div, div_f32s);
