//! Signal detection: outcomes, d′ and the criterion (Endo, Eq. 5.1 to 5.3).
//!
//! d′ and the criterion are about yes and no, so they use the answer alone. Where the yes was marked is scored apart.
//!
//! The thesis takes the rates as they are, which makes d′ infinite after a perfect score. Here one trial's worth of yes
//! and one of no are added, shared between the signal and the noise trials in proportion to their numbers. With equal
//! numbers that is Hautus's (1995) `(x + 0.5) / (n + 1)`. The intervals are Gourevitch and Galanter's (1967).

use crate::estimate::{Estimate, Z_95, normal_density, normal_quantile};
use pareido_core::scoring::Outcome;
use serde::{Deserialize, Serialize};

/// What a yes counts as when it is marked away from the planted face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Puts a mislocated yes among the four classical outcomes, and leaves those as they are.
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
        match self {
            Scoring::Standard | Scoring::YesNo => Scoring::YesNo.apply(outcome),
            Scoring::Thesis => Scoring::Thesis.apply(outcome),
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
    /// The yeses among the hits and misses, wherever the person pointed.
    pub detections: f64,
}

impl Counts {
    pub fn of(outcomes: impl IntoIterator<Item = Outcome>, scoring: Scoring) -> Counts {
        let mut counts = Counts::default();
        for outcome in outcomes {
            counts.add(outcome, scoring, 1.0);
        }
        counts
    }

    /// Counts an outcome `weight` times.
    pub fn add(&mut self, outcome: Outcome, scoring: Scoring, weight: f64) {
        if outcome == Outcome::Mislocated {
            self.mislocated += weight;
        }
        if scoring.as_yes_or_no(outcome) == Outcome::Hit {
            self.detections += weight;
        }
        match scoring.apply(outcome) {
            Outcome::Hit => self.hits += weight,
            Outcome::Miss | Outcome::Mislocated => self.misses += weight,
            Outcome::FalseAlarm => self.false_alarms += weight,
            Outcome::CorrectRejection => self.correct_rejections += weight,
        }
    }

    /// The number of signal trials that were answered.
    pub fn signals(&self) -> f64 {
        self.hits + self.misses
    }

    /// The number of noise trials that were answered.
    pub fn noises(&self) -> f64 {
        self.false_alarms + self.correct_rejections
    }

    /// The most hits that these trials could have given. The thesis's rule counts mislocated yeses as noise trials,
    /// although their pictures had a face.
    pub(crate) fn most_hits(&self, scoring: Scoring) -> f64 {
        if scoring == Scoring::Thesis { self.signals() + self.mislocated } else { self.signals() }
    }

    /// The most false alarms that these trials could have given. Under the thesis's rule any trial can give one.
    pub(crate) fn most_false_alarms(&self, scoring: Scoring) -> f64 {
        if scoring == Scoring::Thesis { self.noises() + self.signals() } else { self.noises() }
    }

    /// `hits / (hits + misses)` (Endo, Eq. 5.2).
    pub fn hit_rate(&self) -> Option<Estimate> {
        Estimate::share(self.hits, self.signals())
    }

    /// The H of d′, before its correction.
    pub fn detection_rate(&self) -> Option<Estimate> {
        Estimate::share(self.detections, self.signals())
    }

    /// `false alarms / (false alarms + correct rejections)` (Endo, Eq. 5.3).
    pub fn false_alarm_rate(&self) -> Option<Estimate> {
        Estimate::share(self.false_alarms, self.noises())
    }

    /// `z(H) − z(F)`. `None` unless both signal and noise trials were answered.
    pub fn d_prime(&self) -> Option<Estimate> {
        let z = self.z_scores()?;
        Some(Estimate::around(z.hit - z.false_alarm, z.margin))
    }

    /// `−(z(H) + z(F)) / 2`; below zero is a readiness to say yes.
    pub fn criterion(&self) -> Option<Estimate> {
        let z = self.z_scores()?;
        Some(Estimate::around(-(z.hit + z.false_alarm) / 2.0, z.margin / 2.0))
    }

