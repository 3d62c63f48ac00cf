//! Adam's update in one pass.

use crate::simd::{Isa, dispatch};
use crate::tasks;

const PIECE_VALUES: usize = 64 << 10;

/// The numbers of one step: `value * keep - mean * rate / (sqrt(square * square_factor) + epsilon)`.
#[derive(Clone, Copy, Debug)]
pub struct AdamStep {
    pub betas: [f32; 2],
    /// The learning rate, with the mean's correction for its start at zero.
    pub rate: f32,
    /// The square's correction for its start at zero.
    pub square_factor: f32,
    pub epsilon: f32,
    /// Below 1 for weight decay.
    pub keep: f32,
}

impl AdamStep {
    /// Updates the values and their running mean and square.
    ///
    /// # Panics
    /// If the lengths differ.
    pub fn apply(self, isa: Isa, gradient: &[f32], state: [&mut [f32]; 3]) {
        assert!(state.iter().all(|part| part.len() == gradient.len()));
        let [values, means, squares] = state.map(|part| part.chunks_mut(PIECE_VALUES));
        tasks::map(
            gradient.chunks(PIECE_VALUES).zip(values).zip(means.zip(squares)),
            |((gradient, values), (means, squares))| {
                dispatch!(isa, |_| self.update(gradient, values, means, squares));
            },
        );
    }

    #[inline(always)]
    fn update(self, gradient: &[f32], values: &mut [f32], means: &mut [f32], squares: &mut [f32]) {
        let AdamStep { betas: [beta1, beta2], rate, square_factor, epsilon, keep } = self;
        // A dead unit's moments would decay to subnormal numbers, which many CPUs multiply very slowly.
        let flush = |moment: f32| if moment.abs() < 1e-30 { 0.0 } else { moment };
        for ((gradient, value), (mean, square)) in gradient.iter().zip(values).zip(means.iter_mut().zip(squares)) {
            *mean = flush(*mean * beta1 + gradient * (1.0 - beta1));
            *square = flush(*square * beta2 + gradient * gradient * (1.0 - beta2));
            *value = *value * keep - *mean * rate / ((*square * square_factor).sqrt() + epsilon);
        }
    }
}
