//! How far a session has come, and when it is finished.

use crate::visit::find_session;
use crate::{Error, Result, Study};
use pareido_analysis::cohort;
use pareido_core::scoring::Score;
use pareido_study::store::{Db, Session, SessionSource, SessionState, StoredAnswer};

/// A session with what has been answered in it and what has not.
pub struct SessionProgress {
    pub session: Session,
    /// The answers that count, by position.
    pub answers: Vec<StoredAnswer>,
    /// The positions that are still to be shown, in order. An adaptive test knows only the next one.
    pub due: Vec<u32>,
}

impl SessionProgress {
    pub fn answer_at(&self, position: u32) -> Option<&StoredAnswer> {
        let index = self.answers.binary_search_by_key(&position, |answer| answer.position).ok()?;
        Some(&self.answers[index])
    }

    /// How many pictures after the practice have been answered.
    pub fn answered(&self) -> usize {
        self.answers.iter().filter(|answer| answer.position >= self.session.plan.practice).count()
    }

    /// How many pictures after the practice are planned. An imported visit has no plan, so its answers stand in.
    pub fn planned(&self) -> usize {
        self.answered().max(self.session.plan.scored())
    }

    /// On paper the practice need not be keyed in.
    fn needs_more_answers(&self) -> bool {
        match self.session.source {
            SessionSource::Paper => self.due.iter().any(|&position| position >= self.session.plan.practice),
            _ => !self.due.is_empty(),
        }
    }
}

impl Study {
    pub fn session_progress(&self, session: i64) -> Result<SessionProgress> {
        self.store.read(|db| self.progress_in(db, session))
    }

    /// The session that a participant's link leads to.
    pub fn session_with_token(&self, token: &str) -> Result<Session> {
        let session = self.store.read(|db| db.session_with_token(token))?;
        session.ok_or_else(|| Error::Missing("such session".into()))
    }

    /// As [`Study::session_progress`], inside a transaction.
    pub(super) fn progress_in(&self, db: &Db, session: i64) -> Result<SessionProgress> {
        self.progress_of(db, find_session(db, session)?)
    }

    fn progress_of(&self, db: &Db, session: Session) -> Result<SessionProgress> {
        let answers = db.answers(session.key)?;
        let mut progress = SessionProgress { session, answers, due: Vec::new() };
        if progress.session.state != SessionState::Finished {
            let positions = 0..progress.session.plan.stimuli.len() as u32;
            progress.due = positions.filter(|&position| progress.answer_at(position).is_none()).collect();
        }
        if progress.session.plan.is_adaptive() {
            let known_ahead = if self.adaptive_test_stops(db, &progress)? { 0 } else { 1 };
            progress.due.truncate(known_ahead);
        }
        Ok(progress)
    }

    /// Whether its model asks for no more. If the model has gone or been replaced, the test runs to its full length.
    fn adaptive_test_stops(&self, db: &Db, progress: &SessionProgress) -> Result<bool> {
        let plan = &progress.session.plan;
        let Some(shortening) = &plan.shortening else { return Ok(false) };
        let Ok(model) = self.model(&shortening.model) else { return Ok(false) };

        let scored_answers = progress.answers.iter().skip(plan.practice as usize);
        let mut so_far = Vec::new();
        for (answer, item) in scored_answers.zip(&model.items) {
            if db.stimulus(answer.stimulus)?.id != *item {
                return Ok(false);
            }
            let Score { count, located, .. } = answer.score;
            so_far.push(cohort::ItemAnswer::new(answer.response, count, located, answer.rating));
        }
        Ok(!so_far.is_empty() && model.next_item(&so_far).is_none())
    }

    /// Finishes a session that has nothing left to show, and opens a finished one again if it has.
    pub(super) fn finish_or_reopen(&self, db: &Db, mut session: Session) -> Result<SessionProgress> {
        let state_before = session.state;
        if state_before == SessionState::Finished {
            // Nothing is ever due in a finished session.
            session.state = SessionState::Open;
        }
        let mut progress = self.progress_of(db, session)?;
        if !progress.needs_more_answers() {
            progress.session.state = SessionState::Finished;
        }

        if progress.session.state != state_before {
            if !progress.session.is_voided() {
                progress.session.closed = None;
            }
            db.update_session(&progress.session)?;
        }
        Ok(progress)
    }
}
