//! What a study says about its forms: local norms, split-half reliability, and agreement between visits and forms.
//!
//! Unlike the rest of the summary it never pools sessions, and it takes only complete ones.

use super::people::People;
use super::pictures::Pictures;
use super::{Measure, Scores};
use crate::correlation::{Agreement, SplitHalf, agreement, split_half};
use crate::estimate::{Defined, or_reason, quantile};
use pareido_core::visit::{Status, Visit};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

pub const PERCENTILES: [u8; 7] = [5, 10, 25, 50, 75, 90, 95];
/// Rates, so that a time-out is a missing answer and not a wrong one.
const MEASURES: [Measure; 3] = [Measure::HitRate, Measure::FalseAlarmRate, Measure::DPrime];
/// Only a person's first few forms are paired with one another, since pairs grow as the square.
const MAX_PAIRED_FORMS: usize = 12;

#[derive(Debug, Serialize)]
pub struct FormSummary<'a> {
    pub form: &'a str,
    /// People with a complete visit. The figures are of each one's first.
    pub n: usize,
    pub norms: Vec<Norm<'a>>,
    pub split_half: Vec<Reliability>,
}

#[derive(Debug, Serialize)]
pub struct Norm<'a> {
    pub group: &'a str,
    pub measure: Measure,
    pub n: usize,
    pub percentiles: BTreeMap<u8, f64>,
}

#[derive(Debug, Serialize)]
pub struct Reliability {
    pub measure: Measure,
    #[serde(flatten, serialize_with = "or_reason")]
    pub result: Defined<SplitHalf>,
}

/// People's first visits on forms `a` and `b`, or their first two on one form.
#[derive(Debug, Serialize)]
pub struct Repeat<'a> {
    pub a: &'a str,
    pub b: &'a str,
    pub measure: Measure,
    #[serde(flatten, serialize_with = "or_reason")]
    pub result: Defined<Agreement>,
}

type Values = [Option<f64>; MEASURES.len()];

struct VisitScores<'a> {
    person: u32,
    form: &'a str,
    group: &'a str,
    false_alarms: Option<f64>,
    whole: Values,
    halves: [Values; 2],
}

/// `visits` are person by person, and each person's from first to latest.
pub fn summarise<'a>(
    people: &People<'a>,
    visits: &[&Visit<'a>],
    pictures: &Pictures,
) -> (Vec<FormSummary<'a>>, Vec<Repeat<'a>>) {
    let halves = halves(people, pictures);
    let complete = visits.par_iter().filter(|visit| visit.status == Status::Complete);
    let mut scored: Vec<_> = complete.map(|visit| score(people, visit, pictures, &halves)).collect();
    let mut firsts = BTreeMap::<_, Vec<&VisitScores>>::new();
    let mut pairs = BTreeMap::<_, Vec<(Values, Values)>>::new();
    for visits in scored.chunk_by_mut(|a, b| a.person == b.person) {
        visits.sort_by_key(|visit| visit.form);
        let by_form: Vec<_> = visits.chunk_by(|a, b| a.form == b.form).collect();
        for (index, alike) in by_form.iter().enumerate() {
            let first = &alike[0];
            firsts.entry(first.form).or_default().push(first);
            let other_forms = by_form.iter().take(MAX_PAIRED_FORMS).skip(index + 1).map(|other| &other[0]);
            for second in alike.get(1).into_iter().chain(other_forms) {
                pairs.entry((first.form, second.form)).or_default().push((first.whole, second.whole));
            }
        }
    }
    let repeats = pairs.iter().flat_map(|(&(a, b), pairs)| {
        let measures = MEASURES.into_iter().enumerate();
        measures.map(move |(at, measure)| Repeat { a, b, measure, result: agreement(&both(pairs.iter().copied(), at)) })
    });
    (firsts.into_iter().map(|(form, visits)| summarise_form(form, visits)).collect(), repeats.collect())
}

fn both(pairs: impl Iterator<Item = (Values, Values)>, at: usize) -> Vec<(f64, f64)> {
    pairs.filter_map(|(first, second)| first[at].zip(second[at])).collect()
}

/// Each picture's half. A form's pictures of one truth alternate in the order of their ids, so that everyone's halves
/// are the same whatever the order shown. `None` where the table does not name the picture.
fn halves(people: &People, pictures: &Pictures) -> Vec<Option<usize>> {
    let (table, rows) = (people.table, &pictures.first_rows);
    let stratum = |&code: &usize| (table.form.codes()[rows[code]], table.truth[rows[code]].map(|truth| truth as u8));
    let mut named: Vec<usize> = (0..rows.len()).filter(|&code| !table.item.get(rows[code]).is_empty()).collect();
    named.sort_by_key(|code| (stratum(code), table.item.get(rows[*code])));
    let mut halves = vec![None; rows.len()];
    for alike in named.chunk_by(|a, b| stratum(a) == stratum(b)) {
        alike.iter().enumerate().for_each(|(index, &code)| halves[code] = Some(index % 2));
    }
    halves
}

fn score<'a>(people: &People<'a>, visit: &Visit<'a>, pictures: &Pictures, halves: &[Option<usize>]) -> VisitScores<'a> {
    let person = &people.all[visit.person as usize];
    let values = |scores: &Scores| MEASURES.map(|measure| scores.get(measure).ok());
    let mut parts = [Vec::new(), Vec::new()];
    // Unnamed pictures of one truth alternate in the order shown.
    let mut shown = [0; 2];
    for &row in &visit.rows {
        let Some(truth) = people.table.truth[row as usize] else { continue };
        parts[halves[pictures.codes[row as usize] as usize].unwrap_or(shown[truth as usize] % 2)].push(row);
        shown[truth as usize] += 1;
    }
    let whole = Scores::counted(people, person, &visit.rows);
    VisitScores {
        person: visit.person,
        form: visit.form,
        group: person.group,
        false_alarms: whole.get(Measure::FalseAlarms).ok(),
        whole: values(&whole),
        halves: parts.map(|rows| values(&Scores::counted(people, person, &rows))),
    }
}

fn summarise_form<'a>(form: &'a str, mut visits: Vec<&VisitScores<'a>>) -> FormSummary<'a> {
    let split_half = MEASURES.into_iter().enumerate().map(|(at, measure)| Reliability {
        measure,
        result: split_half(&both(visits.iter().map(|visit| (visit.halves[0], visit.halves[1])), at)),
    });
    let (split_half, mut norms) = (split_half.collect(), Vec::new());
    visits.sort_by_key(|visit| visit.group);
    for members in visits.chunk_by(|a, b| a.group == b.group) {
        let mut add = |measure, value_of: &dyn Fn(&VisitScores) -> Option<f64>| {
            let mut values: Vec<f64> = members.iter().filter_map(|visit| value_of(visit)).collect();
            let percentile = |rank: u8| Some((rank, quantile(&mut values, f64::from(rank) / 100.0)?));
            let percentiles = PERCENTILES.into_iter().filter_map(percentile).collect();
            norms.push(Norm { group: members[0].group, measure, n: values.len(), percentiles });
        };
        add(Measure::FalseAlarms, &|visit| visit.false_alarms);
        MEASURES.into_iter().enumerate().for_each(|(at, measure)| add(measure, &|visit| visit.whole[at]));
    }
    FormSummary { form, n: visits.len(), norms, split_half }
}
