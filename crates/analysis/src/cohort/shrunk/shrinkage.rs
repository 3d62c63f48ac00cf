//! How much of each estimate to believe.

/// Candidate variances of the true effects, in units of their sampling variance.
const VARIANCES: [f64; 9] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0];
/// Candidate shares of the effects that are not zero.
const SHARES: [f64; 3] = [1.0, 0.25, 0.05];
/// Beyond it an effect is certain, and the exponential would only overflow.
const MAX_LOG_RATIO: f64 = 50.0;

/// The posterior means of effects measured as z-scores.
///
/// `doubt` is the prior probability that every effect is zero. The rest is spread evenly over the candidates above, and
/// the scores themselves weigh them all. So pure noise is shrunk to nearly nothing, while either many small effects or
/// a few large ones survive.
pub fn shrink(scores: &[f64], doubt: f64) -> Vec<f64> {
    let prior = ((1.0 - doubt) / (VARIANCES.len() * SHARES.len()) as f64).ln();
    let mut candidates = vec![(doubt.ln(), vec![0.0; scores.len()])];
    for variance in VARIANCES {
        let (kept, scale) = (variance / (1.0 + variance), (1.0 + variance).sqrt().recip());
        let ratios: Vec<f64> = scores.iter().map(|z| scale * (0.5 * z * z * kept).min(MAX_LOG_RATIO).exp()).collect();
        for share in SHARES {
            let likelihood = |ratio: &f64| 1.0 - share + share * ratio;
            let logs = ratios.chunks(8).map(|ratios| ratios.iter().map(likelihood).product::<f64>().ln());
            let factors = ratios.iter().map(|ratio| kept * share * ratio / likelihood(ratio));
            candidates.push((prior + logs.sum::<f64>(), factors.collect()));
        }
    }
    let best = candidates.iter().map(|candidate| candidate.0).fold(f64::MIN, f64::max);
    let total: f64 = candidates.iter().map(|candidate| (candidate.0 - best).exp()).sum();
    let mut means = vec![0.0; scores.len()];
    for (log_weight, factors) in candidates {
        let weight = (log_weight - best).exp() / total;
        means.iter_mut().zip(factors).zip(scores).for_each(|((mean, factor), z)| *mean += weight * factor * z);
    }
    means
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use rand_distr::{Distribution, StandardNormal};

    #[test]
    fn noise_is_removed_and_a_few_large_effects_are_kept() {
        let mut scores: Vec<f64> = StandardNormal.sample_iter(Seed(1).rng()).take(400).collect();
        let energy = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>();
        assert!(energy(&shrink(&scores, 0.5)) < 0.01 * energy(&scores));
        scores[..5].fill(6.0);
        let shrunk = shrink(&scores, 0.5);
        assert!(shrunk[0] > 4.5 && energy(&shrunk[5..]) < 0.1 * energy(&scores[5..]));
    }
}
