//! Adam's update (Kingma and Ba 2015) in one pass over memory.

use crate::simd::{Isa, dispatch};
use crate::tasks;

const TASK_VALUES: usize = 64 << 10;
/// A smaller moment is set to zero. A dead unit's would decay to subnormal numbers, which many CPUs multiply very
/// slowly.
const SMALLEST_MOMENT: f32 = 1e-30;

/// The numbers of one step, which does this to each parameter:
///
/// ```text
/// mean   = beta1 * mean   + (1 - beta1) * gradient
/// square = beta2 * square + (1 - beta2) * gradient²
/// value  = value * decay_factor - mean * rate / (sqrt(square * square_correction) + epsilon)
/// ```
#[derive(Clone, Copy, Debug)]
pub struct AdamStep {
    pub beta1: f32,
    pub beta2: f32,
    /// The learning rate times the mean's bias correction, which at step `t` is `1 / (1 - beta1ᵗ)`.
    pub rate: f32,
    /// The square's bias correction, `1 / (1 - beta2ᵗ)`.
    pub square_correction: f32,
    pub epsilon: f32,
    /// Below 1 for weight decay.
    pub decay_factor: f32,
}

/// What a step changes.
#[derive(Debug)]
pub struct AdamState<'a> {
    pub values: &'a mut [f32],
    /// The running mean of each value's gradient.
    pub means: &'a mut [f32],
    /// The running mean of that gradient's square.
    pub squares: &'a mut [f32],
}

impl AdamStep {
    /// # Panics
    /// If the lengths differ.
    pub fn apply(self, isa: Isa, gradient: &[f32], AdamState { values, means, squares }: AdamState) {
        assert!([values.len(), means.len(), squares.len()] == [gradient.len(); 3]);
        let moments = means.chunks_mut(TASK_VALUES).zip(squares.chunks_mut(TASK_VALUES));
        let pieces = gradient.chunks(TASK_VALUES).zip(values.chunks_mut(TASK_VALUES)).zip(moments);
        tasks::map(pieces, |((gradient, values), (means, squares))| {
            dispatch!(isa, |_| self.update(gradient, values, means, squares));
        });
    }

    /// The slices are separate parameters so that the compiler knows that they do not overlap, and vectorises.
    #[inline(always)]
    fn update(self, gradient: &[f32], values: &mut [f32], means: &mut [f32], squares: &mut [f32]) {
        let AdamStep { beta1, beta2, rate, square_correction, epsilon, decay_factor } = self;
        let flush = |moment: f32| if moment.abs() < SMALLEST_MOMENT { 0.0 } else { moment };
        for ((gradient, value), (mean, square)) in gradient.iter().zip(values).zip(means.iter_mut().zip(squares)) {
            *mean = flush(*mean * beta1 + gradient * (1.0 - beta1));
            *square = flush(*square * beta2 + gradient * gradient * (1.0 - beta2));
            let denominator = (*square * square_correction).sqrt() + epsilon;
            *value = *value * decay_factor - *mean * rate / denominator;
        }
    }
}
