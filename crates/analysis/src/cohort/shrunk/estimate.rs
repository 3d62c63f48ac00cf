//! Estimates each item's [`Term`]: what counting errors implies, plus as much of the rest as the data support.
//!
//! Each person has three uncorrelated traits of unit variance: their errors in all; their illusions against their
//! misses; and the part of their group that those two leave unexplained. If only the counts mattered, an item's errors
//! would follow the count for its kind of picture in proportion to the item's variance (the Rasch model, to first
//! order). Each item's departure from that, along each trait, is measured and shrunk.

use super::evidence::Term;
use super::shrinkage::shrink;
use crate::cohort::data::Sample;
use pareido_core::manifest::Truth;

/// For each trait, the prior probability that no item departs from the count. Items nearly always differ in how well
/// they measure errors in all, whereas an item that favours one group needs strong evidence.
const DOUBT: [f64; 3] = [0.1, 0.5, 0.9];
/// However well the traits explain an item, this share of its variance stays its own.
const MIN_OWN_VARIANCE: f64 = 0.1;
const TINY: f64 = 1e-9;

/// An item's errors over the sample.
#[derive(Clone, Copy)]
struct Column {
    item: usize,
    /// 0 for noise and 1 for signal.
    kind: usize,
    answers: f64,
    mean: f64,
    variance: f64,
    /// Its part of the variance of all the items of its kind.
    share: f64,
}

/// All that a sample says about its items. It is the slow part, and serves for every degree of trust.
pub struct Measured {
    columns: Vec<Column>,
    /// Each item's loading on each trait, if only the counts mattered.
    count_loadings: Vec<[f64; 3]>,
    /// For each trait and item, the shrunk departure from that loading.
    departures: [Vec<f64>; 3],
    /// Each trait's correlation with the group.
    link: [f64; 3],
    positive_share: f64,
    group_sd: f64,
    people: usize,
}

/// `errors` is indexed by the cohort's people and items.
pub fn measure(sample: &Sample, errors: &[Vec<f32>]) -> Measured {
    let rows: Vec<&[f32]> = sample.people.iter().map(|&person| &errors[person][..]).collect();
    let columns = columns(sample, &rows);
    let counts = counts(&rows, &columns);
    let group = centred(sample.labels().into_iter().map(f64::from).collect());
    let (positive_share, group_sd) = (-group.iter().copied().fold(0.0, f64::min), covariance(&group, &group).sqrt());
    let total = counts[0].iter().zip(&counts[1]).map(|(noise, signal)| noise + signal).collect();
    let traits = orthonormal([total, counts[0].clone(), group.clone()]);

    let count_loadings: Vec<[f64; 3]> = {
        let of_count = counts.each_ref().map(|count| traits.each_ref().map(|values| covariance(count, values)));
        columns.iter().map(|column| of_count[column.kind].map(|loading| loading * column.share)).collect()
    };
    let departures = departures(&rows, &columns, &counts, &traits);
    let departures = [0, 1, 2].map(|axis| believed(&columns, &departures[axis], DOUBT[axis]));
    let link = traits.each_ref().map(|values| covariance(&group, values) / group_sd);
    Measured { columns, count_loadings, departures, link, positive_share, group_sd, people: rows.len() }
}

