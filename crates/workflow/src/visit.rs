//! One visit, gathered for its report.

use crate::{Error, Result, Study};
use pareido_core::scoring::Outcome;
use pareido_core::table::TrialTable;
use pareido_study::store::{Db, FormLengths, Participant, Session, VisitRecord};

pub struct VisitAnswers {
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
    pub fn visit(&self, session: i64) -> Result<VisitAnswers> {
        self.store.read(|db| gather(db, db.visit(find_session(db, session)?)?))
    }

    /// A participant's visits from first to latest, whatever their status.
    pub fn visits_of(&self, participant: i64) -> Result<Vec<VisitRecord>> {
        Ok(self.store.read(|db| db.visits_of(participant, &mut FormLengths::default()))?)
    }

    pub fn answers_of(&self, record: VisitRecord) -> Result<VisitAnswers> {
        self.store.read(|db| gather(db, record))
    }

    /// The same participant's visits that count and came before this one, from first to latest.
    pub fn earlier_visits(&self, visit: &VisitAnswers) -> Result<Vec<VisitAnswers>> {
        let Some(participant) = &visit.participant else { return Ok(Vec::new()) };
        let all = self.visits_of(participant.key)?.into_iter();
        let earlier = all.take_while(|other| other.session.key != visit.record.session.key);
        earlier.filter(VisitRecord::counts).map(|record| self.answers_of(record)).collect()
    }
}

pub(crate) fn find_session(db: &Db, key: i64) -> Result<Session> {
    db.session(key)?.ok_or_else(|| Error::Missing(format!("session {key}")))
}

fn gather(db: &Db, record: VisitRecord) -> Result<VisitAnswers> {
    let session = &record.session;
    let participant = session.participant.map(|key| db.participant(key)).transpose()?.flatten();
    let table = db.table_of(&participant.clone().unwrap_or_default(), &record)?;
    let mut practice = Vec::new();
    let mut shown_twice = 0;
    for answer in db.answers_in_full(session.key)? {
        if answer.position < session.plan.practice {
            practice.push(db.stimulus(answer.stimulus)?.outcome(&answer));
        } else if let Some(how) = answer.circumstances {
            shown_twice += usize::from(how.shown_twice);
        }
    }
    let remarks = db.remarks(session.key)?.into_iter();
    let remarks = remarks.filter_map(|(position, text)| Some((session.plan.trial_at(position)?, text))).collect();
    Ok(VisitAnswers { participant, record, table, practice, shown_twice, remarks })
}
