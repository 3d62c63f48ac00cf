//! Chooses the adaptive test's stopping rule, so that it keeps to a mean length.

use super::discriminant::{MAX_Z_THRESHOLD, items_to_reach};
use super::ranking::Ranking;

/// The test stops only after this share of its mean length. Spending the items more unevenly than that ranks people
/// worse than a fixed test does.
const MIN_SHARE_OF_MEAN_LENGTH: f64 = 0.75;
/// How many evenly spaced thresholds are tried.
const THRESHOLD_STEPS: u32 = 50;
/// The rule is tried on the people whom it was learned from, so this many standard errors are kept in hand.
const STANDARD_ERRORS_IN_HAND: f64 = 2.0;

/// Sets the highest z threshold under which new people like these average at most `mean_items`.
///
/// `boundary` is the evidence at which a person resembles both groups equally.
pub fn set_stopping_rule(ranking: &mut Ranking, people: &[usize], boundary: f64, mean_items: f64) {
    let mean_length = mean_items.min(ranking.items.len() as f64);
    ranking.test.min_items = (MIN_SHARE_OF_MEAN_LENGTH * mean_length) as usize;

    let z_scores: Vec<Vec<f64>> =
        people.iter().map(|&person| ranking.test.z_scores(ranking.errors_of(person), boundary).collect()).collect();
    let mut thresholds =
        (1..=THRESHOLD_STEPS).rev().map(|step| MAX_Z_THRESHOLD * f64::from(step) / f64::from(THRESHOLD_STEPS));
    let highest = thresholds.find(|&threshold| mean_length_bound(&z_scores, threshold) <= mean_items);
    ranking.test.z_threshold = highest.unwrap_or(0.0);
}

/// An upper bound on the test's mean length, `mean + 2 √(variance / n)`, from each person's z-scores.
fn mean_length_bound(z_scores: &[Vec<f64>], z_threshold: f64) -> f64 {
    let mut sum = 0.0;
    let mut sum_of_squares = 0.0;
    for own in z_scores {
        // The last z-score is infinite, so only a test with no items reaches no threshold.
        let length = items_to_reach(z_threshold, own.iter().copied()).unwrap_or(0) as f64;
        sum += length;
        sum_of_squares += length * length;
    }
    let people = z_scores.len() as f64;
    let mean = sum / people;
    let variance = (sum_of_squares / people - mean * mean).max(0.0);
    mean + STANDARD_ERRORS_IN_HAND * (variance / people).sqrt()
}
