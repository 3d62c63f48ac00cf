//! The shape of spectrum that both kinds of noise are given.

/// Amplitude falls as `frequency^−exponent` above a corner frequency.
#[derive(Clone, Copy)]
pub struct PowerLaw {
    /// In cycles per picture height.
    pub corner: f32,
    pub exponent: f32,
}
