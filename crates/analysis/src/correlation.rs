//! How far two sets of scores go together.

use crate::estimate::{Defined, Z_95, mean, squares};
use crate::ranks::snapped;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Correlation {
    /// Pearson's.
    pub r: f64,
    pub n: usize,
}

pub fn pearson(pairs: &[(f64, f64)]) -> Defined<Correlation> {
    let (first, second): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    let centre = mean(&first).zip(mean(&second)).filter(|_| pairs.len() >= 3);
    let centre = centre.ok_or("there are fewer than three pairs of values")?;
    if [&first, &second].iter().any(|side| side.iter().all(|value| snapped(value - side[0]) == 0.0)) {
        return Err("the values do not vary");
    }
    let products: f64 = pairs.iter().map(|(a, b)| (a - centre.0) * (b - centre.1)).sum();
    Ok(Correlation { r: (products / (squares(&first) * squares(&second)).sqrt()).clamp(-1.0, 1.0), n: pairs.len() })
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SplitHalf {
    pub n: usize,
    /// Between the halves.
    pub r: f64,
    /// Of the whole form, by Spearman and Brown's formula. It has no meaning unless `r` is positive.
    pub reliability: Option<f64>,
}

pub fn split_half(halves: &[(f64, f64)]) -> Defined<SplitHalf> {
    pearson(halves).map(|Correlation { r, n }| SplitHalf { n, r, reliability: (r > 0.0).then(|| 2.0 * r / (1.0 + r)) })
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Agreement {
    pub n: usize,
    pub r: f64,
    /// Shrout and Fleiss's ICC(2,1), which a shift between the two occasions lowers and `r` does not see.
    pub icc: f64,
    /// The second less the first.
    pub mean_change: f64,
    /// Bland and Altman's limits, between which 95% of changes fall.
    pub limits: [f64; 2],
}

pub fn agreement(pairs: &[(f64, f64)]) -> Defined<Agreement> {
    let Correlation { r, n } = pearson(pairs)?;
    let (sums, changes): (Vec<f64>, Vec<f64>) = pairs.iter().map(|(a, b)| (a + b, b - a)).unzip();
    let (people, mean_change) = (n as f64, changes.iter().sum::<f64>() / n as f64);
    // The mean squares of a two-way analysis of variance with two occasions.
    let [between, error] = [&sums, &changes].map(|values| squares(values) / 2.0 / (people - 1.0));
    let occasions = people * mean_change.powi(2) / 2.0;
    let icc = (between - error) / (between + error + 2.0 * (occasions - error) / people);
    let margin = Z_95 * (2.0 * error).sqrt();
    Ok(Agreement { n, r, icc, mean_change, limits: [mean_change - margin, mean_change + margin] })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shift_lowers_agreement_and_leaves_the_correlation() {
        let shifted = agreement(&[(1.0, 3.0), (2.0, 4.0), (3.0, 5.0)]).unwrap();
        assert_eq!((shifted.r, shifted.icc, shifted.limits), (1.0, 1.0 / 3.0, [2.0, 2.0]));
        assert_eq!(pearson(&[(0.1, 3.0), (0.1, 4.0), (0.1, 5.0)]), Err("the values do not vary"));
    }
}
