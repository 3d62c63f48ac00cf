//! The guess and lapse rates that participants share, when each has a threshold of their own.
//!
//! A mean of their separate fits would mostly repeat the prior, since one participant gives few trials. So the rates
//! are fitted to everyone at once, by expectation-maximisation (Dempster, Laird and Rubin, 1977). The spread is shared
//! too: a spread for each participant would bend to take in their errors, and the rates would come out too low.

use super::counts::LevelCounts;
use super::curve::{LevelScale, Rates};
use super::likelihood::{
    Derivatives, GUESS_LOG_ODDS, LAPSE_LOG_ODDS, LOG_SPREAD, LOG_SPREAD_PRIOR, Likelihood, PRIOR_ERRORS, PRIOR_TRIALS,
    Parameters,
};
use rayon::prelude::*;

/// Of a larger study, at most this many evenly spaced participants are used. More would cost time and change little.
const MAX_PARTICIPANTS: usize = 200;
const MAX_ROUNDS: usize = 100;
/// The fit ends when neither rate moves by this much in a round.
const TOLERANCE: f64 = 1e-4;
/// The most that the log spread moves in a round, so that the thresholds keep up with it.
const MAX_STEP: f64 = 0.25;

/// Each participant has counts for the same levels, in ascending order. Those whose seeing does not rise have no curve,
/// and are left out; with nobody left, the rates are the prior's.
pub fn fit_shared_rates(participants: &[&[LevelCounts]], scale: LevelScale) -> Rates {
    let stride = participants.len().div_ceil(MAX_PARTICIPANTS).max(1);
    let sample = participants.iter().step_by(stride);
    let mut fits: Vec<_> = sample.filter_map(|counts| ParticipantFit::new(counts, scale)).collect();

    let mut log_spread = LOG_SPREAD_PRIOR.mean;
    let mut rates = Expectations::of_priors(log_spread).rates();
    for _ in 0..MAX_ROUNDS {
        // Expectation. The sum is taken in order, so that it does not depend on the threads.
        let of_each: Vec<Expectations> = fits.par_iter_mut().map(|fit| fit.refit(log_spread, rates)).collect();
        let mut of_all = Expectations::of_priors(log_spread);
        for of_one in &of_each {
            of_all.add(of_one);
        }

        // Maximisation: exact for the rates, and one step of Fisher scoring for the log spread.
        let previous = rates;
        rates = of_all.rates();
        let step = of_all.log_spread.gradient / of_all.log_spread.information;
        log_spread += step.clamp(-MAX_STEP, MAX_STEP);

        if (rates.guess - previous.guess).abs() < TOLERANCE && (rates.lapse - previous.lapse).abs() < TOLERANCE {
            break;
        }
    }
    rates
}

/// What answers say about the shared parameters. These add up over participants.
#[derive(Default)]
struct Expectations {
    trials: f64,
    /// How many of the trials are expected to have been guesses.
    guesses: f64,
    lapses: f64,
    log_spread: Derivatives,
}

impl Expectations {
    /// The priors count once, however many participants there are.
    fn of_priors(log_spread: f64) -> Expectations {
        Expectations {
            trials: PRIOR_TRIALS,
            guesses: PRIOR_ERRORS,
            lapses: PRIOR_ERRORS,
            log_spread: LOG_SPREAD_PRIOR.derivatives(log_spread),
        }
    }

    fn add(&mut self, other: &Expectations) {
        self.trials += other.trials;
        self.guesses += other.guesses;
        self.lapses += other.lapses;
        self.log_spread.gradient += other.log_spread.gradient;
        self.log_spread.information += other.log_spread.information;
    }

    fn rates(&self) -> Rates {
        Rates { guess: self.guesses / self.trials, lapse: self.lapses / self.trials }
    }
}

/// One participant's answers, and their curve as it stands.
struct ParticipantFit<'a> {
    counts: &'a [LevelCounts],
    likelihood: Likelihood,
    parameters: Parameters,
}

impl<'a> ParticipantFit<'a> {
    /// Starts from their own likeliest curve. `None` if they have none.
    fn new(counts: &'a [LevelCounts], scale: LevelScale) -> Option<ParticipantFit<'a>> {
        let likelihood = Likelihood::new(counts, scale).ok()?;
        let parameters = likelihood.maximum().parameters;
        Some(ParticipantFit { counts, likelihood, parameters })
    }

    /// Fits their threshold under the shared parameters, and says what their answers then imply for those.
    fn refit(&mut self, log_spread: f64, rates: Rates) -> Expectations {
        let attentive = 1.0 - rates.guess - rates.lapse;
        self.parameters[LOG_SPREAD] = log_spread;
        self.parameters[GUESS_LOG_ODDS] = (rates.guess / attentive).ln();
        self.parameters[LAPSE_LOG_ODDS] = (rates.lapse / attentive).ln();
        let maximum = self.likelihood.maximum_from(self.parameters, &[LOG_SPREAD, GUESS_LOG_ODDS, LAPSE_LOG_ODDS]);
        self.parameters = maximum.parameters;

        let curve = self.likelihood.curve(&self.parameters);
        let mut expected = Expectations { log_spread: maximum.log_spread_without_prior(), ..Expectations::default() };
        for &LevelCounts { level, trials, seen } in self.counts {
            // By Bayes' rule a yes was a guess with chance `guess / p`, and a no was a lapse with `lapse / (1 − p)`.
            let p = curve.seen_at(level);
            expected.trials += trials;
            expected.guesses += seen * rates.guess / p;
            expected.lapses += (trials - seen) * rates.lapse / (1.0 - p);
        }
        expected
    }
}
