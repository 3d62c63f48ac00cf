//! What is usual among a model's reference people, so that someone who resembles none of them is noticed.
//!
//! A person is unusual if their answers are less likely, under either group's error rates, than those of 99% of the
//! references; or if they lie farther from their nearest reference on the map than 99% of the references do.
//!
//! All errors here are by right and wrong, on the model's items in asking order.

use super::groups::ByGroup;
use super::places::{distance, standard_deviations};
use crate::average::RunningMean;
use pareido_core::manifest::Truth;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const USUAL_SHARE: f64 = 0.99;
/// Jeffreys's prior for a rate: one imaginary answer that is half wrong. It keeps every rate off 0 and 1.
const JEFFREYS_PRIOR: RunningMean = RunningMean { sum: 0.5, count: 1.0 };
/// A surprisal must pass its limit by more than rounding could.
const SURPRISAL_TOLERANCE: f64 = 1e-9;
/// An axis with no more spread than this is left unscaled.
const MIN_SPREAD: f64 = 1e-12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Norms {
    /// For each item.
    pub error_rates: Vec<ByGroup<f64>>,
    /// For 1, 2, 3… answers, the greatest usual value of [`mean_surprisals`].
    #[serde(rename = "surprise_limits")]
    surprisal_limits: Vec<f64>,
    /// What each coordinate of the default method's map is divided by.
    pub map_scale: [f64; 2],
    /// The greatest usual distance to the nearest reference.
    #[serde(rename = "reach")]
    distance_limit: f64,
}

impl Norms {
    /// From each reference's errors and label. The map is as yet unscaled, and has no distance limit.
    pub fn of(errors: &[Vec<f32>], labels: &[bool]) -> Norms {
        let tallies = tally_errors(errors, labels);

        // For each number of answers, the surprisal of everyone who gave at least so many.
        let mut surprisals_by_length = vec![Vec::new(); tallies.len()];
        for (own_errors, &is_positive) in errors.iter().zip(labels) {
            let rates = tallies.iter().zip(own_errors).map(|(&tally, &error)| rates_without(tally, error, is_positive));
            for (surprisals, own) in surprisals_by_length.iter_mut().zip(mean_surprisals(own_errors, rates)) {
                surprisals.push(own);
            }
        }

        Norms {
            error_rates: tallies.iter().map(|tally| tally.map(RunningMean::mean)).collect(),
            surprisal_limits: surprisals_by_length.into_iter().map_while(usual_limit).collect(),
            map_scale: [1.0; 2],
            distance_limit: 0.0,
        }
    }

    pub fn is_unusual(&self, errors: &[f32], distance_to_nearest: f64) -> bool {
        distance_to_nearest > self.distance_limit || self.is_unlikely(errors)
    }

    fn is_unlikely(&self, errors: &[f32]) -> bool {
        let Some((index, surprisal)) = mean_surprisals(errors, self.error_rates.iter().copied()).enumerate().last()
        else {
            return false;
        };
        // A person may have answered more items than any reference did.
        let limit = self.surprisal_limits.get(index).or(self.surprisal_limits.last());
        limit.is_some_and(|limit| surprisal > limit + SURPRISAL_TOLERANCE)
    }

    /// How many more faces a person saw than is usual, whether there or not: their errors beyond the usual on noise,
    /// less those on signals. An item's usual error is the mean of the two groups' rates.
    pub fn yes_bias(&self, errors: &[f32], truths: &[Truth]) -> f64 {
        let answered = errors.iter().zip(&self.error_rates).zip(truths).filter(|((error, _), _)| !error.is_nan());
        let excess_yeses = answered.map(|((&error, rates), truth)| {
            let excess_error = f64::from(error) - (rates.others + rates.positive) / 2.0;
            if *truth == Truth::Noise { excess_error } else { -excess_error }
        });
        excess_yeses.sum()
    }

    /// Makes the standard deviations of these places the map's units.
    pub fn scale_map_to(&mut self, places: &[[f64; 2]]) {
        self.map_scale = standard_deviations(places).map(|spread| if spread > MIN_SPREAD { spread } else { 1.0 });
    }

    /// From a person's evidence and their bias toward yes, to their place on the default method's map.
    pub fn on_map(&self, [evidence, yes_bias]: [f64; 2]) -> [f64; 2] {
        let [evidence_scale, bias_scale] = self.map_scale;
        [evidence / evidence_scale, yes_bias / bias_scale]
    }

    /// From the references' places. Many people give the same answers and so share a place; the limit is therefore at
    /// least the map's standard deviation along either axis.
    pub fn set_distance_limit(&mut self, places: &[[f64; 2]]) {
        let to_nearest = (0..places.len()).into_par_iter().map(|own| distance_to_nearest(places, own)).collect();
        let [spread_x, spread_y] = standard_deviations(places);
        self.distance_limit = usual_limit(to_nearest).unwrap_or(0.0).max(spread_x).max(spread_y);
    }
}

/// For each item, each group's errors.
fn tally_errors(errors: &[Vec<f32>], labels: &[bool]) -> Vec<ByGroup<RunningMean>> {
    let items = errors[0].len();
    let mut tallies = vec![ByGroup::from_fn(|_| JEFFREYS_PRIOR); items];
    for (own_errors, &is_positive) in errors.iter().zip(labels) {
        for (tally, &error) in tallies.iter_mut().zip(own_errors) {
            if !error.is_nan() {
                tally.side_mut(is_positive).add(f64::from(error));
            }
        }
    }
    tallies
}

/// An item's error rates with one reference's answer left out, so that they are judged as a new person would be.
fn rates_without(mut tally: ByGroup<RunningMean>, error: f32, is_positive: bool) -> ByGroup<f64> {
    let own_side = tally.side_mut(is_positive);
    own_side.sum -= f64::from(error);
    own_side.count -= 1.0;
    tally.map(RunningMean::mean)
}

/// After each answer, the mean negative log likelihood so far under the group that suits it better.
///
/// An error `e` on an item whose rate is `p` adds `−e ln p − (1 − e) ln(1 − p)`.
fn mean_surprisals(errors: &[f32], rates: impl Iterator<Item = ByGroup<f64>>) -> impl Iterator<Item = f64> {
    let mut totals = ByGroup::<f64>::default();
    let mut answers = 0.0;
    errors.iter().zip(rates).filter(|(error, _)| !error.is_nan()).map(move |(&error, rates)| {
        let error = f64::from(error);
        let add_answer = |total: f64, rate: f64| total - error * rate.ln() - (1.0 - error) * (1.0 - rate).ln();
        totals.others = add_answer(totals.others, rates.others);
        totals.positive = add_answer(totals.positive, rates.positive);
        answers += 1.0;
        totals.others.min(totals.positive) / answers
    })
}

fn distance_to_nearest(places: &[[f64; 2]], own: usize) -> f64 {
    let place = places[own];
    let others = places[..own].iter().chain(&places[own + 1..]);
    others.map(|&other| distance(place, other)).fold(f64::MAX, f64::min)
}

/// The smallest value that [`USUAL_SHARE`] of the values do not exceed; `None` if there are none.
fn usual_limit(mut values: Vec<f64>) -> Option<f64> {
    let rank = (USUAL_SHARE * values.len() as f64).ceil() as usize;
    let (_, limit, _) = values.select_nth_unstable_by(rank.checked_sub(1)?, f64::total_cmp);
    Some(*limit)
}
