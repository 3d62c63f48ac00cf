//! Wilcoxon's signed-rank test, Mann and Whitney's test, and Holm's correction. Both tests are two-sided.
//!
//! Endo (section 6.5) ranks in descending order and reads a table of critical values. Here ranks ascend, zeros are
//! dropped, ties take mid-ranks, and p comes from the exact distribution given those ties.

use crate::estimate::{Defined, normal_cdf, squares};
use crate::ranks::{midranks, snapped};

/// Beyond these the exact distributions take long and differ little from the normal one, which is then used.
pub const MAX_EXACT_PAIRS: usize = 500;
pub const MAX_EXACT_PEOPLE: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SignedRank {
    /// Differences that are not zero.
    pub n: usize,
    /// T, the smaller of the two sums of ranks.
    pub statistic: f64,
    pub p: f64,
    pub exact: bool,
    /// The rank-biserial correlation, from −1 (all differences negative) to 1.
    pub effect: f64,
}

pub(crate) fn signed_rank(differences: &[f64]) -> Defined<SignedRank> {
    let moved: Vec<f64> = differences.iter().copied().map(snapped).filter(|&difference| difference != 0.0).collect();
    if moved.is_empty() {
        return Err(if differences.is_empty() {
            "nobody has a value at both levels"
        } else {
            "every difference is zero"
        });
    }
    let ranks = midranks(&moved.iter().map(|difference| difference.abs()).collect::<Vec<_>>());
    let total: f64 = ranks.iter().sum();
    let above = ranks.iter().zip(&moved).fold(0.0, |sum, (rank, &moved)| if moved > 0.0 { sum + rank } else { sum });
    let (statistic, exact) = (above.min(total - above), moved.len() <= MAX_EXACT_PAIRS);
    let tail = if exact {
        chance_of_at_most(statistic, &ranks)
    } else {
        normal_cdf((statistic - total / 2.0) / (ranks.iter().map(|rank| rank * rank).sum::<f64>() / 4.0).sqrt())
    };
    Ok(SignedRank { n: moved.len(), statistic, p: (2.0 * tail).min(1.0), exact, effect: 2.0 * above / total - 1.0 })
}

/// Mid-ranks are whole numbers once doubled, and can then index a distribution.
pub(crate) fn doubled(ranks: &[f64]) -> Vec<usize> {
    let mut doubled: Vec<usize> = ranks.iter().map(|rank| (2.0 * rank) as usize).collect();
    doubled.sort_unstable();
    doubled
}

