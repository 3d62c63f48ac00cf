//! What a study says about its forms: local norms, split-half reliability, and agreement between visits and forms.
//!
//! Unlike the rest of the summary it never pools visits, and it takes only complete ones.

use super::measure::Measure;
use super::pictures::PictureCodes;
use super::scores::Scores;
use super::trials::TrialsByParticipant;
use crate::correlation::{RetestAgreement, SplitHalf, agreement, split_half};
use crate::estimate::{Defined, or_reason, quantile};
use pareido_core::table::TrialTable;
use pareido_core::visit::{Status, Visit};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

pub const PERCENTILES: [u8; 7] = [5, 10, 25, 50, 75, 90, 95];
const NORM_MEASURES: [Measure; 4] = [Measure::FalseAlarms, Measure::HitRate, Measure::FalseAlarmRate, Measure::DPrime];
/// Rates, so that a time-out is a missing answer and not a wrong one.
const RELIABILITY_MEASURES: [Measure; 3] = [Measure::HitRate, Measure::FalseAlarmRate, Measure::DPrime];
/// Only a participant's first few forms by name are paired with one another, since pairs grow as the square.
const MAX_PAIRED_FORMS: usize = 12;

#[derive(Debug, Serialize)]
pub struct FormSummary<'a> {
    pub form: &'a str,
    /// Participants with a complete visit. The figures are of each one's first.
    pub n: usize,
    pub norms: Vec<LocalNorm<'a>>,
    pub split_half: Vec<Reliability>,
}

/// How one measure is distributed in one group of this study.
#[derive(Debug, Serialize)]
pub struct LocalNorm<'a> {
    pub group: &'a str,
    pub measure: Measure,
    pub n: usize,
    /// The value at each of [`PERCENTILES`]; empty if nobody has one.
    pub percentiles: BTreeMap<u8, f64>,
}

#[derive(Debug, Serialize)]
pub struct Reliability {
    pub measure: Measure,
    #[serde(flatten, serialize_with = "or_reason")]
    pub result: Defined<SplitHalf>,
}

/// Of participants' first visits on forms `a` and `b`, or of their first two where those are one form.
#[derive(Debug, Serialize)]
pub struct Retest<'a> {
    pub a: &'a str,
    pub b: &'a str,
    pub measure: Measure,
    #[serde(flatten, serialize_with = "or_reason")]
    pub result: Defined<RetestAgreement>,
}

pub struct FormResults<'a> {
    pub summaries: Vec<FormSummary<'a>>,
    pub retests: Vec<Retest<'a>>,
}

/// The [`NORM_MEASURES`] of a visit or of half of one, worked out once.
struct FormMeasures {
    false_alarms: Option<f64>,
    hit_rate: Option<f64>,
    false_alarm_rate: Option<f64>,
    d_prime: Option<f64>,
}

impl FormMeasures {
    fn of(scores: &Scores) -> FormMeasures {
        FormMeasures {
            false_alarms: scores.get(Measure::FalseAlarms).ok(),
            hit_rate: scores.get(Measure::HitRate).ok(),
            false_alarm_rate: scores.get(Measure::FalseAlarmRate).ok(),
            d_prime: scores.get(Measure::DPrime).ok(),
        }
    }

    fn get(&self, measure: Measure) -> Option<f64> {
        match measure {
            Measure::FalseAlarms => self.false_alarms,
            Measure::HitRate => self.hit_rate,
            Measure::FalseAlarmRate => self.false_alarm_rate,
            Measure::DPrime => self.d_prime,
            _ => None,
        }
    }
}

/// One participant's measures on two halves of a visit, or on two visits.
type MeasuredTwice<'s> = (&'s FormMeasures, &'s FormMeasures);

struct VisitScores<'a> {
    participant_code: u32,
    form: &'a str,
    group: &'a str,
    whole: FormMeasures,
    first_half: FormMeasures,
    second_half: FormMeasures,
}

/// `visits` are participant by participant, and each one's from first to latest.
pub fn summarise_forms<'a>(
    trials: &TrialsByParticipant<'a>,
    visits: &[&Visit<'a>],
    pictures: &PictureCodes,
) -> FormResults<'a> {
    let halves = HalfSplit::new(trials.table, pictures);
    let complete = visits.par_iter().filter(|visit| visit.status == Status::Complete);
    let mut scored: Vec<VisitScores> = complete.map(|visit| score_visit(trials, visit, &halves)).collect();

    let mut first_visits = BTreeMap::<&str, Vec<&VisitScores>>::new();
    let mut pairs_by_forms = BTreeMap::<(&str, &str), Vec<MeasuredTwice>>::new();
    for own_visits in scored.chunk_by_mut(|a, b| a.participant_code == b.participant_code) {
        // The sort is stable, so the visits on each form stay in order of time.
        own_visits.sort_by_key(|visit| visit.form);
        let by_form: Vec<&[VisitScores]> = own_visits.chunk_by(|a, b| a.form == b.form).collect();
        for on_form in &by_form {
            let first = &on_form[0];
            first_visits.entry(first.form).or_default().push(first);
        }
        for (a, b) in visits_to_pair(&by_form) {
            pairs_by_forms.entry((a.form, b.form)).or_default().push((&a.whole, &b.whole));
        }
    }

    let mut retests = Vec::new();
    for ((a, b), pairs) in pairs_by_forms {
        for measure in RELIABILITY_MEASURES {
            retests.push(Retest { a, b, measure, result: agreement(&complete_pairs(&pairs, measure)) });
        }
    }
    let summaries = first_visits.into_iter().map(|(form, visits)| summarise_form(form, visits)).collect();
    FormResults { summaries, retests }
}

