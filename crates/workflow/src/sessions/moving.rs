//! Giving a visit that was entered under the wrong participant to the right one.

use crate::people::participant_typed;
use crate::visit::VisitWithAnswers;
use crate::{Declined, Error, Result, Study};
use pareido_analysis::cohort::Model;
use pareido_core::visit::Status;
use pareido_study::store::VisitRecord;

impl Study {
    /// `to` is the right participant's id as it was typed. `from` is the key of the one whose visit the page took it
    /// to be.
    pub fn move_visit(&self, session: i64, from: Option<i64>, to: &str) -> Result<()> {
        let lock = self.begin_change()?;
        let visit = self.visit(session)?;
        let owner = visit.participant.as_ref().ok_or_else(|| Error::Missing("participant in a rehearsal".into()))?;
        let new_owner = self.store.read(|db| participant_typed(db, to))?;
        if new_owner.key == owner.key {
            return Ok(());
        }
        if from.is_some_and(|from| from != owner.key) {
            return Err(Declined::ChangedElsewhere { stored: owner.id.clone() }.into());
        }

        // What was made from this very visit would go on naming the wrong person, and outlive the right one's erasure.
        let paths = self.made_from_visit(session)?;
        if !paths.is_empty() {
            return Err(Declined::VisitInUse { paths }.into());
        }
        self.change(&lock, |db| Ok(db.move_session(&visit.record.session, new_owner.key)?))
    }

    /// The paths of the models and forms that used this visit.
    pub fn made_from_visit(&self, session: i64) -> Result<Vec<String>> {
        let visit = self.visit(session)?;
        let Some(owner) = &visit.participant else { return Ok(Vec::new()) };
        let derived = self.derived_from(owner)?;
        let owners_visits = self.visits_of(owner.key)?;

        let mut paths = Vec::new();
        for file in derived.models {
            if was_fitted_on(&file.model, &visit, &owners_visits) {
                paths.push(file.path);
            }
        }
        if gave_patterns(&visit) {
            paths.extend(derived.forms);
        }
        Ok(paths.iter().map(|path| path.display().to_string()).collect())
    }
}

/// Whether the participant marked a false face in it, from which a pattern could be cut.
fn gave_patterns(visit: &VisitWithAnswers) -> bool {
    visit.table.marks.iter().any(|&(row, _)| visit.table.false_faces_in(row) > 0)
}

/// For a model that is known to rest on the visit's owner: whether it is this one of their visits that it used.
fn was_fitted_on(model: &Model, visit: &VisitWithAnswers, owners_visits: &[VisitRecord]) -> bool {
    let session = &visit.record.session;
    let is_owners = |visit_id: &str| owners_visits.iter().any(|other| other.session.id == visit_id);
    if let Some(reference) = model.references.iter().find(|reference| is_owners(&reference.visit)) {
        return reference.visit == session.id;
    }
    if model.emulated {
        return gave_patterns(visit);
    }
    // The model does not say, so it is the visit that a fit takes: the first complete one on its form.
    let form = model.form.as_deref().unwrap_or_default();
    let first = owners_visits.iter().find(|other| other.status == Status::Complete && other.session.form == form);
    first.is_some_and(|first| first.session.key == session.key)
}
