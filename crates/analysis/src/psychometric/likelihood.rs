//! The binomial likelihood of a curve with its priors, and Fisher scoring to find its peak.

use super::{Curve, Rates, Scale, Tally};
use crate::estimate::{Defined, normal_cdf, normal_density};

/// The threshold, the log of the spread, and the log odds of a guess and of a lapse against neither. The tested levels
/// run from 0 to 1.
pub type Parameters = [f64; 4];
type Matrix = [[f64; 4]; 4];
pub const THRESHOLD: usize = 0;
pub const SPREAD: usize = 1;
pub const GUESS: usize = 2;
pub const LAPSE: usize = 3;

/// The mean and standard deviation of the normal priors on the first two parameters.
pub const NORMAL_PRIORS: [(f64, f64); 2] = [(0.5, 2.0), (-1.5, 1.0)];
/// The prior on the two rates is worth this many trials, of which `PRIOR_SLIPS` were guesses and as many were lapses.
pub const PRIOR_TRIALS: f64 = 10.0;
pub const PRIOR_SLIPS: f64 = 0.5;
/// A step that promises less log likelihood than this is not taken.
const TOLERANCE: f64 = 1e-4;

pub struct Likelihood {
    tallies: Vec<Tally>,
    scale: Scale,
    lowest: f64,
    span: f64,
}

pub struct Peak {
    pub at: Parameters,
    pub height: f64,
}

/// The log likelihood at a point, its gradient, and Fisher's information.
struct Slope {
    height: f64,
    gradient: Parameters,
    information: Matrix,
}

/// The shares of guesses, of lapses, and of neither.
fn shares(at: &Parameters) -> [f64; 3] {
    let (guess, lapse) = (at[2].exp(), at[3].exp());
    [guess, lapse, 1.0].map(|odds| odds / (1.0 + guess + lapse))
}

impl Likelihood {
    pub fn new(tallies: &[Tally], scale: Scale) -> Defined<Likelihood> {
        let [first, _, .., last] = tallies else { return Err("fewer than three levels were answered") };
        let (lowest, span) = (scale.apply(first.level), scale.apply(last.level) - scale.apply(first.level));
        let tallies: Vec<_> =
            tallies.iter().map(|t| Tally { level: (scale.apply(t.level) - lowest) / span, ..*t }).collect();
        let rate = tallies.iter().map(|t| t.seen).sum::<f64>() / tallies.iter().map(|t| t.trials).sum::<f64>();
        let rise: f64 = tallies.iter().map(|t| t.level * (t.seen - rate * t.trials)).sum();
        if rise > 1e-9 {
            Ok(Likelihood { tallies, scale, lowest, span })
        } else {
            Err("seeing did not rise with the level")
        }
    }

    pub fn level(&self, x: f64) -> f64 {
        self.scale.undo(self.lowest + x * self.span)
    }

    pub fn curve(&self, at: &Parameters) -> Curve {
        let [guess, lapse, _] = shares(at);
        Curve::new(self.scale, self.level(at[THRESHOLD]), at[1].exp() * self.span, Rates { guess, lapse })
    }

    pub fn peak(&self) -> Peak {
        let starts = [0.1, 0.3, 0.5, 0.7, 0.9].map(|threshold| [threshold, NORMAL_PRIORS[1].0, -2.5, -3.0]);
        let best = starts.map(|at| (at, self.slope(&at).height)).into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        self.climb(best.map_or(starts[0], |(at, _)| at), &[])
    }

