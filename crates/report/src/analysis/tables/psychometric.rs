//! The tables of the psychometric curves.

use super::cell::{TableCell, estimate, text, two_places, with_interval};
use super::table::{SummaryTable, TableBuilder};
use pareido_analysis::estimate::Defined;
use pareido_analysis::psychometric::Curve;
use pareido_analysis::summary::{StimulusCurves, Summary};

pub fn curves<'a>(summary: &'a Summary) -> SummaryTable<'a> {
    TableBuilder::new("Everyone's psychometric curve", &summary.psychometric)
        .column("Stimuli", |row| text(&row.name))
        .column("Dial", |row| text(row.dial.name()))
        .column("People", |row| text(row.participants.len()))
        .column("Seen by half at", seen_by_half)
        .column("Guess", |row| Ok(two_places(pooled_curve(row)?.guess)))
        .column("Lapse", |row| Ok(two_places(pooled_curve(row)?.lapse)))
        .column("Always seen", |row| Ok(two_places(pooled_curve(row)?.always_seen)))
        .column("Never seen", |row| Ok(two_places(pooled_curve(row)?.never_seen)))
        .key("The last two are the shares due to people whose thresholds lie below and above the levels tested.")
        .build()
}

fn pooled_curve(stimulus: &StimulusCurves) -> Defined<Curve> {
    match &stimulus.pooled {
        Ok(pooled) => Ok(pooled.curve),
        Err(reason) => Err(reason),
    }
}

/// Where there is no curve at all, the cell gives the reason for that.
fn seen_by_half(stimulus: &StimulusCurves) -> TableCell {
    pooled_curve(stimulus)?;
    let level = stimulus.seen_by_half.ok_or("the curve does not cross 50% among the levels tested")?;
    Ok(with_interval(level, stimulus.seen_by_half_interval))
}

pub fn thresholds<'a>(summary: &'a Summary) -> SummaryTable<'a> {
    let mut rows = Vec::new();
    for stimulus in &summary.psychometric {
        for curve in &stimulus.participants {
            rows.push((stimulus, curve));
        }
    }
    TableBuilder::new("Each person's curve", rows)
        .column("Participant", |(_, curve)| text(curve.participant))
        .column("Stimuli", |(stimulus, _)| text(&stimulus.name))
        .column("Threshold", |(_, curve)| Ok(estimate(curve.fit?.threshold)))
        .column("Spread", |(_, curve)| Ok(estimate(curve.fit?.spread)))
        .column("Guess", |(_, curve)| Ok(estimate(curve.fit?.guess)))
        .column("Lapse", |(_, curve)| Ok(estimate(curve.fit?.lapse)))
        .key("The threshold is the level halfway up the curve. An open end is one that the answers do not bound.")
        .build()
}
