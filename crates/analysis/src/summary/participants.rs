//! Each participant's scores over all of their visits that were chosen.

use super::scores::{RocPoint, Scores};
use super::selection::VisitSelection;
use super::trials::TrialsByParticipant;
use crate::comparable::by_participant;
use pareido_core::visit::{Status, Visit};
use rayon::prelude::*;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct ParticipantScores<'a> {
    pub participant: &'a str,
    pub group: &'a str,
    /// How many visits the scores pool.
    pub sessions: usize,
    pub replicates: usize,
    /// Of those visits; the worst, if they differ.
    pub status: Status,
    /// Whether the participant enters the comparisons between participants.
    pub compared: bool,
    #[serde(flatten)]
    pub scores: Scores,
    /// The corners of the ROC curve, from (0, 0) to (1, 1).
    pub roc: Vec<RocPoint>,
}

impl<'a> ParticipantScores<'a> {
    /// `visits` are one participant's, and there is at least one.
    fn of(trials: &TrialsByParticipant<'a>, visits: &[&Visit], compared: bool) -> ParticipantScores<'a> {
        let participant = trials.taker_of(visits[0]);
        let rows: Vec<u32> = visits.iter().flat_map(|visit| visit.rows.iter().copied()).collect();
        let (scores, roc) = Scores::with_roc(trials, participant, &rows);
        ParticipantScores {
            participant: participant.id,
            group: participant.group,
            sessions: visits.len(),
            replicates: participant.replicates,
            status: visits.iter().map(|visit| visit.status).max().unwrap_or(Status::Complete),
            compared,
            scores,
            roc,
        }
    }
}

/// Both lists are in the table's order.
pub struct ParticipantResults<'a> {
    /// Of everyone who has a visit that is not voided.
    pub everyone: Vec<ParticipantScores<'a>>,
    /// Of those who are compared with one another, from only the visits on which they are compared.
    pub compared: Vec<ParticipantScores<'a>>,
}

/// One participant's part of each list of a [`VisitSelection`].
#[derive(Clone, Copy, Default)]
struct OwnVisits<'s> {
    analysed: &'s [&'s Visit<'s>],
    scored_only: &'s [&'s Visit<'s>],
    compared: &'s [&'s Visit<'s>],
}

/// `analysed` holds the trials of the selection's analysed visits.
pub fn score_participants<'a>(
    analysed: &TrialsByParticipant<'a>,
    selection: &VisitSelection,
) -> ParticipantResults<'a> {
    let scored_only = TrialsByParticipant::new(analysed.table, analysed.scoring, &selection.scored_only);
    let visits = visits_of_each(selection, analysed.participants.len());

    let (everyone, compared): (Vec<_>, Vec<_>) = visits
        .into_par_iter()
        .filter_map(|visits| {
            let own = own_scores(analysed, &scored_only, visits)?;
            let compared = compared_scores(analysed, visits, &own);
            Some((own, compared))
        })
        .unzip();
    ParticipantResults { everyone, compared: compared.into_iter().flatten().collect() }
}

/// By the participant's code.
fn visits_of_each<'s>(selection: &'s VisitSelection, participants: usize) -> Vec<OwnVisits<'s>> {
    let mut of_each = vec![OwnVisits::default(); participants];
    for own in by_participant(&selection.analysed) {
        of_each[own[0].person as usize].analysed = own;
    }
    for own in by_participant(&selection.scored_only) {
        of_each[own[0].person as usize].scored_only = own;
    }
    for own in by_participant(&selection.compared) {
        of_each[own[0].person as usize].compared = own;
    }
    of_each
}

fn own_scores<'a>(
    analysed: &TrialsByParticipant<'a>,
    scored_only: &TrialsByParticipant<'a>,
    visits: OwnVisits,
) -> Option<ParticipantScores<'a>> {
    let is_compared = !visits.compared.is_empty();
    if !visits.analysed.is_empty() {
        Some(ParticipantScores::of(analysed, visits.analysed, is_compared))
    } else if !visits.scored_only.is_empty() {
        Some(ParticipantScores::of(scored_only, visits.scored_only, is_compared))
    } else {
        None
    }
}

/// They are the participant's `own` unless the comparisons do without some of their visits.
fn compared_scores<'a>(
    analysed: &TrialsByParticipant<'a>,
    visits: OwnVisits,
    own: &ParticipantScores<'a>,
) -> Option<ParticipantScores<'a>> {
    if visits.compared.is_empty() {
        None
    } else if visits.compared.len() == own.sessions {
        Some(own.clone())
    } else {
        Some(ParticipantScores::of(analysed, visits.compared, true))
    }
}
