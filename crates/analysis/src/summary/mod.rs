//! Everything that `analyze` reports about a trial table.
//!
//! The unit is the person: like visits are pooled, and replicates are averaged before any test or interval.

mod compare;
mod curves;
mod forms;
mod groups;
mod levels;
mod measure;
mod people;
mod pictures;
mod scores;
mod selection;
#[cfg(test)]
mod tests;

pub use compare::{Compare, Comparison, Condition, LevelMean, Trend};
pub use curves::{CURVE_COLUMNS, Curves, PersonCurve};
pub use forms::{FormSummary, Norm, PERCENTILES, Reliability, Repeat};
pub use groups::{Group, GroupComparison};
pub use measure::Measure;
pub use pictures::PictureSummary;
pub use scores::Scores;
pub use selection::Basis;

use crate::alike::LeftOut;
use crate::detection::Scoring;
use pareido_core::table::TrialTable;
use pareido_core::visit::{Status, Visit};
use people::{People, Person};
use rayon::prelude::*;
use selection::Selection;
use serde::Serialize;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub scoring: Scoring,
    pub compare: Option<Compare>,
    /// The curves are what is wanted, so the analysis is of the kind of visit in which a dial varies.
    pub calibrates: bool,
    /// Pools every visit that is not voided, whatever its status, protocol and length.
    pub all_visits: bool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("no trial has a `truth`, so nothing can be scored; give each picture `signal` or `noise`")]
    NoTruth,
    #[error("every visit is voided, so there is nothing to score")]
    AllVoided,
    #[error("there is no column `{0}` to compare by")]
    NoColumn(String),
    #[error("`{column}` has no value `{level}`; check the spelling after --levels")]
    NoLevel { column: String, level: String },
    #[error("no trial has a value in `{0}`; compare by another column")]
    NoValues(String),
    #[error("`{column}` has {found} values, and the limit is {limit}; group them in a new column, or use --where")]
    TooManyLevels { column: String, found: usize, limit: usize },
}

#[derive(Clone, Debug, Serialize)]
pub struct Participant<'a> {
    pub participant: &'a str,
    pub group: &'a str,
    pub sessions: usize,
    pub replicates: usize,
    /// Of the visits that the scores come from; the worst, if they differ.
    pub status: Status,
    /// Whether the person enters the comparisons between people.
    pub compared: bool,
    #[serde(flatten)]
    pub scores: Scores,
    /// The corners of the ROC curve as `[false-alarm rate, hit rate]`, from `[0, 0]` to `[1, 1]`.
    pub roc: Vec<[f64; 2]>,
}

impl<'a> Participant<'a> {
    /// From some visits of one of `people`.
    fn of(people: &People<'a>, visits: &[&Visit], compared: bool) -> Participant<'a> {
        let person = &people.all[visits[0].person as usize];
        let rows: Vec<u32> = visits.iter().flat_map(|visit| visit.rows.iter().copied()).collect();
        let (scores, roc) = Scores::with_roc(people, person, &rows);
        let Person { id, group, replicates, .. } = *person;
        let status = visits.iter().map(|visit| visit.status).max().unwrap_or(Status::Complete);
        Participant { participant: id, group, sessions: visits.len(), replicates, status, compared, scores, roc }
    }
}

#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    pub simulated: bool,
    pub emulated: bool,
    pub scoring: Scoring,
    pub trials: usize,
    pub compare: Option<String>,
    pub within: Option<String>,
    pub notes: Vec<String>,
    /// The kind of visit that the analysis is of; `None` if all were pooled.
    pub basis: Option<Basis<'a>>,
    /// Visits of other kinds. They give scores only to people who have no other.
    pub left_out: Vec<LeftOut>,
    /// Further visits that the comparisons between people do without.
    pub left_out_of_groups: Vec<LeftOut>,
    /// How many people have rows among `rows`.
    #[serde(skip)]
    pub people_analysed: usize,
    /// The rows that were analysed.
    #[serde(skip)]
    pub rows: Vec<u32>,
    pub participants: Vec<Participant<'a>>,
    /// The scores that people are compared on.
    #[serde(skip)]
    pub compared: Vec<Participant<'a>>,
    pub conditions: Vec<Condition<'a>>,
    pub comparisons: Vec<Comparison<'a>>,
    pub trends: Vec<Trend<'a>>,
    pub groups: Vec<Group<'a>>,
    pub group_comparisons: Vec<GroupComparison<'a>>,
    pub items: Vec<PictureSummary<'a>>,
    pub forms: Vec<FormSummary<'a>>,
    pub agreement: Vec<Repeat<'a>>,
    pub psychometric: Vec<Curves<'a>>,
}

