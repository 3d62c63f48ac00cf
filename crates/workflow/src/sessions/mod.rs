//! Giving a test. The order, the position and the scoring are all kept here; a page only shows pictures and reports
//! what was pressed.

mod answering;
mod control;
mod paper;
mod record;
mod start;
#[cfg(test)]
mod tests;

pub use answering::{Feedback, Submission};
pub use control::Command;
pub use paper::PaperAnswer;
pub use record::VisitNotes;
pub use start::{NewSession, new_secret};

use crate::visit::find_session;
use crate::{Error, Result, Study};
use pareido_analysis::cohort;
use pareido_core::manifest::{Item, Manifest, Truth};
use pareido_stimuli::form::Form;
use pareido_study::store::{Answer, Db, Session, Source, State, Stimulus};

/// Where a session stands.
pub struct Standing {
    pub session: Session,
    /// The answers that count, by position.
    pub answers: Vec<Answer>,
    /// The positions that are still to be shown, in order. An adaptive test knows only the next one.
    pub due: Vec<u32>,
}

impl Standing {
    pub fn answer_at(&self, position: u32) -> Option<&Answer> {
        self.answers.binary_search_by_key(&position, |answer| answer.position).ok().map(|index| &self.answers[index])
    }

    /// How many pictures after the practice have been answered, and how many are planned.
    pub fn scored(&self) -> (usize, usize) {
        let plan = &self.session.plan;
        let answered = self.answers.iter().filter(|answer| answer.position >= plan.practice).count();
        (answered, answered.max(plan.scored()))
    }
}

impl Study {
    pub fn standing(&self, session: i64) -> Result<Standing> {
        self.store.read(|db| self.standing_in(db, find_session(db, session)?))
    }

    /// The session that a participant's link leads to.
    pub fn session_with_token(&self, token: &str) -> Result<Session> {
        self.store.read(|db| db.session_with_token(token))?.ok_or_else(|| Error::Missing("such session".into()))
    }

    /// The PNG at a position, unless it differs from the one that the session began with.
    pub fn picture_at(&self, session: &Session, position: u32) -> Result<Vec<u8>> {
        let (form, item) = self.as_in_form(session, self.store.read(|db| stimulus_at(db, session, position))?);
        form.png(&item).map_err(|_| Error::declined("picture-changed", form.folder.join(&item.file).display()))
    }

    fn standing_in(&self, db: &Db, session: Session) -> Result<Standing> {
        let mut standing = Standing { answers: db.answers(session.key)?, session, due: Vec::new() };
        if standing.session.state != State::Finished {
            let positions = 0..standing.session.plan.stimuli.len() as u32;
            standing.due = positions.filter(|&position| standing.answer_at(position).is_none()).collect();
        }
        if standing.session.plan.is_adaptive() {
            let ahead = usize::from(!self.has_heard_enough(db, &standing)?);
            standing.due.truncate(ahead);
        }
        Ok(standing)
    }

    /// Whether an adaptive test stops here. If its model has gone or been replaced, it runs to its full length.
    fn has_heard_enough(&self, db: &Db, standing: &Standing) -> Result<bool> {
        let plan = &standing.session.plan;
        let Some(Ok(model)) = plan.shortening.as_ref().map(|shortening| self.model(&shortening.model)) else {
            return Ok(false);
        };
        let mut heard = Vec::new();
        for (answer, item) in standing.answers.iter().skip(plan.practice as usize).zip(&model.items) {
            if db.stimulus(answer.stimulus)?.id != *item {
                return Ok(false);
            }
            heard.push(cohort::Answer::new(answer.response, answer.score.count, answer.score.located, answer.rating));
        }
        Ok(!heard.is_empty() && model.next_item(&heard).is_none())
    }

    /// Finishes a session that has nothing left to show, and opens a finished one again if it has.
    fn settle(&self, db: &Db, session: Session) -> Result<Standing> {
        let before = session.state;
        let state = if before == State::Finished { State::Open } else { before };
        let mut standing = self.standing_in(db, Session { state, ..session })?;
        // On paper the practice need not be keyed in.
        let session = &standing.session;
        let is_needed = |&position: &u32| session.source != Source::Paper || position >= session.plan.practice;
        if !standing.due.iter().any(is_needed) {
            standing.session.state = State::Finished;
        }
        if standing.session.state != before {
            standing.session.closed = standing.session.closed.filter(|_| standing.session.is_voided());
            db.update_session(&standing.session)?;
        }
        Ok(standing)
    }

    /// A stimulus as the session recorded it, whatever the form's manifest says by now.
    fn as_in_form(&self, session: &Session, stimulus: Stimulus) -> (Form, Item) {
        let Stimulus { id, truth, practice, file, sha256, regions, mask, conditions, .. } = stimulus;
        let truth = truth.unwrap_or(Truth::Noise);
        let item = Item { id, file, sha256, truth, practice, regions, mask, pattern_of: None, conditions };
        (Form { folder: self.form_folder(&session.form), manifest: Manifest::default() }, item)
    }
}

fn key_at(session: &Session, position: u32) -> Result<i64> {
    session.plan.stimuli.get(position as usize).copied().ok_or_else(|| Error::Missing(format!("picture {position}")))
}

fn stimulus_at(db: &Db, session: &Session, position: u32) -> Result<Stimulus> {
    Ok(db.stimulus(key_at(session, position)?)?)
}
