//! Friedman's (1937) test that levels differ, and Page's (1963) that they rise in a stated order.
//!
//! Both take one row per participant with a value at every level, and rank within the row. Page's tables assume no
//! ties; here the distribution is that of the ranks as they are.
//!
//! In the formulas, `n` participants have `k` levels, `rᵢⱼ` is participant `i`'s rank at level `j`, `Rⱼ = Σᵢ rᵢⱼ`, and
//! `S = Σᵢ Σⱼ (rᵢⱼ − (k + 1) / 2)²`. Ties lower `S`, which is how both tests allow for them.

use crate::estimate::{Defined, normal_cdf, sum_of_squares};
use crate::ranks::{doubled, doubled_ascending, midranks, round_for_ties};
use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF};

/// Beyond either, Page's test uses the normal approximation.
pub const MAX_EXACT_LEVELS: usize = 8;
pub const MAX_EXACT_PEOPLE: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FriedmanTest {
    /// `χ² = (k − 1) Σⱼ (Rⱼ − R̄)² / S`.
    pub statistic: f64,
    /// The degrees of freedom, `k − 1`.
    pub df: usize,
    pub p: f64,
    /// `χ² / (n (k − 1))`: how far participants agree on the order of the levels, from 0 to 1.
    pub kendall_w: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PageTest {
    /// `L = Σⱼ j Rⱼ`.
    pub statistic: f64,
    /// One-sided.
    pub p: f64,
    pub exact: bool,
}

pub fn friedman(rows: &[Vec<f64>]) -> Defined<FriedmanTest> {
    let ranks = WithinRanks::of(rows)?;
    let df = ranks.level_sums.len() - 1;
    let statistic = df as f64 * sum_of_squares(&ranks.level_sums) / ranks.sum_of_squares;
    let p = ChiSquared::new(df as f64).expect("at least two degrees of freedom").sf(statistic);
    let kendall_w = statistic / (rows.len() * df) as f64;
    Ok(FriedmanTest { statistic, df, p, kendall_w })
}

pub fn page(rows: &[Vec<f64>]) -> Defined<PageTest> {
    let ranks = WithinRanks::of(rows)?;
    let statistic: f64 = ranks.level_sums.iter().zip(1..).map(|(sum, level)| sum * f64::from(level)).sum();
    let exact = ranks.level_sums.len() <= MAX_EXACT_LEVELS && rows.len() <= MAX_EXACT_PEOPLE;
    let p = if exact { exact_page_tail(statistic, &ranks) } else { normal_page_tail(statistic, &ranks) };
    Ok(PageTest { statistic, p, exact })
}

/// Each participant's values, ranked among themselves.
struct WithinRanks {
    /// `rᵢⱼ`.
    rows: Vec<Vec<f64>>,
    /// `Rⱼ`.
    level_sums: Vec<f64>,
    /// `S`.
    sum_of_squares: f64,
}

impl WithinRanks {
    fn of(values: &[Vec<f64>]) -> Defined<WithinRanks> {
        if values.len() < 2 {
            return Err("fewer than two people have a value at every level");
        }
        let levels = values[0].len();
        if levels < 3 {
            return Err("there are fewer than three levels");
        }

        let mut rows = Vec::with_capacity(values.len());
        for row in values {
            let rounded: Vec<f64> = row.iter().copied().map(round_for_ties).collect();
            rows.push(midranks(&rounded));
        }
        let level_sums = (0..levels).map(|level| rows.iter().map(|row| row[level]).sum()).collect();
        let sum_of_squares = rows.iter().map(|row| sum_of_squares(row)).sum();
        if sum_of_squares == 0.0 {
            return Err("nobody's value differs between levels");
        }
        Ok(WithinRanks { rows, level_sums, sum_of_squares })
    }
}

/// `Φ((E(L) − L) / √var(L))`, with `E(L) = n k (k + 1)² / 4` and `var(L) = S k (k + 1) / 12`.
fn normal_page_tail(statistic: f64, ranks: &WithinRanks) -> f64 {
    let n = ranks.rows.len() as f64;
    let k = ranks.level_sums.len() as f64;
    let expected = n * k * (k + 1.0).powi(2) / 4.0;
    let variance = ranks.sum_of_squares * k * (k + 1.0) / 12.0;
    normal_cdf((expected - statistic) / variance.sqrt())
}

/// `P(L ≥ statistic)`, when every order of each participant's ranks is equally likely. `L` is a sum of independent
/// terms `Σⱼ j rᵢⱼ`, one per participant, so its distribution is the convolution of theirs.
fn exact_page_tail(statistic: f64, ranks: &WithinRanks) -> f64 {
    let mut of_all = WholeDistribution { least: 0, chances: vec![1.0] };
    for row in &ranks.rows {
        let of_one = WholeDistribution::of_weighted_sum(doubled_ascending(row));
        of_all = of_all.convolve(&of_one);
    }
    of_all.chance_of_at_least(doubled(statistic))
}

/// The distribution of a whole number.
struct WholeDistribution {
    least: usize,
    /// Of `least`, `least + 1` and so on.
    chances: Vec<f64>,
}

impl WholeDistribution {
    /// Of `Σⱼ j rⱼ`, over all orders of the `ranks`, which are given in ascending order.
    fn of_weighted_sum(mut ranks: Vec<usize>) -> WholeDistribution {
        let least = weighted_sum(ranks.iter().rev());
        let most = weighted_sum(ranks.iter());
        let mut ways = vec![0.0; most + 1];
        count_orders(&mut ranks, 0, &mut ways);
        let orders: f64 = ways.iter().sum();
        WholeDistribution { least, chances: ways[least..].iter().map(|ways| ways / orders).collect() }
    }

    /// The distribution of the sum of two independent numbers. It is quickest where `other` is the shorter.
    fn convolve(&self, other: &WholeDistribution) -> WholeDistribution {
        let mut chances = vec![0.0; self.chances.len() + other.chances.len() - 1];
        for (shift, other_chance) in other.chances.iter().enumerate() {
            for (chance, own_chance) in chances[shift..].iter_mut().zip(&self.chances) {
                *chance += other_chance * own_chance;
            }
        }
        WholeDistribution { least: self.least + other.least, chances }
    }

    fn chance_of_at_least(&self, value: usize) -> f64 {
        self.chances[value - self.least..].iter().sum::<f64>().min(1.0)
    }
}

/// `Σⱼ j rⱼ`, with `j` from 1.
fn weighted_sum<'a>(ranks: impl Iterator<Item = &'a usize>) -> usize {
    ranks.zip(1..).map(|(rank, level)| rank * level).sum()
}

