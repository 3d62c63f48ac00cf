//! Forms that hold participants' patterns. Whose each pattern is stays in the store, so that the form can be shared.

use crate::locks::Moment;
use crate::{Error, Result, Study};
use pareido_core::manifest::form_kind;
use pareido_files::{Existing, Staged};
use pareido_stimuli::form::{Form, MANIFEST};
use std::path::Path;

impl Study {
    /// Adds the form that `write` makes in the empty folder that it is given, from the answers as they were at
    /// `read_at`. It enters `forms/` only once the store knows its owners, so that erasure always finds it.
    pub fn add_pattern_form(
        &self,
        name: &str,
        read_at: Moment,
        write: impl FnOnce(&Path) -> Result<Form, pareido_stimuli::Error>,
    ) -> Result<()> {
        let staged = Staged::folder(&self.new_form_folder(name)?, Existing::Refuse, MANIFEST)?;
        let form = write(staged.path())?;
        self.write_as_of(read_at, || {
            self.record_pattern_owners(&form)?;
            Ok(staged.commit()?)
        })
    }

    pub(crate) fn record_pattern_owners(&self, form: &Form) -> Result<()> {
        self.store.write(|db| {
            for item in &form.manifest.items {
                if let Some(id) = &item.pattern_of {
                    db.set_pattern_owner(&item.id, id)?;
                }
            }
            Ok::<_, Error>(())
        })
    }

    pub(crate) fn with_pattern_owners(&self, mut form: Form) -> Result<Form> {
        if form.manifest.kind == form_kind::EMULATION {
            let mut owners = self.store.read(|db| db.pattern_owners())?;
            for item in &mut form.manifest.items {
                item.pattern_of = owners.remove(&item.id).or(item.pattern_of.take());
            }
        }
        Ok(form)
    }
}
