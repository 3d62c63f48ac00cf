//! Mid-ranks, and the area under an ROC curve.

/// Ranks from 1, ascending; tied values share the mean of their ranks.
pub fn midranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));

    let mut ranks = vec![0.0; values.len()];
    let mut smaller_values = 0;
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let midrank = smaller_values as f64 + (tied.len() + 1) as f64 / 2.0;
        for &index in tied {
            ranks[index] = midrank;
        }
        smaller_values += tied.len();
    }
    ranks
}

/// Rounds to nine decimal places, so that means which differ only by rounding error are tied.
pub fn round_for_ties(value: f64) -> f64 {
    (value * 1e9).round() / 1e9
}

/// Twice a mid-rank, or a sum of them. It is a whole number, and so can index an exact distribution.
pub fn doubled(rank: f64) -> usize {
    (2.0 * rank) as usize
}

/// Each rank [`doubled`], in ascending order.
pub fn doubled_ascending(ranks: &[f64]) -> Vec<usize> {
    let mut whole: Vec<usize> = ranks.iter().copied().map(doubled).collect();
    whole.sort_unstable();
    whole
}

/// Mann and Whitney's `U = R − m (m + 1) / 2`, where `R` is the sum of one sample's `m` ranks among both samples.
/// It counts the pairs in which that sample's value is the higher, with ties counting half.
pub fn u_statistic(sample_ranks: &[f64]) -> f64 {
    let m = sample_ranks.len() as f64;
    sample_ranks.iter().sum::<f64>() - m * (m + 1.0) / 2.0
}

/// The chance that a positive scores above a negative, with ties counting half: `U / (m n)`. The direction is never
/// flipped. `None` if either side is empty.
pub fn auc(positives: &[f64], negatives: &[f64]) -> Option<f64> {
    if positives.is_empty() || negatives.is_empty() {
        return None;
    }
    let ranks = midranks(&[positives, negatives].concat());
    let pairs = positives.len() as f64 * negatives.len() as f64;
    Some(u_statistic(&ranks[..positives.len()]) / pairs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// From so few values that many are tied.
    fn scores() -> impl Strategy<Value = Vec<f64>> {
        prop::collection::vec((-3..4).prop_map(f64::from), 1..12)
    }

    proptest! {
        #[test]
        fn the_auc_is_the_share_of_pairs_in_order(positives in scores(), negatives in scores()) {
            let mut in_order = 0.0;
            for positive in &positives {
                for negative in &negatives {
                    if positive > negative {
                        in_order += 1.0;
                    } else if positive == negative {
                        in_order += 0.5;
                    }
                }
            }
            let expected = in_order / (positives.len() * negatives.len()) as f64;
            prop_assert!((auc(&positives, &negatives).unwrap() - expected).abs() < 1e-12);
        }
    }
}
