//! Renaming and deleting a study's forms and short tests.

use crate::folder::{form_path, free_name, model_path};
use crate::{Declined, Error, Result, Study};
use pareido_study::store::{Chore, Session};
use std::path::PathBuf;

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
        let mut taken = self.form_names()?;
        check_listed(&taken, name, "form")?;
        // Visits on a form that is not in the study would run together with this one's.
        taken.extend(self.store.read(|db| db.uses_of_forms())?.into_keys());
        let new_name = self.new_name_for(name, typed, taken, form_path)?;

        self.change(&lock, |db| {
            if db.sessions_on_form(name)?.iter().any(is_on_a_screen_now) {
                return Err(Declined::FormUnderWay { form: name.into() }.into());
            }
            db.rename_form(name, &new_name)?;
            Ok(db.add_chore(&Chore::Move { from: form_path(name), to: form_path(&new_name) })?)
        })
    }

    /// Only a form that nobody has been given, and that no short test needs, can go.
    pub fn delete_form(&self, name: &str) -> Result<()> {
        let lock = self.begin_change()?;
        check_listed(&self.form_names()?, name, "form")?;
        let forms = self.readable_forms()?;
        if let Some(test) = self.short_tests(&forms)?.iter().find(|test| test.form.name() == name) {
            return Err(Declined::FormInShortTest { short_test: test.name.clone() }.into());
        }
        self.change(&lock, |db| {
            if self.is_form_used(name)? {
                return Err(Declined::FormInUse { form: name.into() }.into());
            }
            Ok(db.add_chore(&Chore::Remove { path: form_path(name) })?)
        })
    }

    /// The visits that were given it follow it.
    pub fn rename_short_test(&self, name: &str, typed: &str) -> Result<()> {
        let lock = self.begin_change()?;
        let taken = self.model_names()?;
        check_listed(&taken, name, "short test")?;
        let new_name = self.new_name_for(name, typed, taken, model_path)?;

        self.change(&lock, |db| {
            db.rename_model(name, &new_name)?;
            Ok(db.add_chore(&Chore::Move { from: model_path(name), to: model_path(&new_name) })?)
        })
    }

    /// The answers to it stay, but their reports can no longer place them on its map.
    pub fn delete_short_test(&self, name: &str) -> Result<()> {
        let lock = self.begin_change()?;
        check_listed(&self.model_names()?, name, "short test")?;
        self.change(&lock, |db| Ok(db.add_chore(&Chore::Remove { path: model_path(name) })?))
    }

    /// What was typed, as a name that nothing but `old` has `taken`, and at whose path nothing else lies.
    fn new_name_for(
        &self,
        old: &str,
        typed: &str,
        mut taken: Vec<String>,
        path_of: fn(&str) -> PathBuf,
    ) -> Result<String> {
        taken.retain(|name| name != old);
        let name = free_name(typed, &taken)?;
        // On a disk that ignores letter case, the old file would seem to be in the way of its own new name.
        if !name.eq_ignore_ascii_case(old) && self.folder.join(path_of(&name)).exists() {
            return Err(Declined::NameTaken { name }.into());
        }
        Ok(name)
    }
}

/// Such a session fetches pictures from its form's folder.
fn is_on_a_screen_now(session: &Session) -> bool {
    session.is_under_way() && session.token.is_some()
}

/// `noun` is what the error calls the missing thing.
fn check_listed(names: &[String], name: &str, noun: &str) -> Result<()> {
    if names.iter().any(|known| known == name) {
        return Ok(());
    }
    Err(Error::Missing(format!("{noun} called {name:?}")))
}
