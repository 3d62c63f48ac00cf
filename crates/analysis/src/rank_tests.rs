//! Wilcoxon's signed-rank test, Mann and Whitney's test, and Holm's correction. Both tests are two-sided.
//!
//! Endo (section 6.5) ranks in descending order and reads a table of critical values. Here ranks ascend, zeros are
//! dropped, ties take mid-ranks, and p comes from the exact distribution given those ties.

use crate::estimate::{Defined, normal_cdf, sum_of_squares};
use crate::ranks::{doubled, doubled_ascending, midranks, round_for_ties, u_statistic};

/// Beyond these the exact distributions take long and differ little from the normal one, which is then used.
pub const MAX_EXACT_PAIRS: usize = 500;
pub const MAX_EXACT_PEOPLE: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SignedRank {
    /// Differences that are not zero.
    pub n: usize,
    /// `T = min(W₊, W₋)`, where `W₊` and `W₋` sum the ranks of the positive and of the negative differences.
    pub statistic: f64,
    pub p: f64,
    pub exact: bool,
    /// The rank-biserial correlation `(W₊ − W₋) / (W₊ + W₋)`, from −1 (all differences negative) to 1.
    pub effect_size: f64,
}

/// Tests whether paired differences are centred on zero. They are ranked by their absolute size.
pub(crate) fn signed_rank(differences: &[f64]) -> Defined<SignedRank> {
    if differences.is_empty() {
        return Err("nobody has a value at both levels");
    }
    let rounded = differences.iter().copied().map(round_for_ties);
    let nonzero: Vec<f64> = rounded.filter(|&difference| difference != 0.0).collect();
    if nonzero.is_empty() {
        return Err("every difference is zero");
    }

    let sizes: Vec<f64> = nonzero.iter().map(|difference| difference.abs()).collect();
    let ranks = midranks(&sizes);
    let rank_sum: f64 = ranks.iter().sum();
    let mut positive_sum = 0.0f64;
    for (rank, &difference) in ranks.iter().zip(&nonzero) {
        if difference > 0.0 {
            positive_sum += rank;
        }
    }
    let statistic = positive_sum.min(rank_sum - positive_sum);

    let exact = nonzero.len() <= MAX_EXACT_PAIRS;
    let tail =
        if exact { exact_signed_rank_tail(statistic, &ranks) } else { normal_signed_rank_tail(statistic, &ranks) };
    let effect_size = 2.0 * positive_sum / rank_sum - 1.0;
    Ok(SignedRank { n: nonzero.len(), statistic, p: two_sided(tail), exact, effect_size })
}

/// `P(W₊ ≤ statistic)`, when each of the `2ⁿ` ways to give the ranks signs is equally likely.
fn exact_signed_rank_tail(statistic: f64, ranks: &[f64]) -> f64 {
    // `ways[sum]` counts the subsets of the ranks so far whose doubled sum is `sum`. Larger sums are not needed.
    let mut ways = vec![0.0; doubled(statistic) + 1];
    ways[0] = 1.0;
    let mut reachable = 1;
    for rank in doubled_ascending(ranks) {
        reachable = ways.len().min(reachable + rank);
        include_rank(&mut ways[..reachable], rank);
    }
    ways.iter().sum::<f64>() * 0.5f64.powi(ranks.len() as i32)
}

/// `ways[sum] += ways[sum − rank]` for every sum, from the top down so that the rank is counted only once.
fn include_rank(ways: &mut [f64], rank: usize) {
    // A piece no longer than `rank` does not overlap its source, so its additions can be vectorised.
    let mut end = ways.len();
    while end > rank {
        let start = (end - rank).max(rank);
        let (below, piece) = ways[..end].split_at_mut(start);
        for (with_rank, without_rank) in piece.iter_mut().zip(&below[start - rank..]) {
            *with_rank += without_rank;
        }
        end = start;
    }
}

