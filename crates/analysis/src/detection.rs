//! Signal detection: outcomes, d′ and the criterion (Endo, Eq. 5.1 to 5.3).
//!
//! d′ and the criterion are about yes and no, so they use the answer alone; where the person pointed is a second result.
//!
//! The thesis takes the rates as they are, which makes d′ infinite after a perfect score. Here one trial's worth of yes
//! and one of no are added, shared between the signal and the noise trials in proportion to their numbers. With equal
//! numbers that is Hautus's (1995) `(x + 0.5) / (n + 1)`. The intervals are Gourevitch and Galanter's (1967).

use crate::estimate::{Estimate, Z_95, normal_density, normal_quantile};
use pareido_core::scoring::Outcome;
use serde::Serialize;

/// What a yes counts as when it is marked away from the planted face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// A miss among the faces found, and still a yes for d′, the criterion and the ROC curve.
    #[default]
    Standard,
    /// A false alarm, as in the thesis's section 5.2.3. It raises both rates.
    Thesis,
    /// A hit: the place is not assessed.
    YesNo,
}

impl Scoring {
    /// One of the four classical outcomes.
    pub fn apply(self, outcome: Outcome) -> Outcome {
        match (outcome, self) {
            (Outcome::Mislocated, Scoring::Standard) => Outcome::Miss,
            (Outcome::Mislocated, Scoring::Thesis) => Outcome::FalseAlarm,
            (Outcome::Mislocated, Scoring::YesNo) => Outcome::Hit,
            _ => outcome,
        }
    }

    /// The outcome that d′, the criterion and the ROC curve go by.
    pub fn as_yes_or_no(self, outcome: Outcome) -> Outcome {
        if self == Scoring::Thesis { self.apply(outcome) } else { Scoring::YesNo.apply(outcome) }
    }
}

/// Outcomes under one scoring rule. They are fractions where replicates were averaged.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub hits: f64,
    pub misses: f64,
    pub false_alarms: f64,
    pub correct_rejections: f64,
    /// Also counted in one of the four above, as the rule says.
    pub mislocated: f64,
    /// The yeses among the hits and misses, wherever the person pointed.
    pub detections: f64,
}

impl Counts {
    pub fn of(outcomes: impl IntoIterator<Item = Outcome>, scoring: Scoring) -> Counts {
        let mut counts = Counts::default();
        outcomes.into_iter().for_each(|outcome| counts.add(outcome, scoring, 1.0));
        counts
    }

    pub fn add(&mut self, outcome: Outcome, scoring: Scoring, weight: f64) {
        if outcome == Outcome::Mislocated {
            self.mislocated += weight;
        }
        if scoring.as_yes_or_no(outcome) == Outcome::Hit {
            self.detections += weight;
        }
        *match scoring.apply(outcome) {
            Outcome::Hit => &mut self.hits,
            Outcome::Miss | Outcome::Mislocated => &mut self.misses,
            Outcome::FalseAlarm => &mut self.false_alarms,
            Outcome::CorrectRejection => &mut self.correct_rejections,
        } += weight;
    }

    pub fn signals(&self) -> f64 {
        self.hits + self.misses
    }

    pub fn noises(&self) -> f64 {
        self.false_alarms + self.correct_rejections
    }

    pub fn hit_rate(&self) -> Option<Estimate> {
        Estimate::share(self.hits, self.signals())
    }

    /// The H of d′, before its correction.
    pub fn detection_rate(&self) -> Option<Estimate> {
        Estimate::share(self.detections, self.signals())
    }

    pub fn false_alarm_rate(&self) -> Option<Estimate> {
        Estimate::share(self.false_alarms, self.noises())
    }

    /// `z(H) − z(F)`. `None` unless both signal and noise trials were answered.
    pub fn d_prime(&self) -> Option<Estimate> {
        let (hit, false_alarm, margin) = self.z_scores()?;
        Some(Estimate::around(hit - false_alarm, margin))
    }

    /// `−(z(H) + z(F)) / 2`; below zero is a readiness to say yes.
    pub fn criterion(&self) -> Option<Estimate> {
        let (hit, false_alarm, margin) = self.z_scores()?;
        Some(Estimate::around(-(hit + false_alarm) / 2.0, margin / 2.0))
    }

    /// The thesis's Eq. 5.1, with no correction. `None` where it is infinite.
    pub(crate) fn uncorrected_d_prime(&self) -> Option<f64> {
        let d_prime = normal_quantile(self.detection_rate()?.value) - normal_quantile(self.false_alarm_rate()?.value);
        d_prime.is_finite().then_some(d_prime)
    }

