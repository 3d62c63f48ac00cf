//! A vector of whatever width the instruction set has.

use pulp::Simd;
use std::mem::MaybeUninit;
use std::ops::{Add, Div, Mul, Sub};

/// What the kernels need to know of an instruction set.
pub trait Vectors: Simd {
    /// Whether there is an instruction for `a * b + c`.
    const FUSED: bool = true;
    const PANEL_VECTORS: usize = if Self::REGISTER_COUNT >= 32 { 4 } else { 2 };

    fn panel_vectors(self) -> usize {
        Self::PANEL_VECTORS
    }

    #[inline(always)]
    fn store_low_halves(self, words: Self::u32s, to: &mut [u16]) {
        to.iter_mut().zip(bytemuck::cast_slice::<_, u32>(&[words])).for_each(|(to, &word)| *to = word as u16);
    }

    /// The even lanes and the odd lanes of two vectors end to end.
    #[inline(always)]
    fn unzip(self, vectors: [Self::f32s; 2]) -> [Self::f32s; 2] {
        let mut halves = vectors;
        let (from, to) = (bytemuck::cast_slice::<_, f32>(&vectors), bytemuck::cast_slice_mut::<_, f32>(&mut halves));
        for lane in 0..Self::F32_LANES {
            (to[lane], to[Self::F32_LANES + lane]) = (from[2 * lane], from[2 * lane + 1]);
        }
        halves
    }
}

#[cfg(target_arch = "x86_64")]
impl Vectors for pulp::x86::V4 {
    #[inline(always)]
    fn store_low_halves(self, words: Self::u32s, to: &mut [u16]) {
        to.copy_from_slice(&bytemuck::cast::<_, [u16; 16]>(self.avx512f._mm512_cvtepi32_epi16(bytemuck::cast(words))));
    }

    #[inline(always)]
    fn unzip(self, [first, second]: [Self::f32s; 2]) -> [Self::f32s; 2] {
        use bytemuck::cast;
        const EVEN: [u32; 16] = [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30];
        const ODD: [u32; 16] = [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31];
        let (first, second, avx) = (cast(first), cast(second), self.avx512f);
        cast([
            avx._mm512_permutex2var_ps(first, cast(EVEN), second),
            avx._mm512_permutex2var_ps(first, cast(ODD), second),
        ])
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
pub struct Vector<S: Vectors>(pub S, pub S::f32s);

impl<S: Vectors> Vector<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Vector(simd, simd.splat_f32s(value))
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
        Vector(simd, S::as_simd_f32s(from).0[0])
    }

    #[inline(always)]
    pub fn store(self, to: &mut [f32]) {
        S::as_mut_simd_f32s(to).0[0] = self.1;
    }

    /// The first values of `from`, and zeros if there are too few.
    #[inline(always)]
    pub fn load_some(simd: S, from: &[f32]) -> Self {
        if from.len() >= S::F32_LANES { Vector::load(simd, from) } else { Vector(simd, simd.partial_load_f32s(from)) }
    }

    /// As many lanes as there is room for.
    #[inline(always)]
    pub fn store_some(self, to: &mut [f32]) {
        if to.len() >= S::F32_LANES { self.store(to) } else { self.0.partial_store_f32s(to, self.1) }
    }

    /// Likewise, to places that need not hold values yet.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn write_some(self, to: &mut [MaybeUninit<f32>]) {
        let start = to.as_mut_ptr().cast::<f32>();
        if to.len() >= S::F32_LANES {
            // SAFETY: there is room for a whole vector.
            unsafe { self.write(start) }
        } else {
            let mask = self.0.mask_between_m32s(0, to.len() as u32);
            // SAFETY: only the lanes in the mask are written, and there is room for those.
            unsafe { self.0.mask_store_ptr_f32s(mask, start, self.1) }
        }
    }

    /// With zeros in all but this many lanes.
    #[inline(always)]
    pub fn first(self, lanes: usize) -> Self {
        Vector::load_some(self.0, &bytemuck::cast_slice(&[self.1])[..lanes])
    }

    /// # Safety
    /// A whole vector must be readable there, and hold values.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub unsafe fn read(simd: S, from: *const f32) -> Self {
        // SAFETY: the caller answers for the memory, and any bits make a vector.
        Vector(simd, unsafe { from.cast::<S::f32s>().read_unaligned() })
    }

    /// # Safety
    /// A whole vector must be writable there.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub unsafe fn write(self, to: *mut f32) {
        // SAFETY: the caller answers for the memory.
        unsafe { to.cast::<S::f32s>().write_unaligned(self.1) }
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        if S::FUSED { Vector(self.0, self.0.mul_add_f32s(self.1, factor.1, addend.1)) } else { self * factor + addend }
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn scale_add(self, factor: f32, addend: Self) -> Self {
        self.mul_add(Vector::splat(self.0, factor), addend)
    }

    #[inline(always)]
    pub fn scale(self, factor: f32) -> Self {
        self * Vector::splat(self.0, factor)
    }

    /// `then` in the lanes where this is above zero.
    #[inline(always)]
    pub fn if_positive(self, then: Self, otherwise: Self) -> Self {
        self.if_above(0.0, then, otherwise)
    }

    #[inline(always)]
    pub fn if_above(self, level: f32, then: Self, otherwise: Self) -> Self {
        let is_above = self.0.greater_than_f32s(self.1, self.0.splat_f32s(level));
        Vector(self.0, self.0.select_f32s(is_above, then.1, otherwise.1))
    }

    /// A NaN in `other` stays one.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        if S::FUSED {
            return Vector(self.0, self.0.max_f32s(self.1, other.1));
        }
        Vector(self.0, self.0.select_f32s(self.0.greater_than_f32s(self.1, other.1), self.1, other.1))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Vector(self.0, self.0.sqrt_f32s(self.1))
    }

    /// See [`Vectors::unzip`].
    #[inline(always)]
    pub fn unzip(self, next: Self) -> [Self; 2] {
        let [even, odd] = self.0.unzip([self.1, next.1]);
        [Vector(self.0, even), Vector(self.0, odd)]
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.0.reduce_sum_f32s(self.1)
    }

    #[inline(always)]
    pub fn largest(self) -> f32 {
        self.0.reduce_max_f32s(self.1)
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $lanewise:ident) => {
        impl<S: Vectors> $trait for Vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Vector(self.0, self.0.$lanewise(self.1, other.1))
            }
        }
    };
}
operator!(Add, add, add_f32s);
operator!(Sub, sub, sub_f32s);
operator!(Mul, mul, mul_f32s);
operator!(Div, div, div_f32s);
