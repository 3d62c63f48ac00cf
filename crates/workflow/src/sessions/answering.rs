//! Taking answers in and scoring them.

use super::{Standing, key_at, stimulus_at};
use crate::visit::find_session;
use crate::{Error, Result, Study};
use jiff::{SignedDuration, Timestamp};
use pareido_core::geometry::{Ellipse, Mark};
use pareido_core::manifest::Truth;
use pareido_core::protocol::Protocol;
use pareido_core::scoring::{Response, Score};
use pareido_study::store::{Answer, Circumstances, Db, Session};
use serde::{Deserialize, Serialize};

const MAX_MARKS: usize = 100;
const MAX_PIXELS: f64 = 100_000.0;
const MAX_ID_BYTES: usize = 64;
/// How long a page may take to hear that its session was stopped.
const HEARING: SignedDuration = SignedDuration::from_millis(1500);

/// An answer as a page sends it.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Submission {
    pub position: u32,
    pub response: Response,
    #[serde(default)]
    pub marks: Vec<Mark>,
    pub rating: Option<u16>,
    pub rt_ms: Option<f64>,
    /// How long ago it was given, by the page's own clock.
    pub age_ms: Option<u32>,
    pub circumstances: Circumstances,
}

impl Submission {
    /// Whether it was given before the page could hear that its session was stopped or voided.
    fn is_in_time(&self, session: &Session) -> bool {
        let Some(closed) = session.closed else { return true };
        let age = self.age_ms.map(|age_ms| SignedDuration::from_millis(age_ms.into()));
        age.is_some_and(|age| Timestamp::now().duration_since(closed) <= age + HEARING)
    }

    fn suits(&self, protocol: &Protocol) -> bool {
        let within = |length: f64| length.abs() <= MAX_PIXELS;
        let is_sound = |mark: &Mark| match *mark {
            Mark::Point(point) => within(point.x) && within(point.y),
            Mark::Ellipse(e) => [e.cx, e.cy, e.rx, e.ry].into_iter().all(within) && e.rx > 0.0 && e.ry > 0.0,
        };
        let Circumstances { id, input, .. } = &self.circumstances;
        (self.response == Response::Yes || (self.marks.is_empty() && self.rating.is_none()))
            && self.marks.len() <= MAX_MARKS
            && self.marks.iter().all(is_sound)
            && self.rating.is_none_or(|rating| protocol.scale.is_some_and(|to| (to.min..=to.max).contains(&rating)))
            && self.rt_ms.is_none_or(|rt_ms| rt_ms >= 0.0)
            && (1..=MAX_ID_BYTES).contains(&id.len())
            && ["", "touch", "mouse", "pen", "key"].contains(&input.as_str())
    }
}

/// What a participant is told after a practice picture.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Feedback {
    pub position: u32,
    pub truth: Option<Truth>,
    pub correct: bool,
    pub regions: Vec<Ellipse>,
}

impl Study {
    /// Stores a participant's answers durably, each at most once.
    ///
    /// One that is not due, or that the protocol does not allow, is left out, and the standing says what is still due.
    /// So is one that was given after the session was stopped or voided.
    pub fn submit(&self, session: i64, submissions: Vec<Submission>) -> Result<Standing> {
        self.store.write(|db| {
            let mut standing = self.standing_in(db, find_session(db, session)?)?;
            for submission in submissions {
                let plan = &standing.session.plan;
                let is_due = standing.due.contains(&submission.position) && submission.is_in_time(&standing.session);
                if is_due && submission.suits(&plan.protocol) {
                    let by_examiner = plan.assisted;
                    standing = self.record(db, standing, submission, by_examiner)?;
                }
            }
            Ok(standing)
        })
    }

    /// Stores an answer that the examiner enters. It supersedes any at its position, such as a time-out.
    pub fn enter_answer(&self, session: i64, submission: Submission) -> Result<Standing> {
        self.store.write(|db| {
            let standing = self.standing_in(db, find_session(db, session)?)?;
            let reached =
                standing.due.contains(&submission.position) || standing.answer_at(submission.position).is_some();
            if !reached || !submission.suits(&standing.session.plan.protocol) {
                return Err(Error::declined("answer", ""));
            }
            self.record(db, standing, submission, true)
        })
    }

    fn record(&self, db: &Db, standing: Standing, submission: Submission, by_examiner: bool) -> Result<Standing> {
        let Submission { position, response, marks, rating, rt_ms, mut circumstances, .. } = submission;
        let session = &standing.session;
        let earlier = db.attempts(session.key, position)?;
        // Its acknowledgement was lost. It stays as it is, even if it has been undone since.
        if earlier.iter().flat_map(|answer| &answer.circumstances).any(|how| how.id == circumstances.id) {
            return Ok(standing);
        }
        match standing.answer_at(position) {
            Some(corrected) => db.supersede(session.key, corrected)?,
            None => circumstances.shown_twice |= !earlier.is_empty(),
        }
        let answer = Answer {
            position,
            attempt: earlier.len() as u32,
            stimulus: key_at(session, position)?,
            trial: session.plan.trial_at(position),
            response,
            score: self.score(db, session, position, response, &marks)?,
            rating: rating.map(f64::from),
            // The examiner's time to press a button is not the participant's time to answer.
            rt_ms: rt_ms.filter(|_| response.is_answered() && !by_examiner),
            marks,
            circumstances: Some(Circumstances { received: Timestamp::now(), by_examiner, ..circumstances }),
        };
        db.add_answers(session.key, &[answer])?;
        self.settle(db, standing.session)
    }

    fn score(&self, db: &Db, session: &Session, position: u32, response: Response, marks: &[Mark]) -> Result<Score> {
        let (form, item) = self.as_in_form(session, stimulus_at(db, session, position)?);
        let has_ellipse = marks.iter().any(|mark| matches!(mark, Mark::Ellipse(_)));
        let features = if has_ellipse { form.mask_points(&item)? } else { Vec::new() };
        Ok(Score::of_marks(&item, &features, response, marks))
    }

    /// For the practice pictures that have been answered, and never for any other.
    pub fn feedback(&self, standing: &Standing) -> Result<Vec<Feedback>> {
        let practice = standing.answers.iter().take_while(|answer| answer.position < standing.session.plan.practice);
        self.store.read(|db| {
            let judge = |answer: &Answer| {
                let shown = db.stimulus(answer.stimulus)?;
                let correct = shown.outcome(answer).is_some_and(|outcome| !outcome.is_error());
                let regions = if shown.truth == Some(Truth::Signal) { shown.regions } else { Vec::new() };
                Ok(Feedback { position: answer.position, truth: shown.truth, correct, regions })
            };
            practice.map(judge).collect()
        })
    }
}
