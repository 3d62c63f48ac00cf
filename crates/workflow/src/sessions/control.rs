//! What the examiner does to a session other than answer.

use super::pictures::stimulus_key_at;
use crate::edit::Edit;
use crate::visit::find_session;
use crate::{Declined, Result, Study};
use jiff::Timestamp;
use pareido_study::store::{Db, Session, SessionSource, SessionState};

#[derive(Clone, Debug, PartialEq)]
pub enum SessionCommand {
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
        text: Edit<String>,
    },
}

impl Study {
    /// A command that no longer applies, because the session has moved on, does nothing.
    pub fn command(&self, session: i64, command: SessionCommand) -> Result<()> {
        self.store.write(|db| {
            let session = find_session(db, session)?;
            if session.source == SessionSource::Table {
                return Ok(());
            }
            match command {
                SessionCommand::Pause => self.pause(db, session),
                SessionCommand::Resume => self.resume(db, session),
                SessionCommand::Stop { reason } => self.stop(db, session, reason.trim()),
                SessionCommand::Undo { position, attempt } => self.undo(db, session, position, attempt),
                SessionCommand::Remark { position, text } => note_remark(db, &session, position, text),
            }
        })
    }

    fn pause(&self, db: &Db, mut session: Session) -> Result<()> {
        if session.state != SessionState::Open {
            return Ok(());
        }
        session.state = SessionState::Paused;
        self.store_change(db, session)
    }

    fn resume(&self, db: &Db, mut session: Session) -> Result<()> {
        let is_halted = matches!(session.state, SessionState::Paused | SessionState::Stopped);
        if !is_halted || session.is_voided() {
            return Ok(());
        }
        session.state = SessionState::Open;
        session.stop_reason.clear();
        session.closed = None;
        self.store_change(db, session)
    }

    fn stop(&self, db: &Db, mut session: Session, reason: &str) -> Result<()> {
        if reason.is_empty() {
            return Err(Declined::NoStopReason.into());
        }
        if session.state == SessionState::Stopped && reason != session.stop_reason {
            // To do nothing would lose the reason that was typed.
            return Err(Declined::ChangedElsewhere { stored: session.stop_reason }.into());
        }
        if !session.state.is_under_way() {
            return Ok(());
        }
        session.state = SessionState::Stopped;
        session.stop_reason = reason.into();
        session.closed.get_or_insert_with(Timestamp::now);
        self.store_change(db, session)
    }

    /// Takes the last answer back, if it is still the one that is named.
    fn undo(&self, db: &Db, session: Session, position: u32, attempt: u32) -> Result<()> {
        check_position(&session, position)?;
        if let Some(last) = db.answers(session.key)?.last()
            && last.position == position
            && last.attempt == attempt
        {
            db.supersede(session.key, last)?;
        }
        self.store_change(db, session)
    }

    fn store_change(&self, db: &Db, session: Session) -> Result<()> {
        db.update_session(&session)?;
        self.finish_or_reopen(db, session)?;
        Ok(())
    }
}

fn note_remark(db: &Db, session: &Session, position: u32, text: Edit<String>) -> Result<()> {
    check_position(session, position)?;
    let stored = db.remarks(session.key)?.remove(&position).unwrap_or_default();
    if let Some(text) = text.text_to_store(&stored)? {
        db.set_remark(session.key, position, &text)?;
    }
    Ok(())
}

fn check_position(session: &Session, position: u32) -> Result<()> {
    stimulus_key_at(session, position)?;
    Ok(())
}