/// One term for each of the sample's items. With no `trust`, the terms are those of the count.
pub fn terms(measured: &Measured, trust: f64) -> Vec<Term> {
    let Measured { positive_share, group_sd, .. } = *measured;
    let mut loadings = measured.count_loadings.clone();
    for (axis, departures) in measured.departures.iter().enumerate() {
        for (loading, departure) in loadings.iter_mut().zip(departures) {
            loading[axis] += trust * departure;
        }
    }

    // Illusions and misses weigh the same unless the groups clearly differ in their balance.
    let mut link = measured.link;
    let error = ((1.0 - link[0].powi(2)).max(TINY) / measured.people as f64).sqrt();
    link[1] = trust * error * shrink(&[link[1] / error], DOUBT[1])[0];

    // The square root of the first two traits' covariance within a group, I - link linkᵀ.
    let explained = (link[0].powi(2) + link[1].powi(2)).clamp(TINY, 1.0);
    let squeeze = (1.0 - (1.0 - explained).sqrt()) / explained;
    let term = |(column, loading): (&Column, [f64; 3])| {
        let along = loading[0] * link[0] + loading[1] * link[1];
        let between = along + loading[2] * link[2];
        let within = [0, 1].map(|axis| loading[axis] - squeeze * along * link[axis]);
        let own = column.variance - between.powi(2) - within[0].powi(2) - within[1].powi(2);
        let difference = between / group_sd;
        Term {
            midpoint: column.mean + difference * (0.5 - positive_share),
            difference,
            loadings: within,
            variance: own.max(MIN_OWN_VARIANCE * column.variance),
        }
    };
    measured.columns.iter().zip(loadings).map(term).collect()
}

/// The answers in a row that are not missing, with their columns and places.
fn answered<'a>(row: &'a [f32], columns: &'a [Column]) -> impl Iterator<Item = (usize, &'a Column, f64)> {
    let cells = columns.iter().enumerate().map(|(place, column)| (place, column, f64::from(row[column.item])));
    cells.filter(|cell| !cell.2.is_nan())
}

fn columns(sample: &Sample, rows: &[&[f32]]) -> Vec<Column> {
    let blank = |&item: &usize| {
        let kind = usize::from(sample.cohort.truths[item] == Truth::Signal);
        Column { item, kind, answers: 0.0, mean: 0.0, variance: 0.0, share: 0.0 }
    };
    let mut columns: Vec<Column> = sample.items.iter().map(blank).collect();
    let mut sums = vec![[0.0; 3]; columns.len()];
    for (place, _, error) in rows.iter().flat_map(|row| answered(row, &columns)) {
        let [answers, sum, squares] = sums[place];
        sums[place] = [answers + 1.0, sum + error, squares + error * error];
    }
    let scatter = |&[answers, sum, squares]: &[f64; 3]| (squares - sum * sum / answers.max(1.0)).max(0.0);
    let usual = sums.iter().map(scatter).sum::<f64>() / sums.iter().map(|sums| sums[0]).sum::<f64>().max(1.0);
    let mut totals = [0.0; 2];
    for (column, sums) in columns.iter_mut().zip(&sums) {
        // One imaginary answer of the usual variance keeps an item that nobody failed from looking noiseless.
        let variance = (scatter(sums) + usual.max(TINY)) / (sums[0] + 1.0);
        *column = Column { answers: sums[0], mean: sums[1] / sums[0].max(1.0), variance, ..*column };
        totals[column.kind] += variance;
    }
    columns.iter_mut().for_each(|column| column.share = column.variance / totals[column.kind]);
    columns
}

/// Each person's errors beyond the average, on noise and on signal items, scaled up for missing answers.
fn counts(rows: &[&[f32]], columns: &[Column]) -> [Vec<f64>; 2] {
    let mut counts = [Vec::new(), Vec::new()];
    for row in rows {
        let (mut excess, mut covered) = ([0.0; 2], [0.0; 2]);
        for (_, column, error) in answered(row, columns) {
            excess[column.kind] += error - column.mean;
            covered[column.kind] += column.share;
        }
        (0..2).for_each(|kind| counts[kind].push(excess[kind] / f64::max(covered[kind], TINY)));
    }
    counts.map(centred)
}

