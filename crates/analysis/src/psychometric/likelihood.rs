//! The binomial likelihood of a curve, penalised by its priors, and Fisher scoring to find its maximum.
//!
//! Levels are rescaled so that those tested run from 0 to 1, and one set of priors then suits every dial. Where a face
//! was seen in `k` of `n` trials at a level at which the curve gives `p`, the penalised log likelihood is
//!
//! `ℓ = Σ (k ln p + (n − k) ln(1 − p)) + ln prior`.

use super::counts::LevelCounts;
use super::curve::{Curve, LevelScale, Rates};
use crate::estimate::{Defined, normal_cdf, normal_density};
use nalgebra::{Matrix4, Vector4};

/// A curve as four unbounded numbers, which the constants below index.
pub type Parameters = Vector4<f64>;
const PARAMETER_COUNT: usize = 4;
pub const THRESHOLD: usize = 0;
pub const LOG_SPREAD: usize = 1;
/// `ln(guess / (1 − guess − lapse))`.
pub const GUESS_LOG_ODDS: usize = 2;
/// `ln(lapse / (1 − guess − lapse))`.
pub const LAPSE_LOG_ODDS: usize = 3;

#[derive(Clone, Copy)]
pub struct NormalPrior {
    pub mean: f64,
    pub sd: f64,
}

const THRESHOLD_PRIOR: NormalPrior = NormalPrior { mean: 0.5, sd: 2.0 };
pub const LOG_SPREAD_PRIOR: NormalPrior = NormalPrior { mean: -1.5, sd: 1.0 };
/// The Dirichlet prior on the two rates is worth this many trials.
pub const PRIOR_TRIALS: f64 = 10.0;
/// Of those trials, this many were guesses, and as many were lapses.
pub const PRIOR_ERRORS: f64 = 0.5;

/// The search starts from the best of these thresholds, with guess and lapse rates of about 7% and 4%.
const START_THRESHOLDS: [f64; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];
const START_GUESS_LOG_ODDS: f64 = -2.5;
const START_LAPSE_LOG_ODDS: f64 = -3.0;
const MAX_STEPS: usize = 200;
const MAX_HALVINGS: u32 = 20;
/// A step that promises less log likelihood than this is not taken.
const TOLERANCE: f64 = 1e-4;
/// A smaller covariance between the level and seeing is rounding error.
const MIN_RISE: f64 = 1e-9;

/// The answers, ready to judge curves by.
pub struct Likelihood {
    /// With rescaled levels.
    counts: Vec<LevelCounts>,
    scale: LevelScale,
    /// The `x` of the lowest level tested, and how far the highest is above it.
    lowest_x: f64,
    x_range: f64,
}

/// The penalised log likelihood `ℓ` at some parameters `θ`, with its derivatives there.
#[derive(Clone, Copy)]
pub struct LikelihoodAt {
    pub parameters: Parameters,
    pub log_likelihood: f64,
    /// `∂ℓ/∂θ`.
    gradient: Vector4<f64>,
    /// Fisher's information: the expected value of `−∂²ℓ/∂θ²`. The priors make it positive definite.
    information: Matrix4<f64>,
}

/// The gradient and the information for one parameter.
#[derive(Clone, Copy, Default)]
pub struct Derivatives {
    pub gradient: f64,
    pub information: f64,
}

impl Likelihood {
    /// `counts` are in ascending order of level, and each has trials.
    pub fn new(counts: &[LevelCounts], scale: LevelScale) -> Defined<Likelihood> {
        let [first, _, .., last] = counts else { return Err("fewer than three levels were answered") };
        let lowest_x = scale.to_x(first.level);
        let x_range = scale.to_x(last.level) - lowest_x;
        let mut counts = counts.to_vec();
        for LevelCounts { level, .. } in &mut counts {
            *level = (scale.to_x(*level) - lowest_x) / x_range;
        }
        if !rises(&counts) {
            return Err("seeing did not rise with the level");
        }
        Ok(Likelihood { counts, scale, lowest_x, x_range })
    }

    /// A rescaled level in the dial's own units.
    pub fn dial_level(&self, rescaled: f64) -> f64 {
        self.scale.to_level(self.lowest_x + rescaled * self.x_range)
    }

