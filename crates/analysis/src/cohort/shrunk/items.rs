//! The mean and the variance of each item's errors over a sample.

use crate::cohort::data::Sample;
use pareido_core::manifest::Truth;
use std::ops::{Index, IndexMut};

/// A variance, or a sum of squares, that is no larger than this is taken for zero.
pub const NEGLIGIBLE: f64 = 1e-9;

/// A value for each kind of item: those without a face, and those with one.
#[derive(Clone, Copy, Default)]
pub struct ByTruth<T>([T; 2]);

impl<T> ByTruth<T> {
    pub fn from_fn(value: impl FnMut(Truth) -> T) -> ByTruth<T> {
        ByTruth([Truth::Noise, Truth::Signal].map(value))
    }
}

impl<T> Index<Truth> for ByTruth<T> {
    type Output = T;

    #[inline]
    fn index(&self, truth: Truth) -> &T {
        &self.0[usize::from(truth == Truth::Signal)]
    }
}

impl<T> IndexMut<Truth> for ByTruth<T> {
    #[inline]
    fn index_mut(&mut self, truth: Truth) -> &mut T {
        &mut self.0[usize::from(truth == Truth::Signal)]
    }
}

/// One item's errors over a sample.
#[derive(Clone, Copy)]
pub struct ItemStatistics {
    /// Its index in the cohort.
    item: usize,
    pub truth: Truth,
    /// How many people answered it.
    pub answers: f64,
    pub mean: f64,
    pub variance: f64,
    /// `variance`, over the sum of the variances of all the items with its truth.
    pub share: f64,
}

impl ItemStatistics {
    /// For each of the sample's items. `errors` has a row for each of its people, and a column for every item.
    pub fn of(sample: &Sample, errors: &[&[f32]]) -> Vec<ItemStatistics> {
        let sums = sum_errors(&sample.items, errors);
        let all_answers: f64 = sums.iter().map(|sums| sums.answers).sum();
        let all_squared_deviations: f64 = sums.iter().map(ErrorSums::squared_deviations).sum();
        let pooled_variance = (all_squared_deviations / all_answers.max(1.0)).max(NEGLIGIBLE);

        let mut items = Vec::with_capacity(sums.len());
        let mut total_variance = ByTruth::<f64>::default();
        for (&item, sums) in sample.items.iter().zip(&sums) {
            let truth = sample.cohort.truths[item];
            let mean = sums.errors / sums.answers.max(1.0);
            // One imaginary answer of the pooled variance keeps an item that nobody failed from looking noiseless.
            let variance = (sums.squared_deviations() + pooled_variance) / (sums.answers + 1.0);
            total_variance[truth] += variance;
            items.push(ItemStatistics { item, truth, answers: sums.answers, mean, variance, share: 0.0 });
        }

        for item in &mut items {
            item.share = item.variance / total_variance[item.truth];
        }
        items
    }

    /// This item's among one person's errors, unless it is missing.
    #[inline]
    pub fn error_in(&self, errors: &[f32]) -> Option<f64> {
        let error = f64::from(errors[self.item]);
        (!error.is_nan()).then_some(error)
    }
}

/// `n`, `Σ e` and `Σ e²` over the answers to one item.
#[derive(Clone, Copy, Default)]
struct ErrorSums {
    answers: f64,
    errors: f64,
    squares: f64,
}

impl ErrorSums {
    /// `Σ (e − mean)² = Σ e² − (Σ e)² / n`.
    fn squared_deviations(&self) -> f64 {
        (self.squares - self.errors * self.errors / self.answers.max(1.0)).max(0.0)
    }
}

fn sum_errors(items: &[usize], errors: &[&[f32]]) -> Vec<ErrorSums> {
    let mut by_item = vec![ErrorSums::default(); items.len()];
    for own_errors in errors {
        for (sums, &item) in by_item.iter_mut().zip(items) {
            let error = f64::from(own_errors[item]);
            if !error.is_nan() {
                sums.answers += 1.0;
                sums.errors += error;
                sums.squares += error * error;
            }
        }
    }
    by_item
}
