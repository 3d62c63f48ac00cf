//! One visit with its answers, as its report and its participant's page need it.

use crate::{Error, Result, Study};
use pareido_core::scoring::Outcome;
use pareido_core::table::TrialTable;
use pareido_study::store::{Db, FormLengths, Participant, Session, VisitRecord};

pub struct VisitWithAnswers {
    /// `None` in a rehearsal.
    pub participant: Option<Participant>,
    pub record: VisitRecord,
    /// This visit's rows alone, with marks.
    pub table: TrialTable,
    /// How each practice picture went; `None` for a time-out or a skip.
    pub practice: Vec<Option<Outcome>>,
    /// How many scored pictures were shown twice, after a reload, a pause or an undo.
    pub shown_twice: usize,
    /// What the participant said, by trial number.
    pub remarks: Vec<(u32, String)>,
}

impl Study {
    pub fn visit(&self, session: i64) -> Result<VisitWithAnswers> {
        self.store.read(|db| {
            let record = db.visit(find_session(db, session)?)?;
            gather(db, record)
        })
    }

    /// A participant's visits from first to latest, whatever their status.
    pub fn visits_of(&self, participant: i64) -> Result<Vec<VisitRecord>> {
        Ok(self.store.read(|db| db.visits_of(participant, &mut FormLengths::default()))?)
    }

    /// As [`Study::visit`], for one whose record has been read already.
    pub fn answers_of(&self, record: VisitRecord) -> Result<VisitWithAnswers> {
        self.store.read(|db| gather(db, record))
    }

    /// The same participant's visits that count and came before this one, from first to latest.
    pub fn earlier_visits(&self, visit: &VisitWithAnswers) -> Result<Vec<VisitWithAnswers>> {
        let Some(participant) = &visit.participant else { return Ok(Vec::new()) };
        let all = self.visits_of(participant.key)?.into_iter();
        let earlier = all.take_while(|other| other.session.key != visit.record.session.key);
        earlier.filter(VisitRecord::counts).map(|record| self.answers_of(record)).collect()
    }
}

pub(crate) fn find_session(db: &Db, key: i64) -> Result<Session> {
    db.session(key)?.ok_or_else(|| Error::Missing(format!("session {key}")))
}

fn gather(db: &Db, record: VisitRecord) -> Result<VisitWithAnswers> {
    let session = &record.session;
    let participant = match session.participant {
        Some(key) => db.participant(key)?,
        None => None,
    };
    let table = db.table_of(&participant.clone().unwrap_or_default(), &record)?;

    let mut practice = Vec::new();
    let mut shown_twice = 0;
    for answer in db.answers_in_full(session.key)? {
        if answer.position < session.plan.practice {
            practice.push(db.stimulus(answer.stimulus)?.outcome(&answer));
        } else if answer.circumstances.is_some_and(|circumstances| circumstances.shown_twice) {
            shown_twice += 1;
        }
    }

    let mut remarks = Vec::new();
    for (position, text) in db.remarks(session.key)? {
        if let Some(trial) = session.plan.trial_at(position) {
            remarks.push((trial, text));
        }
    }
    Ok(VisitWithAnswers { participant, record, table, practice, shown_twice, remarks })
}
