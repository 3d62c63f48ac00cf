//! What the examiner does to a session other than answer.

use super::key_at;
use crate::edit::Edit;
use crate::visit::find_session;
use crate::{Error, Result, Study};
use jiff::Timestamp;
use pareido_study::store::{Source, State};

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
        text: Edit<String>,
    },
}

impl Study {
    /// A command that no longer applies, because the session has moved on, does nothing.
    pub fn command(&self, session: i64, command: Command) -> Result<()> {
        self.store.write(|db| {
            let mut session = find_session(db, session)?;
            match (command, session.state) {
                _ if session.source == Source::Table => return Ok(()),
                (Command::Pause, State::Open) => session.state = State::Paused,
                (Command::Resume, State::Paused | State::Stopped) => {
                    if session.is_voided() {
                        return Ok(());
                    }
                    session.state = State::Open;
                    session.stop_reason.clear();
                    session.closed = None;
                }
                (Command::Stop { reason }, _) if reason.trim().is_empty() => {
                    return Err(Error::declined("no-reason", ""));
                }
                (Command::Stop { reason }, State::Open | State::Paused) => {
                    session.state = State::Stopped;
                    session.stop_reason = reason.trim().into();
                    session.closed = session.closed.or(Some(Timestamp::now()));
                }
                // The reason that she typed would be lost.
                (Command::Stop { reason }, State::Stopped) if reason.trim() != session.stop_reason => {
                    return Err(Error::declined("changed-elsewhere", &session.stop_reason));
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
                    let stored = db.remarks(session.key)?.remove(&position).unwrap_or_default();
                    if let Some(text) = text.over_text(&stored)? {
                        db.set_remark(session.key, position, &text)?;
                    }
                    return Ok(());
                }
                _ => return Ok(()),
            }
            db.update_session(&session)?;
            self.settle(db, session).map(drop)
        })
    }
}
