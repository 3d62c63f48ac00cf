//! How far two sets of scores go together.

use crate::estimate::{Defined, Estimate, Z_95, sum_of_squares};
use crate::ranks::{midranks, round_for_ties};
use serde::Serialize;

/// Two points always lie on a line.
const MIN_PAIRS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Correlation {
    /// Pearson's, of the values or of their ranks.
    pub r: f64,
    pub n: usize,
}

/// `r = Σ (x − x̄)(y − ȳ) / √(Σ (x − x̄)² Σ (y − ȳ)²)`, over pairs `(x, y)`.
pub fn pearson(pairs: &[(f64, f64)]) -> Defined<Correlation> {
    let n = pairs.len();
    if n < MIN_PAIRS {
        return Err("there are fewer than three pairs of values");
    }
    let (xs, ys): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    if is_constant(&xs) || is_constant(&ys) {
        return Err("the values do not vary");
    }

    let mean_x = xs.iter().sum::<f64>() / n as f64;
    let mean_y = ys.iter().sum::<f64>() / n as f64;
    let sum_of_products: f64 = pairs.iter().map(|(x, y)| (x - mean_x) * (y - mean_y)).sum();
    let r = sum_of_products / (sum_of_squares(&xs) * sum_of_squares(&ys)).sqrt();
    // Rounding error can take it just past 1.
    Ok(Correlation { r: r.clamp(-1.0, 1.0), n })
}

/// Spearman's: Pearson's on mid-ranks. Values of `y`, which are means, are tied if they differ only by rounding error.
pub fn spearman(pairs: &[(f64, f64)]) -> Defined<Correlation> {
    let (xs, ys): (Vec<f64>, Vec<f64>) = pairs.iter().map(|&(x, y)| (x, round_for_ties(y))).unzip();
    let ranks: Vec<(f64, f64)> = midranks(&xs).into_iter().zip(midranks(&ys)).collect();
    pearson(&ranks)
}

/// `tanh(atanh(r) ± 1.96 √((1 + r²/2) / (n − 3)))` (Bonett and Wright 2000). `None` where that says nothing.
pub fn spearman_interval(Correlation { r, n }: Correlation) -> Option<[f64; 2]> {
    if n <= MIN_PAIRS || r.abs() == 1.0 {
        return None;
    }
    let standard_error = ((1.0 + r * r / 2.0) / (n - 3) as f64).sqrt();
    Some(Estimate::around(r.atanh(), Z_95 * standard_error).interval().map(f64::tanh))
}

fn is_constant(values: &[f64]) -> bool {
    values.iter().all(|value| round_for_ties(value - values[0]) == 0.0)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SplitHalf {
    pub n: usize,
    /// Between the halves.
    pub r: f64,
    /// Of the whole form, by Spearman and Brown's `2r / (1 + r)`. It has no meaning unless `r` is positive.
    pub reliability: Option<f64>,
}

/// Each pair is one participant's scores on the two halves of a form.
pub fn split_half(halves: &[(f64, f64)]) -> Defined<SplitHalf> {
    let Correlation { r, n } = pearson(halves)?;
    let reliability = (r > 0.0).then(|| 2.0 * r / (1.0 + r));
    Ok(SplitHalf { n, r, reliability })
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RetestAgreement {
    pub n: usize,
    pub r: f64,
    /// Shrout and Fleiss's ICC(2,1), which a shift between the two occasions lowers and `r` does not see.
    pub icc: f64,
    /// The second less the first.
    pub mean_change: f64,
    /// Bland and Altman's limits, between which 95% of changes fall.
    pub limits: [f64; 2],
}

/// Each pair is one participant's scores on a first and a second occasion.
pub fn agreement(pairs: &[(f64, f64)]) -> Defined<RetestAgreement> {
    let Correlation { r, n } = pearson(pairs)?;
    let participants = n as f64;
    let sums: Vec<f64> = pairs.iter().map(|(first, second)| first + second).collect();
    let changes: Vec<f64> = pairs.iter().map(|(first, second)| second - first).collect();
    let mean_change = changes.iter().sum::<f64>() / participants;

    // The mean squares of a two-way analysis of variance. With two occasions they follow from the sums and changes:
    // MSR = var(sums) / 2, MSE = var(changes) / 2 and MSC = n · mean_change² / 2.
    let ms_participants = sum_of_squares(&sums) / 2.0 / (participants - 1.0);
    let ms_error = sum_of_squares(&changes) / 2.0 / (participants - 1.0);
    let ms_occasions = participants * mean_change.powi(2) / 2.0;

    // ICC(2,1) = (MSR − MSE) / (MSR + (k − 1) MSE + k (MSC − MSE) / n), with k = 2 occasions.
    let icc =
        (ms_participants - ms_error) / (ms_participants + ms_error + 2.0 * (ms_occasions - ms_error) / participants);

    // The limits of agreement are mean_change ± 1.96 sd(changes).
    let sd_of_changes = (2.0 * ms_error).sqrt();
    let limits = Estimate::around(mean_change, Z_95 * sd_of_changes).interval();
    Ok(RetestAgreement { n, r, icc, mean_change, limits })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shift_lowers_agreement_and_leaves_the_correlation() {
        let shifted = agreement(&[(1.0, 3.0), (2.0, 4.0), (3.0, 5.0)]).unwrap();
        assert_eq!(shifted.r, 1.0);
        assert_eq!(shifted.icc, 1.0 / 3.0);
        assert_eq!(shifted.limits, [2.0, 2.0]);
    }

    #[test]
    fn constant_values_have_no_correlation() {
        assert_eq!(pearson(&[(0.1, 3.0), (0.1, 4.0), (0.1, 5.0)]), Err("the values do not vary"));
    }
}
