//! Figures in words, as the report and the summaries of results give them.

use crate::page::decimal;
use pareido_analysis::cohort::{Auc, Headcount};

/// Such as "60 people: AD 20, DLB 20, control 20".
pub fn headcount(people: &Headcount) -> String {
    let groups: Vec<String> = people.groups.iter().map(|(group, count)| format!("{group} {count}")).collect();
    format!("{} people: {}", people.total, groups.join(", "))
}

/// Such as "0.78 (0.68 to 0.85)".
pub fn auc_with_interval(Auc { auc, auc_interval: [low, high] }: Auc) -> String {
    format!("{} ({} to {})", decimal(auc, 2), decimal(low, 2), decimal(high, 2))
}

/// A mean length, with a decimal only if it needs one.
pub fn length(items: f64) -> String {
    decimal(items, 1).trim_end_matches(".0").to_owned()
}
