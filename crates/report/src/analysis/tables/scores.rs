//! The tables of each participant's scores.

use super::cell::{BLANK, TableCell, count, estimate, one_place, optional, text};
use super::table::{SummaryTable, TableBuilder};
use crate::page::decimal;
use pareido_analysis::estimate::Estimate;
use pareido_analysis::summary::{Measure, ParticipantScores, Scores, Summary};
use pareido_core::visit::Status;

const KEY: &str = "FA: false alarms, the pictures with no face that got a yes. CR: correct rejections. False faces \
    counts every face that was not there, also beside a real one. A mislocated yes is also counted where the scoring \
    rule puts it. Brackets hold 95% intervals, and ms is the median response time.";

pub fn participants<'a>(summary: &'a Summary) -> SummaryTable<'a> {
    let table = TableBuilder::new("Each person", &summary.participants)
        .column("Participant", |row| text(row.participant))
        .column("Group", |row| text(row.group))
        .column("Not compared", why_not_compared);
    with_scores(table, summary, |row| &row.scores)
}

pub fn conditions<'a>(summary: &'a Summary) -> SummaryTable<'a> {
    let table = TableBuilder::new("Each person at each level", &summary.conditions)
        .column("Participant", |row| text(row.participant))
        .column("Within", |row| optional(row.within, String::from))
        .column("Level", |row| text(row.level));
    with_scores(table, summary, |row| &row.scores)
}

fn why_not_compared(participant: &ParticipantScores) -> TableCell {
    if participant.compared {
        BLANK
    } else if participant.status == Status::Complete {
        text("another test")
    } else {
        text(participant.status.name())
    }
}

/// Adds the columns of scores. Some are there only if they say something about someone.
fn with_scores<'a, Row: Copy + 'a>(
    table: TableBuilder<'a, Row>,
    summary: &Summary,
    scores_of: fn(Row) -> &'a Scores,
) -> SummaryTable<'a> {
    let anyone = |has: fn(&Scores) -> bool| summary.participants.iter().any(|participant| has(&participant.scores));
    let has_mislocated = anyone(|scores| scores.counts.mislocated > 0.0);
    let has_more_faces = anyone(|scores| scores.false_faces != scores.counts.false_alarms);
    let has_missing = anyone(|scores| missing_answers(scores) > 0.0);
    let has_ratings = summary.has(Measure::Rating);

    let cell = |write: fn(&Scores) -> TableCell| move |row| write(scores_of(row));
    table
        .column("Hits", cell(|scores| Ok(count(scores.counts.hits))))
        .column("Misses", cell(|scores| Ok(count(scores.counts.misses))))
        .column_if(has_mislocated, "Mislocated", cell(|scores| Ok(count(scores.counts.mislocated))))
        .column("FA", cell(|scores| Ok(count(scores.counts.false_alarms))))
        .column("CR", cell(|scores| Ok(count(scores.counts.correct_rejections))))
        .column_if(has_more_faces, "False faces", cell(|scores| Ok(count(scores.false_faces))))
        .column_if(has_missing, "Missing", cell(|scores| Ok(count(missing_answers(scores)))))
        .column("d′", cell(|scores| detection_estimate(scores, scores.counts.d_prime())))
        .column("Criterion", cell(|scores| detection_estimate(scores, scores.counts.criterion())))
        .column("AUC", cell(|scores| scores.get(Measure::Auc).map(|auc| decimal(auc, 3))))
        .column_if(has_ratings, "Intensity", cell(|scores| scores.get(Measure::Intensity).map(one_place)))
        .column("ms", cell(|scores| optional(scores.get(Measure::Time).ok(), |time| decimal(time, 0))))
        .key(KEY)
        .build()
}

fn missing_answers(scores: &Scores) -> f64 {
    scores.timeouts + scores.skipped
}

/// For d′ or the criterion, which are undefined for the same reasons.
fn detection_estimate(scores: &Scores, value: Option<Estimate>) -> TableCell {
    scores.get(Measure::DPrime)?;
    optional(value, estimate)
}