/// For each trait and item: the slope on the trait of what the counts leave unexplained, and its standard error.
fn departures(
    rows: &[&[f32]],
    columns: &[Column],
    counts: &[Vec<f64>; 2],
    traits: &[Vec<f64>; 3],
) -> [Vec<(f64, f64)>; 3] {
    let mut sums = vec![[[0.0; 3]; 3]; columns.len()];
    for (person, row) in rows.iter().enumerate() {
        let count = [counts[0][person], counts[1][person]];
        let residual = |column: &Column, error: f64| error - column.mean - column.share * count[column.kind];
        // Those who err more are also noisier, which would otherwise pass for item-specific structure.
        let (scatter, answers) = answered(row, columns).fold((0.0, 0.0), |(scatter, answers), (_, column, error)| {
            (scatter + residual(column, error).powi(2) / column.variance, answers + 1.0)
        });
        let values = traits.each_ref().map(|values| values[person]);
        let (squares, noisy) = (values.map(|u| u * u), values.map(|u| u * u * scatter / f64::max(answers, 1.0)));
        for (place, column, error) in answered(row, columns) {
            let ([products, all_squares, all_noisy], residual) = (&mut sums[place], residual(column, error));
            for axis in 0..3 {
                products[axis] += residual * values[axis];
                all_squares[axis] += squares[axis];
                all_noisy[axis] += noisy[axis];
            }
        }
    }
    [0, 1, 2].map(|axis| {
        let slope = |(column, [products, squares, noisy]): (&Column, &[[f64; 3]; 3])| {
            let known = column.answers > 1.0 && noisy[axis] > TINY;
            if known {
                (products[axis] / squares[axis], (column.variance * noisy[axis]).sqrt() / squares[axis])
            } else {
                (0.0, f64::INFINITY)
            }
        };
        columns.iter().zip(&sums).map(slope).collect()
    })
}

/// The part of each departure that is believed: first a trend with difficulty for each kind of picture, since hard
/// items often measure guessing, and then what is left item by item.
fn believed(columns: &[Column], departures: &[(f64, f64)], doubt: f64) -> Vec<f64> {
    let scores: Vec<f64> = departures.iter().map(|(slope, error)| slope / error).collect();
    let mut trend = vec![0.0; columns.len()];
    for kind in 0..2 {
        let share = |column: &Column| if column.kind == kind { column.share } else { 0.0 };
        let usual: f64 = columns.iter().map(|column| share(column) * column.mean).sum();
        let shape =
            columns.iter().zip(departures).map(|(column, (_, error))| share(column) * (column.mean - usual) / error);
        let shape: Vec<f64> = shape.collect();
        let length = dot(&shape, &shape).sqrt().max(TINY);
        let size = shrink(&[dot(&shape, &scores) / length], doubt)[0] / length;
        trend.iter_mut().zip(shape).for_each(|(trend, shape)| *trend += size * shape);
    }
    let rest = shrink(&scores.iter().zip(&trend).map(|(score, trend)| score - trend).collect::<Vec<_>>(), doubt);
    let scaled = |((trend, rest), (_, error)): ((f64, f64), &(f64, f64))| {
        if error.is_finite() { (trend + rest) * error } else { 0.0 }
    };
    trend.into_iter().zip(rest).zip(departures).map(scaled).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Of centred values.
fn covariance(a: &[f64], b: &[f64]) -> f64 {
    dot(a, b) / a.len() as f64
}

fn centred(mut values: Vec<f64>) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    values
}

/// Gram-Schmidt, to unit variance. A vector with nothing new in it becomes zero.
fn orthonormal(mut vectors: [Vec<f64>; 3]) -> [Vec<f64>; 3] {
    for next in 0..3 {
        let (done, rest) = vectors.split_at_mut(next);
        for earlier in done {
            let overlap = covariance(earlier, &rest[0]);
            rest[0].iter_mut().zip(earlier).for_each(|(value, earlier)| *value -= overlap * *earlier);
        }
        let variance = covariance(&rest[0], &rest[0]);
        let scale = if variance > TINY { variance.sqrt().recip() } else { 0.0 };
        rest[0].iter_mut().for_each(|value| *value *= scale);
    }
    vectors
}
