//! Means and standard deviations over a field's pixels. Sums are taken in `f64`.

use super::plane::Field;

/// Stands in for the standard deviation of a flat field, so that nothing is divided by zero.
const MIN_SD: f32 = 1e-6;

impl Field {
    pub fn mean_and_sd(&self) -> (f32, f32) {
        let mut sum = 0.0;
        let mut sum_of_squares = 0.0;
        for &value in &self.values {
            sum += f64::from(value);
            sum_of_squares += f64::from(value).powi(2);
        }
        mean_and_sd_from_sums(self.values.len() as f64, sum, sum_of_squares)
    }

    /// The mean and standard deviation, with each pixel counted by its weight.
    pub(crate) fn mean_and_sd_under(&self, weights: &Field) -> (f32, f32) {
        // Not quite zero, in case every weight is.
        let mut total_weight = f64::MIN_POSITIVE;
        let mut sum = 0.0;
        let mut sum_of_squares = 0.0;
        for (&value, &weight) in self.values.iter().zip(&weights.values) {
            total_weight += f64::from(weight);
            sum += f64::from(weight * value);
            sum_of_squares += f64::from(weight * value) * f64::from(value);
        }
        mean_and_sd_from_sums(total_weight, sum, sum_of_squares)
    }

    pub(crate) fn mean(&self) -> f32 {
        let (mean, _) = self.mean_and_sd();
        mean
    }

    pub(crate) fn mean_under(&self, weights: &Field) -> f32 {
        let (mean, _) = self.mean_and_sd_under(weights);
        mean
    }

    pub(crate) fn sd_under(&self, weights: &Field) -> f32 {
        let (_, sd) = self.mean_and_sd_under(weights);
        sd
    }

    /// Shifted and scaled to mean 0 and standard deviation 1 under the weights.
    pub(crate) fn standardised_under(&self, weights: &Field) -> Field {
        let (mean, sd) = self.mean_and_sd_under(weights);
        self.map(|value| (value - mean) / sd.max(MIN_SD))
    }
}

/// `mean = Σx / n` and `sd = √(Σx² / n − mean²)`.
fn mean_and_sd_from_sums(count: f64, sum: f64, sum_of_squares: f64) -> (f32, f32) {
    let mean = sum / count;
    // Rounding can take a variance of zero below it.
    let variance = (sum_of_squares / count - mean.powi(2)).max(0.0);
    (mean as f32, variance.sqrt() as f32)
}
