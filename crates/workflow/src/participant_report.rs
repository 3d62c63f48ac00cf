//! Gathers one session's report.

use crate::thumbnail::thumbnail;
use crate::visit::VisitWithAnswers;
use crate::{Result, Study};
use pareido_analysis::cohort::{ItemAnswer, Model};
use pareido_core::scoring::Outcome;
use pareido_core::table::TrialTable;
use pareido_core::visit::Status;
use pareido_report::participant::{
    ParticipantReport, Placement, PracticeResult, ShortenedTest, Thumbnail, VisitResult,
};
use pareido_stimuli::form::Form;
use pareido_study::store::SessionSource;
use rayon::prelude::*;

/// Enough for a print at 200 dots to the inch.
const THUMBNAIL_PX: u32 = 240;
/// The outcomes whose pictures are shown, the most telling first.
const SHOWN_OUTCOMES: [Outcome; 4] = [Outcome::FalseAlarm, Outcome::Mislocated, Outcome::Miss, Outcome::Hit];

impl Study {
    /// What one session's report says, ready to be rendered.
    pub fn participant_report(&self, session: i64) -> Result<ParticipantReport> {
        let visit = self.visit(session)?;
        let VisitWithAnswers { participant, record, table, .. } = &visit;
        let session = &record.session;
        // Whoever rehearses in a simulated study is real.
        let is_rehearsal = participant.is_none();
        let mut report = ParticipantReport {
            participant: participant.as_ref().map(|person| person.id.clone()),
            group: participant.as_ref().map(|person| person.group.clone()).unwrap_or_default(),
            simulated: table.simulated && !is_rehearsal,
            emulated: table.emulated && !is_rehearsal,
            visit: self.result_of(&visit),
            protocol: session.protocol.clone(),
            on_paper: session.source == SessionSource::Paper,
            under_way: session.is_under_way(),
            void_reason: session.void_reason.clone(),
            stop_reason: session.stop_reason.clone(),
            practice: practice_result(&visit.practice),
            shown_twice: visit.shown_twice,
            details: session.details.clone().into_iter().collect(),
            notes: session.notes.clone(),
            remarks: visit.remarks.clone(),
            thumbnails: Vec::new(),
            shortened: self.shortened_test_of(&visit),
            earlier: self.earlier_visits(&visit)?.iter().map(|earlier| self.result_of(earlier)).collect(),
        };
        // Answers outlive their form, so the report does without pictures that are gone.
        if let Ok(form) = self.form(&session.form) {
            let rows = most_telling_rows(table, report.room_for_thumbnails());
            report.thumbnails = rows.into_par_iter().filter_map(|row| thumbnail_of_row(&form, table, row)).collect();
        }
        Ok(report)
    }

    fn result_of(&self, VisitWithAnswers { record, table, .. }: &VisitWithAnswers) -> VisitResult {
        let session = &record.session;
        let form_length = || Some(self.form(&session.form).ok()?.manifest.scored_items().count());
        VisitResult {
            label: record.name.clone(),
            date: session.date.map(|date| date.to_string()),
            form: session.form.clone(),
            status: record.status,
            planned: if record.status == Status::Incomplete { record.planned.or_else(form_length) } else { None },
            ..VisitResult::of(table)
        }
    }

    /// `None` if the whole form was given.
    fn shortened_test_of(&self, visit: &VisitWithAnswers) -> Option<ShortenedTest> {
        let shortening = visit.record.session.plan.shortening.as_ref()?;
        let model = self.model(&shortening.model).ok();
        Some(ShortenedTest {
            model_name: shortening.model.clone(),
            adaptive: shortening.adaptive,
            placement: model.and_then(|model| placement(model, visit)),
        })
    }
}

/// A time-out or a skip, which has no outcome, is not a right answer.
fn practice_result(outcomes: &[Option<Outcome>]) -> PracticeResult {
    let right = outcomes.iter().flatten().filter(|outcome| !outcome.is_error()).count();
    PracticeResult { right, shown: outcomes.len() }
}

/// `None` if the model's test is not the one that was given, as when it has been fitted again since.
fn placement(model: Model, VisitWithAnswers { participant, table, .. }: &VisitWithAnswers) -> Option<Placement> {
    let is_same_test =
        table.len() <= model.items.len() && table.iter().zip(&model.items).all(|(trial, id)| trial.item == id);
    if !is_same_test {
        return None;
    }
    let answers: Vec<Option<ItemAnswer>> = table.iter().map(|trial| ItemAnswer::of(&trial)).collect();
    let id = participant.as_ref().map_or("", |person| &person.id);
    let person = model.identify_one(id, &answers);
    Some(Placement { model, person })
}

/// At most `room` rows: first those with a false face, and within each part in the order of [`SHOWN_OUTCOMES`].
fn most_telling_rows(table: &TrialTable, room: usize) -> Vec<usize> {
    let rank = |row: usize| SHOWN_OUTCOMES.iter().position(|&outcome| table.outcome(row) == Some(outcome));
    let mut rows: Vec<usize> = (0..table.len()).filter(|&row| rank(row).is_some()).collect();
    rows.sort_by_key(|&row| (table.false_faces_in(row) == 0, rank(row)));
    rows.truncate(room);
    rows
}

/// `None` if the row's picture is not in the form, or cannot be read.
fn thumbnail_of_row(form: &Form, table: &TrialTable, row: usize) -> Option<Thumbnail> {
    let item = form.manifest.items.iter().find(|item| item.id == table.item.get(row))?;
    let marks = table.marks_of(row).copied().collect();
    Some(Thumbnail {
        trial: table.trial[row].map_or(row + 1, |trial| trial as usize),
        outcome: table.outcome(row)?,
        has_false_face: table.false_faces_in(row) > 0,
        rating: table.rating[row],
        picture: thumbnail(form, item, marks, THUMBNAIL_PX).ok()?,
    })
}