    /// The curve that the parameters stand for, in the dial's own units.
    pub fn curve(&self, parameters: &Parameters) -> Curve {
        let threshold = self.dial_level(parameters[THRESHOLD]);
        let spread = parameters[LOG_SPREAD].exp() * self.x_range;
        let AnswerShares { guess, lapse, .. } = AnswerShares::of(parameters);
        Curve::new(self.scale, threshold, spread, Rates { guess, lapse })
    }

    /// The maximum over all four parameters.
    pub fn maximum(&self) -> LikelihoodAt {
        let start_at = |threshold| {
            self.evaluate(Parameters::new(threshold, LOG_SPREAD_PRIOR.mean, START_GUESS_LOG_ODDS, START_LAPSE_LOG_ODDS))
        };
        let starts = START_THRESHOLDS.into_iter().map(start_at);
        let best_start = starts.max_by(|a, b| a.log_likelihood.total_cmp(&b.log_likelihood)).expect("a start");
        self.fisher_scoring(best_start, &[])
    }

    /// The maximum near `start`, with the parameters whose indices are in `fixed` kept as they are there.
    pub fn maximum_from(&self, start: Parameters, fixed: &[usize]) -> LikelihoodAt {
        self.fisher_scoring(self.evaluate(start), fixed)
    }

    /// Repeats `θ ← θ + information⁻¹ · gradient` for as long as that raises the likelihood.
    fn fisher_scoring(&self, mut current: LikelihoodAt, fixed: &[usize]) -> LikelihoodAt {
        for _ in 0..MAX_STEPS {
            let Some(step) = current.scoring_step(fixed) else { break };
            let promised_gain = step.dot(&current.gradient);
            if promised_gain < TOLERANCE {
                break;
            }
            let Some(better) = self.line_search(&current, step) else { break };
            current = better;
        }
        current
    }

    /// Shortens a step so that no parameter moves by more than 1, and then halves it until the likelihood rises.
    fn line_search(&self, from: &LikelihoodAt, step: Vector4<f64>) -> Option<LikelihoodAt> {
        let mut step = step / step.amax().max(1.0);
        for _ in 0..MAX_HALVINGS {
            let candidate = self.evaluate(from.parameters + step);
            if candidate.log_likelihood > from.log_likelihood {
                return Some(candidate);
            }
            step /= 2.0;
        }
        None
    }

    /// To the prior's terms, each level adds `(k − n p) w ∂p/∂θ` for the gradient and `n w ∂p/∂θ ∂p/∂θᵀ` for the
    /// information, where `w = 1 / (p (1 − p))`.
    fn evaluate(&self, parameters: Parameters) -> LikelihoodAt {
        let shares = AnswerShares::of(&parameters);
        let spread = parameters[LOG_SPREAD].exp();
        let mut sum = LikelihoodAt::of_prior(parameters, shares);
        for &LevelCounts { level, trials, seen } in &self.counts {
            let z = (level - parameters[THRESHOLD]) / spread;
            let p = shares.guess + shares.attentive * normal_cdf(z);
            sum.log_likelihood += seen * p.ln() + (trials - seen) * (1.0 - p).ln();

            let dp_dz = shares.attentive * normal_density(z);
            let mut dp = [0.0; PARAMETER_COUNT];
            dp[THRESHOLD] = -dp_dz / spread;
            dp[LOG_SPREAD] = -dp_dz * z;
            dp[GUESS_LOG_ODDS] = shares.guess * (1.0 - p);
            dp[LAPSE_LOG_ODDS] = -shares.lapse * p;

            let weight = 1.0 / (p * (1.0 - p));
            for row in 0..PARAMETER_COUNT {
                sum.gradient[row] += (seen - trials * p) * weight * dp[row];
                for column in 0..PARAMETER_COUNT {
                    sum.information[(row, column)] += trials * weight * dp[row] * dp[column];
                }
            }
        }
        sum
    }
}

/// Whether seeing covaries with the level: `Σ level · (k − n · overall rate) > 0`.
fn rises(counts: &[LevelCounts]) -> bool {
    let all_seen: f64 = counts.iter().map(|counts| counts.seen).sum();
    let all_trials: f64 = counts.iter().map(|counts| counts.trials).sum();
    let overall_rate = all_seen / all_trials;
    let covariance: f64 = counts.iter().map(|at| at.level * (at.seen - overall_rate * at.trials)).sum();
    covariance > MIN_RISE
}

