//! Putting a visit's record right: its details, its date, and whether it counts.

use crate::edit::Edit;
use crate::visit::find_session;
use crate::{Declined, Result, Study, details};
use indexmap::IndexMap;
use jiff::civil::Date;
use jiff::{Timestamp, ZonedDateTime};
use pareido_study::store::{Session, SessionSource, SessionState};

const EARLIEST_YEAR: i16 = 1970;

/// What may be corrected about a visit at any time.
#[derive(Clone, Debug, Default)]
pub struct VisitEdits {
    pub details: IndexMap<String, Edit<String>>,
    pub notes: Edit<String>,
    /// Of an imported visit, as `2027-01-31`.
    pub date: Option<Edit<String>>,
}

impl Study {
    /// Returns the session as it now stands.
    pub fn update_visit(&self, session: i64, edits: VisitEdits) -> Result<Session> {
        self.store.write(|db| {
            let mut session = find_session(db, session)?;
            if let Some(notes) = edits.notes.text_to_store(&session.notes)? {
                session.notes = notes;
            }
            // Details that study.toml no longer lists are kept.
            for (name, edit) in edits.details {
                set_detail(&mut session, name, edit)?;
            }
            if let Some(date) = edits.date
                && session.source == SessionSource::Table
            {
                set_date(&mut session, date)?;
            }
            db.update_session(&session)?;
            Ok(session)
        })
    }

    /// Sets a visit aside, such as a false start. Its answers stay, but enter no analysis and no export.
    pub fn void_visit(&self, session: i64, reason: &str) -> Result<()> {
        let reason = reason.trim();
        if reason.is_empty() {
            return Err(Declined::NoVoidReason.into());
        }
        self.change_whether_it_counts(session, |session| {
            if session.is_voided() {
                return Err(Declined::ChangedElsewhere { stored: session.void_reason.clone() }.into());
            }
            session.void_reason = reason.into();
            session.closed.get_or_insert_with(Timestamp::now);
            Ok(())
        })
    }

    /// Lets a voided visit count again.
    pub fn restore_visit(&self, session: i64) -> Result<()> {
        self.change_whether_it_counts(session, |session| {
            session.void_reason.clear();
            if session.state != SessionState::Stopped {
                session.closed = None;
            }
            Ok(())
        })
    }

    /// A job that read the study before the change may no longer write its result.
    fn change_whether_it_counts(&self, session: i64, change: impl FnOnce(&mut Session) -> Result<()>) -> Result<()> {
        let lock = self.begin_change()?;
        self.change(&lock, |db| {
            let mut session = find_session(db, session)?;
            change(&mut session)?;
            db.update_session(&session)?;
            Ok(db.note_people_changed()?)
        })
    }
}

fn set_detail(session: &mut Session, name: String, edit: Edit<String>) -> Result<()> {
    let stored = session.details.get(&name).map_or("", String::as_str);
    if let Some(typed) = edit.text_to_store(stored)? {
        let value = details::checked(&name, &typed)?;
        session.details.insert(name, value);
    }
    Ok(())
}

/// The date must not be in the future.
pub(super) fn set_date(session: &mut Session, edit: Edit<String>) -> Result<()> {
    let stored = session.date.map(|date| date.to_string()).unwrap_or_default();
    let Some(typed) = edit.text_to_store(&stored)? else { return Ok(()) };

    let today = ZonedDateTime::now().date();
    match typed.parse::<Date>() {
        Ok(date) if date.year() >= EARLIEST_YEAR && date <= today => session.date = Some(date),
        _ => return Err(Declined::BadDate { typed }.into()),
    }
    Ok(())
}
