//! Mid-ranks, and the area under an ROC curve.

/// Ranks from 1, ascending; tied values share the mean of their ranks.
pub fn midranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&index| ranks[index] = below as f64 + (tied.len() + 1) as f64 / 2.0);
        below += tied.len();
    }
    ranks
}

/// To nine decimal places, so that means which differ only by rounding error are tied.
pub fn snapped(value: f64) -> f64 {
    (value * 1e9).round() / 1e9
}

/// The chance that a positive scores above a negative, with ties counting half. The direction is never flipped.
/// `None` if either side is empty.
pub fn auc(positives: &[f64], negatives: &[f64]) -> Option<f64> {
    let (m, n) = (positives.len() as f64, negatives.len() as f64);
    let rank_sum: f64 = midranks(&[positives, negatives].concat())[..positives.len()].iter().sum();
    (m * n > 0.0).then(|| (rank_sum - m * (m + 1.0) / 2.0) / (m * n))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn the_auc_is_the_share_of_pairs_in_order(
            positives in prop::collection::vec(-3..4i32, 1..12),
            negatives in prop::collection::vec(-3..4i32, 1..12),
        ) {
            let pairs = positives.iter().flat_map(|p| negatives.iter().map(move |n| f64::from(p.cmp(n) as i8 + 1) / 2.0));
            let expected = pairs.sum::<f64>() / (positives.len() * negatives.len()) as f64;
            let [positives, negatives] = [positives, negatives].map(|side| Vec::from_iter(side.into_iter().map(f64::from)));
            prop_assert!((auc(&positives, &negatives).unwrap() - expected).abs() < 1e-12);
        }
    }
}
