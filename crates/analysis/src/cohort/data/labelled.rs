//! People whose group is known.

use super::grading::{GradedErrors, Grading};
use super::matrix::{AnswerMatrix, Respondent};
use super::visits::FirstVisits;
use crate::cohort::error::Error;
use crate::comparable::{LeftOut, some_of};
use pareido_core::manifest::Truth;
use pareido_core::names::{folded, same_group};
use pareido_core::table::TrialTable;
use pareido_core::visit::Visit;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const MIN_PEOPLE: usize = 6;
const MIN_PEOPLE_ON_A_SIDE: usize = 2;

/// Which comparison to make.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Choice<'a> {
    /// The group to tell from all the others.
    pub positive: &'a str,
    /// By default, the form that the most people took.
    pub form: Option<&'a str>,
}

/// How many people a cohort has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Headcount {
    pub total: usize,
    pub positive: usize,
    pub others: usize,
    pub groups: BTreeMap<String, usize>,
}

/// Each labelled person's first complete visit on one form, under the protocol that most of them had.
pub struct Cohort {
    /// The positive group, as the data spell it.
    pub positive: String,
    pub form: Option<String>,
    pub simulated: bool,
    pub emulated: bool,
    pub people: Headcount,
    /// For each person who is not in it, their nearest visit and why that would not do.
    pub left_out: Vec<LeftOut>,
    pub(in crate::cohort) answers: AnswerMatrix,
    /// For each item.
    pub(in crate::cohort) truths: Vec<Truth>,
    /// For each person.
    pub(in crate::cohort) is_positive: Vec<bool>,
    /// By right and wrong alone.
    pub(in crate::cohort) plain_errors: GradedErrors,
    /// `None` unless the ratings vary.
    pub(in crate::cohort) rated_errors: Option<GradedErrors>,
}

impl Cohort {
    pub fn new(table: &TrialTable, choice: &Choice) -> Result<Cohort, Error> {
        check_columns(table)?;
        let visits = Visit::all(table);
        let FirstVisits { form, chosen, left_out } = FirstVisits::choose(table, &visits, choice.form)?;
        let mut answers = AnswerMatrix::of_visits(table, chosen)?;

        unify_group_spellings(&mut answers.people);
        let groups = group_sizes(&answers.people);
        let positive = find_group(&groups, choice.positive)?;
        let people = checked_headcount(groups, &positive)?;

        check_items_are_shared(&answers)?;
        let truths = truths_of(&answers)?;

        Ok(Cohort {
            form: (!form.is_empty()).then(|| form.to_owned()),
            simulated: table.simulated,
            emulated: table.emulated,
            left_out,
            is_positive: answers.people.iter().map(|person| person.group == positive).collect(),
            plain_errors: GradedErrors::new(Grading::Plain, &answers, &truths),
            rated_errors: Grading::of_ratings(&answers).map(|grading| GradedErrors::new(grading, &answers, &truths)),
            positive,
            people,
            truths,
            answers,
        })
    }

    pub fn left_out_ids(&self) -> Vec<&str> {
        self.left_out.iter().map(|visit| visit.participant.as_str()).collect()
    }

    /// How many items there are.
    pub fn items(&self) -> usize {
        self.truths.len()
    }

    /// How many sets of answers there are: one for each person, or one for each replicate.
    pub fn sheets(&self) -> usize {
        self.answers.sheet_count()
    }
}

fn check_columns(table: &TrialTable) -> Result<(), Error> {
    if table.is_empty() {
        return Err(Error::Empty);
    }
    if table.item.is_blank() {
        return Err(Error::NoColumn("item"));
    }
    if table.group.is_blank() {
        return Err(Error::NoColumn("group"));
    }
    if table.truth.iter().all(Option::is_none) {
        return Err(Error::NoColumn("truth"));
    }
    Ok(())
}

/// Spells each group as its first member does.
fn unify_group_spellings(people: &mut [Respondent]) {
    let mut spellings = BTreeMap::new();
    for person in people {
        let spelling = spellings.entry(folded(&person.group)).or_insert_with(|| person.group.clone());
        person.group.clone_from(spelling);
    }
}

fn group_sizes(people: &[Respondent]) -> BTreeMap<String, usize> {
    let mut sizes = BTreeMap::new();
    for person in people {
        *sizes.entry(person.group.clone()).or_default() += 1;
    }
    sizes
}

/// The data's own spelling of a group.
fn find_group(groups: &BTreeMap<String, usize>, name: &str) -> Result<String, Error> {
    match groups.keys().find(|group| same_group(group, name)) {
        Some(group) => Ok(group.clone()),
        None => Err(Error::NoSuchGroup { group: name.into(), known: some_of(groups.keys().map(String::as_str)) }),
    }
}

/// Refuses a cohort that is too small to split into folds.
fn checked_headcount(groups: BTreeMap<String, usize>, positive_group: &str) -> Result<Headcount, Error> {
    let total: usize = groups.values().sum();
    let positive = groups[positive_group];
    let others = total - positive;
    if others == 0 {
        return Err(Error::SingleGroup(positive_group.into()));
    }
    if others.min(positive) < MIN_PEOPLE_ON_A_SIDE || total < MIN_PEOPLE {
        return Err(Error::TooFewPeople { group: positive_group.into(), positive, others });
    }
    Ok(Headcount { total, positive, others, groups })
}

/// People can be compared only if at least half of the items were put to two or more of them.
fn check_items_are_shared(answers: &AnswerMatrix) -> Result<(), Error> {
    let unshared = answers.items.iter().filter(|item| item.people_asked < 2).count();
    if 2 * unshared > answers.items.len() {
        return Err(Error::NoCommonItems(answers.items.len()));
    }
    Ok(())
}

fn truths_of(answers: &AnswerMatrix) -> Result<Vec<Truth>, Error> {
    answers.items.iter().map(|item| item.truth.ok_or_else(|| Error::NoTruth(item.id.clone()))).collect()
}
