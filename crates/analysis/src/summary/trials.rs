//! The rows of some visits, participant by participant.

use crate::comparable::by_participant;
use crate::detection::Scoring;
use pareido_core::scoring::{Outcome, Response};
use pareido_core::table::TrialTable;
use pareido_core::visit::Visit;
use rayon::prelude::*;
use std::ops::Range;

pub struct TrialsByParticipant<'a> {
    pub table: &'a TrialTable,
    pub scoring: Scoring,
    /// By the participant's code in the table. Someone who has none of the visits has no rows.
    pub participants: Vec<ParticipantTrials<'a>>,
    /// Row numbers in the table, with each participant's together.
    rows: Vec<u32>,
}

/// Where one participant's rows are, and what holds for all of them.
pub struct ParticipantTrials<'a> {
    pub id: &'a str,
    pub group: &'a str,
    pub replicates: usize,
    /// The lowest and highest rating given to a yes, if they differ.
    rating_range: Option<[f64; 2]>,
    /// Within the `rows` of everyone.
    span: Range<usize>,
}

impl<'a> TrialsByParticipant<'a> {
    /// `visits` are participant by participant.
    pub fn new(table: &'a TrialTable, scoring: Scoring, visits: &[&Visit]) -> TrialsByParticipant<'a> {
        let mut rows = Vec::with_capacity(visits.iter().map(|visit| visit.rows.len()).sum());
        let mut spans = vec![0..0; table.participant.levels().len()];
        for own_visits in by_participant(visits) {
            let start = rows.len();
            for visit in own_visits {
                rows.extend(&visit.rows);
            }
            spans[own_visits[0].person as usize] = start..rows.len();
        }

        let spans = spans.into_par_iter().enumerate();
        let participants = spans.map(|(code, span)| ParticipantTrials::new(table, code as u32, &rows, span)).collect();
        TrialsByParticipant { table, scoring, participants, rows }
    }

    /// Everyone's.
    pub fn all_rows(&self) -> &[u32] {
        &self.rows
    }

    pub fn rows_of(&self, participant: &ParticipantTrials) -> &[u32] {
        &self.rows[participant.span.clone()]
    }

    pub fn taker_of(&self, visit: &Visit) -> &ParticipantTrials<'a> {
        &self.participants[visit.person as usize]
    }

    /// A row's outcome under the scoring rule.
    #[inline]
    pub fn outcome(&self, row: usize) -> Option<Outcome> {
        self.table.outcome(row).map(|outcome| self.scoring.apply(outcome))
    }
}

impl<'a> ParticipantTrials<'a> {
    fn new(table: &'a TrialTable, code: u32, all_rows: &[u32], span: Range<usize>) -> ParticipantTrials<'a> {
        let rows = &all_rows[span.clone()];
        ParticipantTrials {
            id: table.participant.level(code),
            group: first_group(table, rows),
            replicates: count_replicates(table, rows),
            rating_range: rating_range(table, rows),
            span,
        }
    }

    /// `(rating − lowest) / (highest − lowest) · 98 + 1` (Endo, Eq. 6.1), which runs from 1 to 99 over this
    /// participant's ratings of yeses. `None` where it would divide by zero.
    pub fn intensity(&self, rating: f64) -> Option<f64> {
        let [lowest, highest] = self.rating_range?;
        Some((rating - lowest) / (highest - lowest) * 98.0 + 1.0)
    }

    /// What one of this participant's rows counts for, so that their replicates are averaged.
    pub fn weight(&self) -> f64 {
        1.0 / self.replicates as f64
    }
}

/// The first group that the rows name; empty if they name none.
fn first_group<'a>(table: &'a TrialTable, rows: &[u32]) -> &'a str {
    if table.group.is_blank() {
        return "";
    }
    rows.iter().map(|&row| table.group.get(row as usize)).find(|group| !group.is_empty()).unwrap_or("")
}

fn count_replicates(table: &TrialTable, rows: &[u32]) -> usize {
    // A replicate's rows come in runs, so only the first of each run is kept to be sorted.
    let codes_by_row = table.replicate.codes();
    let mut codes = Vec::new();
    let mut previous = None;
    for &row in rows {
        let code = codes_by_row[row as usize];
        if previous != Some(code) {
            codes.push(code);
            previous = Some(code);
        }
    }
    codes.sort_unstable();
    codes.dedup();
    codes.len()
}

fn rating_range(table: &TrialTable, rows: &[u32]) -> Option<[f64; 2]> {
    let mut lowest = f64::MAX;
    let mut highest = f64::MIN;
    for &row in rows {
        let row = row as usize;
        if table.response[row] == Response::Yes
            && let Some(rating) = table.rating[row]
        {
            lowest = lowest.min(rating);
            highest = highest.max(rating);
        }
    }
    (lowest < highest).then_some([lowest, highest])
}