    /// The parameters whose indices are in `held` stay as they are.
    pub fn climb(&self, mut at: Parameters, held: &[usize]) -> Peak {
        let mut here = self.slope(&at);
        for _ in 0..200 {
            for &index in held {
                here.information[index][index] = f64::INFINITY;
            }
            let step = solve(here.information, here.gradient);
            if (0..4).map(|index| step[index] * here.gradient[index]).sum::<f64>() < TOLERANCE {
                break;
            }
            let longest = step.iter().fold(1.0, |longest, part| part.abs().max(longest));
            let mut tries = (0..20).map(|halvings| {
                let to: Parameters =
                    std::array::from_fn(|index| at[index] + step[index] / longest / f64::from(1 << halvings));
                (to, self.slope(&to))
            });
            let Some(better) = tries.find(|(_, there)| there.height > here.height) else { break };
            (at, here) = better;
        }
        Peak { at, height: here.height }
    }

    /// The gradient and the information for the log spread, from the answers alone.
    pub fn spread_slope(&self, at: &Parameters) -> (f64, f64) {
        let [guess, lapse, rest] = shares(at);
        let of_prior = prior(at, [guess, lapse], rest);
        let of_both = self.slope(at);
        let gradient = of_both.gradient[SPREAD] - of_prior.gradient[SPREAD];
        let information = of_both.information[SPREAD][SPREAD] - of_prior.information[SPREAD][SPREAD];
        (gradient, information)
    }

    pub fn standard_errors(&self, at: &Parameters) -> Parameters {
        let information = self.slope(at).information;
        std::array::from_fn(|index| {
            solve(information, std::array::from_fn(|other| f64::from(other == index)))[index].sqrt()
        })
    }

    fn slope(&self, at: &Parameters) -> Slope {
        let ([guess, lapse, rest], spread) = (shares(at), at[1].exp());
        let mut slope = prior(at, [guess, lapse], rest);
        for &Tally { level, trials, seen } in &self.tallies {
            let z = (level - at[THRESHOLD]) / spread;
            let (p, density) = (guess + rest * normal_cdf(z), rest * normal_density(z));
            let of_p = [-density / spread, -density * z, guess * (1.0 - p), -lapse * p];
            let precision = 1.0 / (p * (1.0 - p));
            slope.height += seen * p.ln() + (trials - seen) * (1.0 - p).ln();
            for row in 0..4 {
                slope.gradient[row] += (seen - trials * p) * precision * of_p[row];
                (0..4)
                    .for_each(|column| slope.information[row][column] += trials * precision * of_p[row] * of_p[column]);
            }
        }
        slope
    }
}

fn prior(at: &Parameters, rates: [f64; 2], rest: f64) -> Slope {
    let height = PRIOR_SLIPS * (at[2] + at[3]) + PRIOR_TRIALS * rest.ln();
    let mut slope = Slope { height, gradient: [0.0; 4], information: [[0.0; 4]; 4] };
    for (index, (mean, deviation)) in NORMAL_PRIORS.into_iter().enumerate() {
        let z = (at[index] - mean) / deviation;
        slope.height -= z * z / 2.0;
        slope.gradient[index] = -z / deviation;
        slope.information[index][index] = 1.0 / (deviation * deviation);
    }
    for (index, rate) in rates.into_iter().enumerate() {
        slope.gradient[2 + index] = PRIOR_SLIPS - PRIOR_TRIALS * rate;
        slope.information[2 + index][2 + index] = PRIOR_TRIALS * rate * (1.0 - rate);
        slope.information[2 + index][3 - index] = -PRIOR_TRIALS * rates[0] * rates[1];
    }
    slope
}

/// Gaussian elimination. The information is positive definite, so it needs no pivoting.
fn solve(mut matrix: Matrix, mut right: Parameters) -> Parameters {
    for pivot in 0..4 {
        for row in pivot + 1..4 {
            let (factor, above) = (matrix[row][pivot] / matrix[pivot][pivot], matrix[pivot]);
            (pivot + 1..4).for_each(|column| matrix[row][column] -= factor * above[column]);
            right[row] -= factor * right[pivot];
        }
    }
    for row in (0..4).rev() {
        let known: f64 = (row + 1..4).map(|column| matrix[row][column] * right[column]).sum();
        right[row] = (right[row] - known) / matrix[row][row];
    }
    right
}
