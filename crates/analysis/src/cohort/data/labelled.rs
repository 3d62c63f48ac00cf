//! People whose group is known, and how they are split into folds.

use super::answers::Answers;
use super::sessions::{self, Session, Visit};
use crate::cohort::error::{Error, some_of};
use crate::cohort::shrunk::Grading;
use pareido_core::manifest::Truth;
use pareido_core::seed::Seed;
use pareido_core::table::TrialTable;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};

const FOLDS: usize = 5;

/// Which comparison to make.
#[derive(Clone, Copy, Debug)]
pub struct Choice<'a> {
    /// The group to tell from all the others.
    pub positive: &'a str,
    /// By default, the form that the most people took.
    pub form: Option<&'a str>,
}

/// Who is in a cohort.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct People {
    pub total: usize,
    pub positive: usize,
    pub others: usize,
    pub groups: BTreeMap<String, usize>,
}

/// Each labelled person's first complete session on one form.
pub struct Cohort {
    pub positive: String,
    pub form: Option<String>,
    pub simulated: bool,
    pub emulated: bool,
    pub people: People,
    /// Those who have no group, or no complete session on the form.
    pub left_out: Vec<String>,
    pub(in crate::cohort) answers: Answers,
    pub(in crate::cohort) truths: Vec<Truth>,
    pub(in crate::cohort) is_positive: Vec<bool>,
    /// Everyone's errors by item, under each way of grading an answer. The first is plain right or wrong.
    pub(in crate::cohort) errors: Vec<(Grading, Vec<Vec<f32>>)>,
}

impl Cohort {
    pub fn new(table: &TrialTable, choice: &Choice) -> Result<Cohort, Error> {
        if table.is_empty() {
            return Err(Error::Empty);
        }
        let blank = [table.item.is_blank(), table.group.is_blank(), table.truth.iter().all(Option::is_none)];
        if let Some((column, _)) = ["item", "group", "truth"].into_iter().zip(blank).find(|(_, blank)| *blank) {
            return Err(Error::NoColumn(column));
        }
        let everyone = sessions::by_person(table, 0..table.len());
        let form = choose_form(table, &everyone, choice.form)?;
        let mut answers = Answers::of_sessions(table, first_complete(table, everyone, form))?;
        let people = count(&mut answers, choice.positive)?;
        let positive = people.groups.keys().find(|group| group.eq_ignore_ascii_case(choice.positive));
        let positive = positive.cloned().unwrap_or_default();
        if 2 * answers.items.iter().filter(|item| item.asked < 2).count() > answers.items.len() {
            return Err(Error::NoCommonItems(answers.items.len()));
        }
        let truths = answers.items.iter().map(|item| item.truth.ok_or_else(|| Error::NoTruth(item.id.clone())));
        let truths = truths.collect::<Result<Vec<_>, _>>()?;
        let graded = |grading: Grading| {
            let profile = |person| answers.profile(person, |item, answer| grading.error(answer, truths[item]));
            (grading, answers.people.iter().map(profile).collect())
        };
        let kept: HashSet<&str> = answers.people.iter().map(|person| person.id.as_str()).collect();
        Ok(Cohort {
            form: (!form.is_empty()).then(|| form.to_owned()),
            simulated: table.simulated,
            emulated: table.emulated,
            left_out: table.participant.levels().filter(|id| !kept.contains(id)).map(str::to_owned).collect(),
            is_positive: answers.people.iter().map(|person| person.group == positive).collect(),
            errors: [Some(Grading::Plain), Grading::of_ratings(&answers)].into_iter().flatten().map(graded).collect(),
            positive,
            people,
            truths,
            answers,
        })
    }

    pub fn items(&self) -> usize {
        self.truths.len()
    }

    /// Sets of answers: one for each person, or one for each replicate.
    pub fn sheets(&self) -> usize {
        self.answers.people.last().map_or(0, |person| person.sheets.end)
    }

    pub(in crate::cohort) fn whole(&self) -> Sample<'_> {
        Sample { cohort: self, people: (0..self.people.total).collect(), items: (0..self.items()).collect() }
    }
}