impl<'a> Summary<'a> {
    pub fn of(table: &'a TrialTable, settings: &Settings) -> Result<Summary<'a>, Error> {
        if table.truth.iter().all(Option::is_none) {
            return Err(Error::NoTruth);
        }
        let design = settings.compare.as_ref().map(|compare| compare::Design::new(table, compare)).transpose()?;
        let visits = Visit::all(table);
        let selection = Selection::new(table, &visits, settings);
        if selection.analysed.is_empty() {
            return Err(Error::AllVoided);
        }
        let people = People::new(table, settings.scoring, &selection.analysed);
        let mut compare_notes = Vec::new();
        let mut curve_notes = Vec::new();
        let by_person = || {
            let levels = design.map(|design| design.run(&people, &mut compare_notes)).unwrap_or_default();
            (score_everyone(&people, &selection), levels)
        };
        let by_stimulus = || {
            let pictures = pictures::Pictures::new(table);
            let forms = forms::summarise(&people, &selection.analysed, &pictures);
            (pictures.summarise(&people), curves::fit(&people, &mut curve_notes), forms)
        };
        let (of_people, of_stimuli) = rayon::join(by_person, by_stimulus);
        let ((participants, compared), levels) = of_people;
        let (items, psychometric, (forms, agreement)) = of_stimuli;
        let mut notes = [notes_on(&selection), notes(&people, &participants), compare_notes, curve_notes].concat();
        let (groups, group_comparisons) = groups::compare(&compared, &mut notes);
        Ok(Summary {
            simulated: table.simulated,
            emulated: table.emulated,
            scoring: settings.scoring,
            trials: selection.analysed.iter().chain(&selection.apart).map(|visit| visit.rows.len()).sum(),
            compare: settings.compare.as_ref().map(|compare| compare.column.clone()),
            within: settings.compare.as_ref().and_then(|compare| compare.within.clone()),
            psychometric,
            conditions: levels.conditions,
            comparisons: levels.comparisons,
            trends: levels.trends,
            notes,
            people_analysed: selection.analysed.chunk_by(|a, b| a.person == b.person).count(),
            basis: selection.basis,
            left_out: selection.left_out,
            left_out_of_groups: selection.left_out_of_groups,
            rows: people.all_rows().into(),
            compared,
            participants,
            groups,
            group_comparisons,
            items,
            forms,
            agreement,
        })
    }

    /// Whether anyone has a value of the measure.
    pub fn has(&self, measure: Measure) -> bool {
        self.participants.iter().any(|person| person.scores.get(measure).is_ok())
    }
}

/// Everyone's own scores, in the table's order, and the scores on which people are compared.
fn score_everyone<'a>(people: &People<'a>, selection: &Selection) -> (Vec<Participant<'a>>, Vec<Participant<'a>>) {
    let count = people.all.len();
    let people_apart = People::new(people.table, people.scoring, &selection.apart);
    let [analysed, apart, between] = [&selection.analysed, &selection.apart, &selection.between].map(|visits| {
        let mut by_person = vec![&visits[..0]; count];
        for own in visits.chunk_by(|a, b| a.person == b.person) {
            by_person[own[0].person as usize] = own;
        }
        by_person
    });
    let score = |person: usize| {
        let own = match (analysed[person], apart[person]) {
            ([], []) => return None,
            ([], visits) => Participant::of(&people_apart, visits, false),
            (visits, _) => Participant::of(people, visits, !between[person].is_empty()),
        };
        let compared = match between[person] {
            [] => None,
            visits if visits.len() == own.sessions => Some(own.clone()),
            visits => Some(Participant::of(people, visits, true)),
        };
        Some((own, compared))
    };
    let (own, compared): (Vec<_>, Vec<_>) = (0..count).into_par_iter().filter_map(score).unzip();
    (own, compared.into_iter().flatten().collect())
}

fn notes_on(selection: &Selection) -> Vec<String> {
    let mut notes = LeftOut::sentences(&selection.left_out, "Left out");
    if let Some(Basis { status, given }) = selection.basis.filter(|_| !notes.is_empty()) {
        let protocol = if given == Default::default() { String::new() } else { format!(" under the protocol {given}") };
        notes.insert(0, format!("This analysis is of {} visits{protocol}.", status.name()));
    }
    if !selection.apart.is_empty() {
        notes.push("Those who have no such visit are listed with their own scores, and enter nothing else.".into());
    }
    notes.extend(LeftOut::sentences(&selection.left_out_of_groups, "Left out when people are compared"));
    notes
}

fn notes(people: &People, participants: &[Participant]) -> Vec<String> {
    let table = people.table;
    let people_with = |has: fn(&Participant) -> bool| participants.iter().filter(|person| has(person)).count();
    let rows = || people.all_rows().iter().map(|&row| row as usize);
    let counts = [
        (people_with(|person| person.sessions > 1), "People whose sessions were pooled"),
        (people_with(|person| person.replicates > 1), "People whose replicates were averaged"),
        (rows().filter(|&row| !table.response[row].is_answered()).count(), "Time-outs and skips, left out"),
        (rows().filter(|&row| table.truth[row].is_none()).count(), "Trials with no truth, left out"),
    ];
    counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what}: {count}.")).collect()
}
