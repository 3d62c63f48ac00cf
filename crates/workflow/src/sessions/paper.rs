//! Keying in a score sheet.

use super::pictures::stimulus_key_at;
use super::progress::SessionProgress;
use super::record::set_date;
use crate::edit::Edit;
use crate::{Declined, Result, Study};
use jiff::Timestamp;
use pareido_core::manifest::Truth;
use pareido_core::scoring::{Response, Score};
use pareido_study::store::{Circumstances, Db, SessionSource, StoredAnswer};

/// One line of a score sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SheetLine {
    pub response: Response,
    /// Faces reported after a yes.
    pub count: u16,
    /// Whether a yes pointed at the planted face, if there is one.
    pub located: bool,
}

/// Lines are compared in this form, so that a difference without meaning, such as a count after a no, is no change.
#[derive(PartialEq)]
struct ScoredLine {
    response: Response,
    score: Score,
}

impl SheetLine {
    /// The line that shows a stored answer.
    pub fn of(answer: &StoredAnswer) -> SheetLine {
        let count = answer.score.count.unwrap_or(1).max(1);
        SheetLine { response: answer.response, count, located: answer.score.located != Some(false) }
    }

    fn scored(self, truth: Truth) -> ScoredLine {
        let score = Score::of_count(truth, self.response, self.count, Some(self.located));
        ScoredLine { response: self.response, score }
    }
}

impl Study {
    /// Stores the lines of a paper session's sheet that were changed. It has a line or a blank for each position, and a
    /// changed line supersedes the earlier one. `date` is the day of the test, as `2027-01-31`.
    pub fn key_in(
        &self,
        session: i64,
        date: Edit<String>,
        sheet: &[Edit<Option<SheetLine>>],
    ) -> Result<SessionProgress> {
        self.store.write(|db| {
            let mut progress = self.progress_in(db, session)?;
            if progress.session.source != SessionSource::Paper {
                return Err(Declined::UnsuitableAnswer.into());
            }
            set_date(&mut progress.session, date)?;
            db.update_session(&progress.session)?;

            for (position, line) in (0..).zip(sheet) {
                key_in_line(db, &progress, position, line)?;
            }
            self.finish_or_reopen(db, progress.session)
        })
    }
}

fn key_in_line(db: &Db, progress: &SessionProgress, position: u32, line: &Edit<Option<SheetLine>>) -> Result<()> {
    let session = &progress.session;
    let stimulus = stimulus_key_at(session, position)?;
    let truth = db.stimulus(stimulus)?.truth.unwrap_or(Truth::Noise);
    let scored = |line: Option<SheetLine>| line.map(|line| line.scored(truth));

    let current = progress.answer_at(position);
    let stored_line = scored(current.map(SheetLine::of));
    let edit = Edit { was: line.was.map(scored), now: scored(line.now) };
    let change = edit.value_to_store(&stored_line).map_err(|_| Declined::SheetChanged)?;
    let Some(line_or_blank) = change else { return Ok(()) };

    if let Some(corrected) = current {
        db.supersede(session.key, corrected)?;
    }
    if let Some(ScoredLine { response, score }) = line_or_blank {
        let circumstances = Circumstances { received: Timestamp::now(), by_examiner: true, ..Circumstances::default() };
        let answer = StoredAnswer {
            position,
            attempt: db.attempts(session.key, position)?.len() as u32,
            stimulus,
            trial: session.plan.trial_at(position),
            response,
            score,
            circumstances: Some(circumstances),
            ..StoredAnswer::default()
        };
        db.add_answers(session.key, &[answer])?;
    }
    Ok(())
}