fn choose_form<'a>(table: &'a TrialTable, everyone: &[Vec<Session>], named: Option<&'a str>) -> Result<&'a str, Error> {
    let mut takers: BTreeMap<&str, usize> = BTreeMap::new();
    for sessions in everyone {
        let finished = sessions.iter().filter(|session| !session.unfinished && !session.shortened);
        let forms: HashSet<&str> = finished.map(|session| table.form.get(session.first_row())).collect();
        forms.into_iter().for_each(|form| *takers.entry(form).or_default() += 1);
    }
    match named {
        Some(form) if table.form.levels().any(|known| known == form) => Ok(form),
        Some(form) => Err(Error::NoSuchForm { form: form.into(), known: some_of(table.form.levels()) }),
        None => Ok(takers.into_iter().rev().max_by_key(|&(_, people)| people).map_or("", |(form, _)| form)),
    }
}

/// Some tools write no row for a missed trial, so a person's only session may lack rows; but not half of them.
fn first_complete(table: &TrialTable, everyone: Vec<Vec<Session>>, form: &str) -> Vec<Session> {
    let usable = |session: &Session| {
        let mut rows = session.rows.iter().map(|&row| row as usize);
        table.form.get(session.first_row()) == form
            && !session.unfinished
            && !session.shortened
            && rows.clone().any(|row| table.response[row].is_answered())
            && rows.any(|row| !table.group.get(row).is_empty())
    };
    let choose = |sessions: Vec<_>| sessions::choose(sessions.into_iter().filter(usable).collect(), Visit::First);
    let mut chosen: Vec<Session> = everyone.into_iter().filter_map(choose).collect();
    chosen.sort_by_key(|session| session.items);
    let usual = chosen.get(chosen.len() / 2).map_or(0, |session| session.items);
    chosen.retain(|session| 2 * session.items >= usual);
    chosen
}

/// Counts the groups, after giving each one spelling.
fn count(answers: &mut Answers, group: &str) -> Result<People, Error> {
    let (mut spellings, mut groups) = (BTreeMap::new(), BTreeMap::new());
    for person in &mut answers.people {
        person.group = spellings.entry(person.group.to_ascii_lowercase()).or_insert(person.group.clone()).clone();
        *groups.entry(person.group.clone()).or_default() += 1;
    }
    let Some(group) = spellings.remove(&group.to_ascii_lowercase()) else {
        return Err(Error::NoSuchGroup { group: group.into(), known: some_of(groups.keys().map(String::as_str)) });
    };
    let (total, positive) = (answers.people.len(), groups[&group]);
    match total - positive {
        0 => Err(Error::SingleGroup(group)),
        others if others.min(positive) < 2 || total < 6 => Err(Error::TooFewPeople { group, positive, others }),
        others => Ok(People { total, positive, others, groups }),
    }
}

/// The people and items that a method may learn from.
#[derive(Clone)]
pub struct Sample<'a> {
    pub cohort: &'a Cohort,
    pub people: Vec<usize>,
    pub items: Vec<usize>,
}

/// A sample to learn from, and the people kept out of it.
pub struct Split<'a> {
    pub train: Sample<'a>,
    pub held_out: Vec<usize>,
}

impl<'a> Sample<'a> {
    pub fn labels(&self) -> Vec<bool> {
        self.people.iter().map(|&person| self.cohort.is_positive[person]).collect()
    }

    /// Up to five folds of whole people, each with people of both kinds; none if either kind has one person.
    pub fn folds(&self, seed: Seed) -> Vec<Split<'a>> {
        let mut people = self.people.clone();
        people.shuffle(&mut seed.rng());
        people.sort_by_key(|&person| self.cohort.is_positive[person]);
        let others = people.partition_point(|&person| !self.cohort.is_positive[person]);
        let folds = FOLDS.min(others).min(people.len() - others);
        let fold = |fold| self.without(people.iter().copied().skip(fold).step_by(folds).collect());
        if folds < 2 { Vec::new() } else { (0..folds).map(fold).collect() }
    }

    /// Holding a person out also drops the items built from their patterns, which would give them away.
    fn without(&self, held_out: Vec<usize>) -> Split<'a> {
        let Answers { people, items, .. } = &self.cohort.answers;
        let ids: HashSet<&str> = held_out.iter().map(|&person| people[person].id.as_str()).collect();
        let train = Sample {
            cohort: self.cohort,
            people: self.people.iter().copied().filter(|&person| !ids.contains(&*people[person].id)).collect(),
            items: self.items.iter().copied().filter(|&item| !ids.contains(&*items[item].pattern_of)).collect(),
        };
        Split { train, held_out }
    }
}
