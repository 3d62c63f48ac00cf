//! People whose group is known, and how they are split into folds.

use super::answers::Answers;
use crate::alike::{Given, LeftOut, most_taken, some_of};
use crate::cohort::error::Error;
use crate::cohort::shrunk::Grading;
use pareido_core::manifest::Truth;
use pareido_core::names::{folded, same_group};
use pareido_core::seed::Seed;
use pareido_core::table::TrialTable;
use pareido_core::visit::{Status, Visit};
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

/// Each labelled person's first complete visit on one form, under the protocol that most of them had.
pub struct Cohort {
    pub positive: String,
    pub form: Option<String>,
    pub simulated: bool,
    pub emulated: bool,
    pub people: People,
    /// For each person who is not in it, their nearest visit and why that would not do.
    pub left_out: Vec<LeftOut>,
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
        let visits = Visit::all(table);
        let complete: Vec<&Visit> = visits.iter().filter(|visit| visit.status == Status::Complete).collect();
        let form = choose_form(table, &complete, choice.form)?;
        let given = Given::usual(&complete.into_iter().filter(|visit| visit.form == form).collect::<Vec<_>>());
        let mut chosen = Vec::new();
        let mut left_out = Vec::new();
        for own in visits.chunk_by(|a, b| a.person == b.person) {
            match first_complete(table, own, form, given) {
                Ok(visit) => chosen.push(visit),
                Err(why) => left_out.push(why),
            }
        }
        let mut answers = Answers::of_visits(table, chosen)?;
        let people = count(&mut answers, choice.positive)?;
        let positive = people.groups.keys().find(|group| same_group(group, choice.positive));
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
        Ok(Cohort {
            form: (!form.is_empty()).then(|| form.to_owned()),
            simulated: table.simulated,
            emulated: table.emulated,
            left_out,
            is_positive: answers.people.iter().map(|person| person.group == positive).collect(),
            errors: [Some(Grading::Plain), Grading::of_ratings(&answers)].into_iter().flatten().map(graded).collect(),
            positive,
            people,
            truths,
            answers,
        })
    }

    pub fn left_out_ids(&self) -> Vec<&str> {
        self.left_out.iter().map(|one| one.participant.as_str()).collect()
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

fn choose_form<'a>(table: &'a TrialTable, complete: &[&Visit<'a>], named: Option<&'a str>) -> Result<&'a str, Error> {
    match named {
        Some(form) if table.form.levels().any(|known| known == form) => Ok(form),
        Some(form) => Err(Error::NoSuchForm { form: form.into(), known: some_of(table.form.levels()) }),
        None => Ok(most_taken(complete, |visit| Some(visit.form)).unwrap_or("")),
    }
}

/// Of one person's visits.
fn first_complete<'v, 'a>(
    table: &TrialTable,
    own: &'v [Visit<'a>],
    form: &str,
    given: Given,
) -> Result<&'v Visit<'a>, LeftOut> {
    let on_form = || own.iter().filter(|visit| visit.form == form);
    let mut complete = on_form().filter(|visit| visit.status == Status::Complete && given.admits(visit)).peekable();
    let Some(&first) = complete.peek() else {
        let nearest = on_form().min_by_key(|visit| visit.status);
        let other_form = || LeftOut::new(&own[0], "another form");
        return Err(nearest.map_or_else(other_form, |visit| LeftOut::unlike(visit, Status::Complete)));
    };
    let has_answer = |visit: &&Visit| visit.rows.iter().any(|&row| table.response[row as usize].is_answered());
    let visit = complete.find(has_answer).ok_or_else(|| LeftOut::new(first, "no yes or no"))?;
    let has_group = visit.rows.iter().any(|&row| !table.group.get(row as usize).is_empty());
    if has_group { Ok(visit) } else { Err(LeftOut::new(visit, "no group")) }
}

/// Counts the groups, after giving each one spelling.
fn count(answers: &mut Answers, group: &str) -> Result<People, Error> {
    let (mut spellings, mut groups) = (BTreeMap::new(), BTreeMap::new());
    for person in &mut answers.people {
        person.group = spellings.entry(folded(&person.group)).or_insert(person.group.clone()).clone();
        *groups.entry(person.group.clone()).or_default() += 1;
    }
    let Some(group) = spellings.remove(&folded(group)) else {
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
