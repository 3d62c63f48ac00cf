//! One session, gathered for its report.

use crate::{Error, Result, Study};
use pareido_core::scoring::Outcome;
use pareido_core::table::TrialTable;
use pareido_study::store::{Db, Participant, Session};

pub struct Visit {
    /// `None` in a rehearsal.
    pub participant: Option<Participant>,
    /// With its date, visit details, state, reason for stopping, and the model if it gave a shortened test.
    pub session: Session,
    /// This session's rows alone, with marks.
    pub table: TrialTable,
    /// The scored pictures that it set out to show; the most that it might, if adaptive. A table does not say.
    pub planned: Option<usize>,
    /// How each practice picture went; `None` for a time-out or a skip.
    pub practice: Vec<Option<Outcome>>,
    /// How many scored pictures were shown twice, after a reload, a pause or an undo.
    pub shown_twice: usize,
    /// What the participant said, by trial number.
    pub remarks: Vec<(u32, String)>,
}

impl Study {
    pub fn visit(&self, session: i64) -> Result<Visit> {
        self.store.read(|db| gather(db, find_session(db, session)?))
    }

    /// The same participant's visits before this one, from first to latest.
    pub fn earlier_visits(&self, visit: &Visit) -> Result<Vec<Visit>> {
        let Some(participant) = &visit.participant else { return Ok(Vec::new()) };
        self.store.read(|db| {
            let sessions = db.answered_sessions_of(participant.key)?.into_iter();
            sessions
                .take_while(|earlier| (earlier.started, earlier.key) < (visit.session.started, visit.session.key))
                .map(|earlier| gather(db, earlier))
                .collect()
        })
    }
}

pub(crate) fn find_session(db: &Db, key: i64) -> Result<Session> {
    db.session(key)?.ok_or_else(|| Error::Missing(format!("session {key}")))
}

fn gather(db: &Db, session: Session) -> Result<Visit> {
    let participant = session.participant.map(|key| db.participant(key)).transpose()?.flatten();
    let table = db.trial_table_of(participant.as_slice(), std::slice::from_ref(&session))?;
    let practice_count = session.plan.practice;
    let (mut practice, mut shown_twice) = (Vec::new(), 0);
    for answer in db.answers_in_full(session.key)? {
        if answer.position < practice_count {
            practice.push(db.stimulus(answer.stimulus)?.outcome(&answer));
        } else if let Some(how) = answer.circumstances {
            shown_twice += usize::from(how.shown_twice);
        }
    }
    let remarks = db.remarks(session.key)?.into_iter();
    let remarks = remarks.filter_map(|(position, text)| Some((session.plan.trial_at(position)?, text))).collect();
    let planned = (!session.plan.stimuli.is_empty()).then(|| session.plan.stimuli.len() - practice_count as usize);
    Ok(Visit { participant, session, table, planned, practice, shown_twice, remarks })
}
