//! Putting a visit's record right: its details, its date, whose it is, and whether it counts.

use crate::edit::Edit;
use crate::people::participant_typed;
use crate::visit::find_session;
use crate::{Error, Result, Study, details};
use indexmap::IndexMap;
use jiff::civil::Date;
use jiff::{Timestamp, ZonedDateTime};
use pareido_analysis::cohort::Model;
use pareido_core::visit::Status;
use pareido_study::store::{Session, Source, State};

/// What may be corrected about a visit at any time.
#[derive(Clone, Debug, Default)]
pub struct VisitNotes {
    pub details: IndexMap<String, Edit<String>>,
    pub notes: Edit<String>,
    /// Of an imported visit, as `2027-01-31`.
    pub date: Option<Edit<String>>,
}

impl Study {
    /// Returns the session as it now stands.
    pub fn update_visit(&self, session: i64, edited: VisitNotes) -> Result<Session> {
        self.store.write(|db| {
            let mut session = find_session(db, session)?;
            if let Some(notes) = edited.notes.over_text(&session.notes)? {
                session.notes = notes;
            }
            // Details that study.toml no longer lists are kept.
            for (name, edit) in edited.details {
                if let Some(typed) = edit.over_text(session.details.get(&name).map_or("", String::as_str))? {
                    let value = details::checked(&name, &typed)?;
                    session.details.insert(name, value);
                }
            }
            if let Some(date) = edited.date.filter(|_| session.source == Source::Table) {
                set_date(&mut session, date)?;
            }
            db.update_session(&session)?;
            Ok(session)
        })
    }

    /// Sets a visit aside, such as a false start. Its answers stay, but enter no analysis and no export.
    pub fn void_visit(&self, session: i64, reason: &str) -> Result<()> {
        if reason.trim().is_empty() {
            return Err(Error::declined("no-void-reason", ""));
        }
        self.change_standing(session, |session| {
            if session.is_voided() {
                return Err(Error::declined("changed-elsewhere", &session.void_reason));
            }
            session.void_reason = reason.trim().into();
            session.closed = session.closed.or(Some(Timestamp::now()));
            Ok(())
        })
    }

    pub fn restore_visit(&self, session: i64) -> Result<()> {
        self.change_standing(session, |session| {
            session.void_reason.clear();
            session.closed = session.closed.filter(|_| session.state == State::Stopped);
            Ok(())
        })
    }

    fn change_standing(&self, session: i64, change: impl FnOnce(&mut Session) -> Result<()>) -> Result<()> {
        let lock = self.begin_change()?;
        self.change(&lock, |db| {
            let mut session = find_session(db, session)?;
            change(&mut session)?;
            db.update_session(&session)?;
            Ok(db.note_people_changed()?)
        })
    }

    /// Gives a visit to the participant whose it really was. `from` is whose the page took it to be.
    pub fn move_visit(&self, session: i64, from: Option<i64>, to: &str) -> Result<()> {
        let lock = self.begin_change()?;
        let visit = self.visit(session)?;
        let owner = visit.participant.as_ref().ok_or_else(|| Error::Missing("participant in a rehearsal".into()))?;
        let other = self.store.read(|db| participant_typed(db, to))?;
        if other.key == owner.key {
            return Ok(());
        } else if from.is_some_and(|from| from != owner.key) {
            return Err(Error::declined("changed-elsewhere", &owner.id));
        }
        // What was made from this very visit would go on naming the wrong person, and outlive the right one's erasure.
        let users = self.made_from_visit(session)?;
        if !users.is_empty() {
            return Err(Error::declined("visit-in-use", users.join(", ")));
        }
        self.change(&lock, |db| Ok(db.move_session(&visit.record.session, other.key)?))
    }

    /// The paths of the forms and models that used this visit.
    pub fn made_from_visit(&self, session: i64) -> Result<Vec<String>> {
        let visit = self.visit(session)?;
        let Some(owner) = &visit.participant else { return Ok(Vec::new()) };
        let derived = self.derived_from(owner)?;
        let session = &visit.record.session;
        let gave_patterns = visit.table.marks.iter().any(|&(row, _)| visit.table.false_faces_in(row) > 0);
        let visits = self.visits_of(session.participant.unwrap_or_default())?;
        let used_it = |model: &Model| {
            let theirs = |id: &String| visits.iter().any(|other| other.session.id == *id);
            match model.references.iter().map(|reference| &reference.visit).find(|id| theirs(id)) {
                Some(id) => *id == session.id,
                None if model.emulated => gave_patterns,
                // It does not say, so it is the visit that a fit takes: the first complete one on its form.
                None => {
                    let form = model.form.as_deref().unwrap_or_default();
                    let first = visits.iter().find(|one| one.status == Status::Complete && one.session.form == form);
                    first.is_some_and(|first| first.session.key == session.key)
                }
            }
        };
        let models = derived.models.into_iter().filter(|(_, model)| used_it(model)).map(|(path, _)| path);
        let forms = derived.forms.into_iter().filter(|_| gave_patterns);
        Ok(models.chain(forms).map(|path| path.display().to_string()).collect())
    }
}

/// The date must not be in the future.
pub(super) fn set_date(session: &mut Session, date: Edit<String>) -> Result<()> {
    let stored = session.date.map(|date| date.to_string()).unwrap_or_default();
    if let Some(typed) = date.over_text(&stored)? {
        let is_sound = |date: &Date| *date <= ZonedDateTime::now().date() && date.year() >= 1970;
        session.date = Some(typed.parse().ok().filter(is_sound).ok_or_else(|| Error::declined("date", &typed))?);
    }
    Ok(())
}
