//! Gathers one session's report.

use crate::thumbnail::thumbnail;
use crate::visit::Visit;
use crate::{Result, Study};
use pareido_analysis::cohort::{Answer, Identification, Model};
use pareido_core::language::Language;
use pareido_core::scoring::Outcome;
use pareido_core::table::TrialTable;
use pareido_report::i18n::Words;
use pareido_report::participant::{ParticipantReport, Shortened, Thumbnail, VisitResult};
use pareido_stimuli::form::Form;
use pareido_study::store::{Source, State};
use rayon::prelude::*;

/// Enough for a print at 200 dots to the inch.
const THUMBNAIL_PX: u32 = 240;

impl Study {
    /// One self-contained HTML page.
    pub fn participant_report(&self, session: i64, language: Language) -> Result<String> {
        let visit = self.visit(session)?;
        let Visit { participant, session, table, practice, .. } = &visit;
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
            protocol: session.plan.protocol_name.clone(),
            on_paper: session.source == Source::Paper,
            under_way: session.state.is_under_way(),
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

    fn result_of(&self, Visit { session, table, planned, .. }: &Visit) -> VisitResult {
        let short_of = match planned {
            Some(planned) => (session.state != State::Finished).then_some(*planned),
            // A table does not say whether its session was finished, but the form says how long it is.
            None => {
                let length = self.form(&session.form).ok().map(|form| form.manifest.scored_items().count());
                length.filter(|&length| length > table.len())
            }
        };
        let (label, form) = (session.label.clone(), session.form.clone());
        VisitResult { label, date: session.date(), form, short_of, ..VisitResult::of(table) }
    }
}

/// `None` if the model's test is not the one that was given.
fn place(model: Model, Visit { participant, table, .. }: &Visit) -> Option<(Model, Identification)> {
    let same_test =
        table.len() <= model.items.len() && table.iter().zip(&model.items).all(|(trial, id)| trial.item == id);
    let answers = table.iter().map(|trial| Answer::new(trial.response, trial.count, trial.located, trial.rating));
    let id = participant.as_ref().map_or("", |person| &person.id);
    let person = same_test.then(|| model.identify_one(id, &answers.collect::<Vec<_>>()))?;
    Some((model, person))
}

fn thumbnails(form: &Form, table: &TrialTable, room: usize) -> Vec<Thumbnail> {
    let by_interest = [Outcome::FalseAlarm, Outcome::Mislocated, Outcome::Miss, Outcome::Hit].into_iter();
    let rows = by_interest.flat_map(|kind| (0..table.len()).filter(move |&row| table.outcome(row) == Some(kind)));
    let made = rows.take(room).collect::<Vec<_>>().into_par_iter().filter_map(|row| {
        let item = form.manifest.items.iter().find(|item| item.id == table.item.get(row))?;
        Some(Thumbnail {
            trial: table.trial[row].map_or(row + 1, |trial| trial as usize),
            outcome: table.outcome(row)?,
            rating: table.rating[row],
            picture: thumbnail(form, item, table.marks_of(row).copied().collect(), THUMBNAIL_PX).ok()?,
        })
    });
    made.collect()
}
