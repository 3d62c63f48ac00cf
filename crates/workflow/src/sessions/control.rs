//! What the examiner does to a session other than answer.

use super::key_at;
use crate::people::find_participant;
use crate::visit::find_session;
use crate::{Error, Result, Study};
use indexmap::IndexMap;
use pareido_study::store::{Session, State};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Pause,
    /// Also carries on with a session that was stopped.
    Resume,
    Stop {
        reason: String,
    },
    /// It names the answer, so that a double click cannot undo two.
    Undo {
        position: u32,
        attempt: u32,
    },
    /// Notes what the participant said about a picture.
    Remark {
        position: u32,
        text: String,
    },
}

/// What may be corrected about a visit at any time.
#[derive(Clone, Debug, Default)]
pub struct VisitNotes {
    pub details: IndexMap<String, String>,
    pub notes: String,
    /// Whose visit it really was, if it was started for the wrong person.
    pub participant: Option<String>,
}

impl Study {
    /// A command that no longer applies, because the session has moved on, does nothing.
    pub fn command(&self, session: i64, command: Command) -> Result<()> {
        self.store.write(|db| {
            let mut session = find_session(db, session)?;
            match (command, session.state) {
                (Command::Pause, State::Open) => session.state = State::Paused,
                (Command::Resume, State::Paused | State::Stopped) => {
                    (session.state, session.stop_reason) = (State::Open, String::new());
                }
                (Command::Stop { reason }, _) if reason.trim().is_empty() => {
                    return Err(Error::declined("no-reason", ""));
                }
                (Command::Stop { reason }, State::Open | State::Paused) => {
                    (session.state, session.stop_reason) = (State::Stopped, reason.trim().into());
                }
                (Command::Undo { position, attempt }, _) => {
                    key_at(&session, position)?;
                    let last = db.answers(session.key)?.pop();
                    if let Some(last) = last.filter(|last| (last.position, last.attempt) == (position, attempt)) {
                        db.supersede(session.key, &last)?;
                    }
                }
                (Command::Remark { position, text }, _) => {
                    key_at(&session, position)?;
                    return Ok(db.set_remark(session.key, position, text.trim())?);
                }
                _ => return Ok(()),
            }
            db.update_session(&session)?;
            self.settle(db, session).map(drop)
        })
    }

    pub fn update_visit(&self, session: i64, visit: VisitNotes) -> Result<()> {
        self.store.write(|db| {
            let mut session = Session { notes: visit.notes, ..find_session(db, session)? };
            // Details that study.toml no longer lists are kept.
            session.details.extend(visit.details);
            let owner = session.participant.map(|key| find_participant(db, key)).transpose()?;
            if let Some((owner, id)) = owner.zip(visit.participant).filter(|(owner, id)| owner.id != *id) {
                let other = db.participant_called(&id)?.ok_or_else(|| Error::declined("unknown-id", &id))?;
                // They would go on naming the wrong person, and so outlive the right one's erasure.
                if !self.derived_from(&owner.id)?.is_empty() {
                    return Err(Error::declined("visit-in-use", &owner.id));
                }
                (session.participant, session.label) = (Some(other.key), db.next_label(other.key)?);
            }
            Ok(db.update_session(&session)?)
        })
    }
}
