//! Everything that `analyze` reports about a trial table.
//!
//! The unit is the person: sessions are pooled, and replicates are averaged before any test or interval.

mod compare;
mod curves;
mod forms;
mod groups;
mod levels;
mod measure;
mod people;
mod pictures;
mod scores;
#[cfg(test)]
mod tests;

pub use compare::{Compare, Comparison, Condition, LevelMean, Trend};
pub use curves::{CURVE_COLUMNS, Curves, PersonCurve};
pub use forms::{FormSummary, Norm, PERCENTILES, Reliability, Repeat};
pub use groups::{Group, GroupComparison};
pub use measure::Measure;
pub use pictures::PictureSummary;
pub use scores::Scores;

use crate::detection::Scoring;
use pareido_core::table::TrialTable;
use people::{People, Person};
use rayon::prelude::*;
use serde::Serialize;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub scoring: Scoring,
    pub compare: Option<Compare>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("no trial has a `truth`, so nothing can be scored; give each picture `signal` or `noise`")]
    NoTruth,
    #[error("there is no column `{0}` to compare by")]
    NoColumn(String),
    #[error("`{column}` has no value `{level}`; check the spelling after --levels")]
    NoLevel { column: String, level: String },
    #[error("no trial has a value in `{0}`; compare by another column")]
    NoValues(String),
    #[error("`{column}` has {found} values, and the limit is {limit}; group them in a new column, or use --where")]
    TooManyLevels { column: String, found: usize, limit: usize },
}

#[derive(Debug, Serialize)]
pub struct Participant<'a> {
    pub participant: &'a str,
    pub group: &'a str,
    pub sessions: usize,
    pub replicates: usize,
    #[serde(flatten)]
    pub scores: Scores,
    /// The corners of the ROC curve as `[false-alarm rate, hit rate]`, from `[0, 0]` to `[1, 1]`.
    pub roc: Vec<[f64; 2]>,
}

impl<'a> Participant<'a> {
    fn of(people: &People, person: &Person<'a>) -> Participant<'a> {
        let (scores, roc) = Scores::with_roc(people, person, people.rows(person));
        let Person { id, group, sessions, replicates, .. } = *person;
        Participant { participant: id, group, sessions, replicates, scores, roc }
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
    pub participants: Vec<Participant<'a>>,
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
        let people = People::new(table, settings.scoring);
        let (mut compare_notes, mut curve_notes) = (Vec::new(), Vec::new());
        let by_person = || {
            let compared = design.map(|design| design.run(&people, &mut compare_notes)).unwrap_or_default();
            (people.all.par_iter().map(|person| Participant::of(&people, person)).collect::<Vec<_>>(), compared)
        };
        let by_stimulus = || {
            let pictures = pictures::Pictures::new(table);
            (pictures.summarise(&people), curves::fit(&people, &mut curve_notes), forms::summarise(&people, &pictures))
        };
        let ((participants, compared), (items, psychometric, (forms, agreement))) = rayon::join(by_person, by_stimulus);
        let mut notes = [notes(table, &participants), compare_notes, curve_notes].concat();
        let (groups, group_comparisons) = groups::compare(&participants, &mut notes);
        Ok(Summary {
            simulated: table.simulated,
            emulated: table.emulated,
            scoring: settings.scoring,
            trials: table.len(),
            compare: settings.compare.as_ref().map(|compare| compare.column.clone()),
            within: settings.compare.as_ref().and_then(|compare| compare.within.clone()),
            psychometric,
            conditions: compared.conditions,
            comparisons: compared.comparisons,
            trends: compared.trends,
            notes,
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

fn notes(table: &TrialTable, participants: &[Participant]) -> Vec<String> {
    let people = |has: fn(&Participant) -> bool| participants.iter().filter(|person| has(person)).count();
    let counts = [
        (people(|person| person.sessions > 1), "People whose sessions were pooled"),
        (people(|person| person.replicates > 1), "People whose replicates were averaged"),
        (table.response.iter().filter(|response| !response.is_answered()).count(), "Time-outs and skips, left out"),
        (table.truth.iter().filter(|truth| truth.is_none()).count(), "Trials with no truth, left out"),
    ];
    counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what}: {count}.")).collect()
}
