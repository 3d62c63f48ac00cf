//! Taking answers in and scoring them.

use super::pictures::{item_at, stimulus_key_at};
use super::progress::SessionProgress;
use super::submitted::SubmittedAnswer;
use crate::{Declined, Result, Study};
use jiff::Timestamp;
use pareido_core::geometry::{Ellipse, Mark};
use pareido_core::manifest::Truth;
use pareido_core::scoring::Score;
use pareido_study::store::{Circumstances, Db, Session, StoredAnswer};
use serde::Serialize;

/// What a participant is told after a practice picture.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Feedback {
    pub position: u32,
    pub truth: Option<Truth>,
    pub correct: bool,
    /// Where the faces were.
    pub regions: Vec<Ellipse>,
}

/// Who pressed the button.
#[derive(Clone, Copy, PartialEq)]
enum EnteredBy {
    Participant,
    Examiner,
}

impl Study {
    /// Stores a participant's answers durably, each at most once.
    ///
    /// One that is not due, or that the protocol does not allow, is left out, and the result says what is still due.
    /// So is one that was given after the session was stopped or voided.
    pub fn submit(&self, session: i64, answers: Vec<SubmittedAnswer>) -> Result<SessionProgress> {
        self.store.write(|db| {
            let mut progress = self.progress_in(db, session)?;
            for answer in answers {
                let session = &progress.session;
                let is_due = progress.due.contains(&answer.position);
                if is_due && answer.is_in_time(session) && answer.suits(&session.plan.protocol) {
                    let entered_by = if session.plan.assisted { EnteredBy::Examiner } else { EnteredBy::Participant };
                    progress = self.store_answer(db, progress, answer, entered_by)?;
                }
            }
            Ok(progress)
        })
    }

    /// Stores an answer that the examiner enters. It supersedes any at its position, such as a time-out.
    pub fn enter_answer(&self, session: i64, answer: SubmittedAnswer) -> Result<SessionProgress> {
        self.store.write(|db| {
            let progress = self.progress_in(db, session)?;
            let is_reached = progress.due.contains(&answer.position) || progress.answer_at(answer.position).is_some();
            if !is_reached || !answer.suits(&progress.session.plan.protocol) {
                return Err(Declined::UnsuitableAnswer.into());
            }
            self.store_answer(db, progress, answer, EnteredBy::Examiner)
        })
    }

    fn store_answer(
        &self,
        db: &Db,
        progress: SessionProgress,
        answer: SubmittedAnswer,
        entered_by: EnteredBy,
    ) -> Result<SessionProgress> {
        let session = &progress.session;
        let position = answer.position;
        let attempts = db.attempts(session.key, position)?;
        if attempts.iter().any(|attempt| is_same_answer(attempt, &answer)) {
            // Its acknowledgement was lost. It stays as it is, even if it has been undone since.
            return Ok(progress);
        }

        let current = progress.answer_at(position);
        if let Some(corrected) = current {
            db.supersede(session.key, corrected)?;
        }
        let follows_an_undo = current.is_none() && !attempts.is_empty();
        let by_examiner = entered_by == EnteredBy::Examiner;
        let score = self.score(db, session, &answer)?;
        let circumstances = Circumstances {
            received: Timestamp::now(),
            by_examiner,
            shown_twice: answer.circumstances.shown_twice || follows_an_undo,
            ..answer.circumstances
        };

        let stored = StoredAnswer {
            position,
            attempt: attempts.len() as u32,
            stimulus: stimulus_key_at(session, position)?,
            trial: session.plan.trial_at(position),
            response: answer.response,
            score,
            rating: answer.rating.map(f64::from),
            // The examiner's time to press a button is not the participant's time to answer.
            rt_ms: if answer.response.is_answered() && !by_examiner { answer.rt_ms } else { None },
            marks: answer.marks,
            circumstances: Some(circumstances),
        };
        db.add_answers(session.key, &[stored])?;
        self.finish_or_reopen(db, progress.session)
    }

    fn score(&self, db: &Db, session: &Session, answer: &SubmittedAnswer) -> Result<Score> {
        let item = item_at(db, session, answer.position)?;
        // Only an ellipse is held against the feature mask, which takes a file to be read.
        let has_ellipse = answer.marks.iter().any(|mark| matches!(mark, Mark::Ellipse(_)));
        let features = if has_ellipse { self.files_of(session).mask_points(&item)? } else { Vec::new() };
        Ok(Score::of_marks(&item, &features, answer.response, &answer.marks))
    }

    /// For the practice pictures that have been answered, and never for any other.
    pub fn feedback(&self, progress: &SessionProgress) -> Result<Vec<Feedback>> {
        let practice = progress.answers.iter().take_while(|answer| answer.position < progress.session.plan.practice);
        self.store.read(|db| practice.map(|answer| feedback_on(db, answer)).collect())
    }
}

fn is_same_answer(stored: &StoredAnswer, submitted: &SubmittedAnswer) -> bool {
    stored.circumstances.as_ref().is_some_and(|circumstances| circumstances.id == submitted.circumstances.id)
}

fn feedback_on(db: &Db, answer: &StoredAnswer) -> Result<Feedback> {
    let shown = db.stimulus(answer.stimulus)?;
    let correct = shown.outcome(answer).is_some_and(|outcome| !outcome.is_error());
    let regions = shown.faces().to_vec();
    Ok(Feedback { position: answer.position, truth: shown.truth, correct, regions })
}
