//! Forms that hold participants' patterns. Whose each pattern is stays in the store, so that the form can be shared.

use crate::locks::Moment;
use crate::{Error, Result, Study};
use pareido_core::Progress;
use pareido_core::manifest::FormKind;
use pareido_files::{Existing, Staged};
use pareido_stimuli::form::{Form, FormPlan, MANIFEST};

impl Study {
    /// Adds a form that was planned from the answers as they were at `read_at`. It enters `forms/` only once the store
    /// knows its owners, so that erasure always finds it.
    pub fn add_pattern_form(&self, name: &str, read_at: Moment, plan: &FormPlan, progress: Progress) -> Result<()> {
        let staged = Staged::folder(&self.new_form_folder(name)?, Existing::Refuse, MANIFEST)?;
        let form = plan.write(staged.path(), Existing::Refuse, progress)?.form;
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
        if form.manifest.kind == FormKind::Emulation {
            let mut owners = self.store.read(|db| db.pattern_owners())?;
            for item in &mut form.manifest.items {
                item.pattern_of = owners.remove(&item.id).or(item.pattern_of.take());
            }
        }
        Ok(form)
    }
}
