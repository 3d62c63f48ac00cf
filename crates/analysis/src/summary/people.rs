//! The table's rows, person by person.

use crate::detection::Scoring;
use pareido_core::scoring::{Outcome, Response};
use pareido_core::table::{Labels, TrialTable};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;

pub struct People<'a> {
    pub table: &'a TrialTable,
    pub scoring: Scoring,
    /// In order of first appearance.
    pub all: Vec<Person<'a>>,
    rows: Vec<u32>,
}

pub struct Person<'a> {
    pub id: &'a str,
    pub group: &'a str,
    pub sessions: usize,
    pub replicates: usize,
    /// The lowest and highest rating given to a yes, if they differ.
    rating_range: Option<(f64, f64)>,
    rows: Range<usize>,
}

impl<'a> People<'a> {
    pub fn new(table: &'a TrialTable, scoring: Scoring) -> People<'a> {
        // A counting sort, which keeps each person's rows in order.
        let (codes, count) = (table.participant.codes(), table.participant.levels().len());
        let mut starts = vec![0; count + 1];
        codes.iter().for_each(|&code| starts[code as usize + 1] += 1);
        (0..count).for_each(|code| starts[code + 1] += starts[code]);
        let (mut rows, mut next) = (vec![0; codes.len()], starts.clone());
        for (row, &code) in (0..).zip(codes) {
            rows[next[code as usize]] = row;
            next[code as usize] += 1;
        }
        let all = starts.par_windows(2).map(|ends| Person::new(table, &rows, ends[0]..ends[1])).collect();
        People { table, scoring, all, rows }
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
    fn new(table: &'a TrialTable, all_rows: &[u32], range: Range<usize>) -> Person<'a> {
        let rows = || all_rows[range.clone()].iter().map(|&row| row as usize);
        let yeses = rows().filter(|&row| table.response[row] == Response::Yes);
        let ratings = yeses.filter_map(|row| table.rating[row]);
        let (low, high) = ratings.fold((f64::MAX, f64::MIN), |(low, high), rating| (low.min(rating), high.max(rating)));
        let first = |labels: &'a Labels| rows().map(|row| labels.get(row)).find(|text| !text.is_empty()).unwrap_or("");
        let (forms, sessions) = (table.form.codes(), table.session.codes());
        Person {
            id: first(&table.participant),
            group: if table.group.is_blank() { "" } else { first(&table.group) },
            sessions: distinct(rows().map(|row| (forms[row], sessions[row]))),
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
