//! Interpolation between two numbers.

/// Linear interpolation: `from` at a share of 0, and `to` at 1.
#[inline]
pub(crate) fn lerp(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// A soft step: 0 until `value` reaches `from`, 1 once it passes `to`, and `3t² − 2t³` between.
///
/// `to` may be the smaller, and then the step falls as `value` rises.
#[inline]
pub(crate) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