/// For each order of the `unplaced` ranks, adds 1 to `ways` at its weighted sum. The ranks already placed at higher
/// levels add `placed_sum`. Each rank is tried at the highest free level in turn, and the rest are ordered below it.
fn count_orders(unplaced: &mut [usize], placed_sum: usize, ways: &mut [f64]) {
    let level = unplaced.len();
    if level == 0 {
        ways[placed_sum] += 1.0;
        return;
    }
    let last = level - 1;
    for chosen in 0..level {
        unplaced.swap(chosen, last);
        let term = level * unplaced[last];
        count_orders(&mut unplaced[..last], placed_sum + term, ways);
        unplaced.swap(chosen, last);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_people_who_all_rise_are_one_outcome_in_216() {
        let rows = vec![vec![1.0, 2.0, 3.0]; 3];
        assert!((page(&rows).unwrap().p - 1.0 / 216.0).abs() < 1e-15);

        let test = friedman(&rows).unwrap();
        assert_eq!(test.statistic, 6.0);
        assert_eq!(test.kendall_w, 1.0);
        assert!((test.p - (-3.0f64).exp()).abs() < 1e-12);
    }

    #[test]
    fn ties_make_the_extreme_order_likelier_and_flat_rows_add_nothing() {
        let tied = vec![1.0, 1.0, 2.0];
        let flat = vec![5.0; 3];
        assert!((page(&[tied, flat.clone()]).unwrap().p - 1.0 / 3.0).abs() < 1e-15);
        assert_eq!(page(&[vec![1.0; 3], flat]), Err("nobody's value differs between levels"));
    }
}