/// One participant's first two visits on each form, and their first visits on each two forms.
fn visits_to_pair<'s, 'a>(by_form: &[&'s [VisitScores<'a>]]) -> Vec<(&'s VisitScores<'a>, &'s VisitScores<'a>)> {
    let mut pairs = Vec::new();
    for (index, on_form) in by_form.iter().enumerate() {
        if let [first, second, ..] = on_form {
            pairs.push((first, second));
        }
        for on_other_form in by_form.iter().take(MAX_PAIRED_FORMS).skip(index + 1) {
            pairs.push((&on_form[0], &on_other_form[0]));
        }
    }
    pairs
}

/// The values of those who have the measure both times.
fn complete_pairs(pairs: &[MeasuredTwice], measure: Measure) -> Vec<(f64, f64)> {
    pairs.iter().filter_map(|(first, second)| first.get(measure).zip(second.get(measure))).collect()
}

fn score_visit<'a>(trials: &TrialsByParticipant<'a>, visit: &Visit<'a>, halves: &HalfSplit) -> VisitScores<'a> {
    let participant = trials.taker_of(visit);
    let measures_of = |rows: &[u32]| FormMeasures::of(&Scores::counts_only(trials, participant, rows));
    let [first_half, second_half] = halves.split(&visit.rows);
    VisitScores {
        participant_code: visit.person,
        form: visit.form,
        group: participant.group,
        whole: measures_of(&visit.rows),
        first_half: measures_of(&first_half),
        second_half: measures_of(&second_half),
    }
}

/// `visits` are each participant's first on the form.
fn summarise_form<'a>(form: &'a str, mut visits: Vec<&VisitScores<'a>>) -> FormSummary<'a> {
    let halves: Vec<MeasuredTwice> = visits.iter().map(|visit| (&visit.first_half, &visit.second_half)).collect();
    let mut reliabilities = Vec::new();
    for measure in RELIABILITY_MEASURES {
        reliabilities.push(Reliability { measure, result: split_half(&complete_pairs(&halves, measure)) });
    }

    visits.sort_by_key(|visit| visit.group);
    let mut norms = Vec::new();
    for of_group in visits.chunk_by(|a, b| a.group == b.group) {
        for measure in NORM_MEASURES {
            norms.push(local_norm(of_group, measure));
        }
    }
    FormSummary { form, n: visits.len(), norms, split_half: reliabilities }
}

/// `visits` are of one group, and there is at least one.
fn local_norm<'a>(visits: &[&VisitScores<'a>], measure: Measure) -> LocalNorm<'a> {
    let mut values: Vec<f64> = visits.iter().filter_map(|visit| visit.whole.get(measure)).collect();
    let mut percentiles = BTreeMap::new();
    for percent in PERCENTILES {
        if let Some(value) = quantile(&mut values, f64::from(percent) / 100.0) {
            percentiles.insert(percent, value);
        }
    }
    LocalNorm { group: visits[0].group, measure, n: values.len(), percentiles }
}

/// Splits each form in two. Its pictures of one truth alternate in the order of their ids, so that everyone's halves
/// are the same whatever the order shown.
struct HalfSplit<'s> {
    table: &'s TrialTable,
    pictures: &'s PictureCodes,
    /// For each picture, 0 or 1. `None` where the table gives it no id.
    half_by_picture: Vec<Option<usize>>,
}

impl<'s> HalfSplit<'s> {
    fn new(table: &'s TrialTable, pictures: &'s PictureCodes) -> HalfSplit<'s> {
        let id = |picture: usize| table.item.get(pictures.first_rows[picture]);
        let form_and_truth = |picture: usize| {
            let row = pictures.first_rows[picture];
            (table.form.codes()[row], table.truth[row].map(|truth| truth as u8))
        };
        let mut with_ids: Vec<usize> = (0..pictures.count()).filter(|&picture| !id(picture).is_empty()).collect();
        with_ids.sort_by_key(|&picture| (form_and_truth(picture), id(picture)));

        let mut half_by_picture = vec![None; pictures.count()];
        for alike in with_ids.chunk_by(|&a, &b| form_and_truth(a) == form_and_truth(b)) {
            for (position, &picture) in alike.iter().enumerate() {
                half_by_picture[picture] = Some(position % 2);
            }
        }
        HalfSplit { table, pictures, half_by_picture }
    }

    /// A visit's rows in each half. Pictures of one truth that have no id alternate in the order shown.
    fn split(&self, rows: &[u32]) -> [Vec<u32>; 2] {
        let mut halves = [Vec::new(), Vec::new()];
        let mut shown_by_truth = [0; 2];
        for &row in rows {
            let Some(truth) = self.table.truth[row as usize] else { continue };
            let shown = &mut shown_by_truth[truth as usize];
            let half = self.half_by_picture[self.pictures.of_row(row as usize)].unwrap_or(*shown % 2);
            halves[half].push(row);
            *shown += 1;
        }
        halves
    }
}
