//! Renaming and deleting a study's forms and short tests.

use crate::catalogue::free_name;
use crate::study::{FORMS, MODELS};
use crate::{Error, Result, Study};
use pareido_study::store::Chore;
use std::path::{Path, PathBuf};

impl Study {
    /// Whether anyone has answered it or may be about to. Voided visits count, since they can be restored.
    pub fn is_form_used(&self, name: &str) -> Result<bool> {
        // A session has an instance from its first scored answer on.
        let sessions = self.store.read(|db| db.sessions_on_form(name))?;
        Ok(sessions.iter().any(|session| session.is_under_way() || session.instance.is_some()))
    }

    /// The visits that were given it follow it.
    pub fn rename_form(&self, name: &str, typed: &str) -> Result<()> {
        let lock = self.begin_change()?;
        let mut taken = others(self.form_names()?, name, "form")?;
        // Visits on a form that is not in the study would run together with this one's.
        taken.extend(self.store.read(|db| db.uses_of_forms())?.into_keys().filter(|used| used != name));
        let new = self.free_place(typed, &taken, name, |name| Path::new(FORMS).join(name))?;
        self.change(&lock, |db| {
            if db.sessions_on_form(name)?.iter().any(|session| session.is_under_way() && session.token.is_some()) {
                return Err(Error::declined("form-under-way", name));
            }
            db.rename_form(name, &new)?;
            Ok(db.add_chore(&Chore::Move { from: Path::new(FORMS).join(name), to: Path::new(FORMS).join(&new) })?)
        })
    }

    /// Only a form that nobody has been given, and that no short test needs, can go.
    pub fn delete_form(&self, name: &str) -> Result<()> {
        let lock = self.begin_change()?;
        others(self.form_names()?, name, "form")?;
        let forms = self.readable_forms()?;
        if let Some(test) = self.short_tests(&forms)?.iter().find(|test| test.form.name() == name) {
            return Err(Error::declined("form-in-short-test", &test.name));
        }
        self.change(&lock, |db| {
            if self.is_form_used(name)? {
                return Err(Error::declined("form-in-use", name));
            }
            Ok(db.add_chore(&Chore::Remove { path: Path::new(FORMS).join(name) })?)
        })
    }

    /// The visits that were given it follow it.
    pub fn rename_short_test(&self, name: &str, typed: &str) -> Result<()> {
        let lock = self.begin_change()?;
        let new = self.free_place(typed, &others(self.model_names()?, name, "short test")?, name, model_path)?;
        self.change(&lock, |db| {
            db.rename_model(name, &new)?;
            Ok(db.add_chore(&Chore::Move { from: model_path(name), to: model_path(&new) })?)
        })
    }

    /// The answers to it stay, but their reports can no longer place them on its map.
    pub fn delete_short_test(&self, name: &str) -> Result<()> {
        let lock = self.begin_change()?;
        others(self.model_names()?, name, "short test")?;
        self.change(&lock, |db| Ok(db.add_chore(&Chore::Remove { path: model_path(name) })?))
    }

    /// A new name for `old` that is not `taken`, and at whose path nothing else lies.
    fn free_place(&self, typed: &str, taken: &[String], old: &str, path_of: fn(&str) -> PathBuf) -> Result<String> {
        let new = free_name(typed, taken)?;
        if !new.eq_ignore_ascii_case(old) && self.folder.join(path_of(&new)).exists() {
            return Err(Error::declined("name-taken", new));
        }
        Ok(new)
    }
}

fn model_path(name: &str) -> PathBuf {
    Path::new(MODELS).join(format!("{name}.json"))
}

/// All the names but one, which must be among them.
fn others(mut names: Vec<String>, name: &str, kind: &str) -> Result<Vec<String>> {
    let place = names.iter().position(|known| known == name);
    names.remove(place.ok_or_else(|| Error::Missing(format!("{kind} called {name:?}")))?);
    Ok(names)
}
