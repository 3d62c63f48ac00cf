//! The rows of some visits, person by person.

use crate::detection::Scoring;
use pareido_core::scoring::{Outcome, Response};
use pareido_core::table::TrialTable;
use pareido_core::visit::Visit;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;

pub struct People<'a> {
    pub table: &'a TrialTable,
    pub scoring: Scoring,
    /// By the participant's code. Someone who has none of the visits has no rows.
    pub all: Vec<Person<'a>>,
    rows: Vec<u32>,
}

pub struct Person<'a> {
    pub id: &'a str,
    pub group: &'a str,
    pub replicates: usize,
    /// The lowest and highest rating given to a yes, if they differ.
    rating_range: Option<(f64, f64)>,
    rows: Range<usize>,
}

impl<'a> People<'a> {
    /// `visits` are person by person.
    pub fn new(table: &'a TrialTable, scoring: Scoring, visits: &[&Visit]) -> People<'a> {
        let mut rows = Vec::with_capacity(visits.iter().map(|visit| visit.rows.len()).sum());
        let mut ranges = vec![0..0; table.participant.levels().len()];
        for own in visits.chunk_by(|a, b| a.person == b.person) {
            let start = rows.len();
            for visit in own {
                rows.extend(&visit.rows);
            }
            ranges[own[0].person as usize] = start..rows.len();
        }
        let person = |(code, range)| Person::new(table, table.participant.level(code as u32), &rows, range);
        let all = ranges.into_par_iter().enumerate().map(person).collect();
        People { table, scoring, all, rows }
    }

    /// Everyone's.
    pub fn all_rows(&self) -> &[u32] {
        &self.rows
    }

    pub fn rows(&self, person: &Person) -> &[u32] {
        &self.rows[person.rows.clone()]
    }

    /// A row's outcome under the scoring rule.
    #[inline]
    pub fn outcome(&self, row: u32) -> Option<Outcome> {
        self.table.outcome(row as usize).map(|outcome| self.scoring.apply(outcome))
    }
}

impl<'a> Person<'a> {
    fn new(table: &'a TrialTable, id: &'a str, all_rows: &[u32], range: Range<usize>) -> Person<'a> {
        let rows = || all_rows[range.clone()].iter().map(|&row| row as usize);
        let yeses = rows().filter(|&row| table.response[row] == Response::Yes);
        let ratings = yeses.filter_map(|row| table.rating[row]);
        let (low, high) = ratings.fold((f64::MAX, f64::MIN), |(low, high), rating| (low.min(rating), high.max(rating)));
        let group = || rows().map(|row| table.group.get(row)).find(|group| !group.is_empty());
        Person {
            id,
            group: if table.group.is_blank() { "" } else { group().unwrap_or("") },
            replicates: distinct(rows().map(|row| table.replicate.codes()[row])),
            rating_range: (low < high).then_some((low, high)),
            rows: range,
        }
    }

    /// A rating on the scale from 1 to 99 (Endo, Eq. 6.1). `None` where that would divide by zero.
    pub fn intensity(&self, rating: f64) -> Option<f64> {
        self.rating_range.map(|(low, high)| (rating - low) / (high - low) * 98.0 + 1.0)
    }

    /// What one of this person's rows counts for.
    pub fn weight(&self) -> f64 {
        1.0 / self.replicates as f64
    }
}

fn distinct<T: Ord + Copy>(values: impl Iterator<Item = T>) -> usize {
    let mut last = None;
    let mut runs: Vec<T> = values.filter(|&value| last.replace(value) != Some(value)).collect();
    runs.sort_unstable();
    runs.dedup();
    runs.len()
}

/// Splits rows by a key, in ascending order of key. Rows with no key are left out, and the others keep their order.
pub fn split<K: Ord + Copy>(rows: &[u32], key_of: impl Fn(usize) -> Option<K>) -> Vec<(K, Vec<u32>)> {
    let mut parts = BTreeMap::<K, Vec<u32>>::new();
    for &row in rows {
        if let Some(key) = key_of(row as usize) {
            parts.entry(key).or_default().push(row);
        }
    }
    parts.into_iter().collect()
}
