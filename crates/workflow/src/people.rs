//! Adding, correcting and erasing participants.

use crate::edit::Edit;
use crate::{Error, Result, Study};
use pareido_core::names::{self, Likeness};
use pareido_study::store::{Chore, Db, Participant, Population};
use std::time::{Duration, Instant};

const MAX_ID_CHARS: usize = 64;
/// How long an erasure waits for other programs to stop reading. After that, its last step is left as a chore.
const PATIENCE: Duration = Duration::from_secs(2);

/// A participant's record as the examiner typed it.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub id: Edit<String>,
    pub group: Edit<String>,
    pub notes: Edit<String>,
    pub distinct: Distinct,
}

/// What she has confirmed to be another than the one that looks like it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Distinct {
    pub id: bool,
    pub group: bool,
}

impl Study {
    pub fn participant(&self, key: i64) -> Result<Participant> {
        self.store.read(|db| find_participant(db, key))
    }

    /// An id or a group that looks like another is declined as `id-alike` or `group-alike`, unless it is `distinct`.
    pub fn add_participant(&self, id: &str, group: &str, distinct: Distinct) -> Result<Participant> {
        self.store.write(|db| {
            db.admit(Population::default()).map_err(|_| Error::declined("not-real", ""))?;
            let id = free_id(db, id, None, distinct.id)?;
            Ok(db.add_participant(&id, &group_as_known(db, group, "", distinct.group)?, Population::default())?)
        })
    }

    /// A corrected id is also corrected in the study's own models. Returns the record as it now stands.
    pub fn update_participant(&self, key: i64, record: Record) -> Result<Participant> {
        let lock = self.begin_change()?;
        let before = self.participant(key)?;
        let typed_id = record.id.over_text(&before.id)?;
        let models = if typed_id.is_some() { self.derived_from(&before)?.models } else { Vec::new() };
        self.change(&lock, |db| {
            let mut person = find_participant(db, key)?;
            if let Some(group) = record.group.over_text(&person.group)? {
                person.group = group_as_known(db, &group, &person.group, record.distinct.group)?;
            }
            if let Some(notes) = record.notes.over_text(&person.notes)? {
                person.notes = notes;
            }
            if let Some(id) = typed_id {
                person.id = free_id(db, &id, Some(key), record.distinct.id)?;
                db.note_people_changed()?;
            }
            for (path, model) in models {
                // One that was fitted on an older export may know them by an older id.
                let sessions = db.sessions_of(key)?;
                let theirs = model.references.iter().find(|one| sessions.iter().any(|session| session.id == one.visit));
                let old = theirs.map_or(&before.id, |reference| &reference.participant).clone();
                db.add_chore(&Chore::CorrectId { model: path, old, new: person.id.clone() })?;
            }
            db.update_participant(&person)?;
            Ok(person)
        })
    }

    /// Removes a participant for good, with what was derived from them. Once it has begun, it is finished by whichever
    /// program opens the study next.
    pub fn erase(&self, key: i64) -> Result<()> {
        let lock = self.begin_change()?;
        let person = self.participant(key)?;
        let derived = self.derived_from(&person)?;
        // A job that was cut short may have left an export or a form of theirs behind.
        for scratch in &derived.scratch {
            pareido_files::remove_unfinished(&self.folder.join(scratch))?;
        }
        self.change(&lock, |db| {
            db.delete_participant(&person)?;
            for path in derived.models.into_iter().map(|(path, _)| path).chain(derived.forms) {
                db.add_chore(&Chore::Remove { path })?;
            }
            db.add_chore(&Chore::Rebuild)?;
            Ok(db.add_chore(&Chore::EmptyLog)?)
        })?;
        drop(lock);
        let began = Instant::now();
        while !self.catch_up()? {
            if began.elapsed() > PATIENCE {
                return Err(Error::declined("not-scrubbed", ""));
            }
            std::thread::sleep(PATIENCE / 20);
        }
        Ok(())
    }
}

pub(crate) fn find_participant(db: &Db, key: i64) -> Result<Participant> {
    db.participant(key)?.ok_or_else(|| Error::Missing(format!("participant {key}")))
}

/// The one participant whose id is the same as what was typed.
pub(crate) fn participant_typed(db: &Db, typed: &str) -> Result<Participant> {
    let id = names::tidy(typed);
    let (mut same, others): (Vec<_>, Vec<_>) =
        db.participants()?.into_iter().partition(|person| names::tidy(&person.id) == id);
    if same.len() > 1 {
        same.retain(|person| person.id == typed.trim());
    }
    same.pop().ok_or_else(|| match others.iter().find(|other| Likeness::of(&other.id, &id).is_some()) {
        Some(alike) => Error::declined("unknown-id-alike", &alike.id),
        None => Error::declined("unknown-id", id),
    })
}

/// `own` is the participant who is to have it, if they are there already.
fn free_id(db: &Db, typed: &str, own: Option<i64>, is_distinct: bool) -> Result<String> {
    let id = names::tidy(typed);
    if !(1..=MAX_ID_CHARS).contains(&id.chars().count()) || id.contains(char::is_control) {
        return Err(Error::declined("bad-id", MAX_ID_CHARS));
    }
    let key = Likeness::Alike.key(&id);
    let mut alike = db.participants()?;
    alike.retain(|person| Some(person.key) != own && Likeness::Alike.key(&person.id) == key);
    match alike.iter().min_by_key(|person| Likeness::of(&person.id, &id)) {
        Some(other) if names::tidy(&other.id) == id => Err(Error::declined("id-taken", &other.id)),
        Some(other) if !is_distinct => Err(Error::declined("id-alike", &other.id)),
        _ => Ok(id),
    }
}

/// In the spelling that others in the group have. `present` is the group that the person is in now.
fn group_as_known(db: &Db, typed: &str, present: &str, is_distinct: bool) -> Result<String> {
    let mut of_others = db.groups()?;
    of_others.retain(|(group, people)| !group.is_empty() && *people > u32::from(names::same_group(group, present)));
    if let Some((same, _)) = of_others.iter().find(|(group, _)| names::same_group(group, typed)) {
        return Ok(same.clone());
    }
    match of_others.iter().find(|(group, _)| Likeness::of(group, typed).is_some()) {
        Some((alike, _)) if !is_distinct => Err(Error::declined("group-alike", alike)),
        _ => Ok(names::tidy(typed)),
    }
}
