//! Adding, correcting and erasing participants.

use crate::study::{FORMS, MODELS, SETTINGS, STORE, names_in};
use crate::{Error, Result, Study, models};
use pareido_files::Existing;
use pareido_stimuli::form::MANIFEST;
use pareido_study::store::{Db, Participant, Population};
use std::fs;

const MAX_ID_CHARS: usize = 64;

/// The forms and models, by name, that were made from a participant's answers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Derived {
    pub forms: Vec<String>,
    pub models: Vec<String>,
    /// Those that could not be read, of which nothing is known.
    pub unreadable: Vec<String>,
}

impl Derived {
    pub fn is_empty(&self) -> bool {
        self.forms.is_empty() && self.models.is_empty()
    }
}

impl Study {
    pub fn participant(&self, key: i64) -> Result<Participant> {
        self.store.read(|db| find_participant(db, key))
    }

    pub fn add_participant(&self, id: &str, group: &str) -> Result<Participant> {
        self.store.write(|db| {
            db.admit(Population::default()).map_err(|_| Error::declined("not-real", ""))?;
            Ok(db.add_participant(&free_id(db, id)?, &as_typed(group), Population::default())?)
        })
    }

    /// A corrected id is also corrected in the forms and models that name it, so that erasure still finds them.
    pub fn update_participant(&self, edited: Participant) -> Result<()> {
        self.store.write(|db| {
            let before = find_participant(db, edited.key)?;
            let id = if edited.id == before.id { edited.id } else { free_id(db, &edited.id)? };
            let group = if edited.group == before.group { edited.group } else { as_typed(&edited.group) };
            let participant = Participant { id, group, ..edited };
            db.update_participant(&participant)?;
            if participant.id == before.id { Ok(()) } else { self.rename_in_derived(&before.id, &participant.id) }
        })
    }

    fn rename_in_derived(&self, old: &str, new: &str) -> Result<()> {
        let derived = self.derived_from(old)?;
        for name in &derived.forms {
            let mut form = self.form(name)?;
            let owners = form.manifest.items.iter_mut().filter_map(|item| item.pattern_of.as_mut());
            owners.filter(|owner| *owner == old).for_each(|owner| *owner = new.into());
            pareido_files::write_json(&form.folder.join(MANIFEST), Existing::Replace, &form.manifest)?;
        }
        for name in &derived.models {
            let mut model = models::read(&self.model_file(name))?;
            model.rename(old, new);
            models::write(&self.model_file(name), Existing::Replace, &model)?;
        }
        Ok(())
    }

    pub fn derived_from(&self, id: &str) -> Result<Derived> {
        let (mut derived, mut their_items) = (Derived::default(), std::collections::HashSet::new());
        for name in self.form_names()? {
            let Ok(form) = self.form(&name) else {
                derived.unreadable.push(name);
                continue;
            };
            let theirs = form.manifest.items.into_iter().filter(|item| item.pattern_of.as_deref() == Some(id));
            let theirs: Vec<_> = theirs.map(|item| item.id).collect();
            derived.forms.extend((!theirs.is_empty()).then_some(name));
            their_items.extend(theirs);
        }
        for name in self.model_names()? {
            let Ok(model) = self.model(&name) else {
                derived.unreadable.push(name);
                continue;
            };
            if model.participants().any(|known| known == id)
                || model.items.iter().any(|item| their_items.contains(item))
            {
                derived.models.push(name);
            }
        }
        Ok(derived)
    }

    /// What else lies in the study's folder, such as reports and exports. Erasing leaves it alone.
    pub fn other_files(&self) -> Result<Vec<String>> {
        let is_own = |name: &str| [SETTINGS, FORMS, MODELS].contains(&name) || name.starts_with(STORE);
        Ok(names_in(&self.folder)?.into_iter().filter(|name| !is_own(name)).collect())
    }

    /// Removes a participant for good, with what was derived from them.
    pub fn erase(&self, key: i64) -> Result<()> {
        let participant = self.participant(key)?;
        // Files go first: if that fails or is cut short, the participant is still listed and can be erased again.
        let derived = self.derived_from(&participant.id)?;
        for path in derived.models.iter().map(|name| self.model_file(name)) {
            fs::remove_file(&path).map_err(|cause| pareido_files::Error::Write { path, cause })?;
        }
        for name in &derived.forms {
            let form = self.form(name)?;
            // The manifest is what shows whose pictures they are, so it outlasts them.
            let pictures = form.manifest.items.iter().map(|item| form.folder.join(&item.file));
            let removed = pictures.filter(|path| path.exists()).try_for_each(fs::remove_file);
            let removed = removed.and_then(|()| fs::remove_dir_all(&form.folder));
            removed.map_err(|cause| pareido_files::Error::Write { path: form.folder.clone(), cause })?;
        }
        // A job that was cut short may have left an export or a form of theirs behind.
        for folder in ["", FORMS, MODELS].map(|part| self.folder.join(part)) {
            pareido_files::remove_unfinished(&folder)?;
        }
        self.store.write(|db| db.delete_participant(&participant))?;
        self.store.scrub().map_err(|_| Error::declined("not-scrubbed", ""))
    }
}

pub(crate) fn find_participant(db: &Db, key: i64) -> Result<Participant> {
    db.participant(key)?.ok_or_else(|| Error::Missing(format!("participant {key}")))
}

/// Without stray spaces, and with the full-width letters and digits of Japanese keyboards as plain ones.
pub fn as_typed(text: &str) -> String {
    let narrow =
        |wide: char| if ('！'..='～').contains(&wide) { char::from((wide as u32 - 0xfee0) as u8) } else { wide };
    text.trim().chars().map(narrow).collect()
}

fn free_id(db: &Db, typed: &str) -> Result<String> {
    let id = as_typed(typed);
    if !(1..=MAX_ID_CHARS).contains(&id.chars().count()) || id.contains(char::is_control) {
        return Err(Error::declined("bad-id", MAX_ID_CHARS));
    }
    if db.participant_called(&id)?.is_some() { Err(Error::declined("id-taken", id)) } else { Ok(id) }
}
