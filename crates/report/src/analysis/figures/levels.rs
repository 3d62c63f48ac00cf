//! Each participant's line over the mean and its interval, as in Endo's Figures 6.5, 6.6, 6.8 and 6.9.

use super::figure::{Figure, MAX_LINES, MEAN_AND_INTERVAL, SharedNames, even_sample, flagged_title, sampled_caption};
use crate::plot::{Axis, Plot, Series};
use pareido_analysis::summary::{Measure, Summary, Trend};

/// With more participants than this, their lines are faint.
const MAX_BOLD_LINES: usize = 20;
const ORANGE: usize = 4;

/// One for each measure and stratum, with those of one measure together.
pub fn level_figures(summary: &Summary) -> Vec<Figure> {
    let mut trends: Vec<&Trend> = summary.trends.iter().filter(|trend| trend.has_values()).collect();
    trends.sort_by_key(|trend| trend.measure as u8);
    trends.into_iter().map(|trend| level_figure(summary, trend)).collect()
}

fn level_figure(summary: &Summary, trend: &Trend) -> Figure {
    let column = summary.compare.as_deref().unwrap_or("");
    let within = trend.within.map(|within| format!(", {within}")).unwrap_or_default();
    let label = axis_label(trend.measure);
    let title = flagged_title(summary, &format!("{label} by {column}{within}"));

    let x = Axis::categories(column, trend.levels.iter().map(|level| level.level));
    let (low, high) = shared_range(summary, trend.measure);
    let y = Axis::linear(&label).range(low, high);
    let plot = Plot::new(&title, x, y).with(mean_bars(trend)).with_all(participant_lines(trend));

    let mut caption = String::from("Each line is one person.");
    if let Some(rising) = trend.rising {
        caption += &format!(" {rising} of {} rose at every step.", trend.n);
    }
    let caption = sampled_caption(&caption, trend.profiles.len(), MAX_LINES);
    Figure::new(&format!("{} {within}", trend.measure.name()), caption, plot)
}

/// It begins with a capital, unless it is a symbol.
fn axis_label(measure: Measure) -> String {
    let mut letters = measure.label().chars();
    match letters.next() {
        Some(first) if measure != Measure::DPrime => first.to_uppercase().chain(letters).collect(),
        _ => measure.label().into(),
    }
}

/// The panels of one measure share their scale, so that they can be compared by eye. It takes in 0.
fn shared_range(summary: &Summary, measure: Measure) -> (f64, f64) {
    const HEADROOM: f64 = 1.05;
    let mut low = 0.0f64;
    let mut high = 0.0f64;
    for trend in summary.trends.iter().filter(|trend| trend.measure == measure) {
        let values = trend.profiles.iter().flat_map(|profile| profile.iter().flatten().copied());
        let interval_ends = trend.levels.iter().filter_map(|level| level.interval).flatten();
        for value in values.chain(interval_ends) {
            low = low.min(value);
            high = high.max(value);
        }
    }
    (HEADROOM * low, HEADROOM * high)
}

/// A plot leaves out what is NaN.
fn mean_bars(trend: &Trend) -> Series {
    let means = trend.levels.iter().map(|level| level.mean.unwrap_or(f64::NAN));
    let intervals = trend.levels.iter().map(|level| level.interval.unwrap_or([f64::NAN; 2]).into());
    Series::bars(MEAN_AND_INTERVAL, means).intervals(intervals).colour(ORANGE).faint()
}

/// Those who rise at every step have a style of their own.
fn participant_lines(trend: &Trend) -> Vec<Series> {
    let name_of_others = if trend.rising.is_some() { "Does not" } else { "A person" };
    let is_crowded = trend.profiles.len() > MAX_BOLD_LINES;
    let mut names = SharedNames::default();
    let mut lines = Vec::new();
    for profile in even_sample(&trend.profiles, MAX_LINES) {
        let rises = trend.counts_as_rising(profile);
        let name = names.use_name(if rises { "Rises throughout" } else { name_of_others });
        let points = profile.iter().enumerate().map(|(position, value)| (position as f64, value.unwrap_or(f64::NAN)));
        let line = Series::line(name.label, points).style(usize::from(rises));
        lines.push(if is_crowded { line.faint() } else { line });
    }
    lines
}
