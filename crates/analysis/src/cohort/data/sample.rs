//! Parts of a cohort: what a method may learn from, and who is held out.

use super::labelled::Cohort;
use crate::cohort::groups::{ByGroup, Labelled};
use pareido_core::seed::Seed;
use rand::seq::SliceRandom;
use std::collections::HashSet;

const MAX_FOLDS: usize = 5;

/// The people and items that a method may learn from, as indices into a cohort.
#[derive(Clone)]
pub struct Sample<'a> {
    pub cohort: &'a Cohort,
    pub people: Vec<usize>,
    pub items: Vec<usize>,
}

impl<'a> Sample<'a> {
    pub fn whole(cohort: &'a Cohort) -> Sample<'a> {
        Sample { cohort, people: (0..cohort.people.total).collect(), items: (0..cohort.items()).collect() }
    }

    /// Whether each of its people is positive.
    pub fn labels(&self) -> impl Iterator<Item = bool> {
        self.people.iter().map(|&person| self.cohort.is_positive[person])
    }

    /// `value(person)` for each of its people, with their label.
    pub fn labelled<T>(&self, value: impl Fn(usize) -> T) -> Vec<Labelled<T>> {
        let people = self.people.iter().zip(self.labels());
        people.map(|(&person, is_positive)| Labelled { value: value(person), is_positive }).collect()
    }

    /// Up to five stratified folds of whole people, each with people of both sides; none if a side has one person.
    pub fn folds(&self, seed: Seed) -> Vec<Split<'a>> {
        let sizes = ByGroup::count(self.labels());
        let fold_count = MAX_FOLDS.min(sizes.others).min(sizes.positive);
        if fold_count < 2 {
            return Vec::new();
        }

        // The people are dealt to the folds like cards: first the others, and then the positive group.
        let mut people = self.people.clone();
        people.shuffle(&mut seed.rng());
        people.sort_by_key(|&person| self.cohort.is_positive[person]);
        let dealt_to = |fold| people.iter().copied().skip(fold).step_by(fold_count).collect();
        (0..fold_count).map(|fold| self.hold_out(dealt_to(fold))).collect()
    }

    /// The folds of several draws, one draw after another.
    pub fn repeated_folds(&self, repeats: usize, seed: Seed) -> Vec<Split<'a>> {
        (0..repeats).flat_map(|repeat| self.folds(seed.at(repeat))).collect()
    }

    /// Holding a person out also drops the items built from their patterns, which would give them away.
    fn hold_out(&self, held_out: Vec<usize>) -> Split<'a> {
        let answers = &self.cohort.answers;
        let id_of = |person: usize| answers.people[person].id.as_str();
        let pattern_in = |item: usize| answers.items[item].pattern_of.as_str();
        let held_out_ids: HashSet<&str> = held_out.iter().copied().map(id_of).collect();
        let train = Sample {
            cohort: self.cohort,
            people: self.people.iter().copied().filter(|&person| !held_out_ids.contains(id_of(person))).collect(),
            items: self.items.iter().copied().filter(|&item| !held_out_ids.contains(pattern_in(item))).collect(),
        };
        Split { train, held_out }
    }
}

/// One fold: a sample to learn from, and the people kept out of it.
pub struct Split<'a> {
    pub train: Sample<'a>,
    pub held_out: Vec<usize>,
}

impl Split<'_> {
    /// Gives each held-out person's score their label.
    pub fn label(&self, scores: impl IntoIterator<Item = f64>) -> impl Iterator<Item = Labelled<f64>> {
        let labels = self.held_out.iter().map(|&person| self.train.cohort.is_positive[person]);
        scores.into_iter().zip(labels).map(|(value, is_positive)| Labelled { value, is_positive })
    }
}
