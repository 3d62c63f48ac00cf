//! Keying in a score sheet.

use super::record::set_date;
use super::{Standing, key_at};
use crate::edit::Edit;
use crate::visit::find_session;
use crate::{Error, Result, Study};
use jiff::Timestamp;
use pareido_core::manifest::Truth;
use pareido_core::scoring::{Response, Score};
use pareido_study::store::{Answer, Circumstances, Source};

/// One line of a score sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PaperAnswer {
    pub response: Response,
    /// Faces reported after a yes.
    pub count: u16,
    /// Whether a yes pointed at the planted face, if there is one.
    pub located: bool,
}

impl Study {
    /// Stores the lines of a paper session's sheet that were changed. It has a line or a blank for each position, and a
    /// changed line supersedes the earlier one. `date` is the day of the test, as `2027-01-31`.
    pub fn key_in(&self, session: i64, date: Edit<String>, sheet: &[Edit<Option<PaperAnswer>>]) -> Result<Standing> {
        self.store.write(|db| {
            let mut standing = self.standing_in(db, find_session(db, session)?)?;
            if standing.session.source != Source::Paper {
                return Err(Error::declined("answer", ""));
            }
            set_date(&mut standing.session, date)?;
            db.update_session(&standing.session)?;
            let session = &standing.session;
            for (position, line) in (0..).zip(sheet) {
                let stimulus = key_at(session, position)?;
                let truth = db.stimulus(stimulus)?.truth.unwrap_or(Truth::Noise);
                let scored = |line: Option<PaperAnswer>| line.map(|line| line.scored(truth));
                let held = standing.answer_at(position);
                let stored = scored(held.map(PaperAnswer::of));
                let edit = Edit { was: line.was.map(scored), now: scored(line.now) };
                let changed =
                    edit.over(&stored, |_| String::new()).map_err(|_| Error::declined("sheet-changed", ""))?;
                let Some(keyed) = changed else { continue };
                if let Some(held) = held {
                    db.supersede(session.key, held)?;
                }
                let Some((response, score)) = keyed else { continue };
                let answer = Answer {
                    position,
                    attempt: db.attempts(session.key, position)?.len() as u32,
                    stimulus,
                    trial: session.plan.trial_at(position),
                    response,
                    score,
                    circumstances: Some(Circumstances {
                        received: Timestamp::now(),
                        by_examiner: true,
                        ..Circumstances::default()
                    }),
                    ..Answer::default()
                };
                db.add_answers(session.key, &[answer])?;
            }
            self.settle(db, standing.session)
        })
    }
}

impl PaperAnswer {
    /// The line that shows a stored answer.
    pub fn of(answer: &Answer) -> PaperAnswer {
        let count = answer.score.count.unwrap_or(1).max(1);
        PaperAnswer { response: answer.response, count, located: answer.score.located != Some(false) }
    }

    fn scored(self, truth: Truth) -> (Response, Score) {
        (self.response, Score::of_count(truth, self.response, self.count, Some(self.located)))
    }
}
