//! Signal detection: outcomes, d′ and the criterion (Endo, Eq. 5.1 to 5.3).
//!
//! The thesis takes the rates as they are, which makes d′ infinite after a perfect score. Here they are
//! `(x + 0.5) / (n + 1)` (Hautus, 1995), and the intervals are Gourevitch and Galanter's (1967) on those rates.

use crate::estimate::{Estimate, Z_95, normal_density, normal_quantile};
use pareido_core::scoring::Outcome;
use serde::Serialize;

/// What a yes counts as when it is marked away from the planted face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// A miss: the face was not found.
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

    /// The thesis's Eq. 5.1 as printed. `None` where it is infinite.
    pub(crate) fn uncorrected_d_prime(&self) -> Option<f64> {
        let d_prime = normal_quantile(self.hit_rate()?.value) - normal_quantile(self.false_alarm_rate()?.value);
        d_prime.is_finite().then_some(d_prime)
    }

    /// The two z-scores, and the 95% margin of their sum or difference.
    fn z_scores(&self) -> Option<(f64, f64, f64)> {
        let with_variance = |yeses: f64, trials: f64| {
            let rate = (yeses + 0.5) / (trials + 1.0);
            let z = normal_quantile(rate);
            (trials > 0.0).then(|| (z, rate * (1.0 - rate) / (trials + 1.0) / normal_density(z).powi(2)))
        };
        let (hit, false_alarm) =
            (with_variance(self.hits, self.signals())?, with_variance(self.false_alarms, self.noises())?);
        Some((hit.0, false_alarm.0, Z_95 * (hit.1 + false_alarm.1).sqrt()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::estimate::normal_cdf;
    use pareido_core::seed::Seed;
    use rand::RngExt;

    #[test]
    fn a_worked_example_gives_its_d_prime() {
        let counts = Counts { hits: 9.0, misses: 1.0, false_alarms: 2.0, correct_rejections: 7.0, mislocated: 0.0 };
        assert!((counts.d_prime().unwrap().value - 1.771293).abs() < 1e-6);
        assert_eq!(Counts { hits: 0.0, misses: 0.0, ..counts }.d_prime(), None);
        assert_eq!(Counts { misses: 0.0, ..counts }.uncorrected_d_prime(), None);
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
                let (misses, correct_rejections) = (signals - hits, noises - false_alarms);
                let counts = Counts { hits, misses, false_alarms, correct_rejections, mislocated: 0.0 };
                held[0] += f64::from(counts.d_prime().unwrap().contains(d_prime)) / OBSERVERS as f64;
                held[1] += f64::from(counts.criterion().unwrap().contains(criterion)) / OBSERVERS as f64;
            }
            println!("{signals} signal and {noises} noise trials: d′ and criterion held in {held:.3?}");
            assert!(held.iter().all(|share| (0.935..0.975).contains(share)), "{held:?}");
        }
    }
}