    /// The thesis's Eq. 5.1, with no correction. `None` where it is infinite.
    pub(crate) fn uncorrected_d_prime(&self) -> Option<f64> {
        let z_hit = normal_quantile(self.detection_rate()?.value);
        let z_false_alarm = normal_quantile(self.false_alarm_rate()?.value);
        let d_prime = z_hit - z_false_alarm;
        d_prime.is_finite().then_some(d_prime)
    }

    fn z_scores(&self) -> Option<ZScores> {
        let all_trials = self.signals() + self.noises();
        let hit = CorrectedRate::of(self.detections, self.signals(), all_trials)?;
        let false_alarm = CorrectedRate::of(self.false_alarms, self.noises(), all_trials)?;
        // The two rates rest on different trials, so their variances add.
        let margin = Z_95 * (hit.z_variance + false_alarm.z_variance).sqrt();
        Some(ZScores { hit: hit.z, false_alarm: false_alarm.z, margin })
    }
}

/// `z(H)` and `z(F)`, from the corrected rates.
struct ZScores {
    hit: f64,
    false_alarm: f64,
    /// Half the width of the 95% interval of their sum, or of their difference.
    margin: f64,
}

/// A rate of yes, moved away from 0 and 1 so that it has a z-score.
struct CorrectedRate {
    z: f64,
    z_variance: f64,
}

impl CorrectedRate {
    /// `trials` are of one truth, and `all_trials` of both. `None` when there are no `trials`.
    fn of(yeses: f64, trials: f64, all_trials: f64) -> Option<CorrectedRate> {
        if trials <= 0.0 {
            return None;
        }
        // With p = trials / all_trials, this is (yeses + p) / (trials + 2p). Written so, equal raw rates stay exactly
        // equal.
        let rate = (yeses / trials * all_trials + 1.0) / (all_trials + 2.0);
        let z = normal_quantile(rate);
        // Gourevitch and Galanter: var(z) = rate (1 − rate) / (n φ(z)²), where n is the corrected number of trials.
        let corrected_trials = trials + 2.0 * trials / all_trials;
        let z_variance = rate * (1.0 - rate) / corrected_trials / normal_density(z).powi(2);
        Some(CorrectedRate { z, z_variance })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::estimate::normal_cdf;
    use pareido_core::seed::{Rng, Seed};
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
        let under = |rule| Counts::of([Outcome::Mislocated], rule);
        assert_eq!(under(Scoring::Standard).misses, 1.0);
        assert_eq!(under(Scoring::YesNo).hits, 1.0);

        let thesis = under(Scoring::Thesis);
        assert_eq!(thesis.false_alarms, 1.0);
        assert_eq!(thesis.mislocated, 1.0);
        assert_eq!(thesis.signals(), 0.0);
    }

    fn draw_yeses(trials: f64, chance: f64, rng: &mut Rng) -> f64 {
        (0..trials as usize).filter(|_| rng.random_bool(chance)).count() as f64
    }

    #[test]
    fn intervals_hold_simulated_observers_true_values_95_times_in_100() {
        const OBSERVERS: usize = 4000;
        let mut rng = Seed(1).rng();
        for (signals, noises) in [(8.0, 32.0), (105.0, 105.0)] {
            let mut d_prime_coverage = 0.0;
            let mut criterion_coverage = 0.0;
            for _ in 0..OBSERVERS {
                let d_prime = rng.random_range(0.0..3.0);
                let criterion = rng.random_range(-0.5..0.5);
                let hits = draw_yeses(signals, normal_cdf(d_prime / 2.0 - criterion), &mut rng);
                let false_alarms = draw_yeses(noises, normal_cdf(-d_prime / 2.0 - criterion), &mut rng);

                let counts = counts(hits, signals - hits, false_alarms, noises - false_alarms);
                d_prime_coverage += f64::from(counts.d_prime().unwrap().contains(d_prime)) / OBSERVERS as f64;
                criterion_coverage += f64::from(counts.criterion().unwrap().contains(criterion)) / OBSERVERS as f64;
            }
            let coverage = [d_prime_coverage, criterion_coverage];
            println!("{signals} signal and {noises} noise trials: d′ and criterion held in {coverage:.3?}");
            assert!(coverage.iter().all(|share| (0.935..0.985).contains(share)), "{coverage:?}");
        }
    }
}