impl LikelihoodAt {
    /// The priors' terms alone, up to a constant.
    fn of_prior(parameters: Parameters, shares: AnswerShares) -> LikelihoodAt {
        let mut gradient = Vector4::zeros();
        let mut information = Matrix4::zeros();

        // The Dirichlet prior: a (ln guess + ln lapse) + (N − 2a) ln attentive,
        // for `a` errors of each kind in N trials.
        let log_odds = parameters[GUESS_LOG_ODDS] + parameters[LAPSE_LOG_ODDS];
        let mut log_likelihood = PRIOR_ERRORS * log_odds + PRIOR_TRIALS * shares.attentive.ln();
        for (index, rate) in [(GUESS_LOG_ODDS, shares.guess), (LAPSE_LOG_ODDS, shares.lapse)] {
            gradient[index] = PRIOR_ERRORS - PRIOR_TRIALS * rate;
            information[(index, index)] = PRIOR_TRIALS * rate * (1.0 - rate);
        }
        let between_rates = -PRIOR_TRIALS * shares.guess * shares.lapse;
        information[(GUESS_LOG_ODDS, LAPSE_LOG_ODDS)] = between_rates;
        information[(LAPSE_LOG_ODDS, GUESS_LOG_ODDS)] = between_rates;

        // Each normal prior: −z² / 2.
        for (index, prior) in [(THRESHOLD, THRESHOLD_PRIOR), (LOG_SPREAD, LOG_SPREAD_PRIOR)] {
            let z = (parameters[index] - prior.mean) / prior.sd;
            log_likelihood -= z * z / 2.0;
            let derivatives = prior.derivatives(parameters[index]);
            gradient[index] = derivatives.gradient;
            information[(index, index)] = derivatives.information;
        }
        LikelihoodAt { parameters, log_likelihood, gradient, information }
    }

    /// Solves `information · step = gradient` for the parameters that are not `fixed`. `None` if rounding error has
    /// left the information short of positive definite.
    fn scoring_step(&self, fixed: &[usize]) -> Option<Vector4<f64>> {
        let mut information = self.information;
        let mut gradient = self.gradient;
        // A fixed parameter's equation becomes `1 · step = 0`, and it drops out of the other equations.
        for &index in fixed {
            information.fill_row(index, 0.0);
            information.fill_column(index, 0.0);
            information[(index, index)] = 1.0;
            gradient[index] = 0.0;
        }
        Some(information.cholesky()?.solve(&gradient))
    }

    /// At a maximum, `√diag(information⁻¹)`. They are NaN if the information cannot be inverted.
    pub fn standard_errors(&self) -> Parameters {
        match self.information.cholesky() {
            Some(factors) => factors.inverse().diagonal().map(f64::sqrt),
            None => Parameters::repeat(f64::NAN),
        }
    }

    /// The derivatives by the log spread, from the answers alone.
    pub fn log_spread_without_prior(&self) -> Derivatives {
        let prior = LOG_SPREAD_PRIOR.derivatives(self.parameters[LOG_SPREAD]);
        Derivatives {
            gradient: self.gradient[LOG_SPREAD] - prior.gradient,
            information: self.information[(LOG_SPREAD, LOG_SPREAD)] - prior.information,
        }
    }
}

impl NormalPrior {
    /// Of the log density: the gradient is `(mean − value) / sd²`, and the information `1 / sd²`.
    pub fn derivatives(self, value: f64) -> Derivatives {
        let variance = self.sd * self.sd;
        Derivatives { gradient: (self.mean - value) / variance, information: 1.0 / variance }
    }
}

/// The three ways in which an answer comes about. They add up to 1.
#[derive(Clone, Copy)]
struct AnswerShares {
    guess: f64,
    lapse: f64,
    /// Neither of those: the answer follows the picture.
    attentive: f64,
}

impl AnswerShares {
    /// The softmax of the two log odds and 0.
    fn of(parameters: &Parameters) -> AnswerShares {
        let guess_odds = parameters[GUESS_LOG_ODDS].exp();
        let lapse_odds = parameters[LAPSE_LOG_ODDS].exp();
        let total = 1.0 + guess_odds + lapse_odds;
        AnswerShares { guess: guess_odds / total, lapse: lapse_odds / total, attentive: 1.0 / total }
    }
}
