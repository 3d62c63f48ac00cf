//! The tables that compare levels and groups.

use super::cell::{BLANK, TableCell, count, optional, p_value, test_result, text, two_places, with_interval};
use super::table::{SummaryTable, TableBuilder};
use pareido_analysis::summary::{Measure, Summary, Trend};

pub fn comparisons<'a>(summary: &'a Summary) -> SummaryTable<'a> {
    let rows = summary.comparisons.iter().filter(|comparison| summary.has(comparison.measure));
    TableBuilder::new("Signed-rank tests", rows)
        .column("Measure", |row| text(row.measure.label()))
        .column("Within", |row| optional(row.within, String::from))
        .column("Levels", |row| text(format!("{} to {}", row.a, row.b)))
        .column("N", |row| text(row.n))
        .column("T", |row| test_result(row.statistic, row.undefined, count))
        .column("p", |row| test_result(row.p, row.undefined, p_value))
        .column("Holm's p", |row| test_result(row.p_holm, row.undefined, p_value))
        .column("Effect", |row| test_result(row.effect_size, row.undefined, two_places))
        .column("Mean change", |row| test_result(row.mean_difference, row.undefined, two_places))
        .key("N counts the people whose two values differ. The effect is the rank-biserial correlation.")
        .build()
}

/// With only two levels, the signed-rank test says all there is.
pub fn trends<'a>(summary: &'a Summary) -> SummaryTable<'a> {
    const KEY: &str =
        "Each r correlates the levels' means, so it rests on very few points; Page's test is the evidence of a rise.";
    let rows = summary.trends.iter().filter(|trend| summary.has(trend.measure) && trend.levels.len() > 2);
    TableBuilder::new("Across all levels", rows)
        .column("Measure", |row| text(row.measure.label()))
        .column("Within", |row| optional(row.within, String::from))
        .column("Rising", |row| optional(row.rising, |rising| format!("{rising} of {}", row.n)))
        .column("Friedman χ²", |row| Ok(two_places(row.friedman?.statistic)))
        .column("p", |row| Ok(p_value(row.friedman?.p)))
        .column("Page's L", |row| Ok(count(row.page?.statistic)))
        .column("p", |row| Ok(p_value(row.page?.p)))
        .column("r, level", |row| Ok(two_places(row.correlation_with_level?.r)))
        .column("r, hits", correlation_with_hits)
        .key(KEY)
        .build()
}

/// Blank for the hits themselves.
fn correlation_with_hits(trend: &Trend) -> TableCell {
    if trend.measure == Measure::Hits { BLANK } else { Ok(two_places(trend.correlation_with_hits?.r)) }
}

/// Empty unless there are groups to compare.
pub fn groups<'a>(summary: &'a Summary) -> SummaryTable<'a> {
    const NO_VALUES: &str = "nobody in the group has a value";
    let rows = if summary.group_comparisons.is_empty() { &[] } else { summary.groups.as_slice() };
    TableBuilder::new("Each group", rows)
        .column("Measure", |row| text(row.measure.label()))
        .column("Group", |row| text(row.group))
        .column("People", |row| text(row.n))
        .column("Mean", |row| row.mean.map(|mean| with_interval(mean, row.interval)).ok_or(NO_VALUES))
        .column("Median", |row| row.median.map(two_places).ok_or(NO_VALUES))
        .build()
}

pub fn group_comparisons<'a>(summary: &'a Summary) -> SummaryTable<'a> {
    TableBuilder::new("Mann-Whitney tests", &summary.group_comparisons)
        .column("Measure", |row| text(row.measure.label()))
        .column("First", |row| text(row.a))
        .column("Second", |row| text(row.b))
        .column("U", |row| test_result(row.statistic, row.undefined, count))
        .column("p", |row| test_result(row.p, row.undefined, p_value))
        .column("Holm's p", |row| test_result(row.p_holm, row.undefined, p_value))
        .column("AUC", |row| test_result(row.auc, row.undefined, two_places))
        .key("The AUC is the chance that someone in the first group scores above someone in the second.")
        .build()
}
