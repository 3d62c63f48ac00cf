//! The tables of forms and of their pictures.

use super::cell::{TableCell, one_place, optional, text, two_places, with_interval};
use super::table::{SummaryTable, TableBuilder};
use crate::page::percent;
use pareido_analysis::summary::{PERCENTILES, PictureSummary, Reliability, Retest, Summary};

const PERCENTILE_NAMES: [&str; PERCENTILES.len()] = ["5th", "10th", "25th", "50th", "75th", "90th", "95th"];

pub fn norms<'a>(summary: &'a Summary) -> SummaryTable<'a> {
    let mut rows = Vec::new();
    for form in &summary.forms {
        for norm in form.norms.iter().filter(|norm| norm.n > 0) {
            rows.push((form.form, norm));
        }
    }
    let mut table = TableBuilder::new("Percentiles", rows)
        .column("Measure", |(_, norm)| text(norm.measure.label()))
        .column("Form", |(form, _)| text(form))
        .column("Group", |(_, norm)| text(norm.group))
        .column("People", |(_, norm)| text(norm.n));
    for (percentile, name) in PERCENTILES.into_iter().zip(PERCENTILE_NAMES) {
        table = table.column(name, move |(_, norm)| optional(norm.percentiles.get(&percentile).copied(), two_places));
    }
    table
        .key("Local norms, from each person's first complete visit. They describe this sample and are no cut-off.")
        .build()
}

pub fn split_half<'a>(summary: &'a Summary) -> SummaryTable<'a> {
    let mut rows = Vec::new();
    for form in &summary.forms {
        for reliability in &form.split_half {
            rows.push((form.form, reliability));
        }
    }
    TableBuilder::new("Split-half reliability", rows)
        .column("Measure", |(_, reliability)| text(reliability.measure.label()))
        .column("Form", |(form, _)| text(form))
        .column("People", |(_, reliability)| text(reliability.result?.n))
        .column("r", |(_, reliability)| Ok(two_places(reliability.result?.r)))
        .column("Spearman-Brown", |(_, reliability)| spearman_brown(reliability))
        .build()
}

fn spearman_brown(of_form: &Reliability) -> TableCell {
    of_form.result?.reliability.map(two_places).ok_or("the halves do not correlate positively")
}

pub fn agreement<'a>(summary: &'a Summary) -> SummaryTable<'a> {
    TableBuilder::new("Agreement between visits and forms", &summary.agreement)
        .column("Measure", |row| text(row.measure.label()))
        .column("Between", occasions)
        .column("People", |row| text(row.result?.n))
        .column("r", |row| Ok(two_places(row.result?.r)))
        .column("ICC", |row| Ok(two_places(row.result?.icc)))
        .column("Mean change [95% limits]", |row| Ok(with_interval(row.result?.mean_change, Some(row.result?.limits))))
        .build()
}

fn occasions(Retest { a, b, .. }: &Retest) -> TableCell {
    let occasions = if a == b { format!("two visits {a}") } else { format!("{a} and {b}") };
    // A table may give its form no name.
    text(occasions.trim())
}

pub fn items<'a>(summary: &'a Summary) -> SummaryTable<'a> {
    // Pictures that nobody answered come last.
    let seen = |picture: &PictureSummary| picture.seen.unwrap_or(f64::NEG_INFINITY);
    let mut rows: Vec<&PictureSummary> = summary.items.iter().collect();
    rows.sort_by(|a, b| seen(b).total_cmp(&seen(a)));
    TableBuilder::new("Each picture, from the most often seen", rows)
        .column("Item", |row| text(row.item))
        .column("Form", |row| text(row.form))
        .column("Truth", |row| optional(row.truth, |truth| truth.name().into()))
        .column("People", |row| text(row.n))
        .column("Said yes", |row| row.seen.map(percent).ok_or("nobody answered"))
        .column("Found it", |row| optional(row.found, percent))
        .column("Rating", |row| optional(row.rating, one_place))
        .column("Intensity", |row| optional(row.intensity, one_place))
        .build()
}
