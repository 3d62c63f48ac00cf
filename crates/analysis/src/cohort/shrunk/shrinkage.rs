//! Empirical Bayes shrinkage of z-scores, averaged over a grid of spike-and-slab priors.
//!
//! A z-score is `effect + N(0, 1)`. Under one prior, an effect is drawn from the slab `N(0, v)` with probability `π`,
//! and is otherwise zero. The scores themselves weigh the priors. So pure noise is shrunk to nearly nothing, while
//! either many small effects or a few large ones survive.

/// The candidates for `v`.
const SLAB_VARIANCES: [f64; 9] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0];
/// The candidates for `π`.
const SLAB_SHARES: [f64; 3] = [1.0, 0.25, 0.05];
/// Beyond it an effect is certain, and the exponential would only overflow.
const MAX_EXPONENT: f64 = 50.0;
/// Logarithms are slow, so one is taken of the product of this many likelihoods, which cannot overflow.
const FACTORS_PER_LOGARITHM: usize = 8;

/// What follows from one prior.
struct Posterior {
    /// The logarithm of the prior's posterior probability, up to a constant.
    log_weight: f64,
    /// For each score, `E[effect | z] / z`.
    shrinkage_factors: Vec<f64>,
}

/// The posterior mean of each effect: `Σ P(prior | all scores) × E[effect | z, prior]`, over the priors.
///
/// `null_prior` is the prior probability that every effect is zero. The rest is spread evenly over the grid.
pub fn shrink(z_scores: &[f64], null_prior: f64) -> Vec<f64> {
    let posteriors = posteriors(z_scores, null_prior);

    // Taking out the largest keeps the exponentials finite.
    let largest = posteriors.iter().map(|posterior| posterior.log_weight).fold(f64::MIN, f64::max);
    let relative_weight = |posterior: &Posterior| (posterior.log_weight - largest).exp();
    let total_weight: f64 = posteriors.iter().map(relative_weight).sum();

    let mut means = vec![0.0; z_scores.len()];
    for posterior in &posteriors {
        let weight = relative_weight(posterior) / total_weight;
        for ((mean, factor), z) in means.iter_mut().zip(&posterior.shrinkage_factors).zip(z_scores) {
            *mean += weight * factor * z;
        }
    }
    means
}

/// [`shrink`] for a single effect.
pub fn shrink_one(z_score: f64, null_prior: f64) -> f64 {
    shrink(&[z_score], null_prior)[0]
}

/// Under the null prior, and then under each prior of the grid. Likelihoods are relative to the null's.
fn posteriors(z_scores: &[f64], null_prior: f64) -> Vec<Posterior> {
    let grid_size = SLAB_VARIANCES.len() * SLAB_SHARES.len();
    let log_prior = ((1.0 - null_prior) / grid_size as f64).ln();
    let mut posteriors = vec![Posterior { log_weight: null_prior.ln(), shrinkage_factors: vec![0.0; z_scores.len()] }];

    for variance in SLAB_VARIANCES {
        // In the slab, an effect's posterior mean is `k z`, with `k = v / (1 + v)`. The Bayes factor of the slab
        // against zero is `B = exp(k z² / 2) / √(1 + v)`.
        let slab_factor = variance / (1.0 + variance);
        let scale = (1.0 + variance).sqrt().recip();
        let bayes_factors: Vec<f64> =
            z_scores.iter().map(|z| scale * (0.5 * z * z * slab_factor).min(MAX_EXPONENT).exp()).collect();

        for share in SLAB_SHARES {
            // A score's likelihood is `L = 1 − π + π B`, and it is in the slab with probability `π B / L`.
            let likelihood = |bayes_factor: &f64| 1.0 - share + share * bayes_factor;
            let chunks = bayes_factors.chunks(FACTORS_PER_LOGARITHM);
            let log_likelihood: f64 = chunks.map(|chunk| chunk.iter().map(likelihood).product::<f64>().ln()).sum();
            let shrinkage_factors =
                bayes_factors.iter().map(|bayes| slab_factor * share * bayes / likelihood(bayes)).collect();
            posteriors.push(Posterior { log_weight: log_prior + log_likelihood, shrinkage_factors });
        }
    }
    posteriors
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
        assert!(shrunk[0] > 4.5);
        assert!(energy(&shrunk[5..]) < 0.1 * energy(&scores[5..]));
    }
}
