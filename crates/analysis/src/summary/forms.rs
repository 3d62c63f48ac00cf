//! What a study says about its forms: local norms, split-half reliability, and agreement between visits and forms.
//!
//! Unlike the rest of the summary it never pools sessions, and it takes only complete ones.

use super::people::{People, Person, split};
use super::pictures::Pictures;
use super::{Measure, Scores};
use crate::correlation::{Agreement, SplitHalf, agreement, split_half};
use crate::estimate::{Defined, or_reason, quantile};
use pareido_core::table::SESSION_STATUS;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

pub const PERCENTILES: [u8; 7] = [5, 10, 25, 50, 75, 90, 95];
/// Rates, so that a time-out is a missing answer and not a wrong one.
const MEASURES: [Measure; 3] = [Measure::HitRate, Measure::FalseAlarmRate, Measure::DPrime];
/// A visit that shows less than this share of its form was stopped or shortened.
const COMPLETE: f64 = 0.9;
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

struct Visit<'a> {
    form: &'a str,
    group: &'a str,
    /// Trials shown to one replicate.
    length: f64,
    false_alarms: Option<f64>,
    whole: Values,
    halves: [Values; 2],
}

pub fn summarise<'a>(people: &People<'a>, pictures: &Pictures) -> (Vec<FormSummary<'a>>, Vec<Repeat<'a>>) {
    let halves = halves(people, pictures);
    let mut visits: Vec<_> = people.all.par_iter().map(|person| visits_of(people, person, pictures, &halves)).collect();
    // A form's length is that of its longest visit, or its number of pictures if they were shown more than once.
    let mut lengths = BTreeMap::<&str, (f64, f64)>::new();
    for &row in pictures.first_rows.iter().filter(|&&row| !people.table.item.get(row).is_empty()) {
        lengths.entry(people.table.form.get(row)).or_default().0 += 1.0;
    }
    for visit in visits.iter().flatten() {
        let (_, longest) = lengths.entry(visit.form).or_default();
        *longest = longest.max(visit.length);
    }
    let (mut firsts, mut pairs) = (BTreeMap::<_, Vec<&Visit>>::new(), BTreeMap::<_, Vec<(Values, Values)>>::new());
    for visits in &mut visits {
        visits.retain(|visit| visit.length >= COMPLETE * lengths[visit.form].0.min(lengths[visit.form].1));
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

/// From first to latest, without those that are marked as unfinished or shortened.
fn visits_of<'a>(
    people: &People<'a>,
    person: &Person<'a>,
    pictures: &Pictures,
    halves: &[Option<usize>],
) -> Vec<Visit<'a>> {
    let (table, status) = (people.table, people.table.labels(SESSION_STATUS));
    let mut visits = split(people.rows(person), |row| Some((table.form.codes()[row], table.session.codes()[row])));
    visits.sort_by_key(|(_, rows)| rows[0]);
    visits.retain(|(_, rows)| status.is_none_or(|status| status.get(rows[0] as usize).is_empty()));
    let values = |scores: &Scores| MEASURES.map(|measure| scores.get(measure).ok());
    let visit = |((form, _), rows): ((u32, u32), Vec<u32>)| {
        // Unnamed pictures of one truth alternate in the order shown.
        let (mut parts, mut shown) = ([Vec::new(), Vec::new()], [0; 2]);
        for &row in &rows {
            let Some(truth) = table.truth[row as usize] else { continue };
            parts[halves[pictures.codes[row as usize] as usize].unwrap_or(shown[truth as usize] % 2)].push(row);
            shown[truth as usize] += 1;
        }
        let whole = Scores::counted(people, person, &rows);
        Visit {
            form: table.form.level(form),
            group: person.group,
            length: rows.len() as f64 * person.weight(),
            false_alarms: whole.get(Measure::FalseAlarms).ok(),
            whole: values(&whole),
            halves: parts.map(|rows| values(&Scores::counted(people, person, &rows))),
        }
    };
    visits.into_iter().map(visit).collect()
}

fn summarise_form<'a>(form: &'a str, mut visits: Vec<&Visit<'a>>) -> FormSummary<'a> {
    let split_half = MEASURES.into_iter().enumerate().map(|(at, measure)| Reliability {
        measure,
        result: split_half(&both(visits.iter().map(|visit| (visit.halves[0], visit.halves[1])), at)),
    });
    let (split_half, mut norms) = (split_half.collect(), Vec::new());
    visits.sort_by_key(|visit| visit.group);
    for members in visits.chunk_by(|a, b| a.group == b.group) {
        let mut add = |measure, value_of: &dyn Fn(&Visit) -> Option<f64>| {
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
