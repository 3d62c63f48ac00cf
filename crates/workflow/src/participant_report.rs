//! Gathers one session's report.

use crate::thumbnail::thumbnail;
use crate::visit::VisitAnswers;
use crate::{Result, Study};
use pareido_analysis::cohort::{Answer, Identification, Model};
use pareido_core::language::Language;
use pareido_core::scoring::Outcome;
use pareido_core::table::TrialTable;
use pareido_core::visit::Status;
use pareido_report::i18n::Words;
use pareido_report::participant::{ParticipantReport, Shortened, Thumbnail, VisitResult};
use pareido_stimuli::form::Form;
use pareido_study::store::Source;
use rayon::prelude::*;

/// Enough for a print at 200 dots to the inch.
const THUMBNAIL_PX: u32 = 240;

impl Study {
    /// One self-contained HTML page.
    pub fn participant_report(&self, session: i64, language: Language) -> Result<String> {
        let visit = self.visit(session)?;
        let VisitAnswers { participant, record, table, practice, .. } = &visit;
        let session = &record.session;
        let shortened = session.plan.shortening.as_ref().map(|shortening| Shortened {
            name: shortening.model.clone(),
            adaptive: shortening.adaptive,
            placed: self.model(&shortening.model).ok().and_then(|model| place(model, &visit)),
        });
        let mut report = ParticipantReport {
            participant: participant.as_ref().map(|person| person.id.clone()),
            group: participant.as_ref().map(|person| person.group.clone()).unwrap_or_default(),
            // Whoever rehearses in a simulated study is real.
            simulated: table.simulated && participant.is_some(),
            emulated: table.emulated && participant.is_some(),
            visit: self.result_of(&visit),
            protocol: session.protocol.clone(),
            on_paper: session.source == Source::Paper,
            under_way: session.is_under_way(),
            void_reason: session.void_reason.clone(),
            stop_reason: session.stop_reason.clone(),
            practice: (practice.iter().flatten().filter(|outcome| !outcome.is_error()).count(), practice.len()),
            shown_twice: visit.shown_twice,
            details: session.details.clone().into_iter().collect(),
            notes: session.notes.clone(),
            remarks: visit.remarks.clone(),
            thumbnails: Vec::new(),
            shortened,
            earlier: self.earlier_visits(&visit)?.iter().map(|earlier| self.result_of(earlier)).collect(),
        };
        // Answers outlive their form, so the report does without pictures that are gone.
        if let Ok(form) = self.form(&session.form) {
            report.thumbnails = thumbnails(&form, table, report.room_for_thumbnails());
        }
        Ok(report.render(Words(language)))
    }

    fn result_of(&self, VisitAnswers { record, table, .. }: &VisitAnswers) -> VisitResult {
        let form_length = || Some(self.form(&record.session.form).ok()?.manifest.scored_items().count());
        let is_short = record.status == Status::Incomplete;
        VisitResult {
            label: record.name.clone(),
            date: record.session.date.map(|date| date.to_string()),
            form: record.session.form.clone(),
            status: record.status,
            planned: is_short.then(|| record.planned.or_else(form_length)).flatten(),
            ..VisitResult::of(table)
        }
    }
}

/// `None` if the model's test is not the one that was given.
fn place(model: Model, VisitAnswers { participant, table, .. }: &VisitAnswers) -> Option<(Model, Identification)> {
    let same_test =
        table.len() <= model.items.len() && table.iter().zip(&model.items).all(|(trial, id)| trial.item == id);
    let answers = table.iter().map(|trial| Answer::of(&trial));
    let id = participant.as_ref().map_or("", |person| &person.id);
    let person = same_test.then(|| model.identify_one(id, &answers.collect::<Vec<_>>()))?;
    Some((model, person))
}

fn thumbnails(form: &Form, table: &TrialTable, room: usize) -> Vec<Thumbnail> {
    let by_interest = [Outcome::FalseAlarm, Outcome::Mislocated, Outcome::Miss, Outcome::Hit];
    let interest = |row: usize| by_interest.iter().position(|&outcome| table.outcome(row) == Some(outcome));
    let mut rows: Vec<usize> = (0..table.len()).filter(|&row| interest(row).is_some()).collect();
    rows.sort_by_key(|&row| (table.false_faces_in(row) == 0, interest(row)));
    rows.truncate(room);
    let made = rows.into_par_iter().filter_map(|row| {
        let item = form.manifest.items.iter().find(|item| item.id == table.item.get(row))?;
        Some(Thumbnail {
            trial: table.trial[row].map_or(row + 1, |trial| trial as usize),
            outcome: table.outcome(row)?,
            has_false_face: table.false_faces_in(row) > 0,
            rating: table.rating[row],
            picture: thumbnail(form, item, table.marks_of(row).copied().collect(), THUMBNAIL_PX).ok()?,
        })
    });
    made.collect()
}