/// `Φ((T − Σr / 2) / √(Σr² / 4))`. Summing over the mid-ranks `r` themselves corrects for ties.
fn normal_signed_rank_tail(statistic: f64, ranks: &[f64]) -> f64 {
    let expected = ranks.iter().sum::<f64>() / 2.0;
    let variance = ranks.iter().map(|rank| rank * rank).sum::<f64>() / 4.0;
    normal_cdf((statistic - expected) / variance.sqrt())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MannWhitney {
    /// U of the first sample.
    pub statistic: f64,
    pub p: f64,
    pub exact: bool,
    /// `U / (m n)`: the chance that someone of the first sample scores above someone of the second.
    pub auc: f64,
}

/// Tests whether one of two independent samples, of sizes `m` and `n`, tends to score higher.
pub(crate) fn mann_whitney(first: &[f64], second: &[f64]) -> Defined<MannWhitney> {
    const CONTINUITY_CORRECTION: f64 = 0.5;
    if first.is_empty() || second.is_empty() {
        return Err("nobody in one of the groups has a value");
    }
    let both: Vec<f64> = first.iter().chain(second).copied().map(round_for_ties).collect();
    let ranks = midranks(&both);
    let (first_ranks, second_ranks) = ranks.split_at(first.len());
    let statistic = u_statistic(first_ranks);
    let pairs = first.len() as f64 * second.len() as f64;

    let exact = ranks.len() <= MAX_EXACT_PEOPLE;
    let tail = if exact {
        // Either sample gives the same tail, and the smaller one is quicker.
        let smaller_sample = if first.len() < second.len() { first_ranks } else { second_ranks };
        exact_rank_sum_tail(smaller_sample, &ranks)
    } else {
        // E(U) = m n / 2. With N = m + n, var(U) = m n Σ (r − r̄)² / (N (N − 1)), which allows for ties.
        let total = ranks.len() as f64;
        let variance = pairs * sum_of_squares(&ranks) / (total * (total - 1.0));
        let distance = (statistic - pairs / 2.0).abs();
        normal_cdf((CONTINUITY_CORRECTION - distance) / variance.sqrt())
    };
    Ok(MannWhitney { statistic, p: two_sided(tail), exact, auc: statistic / pairs })
}

/// `min(P(R ≤ observed), P(R ≥ observed))`, where `R` is the sum of as many of `all_ranks` as the sample has, drawn at
/// random.
fn exact_rank_sum_tail(sample_ranks: &[f64], all_ranks: &[f64]) -> f64 {
    let observed: usize = sample_ranks.iter().copied().map(doubled).sum();
    let ways = count_draws_by_sum(&doubled_ascending(all_ranks), sample_ranks.len());
    let as_low: f64 = ways[..=observed].iter().sum();
    let as_high: f64 = ways[observed..].iter().sum();
    as_low.min(as_high) / ways.iter().sum::<f64>()
}

/// For each sum from 0 up, the number of ways to draw `size` of the ascending `ranks` with that sum.
fn count_draws_by_sum(ranks: &[usize], size: usize) -> Vec<f64> {
    let largest_sum: usize = ranks.iter().rev().take(size).sum();
    // `ways[k][sum]` counts the draws of k of the ranks so far. Each rank adds `ways[k][sum]` to
    // `ways[k + 1][sum + rank]`, for k from the top down so that it is drawn only once.
    let mut ways = vec![vec![0.0; largest_sum + 1]; size + 1];
    ways[0][0] = 1.0;
    for (earlier_ranks, &rank) in ranks.iter().enumerate() {
        for drawn in (0..size.min(earlier_ranks + 1)).rev() {
            // No earlier rank is larger than this one, so `drawn` of them sum to at most this.
            let reachable = largest_sum.min(drawn * rank);
            let [before, after] = ways.get_disjoint_mut([drawn, drawn + 1]).expect("two rows of the table");
            for (with_rank, without_rank) in after[rank..].iter_mut().zip(&before[..=reachable]) {
                *with_rank += without_rank;
            }
        }
    }
    ways.swap_remove(size)
}

fn two_sided(smaller_tail: f64) -> f64 {
    (2.0 * smaller_tail).min(1.0)
}

/// Holm's step-down correction. Of `m` p-values, the `i`th smallest becomes `max over j ≤ i of min(1, (m − j + 1) pⱼ)`.
/// Tests that are undefined are not part of the family.
pub(crate) fn holm(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut family = Vec::new();
    for (index, &p) in p_values.iter().enumerate() {
        if let Some(p) = p {
            family.push((index, p));
        }
    }
    family.sort_by(|(_, a), (_, b)| a.total_cmp(b));

    let mut corrected = vec![None; p_values.len()];
    let mut running_maximum = 0.0f64;
    for (smaller_ones, &(index, p)) in family.iter().enumerate() {
        let remaining = (family.len() - smaller_ones) as f64;
        running_maximum = running_maximum.max((p * remaining).min(1.0));
        corrected[index] = Some(running_maximum);
    }
    corrected
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// From so few values that many are tied or zero.
    fn values(length: std::ops::Range<usize>) -> impl Strategy<Value = Vec<f64>> {
        prop::collection::vec((-4..5).prop_map(f64::from), length)
    }

    fn subsets(ranks: &[f64]) -> Vec<Vec<f64>> {
        let mut subsets = vec![Vec::new()];
        for &rank in ranks {
            for mut subset in subsets.clone() {
                subset.push(rank);
                subsets.push(subset);
            }
        }
        subsets
    }

    fn sum(ranks: &[f64]) -> f64 {
        ranks.iter().sum()
    }

    #[test]
    fn the_thesis_s_t_of_12_among_11_people_is_marginal() {
        let test = signed_rank(&[-1.0, -2.0, -9.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 10.0, 11.0]).unwrap();
        assert_eq!(test.n, 11);
        assert_eq!(test.statistic, 12.0);
        assert_eq!(test.p, 138.0 / 2048.0);
    }

    #[test]
    fn rounding_error_breaks_no_tie_and_makes_no_difference() {
        assert_eq!(signed_rank(&[0.1 + 0.2, -0.3, 0.1 + 0.2 - 0.3]).unwrap().statistic, 1.5);
        assert_eq!(signed_rank(&[0.0]), Err("every difference is zero"));
    }

    #[test]
    fn holm_s_correction_never_falls_and_passes_over_undefined_tests() {
        let corrected = holm(&[Some(0.25), None, Some(0.0625), Some(0.1875)]);
        assert_eq!(corrected, [Some(0.375), None, Some(0.1875), Some(0.375)]);
    }

    proptest! {
        #[test]
        fn signed_rank_agrees_with_trying_every_sign(differences in values(1..11)) {
            let sizes: Vec<f64> = differences.iter().map(|value| value.abs()).filter(|&size| size > 0.0).collect();
            prop_assume!(!sizes.is_empty());
            let test = signed_rank(&differences).unwrap();

            let signings = subsets(&midranks(&sizes));
            let as_low = signings.iter().filter(|positives| sum(positives) <= test.statistic).count();
            prop_assert_eq!(test.p, (2.0 * as_low as f64 / signings.len() as f64).min(1.0));
        }

        #[test]
        fn mann_whitney_agrees_with_trying_every_grouping(first in values(1..6), second in values(1..6)) {
            let ranks = midranks(&[first.clone(), second.clone()].concat());
            let observed = sum(&ranks[..first.len()]);
            let mut groupings = subsets(&ranks);
            groupings.retain(|group| group.len() == first.len());

            let as_low = groupings.iter().filter(|group| sum(group) <= observed).count();
            let as_high = groupings.iter().filter(|group| sum(group) >= observed).count();
            let expected = (2.0 * as_low.min(as_high) as f64 / groupings.len() as f64).min(1.0);
            prop_assert!((mann_whitney(&first, &second).unwrap().p - expected).abs() < 1e-12);
        }
    }
}
