//! How far each item departs from the plain count of errors, along each trait.
//!
//! If only the counts mattered, a person's expected error on an item would be `mean + share × count`, with their count
//! for its kind of item (the Rasch model, to first order). An item's departure along a trait is the slope of its
//! residuals on that trait. Most of it is sampling noise, so it is shrunk toward zero.

use super::items::{ByTruth, ItemStatistics, NEGLIGIBLE};
use super::shrinkage::{shrink, shrink_one};
use super::traits::{ByTrait, dot};
use pareido_core::manifest::Truth;

/// For each trait, the prior probability that no item departs from the count. Items nearly always differ in how well
/// they measure errors in all, whereas an item that favours one group needs strong evidence.
pub const NULL_PRIOR: ByTrait<f64> = ByTrait { total: 0.1, balance: 0.5, group: 0.9 };

/// For each trait and item, the shrunk estimate of its departure. `errors`, `counts` and `traits` are by person.
pub fn shrunk_departures(
    errors: &[&[f32]],
    items: &[ItemStatistics],
    counts: &ByTruth<Vec<f64>>,
    traits: &ByTrait<Vec<f64>>,
) -> ByTrait<Vec<f64>> {
    let mut sums = vec![ByTrait::<RegressionSums>::default(); items.len()];
    for (person, own_errors) in errors.iter().enumerate() {
        let residuals = Residuals { errors: own_errors, counts: ByTruth::from_fn(|truth| counts[truth][person]) };
        add_person(&mut sums, items, &residuals, traits.map(|values| values[person]));
    }
    ByTrait {
        total: shrunk_estimates(items, sums.iter().map(|sums| sums.total), NULL_PRIOR.total),
        balance: shrunk_estimates(items, sums.iter().map(|sums| sums.balance), NULL_PRIOR.balance),
        group: shrunk_estimates(items, sums.iter().map(|sums| sums.group), NULL_PRIOR.group),
    }
}

/// What one person's counts leave unexplained of their errors.
struct Residuals<'a> {
    errors: &'a [f32],
    counts: ByTruth<f64>,
}

impl Residuals<'_> {
    /// `r = error − mean − share × count`, unless the answer is missing.
    #[inline]
    fn on(&self, item: &ItemStatistics) -> Option<f64> {
        Some(item.error_in(self.errors)? - item.mean - item.share * self.counts[item.truth])
    }
}

/// Adds one person to the regression of each item that they answered, on each trait.
fn add_person(
    sums: &mut [ByTrait<RegressionSums>],
    items: &[ItemStatistics],
    residuals: &Residuals,
    traits: ByTrait<f64>,
) {
    // Those who err more are also noisier, which would otherwise pass for item-specific structure. So each person has
    // a dispersion `φ`: the mean of `r² / variance` over their answers.
    let mut chi_square = 0.0;
    let mut answers: f64 = 0.0;
    for item in items {
        if let Some(residual) = residuals.on(item) {
            chi_square += residual.powi(2) / item.variance;
            answers += 1.0;
        }
    }
    let regressors = traits.map(|&value| Regressor {
        value,
        square: value * value,
        dispersed_square: value * value * chi_square / answers.max(1.0),
    });

    for (sums, item) in sums.iter_mut().zip(items) {
        if let Some(residual) = residuals.on(item) {
            sums.total.add(residual, regressors.total);
            sums.balance.add(residual, regressors.balance);
            sums.group.add(residual, regressors.group);
        }
    }
}

/// One person's trait `u`, with `u²` and `φ u²`, which are the same for all their items.
#[derive(Clone, Copy)]
struct Regressor {
    value: f64,
    square: f64,
    dispersed_square: f64,
}

/// `Σ r u`, `Σ u²` and `Σ φ u²`, over the people who answered one item.
#[derive(Clone, Copy, Default)]
struct RegressionSums {
    products: f64,
    squares: f64,
    dispersed_squares: f64,
}

impl RegressionSums {
    #[inline]
    fn add(&mut self, residual: f64, regressor: Regressor) {
        self.products += residual * regressor.value;
        self.squares += regressor.square;
        self.dispersed_squares += regressor.dispersed_square;
    }

    /// The least-squares slope, `Σ r u / Σ u²`. If `Var r = φ × variance`, its standard error is
    /// `√(variance × Σ φ u²) / Σ u²`.
    fn departure(self, item: &ItemStatistics) -> Departure {
        let is_estimable = item.answers > 1.0 && self.dispersed_squares > NEGLIGIBLE;
        if !is_estimable {
            return Departure { slope: 0.0, standard_error: f64::INFINITY };
        }
        Departure {
            slope: self.products / self.squares,
            standard_error: (item.variance * self.dispersed_squares).sqrt() / self.squares,
        }
    }
}

/// One item's departure along one trait, as measured.
struct Departure {
    slope: f64,
    /// Infinite if the data say nothing of it.
    standard_error: f64,
}

/// The shrunk estimate of each item's departure along one trait.
///
/// With `z = slope / standard error`, it is `(trend + shrink(z − trend)) × standard error`. The trend with difficulty
/// is shared by many items, so it can be found where no single item's departure can.
fn shrunk_estimates(items: &[ItemStatistics], sums: impl Iterator<Item = RegressionSums>, null_prior: f64) -> Vec<f64> {
    let departures: Vec<Departure> = sums.zip(items).map(|(sums, item)| sums.departure(item)).collect();
    let z_scores: Vec<f64> = departures.iter().map(|departure| departure.slope / departure.standard_error).collect();

    let mut trends = vec![0.0; items.len()];
    for truth in [Truth::Noise, Truth::Signal] {
        // With the difficulties as `x`, the trend's own z-score is `x·z / ‖x‖`, and its coefficient is that over `‖x‖`.
        let difficulties = scaled_difficulties(items, &departures, truth);
        let norm = dot(&difficulties, &difficulties).sqrt().max(NEGLIGIBLE);
        let coefficient = shrink_one(dot(&difficulties, &z_scores) / norm, null_prior) / norm;
        for (trend, difficulty) in trends.iter_mut().zip(difficulties) {
            *trend += coefficient * difficulty;
        }
    }

    let detrended: Vec<f64> = z_scores.iter().zip(&trends).map(|(z, trend)| z - trend).collect();
    let remainders = shrink(&detrended, null_prior);

    let mut estimates = vec![0.0; items.len()];
    for (index, departure) in departures.iter().enumerate() {
        if departure.standard_error.is_finite() {
            estimates[index] = (trends[index] + remainders[index]) * departure.standard_error;
        }
    }
    estimates
}

/// The z-scores, up to a factor, if the departures of one kind of item followed their difficulty. They often do,
/// because hard items measure guessing.
///
/// Each is `share × (mean − Σ share × mean) / standard error`, and zero for an item of the other kind.
fn scaled_difficulties(items: &[ItemStatistics], departures: &[Departure], truth: Truth) -> Vec<f64> {
    let share = |item: &ItemStatistics| if item.truth == truth { item.share } else { 0.0 };
    let usual_mean: f64 = items.iter().map(|item| share(item) * item.mean).sum();
    let by_item = items.iter().zip(departures);
    by_item.map(|(item, departure)| share(item) * (item.mean - usual_mean) / departure.standard_error).collect()
}
