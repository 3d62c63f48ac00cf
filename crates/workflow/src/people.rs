//! Adding, correcting and erasing participants.

use crate::derived::ModelFile;
use crate::edit::Edit;
use crate::{Declined, Error, Result, Study};
use pareido_core::names::{self, Likeness};
use pareido_study::store::{Chore, Db, Participant, Population};
use std::time::{Duration, Instant};

const MAX_ID_CHARS: usize = 64;
/// How long an erasure waits for other programs to stop reading. After that, its last step is left as a chore.
const MAX_WAIT_FOR_READERS: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(100);

/// A participant's record as the examiner typed it.
#[derive(Clone, Debug, Default)]
pub struct ParticipantEdits {
    pub id: Edit<String>,
    pub group: Edit<String>,
    pub notes: Edit<String>,
    pub distinct: Distinct,
}

/// Whether the examiner has confirmed that the id, or the group, differs from one that looks like it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Distinct {
    pub id: bool,
    pub group: bool,
}

impl Study {
    pub fn participant(&self, key: i64) -> Result<Participant> {
        self.store.read(|db| find_participant(db, key))
    }

    /// An id or a group that looks like another is declined, unless it is `distinct`.
    pub fn add_participant(&self, id: &str, group: &str, distinct: Distinct) -> Result<Participant> {
        self.store.write(|db| {
            check_takes_real_people(db)?;
            let id = free_id(db, id, None, distinct.id)?;
            let group = group_as_known(db, group, "", distinct.group)?;
            Ok(db.add_participant(&id, &group, Population::REAL)?)
        })
    }

    /// A corrected id is also corrected in the study's own models. Returns the record as it now stands.
    pub fn update_participant(&self, key: i64, edits: ParticipantEdits) -> Result<Participant> {
        let lock = self.begin_change()?;
        let before = self.participant(key)?;
        let typed_id = edits.id.text_to_store(&before.id)?;
        let models_to_correct = if typed_id.is_some() { self.derived_from(&before)?.models } else { Vec::new() };

        self.change(&lock, |db| {
            let mut person = find_participant(db, key)?;
            if let Some(group) = edits.group.text_to_store(&person.group)? {
                person.group = group_as_known(db, &group, &person.group, edits.distinct.group)?;
            }
            if let Some(notes) = edits.notes.text_to_store(&person.notes)? {
                person.notes = notes;
            }
            if let Some(id) = typed_id {
                person.id = free_id(db, &id, Some(key), edits.distinct.id)?;
                db.note_people_changed()?;
            }
            for file in models_to_correct {
                let old = id_in_model(db, &file, &before)?;
                db.add_chore(&Chore::CorrectId { model: file.path, old, new: person.id.clone() })?;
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
            for file in derived.models {
                db.add_chore(&Chore::Remove { path: file.path })?;
            }
            for path in derived.forms {
                db.add_chore(&Chore::Remove { path })?;
            }
            db.add_chore(&Chore::Rebuild)?;
            Ok(db.add_chore(&Chore::EmptyLog)?)
        })?;
        drop(lock);
        self.wait_until_scrubbed()
    }

    /// The log cannot be emptied while another program is reading.
    fn wait_until_scrubbed(&self) -> Result<()> {
        let began = Instant::now();
        while !self.catch_up()? {
            if began.elapsed() > MAX_WAIT_FOR_READERS {
                return Err(Declined::NotScrubbed.into());
            }
            std::thread::sleep(RETRY_INTERVAL);
        }
        Ok(())
    }
}

pub(crate) fn check_takes_real_people(db: &Db) -> Result<()> {
    db.check_population(Population::REAL).map_err(|_| Declined::NotReal.into())
}

pub(crate) fn find_participant(db: &Db, key: i64) -> Result<Participant> {
    db.participant(key)?.ok_or_else(|| Error::Missing(format!("participant {key}")))
}

/// The one participant whose id is the same as what was typed.
pub(crate) fn participant_typed(db: &Db, typed: &str) -> Result<Participant> {
    let id = names::tidy(typed);
    let everyone = db.participants()?;
    let mut matches: Vec<&Participant> = everyone.iter().filter(|person| names::tidy(&person.id) == id).collect();
    if matches.len() > 1 {
        // Where several ids read the same, only the very spelling tells them apart.
        matches.retain(|person| person.id == typed.trim());
    }
    if let Some(person) = matches.pop() {
        return Ok(person.clone());
    }

    let mut others = everyone.iter().filter(|person| names::tidy(&person.id) != id);
    match others.find(|other| Likeness::of(&other.id, &id).is_some()) {
        Some(alike) => Err(Declined::UnknownIdAlike { other_id: alike.id.clone() }.into()),
        None => Err(Declined::UnknownId { id }.into()),
    }
}

/// A model that was fitted on an older export may know a person by an older id. Their visit's id still finds them.
fn id_in_model(db: &Db, file: &ModelFile, person: &Participant) -> Result<String> {
    let sessions = db.sessions_of(person.key)?;
    for reference in &file.model.references {
        if sessions.iter().any(|session| session.id == reference.visit) {
            return Ok(reference.participant.clone());
        }
    }
    Ok(person.id.clone())
}

/// What was typed, as an id that nobody else has. `owner` is the participant who is to have it, if they exist already.
fn free_id(db: &Db, typed: &str, owner: Option<i64>, is_distinct: bool) -> Result<String> {
    let id = names::tidy(typed);
    if !(1..=MAX_ID_CHARS).contains(&id.chars().count()) || id.contains(char::is_control) {
        return Err(Declined::BadId { max_chars: MAX_ID_CHARS }.into());
    }

    let likeness_key = Likeness::Alike.key(&id);
    let mut alike = db.participants()?;
    alike.retain(|person| Some(person.key) != owner && Likeness::Alike.key(&person.id) == likeness_key);
    let closest = alike.into_iter().min_by_key(|person| Likeness::of(&person.id, &id));
    match closest {
        Some(other) if names::tidy(&other.id) == id => Err(Declined::IdTaken { id: other.id }.into()),
        Some(other) if !is_distinct => Err(Declined::IdAlike { other_id: other.id }.into()),
        _ => Ok(id),
    }
}

/// What was typed, in the spelling that others in that group have. `present` is the group that the person is in now.
fn group_as_known(db: &Db, typed: &str, present: &str, is_distinct: bool) -> Result<String> {
    let groups = groups_of_others(db, present)?;
    if let Some(same) = groups.iter().find(|group| names::same_group(group, typed)) {
        return Ok(same.clone());
    }
    match groups.into_iter().find(|group| Likeness::of(group, typed).is_some()) {
        Some(other_group) if !is_distinct => Err(Declined::GroupAlike { other_group }.into()),
        _ => Ok(names::tidy(typed)),
    }
}

/// The groups that hold anyone besides one person of the group `present`, who may respell a group of their own.
fn groups_of_others(db: &Db, present: &str) -> Result<Vec<String>> {
    let mut groups = Vec::new();
    for group in db.groups()? {
        let holds_only_them = group.people == 1 && names::same_group(&group.name, present);
        if !group.name.is_empty() && !holds_only_them {
            groups.push(group.name);
        }
    }
    Ok(groups)
}
