//! The guess and lapse rates that people share, when each has a threshold of their own.
//!
//! A mean of their separate fits would mostly repeat the prior, since one person gives few trials. So the rates are
//! fitted to everyone at once, by expectation-maximisation (Dempster, Laird and Rubin, 1977). The spread is shared too:
//! a spread for each person would bend to take in that person's slips, and the rates would come out too low.

use super::likelihood::{GUESS, LAPSE, Likelihood, NORMAL_PRIORS, PRIOR_SLIPS, PRIOR_TRIALS, Parameters, SPREAD};
use super::{Scale, Tally};
use rayon::prelude::*;

/// Of a larger study, at most this many evenly spaced people are used. More would cost time and change little.
const MAX_PEOPLE: usize = 200;
const MAX_ROUNDS: usize = 100;
/// The fit ends when neither rate moves by this much in a round.
const TOLERANCE: f64 = 1e-4;
/// The most that the log spread moves in a round, so that the thresholds keep up with it.
const MAX_STEP: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    pub guess: f64,
    pub lapse: f64,
}

struct Observer<'a> {
    tallies: &'a [Tally],
    likelihood: Likelihood,
    at: Parameters,
}

/// What answers say about the shared parameters. These add up over people.
#[derive(Default)]
struct Sums {
    trials: f64,
    /// How many of the trials are expected to have been guesses.
    guesses: f64,
    lapses: f64,
    spread_gradient: f64,
    spread_information: f64,
}

impl Rates {
    /// Each of `people` has one tally per level, in the same ascending order. Those whose seeing does not rise have no
    /// curve, and are left out; with nobody left, the rates are the prior's.
    pub fn shared_by(people: &[&[Tally]], scale: Scale) -> Rates {
        let stride = people.len().div_ceil(MAX_PEOPLE).max(1);
        let mut observers: Vec<_> =
            people.iter().step_by(stride).filter_map(|tallies| Observer::new(tallies, scale)).collect();
        let mut log_spread = NORMAL_PRIORS[SPREAD].0;
        let mut rates = Sums::of_priors(log_spread).rates();
        for _ in 0..MAX_ROUNDS {
            let each: Vec<Sums> = observers.par_iter_mut().map(|one| one.refit(log_spread, rates)).collect();
            let mut all = Sums::of_priors(log_spread);
            for person in &each {
                all.add(person);
            }
            // One step of Fisher scoring.
            log_spread += (all.spread_gradient / all.spread_information).clamp(-MAX_STEP, MAX_STEP);
            let before = rates;
            rates = all.rates();
            if (rates.guess - before.guess).abs() < TOLERANCE && (rates.lapse - before.lapse).abs() < TOLERANCE {
                break;
            }
        }
        rates
    }
}

impl Sums {
    /// The priors count once, however many people there are.
    fn of_priors(log_spread: f64) -> Sums {
        let (mean, deviation) = NORMAL_PRIORS[SPREAD];
        Sums {
            trials: PRIOR_TRIALS,
            guesses: PRIOR_SLIPS,
            lapses: PRIOR_SLIPS,
            spread_gradient: (mean - log_spread) / deviation.powi(2),
            spread_information: 1.0 / deviation.powi(2),
        }
    }

    fn add(&mut self, other: &Sums) {
        self.trials += other.trials;
        self.guesses += other.guesses;
        self.lapses += other.lapses;
        self.spread_gradient += other.spread_gradient;
        self.spread_information += other.spread_information;
    }

    fn rates(&self) -> Rates {
        Rates { guess: self.guesses / self.trials, lapse: self.lapses / self.trials }
    }
}

impl<'a> Observer<'a> {
    fn new(tallies: &'a [Tally], scale: Scale) -> Option<Observer<'a>> {
        let likelihood = Likelihood::new(tallies, scale).ok()?;
        let at = likelihood.peak().at;
        Some(Observer { tallies, likelihood, at })
    }

    /// Fits this person's threshold under the shared parameters, and says what their answers then imply for those.
    fn refit(&mut self, log_spread: f64, rates: Rates) -> Sums {
        let neither = 1.0 - rates.guess - rates.lapse;
        self.at[SPREAD] = log_spread;
        self.at[GUESS] = (rates.guess / neither).ln();
        self.at[LAPSE] = (rates.lapse / neither).ln();
        self.at = self.likelihood.climb(self.at, &[SPREAD, GUESS, LAPSE]).at;

        let (spread_gradient, spread_information) = self.likelihood.spread_slope(&self.at);
        let mut sums = Sums { spread_gradient, spread_information, ..Sums::default() };
        let curve = self.likelihood.curve(&self.at);
        for tally in self.tallies {
            // By Bayes' rule a yes was a guess with chance `guess / p`, and a no was a lapse with `lapse / (1 − p)`.
            let p = curve.seen_at(tally.level);
            sums.trials += tally.trials;
            sums.guesses += tally.seen * rates.guess / p;
            sums.lapses += (tally.trials - tally.seen) * rates.lapse / (1.0 - p);
        }
        sums
    }
}
