//! Each participant's ROC curve, as in Endo's Figure 6.7, and their sensitivity against their bias.

use super::figure::{Figure, MAX_COLOURS, MAX_LINES, SharedNames, even_sample, flagged_title, sampled_caption};
use crate::plot::{Axis, Plot, Series};
use pareido_analysis::summary::{Measure, ParticipantScores, Summary};

const MAX_POINTS: usize = 2000;
/// Up to this many participants are named in the ROC plot's legend: each colour solid, and each dashed.
const MAX_NAMED: usize = 2 * MAX_COLOURS;
/// These make the data area about square.
const WIDTH_PX: f64 = 460.0;
const DATA_HEIGHT_PX: f64 = 360.0;

/// Of the compared participants who answered trials of both truths. There are no figures if nobody did.
pub fn participant_figures(summary: &Summary) -> Vec<Figure> {
    let participants: Vec<_> = summary.compared.iter().filter(|participant| !participant.roc.is_empty()).collect();
    if participants.is_empty() {
        return Vec::new();
    }
    vec![roc_figure(summary, &participants), bias_figure(summary, &participants)]
}

fn roc_figure(summary: &Summary, participants: &[&ParticipantScores]) -> Figure {
    let curves =
        if participants.len() <= MAX_NAMED { named_curves(participants) } else { grouped_curves(participants) };
    let chance = Series::reference("", [(0.0, 0.0), (1.0, 1.0)]);
    let plot = Plot::new(&flagged_title(summary, "ROC curves"), Axis::percent("False alarms"), Axis::percent("Hits"))
        .size(WIDTH_PX, DATA_HEIGHT_PX)
        .with(chance)
        .with_all(curves);
    let caption = "One curve per person, from a firm yes to a firm no. The dashed diagonal is chance.";
    Figure::new("roc", sampled_caption(caption, participants.len(), MAX_LINES), plot)
}

/// Each participant has a look of their own.
fn named_curves(participants: &[&ParticipantScores]) -> Vec<Series> {
    let mut curves = Vec::new();
    for (index, participant) in participants.iter().enumerate() {
        let curve = roc_curve(participant.participant, participant).colour(index);
        curves.push(if index < MAX_COLOURS { curve } else { curve.dashed() });
    }
    curves
}

/// Each group has a colour.
fn grouped_curves(participants: &[&ParticipantScores]) -> Vec<Series> {
    let mut groups = SharedNames::default();
    let mut curves = Vec::new();
    for participant in even_sample(participants, MAX_LINES) {
        let group = groups.use_name(participant.group);
        curves.push(roc_curve(group.label, participant).colour(group.number).faint());
    }
    curves
}

fn roc_curve(name: &str, participant: &ParticipantScores) -> Series {
    Series::curve(name, participant.roc.iter().map(|point| (point.false_alarm_rate, point.hit_rate)))
}

fn bias_figure(summary: &Summary, participants: &[&ParticipantScores]) -> Figure {
    let title = flagged_title(summary, "Sensitivity and bias");
    let plot = Plot::new(&title, Axis::linear("Criterion"), Axis::linear("d′"))
        .size(WIDTH_PX, DATA_HEIGHT_PX)
        .with_all(points_by_group(participants));
    let caption = "One point per person. A criterion below zero is a readiness to say yes.";
    Figure::new("bias", sampled_caption(caption, participants.len(), MAX_POINTS), plot)
}

/// A series of `(criterion, d′)` for each group.
fn points_by_group(participants: &[&ParticipantScores]) -> Vec<Series> {
    struct GroupPoints<'a> {
        label: &'a str,
        points: Vec<(f64, f64)>,
    }

    let mut names = SharedNames::default();
    let mut groups = Vec::new();
    for participant in even_sample(participants, MAX_POINTS) {
        let name = names.use_name(participant.group);
        if name.number == groups.len() {
            groups.push(GroupPoints { label: name.label, points: Vec::new() });
        }
        if let Ok(criterion) = participant.scores.get(Measure::Criterion)
            && let Ok(d_prime) = participant.scores.get(Measure::DPrime)
        {
            groups[name.number].points.push((criterion, d_prime));
        }
    }
    groups
        .into_iter()
        .enumerate()
        .map(|(index, group)| Series::scatter(group.label, group.points).style(index))
        .collect()
}
