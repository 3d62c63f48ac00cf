//! Sentences that tell a reader what was pooled or left out.

use super::participants::ParticipantScores;
use super::selection::VisitSelection;
use super::trials::TrialsByParticipant;
use crate::comparable::LeftOut;

pub fn notes_on_visits(selection: &VisitSelection) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(kind) = selection.kind
        && !selection.left_out.is_empty()
    {
        notes.push(format!("This analysis is of {kind}."));
    }
    notes.extend(LeftOut::sentences(&selection.left_out, "Left out"));
    if !selection.scored_only.is_empty() {
        notes.push("Those who have no such visit are listed with their own scores, and enter nothing else.".into());
    }
    notes.extend(LeftOut::sentences(&selection.left_out_of_groups, "Left out when people are compared"));
    notes
}

pub fn notes_on_trials(trials: &TrialsByParticipant, participants: &[ParticipantScores]) -> Vec<String> {
    let table = trials.table;
    let rows = trials.all_rows();
    let pooled = participants.iter().filter(|participant| participant.sessions > 1).count();
    let averaged = participants.iter().filter(|participant| participant.replicates > 1).count();
    let unanswered = rows.iter().filter(|&&row| !table.response[row as usize].is_answered()).count();
    let without_truth = rows.iter().filter(|&&row| table.truth[row as usize].is_none()).count();

    let mut notes = Vec::new();
    for (what, count) in [
        ("People whose sessions were pooled", pooled),
        ("People whose replicates were averaged", averaged),
        ("Time-outs and skips, left out", unanswered),
        ("Trials with no truth, left out", without_truth),
    ] {
        if count > 0 {
            notes.push(format!("{what}: {count}."));
        }
    }
    notes
}
