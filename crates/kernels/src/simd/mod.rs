//! The instruction set, chosen at run time.

mod vector;

pub use vector::{Vector, Vectors};

use pulp::Simd;
use std::sync::LazyLock;

/// Names the instruction set to use in place of the best one, for benchmarks.
const OVERRIDE_VARIABLE: &str = "PAREIDO_SIMD";

/// Of the widest vector.
pub const MAX_LANES: usize = 16;
pub const CACHE_LINE_WORDS: usize = 16;

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub enum Isa {
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    /// Four lanes of plain Rust.
    Portable,
    /// One lane, for channel counts that no vector divides.
    Scalar,
}

/// Compiles `body` once for each instruction set and runs the one for `isa`, with `simd` as its [`Vectors`].
///
/// Only what is inlined gets the instructions, so all that `body` calls in its loops is `#[inline(always)]`. Plain
/// loops over slices are vectorised too.
macro_rules! dispatch {
    ($isa:expr, |$simd:pat_param| $body:expr) => {
        match $isa {
            #[cfg(target_arch = "x86_64")]
            $crate::Isa::Avx512(token) => $crate::simd::dispatch!(@with token, $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Isa::Avx2(token) => $crate::simd::dispatch!(@with token, $simd, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::Isa::Neon(token) => $crate::simd::dispatch!(@with token, $simd, $body),
            $crate::Isa::Portable => $crate::simd::dispatch!(@with pulp::Scalar128b, $simd, $body),
            $crate::Isa::Scalar => $crate::simd::dispatch!(@with pulp::Scalar, $simd, $body),
        }
    };
    (@with $token:expr, $simd:pat_param, $body:expr) => {
        $crate::simd::vectorize($token, #[inline(always)] || {
            $crate::simd::align_stack();
            let $simd = $token;
            $body
        })
    };
}
pub(crate) use dispatch;

/// The `FnOnce` bound matters. Without it the closure is reached through a shim that is not inlined, and runs a hundred
/// times slower.
#[inline(always)]
pub fn vectorize<R>(simd: impl Simd, body: impl FnOnce() -> R) -> R {
    simd.vectorize(body)
}

/// Left alone, the compiler spills registers to places that straddle two cache lines.
#[inline(always)]
pub fn align_stack() {
    #[repr(align(64))]
    struct Line(#[allow(dead_code)] u8);
    std::hint::black_box(&mut Line(0));
}

static SUPPORTED: LazyLock<Vec<Isa>> = LazyLock::new(|| {
    let all = [
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V4::try_new().map(Isa::Avx512),
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V3::try_new().map(Isa::Avx2),
        #[cfg(target_arch = "aarch64")]
        pulp::aarch64::Neon::try_new().map(Isa::Neon),
        Some(Isa::Portable),
        Some(Isa::Scalar),
    ];
    all.into_iter().flatten().collect()
});

impl Isa {
    /// Widest first.
    pub fn supported() -> &'static [Isa] {
        &SUPPORTED
    }

    /// The widest, unless `PAREIDO_SIMD` names another that this CPU has.
    pub fn best() -> Isa {
        static BEST: LazyLock<Isa> = LazyLock::new(|| {
            let wanted = std::env::var(OVERRIDE_VARIABLE).unwrap_or_default();
            *SUPPORTED.iter().find(|isa| isa.name().eq_ignore_ascii_case(&wanted)).unwrap_or(&SUPPORTED[0])
        });
        *BEST
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Isa::Neon(_) => "neon",
            Isa::Portable => "portable",
            Isa::Scalar => "scalar",
        }
    }

    /// Whether it multiplies pairs of bf16 and of i16 numbers in one instruction.
    pub fn has_16_bit_products(self) -> bool {
        match self {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(_) => is_x86_feature_detected!("avx512bf16") && is_x86_feature_detected!("avx512vnni"),
            _ => false,
        }
    }

    pub(crate) fn lanes(self) -> usize {
        dispatch!(self, |simd| Vector::zero(simd).lanes())
    }

    /// The most columns that one matrix product keeps in registers.
    pub(crate) fn panel_columns(self) -> usize {
        dispatch!(self, |simd| simd.panel_vectors()) * self.lanes()
    }

    /// This one or the next narrower whose vectors divide `channels`.
    pub(crate) fn dividing(self, channels: usize) -> Isa {
        let fits = |isa: &&Isa| isa.lanes() <= self.lanes() && channels.is_multiple_of(isa.lanes());
        *SUPPORTED.iter().find(fits).unwrap_or(&Isa::Scalar)
    }
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch<T>(_address: *const T) {
    // SAFETY: it is only a hint, and never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
    }
}
