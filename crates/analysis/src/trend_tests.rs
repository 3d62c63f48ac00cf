//! Friedman's (1937) test that levels differ, and Page's (1963) that they rise in a stated order.
//!
//! Both take one row per person with a value at every level, and rank within the row. Page's tables assume no ties;
//! here the distribution is that of the ranks as they are.

use crate::estimate::{Defined, normal_cdf, squares};
use crate::rank_tests::doubled;
use crate::ranks::{midranks, snapped};
use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF};

pub const MAX_EXACT_LEVELS: usize = 8;
pub const MAX_EXACT_PEOPLE: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Friedman {
    /// Chi-squared, corrected for ties.
    pub statistic: f64,
    pub df: usize,
    pub p: f64,
    /// How far people agree on the order of the levels, from 0 to 1.
    pub kendall_w: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Page {
    /// L.
    pub statistic: f64,
    /// One-sided.
    pub p: f64,
    pub exact: bool,
}

struct Ranked {
    rows: Vec<Vec<f64>>,
    /// The sum of ranks at each level.
    sums: Vec<f64>,
    /// Summed over people.
    squares: f64,
}

fn rank(rows: &[Vec<f64>]) -> Defined<Ranked> {
    let [first, _, ..] = rows else { return Err("fewer than two people have a value at every level") };
    if first.len() < 3 {
        return Err("there are fewer than three levels");
    }
    let rows: Vec<_> = rows.iter().map(|row| midranks(&row.iter().copied().map(snapped).collect::<Vec<_>>())).collect();
    let sums = (0..first.len()).map(|level| rows.iter().map(|row| row[level]).sum()).collect();
    let squares = rows.iter().map(|row| squares(row)).sum();
    if squares > 0.0 { Ok(Ranked { rows, sums, squares }) } else { Err("nobody's value differs between levels") }
}

pub fn friedman(rows: &[Vec<f64>]) -> Defined<Friedman> {
    let ranked = rank(rows)?;
    let df = ranked.sums.len() - 1;
    let statistic = df as f64 * squares(&ranked.sums) / ranked.squares;
    let p = ChiSquared::new(df as f64).expect("at least two degrees of freedom").sf(statistic);
    Ok(Friedman { statistic, df, p, kendall_w: statistic / (rows.len() * df) as f64 })
}

pub fn page(rows: &[Vec<f64>]) -> Defined<Page> {
    let ranked = rank(rows)?;
    let statistic: f64 = ranked.sums.iter().zip(1..).map(|(sum, level)| sum * f64::from(level)).sum();
    let exact = ranked.sums.len() <= MAX_EXACT_LEVELS && rows.len() <= MAX_EXACT_PEOPLE;
    let p = if exact {
        let chances = ranked.rows.iter().fold(vec![1.0], |sum, row| convolve(&sum, &shuffles(&doubled(row))));
        let least: usize = ranked.rows.iter().map(|row| weighted_sum(doubled(row).iter().rev())).sum();
        chances[(2.0 * statistic) as usize - least..].iter().sum::<f64>().min(1.0)
    } else {
        let k = ranked.sums.len() as f64;
        let expected = rows.len() as f64 * k * (k + 1.0).powi(2) / 4.0;
        normal_cdf((expected - statistic) / (ranked.squares * k * (k + 1.0) / 12.0).sqrt())
    };
    Ok(Page { statistic, p, exact })
}

fn weighted_sum<'a>(ranks: impl Iterator<Item = &'a usize>) -> usize {
    ranks.zip(1..).map(|(rank, level)| rank * level).sum()
}

/// The chance of each weighted sum, from the least up, over all orders of one person's ascending `ranks`.
fn shuffles(ranks: &[usize]) -> Vec<f64> {
    fn visit(ranks: &mut [usize], sum: usize, ways: &mut [f64]) {
        let Some(last) = ranks.len().checked_sub(1) else { return ways[sum] += 1.0 };
        for chosen in 0..=last {
            ranks.swap(chosen, last);
            let share = ranks[last] * (last + 1);
            visit(&mut ranks[..last], sum + share, ways);
            ranks.swap(chosen, last);
        }
    }
    let mut ways = vec![0.0; weighted_sum(ranks.iter()) + 1];
    visit(&mut ranks.to_vec(), 0, &mut ways);
    let orders: f64 = ways.iter().sum();
    ways[weighted_sum(ranks.iter().rev())..].iter().map(|ways| ways / orders).collect()
}

fn convolve(long: &[f64], short: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; long.len() + short.len() - 1];
    for (shift, chance) in short.iter().enumerate() {
        sum[shift..].iter_mut().zip(long).for_each(|(sum, other)| *sum += chance * other);
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_people_who_all_rise_are_one_outcome_in_216() {
        let rows = vec![vec![1.0, 2.0, 3.0]; 3];
        assert!((page(&rows).unwrap().p - 1.0 / 216.0).abs() < 1e-15);
        let test = friedman(&rows).unwrap();
        assert_eq!((test.statistic, test.kendall_w), (6.0, 1.0));
        assert!((test.p - (-3.0f64).exp()).abs() < 1e-12);
    }

    #[test]
    fn ties_make_the_extreme_order_likelier_and_flat_rows_add_nothing() {
        assert!((page(&[vec![1.0, 1.0, 2.0], vec![5.0; 3]]).unwrap().p - 1.0 / 3.0).abs() < 1e-15);
        assert_eq!(page(&[vec![1.0; 3], vec![5.0; 3]]), Err("nobody's value differs between levels"));
    }
}