/// The chance that the ranks that win a coin toss add up to `sum` or less.
fn chance_of_at_most(sum: f64, ranks: &[f64]) -> f64 {
    let mut ways = vec![0.0; (2.0 * sum) as usize + 1];
    ways[0] = 1.0;
    let mut reach = 1;
    for rank in doubled(ranks) {
        reach = ways.len().min(reach + rank);
        // From the top down, in pieces that do not overlap their source, so that the additions run side by side.
        let mut end = reach;
        while end > rank {
            let start = (end - rank).max(rank);
            let (below, piece) = ways[..end].split_at_mut(start);
            piece.iter_mut().zip(&below[start - rank..]).for_each(|(with, without)| *with += without);
            end = start;
        }
    }
    ways.iter().sum::<f64>() * 0.5f64.powi(ranks.len() as i32)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MannWhitney {
    /// U of the first sample.
    pub statistic: f64,
    pub p: f64,
    pub exact: bool,
    /// The chance that someone of the first sample scores above someone of the second.
    pub auc: f64,
}

pub(crate) fn mann_whitney(first: &[f64], second: &[f64]) -> Defined<MannWhitney> {
    if first.is_empty() || second.is_empty() {
        return Err("nobody in one of the groups has a value");
    }
    let ranks = midranks(&first.iter().chain(second).copied().map(snapped).collect::<Vec<_>>());
    let (m, n, all) = (first.len() as f64, second.len() as f64, ranks.len() as f64);
    let (of_first, of_second) = ranks.split_at(first.len());
    let statistic = of_first.iter().sum::<f64>() - m * (m + 1.0) / 2.0;
    let exact = ranks.len() <= MAX_EXACT_PEOPLE;
    let tail = if exact {
        smaller_tail(if m < n { of_first } else { of_second }, &ranks)
    } else {
        let spread = (m * n * squares(&ranks) / (all * (all - 1.0))).sqrt();
        normal_cdf((0.5 - (statistic - m * n / 2.0).abs()) / spread)
    };
    Ok(MannWhitney { statistic, p: (2.0 * tail).min(1.0), exact, auc: statistic / (m * n) })
}

/// The chance of so low or so high a sum, whichever is less, when as many of `ranks` as `chosen` are drawn at random.
fn smaller_tail(chosen: &[f64], ranks: &[f64]) -> f64 {
    let (observed, ranks) = (doubled(chosen).iter().sum::<usize>(), doubled(ranks));
    let largest: usize = ranks.iter().rev().take(chosen.len()).sum();
    // `ways[k][sum]` counts the draws of k ranks.
    let mut ways = vec![vec![0.0; largest + 1]; chosen.len() + 1];
    ways[0][0] = 1.0;
    for (seen, &rank) in ranks.iter().enumerate() {
        for drawn in (0..chosen.len().min(seen + 1)).rev() {
            let (fewer, more) = ways.split_at_mut(drawn + 1);
            let reach = largest.min(drawn * rank);
            more[0][rank..].iter_mut().zip(&fewer[drawn][..=reach]).for_each(|(with, without)| *with += without);
        }
    }
    let ways = &ways[chosen.len()];
    ways[..=observed].iter().sum::<f64>().min(ways[observed..].iter().sum()) / ways.iter().sum::<f64>()
}

/// Holm's step-down correction. Tests that are undefined are not part of the family.
pub(crate) fn holm(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut order: Vec<(usize, f64)> = p_values.iter().enumerate().filter_map(|(at, p)| Some((at, (*p)?))).collect();
    order.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (mut corrected, mut floor) = (vec![None; p_values.len()], 0.0f64);
    for (smaller, &(at, p)) in order.iter().enumerate() {
        floor = floor.max((p * (order.len() - smaller) as f64).min(1.0));
        corrected[at] = Some(floor);
    }
    corrected
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn values(length: std::ops::Range<usize>) -> impl Strategy<Value = Vec<f64>> {
        prop::collection::vec((-4..5).prop_map(f64::from), length)
    }

    fn subset_sums(ranks: &[f64]) -> impl Iterator<Item = (usize, f64)> {
        (0..1usize << ranks.len()).map(|set| {
            (set.count_ones() as usize, (0..ranks.len()).filter(|bit| set >> bit & 1 == 1).map(|bit| ranks[bit]).sum())
        })
    }

    #[test]
    fn the_thesis_s_t_of_12_among_11_people_is_marginal() {
        let test = signed_rank(&[-1.0, -2.0, -9.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 10.0, 11.0]).unwrap();
        assert_eq!((test.n, test.statistic, test.p), (11, 12.0, 138.0 / 2048.0));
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
            let as_low = subset_sums(&midranks(&sizes)).filter(|&(_, sum)| sum <= test.statistic).count();
            prop_assert_eq!(test.p, (2.0 * as_low as f64 / f64::from(1 << sizes.len())).min(1.0));
        }

        #[test]
        fn mann_whitney_agrees_with_trying_every_grouping(first in values(1..6), second in values(1..6)) {
            let ranks = midranks(&[first.clone(), second.clone()].concat());
            let observed: f64 = ranks[..first.len()].iter().sum();
            let sums: Vec<f64> = subset_sums(&ranks).filter(|&(size, _)| size == first.len()).map(|set| set.1).collect();
            let tail = sums.iter().filter(|&&sum| sum <= observed).count().min(sums.iter().filter(|&&sum| sum >= observed).count());
            let expected = (2.0 * tail as f64 / sums.len() as f64).min(1.0);
            prop_assert!((mann_whitney(&first, &second).unwrap().p - expected).abs() < 1e-12);
        }
    }
}