    /// The two z-scores, and the 95% margin of their sum or difference.
    fn z_scores(&self) -> Option<(f64, f64, f64)> {
        let all = self.signals() + self.noises();
        let (z_hit, hit_variance) = z_score(self.detections, self.signals(), all)?;
        let (z_false_alarm, false_alarm_variance) = z_score(self.false_alarms, self.noises(), all)?;
        Some((z_hit, z_false_alarm, Z_95 * (hit_variance + false_alarm_variance).sqrt()))
    }
}

/// The z-score of a corrected rate, and its variance. `trials` are of one truth, and `all` of both.
fn z_score(yeses: f64, trials: f64, all: f64) -> Option<(f64, f64)> {
    if trials <= 0.0 {
        return None;
    }
    // With p = trials / all, this is (yeses + p) / (trials + 2p). Written so, equal raw rates stay exactly equal.
    let rate = (yeses / trials * all + 1.0) / (all + 2.0);
    let z = normal_quantile(rate);
    // Gourevitch and Galanter: var(z) = rate (1 − rate) / (n φ(z)²), where n is the corrected number of trials.
    let corrected_trials = trials + 2.0 * trials / all;
    Some((z, rate * (1.0 - rate) / corrected_trials / normal_density(z).powi(2)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::estimate::normal_cdf;
    use pareido_core::seed::Seed;
    use rand::RngExt;

    fn counts(hits: f64, misses: f64, false_alarms: f64, correct_rejections: f64) -> Counts {
        Counts { hits, misses, false_alarms, correct_rejections, mislocated: 0.0, detections: hits }
    }

    #[test]
    fn a_worked_example_gives_its_d_prime() {
        // By SciPy, with p = 10 / 19: norm.ppf((9 + p) / (10 + 2p)) − norm.ppf((2 + 1 − p) / (9 + 2 (1 − p))).
        assert!((counts(9.0, 1.0, 2.0, 7.0).d_prime().unwrap().value - 1.767575).abs() < 1e-6);
        assert_eq!(counts(0.0, 0.0, 2.0, 7.0).d_prime(), None);
        assert_eq!(counts(9.0, 0.0, 2.0, 7.0).uncorrected_d_prime(), None);
    }

    #[test]
    fn equal_raw_rates_give_a_d_prime_of_0_wherever_the_person_points() {
        let mut rng = Seed(2).rng();
        for _ in 0..2000 {
            // Of every `round` pictures of either truth, `yeses` get a yes.
            let round = rng.random_range(1..8);
            let yeses = rng.random_range(0..=round);
            let mut outcomes = Vec::new();
            for picture in 0..round * rng.random_range(1..10) {
                let yes = if rng.random() { Outcome::Hit } else { Outcome::Mislocated };
                outcomes.push(if picture % round < yeses { yes } else { Outcome::Miss });
            }
            for picture in 0..round * rng.random_range(1..40) {
                outcomes.push(if picture % round < yeses { Outcome::FalseAlarm } else { Outcome::CorrectRejection });
            }
            let counts = Counts::of(outcomes, Scoring::Standard);
            assert_eq!(counts.d_prime().unwrap().value, 0.0, "{counts:?}");
            assert!(2 * yeses != round || counts.criterion().unwrap().value.abs() < 1e-12, "{counts:?}");
        }
    }

    #[test]
    fn each_rule_puts_a_yes_in_the_wrong_place_somewhere_else() {
        let [standard, thesis, yes_no] =
            [Scoring::Standard, Scoring::Thesis, Scoring::YesNo].map(|rule| Counts::of([Outcome::Mislocated], rule));
        assert_eq!([standard.misses, thesis.false_alarms, yes_no.hits, thesis.mislocated], [1.0; 4]);
        assert_eq!(thesis.signals(), 0.0);
    }

    #[test]
    fn intervals_hold_simulated_observers_true_values_95_times_in_100() {
        const OBSERVERS: usize = 4000;
        let mut rng = Seed(1).rng();
        for (signals, noises) in [(8.0, 32.0), (105.0, 105.0)] {
            let mut held = [0.0; 2];
            for _ in 0..OBSERVERS {
                let (d_prime, criterion) = (rng.random_range(0.0..3.0), rng.random_range(-0.5..0.5));
                let mut yeses = |trials: f64, mean: f64| {
                    (0..trials as usize).filter(|_| rng.random_bool(normal_cdf(mean - criterion))).count() as f64
                };
                let (hits, false_alarms) = (yeses(signals, d_prime / 2.0), yeses(noises, -d_prime / 2.0));
                let counts = counts(hits, signals - hits, false_alarms, noises - false_alarms);
                held[0] += f64::from(counts.d_prime().unwrap().contains(d_prime)) / OBSERVERS as f64;
                held[1] += f64::from(counts.criterion().unwrap().contains(criterion)) / OBSERVERS as f64;
            }
            println!("{signals} signal and {noises} noise trials: d′ and criterion held in {held:.3?}");
            assert!(held.iter().all(|share| (0.935..0.985).contains(share)), "{held:?}");
        }
    }
}
