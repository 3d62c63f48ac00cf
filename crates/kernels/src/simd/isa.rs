//! The instruction set, chosen at run time.

use super::vector::{Vector, Vectors};
use pulp::Simd;
use std::sync::LazyLock;

/// Names the instruction set to use in place of the best one, for benchmarks.
const OVERRIDE_VARIABLE: &str = "PAREIDO_SIMD";

/// An instruction set (architecture) that this CPU has.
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
            $crate::simd::isa::Isa::Avx512(token) => $crate::simd::isa::dispatch!(@with token, $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::isa::Isa::Avx2(token) => $crate::simd::isa::dispatch!(@with token, $simd, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::isa::Isa::Neon(token) => $crate::simd::isa::dispatch!(@with token, $simd, $body),
            $crate::simd::isa::Isa::Portable => $crate::simd::isa::dispatch!(@with pulp::Scalar128b, $simd, $body),
            $crate::simd::isa::Isa::Scalar => $crate::simd::isa::dispatch!(@with pulp::Scalar, $simd, $body),
        }
    };
    (@with $token:expr, $simd:pat_param, $body:expr) => {
        $crate::simd::isa::vectorize($token, #[inline(always)] || {
            $crate::simd::isa::align_stack();
            let $simd = $token;
            $body
        })
    };
}
pub(crate) use dispatch;

/// Runs `body` with the instructions of `simd` enabled.
///
/// The `FnOnce` bound matters. Without it the closure is reached through a shim that is not inlined, and runs a hundred
/// times slower.
#[inline(always)]
pub fn vectorize<R>(simd: impl Simd, body: impl FnOnce() -> R) -> R {
    simd.vectorize(body)
}

/// Makes the calling function's stack frame start on a cache line.
///
/// Left alone, the compiler spills registers to places that straddle two cache lines.
#[inline(always)]
pub fn align_stack() {
    #[repr(align(64))]
    struct CacheLine(#[allow(dead_code)] u8);
    std::hint::black_box(&mut CacheLine(0));
}

/// Widest first. Miri interprets plain Rust, so it is offered only the last two.
static SUPPORTED: LazyLock<Vec<Isa>> = LazyLock::new(|| {
    let all = [
        #[cfg(all(target_arch = "x86_64", not(miri)))]
        pulp::x86::V4::try_new().map(Isa::Avx512),
        #[cfg(all(target_arch = "x86_64", not(miri)))]
        pulp::x86::V3::try_new().map(Isa::Avx2),
        #[cfg(all(target_arch = "aarch64", not(miri)))]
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
            let named = SUPPORTED.iter().find(|isa| isa.name().eq_ignore_ascii_case(&wanted));
            *named.unwrap_or(&SUPPORTED[0])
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

    /// The `f32`s in one vector.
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
