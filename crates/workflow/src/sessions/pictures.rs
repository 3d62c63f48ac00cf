//! The picture at each position of a session.

use crate::{Declined, Error, Result, Study};
use pareido_core::manifest::{Item, Manifest, Truth};
use pareido_stimuli::form::Form;
use pareido_study::store::{Db, Session, Stimulus};

impl Study {
    /// The PNG at a position, unless it differs from the one that the session began with.
    pub fn picture_at(&self, session: &Session, position: u32) -> Result<Vec<u8>> {
        let item = self.store.read(|db| item_at(db, session, position))?;
        let form = self.files_of(session);
        form.png(&item).map_err(|_| Declined::PictureChanged { path: form.path_of(&item.file) }.into())
    }

    /// The session's form with an empty manifest, which is enough to read the files of an [`item_at`].
    pub(super) fn files_of(&self, session: &Session) -> Form {
        Form::in_folder(&self.form_folder(&session.form), Manifest::default())
    }
}

/// Fails if the session has no such position.
pub(super) fn stimulus_key_at(session: &Session, position: u32) -> Result<i64> {
    let key = session.plan.stimuli.get(position as usize);
    key.copied().ok_or_else(|| Error::Missing(format!("picture {position}")))
}

/// An item as the session recorded it, whatever the form's manifest says by now.
pub(super) fn item_at(db: &Db, session: &Session, position: u32) -> Result<Item> {
    let stimulus = db.stimulus(stimulus_key_at(session, position)?)?;
    let Stimulus { id, truth, practice, file, sha256, regions, mask, conditions, .. } = stimulus;
    let truth = truth.unwrap_or(Truth::Noise);
    Ok(Item { id, file, sha256, truth, practice, regions, mask, pattern_of: None, conditions })
}
